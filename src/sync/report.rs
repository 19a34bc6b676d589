//! What `sync` would do, or did, about each reference.

use serde::Serialize;

use crate::model::{Commit, Id, IssueAction, IssueRef};
use crate::tracker::TrackerKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// There is something to write.
    Planned,
    Done,
    /// The tracker already has all that the reference asks for.
    Current,
    Skipped,
    Failed,
}

/// Why a reference gets less than it asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Error,
    Unaudited,
    /// A recorded apply failed, and no later one made up for it.
    ApplyFailed,
    Reverted,
    OffBranch,
    Negated,
    Partial,
    OtherRepository,
    PullRequest,
    Reopened,
    /// The commit is older than the issue.
    Predates,
    /// The issue takes no comments.
    Locked,
    AlreadyClosed,
    #[serde(rename = "twin")]
    Duplicate,
    Missing,
    Moved,
    Unknown,
    NoTracker,
    /// A request about this issue failed.
    Failed,
    /// The whole tracker cannot be used, as the report's errors say.
    Unusable,
}

/// One reference of one commit.
#[derive(Clone, Debug, Serialize)]
pub struct Action {
    /// The reference as written.
    pub issue: String,
    /// The title of the issue, if it was read.
    pub title: Option<String>,
    pub tracker: Option<TrackerKind>,
    pub commit: Id,
    pub subject: String,
    pub line: u32,
    pub reference: IssueAction,
    pub status: Status,
    /// Whether a comment is planned or, once applied, was written.
    pub comment: bool,
    /// The same for closing the issue.
    pub close: bool,
    pub reason: Option<Reason>,
    /// The reason in words, or what supports the action.
    pub why: String,
}

impl Action {
    pub(super) fn new(commit: &Commit, reference: &IssueRef, tracker: Option<TrackerKind>) -> Self {
        Self {
            issue: reference.id.clone(),
            title: None,
            tracker,
            commit: commit.id,
            subject: commit.subject().to_owned(),
            line: reference.at.line,
            reference: reference.action,
            status: Status::Planned,
            comment: false,
            close: false,
            reason: None,
            why: String::new(),
        }
    }

    pub(super) fn skip(&mut self, reason: Reason, why: impl Into<String>) {
        (self.comment, self.close) = (false, false);
        (self.status, self.reason, self.why) = (Status::Skipped, Some(reason), why.into());
    }

    /// Leaves what was written before the failure on record.
    pub(super) fn fail(&mut self, why: impl Into<String>) {
        (self.status, self.reason, self.why) = (Status::Failed, Some(Reason::Failed), why.into());
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Totals {
    pub commits: usize,
    pub comments: usize,
    pub closes: usize,
    pub current: usize,
    pub skipped: usize,
    pub failed: usize,
}

impl Totals {
    pub fn writes(&self) -> usize {
        self.comments + self.closes
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub schema: u32,
    /// False in a dry run.
    pub applied: bool,
    /// The closing branch.
    pub branch: String,
    /// Oldest commit first.
    pub actions: Vec<Action>,
    pub summary: Totals,
    /// A message for each tracker that could not be used.
    pub errors: Vec<String>,
    pub notices: Vec<String>,
}

impl Report {
    pub(super) fn count(&mut self) {
        let count = |test: fn(&Action) -> bool| self.actions.iter().filter(|action| test(action)).count();
        self.summary = Totals {
            commits: self.summary.commits,
            comments: count(|action| action.comment),
            closes: count(|action| action.close),
            current: count(|action| action.status == Status::Current),
            skipped: count(|action| action.status == Status::Skipped),
            failed: count(|action| action.status == Status::Failed),
        };
    }
}
