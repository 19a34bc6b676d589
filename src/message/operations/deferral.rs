//! Applies that are still to come.

use super::runs::is_program;
use super::{REACH, clause_before};
use crate::message::lexicon::Sense::*;
use crate::message::lexicon::senses;
use crate::message::text::{Block, Sentence, Text};
use crate::message::words::Words;

/// Whether the message says that there is nothing to apply: "no apply needed".
pub(super) fn needs_no_apply(text: &Text<'_>) -> bool {
    let denies = |(before, input): (Words<'_>, Words<'_>)| {
        let after = input.skip(1).past(Be);
        before.tail(2).has(No) && !input[0].is(Past) && (after.starts(CalledFor) || after.starts(Dash))
    };
    text.with(No).any(|sentence| sentence.words.places(Applying).any(denies))
}

/// Whether a sentence stands among the steps for rolling the change out.
pub(super) fn is_instruction(sentence: Sentence<'_>) -> bool {
    sentence.text.has(RolloutLabel) && sentence.labels().chain([sentence]).any(is_rollout_label)
}

/// "Apply order:", "## After merge". With a past tense, it tells what was done.
fn is_rollout_label(sentence: Sentence<'_>) -> bool {
    let label = sentence.words.head(9).until(Colon);
    let is_label = sentence.block == Block::Heading || sentence.words.skip(label.len()).starts(Colon);
    let is_named = label.starts(RolloutLabel)
        || label.places(RolloutLabel).any(|(_, name)| !name.starts(To) && !name[0].continues);
    sentence.block != Block::Subject && is_label && is_named && !label.has(Past)
}

pub(super) fn is_stated(sentence: Sentence<'_>) -> bool {
    if sentence.stance.elsewhere {
        return false;
    }
    let commands_an_apply = || sentence.words.places(Applying).any(|(before, _)| before.last().is_some_and(is_program));
    if is_instruction(sentence)
        && (commands_an_apply() || is_rollout_label(sentence) && sentence.words.head(3).has(Deploying))
    {
        return true;
    }
    let tells = |(before, input): (Words<'_>, Words<'_>)| {
        is_not_done(before, input)
            || input[0].is(Deploying) && (is_awaited(before, input) || is_next(before, input) || is_held(before, input))
    };
    sentence.block != Block::Verbatim
        && sentence.has(Deploying | PlainNot)
        && sentence.words.places(Deploying | Joined).any(tells)
}

/// "Not applied", "this has not been deployed yet". Where something else is not applied, as a label is to a pod, that
/// is the subject of the clause.
fn is_not_done(before: Words<'_>, input: Words<'_>) -> bool {
    let word = &input[0];
    let verb = if word.is(Joined) { senses(word.text.rsplit('-').next().unwrap_or_default()) } else { word.senses };
    let denial = before.tail(REACH).short_of(Be | Yet | Filler);
    if !(verb.has(Deploying) && verb.has(Past) && denial.ends(PlainNot)) {
        return false;
    }
    let subject = clause_before(denial.head(denial.len() - 1));
    let has_yet = before.tail(3).has(Yet) || input.head(4).has(Yet);
    let is_the_change =
        subject.only(This | It | ChangeNoun | Stack | Be | Article | Filler | And) && verb.has(Applying);
    !subject.has(Was) && (has_yet || is_the_change)
}

/// "Apply pending", "needs a manual apply", "must be applied by an operator".
fn is_awaited(before: Words<'_>, input: Words<'_>) -> bool {
    let (word, after) = (&input[0], input.skip(1).head(REACH).past(Be | Filler));
    let is_followed = after.starts(PutOff | CalledFor) && {
        let rest = after.past(PutOff | CalledFor);
        rest.at_pause() || rest.starts(Preposition) || after.starts(PutOff) && rest.starts(Condition)
    };
    let awaiting = before.tail(REACH).short_of(ApplyAdjective);
    let rest = input.skip(1);
    let is_preceded = awaiting.ends(Awaiting)
        && (rest.at_pause()
            || rest.starts(Preposition | ByHand | PutOff | Condition | All) && !rest.starts(Toward)
            || !word.is(Past) && rest.starts(To));
    word.is(Applying)
        && !word.is(Third | Gerund)
        && !word.stance.negated
        && !input.skip(1).starts(Was)
        && (is_followed && (!word.is(Past) || before.ends(Be)) || is_preceded)
}

/// "Takes effect on the next apply", "reaches the nodes only after the stack is applied".
fn is_next(before: Words<'_>, input: Words<'_>) -> bool {
    let near = before.tail(5);
    let gap = near.since(Upcoming);
    let lead = before.head(before.len() - gap.len()).tail(REACH).short_of(Upcoming | Article | On | With);
    let effect = lead.tail(4).since(Mark | Conjunction);
    // "Would be reverted on the next apply" tells of a fault, and not of this change.
    let takes_effect =
        effect.has(TakingEffect) && !effect.since(TakingEffect).has(Past) || input[0].is(Applying) && lead.ends(For);
    gap.len() < near.len() && !gap.has(Mark) && takes_effect && !input[0].stance.negated
}

/// "Do not apply this until the image is built".
fn is_held(before: Words<'_>, input: Words<'_>) -> bool {
    let object = input.skip(1).past(Determiner | ChangeNoun | Stack | It);
    let is_advice = before.tail(2).has(Do) && before.ends(Negation) && clause_before(before).len() <= 2;
    is_advice && object.starts(Condition | Before | Yet)
}
