//! Which commits of a history came with a pull request: by a merge, a squash, a rebase or a fast-forward.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Merged, Step};
use crate::git::Repo;
use crate::model::{Commit, Id, Resolved};

/// A pull request in the history.
pub struct Landing<'a> {
    repo: &'a Repo,
    pub pull: &'a Merged,
    /// The commit at which it landed, then those that may have come with it.
    commits: Vec<Arc<Commit>>,
    way: Way,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// All that the merge commit brought is the pull request's.
    Merge,
    /// Its commits are in the history as they were.
    FastForward,
    /// Its commits were made again: each by a rebase, or all as one by a squash.
    Remade,
}

impl<'a> Landing<'a> {
    /// Those of the pull requests that landed in the history of `tip` and may have brought a `wanted` commit.
    /// None of those is from before `since`.
    pub fn all(
        repo: &'a Repo,
        merged: &'a [Merged],
        tip: Id,
        wanted: &FxHashSet<Id>,
        since: DateTime<Utc>,
    ) -> Vec<Self> {
        let named: FxHashSet<&str> = merged.iter().map(|pull| pull.landing.as_str()).collect();
        let history = repo.walk_between(&[tip], &[]).map(|commit| (commit.id.to_string(), commit));
        let landed: FxHashMap<String, Arc<Commit>> =
            history.filter(|(id, _)| named.contains(id.as_str())).take(named.len()).collect();
        let ends: FxHashSet<Id> = landed.values().map(|commit| commit.id).collect();
        let reader = repo.reader();
        let landing = |pull: &'a Merged| {
            let last = landed.get(&pull.landing)?;
            let way = match last.is_merge() {
                _ if pull.landing == pull.head => Way::FastForward,
                true => Way::Merge,
                false => Way::Remade,
            };
            let mut commits = vec![last.clone()];
            if way == Way::Merge {
                commits.extend(repo.walk_between(&last.parents[1..], &last.parents[..1]));
            } else {
                let parent = |commit: &Arc<Commit>| reader.commit(*commit.parents.first()?).ok();
                let may_belong = |commit: &Arc<Commit>| !ends.contains(&commit.id) && commit.committer.time >= since;
                commits.extend(std::iter::successors(parent(last), parent).take_while(may_belong));
            }
            commits.iter().any(|commit| wanted.contains(&commit.id)).then_some(Self { repo, pull, commits, way })
        };
        merged.iter().filter_map(landing).collect()
    }

    pub fn candidates(&self) -> impl Iterator<Item = Id> {
        self.commits.iter().map(|commit| commit.id)
    }

    /// The commits that came with the pull request, given those of its branch.
    pub fn brought(&self, steps: &[Step]) -> Vec<Id> {
        match self.way {
            Way::Merge => self.candidates().collect(),
            Way::FastForward => {
                let reader = self.repo.reader();
                let own = steps.iter().filter_map(|step| match reader.resolve_hex(&step.id) {
                    Resolved::Commit(commit) => Some(commit.id),
                    _ => None,
                });
                own.chain(self.candidates().take(1)).collect()
            }
            Way::Remade => {
                // A rebase keeps each commit's subject and author date.
                let mut left: FxHashMap<_, usize> = FxHashMap::default();
                for step in steps {
                    *left.entry((step.written, step.message.lines().next().unwrap_or_default().trim())).or_default() +=
                        1;
                }
                let copies = self.commits.iter().take_while(|commit| {
                    let count = left.entry((Some(commit.author.time.to_utc()), commit.subject().trim())).or_default();
                    count.checked_sub(1).inspect(|&fewer| *count = fewer).is_some()
                });
                self.candidates().take(copies.count().max(1)).collect()
            }
        }
    }
}
