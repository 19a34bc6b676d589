//! Changes that a person made to a running system, past the code. Each is an action with words that tell how or where it
//! was done, or else the command itself.

use nom::Parser;
use nom::combinator::{not, opt, peek};

use super::action::{PastAction, actions, is_habit};
use super::{places, program};
use crate::message::lexicon::Sense::*;
use crate::message::lexicon::senses;
use crate::message::text::{Block, Sentence};
use crate::message::token::Token;
use crate::message::words::{Parsed, REACH, Words, any_of, both, but, pause, some, soon, token_if};

pub(super) fn is_stated(sentence: Sentence<'_>) -> bool {
    let in_prose = || {
        places(sentence, ByHand).any(|(before, input)| manually(sentence, before, input))
            || places(sentence, OutOfBand).any(|(before, input)| out_of_band(sentence, before, input))
            || places(sentence, Joined).any(|(before, input)| is_handmade(&input[0]) && !is_habit(before))
            || places(sentence, Through).any(|(before, input)| by_command(before, input))
            || actions(sentence).any(|action| is_live(sentence, action))
    };
    sentence.block != Block::Verbatim && in_prose()
        || places(sentence, StateSurgery).any(|(_, input)| is_done(&input[0]))
        || command(sentence).is_some()
}

/// A command that was pasted to show a test changes nothing that lasts.
fn is_done(token: &Token<'_>) -> bool {
    token.stance.happened() && !(token.stance.trial && token.stance.quoted)
}

/// `manually = ByHand, participle | action, ByHand`: "manually migrated", "pushed the key by hand"
///
/// Much else is done by hand, such as editing a file or starting an apply, so the verb or else the sentence must speak
/// of a running system.
fn manually(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> bool {
    let clause = before.tail(REACH).since(Comma | Semicolon | Colon | Dash | Conjunction);
    let verb = match (ByHand, Past | Operated).parse(input) {
        Ok((_, (_, verb))) => (!is_habit(before)).then_some(verb.senses),
        Err(_) => PastAction::last_in(clause).map(|action| action.verb.senses),
    };
    let of_a_system = sentence.has(SystemPart | Machine | Live | Console | ClusterTool | SecretStore | Stray);
    verb.filter(|verb| !verb.has(Inspected) && input[0].stance.happened()).is_some_and(|verb| {
        match verb.has(Operated) {
            true if verb.has(Applying | Finished) => !sentence.words.holds((program, Applying)),
            true => of_a_system || !clause.has(CodePart | Dotted),
            false => of_a_system,
        }
    })
}

/// ```text
/// out-of-band = ( start | "(" | ";" ), OutOfBand      "Out-of-band changes:", "State imports (out-of-band)"
///             | Determiner, OutOfBand - Remove        "replaces the live patch"
///             | action, OutOfBand                     "updated outside Terraform"
/// ```
fn out_of_band(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> bool {
    // In "an out-of-band request" it says what kind of thing something is.
    let describes = input.starts_as((OutOfBand, but(Plain, HandTool | ChangeNoun | Preposition | And | Be | Past)));
    let is_adjective = describes && before.ends(Article | Preposition | Slash);
    let is_remark = sentence.opens_with(input) || before.ends(OpenParen | Semicolon);
    let is_noun = !describes && before.ends_as((Determiner, opt(Plain))) && !before.ends_as((Remove, some(2, Plain)));
    let is_to_come = sentence.words.head(3).has(PlanLabel) && !sentence.has(Operated);
    let is_told = is_remark || !is_adjective && (is_noun || actions(sentence).next().is_some());
    is_told && !is_to_come && input[0].stance.happened() && !input[0].continues
}

/// `handmade = ( HandTool | ByHand | Live ), "-", ( HostWork | Add | Modify ) Past`: "hand-created", "kubectl-applied"
fn is_handmade(token: &Token<'_>) -> bool {
    let parts = token.text.split_once('-').filter(|_| token.is(Plain) && token.stance.happened());
    parts.is_some_and(|(how, verb)| {
        senses(how).has(HandTool | ByHand | Live) && senses(verb).has(Past) && senses(verb).has(HostWork | Add | Modify)
    })
}

/// `tool = ClusterTool HandTool, ( pause | ClusterCommand )`: "kubectl", "kubectl patch", and no dry run
fn tool(input: Words<'_>) -> Parsed<'_, ()> {
    (both(ClusterTool, HandTool), not(dry_run), any_of!(pause, ClusterCommand)).map(drop).parse(input)
}

fn dry_run(input: Words<'_>) -> Parsed<'_, &Token<'_>> {
    soon(REACH, Stop, token_if(|word| word.text.starts_with("--dry-run")))(input)
}

/// `by-command = action, Through, [ word ], tool`: "swapped back via kubectl set image". Any verb will do.
fn by_command(before: Words<'_>, input: Words<'_>) -> bool {
    let action = || PastAction::last_in(before.tail(REACH).since(Comma | Semicolon | Conjunction));
    input.starts_as((Through, soon(1, Mark, tool))) && action().is_some_and(|action| !action.verb.is(Inspected))
}

/// Whether the words around an action put it in a running system. A person's tool does, and a pipeline does not.
///
/// "rotated via the admin API", "raised in the console", "patched (kubectl edit)", "restarted it (not in Terraform)"
fn is_live(sentence: Sentence<'_>, action: PastAction<'_>) -> bool {
    let means = OpenParen | With | By;
    let by_tool = action.has_phrase(Through, HandTool)
        || action.has_phrase(In | Origin, Console)
        || action.predicate.holds((means, tool));
    let by_pipeline = action.predicate.holds((means, soon(1, Stop, any_of!(Pipeline, program))));
    let is_unmanaged =
        sentence.has(Unmanaged) && action.verb.is(HostWork) || sentence.has(Session) && action.verb.is(Cleared | Loss);
    by_tool || !by_pipeline && (is_placed(action) || clears_leftovers(action) || recovers(action) || is_unmanaged)
}

/// Whether the action names a running system as its place.
fn is_placed(action: PastAction<'_>) -> bool {
    let PastAction { subject, verb, predicate, .. } = action;
    // "Applied live", unlike "added live widgets".
    let goes_on = any_of!(not(Plain), Preposition | And | Environment | Filler | OtherChange);
    let live = predicate.starts_as((opt(It), but(Live, Gerund), goes_on));
    // "Added to the running pod", unlike "is already attached to the running pod".
    let in_running = predicate.holds((On | In | Toward, opt(Article), Live))
        && !subject.ends_as((but(Be, Was | Perfect), some(2, OtherChange)));
    // "Stopped on the host", unlike "ran into trouble with a node".
    let at_machine = verb.is(HostWork)
        && (action.has_phrase(On | Origin | Toward, Machine)
            || action.has_phrase(Origin, SystemPart) && verb.is(Cleared))
        && (action.is_the_authors() || action.object().is_empty())
        && !(verb.is(Finished) && predicate.starts(Toward));
    // "Stored it in Vault", unlike "(stored in Vault)".
    let in_store =
        action.has_phrase(In | Toward, SecretStore) || verb.is(Cleared) && action.has_phrase(Origin, SecretStore);
    // "The live policy was patched".
    let of_running = subject.starts_as((opt(Article), Live, soon(REACH, Mark, Was | OtherChange)));
    live || in_running || at_machine || in_store && action.is_the_authors() && !action.object().is_empty() || of_running
}

/// Whether it takes away what no diff can: "purged 6 orphaned volumes", "40 snapshots removed".
fn clears_leftovers(action: PastAction<'_>) -> bool {
    let object = action.object();
    let is_left_over =
        object.has(Stray) && !object.has(CodePart | Dotted | Code) || object.has(Digit) && object.has(Storage);
    action.verb.is(Cleared) && is_left_over && action.is_the_authors()
        || action.verb.is(Cleared | Loss) && action.subject.ends_as((Digit, soon(1, Mark, Storage)))
}

/// `recovery = action, By, HostWork Gerund, { word }, SystemPart`: "recovered by deleting the pod"
fn recovers(action: PastAction<'_>) -> bool {
    action.predicate.holds((By, both(HostWork, Gerund), soon(3, Mark, SystemPart)))
}

/// `command = [ Prompt | Finished ], ClusterTool, [ option, { word } ], ClusterCommand`: `kubectl -n db delete pvc data`
///
/// Gives the words from its verb on.
pub(super) fn command(sentence: Sentence<'_>) -> Option<Words<'_>> {
    let option = token_if(|word| word.text.starts_with('-'));
    let verb = any_of!(peek(ClusterCommand), (option, soon(2, Mark, peek(ClusterCommand))));
    let (rest, (_, tool, ..)) =
        (some(2, Prompt | Finished), but(ClusterTool, Capital), not(dry_run), verb).parse(sentence.words).ok()?;
    // In running prose, a command that opens a sentence is its subject: "kubectl drain needs more rights".
    let is_set_off = match tool.is(Code) {
        true => rest.starts_as((ClusterCommand, Code)),
        false => sentence.pasted || sentence.block == Block::Item || sentence.words.starts(Finished),
    };
    (is_set_off && tool.stance.happened() && !tool.stance.trial).then_some(rest)
}
