//! A part of a report: a titled list of rows.

use super::line::{Line, Span, faint};
use crate::model::wording::{counted, grouped};

pub struct Part<'a> {
    pub id: &'static str,
    pub title: &'static str,
    /// What a row stands for, in the singular; empty if the rows are not worth counting.
    unit: &'static str,
    pub rank: Rank,
    /// Totals and caveats, which show even where no row does.
    pub notes: Vec<Line>,
    pub len: usize,
    /// Rows are worded only when a format asks for them, since there can be one for every commit.
    word: Box<dyn Fn(usize) -> Row + 'a>,
}

/// How long a part keeps its rows as a report is shortened.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// What decides the headline.
    Exceptions,
    NeedsLook,
    /// The record that the signature covers.
    Record,
    /// What follows the sign-off.
    Appendix,
    /// The inputs of the report, which always show.
    Inputs,
}

#[derive(Default)]
pub struct Row {
    /// A heading that it shares with its neighbours.
    pub group: Option<String>,
    /// What identifies it, such as a pull request or a commit.
    pub lead: Line,
    pub line: Line,
    /// Who and when.
    pub aside: Line,
    pub details: Vec<Line>,
    /// What only `--full` lists, and the page folds away.
    pub folded: Vec<Line>,
}

/// The most rows of a part, for each of the first three ranks.
#[derive(Clone, Copy)]
pub struct Length(pub [usize; 3]);

impl Length {
    pub const FULL: Self = Self([usize::MAX; 3]);
    /// From long to short. A format takes the first that fits.
    pub const STEPS: [Self; 9] = [
        Self([200, 50, 50]),
        Self([60, 25, 20]),
        Self([30, 12, 8]),
        Self([20, 8, 3]),
        Self([15, 5, 0]),
        Self([10, 3, 0]),
        Self([7, 2, 0]),
        Self([4, 1, 0]),
        Self([2, 0, 0]),
    ];
}

impl<'a> Part<'a> {
    /// A part with a row for each of the `sources`.
    pub(super) fn new<S: 'a>(
        [id, title, unit]: [&'static str; 3],
        rank: Rank,
        sources: impl IntoIterator<Item = S>,
        row: impl Fn(&S) -> Row + 'a,
    ) -> Self {
        let sources = Vec::from_iter(sources);
        let (len, word) = (sources.len(), Box::new(move |at: usize| row(&sources[at])));
        Self { id, title, unit, rank, notes: Vec::new(), len, word }
    }

    pub(super) fn note(mut self, note: Line) -> Self {
        self.notes.extend((!note.is_empty()).then_some(note));
        self
    }

    /// `12 changes`.
    pub fn count(&self) -> Option<String> {
        (!self.unit.is_empty()).then(|| counted(self.len, self.unit))
    }

    /// How many rows show at this length.
    pub fn shown(&self, length: Length) -> usize {
        if self.rank == Rank::Inputs { self.len } else { self.len.min(length.0[(self.rank as usize).min(2)]) }
    }

    /// Some of the rows. Only the first of a group has its heading.
    pub fn rows(&self, range: std::ops::Range<usize>) -> impl Iterator<Item = Row> {
        let mut current = range.start.checked_sub(1).and_then(|at| (self.word)(at).group);
        range.map(&self.word).map(move |mut row| {
            let previous = std::mem::replace(&mut current, row.group.clone());
            row.group.take_if(|group| previous.as_ref() == Some(group));
            row
        })
    }
}

impl Row {
    /// Its lead, line and aside as one line.
    pub fn headline(&self) -> Line {
        let pieces = [self.lead.as_slice(), &self.line].into_iter().filter(|piece| !piece.is_empty());
        let mut line = pieces.collect::<Vec<_>>().join(&Span::Text(" ".to_owned()));
        line.extend((!self.aside.is_empty()).then(|| faint(" · ")).into_iter().chain(self.aside.iter().cloned()));
        line
    }

    /// The lines under it: all if `full`, or else the first few details.
    pub fn below(&self, full: bool) -> Vec<Line> {
        const MOST: usize = 3;
        match self.details.len().saturating_sub(MOST) {
            _ if full => [self.details.as_slice(), &self.folded].concat(),
            0 | 1 => self.details.clone(),
            more => [&self.details[..MOST], &[vec![faint(format!("and {} more", grouped(more)))]]].concat(),
        }
    }
}
