//! Tells a name in code from a word, by how it is written.

use nom::Parser;
use nom::combinator::opt;

use crate::message::lexicon::Sense::*;
use crate::message::token::Token;
use crate::message::voice::file;
use crate::message::words::{NO_MATCH, Parsed, Words};
use crate::model::{At, SymbolKind};

/// In bytes. Anything longer is data.
const LONGEST: usize = 120;
/// The most tokens in the arguments that follow a name.
const LONGEST_ARGUMENTS: usize = 16;

/// How a name is written, from the least distinctive to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// `serde`, `Symmetry`, `rate-limit`: a name only if its kind is said.
    Word,
    /// `RetryPolicy`, but also `GitHub`.
    Capitals,
    /// `max_retries`, `maxRetries`, or any word in backticks.
    Identifier,
    /// `retry()`
    Call,
    /// `--dry-run`
    Flag,
    /// `/api/users`
    Route,
}

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub shape: Shape,
    pub at: At,
}

impl Name<'_> {
    /// The kind that its spelling shows.
    pub fn kind(&self) -> Option<SymbolKind> {
        let after_test = self.text.strip_prefix("test_").or(self.text.strip_prefix("Test"));
        match self.shape {
            Shape::Flag => Some(SymbolKind::Flag),
            Shape::Route => Some(SymbolKind::Endpoint),
            Shape::Word => None,
            _ if after_test.is_some_and(|rest| rest.contains(|c: char| c == '_' || c.is_uppercase())) => {
                Some(SymbolKind::Test)
            }
            Shape::Call => Some(SymbolKind::Function),
            Shape::Identifier => Some(SymbolKind::Name),
            Shape::Capitals => None,
        }
    }
}

/// Whether a word is all letters, with no capital after the first. Most are, and need no closer look.
pub fn is_mere_word(word: &str) -> bool {
    matches!(word.as_bytes(), [first, rest @ ..] if first.is_ascii_alphabetic() && rest.iter().all(u8::is_ascii_lowercase))
}

/// The name that a word begins with, and its shape.
fn spelled(word: &str, in_backticks: bool) -> Option<(&str, Shape)> {
    let holds = |text: &str, signs: &str| {
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || signs.bytes().any(|sign| sign == byte))
    };
    if word.len() > LONGEST || !word.contains(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    if is_mere_word(word) {
        return Some((word, if in_backticks { Shape::Identifier } else { Shape::Word }));
    }
    if word.starts_with('/') {
        let route = word.split('?').next()?;
        return holds(route, "/_-.:{}<>[]").then_some((route, Shape::Route));
    }
    let (name, rest) = word.split_at(word.find(['(', '<', '>', '[', '=']).unwrap_or(word.len()));
    if let Some(flag) = name.strip_prefix("--") {
        return (flag.len() > 1 && holds(flag, "-_")).then_some((name, Shape::Flag));
    }
    let name = name.trim_start_matches(['.', '$']);
    let opens_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || "_@".contains(c));
    let closes_well = name.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    if !opens_well || !closes_well || !holds(name, if name.starts_with('@') { "@/_-." } else { "_-.:" }) {
        return None;
    }
    let has_hump = name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let shape = match name.starts_with(|c: char| c.is_ascii_uppercase()) {
        // "file(s)" is no call.
        _ if rest.starts_with('(') && rest != "(s)" => Shape::Call,
        _ if in_backticks => Shape::Identifier,
        _ if name.contains('-') => Shape::Word,
        _ if name.contains('_') || name.contains("::") => Shape::Identifier,
        false if has_hump && name.as_bytes()[1].is_ascii_lowercase() && !name.ends_with("OS") => Shape::Identifier,
        _ if has_hump => Shape::Capitals,
        _ => Shape::Word,
    };
    Some((name, shape))
}

/// What follows the rest of a name's backticks, or of its arguments. `None` if it only begins a phrase of code.
fn past_arguments<'a>(source: &str, first: &Token<'_>, rest: Words<'a>) -> Option<Words<'a>> {
    let depth = |token: &Token<'_>| {
        token.text.bytes().map(|byte| i32::from(byte == b'(') - i32::from(byte == b')')).sum::<i32>()
    };
    let (mut open, mut last) = (depth(first), first);
    if open <= 0 && !rest.starts(Code) {
        return Some(rest);
    }
    let belongs = |token: &&'a Token<'a>| {
        let same_span = token.is(Code) && !source[last.end() as usize..token.start as usize].contains('`');
        let inside = open > 0 || same_span;
        (open, last) = (open + depth(token), token);
        inside
    };
    let length = rest.head(LONGEST_ARGUMENTS).0.iter().take_while(belongs).count();
    (length == 0 || first.text.contains(['(', '<', '=']) || rest.starts(Colon | Equals)).then(|| rest.skip(length))
}

/// `code-name = [ HttpMethod ], identifier, { "/", identifier }, [ arguments ]`
pub fn names<'a>(source: &'a str) -> impl Fn(Words<'a>) -> Parsed<'a, Vec<Name<'a>>> {
    move |input| {
        let is_route = input.get(1).is_some_and(|next| next.text.starts_with('/') && next.text.len() > 1);
        let (input, _) = if is_route { opt(HttpMethod).parse(input)? } else { (input, None) };
        let token = input.0.first().filter(|token| !token.is(Mark) && file(token).is_none()).ok_or(NO_MATCH)?;
        let name = |word: &'a str| {
            let (text, shape) = spelled(word, token.is(Code))?;
            let start = token.start + (word.as_ptr().addr() - token.text.as_ptr().addr()) as u32;
            Some(Name { text, shape, at: At { line: token.line, span: (start, start + word.len() as u32) } })
        };
        // `save_tree/load_tree` are two names, and `src/my_module` is a folder.
        let several = || token.text.split('/').map(|word| name(word).filter(|it| it.shape > Shape::Word)).collect();
        let found =
            name(token.text).map(|name| vec![name]).or_else(|| (token.is(Dotted) && !token.is(Code)).then(several)?);
        past_arguments(source, token, input.skip(1)).zip(found).ok_or(NO_MATCH)
    }
}
