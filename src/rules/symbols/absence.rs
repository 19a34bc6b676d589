//! Shows that a diff lacks what a message says of a name. Whatever cannot be read counts in the message's favour.

use super::proof::Search;
use crate::files::paths::{is_journal, is_lock};
use crate::files::{Content, Role, Searched, language};
use crate::model::{Change, Side, SymbolAction, SymbolKind};
use crate::rules::Case;
use crate::rules::versions::text;

/// The most files of a tree that are searched for a definition.
const MOST_FILES: usize = 3000;

/// Whether no changed line has the name in any spelling, nor any changed path or block.
pub fn is_untouched(case: &Case<'_>, changes: &[Change], search: &Search<'_>) -> bool {
    let names = || std::iter::once(&search.name).chain(&search.to);
    // A stub or a key may be said to be added when it is filled. A test may not.
    let may_be_filled = search.symbol.kind != SymbolKind::Test;
    let leaves_alone = |change: &Change| {
        let is_opaque = change.new.or(change.old).is_some_and(|entry| !entry.is_file());
        let (after, _) = text(case, &change.path, change.new).zip(text(case, &change.path, change.old))?;
        let lines = case.evidence.lines(change)?;
        Some(
            !is_opaque
                && !names().any(|name| {
                    name.is_touched(&change.path, &lines)
                        || may_be_filled && name.is_around(&change.path, &lines, &after)
                }),
        )
    };
    let has_its_file = changes.iter().any(|change| search.is_its_file(&change.path));
    let counts = |path: &str| search.is_its_file(path) || !has_its_file && !is_lock(path) && !is_journal(path);
    let mut files = changes.iter().filter(|change| counts(&change.path));
    !files.clone().any(|change| names().any(|name| name.is_suggested_by(&change.path)))
        && files.all(|change| leaves_alone(change) == Some(true))
}

/// Whether no version of a changed file has the name at all.
pub fn is_in_no_changed_file(case: &Case<'_>, changes: &[Change], search: &Search<'_>) -> bool {
    let lacks =
        |change: &Change, entry| text(case, &change.path, entry).is_some_and(|text| !search.name.may_be_in(&text));
    changes.iter().all(|change| lacks(change, change.new) && lacks(change, change.old))
}

/// Whether a thing said to be added is called, and all that the tree has of it are this
/// commit's calls and imports. A name that the project used before is a library's, or is made in some other way.
pub fn is_never_defined(case: &Case<'_>, changes: &[Change], search: &Search<'_>) -> Option<bool> {
    let is_bare = !search.symbol.name.contains(['.', ':']);
    (search.symbol.action == SymbolAction::Added && search.needs_definition() && is_bare).then_some(())?;
    let mut is_called = false;
    for change in changes {
        let (before, after) = (text(case, &change.path, change.old)?, text(case, &change.path, change.new)?);
        let file = Searched::new(&change.path, &after);
        for found in search.name.find(&change.path, &file).iter().filter(|it| it.role > Role::Remark) {
            is_called |= found.role == Role::Call;
            if !matches!(found.role, Role::Call | Role::Import)
                || search.name.may_be_in(&before)
                || !file.shows_definitions()
            {
                return Some(false);
            }
        }
    }
    is_called.then_some(())?;
    let is_code =
        |name: &[u8]| str::from_utf8(name).ok().and_then(language).is_some_and(|it| it.content == Content::Code);
    let files = case.evidence.find(Side::After, &is_code).filter(|files| files.len() <= MOST_FILES)?;
    let mut unchanged = files.iter().filter(|(path, _)| changes.binary_search_by(|it| it.path.cmp(path)).is_err());
    Some(
        unchanged.all(|(path, entry)| text(case, path, Some(*entry)).is_some_and(|text| !search.name.may_be_in(&text))),
    )
}
