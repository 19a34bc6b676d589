//! Turns the index into the tree that git is about to commit, without writing an object.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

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
        if let Some(tree) = recorded_tree(&path, self.repo.hash.len_in_bytes()) {
            return Ok(tree);
        }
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

/// The tree of the whole index, if git has recorded it there, as `git commit` does unless it is given paths.
///
/// This steps over the entries without decoding them. It gives `None` for version 4, whose entries do not allow that.
fn recorded_tree(path: &Path, hash_len: usize) -> Option<Id> {
    fn next<const N: usize>(file: &mut impl Read) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        file.read_exact(&mut bytes).ok().map(|()| bytes)
    }
    const LONG_NAME: u16 = 0xfff;
    const EXTENDED: u16 = 0x4000;
    let file = &mut BufReader::with_capacity(1 << 16, File::open(path).ok()?);
    matches!(&next(file)?, b"DIRC\0\0\0\x02" | b"DIRC\0\0\0\x03").then_some(())?;
    // An entry is 40 bytes of file status, the id, the flags, and the name with 1 to 8 zeros to fill a multiple of 8.
    let fixed = 40 + hash_len as i64 + 2;
    for _ in 0..u32::from_be_bytes(next(file)?) {
        file.seek_relative(fixed - 2).ok()?;
        let flags = Some(u16::from_be_bytes(next(file)?)).filter(|flags| flags & LONG_NAME != LONG_NAME)?;
        let length = fixed + i64::from(flags & LONG_NAME) + if flags & EXTENDED == 0 { 0 } else { 2 };
        file.seek_relative((length + 8) / 8 * 8 - fixed).ok()?;
    }
    while let (name, length) = (next::<4>(file)?, u32::from_be_bytes(next(file)?))
        && &name != b"TREE"
    {
        file.seek_relative(length.into()).ok()?;
    }
    // The root comes first: an empty name, `<entries> <folders>`, and an id unless the count is negative.
    let (mut line, mut id) = (Vec::new(), vec![0; hash_len]);
    file.take(32).read_until(b'\n', &mut line).ok()?;
    matches!(line[..], [0, b'0'..=b'9', .., b'\n']).then_some(())?;
    file.read_exact(&mut id).ok().map(|()| Id::new(&id))
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::process::Command;

    use proptest::prelude::*;
    use proptest::sample::select;

    use crate::git::Repo;

    /// Names that sort differently as files and as folders.
    const PATHS: &[&str] = &["a.tf", "lib/c.tf", "lib.tf", "lib-x/d.tf", "lib/deep/e.tf"];

    fn git(folder: &Path, args: &str) -> String {
        let mut git = Command::new("git");
        git.current_dir(folder).env("GIT_CONFIG_GLOBAL", folder.join("none")).env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(args.split(' '));
        String::from_utf8(git.output().unwrap().stdout).unwrap().trim().to_owned()
    }

    fn write(folder: &Path, path: &str, content: &str) {
        std::fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.join(path), content).unwrap();
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::with_cases(24) })]

        #[test]
        fn the_staged_tree_is_the_one_that_git_writes(
            edits in prop::collection::vec((select(PATHS), prop::option::of("[ab]"), select(&["add --all", "add -N", "status"][..])), 0..10),
            hash in select(&["sha1", "sha256"][..]),
            setup in select(&["status", "update-index --split-index", "sparse-checkout set --sparse-index lib-x"][..]),
        ) {
            let scratch = tempfile::tempdir().unwrap();
            let folder = scratch.path();
            git(folder, &format!("init --object-format={hash}"));
            PATHS[..4].iter().for_each(|path| write(folder, path, ""));
            ["add --all", "commit -m Start", setup].iter().for_each(|step| _ = git(folder, step));
            for (path, content, staging) in edits {
                match content {
                    Some(content) => write(folder, path, &content),
                    None => _ = std::fs::remove_file(folder.join(path)),
                }
                git(folder, &format!("{staging} {path}"));
                let staged = || Repo::discover(folder).unwrap().reader().staged_tree().unwrap().to_string();
                // `write-tree` records the tree in the index, so the second answer is read and not built.
                let (built, written, read) = (staged(), git(folder, "write-tree"), staged());
                prop_assert_eq!([built, read], [written.clone(), written]);
            }
        }
    }
}
