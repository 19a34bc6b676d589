//! Numbers of tests: "Added 12 tests", "4 new unit tests in a_test.go", "tests/test_a.py (8 tests)".

use nom::Parser;
use nom::combinator::opt;

use super::lexicon::Sense::*;
use super::text::{Sentence, Text};
use super::token::{Token, digits};
use super::voice::{credits_another_commit, file, is_own, place, tells_of_commit};
use super::words::{NO_MATCH, Parsed, Words, both};
use crate::files::name_words;
use crate::model::{Form, TestCount};

/// The most words between a number and "tests".
const REACH: usize = 5;
/// The most tokens between a file and the number of its tests.
const LABEL_REACH: usize = 10;

/// The value of `12`, `twelve`, `+12`, `12+` or `~12`.
fn amount(word: &Token<'_>) -> Option<u64> {
    word.number().or_else(|| digits(word.text.trim_matches(['+', '~'])))
}

/// `counted-tests = { word }, ( Test | TestCases )`, after a number. Gives the last noun.
fn counted(number: u64, input: Words<'_>) -> Parsed<'_, &Token<'_>> {
    let ends = Test | TestCases | Mark | Preposition | And | Or | Be | Determiner | Relative | Symbol;
    let other_nouns = KindNoun | FileNoun | Suite | Failing | Fix;
    let describes =
        |word: &&Token<'_>| !(word.is(ends) || word.is(other_nouns) && word.is(Plural)) && amount(word).is_none();
    let words = input.head(REACH).iter().take_while(describes).count();
    let (rest, _) = (Test | TestCases, opt(Test)).parse(input.skip(words))?;
    // "3 test bugs" counts no tests, and neither does "phase 1 tests".
    let agrees = |noun: &&Token<'_>| {
        if noun.text.ends_with(['s', 'S']) { number != 1 } else { number == 1 && !rest.starts(other_nouns) }
    };
    input.before(rest).0.last().filter(agrees).map(|noun| (rest, noun)).ok_or(NO_MATCH)
}

/// Whether a word says that tests were there before: "existing", "flaky", "failing", "updated", "other".
fn is_old(word: &Token<'_>) -> bool {
    word.is(Existing | Affected | SkipTest | Diffstat)
        || word.is(Past | Gerund) && word.is(Edit | Failing | Next) && !word.is(Add | Supply)
}

/// The file or the class that the words before a number give as its label: "a_test.go (new, 90 lines, ".
fn label(before: Words<'_>) -> Option<&str> {
    let near = before.since(Semicolon).tail(LABEL_REACH).short_of(Roughly);
    let is_class =
        |word: &&Token<'_>| word.text.strip_prefix("Test").is_some_and(|it| it.starts_with(char::is_uppercase));
    let class = near.short_of(Mark).0.last().filter(is_class).map(|word| word.text);
    let is_labelled = near.ends(Colon | Dash | OpenParen | Comma | With | Bar);
    near.0.iter().rev().find_map(file).filter(|_| class.is_none()).or(class).filter(|_| is_labelled)
}

/// The verb whose object the number counts: in "Add 3 tests", and in "Add tests for the parser (3 tests)".
fn verb<'a>(sentence: Sentence<'a>, before: Words<'a>) -> Option<Words<'a>> {
    let (lead_in, statement) = (before.short_of(Roughly | Determiner | Colon), sentence.statement());
    let sums_up = before.ends(OpenParen) && statement.starts(Add) && statement.until(Preposition | Mark).has(Test);
    match lead_in.ends(Add | Supply | Committing) {
        true => Some(sentence.words.skip(lead_in.len() - 1)),
        false => sums_up.then_some(statement),
    }
}

fn count<'a>(sentence: Sentence<'a>, before: Words<'a>, input: Words<'a>) -> Option<TestCount> {
    let (written, after) = (&input[0], input.skip(1));
    let number = amount(written).filter(|&number| number > 0)?;
    // "Tests: 27 new".
    let labelled = (before.ends(Colon) && before.short_of(Colon).ends(Test) && after.starts(New))
        .then(|| (after.skip(1), &before[before.len() - 2]));
    let (rest, noun) = counted(number, after).ok().or(labelled.filter(|(rest, _)| rest.at_pause()))?;
    let (words, verb) = (after.before(rest), verb(sentence, before));
    let is_edited = verb.is_none() && before.last_clause().has(Remove | Fix | Modify | Rename);
    if words.iter().any(is_old) || before.ends(Of | Arrow | To) || is_edited {
        return None;
    }
    let next = rest.past(Be).head(1);
    let is_called_new = words.has(New) || words.holds(both(Add, Past)) || next.starts_as(both(Add, Past));
    // "+90 tests" beside a file may count its lines.
    let has_plus = written.text.starts_with('+');
    let added = verb.is_some() || is_called_new || has_plus;
    if !added && (rest.until(Mark).has(TestOutcome) || before.ends(Determiner)) {
        return None;
    }
    let within = place(sentence, rest).filter(|_| added || rest.starts(In)).or_else(|| label(before));
    let is_plain = is_called_new
        || verb.is_some_and(|verb| verb.starts(Add) && tells_of_commit(sentence, verb))
        || !added && !sentence.words.iter().any(is_old) && (within.is_some() || before.past(Symbol).only(Test | Colon));
    let is_sure = is_plain && noun.is(Test) && !has_plus && !credits_another_commit(sentence);
    let is_alone = sentence.words.iter().filter_map(amount).count() == 1;
    let has_no_parts = is_alone || within.is_some() && !rest.starts(OpenParen | Colon);
    let tested = if rest.starts(For) { rest.until(Mark).head(REACH) } else { rest.head(0) };
    let says_nothing = Test | TestCases | StopWord | Determiner | Preposition | Filler | Edit | GenericName;
    let topic = words.iter().chain(tested.iter()).filter(|word| !word.is(says_nothing));
    Some(TestCount {
        number,
        about: written.text.starts_with('~') || written.text.ends_with('+') || before.ends(Roughly),
        added,
        within: within.map(str::to_owned),
        topic: topic.flat_map(|word| name_words(word.text)).collect(),
        form: if is_sure { Form::Sentence } else { Form::Loose },
        digits: (has_no_parts && written.number().is_some()).then(|| written.at()),
        at: input.before(rest).at(),
    })
}

pub fn parse(text: &Text<'_>) -> Vec<TestCount> {
    let sentences = text.prose_with(Test | TestCases).filter(|it| it.has(Digit | Numeral));
    let counts = sentences.flat_map(|sentence| {
        let numbers = sentence.words.places(Digit | Numeral).filter(|(_, input)| is_own(&input[0]));
        numbers.filter_map(move |(before, input)| count(sentence, before, input))
    });
    counts.collect()
}
