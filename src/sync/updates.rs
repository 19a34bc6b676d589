//! What commits ask of each issue, after all that the repository alone can rule out.

use std::cell::LazyCell;
use std::collections::HashMap;

use chrono::{DateTime, Utc};

use super::comment::{self, Marker, Role};
use super::report::{Action, Reason};
use crate::config::Config;
use crate::git::Repo;
use crate::ledger;
use crate::model::{Audit, Entry, EntryKind, Id, IssueAction, IssueRef, Severity, Verdict};
use crate::tracker::history::{BranchHistory, Fingerprint, Standing};
use crate::tracker::markup::Document;
use crate::tracker::references::{Target, Unroutable};
use crate::tracker::{Branch, Trackers};

/// What one commit asks of one issue: a comment, and perhaps that it be closed.
pub struct Update {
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

pub type UpdatesByIssue = Vec<(Target, Vec<Update>)>;

/// An action for each reference of `audits`, which come oldest first, and the updates by issue in that order.
pub fn gather(
    audits: &[Audit],
    trackers: &Trackers<'_>,
    config: &Config,
    branch: &Branch,
    history: &BranchHistory,
) -> anyhow::Result<(Vec<Action>, UpdatesByIssue)> {
    let (mut actions, mut issues) = (Vec::new(), UpdatesByIssue::new());
    let (mut places, mut duplicates) = (HashMap::new(), HashMap::new());
    let (reader, failed) = (trackers.repo.reader(), failed_applies(audits, trackers.repo, config, branch)?);
    for audit in audits {
        let (commit, fingerprint) = (&audit.commit, Fingerprint::of(&audit.commit));
        let standing = match (history.standing(commit.id), audit.reverted_by) {
            // The range may hold a revert that has yet to reach the branch.
            (Standing::Stands, Some(revert)) if history.standing(revert) == Standing::Absent => {
                Standing::RevertedBy(revert)
            }
            (standing, _) => standing,
        };
        let events = LazyCell::new(|| ledger::of(&reader, config, commit, &audit.facts));
        for (reference, route) in distinct(audit, trackers) {
            let mut action = Action::new(commit, reference, route.as_ref().ok().map(|target| target.kind));
            let (role, index) = (role(reference), actions.len());
            let admitted = admit(reference, route, &branch.name, standing).and_then(|target| {
                let obstacle = obstacle(audit, trackers.repo, &failed).filter(|_| role == Role::Completes);
                obstacle.map_or(Ok(()), Err)?;
                match *duplicates.entry((target.clone(), fingerprint)).or_insert(commit.id) {
                    first if first != commit.id => {
                        Err((Reason::Duplicate, format!("a duplicate of {}", first.short())))
                    }
                    _ => Ok(target),
                }
            });
            match admitted {
                Err((reason, why)) => action.skip(reason, why),
                Ok(target) => {
                    let place = *places.entry(target.clone()).or_insert_with(|| {
                        issues.push((target, Vec::new()));
                        issues.len() - 1
                    });
                    let again = history.relanding(commit.id, reference).filter(|_| reference.closes());
                    let marker = Marker { commit: commit.id, fingerprint, landing: again.map_or(1, |it| it.count) };
                    issues[place].1.push(Update {
                        action: index,
                        marker,
                        written: again.map_or(commit.author.time.to_utc(), |again| again.at),
                        committed: commit.committer.time.to_utc(),
                        role,
                        comment: comment::write(audit, &events, role, marker, trackers.link_to(commit.id)),
                        support: support(audit, role),
                    });
                }
            }
            actions.push(action);
        }
    }
    Ok((actions, issues))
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
fn distinct<'a>(audit: &'a Audit, trackers: &Trackers<'_>) -> Vec<(&'a IssueRef, Result<Target, Unroutable>)> {
    let references = audit.facts.issues.iter().filter(|reference| matters(reference));
    let mut routed: Vec<_> = references.map(|reference| (reference, trackers.route(reference))).collect();
    let identity =
        |(reference, route): &(&IssueRef, Result<Target, Unroutable>)| route.clone().map_err(|_| reference.id.clone());
    routed.sort_by_cached_key(|entry| (identity(entry), entry.0.negated, role(entry.0)));
    routed.dedup_by_key(|entry| identity(entry));
    routed.sort_by_key(|(reference, _)| reference.at.span);
    routed
}

fn admit(
    reference: &IssueRef,
    route: Result<Target, Unroutable>,
    branch: &str,
    standing: Standing,
) -> Result<Target, (Reason, String)> {
    let refuse = |reason, why: &str| Err((reason, why.to_owned()));
    let target = match route {
        _ if reference.negated => return refuse(Reason::Negated, "the reference is negated"),
        Ok(target) => target,
        Err(Unroutable::OtherRepository) => return refuse(Reason::OtherRepository, "an issue of another repository"),
        Err(Unroutable::PullRequest) => return refuse(Reason::PullRequest, "a pull request"),
        Err(Unroutable::NoTracker) => {
            return refuse(Reason::NoTracker, "no tracker in use has such ids; see --tracker");
        }
    };
    match standing {
        Standing::Absent => refuse(Reason::OffBranch, &format!("not on the closing branch, {branch}")),
        Standing::RevertedBy(revert) => refuse(Reason::Reverted, &format!("reverted by {}", revert.short())),
        Standing::Stands => Ok(target),
    }
}

/// Why a commit may close no issue.
fn obstacle(audit: &Audit, repo: &Repo, failed: &HashMap<Id, String>) -> Option<(Reason, String)> {
    let reader = repo.reader();
    let is_absent = |entry: Entry| entry.kind != EntryKind::Submodule && reader.size(entry.id).is_none();
    let lacks_changes =
        || reader.changes(&audit.commit).map_or(true, |all| all.iter().filter_map(|it| it.new).any(is_absent));
    if repo.lacks_objects() && !audit.unchecked.is_empty() || lacks_changes() {
        Some((Reason::Unaudited, "this clone lacks its parent or its files, so it cannot be audited".to_owned()))
    } else if let Some(error) = audit.findings.iter().find(|finding| finding.severity == Severity::Error) {
        Some((Reason::Error, format!("the commit has an error, {}: {}", error.rule, error.message)))
    } else {
        let stack = failed.get(&audit.commit.id)?;
        Some((Reason::ApplyFailed, format!("the apply of {stack} failed, and no later one succeeded")))
    }
}

/// The commits whose recorded apply failed and has not succeeded since, each with the stack. A merge's apply is that of
/// all the commits that it brings.
fn failed_applies(
    audits: &[Audit],
    repo: &Repo,
    config: &Config,
    branch: &Branch,
) -> anyhow::Result<HashMap<Id, String>> {
    let mut failed = HashMap::new();
    let mut closing = audits.iter().filter(|audit| audit.facts.issues.iter().any(IssueRef::closes));
    let Some(oldest) = closing.next() else { return Ok(failed) };
    let query = ledger::Query { kinds: vec![ledger::Kind::Deferred], ..Default::default() };
    let log = query.run(repo, config, &|| Ok(repo.walk_between(&branch.tips, &oldest.commit.parents)), &mut |_| ())?;
    for entry in log.events.into_iter().filter(|entry| entry.event.ran_at.is_some() && entry.event.is_open()) {
        let (commit, stack) = (repo.reader().commit(entry.commit)?, entry.event.stack.unwrap_or_default());
        failed.extend(repo.merged_by(&commit).chain([commit.id]).map(|id| (id, stack.clone())));
    }
    Ok(failed)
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
