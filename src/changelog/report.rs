//! The audit of a change log as text, Markdown and JSON.

use std::io::{self, Write};

use crate::changelog::audit::LogAudit;
use crate::changelog::evidence::LogFinding;
use crate::model::inert::{code_span, without_mentions};
use crate::model::wording::{counted, some_of};
use crate::model::{Finding, Severity};
use crate::output::json;
use crate::output::terminal::{BOLD, DIM, GOOD, paint, plain, severity_style};

const MOST_UNCHECKED: usize = 10;

/// The worst first, and within a severity in the order of the file.
fn worst_first(audit: &LogAudit) -> Vec<&LogFinding> {
    let mut findings: Vec<&LogFinding> = audit.findings.iter().collect();
    findings.sort_by_key(|found| std::cmp::Reverse(found.finding.severity));
    findings
}

fn place(found: &LogFinding) -> String {
    found.finding.at.map_or(found.file.clone(), |at| format!("{}:{}", found.file, at.line))
}

/// The line and the text of the entry.
fn entry(found: &LogFinding) -> Option<(u32, &str)> {
    Some((found.finding.at?.line, found.entry.as_deref()?))
}

fn evidence(finding: &Finding) -> impl Iterator<Item = String> {
    let waiver = finding.waived.iter().map(|waiver| format!("waived by {}: {}", waiver.by, waiver.reason));
    finding.evidence.iter().map(ToString::to_string).chain(waiver)
}

fn help(finding: &Finding) -> Option<&str> {
    (finding.severity > Severity::Note && !finding.help.is_empty()).then_some(&*finding.help)
}

/// `CHANGELOG.md: 12 sections against 14 tags`.
fn compared(audit: &LogAudit) -> String {
    let (sections, tags) = audit.files.iter().fold((0, 0), |sum, file| (sum.0 + file.sections, sum.1 + file.tags));
    let (what, prefix) = match &audit.files[..] {
        [file] => (file.path.clone(), file.prefixes.iter().filter(|it| !it.is_empty()).cloned().collect()),
        files => (counted(files.len(), "change log"), Vec::new()),
    };
    let prefix = if prefix.is_empty() { String::new() } else { format!(" of {}", some_of(&prefix, 5)) };
    match &audit.only {
        Some(tag) => format!("{what}: the release {tag}, without the history long before it"),
        None => format!("{what}: {} against {}{prefix}", counted(sections, "section"), counted(tags, "tag")),
    }
}

/// `1 error, 2 warnings, 3 notes`.
fn tally(audit: &LogAudit) -> Option<String> {
    let count = |severity| audit.findings.iter().filter(|found| found.finding.severity == severity).count();
    let counts = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| (count(severity), severity));
    let parts: Vec<_> = counts.iter().filter(|it| it.0 > 0).map(|(n, noun)| counted(*n, &noun.to_string())).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

pub fn text(out: &mut dyn Write, audit: &LogAudit) -> io::Result<()> {
    let findings = worst_first(audit);
    for found in &findings {
        let finding = &found.finding;
        let label = paint(severity_style(finding.severity), format!("{}[{}]", finding.severity, finding.rule));
        writeln!(out, "{label}: {}", paint(BOLD, plain(&finding.message)))?;
        writeln!(out, "  {} {}", paint(DIM, "-->"), plain(&place(found)))?;
        if let Some((line, entry)) = entry(found) {
            writeln!(out, "{} {}", paint(DIM, format!("{line:>5} |")), plain(entry))?;
        }
        evidence(finding).try_for_each(|line| writeln!(out, "      = evidence: {}", plain(&line)))?;
        help(finding).iter().try_for_each(|help| writeln!(out, "      = help: {help}"))?;
        writeln!(out)?;
    }
    if !audit.unchecked.is_empty() {
        writeln!(out, "{} left unchecked:", counted(audit.unchecked.len(), "item"))?;
        audit.unchecked.iter().take(MOST_UNCHECKED).try_for_each(|item| writeln!(out, "  {}", plain(item)))?;
    }
    writeln!(out, "{}: {}", plain(&compared(audit)), tally(audit).unwrap_or_else(|| paint(GOOD, "no findings")))?;
    let worst = findings.first().map(|found| found.finding.rule);
    worst.map_or(Ok(()), |rule| writeln!(out, "To read about a rule: git-audit explain {rule}"))
}

pub fn markdown(out: &mut dyn Write, audit: &LogAudit) -> io::Result<()> {
    // In a code span, nothing links or closes an issue.
    let code = |text: &str| code_span(&without_mentions(&plain(text)));
    let verdict = tally(audit).unwrap_or("no findings".to_owned());
    writeln!(out, "## Change log audit: {verdict}\n\n{}\n", code(&compared(audit)))?;
    for found in worst_first(audit) {
        let (finding, place) = (&found.finding, code(&place(found)));
        writeln!(out, "- **{}** {} at {place}: {}", finding.severity, finding.rule, code(&finding.message))?;
        if let Some((line, entry)) = entry(found) {
            writeln!(out, "  - line {line}: {}", code(entry))?;
        }
        evidence(finding).try_for_each(|line| writeln!(out, "  - evidence: {}", code(&line)))?;
        help(finding).iter().try_for_each(|help| writeln!(out, "  - help: {help}"))?;
    }
    let (shown, rest) = audit.unchecked.split_at(audit.unchecked.len().min(MOST_UNCHECKED));
    shown.iter().try_for_each(|item| writeln!(out, "- **unchecked** {}", code(item)))?;
    match rest.len() {
        0 => Ok(()),
        count => writeln!(out, "- **unchecked** {}, which `--format json` lists", counted(count, "more item")),
    }
}

pub fn json(out: &mut dyn Write, audit: &LogAudit) -> io::Result<()> {
    write!(out, r#"{{"schema":{},"files":"#, json::SCHEMA)?;
    json::write(out, &audit.files)?;
    write!(out, r#","findings":["#)?;
    for (at, found) in audit.findings.iter().enumerate() {
        writeln!(out, "{}", if at == 0 { "" } else { "," })?;
        json::write(out, found)?;
    }
    write!(out, "\n],\"unchecked\":")?;
    json::write(out, &audit.unchecked)?;
    write!(out, r#","summary":"#)?;
    json::write(out, &audit.summary)?;
    writeln!(out, "}}")
}
