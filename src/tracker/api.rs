//! What every tracker can do, and the ways in which that fails.

use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;

use super::markup::Document;

/// An issue tracker. Keys are the tracker's own: `7`, `PROJ-7`, `app-4kq`.
pub trait Tracker {
    /// Reads many issues in few requests, and answers for each key in turn.
    fn look_up(&self, keys: &[&str]) -> Result<Vec<Lookup>>;
    /// Reads an issue again.
    fn refresh(&self, issue: &Issue) -> Result<Lookup>;
    fn comments(&self, issue: &Issue) -> Result<Vec<Comment>>;
    /// Some comments of many issues, by key, where that is cheaper than asking for each.
    fn comments_in_bulk(&self, _issues: &[&Issue]) -> Result<HashMap<String, Vec<Comment>>> {
        Ok(HashMap::new())
    }
    /// Whether the tracker shows that a [`Comment::author`] has no part in the project. Where it cannot tell, they have.
    fn is_outsider(&self, _author: &str) -> Result<bool> {
        Ok(false)
    }
    fn reopened(&self, issue: &Issue) -> Result<Reopened>;
    /// Adds a comment, and gives its id if it can be withdrawn. After [`Error::Transient`] it may or may not be there.
    fn comment(&self, issue: &Issue, comment: &Document) -> Result<Option<u64>>;
    /// Deletes a comment that [`Tracker::comment`] has just added.
    fn delete_comment(&self, _issue: &Issue, _comment: u64) -> Result<()> {
        Ok(())
    }
    /// Closes an open issue, giving `reason` where the tracker keeps one.
    fn close(&self, issue: &Issue, reason: &str) -> Result<()>;
}

/// The trackers that git-audit speaks to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum TrackerKind {
    Beads,
    #[value(alias = "forgejo")]
    Gitea,
    Github,
    Gitlab,
    Jira,
}

impl TrackerKind {
    pub const ALL: [Self; 5] = [Self::Beads, Self::Gitea, Self::Github, Self::Gitlab, Self::Jira];

    /// Whether the tracker lives beside the repository and numbers its issues `#N`.
    pub fn is_forge(self) -> bool {
        matches!(self, Self::Gitea | Self::Github | Self::Gitlab)
    }

    /// The environment variable that holds the token.
    pub fn token_variable(self) -> Option<&'static str> {
        match self {
            Self::Beads => None,
            Self::Gitea => Some("GITEA_TOKEN"),
            Self::Github => Some("GITHUB_TOKEN"),
            Self::Gitlab => Some("GITLAB_TOKEN"),
            Self::Jira => Some("JIRA_TOKEN"),
        }
    }
}

impl fmt::Display for TrackerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Issue {
    /// The key that the issue has now, which after a move differs from the one asked for.
    pub key: String,
    pub title: Option<String>,
    pub closed: bool,
    /// Whether its conversation is locked against further comments.
    pub locked: bool,
    pub created: Option<DateTime<Utc>>,
    /// The time of the last change, a change of state included.
    pub updated: Option<DateTime<Utc>>,
    pub comment_count: Option<u64>,
    /// Whether the tracker marks the issue itself as reopened.
    pub marked_reopened: bool,
}

impl Issue {
    /// Whether a commit of this date cannot have meant this issue, as in a fork whose numbers start again.
    pub fn is_younger_than(&self, committed: DateTime<Utc>) -> bool {
        /// Covers a wrong clock, and an issue that is filed just after its fix.
        const LEEWAY: TimeDelta = TimeDelta::days(1);
        self.created.is_some_and(|created| committed + LEEWAY < created)
    }
}

/// What a key turns out to name.
#[derive(Clone, Debug)]
pub enum Lookup {
    Found(Issue),
    PullRequest,
    /// An issue that now belongs to another project.
    Moved,
    /// Nothing, in a project whose issues can be seen.
    Missing,
    /// The tracker cannot tell, for this reason.
    Unknown(String),
    /// Reading this one key failed.
    Failed(String),
}

impl Lookup {
    /// An answer for each key: the one `found` in bulk, or else what `read` gives for that key alone.
    pub fn each(
        keys: &[&str],
        mut found: HashMap<String, Self>,
        read: impl Fn(&str) -> Result<Self>,
    ) -> Result<Vec<Self>> {
        let mut streak = FailureStreak::default();
        keys.iter().map(|&key| found.remove(key).map_or_else(|| Self::or_failed(streak.watch(read(key))), Ok)).collect()
    }

    /// Keeps the failure of one key from becoming the failure of all.
    fn or_failed(result: Result<Self>) -> Result<Self> {
        match result {
            Err(Error::Refused(why) | Error::Transient { why, .. }) => Ok(Self::Failed(why)),
            other => other,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Comment {
    pub id: Option<u64>,
    /// Who wrote it, unless the comment itself shows that they have a part in the project.
    pub author: Option<String>,
    pub text: String,
    pub created: Option<DateTime<Utc>>,
}

/// When an issue last went from closed to open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reopened {
    Never,
    At(DateTime<Utc>),
    /// The tracker does not show its history.
    Unknown,
}

impl Reopened {
    /// The latest of these reopenings. One that has no time may have been just now.
    pub fn among(times: impl Iterator<Item = Option<DateTime<Utc>>>) -> Self {
        times.map(|time| time.unwrap_or_else(Utc::now)).max().map_or(Self::Never, Self::At)
    }
}

#[derive(Clone, Debug)]
pub enum Error {
    /// No further request can succeed: a bad token, no server, no such project.
    Fatal(String),
    /// The tracker turned this one request down.
    Refused(String),
    /// The request may succeed another time. A write may have taken effect, or may yet do so for as long as it `may_take`.
    Transient { why: String, may_take: Duration },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Fatal(message) | Self::Refused(message) | Self::Transient { why: message, .. }) = self;
        f.write_str(message)
    }
}

impl Error {
    /// For a request that everything else depends on.
    pub fn fatal(self) -> Self {
        Self::Fatal(self.to_string())
    }

    /// For a server that accepts a request to close and ignores it.
    pub fn left_open() -> Self {
        Self::Refused("the server left the issue open; the token may lack the right to close it".to_owned())
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// Tells a server that is down from an issue that fails, so that a run does not retry for hours.
#[derive(Default)]
pub struct FailureStreak(u32);

impl FailureStreak {
    /// Issues in a row that fail even after retries.
    const LIMIT: u32 = 5;

    pub fn watch<T>(&mut self, result: Result<T>) -> Result<T> {
        self.0 = if matches!(result, Err(Error::Transient { .. })) { self.0 + 1 } else { 0 };
        match result {
            Err(error) if self.0 >= Self::LIMIT => Err(Error::Fatal(format!("the server keeps failing: {error}"))),
            other => other,
        }
    }
}
