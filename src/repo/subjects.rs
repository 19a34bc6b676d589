//! Finds a commit by its subject.

use std::hash::{BuildHasher, Hasher};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Reader;
use crate::model::{Commit, Id};

/// The subjects of the history of HEAD: a digest, the committer date and the commit, sorted.
#[derive(Default)]
pub(super) struct Index {
    subjects: Vec<(u64, i64, Id)>,
    seen: FxHashSet<Id>,
}

impl Index {
    /// Indexes what `tips` reach and `known` does not hold.
    fn build(reader: &Reader<'_>, mut tips: Vec<Id>, known: &FxHashSet<Id>) -> Self {
        let mut index = Self::default();
        while let Some(id) = tips.pop() {
            if known.contains(&id) || !index.seen.insert(id) {
                continue;
            }
            if let Ok(commit) = reader.read_commit(id) {
                index.subjects.push((digest(commit.subject()), commit.committer.time.timestamp(), id));
                tips.extend(commit.parents);
            }
        }
        index.subjects.sort_unstable();
        index
    }

    fn with_digest(&self, wanted: u64) -> impl Iterator<Item = &(u64, i64, Id)> {
        let start = self.subjects.partition_point(|entry| entry.0 < wanted);
        self.subjects[start..].iter().take_while(move |entry| entry.0 == wanted)
    }
}

fn digest(subject: &str) -> u64 {
    let mut hasher = FxBuildHasher.build_hasher();
    let letters = subject.bytes().filter(|b| b.is_ascii_alphanumeric() || !b.is_ascii());
    hasher.write(&letters.map(|b| b.to_ascii_lowercase()).collect::<Vec<u8>>());
    hasher.finish()
}

impl Reader<'_> {
    /// The latest commit with this subject that is no younger than `commit`.
    pub(super) fn commit_with_subject(&self, subject: &str, commit: &Commit) -> Option<Id> {
        let head = || Index::build(self, self.repo.head().into_iter().collect(), &FxHashSet::default());
        let main = self.repo.subjects.get_or_init(head);
        let branch = Index::build(self, commit.parents.clone(), &main.seen);
        let wanted = digest(subject);
        let earlier = |&&(_, time, id): &&(u64, i64, Id)| {
            id != commit.id && (commit.id.is_pending() || time <= commit.committer.time.timestamp())
        };
        main.with_digest(wanted).chain(branch.with_digest(wanted)).filter(earlier).max().map(|entry| entry.2)
    }
}
