//! The commits as the page's script reads them.
//!
//! Each is one JSON object, put together from three. [`Content`] is most of it, and is set aside as soon as the commit
//! is audited, so that no audit is kept. [`Head`] and [`Related`] depend on the whole release.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, BufRead, Write};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::annotate::{Passage, passages};
use super::charts::Timeline;
use crate::ledger::{Event, Kind};
use crate::model::wording::one_line;
use crate::model::{Audit, ChangeKind, Finding, Id, OperationKind, Standing};
use crate::output::json;
use crate::output::spool::Spool;
use crate::output::terminal::plain;
use crate::release::report::Outline;
use crate::release::{Grade, Record};

/// A line for each commit so far, with the members of its [`Content`].
#[derive(Default)]
pub struct Commits(Spool);

#[derive(Serialize)]
struct Head<'a> {
    id: Id,
    subject: String,
    author: Cow<'a, str>,
    /// Of the commit, in seconds since 1970.
    time: i64,
    /// Its column in the chart.
    column: usize,
    #[serde(rename = "standing")]
    grade: Grade,
    areas: Vec<Cow<'a, str>>,
    /// What the reader can filter by.
    traits: BTreeSet<&'static str>,
}

#[derive(Serialize)]
struct Content<'a> {
    message: Vec<Passage>,
    events: Vec<Happening<'a>>,
    changes: Vec<(char, Cow<'a, str>)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Found<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unchecked: Vec<Cow<'a, str>>,
}

#[derive(Serialize)]
struct Related {
    /// Other commits, each with what it is to this one.
    related: Vec<(&'static str, Id)>,
}

#[derive(Serialize)]
struct Happening<'a> {
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    stack: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    issue: bool,
    what: String,
    basis: String,
}

#[derive(Serialize)]
struct Found<'a> {
    #[serde(rename = "standing")]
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
    pub fn add(&mut self, audit: &Audit, events: &[Event]) -> io::Result<()> {
        writeln!(self.0, "{}", members(&content(audit, events))?)
    }

    /// Writes one object: `pages`, the address of a commit less its id, and `commits`.
    pub(super) fn write(mut self, out: &mut dyn Write, outline: &Outline<'_>, timeline: &Timeline) -> io::Result<()> {
        let records = &outline.release.commits;
        let mut fixed = fixed_by_each(records);
        write!(out, r#"{{"pages":{},"commits":["#, embedded(&outline.links.commits())?)?;
        for (at, (record, content)) in records.iter().zip(self.0.read()?.lines()).enumerate() {
            let head = members(&head(record, timeline.column(record)))?;
            write!(out, "{}{{{head},{}", if at == 0 { "" } else { "," }, content?)?;
            let related = related(record, fixed.remove(&record.id).unwrap_or_default());
            if !related.is_empty() {
                write!(out, ",{}", members(&Related { related })?)?;
            }
            write!(out, "}}")?;
        }
        write!(out, "]}}")
    }
}

/// JSON with no `<`, which could end the element that holds it.
fn embedded(value: &impl Serialize) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&json::to_bytes(value)?).replace('<', "\\u003c"))
}

/// The same for an object, without its braces.
fn members(object: &impl Serialize) -> io::Result<String> {
    let whole = embedded(object)?;
    Ok(whole[1..whole.len() - 1].to_owned())
}

/// For each commit, those whose findings it fixes other than by a revert.
fn fixed_by_each(records: &[Record]) -> FxHashMap<Id, Vec<Id>> {
    let mut fixed: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
    for record in records {
        let fixes: BTreeSet<Id> = record.findings.iter().filter_map(|finding| finding.fixed_by).collect();
        for fix in fixes.into_iter().filter(|&id| Some(id) != record.detail().reverted_by) {
            fixed.entry(fix).or_default().push(record.id);
        }
    }
    fixed
}

fn all_plain(texts: &[String]) -> Vec<Cow<'_, str>> {
    texts.iter().map(|text| plain(text)).collect()
}

fn head(record: &Record, column: usize) -> Head<'_> {
    let detail = record.detail();
    let states = |kind| detail.operations.iter().any(|operation| operation.kind == kind);
    let traits = [
        ("skips CI", states(OperationKind::CiSkip)),
        ("exclusion", states(OperationKind::Exclusion)),
        ("unreviewed", record.change().approval.review.is_missing()),
        ("breaking", record.is_breaking),
        ("reverted", detail.reverted_by.is_some()),
        ("duplicate", detail.duplicate_of.is_some()),
        ("skipped", record.skipped),
        ("not fully checked", !detail.unchecked.is_empty()),
        ("confirmed claim", record.has_claim(Standing::Confirmed)),
        ("consistent claim", record.has_claim(Standing::Consistent)),
        ("contradicted claim", record.has_claim(Standing::Contradicted)),
        ("unverifiable claim", record.has_claim(Standing::Unverifiable)),
        ("no issue", record.lacks_issue()),
        ("coding agent", !record.credit.agents.is_empty()),
    ];
    Head {
        id: record.id,
        subject: plain(&one_line(&record.subject, 200)).into(),
        author: plain(&record.credit.author),
        time: record.time.timestamp(),
        column,
        grade: record.grade(),
        areas: all_plain(&record.areas),
        traits: traits.into_iter().filter_map(|(name, holds)| holds.then_some(name)).collect(),
    }
}

fn content<'a>(audit: &'a Audit, events: &'a [Event]) -> Content<'a> {
    let changes = audit.footprint.changes.iter().map(|change| match change.kind() {
        ChangeKind::Added => ('A', plain(&change.path)),
        ChangeKind::Deleted => ('D', plain(&change.path)),
        ChangeKind::Modified => ('M', plain(&change.path)),
    });
    Content {
        message: passages(audit),
        events: events.iter().map(happening).collect(),
        changes: changes.collect(),
        findings: audit.findings.iter().map(found).collect(),
        unchecked: all_plain(&audit.unchecked),
    }
}

fn related(record: &Record, fixed: Vec<Id>) -> Vec<(&'static str, Id)> {
    let detail = record.detail();
    let later = [("Reverted by", detail.reverted_by), ("Duplicate of", detail.duplicate_of)];
    let later = later.into_iter().filter_map(|(what, id)| Some((what, id?)));
    let reverts = detail.reverts.iter().map(|&id| ("Reverts", id));
    later.chain(reverts).chain(fixed.into_iter().map(|id| ("Fixes", id))).collect()
}

fn happening(event: &Event) -> Happening<'_> {
    let what = event.issue.as_ref().or(event.address.as_ref()).unwrap_or(&event.text);
    Happening {
        kind: event.kind,
        stack: event.stack.as_deref().map(plain),
        issue: event.issue.is_some(),
        what: plain(&one_line(what, 200)).into(),
        basis: event.basis.to_string(),
    }
}

fn found(finding: &Finding) -> Found<'_> {
    Found {
        grade: Grade::of(finding),
        severity: finding.raised_as().to_string(),
        rule: finding.rule,
        message: plain(&finding.message),
        evidence: finding.uncounted_evidence().map(|line| plain(&line).into()).collect(),
        paths: all_plain(&finding.paths),
        help: plain(&finding.help),
        fixed_by: finding.fixed_by,
        waived: finding.waived.as_ref().map(|waiver| format!("by {}: {}", waiver.by, plain(&waiver.reason))),
    }
}
