//! Cuts Markdown into headings, items, paragraphs and link definitions. Code and comments are left out.

use std::ops::Range;

use crate::message::markdown::{self, item};
use crate::model::At;

pub struct Block {
    pub kind: Kind,
    /// The text, without its marks. For a link definition, the address.
    pub at: At,
}

pub enum Kind {
    Heading(u8),
    Item { indent: usize },
    Paragraph { indent: usize },
    Link { label: Range<usize> },
}

/// A longer fence counts as this long, which bounds the number of searches that find no end.
const LONGEST_FENCE: usize = 8;

pub fn scan(text: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    // Whether the last block can go on, and the marks that are known never to be closed.
    let (mut growing, mut unclosed) = (false, Vec::new());
    let (mut next, mut number) = (0, 0);
    while next < text.len() {
        let start = next;
        let end = memchr::memchr(b'\n', &text.as_bytes()[start..]).map_or(text.len(), |at| start + at);
        (next, number) = (end + 1, number + 1);
        let whole = text[start..end].trim_ascii_end();
        let line = whole.trim_ascii_start();
        let indent = whole[..whole.len() - line.len()].bytes().map(|b| if b == b'\t' { 4 } else { 1 }).sum();
        let place = |part: &str| {
            let from = part.as_ptr() as usize - text.as_ptr() as usize;
            At { line: number, span: (from as u32, (from + part.len()) as u32) }
        };
        let last = blocks.last_mut().filter(|_| std::mem::take(&mut growing));
        let item = item(line);
        if line.is_empty() {
        } else if let Some(level) = underline(line) {
            match last.map(|last| (line_above(text, start, number), last)) {
                Some((above, last)) if above.line == last.at.line && matches!(last.kind, Kind::Paragraph { .. }) => {
                    last.kind = Kind::Heading(level);
                }
                // No blank line need stand above a heading that begins with its version.
                Some((above, last)) if above.line > last.at.line && begins_with_number(&text[above.range()]) => {
                    last.at.span.1 = above.span.0 - 1;
                    blocks.push(Block { kind: Kind::Heading(level), at: above });
                }
                _ => skip(text, line, &mut unclosed, &mut next, &mut number),
            }
        } else if let Some((level, title)) = heading(line).filter(|_| indent < 4) {
            blocks.push(Block { kind: Kind::Heading(level), at: place(title) });
        } else if opening(item.unwrap_or(line)).is_some() {
            skip(text, item.unwrap_or(line), &mut unclosed, &mut next, &mut number);
        } else if let Some(words) = item {
            blocks.push(Block { kind: Kind::Item { indent }, at: place(words) });
            growing = true;
        } else if let Some((label, address)) = definition(line) {
            blocks.push(Block { kind: Kind::Link { label: place(label).range() }, at: place(address) });
        } else {
            match last {
                Some(last) => last.at.span.1 = place(line).span.1,
                None => blocks.push(Block { kind: Kind::Paragraph { indent }, at: place(line) }),
            }
            growing = true;
        }
    }
    blocks
}

fn line_above(text: &str, start: usize, number: u32) -> At {
    let from = text[..start - 1].rfind('\n').map_or(0, |end| end + 1);
    At { line: number - 1, span: (from as u32, (from + text[from..start].trim_ascii_end().len()) as u32) }
}

fn begins_with_number(line: &str) -> bool {
    line.trim_start_matches(['v', '[']).starts_with(|c: char| c.is_ascii_digit())
}

/// `===` and `---`, and the `~~~`, `+++` and `^^^` of reStructuredText.
fn underline(line: &str) -> Option<u8> {
    let mark = *line.as_bytes().first()?;
    let level = match mark {
        b'=' => 1,
        b'-' => 2,
        b'~' if line.len() > 4 => 3,
        b'+' | b'^' => 3,
        _ => return None,
    };
    (line.len() > 1 && line.bytes().all(|b| b == mark)).then_some(level)
}

/// `## title` or `<h2>title</h2>`.
fn heading(line: &str) -> Option<(u8, &str)> {
    if let [b'<', b'h' | b'H', level @ b'1'..=b'6', b'>' | b' ', ..] = line.as_bytes() {
        return Some((level - b'0', line));
    }
    markdown::heading(line)
}

/// `[label]: address`
fn definition(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = line.strip_prefix('[')?.split_once(']')?;
    Some((label, rest.strip_prefix(':')?.split_whitespace().next()?))
}

/// The mark that ends the code or the comment that a line begins.
fn opening(line: &str) -> Option<&str> {
    if line.starts_with("<!--") {
        return line.rsplit_once("-->").is_none_or(|(_, rest)| rest.is_empty()).then_some("-->");
    }
    markdown::fence(line).map(|fence| &fence[..fence.len().min(LONGEST_FENCE)])
}

/// Moves past the code or the comment that `line` begins. One that never ends would hide every section below it,
/// and is read as text.
fn skip<'a>(text: &'a str, line: &'a str, unclosed: &mut Vec<&'a str>, next: &mut usize, number: &mut u32) {
    let Some(mark) = opening(line).filter(|mark| !unclosed.contains(mark) && !line.ends_with("-->")) else { return };
    let closes = |line: &str| match mark {
        "-->" => line.contains(mark),
        _ => line.trim_ascii().ends_with(mark) && line.trim_ascii().bytes().all(|b| b == mark.as_bytes()[0]),
    };
    let mut end = *next;
    for (count, line) in (1..).zip(text.get(*next..).unwrap_or_default().split_inclusive('\n')) {
        end += line.len();
        if closes(line) {
            (*next, *number) = (end, *number + count);
            return;
        }
    }
    unclosed.push(mark);
}
