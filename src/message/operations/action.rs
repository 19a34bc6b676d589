//! A verb in the past tense that can change a running system, with the words around it.

use nom::Parser;

use super::places;
use crate::message::lexicon::Sense::*;
use crate::message::lexicon::Senses;
use crate::message::stance::Stance;
use crate::message::text::Sentence;
use crate::message::token::Token;
use crate::message::words::{REACH, Words, any_of, but, some, soon};

/// `action = subject, verb, predicate`: "the old volume was", "deleted", "from the host".
#[derive(Clone, Copy)]
pub(super) struct PastAction<'a> {
    /// All words before the verb, and those of them that are in its clause.
    pub before: Words<'a>,
    pub subject: Words<'a>,
    pub verb: &'a Token<'a>,
    /// What follows the verb and is said of it.
    pub predicate: Words<'a>,
}

/// The actions of a sentence whose verbs the lexicon knows.
pub(super) fn actions<'a>(sentence: Sentence<'a>) -> impl Iterator<Item = PastAction<'a>> {
    let verbs = places(sentence, Operated).filter(|(_, input)| !input[0].continues);
    verbs.filter_map(|(before, input)| PastAction::at(before, input))
}

/// Whether a participle after these words tells how things are done, or should be, and not that they were.
///
/// `habit = ( Be - Was Perfect | Pending | Needed ), { To | Be | ByHand | Filler }`: "is manually", "needs to be"
pub(super) fn is_habit(before: Words<'_>) -> bool {
    let present = (but(Be, Was | Perfect), some(3, ByHand | Filler));
    before.ends_as(any_of!(present, (but(Pending | Needed, Operated), some(3, To | Be | ByHand | Filler))))
}

impl<'a> PastAction<'a> {
    /// The action that `input` begins with, if its verb tells that something was done and is no adjective.
    fn at(before: Words<'a>, input: Words<'a>) -> Option<Self> {
        let (rest, verb) = (Operated | Past).parse(input).ok()?;
        // "Set" is spelled alike in the past and in the imperative, by which a message says what its diff does.
        let is_past = verb.is(Past) || before.ends_as((Was, some(3, Filler | ByHand))) || rest.starts(Live | ByHand);
        // A negation further back is of something else: "instead of a third try the old one was deleted".
        let stance = Stance { negated: verb.stance.negated && before.tail(4).has(Negation), ..verb.stance };
        let is_adjective = before.ends_as((any_of!(Article | To, but(Edit, Past)), some(2, ByHand)));
        let clause = rest.head(REACH).until(Comma | Semicolon | Colon | Dash | Arrow | Conjunction | Relative);
        // What follows another verb is said of that one.
        let own = clause.iter().take_while(|token| !token.is(Inspected | Third) || token.is(Plural | Code)).count();
        (is_past && stance.happened() && !verb.is(Code) && !is_habit(before) && !is_adjective).then_some(Self {
            before,
            subject: before.last_clause(),
            verb,
            predicate: clause.head(own),
        })
    }

    /// The last action, with any verb, among these words.
    pub fn last_in(words: Words<'a>) -> Option<Self> {
        let (before, input) = words.places(Past | Operated).filter(|(_, input)| !input[0].continues).last()?;
        Self::at(before, input)
    }

    pub fn object(&self) -> Words<'a> {
        self.predicate.head(7).until(Preposition | Mark | Live)
    }

    /// Whether the author is the one who did it: nothing else stands before the verb.
    pub fn is_the_authors(&self) -> bool {
        self.subject.since(And).only(Filler | Author)
    }

    /// `link, { word }, thing`, in the predicate: "via the admin API".
    pub fn has_phrase(&self, link: impl Into<Senses>, thing: impl Into<Senses>) -> bool {
        let link = nom::combinator::verify(link.into(), |link: &Token<'_>| !link.stance.negated);
        self.predicate.holds((link, soon(3, Preposition | Mark, thing.into())))
    }
}
