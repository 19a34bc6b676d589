//! Reads packed objects, keeping the links of a delta chain.
//!
//! gix keeps only the object at the end of a chain, and copies it in and out of its cache. A walk
//! asks for each link in turn, so keeping them makes most reads cost one small delta. With a cache of the same
//! size, gix makes `check` take 1.5 times as long (the geometric mean of six clones).

use std::cell::RefCell;
use std::cmp::Ordering;
use std::rc::Rc;
use std::sync::Arc;

use gix::objs::Kind;
use gix::odb::pack::Bundle;
use gix::odb::pack::data::{Entry, entry::Header};

use super::{Repo, oid};
use crate::model::{Bytes, Cache, Id, limits};

/// Bytes of trees and of other objects that one thread keeps. They are kept apart, so that one large file does not push the trees out.
const TREES: usize = 10 << 20;
const OTHERS: usize = 8 << 20;
/// How many of the latest objects have their places kept.
const PLACES: usize = 800;
/// Bytes of inflated deltas that one thread keeps. Each version of a large file is rebuilt from the same ones.
const DELTAS: usize = 4 << 20;
/// A file or a delta larger than this is not worth keeping only as a link of a delta chain.
const LARGE: usize = 32 << 10;
/// libdeflate leaves its fast loop a few hundred bytes before the end of its buffer, which is most of a small object.
const SPARE: usize = 512;
/// A larger buffer is not kept for the next object.
const LARGEST_SCRATCH: usize = 4 << 20;
/// The longest delta chain that git writes. A longer one is a loop in a corrupt pack.
const LONGEST_CHAIN: usize = 4096;

/// The number of a pack and an offset in it.
pub(super) type Place = (u32, u64);

/// One thread's view of the repository's packs. Where it returns `None`, the caller falls back on gix.
pub(super) struct Packs<'r> {
    repo: &'r Repo,
    /// Most objects are small and are inflated whole, which suits libdeflate better than a streaming zlib.
    decompressor: RefCell<libdeflater::Decompressor>,
    scratch: RefCell<Vec<u8>>,
    trees: Cache<Place, (Kind, Bytes)>,
    others: Cache<Place, (Kind, Bytes)>,
    deltas: Cache<Place, Rc<[u8]>>,
    /// Several rules ask about each changed file, and a search of the index waits on memory.
    places: Cache<Id, Option<Place>>,
}

impl Repo {
    /// The packs, borrowed ones included, the largest first. There are none to read here if any object is replaced.
    pub(super) fn bundles(&self) -> &Arc<[Bundle]> {
        self.packs.get_or_init(|| {
            let Some(store) = self.stores.last().filter(|store| store.replacements().next().is_none()) else {
                return Arc::default();
            };
            let folders = [vec![store.path().to_owned()], store.alternate_db_paths().unwrap_or_default()].concat();
            let files = folders.iter().flat_map(|folder| std::fs::read_dir(folder.join("pack"))).flatten().flatten();
            let indices = files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|e| e == "idx"));
            let mut bundles: Vec<Bundle> = indices.filter_map(|path| Bundle::at(path, self.hash).ok()).collect();
            bundles.sort_by_key(|bundle| std::cmp::Reverse(bundle.index.num_objects()));
            bundles.into()
        })
    }
}

/// The number of the first pack that holds an object, and the object's position in that pack's index.
pub(super) fn look_up(bundles: &[Bundle], id: Id) -> Option<(u32, u32)> {
    (0..).zip(bundles).find_map(|(number, bundle)| Some((number, position(&bundle.index, id)?)))
}

/// Ids are spread evenly, so their first bytes tell nearly where one stands. That takes half the probes of a bisection,
/// each of which misses the processor's cache.
fn position(index: &gix::odb::pack::index::File, id: Id) -> Option<u32> {
    /// Ids that were made to crowd together are left to bisection.
    const MOST_GUESSES: usize = 8;
    let start = |bytes: &[u8]| u64::from(bytes.first_chunk().map_or(0, |&start| u32::from_be_bytes(start)));
    let (wanted, mut places, mut starts) = (start(id.as_bytes()), 0..index.num_objects(), 0..1 << 32);
    for _ in 0..MOST_GUESSES {
        if places.is_empty() {
            return None;
        }
        let at = places.start + ((wanted - starts.start) * places.len() as u64 / (starts.end - starts.start)) as u32;
        let found = index.oid_at_index(at).as_bytes();
        match start(found).cmp(&wanted) {
            Ordering::Less => (places.start, starts.start) = (at + 1, start(found)),
            Ordering::Greater => (places.end, starts.end) = (at, start(found)),
            Ordering::Equal if found == id.as_bytes() => return Some(at),
            Ordering::Equal => break,
        }
    }
    index.lookup(oid(&id))
}

impl<'r> Packs<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self {
            repo,
            decompressor: RefCell::default(),
            scratch: RefCell::default(),
            trees: Cache::new(TREES),
            others: Cache::new(OTHERS),
            deltas: Cache::new(DELTAS),
            places: Cache::new(PLACES),
        }
    }

    pub fn locate(&self, id: Id) -> Option<Place> {
        self.places.get_or(id, || {
            let bundles = self.repo.bundles();
            let (pack, at) = look_up(bundles, id)?;
            Some((pack, bundles[pack as usize].index.pack_offset_at_index(at)))
        })
    }

    /// The size of an object. That of a delta's result is the second field of the delta.
    pub fn size(&self, place: Place) -> Option<u64> {
        if let Some((_, data)) = self.others.get(&place) {
            return Some(data.len() as u64);
        }
        let (entry, base) = self.entry(place)?;
        if base.is_none() {
            return Some(entry.decompressed_size);
        }
        self.peek(place, &entry, |mut delta| size_field(&mut delta).and(size_field(&mut delta)))?
            .map(|size| size as u64)
    }

    /// The entry at a position and, if it is a delta, the position of its base.
    pub fn entry(&self, (pack, offset): Place) -> Option<(Entry, Option<Place>)> {
        let entry = self.repo.bundles()[pack as usize].pack.entry(offset).ok()?;
        let base = match entry.header {
            Header::OfsDelta { base_distance } => Some((pack, entry.checked_base_pack_offset(base_distance)?)),
            Header::RefDelta { base_id } => Some(self.locate(Id::new(base_id.as_bytes()))?),
            _ => None,
        };
        Some((entry, base))
    }

    /// Inflates an entry into the start of `buffer`, which it may lengthen, and gives its size.
    fn inflate_into(&self, (pack, _): Place, entry: &Entry, buffer: &mut Vec<u8>) -> Option<usize> {
        let size = usize::try_from(entry.decompressed_size).ok().filter(|&size| size <= limits::OBJECT)?;
        buffer.resize(buffer.len().max(size + SPARE), 0);
        let pack = &self.repo.bundles()[pack as usize].pack;
        let stream = pack.entry_slice(entry.data_offset..pack.pack_end() as u64)?;
        (self.decompressor.borrow_mut().zlib_decompress(stream, buffer).ok()? == size).then_some(size)
    }

    /// Calls `look` on the inflated bytes of an entry. `look` must read no other object.
    fn peek<T>(&self, place: Place, entry: &Entry, look: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let is_kept = entry.header.is_delta() && entry.decompressed_size < LARGE as u64;
        if let Some(delta) = is_kept.then(|| self.deltas.get(&place)).flatten() {
            return Some(look(&delta));
        }
        let mut scratch = self.scratch.borrow_mut();
        let size = self.inflate_into(place, entry, &mut scratch)?;
        if is_kept {
            self.deltas.put(place, scratch[..size].into(), size + 64);
        }
        let seen = look(&scratch[..size]);
        if scratch.len() > LARGEST_SCRATCH {
            *scratch = Vec::new();
        }
        Some(seen)
    }

    fn inflate(&self, place: Place, entry: &Entry) -> Option<Vec<u8>> {
        if entry.decompressed_size < LARGE as u64 {
            return self.peek(place, entry, <[u8]>::to_vec);
        }
        let mut data = Vec::new();
        let size = self.inflate_into(place, entry, &mut data)?;
        data.truncate(size);
        Some(data)
    }

    pub fn read(&self, mut place: Place) -> Option<(Kind, Bytes)> {
        let mut deltas = Vec::new();
        let (kind, mut data) = loop {
            if let Some(object) = self.trees.get(&place).or_else(|| self.others.get(&place)) {
                break object;
            }
            match self.entry(place)? {
                (entry, None) => {
                    let (kind, data) = (entry.header.as_kind()?, Rc::new(self.inflate(place, &entry)?));
                    if kind != Kind::Commit || !deltas.is_empty() {
                        self.keep(place, kind, &data);
                    }
                    break (kind, data);
                }
                (entry, Some(base)) if deltas.len() < LONGEST_CHAIN => {
                    deltas.push((place, entry));
                    place = base;
                }
                _ => return None,
            }
        };
        while let Some((place, entry)) = deltas.pop() {
            data = Rc::new(self.peek(place, &entry, |delta| apply(&data, delta))??);
            if kind == Kind::Tree || data.len() < LARGE || deltas.len() < 2 {
                self.keep(place, kind, &data);
            }
        }
        Some((kind, data))
    }

    fn keep(&self, place: Place, kind: Kind, data: &Bytes) {
        let cache = if kind == Kind::Tree { &self.trees } else { &self.others };
        cache.put(place, (kind, data.clone()), data.len() + 96);
    }
}

/// Applies a delta, as gitformat-pack(5) lays it out.
fn apply<'a>(base: &'a [u8], mut delta: &'a [u8]) -> Option<Vec<u8>> {
    let (base_size, size) = (size_field(&mut delta)?, size_field(&mut delta)?);
    if base_size != base.len() || size > limits::OBJECT {
        return None;
    }
    let mut result = Vec::with_capacity(size);
    while !delta.is_empty() {
        let piece = next_piece(base, &mut delta)?;
        if piece.len() > size - result.len() {
            return None;
        }
        result.extend_from_slice(piece);
    }
    (result.len() == size).then_some(result)
}

/// What one instruction of a delta adds to its result: bytes of its own, or a range of the base.
fn next_piece<'a>(base: &'a [u8], delta: &mut &'a [u8]) -> Option<&'a [u8]> {
    let instruction = *delta.split_off_first()?;
    if instruction & 0x80 == 0 {
        return delta.split_off(..usize::from(instruction));
    }
    let mut fields = [0; 8];
    for bit in (0..7).filter(|bit| instruction >> bit & 1 == 1) {
        fields[bit] = *delta.split_off_first()?;
    }
    let fields = u64::from_le_bytes(fields);
    let (start, length) = (fields as u32 as usize, (fields >> 32) as usize);
    base.get(start..start.checked_add(if length == 0 { 0x1_0000 } else { length })?)
}

fn size_field(delta: &mut &[u8]) -> Option<usize> {
    let mut size = 0_u64;
    for shift in (0..63).step_by(7) {
        let byte = *delta.split_off_first()?;
        size |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return usize::try_from(size).ok();
        }
    }
    None
}
