//! The lines that a message shares with that of another commit.

use rustc_hash::FxHashSet;

use super::lexicon::Sense::*;
use super::{Document, Mentions};
use crate::model::{At, Commit};

/// Bytes. Shorter lines, such as "Changes:", recur by chance.
const SHORTEST: usize = 20;

/// The lines of a body that could tell it from another.
pub struct Body<'a> {
    source: &'a str,
    lines: FxHashSet<&'a str>,
}

/// What a body has in common with an earlier message.
pub struct Repeat {
    /// The first of the shared lines.
    pub at: At,
    pub lines: usize,
    /// How many lines the body has, and the earlier one.
    pub of_own: usize,
    pub of_earlier: usize,
    /// The words of the shared lines.
    pub words: Mentions,
}

/// The lines after the subject, less their bullets, and less trailers, links and tools' signatures.
fn telling_lines(message: &str) -> impl Iterator<Item = &str> {
    let is_trailer = |line: &str| {
        line.split_once(": ").is_some_and(|(key, _)| {
            key.contains('-') && !key.contains([' ', '.']) && key.starts_with(char::is_uppercase)
        })
    };
    let lines = message.trim_start().lines().skip(1).map(|line| line.trim_start_matches([' ', '*', '-']).trim_end());
    lines.filter(move |line| {
        line.len() >= SHORTEST && !(line.contains(':') && (line.contains("://") || is_trailer(line)))
    })
}

impl<'a> Document<'a> {
    /// Its body, if that tells of an edit in at least `least` lines.
    pub fn body(&self, least: usize) -> Option<Body<'a>> {
        let source = self.text.source;
        let lines: FxHashSet<&str> = self.text.has(Edit).then(|| telling_lines(source).collect())?;
        (lines.len() >= least).then_some(Body { source, lines })
    }
}

impl Body<'_> {
    /// What it repeats of a commit's message, if that is at least `least` lines.
    pub fn repeats(&self, earlier: &Commit, least: usize) -> Option<Repeat> {
        let shared: FxHashSet<&str> =
            telling_lines(&earlier.message).filter(|line| self.lines.contains(line)).collect();
        if shared.len() < least {
            return None;
        }
        let in_order: Vec<&str> = telling_lines(self.source).filter(|line| shared.contains(line)).collect();
        let start = in_order.first()?.as_ptr().addr() - self.source.as_ptr().addr();
        let line = 1 + self.source[..start].matches('\n').count() as u32;
        Some(Repeat {
            at: At { line, span: (start as u32, (start + in_order[0].len()) as u32) },
            lines: shared.len(),
            of_own: self.lines.len(),
            of_earlier: telling_lines(&earlier.message).collect::<FxHashSet<_>>().len(),
            words: Mentions::new(&in_order.join("\n")),
        })
    }
}
