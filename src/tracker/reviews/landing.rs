//! Which commits of a history came with a pull request: by a merge, a squash, a rebase or a fast-forward.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use rustc_hash::{FxHashMap, FxHashSet};

use super::forge::{Details, MergedPull, PullCommit};
use crate::git::Repo;
use crate::model::{Commit, Id, Resolved};

/// The commits that one pull request put into the history.
pub struct Landing {
    /// The commit at which it landed.
    pub last: Arc<Commit>,
    /// The merge that the target branch got, if any. It is not among `commits`.
    pub merge: Option<Arc<Commit>>,
    /// Its own commits, their rebased copies, or their squash. Newest first.
    pub commits: Vec<Arc<Commit>>,
    /// Whether those are copies or a squash.
    pub is_rewritten: bool,
    /// Whether the merge also brought commits that the pull request never had.
    pub has_extra_commits: bool,
}

/// The commit of this clone that a forge names.
pub fn local_commit(repo: &Repo, id: &str) -> Option<Arc<Commit>> {
    let reader = repo.reader();
    match reader.resolve_hex(id) {
        Resolved::Commit(commit) => reader.commit(commit.id).ok(),
        _ => None,
    }
}

/// What a rebase keeps of a commit: its author date and subject.
pub type RebaseKey = (Option<DateTime<Utc>>, String);

pub fn key_of(commit: &Commit) -> RebaseKey {
    (Some(commit.author.time.to_utc()), commit.subject().trim().to_owned())
}

impl PullCommit {
    pub(super) fn key(&self) -> RebaseKey {
        (self.authored, self.message.trim_start().lines().next().unwrap_or_default().trim().to_owned())
    }
}

/// The commits that may have come with a pull request that landed at `last`, newest first: all that a merge brings, or
/// else the line of first parents back to the first commit that `is_earlier`.
pub fn candidates(
    repo: &Repo,
    last: &Arc<Commit>,
    head: &str,
    is_earlier: impl Fn(&Commit) -> bool,
) -> Vec<Arc<Commit>> {
    let (reader, mut commits) = (repo.reader(), vec![last.clone()]);
    if last.is_merge() && last.id.to_string() != head {
        commits.extend(repo.walk_between(&last.parents[1..], &last.parents[..1]));
    } else {
        let parent = |commit: &Arc<Commit>| reader.commit(*commit.parents.first()?).ok();
        commits.extend(std::iter::successors(parent(last), parent).take_while(|commit| !is_earlier(commit)));
    }
    commits
}

impl Landing {
    /// Picks the pull request's commits from its [`candidates`].
    pub fn find(repo: &Repo, pull: &MergedPull, details: &Details, candidates: &[Arc<Commit>]) -> Self {
        let last = candidates[0].clone();
        let is_head = |commit: &Arc<Commit>| commit.id.to_string() == details.head;
        if last.is_merge() && !is_head(&last) {
            let (brought, head) = (&candidates[1..], local_commit(repo, &details.head));
            let mut commits: Vec<_> = match head.filter(|head| brought.iter().any(|it| it.id == head.id)) {
                Some(head) => repo.walk_between(&[head.id], &last.parents[..1]).collect(),
                None => copies(details, brought),
            };
            if commits.is_empty() {
                commits.extend(brought.iter().find(|it| Some(it.id.to_string()) == pull.squash).cloned());
            }
            let (is_rewritten, has_extra_commits) = (!commits.iter().any(is_head), commits.len() < brought.len());
            return Self { merge: Some(last.clone()), last, commits, is_rewritten, has_extra_commits };
        }
        let mut commits = copies(details, candidates);
        if commits.first().is_none_or(|first| first.id != last.id) {
            commits = vec![last.clone()];
        }
        if is_head(&last) {
            // A fast-forward also brings the branches that were merged into the pull request.
            let known: FxHashSet<Id> = commits.iter().map(|commit| commit.id).collect();
            let listed = details.commits.iter().filter_map(|commit| local_commit(repo, &commit.id));
            commits.splice(1..1, listed.filter(|commit| !known.contains(&commit.id)));
        }
        Self { is_rewritten: !is_head(&last), last, merge: None, commits, has_extra_commits: false }
    }

    /// The tip of the target branch before it landed.
    pub fn target(&self) -> Option<Id> {
        self.merge.as_ref().or(self.commits.last())?.parents.first().copied()
    }
}

/// The first run of `candidates` that are the pull request's commits or their rebased copies. Where the forge lists
/// only the oldest, those before the run are the rest.
fn copies(details: &Details, candidates: &[Arc<Commit>]) -> Vec<Arc<Commit>> {
    let mut unmatched: FxHashMap<RebaseKey, usize> = FxHashMap::default();
    details.commits.iter().for_each(|commit| *unmatched.entry(commit.key()).or_default() += 1);
    let Some(start) = candidates.iter().position(|commit| unmatched.contains_key(&key_of(commit))) else {
        return Vec::new();
    };
    let run = candidates[start..].iter().take_while(|commit| {
        let count = unmatched.entry(key_of(commit)).or_default();
        count.checked_sub(1).inspect(|&fewer| *count = fewer).is_some()
    });
    let unlisted = if details.is_truncated { &candidates[..start] } else { &[] };
    unlisted.iter().chain(run).cloned().collect()
}
