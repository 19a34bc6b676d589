//! Reading merged pull requests and their reviews.

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::Numbered;
use crate::model::Id;
use crate::tracker::json::{items, text, time};
use crate::tracker::reviews::{Forge, Merged, Review, Step, changed_before};
use crate::tracker::{Error, Result};

impl Numbered {
    fn of_pull(&self, pull: &Merged, list: &str) -> Result<Vec<Value>> {
        let found = self.list(&format!("pulls/{}/{list}", pull.number))?;
        found.ok_or_else(|| Error::Refused(format!("the {list} of #{} cannot be read", pull.number)))
    }
}

impl Forge for Numbered {
    fn merged_since(&self, since: DateTime<Utc>) -> Result<Vec<Merged>> {
        let order = if self.is_gitea { "sort=recentupdate" } else { "sort=updated&direction=desc" };
        let list = format!("pulls?state=closed&{order}&{}", self.largest_page());
        let first = self.first_page("pull requests", &list)?;
        let pulls = self.client.rest_until(&self.path(&list), first, |pull| changed_before(pull, since))?;
        Ok(pulls.iter().filter_map(merged).collect())
    }

    fn has(&self, commit: Id) -> Result<bool> {
        let response = self.client.get(&self.path(&format!("git/commits/{commit}")))?;
        if matches!(response.status, 404 | 422) { Ok(false) } else { response.object().map(|_| true) }
    }

    fn steps(&self, pull: &Merged) -> Result<Vec<Step>> {
        let step = |item: &Value| Step {
            id: text(&item["sha"]).unwrap_or_default(),
            parents: items(&item["parents"]).iter().filter_map(|parent| text(&parent["sha"])).collect(),
            message: text(&item["commit"]["message"]).unwrap_or_default(),
            written: time(&item["commit"]["author"]["date"]),
            author: text(&item["author"]["login"]),
        };
        Ok(self.of_pull(pull, "commits")?.iter().map(step).collect())
    }

    fn reviews(&self, pull: &Merged) -> Result<Vec<Review>> {
        let review = |item: &Value| {
            let state = item["state"].as_str()?;
            let is_verdict = matches!(state, "APPROVED" | "DISMISSED" | "CHANGES_REQUESTED" | "REQUEST_CHANGES");
            let by = text(&item["user"]["login"]).filter(|_| is_verdict)?;
            Some(Review {
                as_author: by.clone(),
                by,
                at: time(&item["submitted_at"]),
                approves: matches!(state, "APPROVED" | "DISMISSED"),
                dismissed: state == "DISMISSED" || item["dismissed"] == true,
                stale: item["stale"] == true,
                of_commit: text(&item["commit_id"]).filter(|id| !id.is_empty()),
            })
        };
        Ok(self.of_pull(pull, "reviews")?.iter().filter_map(review).collect())
    }
}

fn merged(item: &Value) -> Option<Merged> {
    let number = item["number"].as_u64()?;
    Some(Merged {
        number,
        id: format!("#{number}"),
        url: text(&item["html_url"]).unwrap_or_default(),
        title: text(&item["title"]).unwrap_or_default(),
        description: text(&item["body"]).unwrap_or_default(),
        author: text(&item["user"]["login"]).unwrap_or_default(),
        at: Some(time(&item["merged_at"])?),
        head: text(&item["head"]["sha"]).unwrap_or_default(),
        landing: text(&item["merge_commit_sha"]).unwrap_or_default(),
    })
}
