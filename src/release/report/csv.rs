//! The report as CSV, for change management: a row for each commit.

use std::io::{self, Write};

use crate::output::csv;
use crate::release::{Approval, Change, Fate, Fault, Record, Release};

const HEADER: [&str; 12] = [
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
];

pub fn write(out: &mut dyn Write, release: &Release) -> io::Result<()> {
    csv::write(out, HEADER, release.commits.iter().map(|record| row(record, release.has_stacks)))
}

fn row(record: &Record, has_stacks: bool) -> [String; HEADER.len()] {
    let Change { issues, pull_request, approval: Approval { approved_by, review, .. }, plan } = record.change();
    let findings: Vec<String> = record.findings.iter().filter_map(finding).collect();
    [
        record.id.to_string(),
        record.time.to_rfc3339(),
        record.credit.author.clone(),
        record.subject.to_string(),
        issues.join("\n"),
        pull_request.clone().unwrap_or_default(),
        approved_by.join("\n"),
        plan.clone().unwrap_or_default(),
        findings.join("\n"),
        review.to_string(),
        if has_stacks { record.areas.join("\n") } else { String::new() },
        record.detail().reverted_by.map(|id| id.to_string()).unwrap_or_default(),
    ]
}

/// An error or a warning, and what became of it.
fn finding(finding: &Fault) -> Option<String> {
    let fate = match finding.fate {
        Fate::Open => "",
        Fate::Fixed => " (mended)",
        Fate::Waived => " (waived)",
        Fate::Noted => return None,
    };
    Some(format!("{} {}{fate}", finding.severity, finding.rule))
}
