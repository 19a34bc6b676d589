//! Asks a forge which pull request brought each commit, and who approved it.
//!
//! The forge names the commit at which each pull request landed; git tells which others came with that one. So a
//! commit that was pushed costs no request, and every way of merging is read alike on every forge.

mod approval;
pub(super) mod forge;
mod landing;
pub(super) mod patch;

use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use rustc_hash::{FxHashMap, FxHashSet};

use super::gitlab::Gitlab;
use super::numbered::Numbered;
use super::references::MessageReader;
use super::{Error, FailureStreak, Result, TrackerKind, Trackers};
use crate::git::Repo;
use crate::model::review::{Arrival, Arrivals, Discount, DiscountedApproval, PullRequest};
use crate::model::{Commit, Id, IssueRef};
use crate::runs::Trailer;
use approval::{Judge, Verdict};
use forge::{Details, Forge, LandingSource, MergedPull};
use landing::{Landing, RebaseKey, candidates, key_of};

/// How much earlier than the date of its commit a forge's clock may put a merge.
const SKEW: TimeDelta = TimeDelta::days(1);

/// What the forge told.
pub struct ForgeAnswer {
    pub arrivals: Arrivals,
    /// Why that is not all.
    pub failure: Option<String>,
}

impl Trackers<'_> {
    /// How these commits, newest first, came into the history of `tip`. `None` if there is no forge to ask.
    pub fn arrivals(&self, commits: &[Arc<Commit>], tip: Id, prefixes: &[String]) -> Option<ForgeAnswer> {
        let server = self.forge()?;
        let forge: Box<dyn Forge> = match server.kind {
            TrackerKind::Gitlab => Box::new(Gitlab::new(server)),
            _ => Box::new(Numbered::new(server)),
        };
        let mut arrivals = Arrivals::default();
        let error = commits.iter().map(|commit| commit.committer.time.to_utc()).min().and_then(|oldest| {
            let (messages, wanted) = (self.message_reader(prefixes), commits.iter().map(|commit| commit.id).collect());
            let search = Search { repo: self.repo, forge: &*forge, messages, commits, wanted, since: oldest - SKEW };
            search.run(tip, &mut arrivals).err()
        });
        let unknown = crate::model::wording::counted(commits.len() - arrivals.len(), "commit");
        let failure = error.map(|error| format!("{} did not tell who reviewed {unknown}: {error}", server.kind));
        Some(ForgeAnswer { arrivals, failure })
    }
}

/// The search for the pull requests of some commits.
struct Search<'a> {
    repo: &'a Repo,
    forge: &'a dyn Forge,
    messages: MessageReader,
    commits: &'a [Arc<Commit>],
    wanted: FxHashSet<Id>,
    /// None of them landed before this.
    since: DateTime<Utc>,
}

impl Search<'_> {
    /// Leaves out of `arrivals` every commit that a failed request might have explained.
    fn run(&self, tip: Id, arrivals: &mut Arrivals) -> Result<()> {
        let mut merged = self.forge.merged_since(self.since)?;
        merged.sort_by_key(|pull| pull.merged_at);
        let landed = self.landed(&merged, tip)?;
        let ends: FxHashSet<Id> = landed.iter().map(|(_, last)| last.id).collect();
        let is_earlier = |commit: &Commit| ends.contains(&commit.id) || commit.committer.time < self.since;

        let (mut pulls, mut unanswered) = (FxHashMap::<Id, Arc<PullRequest>>::default(), FxHashSet::default());
        let (mut streak, mut failure) = (FailureStreak::default(), None);
        for (pull, last) in &landed {
            let candidates = candidates(self.repo, last, &pull.head, is_earlier);
            if !candidates.iter().any(|commit| self.wanted.contains(&commit.id)) {
                continue;
            }
            let answer = match &failure {
                Some(error @ Error::Fatal(_)) => Err(Error::clone(error)),
                _ => streak.watch(self.judge(pull, &candidates)),
            };
            match answer {
                Ok(brought) => {
                    // Of the pull requests that a commit went through, the first that was approved counts.
                    for (id, pull) in brought.into_iter().filter(|(id, _)| self.wanted.contains(id)) {
                        let first = pulls.entry(id).or_insert_with(|| pull.clone());
                        if first.approved_by.is_empty() && !pull.approved_by.is_empty() {
                            *first = pull;
                        }
                    }
                }
                Err(error) => {
                    unanswered.extend(candidates.iter().map(|commit| commit.id));
                    failure = Some(error);
                }
            }
        }
        pulls.retain(|id, pull| !pull.approved_by.is_empty() || !unanswered.contains(id));
        arrivals.extend(pulls.into_iter().map(|(id, pull)| (id, Arrival::Pulled(pull))));

        if let Some(pull) = merged.iter().find(|pull| pull.landing.is_empty() && pull.merged_at >= Some(self.since)) {
            return Err(Error::Refused(format!("it does not say at which commit {} was merged", pull.id)));
        }
        // The forge has the parents of any commit that it has.
        let mut held = FxHashSet::default();
        for commit in self.commits.iter().filter(|commit| !unanswered.contains(&commit.id)) {
            if held.contains(&commit.id) || arrivals.contains_key(&commit.id) || self.forge.has(commit.id)? {
                held.extend(commit.parents.iter().copied());
                arrivals.entry(commit.id).or_insert(Arrival::Pushed);
            }
        }
        failure.map_or(Ok(()), Err)
    }

    /// The pull requests that landed in the history of `tip`, each with the commit at which it did.
    fn landed<'m>(&self, merged: &'m [MergedPull], tip: Id) -> Result<Vec<(&'m MergedPull, Arc<Commit>)>> {
        let named: FxHashSet<&str> = merged.iter().map(|pull| pull.landing.as_str()).collect();
        let history = || self.repo.walk_between(&[tip], &[]);
        let found = history().map(|commit| (commit.id.to_string(), commit)).filter(|(id, _)| named.contains(&**id));
        let found: FxHashMap<String, Arc<Commit>> = found.take(named.len()).collect();
        let recent = std::cell::LazyCell::new(|| -> FxHashMap<RebaseKey, Arc<Commit>> {
            history().take_while(|it| it.committer.time >= self.since).map(|it| (key_of(&it), it)).collect()
        });
        let mut landed = Vec::new();
        for pull in merged {
            let mut last = found.get(&pull.landing).cloned();
            if last.is_none() && pull.landing_source == LandingSource::Head && pull.merged_at >= Some(self.since) {
                let head = self.forge.details(pull)?.commits.into_iter().find(|commit| commit.id == pull.head);
                let is_of_then = |copy: &&Arc<Commit>| {
                    pull.merged_at.is_some_and(|merged| (copy.committer.time.to_utc() - merged).abs() <= SKEW)
                };
                last = head.and_then(|head| recent.get(&head.key()).filter(is_of_then).cloned());
            }
            landed.extend(last.map(|last| (pull, last)));
        }
        Ok(landed)
    }

    /// Each commit that a pull request brought, with the approvals that cover it.
    fn judge(&self, pull: &MergedPull, candidates: &[Arc<Commit>]) -> Result<Vec<(Id, Arc<PullRequest>)>> {
        let details = self.forge.details(pull)?;
        let landing = Landing::find(self.repo, pull, &details, candidates);
        let judge = Judge { repo: self.repo, forge: self.forge, pull, details: &details, landing: &landing };
        let verdicts = judge.verdicts()?;
        let mut request = self.describe(pull, &details, &verdicts, None);
        if landing.is_rewritten && landing.commits.len() == 1 {
            let trailers = details.commits.iter().flat_map(|commit| Trailer::all_in(&commit.message));
            let lines = trailers.filter_map(|(_, trailer)| Some(format!("{}\n", trailer?)));
            Arc::make_mut(&mut request).squashed_runs = lines.collect();
        }
        let mut brought: Vec<_> = landing.commits.iter().map(|commit| (commit.id, request.clone())).collect();
        if landing.merge.is_some() {
            let discount = if request.approved_by.is_empty() { None } else { judge.discount_of_merge() };
            brought.push((landing.last.id, self.describe(pull, &details, &verdicts, discount)));
        }
        Ok(brought)
    }

    /// `discount` applies to every approval that would otherwise count.
    fn describe(
        &self,
        pull: &MergedPull,
        details: &Details,
        verdicts: &[Verdict],
        discount: Option<Discount>,
    ) -> Arc<PullRequest> {
        let closes = details.closes.clone().unwrap_or_else(|| {
            let facts = self.messages.facts(&format!("{}\n\n{}", pull.title, pull.description));
            let mut seen = FxHashSet::default();
            let closing = facts.issues.into_iter().filter(IssueRef::closes);
            closing.filter(|issue| seen.insert(issue.key())).map(|issue| issue.id).collect()
        });
        let [id, url, title, author] = [&pull.id, &pull.url, &pull.title, &pull.author].map(String::clone);
        let merged_by = pull.merged_by.clone().or_else(|| details.merged_by.clone());
        let mut request = PullRequest { id, url, title, author, merged_by, closes, ..PullRequest::default() };
        for verdict in verdicts {
            match verdict.discount.or(discount) {
                Some(reason) => request.discounted.push(DiscountedApproval { by: verdict.by.clone(), reason }),
                None => {
                    request.approved_by.push(verdict.by.clone());
                    request.approved_at = request.approved_at.max(verdict.at);
                }
            }
        }
        Arc::new(request)
    }
}
