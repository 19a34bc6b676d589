//! The foot of a report, which says how to make it again.

use super::heading::{bound, utc};
use super::line::{Span, code, faint, joined, text};
use super::{Body, Part, Report, Section};
use crate::model::Id;
use crate::output::terminal::shell_word;
use crate::release::{Kind, Release, Scope};

impl<'a> Report<'a> {
    pub(super) fn provenance(self, options: &[String]) -> Section<'a> {
        let Release { scope, changelog, provenance, .. } = self.release;
        let named = |name: &str, id: Id| {
            let name = (name != "HEAD" && name != id.to_string()).then(|| faint(format!(" {name}")));
            [code(id.to_string())].into_iter().chain(name).collect()
        };
        let config = provenance.config.as_deref().unwrap_or("none, so the defaults");
        let mut fields = vec![
            ("Up to", named(&scope.to, scope.tip)),
            ("After", joined(scope.bases.iter().map(|(name, id)| named(name, *id)), Span::Break)),
            ("Change log", changelog.iter().flat_map(|log| named(&log.file, log.commit)).collect()),
            ("Command", vec![code(command(scope, options))]),
            ("Version", vec![text(format!("git-audit {}", provenance.version))]),
            ("Configuration", vec![text(config), Span::Break, code(format!("sha256:{}", provenance.config_sha256))]),
        ];
        fields.retain(|(_, value)| !value.is_empty());
        let part = Part::new("inputs", "", Body::Fields(fields)).counting(None);
        Section { id: "reproduce", title: "To reproduce", lead: String::new(), parts: vec![part] }
    }
}

/// The command that selects the same commits, however HEAD and the clock have moved.
fn command(scope: &Scope, options: &[String]) -> String {
    let mut words = vec![match (scope.kind, scope.bases.first()) {
        (Kind::Release, _) => scope.to.clone(),
        (Kind::Unreleased, Some((_, base))) if *base == scope.tip => format!("{base}^0"),
        (Kind::Range, Some((_, base))) => format!("{base}..{}", scope.tip),
        _ => scope.tip.to_string(),
    }];
    let since = utc(scope.revs.since).map(|time| bound(time, false));
    let until = utc(scope.revs.until).map(|time| bound(time, true));
    for (flag, value) in [("--prefix", scope.prefix.clone()), ("--since", since), ("--until", until)] {
        words.extend(value.into_iter().flat_map(|value| [flag.to_owned(), value]));
    }
    words.extend_from_slice(options);
    if !scope.revs.paths.is_empty() {
        words.extend(["--".to_owned()].into_iter().chain(scope.revs.paths.iter().cloned()));
    }
    let quoted = words.iter().map(|word| shell_word(word));
    format!("git-audit release {}", quoted.collect::<Vec<_>>().join(" "))
}
