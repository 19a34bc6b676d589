//! A revert against the commit that it names.

use rustc_hash::FxHashSet;

use crate::model::path::file_name;
use crate::model::wording::counted;
use crate::model::{Basis, Change, Commit, Evidence, Family, Resolved, Severity, Side, digest};
use crate::rules::diff::{describe, gather};
use crate::rules::{Case, Check, Rule, Rulings, Stated};

pub static RULE: Rule = Rule {
    id: "commits/revert",
    severity: Some(Severity::Note),
    summary: "A revert that undoes nothing of the commit that it names.",
    doc: "\
Readers and release tools take the named change to be gone.

    This reverts commit 1a2b3c4d….      <- 1a2b3c4d changed src/a.rs; this commit changes only docs/b.md

A revert is confirmed when its diff is the inverse of that commit's, or takes back three in four of its lines. It is
contradicted only when the two have no file and no line in common, since code moves between a commit and its revert.
Several reverts in one commit may cancel out, and are never contradicted.

Remedy: name the commit that is undone.",
    check: Check::Message(check),
};

/// The most reverts that are checked in one message.
const MOST: usize = 100;
/// The most files of either commit whose lines are compared.
const MOST_FILES: usize = 200;

/// How many of the lines that `original` adds or removes `revert` takes back, and how many there are. `None` if some
/// cannot be read.
fn taken_back(evidence: &dyn Evidence, original: &[Change], revert: &[Change]) -> Option<(usize, usize)> {
    (original.len().max(revert.len()) <= MOST_FILES).then_some(())?;
    let lines = |changes: &[Change], adds: Side| {
        let mut lines = FxHashSet::default();
        for change in changes {
            let diff = evidence.lines(change)?;
            for side in [Side::Before, Side::After] {
                let worded = diff.numbered(side).filter(|(_, line)| line.contains(char::is_alphanumeric));
                lines.extend(worded.map(|(_, line)| digest((side == adds, line.trim()))));
            }
        }
        Some(lines)
    };
    let (done, undone) = (lines(original, Side::After)?, lines(revert, Side::Before)?);
    Some((done.intersection(&undone).count(), done.len()))
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    for cited in case.at_most(MOST, "reverts", case.facts.reverted()) {
        let Resolved::Commit(commit) = case.evidence.resolve(&cited.hex) else { continue };
        if undoes(case, rulings, Stated::new(Family::Commits, cited.at), &commit) {
            rulings.reverts(commit.id);
        } else {
            rulings.reverts_nothing();
        }
    }
}

/// Judges the claim that this commit reverts that one. Returns false only if it clearly does not.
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
    match taken_back(case.evidence, &original, revert) {
        Some((taken @ 1.., all)) => {
            let proof = format!("the diff takes back {taken} of the {} that {name} changed", counted(all, "line"));
            match 4 * taken >= 3 * all {
                true => _ = rulings.confirm(stated, Basis::History, proof),
                false => rulings.consistent(stated, proof),
            }
        }
        Some(_) if apart && !commit.is_merge() && case.facts.reverted().count() == 1 => {
            let paths: Vec<&str> = original.iter().map(|change| change.path.as_str()).collect();
            let (message, proof) =
                (format!("this commit undoes nothing of {name}"), gather(&format!("{name} changed"), &paths));
            rulings
                .contradict(stated, Basis::History, Severity::Note, message, proof)
                .evidence(describe(revert))
                .help("name the commit that is undone, or stage the revert");
            return false;
        }
        _ => rulings.doubt(stated, format!("{name} exists, but the diff is not clearly its inverse")),
    }
    true
}
