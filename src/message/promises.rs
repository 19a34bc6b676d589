//! Statements about the commit as a whole: "docs only", "no code changes".

use nom::Parser;
use nom::combinator::opt;

use super::lexicon::Sense::*;
use super::text::{Block, Sentence, Text};
use super::words::Words;
use crate::model::{Form, Promise, PromiseKind};

/// In sentences. Past them, a promise in the middle of a paragraph may be about one part of the commit.
const SHORT_MESSAGE: usize = 12;

/// `promise = { This | It | Be | Article | ChangeNoun | Only }, NoCodeChange, [ ChangeNoun | Modify | Fix ]`
///
/// "Docs only", "This is a test-only change", "No code changes."
fn promise(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> Option<Promise> {
    let (rest, (first, noun)) = (NoCodeChange, opt(ChangeNoun | Modify | Fix)).parse(input).ok()?;
    let opens_clause = before.last_clause().only(This | It | Be | Article | ChangeNoun | Only);
    if !opens_clause || first.continues || !rest.at_pause() && noun.is_none() || first.is(Quoted) {
        return None;
    }
    let kinds = [(Documentation, PromiseKind::DocsOnly), (Test, PromiseKind::TestsOnly), (No, PromiseKind::NoCode)];
    let kind = kinds.into_iter().find(|it| first.has_part(it.0)).map_or(PromiseKind::CommentsOnly, |(_, kind)| kind);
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

pub fn parse(text: &Text<'_>) -> Vec<Promise> {
    let places =
        text.prose_with(NoCodeChange).flat_map(|it| it.words.places(NoCodeChange).map(move |place| (it, place)));
    places.filter_map(|(sentence, (before, input))| promise(sentence, before, input)).collect()
}
