//! Runs that took place: applies, and runs narrowed to some resources.

use super::action::is_habit;
use super::{places, program};
use crate::message::lexicon::Sense::*;
use crate::message::text::Sentence;
use crate::message::token::Token;
use crate::message::words::{REACH, Words, any_of, both, but, pause, some, soon};

/// ```text
/// applied = Finished, { word }, program, Applying | program, Applying, Finished     "`terraform apply` ran clean"
///         | Applying Past, { word }, With, program                                  "applied with tofu"
///         | start, Applying Past, ( pause | { word }, ( Environment | Finished ) )  "Applied to production"
/// ```
///
/// Much else is applied in a message, such as a fix or a label, so the words must show that it is the change itself.
pub(super) fn is_apply(sentence: Sentence<'_>) -> bool {
    let applied = |(before, input): (Words<'_>, Words<'_>)| {
        let (clause, after) = (before.last_clause(), input.skip(1).head(REACH).until(Comma | Semicolon | Conjunction));
        if !input[0].is(Past) {
            return before.ends_as(program) && (clause.starts(Finished) || after.starts_as(soon(2, Stop, Finished)));
        }
        let opens = clause.only(Filler | Environment | OtherChange | All | Author | And | Planning);
        let the_change = any_of!(
            (some(2, Filler), pause),
            soon(3, Stop, but(Environment | OtherChange | Finished, Pending)),
            (some(1, Determiner), ChangeNoun, soon(REACH, Stop, Pending)),
        );
        !is_habit(clause) && (after.holds((With, soon(1, Stop, program))) || opens && after.starts_as(the_change))
    };
    places(sentence, Applying).filter(|(_, input)| input[0].stance.happened()).any(applied)
}

fn is_target_flag(token: &Token<'_>) -> bool {
    token.text.starts_with('-') && token.text.trim_start_matches('-').split('=').next() == Some("target")
}

/// ```text
/// targeted = ( Applying | Destroy ), { word }, "-target"      "`apply -target=module.db`"
///          | Targeted, { word }, ( Applying | Destroy )       "a targeted apply"
///          | Applying Past, { word }, Targeted                "applied (targeted)"
/// ```
///
/// A plan with a target changes nothing.
pub(super) fn is_targeted(sentence: Sentence<'_>) -> bool {
    let targeted = |(before, input): (Words<'_>, Words<'_>)| {
        let earlier = before.tail(REACH).since(Planning);
        if input[0].is(Targeted) {
            let is_of_old = before.ends(Determiner) && !before.ends(Article);
            let run = (Targeted, soon(2, Mark | Planning, Applying | Destroy));
            return !is_of_old && (input.starts_as(run) || earlier.holds(both(Applying, Past)));
        }
        // A pasted command can go on in the next line.
        let goes_on = || {
            before.is_empty()
                && sentence.earlier().take(3).any(|line| line.words.holds((program, soon(3, Stop, Applying))))
        };
        is_target_flag(&input[0]) && (earlier.has(Applying | Destroy) || goes_on())
    };
    sentence.text.has(Applying | Destroy)
        && places(sentence, Targeted | Joined).filter(|(_, input)| input[0].stance.happened()).any(targeted)
}
