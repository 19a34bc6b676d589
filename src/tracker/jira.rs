//! Jira Cloud, through API version 3, and Jira Data Center, through version 2.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use base64::Engine;
use serde_json::{Value, json};
use ureq::http::Method;

use super::http::{Client, ClientOptions, Credential, PAGE_LIMIT, Response, too_many_pages};
use super::json::{items, number, text, time};
use super::markup::Document;
use super::server::Server;
use super::{Comment, Error, Issue, Lookup, Reopened, Result, Tracker};

/// Issues in one bulk request, and entries in one page.
const BATCH: usize = 100;
/// The names that mean "the work is done", best first. Others, such as "Won't Do", end in the same category.
const DONE: [&str; 9] =
    ["done", "resolved", "resolve", "resolve issue", "closed", "close", "close issue", "complete", "completed"];
/// The fields of an issue that are read.
const FIELDS: [&str; 4] = ["status", "summary", "created", "updated"];
/// Stands for the author of any comment by a customer of a service project.
const CUSTOMER: &str = "customer";

pub struct Jira {
    client: Client,
    root: String,
    /// The version of the API, once the server has answered to one.
    version: Cell<Option<u8>>,
    /// The name of the transition that closes an issue.
    transition: Option<String>,
    /// Whether a status, by id, is in the category "done".
    statuses: RefCell<HashMap<String, Option<bool>>>,
}

impl Jira {
    /// With a user in the environment, or a token of the form `user:token`, the token is sent as Jira Cloud wants it.
    pub fn new(server: &Server, transition: Option<String>) -> Self {
        let names = ["JIRA_USER", "JIRA_USERNAME", "JIRA_EMAIL"];
        let user = names.iter().find_map(|name| std::env::var(name).ok().filter(|user| !user.is_empty()));
        let credential = server.credential("Authorization", "Bearer ").map(|bearer| {
            let pair = match user {
                _ if bearer.secret.contains(':') => bearer.secret.clone(),
                Some(user) => format!("{user}:{}", bearer.secret),
                None => return bearer,
            };
            Credential { scheme: "Basic ", sent: base64::engine::general_purpose::STANDARD.encode(pair), ..bearer }
        });
        let client = server.client(credential, ClientOptions::json());
        Self {
            client,
            root: server.root().to_owned(),
            version: Cell::default(),
            transition,
            statuses: RefCell::default(),
        }
    }

    /// The host of the site's web pages. Scoped tokens work only at a gateway that all sites share.
    pub fn site(server: &Server) -> Option<String> {
        if !server.root().starts_with("/ex/jira/") {
            return Some(server.host().to_owned());
        }
        let about = Self::new(server, None).get("serverInfo").ok()?;
        url::Url::parse(about.json["baseUrl"].as_str()?).ok()?.host_str().map(str::to_owned)
    }

    fn path(&self, rest: &str) -> String {
        format!("{}/rest/api/{}/{rest}", self.root, self.version.get().unwrap_or(3))
    }

    /// Until the version is known, tries both.
    fn get(&self, rest: &str) -> Result<Response> {
        if self.version.get().is_some() {
            return self.client.get(&self.path(rest));
        }
        let mut version = 3;
        loop {
            let response = self.client.get(&format!("{}/rest/api/{version}/{rest}", self.root))?;
            let understood = response.object().is_ok();
            self.version.set(understood.then_some(version));
            if understood || version == 2 {
                return Ok(response);
            }
            version = 2;
        }
    }

    /// The issues that Jira Cloud gives in bulk, by key. It leaves out those that are missing, hidden or streak.
    fn in_bulk(&self, keys: &[&str]) -> Result<HashMap<String, Lookup>> {
        let mut found = HashMap::new();
        for batch in keys.chunks(BATCH) {
            let query = json!({"issueIdsOrKeys": batch, "fields": FIELDS});
            let response = self.client.read(Method::POST, &self.path("issue/bulkfetch"), Some(&query))?;
            let Ok(answer) = response.object() else { break };
            self.version.set(Some(3));
            found.extend(
                items(&answer["issues"])
                    .iter()
                    .filter_map(issue)
                    .map(|issue| (issue.key.clone(), Lookup::Found(issue))),
            );
        }
        Ok(found)
    }

    fn read(&self, key: &str) -> Result<Lookup> {
        let response = self.get(&format!("issue/{key}?fields={}", FIELDS.join(",")))?;
        if response.status == 404 {
            return Ok(Lookup::Missing);
        }
        issue(response.object()?).map(Lookup::Found).ok_or_else(|| response.refusal())
    }

    /// The entries under `field` of every page; `None` if there is no such list.
    fn pages(&self, list: &str, field: &str) -> Result<Option<Vec<Value>>> {
        let mut all: Vec<Value> = Vec::new();
        for _ in 0..PAGE_LIMIT {
            let response = self.get(&format!("{list}?startAt={}&maxResults={BATCH}", all.len()))?;
            if response.is_absent() {
                return Ok(None);
            }
            let page = response.object()?;
            let entries = items(&page[field]);
            if !all.is_empty() && entries.first() == all.first() {
                return Ok(Some(all));
            }
            all.extend_from_slice(entries);
            let more = page["total"]
                .as_u64()
                .map(|total| total > all.len() as u64)
                .or(page["isLast"].as_bool().map(|last| !last));
            if entries.is_empty() || more == Some(false) {
                return Ok(Some(all));
            }
        }
        Err(too_many_pages())
    }

    /// Whether one side, `from` or `to`, of a change of status is in the category "done".
    fn is_done(&self, change: &Value, side: &str) -> Result<bool> {
        let id = change[side].as_str().filter(|id| id.parse::<u64>().is_ok()).unwrap_or_default();
        if !id.is_empty() && !self.statuses.borrow().contains_key(id) {
            let done = self.get(&format!("status/{id}"))?.object().ok().map(in_done_category);
            self.statuses.borrow_mut().insert(id.to_owned(), done);
        }
        let by_name = || DONE.iter().any(|name| is_named(&change[format!("{side}String")], name));
        Ok(self.statuses.borrow().get(id).copied().flatten().unwrap_or_else(by_name))
    }

    /// The configured transition, else the only one that finishes the work, else the one with a usual name for that.
    fn choose<'a>(&self, transitions: &'a [Value]) -> Result<&'a Value> {
        let done: Vec<&Value> = transitions.iter().filter(|transition| in_done_category(&transition["to"])).collect();
        let rejects =
            |transition: &Value| [transition, &transition["to"]].iter().any(|it| sounds_like_rejection(&it["name"]));
        let fit: Vec<&Value> = done.iter().copied().filter(|it| self.transition.is_some() || !rejects(it)).collect();
        let named = |name: &str| {
            let by_own_name = fit.iter().find(|transition| is_named(&transition["name"], name));
            let mut by_target = fit.iter().filter(|transition| is_named(&transition["to"]["name"], name));
            by_own_name.or(by_target.next().filter(|_| by_target.next().is_none())).copied()
        };
        let chosen = match &self.transition {
            Some(name) => named(name),
            None if done.len() == 1 => fit.first().copied(),
            None => DONE.into_iter().find_map(named),
        };
        chosen.ok_or_else(|| {
            let names: Vec<&str> = done.iter().filter_map(|transition| transition["name"].as_str()).collect();
            Error::Refused(match names.join(", ") {
                names if names.is_empty() => "no transition that this user may take leads to a done status".to_owned(),
                names => format!("choose the transition that closes it with --transition: {names}"),
            })
        })
    }
}

impl Tracker for Jira {
    fn look_up(&self, keys: &[&str]) -> Result<Vec<Lookup>> {
        let mut lookups = Lookup::each(keys, self.in_bulk(keys).map_err(Error::fatal)?, |key| self.read(key))?;

        // Jira answers 404 for what it hides, so an issue is missing only from a project that can be seen.
        let seen = keys.iter().zip(&lookups).filter(|(_, lookup)| matches!(lookup, Lookup::Found(_)));
        let mut visible: HashMap<&str, bool> = seen.map(|(key, _)| (project(key), true)).collect();
        let mut refusal = None;
        for (key, lookup) in keys.iter().zip(&mut lookups).filter(|(_, lookup)| matches!(lookup, Lookup::Missing)) {
            if !visible.contains_key(project(key)) {
                let response = self.get(&format!("project/{}", project(key))).map_err(Error::fatal)?;
                visible.insert(project(key), response.object().is_ok());
                refusal = Some(self.client.hidden("issues", project(key), &response));
            }
            if !visible[project(key)] {
                *lookup = Lookup::Unknown(format!("Jira shows no project {}", project(key)));
            }
        }
        // With a bad token, Jira Cloud answers as it would an outsider.
        let signed_in = || Ok::<_, Error>(self.get("myself").map_err(Error::fatal)?.object().is_ok());
        match refusal {
            Some(refusal) if !visible.values().any(|&visible| visible) && !signed_in()? => Err(refusal),
            _ => Ok(lookups),
        }
    }

    fn refresh(&self, issue: &Issue) -> Result<Lookup> {
        self.read(&issue.key)
    }

    fn comments(&self, issue: &Issue) -> Result<Vec<Comment>> {
        let comments = self.pages(&format!("issue/{}/comment", issue.key), "comments")?;
        let comments = comments.ok_or_else(|| Error::Refused("its comments cannot be read".to_owned()))?;
        let comment = |comment: &Value| Comment {
            id: number(&comment["id"]),
            author: text(&comment["author"]["accountType"]).filter(|kind| kind == CUSTOMER),
            text: body_text(&comment["body"]),
            created: time(&comment["created"]),
        };
        Ok(comments.iter().map(comment).collect())
    }

    fn is_outsider(&self, author: &str) -> Result<bool> {
        Ok(author == CUSTOMER)
    }

    fn reopened(&self, issue: &Issue) -> Result<Reopened> {
        let histories = match self.pages(&format!("issue/{}/changelog", issue.key), "values")? {
            Some(histories) => histories,
            None => {
                match &self.get(&format!("issue/{}?fields=status&expand=changelog", issue.key))?.json["changelog"] {
                    Value::Null => return Ok(Reopened::Unknown),
                    changelog => items(&changelog["histories"]).to_vec(),
                }
            }
        };
        let mut times = Vec::new();
        for history in &histories {
            for change in items(&history["items"]) {
                let is = |field: &str| change["fieldId"] == field || is_named(&change["field"], field);
                let unresolved = is("resolution") && !change["from"].is_null() && change["to"].is_null();
                if unresolved || (is("status") && self.is_done(change, "from")? && !self.is_done(change, "to")?) {
                    times.push(time(&history["created"]));
                }
            }
        }
        Ok(Reopened::among(times.into_iter()))
    }

    /// In a service project, a comment goes to the customer unless it is marked as internal. Others ignore the mark.
    fn comment(&self, issue: &Issue, comment: &Document) -> Result<Option<u64>> {
        let body = if self.version.get() == Some(2) { comment.wiki().into() } else { comment.adf() };
        let comment = json!({"body": body, "properties": [{"key": "sd.public.comment", "value": {"internal": true}}]});
        let path = self.path(&format!("issue/{}/comment", issue.key));
        Ok(number(&self.client.write(Method::POST, &path, Some(&comment))?.json["id"]))
    }

    fn delete_comment(&self, issue: &Issue, comment: u64) -> Result<()> {
        self.client.write(Method::DELETE, &self.path(&format!("issue/{}/comment/{comment}", issue.key)), None).map(drop)
    }

    fn close(&self, issue: &Issue, _reason: &str) -> Result<()> {
        let transitions = format!("issue/{}/transitions", issue.key);
        let offered = self.get(&format!("{transitions}?expand=transitions.fields"))?;
        let transition = self.choose(items(&offered.object()?["transitions"]))?;
        let mut change = json!({"transition": {"id": transition["id"]}});
        let resolution = &transition["fields"]["resolution"];
        let finished = |value: &&Value| is_named(&value["name"], "done") || is_named(&value["name"], "fixed");
        if let Some(value) = items(&resolution["allowedValues"]).iter().find(finished) {
            change["fields"] = json!({"resolution": {"name": value["name"]}});
        }
        self.client.write(Method::POST, &self.path(&transitions), Some(&change)).map(drop)
    }
}

/// `PROJ` of `PROJ-7`.
pub fn project(key: &str) -> &str {
    key.rsplit_once('-').map_or(key, |(project, _)| project)
}

/// Whether text has the shape of a key, and so is safe in a path.
pub fn is_key(text: &str) -> bool {
    text.rsplit_once('-').is_some_and(|(project, number)| {
        project.starts_with(|c: char| c.is_ascii_alphabetic())
            && project.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && number.parse::<u64>().is_ok()
    })
}

fn issue(item: &Value) -> Option<Issue> {
    Some(Issue {
        key: item["key"].as_str().filter(|key| is_key(key))?.to_ascii_uppercase(),
        closed: in_done_category(&item["fields"]["status"]),
        title: text(&item["fields"]["summary"]),
        created: time(&item["fields"]["created"]),
        updated: time(&item["fields"]["updated"]),
        ..Issue::default()
    })
}

fn in_done_category(status: &Value) -> bool {
    status["statusCategory"]["key"] == "done"
}

fn is_named(value: &Value, name: &str) -> bool {
    value.as_str().is_some_and(|text| text.to_lowercase() == name.to_lowercase())
}

fn sounds_like_rejection(name: &Value) -> bool {
    let name = name.as_str().unwrap_or_default().to_lowercase();
    let words =
        ["n't", "n’t", "wont", "not ", "cancel", "reject", "declin", "duplicate", "invalid", "abandon", "obsolete"];
    words.iter().any(|word| name.contains(word))
}

/// The text of a comment's body, which is a string or a document, with a line for each block.
fn body_text(body: &Value) -> String {
    match body.as_str().or(body["text"].as_str()) {
        Some(text) => text.to_owned(),
        None => items(&body["content"]).iter().map(body_text).chain(["\n".to_owned()]).collect(),
    }
}
