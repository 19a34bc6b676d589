//! Finds a commit by its subject.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::{IdSet, Reader, spawn};
use crate::model::{Commit, Id, Resolved};

/// More threads than this would mostly wait for one another.
const MOST_JOBS: usize = 4;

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

/// An index that several threads are building.
struct Building {
    index: Index,
    unread: Vec<Id>,
    /// How many commits are being read.
    reading: usize,
    /// How many threads wait for one to read. Waking none costs a system call too.
    waiting: usize,
}

impl Index {
    /// Indexes what `tips` reach and `known` does not hold. The branches of a history are read side by side.
    fn build(reader: &Reader<'_>, tips: Vec<Id>, known: Option<&Self>, jobs: usize) -> Self {
        let index = Self { subjects: Vec::new(), seen: reader.repo.id_set() };
        let (shared, more) = (Mutex::new(Building { index, unread: tips, reading: 0, waiting: 0 }), Condvar::new());
        let work = |reader: &Reader<'_>| -> Option<()> {
            let mut state = shared.lock().ok()?;
            loop {
                state.waiting += 1;
                state = more.wait_while(state, |state| state.unread.is_empty() && state.reading > 0).ok()?;
                state.waiting -= 1;
                let Some(id) = state.unread.pop() else { break };
                if known.is_some_and(|known| known.seen.contains(id)) || !state.index.seen.insert(id) {
                    continue;
                }
                state.reading += 1;
                if state.waiting > 0 && !state.unread.is_empty() {
                    more.notify_one();
                }
                drop(state);
                let read = reader.commit_once(id).ok().map(|commit| (Subject::of(&commit), commit.parents.clone()));
                state = shared.lock().ok()?;
                state.reading -= 1;
                if let Some((subject, parents)) = read {
                    state.index.subjects.push(subject);
                    state.unread.extend(parents);
                }
            }
            more.notify_all();
            Some(())
        };
        std::thread::scope(|threads| {
            let repo = reader.repo;
            (1..jobs).for_each(|_| _ = spawn(threads, move || work(&repo.reader())));
            work(reader);
        });
        let mut index = shared.into_inner().unwrap_or_else(PoisonError::into_inner).index;
        index.subjects.sort_unstable();
        index
    }

    fn with_digest(&self, wanted: u64) -> impl Iterator<Item = &Subject> {
        let start = self.subjects.partition_point(|subject| subject.digest < wanted);
        self.subjects[start..].iter().take_while(move |subject| subject.digest == wanted)
    }
}

impl Subject {
    fn of(commit: &Commit) -> Self {
        let (digest, committed) = (digest(commit.subject()), commit.committer.time.timestamp());
        Self { digest, committed, commit: start_of(commit.id) }
    }
}

fn start_of(id: Id) -> u64 {
    id.as_bytes().first_chunk().map_or(0, |&start| u64::from_be_bytes(start))
}

fn digest(subject: &str) -> u64 {
    let letters = subject.bytes().filter(|b| b.is_ascii_alphanumeric() || !b.is_ascii());
    crate::model::digest(letters.map(|b| b.to_ascii_lowercase()).collect::<Vec<u8>>())
}

impl Reader<'_> {
    /// The latest commit with this subject that is no younger than `commit`.
    pub(super) fn commit_with_subject(&self, subject: &str, commit: &Commit) -> Option<Arc<Commit>> {
        let head = || Index::build(self, self.repo.head().into_iter().collect(), None, self.repo.jobs().min(MOST_JOBS));
        let main = self.repo.subjects.get_or_init(head);
        let (branch, wanted) = (Index::build(self, commit.parents.clone(), Some(main), 1), digest(subject));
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
