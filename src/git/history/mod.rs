//! What later commits did to each commit: reverted it, brought it back, or copied it.
//!
//! Every command asks [`History`], so they all give the same answer. It keeps only what an older commit can still be
//! matched with, and so its memory hardly grows with the history.

mod descent;
mod duplicates;
mod reverts;

use self::descent::Descent;
use self::duplicates::Duplicates;
use self::reverts::Reverts;
use super::{Reader, Repo};
use crate::model::{Commit, Facts, Id, Resolved};

/// Follows a walk from new to old, so a commit's reverts and copies have been seen before the commit itself.
pub struct History<'r> {
    descent: Descent<'r>,
    duplicates: Duplicates,
    reverts: Reverts<'r>,
}

/// What the later commits of a walk did to one commit.
#[derive(Clone, Debug, Default)]
pub struct Later {
    /// The commits that revert it, the newest first.
    pub reverts: Vec<Revert>,
    /// The newest commit with the same author, author date and message, as a rebase or a cherry-pick leaves one.
    pub duplicate_of: Option<Id>,
}

/// A commit that reverts another.
#[derive(Clone, Copy, Debug)]
pub struct Revert {
    pub id: Id,
    /// The commit that reverts this one in turn, and so brings the change back.
    pub undone_by: Option<Id>,
}

impl Later {
    /// The nearest revert that still stands.
    pub fn reverted_by(&self) -> Option<Id> {
        self.reverts.iter().rfind(|revert| revert.undone_by.is_none()).map(|revert| revert.id)
    }
}

impl<'r> History<'r> {
    /// For a walk that starts at `tips`. The walk may leave commits out.
    pub fn new(repo: &'r Repo, tips: &[Id]) -> Self {
        let descent = Descent::new(repo.walk_between(tips, &[]));
        Self { descent, duplicates: Duplicates::default(), reverts: Reverts::new(repo.reader()) }
    }

    /// Takes the next commit of the walk. `reverts` is `None` unless the commit is a revert, and then has the commits
    /// that it names, as [`Reader::reverted_commits`] gives them.
    pub fn visit(&mut self, commit: &Commit, reverts: Option<&[Id]>) -> Later {
        let later = Later {
            reverts: self.reverts.of(commit, |revert| self.descent.descends(revert, commit.id)),
            duplicate_of: self.duplicates.visit(commit),
        };
        if let Some(named) = reverts {
            self.reverts.add(Revert { id: commit.id, undone_by: later.reverted_by() }, commit.subject(), named);
        }
        later
    }

    /// Whether `later` is known to descend from `current`, the commit that was visited last.
    pub fn descends(&mut self, later: Id, current: Id) -> bool {
        self.descent.descends(later, current)
    }
}

impl Repo {
    /// Whether `commit` is `tip` or one of its ancestors. Each question walks the commits between the two.
    pub fn reaches(&self, tip: Id, commit: Id) -> bool {
        self.walk_between(&[commit], &[tip]).next().is_none()
    }
}

impl Reader<'_> {
    /// The commits of this repository that a message says it reverts. `None` if it is no revert, or a partial one.
    /// The list is empty for a revert that only quotes a subject.
    pub fn reverted_commits(&self, facts: &Facts) -> Option<Vec<Id>> {
        let named = facts.reverted().filter_map(|cited| match self.resolve_hex(&cited.hex) {
            Resolved::Commit(commit) => Some(commit.id),
            _ => None,
        });
        let named: Vec<Id> = named.collect();
        (!facts.partial_revert && (facts.subject.revert || !named.is_empty())).then_some(named)
    }
}
