//! What the words above a list of files say about its entries.

use nom::Parser;

use super::action;
use crate::message::lexicon::Sense::*;
use crate::message::lexicon::senses;
use crate::message::text::{Block, Sentence};
use crate::message::words::{Words, aside, number};
use crate::model::{FileAction, Form};

/// Tokens in a heading with its remarks.
const LONGEST: usize = 40;
/// In tokens. A colon that comes later in a line ends no heading.
const LONGEST_INLINE: usize = 12;

#[derive(Clone, Copy)]
pub struct Heading {
    /// `None` for "Files:".
    pub action: Option<FileAction>,
    /// Whether it speaks of files, unlike "Added:" or "Changes:".
    pub of_files: bool,
    /// The most that its remarks let an entry claim.
    pub most: Form,
}

/// Whether words hold a negation other than "no longer", which describes a change.
fn denies(words: Words<'_>) -> bool {
    words.has(Negation) && !words.has(NoLonger)
}

/// The most that a list can claim under a heading with this remark in parentheses. Only a count leaves it whole.
fn form_under(remark: Words<'_>) -> Form {
    if remark.has(Elsewhere | Supposition) || denies(remark) {
        Form::Loose
    } else if remark.head(1).only(Digit | Numeral) {
        Form::Listed
    } else {
        Form::Sentence
    }
}

/// `heading = { FileNoun | file-verb | Negation | HeadingFiller | number | aside }, [ ":" ]`, with no other word.
fn heading(words: Words<'_>) -> Option<Heading> {
    if words.len() > LONGEST {
        return None;
    }
    let (mut rest, mut actions, mut most) = (words, Vec::new(), Form::Listed);
    let (mut of_files, mut negated) = (false, false);
    while let Some(word) = rest.first() {
        if let Ok((more, remark)) = aside(rest) {
            (rest, most) = (more, most.min(form_under(remark)));
            continue;
        }
        // "Files removed in this change".
        let is_commit = word.is(ChangeNoun) && words.before(rest).ends(This);
        if word.is(FileNoun) {
            of_files = true;
        } else if word.is(Negation | Alone) && !word.is(Unchanged | No) {
            negated = true;
        } else if word.is(Affected) {
            most = Form::Loose;
        } else if !word.is(HeadingFiller | Mark | Symbol) && !is_commit && word.number().is_none() {
            actions.extend(word.text.split('/').map(|verb| action(senses(verb))).collect::<Option<Vec<_>>>()?);
        }
        rest = rest.skip(1);
    }
    // "New:" answers to "Old:", and "Removes:" tells what a program does.
    if !of_files && words.iter().any(|word| word.is(New) || word.is(Third) && !word.is(Diffstat | Fix | Rename)) {
        return None;
    }
    actions.dedup();
    let action = match actions[..] {
        [] | [FileAction::Changed | FileAction::Untouched] if negated => Some(FileAction::Untouched),
        _ if negated => return None,
        [] => None,
        [only] => Some(only),
        _ => Some(FileAction::Changed),
    };
    // Whatever the reason for leaving files alone, they are said not to change.
    let most = if action == Some(FileAction::Untouched) { Form::Listed } else { most };
    (of_files || action.is_some()).then_some(Heading { action, of_files, most })
}

/// The heading of the list or table that holds a sentence. What introduces a table outranks its columns.
pub fn above(sentence: Sentence<'_>) -> Option<Heading> {
    let lead = sentence.lead().filter(|lead| lead.block != Block::Subject)?;
    let found = match lead.block {
        Block::Columns if !lead.label().is_empty() => heading(lead.label()),
        _ => heading(lead.words),
    }?;
    // "Example output:" or "For the PR as a whole:" may stand before the heading.
    let outer = lead.earlier().next().filter(|outer| outer.block == Block::Paragraph && outer.words.ends(Colon));
    Some(if outer.is_some_and(|outer| outer.has(WiderScope)) { Heading { most: Form::Loose, ..found } } else { found })
}

/// The heading that begins a line, and what follows its colon.
///
/// `inline = heading, ":" | { word }, ( On | In ), number, FileNoun, ":"`
pub fn inline(sentence: Sentence<'_>) -> Option<(Heading, Words<'_>)> {
    let counts_files = |label: Words<'_>| {
        let mut end = (On | In, number, FileNoun);
        sentence.block == Block::Item && end.parse(label.tail(3)).is_ok() && !label.has(Negation)
    };
    let mut colons = sentence.words.places(Colon).filter(|_| sentence.block != Block::Subject);
    colons.find_map(|(label, rest)| {
        let plain = (label.len() < LONGEST_INLINE && !label.has(Colon)).then(|| heading(label)).flatten();
        let counted = counts_files(label).then_some(Heading { action: None, of_files: true, most: Form::Listed });
        Some((plain.or(counted)?, rest.skip(1)))
    })
}
