//! Finds conflict markers in a file, and tells which of them it quotes.

use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::{Content, Part, language, lex};
use crate::model::path::extension;

/// How long git makes a marker unless `conflict-marker-size` says otherwise.
pub const MARKER_SIZE: usize = 7;

/// The markers of one conflict, or those of them that are left.
pub struct Conflict<'t> {
    pub line: usize,
    /// The offset of the first marker.
    pub start: usize,
    /// The lines between the outer markers.
    pub sides: &'t [u8],
    /// The closing marker, which names the other side; empty if there is none.
    pub closing: &'t [u8],
    pub has_middle: bool,
}

/// The lines of a text without their ends, each with its offset.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    text.lines_with_terminator().map(|line| (line.as_ptr().addr() - text.as_ptr().addr(), line.trim_ascii_end()))
}

/// The conflicts whose markers are `size` characters long.
pub fn conflicts(text: &[u8], size: usize) -> Vec<Conflict<'_>> {
    // The line and the offset of the last opening and middle markers, since the last closing one.
    let (mut found, mut opening, mut middle) = (Vec::new(), None, None);
    // After a false opening marker, such as a quoted one, the next closing marker is ignored too.
    let mut is_imitated = false;
    let mut end = |opening: Option<(usize, usize)>, middle: Option<(usize, usize)>, at: usize, closing| {
        let Some((line, start)) = opening.or(middle) else { return };
        let inside = memchr::memchr(b'\n', &text[start..at]).map_or(at, |length| start + length);
        found.push(Conflict { line, start, sides: &text[inside..at], closing, has_middle: middle.is_some() });
    };
    for (number, (at, line)) in (1..).zip(lines(text)) {
        let Some((marker, label)) = line.split_at_checked(size) else { continue };
        let is = |mark: u8| marker.iter().all(|&byte| byte == mark);
        // These two labels are the edit format of coding tools.
        if is(b'<') && label.starts_with(b" ") && !matches!(label, b" SEARCH" | b" ORIGINAL") {
            end(opening, opening.and(middle), at, &[]);
            (opening, middle, is_imitated) = (Some((number, at)), None, false);
        } else if is(b'=') && label.is_empty() {
            middle = Some((number, at));
        } else if is(b'>') && label.starts_with(b" ") {
            if !is_imitated {
                // A closing marker that stands alone is its own beginning.
                end(opening.or(middle).or(Some((number, at))), middle, at, line);
            }
            (opening, middle, is_imitated) = (None, None, false);
        } else if opening.is_none() {
            is_imitated |= line.contains(&b'<') && line.split(|&byte| byte != b'<').any(|run| run.len() >= size);
        }
    }
    end(opening, opening.and(middle), text.len(), &[]);
    found
}

/// A test of whether git made a conflict of `text`. git puts its markers around lines that an earlier version has,
/// while an example brings its own lines.
pub fn splits_old_lines<'t>(text: &'t [u8], earlier: &'t [Vec<u8>]) -> impl Fn(&Conflict<'_>) -> bool + 't {
    let tally = |text| {
        let mut tally: FxHashMap<&[u8], usize> = FxHashMap::default();
        lines(text).for_each(|(_, line)| *tally.entry(line).or_default() += 1);
        tally
    };
    let (now, before): (_, Vec<_>) = (tally(text), earlier.iter().map(|text| tally(text)).collect());
    move |conflict| {
        let is_marker = |line: &[u8]| line.starts_with(b"====") || line.starts_with(b"||||");
        let inside: Vec<&[u8]> = lines(conflict.sides).map(|(_, line)| line).collect();
        inside.split(|line| is_marker(line)).any(|side| {
            let worded = || side.iter().filter(|line| line.iter().any(u8::is_ascii_alphanumeric));
            before.iter().any(|before| {
                worded().all(|line| before.contains_key(line)) && worded().any(|line| before.get(line) >= now.get(line))
            })
        })
    }
}

/// The stretches that a file quotes, in order: the blocks of code in a document, or the strings and comments of a program.
pub fn quotations(path: &str, text: &[u8]) -> Vec<Range<usize>> {
    match language(path) {
        Some(language) if language.content != Content::Prose && !extension(path).starts_with("htm") => {
            lex(language, text).into_iter().filter(|piece| piece.part != Part::Code).map(|piece| piece.at).collect()
        }
        _ => code_blocks(path, text),
    }
}

fn code_blocks(path: &str, text: &[u8]) -> Vec<Range<usize>> {
    const FENCES: [(&str, &str); 6] = [
        ("```", "```"),
        ("~~~", "~~~"),
        ("----", "----"),
        ("<pre", "</"),
        ("#+begin_", "#+end_"),
        ("\\begin{", "\\end{"),
    ];
    let begins =
        |line: &[u8], mark: &str| line.get(..mark.len()).is_some_and(|it| it.eq_ignore_ascii_case(mark.as_bytes()));
    let (mut blocks, mut open, mut after_title) = (Vec::new(), None, false);
    for (at, line) in lines(text).map(|(at, line)| (at, line.trim_ascii_start())) {
        // Under a title, and anywhere in Markdown, a row of dashes opens nothing.
        let is_rule = begins(line, "----") && (after_title || extension(path).starts_with('m'));
        match open {
            Some((start, closing)) if begins(line, closing) => {
                blocks.push(start..at);
                // A fence that names a language closes nothing: it opens a block inside a quoted document.
                let is_inner = matches!(closing, "```" | "~~~") && line.iter().any(u8::is_ascii_alphabetic);
                open = is_inner.then_some((at, closing));
            }
            None if !is_rule => {
                open = FENCES.iter().find(|(it, _)| begins(line, it)).map(|(_, closing)| (at, *closing))
            }
            _ => {}
        }
        after_title = line.first().is_some_and(u8::is_ascii_alphanumeric) && !line.ends_with(b":");
    }
    blocks
}
