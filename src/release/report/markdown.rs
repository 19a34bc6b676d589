//! The report as Markdown that fits a pull request comment, and that does nothing there but show.

use std::io::{self, Write};
use std::sync::LazyLock;

use regex::Regex;

use super::outline::{self, Length, Part, Rank, Span, and_more, unfolded};
use super::{Links, Outline};
use crate::git::{Reader, Repo};
use crate::model::inert::{code_span, destination, escaped, without_mentions};
use crate::model::wording::grouped;
use crate::model::{Audit, Summary};
use crate::output::{Format, claims};
use crate::release::{Grade, Risk, Risks};

/// Bytes in a short report. GitHub takes 65,536 characters in a comment, and whoever posts it may add some.
const BUDGET: usize = 60_000;

/// A word by which a forge or tracker closes or reopens an issue, up to the reference that follows it.
static KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    let word = "clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?|reopen(?:s|ed|ing)?";
    let reference = r"[#!][0-9]|[a-z0-9_./\\-]+[#!][0-9]|https?\\?:|[a-z][a-z0-9]*-(?:[a-z]*[0-9]|[a-z]{3}\b)";
    let pattern = format!(r"(?i-u)\b(?:{word})[\s:][\s:\\`(\[]*(?:(?:issues?|bugs?)[\s\\`]+)?(?:{reference})");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Writes every row if `full`, and else as many as fit.
pub fn write(out: &mut dyn Write, outline: &Outline<'_>, full: bool) -> io::Result<()> {
    let Outline { repository, title, extent, verdict, .. } = outline;
    let alert = match verdict.grade {
        Grade::Error => "CAUTION",
        Grade::Warning => "WARNING",
        Grade::Confirmed => "TIP",
        _ => "NOTE",
    };
    let report = |out: &mut dyn Write, length| {
        writeln!(out, "# Release audit of {}", disarmed(&prose(&format!("{repository}: {title}"))))?;
        block(out, [format!("{}.", prose(extent))])?;
        block(out, [format!("> [!{alert}]\n> **{}.**", verdict.headline)])?;
        block(out, verdict.checks.iter().map(|check| format!("- **{}:** {}", check.name, prose(&check.result))))?;
        let page = Page { commits: outline.links.commits(), length, full };
        outline.parts.iter().try_for_each(|part| page.part(out, part))
    };
    super::fitted(out, full, |document| document.len() <= BUDGET, report)
}

/// The Markdown of `check`, with what needs a look in the audited commits before their claims.
pub struct WithRisks<'r> {
    reader: Reader<'r>,
    risks: Risks,
    claims: claims::Markdown,
}

impl<'r> WithRisks<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { reader: repo.reader(), risks: Risks::default(), claims: claims::Markdown::default() }
    }
}

impl Format for WithRisks<'_> {
    fn commit(&mut self, out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
        self.risks.add(audit, Risk::find(&self.reader, audit));
        self.claims.commit(out, audit)
    }

    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        let (links, mut preface) = (Links::default(), Vec::new());
        let parts = outline::risks(&self.risks, &links, None, None);
        let write = |out: &mut dyn Write, length| {
            let page = Page { commits: None, length, full: false };
            parts.iter().filter(|part| part.len > 0).try_for_each(|part| page.part(out, part))
        };
        super::fitted(&mut preface, false, |document| document.len() <= BUDGET / 2, write)?;
        self.claims.preface = String::from_utf8_lossy(&preface).into_owned();
        self.claims.finish(out, summary)
    }
}

/// Writes lines after a blank one, if there are any.
fn block(out: &mut dyn Write, lines: impl IntoIterator<Item = String>) -> io::Result<()> {
    let mut lines = lines.into_iter().enumerate();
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
    length: Length,
    full: bool,
}

impl Page {
    fn part(&self, out: &mut dyn Write, part: &Part<'_>) -> io::Result<()> {
        let (folds, shown) = (part.rank >= Rank::Record, part.shown(self.length));
        let title = part.count().map_or(part.title.to_owned(), |count| format!("{} ({count})", part.title));
        block(
            out,
            [if folds { format!("<details>\n<summary><b>{title}</b></summary>") } else { format!("### {title}") }],
        )?;
        part.notes.iter().try_for_each(|note| block(out, [self.line(note)]))?;
        let rows = part.rows(0..shown).enumerate().map(|(at, row)| {
            let gap = if at == 0 { "" } else { "\n" };
            let heading = row.group.as_ref().map(|group| format!("{gap}#### {}\n\n", prose(group)));
            let below = row.below(self.full).into_iter().map(|line| format!("\n  - {}", self.line(&line)));
            heading.into_iter().chain([format!("- {}", self.line(&row.headline()))]).chain(below).collect()
        });
        block(out, rows)?;
        block(out, (shown < part.len).then(|| format!("_… and {} more._", grouped(part.len - shown))))?;
        block(out, folds.then(|| "</details>".to_owned()))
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
            Span::Badge(Grade::Error | Grade::Warning, word) => format!("**{}**", prose(word)),
            Span::Badge(_, word) => format!("_{}_", prose(word)),
            Span::More(count, _) => and_more(*count),
        };
        unfolded(line, self.full).map(spell).collect::<String>().trim_start().to_owned()
    }
}

fn prose(words: &str) -> String {
    escaped(&without_mentions(words))
}
