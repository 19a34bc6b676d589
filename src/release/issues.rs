//! The issues that a release closes and updates.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Record;
use crate::engine::issue_key::issue_key;
use crate::git::Remote;
use crate::ledger::Event;
use crate::message::closed_issue;
use crate::model::{At, Audit, Basis, Claim, Family, Id, IssueRef, Verdict};

/// Each issue is in one list, in the order in which the release first names them.
#[derive(Default, Serialize)]
pub struct Issues {
    pub closed: Vec<Issue>,
    pub updated: Vec<Issue>,
    /// Closed only by commits that the release reverts.
    pub reverted: Vec<Issue>,
    /// Those that the tracker, where it was read, does not have.
    pub missing: Vec<Issue>,
    /// The commits whose change names no ticket, newest first. Merges and cancelled commits are left out.
    pub commits_without: Vec<Id>,
}

#[derive(Serialize)]
pub struct Issue {
    /// As the first of `commits` writes it.
    #[serde(rename = "id", serialize_with = "as_written")]
    pub reference: Box<IssueRef>,
    /// The commits that put it in its list, oldest first.
    pub commits: Vec<Id>,
}

fn as_written<S: serde::Serializer>(reference: &IssueRef, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&reference.id)
}

/// The greatest that any commit gives an issue decides its list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Updated,
    Reverted,
    Closed,
    Missing,
}

/// What each commit does to each issue, newest first.
#[derive(Default)]
pub(super) struct Mentions(Vec<(Id, Outcome, Box<IssueRef>)>);

impl Mentions {
    /// Adds the references behind a commit's events, and the issues that the text of its pull request closes.
    pub fn add(&mut self, audit: &Audit, events: &[Event], of_request: &[String], prefixes: &[String]) {
        let places: FxHashSet<_> =
            events.iter().filter(|it| it.issue.is_some()).flat_map(|it| &it.words).map(|at| at.span).collect();
        let stated = audit.facts.issues.iter().filter(|reference| places.contains(&reference.at.span)).cloned();
        // Those stand nowhere in the message.
        let of_request =
            of_request.iter().filter_map(|id| Some(IssueRef { at: At::default(), ..closed_issue(id, prefixes)? }));
        let references = stated.chain(of_request).rev();
        self.0.extend(
            references
                .filter_map(|reference| Some((audit.commit.id, outcome(audit, &reference)?, Box::new(reference)))),
        );
    }
}

fn outcome(audit: &Audit, reference: &IssueRef) -> Option<Outcome> {
    let is_missing = |claim: &Claim| claim.verdict == Verdict::Contradicted && claim.basis == Some(Basis::Tracker);
    if crate::model::Claim::worst_at(&audit.claims, Family::Issues, reference.at).is_some_and(is_missing) {
        return Some(Outcome::Missing);
    }
    let closes = reference.closes();
    match audit.reverted_by {
        Some(_) => closes.then_some(Outcome::Reverted),
        None => Some(if closes { Outcome::Closed } else { Outcome::Updated }),
    }
}

impl Issues {
    /// Each issue, with what the release does to it.
    pub fn all(&self) -> impl Iterator<Item = (&'static str, &Issue)> {
        let Self { missing, reverted, closed, updated, .. } = self;
        let lists =
            [("not in the tracker", missing), ("fix reverted", reverted), ("closed", closed), ("updated", updated)];
        lists.into_iter().flat_map(|(outcome, list)| list.iter().map(move |issue| (outcome, issue)))
    }

    pub(super) fn of(records: &[Record], mentions: Mentions, home: Option<&Remote>) -> Self {
        let mut places: FxHashMap<String, usize> = FxHashMap::default();
        let mut found: Vec<(Outcome, Issue)> = Vec::new();
        for (commit, outcome, reference) in mentions.0.into_iter().rev() {
            let place = *places.entry(issue_key(&reference, home)).or_insert(found.len());
            let first = || (outcome, Issue { reference, commits: vec![commit] });
            match found.get_mut(place) {
                None => found.push(first()),
                Some(known) if known.0 < outcome => *known = first(),
                Some((same, issue)) if *same == outcome && issue.commits.last() != Some(&commit) => {
                    issue.commits.push(commit)
                }
                Some(_) => {}
            }
        }
        let without = records.iter().filter(|record| record.stands() && !record.is_merge && record.lacks_ticket);
        let mut issues = Self { commits_without: without.map(|record| record.id).collect(), ..Self::default() };
        for (outcome, issue) in found {
            match outcome {
                Outcome::Closed => issues.closed.push(issue),
                Outcome::Updated => issues.updated.push(issue),
                Outcome::Missing => issues.missing.push(issue),
                Outcome::Reverted => issues.reverted.push(issue),
            }
        }
        issues
    }
}
