//! Which commits are on the closing branch, and which of those have been reverted.
//!
//! The whole branch is read, since a revert or a second fix may lie outside the range being synced.

use std::fmt;

use anyhow::Result;
use chrono::{DateTime, Utc};
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::Branch;
use super::references::MessageReader;
use crate::git::{History, IdSet, Later, Reader, Repo};
use crate::model::{Commit, Id, IssueRef};

/// A digest of a message, which stays the same when the commit is rebased or cherry-picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(commit: &Commit) -> Self {
        let added = |line: &str| line.starts_with("(cherry picked from commit ") || line.starts_with("Signed-off-by: ");
        let words: Vec<&str> =
            commit.message.lines().filter(|line| !added(line)).flat_map(str::split_whitespace).collect();
        Self(Sha256::digest(words.join(" ")).iter().take(8).fold(0, |digest, &byte| digest << 8 | u64::from(byte)))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Absent,
    Stands,
    RevertedBy(Id),
}

/// A commit that closes an issue after an earlier fix of it was reverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relanding {
    /// 2 for the second time that a fix lands.
    pub count: usize,
    /// When it did. The author date of a fix that is picked again is that of the first time.
    pub at: DateTime<Utc>,
}

/// What the history of a [`Branch`] says about its commits.
#[derive(Default)]
pub struct BranchHistory {
    on_branch: Option<IdSet>,
    /// Only the commits that refer to an issue or have to do with a revert.
    commits: FxHashMap<Id, BranchCommit>,
    /// The positions of the reverted commits that close an issue, by its key.
    undone_fixes: FxHashMap<String, Vec<usize>>,
}

struct BranchCommit {
    /// The newest is 0.
    position: usize,
    committed: DateTime<Utc>,
    closes: Vec<IssueRef>,
    reverted_by: Option<Id>,
    /// Each time that a revert of it was reverted, the newest first.
    returns: Vec<DateTime<Utc>>,
}

impl Branch {
    pub fn history(&self, repo: &Repo, messages: &MessageReader) -> Result<BranchHistory> {
        let (mut branch, mut on_branch) = (BranchHistory::default(), repo.id_set());
        let mut history = History::new(repo, &self.tips);
        let read = |reader: &Reader<'_>, (): &(), commit: &Commit| {
            let facts = messages.facts(&commit.message);
            (commit.clone(), reader.reverted_commits(&facts), facts.issues)
        };
        repo.map_commits(&mut repo.walk_between(&self.tips, &[]), read, |(commit, reverts, issues)| {
            on_branch.insert(commit.id);
            let later = history.visit(&commit, reverts.as_deref());
            // Where a clock was wrong, the walk can meet a commit before its revert.
            for named in reverts.iter().flatten().filter(|_| later.reverted_by().is_none()) {
                branch.mark_reverted(*named, commit.id);
            }
            if !issues.is_empty() || reverts.is_some() || !later.reverts.is_empty() {
                branch.add(&commit, issues, &later);
            }
            Ok(true)
        })?;
        Ok(BranchHistory { on_branch: Some(on_branch), ..branch })
    }
}

impl BranchHistory {
    pub fn standing(&self, commit: Id) -> Standing {
        match self.commits.get(&commit).and_then(|known| known.reverted_by) {
            Some(revert) => Standing::RevertedBy(revert),
            None if self.on_branch.as_ref().is_some_and(|all| all.contains(commit)) => Standing::Stands,
            None => Standing::Absent,
        }
    }

    /// The closing references of every commit that stands, in no set order.
    pub fn closings(&self) -> impl Iterator<Item = &IssueRef> {
        self.commits.values().filter(|commit| commit.reverted_by.is_none()).flat_map(|commit| &commit.closes)
    }

    /// Whether a commit that stands brings the fix of an issue back after a revert.
    pub fn relanding(&self, commit: Id, issue: &IssueRef) -> Option<Relanding> {
        let BranchCommit { position, committed, returns, .. } = self.commits.get(&commit)?;
        let undone =
            self.undone_fixes.get(&issue.key()).into_iter().flatten().filter(|&other| other > position).count();
        let at = *returns.first().unwrap_or(committed);
        (returns.len() + undone > 0).then_some(Relanding { count: 1 + returns.len() + undone, at })
    }

    fn add(&mut self, commit: &Commit, mut closes: Vec<IssueRef>, later: &Later) {
        closes.retain(IssueRef::closes);
        // What undid a revert may itself have been reverted and brought back since.
        let reapplied = later.reverts.iter().filter_map(|revert| self.commits.get(&revert.undone_by?));
        let returns = reapplied.flat_map(|it| it.returns.iter().copied().chain([it.committed])).collect();
        let (position, committed) = (self.commits.len(), commit.committer.time.to_utc());
        self.commits.insert(commit.id, BranchCommit { position, committed, closes, reverted_by: None, returns });
        if let Some(revert) = later.reverted_by() {
            self.mark_reverted(commit.id, revert);
        }
    }

    fn mark_reverted(&mut self, commit: Id, revert: Id) {
        let Some(known) = self.commits.get_mut(&commit).filter(|known| known.reverted_by.is_none()) else { return };
        known.reverted_by = Some(revert);
        for issue in &known.closes {
            self.undone_fixes.entry(issue.key()).or_default().push(known.position);
        }
    }
}
