//! Statements about the commit as a whole: "docs only", "removes the generated files".

use nom::Parser;
use nom::combinator::opt;

use super::lexicon::Sense::*;
use super::lexicon::senses;
use super::text::{Block, Sentence, Text};
use super::token::Token;
use super::words::Words;
use crate::model::path::extension;
use crate::model::{Form, GeneratedNote, Promise, PromiseKind};

/// Sentences. Past them, a promise in the middle of a paragraph may be about one part of the commit.
const SHORT_MESSAGE: usize = 12;

/// `promise = { BeforePromise }, ( DocsOnly | CommentsOnly | TestsOnly | NoCodeChange ), [ PromisedNoun ]`
fn promise(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> Option<Promise> {
    let (rest, (first, noun)) =
        (DocsOnly | CommentsOnly | TestsOnly | NoCodeChange, opt(PromisedNoun)).parse(input).ok()?;
    if !before.last_clause().only(BeforePromise) || !rest.at_pause() && noun.is_none() || first.is(Quoted) {
        return None;
    }
    let kinds = [
        (DocsOnly, PromiseKind::DocsOnly),
        (CommentsOnly, PromiseKind::CommentsOnly),
        (TestsOnly, PromiseKind::TestsOnly),
    ];
    let kind = kinds.into_iter().find(|(sense, _)| first.is(*sense)).map_or(PromiseKind::NoCode, |(_, kind)| kind);
    // In a list, after a label or beside a path, it may speak of one file.
    let of_all = match sentence.block {
        Block::Subject => !before.has(Comma | And) || !before.has(OpenParen | Colon | Dash | Dotted),
        Block::Item if !sentence.has(This) && sentence.words.len() > 3 => false,
        _ => {
            let is_short = sentence.text.sentences().nth(SHORT_MESSAGE - 1).is_none();
            (sentence.opens || is_short && sentence.lead().is_none())
                && !before.has(OpenParen | Colon | Dash | Dotted | Conjunction)
        }
    };
    let firm = of_all && rest.at_pause() && !rest.starts(Colon) && first.stance.is_asserted();
    Some(Promise { kind, form: if firm { Form::Sentence } else { Form::Loose }, at: input.before(rest).at() })
}

pub fn promises(text: &Text<'_>) -> Vec<Promise> {
    let kinds = DocsOnly | CommentsOnly | TestsOnly | NoCodeChange;
    let places =
        text.prose_with(kinds).flat_map(|sentence| sentence.words.places(kinds).map(move |place| (sentence, place)));
    places.filter_map(|(sentence, (before, input))| promise(sentence, before, input)).collect()
}

/// Whether a word calls files generated, or names such a file.
fn is_generated(word: &Token<'_>) -> bool {
    let last_part = || word.text.trim_end_matches('/').rsplit('-').next().unwrap_or_default();
    word.is(GeneratedFiles)
        || word.is(Joined | Dotted)
            && (senses(last_part()).has(GeneratedFiles) || senses(extension(word.text)).has(GeneratedExtension))
}

/// `generated = ( CheckIn | Remove ), { word }, GeneratedFiles`, early in a statement.
fn note(sentence: Sentence<'_>) -> Option<GeneratedNote> {
    let statement = sentence.statement();
    let verbs = statement.places(CheckIn | Remove).take_while(|(before, _)| before.len() < 12);
    verbs.filter(|(before, _)| before.tail(1).only(Comma | And)).find_map(|(before, input)| {
        let object = input.skip(1).head(5).until(Mark | Preposition);
        let last = 1 + object.iter().position(is_generated)?;
        let asserted = input[0].stance.is_asserted() && !before.has(Negation) && !input.has(IgnoreFile);
        asserted.then(|| GeneratedNote { removed: input[0].is(Remove), at: input.head(last + 2).until(Mark).at() })
    })
}

pub fn generated(text: &Text<'_>) -> Vec<GeneratedNote> {
    text.prose_with(CheckIn | Remove).filter_map(note).collect()
}
