//! Cuts a line into words and marks, and tags each with its senses.

use super::lexicon::Sense::*;
use super::lexicon::{Entry, Senses, senses};
use super::markdown::is_tag;
use super::stance::Stance;
use crate::model::At;
use crate::model::path::file_name;

/// A word, or one mark of punctuation. Backticks and quotation marks leave only a sense; bold marks, colour codes
/// and HTML tags leave nothing.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// As written.
    pub text: &'a str,
    /// Those of the word, of each phrase that it is part of, and of its shape.
    pub senses: Senses,
    pub stance: Stance,
    pub start: u32,
    pub line: u32,
    entry: Entry,
    /// Whether it is a later word of a phrase.
    pub(super) continues: bool,
}

impl Token<'_> {
    /// Whether it has any of these senses.
    #[inline(always)]
    pub fn is(&self, any: impl Into<Senses>) -> bool {
        self.senses.has(any)
    }

    /// Whether it, or a part of it between hyphens, has any of these senses: `post-import` has those of "post".
    pub fn has_part(&self, any: impl Into<Senses>) -> bool {
        let any = any.into();
        self.is(any) || self.is(Joined) && self.text.split('-').any(|part| senses(part).has(any))
    }

    /// Whether it is Terraform, also as a wrapper's path such as `scripts/tg`.
    pub fn is_terraform(&self) -> bool {
        self.is(Terraform) || self.is(Dotted) && senses(file_name(self.text)).has(Terraform)
    }

    pub fn end(&self) -> u32 {
        self.start + self.text.len() as u32
    }

    pub fn at(&self) -> At {
        self.to(self)
    }

    /// The place from this token to `last`.
    pub fn to(&self, last: &Token<'_>) -> At {
        At { line: self.line, span: (self.start, last.end()) }
    }

    /// The value of `7`, `1,166` or `seven`.
    pub fn number(&self) -> Option<u64> {
        const NUMERALS: &str = "zero one two three four five six seven eight nine ten eleven twelve";
        if self.is(Numeral) {
            return (0..).zip(NUMERALS.split(' ')).find(|it| it.1.eq_ignore_ascii_case(self.text)).map(|it| it.0);
        }
        self.is(Digit).then(|| digits(self.text)).flatten()
    }
}

/// The value of `7` or `1,166`.
pub fn digits(word: &str) -> Option<u64> {
    if word.len() > 15 || !word.bytes().all(|byte| byte.is_ascii_digit() || byte == b',') {
        return None;
    }
    let mut groups = word.split(',');
    let first = groups.next()?.parse().ok()?;
    groups.try_fold(first, |sum: u64, group| Some(sum * 1000 + group.parse::<u64>().ok().filter(|_| group.len() == 3)?))
}

/// Gives the senses of each phrase in a sentence to all of its words.
pub fn tag_phrases(tokens: &mut [Token<'_>]) {
    for first in 0..tokens.len() {
        for (mut words, senses) in tokens[first].entry.phrases() {
            let end = words.try_fold(first, |at, word| (tokens.get(at)?.entry == word).then_some(at + 1));
            for (place, token) in tokens[first..end.unwrap_or(first)].iter_mut().enumerate() {
                token.senses |= *senses;
                token.continues |= place > 0;
            }
        }
    }
}

// The classes of bytes.
const DIGIT: u8 = 1;
const DOTTED: u8 = 2;
const JOINED: u8 = 4;
/// No plain word holds it.
const SIGN: u8 = 8;
const SPACE: u8 = 16;
/// It may be, or begin, something to split off.
const EDGE: u8 = 32;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => DIGIT,
            b'/' => DOTTED,
            b'.' => DOTTED | EDGE,
            b'-' => JOINED,
            b'#' | b'_' => JOINED | SIGN,
            b'=' => SIGN,
            b'(' | b')' | b'[' | b']' | b',' | b':' | b';' | b'!' | b'?' | b'`' | b'"' | b'\'' | b'*' | b'<' | b'>'
            | b'|' | 0xe2 | 0xc2 | 0x1b => EDGE,
            0..=b' ' => SPACE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// The senses of a mark of punctuation.
fn mark(text: &str) -> Option<Senses> {
    let kind = match text {
        "," => Comma,
        ":" => Colon,
        ";" => Semicolon,
        "." | "!" => Stop,
        "?" => return Some(Mark | Stop | Question),
        "(" => OpenParen,
        ")" => CloseParen,
        "[" => OpenBracket,
        "]" => CloseBracket,
        "|" => Bar,
        "-" | "--" | "–" | "—" => Dash,
        "->" | "=>" | "-->" | "→" | "⇒" | "➡" => Arrow,
        "<-" | "←" => BackArrow,
        "..." | "…" => Ellipsis,
        _ => return None,
    };
    Some(Mark | kind)
}

/// The length of the colour code that the text begins with.
pub fn colour_code(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("\x1b[")?.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
    Some(text.len() - rest.strip_prefix('m').unwrap_or(rest).len())
}

/// The length of the HTML tag that the text begins with, if it only sets type.
fn html_tag(text: &str) -> Option<usize> {
    let length = 1 + text.bytes().take(10).position(|byte| byte == b'>')?;
    is_tag(&text[..length]).then_some(length)
}

/// Tokenises the lines of a text. Code spans and quotations can wrap from one line to the next.
pub struct Lexer<'a> {
    text: &'a str,
    pub tokens: Vec<Token<'a>>,
    line: u32,
    code: bool,
    quoted: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        // With few sizes, the allocator hands back the memory that the last message used, which is still in the cache.
        Self {
            text,
            tokens: Vec::with_capacity((text.len() / 5).max(64).next_power_of_two()),
            line: 0,
            code: false,
            quoted: false,
        }
    }

    /// Forgets an unclosed backtick or quotation mark.
    pub fn begin_block(&mut self) {
        (self.code, self.quoted) = (false, false);
    }

    /// Adds the tokens of the bytes from `at` to `end`, which lie on one line.
    pub fn line(&mut self, line: u32, mut at: usize, end: usize) {
        self.line = line;
        let bytes = &self.text.as_bytes()[..end];
        while at < end {
            // The classes of the word's bytes, and of all but its last.
            let (start, mut classes, mut inner) = (at, 0, 0);
            while at < end && CLASSES[bytes[at] as usize] & SPACE == 0 {
                (inner, classes) = (classes, classes | CLASSES[bytes[at] as usize]);
                at += 1;
            }
            match &bytes[start..at] {
                [] => {}
                _ if classes & EDGE == 0 => self.push(start, at, classes),
                [_, .., b'.' | b',' | b':'] if inner & EDGE == 0 => {
                    self.push(start, at - 1, inner);
                    self.push(at - 1, at, 0);
                }
                _ => self.split(start, at),
            }
            at += 1;
        }
    }

    /// Adds a token whose bytes have these classes.
    fn push(&mut self, start: usize, end: usize, classes: u8) {
        let text = &self.text[start..end];
        let first = text.as_bytes()[0];
        let punctuation = if first.is_ascii_alphanumeric() { None } else { mark(text) };
        let look_up = || Entry::at_start(&self.text.as_bytes()[start..], text.len());
        let entry = if punctuation.is_none() { look_up() } else { Entry::default() };
        let mut senses = punctuation.unwrap_or_else(|| entry.senses());
        let mut give = |sense, holds: bool| senses |= if holds { Senses::from(sense) } else { Senses::default() };
        if first.is_ascii_alphabetic() && classes & (DIGIT | DOTTED | SIGN) == 0 {
            give(Plain, true);
            give(Past, text.ends_with("ed"));
            give(Gerund, text.ends_with("ing"));
            give(Joined, classes & JOINED != 0);
        } else if punctuation.is_none() {
            give(Digit, classes & DIGIT != 0);
            give(Dotted, classes & DOTTED != 0);
            give(Joined, classes & JOINED != 0 || classes & EDGE != 0 && text.contains("://"));
            give(Symbol, !text.contains(char::is_alphanumeric));
        }
        give(Capital, first.is_ascii_uppercase());
        give(Code, self.code);
        give(Quoted, self.quoted);
        let (stance, start, line) = (Stance::default(), start as u32, self.line);
        self.tokens.push(Token { text, senses, stance, start, line, entry, continues: false });
    }

    /// Splits at what separates words wherever it stands: backticks, arrows, long dashes.
    fn split(&mut self, mut start: usize, end: usize) {
        let (bytes, mut at) = (&self.text.as_bytes()[..end], start);
        while at < end {
            // Its length, and whether it is a token itself.
            let separator = match bytes[at..] {
                [b'`', ..] => Some((bytes[at..].iter().take_while(|&&byte| byte == b'`').count(), false)),
                [b'-', b'-', b'>', ..] | [0xe2, 0x86, 0x90 | 0x92, ..] | [0xe2, 0x87, 0x92, ..] => Some((3, true)),
                [0xe2, 0x9e, 0xa1, ..] | [0xe2, 0x80, 0x94 | 0xa6, ..] => Some((3, true)),
                [0xe2, 0x80, 0x93, ..] if at == start => Some((3, true)),
                [b'-' | b'=', b'>', ..] | [b'<', b'-', ..] => Some((2, true)),
                // `#1,#2`, but not `1,166` or `{a,b}`.
                [b',', b'#', ..] | [b']', b'(', b'h', b't', b't', b'p', ..] => Some((1, true)),
                [b'|', ..] if !self.code => Some((1, true)),
                [0xc2, 0xa0, ..] => Some((2, false)),
                [0x1b, ..] => Some((colour_code(&self.text[at..end]).unwrap_or(1), false)),
                [b'<', ..] if !self.code => html_tag(&self.text[at..end]).map(|length| (length, false)),
                _ => None,
            };
            let Some((length, kept)) = separator else {
                at += 1;
                continue;
            };
            self.peel(start, at);
            self.code ^= bytes[at] == b'`';
            if kept {
                self.push(at, at + length, 0);
            }
            at += length;
            start = at;
        }
        self.peel(start, end);
    }

    /// Splits the punctuation off both ends of a word.
    fn peel(&mut self, mut start: usize, end: usize) {
        let word = &self.text[start..end];
        let has_letters = word.contains(char::is_alphanumeric);
        let mut italic = false;
        while let Some(first) = self.text[start..end].chars().next() {
            let rest = &self.text[start + first.len_utf8()..end];
            match first {
                '(' | '[' => self.push(start, start + 1, 0),
                '"' | '“' if !self.code && has_letters => self.quoted = true,
                '\'' | '‘' => {}
                '<' if rest.starts_with("http") => {}
                '*' if rest.starts_with('*') && !rest.starts_with("*/") => start += 1,
                '*' if rest.starts_with(char::is_alphabetic)
                    && rest.trim_end_matches([':', '.', ',']).ends_with('*') =>
                {
                    italic = true
                }
                _ => break,
            }
            start += first.len_utf8();
        }
        let mut core = &self.text[start..end];
        let unopened = |open, close| core.bytes().map(|b| i32::from(b == close) - i32::from(b == open)).sum::<i32>();
        let (mut parens, mut brackets) = (unopened(b'(', b')'), unopened(b'[', b']'));
        while let Some(last) = core.chars().next_back() {
            let mut rest = &core[..core.len() - last.len_utf8()];
            match last {
                '.' | ',' | ':' | ';' | '!' | '?' | '\'' | '’' | '”' | '"' => {}
                ')' if parens > 0 => parens -= 1,
                ']' if brackets > 0 => brackets -= 1,
                '>' if core.starts_with("http") => {}
                '*' if rest.ends_with('*') && !rest.ends_with("/*") => rest = &rest[..rest.len() - 1],
                '*' if italic => {}
                _ => break,
            }
            core = rest;
        }
        let mut at = start + core.len();
        if at > start {
            self.push(start, at, core.bytes().fold(0, |classes, byte| classes | CLASSES[byte as usize]));
        }
        while let Some(next) = self.text[at..end].chars().next() {
            let length = if self.text[at..end].starts_with("...") { 3 } else { next.len_utf8() };
            match next {
                '"' | '”' => self.quoted = false,
                '\'' | '’' | '*' | '>' => {}
                _ => self.push(at, at + length, 0),
            }
            at += length;
        }
    }
}
