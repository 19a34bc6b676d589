//! Changes that a person made to a running system, past the code. Each is a deed with words that tell how or where it
//! was done, or else the command itself.

use super::deed::{Deed, deeds, is_habit};
use super::runs::is_program;
use super::{REACH, places};
use crate::message::lexicon::Sense::*;
use crate::message::lexicon::senses;
use crate::message::text::{Block, Sentence};
use crate::message::token::Token;
use crate::message::words::Words;

pub(super) fn is_stated(sentence: Sentence<'_>) -> bool {
    let in_prose = || {
        places(sentence, ByHand).any(|(before, input)| is_by_hand(sentence, before, input))
            || places(sentence, OutOfBand).any(|(before, input)| is_out_of_band(sentence, before, input))
            || places(sentence, Joined).any(|(before, input)| is_handmade(&input[0]) && !is_habit(before))
            || places(sentence, Through).any(|(before, input)| is_by_command(before, input))
            || deeds(sentence).any(|deed| is_live(sentence, deed))
    };
    sentence.block != Block::Verbatim && in_prose()
        || places(sentence, StateSurgery).any(|(_, input)| is_done(&input[0]))
        || command(sentence).is_some()
}

/// A command that was pasted to show a test changes nothing that lasts.
fn is_done(token: &Token<'_>) -> bool {
    token.stance.happened() && !(token.stance.trial && token.stance.quoted)
}

/// "Created manually", "manually migrated", "pushed the key by hand". Much else is done by hand, such as editing a
/// file or starting an apply, so the verb or else the sentence must speak of a running system.
fn is_by_hand(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> bool {
    let (after, clause) =
        (input.past(ByHand), before.tail(REACH).since(Comma | Semicolon | Colon | Dash | Conjunction));
    let verb = match after.starts(Past | LiveDeed) {
        true => (after[0].stance.happened() && !is_habit(before)).then(|| &after.0[0]),
        false => clause.places(Past | LiveDeed).last().and_then(|(before, verb)| Some(Deed::at(before, verb)?.verb)),
    };
    let of_a_system =
        sentence.has(Asset | Machine | Running | HandTool | ClusterNoun | SecretStore | Stray | RuntimeThing);
    let is_ordinary_apply = || places(sentence, Applying).any(|(before, _)| before.last().is_some_and(is_program));
    verb.is_some_and(|verb| match verb.is(LiveDeed) {
        _ if verb.is(Inspected) || !input[0].stance.happened() => false,
        true if verb.is(Applying | RunOutcome) => !is_ordinary_apply(),
        true => of_a_system || !clause.has(CodeThing | Dotted),
        false => of_a_system,
    })
}

/// "Updated out-of-band", "Out-of-band changes:", "State imports (out-of-band)", "replaces the live patch".
fn is_out_of_band(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> bool {
    let is_remark = sentence.opens_with(input) || before.ends(OpenParen | Semicolon);
    let is_to_come = sentence.words.head(3).has(PlanLabel) && !sentence.has(LiveDeed);
    // In "an out-of-band request" it says what kind of thing something is.
    let next = input.past(OutOfBand);
    let is_adjective =
        before.ends(Article | Preposition | Slash) && next.starts(Plain) && !next.starts(HandTool | ChangeNoun);
    let is_told = input[0].is(HandWork) && before.tail(2).has(Determiner) && !before.tail(3).has(Remove)
        || !is_adjective && deeds(sentence).next().is_some();
    input[0].stance.happened() && !is_to_come && (is_remark || is_told)
}

/// "Hand-created", "kubectl-applied". What is hand-rolled or hand-written is code.
fn is_handmade(token: &Token<'_>) -> bool {
    let parts = token.text.split_once(['-']).filter(|_| token.is(Plain) && token.stance.happened());
    parts.is_some_and(|(how, verb)| {
        senses(how).has(HandPrefix) && senses(verb).has(LiveDeed) && !senses(verb).has(CodeMaking)
    })
}

/// Whether words begin with a person's tool for a cluster, alone or with a command that changes something.
fn is_command(words: Words<'_>) -> bool {
    let rest = words.skip(1);
    words.starts(ClusterTool)
        && words.starts(HandTool)
        && (rest.at_pause() || rest.starts(ClusterCommand))
        && !is_dry_run(rest)
}

fn is_dry_run(arguments: Words<'_>) -> bool {
    arguments.head(REACH).iter().any(|word| word.text.starts_with("--dry-run"))
}

/// "Swapped back via kubectl set image": after such a command, any verb will do.
fn is_by_command(before: Words<'_>, input: Words<'_>) -> bool {
    let earlier = before.tail(REACH).since(Comma | Semicolon | Conjunction);
    let verb = || earlier.places(Past).last().and_then(|(before, verb)| Deed::at(before, verb));
    let command = input.skip(1).head(3).until(ClusterTool).len();
    command < 2 && is_command(input.skip(1 + command)) && verb().is_some_and(|deed| !deed.verb.is(Inspected))
}

/// Whether the words around a deed put it in a running system. A tool of a person's does, and a pipeline does not.
fn is_live(sentence: Sentence<'_>, deed: Deed<'_>) -> bool {
    let by_tool = deed.names(Through, HandTool)
        || deed.names(Means, HandPage)
        || deed.after.places(OpenParen | With | By).any(|(_, rest)| is_command(rest.skip(1)));
    let mut means = deed.after.places(With | By | OpenParen);
    let by_pipeline = means.any(|(_, rest)| rest.head(3).iter().any(|it| it.is(Pipeline) || is_program(it)));
    let by_remark =
        sentence.has(Unmanaged) && deed.verb.is(HostWork) || sentence.has(AtOneSitting) && deed.verb.is(LiveRemoval);
    by_tool || !by_pipeline && (is_placed(deed) || is_clearance(deed) || is_recovery(deed) || by_remark)
}

/// "Applied live", "added to the running pod", "stopped on the host", "the live policy was patched".
fn is_placed(deed: Deed<'_>) -> bool {
    let Deed { subject, verb, after, .. } = deed;
    let next = after.past(It).past(LiveAdverb);
    // In "added live widgets" it is an adjective.
    let is_adverb = after.past(It).starts(LiveAdverb)
        && (!next.starts(Plain) || next.starts(Preposition | And | Environment | Filler));
    // "The volume is already attached to the running pod" tells how things stand.
    let in_running = !subject.short_of(Environment).ends(Habitual)
        && after.places(On | In | Toward).any(|(_, rest)| rest.skip(1).past(Article).starts(Running));
    let at_machine = deed.names(On | Origin | Toward, Machine) || deed.names(Origin, ClusterNoun);
    let in_store = deed.names(In | Toward, SecretStore) || verb.is(Clearing) && deed.names(Origin, SecretStore);
    is_adverb
        || in_running
        || at_machine
            && verb.is(HostWork)
            && (deed.is_the_authors() || deed.object().is_empty())
            && !(verb.is(RunOutcome) && after.starts(Toward))
        || in_store && verb.is(SecretWork) && deed.is_the_authors() && !deed.object().is_empty()
        || subject.past(Article).starts(Running) && subject.has(Was | Environment)
}

/// "Purged 6 orphaned volumes", "40 snapshots removed": things that no diff can take away.
fn is_clearance(deed: Deed<'_>) -> bool {
    let object = deed.object();
    let is_left_over =
        object.has(Stray) && !object.has(CodeThing | Dotted | Code) || object.has(Digit) && object.has(StoredAsset);
    deed.verb.is(Clearing) && is_left_over && deed.is_the_authors()
        || deed.verb.is(LiveRemoval) && deed.subject.tail(3).has(Digit) && deed.subject.ends(StoredAsset)
}

/// "Recovered by deleting the pod".
fn is_recovery(deed: Deed<'_>) -> bool {
    let is_operation =
        |(_, rest): (Words<'_>, Words<'_>)| rest.skip(1).starts(Operating) && rest.head(6).has(Asset | RuntimeThing);
    deed.after.places(By).any(is_operation)
}

/// The command that a sentence begins with, from its verb on, if that changes a cluster: `kubectl -n db delete pvc data`.
pub(super) fn command(sentence: Sentence<'_>) -> Option<Words<'_>> {
    let words = sentence.words.past(Prompt | RunOutcome);
    let tool = words
        .first()
        .filter(|tool| tool.is(ClusterTool) && !tool.is(Capital) && is_done(tool) && !tool.stance.trial)?;
    let arguments = words.skip(1).head(4).until(Mark);
    let options = arguments.until(ClusterCommand);
    // In running prose, a command that opens a sentence is its subject: "kubectl drain needs more rights".
    let is_set_off = sentence.pasted || sentence.block == Block::Item || sentence.words.starts(RunOutcome);
    let is_whole = words.skip(2 + options.len()).starts(Code);
    let are_options = options.first().is_none_or(|first| first.text.starts_with('-') || first.is(Subcommand));

    let changes = options.len() < arguments.len() && are_options && !is_dry_run(words);
    (changes && if tool.is(Code) { is_whole } else { is_set_off }).then(|| words.skip(1 + options.len()))
}
