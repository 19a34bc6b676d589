//! The report as CSV, for change management: a row for each commit.

use std::io::{self, Write};

use crate::model::Finding;
use crate::output::csv;
use crate::release::{Fate, Record, Release, Trail};
use crate::rules::REQUIRED_RUN;

const HEADER: [&str; 17] = [
    "commit",
    "date",
    "author",
    "subject",
    "issues",
    "pull_request",
    "approved_by",
    "plan",
    "findings",
    "review",
    "stacks",
    "reverted_by",
    "repository",
    "landed",
    "merged_by",
    "approved_at",
    "exceptions",
];

pub fn write(out: &mut dyn Write, release: &Release) -> io::Result<()> {
    csv::write(out, HEADER, release.commits.iter().map(|record| row(record, &release.repository)))
}

fn row(record: &Record, repository: &str) -> [String; HEADER.len()] {
    let Trail { issues, pull_request, approval, plan } = record.trail();
    [
        record.id.to_string(),
        record.time.to_rfc3339(),
        record.credit.author.clone(),
        record.subject.to_string(),
        issues.join("\n"),
        pull_request.clone().unwrap_or_default(),
        approval.approved_by.join("\n"),
        plan.clone().unwrap_or_default(),
        Vec::from_iter(record.findings.iter().filter_map(finding)).join("\n"),
        approval.review.to_string(),
        record.stacks.join("\n"),
        record.detail().reverted_by.map(|id| id.to_string()).unwrap_or_default(),
        repository.to_owned(),
        record.landed.to_rfc3339(),
        approval.merged_by.clone().unwrap_or_default(),
        approval.approved_at.map(|time| time.to_rfc3339()).unwrap_or_default(),
        Vec::from_iter(record.exception_kinds().iter().map(ToString::to_string)).join("\n"),
    ]
}

/// An error, a warning or a missing run, and what became of it.
fn finding(finding: &Finding) -> Option<String> {
    let fate = match Fate::of(finding) {
        Fate::Fixed => " (mended)",
        Fate::Waived => " (waived)",
        Fate::Noted if finding.rule != REQUIRED_RUN.id => return None,
        Fate::Open | Fate::Noted => "",
    };
    Some(format!("{} {}{fate}", finding.raised_as(), finding.rule))
}
