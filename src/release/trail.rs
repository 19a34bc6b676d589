//! The audit trail of one commit: its issues, its pull request, who approved it, and its plan.

use serde::Serialize;

use super::Approval;
use super::merges::Merge;
use crate::changelog::evidence::pull_request;
use crate::ledger::{Event, Kind};
use crate::model::review::Arrival;
use crate::model::{Audit, Commit, Facts, IssueAction, IssueKind, IssueRef};

/// The trailers that name a commit's pull request.
const REQUESTS: [&str; 6] = ["reviewed-on", "pull-request", "merge-request", "pr-url", "pr", "part-of"];

#[derive(Clone, PartialEq, Serialize)]
pub struct Trail {
    /// Its [`tickets`], and those that its pull request closes, as written.
    pub issues: Vec<String>,
    /// `#12`, or on GitLab `!12`.
    pub pull_request: Option<String>,
    #[serde(flatten)]
    pub approval: Approval,
    /// Its plans and applies, a line for each.
    pub plan: Option<String>,
}

impl Trail {
    /// That of a commit of which nothing is known.
    pub(super) const BLANK: &'static Self =
        &Self { issues: Vec::new(), pull_request: None, approval: Approval::UNKNOWN, plan: None };

    /// What the forge says outweighs the messages. `author` is the name after `.mailmap`.
    pub(super) fn of(
        audit: &Audit,
        author: &str,
        events: &[Event],
        merge: Option<&Merge>,
        arrival: Option<&Arrival>,
    ) -> Self {
        let merge = merge.filter(|merge| merge.pull_request.is_some());
        let pull_request = match (arrival, merge) {
            (Some(Arrival::Pulled(request)), _) => Some(request.id.clone()),
            (Some(Arrival::Pushed), _) => None,
            (None, Some(merge)) => merge.pull_request.clone(),
            (None, None) => request_in(&audit.commit, &audit.facts),
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let issues = events.iter().filter_map(|event| event.issue.as_ref());
        let issues = issues.chain(tickets(&audit.facts)).chain(closed_by(arrival));
        let plans: Vec<String> = events.iter().filter_map(plan_in_words).collect();
        Self {
            issues: issues.filter(|id| seen.insert(id.to_lowercase())).cloned().collect(),
            pull_request,
            approval: Approval::of(audit, author, merge.map_or(&[], |merge| &merge.trailers), arrival),
            plan: (!plans.is_empty()).then(|| plans.join("\n")),
        }
    }
}

/// The issues that the text of a commit's pull request closes.
pub(super) fn closed_by(arrival: Option<&Arrival>) -> &[String] {
    match arrival {
        Some(Arrival::Pulled(request)) => &request.closes,
        _ => &[],
    }
}

/// The issues that a message closes or updates, and those that its subject names. There, a bare `#12` or an address is
/// as likely a pull request, and does not count. The ledger decides on a Jira key.
pub(super) fn tickets(facts: &Facts) -> impl Iterator<Item = &String> {
    let is_ticket = |IssueRef { id, kind, action, negated, at, .. }: &&IssueRef| {
        let is_in_subject = at.line == facts.subject.at.line && !negated && !facts.subject.revert;
        let is_named =
            is_in_subject && !matches!(kind, IssueKind::Url | IssueKind::Jira) && !id.starts_with(['#', '!']);
        *kind != IssueKind::Placeholder && (*action != IssueAction::Mentions || is_named)
    };
    facts.issues.iter().filter(is_ticket).map(|issue| &issue.id)
}

/// The pull request that a message names as its own.
pub(super) fn request_in(commit: &Commit, facts: &Facts) -> Option<String> {
    let trailers = facts.trailers.iter().filter(|it| REQUESTS.iter().any(|key| it.key.eq_ignore_ascii_case(key)));
    pull_request(commit, trailers.map(|trailer| trailer.value.as_str())).map(|request| request.to_string())
}

/// A plan or an apply with counts, or an apply that failed.
fn plan_in_words(event: &Event) -> Option<String> {
    let kind = if event.kind == Kind::Plan { "plan" } else { "apply" };
    (event.tally.is_some() || event.is_failure()).then(|| format!("{kind}, by {}: {}", event.basis, event.text))
}
