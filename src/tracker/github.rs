//! GitHub and GitHub Enterprise.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use serde_json::json;

use super::api::time;
use super::http::{Manners, is_loopback};
use super::markup::Document;
use super::numbered::Numbered;
use super::server::Server;
use super::{Comment, Error, Issue, Lookup, Reopened, Result, Tracker};

pub struct Github {
    api: Numbered,
    project: String,
    /// The path of the project's issues.
    issues: RefCell<String>,
    /// The same on an Enterprise Server, to try if the server turns out to be one.
    enterprise: Option<String>,
}

impl Github {
    pub fn new(server: &Server) -> Self {
        let mut api = server.clone();
        let host = server.url.host_str().unwrap_or_default();
        let hosted = host == "github.com" || host.ends_with(".ghe.com");
        if hosted {
            api.url.set_host(Some(&format!("api.{host}"))).unwrap_or_default();
        }
        let manners = Manners {
            headers: &[("Accept", "application/vnd.github+json"), ("X-GitHub-Api-Version", "2022-11-28")],
            write_gap: if is_loopback(host) { Duration::ZERO } else { Duration::from_secs(1) },
            blind_wait: Duration::from_secs(60),
        };
        let client = api.client(server.credential("Authorization", "Bearer "), manners);
        let path = |prefix: &str| format!("{}{prefix}/repos/{}/issues", server.root(), server.project);
        Self {
            api: Numbered { client, page: ("per_page", 100) },
            project: server.project.clone(),
            issues: RefCell::new(path(if server.names_api { "/api/v3" } else { "" })),
            enterprise: (!hosted && !server.names_api).then(|| path("/api/v3")),
        }
    }
}

impl Tracker for Github {
    fn look_up(&self, keys: &[&str]) -> Result<Vec<Lookup>> {
        let list = || self.api.client.get(&self.api.listing(&self.issues.borrow())).map_err(Error::fatal);
        let mut first = list()?;
        if let Some(enterprise) = self.enterprise.as_ref().filter(|_| first.list().is_none() && first.status != 403) {
            self.issues.replace(enterprise.clone());
            first = list()?;
        }
        if first.list().is_none() {
            return Err(self.api.client.hidden(&self.project, &first));
        }
        self.api.look_up(&self.issues.borrow(), first, keys)
    }

    fn refresh(&self, issue: &Issue) -> Result<Lookup> {
        self.api.read(&self.issues.borrow(), &issue.key)
    }

    fn comments(&self, issue: &Issue) -> Result<Vec<Comment>> {
        self.api.comments(&self.issues.borrow(), issue, "?per_page=100")
    }

    fn comments_in_bulk(&self, issues: &[&Issue]) -> Result<HashMap<String, Vec<Comment>>> {
        self.api.comments_in_bulk(&self.issues.borrow(), issues)
    }

    fn reopened(&self, issue: &Issue) -> Result<Reopened> {
        for list in ["events", "timeline"] {
            let path = format!("{}/{}/{list}?per_page=100", self.issues.borrow(), issue.key);
            if let Some(events) = self.api.client.list(&path)? {
                let reopenings = events.iter().filter(|event| event["event"] == "reopened");
                return Ok(Reopened::among(reopenings.map(|event| time(&event["created_at"]))));
            }
        }
        Ok(Reopened::Unknown)
    }

    fn comment(&self, issue: &Issue, comment: &Document) -> Result<()> {
        self.api.comment(&self.issues.borrow(), issue, comment)
    }

    fn close(&self, issue: &Issue, _reason: &str) -> Result<()> {
        self.api.close(&self.issues.borrow(), issue, &json!({"state": "closed", "state_reason": "completed"}))
    }
}
