//! Statements about imports that name no address: a total, removed blocks, an adoption.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::{not, opt};

use super::{entry, governed, is_statement, speaks_of_terraform};
use crate::message::Document;
use crate::message::lexicon::Sense::*;
use crate::message::lexicon::senses;
use crate::message::text::{Block, Sentence, Text};
use crate::message::words::{REACH, Words, any_of, both, but, number, pause, plain_but, some, soon, token_if};
use crate::model::{At, ImportNote, ImportNoteKind, Subject};

/// `into-state = ( Toward | Origin ), { word }, State`
fn speaks_of_state(sentence: Sentence<'_>) -> bool {
    sentence.has(State)
        && sentence
            .words
            .holds(any_of!((Toward, soon(5, Stop, State)), (Origin, soon(5, Stop, State), not(SourceCode))))
}

/// `blocks = Importing, [ "{}" ], ImportBlock`; gives what follows.
fn blocks(input: Words<'_>) -> Option<Words<'_>> {
    (Importing, some(2, Symbol), ImportBlock).parse(input).ok().map(|(rest, _)| rest)
}

/// `blocks-removed = Remove, { word }, blocks | blocks, [ Was ], Remove`
fn blocks_removed(before: Words<'_>, input: Words<'_>) -> Option<ImportNote> {
    let rest = blocks(input)?;
    // "Import blocks are removed once they are spent" is a habit.
    let is_passive = rest.starts_as((some(2, Was | Perfect | Filler | Conjunction | Mark), Remove));
    (before.last_clause().has(Remove) || is_passive)
        .then(|| ImportNote { kind: ImportNoteKind::BlocksRemoved, at: input.before(rest).at() })
}

/// `total = Importing, [ All | Article ], amount, { word }, [ Resource ] | number, { word }, Resource, { word }, Importing`
fn total(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>) -> Option<ImportNote> {
    let terraform = speaks_of_terraform(sentence.text);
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

/// `unlisted = Importing, { word }, into-state | blocks | Importing, Existing | ( Finished | With ), Terraform, Importing`
fn unlisted(sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>, subject: &Subject) -> Option<ImportNote> {
    let (object, in_subject) = (input.skip(1), sentence.block == Block::Subject);
    let scoped = [&subject.kind, &subject.scope].into_iter().flatten().any(|part| senses(part).has(State));
    let adopting =
        object.starts_as(soon(1, Mark, Existing)) || input[0].is(Adopt) && sentence.words.holds(but(Importing, Adopt));
    let is_type = |provider| sentence.text.has(Terraform) || senses(provider).has(Provider);
    let typed =
        object.head(12).iter().any(|it| !it.is(Dotted) && it.text.split_once('_').is_some_and(|it| is_type(it.0)));
    let was_run = before.ends_as((Finished | With, opt(Article), Terraform));
    let name = (some(2, Article | Existing), token_if(|it| it.is(Joined) && !it.is(Dotted)), Plain).parse(object);
    let name = name.ok().filter(|_| in_subject).map(|(_, (_, name, _))| name.text.to_owned());
    (blocks(input).is_some()
        || speaks_of_state(sentence) && !before.ends_as(but(State, Terraform))
        || was_run
        || in_subject && scoped
        || (adopting || typed) && speaks_of_terraform(sentence.text))
    .then(|| ImportNote { kind: ImportNoteKind::Unlisted { name }, at: input.head(8).until(Mark).at() })
}

/// `brought = Adopt, { word }, Toward, [ word ], State`: "Adopt the vault under Terraform"
fn brought(sentence: Sentence<'_>) -> Option<ImportNote> {
    sentence.words.places(Adopt).find_map(|(before, input)| {
        let (rest, _) = (Adopt, soon(2 * REACH, Stop | Semicolon | Intent, (but(Toward, To), soon(1, Mark, State))))
            .parse(input)
            .ok()?;
        let note = ImportNote { kind: ImportNoteKind::Unlisted { name: None }, at: input.before(rest).at() };
        is_statement(before, input).then_some(note)
    })
}

/// A word of importing that may as well be about code or data. Only the diff can tell.
pub struct ImportMention {
    /// Whether it says that something is imported, as "Import the key vault" does and "Fix the import" does not.
    pub is_action: bool,
    /// "Remove the spent imports".
    pub is_removal: bool,
    pub at: At,
}

/// ```text
/// action = [ Author | This, [ ChangeNoun ] ], Importing, word       "Import the key vault", "… and imports it"
///        | word, [ Was | Perfect ], Importing Past                  "The zone has been imported"
/// ```
fn mention(before: Words<'_>, input: Words<'_>) -> ImportMention {
    let clause = before.last_clause().since(And | Slash);
    let opens =
        clause.iter().all(|word| word.is(Author | This | ChangeNoun | Filler | ByHand | Symbol | Digit | Dotted));
    let object = but(Plain | Digit | Dotted | Joined, ImportBlock | Failing | Of | For | And | Origin);
    let is_of_code = input.until(Mark | Preposition | And).ends(SourceCode);
    let is_active = opens && !is_of_code && input.starts_as((but(Importing, Adopt), object));
    let is_passive = input
        .starts_as((both(Importing, Past), any_of!(pause, And | ByHand | Filler, but(Preposition, Origin))))
        && !input.starts(Adopt)
        && !clause.ends_as(but(Be, Was | Perfect));
    let is_removal = clause.ends_as((Remove, plain_but(3, Importing | Preposition)));
    ImportMention { is_action: is_active || is_passive, is_removal, at: input.head(8).until(Mark).at() }
}

impl Document<'_> {
    /// The plainest such word that is said of this commit.
    pub fn import_mention(&self) -> Option<ImportMention> {
        let places = self.text.prose_with(Importing).flat_map(|sentence| sentence.words.places(Importing));
        let mentions = places
            .filter(|(before, input)| is_statement(*before, *input))
            .map(|(before, input)| mention(before, input));
        mentions.min_by_key(|mention| !mention.is_action)
    }
}

pub fn notes(text: &Text<'_>, subject: &Subject) -> Vec<ImportNote> {
    let mut notes = Vec::new();
    for sentence in text.prose_with(Importing).filter(|sentence| entry(*sentence, Importing).is_none()) {
        for (before, input) in sentence.words.places(Importing).filter(|(before, input)| is_statement(*before, *input))
        {
            let total = total(sentence, before, input);
            notes.extend(match governed(sentence, before, input) {
                Some(_) => total,
                None => blocks_removed(before, input).or(total).or_else(|| unlisted(sentence, before, input, subject)),
            });
        }
    }
    notes.extend(text.prose_with(Adopt).filter_map(brought).filter(|_| notes.is_empty()).collect::<Vec<_>>());
    notes.dedup_by(|one, other| one.at.line == other.at.line && one.kind == other.kind);
    notes
}
