//! A named setting or dependency that the commit does not change.

use super::Bump;
use super::edited::Edited;
use crate::files::Settings;
use crate::files::paths::{self, Class};
use crate::files::value::{alike, has, is_version, numbers};
use crate::model::{EntryKind, Location, Side};
use crate::rules::Case;

/// In a larger commit, the setting may well be changed through something that does not bear its name.
const MOST_FILES: usize = 20;

/// The value that a setting has both before and after.
pub enum Unchanged {
    Old,
    New,
}

/// Looks in the changed files and in the manifests at the root. `arrives` says that the new value is set under another key.
pub fn standing(case: &Case<'_>, bump: &Bump<'_>, edited: &Edited<'_>, arrives: bool) -> Option<(Unchanged, Location)> {
    let (from, to) = (bump.value.from.as_deref(), bump.value.to.as_str());
    let files: Vec<_> = edited.files.iter().filter(|file| file.class != Class::Document).collect();
    let hides_versions = |class, kind| class == Class::Lock || kind == Some(EntryKind::Submodule);
    if files.len() > MOST_FILES || files.iter().any(|it| hides_versions(it.class, it.change.new.map(|new| new.kind))) {
        return None;
    }
    for file in &files {
        let lines = file.lines()?;
        // A variable may carry the new value to the setting.
        let may_feed_it = arrives && file.class != Class::Manifest;
        if may_feed_it
            || lines
                .added
                .iter()
                .chain(&lines.removed)
                .any(|line| bump.name.is_on(line) && numbers(line).next().is_some())
        {
            return None;
        }
    }
    let mut named = Vec::new();
    let mut search = |path: &str, settings: &Settings| {
        let lines =
            settings.numbered().filter(|(_, line)| numbers(line).any(|it| alike(to, it)) && bump.name.is_on(line));
        named.extend(lines.map(|(number, line)| (Location::new(path, number), line.to_owned())));
    };
    for file in &files {
        search(&file.change.path, file.settings()?);
    }
    // A commit of documents alone may be catching up with an earlier bump.
    let is_catching_up = case.document.calls_itself_documentation() || from.is_none() && !bump.in_subject;
    if is_version(to) && !arrives && !is_catching_up {
        for (path, entry) in case.evidence.list(Side::After, "")?.iter().filter(|(path, _)| paths::is_manifest(path)) {
            search(path, &Settings::new(path, &case.evidence.content(path, Some(*entry).filter(|it| it.is_file())?)?));
        }
    }
    let standing = if named.iter().all(|(_, line)| has(line, to)) {
        Unchanged::New
    } else if named.iter().all(|(_, line)| from.map_or(arrives && !has(line, to), |from| has(line, from))) {
        Unchanged::Old
    } else {
        return None;
    };
    Some((standing, named.into_iter().next()?.0))
}
