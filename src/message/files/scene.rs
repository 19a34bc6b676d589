//! A file that an account of the work names as its scene, in words that no other production reads: "Reword the first
//! section of guide.md". The diff can confirm that it changes, and never contradicts it.

use super::claims;
use crate::message::lexicon::Sense::*;
use crate::message::path::{Named, named, names_a_file};
use crate::message::text::{Block, Sentence};
use crate::message::words::Words;
use crate::model::{FileAction, FileClaim, Form};

/// Whether a file is the label of what follows, or the object or the place of an edit. A model or a source is neither.
fn is_scene(sentence: Sentence<'_>, before: Words<'_>, rest: Words<'_>) -> bool {
    let lead_in = before.short_of(Determiner | PathQualifier);
    let follows_file = lead_in.ends(Comma) && lead_in.short_of(Comma).ends(Dotted | DocumentName);
    let is_labelling = sentence.is_label() || before.is_empty() && rest.starts(Colon | Dash);
    let is_object = sentence.block == Block::Subject || lead_in.ends(In | Toward | Origin | Of | For | And | Edit);
    (is_labelling || is_object || follows_file)
        && !before.last_clause().has(See | Pointer | As | Relative | Be | Exception)
}

/// `scene = { word }, ( In | Toward | Origin | Of | Edit ), path | { word }, path, ":"`, in the subject, an item, a
/// label, or a sentence that opens with an edit.
pub fn parse(sentence: Sentence<'_>, known: &[FileClaim]) -> Vec<FileClaim> {
    let is_account = matches!(sentence.block, Block::Subject | Block::Item)
        || sentence.block != Block::Verbatim && (sentence.is_label() || sentence.statement().starts(Edit));
    let places = is_account.then(|| sentence.words.places(Dotted | BareFileName | DocumentName)).into_iter().flatten();
    let files = places.filter_map(|(before, input)| {
        let word = &input[0];
        let (path, at) = match named(sentence.text, input) {
            Ok((_, file)) if names_a_file(file.path) || file.path.ends_with('/') => (file.path.to_owned(), file.at),
            _ if word.is(DocumentName) && word.is(Capital) => (format!("{}.*", word.text), word.at()),
            _ => return None,
        };
        let is_new = known.iter().all(|claim| !claim.at.range().contains(&at.range().start));
        (is_new && word.stance.is_asserted() && is_scene(sentence, before, input.skip(1))).then_some((path, at))
    });
    let loosely = |(path, at): (String, _)| {
        Vec::from_iter(claims(Named { path: &path, at }, FileAction::Changed, None, Form::Loose))
    };
    files.flat_map(loosely).collect()
}
