//! A set of objects that takes one bit for each packed one, so that a walk's memory hardly grows with the history.

use std::sync::Arc;

use gix::odb::pack::Bundle;
use rustc_hash::FxHashSet;

use super::Repo;
use super::pack::look_up;
use crate::model::Id;

/// The first objects are kept by id, which is quicker than searching the packs for them.
const BY_ID: usize = 8192;

pub struct IdSet {
    /// The first objects, and those that are in no pack.
    ids: FxHashSet<Id>,
    packs: Arc<[Bundle]>,
    /// For each pack, a bit for each entry of its index. Empty until it is needed.
    packed: Vec<Vec<u64>>,
}

impl Repo {
    /// An empty set of this repository's objects.
    pub fn id_set(&self) -> IdSet {
        IdSet { ids: FxHashSet::default(), packs: self.bundles().clone(), packed: Vec::new() }
    }
}

impl IdSet {
    /// The pack, word and bit that stand for an object.
    fn place(&self, id: Id) -> Option<(usize, usize, u64)> {
        look_up(&self.packs, id).map(|(pack, at)| (pack as usize, at as usize / 64, 1 << (at % 64)))
    }

    /// Adds an object, and says whether it is new.
    pub fn insert(&mut self, id: Id) -> bool {
        if self.ids.contains(&id) {
            return false;
        }
        let place = (self.ids.len() >= BY_ID).then(|| self.place(id)).flatten();
        let Some((pack, word, bit)) = place else { return self.ids.insert(id) };
        if self.packed.is_empty() {
            self.packed =
                self.packs.iter().map(|pack| vec![0; pack.index.num_objects().div_ceil(64) as usize]).collect();
        }
        let word = &mut self.packed[pack][word];
        std::mem::replace(word, *word | bit) & bit == 0
    }

    pub fn contains(&self, id: Id) -> bool {
        let is_set = |(pack, word, bit): (usize, usize, u64)| self.packed[pack][word] & bit != 0;
        self.ids.contains(&id) || !self.packed.is_empty() && self.place(id).is_some_and(is_set)
    }
}
