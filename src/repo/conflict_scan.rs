//! Rules out conflict markers in a packed file without rebuilding it.
//!
//! A delta makes its file from pieces of its base and from bytes of its own. If neither holds
//! half a marker, the file holds none, so each link of a chain is looked at once and nothing is copied.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use memchr::memmem::Finder;

use super::Reader;
use super::pack::{LONGEST_CHAIN, Place};
use crate::model::{Id, limits};

fn has_half_marker(bytes: &[u8]) -> bool {
    // Four `>` close nested generics too often.
    static HALVES: LazyLock<[Finder<'static>; 2]> = LazyLock::new(|| ["<<<<", ">>>>>"].map(Finder::new));
    HALVES.iter().any(|half| half.find(bytes).is_some())
}

/// The answers so far, shared by all threads: a table of fixed size in which a new answer may push out an old one.
pub(super) struct Answers([OnceLock<Box<[AtomicU64]>>; Self::PARTS]);

impl Answers {
    /// The table is set up a part at a time, since a short run needs little of it.
    const PARTS: usize = 128;
    const SLOTS: usize = 4096;

    pub fn new() -> Self {
        Self([const { OnceLock::new() }; Self::PARTS])
    }

    /// Keeps the answer for a file that is stored whole, and was inflated for some other reason.
    pub fn learn(&self, place: Place, content: &[u8]) {
        self.put(place, content.len() as u64 > limits::BLOB || has_half_marker(content));
    }

    /// The same for a delta, if the answer for its base is at hand.
    pub fn learn_from_delta(&self, place: Place, base: Place, delta: &[u8]) {
        self.get(base).inspect(|&found| self.put(place, found || has_half_marker(delta)));
    }

    fn slot(&self, (pack, offset): Place) -> (&AtomicU64, u64) {
        let key = (u64::from(pack) << 44 | offset) << 1;
        let at = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
        let part = &self.0[at / Self::SLOTS % Self::PARTS];
        (&part.get_or_init(|| (0..Self::SLOTS).map(|_| AtomicU64::new(0)).collect())[at % Self::SLOTS], key)
    }

    fn get(&self, place: Place) -> Option<bool> {
        let (slot, key) = self.slot(place);
        let stored = slot.load(Relaxed);
        (stored & !1 == key).then_some(stored & 1 == 1)
    }

    fn put(&self, place: Place, answer: bool) {
        let (slot, key) = self.slot(place);
        slot.store(key | u64::from(answer), Relaxed);
    }
}

impl Reader<'_> {
    /// False if the file cannot hold a conflict marker.
    pub(super) fn may_hold_conflict(&self, id: Id) -> bool {
        self.packs.locate(id).and_then(|place| self.scan_chain(place)).unwrap_or(true)
    }

    fn scan_chain(&self, start: Place) -> Option<bool> {
        let answers = &self.repo.conflicts;
        let (mut chain, mut next, mut found) = (Vec::new(), Some(start), false);
        while let Some(place) = next {
            if let Some(answer) = answers.get(place) {
                found = answer;
                break;
            }
            let (entry, base) = self.packs.entry(place).filter(|_| chain.len() < LONGEST_CHAIN)?;
            chain.push((place, entry));
            next = base;
        }
        for (place, entry) in chain.into_iter().rev() {
            found =
                found || entry.decompressed_size > limits::BLOB || self.packs.peek(place, &entry, has_half_marker)?;
            answers.put(place, found);
        }
        Some(found)
    }
}
