//! A set of objects that takes one bit for each packed one, so that a walk's memory hardly grows with the history.

use std::sync::Arc;

use gix::odb::pack::Bundle;
use rustc_hash::FxHashSet;

use super::{Repo, oid};
use crate::model::Id;

pub struct IdSet {
    packs: Arc<[Bundle]>,
    /// For each pack, a bit for each entry of its index.
    packed: Vec<Vec<u64>>,
    others: FxHashSet<Id>,
}

impl Repo {
    /// An empty set of this repository's objects.
    pub fn id_set(&self) -> IdSet {
        let packs = self.bundles().clone();
        let packed = packs.iter().map(|pack| vec![0; pack.index.num_objects().div_ceil(64) as usize]).collect();
        IdSet { packs, packed, others: FxHashSet::default() }
    }
}

impl IdSet {
    /// The pack, word and bit that stand for an object.
    fn place(&self, id: Id) -> Option<(usize, usize, u64)> {
        let mut packs = self.packs.iter().enumerate();
        packs
            .find_map(|(number, pack)| pack.index.lookup(oid(&id)).map(|at| (number, at as usize / 64, 1 << (at % 64))))
    }

    /// Adds an object, and says whether it is new.
    pub fn insert(&mut self, id: Id) -> bool {
        let Some((pack, word, bit)) = self.place(id) else { return self.others.insert(id) };
        let word = &mut self.packed[pack][word];
        std::mem::replace(word, *word | bit) & bit == 0
    }

    pub fn contains(&self, id: Id) -> bool {
        self.place(id).map_or_else(|| self.others.contains(&id), |(pack, word, bit)| self.packed[pack][word] & bit != 0)
    }
}
