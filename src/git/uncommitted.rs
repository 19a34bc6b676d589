//! How the files on disk differ from HEAD, as git would store them. Nothing is written, not even the index.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Repo;
use super::refs::parse_id;
use crate::model::wording::grouped;
use crate::model::{Id, limits};

/// The most files that are hashed. More than this is usually build output that is not ignored.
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
        // `git status` takes these files to be unchanged without looking, and a program reads them all the same.
        let index = self.git_in(root, &["ls-files", "-z", "-v", "--stage"], &[])?;
        let mut hidden = Vec::new();
        for (fields, path) in index.split_terminator('\0').filter_map(|line| line.split_once('\t')) {
            if let ["h" | "s" | "S", mode @ ("100644" | "100755"), id, _] = fields.split(' ').collect::<Vec<_>>()[..]
                && root.join(path).is_file()
            {
                let file = OnDisk { exists: true, id: None, executable: Some(mode == "100755") };
                if found.files.insert(path.to_owned(), file).is_none() {
                    hidden.push((path, parse_id(id)?));
                }
                unhashed.push(path);
            }
        }
        ensure!(unhashed.len() <= MOST_FILES, "more than {} files are neither staged nor ignored", grouped(MOST_FILES));
        for paths in unhashed.chunks(AT_ONCE) {
            for (path, id) in self.hash_files(root, paths)? {
                found.files.entry(path.to_owned()).or_default().id = Some(id);
            }
        }
        for (path, id) in hidden {
            if found.files[path].id == Some(id) {
                found.files.remove(path);
            }
        }
        Ok(found)
    }

    /// The files under a folder of the work tree that git tracks, as paths from there.
    pub fn tracked_under(&self, folder: &Path) -> Result<Vec<String>> {
        let listing = self.git_in(folder, &["ls-files", "-z"], &[])?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// The ids that `git add` would give. Unlike `git hash-object`, it leaves alone the line ends of a file that has
    /// CRLF in the index, unless an attribute says that it is text.
    fn hash_files<'p>(&self, root: &Path, paths: &[&'p str]) -> Result<Vec<(&'p str, Id)>> {
        let endings = self.git_in(root, &["--literal-pathspecs", "ls-files", "-z", "--eol"], paths)?;
        let keeps_crlf = |(about, _): &(&str, &str)| {
            (about.starts_with("i/crlf") || about.starts_with("i/mixed"))
                && (about.contains("attr/text=auto") || about.trim_end().ends_with("attr/"))
        };
        let kept: Vec<_> = endings.split('\0').filter_map(|line| line.split_once('\t')).filter(keeps_crlf).collect();
        let (raw, converted): (Vec<&str>, Vec<&str>) =
            paths.iter().partition(|path| kept.iter().any(|it| it.1 == **path));
        let mut ids = Vec::new();
        for (command, paths) in [(&["hash-object", "--no-filters"][..], raw), (&["hash-object"][..], converted)] {
            let listing = if paths.is_empty() { String::new() } else { self.git_in(root, command, &paths)? };
            for (path, id) in paths.into_iter().zip(listing.lines()) {
                ids.push((path, parse_id(id)?));
            }
        }
        Ok(ids)
    }

    fn git_in(&self, folder: &Path, command: &[&str], paths: &[&str]) -> Result<String> {
        let words = command.iter().chain(&["--"]).chain(paths).map(Path::new);
        self.git([Path::new("-C"), folder].into_iter().chain(words))
    }

    /// `git hash-object` would follow the link.
    fn hash_link(&self, link: &Path) -> Result<Id> {
        let target = link.read_link()?;
        let id = gix::objs::compute_hash(self.hash, gix::objs::Kind::Blob, target.as_os_str().as_encoded_bytes())?;
        Ok(Id::new(id.as_bytes()))
    }
}
