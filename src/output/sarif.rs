//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::{Format, annotation, json};
use crate::git::{Reader, Repo, Snapshot};
use crate::model::{Audit, Change, Entry, Finding, Id, Side, Summary, Trees, sha256};
use crate::rules::{self, Rule};

const HEAD: &str =
    r#"{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{"results":["#;
/// Code scanning wants a file for each result, even where the commit changes none.
const NO_FILE: &str = "COMMIT_EDITMSG";

/// One run, with a line for each error and warning.
pub struct Sarif<'r> {
    reader: Reader<'r>,
    begun: bool,
    /// The tree of the newest commit. Code scanning shows every result in the files as they are there.
    newest: Option<Id>,
    /// The lines on which the results of each rule stand in each file.
    placed: FxHashMap<(&'static str, String), FxHashSet<u32>>,
}

impl<'r> Sarif<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { reader: repo.reader(), begun: false, newest: None, placed: FxHashMap::default() }
    }

    /// A file and a line. A pull request shows only the results that stand inside its diff, so this takes a line that
    /// the commit changes: in one of the finding's paths if it can.
    fn place(&mut self, audit: &Audit, finding: &Finding) -> (String, u32) {
        // An audit keeps no changes for a merge, and only its own reader has the trees of the index.
        let changes = self.reader.changes(&audit.commit).unwrap_or_else(|_| audit.footprint.changes[..].into());
        let tree = self.newest.unwrap_or(audit.commit.tree);
        let change_of = |path: &String| changes.get(changes.binary_search_by(|it| it.path.cmp(path)).ok()?);
        let lasting = |change: &Change| {
            let entry = change.new.and_then(|_| self.reader.entry(tree, &change.path).ok()?);
            Some(Change { new: Some(entry.filter(Entry::is_file)?), ..change.clone() })
        };
        let own = finding.paths.iter().find_map(change_of);
        // A file that a later commit takes out is still the one at fault.
        let others = changes.iter().filter(|_| own.is_none_or(|change| change.new.is_none()));
        let Some(change) = finding.paths.iter().filter_map(change_of).chain(others).find_map(lasting) else {
            let named = finding.paths.first().or(changes.first().map(|change| &change.path));
            return (named.map_or(NO_FILE, String::as_str).to_owned(), 1);
        };
        let diff = Snapshot::new(&self.reader, &audit.commit).lines(&change).unwrap_or_default();
        // Code scanning merges the results of one rule on one line, so each gets the next line.
        let taken = self.placed.entry((finding.rule, change.path.clone())).or_default();
        let lines = || diff.numbered(Side::After).map(|(number, _)| number);
        let named = finding.line_in(&change.path).filter(|&named| lines().any(|number| number == named));
        let added = named.into_iter().chain(lines()).find(|&number| taken.insert(number)).or(lines().next());
        let before_removal = diff.hunks.first().map(|hunk| hunk.new.start.saturating_sub(1));
        (change.path, added.or(before_removal).unwrap_or(1).max(1))
    }
}

impl Format for Sarif<'_> {
    fn commit(&mut self, out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
        self.newest.get_or_insert(audit.commit.tree);
        annotation::reported(audit).try_for_each(|finding| {
            writeln!(out, "{}", if std::mem::replace(&mut self.begun, true) { "," } else { HEAD })?;
            json::write(out, &result(audit, finding, self.place(audit, finding)))
        })
    }

    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        write!(out, "{}\n],\"tool\":", if self.begun { "" } else { HEAD })?;
        let rules: Vec<Value> = rules::ALL.iter().map(|rule| descriptor(rule)).collect();
        json::write(
            out,
            &json!({"driver": {"name": "git-audit", "version": env!("CARGO_PKG_VERSION"), "rules": rules}}),
        )?;
        let remarks = [("error", summary.failure().map(str::to_owned)), ("warning", annotation::unchecked(summary))];
        let remarks: Vec<Value> = remarks
            .iter()
            .filter_map(|(level, text)| Some(json!({"level": level, "message": message(text.as_ref()?)})))
            .collect();
        write!(out, ",\n\"invocations\":")?;
        let succeeded = summary.failure().is_none();
        json::write(out, &json!([{"executionSuccessful": succeeded, "toolExecutionNotifications": remarks}]))?;
        write!(out, ",\"properties\":")?;
        json::write(out, &json!({"summary": summary}))?;
        writeln!(out, "}}]}}")
    }
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": message(rule.summary),
        "fullDescription": message(rule.summary),
        "help": {"text": rule.doc.trim(), "markdown": rule.doc.trim()},
        "defaultConfiguration": match rule.severity {
            Some(severity) => json!({"level": severity}),
            None => json!({"enabled": false}),
        },
    })
}

fn result(audit: &Audit, finding: &Finding, (file, file_line): (String, u32)) -> Value {
    let (id, line) = (audit.commit.id, finding.at.map(|at| at.line));
    let identity = format!("{id} {} {:?} {:?} {}", finding.rule, finding.at, finding.paths.first(), finding.message);
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": message(&annotation::describe(&audit.commit, finding)),
        "locations": [{
            "physicalLocation": {
                "artifactLocation": {"uri": uri(&file), "uriBaseId": "%SRCROOT%"},
                "region": {"startLine": file_line},
            },
            "logicalLocations": [{"name": annotation::name(&audit.commit), "fullyQualifiedName": id.to_string(), "kind": "commit"}],
        }],
        // GitHub's own key, `primaryLocationLineHash`, is for `upload-sarif` to fill in.
        "partialFingerprints": {"gitAuditFinding/v1": sha256(identity)[..32]},
        "properties": {"commit": id, "messageLine": line, "paths": finding.paths},
    })
}

/// In a message, braces mark placeholders and `[words](target)` is a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

/// A path as a relative reference.
fn uri(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(path.trim_start_matches('/'), ESCAPED).to_string()
}
