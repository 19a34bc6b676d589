//! Runs the rules on commits, applies waivers, and links findings across a range.

pub mod changelog;
mod issue_key;
mod links;
pub mod release;
pub mod survey;
pub mod tags;
mod twins;
mod waivers;

use anyhow::Result;

use crate::config::Config;
use crate::model::{Audit, Commit, Evidence, Finding, Id, Severity, Summary};
use crate::repo::{Reader, Remote, Repo, Snapshot, Walk};
use crate::rules::{self, Case, Memo, Report, Rule};
use crate::terraform::SavedPlan;

pub use waivers::TRAILER as WAIVER_TRAILER;

/// Audits the commits of one repository under one configuration.
pub struct Auditor<'r> {
    repo: &'r Repo,
    config: Config,
    rules: Vec<&'static Rule>,
    baseline: waivers::Baseline,
    /// The real plan, to check plan counts and imports against.
    pub plan: Option<SavedPlan>,
    /// Where the repository is published, if that is not its remote.
    pub home: Option<Remote>,
    /// What the issue trackers say, by commit.
    pub outside: rustc_hash::FxHashMap<Id, Report>,
}

impl<'r> Auditor<'r> {
    /// Fails if the configuration names an unknown rule or baseline.
    pub fn new(repo: &'r Repo, config: Config) -> Result<Self> {
        for name in config.rules.keys().chain(config.waivers.iter().flat_map(|waiver| &waiver.rules)) {
            rules::lookup(name.get_ref()).map_err(|problem| config.source.error(name.span().start, &problem))?;
        }
        let runs = |rule: &&Rule| rule.severity.is_some() || config.level(rule.id).and_then(|l| l.severity()).is_some();
        let rules = rules::ALL.iter().copied().filter(runs).collect();
        Ok(Self {
            repo,
            baseline: waivers::Baseline::new(repo, &config)?,
            config,
            rules,
            plan: None,
            home: None,
            outside: Default::default(),
        })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Audits one commit, made or about to be made.
    pub fn audit(&self, reader: &Reader<'_>, commit: Commit) -> Audit {
        self.audit_with(reader, &Memo::default(), commit)
    }

    /// Audits the commits of a walk in parallel. `sink` gets the audits in the walk's order,
    /// each linked to the later commits that mend, revert or repeat it, and ends the run by returning false.
    pub fn run(&self, walk: &mut Walk<'_>, mut sink: impl FnMut(Audit) -> Result<bool>) -> Result<Summary> {
        let (mut summary, mut links) =
            (Summary::default(), links::Links::new(self.home.clone().or_else(|| self.repo.remote())));
        let work = |reader: &Reader<'_>, memo: &Memo, commit: &Commit| self.audit_with(reader, memo, commit.clone());
        self.repo.map_commits(walk, work, |mut audit| {
            for finding in links.link(&mut audit) {
                self.add_finding(&mut audit, finding);
            }
            summary.add(&audit);
            sink(audit)
        })?;
        summary.incomplete = walk.incomplete().map(str::to_owned);
        Ok(summary)
    }

    /// Adds a finding to an audit, at its configured severity and with any waiver.
    pub fn add_finding(&self, audit: &mut Audit, mut finding: Finding) {
        if let Some(level) = self.config.level(finding.rule) {
            let Some(severity) = level.severity() else { return };
            let by_default = rules::ALL.iter().find(|rule| rule.id == finding.rule).and_then(|rule| rule.severity);
            if finding.severity != Severity::Note || by_default == Some(Severity::Note) {
                finding.severity = severity;
            }
        }
        if !audit.skipped {
            self.waive(audit, &mut finding);
            audit.findings.push(finding);
        }
    }

    fn audit_with(&self, reader: &Reader<'_>, memo: &Memo, commit: Commit) -> Audit {
        let skipped = self.config.skip.covers(&commit);
        let (evidence, mut report) = (Snapshot::new(reader, &commit), Report::default());
        let facts = crate::parse::facts(&commit.message, &self.config.issues.prefixes);
        let facts = facts.map_err(|refusal| evidence.left_unchecked(refusal.to_string())).ok();
        if let Some(facts) = facts.as_ref().filter(|_| !skipped) {
            let case = Case::new(&commit, facts, &evidence, &self.config, self.plan.as_ref(), memo);
            for rule in &self.rules {
                report.rule = rule.id;
                rule.check.inspect(|check| check(&case, &mut report));
            }
            report.footprint.stack = case.stack();
            self.outside.get(&commit.id).inspect(|outside| report.overrule(outside));
            if !commit.is_merge() {
                report.footprint.changes = evidence.changes().unwrap_or_default().to_vec();
            }
        }
        let Report { mut claims, mut findings, footprint, .. } = report;
        claims.sort_by_key(|claim| claim.at.span);
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        let (facts, unchecked) = (facts.unwrap_or_default(), evidence.into_unchecked());
        let mut audit = Audit { claims, footprint, unchecked, skipped, ..Audit::new(facts, commit) };
        findings.into_iter().for_each(|finding| self.add_finding(&mut audit, finding));
        audit
    }
}
