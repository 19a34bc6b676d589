//! GitLab. Merge requests have numbers of their own, so `#N` is always an issue.

mod merge_requests;

use std::cell::OnceCell;
use std::collections::HashMap;

use serde_json::{Value, json};
use ureq::http::Method;

use super::http::{Client, ClientOptions, Response};
use super::json::{string, text, time};
use super::markup::Document;
use super::server::Server;
use super::{Comment, Error, Issue, Lookup, Reopened, Result, Tracker};

/// Issues asked for in one request.
const BATCH: usize = 100;
/// The least access level that sees every confidential issue.
const PLANNER: u64 = 15;

pub struct Gitlab {
    client: Client,
    project: String,
    /// The path of the project.
    home: String,
    /// The path of its issues.
    issues: String,
    sees_everything: OnceCell<bool>,
}

impl Gitlab {
    pub fn new(server: &Server) -> Self {
        let home = format!("{}/api/v4/projects/{}", server.root(), server.project.replace('/', "%2F"));
        Self {
            client: server.client(server.credential("PRIVATE-TOKEN", ""), ClientOptions::json()),
            project: server.project.clone(),
            issues: format!("{home}/issues"),
            home,
            sees_everything: OnceCell::new(),
        }
    }

    /// The first page of a list of the project's `things`.
    fn first_page(&self, things: &str, path: &str) -> Result<Response> {
        let page = self.client.get(path).map_err(Error::fatal)?;
        if page.list().is_some() { Ok(page) } else { Err(self.client.hidden(things, &self.project, &page)) }
    }

    /// Comments and the notes that GitLab itself leaves.
    fn notes(&self, issue: &Issue) -> Result<Vec<Value>> {
        self.client.all(&format!("{}/{}/notes?per_page=100", self.issues, issue.key))
    }

    /// Whether the token is a member's from whom no issue is hidden.
    fn sees_everything(&self) -> Result<bool> {
        if let Some(&known) = self.sees_everything.get() {
            return Ok(known);
        }
        let project = self.client.get(&self.home)?.json;
        let level = |access: &str| project["permissions"][access]["access_level"].as_u64();
        Ok(*self.sees_everything.get_or_init(|| level("project_access").max(level("group_access")) >= Some(PLANNER)))
    }

    /// What a number names that the server does not show. A confidential issue looks the same as none.
    fn unseen(&self) -> Result<Lookup> {
        let unknown =
            || Lookup::Unknown("GitLab shows no such issue, but may hide confidential ones from this token".into());
        Ok(if self.sees_everything()? { Lookup::Missing } else { unknown() })
    }
}

impl Tracker for Gitlab {
    fn look_up(&self, keys: &[&str]) -> Result<Vec<Lookup>> {
        let mut found = HashMap::new();
        for batch in keys.chunks(BATCH) {
            let filter: String = batch.iter().map(|key| format!("iids%5B%5D={key}&")).collect();
            let path = format!("{}?{filter}per_page={BATCH}", self.issues);
            let issues = self.client.rest_of(&path, self.first_page("issues", &path)?).map_err(Error::fatal)?;
            found.extend(issues.iter().map(|item| (item["iid"].to_string(), lookup(item))));
        }
        Lookup::each(keys, found, |_| self.unseen())
    }

    fn refresh(&self, issue: &Issue) -> Result<Lookup> {
        let response = self.client.get(&format!("{}/{}", self.issues, issue.key))?;
        if response.status == 404 { self.unseen() } else { response.object().map(lookup) }
    }

    fn comments(&self, issue: &Issue) -> Result<Vec<Comment>> {
        Ok(self.notes(issue)?.iter().map(comment).collect())
    }

    fn is_outsider(&self, author: &str) -> Result<bool> {
        Ok(self.sees_everything()? && self.client.get(&format!("{}/members/all/{author}", self.home))?.status == 404)
    }

    /// Servers from before state events have a system note in their place.
    fn reopened(&self, issue: &Issue) -> Result<Reopened> {
        let created = |item: &Value| time(&item["created_at"]);
        let path = format!("{}/{}/resource_state_events?per_page=100", self.issues, issue.key);
        if let Some(events) = self.client.list(&path)? {
            let reopens = |event: &&Value| event["state"] == "reopened" || event["state"] == "opened";
            return Ok(Reopened::among(events.iter().filter(reopens).map(created)));
        }
        let notes = self.notes(issue)?;
        let reopenings = notes.iter().filter(|note| note["system"] == true && note["body"] == "reopened");
        Ok(match Reopened::among(reopenings.map(created)) {
            Reopened::Never => Reopened::Unknown,
            reopened => reopened,
        })
    }

    fn comment(&self, issue: &Issue, comment: &Document) -> Result<Option<u64>> {
        let path = format!("{}/{}/notes", self.issues, issue.key);
        Ok(self.client.write(Method::POST, &path, Some(&json!({"body": comment.markdown()})))?.json["id"].as_u64())
    }

    fn delete_comment(&self, issue: &Issue, comment: u64) -> Result<()> {
        self.client.write(Method::DELETE, &format!("{}/{}/notes/{comment}", self.issues, issue.key), None).map(drop)
    }

    fn close(&self, issue: &Issue, _reason: &str) -> Result<()> {
        let path = format!("{}/{}", self.issues, issue.key);
        let response = self.client.write(Method::PUT, &path, Some(&json!({"state_event": "close"})))?;
        if response.json["state"] == "opened" { Err(Error::left_open()) } else { Ok(()) }
    }
}

fn comment(note: &Value) -> Comment {
    // Each access token has a user of its own, who leaves the project with it and is then replaced by the ghost.
    let name = note["author"]["username"].as_str().unwrap_or_default();
    let is_bot = (name.starts_with("project_") || name.starts_with("group_")) && name.contains("_bot");
    let is_ghost = name.trim_end_matches(|c: char| c.is_ascii_digit()) == "ghost";
    Comment {
        id: note["id"].as_u64(),
        author: note["author"]["id"].as_u64().filter(|_| !is_bot && !is_ghost).map(|id| id.to_string()),
        text: string(&note["body"]),
        created: time(&note["created_at"]),
    }
}

fn lookup(item: &Value) -> Lookup {
    if !item["moved_to_id"].is_null() {
        return Lookup::Moved;
    }
    Lookup::Found(Issue {
        key: item["iid"].to_string(),
        title: text(&item["title"]),
        closed: item["state"] == "closed",
        locked: item["discussion_locked"] == true,
        created: time(&item["created_at"]),
        updated: time(&item["updated_at"]),
        comment_count: item["user_notes_count"].as_u64(),
        marked_reopened: false,
    })
}
