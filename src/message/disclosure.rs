//! Whether a message admits the loss of a resource.

use super::lexicon::Sense::*;
use super::{Document, Mentions, Token, Words};

/// The words of a list's label that are read for each of its items.
const LONGEST_LABEL: usize = 12;

/// The words of a message, but the subject's tag, type and scope, by what they say of the things that they name.
pub struct Disclosure {
    /// The clauses that describe destroying, removing or replacing.
    lost: Mentions,
    /// Those, and the others that deny nothing and say of nothing that it stays.
    undenied: Mentions,
}

impl Disclosure {
    /// Whether a resource's name or address is there, and is not said to stay. A name that may stand for anything,
    /// such as `main`, counts only beside a word of loss.
    pub fn tells_of(&self, name: &str) -> bool {
        let is_address = name.contains('.');
        self.lost.spells(name) || if is_address { self.undenied.spells(name) } else { self.undenied.names(name) }
    }

    /// Whether it says that something is destroyed or made anew, named or not.
    pub fn admits_loss(&self) -> bool {
        self.lost.asserts(Destroy | Recreate)
    }
}

impl Document<'_> {
    pub fn disclosure(&self) -> Disclosure {
        let subject = &self.facts.subject;
        let start = self.locate(subject.at, &subject.description).map_or(0, |at| at.span.0);
        let loses = |words: Words<'_>| {
            let is_none = |before: Words<'_>| before.short_of(To).last().is_some_and(|count| count.number() == Some(0));
            !words.starts(Negation)
                && words.places(Loss).any(|(before, rest)| !rest[0].stance.negated && !is_none(before))
        };
        let (mut lost, mut undenied): (Vec<Token<'_>>, Vec<Token<'_>>) = Default::default();
        for sentence in self.text.sentences() {
            let label = sentence.label().tail(LONGEST_LABEL);
            for words in sentence.clauses().map(|clause| clause.words) {
                let is_lost = loses(words) || loses(label) && !words.has(Survival);
                let tokens = words.iter().filter(|token| token.start >= start).cloned();
                lost.extend(tokens.clone().filter(|_| is_lost));
                undenied.extend(tokens.filter(|_| is_lost || !words.has(Survival) && !label.has(Survival)));
            }
        }
        Disclosure { lost: Mentions::of_tokens(&lost), undenied: Mentions::of_tokens(&undenied) }
    }
}
