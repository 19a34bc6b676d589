//! What the person who signs a release has to accept about a commit.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Fate, Grade, Record};
use crate::ledger::{Event, Kind, Source};
use crate::model::{Finding, Severity};
use crate::rules::REQUIRED_RUN;

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ExceptionKind {
    Error,
    FailedApply,
    Destroy,
    MissingRun,
    Warning,
    StateEdit,
    Removal,
    NoReview,
    NoTicket,
    StatedDestroy,
    StatedOpenApply,
    StatedOutOfBand,
}

pub struct Exception<'a> {
    pub kind: ExceptionKind,
    pub commit: &'a Record,
    pub finding: Option<&'a Finding>,
    pub event: Option<&'a Event>,
}

impl ExceptionKind {
    /// Whether only the words of a message show it. Those never decide the headline.
    pub fn is_stated(self) -> bool {
        self > Self::NoTicket
    }

    pub fn grade(self) -> Grade {
        match self {
            Self::Error | Self::FailedApply => Grade::Error,
            _ if self < Self::NoTicket => Grade::Warning,
            _ => Grade::Quiet,
        }
    }

    fn of_finding(finding: &Finding) -> Option<Self> {
        match (Fate::of(finding), finding.severity) {
            // That rule gives only a note once the commit has landed, which is when a release is signed.
            (Fate::Open | Fate::Noted, _) if finding.rule == REQUIRED_RUN.id => Some(Self::MissingRun),
            (Fate::Open, Severity::Error) => Some(Self::Error),
            (Fate::Open, _) => Some(Self::Warning),
            _ => None,
        }
    }

    fn of_event(event: &Event) -> Option<Self> {
        let by_basis = |shown, stated| Some(if event.basis == Source::Message { stated } else { shown });
        match event.kind {
            Kind::Destroy => by_basis(Self::Destroy, Self::StatedDestroy),
            Kind::Deferred if event.is_open() => by_basis(Self::FailedApply, Self::StatedOpenApply),
            Kind::OutOfBand => by_basis(Self::StateEdit, Self::StatedOutOfBand),
            Kind::Removed if event.is_loss() => Some(Self::Removal),
            _ => None,
        }
    }
}

/// As JSON and CSV spell it.
impl std::fmt::Display for ExceptionKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Exception<'_> {
    /// Whether it is a finding that a later commit has too, or whose cause is reported there.
    pub(super) fn is_repeated(&self) -> bool {
        self.finding.is_some_and(super::is_repeated)
    }
}

impl Record {
    pub fn exceptions(&self) -> impl Iterator<Item = Exception<'_>> {
        let bare = move |kind| Exception { kind, commit: self, finding: None, event: None };
        let findings = self.findings.iter();
        let findings = findings
            .filter_map(move |it| Some(Exception { finding: Some(it), ..bare(ExceptionKind::of_finding(it)?) }));
        let events = self.detail().events.iter();
        let events =
            events.filter_map(move |it| Some(Exception { event: Some(it), ..bare(ExceptionKind::of_event(it)?) }));
        let no_review = self.trail().approval.review.is_missing().then(|| bare(ExceptionKind::NoReview));
        findings.chain(events).chain(no_review).chain(self.lacks_ticket.then(|| bare(ExceptionKind::NoTicket)))
    }

    pub fn exception_kinds(&self) -> BTreeSet<ExceptionKind> {
        self.exceptions().map(|exception| exception.kind).collect()
    }
}
