//! Builds the audit report of a release or a period.

mod agents;
mod approval;
mod areas;
mod authors;
mod change;
mod changelog;
mod fault;
mod gathering;
mod grade;
mod issues;
mod leftovers;
mod notes;
mod record;
pub mod report;
mod scope;

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::sync::{LazyLock, mpsc};
use std::thread::ScopedJoinHandle;

use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::Serialize;

pub use approval::{Approval, Review};
pub use authors::{Author, Authors};
pub use change::Change;
pub use changelog::Changelog;
pub use fault::Fault;
pub use gathering::Doubts;
pub use grade::{Fate, Grade};
pub use issues::{Issue, Issues};
pub use leftovers::Leftovers;
pub use notes::{Grouping, Note, Notes};
pub use record::Record;
pub use scope::{Kind, Request, Scope};

use crate::changelog::evidence::LogFinding;
use crate::config::Config;
use crate::engine::Auditor;
use crate::git::{Reader, spawn};
use crate::ledger::{Event, Reading, Statements};
use crate::model::review::Arrivals;
use crate::model::{Audit, Id, Summary};
use crate::rules;
use crate::terraform::Skimmed;

/// The families whose findings lead their severity: what a message hides matters more than what it gets wrong.
const URGENT: [&str; 5] = ["undisclosed", "generated", "plan", "imports", "files"];

/// The audit of the change log saves work by waiting for that of the commits, which shows those that add no late entry.
/// After this many commits they wait for it instead, so that its graph is freed before their records pile up.
const MOST_AWAITED: usize = 10_000;

/// All that a report says. It depends on the repository and the configuration only, never on the clock.
pub struct Release {
    pub scope: Scope,
    /// Newest first.
    pub commits: Vec<Record>,
    /// Their places, in the order of their ids.
    by_id: Vec<usize>,
    pub doubts: Doubts,
    /// Over the commits and the change log.
    pub summary: Summary,
    pub changelog: Option<Changelog>,
    /// Why there is no audit of the change log, where that is not for want of one.
    pub unread_changelog: Option<String>,
    /// What a missing object or a size limit kept out of the ledger.
    pub unread_events: Vec<String>,
    /// Whether the areas of the commits are Terraform stacks, not top-level folders.
    pub has_stacks: bool,
    /// Whether a forge was asked who approved the changes.
    pub asked_forge: bool,
    pub statements: Statements,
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
    Log(&'a LogFinding),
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

/// How to make a report.
pub struct Options {
    pub grouping: Option<Grouping>,
    /// Whether the change log is audited too.
    pub changelog: bool,
    /// How the commits reached their branch, where a forge was asked.
    pub arrivals: Option<Arrivals>,
}

impl Release {
    /// Audits the commits of `scope`, and shows `each` the audit, the record and all the events of each, of which only
    /// the record is kept. Meanwhile, other threads search the tree at the end and audit the change log.
    pub fn audit(
        auditor: &Auditor<'_>,
        scope: Scope,
        options: &Options,
        mut each: impl FnMut(&Audit, &Record, &[Event]) -> Result<()>,
    ) -> Result<Self> {
        let (repo, config, reader) = (auditor.repo, auditor.config(), auditor.repo.reader());
        let end = scope.state.map(|state| reader.commit(state)).transpose()?;
        let files =
            LazyLock::new(|| end.as_ref().map_or(Ok(Vec::new()), |end| repo.reader().find(end.tree, &|_| true)));
        let mut labels = LazyCell::new(|| {
            (areas::Areas::new(files.as_deref().unwrap_or_default(), config), repo.mailmap(scope.state))
        });
        let mut gathering = gathering::Gathering::new(repo, config, options.arrivals.as_ref());
        let (mut summary, leftovers, changelog) = std::thread::scope(|threads| {
            let search = spawn(threads, || Some(Leftovers::in_tree(&repo.reader(), end.as_ref()?, &files, config)))?;
            let (mut walk, (clear, cleared)) = (repo.walk(&scope.revs)?, mpsc::channel::<FxHashSet<Id>>());
            let log = || {
                let cleared = LazyCell::new(move || cleared.recv().ok());
                Changelog::audit(auditor, &scope, |id| cleared.as_ref().is_some_and(|late| !late.contains(&id)))
            };
            let mut log = options.changelog.then(|| spawn(threads, log)).transpose()?;
            let (mut clear, mut changelog) = (Some(clear), None);

            let read = |reader: &Reader<'_>, files: &Skimmed, audit: &Audit| {
                Reading::of(reader, files, config, &audit.commit, &audit.facts)
            };
            let summary = auditor.run_with(&mut walk, read, |mut audit, reading| {
                gathering.follow_reverts(&mut audit);
                let (areas, mailmap) = &mut *labels;
                let (record, events) = gathering.add(&audit, reading, areas, mailmap);
                each(&audit, record, &events)?;
                if gathering.records.len() == MOST_AWAITED {
                    clear = None;
                    changelog = log.take().map(joined);
                }
                Ok(true)
            })?;
            _ = clear.map(|clear| clear.send(changelog::with_late_entries(&gathering.records)));
            let changelog = changelog.or_else(|| log.map(joined)).unwrap_or(Ok(None));
            anyhow::Ok((summary, joined(search).unwrap_or_default(), changelog))
        })?;
        gathering.cancel_reverts();
        let gathering::Gathering { records: commits, mentions, doubts, traffic, unread_events, statements, .. } =
            gathering;
        let mut by_id = Vec::from_iter(0..commits.len());
        by_id.sort_unstable_by_key(|&at| commits[at].id);
        let unread_changelog = changelog.as_ref().err().map(|cause| repo.unread("the change log", cause));
        let changelog = changelog.unwrap_or_default().map(|log| log.besides(&commits));
        changelog.iter().flat_map(|log| &log.findings).for_each(|found| summary.add_finding(&found.finding));
        let generated_added = end.as_ref().map(|end| traffic.settle(&reader, end)).unwrap_or_default();
        let has_stacks = labels.0.are_stacks();

        Ok(Self {
            by_id,
            doubts,
            summary,
            changelog,
            unread_changelog,
            unread_events,
            has_stacks,
            asked_forge: options.arrivals.is_some(),
            statements,
            issues: Issues::of(&commits, mentions, auditor.home.as_ref()),
            leftovers: Leftovers { generated_added, ..leftovers },
            notes: Notes::of(&commits, options.grouping),
            authors: Authors::of(&commits),
            provenance: Provenance::of(config),
            scope,
            commits,
        })
    }

    /// Where a commit is among [`Self::commits`].
    pub fn place(&self, id: Id) -> Option<usize> {
        self.by_id.binary_search_by_key(&id, |&at| self.commits[at].id).ok().map(|found| self.by_id[found])
    }

    /// The findings of one fate, each once however many commits share it or its cause: by severity, urgency and age.
    pub fn findings(&self, fate: Fate) -> Vec<(Origin<'_>, &Fault)> {
        let of_commits = self.commits.iter().flat_map(|r| r.findings.iter().map(move |f| (Origin::Commit(r), f)));
        let of_log = self.changelog.iter().flat_map(Changelog::faults);
        let all = of_commits.chain(of_log.map(|(found, fault)| (Origin::Log(found), fault)));
        let mut found: Vec<_> =
            all.filter(|(_, f)| f.fate == fate && f.duplicate_of.or(f.same_cause_as).is_none()).collect();
        found.dedup_by(|a, b| match (a.0, b.0) {
            (Origin::Commit(one), Origin::Commit(other)) => one.id == other.id && a.1.message == b.1.message,
            _ => false,
        });
        let urgency = |finding: &Fault| URGENT.iter().position(|family| rules::names(family, finding.rule));
        found.sort_by_key(|(_, finding)| (Reverse(finding.severity), urgency(finding).unwrap_or(URGENT.len())));
        found
    }

    /// The events with their commits, newest first, but for those on issues.
    pub fn events(&self) -> impl Iterator<Item = (&Record, &Event)> {
        self.commits.iter().flat_map(|record| record.detail().events.iter().map(move |event| (record, event)))
    }

    pub fn count_events(&self, test: impl Fn(&Event) -> bool) -> usize {
        self.events().filter(|(_, event)| test(event)).count()
    }

    /// What was left unchecked outside the commits' audits: in the change log, in the ledger, and in the tree at the end.
    pub fn unchecked(&self) -> impl Iterator<Item = &String> {
        let of_log = self.changelog.iter().flat_map(|log| &log.unchecked).chain(&self.unread_changelog);
        of_log.chain(&self.unread_events).chain(&self.leftovers.unchecked)
    }
}

fn joined<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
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
