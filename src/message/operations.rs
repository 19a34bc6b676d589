//! What an auditor wants to know although it is no fault: applies, destroys, targeted and deferred applies, changes
//! made out of band, `[ci skip]` and stated exclusions.

mod action;
mod by_hand;
mod deferral;
mod destroy;
mod runs;

use nom::Parser;

use super::lexicon::Sense::*;
use super::lexicon::Senses;
use super::stance::excludes;
use super::text::{Block, Sentence, Text};
use super::token::Token;
use super::words::{Parsed, Words, both, token_if};
use crate::model::{At, Operation, OperationKind};

/// Characters of the sentence that an operation quotes.
const QUOTED: usize = 390;
/// The entries of a list that are quoted with the sentence that introduces them.
const QUOTED_ENTRIES: usize = 12;

pub fn parse(text: &Text<'_>) -> Vec<Operation> {
    let skips = text.with(CiSkip).flat_map(|sentence| sentence.words.places(OpenBracket));
    let mut skip = skips.filter_map(|(_, input)| (OpenBracket, CiSkip, CloseBracket).parse(input).ok());
    let skip = skip.next().map(|(_, (open, _, close))| open.to(close));
    let may_defer = text.has(Deploying | RolloutLabel) && !deferral::needs_no_apply(text);
    let has_result = || text.with(Destroy).any(|sentence| sentence.words.holds(both(Destroy, Past)));
    let plans_ran = text.has(Destroy) && !has_result() && text.with(Applying).any(runs::is_apply);
    // A quotation may hold only one end of a piece of Markdown, so it keeps none.
    let quoted = |kind, at| Operation { kind, text: text.quote(at, QUOTED).replace('`', "").replace("**", ""), at };
    let mut operations = Vec::new();
    for sentence in text.sentences() {
        let is_deferred = may_defer && deferral::is_stated(sentence);
        // What a deferral goes on to say is what is still to be done.
        let may_be_done = !deferral::is_instruction(sentence);
        let by_hand = may_be_done && by_hand::is_stated(sentence);
        let kinds = [
            (OperationKind::Applied, may_be_done && !by_hand && !is_deferred && runs::is_apply(sentence)),
            (OperationKind::Destroy, may_be_done && destroy::is_stated(sentence, by_hand, plans_ran)),
            (OperationKind::Targeted, may_be_done && runs::is_targeted(sentence)),
            (OperationKind::OutOfBand, by_hand),
            (OperationKind::Deferred, is_deferred),
            (OperationKind::Exclusion, text.has(ExclusionLabel) && is_exclusion(sentence)),
        ];
        let at = sentence.words.at();
        let stated = kinds.into_iter().filter(|(_, holds)| *holds);
        operations.extend(stated.map(|(kind, _)| quoted(kind, with_list(sentence))));
        let skip = skip.filter(|place| at.range().contains(&place.range().start));
        operations.extend(skip.map(|at| quoted(OperationKind::CiSkip, at)));
    }
    operations
}

/// The place of a sentence, with the list that it introduces if it ends in a colon.
fn with_list(sentence: Sentence<'_>) -> At {
    let at = sentence.words.at();
    let is_under = |entry: &Sentence<'_>| entry.labels().any(|label| label.words.at() == at);
    let entries = sentence.later().take(if sentence.words.ends(Colon) { QUOTED_ENTRIES } else { 0 });
    entries.take_while(is_under).last().map_or(at, |last| sentence.through(last).at())
}

/// For each of the first words of a sentence that have a sense: the tokens before it, and those from it on.
fn places<'a>(sentence: Sentence<'a>, any: impl Into<Senses>) -> impl Iterator<Item = (Words<'a>, Words<'a>)> {
    /// More than a sentence that anyone writes has. The bound keeps one without end linear.
    const MOST: usize = 64;
    let any = any.into();
    (if sentence.has(any) { sentence.words } else { Words::default() }).places(any).take(MOST)
}

/// `program`: Terraform, or a wrapper of it.
fn program(input: Words<'_>) -> Parsed<'_, &Token<'_>> {
    token_if(Token::is_terraform)(input)
}

/// `exclusion = ExclusionLabel, ":", { word }`, on one line or as a label with its list.
fn is_exclusion(sentence: Sentence<'_>) -> bool {
    let label = sentence.words.head(8).until(Colon);
    let inline = sentence.words.skip(label.len()).starts(Colon) && label.len() + 1 < sentence.words.len();
    let above = sentence.lead().or(sentence.section().filter(|_| sentence.block == Block::Paragraph));
    let is_footer = sentence.words.starts(LineOpener)
        || sentence.words[0].is(Joined) && sentence.words.skip(1).starts(Colon) && sentence.block == Block::Paragraph;
    let listed =
        above.is_some_and(|above| above.block != Block::Subject && above.words.len() <= 12 && excludes(above.words));
    sentence.block != Block::Verbatim && (inline && excludes(label) || sentence.opens && listed && !is_footer)
}
