//! Beads, through its `bd` program.

mod export;
mod workspace;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::io::ErrorKind;
use std::process::{Command, Stdio};
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::json::{items, text, time};
use super::markup::Document;
use super::{Comment, Error, Issue, Lookup, Reopened, Result, Tracker, TrackerKind};

pub use export::Export;
pub use workspace::{Workspace, find};

/// Ids in one command, which keeps it within the length that Windows allows.
const BATCH: usize = 400;

pub struct Beads {
    workspace: Workspace,
    /// When each issue had last changed as it was looked up.
    listed: RefCell<HashMap<String, Option<DateTime<Utc>>>>,
    /// Every reopening, read in one query. It stays true of an issue that has not changed since.
    reopenings: RefCell<Option<Value>>,
    /// The project's own statuses, each with its category.
    custom_statuses: OnceCell<Value>,
}

/// Whether text has only the characters of an id, and so is safe in a command.
pub fn is_id(text: &str) -> bool {
    text.len() <= 64
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

impl Beads {
    pub fn new(workspace: Workspace) -> Self {
        Self { workspace, listed: RefCell::default(), reopenings: RefCell::default(), custom_statuses: OnceCell::new() }
    }

    /// What its ids begin with, less the hyphen.
    pub fn prefix(&self) -> Option<String> {
        let setting = self.bd(&["config", "get", "--readonly"], &["issue_prefix"]).ok()?;
        Some(setting["value"].as_str()?.trim_end_matches('-').to_owned()).filter(|prefix| !prefix.is_empty())
    }

    /// Whether a status is `closed`, or one of the project's own in the category "done".
    fn is_done(&self, status: &Value) -> bool {
        let read = || self.bd(&["statuses", "--readonly"], &[]).unwrap_or_default()["custom_statuses"].clone();
        let custom = || items(self.custom_statuses.get_or_init(read)).iter();
        status == "closed" || (status != "open" && custom().any(|it| it["name"] == *status && it["category"] == "done"))
    }

    /// Runs `bd` and reads its JSON. `--sandbox` keeps it from pushing to remotes that tracked files name.
    fn bd(&self, command: &[&str], operands: &[&str]) -> Result<Value> {
        let Workspace { folder, host } = &self.workspace;
        let mut bd = Command::new("bd");
        bd.args(command).args(["--json", "--sandbox", "--"]).args(operands).stdin(Stdio::null());
        bd.current_dir(folder.parent().unwrap_or(folder)).env("BEADS_DIR", folder);
        if let Some(host) = host {
            bd.env(workspace::HOST_VARIABLE, host);
        }
        for variable in TrackerKind::ALL.iter().filter_map(|kind| kind.token_variable()) {
            bd.env_remove(variable);
        }
        let output = bd.output().map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Error::Fatal("the bd program is not on the PATH".to_owned()),
            _ => Error::Fatal(format!("cannot run bd: {cause}")),
        })?;
        match serde_json::from_slice::<Value>(&output.stdout) {
            Ok(mut json) if output.status.success() && json.get("error").is_none() => {
                Ok(if json.get("schema_version").is_some() && json.get("data").is_some() {
                    json["data"].take()
                } else {
                    json
                })
            }
            _ => Err(failure(&output.stdout, &output.stderr)),
        }
    }

    /// `list` is the one command that takes an id exactly; the others also take the beginning of one.
    fn list(&self, keys: &[&str]) -> Result<Vec<Issue>> {
        let ids = format!("--id={}", keys.join(","));
        let everything = ["--all", "--limit=0", "--include-gates", "--include-infra", "--include-templates"];
        let listed = self.bd(&[&["list", "--readonly", &ids], &everything[..]].concat(), &[])?;
        let read = |item: &Value| Some(Issue { closed: self.is_done(&item["status"]), ..issue(item)? });
        Ok(items(&listed).iter().filter_map(read).collect())
    }

    /// Reads the versions of an issue, where the database is embedded and `bd sql` does not work.
    fn reopened_in_versions(&self, issue: &Issue) -> Reopened {
        let history = self.bd(&["history", "--readonly"], &[&issue.key]).unwrap_or_default();
        if items(&history).is_empty() {
            return Reopened::Unknown;
        }
        let mut versions: Vec<_> = items(&history)
            .iter()
            .rev()
            .map(|version| (time(&version["CommitDate"]), self.is_done(&version["Issue"]["status"])))
            .collect();
        versions.sort_by_key(|&(time, _)| time);
        // A change that is not committed yet has no version.
        versions.push((issue.updated, issue.closed));
        Reopened::among(versions.windows(2).filter(|pair| pair[0].1 && !pair[1].1).map(|pair| pair[1].0))
    }
}

impl Tracker for Beads {
    fn look_up(&self, keys: &[&str]) -> Result<Vec<Lookup>> {
        let mut found = HashMap::new();
        for batch in keys.chunks(BATCH) {
            found.extend(self.list(batch).map_err(Error::fatal)?.into_iter().map(|issue| (issue.key.clone(), issue)));
        }
        self.listed.replace(found.values().map(|issue| (issue.key.clone(), issue.updated)).collect());
        let lacks_some = keys.iter().any(|&key| !found.contains_key(key));
        let prefix = format!("{}-", lacks_some.then(|| self.prefix()).flatten().unwrap_or_default());
        let each = keys.iter().map(|&key| match found.remove(key) {
            Some(issue) => Lookup::Found(issue),
            None if key.starts_with(&prefix) => Lookup::Missing,
            None => Lookup::Unknown("bd has no such id, and its own have another prefix".to_owned()),
        });
        Ok(each.collect())
    }

    fn refresh(&self, known: &Issue) -> Result<Lookup> {
        let listed = self.list(&[&known.key])?;
        Ok(listed.into_iter().find(|issue| issue.key == known.key).map_or(Lookup::Missing, Lookup::Found))
    }

    fn comments(&self, issue: &Issue) -> Result<Vec<Comment>> {
        Ok(comments(&self.bd(&["comments", "--readonly"], &[&issue.key])?))
    }

    fn comments_in_bulk(&self, issues: &[&Issue]) -> Result<HashMap<String, Vec<Comment>>> {
        let mut by_issue = HashMap::new();
        for batch in issues.chunks(BATCH) {
            let keys: Vec<&str> = batch.iter().map(|issue| issue.key.as_str()).collect();
            // From version 1.0 on, comments are shown only with a flag that earlier versions refuse.
            let shown = match self.bd(&["show", "--readonly", "--include-comments"], &keys) {
                Err(Error::Refused(_)) => self.bd(&["show", "--readonly"], &keys),
                shown => shown,
            }?;
            by_issue
                .extend(items(&shown).iter().filter_map(|item| Some((issue(item)?.key, comments(&item["comments"])))));
        }
        Ok(by_issue)
    }

    fn reopened(&self, issue: &Issue) -> Result<Reopened> {
        let unchanged = self.listed.borrow().get(&issue.key) == Some(&issue.updated);
        let mut events = self.reopenings.borrow_mut();
        if events.is_none() || !unchanged {
            *events =
                match self.bd(&["sql"], &["SELECT issue_id, created_at FROM events WHERE event_type = 'reopened'"]) {
                    Ok(events) => Some(events),
                    Err(Error::Refused(_)) => return Ok(self.reopened_in_versions(issue)),
                    Err(error) => return Err(error),
                };
        }
        let own = events.iter().flat_map(items).filter(|event| event["issue_id"] == issue.key);
        Ok(Reopened::among(own.map(|event| time(&event["created_at"]))))
    }

    fn comment(&self, issue: &Issue, comment: &Document) -> Result<Option<u64>> {
        self.bd(&["comments", "add"], &[&issue.key, &comment.plain()]).map(|_| None)
    }

    fn close(&self, issue: &Issue, reason: &str) -> Result<()> {
        self.bd(&["close", &format!("--reason={reason}")], &[&issue.key]).map(drop)
    }
}

/// An issue as `bd` prints or exports it.
fn issue(item: &Value) -> Option<Issue> {
    Some(Issue {
        key: item["id"].as_str().filter(|_| item["status"] != "tombstone")?.to_owned(),
        closed: item["status"] == "closed",
        updated: time(&item["updated_at"]),
        comment_count: item["comment_count"].as_u64(),
        title: text(&item["title"]),
        created: time(&item["created_at"]),
        ..Issue::default()
    })
}

fn comments(list: &Value) -> Vec<Comment> {
    let comment = |item: &Value| Comment {
        text: text(&item["text"]).unwrap_or_default(),
        created: time(&item["created_at"]),
        ..Comment::default()
    };
    items(list).iter().map(comment).collect()
}

/// `bd` explains a failure as JSON on either stream, or as text among warnings.
fn failure(stdout: &[u8], stderr: &[u8]) -> Error {
    let streams = [stdout, stderr].map(String::from_utf8_lossy);
    let in_json = streams.iter().find_map(|text| {
        let json: Value = serde_json::from_str(&text[text.find('{')?..]).ok()?;
        Some(json["error"].as_str().or(json["data"]["error"].as_str())?.to_owned())
    });
    let mut lines = in_json.as_deref().unwrap_or(&streams[1]).lines().map(str::trim_end);
    let is_cause = |line: &&str| line.starts_with(char::is_alphabetic) && !line.to_lowercase().starts_with("warning");
    let line = lines.find(is_cause).unwrap_or("no explanation").trim_start_matches("Error: ");
    let mut message =
        format!("bd: {}", line.replace(" (use --force to override)", "").replace(" or use --force to override", ""));
    if let Some(password) = std::env::var("BEADS_DOLT_PASSWORD").ok().filter(|password| !password.is_empty()) {
        message = message.replace(&password, "[password]");
    }
    let passing = ["unreachable", "connection", "failed to open database", "deadlock", "serialization failure"];
    if passing.iter().any(|words| message.contains(words)) {
        Error::Transient { why: message, may_take: Duration::ZERO }
    } else {
        Error::Refused(message)
    }
}
