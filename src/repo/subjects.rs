//! Finds a commit by its subject.

use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::{IdSet, Reader};
use crate::model::{Commit, Id, Resolved};

/// The subjects of a history, sorted.
pub(super) struct Index {
    subjects: Vec<Subject>,
    seen: IdSet,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Subject {
    digest: u64,
    committed: i64,
    /// The first 16 digits of the commit's id.
    commit: u64,
}

impl Index {
    /// Indexes what `tips` reach and `known` does not hold.
    fn build(reader: &Reader<'_>, mut tips: Vec<Id>, known: Option<&Self>) -> Self {
        let mut index = Self { subjects: Vec::new(), seen: reader.repo.id_set() };
        while let Some(id) = tips.pop() {
            if known.is_some_and(|known| known.seen.contains(id)) || !index.seen.insert(id) {
                continue;
            }
            if let Ok(commit) = reader.commit_once(id) {
                let committed = commit.committer.time.timestamp();
                index.subjects.push(Subject { digest: digest(commit.subject()), committed, commit: start_of(id) });
                tips.extend(&commit.parents);
            }
        }
        index.subjects.sort_unstable();
        index
    }

    fn with_digest(&self, wanted: u64) -> impl Iterator<Item = &Subject> {
        let start = self.subjects.partition_point(|subject| subject.digest < wanted);
        self.subjects[start..].iter().take_while(move |subject| subject.digest == wanted)
    }
}

fn start_of(id: Id) -> u64 {
    id.as_bytes().first_chunk().map_or(0, |&start| u64::from_be_bytes(start))
}

fn digest(subject: &str) -> u64 {
    let mut hasher = FxBuildHasher.build_hasher();
    let letters = subject.bytes().filter(|b| b.is_ascii_alphanumeric() || !b.is_ascii());
    hasher.write(&letters.map(|b| b.to_ascii_lowercase()).collect::<Vec<u8>>());
    hasher.finish()
}

impl Reader<'_> {
    /// The latest commit with this subject that is no younger than `commit`.
    pub(super) fn commit_with_subject(&self, subject: &str, commit: &Commit) -> Option<Arc<Commit>> {
        let main = self.repo.subjects.get_or_init(|| Index::build(self, self.repo.head().into_iter().collect(), None));
        let (branch, wanted) = (Index::build(self, commit.parents.clone(), Some(main)), digest(subject));
        let earlier = |other: &&Subject| {
            commit.id.is_pending()
                || other.commit != start_of(commit.id) && other.committed <= commit.committer.time.timestamp()
        };
        let found = main.with_digest(wanted).chain(branch.with_digest(wanted)).filter(earlier).max()?;
        match self.resolve_hex(&format!("{:016x}", found.commit)) {
            Resolved::Commit(commit) => Some(commit),
            _ => None,
        }
    }
}
