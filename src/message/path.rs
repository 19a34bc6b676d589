//! Which words can be paths in a repository.

use super::lexicon::Sense::*;
use super::lexicon::senses;
use super::text::Text;
use super::token::Token;
use super::words::{NO_MATCH, Parsed, Words};
use crate::files::language_of_extension;
use crate::model::At;
use crate::model::path::{extension, file_name};

/// In bytes. No real path is longer.
const LONGEST: usize = 1024;
/// Paths that one pattern with braces may stand for.
const MOST_CHOICES: usize = 64;

/// A path as it stands in a message.
#[derive(Clone, Copy)]
pub(super) struct Named<'a> {
    pub path: &'a str,
    pub at: At,
}

/// `path`: a word with a slash, or the name of a file.
pub(super) fn named<'a>(text: &Text<'a>, input: Words<'a>) -> Parsed<'a, Named<'a>> {
    let first = input.first().filter(|first| first.is(Dotted | BareFileName)).ok_or(NO_MATCH)?;
    // Braces may hold spaces, and so may a path in backticks or quotation marks: `docs/user guide.md`.
    let joins = |pair: &[Token<'_>]| {
        let gap = &text.source[pair[0].end() as usize..pair[1].start as usize];
        pair[1].is(Code | Quoted) && gap == " " && !pair[1].text.starts_with('-')
    };
    let last = if first.text.contains('{') {
        input.head(40).iter().position(|token| token.text.contains('}')).ok_or(NO_MATCH)?
    } else if first.is(Code | Quoted)
        && first.text.trim_end_matches('/') == first.text
        && first.text.contains('/')
        && !names_a_file(first.text)
    {
        let end = input.head(5).windows(2).take_while(|pair| joins(pair)).count();
        if names_a_file(input[end].text) { end } else { 0 }
    } else {
        0
    };
    let at = first.to(&input[last]);
    let is_path = |path: &&str| path.contains('/') || names_a_file(path) || path.ends_with('}') && path.contains('.');
    // `{name}` is a placeholder, and `{a,b}` a choice.
    let is_whole = |path: &&str| !path.contains('{') || path.contains([',', '>']);
    let path = in_repository(&text.source[at.range()]).filter(is_path).filter(is_whole).ok_or(NO_MATCH)?;
    Ok((input.skip(last + 1), Named { path, at }))
}

/// Whether files with this extension are in a known language. Of single letters only C's count, since "a.m" is a time.
pub(super) fn is_source_extension(extension: &str) -> bool {
    matches!(extension.as_bytes(), b"c" | b"h" | [_, _, ..])
        && !extension.contains(|c: char| c.is_ascii_uppercase())
        && language_of_extension(extension).is_some()
}

/// Whether the last component is plainly the name of a file.
pub fn names_a_file(path: &str) -> bool {
    let (name, extension) = (file_name(path), extension(path));
    // "Next.js" is a product, and "license" a word.
    let titled = name.strip_prefix(char::is_uppercase).is_some_and(|rest| !rest.contains(char::is_uppercase));
    match name.strip_suffix(extension) {
        _ if extension.is_empty() => {
            senses(name).has(BareFileName) && (name.ends_with("file") && titled || !name.contains(char::is_lowercase))
        }
        _ if extension == "js" && (titled && path == name || senses(name).has(WellKnown)) => false,
        stem if !extension.contains(char::is_uppercase) && senses(extension).has(OtherExtension)
            || is_source_extension(extension) =>
        {
            stem != Some(".") || name == ".env"
        }
        _ => name
            .strip_prefix('.')
            .is_some_and(|rest| rest.len() > 2 && rest.starts_with(|c: char| c.is_ascii_lowercase())),
    }
}

/// The path that a word spells, without `./` or a `:line`; `None` for an address, a host's path or anything else.
pub(super) fn in_repository(word: &str) -> Option<&str> {
    let is_line = |place: &str| place.trim_start_matches('L').starts_with(|c: char| c.is_ascii_digit());
    let path = word.split_once([':', '#']).filter(|(_, place)| is_line(place)).map_or(word, |(path, _)| path);
    let path = path.strip_prefix("./").unwrap_or(path);
    let has_sign = |text: &str| {
        text.bytes()
            .any(|byte| matches!(byte, b':' | b'=' | b'$' | b'<' | b'>' | b'#' | b'"' | b'\\' | b'|' | b'%' | b'\''))
    };
    let foreign = path.contains('(') && !path.contains("/(")
        || path.contains(')') && !path.contains(")/")
        || has_sign(path) && path.split(" => ").any(has_sign)
        || path.starts_with(['/', '~', '-', '+'])
        || path.starts_with("..");
    (!foreign && path.len() < LONGEST && path.contains(char::is_alphabetic)).then_some(path)
}

/// Both paths of a rename as git writes it: `src/{old => new}/lib.rs`.
pub(super) fn braced_rename(path: &str) -> Option<(String, String)> {
    let (head, rest) = path.split_once('{')?;
    let (pair, tail) = rest.split_once('}')?;
    let join = |middle: &str| [head, middle.trim(), tail].concat().replace("//", "/");
    pair.split_once("=>").map(|(old, new)| (join(old), join(new)))
}

/// `a/{b,c}.rs` as `a/b.rs` and `a/c.rs`.
pub fn expand_braces(path: &str) -> Vec<String> {
    let (mut done, mut open) = (Vec::new(), vec![path.to_owned()]);
    while let Some(path) = open.pop().filter(|_| done.len() + open.len() < MOST_CHOICES) {
        match path.split_once('}').and_then(|(head, tail)| Some((head.rsplit_once('{')?, tail))) {
            Some(((head, choices), tail)) => {
                open.extend(choices.rsplit(',').map(|choice| [head, choice.trim(), tail].concat()))
            }
            None => done.push(path),
        }
    }
    done
}
