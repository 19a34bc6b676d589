//! `style/pattern`.

use super::{lines, written_by_git};
use crate::config::{Part, Pattern};
use crate::model::{At, Severity};
use crate::rules::{Case, Report, Rule};

pub static RULE: Rule = Rule {
    id: "style/pattern",
    severity: None,
    summary: "The message breaks one of the project's own patterns.",
    doc: "\
For conventions that no other rule covers. Each `[[style.pattern]]` requires or forbids a regular expression in the
`subject`, the `body` or the whole `message`:

    [[style.pattern]]
    in = \"subject\"
    forbid = '\\.$'
    help = \"a subject has no full stop\"

Merges, git's own reverts and `fixup!` commits are left alone.

Do as the pattern's `help` says.",
    check: Some(check),
};

fn check(case: &Case<'_>, report: &mut Report) {
    if written_by_git(case) {
        return;
    }
    let (message, (subject, mut body)) = (case.commit.message.trim_end(), lines(case));
    let body = body.find(|line| !line.text.is_empty()).map_or(message.len(), |line| line.start);
    for pattern in &case.config.style.patterns {
        let (name, start, text) = match pattern.part {
            Part::Subject => ("subject", subject.start, subject.text),
            Part::Body => ("body", body, &message[body..]),
            Part::Message => ("message", 0, message),
        };
        let mut flag = |verb: &str, broken: &Pattern, at: Option<At>| {
            let finding = report.flag(Severity::Error, format!("the {name} {verb} `{}`", broken.as_str()));
            finding.help(pattern.help.clone().unwrap_or_else(|| format!("reword the {name}"))).at = at;
        };
        if let Some(required) = pattern.require.as_ref().filter(|required| !required.is_match(text)) {
            flag("must match", required, matches!(pattern.part, Part::Subject).then(|| subject.whole()));
        }
        if let Some((forbidden, found)) =
            pattern.forbid.as_ref().and_then(|pattern| Some((pattern, pattern.find(text)?)))
        {
            let span = (start + found.start(), start + found.end());
            let line = 1 + message[..span.0].matches('\n').count() as u32;
            flag("must not match", forbidden, Some(At { line, span: (span.0 as u32, span.1 as u32) }));
        }
    }
}
