//! Files that do not belong in a repository: generated ones that are committed or removed, and any that were committed
//! by accident.

use nom::Parser;
use nom::combinator::opt;

use super::lexicon::Sense::*;
use super::lexicon::senses;
use super::path::{in_repository, names_a_file};
use super::text::{Sentence, Text};
use super::token::Token;
use super::words::{Parsed, REACH, Words, any_of, both, but, pause, some, soon, token_if};
use crate::model::GeneratedNote;

/// Whether a word calls files generated, or names such a file.
fn is_generated(word: &Token<'_>) -> bool {
    let last_part = || word.text.trim_end_matches('/').rsplit(['-', '.']).next().unwrap_or_default();
    word.is(GeneratedWord) || word.is(Joined | Dotted) && senses(last_part()).has(GeneratedWord)
}

/// `note = ( Committing | Remove ), { word }, GeneratedWord`, early in a statement: "Untrack the generated files"
fn note(sentence: Sentence<'_>) -> Option<GeneratedNote> {
    let verbs = sentence.statement().places(Committing | Remove).take_while(|(before, _)| before.len() < REACH);
    verbs.filter(|(before, _)| before.tail(1).only(Comma | And)).find_map(|(before, input)| {
        let (rest, (verb, _)) =
            (Committing | Remove, soon(4, Mark | Preposition, token_if(is_generated))).parse(input).ok()?;
        let is_asserted = verb.stance.is_asserted() && !before.has(Negation) && !input.has(Ignore);
        let at = input.before(rest.skip(1)).until(Mark).at();
        is_asserted.then_some(GeneratedNote { removed: verb.is(Remove), accident: false, paths: Vec::new(), at })
    })
}

/// The file or folder that a word spells.
fn path<'a>(word: &Token<'a>) -> Option<&'a str> {
    let is_path = |path: &&str| {
        let is_folder = path.ends_with('/') || path.contains('/') && (word.is(Code) || path.starts_with('.'));
        names_a_file(path) || is_folder || word.is(GeneratedWord) && !word.is(Plain)
    };
    in_repository(word.text).filter(is_path).filter(|_| !word.is(Ignore))
}

fn is_file(word: &Token<'_>) -> bool {
    word.is(FileNoun | PathNoun | GeneratedWord | ProgramWord | ArchiveWord) || path(word).is_some()
}

/// The noun at the head of the phrase that these words begin with: "files" in "old cache files from the build".
fn head_noun<'a>(words: Words<'a>) -> Option<&'a Token<'a>> {
    let ends = Mark | Preposition | And | Relative | Conjunction | Be | Accident | SlippedIn | Past;
    let phrase = words.past(Determiner | It | Author).until(ends);
    match phrase.0 {
        [.., noun, name] if is_file(noun) && name.is(Code) => Some(noun),
        words => words.last(),
    }
}

/// `entered = Committed | ( Committing | Add | Leave ) Past`: "checked in", "included", "left"
fn entered(input: Words<'_>) -> Parsed<'_, &Token<'_>> {
    Committed.or(both(Committing | Add | Leave, Past)).parse(input)
}

/// Whether the words at an `Accident` say that a file got into the repository.
///
/// ```text
/// confession = Accident, entered, thing                   "accidentally committed scratch.kt"
///            | thing, { word }, Accident, entered         "cache files that should not be committed"
///            | thing, { word }, entered, Accident         "files added by mistake"
///            | thing, { word }, SlippedIn                 "a log that crept in"
///            | Remove, { word }, Accident, thing          "remove the stray binary"
/// ```
///
/// After "committed" the thing is a file unless it is a piece of code. After any other verb it must be called one.
fn confesses(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> Option<bool> {
    let cue = &input[0];
    let (after, verb) = match (Accident, opt(Be), entered).parse(input) {
        Ok((after, (.., verb))) => (after, Some(verb)),
        Err(_) if cue.is(SlippedIn) => (Words::default(), Some(cue)),
        Err(_) if !cue.is(Accident) => (input.skip(1), Some(cue).filter(|cue| cue.has_part(Committed | Add))),
        Err(_) if input.starts_as((Accident, any_of!(pause, Preposition | And))) => {
            let mut verbs = before.last_clause().places(Past | Committed);
            (Words::default(), Some(entered(verbs.by_ref().last()?.1).ok()?.1))
        }
        Err(_) => match (Accident, opt(Committing), opt(Of)).parse(input).ok()? {
            // "Didn't mean to add this", unlike "the accidental commit of a.log".
            (after, (_, verb, None)) if cue.is(Negation) => (after, verb),
            (after, _) => (after, None),
        },
    };
    let earlier = before.tail(REACH).since(Semicolon | Colon | Conjunction | Remove);
    let thing = head_noun(after).or_else(|| verb.and_then(|_| head_noun(earlier.past(Mark))));
    let is_code = |noun: &Token<'_>| {
        noun.is(CodePart | Detail | KindNoun | ChangeNoun | Modify) && !noun.is(Documentation | NameQualifier)
    };
    let subject = sentence.text.subject();
    let is_committed = verb.is_some_and(|verb| verb.has_part(Committed));
    // "Logs should not be committed" may only take care, and so may "keeps it from being accidentally committed".
    let is_rule = cue.is(Modal | Negation) && !input.before(after).has(Perfect);
    let is_feared = before.ends_as((but(Be, Was | Perfect), some(1, Filler)));
    let of_a_file = match thing {
        Some(noun) if is_file(noun) => true,
        Some(noun) if is_code(noun) => false,
        // "Remove a.tf", and in the body "This was added by mistake."
        None if !is_committed => verb.is_some() && subject.holds((Remove, soon(2, Preposition, token_if(is_file)))),
        // "Metrics should not be tracked."
        _ => is_committed && (!is_rule || subject.iter().chain(earlier.iter()).any(is_file)),
    };
    let is_told = if verb.is_none() {
        before.tail(REACH).since(OpenParen | Semicolon).has(Remove)
            || after.starts_as(soon(4, Mark, both(Remove, Past)))
    } else {
        !(is_rule || cue.is(SlippedIn)) || sentence.text.has(Remove)
    };
    Some(of_a_file && is_told && (!is_feared || cue.is(Negation)))
}

/// The paths among some words, less the places that things are in or are taken from.
fn paths(words: Words<'_>) -> Vec<String> {
    let named = words.places(Dotted | Joined | Code | BareFileName).filter_map(|(before, input)| {
        let is_called_a_file = input.starts(Code) && before.last().is_some_and(|noun| noun.is(Plain) && is_file(noun));
        let path = path(&input[0]).or(is_called_a_file.then_some(input[0].text))?;
        (!before.ends_as((but(Preposition, Of), opt(Determiner)))).then(|| path.trim_end_matches('/').to_owned())
    });
    named.collect()
}

fn confession(sentence: Sentence<'_>) -> Option<GeneratedNote> {
    let any = Accident | SlippedIn;
    let is_cue = |word: &Token<'_>| word.has_part(any) && !word.is(Code | Quoted) && word.stance.happened();
    let mut cues = sentence.words.places(any | Joined).filter(|(before, input)| is_cue(&input[0]) && !before.ends(any));
    cues.find(|(before, input)| confesses(sentence, *before, *input) == Some(true))?;
    let (own, subject) = (paths(sentence.words), sentence.text.subject());
    // "Drop .vite", and in the body "These should not be committed."
    let paths =
        if own.is_empty() && !sentence.has(Remove) { paths(subject.skip(subject.until(Remove).len())) } else { own };
    Some(GeneratedNote { removed: true, accident: true, paths, at: sentence.statement().short_of(Stop).at() })
}

pub fn parse(text: &Text<'_>) -> Vec<GeneratedNote> {
    let sentences = text.prose_with(Committing | Remove | Accident | SlippedIn);
    sentences.filter_map(|sentence| confession(sentence).or_else(|| note(sentence))).collect()
}
