//! Turns the index into the tree that git is about to commit, without writing an object.

use anyhow::{Context, Result, anyhow, ensure};
use gix::index::entry::{Flags, Mode};
use gix::index::extension::Tree as Cached;
use gix::index::{Entry, State};

use super::Reader;
use crate::model::{Id, limits};

impl Reader<'_> {
    /// The tree of the index that `GIT_INDEX_FILE` names, or else of the work tree's own.
    pub fn staged_tree(&mut self) -> Result<Id> {
        let named = std::env::var_os("GIT_INDEX_FILE").map(Into::into);
        let path = named.unwrap_or_else(|| self.repo.git_dir().join("index"));
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        // git has just written the file, and has verified what it read.
        let skip_checksum = true;
        let index = gix::index::File::at_or_default(&path, self.repo.hash, skip_checksum, options)
            .map_err(|cause| anyhow!("{cause}"))
            .with_context(|| format!("cannot read the index {}", path.display()))?;
        Ok(self.folder(&index, index.entries(), 0, index.tree(), 0)?.unwrap_or_else(|| self.empty_tree()))
    }

    /// The tree with nothing in it, which every repository knows.
    pub fn empty_tree(&self) -> Id {
        Id::new(self.repo.hash.empty_tree().as_bytes())
    }

    /// The tree of `entries`, whose paths share their first `prefix` bytes; `None` if it is empty.
    fn folder(
        &mut self,
        index: &State,
        mut entries: &[Entry],
        prefix: usize,
        cached: Option<&Cached>,
        depth: usize,
    ) -> Result<Option<Id>> {
        if let Some(cached) = cached.filter(|cached| cached.num_entries == Some(entries.len() as u32)) {
            return Ok(Some(Id::new(cached.id.as_bytes())));
        }
        ensure!(depth < limits::TREE_DEPTH, "folders nest deeper than the limit of {}", limits::TREE_DEPTH);
        let mut tree = Vec::new();
        let mut add = |mode: Mode, name: &[u8], id: &[u8]| {
            tree.extend([format!("{:o} ", mode.bits()).as_bytes(), name, b"\0", id].concat());
        };
        while let Some(entry) = entries.first() {
            let path = entry.path(index);
            ensure!(entry.stage_raw() == 0, "{path} has a conflict that is not resolved");
            let (rest, mut taken) = (&path[prefix..], 1);
            match memchr::memchr(b'/', rest) {
                None if entry.flags.contains(Flags::INTENT_TO_ADD) => {}
                None => add(entry.mode, rest, entry.id.as_bytes()),
                // A sparse index holds a whole folder as one entry, `name/`.
                Some(slash) if slash + 1 == rest.len() => add(Mode::DIR, &rest[..slash], entry.id.as_bytes()),
                Some(slash) => {
                    let (name, folder) = (&rest[..slash], &path[..=prefix + slash]);
                    taken = entries.partition_point(|entry| entry.path(index).starts_with(folder)).max(1);
                    let cached = cached.and_then(|parent| {
                        let at = parent.children.binary_search_by(|child| child.name[..].cmp(name)).ok()?;
                        parent.children.get(at)
                    });
                    if let Some(id) = self.folder(index, &entries[..taken], folder.len(), cached, depth + 1)? {
                        add(Mode::DIR, name, id.as_bytes());
                    }
                }
            }
            entries = &entries[taken..];
        }
        if tree.is_empty() {
            return Ok(None);
        }
        let id = Id::new(gix::objs::compute_hash(self.repo.hash, gix::objs::Kind::Tree, &tree)?.as_bytes());
        self.unwritten.insert(id, tree.into());
        Ok(Some(id))
    }
}
