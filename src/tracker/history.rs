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
use crate::git::{Reader, Repo};
use crate::model::revert::Awaiting;
use crate::model::{Commit, CommitRole, Id, IssueRef, Resolved};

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
pub struct History {
    /// Each commit's place, the newest being 0.
    places: FxHashMap<Id, usize>,
    commits: Vec<Entry>,
    reverted: FxHashMap<usize, Id>,
    /// For a commit whose revert was reverted, the time of each such return, newest first.
    returns: FxHashMap<usize, Vec<DateTime<Utc>>>,
    /// The places of the reverted commits that close an issue, by its key.
    undone_fixes: FxHashMap<String, Vec<usize>>,
}

struct Entry {
    id: Id,
    subject: String,
    committed: DateTime<Utc>,
    /// Only of a commit that refers to an issue.
    fingerprint: Option<Fingerprint>,
    closes: Vec<IssueRef>,
    /// The commits of this repository that it names as reverted.
    reverts: Vec<Id>,
}

impl Branch {
    pub fn history(&self, repo: &Repo, messages: &MessageReader) -> Result<History> {
        let mut history = History::default();
        let read = |reader: &Reader<'_>, (): &(), commit: &Commit| Entry::read(reader, commit, messages);
        repo.map_commits(&mut repo.walk_between(&self.tips, &[]), read, |entry| {
            history.places.insert(entry.id, history.commits.len());
            history.commits.push(entry);
            Ok(true)
        })?;
        history.link_reverts(repo);
        Ok(history)
    }
}

impl Entry {
    fn read(reader: &Reader<'_>, commit: &Commit, messages: &MessageReader) -> Self {
        let facts = messages.facts(&commit.message);
        let named = facts.commits.iter().filter(|cited| cited.role == CommitRole::Reverts);
        let reverts = named.filter_map(|cited| match reader.resolve_hex(&cited.hex) {
            Resolved::Commit(reverted) => Some(reverted.id),
            _ => None,
        });
        Self {
            id: commit.id,
            subject: commit.subject().to_owned(),
            committed: commit.committer.time.to_utc(),
            fingerprint: (!facts.issues.is_empty()).then(|| Fingerprint::of(commit)),
            reverts: reverts.collect(),
            closes: facts.issues.into_iter().filter(IssueRef::closes).collect(),
        }
    }
}

impl History {
    pub fn standing(&self, commit: Id) -> Standing {
        match self.places.get(&commit) {
            None => Standing::Absent,
            Some(place) => self.reverted.get(place).map_or(Standing::Stands, |&revert| Standing::RevertedBy(revert)),
        }
    }

    /// The closing references of every commit that stands.
    pub fn closings(&self) -> impl Iterator<Item = &IssueRef> {
        let standing = self.commits.iter().enumerate().filter(|(place, _)| !self.reverted.contains_key(place));
        standing.flat_map(|(_, entry)| &entry.closes)
    }

    /// Whether a commit that stands brings the fix of an issue back after a revert.
    pub fn relanding(&self, commit: Id, issue: &IssueRef) -> Option<Relanding> {
        let place = *self.places.get(&commit)?;
        let returns = self.returns.get(&place).map_or(&[][..], Vec::as_slice);
        let undone = self.undone_fixes.get(&issue.key()).into_iter().flatten().filter(|&&other| other > place).count();
        let at = returns.first().copied().unwrap_or(self.commits[place].committed);
        (returns.len() + undone > 0).then_some(Relanding { count: 1 + returns.len() + undone, at })
    }

    /// Goes from new to old, so that a revert which is itself reverted is known for that in time.
    fn link_reverts(&mut self, repo: &Repo) {
        // Reverts that await an older commit: one with a subject, and any duplicates of one that is reverted.
        let mut by_subject = Awaiting::default();
        let mut by_duplicate: FxHashMap<Fingerprint, Id> = FxHashMap::default();
        // The same for reverts that were undone, each standing for the commit that undid it.
        let mut returning = Awaiting::default();
        let reader = repo.reader();
        for (place, entry) in self.commits.iter().enumerate() {
            let duplicate = entry.fingerprint.and_then(|fingerprint| by_duplicate.get(&fingerprint).copied());
            if let Some(revert) = by_subject.take(&entry.subject).or(duplicate) {
                self.reverted.entry(place).or_insert(revert);
            }
            let time_of = |id: Id| self.commits[self.places[&id]].committed;
            if let Some(reapplied) = returning.take(&entry.subject) {
                self.returns.entry(place).or_default().push(time_of(reapplied));
            }
            let undone_by = self.reverted.get(&place).copied();
            let mut undone: Vec<Id> = entry.reverts.iter().copied().filter(|id| self.places.contains_key(id)).collect();
            if undone.is_empty() {
                // A rebase or a squash leaves a revert naming a hash that the branch does not have.
                match undone_by {
                    None => by_subject.add(entry.id, &entry.subject),
                    Some(reapplied) => returning.add(reapplied, &entry.subject),
                }
            }
            for commit in undone.clone().into_iter().filter_map(|id| reader.commit(id).ok()) {
                undone.extend(repo.merged_by(&commit));
            }
            for &target in undone.iter().filter_map(|id| self.places.get(id)) {
                if let Some(reapplied) = undone_by {
                    // What undid this revert may itself have been undone and brought back since.
                    let later = self.returns.get(&self.places[&reapplied]).cloned().unwrap_or_default();
                    self.returns.entry(target).or_default().extend(later.into_iter().chain([time_of(reapplied)]));
                } else {
                    self.reverted.entry(target).or_insert(entry.id);
                    by_duplicate.extend(self.commits[target].fingerprint.map(|fingerprint| (fingerprint, entry.id)));
                }
            }
            for issue in entry.closes.iter().filter(|_| undone_by.is_some()) {
                self.undone_fixes.entry(issue.key()).or_default().push(place);
            }
        }
    }
}
