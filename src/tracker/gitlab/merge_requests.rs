//! Reading merged merge requests and their approvals.

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::Gitlab;
use crate::model::Id;
use crate::tracker::json::{items, text, time};
use crate::tracker::reviews::{Forge, Merged, Review, Step, changed_before};
use crate::tracker::{Error, Result};

/// The note that GitLab leaves with each approval. It is in English on every server.
const APPROVED: &str = "approved this merge request";

impl Gitlab {
    fn of_request(&self, request: &Merged, list: &str) -> Result<Vec<Value>> {
        self.client.all(&format!("{}/merge_requests/{}/{list}?per_page=100", self.home, request.number))
    }
}

impl Forge for Gitlab {
    fn merged_since(&self, since: DateTime<Utc>) -> Result<Vec<Merged>> {
        let path = format!("{}/merge_requests?state=merged&order_by=updated_at&sort=desc&per_page=100", self.home);
        let first = self.client.get(&path).map_err(Error::fatal)?;
        if first.list().is_none() {
            return Err(self.client.hidden("merge requests", &self.project, &first));
        }
        let requests = self.client.rest_until(&path, first, |request| changed_before(request, since))?;
        Ok(requests.iter().filter_map(merged).collect())
    }

    fn has(&self, commit: Id) -> Result<bool> {
        let response = self.client.get(&format!("{}/repository/commits/{commit}", self.home))?;
        if response.status == 404 { Ok(false) } else { response.object().map(|_| true) }
    }

    fn steps(&self, request: &Merged) -> Result<Vec<Step>> {
        let step = |item: &Value| Step {
            id: text(&item["id"]).unwrap_or_default(),
            parents: items(&item["parent_ids"]).iter().filter_map(text).collect(),
            message: text(&item["message"]).unwrap_or_default(),
            written: time(&item["authored_date"]),
            author: text(&item["author_name"]),
        };
        Ok(self.of_request(request, "commits")?.iter().map(step).collect())
    }

    /// The list of approvals says who stands by theirs, the notes when each was given, and the versions what it was of.
    fn reviews(&self, request: &Merged) -> Result<Vec<Review>> {
        let approvals = self.client.get(&format!("{}/merge_requests/{}/approvals", self.home, request.number))?;
        let standing = items(&approvals.object()?["approved_by"]);
        let notes = self.of_request(request, "notes")?;
        let noted = notes.iter().filter(|note| note["system"] == true && note["body"] == APPROVED);
        let mut given: Vec<_> = noted.map(|note| (&note["author"], time(&note["created_at"]))).collect();
        for approval in standing {
            if !given.iter().any(|(user, _)| user["username"] == approval["user"]["username"]) {
                given.push((&approval["user"], time(&approval["approved_at"])));
            }
        }
        let mut versions = if given.is_empty() { Vec::new() } else { self.of_request(request, "versions")? };
        versions.sort_by_key(|version| time(&version["created_at"]));
        let review = |(user, at): (&Value, Option<DateTime<Utc>>)| {
            let seen = versions.iter().rfind(|version| time(&version["created_at"]) <= at);
            // A rebase makes a new version of the same patch.
            let same = |(seen, last): (&Value, &Value)| {
                ["head_commit_sha", "patch_id_sha"].iter().any(|key| seen[key].is_string() && seen[key] == last[key])
            };
            Some(Review {
                by: text(&user["username"])?,
                as_author: text(&user["name"]).unwrap_or_default(),
                at,
                approves: true,
                dismissed: !standing.iter().any(|approval| approval["user"]["username"] == user["username"]),
                stale: !seen.zip(versions.last()).is_none_or(same),
                of_commit: None,
            })
        };
        Ok(given.into_iter().filter_map(review).collect())
    }

    /// The server knows its own closing pattern. Issues of an external tracker have only an `id`.
    fn closes(&self, request: &Merged) -> Result<Option<Vec<String>>> {
        let own = request.url.split_once("/-/").map(|(project, _)| format!("{project}/-/"));
        let name = |issue: &Value| match (issue["iid"].as_u64(), text(&issue["web_url"])) {
            (Some(_), Some(url)) if own.as_ref().is_some_and(|own| !url.starts_with(own)) => Some(url),
            (Some(iid), _) => Some(format!("#{iid}")),
            (None, _) => text(&issue["id"]),
        };
        Ok(Some(self.of_request(request, "closes_issues")?.iter().filter_map(name).collect()))
    }
}

fn merged(item: &Value) -> Option<Merged> {
    let number = item["iid"].as_u64()?;
    Some(Merged {
        number,
        id: format!("!{number}"),
        url: text(&item["web_url"]).unwrap_or_default(),
        title: text(&item["title"]).unwrap_or_default(),
        description: text(&item["description"]).unwrap_or_default(),
        author: text(&item["author"]["username"]).unwrap_or_default(),
        at: time(&item["merged_at"]),
        head: text(&item["sha"]).unwrap_or_default(),
        // A fast-forward makes no commit of its own.
        landing: ["merge_commit_sha", "squash_commit_sha", "sha"]
            .iter()
            .find_map(|key| text(&item[key]))
            .unwrap_or_default(),
    })
}
