//! Change management: for each commit its issues, its pull request, who approved it, and its plan.

use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::authors::name_and_address;
use crate::changelog::evidence::pull_request;
use crate::git::Repo;
use crate::ledger::{Event, Kind};
use crate::model::review::{Arrival, Arrivals, Discount, PullRequest};
use crate::model::{Audit, Commit, Id, Trailer};

/// The trailers that name who approved a commit, and those that name its pull request.
const APPROVALS: [&str; 3] = ["reviewed-by", "approved-by", "acked-by"];
const REQUESTS: [&str; 6] = ["reviewed-on", "pull-request", "merge-request", "pr-url", "pr", "part-of"];

#[derive(Clone, PartialEq, Serialize)]
pub struct Change {
    /// Those that it closes or updates, as written.
    pub issues: Vec<String>,
    /// `#12`, or on GitLab `!12`.
    pub pull_request: Option<String>,
    /// Never the author.
    pub approved_by: Vec<String>,
    pub review: Review,
    /// Its plans and applies, a line for each.
    pub plan: Option<String>,
}

/// Whether anyone but its author looked at a change. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Review {
    /// The forge knows of no pull request that brought it.
    Pushed,
    /// Its pull request was merged with no approval that counts.
    Unapproved,
    /// Only its author approved it.
    Own,
    /// No forge was asked, and no trailer says.
    Unknown,
    /// A trailer names a reviewer.
    Stated,
    /// The forge shows an approval.
    Approved,
}

impl Review {
    pub fn is_missing(self) -> bool {
        self < Self::Unknown
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Pushed => "pushed with no pull request",
            Self::Unapproved => "merged with no approval",
            Self::Own => "approved only by its author",
            Self::Unknown => "not known",
            Self::Stated => "by a trailer",
            Self::Approved => "by the forge",
        }
    }
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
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
    approvals: Vec<Trailer>,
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
            let request = Rc::new(Request { id, approvals: trailers(audit, &APPROVALS).cloned().collect() });
            self.merges.extend(self.repo.merged_by(commit).map(|id| (id, request.clone())));
        }
        let approvals = trailers(audit, &APPROVALS).chain(merge.iter().flat_map(|merge| &merge.approvals));
        let (by_author, others): (Vec<_>, Vec<_>) = approvals.partition(|trailer| is_author(commit, author, trailer));
        let plans: Vec<String> = events.iter().filter_map(plan_in_words).collect();
        let of_merge = merge.as_ref().map(|merge| merge.id.clone());
        let mut change = Change {
            issues: distinct(events.iter().filter_map(|event| event.issue.clone())),
            pull_request: if commit.is_merge() { own.or(of_merge) } else { of_merge.or(own) },
            approved_by: distinct(others.iter().map(|trailer| person(trailer).0.to_owned())),
            review: match (others.is_empty(), by_author.is_empty()) {
                (false, _) => Review::Stated,
                (true, false) => Review::Own,
                (true, true) => Review::Unknown,
            },
            plan: (!plans.is_empty()).then(|| plans.join("\n")),
        };
        match self.arrivals.and_then(|arrivals| arrivals.get(&commit.id)) {
            Some(Arrival::Pulled(request)) => {
                change.came_by(request);
                (change, &request.closes)
            }
            Some(Arrival::Pushed) => {
                (Change { pull_request: None, approved_by: Vec::new(), review: Review::Pushed, ..change }, &[])
            }
            None => (change, &[]),
        }
    }
}

impl Change {
    /// That of a commit of which nothing is known.
    pub(super) const BLANK: &'static Self =
        &Self { issues: Vec::new(), pull_request: None, approved_by: Vec::new(), review: Review::Unknown, plan: None };

    pub(super) fn is_blank(&self) -> bool {
        self == Self::BLANK
    }

    fn came_by(&mut self, request: &PullRequest) {
        self.review = match request.discounted.iter().any(|approval| approval.reason == Discount::Own) {
            _ if !request.approved_by.is_empty() => Review::Approved,
            true => Review::Own,
            false => Review::Unapproved,
        };
        self.pull_request = Some(request.id.clone());
        self.approved_by.clone_from(&request.approved_by);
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

/// The name in a trailer, or else its address, and the address.
fn person(trailer: &Trailer) -> (&str, &str) {
    let (name, email) = name_and_address(trailer);
    (if name.is_empty() { email } else { name }, email)
}

fn is_author(commit: &Commit, mapped_name: &str, trailer: &Trailer) -> bool {
    let ((name, email), author) = (person(trailer), &commit.author);
    let own = [&author.name, mapped_name, &author.email];
    own.iter().any(|own| !own.is_empty() && (own.eq_ignore_ascii_case(name) || own.eq_ignore_ascii_case(email)))
}

/// The pull request that a message names as its own.
fn request_in(audit: &Audit) -> Option<String> {
    let stated = trailers(audit, &REQUESTS).map(|trailer| trailer.value.as_str());
    pull_request(&audit.commit, stated).map(|request| request.to_string())
}
