//! The first release that holds each commit.

use rustc_hash::FxHashMap;

use super::{History, Index};
use crate::model::Tag;

/// Its size follows the tags and the branches that they are on, not the length of the mainline.
#[derive(Default)]
pub(super) struct Shipped<'a> {
    /// Each release that holds more of the mainline than those before it, with the generation up to which it does.
    mainline: Vec<(u32, &'a Tag)>,
    /// The commits that a release holds by way of its own branch.
    on_branches: FxHashMap<Index, &'a Tag>,
}

impl<'a> Shipped<'a> {
    pub fn of(history: &History, tags: impl Iterator<Item = &'a Tag>) -> Self {
        let mut tags: Vec<_> = tags.filter_map(|tag| Some((history.index(tag.commit)?, tag))).collect();
        tags.sort_by_key(|&(at, _)| (!history.nodes[at].is_reached(), history.nodes[at].generation));
        let mut shipped = Self::default();
        for (at, tag) in tags {
            let mut stack = vec![at];
            while let Some(at) = stack.pop() {
                let node = &history.nodes[at];
                if shipped.first_in(history, at).is_some() {
                    continue;
                }
                if node.is_mainline() {
                    shipped.mainline.push((node.generation, tag));
                } else {
                    shipped.on_branches.insert(at, tag);
                    stack.extend(&node.parents);
                }
            }
        }
        shipped
    }

    pub fn first_in(&self, history: &History, commit: Index) -> Option<&'a Tag> {
        let place = self.mainline.partition_point(|&(generation, _)| generation < history.nodes[commit].joined);
        self.on_branches.get(&commit).or(self.mainline.get(place).map(|(_, tag)| tag)).copied()
    }
}
