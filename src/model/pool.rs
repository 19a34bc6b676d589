//! One copy of each value that many commits have in common.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub struct Pool<T: ?Sized>(FxHashSet<Arc<T>>);

impl<T: ?Sized> Default for Pool<T> {
    fn default() -> Self {
        Self(FxHashSet::default())
    }
}

impl<T: Eq + Hash + ?Sized> Pool<T> {
    /// The first value that the pool was given and that equals this one.
    pub fn share(&mut self, value: Arc<T>) -> Arc<T> {
        self.0.get(&value).cloned().unwrap_or_else(|| {
            self.0.insert(value.clone());
            value
        })
    }
}
