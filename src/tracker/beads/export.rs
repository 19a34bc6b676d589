//! The JSONL export of beads: a tracker that can be read without `bd`, and that may be out of date.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use crate::git::Repo;
use crate::rules::BEADS_EXPORTS;
use crate::tracker::markup::Document;
use crate::tracker::{Comment, Error, Issue, Lookup, Reopened, Result, Tracker};

pub struct Export {
    issues: HashMap<String, (Issue, Vec<Comment>)>,
}

impl Export {
    /// Reads the export in `folder`, or with no folder the one at HEAD.
    pub fn read(repo: &Repo, folder: Option<&Path>) -> Option<Self> {
        let bytes = BEADS_EXPORTS.iter().find_map(|name| match folder {
            Some(folder) => {
                Some(folder.join(name)).filter(|file| file.is_file()).and_then(|file| std::fs::read(file).ok())
            }
            None => repo.file_at(repo.head()?, &format!(".beads/{name}")).ok()?,
        })?;
        Some(Self::parse(&encoding_rs::UTF_8.decode(&bytes).0))
    }

    /// Of two lines for one id, the one that changed last counts.
    fn parse(text: &str) -> Self {
        let lines = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let issues = lines.filter(|line| line["_type"].as_str().is_none_or(|kind| kind == "issue"));
        let mut issues: Vec<_> =
            issues.filter_map(|line| Some((super::issue(&line)?, super::comments(&line["comments"])))).collect();
        issues.sort_by_key(|(issue, _)| issue.updated);
        Self { issues: issues.into_iter().map(|entry| (entry.0.key.clone(), entry)).collect() }
    }

    /// What most of its ids begin with, less the hyphen.
    pub fn prefix(&self) -> Option<String> {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for (prefix, _) in self.issues.keys().filter_map(|id| id.rsplit_once('-')) {
            *counts.entry(prefix).or_default() += 1;
        }
        counts.into_iter().max_by_key(|&(prefix, count)| (count, prefix)).map(|(prefix, _)| prefix.to_owned())
    }

    fn lookup(&self, key: &str) -> Lookup {
        let unknown = || Lookup::Unknown("not in the export of beads, which may be out of date".to_owned());
        self.issues.get(key).map_or_else(unknown, |(issue, _)| Lookup::Found(issue.clone()))
    }
}

impl Tracker for Export {
    fn look_up(&self, keys: &[&str]) -> Result<Vec<Lookup>> {
        Ok(keys.iter().map(|key| self.lookup(key)).collect())
    }

    fn refresh(&self, issue: &Issue) -> Result<Lookup> {
        Ok(self.lookup(&issue.key))
    }

    fn comments(&self, issue: &Issue) -> Result<Vec<Comment>> {
        Ok(self.issues.get(&issue.key).map(|(_, comments)| comments.clone()).unwrap_or_default())
    }

    fn reopened(&self, _issue: &Issue) -> Result<Reopened> {
        Ok(Reopened::Unknown)
    }

    fn comment(&self, _issue: &Issue, _comment: &Document) -> Result<Option<u64>> {
        Err(read_only())
    }

    fn close(&self, _issue: &Issue, _reason: &str) -> Result<()> {
        Err(read_only())
    }
}

fn read_only() -> Error {
    Error::Fatal("the export of beads is never written; that takes the bd program".to_owned())
}
