//! A revert against the commit that it names.

use rustc_hash::FxHashSet;

use crate::model::path::file_name;
use crate::model::wording::counted;
use crate::model::{Basis, Change, Commit, CommitRole, Evidence, Family, Resolved, Severity};
use crate::rules::diff::{describe, gather};
use crate::rules::{Case, Check, Rule, Rulings, Stated};

pub static RULE: Rule = Rule {
    id: "commits/revert",
    severity: Some(Severity::Warning),
    summary: "A revert that undoes nothing of the commit that it names.",
    doc: "\
Readers and release tools take the named change to be gone.

    This reverts commit 1a2b3c4d….      <- 1a2b3c4d changed src/a.rs; this commit changes only docs/b.md

A revert is confirmed when its diff is the inverse of that commit's, or takes back lines of it. It is contradicted
only when the two have no file and no line in common, since code moves between a commit and its revert.

Remedy: name the commit that is undone.",
    check: Check::Message(check),
};

/// The most reverts that are checked in one message.
const MOST: usize = 100;
/// The most files of either commit whose lines are compared.
const MOST_FILES: usize = 200;

/// Whether `revert` removes a line that `original` added, or adds one that it removed. `None` if some cannot be read.
fn takes_back(evidence: &dyn Evidence, original: &[Change], revert: &[Change]) -> Option<bool> {
    let mut lines: [FxHashSet<String>; 2] = Default::default();
    for change in original.iter().take(MOST_FILES) {
        let diff = evidence.lines(change)?;
        for (known, side) in lines.iter_mut().zip([&diff.added, &diff.removed]) {
            known.extend(
                side.iter().map(|line| line.trim().to_owned()).filter(|line| line.contains(char::is_alphanumeric)),
            );
        }
    }
    for change in revert.iter().take(MOST_FILES) {
        let diff = evidence.lines(change)?;
        if lines
            .iter()
            .zip([&diff.removed, &diff.added])
            .any(|(known, side)| side.iter().any(|line| known.contains(line.trim())))
        {
            return Some(true);
        }
    }
    (original.len().max(revert.len()) <= MOST_FILES).then_some(false)
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let reverts = case.facts.commits.iter().filter(|cited| cited.role == CommitRole::Reverts);
    for cited in case.at_most(MOST, "reverts", reverts) {
        let Resolved::Commit(commit) = case.evidence.resolve(&cited.hex) else { continue };
        if undoes(case, rulings, Stated::new(Family::Commits, cited.at), &commit) {
            rulings.reverts(commit.id);
        } else {
            rulings.reverts_nothing();
        }
    }
}

/// Rules on the claim that this commit reverts that one. False only if it plainly does not.
fn undoes(case: &Case<'_>, rulings: &mut Rulings<'_>, stated: Stated, commit: &Commit) -> bool {
    let name = commit.id.short();
    let (Some(original), Some(revert)) = (case.evidence.changes_of(commit), case.evidence.changes()) else {
        rulings.doubt(stated, format!("{name} exists, but the diffs cannot be read"));
        return true;
    };
    let is_restored = |change: &Change| {
        revert.binary_search_by(|ours| ours.path.cmp(&change.path)).is_ok_and(|at| revert[at].new == change.old)
    };
    if !original.is_empty() && original.iter().all(is_restored) {
        let files = counted(original.len(), "file");
        rulings.confirm(stated, Basis::History, format!("the diff restores the {files} that {name} changed"));
        return true;
    }
    let names: FxHashSet<&str> = revert.iter().map(|change| file_name(&change.path)).collect();
    let apart = !original.is_empty() && original.iter().all(|change| !names.contains(file_name(&change.path)));
    match takes_back(case.evidence, &original, revert) {
        Some(true) => _ = rulings.confirm(stated, Basis::History, format!("the diff takes back lines of {name}")),
        Some(false) if apart && !commit.is_merge() => {
            let paths: Vec<&str> = original.iter().map(|change| change.path.as_str()).collect();
            let (message, proof) =
                (format!("this commit undoes nothing of {name}"), gather(&format!("{name} changed"), &paths));
            rulings
                .contradict(stated, Basis::History, Severity::Warning, message, proof)
                .evidence(describe(revert))
                .help("name the commit that is undone, or stage the revert");
            return false;
        }
        _ => rulings.doubt(stated, format!("{name} exists, but the diff is not plainly its inverse")),
    }
    true
}
