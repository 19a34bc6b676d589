//! Pairs reverts with the commits that they take back, in a walk from new to old.
//!
//! A revert takes back the commit that it names, that commit's copies, and for a merge all that it brought in. A squash
//! or a rebase can leave a revert without a usable hash. Then it takes back the nearest commit with the quoted subject.

use rustc_hash::FxHashMap;

use super::Revert;
use crate::git::Reader;
use crate::model::revert::{reverted_subject, without_number};
use crate::model::{Commit, Id, digest};

/// The reverts that the walk has met. Each list has the newest first.
pub(super) struct Reverts<'r> {
    reader: Reader<'r>,
    /// By the [`authorship`] of a commit that is named: that commit, and its revert.
    by_authorship: FxHashMap<u64, Vec<(Id, Revert)>>,
    /// By the quoted subject: the commits that the revert names as well, and the revert.
    by_subject: FxHashMap<String, Vec<(Vec<Id>, Revert)>>,
    /// By a commit that a reverted merge brought in.
    by_merge: FxHashMap<Id, Vec<Revert>>,
}

/// A digest of what a rebase or a cherry-pick keeps of a commit, even where it adds a trailer.
fn authorship(commit: &Commit) -> u64 {
    digest((&commit.author.email, commit.author.time.timestamp(), commit.subject()))
}

impl<'r> Reverts<'r> {
    pub fn new(reader: Reader<'r>) -> Self {
        let (by_authorship, by_subject, by_merge) = Default::default();
        Self { reader, by_authorship, by_subject, by_merge }
    }

    /// Remembers a revert with this subject, which names these commits.
    pub fn add(&mut self, revert: Revert, subject: &str, named: &[Id]) {
        for commit in named.iter().filter_map(|&id| self.reader.commit(id).ok()) {
            self.by_authorship.entry(authorship(&commit)).or_default().push((commit.id, revert));
        }
        if let Some(quoted) = reverted_subject(subject) {
            self.by_subject.entry(quoted).or_default().push((named.to_vec(), revert));
        }
    }

    /// The reverts of the next commit. `descends` says whether a revert descends from it.
    pub fn of(&mut self, commit: &Commit, mut descends: impl FnMut(Id) -> bool) -> Vec<Revert> {
        let mut found = self.by_merge.remove(&commit.id).unwrap_or_default();
        let by_hash = self.by_authorship.get(&authorship(commit)).into_iter().flatten();
        let by_hash = by_hash.filter(|(named, revert)| descends(revert.id) && self.is_or_copies(commit, *named));
        let mut own: Vec<Revert> = by_hash.map(|(_, revert)| *revert).collect();
        own.extend(self.take_by_subject(commit, &mut descends));
        if !own.is_empty() {
            for merged in self.reader.repo.merged_by(commit) {
                self.by_merge.entry(merged).or_default().extend(&own);
            }
        }
        for revert in own {
            if found.iter().all(|known| known.id != revert.id) {
                found.push(revert);
            }
        }
        found
    }

    /// A script can make several commits with one subject in one second, so a copy must change the same paths too.
    fn is_or_copies(&self, commit: &Commit, named: Id) -> bool {
        let same_paths = || {
            let ours = self.reader.changes(commit).ok()?;
            let theirs = self.reader.changes(&*self.reader.commit(named).ok()?).ok()?;
            Some(ours.iter().map(|change| &change.path).eq(theirs.iter().map(|change| &change.path)))
        };
        commit.id == named || same_paths() == Some(true)
    }

    /// A quotation may leave out the number that a forge adds to a subject, but may not change it.
    fn take_by_subject(&mut self, commit: &Commit, descends: &mut impl FnMut(Id) -> bool) -> Vec<Revert> {
        let (repo, mut found) = (self.reader.repo, Vec::new());
        for quoted in [commit.subject(), without_number(commit.subject()), commit.headline()] {
            let Some(waiting) = self.by_subject.get_mut(quoted) else { continue };
            for (named, revert) in waiting.extract_if(.., |(_, revert)| descends(revert.id)) {
                let has_usable_hash = named.iter().any(|&id| id == commit.id || repo.reaches(revert.id, id));
                found.extend((!has_usable_hash).then_some(revert));
            }
        }
        found
    }
}
