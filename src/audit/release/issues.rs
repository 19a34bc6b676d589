//! The issues that a release closes and updates.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Record;
use crate::audit::issue_key::issue_key;
use crate::model::{Id, IssueAction, IssueKind, IssueRef};
use crate::repo::Remote;

/// Each issue is in one list, in the order in which the release first names them.
#[derive(Default, Serialize)]
pub struct Issues {
    pub closed: Vec<Issue>,
    pub updated: Vec<Issue>,
    /// Closed only by commits that the release reverts.
    pub reverted: Vec<Issue>,
    /// The commits that name no issue or pull request, newest first. Merges and cancelled commits are left out.
    pub commits_without: Vec<Id>,
}

#[derive(Serialize)]
pub struct Issue {
    /// As the first of `commits` writes it.
    #[serde(rename = "id", serialize_with = "as_written")]
    pub reference: IssueRef,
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
}

fn outcome(record: &Record, reference: &IssueRef) -> Option<Outcome> {
    // The subject of a revert quotes the one that it takes back.
    let quoted = record.facts.subject.revert && reference.at.line == record.facts.subject.at.line;
    let closes = reference.closes();
    if quoted || record.twin_of.is_some() || reference.action == IssueAction::Mentions {
        return None;
    }
    match record.reverted_by {
        Some(_) => closes.then_some(Outcome::Reverted),
        None => Some(if closes { Outcome::Closed } else { Outcome::Updated }),
    }
}

impl Issues {
    pub(super) fn of(records: &[Record], home: Option<&Remote>) -> Self {
        let mut places: FxHashMap<String, usize> = FxHashMap::default();
        let mut found: Vec<(Outcome, Issue)> = Vec::new();
        for (record, reference) in records.iter().rev().flat_map(|r| r.facts.issues.iter().map(move |i| (r, i))) {
            let Some(outcome) = outcome(record, reference) else { continue };
            let first = || (outcome, Issue { reference: reference.clone(), commits: vec![record.id()] });
            let place = *places.entry(issue_key(reference, home)).or_insert(found.len());
            match found.get_mut(place) {
                None => found.push(first()),
                Some(known) if known.0 < outcome => *known = first(),
                Some((same, issue)) if *same == outcome && issue.commits.last() != Some(&record.id()) => {
                    issue.commits.push(record.id());
                }
                Some(_) => {}
            }
        }
        let names_none = |record: &&Record| record.facts.issues.iter().all(|i| i.kind == IssueKind::Placeholder);
        let without = records.iter().filter(|record| record.stands() && !record.commit.is_merge()).filter(names_none);
        let mut issues = Self { commits_without: without.map(Record::id).collect(), ..Self::default() };
        for (outcome, issue) in found {
            match outcome {
                Outcome::Closed => issues.closed.push(issue),
                Outcome::Updated => issues.updated.push(issue),
                Outcome::Reverted => issues.reverted.push(issue),
            }
        }
        issues
    }
}
