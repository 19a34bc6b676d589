//! Change management: for each commit its issues, its pull request, who approved it, and its plan.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Approval;
use crate::changelog::evidence::pull_request;
use crate::git::Repo;
use crate::ledger::{Event, Kind};
use crate::model::review::{Arrival, Arrivals, PullRequest};
use crate::model::{Audit, Id, Trailer};

/// The trailers that name a commit's pull request.
const REQUESTS: [&str; 6] = ["reviewed-on", "pull-request", "merge-request", "pr-url", "pr", "part-of"];

#[derive(Clone, PartialEq, Serialize)]
pub struct Change {
    /// Those that it closes or updates, as written.
    pub issues: Vec<String>,
    /// `#12`, or on GitLab `!12`.
    pub pull_request: Option<String>,
    #[serde(flatten)]
    pub approval: Approval,
    /// Its plans and applies, a line for each.
    pub plan: Option<String>,
}

/// Works out the change of each commit of a walk, newest first.
pub(super) struct Changes<'a> {
    repo: &'a Repo,
    arrivals: Option<&'a Arrivals>,
    /// The merge of a pull request speaks for the commits that it brings. The innermost comes last, and wins.
    merges: FxHashMap<Id, Rc<Request>>,
}

/// A pull request as the message of its merge has it.
struct Request {
    id: String,
    trailers: Vec<Trailer>,
}

impl<'a> Changes<'a> {
    pub fn new(repo: &'a Repo, arrivals: Option<&'a Arrivals>) -> Self {
        Self { repo, arrivals, merges: FxHashMap::default() }
    }

    /// The next commit's change, and the issues that the text of its pull request closes. What the forge says outweighs
    /// the message. `author` is the name after `.mailmap`.
    pub fn pass(&mut self, audit: &Audit, author: &str, events: &[Event]) -> (Change, &'a [String]) {
        let (commit, own) = (&audit.commit, request_in(audit));
        let merge = self.merges.remove(&commit.id);
        if let Some(id) = own.clone().filter(|_| commit.is_merge()) {
            let request = Rc::new(Request { id, trailers: audit.facts.trailers.clone() });
            self.merges.extend(self.repo.merged_by(commit).map(|id| (id, request.clone())));
        }
        let arrival = self.arrivals.and_then(|arrivals| arrivals.get(&commit.id));
        let plans: Vec<String> = events.iter().filter_map(plan_in_words).collect();
        let of_merge = merge.as_ref().map(|merge| merge.id.clone());
        let mut change = Change {
            issues: distinct(events.iter().filter_map(|event| event.issue.clone())),
            pull_request: if commit.is_merge() { own.or(of_merge) } else { of_merge.or(own) },
            approval: Approval::of(audit, author, merge.as_ref().map_or(&[], |merge| &merge.trailers), arrival),
            plan: (!plans.is_empty()).then(|| plans.join("\n")),
        };
        match arrival {
            Some(Arrival::Pulled(request)) => {
                change.came_by(request);
                (change, &request.closes)
            }
            Some(Arrival::Pushed) => (Change { pull_request: None, ..change }, &[]),
            None => (change, &[]),
        }
    }
}

impl Change {
    /// That of a commit of which nothing is known.
    pub(super) const BLANK: &'static Self =
        &Self { issues: Vec::new(), pull_request: None, approval: Approval::UNKNOWN, plan: None };

    pub(super) fn is_blank(&self) -> bool {
        self == Self::BLANK
    }

    fn came_by(&mut self, request: &PullRequest) {
        self.pull_request = Some(request.id.clone());
        self.issues = distinct(self.issues.iter().chain(&request.closes).cloned());
    }
}

/// A plan or an apply with counts, or an apply that failed.
fn plan_in_words(event: &Event) -> Option<String> {
    let kind = if event.kind == Kind::Plan { "plan" } else { "apply" };
    (event.tally.is_some() || event.is_failure()).then(|| format!("{kind}, by {}: {}", event.basis, event.text))
}

fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    items.filter(|item| !item.is_empty() && seen.insert(item.to_lowercase())).collect()
}

fn trailers<'a>(audit: &'a Audit, keys: &'a [&str]) -> impl Iterator<Item = &'a Trailer> {
    audit.facts.trailers.iter().filter(|trailer| keys.iter().any(|key| trailer.key.eq_ignore_ascii_case(key)))
}

/// The pull request that a message names as its own.
fn request_in(audit: &Audit) -> Option<String> {
    let stated = trailers(audit, &REQUESTS).map(|trailer| trailer.value.as_str());
    pull_request(&audit.commit, stated).map(|request| request.to_string())
}
