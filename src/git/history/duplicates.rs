//! Finds the copies that a rebase or a cherry-pick leaves: the same author, author date and message.

use rustc_hash::FxHashMap;

use crate::model::{Commit, Id, digest};

/// Old entries are dropped each time that this many commits have been visited.
const ROUND: usize = 10_000;

/// The commits that may still meet a duplicate, in a walk from new to old.
#[derive(Default)]
pub(super) struct Duplicates {
    /// The author date and the id of the newest commit with each digest.
    open: FxHashMap<u64, (i64, Id)>,
    round: Round,
}

/// The commits since entries were last dropped.
#[derive(Default)]
struct Round {
    commits: usize,
    /// The latest committer date among them.
    latest: i64,
}

impl Duplicates {
    /// The later commit of which this one is a duplicate.
    pub fn visit(&mut self, commit: &Commit) -> Option<Id> {
        let written = commit.author.time.timestamp();
        let identity = digest((&commit.author.email, written, &commit.message));
        let (_, newest) = *self.open.entry(identity).or_insert((written, commit.id));
        self.round.commits += 1;
        self.round.latest = self.round.latest.max(commit.committer.time.timestamp());
        if self.round.commits == ROUND {
            // Nothing is committed before it is written, so a commit that was written after the date which the walk has
            // reached can meet no duplicate. That date is the latest of a whole round, since single clocks are wrong.
            let reached = std::mem::take(&mut self.round).latest;
            self.open.retain(|_, (written, _)| *written <= reached);
        }
        (newest != commit.id).then_some(newest)
    }
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;

    use super::{Commit, Duplicates, Id, ROUND};

    fn commit(number: usize, written: usize, committed: usize) -> Commit {
        let mut commit = Commit { id: Id::new(&number.to_be_bytes()), ..Commit::default() };
        let time = |seconds: usize| DateTime::from_timestamp(seconds as i64, 0).unwrap().into();
        (commit.author.time, commit.committer.time) = (time(written), time(committed));
        commit
    }

    #[test]
    fn a_duplicate_is_found_however_far_back_and_the_rest_is_forgotten() {
        let (mut duplicates, last) = (Duplicates::default(), 5 * ROUND);
        let copy = commit(last + 1, 1, last + 1);
        assert_eq!(duplicates.visit(&copy), None);
        for number in (2..=last).rev() {
            let committed = if number % 100 == 0 { 0 } else { number };
            assert_eq!(duplicates.visit(&commit(number, number, committed)), None);
            assert!(duplicates.open.len() <= 2 * ROUND + 1);
        }
        assert_eq!(duplicates.visit(&commit(1, 1, 1)), Some(copy.id));
    }
}
