//! What a forge tells about its merged pull requests.

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::patch::Patch;
use crate::model::Id;
use crate::model::review::Discount;
use crate::tracker::Result;
use crate::tracker::json::time;

/// A tracker that also has pull requests.
pub trait Forge {
    /// At least those that were merged from this time on.
    fn merged_since(&self, since: DateTime<Utc>) -> Result<Vec<MergedPull>>;
    fn has(&self, commit: Id) -> Result<bool>;
    fn details(&self, pull: &MergedPull) -> Result<Details>;
    /// What the pull request changed when its branch was at `version`, if the forge still shows that.
    /// `target` is the tip of the target branch before the merge.
    fn patch(&self, pull: &MergedPull, target: Id, version: &str) -> Result<Option<Patch>>;
}

/// A merged pull request, as a list gives it.
#[derive(Default)]
pub struct MergedPull {
    pub number: u64,
    pub id: String,
    pub url: String,
    pub title: String,
    pub description: String,
    pub author: String,
    /// Who set an agent to work on it.
    pub requesters: Vec<String>,
    pub merged_at: Option<DateTime<Utc>>,
    pub merged_by: Option<String>,
    /// The last commit of its branch.
    pub head: String,
    /// The commit that the merge left at the tip of the target branch; empty if the forge does not say.
    pub landing: String,
    pub landing_source: LandingSource,
    /// The squash commit, where a merge commit follows it.
    pub squash: Option<String>,
}

/// How far [`MergedPull::landing`] can be trusted.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum LandingSource {
    /// The forge made the commit, or found the head in it.
    #[default]
    Forge,
    /// A user may have named any commit, as Gitea's "manually merged" allows.
    User,
    /// The forge names only the head, and may have rebased it on the way.
    Head,
}

/// What takes further requests for each pull request.
#[derive(Default)]
pub struct Details {
    pub head: String,
    /// The commits of its branch, which a squash or a rebase leaves out of the history.
    pub commits: Vec<PullCommit>,
    /// Whether the forge lists only the oldest of them.
    pub is_truncated: bool,
    /// The approvals and the requests for changes.
    pub reviews: Vec<PullReview>,
    pub merged_by: Option<String>,
    /// The issues that it closes, where the forge keeps a list of them.
    pub closes: Option<Vec<String>>,
}

#[derive(Default)]
pub struct PullCommit {
    pub id: String,
    pub parents: Vec<String>,
    pub message: String,
    pub author: Identity,
    pub authored: Option<DateTime<Utc>>,
    pub committed: Option<DateTime<Utc>>,
}

pub struct PullReview {
    pub reviewer: Identity,
    pub at: Option<DateTime<Utc>>,
    /// Otherwise it asks for changes.
    pub approves: bool,
    /// Why it does not count, as far as the forge itself shows.
    pub discount: Option<Discount>,
    /// The commit that was reviewed. `None` where the forge has compared that with the head.
    pub version: Option<String>,
}

/// A person as an account or a commit names them. What is not known is empty.
#[derive(Clone, Default)]
pub struct Identity {
    pub login: String,
    pub name: String,
    pub email: String,
}

impl Identity {
    pub fn of_login(login: &str) -> Self {
        Self { login: login.to_owned(), ..Self::default() }
    }

    /// Whether this account may be the author. It errs towards yes, which can only discount an approval.
    pub fn may_be(&self, author: &Self) -> bool {
        let same = |ours: &str, theirs: &str| !ours.is_empty() && ours.to_lowercase() == theirs.to_lowercase();
        // A forge's private addresses are `login@…` or `123+login@…`.
        let mailbox = author.email.split('@').next().unwrap_or_default().rsplit('+').next().unwrap_or_default();
        if !author.login.is_empty() {
            return same(&self.login, &author.login);
        }
        same(&self.email, &author.email)
            || same(&self.name, &author.name)
            || same(&self.login, &author.name)
            || same(&self.login, mailbox)
    }

    /// Whether the login is named as programs' accounts are: `ci[bot]`, `release-bot`, `project_7_bot_1f`.
    pub fn is_named_as_bot(&self) -> bool {
        let login = self.login.to_lowercase();
        login.starts_with("service_account_") || login.split(['-', '_', '.', '[', ']']).any(|word| word == "bot")
    }
}

/// Whether an entry of a list of pull requests last changed before this time, and so was not merged since.
pub fn changed_before(pull: &Value, since: DateTime<Utc>) -> bool {
    time(&pull["updated_at"]).is_some_and(|updated| updated < since)
}
