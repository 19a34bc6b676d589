//! Statements about imports that name no address: a total, removed blocks, an adoption.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::opt;

use super::{entry, governed, is_statement};
use crate::message::lexicon::Sense::*;
use crate::message::lexicon::senses;
use crate::message::text::{Block, Sentence, Text};
use crate::message::words::{Words, number, some, token_if};
use crate::model::{ImportNote, ImportNoteKind, Subject};

/// `into-state = ( Toward | Origin ), { word }, TerraformState`
fn speaks_of_state(sentence: Sentence<'_>) -> bool {
    sentence.words.places(TerraformState).any(|(before, _)| before.tail(6).has(Toward | Origin))
}

/// `blocks = Importing, [ "{}" ], ImportBlock`; gives what follows.
fn blocks(input: Words<'_>) -> Option<Words<'_>> {
    (Importing, some(2, Symbol), ImportBlock).parse(input).ok().map(|(rest, _)| rest)
}

/// `blocks-removed = Remove, { word }, blocks | blocks, [ Was ], Remove`
fn blocks_removed(before: Words<'_>, input: Words<'_>) -> Option<ImportNote> {
    let rest = blocks(input)?;
    // "Import blocks are removed once they are spent" is a habit.
    let habit = rest.head(3).has(To | Modal) || rest.starts(Be) && !rest.head(2).has(Was | Perfect);
    (before.last_clause().has(Remove) || rest.head(3).has(Remove) && !habit)
        .then(|| ImportNote { kind: ImportNoteKind::BlocksRemoved, at: input.before(rest).at() })
}

/// `total = Importing, [ All | Article ], amount, { word }, [ Resource ] | number, { word }, Resource, { word }, Importing`
fn total(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> Option<ImportNote> {
    let terraform = sentence.text.has(TerraformTopic);
    let amount = alt((Both.map(|_| 2), (some(2, All | Article | Colon), number).map(|(_, number)| number)));
    let adjectives = nom::multi::many_m_n(0, 3, token_if(|token| !token.is(Mark | Resource | Toward | Of | Origin)));
    if let Ok((rest, (_, total, _, noun))) = (Importing, amount, adjectives, opt(Resource)).parse(input)
        && (noun.is_some() || speaks_of_state(sentence))
    {
        return Some(ImportNote { kind: ImportNoteKind::Total { total }, at: input.before(rest).at() });
    }
    let (_, noun) = before.tail(4).places(Resource).last().filter(|_| terraform && input[0].is(Past))?;
    let (first, total) = before.before(noun).tail(3).0.iter().rev().find_map(|token| Some((token, token.number()?)))?;
    Some(ImportNote { kind: ImportNoteKind::Total { total }, at: first.to(&input[0]) })
}

/// `unlisted = Importing, { word }, into-state | blocks | Importing, Existing`
fn unlisted(sentence: Sentence<'_>, input: Words<'_>, subject: &Subject) -> Option<ImportNote> {
    let (object, in_subject) = (input.skip(1), sentence.block == Block::Subject);
    let scoped = [&subject.kind, &subject.scope].into_iter().flatten().any(|part| senses(part).has(TerraformState));
    let adopting = object.head(2).has(Existing) || input[0].is(Adopt) && sentence.has(PlanImport);
    let typed =
        sentence.text.has(TerraformTopic) && object.head(12).iter().any(|it| it.text.contains('_') && !it.is(Dotted));
    let name = (some(2, Article | Existing), token_if(|it| it.is(Joined) && !it.is(Dotted)), Plain).parse(object);
    let name = name.ok().filter(|_| in_subject).map(|(_, (_, name, _))| name.text.to_owned());
    (blocks(input).is_some() || speaks_of_state(sentence) || in_subject && scoped || adopting || typed)
        .then(|| ImportNote { kind: ImportNoteKind::Unlisted { name }, at: input.head(8).until(Mark).at() })
}

pub fn notes(text: &Text<'_>, subject: &Subject) -> Vec<ImportNote> {
    let mut notes = Vec::new();
    for sentence in text.prose_with(Importing).filter(|sentence| entry(*sentence, Importing).is_none()) {
        for (before, input) in sentence.words.places(Importing).filter(|(before, input)| is_statement(*before, *input))
        {
            let total = total(sentence, before, input);
            notes.extend(match governed(sentence, before, input) {
                Some(_) => total,
                None => blocks_removed(before, input).or(total).or_else(|| unlisted(sentence, input, subject)),
            });
        }
    }
    notes.dedup_by(|one, other| one.at.line == other.at.line && one.kind == other.kind);
    notes
}
