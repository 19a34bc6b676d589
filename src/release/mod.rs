//! Builds the audit report of a release or a period.

mod agents;
mod approval;
mod authors;
mod change;
mod changelog;
mod exception;
mod gathering;
mod grade;
mod issues;
mod leftovers;
mod merges;
mod notes;
mod record;
pub mod report;
mod risks;
mod scope;
mod stacks;
mod trail;

use std::cell::LazyCell;
use std::sync::{LazyLock, mpsc};
use std::thread::ScopedJoinHandle;

use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::Serialize;

pub use approval::{Approval, Review};
pub use authors::{Author, Authors};
pub use change::LandedChange;
pub use changelog::Changelog;
pub use exception::{Exception, ExceptionKind};
pub use grade::{Fate, Grade};
pub use issues::Issues;
pub use leftovers::Leftovers;
pub use notes::{Grouping, Notes};
pub use record::Record;
pub use risks::{Risk, Risks, Topic};
pub use scope::{Request, Scope, ScopeKind};
pub use trail::Trail;

use crate::changelog::evidence::LogFinding;
use crate::config::Config;
use crate::engine::Auditor;
use crate::git::{Reader, spawn};
use crate::ledger::{Event, Reading, Statements};
use crate::model::review::{Arrivals, squashed_runs};
use crate::model::{Audit, Finding, Id, Summary};
use crate::rules;
use crate::terraform::Skimmed;
use gathering::{Gathered, Gathering};

/// The audit of the change log waits for that of the commits, which shows those that add no late entry and so saves
/// it work. Past this many commits they wait for it instead, so that its graph is freed before their records pile up.
const MOST_AWAITED: usize = 10_000;

/// All that a report says. It depends on the repository and the configuration only, never on the clock.
pub struct Release {
    /// `owner/name`, or the name of the folder.
    pub repository: String,
    pub scope: Scope,
    /// Newest first.
    pub commits: Vec<Record>,
    /// Their indexes, in the order of their ids.
    by_id: Vec<usize>,
    changes: change::Changes,
    /// Over the commits, the tags and the change log.
    pub summary: Summary,
    pub risks: Risks,
    /// The rules that are on by default, and that the configuration switches off.
    pub rules_off: Vec<&'static str>,
    /// The release tags that their manifest contradicts.
    pub tag_findings: Vec<LogFinding>,
    pub changelog: Option<Changelog>,
    /// Why the change log could not be read.
    pub unread_changelog: Option<String>,
    /// What a missing object or a size limit kept out of the ledger.
    pub unread_events: Vec<String>,
    /// Why the period may lack commits that landed in it, or hold others.
    pub period_doubts: Vec<String>,
    /// Whether a forge was asked who approved the changes.
    pub asked_forge: bool,
    pub statements: Statements,
    pub issues: Issues,
    pub leftovers: Leftovers,
    pub notes: Notes,
    pub authors: Authors,
    pub provenance: Provenance,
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
            (stacks::StackFolders::new(files.as_deref().unwrap_or_default(), config), repo.mailmap(scope.state))
        });
        let (landings, mut risks) = (scope.revs.landings.clone().unwrap_or_default(), Risks::default());
        let mut gathering = Gathering::new(repo, config, &landings, options.arrivals.as_ref());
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
                let squashed = squashed_runs(options.arrivals.as_ref(), audit.commit.id);
                (Reading::of(reader, files, config, &audit.commit, &audit.facts, squashed), Risk::find(reader, audit))
            };
            let summary = auditor.run_with(&mut walk, read, |audit, (reading, found)| {
                risks.add(&audit, found);
                let (folders, mailmap) = &mut *labels;
                let (record, events) = gathering.add(&audit, reading, folders, mailmap);
                each(&audit, record, &events)?;
                if gathering.gathered.records.len() == MOST_AWAITED {
                    clear = None;
                    changelog = log.take().map(joined);
                }
                Ok(true)
            })?;
            _ = clear.map(|clear| clear.send(changelog::with_late_entries(&gathering.gathered.records)));
            let changelog = changelog.or_else(|| log.map(joined)).unwrap_or(Ok(None));
            anyhow::Ok((summary, joined(search).unwrap_or_default(), changelog))
        })?;
        let Gathered { records: mut commits, mentions, traffic, statements, unread_events } = gathering.finish();
        let changes = change::Changes::group(&mut commits);
        let mut by_id = Vec::from_iter(0..commits.len());
        by_id.sort_unstable_by_key(|&at| commits[at].id);

        let unread_changelog = changelog.as_ref().err().map(|cause| repo.unread("the change log", cause));
        let changelog = changelog.unwrap_or_default().map(|log| log.besides(&commits, &mut risks));
        let tag_findings = auditor.manifest_versions(|tag| match &scope.tag {
            Some(own) if scope.kind == ScopeKind::Release => own.name == tag.name,
            _ => by_id.binary_search_by_key(&tag.commit, |&at| commits[at].id).is_ok(),
        })?;
        let of_log = changelog.iter().flat_map(|log| &log.findings);
        of_log.chain(&tag_findings).for_each(|found| summary.add_finding(&found.finding));
        let generated_added = end.as_ref().map(|end| traffic.settle(&reader, end)).unwrap_or_default();
        let on_by_default = rules::ALL.iter().filter(|rule| rule.severity.is_some()).map(|rule| rule.id);

        Ok(Self {
            repository: auditor.home.as_ref().map_or_else(|| repo.name(), |home| home.path().to_owned()),
            by_id,
            changes,
            summary,
            risks,
            rules_off: on_by_default.filter(|rule| config.is_off(rule)).collect(),
            tag_findings,
            changelog,
            unread_changelog,
            unread_events,
            period_doubts: scope.doubts(repo)?,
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

    /// The index of a commit in [`Self::commits`].
    pub fn index(&self, id: Id) -> Option<usize> {
        self.by_id.binary_search_by_key(&id, |&at| self.commits[at].id).ok().map(|found| self.by_id[found])
    }

    /// The findings on the tags and the change log, which belong to no change.
    pub fn own_findings(&self) -> impl Iterator<Item = &LogFinding> {
        self.tag_findings.iter().chain(self.changelog.iter().flat_map(|log| &log.findings))
    }

    /// The findings of one fate, each once however many commits share it or its cause.
    pub fn findings(&self, fate: Fate) -> impl Iterator<Item = &Finding> {
        let all = self.commits.iter().flat_map(|it| &it.findings).chain(self.own_findings().map(|it| &it.finding));
        all.filter(move |finding| Fate::of(finding) == fate && !is_repeated(finding))
    }

    /// The events with their commits, newest first, but for those on issues.
    pub fn events(&self) -> impl Iterator<Item = (&Record, &Event)> {
        self.commits.iter().flat_map(|record| record.detail().events.iter().map(move |event| (record, event)))
    }

    /// What was left unchecked outside the commits' audits: the period, the change log, the ledger, the tree at the end.
    pub fn unchecked(&self) -> impl Iterator<Item = &String> {
        let of_log = self.changelog.iter().flat_map(|log| &log.unchecked).chain(&self.unread_changelog);
        self.period_doubts.iter().chain(of_log).chain(&self.unread_events).chain(&self.leftovers.unchecked)
    }
}

/// Whether a later commit has the same finding, or one with the same cause.
fn is_repeated(finding: &Finding) -> bool {
    finding.duplicate_of.or(finding.same_cause_as).is_some()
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
