//! Whether a repository keeps a generated file on purpose.

use globset::GlobBuilder;

use super::Kind;
use crate::model::Side;
use crate::model::path::{extension, file_name, folder_of, folders};
use crate::rules::Case;
use crate::rules::diff::is_test;

/// What the last line that matches a path says, in the files of this name from the root down to the path's folder.
/// `read` gives a line's pattern and its meaning. A file that cannot be read is taken to say `in_doubt`.
fn last_match(
    case: &Case<'_>,
    file: &str,
    path: &str,
    in_doubt: bool,
    read: impl Fn(&str) -> Option<(&str, bool)>,
) -> Option<bool> {
    let starts = [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1)).take(16);
    let verdicts = starts.filter_map(|start| {
        let source = [&path[..start], file].concat();
        let entry = case.evidence.entry(Side::After, &source)?.filter(|entry| entry.is_file())?;
        let Some(content) = case.evidence.content(&source, entry) else { return Some(in_doubt) };
        let text = crate::model::Commit::decode(&content, None);
        let mut lines =
            text.lines().rev().take(5000).map(str::trim).filter(|line| !line.starts_with('#')).filter_map(&read);
        lines.find(|(pattern, _)| matches(case, pattern, &path[start..])).map(|(_, meaning)| meaning)
    });
    verdicts.last()
}

/// Whether a pattern of `.gitignore` or `.gitattributes` covers a path or a folder above it.
fn matches(case: &Case<'_>, pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_end_matches('/');
    let literal = pattern.split(['*', '?', ']', '}', '/', '\\']).next_back().unwrap_or_default();
    if pattern.is_empty() || !path.contains(literal) {
        return false;
    }
    let anchored = [if pattern.contains('/') { "" } else { "**/" }, pattern.trim_start_matches('/')].concat();
    let compile = || Some(GlobBuilder::new(&anchored).literal_separator(true).build().ok()?.compile_matcher().into());
    let Some(glob) = case.memo.globs.get_or(anchored.clone(), compile) else { return false };
    glob.is_match(path) || path.match_indices('/').any(|(at, _)| glob.is_match(&path[..at]))
}

/// `Some(true)` if `.gitignore` ignores a path, `Some(false)` if it makes an exception of it.
fn ignore_status(case: &Case<'_>, path: &str, in_doubt: bool) -> Option<bool> {
    last_match(case, ".gitignore", path, in_doubt, |line| {
        Some(line.strip_prefix('!').map_or((line, true), |pattern| (pattern, false)))
    })
}

/// Whether `.gitignore` ignores a path, or cannot be read.
pub fn ignores(case: &Case<'_>, path: &str) -> bool {
    ignore_status(case, path, true) == Some(true)
}

/// Whether `.gitattributes` sets or unsets any of these attributes for a path, or cannot be read.
pub fn has_attribute(case: &Case<'_>, path: &str, names: &[&str]) -> bool {
    let named = |attribute: &str| names.iter().any(|name| attribute.trim_start_matches('-').starts_with(name));
    let found = last_match(case, ".gitattributes", path, true, |line| {
        let (pattern, attributes) = line.split_once(char::is_whitespace)?;
        attributes.split_whitespace().any(named).then_some((pattern, true))
    });
    found.is_some()
}

/// Whether most of the folders beside the file's own have a file of the same name, or cannot be read.
fn siblings_have(case: &Case<'_>, path: &str) -> bool {
    let (folder, name) = (folder_of(path), file_name(path));
    let above = folder_of(folder);
    let siblings = case.evidence.list(Side::Before, above).unwrap_or_default();
    let siblings: Vec<_> = siblings
        .iter()
        .filter(|(sibling, entry)| entry.is_folder() && sibling != file_name(folder))
        .take(400)
        .collect();
    let having = siblings
        .iter()
        .filter(|(sibling, _)| case.evidence.entry(Side::Before, &format!("{above}/{sibling}/{name}")) != Some(None))
        .count();
    !folder.is_empty() && having >= 2 && 2 * having > siblings.len()
}

/// Whether the repository plainly keeps such a file on purpose.
pub fn is_kept(case: &Case<'_>, path: &str, kind: Kind) -> bool {
    let is_sample = is_test(folder_of(path))
        || folders(path).any(|folder| {
            matches!(
                folder,
                "vendor"
                    | "libs"
                    | "jniLibs"
                    | "prebuilt"
                    | "third_party"
                    | "third-party"
                    | "samples"
                    | "playground"
                    | "benchsuite"
            )
        });
    // Running the tests leaves these behind among the fixtures.
    if is_sample
        && !matches!(kind, Kind::Configured)
        && !path.contains("__pycache__")
        && !path.contains("_cache/")
        && !path.ends_with(".DS_Store")
    {
        return true;
    }
    let ignored = ignore_status(case, path, false);
    let habitual = || match Kind::folder(path) {
        Some((folder, Kind::Dependencies | Kind::BuildOutput | Kind::Environment)) => {
            case.evidence.entry(Side::Before, folder).flatten().is_some() || siblings_have(case, folder)
        }
        Some(_) => false,
        None if kind <= Kind::Configured || extension(path).is_empty() && kind != Kind::Binary => {
            siblings_have(case, path)
        }
        None => {
            let neighbours = case.evidence.list(Side::Before, folder_of(path)).unwrap_or_default();
            let alike = |(name, entry): &&(String, crate::model::Entry)| {
                extension(name) == extension(path) && case.generated_kind(name, *entry) == Some(kind)
            };
            neighbours.iter().filter(|(name, _)| extension(name) == extension(path)).take(20).filter(alike).count() >= 2
                || siblings_have(case, path)
        }
    };
    // A JavaScript action runs from its committed bundle.
    let action = || {
        path.rfind("dist/").map(|at| &path[..at + 4]).or(Kind::folder(path).map(|(folder, _)| folder)).is_some_and(
            |folder| {
                ["action.yml", "action.yaml"].iter().any(|name| {
                    case.evidence.entry(Side::After, &format!("{}/{name}", folder_of(folder))).flatten().is_some()
                })
            },
        )
    };
    // Marking a path as generated, as not generated, as vendored, or for LFS or encryption is a decision to keep it.
    has_attribute(case, path, &["linguist-generated", "linguist-vendored", "gitlab-generated", "filter="])
        || ignored == Some(false)
        || kind != Kind::Configured && (habitual() || action())
}
