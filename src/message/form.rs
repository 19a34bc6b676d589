//! The form of a message, whatever it says: its lines, its Conventional Commits header and its sign-offs.

use std::ops::Range;

use regex::Regex;

use super::{Text, markdown, subject};
use crate::model::At;

/// The lines of a message. There is always a subject, though it may be empty.
pub struct Outline<'a> {
    text: &'a str,
    pub subject: Line<'a>,
}

/// One line, without its trailing blanks.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    text: &'a str,
    pub number: u32,
    start: usize,
}

/// `type(scope, scope)!: description`, with the place of each part.
pub struct Header<'a> {
    pub kind: (&'a str, At),
    pub scopes: Vec<(&'a str, At)>,
}

/// A `Signed-off-by: Name <address>` line.
pub struct SignOff<'a> {
    pub name: &'a str,
    pub address: &'a str,
    pub at: At,
}

/// A stretch of the message that a project's own pattern is tried on.
pub struct Stretch<'a> {
    message: &'a str,
    bytes: Range<usize>,
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut next = 0;
    let all = (1..).zip(text.split_inclusive('\n')).map(move |(number, text)| {
        next += text.len();
        Line { text: text.trim_end(), number, start: next - text.len() }
    });
    all.skip_while(Line::is_blank)
}

impl<'a> Outline<'a> {
    pub const SIGN_OFF: &'static str = "Signed-off-by";
    /// The usual types of Conventional Commits.
    pub const TYPES: [&'static str; 11] =
        ["build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test"];

    pub(super) fn new(text: &'a str) -> Self {
        Self { text, subject: lines(text).next().unwrap_or(Line { text: "", number: 1, start: 0 }) }
    }

    /// The lines after the subject.
    pub fn body(&self) -> impl Iterator<Item = Line<'a>> + use<'a> {
        lines(self.text).skip(1)
    }

    /// The lines of the body but for quoted, indented and fenced text, addresses and single words.
    pub fn wrappable(&self) -> impl Iterator<Item = Line<'a>> + use<'a> {
        let mut fenced = false;
        self.body().filter(move |Line { text, .. }| {
            fenced ^= markdown::fence(text.trim_start()).is_some();
            let quoted = fenced || ["    ", "\t", ">"].iter().any(|start| text.starts_with(start));
            !quoted && !text.contains("://") && text.trim_start_matches([' ', '-', '*']).contains(' ')
        })
    }

    /// Whether the subject is one that `git revert` wrote.
    pub fn is_gits_revert(&self) -> bool {
        ["Revert \"", "Reapply \""].iter().any(|start| self.subject.text.starts_with(start))
    }

    /// `None` if the subject is not in that form.
    pub fn header(&self) -> Option<Header<'a>> {
        let (head, _) = self.subject.text.split_once(": ")?;
        let head = head.strip_suffix('!').unwrap_or(head);
        let (kind, scopes) = match head.split_once('(') {
            Some((kind, rest)) => (kind, Some(rest.strip_suffix(')')?)),
            None => (head, None),
        };
        let sound = !kind.is_empty()
            && !kind.contains([' ', '\t', ')', '!', ':'])
            && scopes.is_none_or(|scopes| !scopes.trim().is_empty() && !scopes.contains(['(', ')']));
        let placed = |part: &'a str| {
            let start = part.as_ptr().addr() - head.as_ptr().addr();
            (part, self.subject.part(start..start + part.len()))
        };
        let scopes = scopes.into_iter().flat_map(|scopes| scopes.split(',')).map(str::trim).map(placed);
        sound.then(|| Header { kind: placed(kind), scopes: scopes.collect() })
    }

    pub fn sign_offs(&self) -> impl Iterator<Item = SignOff<'a>> + use<'a> {
        self.body().filter_map(|line| {
            let (_, value) = line.text.split_once(':').filter(|(key, _)| key.eq_ignore_ascii_case(Self::SIGN_OFF))?;
            let (name, address) = value.strip_suffix('>').and_then(|rest| rest.split_once('<')).unwrap_or_default();
            Some(SignOff { name: name.trim(), address, at: line.whole() })
        })
    }

    /// Whether the subject says that the work is not finished.
    pub fn is_marked_unfinished(&self) -> bool {
        subject::is_unfinished(&Text::new(self.subject.text))
    }

    pub fn whole_subject(&self) -> Stretch<'a> {
        Stretch { message: self.text, bytes: self.subject.whole().range() }
    }

    pub fn whole_body(&self) -> Stretch<'a> {
        let end = self.text.trim_end().len();
        Stretch { message: self.text, bytes: self.body().find(|line| !line.is_blank()).map_or(end, |it| it.start)..end }
    }

    pub fn whole_message(&self) -> Stretch<'a> {
        Stretch { message: self.text, bytes: 0..self.text.trim_end().len() }
    }
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// The number of its characters.
    pub fn width(&self) -> usize {
        self.text.chars().count()
    }

    pub fn whole(&self) -> At {
        self.part(0..self.text.len())
    }

    /// What stands after its first `characters`.
    pub fn beyond(&self, characters: usize) -> At {
        self.part(self.text.char_indices().nth(characters).map_or(0, |(at, _)| at)..self.text.len())
    }

    fn part(&self, bytes: Range<usize>) -> At {
        At { line: self.number, span: ((self.start + bytes.start) as u32, (self.start + bytes.end) as u32) }
    }
}

impl Stretch<'_> {
    /// Where the pattern first matches.
    pub fn find(&self, pattern: &Regex) -> Option<At> {
        let found = pattern.find(&self.message[self.bytes.clone()])?;
        let (start, end) = (self.bytes.start + found.start(), self.bytes.start + found.end());
        Some(At { line: 1 + self.message[..start].matches('\n').count() as u32, span: (start as u32, end as u32) })
    }
}
