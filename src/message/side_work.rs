//! Work that a message claims by its kind and not by a path: "added tests", "updated the README", "updated CI".

use nom::Parser;
use nom::branch::alt;
use nom::combinator::opt;

use super::Document;
use super::lexicon::Sense::*;
use super::voice::{LONGEST_LABEL, credits_another_commit, tells_of_commit};
use super::words::{Parsed, Words, but, some};
use crate::model::At;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SideWork {
    Tests,
    Readme,
    Ci,
}

/// `side-work = Add, { qualifier }, Test | Modify, [ Article ], ( DocumentName | CiWord, [ Pipeline ] )`
fn side_work(input: Words<'_>) -> Parsed<'_, SideWork> {
    alt((
        (Add, some(3, Article | NameQualifier | Further | Roughly), Test).map(|_| SideWork::Tests),
        (Modify, opt(Article), but(DocumentName, LogName)).map(|_| SideWork::Readme),
        (Modify, opt(Article), CiWord, opt(Pipeline | NameQualifier)).map(|_| SideWork::Ci),
    ))
    .parse(input)
}

/// "Add test helpers" and "update the CI, docs and release badges" are about something else.
fn ends_object(rest: Words<'_>) -> bool {
    if rest.starts(Comma) {
        rest.skip(1).starts(Edit | And)
    } else {
        rest.at_pause() || rest.starts(For | With | To | And)
    }
}

impl Document<'_> {
    /// The first place at which the author says that this commit does each kind of such work.
    pub fn side_work(&self) -> Vec<(SideWork, At)> {
        let mut found: Vec<(SideWork, At)> = Vec::new();
        // A long sentence above a list may say that the list is a plan, in any words.
        let sentences = self.text.prose_with(Test | DocumentName | CiWord);
        for sentence in sentences.filter(|it| it.label().len() <= LONGEST_LABEL) {
            for (_, input) in sentence.words.places(Add | Modify) {
                if let Ok((rest, work)) = side_work(input)
                    && ends_object(rest)
                    && found.iter().all(|(known, _)| *known != work)
                    && input.before(rest).iter().all(|word| word.stance.is_asserted() && !word.is(Code))
                    && !input.starts(Undoing)
                    && tells_of_commit(sentence, input)
                    && !credits_another_commit(sentence)
                {
                    found.push((work, input.before(rest).at()));
                }
            }
        }
        found
    }
}
