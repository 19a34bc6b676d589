//! Runs that took place: applies, and runs narrowed to some resources.

use super::{REACH, clause_before, places};
use crate::message::lexicon::Sense::*;
use crate::message::lexicon::senses;
use crate::message::text::Sentence;
use crate::message::token::Token;
use crate::message::words::Words;

/// The program, also as a wrapper's path such as `scripts/tg`.
pub(super) fn is_program(token: &Token<'_>) -> bool {
    token.is(Terraform)
        || token.is(Dotted) && token.text.rsplit_once('/').is_some_and(|(_, name)| senses(name).has(Terraform))
}

/// "Applied to production", "applied with tofu", "`terraform apply` ran clean". Much else is applied in a message, such
/// as a fix or a label, so the words must show that it is the change itself.
pub(super) fn is_apply(sentence: Sentence<'_>) -> bool {
    let tells = |(before, input): (Words<'_>, Words<'_>)| {
        let (clause, after) = (clause_before(before), input.skip(1).head(REACH).until(Comma | Semicolon | Conjunction));
        if !input[0].is(Past) {
            let is_run = before.last().is_some_and(is_program);
            return is_run && (clause.head(1).has(RunOutcome) || after.head(3).has(RunOutcome));
        }
        let stands_alone = clause.only(Filler | Environment | All | Author | And | Planning);
        let by_the_program = after.places(With).any(|(_, means)| means.head(3).iter().any(is_program));
        let is_the_change = after.past(Filler).at_pause()
            || after.head(4).has(Environment | RunOutcome)
            || after.past(Determiner).starts(ChangeNoun) && after.has(PutOff);
        !clause.ends(Habitual) && (by_the_program || stands_alone && is_the_change)
    };
    places(sentence, Applying).filter(|(_, input)| input[0].stance.happened()).any(tells)
}

/// "`apply -target=…`", "a targeted apply". A plan with a target changes nothing.
pub(super) fn is_targeted(sentence: Sentence<'_>) -> bool {
    let is_flag = |token: &Token<'_>| {
        token.text.starts_with('-') && token.text.trim_start_matches('-').split('=').next() == Some("target")
    };
    let tells = |(before, input): (Words<'_>, Words<'_>)| {
        let earlier = before.tail(REACH).since(Planning);
        let follows_a_run = earlier.has(Applying | Destroy);
        if input[0].is(TargetedApply) {
            let is_of_old = before.ends(Determiner) && !before.ends(Article);
            return !is_of_old
                && (input.head(4).until(Mark | Planning).has(Applying | Destroy)
                    || earlier.iter().any(|it| it.is(Applying) && it.is(Past)));
        }
        // A pasted command can go on in the next line.
        let goes_on = || {
            before.is_empty()
                && sentence.earlier().take(3).any(|line| line.has(Applying) && line.words.iter().any(is_program))
        };
        is_flag(&input[0]) && (follows_a_run || goes_on())
    };
    let is_cue = |token: &Token<'_>| token.stance.happened() && (token.is(TargetedApply) || is_flag(token));
    sentence.text.has(Applying | Destroy)
        && places(sentence, TargetedApply | Joined).filter(|(_, input)| is_cue(&input[0])).any(tells)
}
