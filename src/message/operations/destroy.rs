//! Things that held data or served traffic and are gone, by a run of Terraform's or otherwise.

use nom::Parser;
use nom::combinator::opt;

use super::action::{PastAction, actions, is_habit};
use super::by_hand::command;
use super::{places, program};
use crate::message::lexicon::Sense::*;
use crate::message::text::{Block, Sentence};
use crate::message::token::Token;
use crate::message::words::{Parsed, REACH, Words, any_of, aside, number, some, soon};

/// `by_hand` says whether the sentence describes a change by hand. What a plan would destroy is destroyed only if
/// `plans_ran`: the message describes an apply, and gives no counts for it.
pub(super) fn is_stated(sentence: Sentence<'_>, by_hand: bool, plans_ran: bool) -> bool {
    let mut verbs = places(sentence, Destroy).filter(|(_, input)| input[0].stance.happened());
    let by_hand = || by_hand || sentence.labels().any(|label| label.has(OutOfBand));
    verbs.any(|(before, input)| destroys(sentence, before, input, plans_ran))
        || sentence.has(Asset)
            && (command(sentence).is_some_and(|rest| rest.starts_as((Loss, soon(2, Mark, Asset))))
                || actions(sentence).any(|action| action.verb.is(Cleared | Loss) && loses(action, by_hand())))
}

/// ```text
/// destroys = number, [ word ], [ To ], Destroy | Destroy, [ ":" ], number      "3 destroyed", "Apply: 2 destroy"
///          | Destroy Past                                                      "the VM was destroyed"
///          | ( program | ClusterTool ), Destroy, with word that it ran         "`terraform destroy` ran"
///          | Destroy, { word }, ( Asset | Resource ), as the subject           "Destroy the old database"
/// ```
fn destroys(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>, plans_ran: bool) -> bool {
    let (word, clause) = (&input[0], before.last_clause());
    let count = clause.tail(2).iter().rev().find_map(Token::number);
    let count = count.or_else(|| (Destroy, opt(Colon), number).parse(input).ok().map(|(_, (.., count))| count));
    if count == Some(0) || clause.ends(To) {
        return plans_ran && count > Some(0);
    }
    if word.is(Past) {
        let is_adjective = clause.last().is_some_and(|last| last.is(Determiner) || last.text.ends_with("'s"));
        // Where something else did it, as a restart destroys work, the object must be a part of the system.
        let is_active = !clause.is_empty() && !clause.ends_as(auxiliary) && input.starts_as((Destroy, Determiner));
        let is_of_system = input.starts_as((Destroy, soon(5, Mark | Preposition, Asset | Resource | Digit | Numeral)));
        return !is_adjective && !is_habit(clause) && (!is_active || is_of_system || clause.has(Applying | Terraform));
    }
    if before.ends_as(any_of!(program, ClusterTool)) {
        let has_run =
            before.ends_as((Finished, some(4, Plain | Dotted))) || input.starts_as(soon(6, Stop, Past | Finished));
        return !word.is(Gerund) && (has_run || sentence.words.starts_as((opt(Prompt), program)));
    }
    let of_an_apply = before.tail(REACH).since(Planning).has(Applying) && !word.is(Third | Gerund);
    let is_announced = sentence.block == Block::Subject
        && sentence.opens_with(input)
        && input.starts_as((Destroy, soon(2, Mark, Asset | Resource)));
    count.is_some() && (of_an_apply || plans_ran)
        || is_announced
        || before.is_empty() && input.starts_as((Destroy, Finished))
}

/// ```text
/// loses = ( Asset, [ name ] | "(", Asset, …, ")" ), [ Was | Be ], removed      "the claim was deleted"
///       | [ Applying | Terraform ], removed, { word }, Asset                   "the apply removed the bucket"
///       | Cleared, { word }, Storage                                           "purged 6 volumes"
/// ```
fn loses(action: PastAction<'_>, by_hand: bool) -> bool {
    let PastAction { before, subject, verb, predicate } = action;
    let auxiliaries = || some(4, Was | Be | Filler | OtherChange);
    let object = action.object();
    let named = subject.ends_as((Asset, some(3, Digit | Code | Dotted | Thing), auxiliaries()));
    let listed =
        before.ends_as((aside.map_opt(|list| list.has(Asset).then_some(())), auxiliaries())) && object.is_empty();
    let is_passive = subject.ends_as(auxiliary) || verb.is(Cleared) && predicate.at_pause();
    let is_the_object =
        |things| object.has(things) && !object.ends(CodePart) && !object.since(things).short_of(Stray).has(Past);
    (named || listed) && (is_passive || by_hand)
        || (by_hand || subject.ends_as((Applying | Terraform, auxiliaries()))) && is_the_object(Asset)
        || verb.is(Cleared) && is_the_object(Storage)
}

/// What makes the participle after it a passive: "was", "has been fully".
fn auxiliary(input: Words<'_>) -> Parsed<'_, ()> {
    (Was | Be, opt(Plain)).map(drop).parse(input)
}
