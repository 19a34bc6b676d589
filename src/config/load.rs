//! Finds the configuration of a repository.

use anyhow::{Context, Result, bail};

use super::{Config, FILE_NAME};
use crate::git::Repo;
use crate::model::{Id, limits};

impl Config {
    /// The configuration in the work tree, or in a bare repository the one at HEAD.
    pub fn of(repo: &Repo) -> Result<Self> {
        match repo.work_tree().map(|root| root.join(FILE_NAME)) {
            Some(file) if file.is_file() => Self::parse(FILE_NAME, &limits::read(&file, std::fs::File::open(&file))?),
            Some(file) if file.symlink_metadata().is_ok() => bail!("{FILE_NAME} is no regular file, and leads to none"),
            Some(_) => Ok(Self::default()),
            None => Self::committed(repo, repo.head()),
        }
    }

    /// The configuration as a commit has it; the defaults if there is no commit, or it has no such file.
    pub fn committed(repo: &Repo, commit: Option<Id>) -> Result<Self> {
        let content = commit.map(|commit| repo.file_at(commit, FILE_NAME)).transpose();
        let content = content.context("the configuration is not known; pass --config FILE")?.flatten();
        content.map_or_else(|| Ok(Self::default()), |content| Self::parse(FILE_NAME, &content))
    }
}
