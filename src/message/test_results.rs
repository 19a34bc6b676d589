//! Statements that the tests pass.

use nom::Parser;
use nom::combinator::opt;

use super::Document;
use super::lexicon::Sense::*;
use super::lexicon::{Senses, senses};
use super::text::{Block, Sentence, Text};
use super::token::{Token, digits};
use super::words::{Words, both, but, plain_but, some, token};
use crate::model::{At, TestResult};

/// The most words between a number and "tests".
const QUALIFIERS: usize = 4;

/// What may stand on either side of "pass".
fn adverbs() -> Senses {
    Filler | All | Yet | Indirectly | Unchanged
}

/// `42`, or `42/42`.
fn amount(token: &Token<'_>) -> Option<u64> {
    match token.text.split_once('/') {
        Some((passed, all)) => digits(passed).filter(|_| passed == all),
        None => token.number(),
    }
}

/// Whether the sentence admits tests that do not pass.
fn admits_failure(words: Words<'_>) -> bool {
    let is_none =
        |before: Words<'_>| before.tail(2).iter().any(|token| token.is(Negation) || token.number() == Some(0));
    let is_fraction = |token: &Token<'_>| {
        token
            .text
            .split_once('/')
            .is_some_and(|(some, all)| digits(some).zip(digits(all)).is_some_and(|(some, all)| some < all))
    };
    let has_caveat = words.has(Exception) || words.holds(both(Existing, Joined));
    has_caveat || words.places(Failing).any(|(before, _)| !is_none(before)) || words.iter().any(is_fraction)
}

/// Whether the words begin like "on Windows" or "with Python 3.9", and not like "in 2s" or "in tests/login.py".
fn starts_with_setting(words: Words<'_>) -> bool {
    let is_name = |word: &Token<'_>| !word.is(Digit | Dotted | Negation);
    words.starts(On) || words.starts(In | With) && words.get(1).is_some_and(is_name)
}

/// What the words that describe the tests say: how many, and which.
fn result(subject: Words<'_>, all: Words<'_>, after: Words<'_>) -> TestResult {
    let is_general =
        |token: &Token<'_>| token.is(WholeSuite | Suite | SuiteRunner | Mark | Symbol) || amount(token).is_some();
    let is_few = subject.has(Both) || subject.ends_as(but(Test, Plural)) && !subject.has(SuiteRunner);
    let is_placed = after.past(adverbs()).starts(In | On | For) && !after.skip(1).starts(Digit);
    let in_brackets = || {
        (OpenParen, token(amount), opt(Suite | Passing), CloseParen).parse(after).ok().map(|(_, (_, count, ..))| count)
    };
    TestResult {
        passed: subject
            .iter()
            .find_map(amount)
            .filter(|_| !subject.ends_as(both(Suite, Plural)) || subject.ends(Test | TestCases))
            .or_else(in_brackets),
        all: all.has(All),
        partial: !subject.iter().all(is_general) || is_few || is_placed,
        has_setting: starts_with_setting(after.past(adverbs())),
        runner: subject.iter().find(|token| token.is(SuiteRunner)).map(|token| token.text.to_lowercase()),
        at: all.at(),
    }
}

/// Whether these words can follow a "pass" that has no object, unlike those in "the tests pass a flag".
fn is_intransitive(after: Words<'_>) -> bool {
    after.at_pause() || after.starts(adverbs() | In | On | For | And | Conjunction | Symbol | With | After | As)
}

/// `test-result = { word }, ( Suite | SuiteRunner ), [ aside | ":" | "," ], { Be | adverb }, Passing`
fn of_suite(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> Option<TestResult> {
    /// The most words in brackets that are stepped over.
    const ASIDE: usize = 12;
    let (mut named, after) = (before.short_of(Be | adverbs() | Colon | Dash | Arrow), input.skip(1));
    if named.ends(CloseParen) && named.tail(ASIDE).has(OpenParen) {
        named = named.head(named.len() - named.tail(ASIDE).since(OpenParen).len() - 1);
    } else if named.ends(Comma) && before.ends(All) {
        named = named.short_of(Comma);
    }
    // A runner's arguments come between it and the verb.
    let arguments =
        named.iter().rev().take(QUALIFIERS).take_while(|token| token.is(Dotted) || token.text.starts_with('-')).count();
    let head = named.head(named.len() - arguments);
    let clause = named.tail(QUALIFIERS + 3).since(Mark | Conjunction | And | Relative);
    let subject = if clause.has(All | Article) { clause.skip(clause.until(All | Article).len()) } else { clause };
    let is_goal = named.tail(clause.len() + 2).has(Goal) || subject.starts(Edit);
    let is_of_tests = named.ends(Suite) || head.ends(SuiteRunner);
    let all = sentence.words.skip(named.len() - subject.len()).before(after);
    (is_of_tests && is_intransitive(after) && !is_goal && !subject.is_empty()).then(|| result(subject, all, after))
}

/// `test-result = number, Passing`, in a sentence or under a label that speaks of tests, or as pytest prints it.
fn of_count(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> Option<TestResult> {
    let (counted, after) = (before.short_of(adverbs()), input.skip(1));
    let passed = counted
        .last()
        .filter(|number| number.is(Digit) && (is_intransitive(after) || after.starts(Slash)))
        .and_then(amount)?;
    let is_timed = after.starts(In) && after.get(1).is_some_and(|time| time.is(Digit) && time.text.ends_with('s'));
    let is_of_tests = is_timed || sentence.has(Suite | SuiteRunner) || sentence.label().has(Suite | SuiteRunner);
    let all = sentence.words.skip(counted.head(counted.len() - 1).short_of(All).len()).before(after);
    is_of_tests.then(|| TestResult { passed: Some(passed), ..result(counted, all, after) })
}

/// `test-result = Passing, All, { word }, Suite`
fn of_object(input: Words<'_>) -> Option<TestResult> {
    let (after, _) =
        (Passing, some(2, All | Article), opt(token(amount)), plain_but(QUALIFIERS, Suite | Preposition), Suite)
            .parse(input)
            .ok()?;
    let all = input.before(after);
    (all.has(All) && after.past(adverbs()).at_pause()).then(|| result(all.skip(1), all, after))
}

/// `test-result = ( Suite | SuiteRunner ), ( ":", number, "/", number | ",", No, Failing, [ Test ] )`
fn of_score(sentence: Sentence<'_>) -> Option<TestResult> {
    let words = sentence.words.short_of(Stop);
    let (last, lead) = words.split_last()?;
    let lead = words.head(lead.len());
    let subject = match amount(last) {
        Some(_) if last.text.contains('/') && lead.ends(Colon) => lead.short_of(Colon),
        _ if words.ends_as((No, Failing, opt(Test))) => {
            words.head(words.len() - words.since(No).len()).short_of(No | Mark | With)
        }
        _ => return None,
    };
    let found = result(subject, words, words.skip(words.len()));
    let is_stated = subject.ends(Suite | SuiteRunner) && is_stated(sentence, subject.last()?);
    is_stated.then(|| TestResult { passed: amount(last).or(found.passed), ..found })
}

fn is_stated(sentence: Sentence<'_>, word: &Token<'_>) -> bool {
    word.stance.happened() && (!word.stance.quoted || sentence.block == Block::Verbatim)
}

impl Document<'_> {
    /// Where it says that it fixes the tests at large, as in "Fix the failing tests", unless it admits that some still fail.
    pub fn claims_to_fix_tests(&self) -> Option<At> {
        let claim = |(_, input): (Words<'_>, Words<'_>)| {
            let noun = input.skip(1).past(Article | All | Failing);
            let is_at_large =
                noun.starts(Suite) && noun.starts(Plural) && (noun.skip(1).at_pause() || noun.skip(1).starts(And));
            (is_at_large && input[0].stance.is_asserted()).then(|| input.before(noun.skip(1)).at())
        };
        let at = self.text.prose_with(Fix).find_map(|sentence| sentence.words.places(Fix).find_map(claim))?;
        let is_present =
            |token: &Token<'_>| token.is(Failing) && !token.is(Past) && !(at.span.0..at.span.1).contains(&token.start);
        let admits = |sentence: Sentence<'_>| sentence.words.iter().any(is_present) && admits_failure(sentence.words);
        (!self.text.with(Failing).any(admits)).then_some(at)
    }

    /// Whether it speaks of skipping or disabling anything, other than the pipeline as in `[skip ci]`.
    pub fn mentions_skipping(&self) -> bool {
        // The word may be part of a marker, such as `#[ignore]`.
        let has_word =
            |token: &Token<'_>| token.text.split(|c: char| !c.is_alphabetic()).any(|word| senses(word).has(SkipTest));
        self.text.words().iter().any(|token| !token.is(CiSkip) && (token.is(SkipTest) || has_word(token)))
    }
}

pub fn parse(text: &Text<'_>) -> Vec<TestResult> {
    let read = |sentence: Sentence<'_>| {
        let mut places = sentence.words.places(Passing).filter(|(_, input)| is_stated(sentence, &input[0]));
        let passing = places.find_map(|(before, input)| {
            of_suite(sentence, before, input).or_else(|| of_count(sentence, before, input)).or_else(|| of_object(input))
        });
        let found = passing.or_else(|| of_score(sentence)).filter(|_| !admits_failure(sentence.words))?;
        Some(TestResult { has_setting: found.has_setting || starts_with_setting(sentence.words), ..found })
    };
    text.with(Passing | Suite | SuiteRunner).filter_map(read).collect()
}
