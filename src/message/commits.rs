//! Cited commits, the subjects quoted beside them, and reverts.

use chrono::NaiveDate;
use nom::Parser;
use nom::combinator::{not, opt};
use nom::sequence::preceded;
use rustc_hash::FxHashSet;

use super::lexicon::Sense::*;
use super::reference::is_hash;
use super::text::{Block, Sentence, Text};
use super::token::Token;
use super::words::{Words, aside, but, some};
use crate::model::{At, CommitRef, CommitRole};

/// Digits in the shortest abbreviation that git prints, and in a whole SHA-1 hash.
const SHORTEST: usize = 7;
const WHOLE: usize = 40;
/// Tokens before a hash that may say whose it is.
const NEAR: usize = 14;
/// Characters of a quoted subject that are kept.
const LONGEST_SUBJECT: usize = 300;

/// `hash = 7 * 64 hex digit`
fn hash<'a>(token: &Token<'a>) -> Option<&'a str> {
    Some(token.text.strip_suffix("'s").unwrap_or(token.text)).filter(|word| is_hash(word))
}

/// `date = YYYY-MM-DD`
fn date(token: &Token<'_>) -> Option<NaiveDate> {
    token.text.parse().ok().filter(|_| token.text.len() == "2026-04-18".len())
}

/// A subject that stands beside a hash.
struct Beside {
    subject: String,
    /// Whether quotation marks or a date show it to be a quotation.
    verbatim: bool,
    dated: Option<NaiveDate>,
}

/// The subject beside the hash that begins `input`.
///
/// `hash, "(", subject, [ ",", date ], ")" | hash, quotation | "(", hash, ",", subject, ")"`
fn subject(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> Option<Beside> {
    let (rest, mut link) = (input.skip(1), Comma | Colon | Dash);
    let (_, quotation) = preceded(opt(link), some(usize::MAX, Quoted)).parse(rest).ok()?;
    let words = match aside(rest) {
        Ok((_, inside)) => inside,
        _ if !quotation.is_empty() && !input[0].is(Quoted) => quotation,
        _ => link.parse(aside(sentence.words.skip(before.len().checked_sub(1)?)).ok()?.1.skip(1)).ok()?.0,
    };
    let (words, dated) = match words.0 {
        [title @ .., comma, last] if comma.is(Comma) && date(last).is_some() => (Words(title), date(last)),
        _ => (words, None),
    };
    let verbatim = dated.is_some() || words.starts(Quoted) && words.ends(Quoted);
    let length = words.iter().filter(|token| !token.is(Mark)).count();
    (verbatim && length > 0 || length > 1 && !words.has(Arrow)).then(|| Beside {
        subject: sentence.text.quote(words.at(), LONGEST_SUBJECT),
        verbatim,
        dated,
    })
}

/// `reverts = [ This ], Revert, [ CommitNoun | Of ]`; `cites = CommitNoun | CitesCommit | participle, ( In | By )`
fn role(before: Words<'_>) -> CommitRole {
    let near = before.short_of(OpenParen | Colon);
    let verb = near.short_of(CommitNoun | Of);
    let caused = near.ends_as((Past | Gerund, but(In | By | Toward, To)));
    if verb.ends(Revert) && before.only(Mark | This | Revert | CommitNoun | Of | Filler) {
        CommitRole::Reverts
    } else if near.ends(CommitNoun)
        || verb.ends(CitesCommit)
        || caused
        || near.len() == 1 && near.ends(Closing) && near.ends(Fix)
    {
        CommitRole::Cites
    } else {
        CommitRole::Bare
    }
}

/// Whether the words around a hash place it in another repository, or make it an id of something else.
fn is_foreign(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>, verbatim: bool) -> bool {
    let rest = input.skip(1);
    let owner = before.short_of(CommitNoun | OpenParen | Colon);
    let is_name = |at: usize| {
        let word = &owner[at];
        let proper = word.is(Capital) && word.text.len() > 1 && at > 0 && !owner[at - 1].is(Mark);
        proper || word.is(Joined | Dotted) && !word.is(CitesCommit | PlanLabel) && date(word).is_none()
    };
    // A name right before the hash owns it. Seven digits say so little that any name in the sentence may.
    let reach = if hash(&input[0]).is_some_and(|hex| hex.len() == SHORTEST) && !verbatim { NEAR } else { 1 };
    let named = (0..owner.len()).rev().take(reach).any(is_name)
        || owner.tail(reach.max(2)).iter().any(|it| it.text.ends_with("'s"));
    // "zlib commit 1a2b3c4d", "commit 1a2b3c4d of zlib".
    let is_no_name =
        Mark | Preposition | Determiner | Relative | Conjunction | Condition | And | Be | Verb | Past | Gerund;
    let owned = before.skip(owner.len()).has(CommitNoun)
        && owner.len() > 1
        && !owner.ends(is_no_name | See | Referring | CitesCommit | OtherChange | PathQualifier);
    let placed = rest.starts_as((Of | Origin | In | On | OpenBracket, not(Article | This | Relative | Trunk)))
        || rest.head(6).has(Foreign);
    let linked = sentence.words.iter().any(|token| token.is(Dotted) && token.text.contains("://"));
    let pasted = sentence.pasted || input[0].is(Quoted) || rest.starts(Ellipsis);
    let at_sign = before.last().is_some_and(|last| last.text == "@");
    pasted || named || owned || placed && !verbatim || linked || at_sign || before.tail(NEAR).has(Foreign)
}

/// `commit = [ reverts | cites ], hash, [ subject ], { separator, hash }`
fn cited(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>, last: Option<&CommitRef>) -> Option<CommitRef> {
    let (first, hex) = (&input[0], hash(&input[0])?);
    let quoted = subject(sentence, before, input);
    let verbatim = quoted.as_ref().is_some_and(|quoted| quoted.verbatim);
    // A plain number or an English word is a hash only where it is called one.
    let mixed = first.is(Digit) && !hex.bytes().all(|byte| byte.is_ascii_digit());
    if !mixed
        && !verbatim
        && !before
            .last()
            .is_some_and(|last| last.is(CommitNoun) && last.is(ChangeNoun) || last.is(Revert) && last.is(Third))
    {
        return None;
    }
    let listed = last.filter(
        |last| matches!(before.0, [.., it, link] if link.is(Comma | And | Slash) && it.start == last.at.span.0),
    );
    let role = match listed.map_or_else(|| role(before), |last| last.role) {
        CommitRole::Reverts if sentence.block == Block::Verbatim || first.is(Quoted) => CommitRole::Cites,
        CommitRole::Bare if verbatim => CommitRole::Cites,
        role => role,
    };
    let by_git = role == CommitRole::Reverts && hex.len() >= WHOLE;
    Some(CommitRef {
        hex: hex.to_owned(),
        role,
        dated: quoted.as_ref().and_then(|quoted| quoted.dated),
        subject: quoted.map(|quoted| quoted.subject),
        verbatim,
        foreign: !by_git && (listed.is_some_and(|last| last.foreign) || is_foreign(sentence, before, input, verbatim)),
        at: At { line: first.line, span: (first.start, first.start + hex.len() as u32) },
    })
}

/// The first digits of each hash that is part of a path or an address.
fn linked<'a>(text: &'a Text<'a>) -> FxHashSet<&'a str> {
    let parts = text.words().0.iter().filter(|token| token.is(Dotted)).flat_map(|token| token.text.split('/').skip(1));
    parts.filter_map(|part| part.get(..SHORTEST)).collect()
}

pub fn parse(text: &Text<'_>) -> Vec<CommitRef> {
    let mut found: Vec<CommitRef> = Vec::new();
    for sentence in text.with(Digit | CommitNoun) {
        for (before, input) in sentence.words.places(Digit | Plain).filter(|(_, input)| hash(&input[0]).is_some()) {
            found.extend(cited(sentence, before, input, found.last()));
        }
    }
    if found.is_empty() {
        return found;
    }
    // A commit that is named again is one fact, unless the later words say more.
    let (mut seen, linked) = (FxHashSet::default(), linked(text));
    found.retain(|cited| seen.insert(cited.hex.clone()) || cited.role == CommitRole::Reverts || cited.verbatim);
    let informal = found.iter_mut().filter(|cited| cited.role != CommitRole::Reverts || cited.hex.len() < WHOLE);
    informal.for_each(|cited| cited.foreign |= linked.contains(&cited.hex[..SHORTEST]));
    // `git revert` quotes the subject in its own.
    let own = text.source.trim_start().lines().next().unwrap_or_default().trim_end();
    let title = own.strip_prefix("Revert \"").and_then(|rest| rest.rsplit_once('"'));
    let mut reverts = found.iter_mut().filter(|cited| cited.role == CommitRole::Reverts);
    if let (Some((title, _)), Some(only), None) = (title, reverts.next(), reverts.next()) {
        (only.subject, only.verbatim) = (Some(title.to_owned()), true);
    }
    found
}
