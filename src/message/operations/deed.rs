//! A verb in the past tense that can change a running system, with the words around it.

use super::{REACH, clause_before, places};
use crate::message::lexicon::Sense::*;
use crate::message::lexicon::Senses;
use crate::message::stance::Stance;
use crate::message::text::Sentence;
use crate::message::token::Token;
use crate::message::words::Words;

#[derive(Clone, Copy)]
pub(super) struct Deed<'a> {
    /// The last words before it, and those of them that are in its clause.
    pub earlier: Words<'a>,
    pub subject: Words<'a>,
    pub verb: &'a Token<'a>,
    /// What follows and is said of it.
    pub after: Words<'a>,
}

/// The deeds of a sentence whose verbs the lexicon knows.
pub(super) fn deeds<'a>(sentence: Sentence<'a>) -> impl Iterator<Item = Deed<'a>> {
    places(sentence, LiveDeed).filter_map(|(before, input)| Deed::at(before, input))
}

/// Whether a participle after these words tells how things are done, or should be, and not that they were.
pub(super) fn is_habit(before: Words<'_>) -> bool {
    let auxiliaries = before.tail(REACH).short_of(ByHand | Filler);
    let was_so = auxiliaries.tail(3).has(Was);
    auxiliaries.ends(Habitual) && !was_so || auxiliaries.tail(3).has(Awaiting)
}

impl<'a> Deed<'a> {
    /// The deed that `input` begins with, if its verb tells that something was done and is no adjective.
    pub fn at(before: Words<'a>, input: Words<'a>) -> Option<Self> {
        let (verb, earlier) = (&input.0[0], before.tail(REACH).short_of(ByHand));
        // "Set" is spelled alike in the past and in the imperative, by which a message says what its diff does.
        let is_past =
            !verb.is(AlikeInPast) || earlier.short_of(Filler).ends(Was) || input.skip(1).starts(LiveAdverb | ByHand);
        // A negation further back is of something else: "instead of a third try the old one was deleted".
        let stance = Stance { negated: verb.stance.negated && before.tail(4).has(Negation), ..verb.stance };
        let is_adjective = earlier.ends(Article | To) || earlier.ends(Edit) && !earlier.ends(Past);
        let after = input.skip(1).head(REACH).until(Comma | Semicolon | Colon | Dash | Arrow | Conjunction | Relative);
        // What follows another verb is said of that one.
        let own = after.iter().take_while(|token| !token.is(Inspected | Third) || token.is(Plural | Code)).count();
        let is_deed = is_past && stance.happened() && !verb.is(Code) && !is_habit(before) && !is_adjective;
        is_deed.then_some(Self { earlier, subject: clause_before(before), verb, after: after.head(own) })
    }

    pub fn object(&self) -> Words<'a> {
        self.after.past(Particle).head(7).until(Preposition | Mark | LiveAdverb)
    }

    /// Whether the author is the one who did it: nothing else stands before the verb.
    pub fn is_the_authors(&self) -> bool {
        self.subject.since(And).only(Filler | Author)
    }

    /// Whether one of `things` follows one of `links`, as in "via the admin API".
    pub fn names(&self, links: impl Into<Senses>, things: impl Into<Senses>) -> bool {
        let things = things.into();
        self.after
            .places(links)
            .any(|(_, rest)| !rest[0].stance.negated && rest.skip(1).head(4).until(Preposition | Mark).has(things))
    }
}
