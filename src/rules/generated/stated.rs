//! "Removes the generated files" and "commits the generated files", against the diff.

use super::kind_of;
use crate::files::paths::generated::{by_name, is_sample};
use crate::model::path::{extension, file_name};
use crate::model::wording::counted;
use crate::model::{Basis, Change, Family, Remedy, Severity, Side};
use crate::rules::diff::{describe, gather};
use crate::rules::{Case, Check, Rule, Rulings, Stated};

pub static RULE: Rule = Rule {
    id: "generated/not-removed",
    severity: Some(Severity::Warning),
    summary: "Generated files said to be removed, by a commit that deletes nothing.",
    doc: "\
Adding a path to `.gitignore` does not untrack it.

    Remove the committed __pycache__ folder         <- only .gitignore changes

A statement that generated files are removed, or committed, is confirmed by such files in the diff. It is contradicted
only when the commit changes nothing but `.gitignore` files while the generated files that it names are still tracked.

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
        let is_generated = |change: &&Change| {
            let entry = if note.removed { change.old.filter(|_| change.new.is_none()) } else { change.new };
            entry.is_some_and(|entry| kind_of(case.evidence, case.config, &change.path, entry).is_some())
        };
        let paths: Vec<&str> = changes.iter().filter(is_generated).map(|change| change.path.as_str()).collect();
        let only_ignores = note.removed && changes.iter().all(|change| file_name(&change.path) == ".gitignore");
        let left = if only_ignores { still_tracked(case) } else { Vec::new() };
        if !paths.is_empty() {
            let proof = gather(&format!("the commit {verb} {}:", counted(paths.len(), "generated file")), &paths);
            rulings.confirm(stated, Basis::Tree, proof.text);
        } else if left.is_empty() {
            rulings.doubt(stated, format!("the diff {verb} no file that is recognisably generated"));
        } else {
            let message = "generated files are said to be removed, but they are still tracked";
            rulings
                .contradict(stated, Basis::Tree, Severity::Warning, message, describe(changes))
                .paths(left)
                .remedy(Remedy::Untrack)
                .help("untrack them with `git rm -r --cached`; .gitignore alone does not");
        }
    }
}
