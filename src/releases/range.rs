//! The commits of one release. In a monorepo the releases of each package span the whole history, so a range is
//! walked only when nothing less answers a question.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::{History, Index};

/// Some commits of a history, sorted by the generation at which they joined the mainline.
#[derive(Default)]
pub struct Subset(Vec<(u32, Index)>);

impl Subset {
    pub fn of(history: &History, commits: impl IntoIterator<Item = Index>) -> Self {
        let mut commits: Vec<_> = commits.into_iter().map(|at| (history.nodes[at].joined, at)).collect();
        commits.sort_unstable();
        commits.dedup();
        Self(commits)
    }
}

/// The commits that a tip reaches and a base does not.
pub struct Range<'h> {
    pub(super) history: &'h History,
    tip: Index,
    base: Option<Index>,
    /// If both ends are on the mainline, the generations at which the commits joined it.
    joins: Option<RangeInclusive<u32>>,
    commits: OnceCell<Vec<Index>>,
    inside: OnceCell<FxHashSet<Index>>,
}

impl<'h> Range<'h> {
    pub fn new(history: &'h History, tip: Index, base: Option<Index>) -> Self {
        let on_mainline = |at: Index| Some(&history.nodes[at]).filter(|node| node.is_mainline());
        let first = base.map_or(Some(0), |base| Some(on_mainline(base)?.generation + 1));
        let joins = first.zip(on_mainline(tip)).map(|(first, tip)| first..=tip.generation);
        Self { history, tip, base, joins, commits: OnceCell::new(), inside: OnceCell::new() }
    }

    /// All of them, descendants first.
    pub fn commits(&self) -> &[Index] {
        self.commits.get_or_init(|| self.history.between(self.tip, self.base))
    }

    pub fn contains(&self, commit: Index) -> bool {
        match &self.joins {
            Some(joins) => joins.contains(&self.history.nodes[commit].joined),
            None => self.inside.get_or_init(|| self.commits().iter().copied().collect()).contains(&commit),
        }
    }

    /// Those that are in a subset, in the order of [`Self::commits`].
    pub fn among(&self, Subset(subset): &Subset) -> Vec<Index> {
        let nodes = &self.history.nodes;
        let Some(joins) = &self.joins else {
            let is_member = |&at: &Index| subset.binary_search(&(nodes[at].joined, at)).is_ok();
            return self.commits().iter().copied().filter(is_member).collect();
        };
        let rest = &subset[subset.partition_point(|(joined, _)| joined < joins.start())..];
        let mut found: Vec<Index> = rest.iter().take_while(|it| joins.contains(&it.0)).map(|it| it.1).collect();
        found.sort_unstable_by_key(|&at| Reverse((nodes[at].generation, at)));
        found
    }
}
