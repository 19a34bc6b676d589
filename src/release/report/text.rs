//! The report for a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::Outline;
use super::outline::{Body, Item, Part, Point, Span, and_more, spelled, unfolded};
use crate::model::Severity;
use crate::model::wording::{counted, grouped};
use crate::output::table;
use crate::output::terminal::{BOLD, DIM, GOOD, HASH, paint, severity_style};
use crate::release::Grade;

/// The rows of a part, and the parts of a section, that a short report shows. Open findings get more.
const ROWS: usize = 6;
const OPEN_FINDINGS: usize = 15;
const PARTS: usize = 14;
/// The width of a table that does not go to a terminal.
const WIDTH: u16 = 120;

pub struct Options {
    /// Show every row, and the details of each finding.
    pub full: bool,
    /// Fit tables to the terminal's width.
    pub fit: bool,
}

pub fn write(out: &mut dyn Write, outline: &Outline<'_>, options: &Options) -> io::Result<()> {
    let heading = &outline.heading;
    writeln!(out, "{}\n{}\n", paint(BOLD, format!("Release audit: {}", heading.title)), heading.extent)?;
    writeln!(out, "{}", paint(style(heading.grade).bold(), &heading.verdict))?;
    if !heading.remark.is_empty() {
        writeln!(out, "{}", heading.remark)?;
    }
    for figures in heading.figures.chunks(5) {
        let figures: Vec<String> = figures.iter().map(|f| format!("{} {}", paint(BOLD, &f.value), f.label)).collect();
        writeln!(out, "{}", figures.join(" · "))?;
    }
    outline.briefing.iter().try_for_each(|point| write_point(out, point))?;
    for section in &outline.sections {
        if section.id != "verdict" {
            writeln!(out, "\n{}", paint(BOLD.underline(), section.title.to_uppercase()))?;
        }
        if !section.lead.is_empty() {
            writeln!(out, "{}", paint(DIM, &section.lead))?;
        }
        let (shown, rest) =
            section.parts.split_at(section.parts.len().min(if options.full { usize::MAX } else { PARTS }));
        shown.iter().try_for_each(|part| write_part(out, part, options))?;
        if !rest.is_empty() {
            writeln!(out, "\n{}", more(&counted(rest.len(), "more group")))?;
        }
    }
    // A long report scrolls its top out of sight.
    writeln!(out, "\n{}", paint(style(heading.grade).bold(), format!("Verdict: {}", heading.verdict)))
}

fn more(what: &str) -> String {
    paint(DIM, format!("… and {what}, which --full lists"))
}

fn write_point(out: &mut dyn Write, point: &Point) -> io::Result<()> {
    writeln!(out, "\n{} {}", paint(DIM, "▸"), paint(style(point.grade).bold(), &point.title))?;
    for line in point.lines.iter().map(|line| &line.words) {
        writeln!(out, "  - {}", styled(line, 4, false))?;
    }
    if !point.caveat.is_empty() {
        writeln!(out, "  {}", paint(DIM, point.caveat))?;
    }
    Ok(())
}

fn write_part(out: &mut dyn Write, part: &Part<'_>, options: &Options) -> io::Result<()> {
    if !part.title.is_empty() {
        // A scope in first place could pass for a command to a CI runner.
        writeln!(out, "\n{} {}", paint(DIM, "▸"), paint(BOLD, part.caption()))?;
    }
    if !part.caveat.is_empty() {
        writeln!(out, "  {}", paint(DIM, part.caveat))?;
    }
    let shown = part.body.shown(match part.id {
        _ if options.full => usize::MAX,
        "attention" => OPEN_FINDINGS,
        "declared" | "moved" | "plans" | "ci-skip" | "exclusions" | "no-issue" | "remarks" => ROWS / 2,
        _ => ROWS,
    });
    match &part.body {
        Body::List(items) => items.iter().take(shown).try_for_each(|item| write_item(out, &item, options))?,
        Body::Fields(fields) => {
            for (name, value) in fields {
                writeln!(out, "  {name:<14}{}", styled(value, 16, true))?;
            }
        }
        Body::Table { head, first_number, rows } => {
            let cell = |line: &Vec<Span>| unfolded(line, options.full).map(|span| words(span).0).collect::<String>();
            let empty = table::sized(head, *first_number, options.fit, WIDTH);
            table::write(out, &empty, shown, |at| rows.get(at).iter().map(cell).collect::<Vec<_>>())?;
        }
    }
    match part.body.len() - shown {
        0 => Ok(()),
        rest => writeln!(out, "  {}", more(&format!("{} more", grouped(rest)))),
    }
}

fn write_item(out: &mut dyn Write, item: &Item, options: &Options) -> io::Result<()> {
    let (mark, indent) = match &item.badge {
        Some((grade, word)) => (paint(style(*grade), format!("{word:<7}")), 10),
        None => ("-".to_owned(), 4),
    };
    writeln!(out, "  {mark} {}", styled(&item.line, indent, options.full))?;
    if !item.context.is_empty() {
        writeln!(out, "{:1$}└ {2}", "", indent - 2, styled(&item.context, indent, options.full))?;
    }
    for (name, line) in item.details.iter().filter(|_| options.full) {
        writeln!(out, "{:indent$}{} {}", "", paint(DIM, format!("{name:<8} │")), styled(line, indent + 11, true))?;
    }
    Ok(())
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

fn words(span: &Span) -> (String, Style) {
    match span {
        Span::Text(words) | Span::Code(words, _) => (words.clone(), Style::new()),
        Span::Faint(words) => (words.clone(), DIM),
        Span::Commit(id) => (id.short(), HASH),
        Span::Badge(grade, word) => (word.clone(), style(*grade)),
        Span::Tally(counts) => (spelled(counts), Style::new()),
        Span::More(count, _) => (and_more(*count), DIM),
        Span::Break => ("\n".to_owned(), Style::new()),
    }
}

/// A line in colour. It goes on at `indent` after a break, behind a bar, so that no words of a commit begin a line.
fn styled(line: &[Span], indent: usize, full: bool) -> String {
    let spell = |span| match (span, words(span)) {
        (&Span::Break, _) => format!("\n{:1$}{2} ", "", indent - 2, paint(DIM, "│")),
        (_, (words, style)) => paint(style, words),
    };
    unfolded(line, full).map(spell).collect()
}
