//! Claims with their verdicts, for whoever reviews a message: in Markdown for a job summary, and as a line of totals.

use std::io::{self, Write};

use super::terminal::plain;
use super::{Format, annotation, summary, text};
use crate::model::inert::{code_span, escaped, without_mentions};
use crate::model::wording::{counted, grouped, one_line, some_of};
use crate::model::{Audit, Finding, Severity, Standing, Summary};

/// The most bytes of tables. GitHub drops a job summary of more than 1 MiB, and the action writes two documents to it.
const MOST_BYTES: usize = 400_000;
/// The most findings, and the most claims, that are listed for one commit.
const MOST_ROWS: usize = 100;

/// The text format for a message that is not a commit's yet.
#[derive(Default)]
pub struct Message {
    correctable: usize,
}

impl Format for Message {
    fn commit(&mut self, out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
        self.correctable = annotation::raised(audit).filter(|finding| finding.edit.is_some()).count();
        text::Text.commit(out, audit)?;
        audit.unchecked.iter().try_for_each(|item| writeln!(out, "left unchecked: {}", plain(item)))
    }

    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        writeln!(out, "{}", totals("1 message", summary))?;
        match self.correctable {
            0 => Ok(()),
            count => writeln!(out, "If the change is complete, --fix corrects {}.", counted(count, "finding")),
        }
    }
}

/// `1 message audited: 1 error, 0 warnings; 3 claims confirmed, 1 contradicted`.
pub fn totals(audited: &str, summary: &Summary) -> String {
    let counts =
        Standing::ALL.into_iter().map(|standing| (summary.total(standing), standing)).filter(|(count, _)| *count > 0);
    let spell = |(place, (count, standing))| match place {
        0 => format!("{} {standing}", counted(count, "claim")),
        _ => format!("{} {standing}", grouped(count)),
    };
    let claims = match counts.enumerate().map(spell).collect::<Vec<_>>().join(", ") {
        _ if summary.skipped > 0 && summary.skipped == summary.commits => "skipped by the configuration".to_owned(),
        none if none.is_empty() => "no claim that can be checked".to_owned(),
        claims => claims,
    };
    let findings = match (summary.errors, summary.warnings) {
        (0, 0) => "no errors or warnings".to_owned(),
        (errors, warnings) => format!("{}, {}", counted(errors, "error"), counted(warnings, "warning")),
    };
    format!("{audited} audited: {findings}; {claims}")
}

/// The totals, and then the findings and claims of each commit that has any. Commits with findings come first.
#[derive(Default)]
pub struct Markdown {
    /// Markdown that stands between the totals and the commits.
    pub preface: String,
    faulty: String,
    clean: String,
    left_out: usize,
    of_text: bool,
}

impl Format for Markdown {
    fn commit(&mut self, _: &mut dyn Write, audit: &Audit) -> io::Result<()> {
        self.of_text = audit.commit.id.is_pending();
        let findings: Vec<String> = audit.findings.iter().filter_map(finding).collect();
        let part = if audit.worst() > Some(Severity::Note) { &mut self.faulty } else { &mut self.clean };
        if findings.is_empty() && audit.claims.is_empty() {
            return Ok(());
        } else if part.len() > MOST_BYTES / 2 {
            self.left_out += 1;
            return Ok(());
        }
        let name = if self.of_text { String::new() } else { format!("{} ", audit.commit.id.short()) };
        *part += &format!("\n### {name}{}\n", inert(audit.commit.subject(), 100));
        *part += &rows("\n", findings);
        *part += &rows("\n| verdict | claim | evidence |\n|---|---|---|\n", claims(audit));
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        let audited = if self.of_text && summary.commits == 1 {
            "1 message".to_owned()
        } else {
            counted(summary.commits, "commit")
        };
        writeln!(out, "## git-audit\n\n{}.", totals(&audited, summary))?;
        for remark in summary
            .failure()
            .map(str::to_owned)
            .into_iter()
            .chain(summary::causes(summary))
            .chain(annotation::unchecked(summary))
        {
            writeln!(out, "\n**{}**", inert(&remark, 1000))?;
        }
        writeln!(out, "{}{}{}", self.preface, self.faulty, self.clean)?;
        match self.left_out {
            0 => Ok(()),
            count => writeln!(out, "`--format json` has the {}.\n", counted(count, "other commit")),
        }
    }
}

fn rows(head: &str, rows: Vec<String>) -> String {
    match (rows.len(), rows.len().saturating_sub(MOST_ROWS)) {
        (0, _) => String::new(),
        (_, 0) => format!("{head}{}", rows.concat()),
        (_, more) => format!("{head}{}\nAnd {} more.\n", rows[..MOST_ROWS].concat(), grouped(more)),
    }
}

/// An item of a list, for a finding that is raised or waived.
fn finding(finding: &Finding) -> Option<String> {
    let (severity, advice) = match &finding.waived {
        Some(waiver) => ("waived".to_owned(), &waiver.reason),
        None if finding.severity == Severity::Note || finding.same_cause_as.is_some() => return None,
        None => (finding.severity.to_string(), &finding.help),
    };
    let paths =
        if finding.paths.iter().all(|path| finding.message.contains(path)) { "" } else { &some_of(&finding.paths, 5) };
    let details = [paths, advice].into_iter().filter(|detail| !detail.is_empty());
    let details: String = details.map(|detail| format!("  - {}\n", inert(detail, 300))).collect();
    Some(format!("- **{severity}** {}: {}\n{details}", code_span(finding.rule), inert(&finding.message, 300)))
}

/// The rows of a table, the contradicted claims first.
fn claims(audit: &Audit) -> Vec<String> {
    let mut claims = Vec::from_iter(&audit.claims);
    claims.sort_by_key(|claim| claim.standing() != Standing::Contradicted);
    let row = |claim: &&crate::model::Claim| {
        let mark = match claim.standing() {
            Standing::Confirmed => "✅",
            Standing::Contradicted => "❌",
            Standing::Consistent | Standing::Unverifiable => "➖",
        };
        let words = audit.commit.message.get(claim.at.range()).unwrap_or_default();
        let [words, evidence] = [words, &claim.evidence].map(|text| inert(text, 200).replace('|', "\\|"));
        format!("| {mark} {} | {words} | {evidence} |\n", claim.standing())
    };
    claims.iter().map(row).collect()
}

fn inert(text: &str, most: usize) -> String {
    without_mentions(&escaped(&plain(&one_line(text, most))))
}
