//! "Bump x from A to B", and its short forms.

use nom::Parser;
use nom::combinator::opt;
use nom::sequence::terminated;

use super::lexicon::Sense::*;
use super::text::{Block, Sentence, Text};
use super::token::Token;
use super::words::{Parsed, Words, token_if};
use crate::model::{Form, Value};

/// Tokens between a verb and the values, which name what changes.
const LONGEST_NAME: usize = 7;
/// The same, where there is no verb.
const LONGEST_BARE_NAME: usize = 4;

/// `version = [ "v" | "^" | "~" ], digit, { letter | digit | "." | "-" | "+" } | hash`
fn version(input: Words<'_>) -> Parsed<'_, &Token<'_>> {
    token_if(|token| {
        let bare = token.text.trim_start_matches(['v', 'V', '^', '~', '=', '>', '@']).as_bytes();
        let numeric = bare.first().is_some_and(u8::is_ascii_digit)
            && bare.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._-+%".contains(byte));
        numeric || token.is(Digit) && bare.len() >= 7 && bare.iter().all(u8::is_ascii_hexdigit)
    })(input)
}

fn value(name: Words<'_>, from: Option<&Token<'_>>, to: &Token<'_>, firm: bool, first: &Token<'_>) -> Value {
    let words = || name.iter().filter(|token| !token.is(Mark));
    Value {
        name: words().map(|word| word.text).collect::<Vec<_>>().join(" "),
        keys: words()
            .filter(|word| !word.is(Determiner | Preposition | And | Symbol))
            .map(|word| word.text.to_lowercase())
            .collect(),
        place: None,
        from: from.map(|from| from.text.to_owned()),
        to: to.text.to_owned(),
        form: if firm { Form::Sentence } else { Form::Loose },
        at: first.to(to),
    }
}

/// `value = [ SetValue ], { word }, [ [ Origin ], version, [ Measure ] ], ( To | "→" | "at" ), [ VersionWord ], version`
fn numeric<'a>(sentence: Sentence<'a>, before: Words<'a>, input: Words<'a>) -> Option<(Words<'a>, Value)> {
    let link =
        token_if(|link| link.is(To | Arrow) || link.is(On) && link.text == "at" && before.tail(4).has(VersionBump));
    let old = (opt(Origin), opt(VersionWord), terminated(version, opt(Measure)));
    let (rest, (old, link, _, to)) = (opt(old), link, opt(VersionWord), version).parse(input).ok()?;
    let from = old.map(|(_, _, from)| from);
    let (in_subject, dotted) = (sentence.block == Block::Subject, to.text.contains('.'));
    let verb = before.tail(LONGEST_NAME + 1).places(SetValue).last().map(|(_, verb)| verb);
    let both_stated = old.is_some_and(|(origin, ..)| origin.is_some() || link.is(Arrow));
    if verb.is_none() && !both_stated && !(in_subject && dotted) {
        return None;
    }
    let opening = sentence.statement().before(input);
    let name = match verb {
        // "The timeout is bumped 5m → 8m".
        Some(verb) if verb.len() == 1 && verb.starts(Past) => {
            opening.before(verb).short_of(Be).last_clause().tail(LONGEST_BARE_NAME)
        }
        Some(verb) => verb.skip(1),
        None => opening.tail(LONGEST_BARE_NAME),
    };
    // With no verb: a subject "serde to 1.0.2", or an item "serde: 1.0.1 → 1.0.2" and nothing else.
    let entry = in_subject || sentence.block == Block::Item && dotted && rest.is_empty();
    let leads = verb.map_or(entry && opening.len() <= 2, |verb| {
        verb.len() >= opening.len() && (in_subject || !verb.starts(Gerund))
    });
    let hedged = before.has(Negation)
        || sentence.has(OutsideDiff)
        || name.has(Relative | Condition | Conjunction | For | And | Comma | OpenParen)
        || rest.starts(Arrow)
        // The file may have "10 minutes" in another unit, and only the old value would show which.
        || from.is_none() && rest.starts(Measure);
    let firm = leads && !hedged && to.stance.is_asserted() && (in_subject || from.is_some());
    let first = verb.filter(|verb| verb.len() > 1 || name.is_empty()).unwrap_or(name).0.first().unwrap_or(&input[0]);
    let place = (opt(Measure), In | For | On, opt(Determiner), token_if(|word| !word.is(Mark))).parse(rest);
    let place = place.ok().map(|(_, (.., word))| word.text.to_owned());
    Some((rest, Value { place, ..value(name, from, to, firm, first) }))
}

/// `worded = SetValue, name, Origin, word, To, word`, as a whole statement.
fn worded(sentence: Sentence<'_>) -> Option<Value> {
    let word = || token_if(|token| token.is(Plain) && !token.is(Joined));
    let statement = sentence.statement();
    let (rest, (verb, _, _, from, _, to)) =
        (SetValue, token_if(|_| true), Origin, word(), To, word()).parse(statement).ok()?;
    (rest.at_pause() && verb.stance.is_asserted()).then(|| value(statement.skip(1).head(1), Some(from), to, true, verb))
}

/// `released = Release, [ ":" ], version`, in the subject.
fn released(subject: Words<'_>) -> Option<Value> {
    let (_, input) = subject.places(Release).next()?;
    let (_, (first, _, to)) = (Release, opt(Colon), version).parse(input).ok()?;
    to.is(Dotted).then(|| value(Words::default(), None, to, false, first))
}

pub fn parse(text: &Text<'_>) -> Vec<Value> {
    let mut values = Vec::from_iter(released(text.subject()));
    for sentence in text.prose_with(To | Arrow | VersionBump) {
        // The tokens after the last value that was read. With no digit there is no such value to read.
        let mut unread = if sentence.has(Digit) { sentence.words.len() } else { 0 };
        for (before, input) in sentence.words.places(Origin | Digit | To | Arrow | On) {
            if let Some((rest, value)) = (input.len() <= unread).then(|| numeric(sentence, before, input)).flatten() {
                values.push(value);
                unread = rest.len();
            }
        }
        values.extend(sentence.has(SetValue).then(|| worded(sentence)).flatten());
    }
    values
}
