//! The shapes of issue ids. Shape alone rarely settles that a word is one.

use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_while, take_while1};
use nom::character::complete::{char, digit1};
use nom::combinator::{eof, opt};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

use crate::message::lexicon::Sense::*;
use crate::message::lexicon::senses;
use crate::message::words::{NO_MATCH, Parsed, Words, token_if};
use crate::model::{At, IssueKind};

/// Characters. The hash of a beads id grows with its database, up to this.
const LONGEST_HASH: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// An address, `GH#7`, `owner/repo#7` or `[issue:7]`.
    Sure,
    /// `#7`.
    Number,
    /// `PROJ-7`.
    Key,
    /// `app-4kq`.
    Mixed,
    /// `app-130`, like `utf-8`.
    Digits,
    /// `app-xkq`, like any hyphenated word.
    Letters,
    /// `app-run`, an everyday compound.
    Compound,
    /// `#<id>`, `app-[task]`.
    Placeholder,
}

/// Something that looks like an issue id.
pub struct Candidate<'a> {
    pub shape: Shape,
    pub kind: IssueKind,
    /// What stands before and after the last hyphen of a named id.
    pub prefix: &'a str,
    pub suffix: &'a str,
    pub repository: Option<&'a str>,
    pub number: Option<u64>,
    pub at: At,
}

impl<'a> Candidate<'a> {
    fn new(shape: Shape, kind: IssueKind) -> Self {
        Self { shape, kind, prefix: "", suffix: "", repository: None, number: None, at: At::default() }
    }

    fn numbered(kind: IssueKind, repository: Option<&'a str>, number: u64) -> Self {
        Self { repository, number: Some(number), ..Self::new(Shape::Sure, kind) }
    }
}

fn number(input: &str) -> IResult<&str, u64, ()> {
    digit1
        .map_opt(|digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('0') && digits.len() < 10))
        .parse(input)
}

/// `numbered = ( [ repository ], "#" | "GH-" ), number`
fn numbered(text: &str) -> Option<Candidate<'_>> {
    let repository = take_while(|c: char| c.is_ascii_alphanumeric() || "-_./".contains(c));
    let name = alt((terminated(tag_no_case("gh"), char('-')), terminated(repository, char('#'))));
    let (_, (name, number, _)) = (name, number, eof).parse(text).ok()?;
    let plain = Candidate::numbered(IssueKind::Number, None, number);
    match name {
        "" => Some(Candidate { shape: Shape::Number, ..plain }),
        _ if senses(name).has(GitHubShort) => Some(plain),
        // In `PR#7` and `issue#7` the id begins at the sign.
        _ if senses(name).has(IssueNoun | BeforeNumber) => Some(Candidate { prefix: name, ..plain }),
        _ => (name.len() > 1 && name.starts_with(char::is_alphanumeric))
            .then_some(Candidate { repository: Some(name), ..plain }),
    }
}

/// `gitlab = "issue:", [ repository, "/" ], number`, which stands in brackets.
fn gitlab(text: &str) -> Option<Candidate<'_>> {
    let path = text.strip_prefix("issue:")?;
    let (repository, last) = path.rsplit_once('/').map_or((None, path), |(repository, last)| (Some(repository), last));
    let (_, number) = terminated(number, eof).parse(last).ok()?;
    Some(Candidate::numbered(IssueKind::Number, repository, number))
}

/// `url = "http", [ "s" ], "://", host, "/", ( repository, [ "/-" ], kind, number | { name, "/" }, "browse/", key )`
fn url(text: &str) -> Option<Candidate<'_>> {
    const KINDS: [&str; 5] = ["/issues/", "/pull/", "/pulls/", "/merge_requests/", "/work_items/"];
    let mut host = (alt((tag::<_, _, ()>("https://"), tag("http://"))), take_while1(|c| c != '/'), char('/'));
    let (path, _) = host.parse(text).ok()?;
    let Some((repository, rest)) = KINDS.iter().find_map(|kind| path.rsplit_once(kind)) else {
        named(text.split_once("/browse/")?.1, &[]).filter(|key| key.shape == Shape::Key)?;
        return Some(Candidate::new(Shape::Sure, IssueKind::Jira));
    };
    let (rest, number) = preceded(opt(tag("incident/")), number).parse(rest).ok()?;
    (rest.is_empty() || rest.starts_with(['#', '?', '/']))
        .then(|| Candidate::numbered(IssueKind::Url, Some(repository.trim_end_matches("/-")), number))
}

/// `named = prefix, "-", suffix, { ".", digits }`. Any prefix among `known` will do.
fn named<'a>(text: &'a str, known: &[&str]) -> Option<Candidate<'a>> {
    let (prefix, tail) = text.rsplit_once(['-'])?;
    let mut levels = tail.split(['.']);
    let suffix = levels.next()?;
    let all = |text: &str, test: fn(&u8) -> bool| !text.is_empty() && text.as_bytes().iter().all(test);
    if suffix.len() > LONGEST_HASH
        || !all(suffix, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        || !levels.all(|level| all(level, u8::is_ascii_digit))
    {
        return None;
    }
    let is_known = known.iter().any(|known| known.eq_ignore_ascii_case(prefix));
    let is_name = prefix.starts_with(|c: char| c.is_ascii_alphabetic())
        && all(prefix, |byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
    let shape = match (suffix == tail, all(suffix, u8::is_ascii_digit)) {
        _ if !is_known && !is_name => return None,
        (true, true) if prefix.len() > 1 && !prefix.contains(|c: char| c.is_lowercase() || c == '-' || c == '.') => {
            (!suffix.starts_with('0')).then_some(Shape::Key)?
        }
        (true, true) => Shape::Digits,
        (true, false) if suffix.len() < 3 && !is_known => return None,
        (true, false) if senses(suffix).has(CompoundEnd) => Shape::Compound,
        (true, false) if all(suffix, u8::is_ascii_lowercase) => Shape::Letters,
        _ => Shape::Mixed,
    };
    // `utf-8`, and `cve-2025-1234`.
    let family = prefix.split_once('-').filter(|(_, rest)| rest.contains(|c: char| c.is_ascii_digit()));
    let standard = senses(family.map_or(prefix, |(family, _)| family)).has(Standard);
    let kind = if shape == Shape::Key { IssueKind::Jira } else { IssueKind::Beads };
    (is_known || !standard).then_some(Candidate { prefix, suffix, ..Candidate::new(shape, kind) })
}

/// `placeholder = [ name ], ( "#" | "-" ), ( "<" | "[" | "{" ), word | NumberPlaceholder`
fn placeholder(text: &str) -> Option<Candidate<'_>> {
    let blank = text.as_bytes().windows(2).any(|pair| matches!(pair, [b'#' | b'-', b'<' | b'[' | b'{']));
    (blank && !text.contains(['/', '.']) || text.starts_with('#') && senses(text).has(NumberPlaceholder))
        .then(|| Candidate::new(Shape::Placeholder, IssueKind::Placeholder))
}

/// `issue-id = [ GitHubShort ], numbered | url | named | gitlab | placeholder`
pub fn parse<'a>(input: Words<'a>, known: &[&str]) -> Parsed<'a, Candidate<'a>> {
    let spaced = (GitHubShort, token_if(|token| token.text.starts_with('#')));
    let (rest, (first, last)) = alt((spaced, (Joined | Digit).map(|token| (token, token)))).parse(input)?;
    let whole = last.text.trim_end_matches("'s");
    // `fix(#7)` holds its id inside the word.
    let inner = whole.strip_suffix(')').and_then(|open| open.find("(#").map(|paren| &open[paren + 1..]));
    let text = inner.unwrap_or(whole);
    let found = match text {
        _ if text.starts_with("http") && text.contains("://") => url(text),
        _ if last.is(Digit) => numbered(text).or_else(|| gitlab(text)).or_else(|| named(text, known)),
        _ => named(text, known),
    };
    let mut id = found.or_else(|| placeholder(text)).ok_or(NO_MATCH)?;
    if id.shape == Shape::Number && (inner.is_some() || first.start < last.start) {
        id.shape = Shape::Sure;
    }
    let end = last.start + whole.len() as u32 - u32::from(inner.is_some());
    let noun = if id.kind == IssueKind::Number { id.prefix.len() } else { 0 };
    let start = if first.start < last.start { first.start } else { end - (text.len() - noun) as u32 };
    id.at = At { line: first.line, span: (start, end) };
    Ok((rest, id))
}
