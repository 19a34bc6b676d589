//! Finds a commit by its subject, reading the history no further back than each question needs.

use std::collections::BinaryHeap;
use std::ops::RangeInclusive;
use std::sync::{Arc, PoisonError};

use rustc_hash::FxHashMap;

use super::{IdSet, Reader, Repo};
use crate::model::{Commit, Id};

/// The subjects of the newest commits of HEAD and of what is audited. All threads share it.
#[derive(Default)]
pub(super) struct Index {
    /// Commits whose history belongs in the index, and that have not been read.
    tips: Vec<Id>,
    /// Commits that were read, and whose parents were not, each with its committer date.
    frontier: BinaryHeap<(i64, Vec<Id>)>,
    /// `None` until the first question.
    seen: Option<IdSet>,
    /// The committer date and the id of each commit, by the digest of its subject.
    commits: FxHashMap<u64, Vec<(i64, Id)>>,
}

impl Index {
    fn read(&mut self, reader: &Reader<'_>, ids: Vec<Id>) {
        let seen = self.seen.get_or_insert_with(|| reader.repo.id_set());
        for commit in ids.into_iter().filter(|&id| seen.insert(id)).filter_map(|id| reader.commit_once(id).ok()) {
            let committed = commit.committer.time.timestamp();
            let same = self.commits.entry(digest(commit.subject())).or_insert_with(|| Vec::with_capacity(1));
            same.push((committed, commit.id));
            self.frontier.push((committed, commit.parents.clone()));
        }
    }
}

/// The same for any letter case and punctuation.
fn digest(subject: &str) -> u64 {
    let letters = subject.bytes().filter(|b| b.is_ascii_alphanumeric() || !b.is_ascii());
    crate::model::digest(letters.map(|b| b.to_ascii_lowercase()).collect::<Vec<u8>>())
}

impl Repo {
    /// Adds the history of these commits to the index, so that an answer does not depend on who asks first.
    pub(super) fn include_subjects(&self, tips: &[Id]) {
        self.subjects.lock().unwrap_or_else(PoisonError::into_inner).tips.extend(tips);
    }
}

impl Reader<'_> {
    /// The latest commit but `asker` that has this subject and was committed within `period`.
    pub(super) fn commit_with_subject(
        &self,
        subject: &str,
        period: RangeInclusive<i64>,
        asker: &Commit,
    ) -> Option<Arc<Commit>> {
        let mut index = self.repo.subjects.lock().ok()?;
        let mut tips = std::mem::take(&mut index.tips);
        tips.extend(index.seen.is_none().then(|| self.repo.head()).flatten().iter().chain(&asker.parents));
        index.read(self, tips);
        let (wanted, mut known, mut latest) = (digest(subject), 0, None);
        loop {
            let fresh = index.commits.get(&wanted).map_or(&[][..], |same| &same[known..]);
            let fitting = fresh.iter().copied().filter(|(committed, id)| period.contains(committed) && *id != asker.id);
            (known, latest) = (known + fresh.len(), latest.max(fitting.max()));
            let horizon = latest.map_or(*period.start(), |(committed, _)| committed + 1);
            if index.frontier.peek().is_none_or(|(committed, _)| *committed < horizon) {
                break;
            }
            let (_, parents) = index.frontier.pop()?;
            index.read(self, parents);
        }
        drop(index);
        self.commit(latest?.1).ok()
    }
}
