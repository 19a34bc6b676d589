//! The change that landed: a pull request, a merged branch or a direct push, with its commits.

use chrono::{DateTime, FixedOffset};
use rustc_hash::FxHashMap;

use super::merges::Merge;
use super::{Exception, Record, Release, Review};
use crate::model::Id;

#[derive(Clone, Copy)]
pub struct LandedChange<'a> {
    records: &'a [Record],
    /// The indexes of its commits, newest first. Never empty.
    members: &'a [(u32, u32)],
}

/// The index of each commit, after that of the newest commit of its change. Sorted, so each change is one run.
pub(super) struct Changes(Vec<(u32, u32)>);

impl Changes {
    /// Groups the commits, and shares the ticket of any one with the rest of its change.
    pub fn group(records: &mut [Record]) -> Self {
        let mut newest: FxHashMap<(Option<&str>, Option<Id>), u32> = FxHashMap::default();
        let mut members = Vec::with_capacity(records.len());
        for (record, at) in records.iter().zip(0..) {
            let first = match (record.trail().pull_request.as_deref(), &record.merge) {
                (None, None) => at,
                (None, Some(merge)) => *newest.entry((None, Some(merge.id))).or_insert(at),
                (request, _) => *newest.entry((request, None)).or_insert(at),
            };
            members.push((first, at));
        }
        members.sort_unstable();
        for change in members.chunk_by(|a, b| a.0 == b.0) {
            let commits = || change.iter().map(|&(_, at)| &records[at as usize]);
            // A merge alone only brings the work of other changes.
            let lacks_ticket = commits().all(|it| it.lacks_ticket) && commits().any(|it| !it.is_merge);
            change.iter().for_each(|&(_, at)| records[at as usize].lacks_ticket = lacks_ticket);
        }
        Self(members)
    }
}

impl Release {
    /// Newest first.
    pub fn changes(&self) -> impl Iterator<Item = LandedChange<'_>> {
        self.changes.0.chunk_by(|a, b| a.0 == b.0).map(|members| LandedChange { records: &self.commits, members })
    }
}

impl<'a> LandedChange<'a> {
    /// Newest first.
    pub fn commits(self) -> impl DoubleEndedIterator<Item = &'a Record> + ExactSizeIterator + Clone {
        self.members.iter().map(move |&(_, at)| &self.records[at as usize])
    }

    /// Its merge, or else its newest commit.
    pub fn head(self) -> &'a Record {
        &self.records[self.members[0].0 as usize]
    }

    /// Its commits without the merges, unless it has no others.
    pub fn work(self) -> Vec<&'a Record> {
        let work: Vec<_> = self.commits().filter(|record| !record.is_merge).collect();
        if work.is_empty() { self.commits().collect() } else { work }
    }

    pub fn pull_request(self) -> Option<&'a str> {
        self.head().trail().pull_request.as_deref()
    }

    pub fn landed(self) -> DateTime<FixedOffset> {
        self.head().landed
    }

    /// The title of its pull request, the subject of its merge, or that of its first commit.
    pub fn title(self) -> &'a str {
        let work = self.work();
        match self.head().merge.as_deref().filter(|merge| merge.pull_request.as_deref() == self.pull_request()) {
            Some(Merge { title: Some(title), pull_request, .. }) if pull_request.is_some() || work.len() > 1 => title,
            _ => &work[work.len() - 1].subject,
        }
    }

    /// That of its least reviewed commit.
    pub fn review(self) -> Review {
        self.commits().map(|record| record.trail().approval.review).min().unwrap_or(Review::Unknown)
    }

    /// Those of its commits, the gravest first, less the findings that another commit reports.
    pub fn exceptions(self) -> Vec<Exception<'a>> {
        let mut all: Vec<_> = self.commits().flat_map(Record::exceptions).filter(|it| !it.is_repeated()).collect();
        all.sort_by_key(|exception| exception.kind);
        all
    }
}
