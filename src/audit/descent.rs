//! Whether one commit descends from another, for a caller that goes through a history from new to old.
//!
//! The commits are dealt into lanes, in each of which every commit descends from the next. All that descends from a
//! commit is then the start of each lane, and a question takes one comparison. The history is read once, and only as
//! far back as it is asked about.

use rustc_hash::FxHashMap;

use crate::model::{Id, digest};
use crate::repo::Walk;

/// For each lane, how many of its commits descend from a commit or are that commit.
type Descendants = Vec<u32>;

pub(super) struct Descent<'r> {
    history: Walk<'r>,
    /// The number of commits in each lane.
    lanes: Vec<u32>,
    /// For each commit that was read, by the digest of its id: its lane, and how many stand before it there.
    places: FxHashMap<u64, (u32, u32)>,
    /// The parents that are yet to be read.
    waiting: FxHashMap<Id, Descendants>,
    /// The commit that was read last.
    current: (Id, Descendants),
}

impl<'r> Descent<'r> {
    /// `history` leaves out no commit.
    pub fn new(history: Walk<'r>) -> Self {
        let (lanes, places, waiting, current) = Default::default();
        Self { history, lanes, places, waiting, current }
    }

    /// Whether `later` is known to descend from `commit`. Where a wrong clock puts a parent before its child, it may
    /// not be known.
    pub fn descends(&mut self, later: Id, commit: Id) -> bool {
        while !self.places.contains_key(&digest(commit)) && self.advance().is_some() {}
        let (current, descendants) = &self.current;
        let is_among = |&(lane, place): &(u32, u32)| descendants.get(lane as usize).is_some_and(|&count| place < count);
        *current == commit && self.places.get(&digest(later)).is_some_and(is_among)
    }

    fn advance(&mut self) -> Option<()> {
        let commit = self.history.next()?;
        let mut descendants = self.waiting.remove(&commit.id).unwrap_or_default();
        let lane = descendants.iter().zip(&self.lanes).position(|(count, length)| count == length);
        let lane = lane.unwrap_or_else(|| {
            self.lanes.push(0);
            descendants.resize(self.lanes.len(), 0);
            self.lanes.len() - 1
        });
        self.places.insert(digest(commit.id), (lane as u32, self.lanes[lane]));
        self.lanes[lane] += 1;
        descendants[lane] += 1;
        for &parent in commit.parents.iter().filter(|&&parent| !self.places.contains_key(&digest(parent))) {
            let known = self.waiting.entry(parent).or_default();
            known.resize(known.len().max(descendants.len()), 0);
            known.iter_mut().zip(&descendants).for_each(|(known, &count)| *known = count.max(*known));
        }
        self.current = (commit.id, descendants);
        Some(())
    }
}
