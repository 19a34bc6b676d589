//! One folder of a tree, kept as git stores it. Most of its entries are never decoded.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::cmp::Ordering;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::path::child;
use super::{Bytes, Entry, EntryKind, Id, shared_start};

/// The searches of a folder, entry by entry, that cost as much as building an index of it.
const SEARCHES_BEFORE_INDEX: u8 = 24;

/// The entries of a folder, in git's order.
#[derive(Default)]
pub struct Folder {
    data: Bytes,
    /// Where each entry ends in `data`.
    ends: Vec<u32>,
    hash_len: usize,
    searches: Cell<u8>,
    /// The place of each name, in lower case. Without it, seeking each entry of a wide folder would take quadratic time.
    index: OnceCell<FxHashMap<Vec<u8>, usize>>,
}

/// One entry, as it is stored: `<mode> <name>\0<id>`.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    mode: &'a [u8],
    pub name: &'a [u8],
    id: &'a [u8],
}

impl Folder {
    /// `None` if the tree object is malformed. The entries that it shares with `like`, which may be any folder, are
    /// not looked at one by one.
    pub fn new(data: Bytes, hash_len: usize, like: &Self) -> Option<Self> {
        u32::try_from(data.len()).ok()?;
        let ends = Vec::with_capacity(like.ends.len().max(data.len() / (hash_len + 20)) + 1);
        let (mut folder, mut like_place) = (Self { data, ends, hash_len, ..Self::default() }, 0);
        while let start = folder.start(folder.ends.len())
            && start < folder.data.len()
        {
            let (same, like_start) = (like.run_in(like_place, &folder.data[start..]), like.start(like_place));
            if same > 0 {
                let shifted = like.ends[like_place..][..same].iter().map(|end| end - like_start as u32 + start as u32);
                folder.ends.extend(shifted);
                like_place += same;
                continue;
            }
            let head = &folder.data[start..start + memchr::memchr(0, &folder.data[start..])?];
            let end = start + head.len() + 1 + hash_len;
            (head.contains(&b' ') && end <= folder.data.len()).then(|| folder.ends.push(end as u32))?;
            while like.at(like_place).is_some_and(|theirs| theirs.order(&folder.item(start, end as u32)).is_le()) {
                like_place += 1;
            }
        }
        Some(folder)
    }

    /// About how many bytes of memory it takes.
    pub fn weight(&self) -> usize {
        self.data.len() + 4 * self.ends.len() + 256
    }

    fn start(&self, place: usize) -> usize {
        place.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }

    fn item(&self, start: usize, end: u32) -> Item<'_> {
        let (head, id) = self.data[start..end as usize].split_at(end as usize - start - self.hash_len);
        let space = head.iter().position(|&byte| byte == b' ').unwrap_or_default();
        Item { mode: &head[..space], name: &head[space + 1..head.len() - 1], id }
    }

    /// The entry at a place, counted from 0.
    pub fn at(&self, place: usize) -> Option<Item<'_>> {
        self.ends.get(place).map(|&end| self.item(self.start(place), end))
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = Item<'_>> + ExactSizeIterator {
        self.ends.iter().enumerate().map(|(place, &end)| self.item(self.start(place), end))
    }

    /// Whether the name of any entry passes the test.
    pub fn has(&self, test: impl Fn(&str) -> bool) -> bool {
        self.items().any(|item| item.name.to_str().is_ok_and(&test))
    }

    /// The entry of this name.
    pub fn get(&self, name: &[u8]) -> Option<Entry> {
        // A folder sorts after the file of its name, with only longer names that begin like it in between.
        let next = self.first_from(name, false).filter(|item| item.name.starts_with(name))?;
        if next.name == name { Some(next.entry()) } else { self.seek(name, true) }
    }

    /// The entry of this name, if it is a folder or is none, as asked.
    pub fn seek(&self, name: &[u8], is_folder: bool) -> Option<Entry> {
        let found = self.first_from(name, is_folder).filter(|item| item.name == name && item.is_folder() == is_folder);
        found.map(|item| item.entry())
    }

    /// The first entry that does not sort before one of this name and kind.
    fn first_from(&self, name: &[u8], is_folder: bool) -> Option<Item<'_>> {
        let wanted = Item { mode: if is_folder { b"40000" } else { b"" }, name, id: &[] };
        let mut places = 0..self.ends.len();
        while !places.is_empty() {
            let middle = places.start.midpoint(places.end);
            match self.at(middle)?.order(&wanted) {
                Ordering::Less => places.start = middle + 1,
                _ => places.end = middle,
            }
        }
        self.at(places.start)
    }

    /// The entry of this name, or else the last whose name differs only in letter case.
    pub fn get_in_any_case(&self, name: &[u8]) -> Option<Entry> {
        self.get(name).or_else(|| {
            let place = if self.searches.get() < SEARCHES_BEFORE_INDEX {
                self.searches.update(|searches| searches + 1);
                self.items().rposition(|item| item.name.eq_ignore_ascii_case(name))
            } else {
                let places = || self.items().map(|item| item.name.to_ascii_lowercase()).zip(0..).collect();
                self.index.get_or_init(places).get(&name.to_ascii_lowercase()).copied()
            };
            Some(self.at(place?)?.entry())
        })
    }

    /// How many entries from `place` on are the same as those of `other` from `other_place` on.
    pub fn same_run(&self, place: usize, other: &Self, other_place: usize) -> usize {
        self.run_in(place, &other.data[other.start(other_place)..])
    }

    /// How many entries from `place` on some stored entries begin with.
    fn run_in(&self, place: usize, stored: &[u8]) -> usize {
        let start = self.start(place);
        let same = shared_start(&self.data[start..], stored);
        // Every entry is longer than its hash, so a shorter match needs no search.
        if same < self.hash_len.max(1) {
            0
        } else {
            self.ends[place..].partition_point(|&end| end as usize <= start + same)
        }
    }
}

impl<'a> Item<'a> {
    pub fn is_folder(&self) -> bool {
        matches!(self.mode, b"40000" | b"040000")
    }

    pub fn entry(&self) -> Entry {
        let kind = match self.mode {
            _ if self.is_folder() => EntryKind::Folder,
            b"120000" => EntryKind::Symlink,
            b"160000" => EntryKind::Submodule,
            b"100755" => EntryKind::Executable,
            _ => EntryKind::File,
        };
        Entry { id: Id::new(self.id), kind }
    }

    /// git sorts a folder as if its name ended in a slash.
    pub fn order(&self, other: &Item<'_>) -> Ordering {
        let same = self.name.iter().zip(other.name).take_while(|(a, b)| a == b).count();
        let next = |item: &Item<'_>| item.name.get(same).copied().or(item.is_folder().then_some(b'/'));
        next(self).cmp(&next(other))
    }

    pub fn name(&self) -> Cow<'a, str> {
        self.name.to_str_lossy()
    }

    /// Its path, given that of its folder.
    pub fn path(&self, folder: &str) -> String {
        child(folder, &self.name())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::{Folder, SEARCHES_BEFORE_INDEX};

    /// The entries in git's order, and their folder. The id of each is its place.
    fn stored(entries: BTreeMap<String, bool>, like: &Folder) -> (Vec<(String, bool)>, Folder) {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by_key(|(name, is_folder)| format!("{name}{}", if *is_folder { "/" } else { "" }));
        let entry = |(place, (name, is_folder)): (u8, &(String, bool))| {
            [if *is_folder { "40000 " } else { "100644 " }.as_bytes(), name.as_bytes(), &[0], &[place; 20]].concat()
        };
        let data: Vec<u8> = (0..).zip(&entries).flat_map(entry).collect();
        (entries, Folder::new(data.into(), 20, like).unwrap())
    }

    fn entries() -> impl Strategy<Value = BTreeMap<String, bool>> {
        prop::collection::btree_map("[aA.0]{1,3}", any::<bool>(), 0..12)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::with_cases(300) })]

        #[test]
        fn the_folder_that_another_is_read_beside_changes_nothing(old in entries(), edits in entries()) {
            let new = BTreeMap::from_iter(old.clone().into_iter().chain(edits.into_iter().rev().take(2)));
            for (own, other) in [(&old, &new), (&new, &old)] {
                let like = stored(other.clone(), &Folder::default()).1;
                prop_assert_eq!(stored(own.clone(), &like).1.ends, stored(own.clone(), &Folder::default()).1.ends);
            }
        }

        #[test]
        fn a_search_finds_what_reading_every_entry_does(
            entries in entries(),
            wanted in "[aA.0]{1,3}",
        ) {
            let (entries, folder) = stored(entries, &Folder::default());
            let place = |entry: crate::model::Entry| usize::from(entry.id.as_bytes()[0]);

            let exact = entries.iter().position(|(name, _)| *name == wanted);
            prop_assert_eq!(folder.get(wanted.as_bytes()).map(place), exact);
            let alike = exact.or(entries.iter().rposition(|(name, _)| name.eq_ignore_ascii_case(&wanted)));
            for _ in 0..=SEARCHES_BEFORE_INDEX {
                prop_assert_eq!(folder.get_in_any_case(wanted.as_bytes()).map(place), alike);
            }
        }
    }
}
