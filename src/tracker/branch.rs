//! The closing branch: which commits are on it, and which of those have been reverted.
//!
//! The whole branch is read, since a revert or a second fix may lie outside the range being synced.

use std::fmt;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use crate::model::revert::Awaiting;
use crate::model::{Commit, CommitRole, Id, IssueRef, Resolved};
use crate::repo::{Reader, Repo};

/// A digest of a message, which stays the same when the commit is rebased or cherry-picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint(u64);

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
pub(super) enum Standing {
    Absent,
    Stands,
    RevertedBy(Id),
}

/// The branch whose commits close issues.
#[derive(Default)]
pub struct Branch {
    pub name: String,
    /// The branch's tip, and any others whose history counts as shipped.
    pub tips: Vec<Id>,
}

/// What the history of a [`Branch`] says about its commits.
#[derive(Default)]
pub(super) struct History {
    /// Each commit's place, the newest being 0.
    places: FxHashMap<Id, usize>,
    commits: Vec<Entry>,
    reverted: FxHashMap<usize, Id>,
}

struct Entry {
    id: Id,
    subject: String,
    /// Only of a commit that refers to an issue.
    fingerprint: Option<Fingerprint>,
    closes: Vec<IssueRef>,
    /// The commits that it names as reverted and that this repository has.
    reverts: Vec<Id>,
}

impl Branch {
    /// The branch that `named` or git's configuration gives, else the remote's default branch, else the current one.
    pub fn find(repo: &Repo, named: Option<&str>) -> Result<Self> {
        let remote = repo.remote_name();
        let on_remote = |name: &str| {
            remote.as_ref().map(|remote| format!("{remote}/{name}")).filter(|name| repo.resolve(name).is_ok())
        };
        let name = match named.map(str::to_owned).or_else(|| repo.setting("audit.branch")) {
            Some(name) if repo.resolve(&name).is_ok() => name,
            Some(name) => on_remote(&name).with_context(|| format!("the closing branch '{name}' does not exist"))?,
            None => {
                let default =
                    on_remote("HEAD").and_then(|head| repo.branch_at(&format!("refs/remotes/{head}")).or(Some(head)));
                let current = repo.branch_at("HEAD").unwrap_or_else(|| "HEAD".to_owned());
                // A checkout in CI does not record the default branch, and its current one may be a pull request's.
                const USUAL: [&str; 2] = ["main", "master"];
                let usual = || USUAL.into_iter().find_map(on_remote).filter(|_| !USUAL.contains(&current.as_str()));
                default.or_else(usual).unwrap_or(current)
            }
        };
        Ok(Self { tips: repo.resolve(&name).into_iter().collect(), name })
    }

    pub(super) fn history(&self, repo: &Repo, prefixes: &[String]) -> Result<History> {
        let mut history = History::default();
        let read = |reader: &Reader<'_>, (): &(), commit: &Commit| Entry::read(reader, commit, prefixes);
        repo.map_commits(&mut repo.walk_between(&self.tips, &[]), read, |entry| {
            history.places.insert(entry.id, history.commits.len());
            history.commits.push(entry);
            Ok(true)
        })?;
        history.reverted = history.reverts(repo);
        Ok(history)
    }
}

impl Entry {
    fn read(reader: &Reader<'_>, commit: &Commit, prefixes: &[String]) -> Self {
        let facts = crate::parse::facts(&commit.message, prefixes).unwrap_or_default();
        let named = facts.commits.iter().filter(|cited| cited.role == CommitRole::Reverts);
        let reverts = named.filter_map(|cited| match reader.resolve_hex(&cited.hex) {
            Resolved::Commit(reverted) => Some(reverted.id),
            _ => None,
        });
        Self {
            id: commit.id,
            subject: commit.subject().to_owned(),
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

    /// Goes from new to old, so that a revert which is itself reverted is known for that in time.
    fn reverts(&self, repo: &Repo) -> FxHashMap<usize, Id> {
        let mut reverted = FxHashMap::default();
        // Reverts that await an older commit: one with a subject, and any twins of one that is reverted.
        let mut by_subject = Awaiting::default();
        let mut by_twin: FxHashMap<Fingerprint, Id> = FxHashMap::default();
        let reader = repo.reader();
        for (place, entry) in self.commits.iter().enumerate() {
            let twin = entry.fingerprint.and_then(|fingerprint| by_twin.get(&fingerprint).copied());
            if let Some(revert) = by_subject.take(&entry.subject).or(twin) {
                reverted.entry(place).or_insert(revert);
            }
            if reverted.contains_key(&place) {
                continue;
            }
            let mut undone: Vec<Id> = entry.reverts.iter().copied().filter(|id| self.places.contains_key(id)).collect();
            if undone.is_empty() {
                // A rebase or a squash leaves a revert naming a hash that the branch does not have.
                by_subject.add(entry.id, &entry.subject);
            }
            for commit in undone.clone().into_iter().filter_map(|id| reader.commit(id).ok()) {
                undone.extend(repo.merged_by(&commit));
            }
            for &target in undone.iter().filter_map(|id| self.places.get(id)) {
                reverted.entry(target).or_insert(entry.id);
                by_twin.extend(self.commits[target].fingerprint.map(|fingerprint| (fingerprint, entry.id)));
            }
        }
        reverted
    }
}
