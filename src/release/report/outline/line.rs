//! A line of a report: words, each marked for what it is, and safe to show.

use chrono::{DateTime, FixedOffset};

use crate::model::Id;
use crate::model::wording::{grouped, one_line};
use crate::output::terminal::plain;
use crate::release::Grade;

/// The characters of a subject or a quotation, and of any other text from the repository, past which it is cut.
const SUBJECT: usize = 140;
const TEXT: usize = 400;

pub type Line = Vec<Span>;

/// Words on one line, with no control character. Any of them may come from the repository.
#[derive(Clone)]
pub enum Span {
    Text(String),
    Faint(String),
    /// A path, an address or a command, and its page.
    Code(String, Option<String>),
    Commit(Id),
    /// A label that rows share. On the page it filters by itself.
    Badge(Grade, String),
    /// "And 6 more": the number, and the rest of an enumeration. That holds no other.
    More(usize, Line),
}

/// The spans of a line, with all that is folded away if `full`.
pub fn unfolded(line: &[Span], full: bool) -> impl Iterator<Item = &Span> {
    line.iter().flat_map(move |span| match span {
        Span::More(_, rest) if full => rest,
        _ => std::slice::from_ref(span),
    })
}

/// `and 6 more`.
pub fn and_more(count: usize) -> String {
    format!("and {} more", grouped(count))
}

/// The words with no control character, cut after a whole word if they are longer than `most`.
fn cut(words: &str, most: usize) -> String {
    if words.chars().nth(most).is_none() {
        return plain(words).into_owned();
    }
    let line = one_line(words, most);
    let whole = line.strip_suffix('…').and_then(|head| head.rsplit_once(' ')).filter(|(head, _)| head.len() > most / 2);
    whole.map_or_else(|| plain(&line).into_owned(), |(head, _)| format!("{} …", plain(head)))
}

pub(super) fn safe(words: &str) -> String {
    cut(words, TEXT)
}

pub(super) fn text(words: impl AsRef<str>) -> Span {
    Span::Text(safe(words.as_ref()))
}

pub(super) fn faint(words: impl AsRef<str>) -> Span {
    Span::Faint(safe(words.as_ref()))
}

pub(super) fn subject(words: &str) -> Span {
    Span::Text(cut(words, SUBJECT))
}

pub(super) fn quoted(words: &str) -> Span {
    Span::Text(format!("“{}”", cut(words, SUBJECT)))
}

pub(super) fn code(words: impl AsRef<str>) -> Span {
    linked(words, None)
}

pub(super) fn linked(words: impl AsRef<str>, url: Option<String>) -> Span {
    Span::Code(cut(words.as_ref(), 10 * TEXT), url)
}

pub(super) fn badge(grade: Grade, word: impl AsRef<str>) -> Span {
    Span::Badge(grade, safe(word.as_ref()))
}

/// The day in UTC, in which periods are counted.
pub(super) fn day(time: DateTime<FixedOffset>) -> Span {
    faint(time.to_utc().format("%Y-%m-%d").to_string())
}

/// The lines that are not empty, one after another.
pub(super) fn joined(lines: impl IntoIterator<Item = Line>, separator: &str) -> Line {
    lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join(&Span::Faint(separator.to_owned()))
}

/// The first few items, and the rest folded away. It is not worth a fold to hide one.
pub(super) fn some(items: impl IntoIterator<Item = Line>, most: usize, separator: &str) -> Line {
    let mut shown = Vec::from_iter(items);
    if shown.len() > most + 1 {
        let rest = shown.split_off(most);
        shown.push(vec![Span::More(rest.len(), joined(rest, separator))]);
    }
    joined(shown, separator)
}

pub(super) fn commits(ids: impl IntoIterator<Item = Id>) -> Line {
    some(ids.into_iter().map(|id| vec![Span::Commit(id)]), 2, " ")
}

pub(super) fn codes(names: impl IntoIterator<Item = impl AsRef<str>>) -> Line {
    some(names.into_iter().map(|name| vec![code(name)]), 2, ", ")
}

/// Each badge with its number.
pub(super) fn tally(counts: impl IntoIterator<Item = (Span, usize)>, most: usize) -> Line {
    some(counts.into_iter().map(|(badge, count)| vec![badge, text(format!(" {}", grouped(count)))]), most, " · ")
}

/// `a`, `a and b`, `a, b and c`.
pub(super) fn enumeration(words: &[String]) -> String {
    match words {
        [head @ .., last] if !head.is_empty() => format!("{} and {last}", head.join(", ")),
        _ => words.concat(),
    }
}
