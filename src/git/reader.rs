//! Reads objects by id: packed, loose, borrowed, in quarantine or not yet written.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::{Arc, MutexGuard};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use chrono::{DateTime, FixedOffset};
use gix::objs::commit::ref_iter::Token;
use gix::objs::{CommitRefIter, Find, FindHeader, Kind, TagRefIter};
use rustc_hash::FxHashMap;

use super::damage::Damage;
use super::pack::Packs;
use super::{Repo, oid};
use crate::model::{Bytes, Cache, Change, Commit, Folder, Id, Person, Resolved, limits};

/// One thread's view of the object database.
pub struct Reader<'r> {
    pub(super) repo: &'r Repo,
    pub(super) packs: Packs<'r>,
    handles: OnceCell<Vec<gix::odb::HandleArc>>,
    /// Trees that exist only in memory, such as those of the index.
    pub(super) unwritten: FxHashMap<Id, Bytes>,
    /// The work tree, once the index has been read.
    pub(super) disk: Option<super::work_tree::Disk<'r>>,
    loose: Cache<Id, (Kind, Bytes)>,
    pub(super) diffs: Cache<Id, Rc<[Change]>>,
    pub(super) folders: Cache<Id, Rc<Folder>>,
    pub(super) no_folder: Rc<Folder>,
    pub(super) pattern_files: super::ignore::PatternFiles,
}

impl<'r> Reader<'r> {
    pub(super) fn new(repo: &'r Repo) -> Self {
        Self {
            repo,
            packs: Packs::new(repo),
            handles: OnceCell::new(),
            unwritten: FxHashMap::default(),
            disk: None,
            loose: Cache::new(16 << 20),
            diffs: Cache::new(20_000),
            folders: Cache::new(4 << 20),
            no_folder: Rc::default(),
            pattern_files: Default::default(),
        }
    }

    pub fn repo(&self) -> &'r Repo {
        self.repo
    }

    fn handles(&self) -> &[gix::odb::HandleArc] {
        self.handles.get_or_init(|| self.repo.stores.iter().map(|store| store.to_cache_arc()).collect())
    }

    fn object(&self, id: Id) -> Result<(Kind, Bytes)> {
        let packed = || self.packs.locate(id).and_then(|place| self.packs.read(place));
        let unwritten = self.unwritten.get(&id).map(|tree| (Kind::Tree, tree.clone()));
        if let Some(object) = unwritten.or_else(packed).or_else(|| self.loose.get(&id)) {
            return Ok(object);
        }
        let mut data = Vec::new();
        let mut kind = self.repo.loose.as_ref().and_then(|store| Some(store.try_find(oid(&id), &mut data).ok()??.kind));
        for handle in if kind.is_some() { &[] } else { self.handles() } {
            let Ok(found) = handle.try_find(oid(&id), &mut data) else {
                bail!(Damage(format!("object {} is corrupt, or larger than {} MiB", id.short(), limits::OBJECT >> 20)));
            };
            kind = found.map(|found| found.kind);
            if kind.is_some() {
                break;
            }
        }
        if let Some(kind) = kind {
            let data = Bytes::new(data);
            self.loose.put(id, (kind, data.clone()), data.len() + 96);
            return Ok((kind, data));
        }
        if oid(&id) == self.repo.hash.empty_tree() {
            return Ok((Kind::Tree, Bytes::default()));
        }
        bail!(Damage(format!("object {} is missing", id.short())))
    }

    pub(super) fn read(&self, id: Id, wanted: Kind) -> Result<Bytes> {
        match self.object(id)? {
            (kind, data) if kind == wanted => Ok(data),
            (kind, _) => bail!(Damage(format!("object {} is a {kind}, not a {wanted}", id.short()))),
        }
    }

    fn header(&self, id: Id) -> Option<gix::objs::Header> {
        let unpacked = self.repo.loose.as_ref().filter(|_| self.packs.locate(id).is_none());
        let loose = unpacked.and_then(|store| store.try_header(oid(&id)).ok()?);
        let found = loose.map(|(size, kind)| gix::objs::Header { kind, size });
        found.or_else(|| self.handles().iter().find_map(|handle| handle.try_header(oid(&id)).ok().flatten()))
    }

    /// The size of an object in bytes, without reading it.
    pub fn size(&self, id: Id) -> Option<u64> {
        let packed = self.packs.locate(id).and_then(|place| self.packs.size(place));
        packed.or_else(|| self.header(id).map(|header| header.size))
    }

    /// The content of a file, up to [`limits::BLOB`].
    pub fn blob(&self, id: Id) -> Result<Bytes> {
        let stored = self.packs.locate(id).and_then(|place| self.packs.entry(place));
        let known = stored.map(|(entry, _)| entry.decompressed_size).or_else(|| self.size(id));
        let data = if known > Some(limits::BLOB) { None } else { Some(self.read(id, Kind::Blob)?) };
        data.filter(|data| data.len() as u64 <= limits::BLOB)
            .with_context(|| format!("it is larger than the limit of {} MiB", limits::BLOB >> 20))
    }

    /// The id of the commit that an object is, or that it points at through tags.
    pub fn peel(&self, id: Id) -> Result<Id> {
        Ok(self.peeled(id)?.id)
    }

    /// That commit itself.
    pub(super) fn peeled(&self, mut id: Id) -> Result<Commit> {
        for _ in 0..100 {
            match self.object(id)? {
                (Kind::Commit, data) => return self.parse_commit(id, &data),
                (Kind::Tag, data) => {
                    id = Id::new(TagRefIter::from_bytes(&data, self.repo.hash).target_id()?.as_bytes())
                }
                _ => break,
            }
        }
        bail!("object {} is not a commit", id.short())
    }

    /// A commit, which is then at hand for every thread for a while.
    pub fn commit(&self, id: Id) -> Result<Arc<Commit>> {
        if let Some(commit) = self.cached_commit(id) {
            return Ok(commit);
        }
        let commit = self.read_commit(id)?;
        self.commits().inspect(|commits| commits.put(id, commit.clone(), commit.weight()));
        Ok(commit)
    }

    /// A commit that should not push others out of the cache.
    pub(super) fn commit_once(&self, id: Id) -> Result<Arc<Commit>> {
        self.cached_commit(id).map_or_else(|| self.read_commit(id), Ok)
    }

    fn cached_commit(&self, id: Id) -> Option<Arc<Commit>> {
        self.commits()?.get(&id)
    }

    fn read_commit(&self, id: Id) -> Result<Arc<Commit>> {
        self.parse_commit(id, &self.read(id, Kind::Commit)?).map(Arc::new)
    }

    fn commits(&self) -> Option<MutexGuard<'r, Cache<Id, Arc<Commit>>>> {
        self.repo.commits.as_ref()?.lock().ok()
    }

    fn parse_commit(&self, id: Id, data: &[u8]) -> Result<Commit> {
        let mut commit = Commit { id, ..Commit::default() };
        let (mut encoding, mut people) = (None, [None; 2]);
        for token in CommitRefIter::from_bytes(data, self.repo.hash) {
            match token.with_context(|| Damage(format!("commit {} is malformed", id.short())))? {
                Token::Tree { id } => commit.tree = Id::new(id.as_bytes()),
                Token::Parent { id } => commit.parents.push(Id::new(id.as_bytes())),
                Token::Author { signature } => people[0] = Some(signature),
                Token::Committer { signature } => people[1] = Some(signature),
                Token::Encoding(name) => encoding = Some(name.as_ref()),
                Token::ExtraHeader(_) => {}
                Token::Message(text) => commit.message = Commit::decode(text, encoding),
            }
        }
        [commit.author, commit.committer] = people.map(|it| it.map(|it| person(it, encoding)).unwrap_or_default());
        Ok(commit)
    }

    /// What an abbreviated or full hash names.
    pub fn resolve_hex(&self, hex: &str) -> Resolved {
        let mut candidates = HashSet::new();
        let prefix = gix::hash::Prefix::from_hex(hex).ok().filter(|_| hex.len() <= self.repo.hash.len_in_hex());
        for (store, prefix) in self.repo.stores.iter().flat_map(|store| prefix.map(|prefix| (store, prefix))) {
            let mut handle = store.to_handle_arc();
            handle.refresh_never();
            if handle.lookup_prefix(prefix, Some(&mut candidates)).is_err() {
                return Resolved::Unknown;
            }
        }
        let ids = candidates.iter().map(|id| Id::new(id.as_bytes()));
        let mut commits = ids.filter(|&id| self.header(id).is_some_and(|header| header.kind == Kind::Commit));
        match (commits.next(), commits.next()) {
            (Some(id), None) => self.commit(id).map_or(Resolved::Unknown, Resolved::Commit),
            _ if !candidates.is_empty() => Resolved::Other,
            _ if self.repo.is_shallow() => Resolved::Unknown,
            _ => Resolved::Nothing,
        }
    }
}

pub(super) fn person(signature: gix::actor::SignatureRef<'_>, encoding: Option<&[u8]>) -> Person {
    // Years of more than four digits are damage, and at the end of its range a date cannot be moved to its zone.
    let time = signature.time().ok().filter(|time| time.seconds.unsigned_abs() < 253_402_300_800).and_then(|time| {
        Some(DateTime::from_timestamp(time.seconds, 0)?.with_timezone(&FixedOffset::east_opt(time.offset)?))
    });
    let text = |bytes: &[u8]| match encoding {
        Some(_) => Commit::decode(bytes, encoding),
        None => bytes.to_str_lossy().into_owned(),
    };
    Person { name: text(signature.name), email: text(signature.email), time: time.unwrap_or_default() }
}
