//! Gitea and Forgejo.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::api::time;
use super::http::{Manners, PAGE_LIMIT};
use super::markup::Document;
use super::numbered::Numbered;
use super::server::Server;
use super::{Comment, Error, Issue, Lookup, Reopened, Result, Tracker};

/// A page with fewer entries than this is taken for the last.
const SHORT_PAGE: usize = 10;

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

    /// The timeline has no `Link`, and its pages fall short of the limit where entries are hidden.
    fn reopened(&self, issue: &Issue) -> Result<Reopened> {
        let mut events: Vec<Value> = Vec::new();
        for number in 1..=PAGE_LIMIT {
            let page =
                self.api.client.get(&format!("{}/{}/timeline?limit=50&page={number}", self.issues, issue.key))?;
            if page.is_absent() {
                return Ok(Reopened::Unknown);
            }
            let list = page.list().ok_or_else(|| page.refusal())?;
            let is_last = list.len() < SHORT_PAGE || events.ends_with(list);
            events.extend_from_slice(list);
            if is_last {
                break;
            }
        }
        let reopenings = events.iter().filter(|event| event["type"] == "reopen");
        Ok(Reopened::among(reopenings.map(|event| time(&event["created_at"]))))
    }

    fn comment(&self, issue: &Issue, comment: &Document) -> Result<()> {
        self.api.comment(&self.issues, issue, comment)
    }

    fn close(&self, issue: &Issue, _reason: &str) -> Result<()> {
        self.api.close(&self.issues, issue, &json!({"state": "closed"}))
    }
}
