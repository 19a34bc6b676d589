//! The marks of Markdown, as messages and change logs share them.
//!
//! Neither is read by a Markdown parser as its author meant, so each has a layout of its own that is built on these.

use std::borrow::Cow;

use pulldown_cmark::{Event, Parser};

use super::lexicon::Sense::HtmlTag;
use super::lexicon::senses;

/// The text after a bullet or a number.
pub fn item(line: &str) -> Option<&str> {
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match line.len() - after_digits.len() {
        0 => line.strip_prefix(['-', '*', '+', '•', '–', '·']),
        1..=2 => after_digits.strip_prefix(['.', ')']),
        _ => None,
    };
    rest.filter(|rest| rest.starts_with([' ', '\t'])).map(str::trim_start)
}

/// The level and the words of `## Title`. The space may be missing after two marks or more.
pub fn heading(line: &str) -> Option<(u8, &str)> {
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    ((1..=6).contains(&level) && (level > 1 || title.starts_with(char::is_whitespace)))
        .then(|| (level as u8, title.trim()))
}

/// The backticks or tildes of a line that opens or closes a fenced block.
pub fn fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    Some(&line[..line.len() - info.len()]).filter(|fence| fence.len() >= 3 && !info.contains(mark))
}

/// Whether `<…>` is a tag that only sets type or links, and not a part of `Vec<T>`.
pub fn is_tag(tag: &str) -> bool {
    tag.trim_matches(['<', '/', '>']).split([' ', '/']).next().is_some_and(|name| senses(name).has(HtmlTag))
}

/// The text without the addresses of its links, its tags and its marks of emphasis and code.
pub fn without_markup(text: &str) -> Cow<'_, str> {
    if !text.contains(['<', ']', '*', '`', '\\']) {
        return text.into();
    }
    // After a word, and on one line, nothing opens a block.
    let paragraph = format!("x {}", text.replace(['\n', '\r'], " "));
    let mut plain = String::with_capacity(paragraph.len());
    for event in Parser::new(&paragraph) {
        match event {
            Event::Text(words) | Event::Code(words) => plain += &words,
            Event::InlineHtml(tag) if !is_tag(&tag) => plain += &tag,
            _ => {}
        }
    }
    plain.split_off("x ".len().min(plain.len())).into()
}
