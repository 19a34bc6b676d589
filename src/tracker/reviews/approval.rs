//! Which approvals count: those of a person whom the forge counts, who wrote no part of the change, and who saw what
//! landed.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};

use super::forge::{Details, Forge, Identity, LandingSource, MergedPull, PullCommit, PullReview};
use super::landing::{Landing, local_commit};
use super::patch::{Patch, has_own_edits};
use crate::git::Repo;
use crate::model::review::Discount;
use crate::tracker::Result;

/// How far a committer's clock may run ahead of the forge's.
const CLOCK_ERROR: TimeDelta = TimeDelta::minutes(5);

/// One reviewer's approval of a pull request.
#[derive(Clone)]
pub struct Verdict {
    pub by: String,
    pub at: Option<DateTime<Utc>>,
    /// `None` if it counts.
    pub discount: Option<Discount>,
}

/// A pull request with all that is known of it.
pub struct Judge<'a> {
    pub repo: &'a Repo,
    pub forge: &'a dyn Forge,
    pub pull: &'a MergedPull,
    pub details: &'a Details,
    pub landing: &'a Landing,
}

impl Judge<'_> {
    /// A verdict on everyone who ever approved, in the order of their names.
    pub fn verdicts(&self) -> Result<Vec<Verdict>> {
        let mut by_reviewer: BTreeMap<&str, Vec<&PullReview>> = BTreeMap::new();
        self.details.reviews.iter().for_each(|it| by_reviewer.entry(&it.reviewer.login).or_default().push(it));
        by_reviewer.retain(|_, reviews| reviews.iter().any(|review| review.approves));
        let verdict = |(by, mut reviews): (&str, Vec<&PullReview>)| {
            reviews.sort_by_key(|review| review.at);
            let last =
                reviews.iter().rfind(|review| self.pull.merged_at.is_none_or(|merged| review.at <= Some(merged)));
            let discount = match last {
                _ if self.is_author(&reviews[0].reviewer) => Some(Discount::Own),
                None => Some(Discount::Late),
                Some(last) => self.discount(last)?,
            };
            Ok(Verdict { by: by.to_owned(), at: last.and_then(|review| review.at), discount })
        };
        by_reviewer.into_iter().map(verdict).collect()
    }

    /// Why approvals of the pull request do not cover its merge commit.
    pub fn discount_of_merge(&self) -> Option<Discount> {
        let merge = self.landing.merge.as_ref()?;
        stale_if(if self.landing.has_extra_commits { Some(true) } else { has_own_edits(self.repo, merge) })
    }

    /// Why a reviewer's last review before the merge does not count.
    fn discount(&self, review: &PullReview) -> Result<Option<Discount>> {
        let is_squash = self.landing.is_rewritten && self.landing.commits.len() == 1;
        let hides_authors = self.details.is_truncated && is_squash;
        if !review.approves {
            Ok(Some(Discount::Dismissed))
        } else if review.reviewer.is_named_as_bot() {
            Ok(Some(Discount::Bot))
        } else if review.discount.is_some() {
            Ok(review.discount)
        } else if review.at.and(self.pull.merged_at).is_none() || hides_authors {
            Ok(Some(Discount::Unverified))
        } else {
            self.discount_of_content(review)
        }
    }

    /// Compares what the reviewer saw with what landed.
    fn discount_of_content(&self, review: &PullReview) -> Result<Option<Discount>> {
        let head = &self.details.head;
        let seen = review.version.as_ref().unwrap_or(head);
        let committed = self.listed(seen).and_then(|commit| commit.committed).filter(|_| review.version.is_some());
        if committed.zip(review.at).is_some_and(|(committed, reviewed)| committed > reviewed + CLOCK_ERROR) {
            return Ok(Some(Discount::Stale));
        }
        let since_seen = self.discount_of_updates(seen);
        let may_differ = self.landing.is_rewritten && self.pull.landing_source != LandingSource::Forge;
        if since_seen.is_none() && !may_differ {
            return Ok(None);
        }
        let unproved = Some(since_seen.unwrap_or(Discount::Unverified));
        let (Some(target), Some(tip)) = (self.landing.target(), self.landing.commits.first()) else {
            return Ok(unproved);
        };
        let landed = self.landing.merge.as_ref().filter(|_| !self.landing.has_extra_commits).unwrap_or(tip);
        Ok(match (self.forge.patch(self.pull, target, seen)?, Patch::between(self.repo, target, landed.id)) {
            (Some(shown), Some(landed)) if since_seen.is_none() => stale_if(Some(shown.has_other_lines(&landed))),
            (Some(shown), Some(landed)) => stale_if(shown.differs_from(&landed)),
            _ => unproved,
        })
    }

    /// `None` if, since the commit `seen`, the branch has only had clean merges of its target, as "Update branch" makes.
    fn discount_of_updates(&self, seen: &str) -> Option<Discount> {
        let (mut id, mut discount) = (self.details.head.as_str(), None);
        for _ in 0..=self.details.commits.len() {
            if id == seen {
                return discount;
            }
            let Some([before, target]) = self.listed(id).map(|commit| commit.parents.as_slice()) else { break };
            let edits = self.edits_of(id);
            if self.listed(target).is_some() || edits == Some(true) {
                break;
            }
            (id, discount) = (before, discount.or(stale_if(edits)));
        }
        Some(Discount::Stale)
    }

    fn listed(&self, id: &str) -> Option<&PullCommit> {
        self.details.commits.iter().find(|commit| commit.id == id)
    }

    fn edits_of(&self, merge: &str) -> Option<bool> {
        has_own_edits(self.repo, &*local_commit(self.repo, merge)?)
    }

    /// Whether they opened the pull request, set an agent to work on it, or wrote or co-authored any of its commits.
    fn is_author(&self, reviewer: &Identity) -> bool {
        let (pull, details) = (self.pull, self.details);
        let wrote = |author: &Identity, message: &str| {
            reviewer.may_be(author) || co_authors(message).any(|co_author| reviewer.may_be(&co_author))
        };
        let wrote_listed = |commit: &PullCommit| {
            wrote(&commit.author, &commit.message)
                && (commit.parents.len() < 2 || self.edits_of(&commit.id) == Some(true))
        };
        let is_all_listed = !details.is_truncated && !details.commits.is_empty();
        let mut unlisted = self.landing.commits.iter().filter(|commit| !is_all_listed && !commit.is_merge());
        pull.requesters.iter().chain([&pull.author]).any(|login| reviewer.may_be(&Identity::of_login(login)))
            || details.commits.iter().any(wrote_listed)
            || unlisted.any(|commit| wrote(&person(&commit.author.name, &commit.author.email), &commit.message))
    }
}

/// The discount for content that `differs`, where `None` means that nothing shows whether it does.
fn stale_if(differs: Option<bool>) -> Option<Discount> {
    differs.map_or(Some(Discount::Unverified), |differs| differs.then_some(Discount::Stale))
}

fn person(name: &str, email: &str) -> Identity {
    Identity { name: name.trim().to_owned(), email: email.trim().to_owned(), ..Identity::default() }
}

fn co_authors(message: &str) -> impl Iterator<Item = Identity> {
    message.lines().filter_map(|line| {
        let (key, value) = line.split_once(':')?;
        let (name, email) = value.split_once('<').unwrap_or((value, ""));
        let is_credit = ["co-authored-by", "co-developed-by"].iter().any(|it| key.trim().eq_ignore_ascii_case(it));
        is_credit.then(|| person(name, email.trim().trim_end_matches('>')))
    })
}
