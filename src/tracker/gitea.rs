//! Gitea and Forgejo.

use std::collections::HashMap;

use serde_json::json;

use super::api::time;
use super::http::Manners;
use super::markup::Document;
use super::numbered::Numbered;
use super::server::Server;
use super::{Comment, Error, Issue, Lookup, Reopened, Result, Tracker};

pub struct Gitea {
    api: Numbered,
    project: String,
    /// The path of the project's issues.
    issues: String,
}

impl Gitea {
    pub fn new(server: &Server) -> Self {
        let manners = Manners { headers: &[("Accept", "application/json")], ..Manners::default() };
        let client = server.client(server.credential("Authorization", "token "), manners);
        let issues = format!("{}/api/v1/repos/{}/issues", server.root(), server.project);
        Self { api: Numbered { client, page: ("limit", 50) }, project: server.project.clone(), issues }
    }
}

impl Tracker for Gitea {
    fn look_up(&self, keys: &[&str]) -> Result<Vec<Lookup>> {
        let first = self.api.client.get(&self.api.listing(&self.issues)).map_err(Error::fatal)?;
        if first.list().is_none() {
            return Err(self.api.client.hidden(&self.project, &first));
        }
        self.api.look_up(&self.issues, first, keys)
    }

    fn refresh(&self, issue: &Issue) -> Result<Lookup> {
        self.api.read(&self.issues, &issue.key)
    }

    fn comments(&self, issue: &Issue) -> Result<Vec<Comment>> {
        self.api.comments(&self.issues, issue, "")
    }

    fn comments_in_bulk(&self, issues: &[&Issue]) -> Result<HashMap<String, Vec<Comment>>> {
        self.api.comments_in_bulk(&self.issues, issues)
    }

    /// Asked for no page, Gitea gives the whole timeline.
    fn reopened(&self, issue: &Issue) -> Result<Reopened> {
        let events = self.api.client.list(&format!("{}/{}/timeline", self.issues, issue.key))?;
        Ok(events.map_or(Reopened::Unknown, |events| {
            Reopened::among(
                events.iter().filter(|event| event["type"] == "reopen").map(|event| time(&event["created_at"])),
            )
        }))
    }

    fn comment(&self, issue: &Issue, comment: &Document) -> Result<()> {
        self.api.comment(&self.issues, issue, comment)
    }

    fn close(&self, issue: &Issue, _reason: &str) -> Result<()> {
        self.api.close(&self.issues, issue, &json!({"state": "closed"}))
    }
}
