//! The sections of a report, and their lists and tables.

use super::line::{Line, SUBJECT, safe};
use crate::model::wording::grouped;
use crate::release::Grade;

pub struct Section<'a> {
    pub id: &'static str,
    pub title: &'static str,
    /// Our own words.
    pub lead: String,
    pub parts: Vec<Part<'a>>,
}

pub struct Part<'a> {
    pub id: &'static str,
    pub title: String,
    /// The number beside the title.
    pub count: Option<usize>,
    /// Why the rows may not be all there is. Our own words.
    pub caveat: &'static str,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    List(Rows<'a, Item>),
    Table {
        head: Vec<&'static str>,
        /// The columns from this one on hold numbers.
        first_number: usize,
        rows: Rows<'a, Vec<Line>>,
    },
    /// Names with their values. No format cuts these short.
    Fields(Vec<(&'static str, Line)>),
}

/// Rows that are worded only when a format asks for them, since there can be one for every commit.
pub struct Rows<'a, T> {
    len: usize,
    word: Box<dyn Fn(usize) -> T + 'a>,
}

#[derive(Default)]
pub struct Item {
    pub badge: Option<(Grade, String)>,
    pub line: Line,
    /// A second, quieter line.
    pub context: Line,
    /// What a reader may unfold.
    pub details: Vec<(&'static str, Line)>,
}

impl<'a, T> Rows<'a, T> {
    fn new<S: 'a>(sources: impl IntoIterator<Item = S>, word: impl Fn(&S) -> T + 'a) -> Self {
        let sources = Vec::from_iter(sources);
        Self { len: sources.len(), word: Box::new(move |at| word(&sources[at])) }
    }

    pub fn get(&self, at: usize) -> T {
        (self.word)(at)
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        (0..self.len).map(|at| self.get(at))
    }
}

impl<'a> Part<'a> {
    pub(super) fn new(id: &'static str, title: &str, body: Body<'a>) -> Self {
        Self { id, title: safe(title, SUBJECT), count: Some(body.len()), caveat: "", body }
    }

    /// A list with an item for each of the `sources`.
    pub(super) fn list<S: 'a>(
        id: &'static str,
        title: &str,
        sources: impl IntoIterator<Item = S>,
        item: impl Fn(&S) -> Item + 'a,
    ) -> Self {
        Self::new(id, title, Body::List(Rows::new(sources, item)))
    }

    /// A table with a row for each of the `sources`.
    pub(super) fn table<S: 'a>(
        id: &'static str,
        title: &str,
        head: &[&'static str],
        sources: impl IntoIterator<Item = S>,
        row: impl Fn(&S) -> Vec<Line> + 'a,
    ) -> Self {
        let rows = Rows::new(sources, row);
        Self::new(id, title, Body::Table { head: head.to_vec(), first_number: head.len(), rows })
    }

    /// With another number beside the title than that of the rows.
    pub(super) fn counting(self, count: Option<usize>) -> Self {
        Self { count, ..self }
    }

    pub(super) fn numbers_from(mut self, column: usize) -> Self {
        if let Body::Table { first_number, .. } = &mut self.body {
            *first_number = column;
        }
        self
    }

    /// The title with its count.
    pub fn caption(&self) -> String {
        self.count.map_or_else(|| self.title.clone(), |count| format!("{} ({})", self.title, grouped(count)))
    }
}

impl Body<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::List(items) => items.len,
            Self::Table { rows, .. } => rows.len,
            Self::Fields(fields) => fields.len(),
        }
    }

    /// How many rows to show of at most about `most`. It is not worth a line to say that one is left out.
    pub fn shown(&self, most: usize) -> usize {
        if matches!(self, Self::Fields(_)) || self.len() <= most.saturating_add(1) { self.len() } else { most }
    }
}

impl From<Line> for Item {
    fn from(line: Line) -> Self {
        Self { line, ..Self::default() }
    }
}
