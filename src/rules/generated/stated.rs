//! "Removes the generated files", "commits the generated files" and "committed by accident", against the diff.

use super::kind_of;
use crate::files::paths::generated::{by_name, is_sample};
use crate::message::Sense;
use crate::model::path::{extension, file_name};
use crate::model::wording::{counted, some_of};
use crate::model::{Basis, Change, Family, GeneratedNote, Remedy, Severity, Side};
use crate::rules::diff::{describe, gather};
use crate::rules::files::matcher::Matcher;
use crate::rules::{Case, Check, Rule, Rulings, Stated};

pub static RULE: Rule = Rule {
    id: "generated/not-removed",
    severity: Some(Severity::Warning),
    summary: "Files said to be generated or committed by accident, and removed, by a commit that deletes nothing.",
    doc: "\
Adding a path to `.gitignore` does not untrack it.

    Remove the committed __pycache__ folder         <- only .gitignore changes

A statement that generated files are removed, or committed, is confirmed by such files in the diff. It is contradicted
only when the commit changes nothing but `.gitignore` files while the generated files that it names are still tracked.

    Remove accidentally committed scratch.kt        <- the commit deletes nothing, and scratch.kt is as it was

A confession may be about any file. It is confirmed when each file that it names is deleted. If it names none, any deleted
file is consistent with it.

Remedy: `git rm -r --cached` the files.",
    check: Check::Message(check),
};

/// Each statement costs a pass over the diff.
const MOST_STATEMENTS: usize = 20;

/// The generated files that the message names or the commit newly ignores, and that the tree still has.
fn still_tracked(case: &Case<'_>) -> Vec<String> {
    let (evidence, words) = (case.evidence, case.document.words());
    let is_meant = |path: &str, unit: &str| {
        words.spells(file_name(unit))
            || words.spells(&format!("*.{}", extension(path)))
            || evidence.is_ignored(Side::After, path) == Some(true)
                && evidence.is_ignored(Side::Before, path) == Some(false)
    };
    let files = evidence.find(Side::After, &|_| true).unwrap_or_default().into_iter();
    let left = files.filter(|(path, entry)| {
        is_meant(path, by_name(path).map_or(path, |(_, unit)| unit))
            && kind_of(evidence, case.config, path, *entry).is_some_and(|(kind, unit)| !is_sample(kind, unit))
    });
    left.map(|(path, _)| path).collect()
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    for note in case.at_most(MOST_STATEMENTS, "statements about generated files", case.facts.generated.iter()) {
        let (stated, verb) = (Stated::new(Family::Generated, note.at), if note.removed { "deletes" } else { "writes" });
        let Some(changes) = case.evidence.changes() else {
            rulings.doubt(stated, "the diff cannot be read");
            continue;
        };
        if !note.paths.is_empty() {
            named(case, rulings, stated, note, changes);
            continue;
        }
        let is_generated = |change: &&Change| {
            let entry = if note.removed { change.old.filter(|_| change.new.is_none()) } else { change.new };
            entry.is_some_and(|entry| kind_of(case.evidence, case.config, &change.path, entry).is_some())
        };
        let paths: Vec<&str> = changes.iter().filter(is_generated).map(|change| change.path.as_str()).collect();
        let left = if note.removed && only_ignores(changes) { still_tracked(case) } else { Vec::new() };
        if !paths.is_empty() {
            let proof = gather(&format!("the commit {verb} {}:", counted(paths.len(), "generated file")), &paths);
            rulings.confirm(stated, Basis::Tree, proof.text);
        } else if note.accident && !deleted(changes).is_empty() {
            rulings.consistent(stated, gather("the commit deletes", &deleted(changes)).text);
        } else if left.is_empty() && note.accident {
            rulings.doubt(stated, "the commit deletes no file, and the message names none");
        } else if left.is_empty() {
            rulings.doubt(stated, format!("the diff {verb} no file that is recognisably generated"));
        } else {
            accuse(
                rulings,
                stated,
                "generated files are said to be removed, but they are still tracked",
                changes,
                left,
            );
        }
    }
}

fn deleted(changes: &[Change]) -> Vec<&str> {
    changes.iter().filter(|change| change.new.is_none()).map(|change| change.path.as_str()).collect()
}

/// A confession that names its files.
fn named(case: &Case<'_>, rulings: &mut Rulings<'_>, stated: Stated, note: &GeneratedNote, changes: &[Change]) {
    let matchers: Vec<Matcher> = note.paths.iter().map(|path| Matcher::new(path)).collect();
    let is_named = |path: &str| matchers.iter().any(|matcher| matcher.covers(path));
    let (gone, others): (Vec<&str>, Vec<&str>) = deleted(changes).into_iter().partition(|path| is_named(path));
    let Some(left) = case.evidence.find(Side::After, &|_| true) else {
        return rulings.doubt(stated, "the tree cannot be read");
    };
    let left: Vec<String> = left.into_iter().map(|(path, _)| path).filter(|path| is_named(path)).collect();
    let each_goes = matchers.iter().all(|matcher| gone.iter().any(|path| matcher.covers(path)));
    // An edit may take out what did not belong, and a message that removes nothing may only tell of the accident.
    let is_idle = gone.is_empty() && others.is_empty() && !changes.iter().any(|change| is_named(&change.path));
    let should_go = case.document.sentence_at(note.at).asserts(Sense::Remove) || only_ignores(changes);
    if each_goes && left.is_empty() {
        rulings.confirm(stated, Basis::Tree, gather("the commit deletes", &gone).text);
    } else if !gone.is_empty() {
        rulings.consistent(stated, gather("the commit deletes some of them:", &gone).text);
    } else if is_idle && should_go && !left.is_empty() {
        let message = format!(
            "the message says that {} was committed by accident, but it is still tracked",
            some_of(&note.paths, 3)
        );
        accuse(rulings, stated, message, changes, left);
    } else {
        rulings.doubt(stated, format!("the commit does not delete {}", some_of(&note.paths, 3)));
    }
}

fn only_ignores(changes: &[Change]) -> bool {
    changes.iter().all(|change| file_name(&change.path) == ".gitignore")
}

fn accuse(
    rulings: &mut Rulings<'_>,
    stated: Stated,
    message: impl Into<String>,
    changes: &[Change],
    left: Vec<String>,
) {
    rulings
        .contradict(stated, Basis::Tree, Severity::Warning, message, describe(changes))
        .paths(left)
        .remedy(Remedy::Untrack)
        .help("untrack them with `git rm -r --cached`; .gitignore alone does not");
}
