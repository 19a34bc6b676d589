//! Reading and writing issues.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};
use ureq::http::Method;

use super::Numbered;
use crate::tracker::json::{items, string, text, time};
use crate::tracker::markup::Document;
use crate::tracker::{Comment, Error, Issue, Lookup, Reopened, Result, Tracker};

/// Reading comments in bulk is given up past one page for this many issues.
const ISSUES_PER_PAGE: usize = 5;

impl Numbered {
    fn read(&self, key: &str) -> Result<Lookup> {
        let response = self.client.get(&self.path(&format!("issues/{key}")))?;
        match response.status {
            410 if response.says("disabled") => Ok(Lookup::Unknown("the project has its issues turned off".to_owned())),
            404 | 410 => Ok(Lookup::Missing),
            301 | 308 => Ok(Lookup::Moved),
            _ => Ok(lookup(key, response.object()?)),
        }
    }
}

impl Tracker for Numbered {
    /// Pages through all issues, newest first, while that takes fewer requests than asking for each number.
    fn look_up(&self, keys: &[&str]) -> Result<Vec<Lookup>> {
        let listing = format!("issues?state=all&{}", self.largest_page());
        let mut wanted: BTreeSet<u64> = keys.iter().filter_map(|key| key.parse().ok()).collect();
        let mut found = HashMap::new();
        let (mut page, mut budget) = (self.first_page("issues", &listing)?, wanted.len());
        while let Some(list) = page.list() {
            let numbered = || list.iter().filter_map(|item| Some((item["number"].as_u64()?, item)));
            for (number, item) in numbered().filter(|(number, _)| wanted.remove(number)) {
                found.insert(number.to_string(), lookup(&number.to_string(), item));
            }
            let Some(last) = numbered().next_back().map(|(number, _)| number) else { break };
            let pages_to = |number: &u64| number.abs_diff(last).div_ceil(list.len() as u64);
            let mut distances: Vec<u64> = wanted.iter().map(pages_to).collect();
            distances.sort_unstable();
            let pays = budget > 0 && distances.iter().zip(1..).any(|(&pages, served)| pages < served);
            let Some(next) = page.next_page(&self.path(&listing)).filter(|_| pays) else { break };
            budget -= 1;
            match self.client.get(&next) {
                Ok(next) => page = next,
                Err(error @ Error::Fatal(_)) => return Err(error),
                Err(_) => break,
            }
        }
        Lookup::each(keys, found, |key| self.read(key))
    }

    fn refresh(&self, issue: &Issue) -> Result<Lookup> {
        self.read(&issue.key)
    }

    /// Gitea gives them all at once, and no `Link`, so it is asked for no page.
    fn comments(&self, issue: &Issue) -> Result<Vec<Comment>> {
        let query = if self.is_gitea { String::new() } else { format!("?{}", self.largest_page()) };
        let path = self.path(&format!("issues/{}/comments{query}", issue.key));
        Ok(self.client.all(&path)?.iter().map(comment).collect())
    }

    /// Reads the comments of the whole repository, for as long as that pays. Gitea sends no `Link` here.
    fn comments_in_bulk(&self, wanted: &[&Issue]) -> Result<HashMap<String, Vec<Comment>>> {
        let mut by_issue: HashMap<String, Vec<Comment>> = HashMap::new();
        let mut seen = BTreeSet::new();
        for number in 1..=wanted.len() / ISSUES_PER_PAGE {
            let page =
                self.client.get(&self.path(&format!("issues/comments?{}&page={number}", self.largest_page())))?;
            let before = seen.len();
            for item in page.list().unwrap_or_default() {
                let key = item["issue_url"].as_str().and_then(|url| url.rsplit('/').next()).unwrap_or_default();
                if seen.insert(item["id"].as_u64()) {
                    by_issue.entry(key.to_owned()).or_default().push(comment(item));
                }
            }
            if seen.len() - before < self.page_size() {
                break;
            }
        }
        Ok(by_issue)
    }

    /// GitHub answers only a token that may write. Gitea also answers a reader about itself, so there the token must
    /// be an administrator's, or it would take its own comments for an outsider's.
    fn is_outsider(&self, author: &str) -> Result<bool> {
        // The assignees include teams that may write to issues and not to code.
        let is_assignee =
            || Ok::<_, Error>(items(&self.cached("assignees")?).iter().any(|user| user["login"] == author));
        if self.is_gitea && (self.cached("")?["permissions"]["admin"] != true || is_assignee()?) {
            return Ok(false);
        }
        let access = self.access_of(author)?;
        Ok(matches!(access["permission"].as_str(), Some("none" | "read")) && access["role_name"] != "triage")
    }

    fn reopened(&self, issue: &Issue) -> Result<Reopened> {
        let lists: &[&str] = if self.is_gitea { &["timeline"] } else { &["events", "timeline"] };
        for list in lists {
            if let Some(events) = self.list(&format!("issues/{}/{list}", issue.key))? {
                let reopenings =
                    events.iter().filter(|event| event["event"] == "reopened" || event["type"] == "reopen");
                return Ok(Reopened::among(reopenings.map(|event| time(&event["created_at"]))));
            }
        }
        Ok(Reopened::Unknown)
    }

    fn comment(&self, issue: &Issue, comment: &Document) -> Result<Option<u64>> {
        let path = self.path(&format!("issues/{}/comments", issue.key));
        Ok(self.client.write(Method::POST, &path, Some(&json!({"body": comment.markdown()})))?.json["id"].as_u64())
    }

    fn delete_comment(&self, _issue: &Issue, comment: u64) -> Result<()> {
        self.client.write(Method::DELETE, &self.path(&format!("issues/comments/{comment}")), None).map(drop)
    }

    fn close(&self, issue: &Issue, _reason: &str) -> Result<()> {
        let mut change = json!({"state": "closed"});
        if !self.is_gitea {
            change["state_reason"] = "completed".into();
        }
        let response = self.client.write(Method::PATCH, &self.path(&format!("issues/{}", issue.key)), Some(&change))?;
        if response.json["state"] == "open" { Err(Error::left_open()) } else { Ok(()) }
    }
}

fn lookup(key: &str, item: &Value) -> Lookup {
    match item["state"].as_str() {
        _ if !item["pull_request"].is_null() => Lookup::PullRequest,
        None => Lookup::Failed("the server's answer gives no state".to_owned()),
        Some(state) => Lookup::Found(Issue {
            key: key.to_owned(),
            title: text(&item["title"]),
            closed: state == "closed",
            locked: item["locked"] == true || item["is_locked"] == true,
            created: time(&item["created_at"]),
            updated: time(&item["updated_at"]),
            comment_count: item["comments"].as_u64(),
            marked_reopened: item["state_reason"] == "reopened",
        }),
    }
}

fn comment(item: &Value) -> Comment {
    let user = &item["user"];
    let is_member = matches!(item["author_association"].as_str(), Some("OWNER" | "MEMBER" | "COLLABORATOR"));
    Comment {
        id: item["id"].as_u64(),
        author: text(&user["login"]).filter(|_| !is_member && !super::is_program(user) && user["login"] != "ghost"),
        text: string(&item["body"]),
        created: time(&item["created_at"]),
    }
}
