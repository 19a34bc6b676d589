//! Asks a forge which pull request brought each commit, and who approved it.
//!
//! The forge names the commit at which each pull request landed; git tells which others came with that one. So a
//! commit that was pushed costs no request, and every way of merging is read alike on every forge.

mod approval;
mod landing;

use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::dialect::Dialect;
use super::gitlab::Gitlab;
use super::json::time;
use super::numbered::Numbered;
use super::{Error, Failing, Kind, Result, Trackers};
use crate::model::review::{Arrival, Arrivals, PullRequest};
use crate::model::{Commit, Id, IssueRef};
use landing::Landing;

/// How much earlier than the date of its commit a forge's clock may put a merge.
const SKEW: TimeDelta = TimeDelta::days(1);

/// A tracker that also has pull requests.
pub(super) trait Forge {
    /// At least those that were merged from this time on.
    fn merged_since(&self, since: DateTime<Utc>) -> Result<Vec<Merged>>;
    fn has(&self, commit: Id) -> Result<bool>;
    fn steps(&self, pull: &Merged) -> Result<Vec<Step>>;
    /// The approvals and the requests for changes.
    fn reviews(&self, pull: &Merged) -> Result<Vec<Review>>;
    /// The issues that it closes, where the forge keeps a list of them.
    fn closes(&self, _pull: &Merged) -> Result<Option<Vec<String>>> {
        Ok(None)
    }
}

/// A merged pull request, as a list gives it.
#[derive(Default)]
pub(super) struct Merged {
    pub number: u64,
    pub id: String,
    pub url: String,
    pub title: String,
    pub description: String,
    pub author: String,
    pub at: Option<DateTime<Utc>>,
    /// The last commit of its branch.
    pub head: String,
    /// The commit that the merge left at the tip of the target branch; empty if the forge does not say.
    pub landing: String,
}

/// A commit of a pull request's own branch, which a squash or a rebase leaves out of the history.
#[derive(Default)]
pub(super) struct Step {
    pub id: String,
    pub parents: Vec<String>,
    pub message: String,
    pub written: Option<DateTime<Utc>>,
    pub author: Option<String>,
}

#[derive(Default)]
pub(super) struct Review {
    pub by: String,
    /// The reviewer, as a [`Step`] would name them.
    pub as_author: String,
    pub at: Option<DateTime<Utc>>,
    /// Otherwise it asks for changes.
    pub approves: bool,
    pub dismissed: bool,
    /// Whether the forge shows that the changes were others then.
    pub stale: bool,
    pub of_commit: Option<String>,
}

/// Whether an entry of a list of pull requests last changed before this time, and so was not merged since.
pub(super) fn changed_before(pull: &Value, since: DateTime<Utc>) -> bool {
    time(&pull["updated_at"]).is_some_and(|updated| updated < since)
}

/// What the forge told, and why that is not all.
#[derive(Default)]
pub struct Inquiry {
    pub arrivals: Arrivals,
    pub notice: Option<String>,
}

impl Trackers<'_> {
    /// How these commits, newest first, came into the history of `tip`. `None` if there is no forge to ask.
    pub fn arrivals(&self, commits: &[Arc<Commit>], tip: Id, prefixes: &[String]) -> Option<Inquiry> {
        let server = self.forge()?;
        let forge: Box<dyn Forge> =
            if server.kind == Kind::Gitlab { Box::new(Gitlab::new(server)) } else { Box::new(Numbered::new(server)) };
        let mut arrivals = Arrivals::default();
        let problem = self.ask(&*forge, commits, tip, &self.dialect(prefixes), &mut arrivals).err();
        let unknown = crate::model::wording::counted(commits.len() - arrivals.len(), "commit");
        let notice = problem.map(|error| format!("{} did not tell who reviewed {unknown}: {error}", server.kind));
        Some(Inquiry { arrivals, notice })
    }

    /// Leaves out of `arrivals` every commit on which a failed request has a bearing.
    fn ask(
        &self,
        forge: &dyn Forge,
        commits: &[Arc<Commit>],
        tip: Id,
        dialect: &Dialect,
        arrivals: &mut Arrivals,
    ) -> Result<()> {
        let Some(oldest) = commits.iter().map(|commit| commit.committer.time.to_utc()).min() else { return Ok(()) };
        let mut merged = forge.merged_since(oldest - SKEW)?;
        merged.sort_by_key(|pull| pull.at);
        let wanted: FxHashSet<Id> = commits.iter().map(|commit| commit.id).collect();
        let (mut pulls, mut doubtful) = (FxHashMap::<Id, Arc<PullRequest>>::default(), FxHashSet::default());
        let (mut failing, mut problem) = (Failing::default(), None);
        for landing in Landing::all(self.repo, &merged, tip, &wanted, oldest - SKEW) {
            let answer = match &problem {
                Some(error @ Error::Fatal(_)) => Err(Error::clone(error)),
                _ => failing.watch(describe(forge, &landing, dialect)),
            };
            match answer {
                // Of the pull requests that a commit went through, the first that was approved counts.
                Ok((pull, brought)) => brought.into_iter().filter(|id| wanted.contains(id)).for_each(|id| {
                    let first = pulls.entry(id).or_insert_with(|| pull.clone());
                    if first.approved_by.is_empty() && !pull.approved_by.is_empty() {
                        *first = pull.clone();
                    }
                }),
                Err(error) => {
                    doubtful.extend(landing.candidates());
                    problem = Some(error);
                }
            }
        }
        pulls.retain(|id, pull| !pull.approved_by.is_empty() || !doubtful.contains(id));
        arrivals.extend(pulls.into_iter().map(|(id, pull)| (id, Arrival::Pulled(pull))));

        if let Some(pull) = merged.iter().find(|pull| pull.landing.is_empty() && pull.at >= Some(oldest - SKEW)) {
            return Err(Error::Refused(format!("it does not say at which commit {} was merged", pull.id)));
        }

        // The forge has the parents of any commit that it has.
        let mut held = FxHashSet::default();
        for commit in commits.iter().filter(|commit| !doubtful.contains(&commit.id)) {
            if held.contains(&commit.id) || arrivals.contains_key(&commit.id) || forge.has(commit.id)? {
                held.extend(commit.parents.iter().copied());
                arrivals.entry(commit.id).or_insert(Arrival::Pushed);
            }
        }
        problem.map_or(Ok(()), Err)
    }
}

/// A pull request, and the commits that it brought.
fn describe(forge: &dyn Forge, landing: &Landing<'_>, dialect: &Dialect) -> Result<(Arc<PullRequest>, Vec<Id>)> {
    let pull = landing.pull;
    let (steps, reviews) = (forge.steps(pull)?, forge.reviews(pull)?);
    let (approved_by, discounted) = approval::weigh(pull, &steps, reviews);
    let closes = forge.closes(pull)?.unwrap_or_else(|| {
        let facts = dialect.facts(&format!("{}\n\n{}", pull.title, pull.description));
        let mut seen = FxHashSet::default();
        let closing = facts.issues.into_iter().filter(IssueRef::closes);
        closing.filter(|issue| seen.insert(issue.key())).map(|issue| issue.id).collect()
    });
    let [id, url, title, author] = [&pull.id, &pull.url, &pull.title, &pull.author].map(String::clone);
    Ok((
        Arc::new(PullRequest { id, url, title, author, approved_by, discounted, closes, ..PullRequest::default() }),
        landing.brought(&steps),
    ))
}
