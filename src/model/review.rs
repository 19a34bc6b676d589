//! How a commit reached its branch, as a forge tells it.

use std::fmt;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Id;

/// The arrival of each commit that the forge could tell of. Nothing is known of a commit that is absent.
pub type Arrivals = FxHashMap<Id, Arrival>;

/// The trailers of the commits that were squashed into this one, as far as the forge told.
pub fn squashed_runs(arrivals: Option<&Arrivals>, commit: Id) -> &str {
    match arrivals.and_then(|arrivals| arrivals.get(&commit)) {
        Some(Arrival::Pulled(pull)) => &pull.squashed_runs,
        _ => "",
    }
}

/// How a commit that the forge has came to be there.
#[derive(Clone, Debug)]
pub enum Arrival {
    /// No merged pull request brought it.
    Pushed,
    Pulled(Arc<PullRequest>),
}

/// A pull or merge request that was merged. People go by their user names on the forge.
#[derive(Clone, Debug, Default, Serialize)]
pub struct PullRequest {
    /// `#12`, or on GitLab `!12`.
    pub id: String,
    /// Its web page.
    pub url: String,
    pub title: String,
    pub author: String,
    /// Who, other than its author, approved the version that was merged, before the merge.
    pub approved_by: Vec<String>,
    /// When the last of them approved.
    pub approved_at: Option<DateTime<Utc>>,
    pub merged_by: Option<String>,
    /// The approvals that do not count.
    pub discounted: Vec<DiscountedApproval>,
    /// The issues that it closes, as a message would name them: `#7`, `owner/name#7`, `OPS-7`.
    pub closes: Vec<String>,
    /// If it was squashed into one commit, the `Audit-Run:` trailers of its own commits.
    #[serde(skip)]
    pub squashed_runs: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DiscountedApproval {
    pub by: String,
    pub reason: Discount,
}

/// Why an approval is no review of what was merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Discount {
    /// By whoever opened the pull request or wrote all its commits.
    Own,
    /// Of an earlier version.
    Stale,
    /// Dismissed, or taken back by the reviewer.
    Dismissed,
    /// Given after the merge.
    Late,
    /// By a program.
    Bot,
    /// By someone whose review the forge does not count.
    Outsider,
    /// Nothing shows who gave it or what they saw.
    Unverified,
}

impl fmt::Display for DiscountedApproval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self.reason {
            Discount::Own => "wrote part of the change",
            Discount::Stale => "approved other content than what landed",
            Discount::Dismissed => "gave an approval that was dismissed or withdrawn",
            Discount::Late => "approved after the merge",
            Discount::Bot => "is a bot",
            Discount::Outsider => "is not a reviewer whom the forge counts",
            Discount::Unverified => "gave an approval that could not be verified",
        };
        write!(f, "{} {reason}", self.by)
    }
}
