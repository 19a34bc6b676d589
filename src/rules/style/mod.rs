//! The form of a message, as commitlint and gitlint check it. Every rule here is off by default.

pub mod blank_line;
pub mod conventional;
pub mod issue;
pub mod length;
pub mod pattern;
pub mod sign_off;
pub mod wip;

use std::ops::Range;

use super::Case;
use crate::model::At;

/// Whether git chose the form of the message: a merge, a revert, or a commit that will be squashed away.
fn written_by_git(case: &Case<'_>) -> bool {
    let subject = case.commit.subject();
    case.commit.is_merge()
        || case.facts.subject.autosquash
        || ["Revert \"", "Reapply \""].iter().any(|start| subject.starts_with(start))
}

/// One line of a message, without its trailing blanks.
struct Line<'a> {
    text: &'a str,
    number: u32,
    start: usize,
}

impl Line<'_> {
    /// Where these bytes of the line stand in the message.
    fn part(&self, bytes: Range<usize>) -> At {
        At { line: self.number, span: ((self.start + bytes.start) as u32, (self.start + bytes.end) as u32) }
    }

    fn whole(&self) -> At {
        self.part(0..self.text.len())
    }
}

/// The subject and the lines after it. There is always a subject, though it may be empty.
fn lines<'a>(case: &Case<'a>) -> (Line<'a>, impl Iterator<Item = Line<'a>> + use<'a>) {
    let mut next = 0;
    let all = (1..).zip(case.commit.message.split_inclusive('\n')).map(move |(number, text)| {
        next += text.len();
        Line { text: text.trim_end(), number, start: next - text.len() }
    });
    let mut lines = all.skip_while(|line| line.text.is_empty());
    (lines.next().unwrap_or(Line { text: "", number: 1, start: 0 }), lines)
}
