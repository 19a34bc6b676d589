//! The report for a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::Outline;
use super::outline::{Length, Part, Span, and_more, unfolded};
use crate::model::Severity;
use crate::model::wording::grouped;
use crate::output::terminal::{BOLD, DIM, GOOD, HASH, paint, severity_style};
use crate::release::Grade;

/// The lines of a short report: two screens.
const BUDGET: usize = 100;

/// Writes every row if `full`, and else as many as fit.
pub fn write(out: &mut dyn Write, outline: &Outline<'_>, full: bool) -> io::Result<()> {
    let fits = |document: &[u8]| memchr::memchr_iter(b'\n', document).count() <= BUDGET;
    super::fitted(out, full, fits, |out, length| report(out, outline, length, full))
}

fn report(out: &mut dyn Write, outline: &Outline<'_>, length: Length, full: bool) -> io::Result<()> {
    let Outline { repository, title, extent, verdict, .. } = outline;
    writeln!(out, "{}\n{extent}\n", paint(BOLD, format!("Release audit of {repository}: {title}")))?;
    writeln!(out, "{}", paint(style(verdict.grade).bold(), &verdict.headline))?;
    for check in &verdict.checks {
        writeln!(out, "  {} {}", paint(style(check.grade), format!("{:<10}", check.name)), check.result)?;
    }
    let mut had_rows = true;
    for part in &outline.parts {
        let shown = part.shown(length);
        if std::mem::replace(&mut had_rows, shown > 0) || shown > 0 {
            writeln!(out)?;
        }
        write_part(out, part, shown, full)?;
    }
    let is_cut = outline.parts.iter().any(|part| part.shown(length) < part.len);
    if is_cut {
        writeln!(out, "\n{}", paint(DIM, "--full lists every row; -o report.html makes a page."))
    } else {
        Ok(())
    }
}

/// Every line begins with a mark of our own, so that no words of a commit pass for a command to a CI runner.
fn write_part(out: &mut dyn Write, part: &Part<'_>, shown: usize, full: bool) -> io::Result<()> {
    let count = part.count().map(|count| paint(DIM, format!(" ({count})"))).unwrap_or_default();
    writeln!(out, "{}{count}", paint(BOLD, part.title))?;
    part.notes.iter().try_for_each(|note| writeln!(out, "  {} {}", paint(DIM, "="), styled(note, full)))?;
    for row in part.rows(0..shown) {
        row.group.iter().try_for_each(|group| writeln!(out, "  {} {}", paint(DIM, "▸"), paint(BOLD, group)))?;
        writeln!(out, "  - {}", styled(&row.headline(), full))?;
        row.below(full).iter().try_for_each(|line| writeln!(out, "    {} {}", paint(DIM, "│"), styled(line, full)))?;
    }
    match part.len - shown {
        rest if rest == 0 || shown == 0 => Ok(()),
        rest => writeln!(out, "  {}", paint(DIM, format!("… and {} more", grouped(rest)))),
    }
}

fn style(grade: Grade) -> Style {
    match grade {
        Grade::Error => severity_style(Severity::Error),
        Grade::Warning => severity_style(Severity::Warning),
        Grade::Settled => AnsiColor::Blue.on_default(),
        Grade::Confirmed => GOOD,
        Grade::Consistent => AnsiColor::Cyan.on_default(),
        Grade::Quiet => Style::new(),
    }
}

fn styled(line: &[Span], full: bool) -> String {
    let spell = |span: &Span| match span {
        Span::Text(words) | Span::Code(words, _) => words.clone(),
        Span::Faint(words) => paint(DIM, words),
        Span::Commit(id) => paint(HASH, id.short()),
        Span::Badge(grade, word) => paint(style(*grade), format!("[{word}]")),
        Span::More(count, _) => paint(DIM, and_more(*count)),
    };
    unfolded(line, full).map(spell).collect()
}
