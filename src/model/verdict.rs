//! Claims, their verdicts, and the severity of a finding.

use std::fmt;

use serde::Serialize;

use super::At;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Plan,
    Imports,
    Issues,
    Generated,
    Files,
    Commits,
    Counts,
    Values,
    Undisclosed,
    Symbols,
    Tests,
    Runs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Confirmed,
    Contradicted,
    Unverifiable,
}

/// A verdict as people read it, which sets consistent claims apart from the other unverifiable ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Confirmed,
    Consistent,
    Contradicted,
    Unverifiable,
}

impl Standing {
    pub const ALL: [Self; 4] = [Self::Confirmed, Self::Consistent, Self::Contradicted, Self::Unverifiable];
}

/// What settles a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The files of the commit and of its parent.
    Tree,
    /// Other commits.
    History,
    /// A recorded run or a saved plan.
    Run,
    Tracker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
display_as_serialized!(
    Family,
    Verdict,
    Standing,
    Basis,
    Severity,
    super::Stage,
    super::SymbolAction,
    super::FileAction,
    super::IssueAction,
    super::OperationKind
);

/// A statement of the message, and what the repository says to it.
#[derive(Clone, Debug, Serialize)]
pub struct Claim {
    pub family: Family,
    pub verdict: Verdict,
    /// Whether an unverifiable claim agrees with all that is known.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub consistent: bool,
    /// What settles it; `None` while it is unverifiable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    #[serde(flatten)]
    pub at: At,
    /// What shows the verdict, or why nothing does.
    pub evidence: String,
    /// The file that holds the evidence, such as the one that declares an imported resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl Claim {
    /// The worst of a family's claims that begin within some words. `claims` are sorted by where they begin.
    pub fn worst_at(claims: &[Self], family: Family, at: At) -> Option<&Self> {
        let from = claims.partition_point(|claim| claim.at.span.0 < at.span.0);
        let within = claims[from..].iter().take_while(|claim| claim.at.span.0 < at.span.1);
        let worst_first = [Standing::Contradicted, Standing::Confirmed, Standing::Consistent, Standing::Unverifiable];
        let rank = |claim: &&Self| worst_first.iter().position(|&it| it == claim.standing());
        within.filter(|claim| claim.family == family).min_by_key(rank)
    }

    pub fn standing(&self) -> Standing {
        match self.verdict {
            Verdict::Confirmed => Standing::Confirmed,
            Verdict::Contradicted => Standing::Contradicted,
            Verdict::Unverifiable if self.consistent => Standing::Consistent,
            Verdict::Unverifiable => Standing::Unverifiable,
        }
    }
}
