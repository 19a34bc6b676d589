//! The options that choose issue trackers, for `sync`, `check` and `release`.

use anyhow::Result;

use super::tell;
use crate::audit::Auditor;
use crate::model::{Id, Severity};
use crate::repo::{Repo, Walk};
use crate::tracker::{Branch, Kind, Selection, Trackers};

#[derive(clap::Args)]
#[group(id = "trackers")]
#[command(next_help_heading = "Tracker options")]
pub struct TrackerOptions {
    /// Use only this tracker; repeat it for two [default: found from the remote and .beads]
    #[arg(long, value_name = "KIND", value_delimiter = ',', ignore_case = true)]
    tracker: Vec<Kind>,
    /// The tracker's server, which is then sent the token in GITEA_TOKEN, GITHUB_TOKEN, GITLAB_TOKEN or JIRA_TOKEN
    #[arg(long)]
    url: Option<String>,
    /// OWNER/NAME on a forge, or Jira project keys between commas [default: the remote's]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// The branch whose commits close issues [default: the remote's default branch, else the current one]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
}

impl TrackerOptions {
    pub fn locate<'r>(&self, repo: &'r Repo, transition: Option<String>) -> Result<(Trackers<'r>, Branch)> {
        let selection =
            Selection { kinds: self.tracker.clone(), url: self.url.clone(), project: self.project.clone(), transition };
        let branch = Branch::find(repo, self.branch.as_deref())?;
        Ok((Trackers::locate(repo, &selection)?, branch))
    }
}

/// The options by which a command that is otherwise offline reads the trackers.
#[derive(clap::Args)]
#[group(id = "reading")]
#[command(next_help_heading = "Tracker options")]
pub struct Reading {
    /// Check issue references against the tracker, over the network. The options below imply it
    #[arg(long)]
    read_tracker: bool,
    #[command(flatten)]
    options: TrackerOptions,
}

impl Reading {
    /// If asked to, has the auditor add what the trackers say about the commits of `walk`.
    /// The history of `shipped` counts as the closing branch does.
    pub fn inform<'r>(
        &self,
        auditor: &mut Auditor<'r>,
        repo: &'r Repo,
        walk: impl FnOnce() -> Result<Walk<'r>>,
        shipped: Option<Id>,
    ) -> Result<()> {
        let TrackerOptions { tracker, url, project, branch } = &self.options;
        if !self.read_tracker && tracker.is_empty() && url.is_none() && project.is_none() && branch.is_none() {
            return Ok(());
        }
        let (trackers, mut branch) = self.options.locate(repo, None)?;
        branch.tips.extend(shipped);
        let verification = trackers.verify(&mut walk()?, &branch, &auditor.config().issues.prefixes)?;
        verification.notices.iter().for_each(|notice| tell(Severity::Note, notice));
        auditor.outside = verification.reports;
        Ok(())
    }
}
