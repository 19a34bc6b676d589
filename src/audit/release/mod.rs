//! Builds the audit report of a release or a period.

mod agents;
mod areas;
mod authors;
mod changelog;
mod issues;
mod ledger;
mod leftovers;
mod notes;
mod record;
mod scope;

use std::cmp::Reverse;

use anyhow::Result;
use serde::Serialize;

pub use areas::ROOT;
pub use authors::Authors;
pub use changelog::Changelog;
pub use issues::{Issue, Issues};
pub use ledger::{Checked, Entry, Ledger, Stack};
pub use leftovers::Leftovers;
pub use notes::{Grouping, Note, Notes};
pub use record::{Fate, Record, Standing};
pub use scope::{Kind, Request, Scope};

use super::Auditor;
use super::changelog::LogFinding;
use crate::config::Config;
use crate::model::{Commit, Finding, Summary};
use crate::repo::Remote;
use crate::rules;

/// The families whose findings lead their severity: what a message hides matters more than what it gets wrong.
const URGENT: [&str; 5] = ["undisclosed", "generated", "plan", "imports", "files"];

/// All that a report says. It depends on the repository and the configuration only, never on the clock.
pub struct Release {
    pub scope: Scope,
    /// Newest first.
    pub commits: Vec<Record>,
    /// Over the commits and the change log.
    pub summary: Summary,
    pub changelog: Option<Changelog>,
    /// Whether the areas of the commits are Terraform stacks, not top-level folders.
    pub has_stacks: bool,
    pub ledger: Ledger,
    pub issues: Issues,
    pub leftovers: Leftovers,
    pub notes: Notes,
    pub authors: Authors,
    pub provenance: Provenance,
}

/// Where a finding is.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Commit(&'a Record),
    /// In the change log, once for each entry that it concerns.
    Log(&'a [LogFinding]),
}

/// What, besides the commits, decides the content of a report.
#[derive(Serialize)]
pub struct Provenance {
    pub version: &'static str,
    /// The name of the configuration file; `None` for the defaults.
    pub config: Option<String>,
    /// The SHA-256 of its text, which is empty for the defaults.
    pub config_sha256: String,
}

impl Release {
    /// Audits the commits of `scope`, and tells `progress` of each. `home` is where the repository is published.
    pub fn audit(
        auditor: &Auditor<'_>,
        scope: Scope,
        home: Option<&Remote>,
        grouping: Option<Grouping>,
        jobs: usize,
        mut progress: impl FnMut(&Commit),
    ) -> Result<Self> {
        let (repo, config) = (auditor.repo, auditor.config());
        let reader = repo.reader();
        let end = scope.state.map(|state| reader.read_commit(state)).transpose()?;
        let mut areas = areas::Areas::new(&reader, end.as_ref().map(|end| end.tree), config);
        let mut traffic = leftovers::Traffic::default();
        let (mailmap, mut commits) = (repo.mailmap(scope.state), Vec::new());
        let mut walk = repo.walk(&scope.revs)?;
        let (summary, leftovers) = std::thread::scope(|threads| {
            let search = || end.as_ref().map(|end| Leftovers::in_tree(&repo.reader(), end, config)).unwrap_or_default();
            let search = std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(threads, search)?;
            let summary = auditor.run(&mut walk, jobs, |audit| {
                progress(&audit.commit);
                traffic.follow(&audit);
                commits.push(Record::new(audit, &mut areas, &mailmap));
                Ok(true)
            })?;
            anyhow::Ok((summary, search.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
        })?;
        let generated_added = end.map(|end| traffic.settle(&reader, &end)).unwrap_or_default();
        record::cancel_reverts(repo, &mut commits);
        Ok(Self {
            summary,
            changelog: None,
            has_stacks: areas.are_stacks(),
            ledger: Ledger::of(&commits, areas.are_stacks()),
            issues: Issues::of(&commits, home),
            leftovers: Leftovers { generated_added, ..leftovers },
            notes: Notes::of(&commits, grouping),
            authors: Authors::of(&commits),
            provenance: Provenance::of(config),
            scope,
            commits,
        })
    }

    /// The findings of one fate, each once however many twins share it: by severity, urgency and age.
    pub fn findings(&self, fate: Fate) -> Vec<(Origin<'_>, &Finding)> {
        let of_commits = self.commits.iter().flat_map(|r| r.findings.iter().map(move |f| (Origin::Commit(r), f)));
        let same = |a: &LogFinding, b: &LogFinding| (a.commit, &a.finding.message) == (b.commit, &b.finding.message);
        let of_log = self.changelog.iter().flat_map(|log| log.findings.chunk_by(same));
        let all = of_commits.chain(of_log.map(|entries| (Origin::Log(entries), &entries[0].finding)));
        let mut found: Vec<_> = all.filter(|(_, f)| Fate::of(f) == fate && f.twin_of.is_none()).collect();
        found.dedup_by(|a, b| match (a.0, b.0) {
            (Origin::Commit(one), Origin::Commit(other)) => one.id() == other.id() && a.1.message == b.1.message,
            _ => false,
        });
        let urgency = |finding: &Finding| URGENT.iter().position(|family| rules::names(family, finding.rule));
        found.sort_by_key(|(_, finding)| (Reverse(finding.raised_as()), urgency(finding).unwrap_or(URGENT.len())));
        found
    }

    /// What was left unchecked outside the commits: in the change log, and in the tree at the end.
    pub fn unchecked(&self) -> impl Iterator<Item = &String> {
        self.changelog.iter().flat_map(|log| &log.unchecked).chain(&self.leftovers.unchecked)
    }
}

impl Provenance {
    fn of(config: &Config) -> Self {
        let name = std::path::Path::new(&config.source.name).file_name();
        Self {
            version: env!("CARGO_PKG_VERSION"),
            config: name.map(|name| name.to_string_lossy().into_owned()),
            config_sha256: crate::model::sha256(&config.source.text),
        }
    }
}
