//! What other programs call: the facts of a message, and the audits of a repository's commits.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::Result;

use crate::config::{Config, FILE_NAME};
use crate::engine::Auditor;
use crate::git::{Repo, Revs};
use crate::model::{Audit, Commit, Facts, Summary};

/// The facts that a commit message states, as `git-audit facts --message` finds them with no configuration.
///
/// Text that states nothing is no error: the lists are then empty.
///
/// # Errors
///
/// The message is longer than [`limits::MESSAGE`](crate::model::limits::MESSAGE).
pub fn facts(message: &str) -> Result<Facts> {
    crate::message::facts(&Commit::decode(message.as_bytes(), None), &[])
}

/// A git repository, with the configuration to audit it under. Nothing here writes to it or uses the network.
pub struct Repository {
    repo: Repo,
    config: Config,
}

impl Repository {
    /// Opens the repository that holds `folder`, and reads its `.git-audit.toml` if it has one.
    ///
    /// As in git, `GIT_DIR` in the environment comes before `folder`.
    ///
    /// # Errors
    ///
    /// There is no repository there, or its configuration is not valid.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let repo = Repo::discover(folder)?;
        Ok(Self { config: Config::of(&repo)?, repo })
    }

    /// The same, under `config` in place of the repository's own file, which the audited commits may have changed.
    ///
    /// `config` is the text of a `.git-audit.toml`; an empty one gives the defaults.
    ///
    /// # Errors
    ///
    /// There is no repository there, or `config` is not valid.
    pub fn open_with_config(folder: impl AsRef<Path>, config: &str) -> Result<Self> {
        Ok(Self { repo: Repo::discover(folder)?, config: Config::parse(FILE_NAME, config.as_bytes())? })
    }

    /// Audits the commits that `revs` selects, as `git-audit check` does, with a thread for each processor.
    ///
    /// `revs` are revisions and ranges as `git log` takes them, such as `main..HEAD` or `HEAD^!`; none means `HEAD`.
    /// `each` gets the audits as they are ready, newest commit first, and can end the run.
    ///
    /// # Errors
    ///
    /// A revision does not resolve, or the configuration names an unknown rule. A history that a shallow clone
    /// cuts short is no error: it is audited as far as it goes, and [`Summary::incomplete`] says so.
    pub fn audit(&self, revs: &[&str], mut each: impl FnMut(Audit) -> ControlFlow<()>) -> Result<Summary> {
        let revs = Revs { specs: revs.iter().map(|&rev| rev.to_owned()).collect(), ..Revs::default() };
        let auditor = Auditor::new(&self.repo, self.config.clone())?;
        auditor.run(&mut self.repo.walk(&revs)?, |audit| Ok(each(audit).is_continue()))
    }
}
