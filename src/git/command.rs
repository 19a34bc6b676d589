//! Runs `git` for the few things that gix cannot do.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::Repo;

impl Repo {
    /// The output of a git command in this repository. It never fetches a missing object.
    pub fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<String> {
        output_of(&mut self.command(args))
    }

    /// The same command, not yet started.
    pub(super) fn command<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Command {
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(self.git_dir());
        if let Some(work_tree) = self.work_tree() {
            git.arg("--work-tree").arg(work_tree);
        }
        git.args(args).env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null());
        git
    }
}

/// Fails unless git accepts the repository at `root`, which another user owns, when it is started in `folder`.
///
/// Its configuration could send a token elsewhere or run a program. git reads `safe.directory` only when it finds a
/// repository by itself, which [`Repo::git`] never lets it do.
pub(super) fn vouch_for(folder: &Path, root: &Path) -> Result<()> {
    let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    output_of(Command::new("git").current_dir(folder).args(["rev-parse", "--git-dir"])).map(drop).with_context(|| {
        format!("{} belongs to another user; if you trust it, add it to git's setting safe.directory", root.display())
    })
}

fn output_of(git: &mut Command) -> Result<String> {
    let output = git.output().context("cannot run git")?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let fatal = complaint.lines().find_map(|line| line.strip_prefix("fatal: "));
        let refusal = complaint.lines().find_map(|line| line.strip_prefix(" ! "));
        bail!(
            "{}",
            fatal.or(refusal).or(complaint.lines().next()).unwrap_or("git failed").trim_start_matches("error: ")
        );
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
