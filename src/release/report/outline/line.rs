//! A line of a report: words, each marked for what it is, and safe to show.

use crate::model::Id;
use crate::model::wording::{grouped, one_line};
use crate::output::terminal::plain;
use crate::release::{Grade, Record};

/// The characters of a subject, and of any other text from the repository, past which it is cut.
pub(super) const SUBJECT: usize = 120;
pub(super) const TEXT: usize = 400;

pub type Line = Vec<Span>;

/// Words on one line, with no control character. Any of them may come from the repository.
#[derive(Clone)]
pub enum Span {
    Text(String),
    Faint(String),
    /// A path, an address or a command, and its page.
    Code(String, Option<String>),
    Commit(Id),
    Badge(Grade, String),
    /// The counts of a plan or an apply.
    Tally(Vec<Count>),
    /// "And 6 more": the number, and the rest of an enumeration for a reader who asks. That holds no other.
    More(usize, Line),
    /// A new line within a cell.
    Break,
}

/// `+2`, as Terraform marks what it adds.
#[derive(Clone)]
pub struct Count {
    pub words: String,
    /// Lends it a colour.
    pub grade: Grade,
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

/// `+2 ~3 −0`.
pub fn spelled(tally: &[Count]) -> String {
    tally.iter().map(|count| count.words.as_str()).collect::<Vec<_>>().join(" ")
}

pub(super) fn safe(words: &str, most: usize) -> String {
    match words.char_indices().nth(most) {
        Some(_) => plain(&one_line(words, most)).into_owned(),
        None => plain(words).into_owned(),
    }
}

pub(super) fn text(words: impl AsRef<str>) -> Span {
    Span::Text(safe(words.as_ref(), TEXT))
}

pub(super) fn faint(words: impl AsRef<str>) -> Span {
    Span::Faint(safe(words.as_ref(), TEXT))
}

pub(super) fn code(words: impl AsRef<str>) -> Span {
    linked(words, None)
}

pub(super) fn linked(words: impl AsRef<str>, url: Option<String>) -> Span {
    Span::Code(safe(words.as_ref(), 10 * TEXT), url)
}

pub(super) fn subject(record: &Record) -> Span {
    Span::Text(safe(&record.subject, SUBJECT))
}

/// A cell for a number. A dash is easier to look past than a zero.
pub(super) fn number(number: usize) -> Line {
    vec![if number == 0 { faint("–") } else { text(grouped(number)) }]
}

/// The lines one after another.
pub(super) fn joined(lines: impl IntoIterator<Item = Line>, separator: Span) -> Line {
    lines.into_iter().collect::<Vec<_>>().join(&separator)
}

/// The first few spans, and the rest folded away. It is not worth a fold to hide one.
pub(super) fn some(spans: impl Iterator<Item = Span>, most: usize, separator: Span) -> Line {
    let apart = |spans: Line| spans.into_iter().flat_map(|span| [separator.clone(), span]).skip(1).collect();
    let mut shown: Line = spans.collect();
    if shown.len() > most + 1 {
        let rest = shown.split_off(most);
        shown.push(Span::More(rest.len(), apart(rest)));
    }
    apart(shown)
}

pub(super) fn commits(ids: &[Id]) -> Line {
    some(ids.iter().copied().map(Span::Commit), 3, text(" "))
}

/// `a`, `a and b`, `a, b and c`.
pub(super) fn enumeration(words: &[String]) -> String {
    match words {
        [head @ .., last] if !head.is_empty() => format!("{} and {last}", head.join(", ")),
        _ => words.concat(),
    }
}
