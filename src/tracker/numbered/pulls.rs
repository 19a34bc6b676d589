//! Reading merged pull requests and their reviews.

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::Numbered;
use crate::model::Id;
use crate::model::review::Discount;
use crate::tracker::json::{items, string, text, time};
use crate::tracker::reviews::forge::{
    Details, Forge, Identity, LandingSource, MergedPull, PullCommit, PullReview, changed_before,
};
use crate::tracker::reviews::patch::Patch;
use crate::tracker::{Error, Result};

/// The commits of one pull request that GitHub lists.
const MOST_LISTED: usize = 250;

impl Forge for Numbered {
    fn merged_since(&self, since: DateTime<Utc>) -> Result<Vec<MergedPull>> {
        let order = if self.is_gitea { "sort=recentupdate" } else { "sort=updated&direction=desc" };
        let list = format!("pulls?state=closed&{order}&{}", self.largest_page());
        let first = self.first_page("pull requests", &list)?;
        let pulls = self.client.rest_until(&self.path(&list), first, |pull| changed_before(pull, since))?;
        let landing_source = if self.is_gitea { LandingSource::User } else { LandingSource::Forge };
        Ok(pulls.iter().filter_map(|item| Some(MergedPull { landing_source, ..merged(item)? })).collect())
    }

    fn has(&self, commit: Id) -> Result<bool> {
        let response = self.client.get(&self.path(&format!("git/commits/{commit}")))?;
        if matches!(response.status, 404 | 422) { Ok(false) } else { response.object().map(|_| true) }
    }

    fn details(&self, pull: &MergedPull) -> Result<Details> {
        let list = |list: &str| {
            let found = self.list(&format!("pulls/{}/{list}", pull.number))?;
            found.ok_or_else(|| Error::Refused(format!("the {list} of #{} cannot be read", pull.number)))
        };
        let (commits, mut reviews) = (list("commits")?.iter().map(commit).collect(), list("reviews")?);
        let verdicts = ["APPROVED", "DISMISSED", "CHANGES_REQUESTED", "REQUEST_CHANGES"];
        reviews.retain(|item| verdicts.iter().any(|it| item["state"] == *it) && item["user"]["login"].is_string());
        let details = Details { head: pull.head.clone(), commits, ..Details::default() };
        if self.is_gitea { self.on_gitea(pull, &reviews, details) } else { self.on_github(pull, &reviews, details) }
    }

    fn patch(&self, pull: &MergedPull, target: Id, version: &str) -> Result<Option<Patch>> {
        if self.is_gitea {
            let response = self.client.get(&self.path(&format!("pulls/{}.diff", pull.number)))?;
            return Ok(response.text.as_deref().map(Patch::parse));
        }
        if !version.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Ok(None);
        }
        let response = self.client.get(&self.path(&format!("compare/{target}...{version}")))?;
        let mut patch = Patch::default();
        for file in items(&response.json["files"]) {
            let (path, hunks) = (string(&file["filename"]), file["patch"].as_str());
            let blob = file["sha"].as_str().filter(|_| hunks.is_none() && file["status"] != "renamed");
            patch.add(file["previous_filename"].as_str().unwrap_or(&path), &path, hunks.unwrap_or_default(), blob);
        }
        Ok(response.json["files"].is_array().then_some(patch))
    }
}

impl Numbered {
    /// Gitea says itself whose review counts, and compares the patch at each push.
    fn on_gitea(&self, pull: &MergedPull, reviews: &[Value], mut details: Details) -> Result<Details> {
        // The listed head follows the branch even after the merge, and this ref does not.
        let refs = self.client.get(&self.path(&format!("git/refs/pull/{}/head", pull.number)))?.json;
        details.head = text(&refs[0]["object"]["sha"]).unwrap_or(details.head);
        for item in reviews {
            let discount = if item["official"] != true {
                Some(Discount::Outsider)
            } else if item["stale"] != false {
                Some(Discount::Stale)
            } else {
                self.discount_of_pushes(&string(&item["commit_id"]), &details)?
            };
            details.reviews.push(review(item, discount));
        }
        Ok(details)
    }

    /// Gitea marks a review as stale in the background, and never if the merge comes first. So the branch must have
    /// had only merges since the commit `seen`, or if it was rewritten, must end with the same change.
    fn discount_of_pushes(&self, seen: &str, details: &Details) -> Result<Option<Discount>> {
        let listed = |id: &str| details.commits.iter().find(|commit| commit.id == id);
        if seen == details.head || listed(seen).is_some() {
            let line = std::iter::successors(listed(&details.head), |commit| listed(commit.parents.first()?));
            let mut later = line.take(details.commits.len()).take_while(|commit| commit.id != seen);
            return Ok(later.any(|commit| commit.parents.len() < 2).then_some(Discount::Stale));
        }
        let patch = |id: &str| -> Result<Option<Patch>> {
            if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                return Ok(None);
            }
            Ok(self.client.get(&self.path(&format!("git/commits/{id}.diff")))?.text.as_deref().map(Patch::parse))
        };
        let is_same = patch(seen)?.zip(patch(&details.head)?).is_some_and(|(old, new)| !old.has_other_lines(&new));
        Ok((!is_same).then_some(Discount::Unverified))
    }

    fn on_github(&self, pull: &MergedPull, reviews: &[Value], mut details: Details) -> Result<Details> {
        let timeline = self.list(&format!("issues/{}/timeline", pull.number))?.unwrap_or_default();
        let events = |name: &'static str| timeline.iter().filter(move |event| event["event"] == name);
        for item in reviews {
            let (login, version) = (string(&item["user"]["login"]), string(&item["commit_id"]));
            let came_later = |name| events(name).any(|event| time(&event["created_at"]) > time(&item["submitted_at"]));
            // After a force-push GitHub can report the new head as the commit that was reviewed.
            let is_moved = came_later("head_ref_force_pushed")
                && (version == pull.head || details.commits.iter().any(|commit| commit.id == version));
            let discount = if events("copilot_work_started").any(|event| event["actor"]["login"] == login) {
                Some(Discount::Own)
            } else if item["state"] == "APPROVED" && item["user"]["type"] != "Bot" {
                let is_unclear = is_moved || came_later("base_ref_changed") || version.is_empty();
                self.discount_of_access(&login, item)?.or(is_unclear.then_some(Discount::Unverified))
            } else {
                None
            };
            details.reviews.push(PullReview { version: Some(version), ..review(item, discount) });
        }
        let merged_by = events("merged").find_map(|event| text(&event["actor"]["login"]));
        Ok(Details { merged_by, is_truncated: details.commits.len() == MOST_LISTED, ..details })
    }

    /// Anyone who can read may approve on GitHub, but only those who can write are counted.
    fn discount_of_access(&self, login: &str, review: &Value) -> Result<Option<Discount>> {
        Ok(match (self.access_of(login)?["permission"].as_str(), review["author_association"].as_str()) {
            (Some("admin" | "maintain" | "write"), _) | (None, Some("OWNER")) => None,
            (Some(_), _) | (None, Some("NONE")) => Some(Discount::Outsider),
            (None, _) => Some(Discount::Unverified),
        })
    }
}

/// `discount` is what only one of the forges shows.
fn review(item: &Value, discount: Option<Discount>) -> PullReview {
    let user = &item["user"];
    let discount = if item["state"] == "DISMISSED" || item["dismissed"] == true {
        Some(Discount::Dismissed)
    } else if super::is_program(user) {
        Some(Discount::Bot)
    } else {
        discount
    };
    PullReview {
        reviewer: Identity {
            login: string(&user["login"]),
            name: string(&user["full_name"]),
            email: string(&user["email"]),
        },
        at: time(&item["submitted_at"]),
        approves: item["state"] == "APPROVED" || item["state"] == "DISMISSED",
        discount,
        version: None,
    }
}

fn commit(item: &Value) -> PullCommit {
    let (commit, author) = (&item["commit"], &item["commit"]["author"]);
    PullCommit {
        id: string(&item["sha"]),
        parents: items(&item["parents"]).iter().filter_map(|parent| text(&parent["sha"])).collect(),
        message: string(&commit["message"]),
        author: Identity {
            login: string(&item["author"]["login"]),
            name: string(&author["name"]),
            email: string(&author["email"]),
        },
        authored: time(&author["date"]),
        committed: time(&commit["committer"]["date"]),
    }
}

fn merged(item: &Value) -> Option<MergedPull> {
    let (number, author) = (item["number"].as_u64()?, string(&item["user"]["login"]));
    // Copilot assigns its pull request to whoever asked for it.
    let requesters = if author.to_lowercase().starts_with("copilot") { items(&item["assignees"]) } else { &[] };
    Some(MergedPull {
        number,
        id: format!("#{number}"),
        url: string(&item["html_url"]),
        title: string(&item["title"]),
        description: string(&item["body"]),
        author,
        requesters: requesters.iter().filter_map(|user| text(&user["login"])).collect(),
        merged_at: Some(time(&item["merged_at"])?),
        merged_by: text(&item["merged_by"]["login"]),
        head: string(&item["head"]["sha"]),
        landing: string(&item["merge_commit_sha"]),
        ..MergedPull::default()
    })
}
