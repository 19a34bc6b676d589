//! The part of the issues API that Gitea took over from GitHub, where pull requests share the numbers.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};
use ureq::http::Method;

use super::api::time;
use super::http::{Client, Response};
use super::markup::Document;
use super::{Comment, Error, Issue, Lookup, Result};

/// Reading comments in bulk is given up past one page for this many issues.
const ISSUES_PER_PAGE: usize = 5;

pub struct Numbered {
    pub client: Client,
    /// The query that asks for the largest page, and that size.
    pub page: (&'static str, usize),
}

impl Numbered {
    /// The path of the list of all issues and pull requests, newest first.
    pub fn listing(&self, issues: &str) -> String {
        format!("{issues}?state=all&{}={}", self.page.0, self.page.1)
    }

    /// Pages on from `first` while that takes fewer requests than asking for each number.
    pub fn look_up(&self, issues: &str, first: Response, keys: &[&str]) -> Result<Vec<Lookup>> {
        let mut wanted: BTreeSet<u64> = keys.iter().filter_map(|key| key.parse().ok()).collect();
        let mut found = HashMap::new();
        let (mut page, mut budget) = (first, wanted.len());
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
            let Some(next) = page.next_page(&self.listing(issues)).filter(|_| pays) else { break };
            budget -= 1;
            match self.client.get(&next) {
                Ok(next) => page = next,
                Err(error @ Error::Fatal(_)) => return Err(error),
                Err(_) => break,
            }
        }
        let mut failing = super::Failing::default();
        let each = keys.iter().map(|&key| match found.remove(key) {
            Some(lookup) => Ok(lookup),
            None => Lookup::or_failed(failing.watch(self.read(issues, key))),
        });
        each.collect()
    }

    pub fn read(&self, issues: &str, key: &str) -> Result<Lookup> {
        let response = self.client.get(&format!("{issues}/{key}"))?;
        match response.status {
            404 | 410 => Ok(Lookup::Missing),
            301 | 308 => Ok(Lookup::Moved),
            _ => Ok(lookup(key, response.object()?)),
        }
    }

    pub fn comments(&self, issues: &str, issue: &Issue, query: &str) -> Result<Vec<Comment>> {
        let path = format!("{issues}/{}/comments{query}", issue.key);
        Ok(self.client.rest_of(&path, self.client.get(&path)?)?.iter().map(comment).collect())
    }

    /// Reads the comments of the whole repository, for as long as that pays. Gitea sends no `Link` here.
    pub fn comments_in_bulk(&self, issues: &str, wanted: &[&Issue]) -> Result<HashMap<String, Vec<Comment>>> {
        let mut by_issue: HashMap<String, Vec<Comment>> = HashMap::new();
        let mut seen = BTreeSet::new();
        for number in 1..=wanted.len() / ISSUES_PER_PAGE {
            let page = self.client.get(&format!("{issues}/comments?{}={}&page={number}", self.page.0, self.page.1))?;
            let before = seen.len();
            for item in page.list().unwrap_or_default() {
                let key = item["issue_url"].as_str().and_then(|url| url.rsplit('/').next()).unwrap_or_default();
                if seen.insert(item["id"].as_u64()) {
                    by_issue.entry(key.to_owned()).or_default().push(comment(item));
                }
            }
            if seen.len() - before < self.page.1 {
                break;
            }
        }
        Ok(by_issue)
    }

    pub fn comment(&self, issues: &str, issue: &Issue, comment: &Document) -> Result<()> {
        let path = format!("{issues}/{}/comments", issue.key);
        self.client.write(Method::POST, &path, &json!({"body": comment.markdown()})).map(drop)
    }

    pub fn close(&self, issues: &str, issue: &Issue, change: &Value) -> Result<()> {
        let response = self.client.write(Method::PATCH, &format!("{issues}/{}", issue.key), change)?;
        if response.json["state"] == "open" {
            return Err(Error::Refused(
                "the server left the issue open; the token may lack the right to close it".into(),
            ));
        }
        Ok(())
    }
}

fn lookup(key: &str, item: &Value) -> Lookup {
    match item["state"].as_str() {
        _ if !item["pull_request"].is_null() => Lookup::PullRequest,
        None => Lookup::Failed("the server's answer gives no state".to_owned()),
        Some(state) => Lookup::Found(Issue {
            key: key.to_owned(),
            closed: state == "closed",
            updated: time(&item["updated_at"]),
            comment_count: item["comments"].as_u64(),
            marked_reopened: item["state_reason"] == "reopened",
        }),
    }
}

fn comment(item: &Value) -> Comment {
    Comment::from_fields(&item["body"], &item["created_at"])
}
