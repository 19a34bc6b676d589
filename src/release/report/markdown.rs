//! The report as Markdown that fits a pull request comment, and that does nothing there but show.

use std::io::{self, Write};
use std::sync::LazyLock;

use regex::Regex;

use super::Outline;
use super::outline::{Body, Item, Point, Section, Span, and_more, spelled, unfolded};
use crate::model::inert::{code_span, destination, escaped, without_mentions};
use crate::model::wording::{counted, grouped};
use crate::release::Grade;

/// Bytes in a short report. GitHub takes 65,536 characters in a comment, and whoever posts it may add some.
const BUDGET: usize = 60_000;
/// The rows of a part to try, until the report fits.
const ROWS: [usize; 7] = [50, 25, 15, 10, 5, 2, 0];
/// The parts of a section that show however few rows do.
const FEWEST_PARTS: usize = 14;

/// A word by which a forge or tracker closes or reopens an issue, up to the reference that follows it.
static KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    let word = "clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?|reopen(?:s|ed|ing)?";
    let reference = r"[#!][0-9]|[a-z0-9_./\\-]+[#!][0-9]|https?\\?:|[a-z][a-z0-9]*-(?:[a-z]*[0-9]|[a-z]{3}\b)";
    let pattern = format!(r"(?i-u)\b(?:{word})[\s:][\s:\\`(\[]*(?:(?:issues?|bugs?)[\s\\`]+)?(?:{reference})");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Writes every row if `full`, and else as many as fit.
pub fn write(out: &mut dyn Write, outline: &Outline<'_>, full: bool) -> io::Result<()> {
    let page = |rows| Page { commits: outline.links.commits(), rows, full };
    if full {
        return page(usize::MAX).write(out, outline);
    }
    let mut document = Vec::new();
    for rows in ROWS {
        document.clear();
        page(rows).write(&mut document, outline)?;
        if document.len() <= BUDGET {
            break;
        }
    }
    out.write_all(&document)
}

/// Writes lines after a blank one, if there are any.
fn block(out: &mut dyn Write, lines: impl IntoIterator<Item = String>) -> io::Result<()> {
    let mut lines = lines.into_iter().filter(|line| !line.is_empty()).enumerate();
    lines.try_for_each(|(at, line)| writeln!(out, "{}{}", if at == 0 { "\n" } else { "" }, disarmed(&line)))
}

/// Puts an invisible word joiner into each keyword. Some forges act on the raw text, code spans included.
fn disarmed(text: &str) -> String {
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    while let Some(keyword) = KEYWORD.find_at(text, done) {
        result.extend([&text[done..=keyword.start()], "\u{2060}"]);
        done = keyword.start() + 1;
    }
    result + &text[done..]
}

struct Page {
    /// The address of a commit, less its id.
    commits: Option<String>,
    rows: usize,
    full: bool,
}

impl Page {
    fn write(&self, out: &mut dyn Write, outline: &Outline<'_>) -> io::Result<()> {
        let heading = &outline.heading;
        let alert = match heading.grade {
            Grade::Error => "CAUTION",
            Grade::Warning => "WARNING",
            _ => "NOTE",
        };
        let figures: Vec<String> =
            heading.figures.iter().map(|f| format!("**{}** {}", escaped(&f.value), f.label)).collect();
        writeln!(out, "# Release audit: {}", disarmed(&prose(&heading.title)))?;
        block(out, [format!("{}.", prose(&heading.extent))])?;
        block(out, [format!("> [!{alert}]\n> **{}.** {}", heading.verdict, heading.remark)])?;
        block(out, [figures.join(" · ")])?;
        outline.briefing.iter().try_for_each(|point| self.point(out, point))?;
        outline.sections.iter().try_for_each(|section| self.section(out, section))
    }

    fn point(&self, out: &mut dyn Write, point: &Point) -> io::Result<()> {
        block(out, [format!("### {}", point.title)])?;
        block(out, point.lines.iter().map(|line| format!("- {}", self.line(&line.words))))?;
        block(out, [escaped(point.caveat)])
    }

    fn section(&self, out: &mut dyn Write, section: &Section<'_>) -> io::Result<()> {
        let folds = section.id != "verdict";
        block(out, folds.then(|| format!("<details>\n<summary><b>{}</b></summary>", section.title)))?;
        block(out, [escaped(&section.lead)])?;
        let (shown, rest) = section.parts.split_at(section.parts.len().min(self.rows.max(FEWEST_PARTS)));
        for part in shown {
            block(out, (!part.title.is_empty()).then(|| format!("### {}", prose(&part.caption()))))?;
            block(out, [escaped(part.caveat)])?;
            // The verdict is the last to give way.
            let rows = part.body.shown(if folds { self.rows } else { self.rows.saturating_mul(4) });
            self.body(out, &part.body, rows)?;
            let left_out = part.body.len() - rows;
            block(out, (left_out > 0).then(|| format!("_… and {} more._", grouped(left_out))))?;
        }
        block(out, (!rest.is_empty()).then(|| format!("_… and {}._", counted(rest.len(), "more group"))))?;
        block(out, folds.then(|| "</details>".to_owned()))
    }

    fn body(&self, out: &mut dyn Write, body: &Body<'_>, shown: usize) -> io::Result<()> {
        match body {
            Body::List(items) => block(out, items.iter().take(shown).map(|item| self.item(&item))),
            Body::Fields(fields) => {
                block(out, fields.iter().map(|(name, value)| format!("- {name}: {}", self.line(value))))
            }
            Body::Table { .. } if shown == 0 => Ok(()),
            Body::Table { head, first_number, rows } => {
                let rule = (0..head.len()).map(|column| if column < *first_number { "---" } else { "--:" }.to_owned());
                let cells = |row: Vec<Vec<Span>>| row.iter().map(|cell| self.line(cell).replace('|', "\\|")).collect();
                let top = [head.iter().map(|name| (*name).to_owned()).collect(), rule.collect()];
                let rows = top.into_iter().chain(rows.iter().take(shown).map(cells));
                block(out, rows.map(|cells: Vec<String>| format!("| {} |", cells.join(" | "))))
            }
        }
    }

    fn item(&self, item: &Item) -> String {
        let badge = item.badge.as_ref().map(|(_, word)| format!("**{word}** ")).unwrap_or_default();
        let mut text = format!("- {badge}{}", self.line(&item.line).trim_start());
        if !item.context.is_empty() {
            text += &format!("<br>{}", self.line(&item.context));
        }
        for (name, line) in item.details.iter().filter(|_| self.full) {
            text += &format!("\n  - {name}{}{}", if name.is_empty() { "" } else { ": " }, self.line(line).trim_start());
        }
        text
    }

    fn line(&self, line: &[Span]) -> String {
        let link =
            |text: String, url: Option<&str>| url.map_or(text.clone(), |url| format!("[{text}]({})", destination(url)));
        let spell = |span: &Span| match span {
            Span::Text(words) | Span::Faint(words) => prose(words),
            Span::Code(words, url) => link(code_span(&without_mentions(words)), url.as_deref()),
            Span::Commit(id) => {
                link(code_span(&id.short()), self.commits.as_ref().map(|base| format!("{base}{id}")).as_deref())
            }
            Span::Badge(Grade::Error | Grade::Warning, word) => format!("**{word}**"),
            Span::Badge(_, word) => word.clone(),
            Span::Tally(counts) => code_span(&spelled(counts)),
            Span::More(count, _) => and_more(*count),
            Span::Break => "<br>".to_owned(),
        };
        unfolded(line, self.full).map(spell).collect()
    }
}

fn prose(words: &str) -> String {
    escaped(&without_mentions(words))
}
