//! What a report keeps of each commit.

use std::sync::Arc;

use chrono::{DateTime, FixedOffset};

use super::Trail;
use super::authors::Credit;
use super::merges::Merge;
use crate::ledger::Event;
use crate::model::{Audit, Finding, Id, OperationKind};

/// A release can have half a million of these, so each is small.
pub struct Record {
    pub id: Id,
    /// The commit date.
    pub time: DateTime<FixedOffset>,
    /// When it reached the branch.
    pub landed: DateTime<FixedOffset>,
    pub subject: Box<str>,
    pub credit: Arc<Credit>,
    /// The Terraform stacks that it changes, sorted.
    pub stacks: Arc<Vec<String>>,
    pub is_merge: bool,
    pub skipped: bool,
    /// Whether its change needs a ticket, and none of that change's commits names one.
    pub lacks_ticket: bool,
    /// Whether it reverts commits of this release and no others, so that together they come to nothing.
    pub cancels: bool,
    pub findings: Box<[Finding]>,
    /// The merge of its change, which may be the commit itself.
    pub(super) merge: Option<Arc<Merge>>,
    pub(super) trail: Option<Box<Trail>>,
    pub(super) detail: Option<Box<Detail>>,
}

/// What only some commits have. The others read as [`Detail::BLANK`].
pub struct Detail {
    pub reverted_by: Option<Id>,
    pub duplicate_of: Option<Id>,
    pub reverts: Vec<Id>,
    /// All but those on issues.
    pub events: Vec<Event>,
    /// `[ci skip]` or the like, as written.
    pub ci_skip: Option<String>,
    /// Set for a breaking change, and empty where its subject says it all.
    pub breaking_change: Option<String>,
    pub unchecked: Vec<String>,
}

impl Detail {
    const BLANK: &'static Self = &Self {
        reverted_by: None,
        duplicate_of: None,
        reverts: Vec::new(),
        events: Vec::new(),
        ci_skip: None,
        breaking_change: None,
        unchecked: Vec::new(),
    };

    /// `None` if it would be blank.
    pub(super) fn of(audit: &Audit, events: &[Event]) -> Option<Box<Self>> {
        let ci_skip = audit.facts.operations.iter().find(|operation| operation.kind == OperationKind::CiSkip);
        let mut detail = Self {
            reverted_by: audit.reverted_by,
            duplicate_of: audit.duplicate_of,
            reverts: audit.footprint.reverts.clone(),
            events: events.iter().filter(|event| event.issue.is_none()).cloned().collect(),
            ci_skip: ci_skip.map(|operation| operation.text.clone()),
            breaking_change: super::risks::breaking_change(audit),
            unchecked: audit.unchecked.clone(),
        };
        detail.events.shrink_to_fit();
        let Self { reverted_by, duplicate_of, reverts, events, ci_skip, breaking_change, unchecked } = &detail;
        let is_blank = reverted_by.or(*duplicate_of).is_none()
            && ci_skip.as_ref().or(breaking_change.as_ref()).is_none()
            && reverts.len() + events.len() + unchecked.len() == 0;
        (!is_blank).then(|| Box::new(detail))
    }
}

impl Record {
    pub fn trail(&self) -> &Trail {
        self.trail.as_deref().unwrap_or(Trail::BLANK)
    }

    pub fn detail(&self) -> &Detail {
        self.detail.as_deref().unwrap_or(Detail::BLANK)
    }

    pub fn is_breaking(&self) -> bool {
        self.detail().breaking_change.is_some()
    }

    /// Whether it is reverted, or is a revert that cancels out.
    pub fn is_cancelled(&self) -> bool {
        self.detail().reverted_by.is_some() || self.cancels
    }

    /// Whether its work is in the release, and is not counted under a duplicate.
    pub fn stands(&self) -> bool {
        !self.is_cancelled() && self.detail().duplicate_of.is_none()
    }
}
