//! What commits ask of each issue, after all that the repository alone can rule out.

use std::cell::LazyCell;
use std::collections::HashMap;

use chrono::{DateTime, Utc};

use super::comment::{self, Marker, Role};
use super::report::{Action, Reason, Status};
use crate::config::Config;
use crate::ledger;
use crate::model::{Audit, IssueAction, IssueRef, Severity, Verdict};
use crate::tracker::Trackers;
use crate::tracker::history::{Fingerprint, History, Standing};
use crate::tracker::markup::Document;
use crate::tracker::route::{Astray, Target};

/// One commit's wish for one issue: a comment, and perhaps that it be closed.
pub struct Wish {
    /// The index of its action in the report.
    pub action: usize,
    pub marker: Marker,
    /// The author date, which a rebase keeps. For a fix that lands again, when it did.
    pub written: DateTime<Utc>,
    pub committed: DateTime<Utc>,
    pub role: Role,
    pub comment: Document,
    /// What supports it, in words.
    pub support: String,
}

/// An action for each reference of `audits`, which come oldest first, and the wishes by issue in that order.
pub fn gather(
    audits: &[Audit],
    trackers: &Trackers<'_>,
    config: &Config,
    branch: &str,
    history: &History,
) -> (Vec<Action>, Vec<(Target, Vec<Wish>)>) {
    let (mut actions, mut issues) = (Vec::new(), Vec::<(Target, Vec<Wish>)>::new());
    let (mut places, mut duplicates) = (HashMap::new(), HashMap::new());
    let reader = trackers.repo.reader();
    for audit in audits {
        let (commit, fingerprint) = (&audit.commit, Fingerprint::of(&audit.commit));
        let standing = match (history.standing(commit.id), audit.reverted_by) {
            // The range may hold a revert that has yet to reach the branch.
            (Standing::Stands, Some(revert)) if history.standing(revert) == Standing::Absent => {
                Standing::RevertedBy(revert)
            }
            (standing, _) => standing,
        };
        let cut_off = !audit.unchecked.is_empty() && reader.changes(commit).is_err();
        let events = LazyCell::new(|| ledger::of(&reader, config, commit, &audit.facts));
        for (reference, route) in distinct(audit, trackers) {
            let mut action = Action {
                issue: reference.id.clone(),
                title: None,
                tracker: route.as_ref().ok().map(|target| target.kind),
                commit: commit.id,
                subject: commit.subject().to_owned(),
                line: reference.at.line,
                reference: reference.action,
                status: Status::Planned,
                comment: false,
                close: false,
                reason: None,
                why: String::new(),
            };
            match admit(audit, reference, route, (branch, standing), cut_off) {
                Err((reason, why)) => action.skip(reason, why),
                Ok(target) => match *duplicates.entry((target.clone(), fingerprint)).or_insert(commit.id) {
                    first if first != commit.id => {
                        action.skip(Reason::Duplicate, format!("a duplicate of {}", first.short()))
                    }
                    _ => {
                        let place = *places.entry(target.clone()).or_insert_with(|| {
                            issues.push((target, Vec::new()));
                            issues.len() - 1
                        });
                        let again = history.relanding(commit.id, reference).filter(|_| reference.closes());
                        let marker = Marker { commit: commit.id, fingerprint, landing: again.map_or(1, |it| it.count) };
                        issues[place].1.push(Wish {
                            action: actions.len(),
                            marker,
                            written: again.map_or(commit.author.time.to_utc(), |again| again.at),
                            committed: commit.committer.time.to_utc(),
                            role: role(reference),
                            comment: comment::write(
                                audit,
                                &events,
                                role(reference),
                                marker,
                                trackers.link_to(commit.id),
                            ),
                            support: support(audit, role(reference)),
                        });
                    }
                },
            }
            actions.push(action);
        }
    }
    (actions, issues)
}

/// Whether a reference asks for something, or would if it were not negated.
pub fn matters(reference: &IssueRef) -> bool {
    reference.action != IssueAction::Mentions || reference.negated
}

fn role(reference: &IssueRef) -> Role {
    match reference.action {
        _ if reference.partial => Role::Part,
        IssueAction::Closes => Role::Completes,
        _ => Role::Updates,
    }
}

/// The strongest of a message's references to each issue.
fn distinct<'a>(audit: &'a Audit, trackers: &Trackers<'_>) -> Vec<(&'a IssueRef, Result<Target, Astray>)> {
    let references = audit.facts.issues.iter().filter(|reference| matters(reference));
    let mut routed: Vec<_> = references.map(|reference| (reference, trackers.route(reference))).collect();
    let identity =
        |(reference, route): &(&IssueRef, Result<Target, Astray>)| route.clone().map_err(|_| reference.id.clone());
    routed.sort_by_cached_key(|entry| (identity(entry), entry.0.negated, role(entry.0)));
    routed.dedup_by_key(|entry| identity(entry));
    routed.sort_by_key(|(reference, _)| reference.at.span);
    routed
}

fn admit(
    audit: &Audit,
    reference: &IssueRef,
    route: Result<Target, Astray>,
    (branch, standing): (&str, Standing),
    cut_off: bool,
) -> Result<Target, (Reason, String)> {
    let refuse = |reason, why: &str| Err((reason, why.to_owned()));
    let target = match route {
        _ if reference.negated => return refuse(Reason::Negated, "the reference is negated"),
        Ok(target) => target,
        Err(Astray::OtherRepository) => return refuse(Reason::OtherRepository, "an issue of another repository"),
        Err(Astray::PullRequest) => return refuse(Reason::PullRequest, "a pull request"),
        Err(Astray::NoTracker) => return refuse(Reason::NoTracker, "no tracker in use has such ids; see --tracker"),
    };
    match standing {
        Standing::Absent => return refuse(Reason::OffBranch, &format!("not on the closing branch, {branch}")),
        Standing::RevertedBy(revert) => return refuse(Reason::Reverted, &format!("reverted by {}", revert.short())),
        Standing::Stands if cut_off && role(reference) == Role::Completes => {
            return refuse(
                Reason::Unaudited,
                "this clone lacks its parent or its trees, so its changes cannot be audited",
            );
        }
        Standing::Stands => {}
    }
    match audit.findings.iter().find(|finding| finding.severity == Severity::Error) {
        Some(error) if role(reference) == Role::Completes => {
            refuse(Reason::Error, &format!("the commit has an error, {}: {}", error.rule, error.message))
        }
        _ => Ok(target),
    }
}

fn support(audit: &Audit, role: Role) -> String {
    let confirmed = audit.claims.iter().filter(|claim| claim.verdict == Verdict::Confirmed).count();
    match (role, confirmed) {
        (Role::Part, _) => "a partial fix, which does not close".to_owned(),
        (Role::Updates, _) => "says it updates the issue".to_owned(),
        (_, 0) => "says it closes the issue; no errors".to_owned(),
        (_, 1) => "says it closes the issue; no errors, 1 claim confirmed".to_owned(),
        (_, claims) => format!("says it closes the issue; no errors, {claims} claims confirmed"),
    }
}
