//! Finds the marked lines of a packed file without rebuilding it.
//!
//! A delta makes its file from pieces of its base and from bytes of its own. So the base's marked lines and the delta
//! are nearly always enough to tell the file's marked lines, and each link of a chain is looked at once.

use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::Reader;
use super::pack::{LONGEST_CHAIN, Piece, Place, next_piece, size_field};
use crate::model::{Cache, Id, MarkedLines, Marks, Patchwork, limits};

/// The marked lines that any thread has found lately, by the place of the file and the key of the marks.
pub(super) struct MarkedCache(Mutex<Cache<(Place, usize), Arc<MarkedLines>>>);

impl Default for MarkedCache {
    fn default() -> Self {
        Self(Mutex::new(Cache::new(12 << 20)))
    }
}

impl Reader<'_> {
    pub(super) fn marked_lines(&self, id: Id, marks: &Marks) -> Result<Arc<MarkedLines>> {
        match self.packs.locate(id).and_then(|place| self.marked_by_chain(place, marks)) {
            Some(marked) => Ok(marked),
            None => Ok(Arc::new(marks.lines_in(&self.blob(id)?))),
        }
    }

    fn marked_by_chain(&self, start: Place, marks: &Marks) -> Option<Arc<MarkedLines>> {
        let cache = || self.repo.marked.0.lock().ok();
        let (mut chain, mut next, mut base) = (Vec::new(), Some(start), None);
        while let Some(place) = next {
            base = cache()?.get(&(place, marks.key));
            if base.is_some() {
                break;
            }
            let (entry, below) = self.packs.entry(place).filter(|_| chain.len() < LONGEST_CHAIN)?;
            if entry.decompressed_size > limits::BLOB {
                return None;
            }
            chain.push((place, entry, below));
            next = below;
        }
        for (place, entry, below) in chain.into_iter().rev() {
            let by_delta = base.zip(below).and_then(|(base, below)| {
                self.packs.peek(place, &entry, |delta| {
                    self.repo.conflicts.learn_from_delta(place, below, delta);
                    apply(&base, delta, marks)
                })?
            });
            let marked = Arc::new(by_delta.or_else(|| Some(marks.lines_in(&self.packs.read(place)?.1)))?);
            cache()?.put((place, marks.key), marked.clone(), marked.weight());
            base = Some(marked);
        }
        base
    }
}

/// The marked lines of a delta's result, if those of its base are enough to tell.
fn apply(base: &MarkedLines, mut delta: &[u8], marks: &Marks) -> Option<MarkedLines> {
    let (_, size) = (size_field(&mut delta)?, size_field(&mut delta)?);
    let mut result = Patchwork::new(marks, base);
    while !delta.is_empty() && result.written <= size && size as u64 <= limits::BLOB {
        match next_piece(&mut delta)? {
            Piece::Own(bytes) => result.insert(bytes)?,
            Piece::Copied(from) => result.copy(from)?,
        }
    }
    (result.written == size).then(|| result.finish())?
}
