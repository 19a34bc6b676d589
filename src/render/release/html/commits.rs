//! The commits as the page's script reads them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::annotate::{Passage, operation_name, passages};
use super::charts::Timeline;
use crate::audit::release::{Record, Standing};
use crate::model::wording::one_line;
use crate::model::{ChangeKind, Finding, Id, Verdict};
use crate::render::json;
use crate::render::release::Outline;
use crate::render::terminal::plain;

/// The paths of a finding that the page lists.
const MOST_PATHS: usize = 20;

#[derive(Serialize)]
struct Data<'a> {
    /// The address of a commit, less its id.
    pages: Option<String>,
    commits: Vec<Commit<'a>>,
}

#[derive(Serialize)]
struct Commit<'a> {
    id: Id,
    subject: String,
    author: Cow<'a, str>,
    /// Of the commit, in seconds since 1970.
    time: i64,
    /// Its column in the chart.
    column: usize,
    standing: Standing,
    areas: Vec<Cow<'a, str>>,
    /// What the reader can filter by.
    traits: BTreeSet<&'static str>,
    message: Vec<Passage>,
    changed: usize,
    changes: Vec<(char, Cow<'a, str>)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Found<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unchecked: Vec<Cow<'a, str>>,
    /// Other commits, each with what it is to this one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<(&'static str, Id)>,
}

#[derive(Serialize)]
struct Found<'a> {
    standing: Standing,
    severity: String,
    rule: &'a str,
    message: Cow<'a, str>,
    evidence: Vec<Cow<'a, str>>,
    paths: Vec<Cow<'a, str>>,
    path_count: usize,
    help: Cow<'a, str>,
    mended_by: Option<Id>,
    waived: Option<String>,
}

/// JSON with no `<`, which could end the element that holds it.
pub fn data(outline: &Outline<'_>, timeline: &Timeline) -> io::Result<String> {
    let release = outline.release;
    let without_issue: FxHashSet<&Id> = release.issues.commits_without.iter().collect();
    let described = |record| commit(record, timeline.column(record), without_issue.contains(&record.id()));
    let mut commits: Vec<Commit<'_>> = release.commits.iter().map(described).collect();
    for record in &release.commits {
        let mends: BTreeSet<Id> = record.findings.iter().filter_map(|finding| finding.mended_by).collect();
        for &at in mends.iter().filter(|&&id| Some(id) != record.reverted_by).filter_map(|id| outline.places.get(id)) {
            commits[at].related.push(("Mends", record.id()));
        }
    }
    let mut bytes = Vec::new();
    json::write(&mut bytes, &Data { pages: outline.links.commits(), commits })?;
    Ok(String::from_utf8(bytes).map_err(io::Error::other)?.replace('<', "\\u003c"))
}

fn all_plain(texts: &[String], most: usize) -> Vec<Cow<'_, str>> {
    texts.iter().take(most).map(|text| plain(text)).collect()
}

fn commit(record: &Record, column: usize, names_no_issue: bool) -> Commit<'_> {
    let claims = |verdict| record.claims.iter().any(|claim| claim.verdict == verdict);
    let traits = [
        ("plan or apply", !record.facts.plans.is_empty()),
        ("import", !record.facts.imports.is_empty()),
        ("breaking", record.facts.subject.breaking),
        ("reverted", record.reverted_by.is_some()),
        ("twin", record.twin_of.is_some()),
        ("skipped", record.skipped),
        ("not fully checked", !record.unchecked.is_empty()),
        ("unverifiable claim", claims(Verdict::Unverifiable)),
        ("no issue", names_no_issue),
        ("coding agent", !record.agents().is_empty()),
    ];
    let operations = record.facts.operations.iter().map(|operation| operation_name(operation.kind));
    let changes = record.footprint.changes.iter().map(|change| match change.kind() {
        ChangeKind::Added => ('A', plain(&change.path)),
        ChangeKind::Deleted => ('D', plain(&change.path)),
        ChangeKind::Modified => ('M', plain(&change.path)),
    });
    let later = [("Reverted by", record.reverted_by), ("Twin of", record.twin_of)];
    let reverts = record.footprint.reverts.iter().map(|&id| ("Reverts", id));
    Commit {
        id: record.id(),
        subject: plain(&one_line(record.commit.subject(), 200)).into(),
        author: plain(&record.author),
        time: record.commit.committer.time.timestamp(),
        column,
        standing: record.standing(),
        areas: all_plain(&record.areas, usize::MAX),
        traits: traits.into_iter().filter_map(|(name, holds)| holds.then_some(name)).chain(operations).collect(),
        message: passages(record),
        changed: record.changed,
        changes: changes.collect(),
        findings: record.findings.iter().map(found).collect(),
        unchecked: all_plain(&record.unchecked, usize::MAX),
        related: later.into_iter().filter_map(|(what, id)| Some((what, id?))).chain(reverts).collect(),
    }
}

fn found(finding: &Finding) -> Found<'_> {
    Found {
        standing: Standing::of(finding),
        severity: finding.raised_as().to_string(),
        rule: finding.rule,
        message: plain(&finding.message),
        evidence: all_plain(&finding.evidence, usize::MAX),
        paths: all_plain(&finding.paths, MOST_PATHS),
        path_count: finding.paths.len(),
        help: plain(&finding.help),
        mended_by: finding.mended_by,
        waived: finding.waived.as_ref().map(|waiver| format!("by {}: {}", waiver.by, plain(&waiver.reason))),
    }
}
