//! Applies that are still to come.

use nom::combinator::{not, opt};

use super::program;
use crate::message::lexicon::Sense::*;
use crate::message::text::{Block, Sentence, Text};
use crate::message::words::{Words, any_of, both, but, pause, plain_but, some, soon, token_if};

/// `No, [ word ], Applying, [ Be ], ( Needed | "—" )`: "no apply needed"
pub(super) fn needs_no_apply(text: &Text<'_>) -> bool {
    text.with(No).any(|it| it.words.holds((No, soon(1, Mark, but(Applying, Past)), opt(Be), Needed | Dash)))
}

/// Whether a sentence stands among the steps for rolling the change out.
pub(super) fn is_instruction(sentence: Sentence<'_>) -> bool {
    sentence.text.has(RolloutLabel) && sentence.labels().chain([sentence]).any(is_rollout_label)
}

/// "Apply order:", "## After merge". With a past tense, it tells what was done.
fn is_rollout_label(sentence: Sentence<'_>) -> bool {
    let label = sentence.words.head(9).until(Colon);
    let is_label = sentence.block == Block::Heading || sentence.words.skip(label.len()).starts(Colon);
    // "Fixes to deploy the pipeline:" only holds the words.
    let name = token_if(|word| word.is(RolloutLabel) && !word.is(To) && !word.continues);
    let is_named = label.starts(RolloutLabel) || label.holds(name);
    sentence.block != Block::Subject && is_label && is_named && !label.has(Past)
}

pub(super) fn is_stated(sentence: Sentence<'_>) -> bool {
    let is_step = is_instruction(sentence)
        && (sentence.words.holds((program, Applying))
            || is_rollout_label(sentence) && sentence.words.head(3).has(Deploying));
    let tells = |(before, input): (Words<'_>, Words<'_>)| {
        not_done(before, input)
            || input[0].is(Deploying) && (awaited(before, input) || on_next(before, input) || held(before, input))
    };
    let in_prose = || sentence.has(Deploying | Not) && sentence.words.places(Deploying | Joined).any(tells);
    !sentence.stance.elsewhere && (is_step || sentence.block != Block::Verbatim && in_prose())
}

/// `not-done = [ the-change ], Not, { Be | Yet | Filler }, Deploying Past, [ Yet ]`
///
/// "Not applied", "this has not been deployed yet". Something else can be not applied, as a label is to a pod or a
/// suggestion to the code.
fn not_done(before: Words<'_>, input: Words<'_>) -> bool {
    let (verb, denial) = (&input[0], before.short_of(Be | Yet | Filler));
    if !(denial.ends(Not) && verb.has_part(Deploying) && verb.is(Past)) {
        return false;
    }
    let subject = denial.short_of(Not).last_clause();
    let has_yet = before.skip(denial.len()).has(Yet) || subject.ends(Yet) || input.starts_as(soon(3, Stop, Yet));
    let is_the_change = subject.only(This | It | ChangeNoun | Stack | Be | Article | Filler | And)
        && verb.has_part(Applying)
        && !input.starts_as((Deploying, Colon | Dash, soon(4, Mark, Suggestion)));
    !subject.has(Was) && (has_yet || is_the_change)
}

/// ```text
/// awaited = Applying, { Be | Filler }, ( Pending | Needed )      "apply pending", "the apply is deferred to Friday"
///         | ( Pending | Needed ), { word }, Applying             "needs a manual apply"
///         | ( Modal | Intent To ), Be, Applying Past              "must be applied by an operator"
/// ```
fn awaited(before: Words<'_>, input: Words<'_>) -> bool {
    let word = &input[0];
    let state = any_of!((Pending | Needed, any_of!(pause, Preposition)), (Pending, Condition));
    let is_followed = input.starts_as((Applying, not(Was), some(3, Be | Filler), state));
    let adjectives = (plain_but(3, Applying | Preposition | Conjunction | And | Be | Negation), opt(program));
    let is_preceded = before.ends_as((any_of!(but(Pending | Needed, Past), both(Pending, Verb)), adjectives))
        || before.ends_as((any_of!(Modal, both(To, Intent | Pending | Supposition)), Be)) && word.is(Past);
    let ends = any_of!(pause, but(Preposition | ByHand | Pending | Condition | All, Toward));
    let stands_alone = input.starts_as((Applying, ends)) || input.starts_as((but(Applying, Past), To));
    !word.is(Third | Gerund)
        && !word.stance.negated
        && (is_followed && (!word.is(Past) || before.ends(Be)) || is_preceded && stands_alone)
}

/// `on-next = ( TakingEffect, { word } | For ), { On | With | Article }, ( Next | Only, After ), { word }, Deploying`
///
/// "Takes effect on the next apply", "reaches the nodes only after the stack is applied". "Would be reverted on the
/// next apply" describes a fault.
fn on_next(before: Words<'_>, input: Words<'_>) -> bool {
    let when = || (some(2, On | With | Article), any_of!(Next, (Only, After | Condition)), some(4, Plain | Dotted));
    let takes_effect = before.ends_as((TakingEffect, soon(3, Mark | Conjunction | Past, when())));
    (takes_effect || input[0].is(Applying) && before.ends_as((For, when()))) && !input[0].stance.negated
}

/// `held = Do, Negation, Deploying, [ the-change ], ( Condition | Before | Yet )`: "Do not apply this until it is built"
fn held(before: Words<'_>, input: Words<'_>) -> bool {
    let clause = before.last_clause();
    clause.starts(Do)
        && clause.ends(Negation)
        && clause.len() <= 2
        && input.starts_as((Deploying, some(3, Determiner | ChangeNoun | Stack | It), Condition | Before | Yet))
}
