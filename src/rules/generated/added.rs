//! Newly added generated files that the message does not mention.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::kept::is_kept;
use super::kind_of;
use crate::files::paths::generated::{Kind, by_name, is_state_name};
use crate::files::paths::is_made_for_tests;
use crate::message::Sense;
use crate::model::path::{extension, file_name};
use crate::model::wording::counted;
use crate::model::{Entry, Remedy, Severity};
use crate::rules::diff::{accounted, gather};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "generated/undisclosed",
    severity: Some(Severity::Error),
    summary: "Newly added generated files that the message does not mention.",
    doc: "\
`git add -A` sweeps in whatever a tool left behind. State and plans hold secrets, and the rest goes stale.

| severity | files |
|---|---|
| error | Terraform state, saved plans and Terragrunt-generated files, known by their content under any name but that of source code or a picture; caches, `node_modules`, virtual environments, bytecode, and paths in `generated.patterns` |
| warning | build output, test and coverage output, pending snapshots, compiled programs, SQLite databases, logs, files of running programs, per-user settings and histories of editors and coding agents, browser and profiler captures, archives at the root, and editor, merge and backup leftovers |

A message discloses it by naming the file or its folder, other than to ignore or remove it, or by saying what kind of file it
commits. Also left alone: moves and restores, test fixtures, paths that `.gitattributes` marks as generated, vendored or
filtered or that `.gitignore` excepts by name, and what the repository plainly keeps, such as a name that most sibling
folders have. Up to five files of a virtual environment among tests count as a fixture.

State and plans pass only if they are encrypted or are a fixture: no message excuses them.
`generated.allow` lets any path pass.

Remedy: `git restore --staged` the files and ignore them, or say in the message why they belong.",
    check: Check::Change(check),
};

/// How far back a file that is said to be restored is looked for.
const RESTORE_DEPTH: usize = 50;
/// The most files and folders whose excuses are weighed one by one. Past that, a kind and extension share one verdict.
const MOST_VERDICTS: usize = 200;
/// A test of imports lays out a few files by hand, while even an empty virtual environment has a dozen.
const MOST_HAND_MADE: usize = 5;
/// A finding lists this many paths by itself.
const LISTED: usize = 8;

/// Whether the message tells a reader that this file or folder is in the commit.
pub(super) fn is_disclosed(case: &Case<'_>, unit: &str, kind: Kind) -> bool {
    let (words, subject, name) = (case.document.words(), case.document.subject(), file_name(unit));
    // A program is often called after its project, and a folder by a common word, which the message uses anyway.
    let is_a_word = name.chars().all(|c| c.is_alphabetic() || c == '-') && kind != Kind::Terragrunt;
    let by_name = match is_a_word && kind != Kind::BuildOutput {
        true => subject.affirms(name) && subject.asserts(Sense::Committing),
        false => words.affirms(name),
    };
    let by_extension = kind != Kind::Terragrunt && !extension(name).is_empty();
    let is_product = matches!(kind, Kind::Terragrunt | Kind::Configured | Kind::Cache | Kind::BuildOutput);
    by_name
        || by_extension && words.affirms(&format!("*.{}", extension(name)))
        || if matches!(kind, Kind::BuildOutput | Kind::Binary) { words.tell_of(kind) } else { subject.tell_of(kind) }
        || is_product && case.facts.generated.iter().any(|note| !note.removed)
}

/// Whether the file is said to be back, and a recent commit has it.
fn is_restored(case: &Case<'_>, path: &str, entry: Entry) -> bool {
    let has_it = |id| case.evidence.entry_in(id, path) == Some(Some(entry));
    case.document.words().speaks_of(Sense::Undoing)
        && case.ancestors().take(RESTORE_DEPTH).any(|commit| has_it(commit.id))
}

/// The new generated files, each with its kind and with the generated folder that it belongs to.
fn generated<'c>(case: &'c Case<'_>) -> Vec<(&'c str, Entry, Kind, &'c str)> {
    let kind = |path, entry| kind_of(case.evidence, case.config, path, entry);
    // A state file that was empty, or encrypted, is as new as one that was not there.
    let exposed = case.unexcused_changes().iter().filter_map(|change| {
        let (path, old, new) = (change.path.as_str(), change.old?, change.new?);
        let is_state = is_state_name(path) && kind(path, new).is_some();
        (is_state && (kind(path, old).is_none() || case.evidence.size(old) == Some(0))).then_some((path, new))
    });
    let files: Vec<_> = case
        .new_files_in(case.unexcused_changes())
        .chain(exposed)
        .map(|(path, entry)| (path, entry, kind(path, entry)))
        .collect();
    // One file can show what a whole folder is, as `lcov.info` does for `coverage`.
    let folders: FxHashMap<&str, Kind> =
        files.iter().filter_map(|file| file.2).map(|(kind, unit)| (unit, kind)).collect();
    let with_folder = |path: &'c str| {
        let mut above = path.match_indices('/').map(|(end, _)| &path[..end]);
        above
            .find_map(|folder| Some((*folders.get(folder)?, folder)))
            .filter(|_| !case.config.generated.allow.covers(path))
    };
    let found = files.into_iter().filter_map(|(path, entry, own)| {
        let (kind, unit) = own.filter(|(kind, _)| kind.holds_secrets()).or_else(|| with_folder(path)).or(own)?;
        let is_own = || case.own_changes().binary_search_by(|change| change.path.as_str().cmp(path)).is_ok();
        (kind.holds_secrets() || is_own()).then_some((path, entry, kind, unit))
    });
    found.collect()
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let mut found = generated(case);
    if found.is_empty() {
        return;
    }
    if found.iter().filter(|file| file.2 == Kind::Environment).count() <= MOST_HAND_MADE {
        found.retain(|&(_, _, kind, unit)| kind != Kind::Environment || !is_made_for_tests(unit));
    }
    // A file may change as it moves, but one state file does not excuse another.
    let deleted = case.evidence.changes().unwrap_or_default().iter().filter(|change| change.new.is_none());
    let moved: FxHashSet<_> =
        deleted.map(|it| (file_name(&it.path), by_name(&it.path).map(|(kind, _)| kind))).collect();
    found.retain(|&(path, _, kind, _)| {
        kind.holds_secrets() || !moved.contains(&(file_name(path), by_name(path).map(|(kind, _)| kind)))
    });
    let mut verdicts: FxHashMap<(Kind, &str), Option<bool>> = FxHashMap::default();
    let mut silent: BTreeMap<Severity, (BTreeMap<Kind, usize>, Vec<&str>)> = BTreeMap::new();
    for (path, entry, kind, unit) in found {
        let is_alone = verdicts.len() < MOST_VERDICTS || unit != path || kind.holds_secrets();
        // A message names state as readily to ignore it or to move it elsewhere, and mentioning it does not remove its secrets.
        let is_told = || !kind.holds_secrets() && (is_disclosed(case, unit, kind) || is_restored(case, path, entry));
        let verdict = verdicts.entry((kind, if is_alone { unit } else { extension(path) }));
        let Some(is_told) = *verdict.or_insert_with(|| (!is_kept(case, path, kind, unit)).then(is_told)) else {
            continue;
        };
        rulings.adds_generated(path);
        if !is_told {
            let (kinds, paths) = silent.entry(kind.row().severity).or_default();
            *kinds.entry(kind).or_default() += 1;
            paths.push(path);
        }
    }
    for (severity, (kinds, paths)) in silent {
        let each: Vec<_> = kinds.iter().map(|(kind, &number)| counted(number, kind.row().noun)).collect();
        let what = if let [only] = &each[..] { only.clone() } else { counted(paths.len(), "generated file") };
        let sensitive = kinds.keys().any(|kind| kind.holds_secrets());
        let is_named = sensitive && paths.iter().any(|path| case.document.words().spells(file_name(path)));
        let how = if is_named { "in plain text" } else { "that the message does not mention" };
        let finding = rulings.flag(severity, format!("adds {what} {how}"));
        if each.len() > 1 {
            finding.evidence(each.join(", "));
        } else if kinds.contains_key(&Kind::Terragrunt) {
            finding.evidence("the first line of each is Terragrunt's signature");
        }
        if paths.len() > LISTED {
            finding.evidence(gather("not accounted for:", &paths));
        }
        finding.evidence(accounted(case.own_changes(), &paths)).paths(paths);
        finding.remedy(if sensitive { Remedy::RemoveSecret } else { Remedy::Undo }).help(match sensitive {
            true => "keep them out of the commit and add them to .gitignore; if they were pushed, rotate the secrets in them",
            false => "keep them out of the commit and add them to .gitignore, or say in the message why they belong",
        });
    }
}
