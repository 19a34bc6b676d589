//! The global options, and the repository, configuration and files that they lead to.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::destination::protect;
use crate::config::{Config, FILE_NAME};
use crate::git::Repo;
use crate::model::{Id, limits};
use crate::runs::SavedPlan;

/// The options that every command takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Context {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    folder: Option<PathBuf>,
    /// Read the configuration from FILE, not from .git-audit.toml
    #[arg(long, value_name = "FILE", global = true)]
    pub config: Option<PathBuf>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", global = true, default_value = "auto", ignore_case = true)]
    color: clap::ColorChoice,
    /// Threads to use [default: one for each processor]
    #[arg(long, short, value_name = "N", global = true, value_parser = jobs)]
    jobs: Option<NonZeroUsize>,
}

fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a number from 1 up")
}

impl Context {
    /// Applies `--color` and `-C`.
    pub fn enter(&self) -> Result<()> {
        match self.color {
            clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
            clap::ColorChoice::Auto => {}
        }
        let enter = |folder: &PathBuf| {
            std::env::set_current_dir(folder).with_context(|| format!("cannot enter {}", folder.display()))
        };
        self.folder.iter().try_for_each(enter)
    }

    pub fn repo(&self) -> Result<Repo> {
        let repo = Repo::discover(".")?.with_jobs(self.jobs);
        repo.data().into_iter().for_each(protect);
        let settings = [FILE_NAME, ".mailmap", ".beads"].into_iter();
        settings.filter_map(|name| Some(repo.work_tree()?.join(name))).for_each(protect);
        Ok(repo)
    }

    /// The repository as a push carries it, with no regard for `git replace`.
    pub fn repo_as_stored(&self) -> Result<Repo> {
        Ok(Repo::discover_as_stored(".")?.with_jobs(self.jobs))
    }

    /// `--config`, or else the file in the work tree, or in a bare repository the one at HEAD.
    pub fn config(&self, repo: Option<&Repo>) -> Result<Config> {
        match &self.config {
            Some(file) => Config::parse(&file.display().to_string(), &read(file)?),
            None => repo.map_or_else(|| Ok(Config::default()), Config::of),
        }
    }

    /// `--config`, or else the file as a trusted commit has it.
    pub fn config_at(&self, repo: &Repo, commit: Option<Id>) -> Result<Config> {
        if self.config.is_some() { self.config(None) } else { Config::committed(repo, commit) }
    }
}

/// The content of a file that the user names; `-` is standard input.
pub fn read(file: &Path) -> Result<Vec<u8>> {
    if file == Path::new("-") {
        protect("/dev/stdin");
        return limits::read(file, Ok(std::io::stdin()));
    }
    protect(file);
    limits::read(file, std::fs::File::open(file))
}

/// The saved plans that `--plan` names, each as `FILE` or `STACK=FILE`.
pub fn read_plans(values: &[PathBuf]) -> Result<Vec<SavedPlan>> {
    let mut all = Vec::new();
    for value in values.iter().filter(|value| !value.as_os_str().is_empty()) {
        let pair = value.to_str().and_then(|value| value.split_once('=')).filter(|_| !value.exists());
        let (stack, file) = pair.map_or((None, value.as_path()), |(stack, file)| (Some(stack), Path::new(file)));
        let name = file.display().to_string();
        let plans = SavedPlan::parse(&name, &read(file)?).with_context(|| format!("cannot use {name} as a plan"))?;
        all.extend(plans.into_iter().map(|plan| plan.under(stack)));
    }
    Ok(all)
}
