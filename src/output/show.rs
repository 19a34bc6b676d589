//! One commit, claim by claim.

use std::io::{self, Write};

use super::terminal::{BOLD, DIM, HASH, paint, plain, standing_style};
use super::{Format, summary, text};
use crate::model::wording::one_line;
use crate::model::{Audit, Summary};
use crate::runs::Run;

/// The text format of `show`.
pub struct Show {
    /// The runs in the commit's note, which no line of the message shows.
    pub attached: Vec<Run>,
}

impl Format for Show {
    fn commit(&mut self, out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
        let Audit { commit, claims, facts, .. } = audit;
        writeln!(out, "{} {}", paint(HASH, commit.id.short()), paint(BOLD, plain(&one_line(commit.subject(), 200))))?;
        let byline = format!("{}, {}", plain(&commit.author.name), commit.author.time.format("%Y-%m-%d %H:%M %z"));
        writeln!(out, "{}\n", paint(DIM, byline))?;
        if audit.skipped {
            writeln!(out, "The configuration skips this commit, except for secrets, state and conflict markers.\n")?;
        } else if claims.is_empty() {
            writeln!(out, "The message makes no claim that can be checked.\n")?;
        }
        for claim in claims {
            let verdict = paint(standing_style(claim.standing()), format!("{:<12}", claim.standing()));
            let words = one_line(commit.message.get(claim.at.range()).unwrap_or_default(), 120);
            writeln!(out, "{verdict} {:<11} line {:<3} {}", claim.family, claim.at.line, plain(&words))?;
            writeln!(out, "{:33} {}", "", paint(DIM, plain(&claim.evidence)))?;
        }
        for operation in &facts.operations {
            let stated = paint(DIM, format!("{:<12}", "stated"));
            writeln!(out, "{stated} {:<11} line {:<3} {}", operation.kind, operation.at.line, plain(&operation.text))?;
        }
        for run in &self.attached {
            let origin: Vec<&str> = [&run.actor, &run.job].into_iter().flatten().map(String::as_str).collect();
            writeln!(out, "{:<12} {}", "attached", plain(&format!("{}: {}", run.name(), run.outcome())))?;
            let origin = format!("{} {}", run.time.format("%Y-%m-%d %H:%M UTC"), origin.join(" "));
            writeln!(out, "{:12} {}", "", paint(DIM, plain(&origin)))?;
        }
        if !claims.is_empty() || !facts.operations.is_empty() || !self.attached.is_empty() {
            writeln!(out)?;
        }
        audit.findings.iter().try_for_each(|finding| writeln!(out, "{}\n", text::finding(commit, finding)))?;
        audit.unchecked.iter().try_for_each(|item| writeln!(out, "left unchecked: {}", plain(item)))
    }

    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        writeln!(out, "{}", summary::totals(summary))
    }
}
