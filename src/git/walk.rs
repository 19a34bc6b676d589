//! The history walk: newest commit first, each read once.

use std::cmp::{Ordering, Reverse};
use std::collections::{BinaryHeap, VecDeque};
use std::sync::Arc;

use super::{IdSet, Reader, Revs};
use crate::model::{Commit, Id};

/// How many more commits to read once only excluded ones are left, in case of clock skew. As in git.
const SLOP: usize = 5;
/// Bytes of messages that a range keeps until their turn. The commits past that are read a second time.
const MOST_KEPT: usize = 8 << 20;

/// An iterator over selected commits, in the order of `git log`.
pub struct Walk<'r> {
    reader: Reader<'r>,
    revs: Revs,
    /// The commits from which it starts.
    pub tips: Vec<Id>,
    /// A further test that a commit must pass to be given.
    filter: Option<Filter<'r>>,
    queue: BinaryHeap<Queued>,
    seen: IdSet,
    /// How many commits were queued, which orders those of one date.
    queued: usize,
    /// The whole list, where it had to be worked out before the first commit could be given.
    settled: Option<Settled>,
    /// Remarks on how the selection was understood, for standard error.
    pub notices: Vec<String>,
    incomplete: Option<String>,
    /// Why an excluded commit could not be read.
    damage: Option<String>,
}

type Filter<'r> = Box<dyn Fn(&Commit) -> bool + 'r>;

/// Commits in their order, of which the first are at hand.
#[derive(Default)]
struct Settled {
    kept: VecDeque<Arc<Commit>>,
    rest: VecDeque<Id>,
}

struct Queued((i64, Reverse<usize>), Arc<Commit>);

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
    /// What `tips` reach and `hidden` do not.
    pub(super) fn new(reader: Reader<'r>, tips: &[Id], hidden: &[Id], revs: Revs) -> Self {
        reader.repo.include_subjects(tips);
        let (queue, seen, notices) = (BinaryHeap::new(), reader.repo.id_set(), Vec::new());
        let mut walk = Self {
            reader,
            revs,
            tips: tips.to_vec(),
            filter: None,
            queue,
            seen,
            queued: 0,
            settled: None,
            notices,
            incomplete: None,
            damage: None,
        };
        tips.iter().for_each(|&id| walk.push(id, true));
        if !hidden.is_empty() {
            hidden.iter().for_each(|&id| walk.push(id, false));
            walk.settled = Some(walk.settle(hidden));
        }
        walk
    }

    /// These commits, in this order.
    pub(super) fn over(reader: Reader<'r>, ids: Vec<Id>, revs: Revs) -> Self {
        reader.repo.include_subjects(&ids);
        Self { settled: Some(Settled { kept: VecDeque::new(), rest: ids.into() }), ..Self::new(reader, &[], &[], revs) }
    }

    /// Leaves out the commits that fail a test. Their ancestors are still visited.
    pub fn only(self, wanted: impl Fn(&Commit) -> bool + 'r) -> Self {
        Self { filter: Some(Box::new(wanted)), ..self }
    }

    /// Why the commits given so far are not the whole selection, with the remedy.
    pub fn incomplete(&self) -> Option<&str> {
        self.incomplete.as_deref()
    }

    /// Why commits that should be excluded may be among those given.
    pub fn damage(&self) -> Option<&str> {
        self.damage.as_deref()
    }

    fn read(&mut self, id: Id, wanted: bool) -> Option<Arc<Commit>> {
        let commit = self.reader.commit(id);
        if let Err(cause) = &commit {
            let gap = if wanted { &mut self.incomplete } else { &mut self.damage };
            *gap = Some(format!("the history is incomplete: {cause:#}; `git fsck` shows the damage"));
        }
        commit.ok()
    }

    fn push(&mut self, id: Id, wanted: bool) {
        if self.seen.insert(id)
            && let Some(commit) = self.read(id, wanted)
        {
            self.queued += 1;
            self.queue.push(Queued((commit.committer.time.timestamp(), Reverse(self.queued)), commit));
        }
    }

    fn push_parents(&mut self, commit: &Commit, wanted: bool) {
        let since = self.revs.since.filter(|_| self.revs.landings.is_none());
        let too_old = since.is_some_and(|since| commit.committer.time.timestamp() < since);
        if self.revs.no_walk || (wanted && too_old) || self.reader.repo.shallow.contains(&commit.id) {
            return;
        }
        let count = if wanted && self.revs.first_parent { 1 } else { usize::MAX };
        commit.parents.iter().take(count).for_each(|&parent| self.push(parent, wanted));
    }

    /// Walks until every queued commit is excluded, since a commit can turn out to be excluded late.
    fn settle(&mut self, hidden: &[Id]) -> Settled {
        let (mut excluded, mut visited) = (self.reader.repo.id_set(), self.reader.repo.id_set());
        hidden.iter().for_each(|&id| _ = excluded.insert(id));
        let (mut found, mut bytes) = (Settled::default(), 0);
        let (mut slop, mut oldest) = (SLOP, i64::MAX);
        while let Some(Queued((time, _), commit)) = self.queue.pop() {
            let wanted = !excluded.contains(commit.id);
            self.push_parents(&commit, wanted);
            if wanted {
                (oldest, bytes) = (time, bytes + commit.weight());
                visited.insert(commit.id);
                if bytes < MOST_KEPT {
                    found.kept.push_back(commit)
                } else {
                    found.rest.push_back(commit.id)
                }
                continue;
            }
            let mut ancestors = commit.parents.clone();
            while let Some(id) = ancestors.pop() {
                if excluded.insert(id) && visited.contains(id) {
                    ancestors.extend(self.read(id, false).iter().flat_map(|commit| &commit.parents));
                }
            }
            let newer = self.queue.peek().is_some_and(|next| next.0.0 >= oldest);
            slop = if newer || self.queue.iter().any(|next| !excluded.contains(next.1.id)) { SLOP } else { slop - 1 };
            if slop == 0 {
                break;
            }
        }
        found.kept.retain(|commit| !excluded.contains(commit.id));
        found.rest.retain(|&id| !excluded.contains(id));
        found
    }

    fn advance(&mut self) -> Option<Arc<Commit>> {
        while let Some(Settled { kept, rest }) = &mut self.settled {
            let commit = match kept.pop_front() {
                None => rest.pop_front().map(|id| self.read(id, true))?,
                kept => kept,
            };
            if commit.is_some() {
                return commit;
            }
        }
        let Queued(_, commit) = self.queue.pop()?;
        self.push_parents(&commit, true);
        Some(commit)
    }
}

impl Iterator for Walk<'_> {
    type Item = Arc<Commit>;

    fn next(&mut self) -> Option<Arc<Commit>> {
        while self.revs.max_count != Some(0) {
            let commit = self.advance()?;
            let landed = self.revs.landings.as_ref().map(|landings| landings.time(&commit));
            let time = landed.unwrap_or(commit.committer.time).timestamp();
            let unwanted = self.filter.as_ref().is_some_and(|wanted| !wanted(&commit));
            if unwanted || self.revs.since.is_some_and(|since| time < since) {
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

    fn size_hint(&self) -> (usize, Option<usize>) {
        let settled = self.settled.as_ref().map(|settled| settled.kept.len() + settled.rest.len());
        (0, settled.into_iter().chain(self.revs.max_count).min())
    }
}
