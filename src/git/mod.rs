//! Everything that reads a repository. No other layer knows gix or runs git.

mod branch;
mod command;
mod damage;
mod history;
mod hooks;
mod id_set;
mod ignore;
mod index;
mod landing;
mod lines;
mod mailmap;
mod notes;
mod pack;
mod pre_commit;
mod reader;
mod refs;
pub mod release_tags;
mod remote;
mod revs;
mod snapshot;
mod stream;
mod subjects;
mod tags;
mod tracked;
mod tree;
mod uncommitted;
mod walk;
mod work_tree;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result, anyhow};
use rustc_hash::FxHashSet;

use crate::model::{Cache, Commit, Id, limits};

pub(crate) use crate::model::Tag;
pub use branch::Branch;
pub use history::{History, Later};
pub use hooks::Settings;
pub use id_set::IdSet;
pub use landing::Landings;
pub use mailmap::Mailmap;
pub use reader::Reader;
pub use refs::Ref;
pub use remote::Remote;
pub use revs::{Revs, is_zero_id, parse_date};
pub use snapshot::Snapshot;
pub use stream::spawn;
pub use walk::Walk;

/// An open repository. Threads share it; each reads objects through its own [`Reader`].
pub struct Repo {
    gix: gix::ThreadSafeRepository,
    /// The repository's objects, and before them those that a push holds in quarantine.
    stores: Vec<Arc<gix::odb::Store>>,
    /// Its loose objects alone, unless any object is replaced. A store loads every pack index before it looks at these.
    loose: Option<gix::odb::loose::Store>,
    hash: gix::hash::Kind,
    /// Whether the refs are kept where only git can read them: in a reftable, or in a folder of their own.
    refs_by_git: bool,
    jobs: Option<std::num::NonZeroUsize>,
    /// Commits whose parents a shallow clone lacks.
    shallow: FxHashSet<Id>,
    /// The commits that any thread has read lately.
    commits: Option<Mutex<Cache<Id, Arc<Commit>>>>,
    subjects: Mutex<subjects::Index>,
    tags: OnceLock<Result<Vec<Tag>>>,
    /// The history of the default branch of `origin`.
    landed: OnceLock<IdSet>,
    /// The tip of `refs/notes/audit`.
    notes: OnceLock<Option<Id>>,
    packs: OnceLock<Arc<[gix::odb::pack::Bundle]>>,
    /// Whether anything has been left unchecked because an object is missing or damaged.
    lacks_objects: AtomicBool,
}

impl Repo {
    /// Opens the repository that holds `folder`, honouring `GIT_DIR` and related variables.
    pub fn discover(folder: impl AsRef<Path>) -> Result<Self> {
        Self::open(folder.as_ref(), true)
    }

    /// The same, ignoring `git replace`: a push carries the objects as they are stored.
    pub fn discover_as_stored(folder: impl AsRef<Path>) -> Result<Self> {
        Self::open(folder.as_ref(), false)
    }

    fn open(folder: &Path, replace: bool) -> Result<Self> {
        let folder = std::path::absolute(folder)?;
        // A push runs hooks inside the git folder with `GIT_DIR=.`, which gix takes for a work tree if there is one.
        let inside =
            std::env::var_os("GIT_DIR").is_some_and(|name| name == ".") && std::env::var_os("GIT_WORK_TREE").is_none();
        let gix = match inside {
            true => gix::ThreadSafeRepository::open(&folder),
            false => gix::ThreadSafeRepository::discover_with_environment_overrides(&folder),
        };
        let gix = gix
            .map_err(|cause| anyhow!("{cause}"))
            .with_context(|| format!("not a git repository: {}", folder.display()))?;
        let local = gix.to_thread_local();
        if local.git_dir_trust() != gix::sec::Trust::Full {
            command::vouch_for(&folder, local.workdir().unwrap_or(local.git_dir()))?;
        }
        let hash = local.object_hash();
        let refs_by_git = local.config_snapshot().string("extensions.refStorage").is_some_and(|name| name != "files")
            || std::env::var_os("GIT_REFERENCE_BACKEND").is_some();
        let shallow = local.shallow_commits().context("cannot read the list of shallow commits")?;
        let shallow = shallow.iter().flat_map(|ids| ids.iter()).map(|id| Id::new(id.as_bytes())).collect();
        let mut repo = Self {
            gix,
            stores: Vec::new(),
            loose: None,
            hash,
            refs_by_git,
            jobs: None,
            shallow,
            commits: Some(Mutex::new(Cache::new(10 << 20))),
            subjects: Mutex::default(),
            tags: OnceLock::new(),
            landed: OnceLock::new(),
            notes: OnceLock::new(),
            packs: OnceLock::new(),
            lacks_objects: AtomicBool::new(false),
        };
        let replacements = if replace { repo.replacements(&local)? } else { Vec::new() };
        let options = gix::odb::loose::Options { alloc_limit_bytes: Some(limits::OBJECT), ..Default::default() };
        let loose = gix::odb::loose::Store::at_opts(local.objects.store_ref().path(), hash, options);
        repo.loose = replacements.is_empty().then_some(loose);
        let quarantine = std::env::var_os("GIT_OBJECT_DIRECTORY").map(PathBuf::from);
        for folder in quarantine.into_iter().chain([local.objects.store_ref().path().to_owned()]) {
            let options =
                gix::odb::store::init::Options { alloc_limit_bytes: Some(limits::OBJECT), ..Default::default() };
            let store = gix::odb::Store::at_opts(folder, hash, &mut replacements.iter().copied(), options);
            repo.stores.push(Arc::new(store.context("cannot open the object database")?));
        }
        Ok(repo)
    }

    /// For a job that needs each commit once, and so gains nothing by keeping any.
    pub fn without_commit_cache(self) -> Self {
        Self { commits: None, ..self }
    }

    /// A reader of objects, with caches of its own.
    pub fn reader(&self) -> Reader<'_> {
        Reader::new(self)
    }

    /// The root of the work tree; `None` in a bare repository.
    pub fn work_tree(&self) -> Option<&Path> {
        self.gix.work_dir()
    }

    pub fn git_dir(&self) -> &Path {
        self.gix.git_dir()
    }

    /// The git folder that all work trees share.
    pub fn common_dir(&self) -> &Path {
        self.gix.common_dir.as_deref().unwrap_or(self.git_dir())
    }

    /// The files and folders that make up the repository.
    pub fn data(&self) -> Vec<PathBuf> {
        let names = ["HEAD", "MERGE_HEAD", "config", "index", "objects", "packed-refs", "refs", "reftable", "shallow"];
        [self.git_dir(), self.common_dir()].iter().flat_map(|folder| names.map(|name| folder.join(name))).collect()
    }

    pub fn is_shallow(&self) -> bool {
        !self.shallow.is_empty()
    }

    /// A value of git's own configuration, such as `remote.origin.url`.
    pub fn setting(&self, key: &str) -> Option<String> {
        self.gix.to_thread_local().config_snapshot().string(key).map(|value| value.to_string())
    }

    /// The content of a file in the tree of a revision; `None` if there is no such file.
    pub fn file_at(&self, commit: Id, path: &str) -> Result<Option<Vec<u8>>> {
        let reader = self.reader();
        let unreadable = || format!("cannot read {path} at {}", commit.short());
        let tree = reader.commit(commit).with_context(unreadable)?.tree;
        match reader.entry(tree, path).with_context(unreadable)? {
            Some(entry) if entry.is_file() => Ok(Some(reader.blob(entry.id).with_context(unreadable)?.to_vec())),
            _ => Ok(None),
        }
    }
}

fn oid(id: &Id) -> &gix::oid {
    gix::oid::from_bytes_unchecked(id.as_bytes())
}
