//! What the work tree holds beside the index. git is asked, since filters, line ends and ignore rules are its own.

use std::cell::OnceCell;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use super::Repo;
use crate::model::{Bytes, LeftOut, WorkTree, limits};

/// The work tree of a commit that is about to be made. Nothing is read until a rule asks.
pub(super) struct Disk<'r> {
    repo: &'r Repo,
    root: &'r Path,
    unstaged: OnceCell<Vec<String>>,
    untracked: OnceCell<Vec<String>>,
}

impl<'r> Disk<'r> {
    pub fn of(repo: &'r Repo) -> Option<Self> {
        Some(Self { repo, root: repo.work_tree()?, unstaged: OnceCell::new(), untracked: OnceCell::new() })
    }

    fn list(&self, options: &[&str], within: &str) -> Vec<String> {
        self.repo.list_files(options, within).unwrap_or_default()
    }

    /// Where a path is on disk. It may come from a message or a file, so it must not lead out of the work tree.
    fn place(&self, path: &str) -> Option<PathBuf> {
        let is_name = |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
        let place = self.root.join(path);
        let plain = !path.is_empty() && Path::new(path).components().all(is_name) && place.symlink_metadata().is_ok();
        (plain && place.parent()?.canonicalize().ok()?.starts_with(self.root.canonicalize().ok()?)).then_some(place)
    }
}

impl WorkTree for Disk<'_> {
    fn is_user_in_subfolder(&self) -> bool {
        // git runs a hook at the root, and tells it where the user is.
        std::env::var_os("GIT_PREFIX").is_some_and(|prefix| !prefix.is_empty())
            || !same_file::is_same_file(".", self.root).unwrap_or(false)
    }

    fn left_out(&self, path: &str) -> Option<LeftOut> {
        self.place(path)?;
        let holds = |options: &[&str]| !self.list(options, path).is_empty();
        if holds(&["--others", "--exclude-standard"]) {
            return Some(LeftOut::Untracked);
        }
        holds(&["--others", "--exclude-standard", "--ignored"]).then_some(LeftOut::Ignored)
    }

    fn unstaged(&self) -> &[String] {
        self.unstaged.get_or_init(|| self.list(&["--modified"], ""))
    }

    fn untracked(&self) -> &[String] {
        self.untracked.get_or_init(|| self.list(&["--others", "--exclude-standard"], ""))
    }

    fn content(&self, path: &str) -> Option<Bytes> {
        let place = self.place(path)?;
        place.symlink_metadata().ok().filter(|file| file.is_file() && file.len() <= limits::BLOB)?;
        std::fs::read(place).ok().map(Bytes::new)
    }
}

impl Repo {
    /// The paths under `within` that `git ls-files` gives with these options, sorted.
    fn list_files(&self, options: &[&str], within: &str) -> Result<Vec<String>> {
        let within = format!(":(top,literal){within}");
        let listing = self.git([&["ls-files", "-z", "--full-name"], options, &["--", &within]].concat())?;
        let mut paths: Vec<String> = listing.split_terminator('\0').map(str::to_owned).collect();
        paths.sort_unstable();
        paths.dedup();
        Ok(paths)
    }

    /// The paths with work that is not staged, and if `staged_too`, with any that is not committed.
    /// The file that holds the `message` is no such work.
    pub fn left_behind(&self, staged_too: bool, message: &Path) -> Result<Vec<String>> {
        let Some(root) = self.work_tree() else { return Ok(Vec::new()) };
        let mut paths = self.list_files(&["--modified", "--others", "--exclude-standard"], "")?;
        if staged_too {
            let staged = self.git(["diff-index", "--cached", "--name-only", "-z", "HEAD", "--"])?;
            paths.extend(staged.split_terminator('\0').map(str::to_owned));
        }
        let (root, message) = (root.canonicalize()?, message.canonicalize().unwrap_or_default());
        paths.retain(|path| root.join(path) != message);
        Ok(paths)
    }
}
