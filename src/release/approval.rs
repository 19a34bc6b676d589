//! Who approved a commit: by the forge's answer where there is one, or else by trailers.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::authors::name_and_address;
use crate::model::review::{Arrival, Discount, DiscountedApproval, PullRequest};
use crate::model::{Audit, Trailer};

const REVIEWER_TRAILERS: [&str; 3] = ["reviewed-by", "approved-by", "acked-by"];
const CO_AUTHOR_TRAILERS: [&str; 2] = ["co-authored-by", "co-developed-by"];

/// The approval of one commit. The commits of one pull request can differ.
#[derive(Clone, PartialEq, Serialize)]
pub struct Approval {
    /// Never anyone who wrote part of the change.
    pub approved_by: Vec<String>,
    pub review: Review,
    /// The forge's user who merged the pull request.
    pub merged_by: Option<String>,
    /// When the forge got the last of the approvals that count.
    pub approved_at: Option<DateTime<Utc>>,
    /// The forge's approvals that do not count. Each displays as a name and the reason.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub discounted: Vec<DiscountedApproval>,
}

/// Whether anyone but its authors looked at a change. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Review {
    /// No pull request showed it.
    Pushed,
    /// Its pull request was merged with no approval that counts.
    Unapproved,
    /// Only its authors approved it.
    Own,
    /// Nothing shows whether it was reviewed.
    Unknown,
    /// A trailer names a reviewer.
    Stated,
    /// The forge shows an approval that counts.
    Approved,
}

impl Approval {
    pub const UNKNOWN: Self = Self::bare(Review::Unknown);

    const fn bare(review: Review) -> Self {
        Self { approved_by: Vec::new(), review, merged_by: None, approved_at: None, discounted: Vec::new() }
    }

    /// `author` is the name after `.mailmap`. `merge_trailers` are those of the pull request's merge commit, if one
    /// brought this commit. The forge's `arrival` outweighs all trailers.
    pub fn of(audit: &Audit, author: &str, merge_trailers: &[Trailer], arrival: Option<&Arrival>) -> Self {
        match arrival {
            Some(Arrival::Pulled(request)) => Self::by_forge(request),
            Some(Arrival::Pushed) => Self::bare(Review::Pushed),
            None => Self::by_trailers(audit, author, merge_trailers),
        }
    }

    fn by_forge(request: &PullRequest) -> Self {
        let has = |reason| request.discounted.iter().any(|approval| approval.reason == reason);
        let review = if !request.approved_by.is_empty() {
            Review::Approved
        } else if has(Discount::Unverified) {
            Review::Unknown
        } else if has(Discount::Own) {
            Review::Own
        } else {
            Review::Unapproved
        };
        Self {
            approved_by: request.approved_by.clone(),
            review,
            merged_by: request.merged_by.clone(),
            approved_at: request.approved_at,
            discounted: request.discounted.clone(),
        }
    }

    fn by_trailers(audit: &Audit, author: &str, merge_trailers: &[Trailer]) -> Self {
        let trailers = &audit.facts.trailers;
        let co_authors = people(trailers, &CO_AUTHOR_TRAILERS).flat_map(|(name, email)| [name, email]);
        let authors = [author, &audit.commit.author.name, &audit.commit.author.email].into_iter().chain(co_authors);
        let authors: Vec<String> = authors.filter(|it| !it.is_empty()).map(str::to_lowercase).collect();
        let mut approval = Self::UNKNOWN;
        for (name, email) in people(trailers, &REVIEWER_TRAILERS).chain(people(merge_trailers, &REVIEWER_TRAILERS)) {
            let reviewer = if name.is_empty() { email } else { name };
            if authors.contains(&name.to_lowercase()) || authors.contains(&email.to_lowercase()) {
                approval.review = if approval.approved_by.is_empty() { Review::Own } else { Review::Stated };
            } else if !reviewer.is_empty() && !approval.approved_by.iter().any(|it| it.eq_ignore_ascii_case(reviewer)) {
                approval.approved_by.push(reviewer.to_owned());
                approval.review = Review::Stated;
            }
        }
        approval
    }
}

/// The name and address in each trailer that has one of these keys.
fn people<'a>(trailers: &'a [Trailer], keys: &'a [&str]) -> impl Iterator<Item = (&'a str, &'a str)> {
    trailers.iter().filter(|trailer| keys.iter().any(|key| trailer.key.eq_ignore_ascii_case(key))).map(name_and_address)
}

impl Review {
    pub fn is_missing(self) -> bool {
        self < Self::Unknown
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Pushed => "pushed with no pull request",
            Self::Unapproved => "merged with no approval",
            Self::Own => "approved only by its author",
            Self::Unknown => "not known",
            Self::Stated => "by a trailer",
            Self::Approved => "by the forge",
        }
    }
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
