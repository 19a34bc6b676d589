//! Runs the rules on commits, applies waivers, and links findings across a range.

pub mod correction;
mod fixes;
pub mod issue_key;
mod links;
mod net_change;
mod waivers;
mod weigh;

use anyhow::Result;

use crate::config::Config;
use crate::git::{Reader, Remote, Repo, Snapshot, Walk};
use crate::message::Document;
use crate::model::{Audit, Commit, Finding, Id, Severity, Summary, Trees};
use crate::rules::{self, Case, Check, Conclusions, InRange, Memo, Rule, Rulings};
use crate::runs::{SavedPlan, Stale, Supplied};
use crate::terraform::spelled;

pub use waivers::TRAILER as WAIVER_TRAILER;
use weigh::{Circumstances, Judgement};

/// Audits the commits of one repository under one configuration.
pub struct Auditor<'r> {
    pub repo: &'r Repo,
    config: Config,
    pub rules: Vec<&'static Rule>,
    baseline: waivers::Baseline,
    /// Saved plans, to check plan counts and imports against.
    pub plans: Vec<SavedPlan>,
    /// Where the repository is published, if that is not its remote.
    pub home: Option<Remote>,
    /// What the issue trackers say, by commit.
    pub tracked: rustc_hash::FxHashMap<Id, Vec<rules::tracked::Tracked>>,
}

impl<'r> Auditor<'r> {
    /// Fails if the configuration names an unknown rule or baseline.
    pub fn new(repo: &'r Repo, config: Config) -> Result<Self> {
        for name in config.rules.keys().chain(config.waivers.iter().flat_map(|waiver| &waiver.rules)) {
            rules::lookup(name.get_ref()).map_err(|problem| config.source.error(name.span().start, &problem))?;
        }
        let runs = |rule: &&Rule| match config.level(rule.id).map(|level| level.severity()) {
            None => rule.severity.is_some(),
            Some(Some(_)) => true,
            Some(None) => rule.severity.is_some() && rule.yields_more_than_findings(),
        };
        let rules = rules::ALL.iter().copied().filter(runs).collect();
        Ok(Self {
            repo,
            baseline: waivers::Baseline::new(repo, &config)?,
            config,
            rules,
            plans: Vec::new(),
            home: None,
            tracked: Default::default(),
        })
    }

    pub fn repo(&self) -> &'r Repo {
        self.repo
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Audits one commit, made or about to be made.
    pub fn audit(&self, reader: &Reader<'_>, commit: Commit) -> Audit {
        self.audit_staged(reader, commit, &[])
    }

    /// The same where local records show runs that were meant for the commit, but were made on different content.
    pub fn audit_staged(&self, reader: &Reader<'_>, commit: Commit, stale: &[Stale]) -> Audit {
        self.audit_with(reader, &Memo::default(), commit, Supplied { stale, ..Supplied::default() })
    }

    /// Audits the commits of a walk in parallel. `sink` gets the audits in the walk's order,
    /// each linked to the later commits that fix, revert or repeat it, and ends the run by returning false.
    pub fn run(&self, walk: &mut Walk<'_>, mut sink: impl FnMut(Audit) -> Result<bool>) -> Result<Summary> {
        self.run_with(walk, |_, (), _| (), |audit, ()| sink(audit))
    }

    /// The same, where the workers `also` work out something more for each audit, each with a `State` of its own.
    pub fn run_with<T: Send, State: Default>(
        &self,
        walk: &mut Walk<'_>,
        also: impl Fn(&Reader<'_>, &State, &Audit) -> T + Sync,
        mut sink: impl FnMut(Audit, T) -> Result<bool>,
    ) -> Result<Summary> {
        let (mut summary, mut links) =
            (Summary::default(), links::Links::new(self.repo, walk, self.home.clone().or_else(|| self.repo.remote())));
        let work = |reader: &Reader<'_>, (memo, state): &(Memo, State), commit: &Commit| {
            let audit = self.audit_with(reader, memo, commit.clone(), Supplied::default());
            (also(reader, state, &audit), audit)
        };
        self.repo.map_commits(walk, work, |(more, mut audit)| {
            let closed_again = links.link(&mut audit);
            self.judge_in_range(&mut audit, &closed_again);
            summary.add(&audit);
            sink(audit, more)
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
        if !audit.skipped || finding.is_sensitive() || finding.rule == rules::undisclosed::conflicts::RULE.id {
            self.waive(audit, &mut finding);
            audit.findings.push(finding);
        }
    }

    fn audit_with(&self, reader: &Reader<'_>, memo: &Memo, commit: Commit, supplied: Supplied<'_>) -> Audit {
        let skipped = self.config.skip.covers(&commit);
        let evidence = Snapshot::new(reader, &commit);
        let document = Document::of(&commit, &self.config.issues.prefixes).unwrap_or_else(|refusal| {
            evidence.left_unchecked(refusal.to_string());
            Document::default()
        });
        let circumstances = Circumstances { commit: &commit, document: &document };
        let supplied = Supplied { saved: &self.plans, ..supplied };
        let case = Case::new(&commit, &document, &evidence, &self.config, supplied, memo, circumstances.excuses());
        let Judgement { claims, findings, footprint } = self.judge(&case, &circumstances, skipped);
        drop(case);
        let (facts, unchecked) = (document.facts, evidence.into_unchecked());
        let mut audit = Audit { claims, footprint, unchecked, skipped, ..Audit::new(facts, commit) };
        findings.into_iter().for_each(|finding| self.add_finding(&mut audit, finding));
        audit
    }

    /// Runs each rule that applies to one commit, and weighs what they conclude.
    fn judge(&self, case: &Case<'_>, circumstances: &Circumstances<'_>, skipped: bool) -> Judgement {
        let mut conclusions = Conclusions::default();
        for rule in self.rules.iter().filter(|rule| !skipped || rules::NEVER_SKIPPED.iter().any(|it| it.id == rule.id))
        {
            let rulings = &mut Rulings::new(rule.id, &mut conclusions);
            match rule.check {
                Check::Message(check) if case.document.was_read() => check(case, rulings),
                Check::Silence(check) if circumstances.message_describes_diff() => check(case, rulings),
                Check::Change(check) => check(case, rulings),
                Check::Tracker(check) => check(self.tracked.get(&case.commit.id).map_or(&[], Vec::as_slice), rulings),
                _ => {}
            }
        }
        conclusions.accusations.retain(|it| !self.config.is_off(it.finding.rule));
        let mut judgement = circumstances.weigh(conclusions);
        judgement.footprint.stack = case.stacks.main().map(|stack| spelled(stack).to_owned());
        if !case.commit.is_merge() {
            judgement.footprint.changes = case.evidence.changes().unwrap_or_default().to_vec();
        }
        judgement
    }

    /// Runs the rules that compare a commit with the later ones of its range.
    fn judge_in_range(&self, audit: &mut Audit, closed_again: &[(usize, Id)]) {
        let (range, mut conclusions) = (InRange { facts: &audit.facts, closed_again }, Conclusions::default());
        for rule in &self.rules {
            if let Check::Range(check) = rule.check {
                check(&range, &mut Rulings::new(rule.id, &mut conclusions));
            }
        }
        conclusions.accusations.into_iter().for_each(|accusation| self.add_finding(audit, accusation.finding));
    }
}
