//! How the files on disk differ from HEAD, as git would store them. Nothing is written, not even the index.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Repo;
use super::refs::parse_id;
use crate::model::wording::grouped;
use crate::model::{Id, limits};

/// The most files that are hashed. More are as a rule build output that nothing ignores.
const MOST_FILES: usize = 10_000;

/// Paths on one command line, which Windows limits to 32,767 characters.
const AT_ONCE: usize = 100;

/// HEAD and the paths that differ from it. Ignored files are left out.
#[derive(Default)]
pub struct Uncommitted {
    pub head: Option<Id>,
    pub files: BTreeMap<String, OnDisk>,
}

#[derive(Clone, Copy, Default)]
pub struct OnDisk {
    pub exists: bool,
    /// `None` also where no object would stand for it: a submodule with changes of its own, or a huge untracked file.
    pub id: Option<Id>,
    /// `None` for a file that is not tracked.
    pub executable: Option<bool>,
}

impl Repo {
    /// Takes in only those untracked files that pass the test.
    pub fn uncommitted(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Uncommitted> {
        let root = self.work_tree().context("the repository has no work tree")?;
        let options = "--no-optional-locks status --porcelain=v2 -z --branch --no-ahead-behind --no-renames \
            --untracked-files=all --ignore-submodules=untracked";
        let (status, mut found, mut unhashed) =
            (self.git(options.split_whitespace())?, Uncommitted::default(), Vec::new());
        for line in status.split_terminator('\0') {
            // The path comes last, and may have spaces.
            let fields = match line.as_bytes().first() {
                Some(b'1') => 9,
                Some(b'u') => 11,
                _ => 2,
            };
            let (path, mode, staged) = match line.splitn(fields, ' ').collect::<Vec<_>>()[..] {
                ["#", header] => {
                    found.head = found.head.or_else(|| parse_id(header.strip_prefix("branch.oid ")?).ok());
                    continue;
                }
                ["1", state, _, _, _, mode, _, staged, path] => {
                    (path, Some(mode), state.ends_with('.').then_some(staged))
                }
                ["u", _, _, _, _, _, mode, _, _, _, path] => (path, Some(mode), None),
                // A slash ends the path of another repository.
                ["?", path] if !path.ends_with('/') && is_wanted(path) => (path, None, None),
                _ => continue,
            };
            let on_disk = root.join(path).symlink_metadata().ok().filter(|_| mode != Some("000000"));
            let mut file =
                OnDisk { exists: on_disk.is_some(), id: None, executable: mode.map(|mode| mode == "100755") };
            match (on_disk, staged) {
                (None, _) => {}
                (_, Some(staged)) => file.id = Some(parse_id(staged)?),
                (Some(link), _) if link.is_symlink() => file.id = Some(self.hash_link(&root.join(path))?),
                (Some(plain), _) if plain.is_file() && (mode.is_some() || plain.len() <= limits::BLOB) => {
                    unhashed.push(path)
                }
                _ => {}
            }
            found.files.insert(path.to_owned(), file);
        }
        ensure!(unhashed.len() <= MOST_FILES, "more than {} files are neither staged nor ignored", grouped(MOST_FILES));
        for paths in unhashed.chunks(AT_ONCE) {
            let command = [Path::new("-C"), root, Path::new("hash-object"), Path::new("--")];
            let ids = self.git(command.into_iter().chain(paths.iter().map(Path::new)))?;
            for (path, id) in paths.iter().zip(ids.lines()) {
                found.files.entry((*path).to_owned()).or_default().id = Some(parse_id(id)?);
            }
        }
        Ok(found)
    }

    /// `git hash-object` would follow the link.
    fn hash_link(&self, link: &Path) -> Result<Id> {
        let target = link.read_link()?;
        let id = gix::objs::compute_hash(self.hash, gix::objs::Kind::Blob, target.as_os_str().as_encoded_bytes())?;
        Ok(Id::new(id.as_bytes()))
    }
}
