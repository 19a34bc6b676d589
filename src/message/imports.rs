//! Resources said to be imported into Terraform state, or destroyed: their addresses and ids.

mod note;

use nom::Parser;
use nom::branch::alt;
use nom::combinator::opt;
use nom::multi::{many_m_n, separated_list1};
use nom::sequence::preceded;
use rustc_hash::FxHashSet;

pub use self::note::notes;
use super::lexicon::Sense::{self, *};
use super::lexicon::{Senses, senses};
use super::path::is_source_extension;
use super::text::{Block, Sentence, Text};
use super::token::Token;
use super::words::{
    NO_MATCH, Parsed, REACH, Words, any_of, aside, both, but, number, separator, some, soon, token, token_if,
};
use crate::model::{Address, At, Destroyed, Import};

/// In bytes. No real address is longer.
const LONGEST_ADDRESS: usize = 1024;
/// Tokens that may stand between a verb and its first address.
const BEFORE_OBJECT: usize = 7;
/// Tokens that the addresses before a participle may take.
const LONGEST_SUBJECT: usize = 30;
/// Sentences after an import in which the message may move it.
const FOLLOWING: usize = 20;

fn speaks_of_terraform(text: &Text<'_>) -> bool {
    text.has(State | Resource | Stack | Planning | Applying)
}

/// `imported = address, [ id ]`. The address is read from the source, since a key with spaces spans several tokens.
fn imported<'a>(text: &Text<'_>, input: Words<'a>) -> Parsed<'a, Import> {
    let (_, first) = Dotted.parse(input)?;
    let source = &text.source[first.start as usize..];
    let source = &source[..source.floor_char_boundary(LONGEST_ADDRESS)];
    let (address, after) = Address::parse(source).ok_or(NO_MATCH)?;
    let goes_on = match after.as_bytes() {
        [b'*', b'*', ..] => false,
        [b'.', next, ..] => next.is_ascii_alphanumeric() || *next == b'_',
        [b'/' | b'(' | b'*' | b'{', ..] => true,
        _ => false,
    };
    // Where nothing speaks of Terraform, `my_module.helper` is likely to be Python.
    let typed = address
        .kind
        .split_once('_')
        .is_some_and(|(provider, _)| speaks_of_terraform(text) || senses(provider).has(Provider));
    if goes_on || address.modules.is_empty() && (!typed || is_source_extension(address.name)) {
        return Err(NO_MATCH);
    }
    let written = &source[..source.len() - after.len()];
    let at = At { line: first.line, span: (first.start, first.start + written.len() as u32) };
    let (rest, id) = opt(id).parse(input.skip(input.partition_point(|token| token.start < at.span.1)))?;
    let sample = written.contains('*') || written.contains("..");
    Ok((rest, Import { address: written.to_owned(), id: id.flatten().map(str::to_owned), renamed: false, sample, at }))
}

/// `imports = imported, { separator, imported }`
fn imports<'a>(text: &Text<'_>, input: Words<'a>) -> Parsed<'a, Vec<Import>> {
    separated_list1(separator, |input| imported(text, input)).parse(input)
}

/// `id = arrow, [ IdWord ], word | [ With ], IdWord, [ ":" ], word | aside`
fn id<'a>(input: Words<'a>) -> Parsed<'a, Option<&'a str>> {
    let bare = |token: &Token<'a>| token.text.trim_start_matches("id=").trim_matches('"');
    let value = || preceded(opt(Colon | Equals), token(move |token| (!token.is(Mark)).then(|| bare(token))));
    let named = || preceded((opt(With | Origin | Dash | Comma | Colon), opt(Importing), IdWord), value());
    let remark = aside.map(move |inside| match (named().parse(inside), inside.0) {
        (Ok((_, id)), _) => Some(id),
        (_, [only]) => Some(bare(only)),
        (_, [first, mark, ..]) if mark.is(Mark) && first.text.contains(['/', ':', '=', '-']) => Some(first.text),
        _ => None,
    });
    let pointed = preceded((Arrow | BackArrow | Bar, opt(IdWord)), value());
    alt((pointed.map(Some), named().map(Some), remark)).parse(input)
}

/// Whether a verb says that it was done: not "could not import", "after import" or "import it later".
fn is_statement(before: Words<'_>, input: Words<'_>) -> bool {
    let (verb, clause) = (&input[0], before.last_clause());
    let is_put_off = !verb.is(Past) && input.head(REACH).has(Later | Pending | Condition);
    // "0 to destroy" is a plan's count, and what follows it is about the whole plan.
    let is_count = verb.is(Destroy) && clause.ends_as((number, opt(To)));
    let is_aim = clause.len() == 1 && clause.ends(To);
    let is_not_done = clause.ends_as((not_now(), some(2, Plain))) || input.skip(1).starts_as(soon(2, Stop, not_done));
    verb.stance.happened() && !(is_put_off || is_count || is_aim || is_not_done || verb.is(Quoted))
}

/// Before a verb, these make it a time, a need or a matter of the past: "after", "needs", "previously".
fn not_now() -> Senses {
    Before | After | Needed | Intent | Pending | Failing | OtherChange
}

/// After a verb, says that it did not happen: "failed", "not", "would", "skipped".
fn not_done(input: Words<'_>) -> Parsed<'_, ()> {
    any_of!(both(Failing, Verb), Not | Modal | Pending).parse(input)
}

/// `command = program, Importing, { flag }, address, [ word ]`
fn command(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> Option<Vec<Import>> {
    // A backslash ends a line that goes on.
    let flag = || token_if(|token| token.text.starts_with(['-', '\\']));
    let (arguments, verb) = but(Importing, Third | Past | Gerund | Adopt).parse(input).ok()?;
    let typed = verb.is(Code) || sentence.block == Block::Verbatim || before.len() == 1 || flag()(arguments).is_ok();
    if !typed || !before.last()?.is_terraform() {
        return None;
    }
    let flags = nom::multi::many0_count(flag());
    let (rest, import) = preceded(flags, |input| imported(sentence.text, input)).parse(arguments).ok()?;
    let id = rest.first().filter(|id| !id.is(Mark) && (id.is(Code) || !id.is(Plain) || rest.len() == 1));
    Some(vec![Import { id: id.map(|id| id.text.to_owned()), ..import }])
}

/// `active = verb, { word }, [ ":" ], imports`
fn active(sentence: Sentence<'_>, input: Words<'_>) -> Option<Vec<Import>> {
    let ends_object =
        And | Conjunction | Relative | ImportBlock | Origin | By | In | With | On | For | Exception | Leave | Modify;
    let word = any_of!(token_if(move |it| it.is(Colon | OpenParen | Dash | Plain) && !it.is(ends_object)), number);
    let (_, found) =
        preceded(many_m_n(0, BEFORE_OBJECT, word), |it| imports(sentence.text, it)).parse(input.skip(1)).ok()?;
    (sentence.block != Block::Verbatim).then_some(found)
}

/// `passive = imports, { Be | ":" }, participle`, or what Terraform prints: `address, ":", "Importing"`
fn passive(text: &Text<'_>, before: Words<'_>, verb: &Token<'_>) -> Option<Vec<Import>> {
    let mut subjects = before.tail(LONGEST_SUBJECT).places(Dotted).take_while(|_| verb.is(Past) || before.ends(Colon));
    subjects.find_map(|(_, input)| {
        let links = some(3, Be | Filler | Colon | Dash | OpenParen);
        let (rest, (found, _)) = (|input| imports(text, input), links).parse(input).ok()?;
        rest.is_empty().then_some(found)
    })
}

/// Whether the words above a list say that `verb` was done to its entries.
fn heads_list(lead: Sentence<'_>, verb: Sense) -> bool {
    let heads = |lead: Sentence<'_>| {
        let found = lead.words.places(verb).find(|(before, input)| is_statement(*before, *input));
        // "Import errors:" and "Removed the import blocks:" head something else.
        let is_of_outcome = |input: Words<'_>| {
            input.starts_as((
                but(verb, Past),
                but(Plain, Resource | Determiner | Preposition | Existing | Diffstat | Numeral),
                Colon,
            ))
        };
        found.is_some_and(|(before, input)| !before.has(Remove | Failing | Pending | Modify) && !is_of_outcome(input))
    };
    heads(lead) || lead.block == Block::Columns && lead.lead().is_some_and(heads)
}

/// `entry = imports, { word }`, under such words.
fn entry(sentence: Sentence<'_>, verb: Sense) -> Option<Vec<Import>> {
    let is_entry = sentence.block == Block::Verbatim || sentence.block == Block::Item && sentence.opens;
    let (rest, found) = imports(sentence.text, sentence.words).ok().filter(|_| is_entry)?;
    let disowned =
        rest.head(5).has(Negation) && rest.has(verb) || rest.starts_as(soon(1, Stop, any_of!(not_done, not_now())));
    // In "a.b carries the limits" the address is the subject of a sentence.
    let described = !rest.starts(Plain) || rest.starts(verb | Origin | With | In | As | For | IdWord);
    (described && !disowned && sentence.stance.happened() && heads_list(sentence.lead()?, verb)).then_some(found)
}

/// The addresses that a verb governs, given the words before it and those from it on.
fn governed(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> Option<Vec<Import>> {
    command(sentence, before, input)
        .or_else(|| active(sentence, input))
        .or_else(|| passive(sentence.text, before, &input[0]))
}

/// Each address that `verb` is said to be done to, once, with its sentence.
fn addresses<'a>(text: &'a Text<'a>, verb: Sense) -> impl Iterator<Item = (Sentence<'a>, Import)> {
    let mut seen = FxHashSet::default();
    let each = text.with(Dotted).take_while(move |_| text.has(verb)).flat_map(move |sentence| {
        let verbs = sentence.words.places(verb).filter(|(before, input)| is_statement(*before, *input));
        let in_prose = || verbs.filter_map(|(before, input)| governed(sentence, before, input)).flatten().collect();
        entry(sentence, verb).unwrap_or_else(in_prose).into_iter().map(move |import| (sentence, import))
    });
    each.filter(move |(_, import)| seen.insert(import.address.clone()))
}

/// `moved = Rename, { word }, address | address, { word }, Rename`
fn is_moved(sentence: Sentence<'_>, address: &str) -> bool {
    let mut places = sentence
        .words
        .places(Dotted)
        .filter(|(_, rest)| sentence.text.source[rest[0].start as usize..].starts_with(address));
    sentence.has(Rename)
        && places
            .any(|(before, rest)| before.ends_as((Rename, some(3, Plain | Dotted | Joined | Mark))) || rest.has(Rename))
}

pub fn parse(text: &Text<'_>) -> Vec<Import> {
    let times = |token: &Token<'_>| {
        token.text.starts_with('×') || token.text.strip_prefix('x').is_some_and(|n| n.parse::<u8>().is_ok())
    };
    let samples = |words: Words<'_>| {
        words.holds(but(Including | Example | Further | Each | Ellipsis, Preposition)) || words.iter().any(times)
    };
    let qualified = addresses(text, Importing).map(|(sentence, import)| {
        let next = sentence.later().next().filter(|next| next.block == Block::Item).map(|next| next.words);
        let sample = import.sample || [sentence.words, sentence.label()].into_iter().chain(next).any(samples);
        let mut from_here = std::iter::once(sentence).chain(sentence.later().take(FOLLOWING));
        let renamed = text.has(Rename) && from_here.any(|later| is_moved(later, &import.address));
        Import { sample, renamed, ..import }
    });
    qualified.collect()
}

pub fn destroys(text: &Text<'_>) -> Vec<Destroyed> {
    addresses(text, Destroy).map(|(_, Import { address, at, .. })| Destroyed { address, at }).collect()
}
