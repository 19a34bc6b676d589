//! The history walk: newest commit first, each read once.

use std::cmp::{Ordering, Reverse};
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Reader, Revs};
use crate::model::{Commit, Id};

/// How many more commits to read once only excluded ones are left, in case of clock skew. As in git.
const SLOP: usize = 5;

/// An iterator over selected commits, in the order of `git log`.
pub struct Walk<'r> {
    reader: Reader<'r>,
    revs: Revs,
    queue: BinaryHeap<Queued>,
    seen: FxHashSet<Id>,
    /// The whole answer, where it had to be worked out before the first commit could be given.
    settled: Option<VecDeque<Commit>>,
    /// Remarks on how the selection was understood, for standard error.
    pub notices: Vec<String>,
    incomplete: Option<String>,
}

struct Queued((i64, Reverse<usize>), Box<Commit>);

impl Ord for Queued {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}
impl PartialOrd for Queued {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
impl PartialEq for Queued {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl Eq for Queued {}

impl<'r> Walk<'r> {
    pub(super) fn new(reader: Reader<'r>, tips: &[Id], hidden: &[Id], revs: Revs) -> Self {
        let (queue, seen) = (BinaryHeap::new(), FxHashSet::default());
        let mut walk = Self { reader, revs, queue, seen, settled: None, notices: Vec::new(), incomplete: None };
        tips.iter().for_each(|&id| walk.push(id, true));
        if !hidden.is_empty() {
            hidden.iter().for_each(|&id| walk.push(id, false));
            walk.settled = Some(walk.settle(hidden));
        }
        walk
    }

    /// Why the commits given so far are not the whole selection, with the remedy.
    pub fn incomplete(&self) -> Option<&str> {
        self.incomplete.as_deref()
    }

    fn push(&mut self, id: Id, wanted: bool) {
        if !self.seen.insert(id) {
            return;
        }
        match self.reader.read_commit(id) {
            Ok(commit) => {
                let order = (commit.committer.time.timestamp(), Reverse(self.seen.len()));
                self.queue.push(Queued(order, Box::new(commit)));
            }
            Err(cause) if wanted => {
                self.incomplete = Some(format!("the history is incomplete: {cause:#}; `git fsck` shows the damage"));
            }
            Err(_) => {}
        }
    }

    fn push_parents(&mut self, commit: &Commit, wanted: bool) {
        let too_old = self.revs.since.is_some_and(|since| commit.committer.time.timestamp() < since);
        if self.revs.no_walk || (wanted && too_old) || self.reader.repo.shallow.contains(&commit.id) {
            return;
        }
        let count = if wanted && self.revs.first_parent { 1 } else { usize::MAX };
        commit.parents.iter().take(count).for_each(|&parent| self.push(parent, wanted));
    }

    /// Walks until every queued commit is excluded, since a commit can turn out to be excluded late.
    fn settle(&mut self, hidden: &[Id]) -> VecDeque<Commit> {
        let mut excluded: FxHashSet<Id> = hidden.iter().copied().collect();
        let mut visited: FxHashMap<Id, usize> = FxHashMap::default();
        let mut found: Vec<Commit> = Vec::new();
        let (mut slop, mut oldest) = (SLOP, i64::MAX);
        while let Some(Queued((time, _), commit)) = self.queue.pop() {
            let wanted = !excluded.contains(&commit.id);
            self.push_parents(&commit, wanted);
            if wanted {
                oldest = time;
                visited.insert(commit.id, found.len());
                found.push(*commit);
                continue;
            }
            let mut ancestors = commit.parents;
            while let Some(id) = ancestors.pop() {
                if excluded.insert(id) {
                    ancestors.extend(visited.get(&id).into_iter().flat_map(|&at| &found[at].parents));
                }
            }
            let newer = self.queue.peek().is_some_and(|next| next.0.0 >= oldest);
            slop = if newer || self.queue.iter().any(|next| !excluded.contains(&next.1.id)) { SLOP } else { slop - 1 };
            if slop == 0 {
                break;
            }
        }
        found.retain(|commit| !excluded.contains(&commit.id));
        found.into()
    }

    fn advance(&mut self) -> Option<Commit> {
        if let Some(settled) = &mut self.settled {
            return settled.pop_front();
        }
        let Queued(_, commit) = self.queue.pop()?;
        self.push_parents(&commit, true);
        Some(*commit)
    }
}

impl Iterator for Walk<'_> {
    type Item = Commit;

    fn next(&mut self) -> Option<Commit> {
        while self.revs.max_count != Some(0) {
            let commit = self.advance()?;
            let time = commit.committer.time.timestamp();
            if self.revs.since.is_some_and(|since| time < since) {
                continue;
            }
            if self.reader.repo.shallow.contains(&commit.id) && !commit.parents.is_empty() {
                self.incomplete = Some(format!(
                    "the history is incomplete: this shallow clone ends at {}; run `git fetch --unshallow`, or clone with full depth",
                    commit.id.short()
                ));
            }
            if self.revs.until.is_some_and(|until| time > until) || (self.revs.no_merges && commit.is_merge()) {
                continue;
            }
            self.revs.max_count = self.revs.max_count.map(|left| left - 1);
            return Some(commit);
        }
        None
    }
}
