//! Whether a repository keeps a generated file on purpose. True if the tree cannot be read.

use super::kind_of;
use crate::files::paths::generated::{Kept, Kind, is_sample};
use crate::files::paths::{Class, class};
use crate::model::Side;
use crate::model::path::{extension, file_name, folder_of, folder_prefix};
use crate::rules::Case;

/// How many files show a habit. One may be an accident.
const HABIT: usize = 2;
/// The most siblings that are examined.
const MOST_SIBLINGS: usize = 400;
/// The most neighbours, or documents, that are opened.
const MOST_NEIGHBOURS: usize = 20;
/// Names that no pattern means. What covers one covers everything, and so decides nothing about one file.
const ANY_NAMES: [&str; 2] = ["_", "_._"];

/// `unit` is the generated folder that holds `path`, or that path itself.
pub(super) fn is_kept(case: &Case<'_>, path: &str, kind: Kind, unit: &str) -> bool {
    // No attribute, exception or habit takes the secrets out of a state file.
    if kind.holds_secrets() {
        return is_sample(kind, unit);
    }
    let is_ever_wanted = kind.row().kept != Kept::Nowhere;
    is_sample(kind, unit)
        || is_excepted(case, path, "")
        || unit != path && is_excepted(case, unit, "/")
        || (is_ever_wanted || kind == Kind::Configured) && is_marked(case, path)
        || is_ever_wanted && (is_habit(case, path, kind, unit) || is_action(case, kind, unit))
        || kind == Kind::Binary && ships_programs(case, path)
        || matches!(kind, Kind::Log | Kind::Capture) && is_cited(case, path)
}

/// Whether `.gitignore` makes an exception of this very path.
fn is_excepted(case: &Case<'_>, path: &str, slash: &str) -> bool {
    let rule = |path: &str| case.evidence.ignore_rule(Side::After, &[path, slash].concat());
    let folder = folder_prefix(path);
    let is_own = |own| ANY_NAMES.iter().all(|name| rule(&[folder, name].concat()).flatten().as_ref() != Some(&own));
    rule(path).is_none_or(|own| own.is_some_and(|own| !own.ignores && is_own(own)))
}

/// Whether `.gitattributes` marks it as generated, as vendored or for a filter such as LFS.
fn is_marked(case: &Case<'_>, path: &str) -> bool {
    ["linguist-generated", "linguist-vendored", "gitlab-generated", "filter"].iter().any(|name| {
        let own = case.evidence.attribute(path, name);
        own.is_none() || own != Some(None) && ANY_NAMES.iter().all(|any| own != case.evidence.attribute(any, name))
    })
}

/// Whether its folder is tracked already, or its neighbours are like it, or most sibling folders have its name.
fn is_habit(case: &Case<'_>, path: &str, kind: Kind, unit: &str) -> bool {
    let was_there = |path: &str| case.evidence.entry(Side::Before, path) != Some(None);
    let (folder, above) = (folder_of(unit), folder_of(folder_of(unit)));
    let (Some(neighbours), Some(mut siblings)) =
        (case.evidence.list(Side::Before, folder), case.evidence.list(Side::Before, above))
    else {
        return true;
    };
    siblings.retain(|(name, entry)| entry.is_folder() && name != file_name(folder) && !folder.is_empty());
    siblings.truncate(MOST_SIBLINGS);
    let having = siblings.iter().filter(|(name, _)| was_there(&format!("{above}/{name}/{}", file_name(unit)))).count();
    let alike = neighbours.iter().filter(|(name, _)| extension(name) == extension(path)).take(MOST_NEIGHBOURS);
    let alike = alike.filter(|(name, entry)| {
        let path = [folder_prefix(unit), name].concat();
        kind_of(case.evidence, case.config, &path, *entry).is_some_and(|(theirs, _)| theirs == kind)
    });
    // Terragrunt writes several files into each folder, so one accident leaves many neighbours.
    having >= HABIT && 2 * having > siblings.len()
        || if unit == path { kind != Kind::Terragrunt && alike.count() >= HABIT } else { was_there(unit) }
}

/// A JavaScript action runs from the bundle or the dependencies that it commits.
fn is_action(case: &Case<'_>, kind: Kind, unit: &str) -> bool {
    let is_beside = |name| case.evidence.entry(Side::After, &format!("{}/{name}", folder_of(unit))) != Some(None);
    matches!(kind, Kind::BuildOutput | Kind::Dependencies) && (is_beside("action.yml") || is_beside("action.yaml"))
}

/// Whether the tree already has programs with this extension, wherever they are.
fn ships_programs(case: &Case<'_>, path: &str) -> bool {
    let ending = format!(".{}", extension(path));
    let others = || case.evidence.find(Side::Before, &|name| name.ends_with(ending.as_bytes()));
    ending != "." && others().is_none_or(|others| others.len() >= HABIT)
}

/// Whether a document of the same commit points at the file, by its folder and name.
fn is_cited(case: &Case<'_>, path: &str) -> bool {
    let name = format!("{}/{}", file_name(folder_of(path)), file_name(path));
    let documents = case.own_changes().iter().filter(|change| class(&change.path) == Class::Document);
    let mut diffs = documents.take(MOST_NEIGHBOURS).map(|change| case.evidence.lines(change));
    path.contains('/') && diffs.any(|diff| diff.is_none_or(|diff| diff.added.iter().any(|line| line.contains(&name))))
}
