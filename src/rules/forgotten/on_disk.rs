//! What the rules that read the work tree share: the staged code, and which files on disk are fit to be added.

use std::rc::Rc;

use crate::files::paths::{self, Class};
use crate::files::references::is_made_by_tools;
use crate::files::{Content, Occurrence, Role, Searched, language, secret};
use crate::model::path::{extension, file_name};
use crate::model::{Bytes, Change, LineDiff, Side, WorkTree, is_binary, shared_start};
use crate::rules::Case;
use crate::rules::versions::text;

/// The most staged files that are read, and the most files of the parent that are searched for a name.
const MOST_STAGED: usize = 200;
const MOST_SEARCHED: usize = 1500;
/// A folder with more untracked files than this was downloaded or built.
const MOST_IN_FOLDER: usize = 50;
/// In bytes. A larger file is data, or generated.
const LARGEST: u64 = 256 << 10;

/// The staged files that a program reads, with their changed lines. Prose may speak of work that is yet to come.
pub fn staged_code<'c>(case: &'c Case<'_>) -> Vec<(&'c Change, Rc<LineDiff>)> {
    let changes = case.evidence.changes().unwrap_or_default();
    let is_read = |change: &&Change| {
        let path = change.path.as_str();
        let is_inert = matches!(paths::class(path), Class::Document | Class::Lock)
            || paths::is_ignore_file(path)
            || paths::is_journal(path)
            || paths::is_media(path);
        change.new.is_some_and(|entry| entry.is_file()) && !is_inert && !case.moves().holds(changes, change)
    };
    let code = case.own_changes().iter().filter(is_read).take(MOST_STAGED);
    let code = code.filter(|change| change.new.and_then(|entry| case.evidence.size(entry)) <= Some(LARGEST));
    code.filter_map(|change| Some((change, case.evidence.lines(change)?))).collect()
}

pub fn is_code(path: &str) -> bool {
    language(path).is_some_and(|it| it.content == Content::Code)
}

/// Whether one file's code can use the names of the other, as far as their paths tell.
pub fn is_same_language(one: &str, other: &str) -> bool {
    match (language(one), language(other)) {
        (Some(one), Some(other)) => one.is_akin_to(other),
        _ => extension(one) == extension(other),
    }
}

/// Whether the parent has this name, in the files nearest to `path` that are in its language.
pub fn parent_has(case: &Case<'_>, name: &str, path: &str) -> bool {
    let is_alike = |name: &[u8]| str::from_utf8(name).is_ok_and(|name| is_same_language(name, path));
    let mut files = case.evidence.find(Side::Before, &is_alike).unwrap_or_default();
    files.sort_by_key(|(other, _)| std::cmp::Reverse(shared_start(other.as_bytes(), path.as_bytes())));
    files.iter().take(MOST_SEARCHED).any(|(path, entry)| {
        text(case, path, Some(*entry)).is_none_or(|text| Searched::new(path, &text).skim(name).next().is_some())
    })
}

/// Whether a staged file declares this name, or gives it a value other than as another object's member.
pub fn staged_defines(case: &Case<'_>, staged: &[(&Change, Rc<LineDiff>)], name: &str) -> bool {
    let defines = |it: &Occurrence<'_>| it.role == Role::Definition || it.role == Role::Binding && !it.is_member;
    let mut having = staged.iter().filter(|(_, lines)| lines.added.iter().any(|line| line.contains(name)));
    having.any(|(Change { path, new, .. }, _)| {
        text(case, path, *new).is_some_and(|text| Searched::new(path, &text).find(name).iter().any(defines))
    })
}

/// The untracked files in a folder.
pub fn untracked_in<'d>(disk: &'d dyn WorkTree, folder: &str) -> &'d [String] {
    let (all, folder) = (disk.untracked(), format!("{folder}/"));
    let rest = &all[all.partition_point(|path| *path < folder)..];
    &rest[..rest.partition_point(|path| path.starts_with(&folder))]
}

/// Whether a file, or all in a folder, is neither a secret nor made by a tool.
pub fn is_fit_to_add(disk: &dyn WorkTree, path: &str) -> bool {
    let is_fit = |path: &str| {
        let is_unfit = |it: Bytes| {
            is_binary(&it) && !paths::is_media(path)
                || secret::credentials_by_content(&it).is_some()
                || !secret::private_keys(&it).is_empty()
        };
        let is_made = is_made_by_tools(path) || paths::generated::by_name(path).is_some();
        !is_made && !paths::secret::is_for_secrets(path) && !disk.content(path).is_some_and(is_unfit)
    };
    let inside = untracked_in(disk, path);
    inside.len() <= MOST_IN_FOLDER && is_fit(path) && inside.iter().all(|file| is_fit(file))
}

/// Whether code is ignored by a pattern that was meant for something else: `lib/` in any folder, or `*.d.ts`.
pub fn is_ignored_by_chance(case: &Case<'_>, path: &str) -> bool {
    let is_broad = |pattern: &str| {
        let pattern = pattern.trim_start_matches("**/").trim_end_matches('/');
        let names_folder = !pattern.contains(['/', '*']) && pattern != file_name(path);
        names_folder || pattern.strip_prefix("*.").is_some_and(|end| end == "d.ts" || !end.contains(['.', '*']))
    };
    is_code(path) && case.evidence.ignore_rule(Side::After, path).flatten().is_some_and(|rule| is_broad(&rule.pattern))
}
