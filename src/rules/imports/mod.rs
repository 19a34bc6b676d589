//! The `imports` family. Imports change state, not files, so these rules read the tree and not only the diff.

pub mod blocks;
pub mod total;
pub mod undeclared;

use super::Case;
use crate::model::ImportNoteKind;

/// How many resources the message says it imports, and whether that is surely all of them.
pub(super) fn stated_number(case: &Case<'_>) -> Option<(u64, bool)> {
    let mut totals = case.facts.import_notes.iter().filter_map(|note| match note.kind {
        ImportNoteKind::Total { total } => Some(total),
        _ => None,
    });
    let listed = case.facts.imports.len() as u64;
    match (totals.next(), listed) {
        (Some(total), _) => Some((total.max(listed), totals.all(|other| other == total))),
        (None, 0) => None,
        (None, _) => Some((listed, !is_partial(case))),
    }
}

/// Whether the list of imports may be a sample, or may let one entry stand for several instances.
fn is_partial(case: &Case<'_>) -> bool {
    let many = case.facts.imports.iter().any(|import| import.address.contains('*') || import.address.contains(".."));
    let (first, last) = (case.facts.imports.first(), case.facts.imports.last());
    let around = first.zip(last).and_then(|(first, last)| {
        let message = &case.commit.message;
        message.get(
            message.floor_char_boundary(first.at.range().start.saturating_sub(120))
                ..message.floor_char_boundary(last.at.range().end + 80),
        )
    });
    let hints = [
        "including",
        "e.g",
        "such as",
        "etc",
        "...",
        "…",
        " more",
        "others",
        " each",
        "instances",
        "among",
        "×",
        "(x",
        " x2",
        " x3",
    ];
    many || around.is_some_and(|text| hints.iter().any(|hint| text.contains(hint)))
}
