//! The options that choose issue trackers, for `sync`, `check` and `release`.

use std::cell::Cell;

use anyhow::Result;

use super::check::Missing;
use super::tell;
use crate::engine::Auditor;
use crate::git::{Repo, Walk};
use crate::model::review::Arrivals;
use crate::model::{Id, Severity};
use crate::tracker::{Branch, Selection, TrackerKind, Trackers};

#[derive(clap::Args)]
#[group(id = "trackers")]
#[command(next_help_heading = "Tracker options")]
pub struct TrackerOptions {
    /// Use only this tracker; repeat it for two [default: found from the remote and .beads]
    #[arg(long, value_name = "KIND", value_delimiter = ',', ignore_case = true)]
    tracker: Vec<TrackerKind>,
    /// The tracker's server, which is then sent the token in GITEA_TOKEN, GITHUB_TOKEN, GITLAB_TOKEN or JIRA_TOKEN
    #[arg(long)]
    url: Option<String>,
    /// OWNER/NAME on a forge, or Jira project keys between commas [default: the remote's]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// The branch whose commits close issues [default: the remote's default branch]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
}

impl TrackerOptions {
    /// The trackers, and the closing branch if the user names one.
    pub fn locate<'r>(&self, repo: &'r Repo, transition: Option<String>) -> Result<(Trackers<'r>, Option<Branch>)> {
        let selection =
            Selection { kinds: self.tracker.clone(), url: self.url.clone(), project: self.project.clone(), transition };
        let branch = Branch::named(repo, self.branch.as_deref())?;
        Ok((Trackers::locate(repo, &selection)?, branch))
    }
}

/// The options by which a command that is otherwise offline reads the trackers.
#[derive(clap::Args)]
#[group(id = "reading")]
#[command(next_help_heading = "Tracker options")]
pub struct Reading {
    /// Ask the tracker about issues, and the forge about pull requests, over the network. The options below imply it
    #[arg(long)]
    read_tracker: bool,
    #[command(flatten)]
    options: TrackerOptions,
    /// Whether a tracker was asked and did not answer.
    #[arg(skip)]
    pub failed: Cell<bool>,
}

impl Reading {
    /// Whether the trackers are to be read. Any of the options asks for that.
    pub fn is_asked(&self) -> bool {
        !self.options().is_empty()
    }

    /// If asked to, has the auditor add what the trackers say about the commits of `walk`.
    /// The history of `shipped` counts as the closing branch does.
    pub fn inform<'r>(
        &self,
        auditor: &mut Auditor<'r>,
        repo: &'r Repo,
        walk: impl FnOnce() -> Result<Walk<'r>>,
        shipped: Option<Id>,
    ) -> Result<()> {
        if !self.is_asked() {
            return Ok(());
        }
        let (trackers, named) = self.options.locate(repo, None)?;
        let mut branch = named.map_or_else(|| Branch::default_of(repo), Ok).unwrap_or_else(|unknown| {
            tell(Severity::Note, &format!("{unknown:#}"));
            Branch::default()
        });
        branch.tips.extend(shipped);
        let verification = trackers.verify(&mut walk()?, &branch, auditor.config())?;
        verification.notices.iter().for_each(|notice| tell(Severity::Note, notice));
        self.failed.update(|failed| failed || verification.failed);
        auditor.tracked = verification.references;
        Ok(())
    }

    /// If asked to, and if there is a forge, how the commits of `walk` came into the history of `tip`.
    pub fn arrivals<'r>(
        &self,
        repo: &'r Repo,
        walk: impl FnOnce() -> Result<Walk<'r>>,
        tip: Id,
        prefixes: &[String],
    ) -> Result<Option<Arrivals>> {
        if !self.is_asked() {
            return Ok(None);
        }
        let (trackers, _) = self.options.locate(repo, None)?;
        let Some(answer) = trackers.arrivals(&walk()?.collect::<Vec<_>>(), tip, prefixes) else { return Ok(None) };
        self.failed.update(|failed| failed || answer.failure.is_some());
        answer.failure.inspect(|notice| tell(Severity::Note, notice));
        Ok(Some(answer.arrivals))
    }

    /// Treats what the trackers did not answer as `missing` treats missing objects.
    pub fn add_to(&self, missing: Missing) -> Missing {
        Missing { tracker_failed: self.failed.get(), ..missing }
    }

    /// The flags that were given. An address that holds a password is refused before any report is made.
    pub fn options(&self) -> Vec<String> {
        let TrackerOptions { tracker, url, project, branch } = &self.options;
        let kinds = tracker.iter().map(|kind| format!("--tracker={kind}"));
        let url = url.as_deref().and_then(|url| url.split(['?', '#']).next());
        let named = [("url", url), ("project", project.as_deref()), ("branch", branch.as_deref())];
        let named = named.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)));
        self.read_tracker.then(|| "--read-tracker".to_owned()).into_iter().chain(kinds).chain(named).collect()
    }
}
