//! The audit of a change log as text, Markdown and JSON.

use std::io::{self, Write};

use super::json;
use super::terminal::{BOLD, DIM, GOOD, paint, plain, severity_style};
use crate::audit::changelog::LogAudit;
use crate::model::Severity;
use crate::model::inert::{code_span, without_mentions};
use crate::model::wording::{counted, grouped, some_of};
use crate::releases::LogFinding;
use crate::rules::changelog::{MISSING_SECTION, UNTAGGED_SECTION, WRONG_DATE};

/// The most versions or entries that one paragraph lists. JSON has them all.
const MOST: usize = 40;
const MOST_UNCHECKED: usize = 10;

/// Findings that read as one.
struct Paragraph<'a> {
    first: &'a LogFinding,
    title: String,
    /// The line and the text of each entry.
    entries: Vec<(u32, &'a str)>,
    evidence: Vec<String>,
}

/// Whether findings of this kind differ in little but their version, and so make one list.
fn is_listed(found: &LogFinding) -> bool {
    let finding = &found.finding;
    finding.waived.is_none()
        && ([MISSING_SECTION.id, UNTAGGED_SECTION.id].contains(&finding.rule)
            || finding.rule == WRONG_DATE.id && finding.severity == Severity::Note)
}

/// The worst first, and within a severity in the order of the file.
fn paragraphs(audit: &LogAudit) -> Vec<Paragraph<'_>> {
    let mut groups: Vec<Vec<&LogFinding>> = Vec::new();
    let mut places = rustc_hash::FxHashMap::default();
    for found in &audit.findings {
        let finding = &found.finding;
        let own = (!is_listed(found)).then_some((&finding.message, found.commit, &found.version));
        let place = *places.entry((&found.file, finding.rule, finding.severity as u8, own)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(found);
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group[0].finding.severity));
    groups.iter().map(|group| paragraph(group)).collect()
}

fn paragraph<'a>(group: &[&'a LogFinding]) -> Paragraph<'a> {
    let (first, finding) = (group[0], &group[0].finding);
    let entries = group.iter().filter_map(|found| Some((found.finding.at?.line, found.entry.as_deref()?)));
    let (mut title, mut evidence) = (finding.message.clone(), finding.evidence.clone());
    if group.len() > 1 && is_listed(first) {
        let (noun, fault) = match finding.rule {
            rule if rule == MISSING_SECTION.id => ("tagged release", "have no section"),
            rule if rule == UNTAGGED_SECTION.id => ("section", "have no tag"),
            _ => ("section", "are dated a few days from their tags"),
        };
        let versions: Vec<&str> = group.iter().map(|found| &*found.version).collect();
        title = format!("{} {fault}: {}", counted(group.len(), noun), some_of(&versions, MOST));
        evidence.retain(|line| group.iter().all(|found| found.finding.evidence.contains(line)));
    } else if group.len() > 1 {
        title = title.replacen(" an entry ", &format!(" {} entries ", grouped(group.len())), 1);
        evidence.retain(|line| group.iter().all(|found| found.finding.evidence.contains(line)));
    }
    evidence.extend(finding.waived.iter().map(|waiver| format!("waived by {}: {}", waiver.by, waiver.reason)));
    Paragraph { first, title, entries: entries.collect(), evidence }
}

impl Paragraph<'_> {
    fn place(&self) -> String {
        let line = self.first.finding.at.map(|at| format!(":{}", at.line));
        format!("{}{}", self.first.file, line.unwrap_or_default())
    }

    fn help(&self) -> Option<&str> {
        let finding = &self.first.finding;
        (finding.severity > Severity::Note && !finding.help.is_empty()).then_some(&*finding.help)
    }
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
    let paragraphs = paragraphs(audit);
    for paragraph in &paragraphs {
        let finding = &paragraph.first.finding;
        let label = paint(severity_style(finding.severity), format!("{}[{}]", finding.severity, finding.rule));
        writeln!(out, "{label}: {}", paint(BOLD, plain(&paragraph.title)))?;
        writeln!(out, "  {} {}", paint(DIM, "-->"), plain(&paragraph.place()))?;
        for (line, entry) in paragraph.entries.iter().take(MOST) {
            writeln!(out, "{} {}", paint(DIM, format!("{line:>5} |")), plain(entry))?;
        }
        paragraph.evidence.iter().try_for_each(|line| writeln!(out, "      = evidence: {}", plain(line)))?;
        paragraph.help().iter().try_for_each(|help| writeln!(out, "      = help: {help}"))?;
        writeln!(out)?;
    }
    if !audit.unchecked.is_empty() {
        writeln!(out, "{} left unchecked:", counted(audit.unchecked.len(), "item"))?;
        audit.unchecked.iter().take(MOST_UNCHECKED).try_for_each(|item| writeln!(out, "  {}", plain(item)))?;
    }
    writeln!(out, "{}: {}", plain(&compared(audit)), tally(audit).unwrap_or_else(|| paint(GOOD, "no findings")))?;
    let worst = paragraphs.first().map(|paragraph| paragraph.first.finding.rule);
    worst.map_or(Ok(()), |rule| writeln!(out, "To read about a rule: git-audit explain {rule}"))
}

pub fn markdown(out: &mut dyn Write, audit: &LogAudit) -> io::Result<()> {
    // In a code span, nothing links or closes an issue.
    let code = |text: &str| code_span(&without_mentions(&plain(text)));
    let verdict = tally(audit).unwrap_or("no findings".to_owned());
    writeln!(out, "## Change log audit: {verdict}\n\n{}\n", code(&compared(audit)))?;
    for paragraph in paragraphs(audit) {
        let (finding, place) = (&paragraph.first.finding, code(&paragraph.place()));
        writeln!(out, "- **{}** {} at {place}: {}", finding.severity, finding.rule, code(&paragraph.title))?;
        for (line, entry) in paragraph.entries.iter().take(MOST) {
            writeln!(out, "  - line {line}: {}", code(entry))?;
        }
        paragraph.evidence.iter().try_for_each(|line| writeln!(out, "  - evidence: {}", code(line)))?;
        paragraph.help().iter().try_for_each(|help| writeln!(out, "  - help: {help}"))?;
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
