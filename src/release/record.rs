//! What a report keeps of each commit.

use std::sync::Arc;

use chrono::{DateTime, Datelike, FixedOffset};

use super::authors::Credit;
use super::{Change, Fault, Grade};
use crate::ledger::Event;
use crate::model::{At, Audit, Claim, Family, Id, Operation, Standing};

/// A release can have half a million of these, so each is small.
pub struct Record {
    pub id: Id,
    /// The commit date.
    pub time: DateTime<FixedOffset>,
    pub subject: Box<str>,
    pub credit: Arc<Credit>,
    /// The stacks or top-level folders that it changes, sorted.
    pub areas: Arc<Vec<String>>,
    pub is_merge: bool,
    pub skipped: bool,
    pub is_breaking: bool,
    /// Whether it names an issue or a pull request.
    pub names_issue: bool,
    /// Whether it reverts commits of this release and no others, so that together they come to nothing.
    pub cancels: bool,
    /// For each of [`Standing::ALL`], whether it has such a claim.
    pub(super) standings: [bool; Standing::ALL.len()],
    pub findings: Box<[Fault]>,
    pub(super) change: Option<Box<Change>>,
    pub(super) detail: Option<Box<Detail>>,
}

/// What a report needs of only some commits. The others have none, and read as [`Detail::BLANK`].
pub struct Detail {
    pub reverted_by: Option<Id>,
    pub duplicate_of: Option<Id>,
    pub reverts: Vec<Id>,
    /// All but those on issues.
    pub events: Vec<Event>,
    pub operations: Vec<Operation>,
    /// Those on plans and imports.
    claims: Vec<Claim>,
    /// What a `BREAKING CHANGE` trailer says.
    pub breaking_change: Option<String>,
    /// The changed paths, if the evidence of a finding names only some of them.
    pub changed: Vec<String>,
    pub unchecked: Vec<String>,
}

impl Detail {
    const BLANK: &'static Self = &Self {
        reverted_by: None,
        duplicate_of: None,
        reverts: Vec::new(),
        events: Vec::new(),
        operations: Vec::new(),
        claims: Vec::new(),
        breaking_change: None,
        changed: Vec::new(),
        unchecked: Vec::new(),
    };

    /// `None` if it would be blank.
    pub(super) fn of(audit: &Audit, events: &[Event]) -> Option<Box<Self>> {
        let Audit { facts, footprint, .. } = audit;
        let is_shortened = audit.findings.iter().any(|finding| finding.is_shortened());
        let changes = if is_shortened { &footprint.changes[..] } else { &[] };
        let in_ledger = |claim: &&Claim| matches!(claim.family, Family::Plan | Family::Imports);
        let breaking_change = facts.trailers.iter().find(|trailer| trailer.key.starts_with("BREAKING"));
        let mut detail = Self {
            reverted_by: audit.reverted_by,
            duplicate_of: audit.duplicate_of,
            reverts: footprint.reverts.clone(),
            events: events.iter().filter(|event| event.issue.is_none()).cloned().collect(),
            operations: facts.operations.clone(),
            claims: audit.claims.iter().filter(in_ledger).cloned().collect(),
            breaking_change: breaking_change.map(|trailer| trailer.value.clone()),
            changed: changes.iter().map(|change| change.path.clone()).collect(),
            unchecked: audit.unchecked.clone(),
        };
        detail.events.shrink_to_fit();
        detail.claims.shrink_to_fit();
        (!detail.is_blank()).then(|| Box::new(detail))
    }

    /// Claims do not count: they are looked up only for the events and facts.
    fn is_blank(&self) -> bool {
        let Self { reverts, events, operations, changed, unchecked, .. } = self;
        let lengths = [reverts.len(), events.len(), operations.len(), changed.len(), unchecked.len()];
        self.reverted_by.or(self.duplicate_of).is_none() && self.breaking_change.is_none() && lengths == [0; 5]
    }
}

impl Record {
    pub fn change(&self) -> &Change {
        self.change.as_deref().unwrap_or(Change::BLANK)
    }

    pub fn detail(&self) -> &Detail {
        self.detail.as_deref().unwrap_or(Detail::BLANK)
    }

    pub fn has_claim(&self, standing: Standing) -> bool {
        Standing::ALL.into_iter().zip(self.standings).any(|it| it == (standing, true))
    }

    /// Whether the commit has a real date. One made with no clock is dated 1970.
    pub fn is_dated(&self) -> bool {
        self.time.year() > 1970
    }

    /// Whether it is reverted, or is a revert that cancels out.
    pub fn is_cancelled(&self) -> bool {
        self.detail().reverted_by.is_some() || self.cancels
    }

    /// Whether its change is in the release, and is not counted under a duplicate.
    pub fn stands(&self) -> bool {
        !self.is_cancelled() && self.detail().duplicate_of.is_none()
    }

    /// Whether a reader would miss an issue or a pull request in its message.
    pub fn lacks_issue(&self) -> bool {
        self.stands() && !self.is_merge && !self.names_issue
    }

    pub fn grade(&self) -> Grade {
        let agreeing = [Standing::Confirmed, Standing::Consistent].into_iter().filter(|&it| self.has_claim(it));
        self.findings.iter().map(|finding| finding.grade).chain(agreeing.map(Grade::from)).fold(Grade::Quiet, Ord::min)
    }

    /// The claim on a plan or an import.
    pub fn claim_at(&self, family: Family, at: At) -> Option<&Claim> {
        Claim::worst_at(&self.detail().claims, family, at)
    }
}
