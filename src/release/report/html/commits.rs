//! The commits as the page's script reads them. Each is set aside as soon as it is audited, so that no audit is kept.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use super::annotate::{Passage, passages};
use crate::ledger::Event;
use crate::model::wording::one_line;
use crate::model::{Audit, ChangeKind, Finding, Id};
use crate::output::json;
use crate::output::spool::Spool;
use crate::output::terminal::plain;
use crate::release::{Grade, Record};

#[derive(Default)]
pub struct Commits {
    /// The members of a JSON array, with commas between them.
    spool: Spool,
    is_started: bool,
}

#[derive(Serialize)]
struct Sheet<'a> {
    id: Id,
    subject: String,
    author: Cow<'a, str>,
    /// Of the commit, in seconds since 1970.
    time: i64,
    /// Other commits, each with what it is to this one.
    related: Vec<(&'static str, Id)>,
    findings: Vec<SheetFinding<'a>>,
    unchecked: Vec<Cow<'a, str>>,
    message: Vec<Passage>,
    /// Each kind, with what happened.
    events: Vec<(String, String)>,
    changes: Vec<(char, Cow<'a, str>)>,
}

#[derive(Serialize)]
struct SheetFinding<'a> {
    grade: Grade,
    severity: String,
    rule: &'a str,
    message: Cow<'a, str>,
    evidence: Vec<String>,
    paths: Vec<Cow<'a, str>>,
    help: Cow<'a, str>,
    fixed_by: Option<Id>,
    waived: Option<String>,
}

impl Commits {
    pub fn add(&mut self, audit: &Audit, record: &Record, events: &[Event]) -> io::Result<()> {
        let later = [("Reverted by", audit.reverted_by), ("Duplicate of", audit.duplicate_of)];
        let later = later.into_iter().filter_map(|(what, id)| Some((what, id?)));
        let changes = audit.footprint.changes.iter().map(|change| match change.kind() {
            ChangeKind::Added => ('A', plain(&change.path)),
            ChangeKind::Deleted => ('D', plain(&change.path)),
            ChangeKind::Modified => ('M', plain(&change.path)),
        });
        let sheet = Sheet {
            id: record.id,
            subject: plain(&one_line(&record.subject, 200)).into(),
            author: plain(&record.credit.author),
            time: record.time.timestamp(),
            related: later.chain(audit.footprint.reverts.iter().map(|&id| ("Reverts", id))).collect(),
            findings: audit.findings.iter().map(finding).collect(),
            unchecked: audit.unchecked.iter().map(|what| plain(what)).collect(),
            message: passages(audit),
            events: events.iter().map(event).collect(),
            changes: changes.collect(),
        };
        let comma = if std::mem::replace(&mut self.is_started, true) { "," } else { "" };
        write!(self.spool, "{comma}{}", embedded(&sheet)?)
    }

    /// Writes one object: `pages`, the address of a commit less its id, and `commits`.
    pub(super) fn write(mut self, out: &mut dyn Write, pages: Option<&str>) -> io::Result<()> {
        write!(out, r#"{{"pages":{},"commits":["#, embedded(&pages)?)?;
        io::copy(&mut self.spool.read()?, out)?;
        write!(out, "]}}")
    }
}

/// JSON with no `<`, which could end the element that holds it.
fn embedded(value: &impl Serialize) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&json::to_bytes(value)?).replace('<', "\\u003c"))
}

fn event(event: &Event) -> (String, String) {
    let what = one_line(event.issue.as_ref().or(event.address.as_ref()).unwrap_or(&event.text), 400);
    let words = [what].into_iter().chain(event.stack.clone()).chain([event.basis.to_string()]);
    (event.kind.to_string(), plain(&Vec::from_iter(words).join(" · ")).into())
}

fn finding(finding: &Finding) -> SheetFinding<'_> {
    SheetFinding {
        grade: Grade::of(finding),
        severity: finding.raised_as().to_string(),
        rule: finding.rule,
        message: plain(&finding.message),
        evidence: finding.evidence.iter().map(|line| plain(&line.to_string()).into()).collect(),
        paths: finding.paths.iter().map(|path| plain(path)).collect(),
        help: plain(&finding.help),
        fixed_by: finding.fixed_by,
        waived: finding.waived.as_ref().map(|waiver| format!("by {}: {}", waiver.by, plain(&waiver.reason))),
    }
}
