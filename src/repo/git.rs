//! Runs `git` for the few things that gix cannot do.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::Repo;

impl Repo {
    /// The output of a git command in this repository. It never fetches a missing object.
    pub fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<String> {
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(self.git_dir());
        if let Some(work_tree) = self.work_tree() {
            git.arg("--work-tree").arg(work_tree);
        }
        let output =
            git.args(args).env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null()).output().context("cannot run git")?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            let fatal = complaint.lines().find_map(|line| line.strip_prefix("fatal: "));
            bail!("{}", fatal.or(complaint.lines().next()).unwrap_or("git failed").trim_start_matches("error: "));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
