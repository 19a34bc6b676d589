//! Asks the trackers about a range's references, for the rules of `check` and `release` to judge.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use chrono::{DateTime, Utc};
use rustc_hash::FxHashMap;

use super::history::{BranchHistory, Standing};
use super::locate::{Access, Opened};
use super::references::{MessageReader, Target, Unroutable};
use super::{Branch, Issue, Lookup, Reopened, TrackerKind, Trackers};
use crate::config::Config;
use crate::git::{Reader, Walk};
use crate::model::{Commit, Id, IssueAction, IssueRef};
use crate::rules::tracked::{Answer, Fix, Tracked};

/// What the trackers say to a range.
#[derive(Default)]
pub struct Verification {
    /// The answers, by commit.
    pub references: FxHashMap<Id, Vec<Tracked>>,
    /// Why a tracker could not be read, once for each.
    pub notices: Vec<String>,
    /// Whether a tracker or one of its issues could not be read.
    pub failed: bool,
}

/// A reference to check, and its commit.
struct Reference {
    commit: Id,
    written: DateTime<Utc>,
    committed: DateTime<Utc>,
    issue: IssueRef,
}

impl Trackers<'_> {
    /// A tracker that cannot be read leaves its references unverifiable.
    pub fn verify(&self, walk: &mut Walk<'_>, branch: &Branch, config: &Config) -> Result<Verification> {
        let mut verification = Verification::default();
        let mut by_tracker: BTreeMap<TrackerKind, BTreeMap<String, Vec<Reference>>> = BTreeMap::new();
        let messages = self.message_reader(&config.issues.prefixes);
        let read = |_: &Reader<'_>, (): &(), commit: &Commit| references(commit, &messages);
        self.repo.map_commits(walk, read, |references| {
            for reference in references {
                match self.route(&reference.issue) {
                    Ok(Target { kind, key }) => {
                        by_tracker.entry(kind).or_default().entry(key).or_default().push(reference)
                    }
                    Err(Unroutable::OtherRepository) => {
                        verification.unverifiable(reference, "it belongs to another repository")
                    }
                    Err(Unroutable::NoTracker | Unroutable::PullRequest) => {}
                }
            }
            Ok(true)
        })?;
        if by_tracker.is_empty() {
            return Ok(verification);
        }
        let history = branch.history(self.repo, &messages)?;
        let fixed: HashSet<Target> = history.closings().filter_map(|reference| self.route(reference).ok()).collect();
        for (kind, issues) in by_tracker {
            match self.open(kind, Access::Read, &issues.keys().map(String::as_str).collect::<Vec<_>>()) {
                Ok(opened) => {
                    verification.notices.extend(opened.stale.clone());
                    for ((key, references), lookup) in issues.into_iter().zip(&opened.lookups) {
                        verification.failed |= matches!(lookup, Lookup::Failed(_));
                        let is_fixed = fixed.contains(&Target { kind, key });
                        let mut is_answered_for = false;
                        for reference in references {
                            let answer = answer(&opened, lookup, &reference);
                            let fix = match (lookup, &answer) {
                                (Lookup::Found(issue), Answer::Open | Answer::Closed) if !is_answered_for => {
                                    fix(&opened, issue, &reference, &history, is_fixed)
                                }
                                _ => None,
                            };
                            is_answered_for |= fix.is_some();
                            verification.add(reference, kind.to_string(), answer, fix);
                        }
                    }
                }
                Err(error) => {
                    verification.failed = true;
                    let why = format!("{kind} cannot be read");
                    verification.notices.push(format!("{why}, so its issues are unverifiable: {error}"));
                    issues.into_values().flatten().for_each(|reference| verification.unverifiable(reference, &why));
                }
            }
        }
        Ok(verification)
    }
}

impl Verification {
    fn add(&mut self, Reference { commit, issue, .. }: Reference, tracker: String, answer: Answer, fix: Option<Fix>) {
        self.references.entry(commit).or_default().push(Tracked { reference: issue, tracker, answer, fix });
    }

    fn unverifiable(&mut self, reference: Reference, why: &str) {
        self.add(reference, String::new(), Answer::Unknown(why.to_owned()), None);
    }
}

/// The references that plainly mean an issue. In running text, `#3` is as often a step of a list.
fn references(commit: &Commit, messages: &MessageReader) -> Vec<Reference> {
    let issues = messages.facts(&commit.message).issues;
    let (written, committed) = (commit.author.time.to_utc(), commit.committer.time.to_utc());
    let plain = issues.into_iter().filter(|issue| issue.action != IssueAction::Mentions);
    plain.map(|issue| Reference { commit: commit.id, written, committed, issue }).collect()
}

fn answer(opened: &Opened, lookup: &Lookup, reference: &Reference) -> Answer {
    match lookup {
        Lookup::Found(issue) if issue.is_younger_than(reference.committed) => {
            Answer::Unknown("the issue with this id was opened after the commit".to_owned())
        }
        Lookup::Found(_) if opened.stale.is_some() => Answer::Exported,
        Lookup::Found(issue) if issue.closed => Answer::Closed,
        Lookup::Found(_) => Answer::Open,
        Lookup::PullRequest => Answer::PullRequest,
        Lookup::Moved => Answer::Moved,
        Lookup::Missing => Answer::Missing,
        Lookup::Unknown(why) | Lookup::Failed(why) => Answer::Unknown(why.clone()),
    }
}

/// What became of a commit that closes the issue. `is_fixed` says whether any such commit stands on the branch.
fn fix(opened: &Opened, issue: &Issue, reference: &Reference, history: &BranchHistory, is_fixed: bool) -> Option<Fix> {
    match history.standing(reference.commit) {
        _ if !reference.issue.closes() => None,
        Standing::Absent => None,
        Standing::RevertedBy(revert) => (!is_fixed).then_some(Fix::RevertedBy(revert)),
        Standing::Stands if issue.closed => Some(Fix::Shipped),
        Standing::Stands => {
            let landed = history.relanding(reference.commit, &reference.issue).map_or(reference.written, |it| it.at);
            match opened.tracker.reopened(issue) {
                Ok(Reopened::At(time)) if time >= landed => Some(Fix::Reopened(time)),
                _ => Some(Fix::Shipped),
            }
        }
    }
}
