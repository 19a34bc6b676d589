//! Things that held data or served traffic and are gone, by a run of Terraform's or otherwise.

use super::by_hand::command;
use super::deed::{Deed, deeds, is_habit};
use super::runs::is_program;
use super::{REACH, clause_before, places};
use crate::message::lexicon::Sense::*;
use crate::message::text::{Block, Sentence};
use crate::message::token::Token;
use crate::message::words::Words;

/// `by_hand` says whether the sentence tells of a change by hand. What a plan would destroy is destroyed only if
/// `plans_ran`: the message tells of an apply, and gives no counts for it.
pub(super) fn is_stated(sentence: Sentence<'_>, by_hand: bool, plans_ran: bool) -> bool {
    let mut named = places(sentence, Destroy | DestroyRun).filter(|(_, input)| input[0].stance.happened());
    let by_hand = || by_hand || sentence.labels().any(|label| label.has(OutOfBand));
    named.any(|(before, input)| is_named(sentence, before, input, plans_ran))
        || sentence.has(Asset)
            && (command(sentence).is_some_and(|rest| rest.starts(ClusterDelete) && rest.head(4).has(Asset))
                || deeds(sentence).any(|deed| deed.verb.is(LiveRemoval) && is_loss(deed, by_hand())))
}

/// "3 destroyed", "the VM was destroyed", "`terraform destroy` ran".
fn is_named(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>, plans_ran: bool) -> bool {
    let (word, clause) = (&input[0], clause_before(before));
    let count = clause.tail(2).iter().rev().find_map(Token::number);
    let count = count.or_else(|| input.skip(1).past(Colon).first().and_then(Token::number));
    if count == Some(0) || clause.ends(To) {
        return plans_ran && count > Some(0);
    }
    if word.is(Destroy) && word.is(Past) {
        let is_adjective = clause.last().is_some_and(|last| last.is(Determiner) || last.text.ends_with("'s"));
        // Where something else did it, as a restart destroys work, the object must be a part of the system.
        let object = input.skip(1).head(6).until(Mark | Preposition);
        let is_active = !clause.is_empty() && !clause.tail(3).has(Was | Be) && object.starts(Determiner);
        let is_of_system =
            !is_active || object.has(Asset | Resource | Digit | Numeral) || clause.has(Applying | Terraform);
        return !is_adjective && !is_habit(clause) && is_of_system;
    }
    if word.is(DestroyRun) || before.last().is_some_and(is_program) {
        let has_run = before.tail(4).has(RunOutcome) || input.skip(1).head(6).has(Past | RunOutcome);
        return !input.head(2).has(Gerund) && (has_run || sentence.words.past(Prompt).first().is_some_and(is_program));
    }
    let of_an_apply = before.tail(REACH).since(Planning).has(Applying) && !word.is(Third | Gerund);
    let is_announced =
        sentence.block == Block::Subject && sentence.opens_with(input) && input.head(4).has(Asset | Resource);
    count.is_some() && (of_an_apply || plans_ran) || is_announced
}

/// "The claim was deleted", "purged 6 volumes", "the apply removed the bucket".
fn is_loss(deed: Deed<'_>, by_hand: bool) -> bool {
    let (auxiliaries, name) = (Was | Be | Filler | Environment | Wholly, Digit | Code | Dotted | LiveObject);
    let (subject, object) = (deed.subject.short_of(auxiliaries), deed.object());
    let is_passive =
        deed.subject.tail(2).has(Was | Be) || deed.verb.is(Clearing) && deed.after.past(Particle).at_pause();
    let is_the_object =
        |things| object.has(things) && !object.ends(CodeThing) && !object.since(things).short_of(Stray).has(Past);
    // The subject can end in a list of what it is: "its resources (namespace, volumes) were torn down".
    let listed = deed.earlier.short_of(auxiliaries);
    let is_listed = listed.ends(CloseParen) && listed.since(OpenParen).has(Asset) && deed.object().is_empty();
    (subject.short_of(name).ends(Asset) || is_listed) && (is_passive || by_hand)
        || (by_hand || subject.ends(Applying | Terraform)) && is_the_object(Asset)
        || deed.verb.is(Clearing) && is_the_object(StoredAsset)
}
