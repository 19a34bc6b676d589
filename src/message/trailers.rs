//! `Key: value` lines.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while1};
use nom::character::complete::{char, space0};
use nom::combinator::not;
use nom::sequence::terminated;
use nom::{IResult, Parser};

use super::layout::RECORD;
use super::text::{Block, Text};
use crate::model::{At, Trailer};

/// Indented lines that may continue a value.
const MOST_FOLDS: usize = 20;

/// `key = ( "BREAKING CHANGE" | name ), ":"`. git needs no space after the colon, but `https://` and `std::` are no keys.
fn key(line: &str) -> IResult<&str, &str, ()> {
    let name = take_while1(|c: char| c.is_ascii_alphanumeric() || c == '-');
    terminated(alt((tag("BREAKING CHANGE"), name)), (char(':'), not(alt((tag("//"), tag(":")))), space0)).parse(line)
}

/// The trailer on the line that begins at `start`.
fn trailer(source: &str, line: u32, start: usize) -> Option<Trailer> {
    let mut lines = source[start..].lines();
    let first = lines.next()?.trim_end();
    let (value, key) = key(first).ok().filter(|(value, _)| !value.is_empty())?;
    let folded = lines.take(MOST_FOLDS).take_while(|line| line.starts_with([' ', '\t']) && !line.trim().is_empty());
    let value = folded.fold(value.to_owned(), |value, more| value + " " + more.trim());
    Some(Trailer { key: key.to_owned(), value, at: At { line, span: (start as u32, (start + first.len()) as u32) } })
}

/// The trailers of the last paragraphs. Tools add text below trailers, so a hyphenated key counts anywhere in the body.
pub fn parse(text: &Text<'_>) -> Vec<Trailer> {
    let (mut trailers, mut at_end) = (Vec::new(), true);
    for sentence in text.sentences().rev().take_while(|sentence| sentence.block != Block::Subject) {
        let (first, in_paragraph) = (&sentence.words[0], sentence.block == Block::Paragraph);
        let begins_line = text.source[..first.start as usize].ends_with('\n');
        let may_count = in_paragraph && begins_line && (at_end || first.text.contains('-') || first.text == "BREAKING");
        let found = may_count.then(|| trailer(text.source, first.line, first.start as usize)).flatten();
        at_end &= in_paragraph && (found.is_some() || !begins_line);
        trailers.extend(found);
    }
    // A run's record has no tokens.
    let (mut line, mut counted) = (1, 0);
    for start in memchr::memmem::find_iter(text.source.as_bytes(), RECORD) {
        line += text.source[counted..start].matches('\n').count() as u32;
        counted = start;
        trailers.extend(text.source[..start].ends_with('\n').then(|| trailer(text.source, line, start)).flatten());
    }
    trailers.sort_by_key(|trailer| trailer.at.span);
    trailers
}
