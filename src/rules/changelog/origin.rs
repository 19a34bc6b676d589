//! Whether the change that a late entry speaks of is in the release, or came after it.

use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::changelog::{Cite, Target, Words, cites};
use crate::model::{Commit, Evidence, Id, Tag};

/// The most commits that are searched on either side of the tag.
const MOST: usize = 600;
/// How far the clock of a commit may lag behind that of its ancestor, in seconds.
const SKEW: i64 = 86_400;

/// Whether the tag is on `tip` or on one of its ancestors.
pub fn is_behind(evidence: &dyn Evidence, tag: &Tag, tip: Id) -> bool {
    let (mut stack, mut seen) = (vec![tip], FxHashSet::default());
    while let Some(id) = stack.pop() {
        if id == tag.commit {
            return true;
        }
        let commit = seen.insert(id).then(|| evidence.commit(id)).flatten();
        let recent = commit.filter(|commit| commit.committer.time.timestamp() + SKEW >= tag.committed.timestamp());
        stack.extend(recent.iter().flat_map(|commit| commit.parents.iter().rev()));
    }
    false
}

/// The commit that an entry speaks of.
pub enum Origin {
    Released(Id),
    Later(Id),
    Unknown,
}

/// What a commit's message offers to compare an entry with.
struct Candidate {
    id: Id,
    subject: Words,
    cited: Vec<Target>,
}

/// The commits around a tag.
pub struct Surroundings {
    released: Vec<Candidate>,
    later: Vec<Candidate>,
}

impl Surroundings {
    /// `commit` adds the entries. It can be their origin only if it `works`: changes more than documents.
    pub fn new(evidence: &dyn Evidence, tag: &Tag, commit: &Commit, works: bool) -> Self {
        let mut seen = FxHashSet::default();
        let released = newest(evidence, &[tag.commit], &mut seen);
        let mut later: Vec<Candidate> = works.then(|| Candidate::new(commit)).into_iter().collect();
        // A commit that is about the log itself cites what it writes of, and is not the change.
        let after = newest(evidence, &commit.parents, &mut seen).into_iter().filter(|it| !is_about_log(it.subject()));
        later.extend(after.map(|commit| Candidate::new(&commit)));
        Self { released: released.iter().map(|commit| Candidate::new(commit)).collect(), later }
    }

    pub fn origin(&self, words: &Words, cited: &[Cite<'_>]) -> Origin {
        let best = |side: &[Candidate]| {
            let scored = side.iter().rev().map(|candidate| (candidate.score(words, cited), candidate.id));
            scored.filter(|(score, _)| *score >= 60).max_by_key(|(score, _)| *score)
        };
        match (best(&self.released), best(&self.later)) {
            (Some((score, id)), later) if later.is_none_or(|(other, _)| other < score) => Origin::Released(id),
            (_, Some((_, id))) => Origin::Later(id),
            _ => Origin::Unknown,
        }
    }
}

pub fn is_about_log(subject: &str) -> bool {
    let subject = subject.to_lowercase();
    ["changelog", "change log", "release note", "changes.", "history.md"].iter().any(|name| subject.contains(name))
}

impl Candidate {
    fn new(commit: &Commit) -> Self {
        let cited = cites(&commit.message).into_iter().map(|cite| cite.target).collect();
        Self { id: commit.id, subject: Words::of(commit.subject()), cited }
    }

    /// A shared citation counts for more than any likeness of words.
    fn score(&self, words: &Words, cited: &[Cite<'_>]) -> usize {
        let shared = cited.iter().take(20).filter(|cite| !cite.is_background()).map(|cite| match &cite.target {
            Target::Hash(hex) if self.id.starts_with(hex) => 300,
            Target::Hash(_) => 0,
            target => 101 * usize::from(self.cited.contains(target)),
        });
        shared.max().unwrap_or(0) + self.subject.likeness(words)
    }
}

/// The newest commits that `tips` reach without passing one that is `seen`.
fn newest(evidence: &dyn Evidence, tips: &[Id], seen: &mut FxHashSet<Id>) -> Vec<Rc<Commit>> {
    let (mut found, mut queue, mut next) = (Vec::new(), BinaryHeap::new(), tips.to_vec());
    while found.len() < MOST {
        let unseen = next.drain(..).filter(|&id| seen.insert(id)).filter_map(|id| evidence.commit(id));
        queue.extend(unseen.map(|commit| (commit.committer.time, commit.id)));
        let Some(commit) = queue.pop().and_then(|(_, id)| evidence.commit(id)) else { break };
        next.extend(&commit.parents);
        found.push(commit);
    }
    found
}
