//! GitLab. Merge requests have numbers of their own, so `#N` is always an issue.

use std::collections::HashMap;

use serde_json::{Value, json};
use ureq::http::Method;

use super::api::time;
use super::http::{Client, Manners};
use super::markup::Document;
use super::server::Server;
use super::{Comment, Error, Issue, Lookup, Reopened, Result, Tracker};

/// Issues asked for in one request.
const BATCH: usize = 100;

pub struct Gitlab {
    client: Client,
    project: String,
    /// The path of the project's issues.
    issues: String,
}

impl Gitlab {
    pub fn new(server: &Server) -> Self {
        let manners = Manners { headers: &[("Accept", "application/json")], ..Manners::default() };
        Self {
            client: server.client(server.credential("PRIVATE-TOKEN", ""), manners),
            project: server.project.clone(),
            issues: format!("{}/api/v4/projects/{}/issues", server.root(), server.project.replace('/', "%2F")),
        }
    }

    /// Comments and the notes that GitLab itself leaves.
    fn notes(&self, issue: &Issue) -> Result<Vec<Value>> {
        let path = format!("{}/{}/notes?per_page=100", self.issues, issue.key);
        self.client.rest_of(&path, self.client.get(&path)?)
    }
}

impl Tracker for Gitlab {
    fn look_up(&self, keys: &[&str]) -> Result<Vec<Lookup>> {
        let mut found = HashMap::new();
        for batch in keys.chunks(BATCH) {
            let filter: String = batch.iter().map(|key| format!("iids%5B%5D={key}&")).collect();
            let path = format!("{}?{filter}per_page={BATCH}", self.issues);
            let first = self.client.get(&path).map_err(Error::fatal)?;
            if first.list().is_none() {
                return Err(self.client.hidden(&self.project, &first));
            }
            let issues = self.client.rest_of(&path, first).map_err(Error::fatal)?;
            found.extend(issues.iter().map(|item| (item["iid"].to_string(), lookup(item))));
        }
        Ok(keys.iter().map(|&key| found.remove(key).unwrap_or(Lookup::Missing)).collect())
    }

    fn refresh(&self, issue: &Issue) -> Result<Lookup> {
        let response = self.client.get(&format!("{}/{}", self.issues, issue.key))?;
        if response.status == 404 { Ok(Lookup::Missing) } else { response.object().map(lookup) }
    }

    fn comments(&self, issue: &Issue) -> Result<Vec<Comment>> {
        Ok(self.notes(issue)?.iter().map(|note| Comment::from_fields(&note["body"], &note["created_at"])).collect())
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

    fn comment(&self, issue: &Issue, comment: &Document) -> Result<()> {
        let path = format!("{}/{}/notes", self.issues, issue.key);
        self.client.write(Method::POST, &path, &json!({"body": comment.markdown()})).map(drop)
    }

    fn close(&self, issue: &Issue, _reason: &str) -> Result<()> {
        let path = format!("{}/{}", self.issues, issue.key);
        self.client.write(Method::PUT, &path, &json!({"state_event": "close"})).map(drop)
    }
}

fn lookup(item: &Value) -> Lookup {
    if !item["moved_to_id"].is_null() {
        return Lookup::Moved;
    }
    Lookup::Found(Issue {
        key: item["iid"].to_string(),
        closed: item["state"] == "closed",
        updated: time(&item["updated_at"]),
        comment_count: item["user_notes_count"].as_u64(),
        marked_reopened: false,
    })
}
