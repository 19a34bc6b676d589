//! The changes that a commit is responsible for.

use std::sync::Arc;

use super::Case;
use crate::model::{Change, Commit, Resolved};

/// How many commits back a revert is looked for by the subject that it quotes. Reverts follow their commit closely.
const SUBJECT_SEARCH_DEPTH: usize = 500;
/// The most reverted commits that excuse changes.
const MOST_REVERTED: usize = 100;

/// All of the diff, but for what a merge takes from a parent and what a revert restores. `None` stands for all.
pub(super) fn own_changes(case: &Case<'_>) -> Option<Vec<Change>> {
    if case.commit.is_merge() {
        return Some(case.evidence.merged_by_hand().unwrap_or_default());
    }
    let undone: Vec<_> = reverted(case).iter().filter_map(|commit| case.evidence.changes_of(commit)).collect();
    if undone.is_empty() {
        return None;
    }
    let restores = |change: &Change| {
        undone.iter().any(|theirs| {
            theirs.binary_search_by(|it| it.path.cmp(&change.path)).is_ok_and(|at| theirs[at].old == change.new)
        })
    };
    Some(case.evidence.changes()?.iter().filter(|change| !restores(change)).cloned().collect())
}

/// The commits that the message says it reverts: by hash, or else by the subject that it quotes.
fn reverted(case: &Case<'_>) -> Vec<Arc<Commit>> {
    let hashes = case.facts.reverted().take(MOST_REVERTED);
    let mut commits: Vec<_> = hashes
        .filter_map(|cited| match case.evidence.resolve(&cited.hex) {
            Resolved::Commit(commit) => Some(commit),
            _ => None,
        })
        .collect();
    if commits.is_empty() && case.facts.subject.revert {
        commits.extend(case.ancestors().take(SUBJECT_SEARCH_DEPTH).find(|it| case.commit.quotes_as_reverted(it)));
    }
    commits
}
