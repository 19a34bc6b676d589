//! The commits behind a change log as a graph, with what their messages cite.
//!
//! The *mainline* is the audited commit and its first parents. Each commit knows where it joined the mainline, so
//! whether a commit of the mainline reaches it takes no walk.

use std::collections::BinaryHeap;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Node;
use crate::changelog::parse::Target;
use crate::git::{History, Reader, Repo};
use crate::message;
use crate::model::{Commit, Id, digest};

/// A commit's place in [`Graph::nodes`].
pub type Index = usize;

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The audited commit.
    pub head: Option<Index>,
    /// Why it could not be walked to its end, with the remedy.
    pub incomplete: Option<String>,
    /// The reverts of each commit that has any, whether they stand or not.
    reverts: FxHashMap<Index, Vec<Id>>,
    /// Each commit with the first six digits of its id, sorted.
    by_digits: Vec<(u32, Index)>,
    /// The digest of all that any commit cites, sorted, and beside each the commit.
    citations: (Vec<u64>, Vec<Index>),
}

fn first_six_digits(id: Id) -> u32 {
    id.as_bytes().iter().take(3).fold(0, |digits, &byte| digits << 8 | u32::from(byte))
}

impl Graph {
    /// Reads what `tips` reach and `hidden` do not. The first tip is the audited commit.
    pub fn read(repo: &Repo, tips: &[Id], hidden: &[Id]) -> Result<Self> {
        let (mut graph, mut parents) = (Self::default(), Vec::new());
        let (mut walk, mut history) = (repo.walk_between(tips, hidden), History::new(repo, tips));
        let work = |reader: &Reader<'_>, (): &(), commit: &Commit| {
            // Only a revert is worth parsing whole.
            let facts = message::subject(commit.subject()).revert.then(|| message::facts(&commit.message, &[]).ok());
            (Node::read(commit), commit.clone(), facts.flatten().and_then(|facts| reader.reverted_commits(&facts)))
        };
        repo.map_commits(&mut walk, work, |(node, commit, reverts)| {
            let (at, later) = (graph.nodes.len(), history.visit(&commit, reverts.as_deref()));
            if !later.reverts.is_empty() {
                graph.reverts.insert(at, later.reverts.iter().map(|revert| revert.id).collect());
            }
            parents.extend(commit.parents.into_iter().map(|id| (at, id)));
            graph.nodes.push(node);
            Ok(true)
        })?;
        graph.incomplete = walk.incomplete().map(str::to_owned);
        graph.by_digits = graph.nodes.iter().map(|node| first_six_digits(node.id)).zip(0..).collect();
        graph.by_digits.sort_unstable();
        graph.head = graph.index(tips[0]);
        graph.link(parents);
        graph.index_citations();
        graph.number_generations();
        graph.mark_joins();
        Ok(graph)
    }

    /// `parents` has each commit with each of its parents, in their order.
    fn link(&mut self, parents: Vec<(Index, Id)>) {
        for of_one in parents.chunk_by(|a, b| a.0 == b.0) {
            let mut known = Vec::with_capacity(of_one.len());
            known.extend(of_one.iter().filter_map(|&(_, id)| self.index(id)));
            self.nodes[of_one[0].0].parents = known.into();
        }
    }

    fn index_citations(&mut self) {
        let nodes = self.nodes.iter().zip(0..);
        let mut all: Vec<_> = nodes.flat_map(|(node, at)| node.cited.iter().map(move |it| (digest(it), at))).collect();
        all.sort_unstable();
        all.dedup();
        self.citations = all.into_iter().unzip();
    }

    fn number_generations(&mut self) {
        let mut stack: Vec<Index> = (0..self.nodes.len()).collect();
        let mut entered = vec![false; self.nodes.len()];
        while let Some(&at) = stack.last() {
            let parents = self.nodes[at].parents.iter().copied();
            if std::mem::replace(&mut entered[at], true) {
                self.nodes[at].generation = 1 + parents.map(|it| self.nodes[it].generation).max().unwrap_or(0);
                stack.pop();
            } else {
                stack.extend(parents.filter(|&parent| !entered[parent]));
            }
        }
        // `git replace` can make a commit its own ancestor. Every walk here relies on there being no such loop.
        for at in 0..self.nodes.len() {
            let mut parents = std::mem::take(&mut self.nodes[at].parents).into_vec();
            parents.retain(|&parent| self.nodes[parent].generation < self.nodes[at].generation);
            self.nodes[at].parents = parents.into();
        }
    }

    fn mark_joins(&mut self) {
        let mainline = Vec::from_iter(std::iter::successors(self.head, |&at| self.nodes[at].parents.first().copied()));
        let mut stack = Vec::new();
        for start in mainline.into_iter().rev() {
            let generation = self.nodes[start].generation;
            stack.push(start);
            while let Some(at) = stack.pop() {
                if !self.nodes[at].is_reached() {
                    self.nodes[at].joined = generation;
                    stack.extend(&self.nodes[at].parents);
                }
            }
        }
    }

    /// The commits whose ids begin with six digits.
    fn with_digits(&self, digits: u32) -> impl Iterator<Item = Index> {
        let from = self.by_digits.partition_point(|it| it.0 < digits);
        self.by_digits[from..].iter().take_while(move |it| it.0 == digits).map(|it| it.1)
    }

    pub fn index(&self, id: Id) -> Option<Index> {
        self.with_digits(first_six_digits(id)).find(|&at| self.nodes[at].id == id)
    }

    /// The one commit whose id begins with these digits.
    pub fn by_hash(&self, hex: &str) -> Option<Index> {
        let digits = u32::from_str_radix(hex.get(..6)?, 16).ok()?;
        let mut found = self.with_digits(digits).filter(|&at| self.nodes[at].id.starts_with(hex));
        found.next().filter(|_| found.next().is_none())
    }

    /// The commits whose messages name something, newest first.
    pub fn citing(&self, target: &Target) -> &[Index] {
        let ((digests, commits), wanted) = (&self.citations, digest(target));
        &commits[digests.partition_point(|&it| it < wanted)..digests.partition_point(|&it| it <= wanted)]
    }

    /// A revert of `change` that `tip` reaches.
    pub fn revert_of(&self, change: Index, tip: Index) -> Option<Index> {
        let mut reverts = self.reverts.get(&change)?.iter().filter_map(|&id| self.index(id));
        reverts.find(|&revert| self.reaches(tip, revert))
    }

    /// Whether `ancestor` is `tip` or lies behind it.
    pub fn reaches(&self, tip: Index, ancestor: Index) -> bool {
        let (mut stack, mut seen, goal) = (vec![tip], FxHashSet::default(), &self.nodes[ancestor]);
        while let Some(at) = stack.pop() {
            let node = &self.nodes[at];
            if at == ancestor || node.is_mainline() && goal.joined <= node.generation {
                return true;
            }
            if !node.is_mainline() && node.generation > goal.generation && seen.insert(at) {
                stack.extend(node.parents.iter().rev());
            }
        }
        false
    }

    /// The commits that `tip` reaches and `base` does not, descendants first.
    pub fn between(&self, tip: Index, base: Option<Index>) -> Vec<Index> {
        // Of two places of one commit in the queue, the excluded one comes out first.
        let place = |at: Index, excluded: bool| (self.nodes[at].generation, at, excluded);
        let mut queue: BinaryHeap<_> = base.map(|base| place(base, true)).into_iter().collect();
        queue.push(place(tip, false));
        let (mut found, mut wanted, mut last) = (Vec::new(), 1, None);
        while let Some((_, at, excluded)) = queue.pop().filter(|_| wanted > 0) {
            wanted -= usize::from(!excluded);
            if last.replace(at) != Some(at) {
                queue.extend(self.nodes[at].parents.iter().map(|&parent| place(parent, excluded)));
                if !excluded {
                    wanted += self.nodes[at].parents.len();
                    found.push(at);
                }
            }
        }
        found
    }
}
