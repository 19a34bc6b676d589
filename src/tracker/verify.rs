//! Checks a range's references against the trackers, for `check` and `release`.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use chrono::{DateTime, Utc};
use rustc_hash::FxHashMap;

use super::branch::{History, Standing};
use super::locate::{Access, Opened};
use super::route::{Astray, Target};
use super::{Branch, Issue, Kind, Lookup, Reopened, Trackers};
use crate::model::{Commit, Family, Id, IssueAction, IssueRef, Severity};
use crate::repo::{Reader, Walk};
use crate::rules::Report;
use crate::rules::tracked::{CLOSED_BUT_REVERTED, NOT_FOUND, STILL_OPEN};

/// What the trackers say to a range.
#[derive(Default)]
pub struct Verification {
    /// Claims and findings, by commit.
    pub reports: FxHashMap<Id, Report>,
    /// Why a tracker could not be read, once for each.
    pub notices: Vec<String>,
}

/// A reference to check, and its commit.
struct Reference {
    commit: Id,
    written: DateTime<Utc>,
    issue: IssueRef,
}

impl Trackers<'_> {
    /// A tracker that cannot be read leaves its references unverifiable.
    pub fn verify(&self, walk: &mut Walk<'_>, branch: &Branch, prefixes: &[String]) -> Result<Verification> {
        let mut verification = Verification::default();
        let mut by_tracker: BTreeMap<Kind, BTreeMap<String, Vec<Reference>>> = BTreeMap::new();
        let read = |_: &Reader<'_>, (): &(), commit: &Commit| references(commit, prefixes);
        self.repo.map_commits(walk, read, |references| {
            for reference in references {
                match self.route(&reference.issue) {
                    Ok(Target { kind, key }) => {
                        by_tracker.entry(kind).or_default().entry(key).or_default().push(reference)
                    }
                    Err(Astray::OtherRepository) => verification.doubt(&reference, "it belongs to another repository"),
                    Err(Astray::NoTracker | Astray::PullRequest) => {}
                }
            }
            Ok(true)
        })?;
        if by_tracker.is_empty() {
            return Ok(verification);
        }
        let history = branch.history(self.repo, prefixes)?;
        let fixed = history.closings().filter_map(|reference| self.route(reference).ok()).collect();
        for (kind, issues) in by_tracker {
            match self.open(kind, Access::Read, &issues.keys().map(String::as_str).collect::<Vec<_>>()) {
                Ok(opened) => {
                    verification.notices.extend(opened.stale.clone());
                    let judge = Judge { kind, opened: &opened, history: &history, fixed: &fixed };
                    for ((key, references), lookup) in issues.iter().zip(&opened.lookups) {
                        judge.issue(key, lookup, references, &mut verification);
                    }
                }
                Err(error) => {
                    verification
                        .notices
                        .push(format!("{kind} cannot be read, so its issues are unverifiable: {error}"));
                    issues
                        .values()
                        .flatten()
                        .for_each(|reference| verification.doubt(reference, &format!("{kind} cannot be read")));
                }
            }
        }
        Ok(verification)
    }
}

impl Verification {
    fn report(&mut self, reference: &Reference, rule: &'static str) -> &mut Report {
        let report = self.reports.entry(reference.commit).or_default();
        report.rule = rule;
        report
    }

    fn doubt(&mut self, reference: &Reference, why: &str) {
        let IssueRef { id, at, .. } = &reference.issue;
        self.report(reference, NOT_FOUND.id).doubt(Family::Issues, *at, format!("{id} is not checked: {why}"));
    }
}

/// The references that plainly mean an issue. In running text, `#3` is as often a step of a list.
fn references(commit: &Commit, prefixes: &[String]) -> Vec<Reference> {
    let issues = crate::parse::facts(&commit.message, prefixes).unwrap_or_default().issues;
    let plain = issues.into_iter().filter(|issue| issue.action != IssueAction::Mentions);
    plain.map(|issue| Reference { commit: commit.id, written: commit.author.time.to_utc(), issue }).collect()
}

/// Compares the answers of one tracker with the closing branch.
struct Judge<'a> {
    kind: Kind,
    opened: &'a Opened,
    history: &'a History,
    /// The issues that a commit which stands on the branch closes.
    fixed: &'a HashSet<Target>,
}

impl Judge<'_> {
    /// `references` come newest first, and only the newest is told of the issue's state.
    fn issue(&self, key: &str, lookup: &Lookup, references: &[Reference], verification: &mut Verification) {
        let (kind, mut told, mut accused) = (self.kind, false, BTreeSet::new());
        for reference in references {
            let IssueRef { id, at, .. } = &reference.issue;
            let evidence = match lookup {
                Lookup::Found(_) if self.opened.stale.is_some() => format!("{id} is in the export of {kind}"),
                Lookup::Found(issue) => {
                    told = told || self.state(key, issue, reference, verification);
                    format!("{id} exists in {kind}, and is {}", if issue.closed { "closed" } else { "open" })
                }
                Lookup::PullRequest => format!("{id} is a pull request in {kind}"),
                Lookup::Moved => format!("{id} was moved to another project in {kind}"),
                Lookup::Unknown(why) | Lookup::Failed(why) => {
                    verification.doubt(reference, why);
                    continue;
                }
                Lookup::Missing => {
                    if accused.insert(reference.commit) {
                        let evidence = format!("{kind} shows the project's issues, and this is not among them");
                        verification
                            .report(reference, NOT_FOUND.id)
                            .contradict(
                                Family::Issues,
                                *at,
                                Severity::Warning,
                                format!("{id} does not exist"),
                                evidence,
                            )
                            .help("correct the id; for an issue of another repository, write `owner/repo#N`");
                    }
                    continue;
                }
            };
            verification.report(reference, NOT_FOUND.id).confirm(Family::Issues, *at, evidence);
        }
    }

    /// Reports a state that is at odds with the branch, and says whether it is.
    fn state(&self, key: &str, issue: &Issue, reference: &Reference, verification: &mut Verification) -> bool {
        let IssueRef { id, at, .. } = &reference.issue;
        if !reference.issue.closes() {
            return false;
        }
        match self.history.standing(reference.commit) {
            Standing::Stands if !issue.closed => {
                let report = verification.report(reference, STILL_OPEN.id);
                match self.opened.tracker.reopened(issue) {
                    Ok(Reopened::At(time)) if time >= reference.written => report
                        .flag(Severity::Note, format!("{id} was reopened after this commit closed it"))
                        .evidence(format!("{} shows it reopened on {}", self.kind, time.date_naive())),
                    _ => report
                        .flag(
                            Severity::Warning,
                            format!("{id} is still open, though this commit closes it and has shipped"),
                        )
                        .evidence(format!("{} shows it open", self.kind))
                        .help("run `git-audit sync`, which closes it or says why not"),
                }
                .at(*at);
                true
            }
            Standing::RevertedBy(revert)
                if issue.closed && !self.fixed.contains(&Target { kind: self.kind, key: key.to_owned() }) =>
            {
                verification
                    .report(reference, CLOSED_BUT_REVERTED.id)
                    .flag(Severity::Warning, format!("{id} is closed, but the commit that closes it was reverted"))
                    .at(*at)
                    .evidence(format!("{} reverts this commit, and no other commit closes the issue", revert.short()))
                    .help("reopen the issue, unless it was settled another way");
                true
            }
            _ => false,
        }
    }
}
