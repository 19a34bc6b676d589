//! How far a message lets a reader expect that files go.

use super::Document;
use super::lexicon::Sense::*;
use super::words::Words;

/// What a message says that bears on deleted files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Losses {
    /// The subject is about a removal, a move or a reorganization.
    Announced,
    /// The body removes something, which may or may not be files.
    Hinted,
    /// It says nothing of the kind, or says it in another language.
    Unspoken,
}

/// So many prepositions and articles make a paragraph of English.
const PARAGRAPH: usize = 8;

impl Document<'_> {
    pub fn losses(&self) -> Losses {
        let tells_of = |words: Words<'_>, senses| {
            let is_told = words.iter().any(|word| word.is(senses) && word.stance.is_asserted());
            // In a list of edits, a detail may be the object of another verb.
            is_told && (!words.has(Detail) || words.has(FileNoun | Comma))
        };
        let subject = self.text.subject();
        if tells_of(subject, TakesAway | Reorganize) || self.facts.subject.breaking {
            Losses::Announced
        } else if self.text.with(TakesAway).any(|sentence| tells_of(sentence.words, TakesAway.into())) {
            Losses::Hinted
        } else {
            Losses::Unspoken
        }
    }

    /// Whether the subject adds or fixes something, or removes a detail.
    pub fn promises_work(&self) -> bool {
        let subject = self.text.subject();
        subject.has(Add | Fix)
            || subject.has(Remove) && subject.has(Detail)
            || self.facts.subject.kind.as_deref() == Some("feat")
    }

    /// Whether the message has a paragraph of English.
    pub fn explains_at_length(&self) -> bool {
        self.text.words().iter().filter(|word| word.is(Preposition | Article)).count() >= PARAGRAPH
    }
}
