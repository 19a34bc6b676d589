//! What became of a finding, and the grades that give a report its colours.

use serde::Serialize;

use crate::model::{Finding, Severity, Standing};

/// What became of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// An error or a warning that needs attention.
    Open,
    Fixed,
    Waived,
    /// It never was more than a note.
    Noted,
}

/// The worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Error,
    Warning,
    /// Fixed or waived.
    Settled,
    Confirmed,
    /// It agrees with all that is known, though nothing proves it.
    Consistent,
    /// Not checked, or neither good nor bad.
    Quiet,
}

/// Its class in the page's style sheet.
impl std::fmt::Display for Grade {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Fate {
    pub fn of(finding: &Finding) -> Self {
        match finding {
            Finding { waived: Some(_), .. } => Self::Waived,
            Finding { severity: Severity::Note, .. } => Self::Noted,
            Finding { fixed_by: Some(_), .. } => Self::Fixed,
            _ => Self::Open,
        }
    }
}

impl Grade {
    pub const ALL: [Self; 6] =
        [Self::Error, Self::Warning, Self::Settled, Self::Confirmed, Self::Consistent, Self::Quiet];

    pub fn of(finding: &Finding) -> Self {
        match (Fate::of(finding), finding.severity) {
            (Fate::Open, Severity::Error) => Self::Error,
            (Fate::Open, _) => Self::Warning,
            (Fate::Fixed | Fate::Waived, _) => Self::Settled,
            (Fate::Noted, _) => Self::Quiet,
        }
    }
}

impl From<Standing> for Grade {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::Confirmed => Self::Confirmed,
            Standing::Consistent => Self::Consistent,
            Standing::Contradicted => Self::Error,
            Standing::Unverifiable => Self::Quiet,
        }
    }
}
