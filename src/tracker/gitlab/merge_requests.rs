//! Reading merged merge requests and their approvals.

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::Gitlab;
use crate::model::Id;
use crate::model::review::Discount;
use crate::tracker::Result;
use crate::tracker::json::{items, string, text, time};
use crate::tracker::reviews::forge::{
    Details, Forge, Identity, LandingSource, MergedPull, PullCommit, PullReview, changed_before,
};
use crate::tracker::reviews::patch::Patch;

/// The note that GitLab leaves with each approval. It is in English on every server.
const APPROVED: &str = "approved this merge request";

impl Forge for Gitlab {
    fn merged_since(&self, since: DateTime<Utc>) -> Result<Vec<MergedPull>> {
        let path = format!("{}/merge_requests?state=merged&order_by=updated_at&sort=desc&per_page=100", self.home);
        let first = self.first_page("merge requests", &path)?;
        let requests = self.client.rest_until(&path, first, |request| changed_before(request, since))?;
        Ok(requests.iter().filter_map(merged).collect())
    }

    fn has(&self, commit: Id) -> Result<bool> {
        let response = self.client.get(&format!("{}/repository/commits/{commit}", self.home))?;
        if response.status == 404 { Ok(false) } else { response.object().map(|_| true) }
    }

    fn details(&self, request: &MergedPull) -> Result<Details> {
        Ok(Details {
            head: request.head.clone(),
            commits: self.client.all(&self.list_of(request, "commits"))?.iter().map(commit).collect(),
            reviews: self.reviews(request)?,
            closes: Some(self.closes(request)?),
            ..Details::default()
        })
    }

    fn patch(&self, request: &MergedPull, _target: Id, _version: &str) -> Result<Option<Patch>> {
        Ok(self.client.list(&self.list_of(request, "diffs"))?.map(|files| {
            let mut patch = Patch::default();
            for file in files {
                patch.add(&string(&file["old_path"]), &string(&file["new_path"]), &string(&file["diff"]), None);
            }
            patch
        }))
    }
}

impl Gitlab {
    fn list_of(&self, request: &MergedPull, list: &str) -> String {
        format!("{}/merge_requests/{}/{list}?per_page=100", self.home, request.number)
    }

    /// The list of approvals says whose still stands, the notes when each was given, and the versions what it was of.
    /// GitLab takes an approval only from someone who is eligible.
    fn reviews(&self, request: &MergedPull) -> Result<Vec<PullReview>> {
        let approvals = self.client.get(&format!("{}/merge_requests/{}/approvals", self.home, request.number))?;
        let standing = items(&approvals.object()?["approved_by"]);
        let notes = self.client.all(&self.list_of(request, "notes"))?;
        let noted = notes.iter().filter(|note| note["system"] == true && note["body"] == APPROVED);
        let mut given: Vec<_> = noted.map(|note| (&note["author"], time(&note["created_at"]))).collect();
        for approval in standing {
            if !given.iter().any(|(user, _)| user["username"] == approval["user"]["username"]) {
                given.push((&approval["user"], time(&approval["approved_at"])));
            }
        }
        let mut versions =
            if given.is_empty() { Vec::new() } else { self.client.all(&self.list_of(request, "versions"))? };
        versions.sort_by_key(|version| time(&version["created_at"]));
        // A rebase makes a new version of the same patch.
        let is_last = |seen: &Value| {
            let same = |key: &&str| seen[key].is_string() && versions.last().is_some_and(|last| seen[key] == last[key]);
            ["head_commit_sha", "patch_id_sha"].iter().any(same)
        };
        let review = |(user, at): (&Value, Option<DateTime<Utc>>)| {
            let is_standing = standing.iter().any(|approval| approval["user"]["username"] == user["username"]);
            let discount = match versions.iter().rfind(|version| time(&version["created_at"]) <= at) {
                _ if !is_standing => Some(Discount::Dismissed),
                _ if user["bot"] == true => Some(Discount::Bot),
                None => Some(Discount::Unverified),
                Some(seen) => (!is_last(seen)).then_some(Discount::Stale),
            };
            let (login, name, email) = (text(&user["username"])?, string(&user["name"]), string(&user["public_email"]));
            Some(PullReview { reviewer: Identity { login, name, email }, at, approves: true, discount, version: None })
        };
        Ok(given.into_iter().filter_map(review).collect())
    }

    /// The server knows its own closing pattern. Issues of an external tracker have only an `id`.
    fn closes(&self, request: &MergedPull) -> Result<Vec<String>> {
        let own = request.url.split_once("/-/").map(|(project, _)| format!("{project}/-/"));
        let name = |issue: &Value| match (issue["iid"].as_u64(), text(&issue["web_url"])) {
            (Some(_), Some(url)) if own.as_ref().is_some_and(|own| !url.starts_with(own)) => Some(url),
            (Some(iid), _) => Some(format!("#{iid}")),
            (None, _) => text(&issue["id"]),
        };
        Ok(self.client.all(&self.list_of(request, "closes_issues"))?.iter().filter_map(name).collect())
    }
}

fn commit(item: &Value) -> PullCommit {
    PullCommit {
        id: string(&item["id"]),
        parents: items(&item["parent_ids"]).iter().filter_map(text).collect(),
        message: string(&item["message"]),
        author: Identity {
            name: string(&item["author_name"]),
            email: string(&item["author_email"]),
            ..Identity::default()
        },
        authored: time(&item["authored_date"]),
        committed: time(&item["committed_date"]),
    }
}

fn merged(item: &Value) -> Option<MergedPull> {
    let (number, squash) = (item["iid"].as_u64()?, text(&item["squash_commit_sha"]));
    // A fast-forward makes no commit of its own.
    let made = text(&item["merge_commit_sha"]).or_else(|| squash.clone());
    Some(MergedPull {
        number,
        id: format!("!{number}"),
        url: string(&item["web_url"]),
        title: string(&item["title"]),
        description: string(&item["description"]),
        author: string(&item["author"]["username"]),
        requesters: Vec::new(),
        merged_at: time(&item["merged_at"]),
        merged_by: text(&item["merge_user"]["username"]).or_else(|| text(&item["merged_by"]["username"])),
        head: string(&item["sha"]),
        landing_source: if made.is_some() { LandingSource::Forge } else { LandingSource::Head },
        landing: made.unwrap_or_else(|| string(&item["sha"])),
        squash,
    })
}
