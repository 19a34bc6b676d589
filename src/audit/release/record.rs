//! What a report keeps of each commit, and what became of the commit and its findings.

use std::ops::Deref;

use chrono::Datelike;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::areas::Areas;
use crate::model::{Audit, Finding, Id, Severity, Verdict};
use crate::repo::{Mailmap, Repo};

/// The changed paths that are kept of a commit.
const MOST_CHANGES: usize = 20;

/// An audit whose list of changes is cut short.
pub struct Record {
    pub audit: Audit,
    /// The author's name, after `.mailmap`.
    pub author: String,
    /// The number of paths that the commit changes.
    pub changed: usize,
    /// The stacks or top-level folders that it changes, sorted.
    pub areas: Vec<String>,
    /// Whether it reverts commits of this release and no others, so that together they come to nothing.
    pub cancels: bool,
}

/// What became of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// An error or a warning that needs attention.
    Open,
    Mended,
    Waived,
    /// It never was more than a note.
    Noted,
}

/// The verdict on a whole commit, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Error,
    Warning,
    /// Its findings are all mended or waived.
    Settled,
    /// It has no finding, and a confirmed claim.
    Confirmed,
    /// It has neither.
    Quiet,
}

impl Finding {
    /// The severity before any waiver.
    pub fn raised_as(&self) -> Severity {
        self.waived.as_ref().map_or(self.severity, |waiver| waiver.severity)
    }
}

impl Fate {
    pub fn of(finding: &Finding) -> Self {
        match finding {
            Finding { waived: Some(_), .. } => Self::Waived,
            Finding { severity: Severity::Note, .. } => Self::Noted,
            Finding { mended_by: Some(_), .. } => Self::Mended,
            _ => Self::Open,
        }
    }
}

impl Standing {
    pub const ALL: [Self; 5] = [Self::Error, Self::Warning, Self::Settled, Self::Confirmed, Self::Quiet];

    /// What one finding makes of its commit.
    pub fn of(finding: &Finding) -> Self {
        match (Fate::of(finding), finding.severity) {
            (Fate::Open, Severity::Error) => Self::Error,
            (Fate::Open, _) => Self::Warning,
            (Fate::Mended | Fate::Waived, _) => Self::Settled,
            (Fate::Noted, _) => Self::Quiet,
        }
    }
}

impl From<Verdict> for Standing {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Confirmed => Self::Confirmed,
            Verdict::Contradicted => Self::Error,
            Verdict::Unverifiable => Self::Quiet,
        }
    }
}

impl Record {
    pub(super) fn new(mut audit: Audit, areas: &mut Areas<'_>, mailmap: &Mailmap) -> Self {
        let changes = &mut audit.footprint.changes;
        let (changed, areas) = (changes.len(), areas.of(changes));
        changes.truncate(MOST_CHANGES);
        changes.shrink_to_fit();
        Self { author: mailmap.name(&audit.commit.author), audit, changed, areas, cancels: false }
    }

    pub fn id(&self) -> Id {
        self.commit.id
    }

    /// Whether the commit has a real date. One made with no clock is dated 1970.
    pub fn is_dated(&self) -> bool {
        self.commit.committer.time.year() > 1970
    }

    /// Whether its change is in the release, and is not counted under a twin.
    pub fn stands(&self) -> bool {
        self.reverted_by.is_none() && self.twin_of.is_none() && !self.cancels
    }

    pub fn standing(&self) -> Standing {
        let confirmed = self.claims.iter().any(|claim| claim.verdict == Verdict::Confirmed);
        let otherwise = if confirmed { Standing::Confirmed } else { Standing::Quiet };
        self.findings.iter().map(Standing::of).fold(otherwise, Ord::min)
    }
}

impl Deref for Record {
    type Target = Audit;

    fn deref(&self) -> &Audit {
        &self.audit
    }
}

/// Marks the reverts that cancel out, and the commits that go with a reverted merge.
pub(super) fn cancel_reverts(repo: &Repo, records: &mut [Record]) {
    let here: FxHashSet<Id> = records.iter().map(Record::id).collect();
    let reverting: FxHashSet<Id> = records.iter().filter_map(|record| record.reverted_by).collect();
    let mut merged: FxHashMap<Id, Id> = FxHashMap::default();
    for record in records {
        let Record { audit, cancels, .. } = record;
        if let Some(revert) = audit.reverted_by {
            merged.extend(repo.merged_by(&audit.commit).map(|id| (id, revert)));
        }
        audit.reverted_by = audit.reverted_by.or(merged.remove(&audit.commit.id));
        let reverts = &audit.footprint.reverts;
        *cancels =
            (!reverts.is_empty() || reverting.contains(&audit.commit.id)) && reverts.iter().all(|id| here.contains(id));
    }
}
