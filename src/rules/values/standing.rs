//! A named setting or dependency that keeps its old value.

use super::text::{has, setting};
use crate::model::{Change, Side, Value};
use crate::rules::Case;
use crate::rules::diff::{MANIFESTS, is_documentation, is_lock_file};

/// The file and line on which the value's name stands unchanged, where no line of that name changes or has the new value.
///
/// `arrives` says that the new value turns up elsewhere in the diff, which a lock file or a variable can explain.
pub fn old_value(case: &Case<'_>, value: &Value, files: &[&Change], arrives: bool) -> Option<(String, String)> {
    let name = value.name.trim_start_matches("the ");
    if name.len() < 3
        || name.contains(' ')
        || name == "version"
        || files.len() > 20
        || files.iter().any(|change| is_lock_file(&change.path))
    {
        return None;
    }
    let mut candidates = Vec::new();
    for change in files.iter().filter(|change| !is_documentation(&change.path)) {
        let lines = case.evidence.lines(change)?;
        let moves = |line: &String| line.to_lowercase().contains(&name.to_lowercase());
        // The name may head a block whose version stands on another line.
        if lines.added.iter().chain(&lines.removed).any(moves)
            || moves(&change.path)
            || arrives && !MANIFESTS.contains(&change.path.as_str())
        {
            return None;
        }
        candidates.push((change.path.as_str(), change.new?));
    }
    let unchanged = MANIFESTS
        .iter()
        .filter(|_| value.from.is_some() && !arrives)
        .filter_map(|path| Some((*path, case.evidence.entry(Side::After, path)??)));
    let mut named = Vec::new();
    for (path, entry) in candidates.into_iter().chain(unchanged).filter(|(_, entry)| entry.is_file()) {
        let text = case.evidence.content(path, entry)?;
        named.extend(
            String::from_utf8_lossy(&text)
                .lines()
                .filter(|line| setting(line, name).is_some())
                .map(|line| (path.to_owned(), line.to_owned())),
        );
    }
    let is_number = |line: &str| {
        setting(line, name).is_some_and(|set| set.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()))
    };
    if named.iter().any(|(_, line)| has(line, &value.to)) {
        return None;
    }
    named.into_iter().find(|(_, line)| value.from.as_ref().map_or(arrives && is_number(line), |from| has(line, from)))
}
