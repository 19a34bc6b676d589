//! What needs a look in software, as parts of a report or of the Markdown for a pull request.

use super::line::{badge, code, commits, faint, joined, linked, subject, text};
use super::{Part, Rank, Row};
use crate::model::Id;
use crate::release::report::Links;
use crate::release::{Grade, Risk, Risks, Topic};

/// Files link to their content at `end`, and the change log to that at `log`.
pub fn risks<'a>(risks: &'a Risks, links: &'a Links, end: Option<Id>, log: Option<Id>) -> [Part<'a>; 5] {
    let part = |topic, names, rank| {
        let mut found = Vec::from_iter(risks.of(topic));
        found.sort_by_key(|risk| order(risk));
        Part::new(names, rank, found, move |risk| row(risk, links, if topic == Topic::Breaking { log } else { end }))
    };
    [
        part(Topic::Breaking, ["breaking", "Breaking changes", "change"], Rank::Exceptions),
        part(Topic::Migration, ["migrations", "Migrations", "file"], Rank::NeedsLook),
        part(Topic::TestOff, ["tests-off", "Tests switched off", "test"], Rank::NeedsLook),
        part(Topic::Dependency, ["dependencies", "Dependencies", "item"], Rank::NeedsLook),
        part(Topic::Ci, ["ci", "CI", "file"], Rank::NeedsLook),
    ]
}

fn action(risk: &Risk) -> Option<&'static str> {
    match (&risk.before, &risk.after) {
        (None, None) => None,
        (None, Some(_)) => Some("added"),
        (Some(_), None) => Some("removed"),
        (Some(_), Some(_)) => Some("changed"),
    }
}

/// The sort key. Edited and removed migrations come before new ones. Named dependencies come before whole manifests,
/// shallower paths before deeper ones, and new dependencies before changed or removed ones.
fn order(risk: &Risk) -> impl Ord {
    let is_whole_manifest = risk.topic == Topic::Dependency && risk.name.is_none();
    let depth = risk.path.iter().filter(|_| risk.topic == Topic::Dependency).flat_map(|it| it.matches('/')).count();
    (is_whole_manifest, depth, risk.before.is_some() != (risk.topic == Topic::Migration))
}

fn row(risk: &Risk, links: &Links, end: Option<Id>) -> Row {
    let file = Vec::from_iter(risk.path.iter().map(|path| {
        let is_gone = risk.before.is_some() && risk.after.is_none();
        // A line number is that of the commit, and not of the end.
        let at = risk.commits.first().copied().filter(|_| risk.line.is_some()).or(end).filter(|_| !is_gone);
        linked(risk.line.map_or(path.clone(), |line| format!("{path}:{line}")), at.and_then(|at| links.file(at, path)))
    }));
    let mut row = Row { aside: commits(risk.commits.iter().copied()), ..Row::default() };
    row.lead.extend(action(risk).map(|action| badge(Grade::Quiet, action)));
    match (risk.topic, &risk.name) {
        (Topic::Breaking, Some(words)) => {
            (row.lead, row.line, row.aside) = (row.aside, vec![subject(words)], file);
            row.details.extend(risk.detail.iter().map(|detail| vec![text(detail)]));
        }
        (Topic::Dependency, Some(name)) => {
            let states = [&risk.before, &risk.after].into_iter().flatten();
            let versions = joined(states.map(|state| state.version.iter().map(code).collect()), " → ");
            row.line = [joined([vec![code(name)], versions], " "), vec![faint(" in ")], file].concat();
        }
        (_, how) => row.line = joined([file, how.iter().map(text).collect()], " "),
    }
    row
}
