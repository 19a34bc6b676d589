//! What the work tree holds beside the index. git is asked, since filters, line ends and ignore rules are its own.

use std::cell::{Cell, OnceCell};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, Stdio};

use anyhow::Result;

use super::Repo;
use super::pre_commit::Stash;
use crate::model::path::{ancestors, child};
use crate::model::{Bytes, LeftOut, WorkTree, limits};

/// One walk of the work tree gives all three lists. It does not enter an ignored folder, and writes nothing.
const STATUS: &str = "--no-optional-locks status --porcelain -z --no-renames --untracked-files=all --ignored=matching \
    --ignore-submodules=dirty";

/// The work tree of a commit that is about to be made.
pub(super) struct Disk<'r> {
    repo: &'r Repo,
    root: &'r Path,
    /// `git status` runs while the rules that do not need it do.
    running: Cell<Option<Child>>,
    status: OnceCell<Status>,
}

/// Each list is sorted.
#[derive(Default)]
struct Status {
    unstaged: Vec<String>,
    untracked: Vec<String>,
    ignored: Vec<String>,
    stash: Stash,
}

impl Status {
    fn new(listing: &str, stash: Stash) -> Self {
        let mut status = Self { unstaged: stash.paths().cloned().collect(), stash, ..Self::default() };
        for (state, path) in listing.split_terminator('\0').filter_map(|line| line.split_at_checked(3)) {
            match state.as_bytes()[1] {
                b' ' => {}
                // `A` is a file that `git add -N` has announced, which no commit takes.
                b'?' | b'A' => status.untracked.push(path.to_owned()),
                b'!' => status.ignored.push(path.to_owned()),
                _ => status.unstaged.push(path.to_owned()),
            }
        }
        for list in [&mut status.unstaged, &mut status.untracked, &mut status.ignored] {
            list.sort_unstable();
            list.dedup();
        }
        status
    }
}

impl<'r> Disk<'r> {
    pub fn of(repo: &'r Repo) -> Option<Self> {
        let root = repo.work_tree()?;
        let running = repo.command(STATUS.split_whitespace()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        Some(Self { repo, root, running: Cell::new(running.ok()), status: OnceCell::new() })
    }

    fn status(&self) -> &Status {
        self.status.get_or_init(|| {
            let listing = self.running.take().and_then(|git| git.wait_with_output().ok()).map(|done| done.stdout);
            Status::new(
                &String::from_utf8_lossy(&listing.unwrap_or_default()),
                Stash::find(self.repo).unwrap_or_default(),
            )
        })
    }

    /// Where a path is on disk. It may come from a message or a file, so it must not lead out of the work tree.
    fn place(&self, path: &str) -> Option<PathBuf> {
        let is_name = |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
        let place = self.root.join(path);
        let plain = !path.is_empty() && Path::new(path).components().all(is_name) && place.symlink_metadata().is_ok();
        (plain && place.parent()?.canonicalize().ok()?.starts_with(self.root.canonicalize().ok()?)).then_some(place)
    }
}

impl Drop for Disk<'_> {
    fn drop(&mut self) {
        if let Some(mut git) = self.running.take() {
            let _ = git.kill().and_then(|()| git.wait());
        }
    }
}

/// Whether a sorted list has this path, or anything below it.
fn covers(list: &[String], path: &str) -> bool {
    let folder = format!("{path}/");
    let below = list.get(list.partition_point(|it| *it < folder));
    list.binary_search_by(|it| it.as_str().cmp(path)).is_ok() || below.is_some_and(|it| it.starts_with(&folder))
}

impl WorkTree for Disk<'_> {
    fn is_user_in_subfolder(&self) -> bool {
        // git runs a hook at the root, and tells it where the user is.
        std::env::var_os("GIT_PREFIX").is_some_and(|prefix| !prefix.is_empty())
            || !same_file::is_same_file(".", self.root).unwrap_or(false)
    }

    fn left_out(&self, path: &str) -> Option<LeftOut> {
        self.place(path)?;
        if covers(self.untracked(), path) {
            return Some(LeftOut::Untracked);
        }
        let is_ignored = |folder: &str| self.ignored().binary_search(&format!("{folder}/")).is_ok();
        (covers(self.ignored(), path) || ancestors(path).any(is_ignored)).then_some(LeftOut::Ignored)
    }

    fn unstaged(&self) -> &[String] {
        &self.status().unstaged
    }

    fn untracked(&self) -> &[String] {
        &self.status().untracked
    }

    fn ignored(&self) -> &[String] {
        &self.status().ignored
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.place(folder).filter(|it| !it.is_symlink()).and_then(|it| it.read_dir().ok());
        let names = entries.into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let mut paths: Vec<String> = names.map(|name| child(folder, &name)).collect();
        paths.sort_unstable();
        paths
    }

    fn content(&self, path: &str) -> Option<Bytes> {
        let place = self.place(path)?;
        place.symlink_metadata().ok().filter(|file| file.is_file() && file.len() <= limits::BLOB)?;
        self.status().stash.restore(path, std::fs::read(place).ok()?).map(Bytes::new)
    }
}

impl super::Reader<'_> {
    /// Lets the audit of a commit that is about to be made see the work tree.
    pub fn look_at_work_tree(&mut self) {
        self.disk = Disk::of(self.repo);
    }
}

impl Repo {
    /// The paths with work that is not staged, and if `staged_too`, with any that is not committed.
    /// The file that holds the `message` is no such work.
    pub fn left_behind(&self, staged_too: bool, message: &Path) -> Result<Vec<String>> {
        let Some(root) = self.work_tree() else { return Ok(Vec::new()) };
        let status = Status::new(&self.git(STATUS.split_whitespace())?, Stash::find(self).unwrap_or_default());
        let mut paths = [status.unstaged, status.untracked].concat();
        paths.sort_unstable();
        if staged_too {
            let staged = self.git(["diff-index", "--cached", "--name-only", "-z", "HEAD", "--"])?;
            paths.extend(staged.split_terminator('\0').map(str::to_owned));
        }
        let (root, message) = (root.canonicalize()?, message.canonicalize().unwrap_or_default());
        paths.retain(|path| root.join(path) != message);
        Ok(paths)
    }
}
