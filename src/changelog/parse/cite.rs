//! The commits, pull requests and issues that Markdown cites. The address of a link says more than its label.

use std::fmt;

use crate::message::Sense;
use crate::message::lexicon::senses;
use crate::message::reference::{self, Located, Reference, is_hash};
use crate::model::Commit;

/// What is cited.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Hexadecimal digits in lower case.
    Hash(String),
    /// A pull request or an issue.
    Number(u64),
    /// A GitLab merge request, which is numbered apart from the issues.
    Merge(u64),
    /// What may be the id of an issue, such as `app-4kq` or `OPS-7`, in lower case.
    Key(String),
}

impl Target {
    pub fn of(reference: Reference<'_>) -> Option<Self> {
        Some(match reference {
            Reference::Number(number) | Reference::PullRequest(number) => Self::Number(number),
            Reference::MergeRequest(number) => Self::Merge(number),
            Reference::Commit(hash) => Self::Hash(hash.to_ascii_lowercase()),
            Reference::Key(key) => Self::Key(key.to_ascii_lowercase()),
            Reference::Ticket => return None,
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hash(hex) => write!(f, "{hex:.10}"),
            Self::Number(number) => write!(f, "#{number}"),
            Self::Merge(number) => write!(f, "!{number}"),
            Self::Key(key) => f.write_str(key),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Cite<'a> {
    pub target: Target,
    /// The repository that the address or the words before `#` name: `owner/name`, or a bare name.
    pub repository: Option<&'a str>,
    /// The text before the citation.
    before: &'a str,
}

impl Cite<'_> {
    /// Whether the words before it make it background: where a bug came in, or what is yet to be done.
    pub fn is_background(&self) -> bool {
        let near = &self.before[self.before.floor_char_boundary(self.before.len().saturating_sub(80))..];
        let words = near.rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        // A citation in brackets of its own belongs to the whole entry.
        let own = near.trim_end_matches(['[', '`']).trim_end_matches("PR ").ends_with('(');
        !own && words.take(4).any(|word| senses(word).has(Sense::Background))
    }
}

/// The citations of a text that defines no links, such as a commit message.
pub fn cites(text: &str) -> Vec<Cite<'_>> {
    scan(text, &|_| None)
}

pub fn cited_by(commit: &Commit) -> Vec<Cite<'_>> {
    cites(&commit.message)
}

/// `defined` gives the address of a link's label.
pub(super) fn scan<'a>(text: &'a str, defined: &dyn Fn(&str) -> Option<&'a str>) -> Vec<Cite<'a>> {
    let (bytes, mut found, mut at) = (text.as_bytes(), Vec::new(), 0);
    let in_word =
        |b: &u8| b.is_ascii_alphanumeric() || matches!(b, b'#' | b'!' | b'-' | b'_' | b'/' | b'.' | b'@' | b'&');
    while at < bytes.len() {
        let (start, rest) = (at, &bytes[at..]);
        let cited = if let Some((address, length)) = (rest[0] == b'[').then(|| link(&text[at..], defined)).flatten() {
            at += length;
            reference::address(address)
        } else if rest.starts_with(b"http://") || rest.starts_with(b"https://") {
            at += rest.iter().take_while(|b| b.is_ascii_graphic() && !b")]>".contains(b)).count();
            reference::address(&text[start..at])
        } else if in_word(&rest[0]) {
            at += rest.iter().take_while(|b| in_word(b)).count();
            // Nearly every word is a plain one.
            if !bytes[start..at].iter().any(|b| b.is_ascii_digit() || *b == b'-') {
                continue;
            }
            let bracketed = text[..start].ends_with(['(', '[']) || text[..start].ends_with(", ");
            let role = || ["{pr}`", "{issue}`", ":pr:`", ":issue:`"].iter().any(|role| text[..start].ends_with(role));
            let number =
                text[start..at].parse().ok().filter(|_| role()).map(|number| (Reference::Number(number), None));
            number.or_else(|| written(text[start..at].trim_matches(['.', '_', '-']), bracketed))
        } else {
            at += 1;
            continue;
        };
        found.extend(cited.and_then(|(reference, repository)| {
            Some(Cite { target: Target::of(reference)?, repository, before: &text[..start] })
        }));
    }
    found
}

/// The address and the length of `[label](address)`, `[label][name]` or `[name]`.
fn link<'a>(text: &'a str, defined: &dyn Fn(&str) -> Option<&'a str>) -> Option<(&'a str, usize)> {
    let closing = |from: usize, mark: u8| Some(from + text.bytes().skip(from).take(300).position(|b| b == mark)?);
    let end = 1 + text.bytes().skip(1).take(100).position(|b| b == b']' || b == b'[')?;
    match &text.as_bytes()[end..] {
        [b'[', ..] => None,
        [_, b'(', ..] => closing(end, b')').map(|close| (&text[end + 2..close], close + 1)),
        [_, b'[', second, ..] if *second != b']' => {
            closing(end + 1, b']').and_then(|close| Some((defined(&text[end + 2..close])?, close + 1)))
        }
        _ => Some((defined(&text[1..end])?, end + 1)),
    }
}

/// `#7`, `GH-7`, `owner/name#7`, `!7`, a hash, or an id with a hyphen.
fn written(word: &str, bracketed: bool) -> Option<Located<'_>> {
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    let is_key = |(name, id): (&str, &str)| {
        name.bytes().all(|b| b.is_ascii_alphabetic()) && id.len() <= 8 && (bracketed || has_digit(id))
    };
    let key = || word.rsplit_once('-').is_some_and(is_key).then_some((Reference::Key(word), None));
    let hash = || (is_hash(word) && has_digit(word)).then_some((Reference::Commit(word), None));
    reference::numbered(word).or_else(key).or_else(hash)
}
