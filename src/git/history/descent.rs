//! Whether one commit descends from another, for a caller that goes through a history from new to old.
//!
//! The commits are divided into lanes, in each of which every commit descends from the next. All that descends from a
//! commit is then the start of each lane, and a question takes one comparison. The history is read once, and only as
//! far back as it is asked about.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::git::Walk;
use crate::model::{Commit, Id, digest};

/// For each lane, how many of its commits descend from a commit or are that commit.
type Descendants = FxHashMap<u32, u32>;

pub(super) struct Descent<'r> {
    history: Walk<'r>,
    /// The number of commits in each lane.
    lanes: Vec<u32>,
    /// For each commit that was read, by the digest of its id: its lane, and how many stand before it there.
    positions: FxHashMap<u64, (u32, u32)>,
    /// The parents that are yet to be read.
    waiting: FxHashMap<Id, Descendants>,
    /// The commit that was read last.
    current: (Arc<Commit>, Descendants),
}

impl<'r> Descent<'r> {
    /// `history` leaves out no commit.
    pub fn new(history: Walk<'r>) -> Self {
        let (lanes, positions, waiting, current) = Default::default();
        Self { history, lanes, positions, waiting, current }
    }

    /// Whether `later` is known to descend from `commit`. Where a wrong clock puts a parent before its child, it may
    /// not be known.
    pub fn descends(&mut self, later: Id, commit: Id) -> bool {
        while !self.positions.contains_key(&digest(commit)) && self.advance().is_some() {}
        let (current, descendants) = &self.current;
        let is_among = |&(lane, position): &(u32, u32)| descendants.get(&lane).is_some_and(|&count| position < count);
        current.id == commit && self.positions.get(&digest(later)).is_some_and(is_among)
    }

    fn advance(&mut self) -> Option<()> {
        let commit = self.history.next()?;
        let (child, descendants) = std::mem::take(&mut self.current);
        // The last parent gets the original, so that a line of commits copies nothing.
        for (&parent, mut more) in child.parents.iter().zip(std::iter::repeat_n(descendants, child.parents.len())) {
            let known = self.waiting.entry(parent).or_default();
            if known.len() < more.len() {
                std::mem::swap(known, &mut more);
            }
            for (lane, count) in more {
                let most = known.entry(lane).or_default();
                *most = count.max(*most);
            }
        }
        let mut descendants = self.waiting.remove(&commit.id).unwrap_or_default();
        let whole = descendants.iter().find(|&(&lane, &count)| count == self.lanes[lane as usize]);
        let (lane, position) = whole.map_or((self.lanes.len() as u32, 0), |(&lane, &count)| (lane, count));
        if position == 0 {
            self.lanes.push(0);
        }
        self.lanes[lane as usize] += 1;
        descendants.insert(lane, position + 1);
        self.positions.insert(digest(commit.id), (lane, position));
        self.current = (commit, descendants);
        Some(())
    }
}
