//! The shapes of issue ids. Shape alone rarely settles that a word is one.

use nom::Parser;
use nom::branch::alt;

use crate::message::lexicon::Sense::*;
use crate::message::lexicon::senses;
use crate::message::reference::{self, Reference};
use crate::message::words::{NO_MATCH, Parsed, Words, token_if};
use crate::model::{At, IssueKind};

/// In characters. The hash of a beads id grows with its database, up to this.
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

/// `#7`, `GH-7`, `owner/name#7`
fn numbered(text: &str) -> Option<Candidate<'_>> {
    let (Reference::Number(number), repository) = reference::numbered(text)? else { return None };
    let plain = Candidate::numbered(IssueKind::Number, repository, number);
    Some(match text.split_once('#') {
        Some(("", _)) => Candidate { shape: Shape::Number, ..plain },
        // In `PR#7` and `issue#7` the id begins at the sign.
        Some((noun, _)) if repository.is_none() && !senses(noun).has(GitHubShort) => {
            Candidate { prefix: noun, ..plain }
        }
        _ => plain,
    })
}

/// `gitlab = "issue:", [ repository, "/" ], number`, which stands in brackets.
fn gitlab(text: &str) -> Option<Candidate<'_>> {
    let path = text.strip_prefix("issue:")?;
    let (repository, last) = path.rsplit_once('/').map_or((None, path), |(repository, last)| (Some(repository), last));
    Some(Candidate::numbered(IssueKind::Number, repository, last.parse().ok()?))
}

fn url(text: &str) -> Option<Candidate<'_>> {
    use Reference::{Commit, Key, MergeRequest, Number, PullRequest};
    match reference::address(text)? {
        (Commit(_), _) => None,
        (Key(_), _) => Some(Candidate::new(Shape::Sure, IssueKind::Jira)),
        (Number(number) | PullRequest(number) | MergeRequest(number), repository @ Some(_)) => {
            Some(Candidate::numbered(IssueKind::Url, repository, number))
        }
        _ => Some(Candidate::new(Shape::Sure, IssueKind::Url)),
    }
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
    let standard = senses(family.map_or(prefix, |(family, _)| family)).has(WellKnown);
    let kind = if shape == Shape::Key { IssueKind::Jira } else { IssueKind::Beads };
    (is_known || !standard).then_some(Candidate { prefix, suffix, ..Candidate::new(shape, kind) })
}

/// `placeholder = [ name ], ( "#" | "-" ), ( "<" | "[" | "{" ), { word }, blank | "#", NumberPlaceholder`
///
/// `#<id>`, `app-[task]`, `#{issue_number}`. An attribute such as `#[debug_handler]` has no word for an issue or a number.
fn placeholder(text: &str) -> Option<Candidate<'_>> {
    let opening = text.as_bytes().windows(2).position(|pair| matches!(pair, [b'#' | b'-', b'<' | b'[' | b'{']));
    let is_blank = |at: usize| {
        let mut words = text[at..].split(|c: char| !c.is_alphabetic());
        !text.contains(['/', '.', '('])
            && words.any(|word| senses(word).has(NumberPlaceholder | IssueNoun | PullRequest))
    };
    (opening.is_some_and(is_blank) || text.strip_prefix('#').is_some_and(|word| senses(word).has(NumberPlaceholder)))
        .then(|| Candidate::new(Shape::Placeholder, IssueKind::Placeholder))
}

/// `issue-id = [ GitHubShort ], numbered | url | named | gitlab | placeholder`
pub fn parse<'a>(input: Words<'a>, known: &[&str]) -> Parsed<'a, Candidate<'a>> {
    let spaced = (GitHubShort, token_if(|token| token.text.starts_with('#')));
    let (rest, (first, last)) = alt((spaced, (Joined | Digit).map(|token| (token, token)))).parse(input)?;
    let whole = last.text.trim_end_matches("'s");
    // `fix(#7)` holds its id inside the word.
    let inner = whole.strip_suffix(')').and_then(|open| open.find("(#").map(|paren| &open[paren + 1..]));
    // An address may follow its label or its footnote's mark with no space.
    let address = whole.split_once([':', ']']).map(|(_, rest)| rest.trim_start_matches(':'));
    let text = inner.or(address.filter(|rest| rest.starts_with("http"))).unwrap_or(whole);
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
