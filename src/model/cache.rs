//! A cache of bounded size.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Keeps two generations of values. When the young one is full the old one is dropped, so
/// whatever was used lately stays.
pub struct Cache<K, V> {
    generations: RefCell<Generations<K, V>>,
    capacity: usize,
}

struct Generations<K, V> {
    young: FxHashMap<K, (V, usize)>,
    old: FxHashMap<K, (V, usize)>,
    weight: usize,
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    /// A cache whose values weigh about `capacity` at most.
    pub fn new(capacity: usize) -> Self {
        let generations = Generations { young: FxHashMap::default(), old: FxHashMap::default(), weight: 0 };
        Self { generations: RefCell::new(generations), capacity }
    }

    pub fn get(&self, key: &K) -> Option<V> {
        if let Some((value, _)) = self.generations.borrow().young.get(key) {
            return Some(value.clone());
        }
        let (key, (value, weight)) = self.generations.borrow_mut().old.remove_entry(key)?;
        self.put(key, value.clone(), weight);
        Some(value)
    }

    pub fn put(&self, key: K, value: V, weight: usize) {
        let Generations { young, old, weight: total } = &mut *self.generations.borrow_mut();
        if *total > self.capacity / 2 {
            std::mem::swap(young, old);
            young.clear();
            *total = 0;
        }
        *total += weight;
        young.insert(key, (value, weight));
    }

    /// The cached value, or else the one that `make` gives, which then weighs 1.
    pub fn get_or(&self, key: K, make: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| {
            let value = make();
            self.put(key, value.clone(), 1);
            value
        })
    }
}
