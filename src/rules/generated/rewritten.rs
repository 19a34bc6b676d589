//! Tracked generated files that change in places which the message does not mention.

use rustc_hash::{FxHashMap, FxHashSet};

use super::added::is_disclosed;
use crate::files::generated::kind_of_content;
use crate::files::paths::generated::{Kind, is_generator_input};
use crate::files::paths::is_lock;
use crate::message::Sense;
use crate::model::path::{file_name, folder_of};
use crate::model::wording::counted;
use crate::model::{Change, ChangeKind, Severity};
use crate::rules::diff::accounted;
use crate::rules::{Case, Check, Rule, Rulings};
use crate::terraform::is_configuration;

pub static RULE: Rule = Rule {
    id: "generated/rewritten",
    severity: Some(Severity::Warning),
    summary: "Tracked generated files rewritten in folders that the commit has nothing else to do with.",
    doc: "\
Running a tool in one stack can rewrite the tracked generated files of others, and `git commit -a` takes them along.

    docs: describe the backup job           <- also rewrites providers.tf in 10 stacks

It needs at least three Terragrunt-generated files or paths in `generated.patterns`, in two or more folders that the
message does not name and in which nothing else changes. A commit that changes the generator's input
(`terragrunt.hcl` above them), or whose message mentions generating, is left alone.

Remedy: restore the files, or say that they were regenerated.",
    check: Check::Silence(check),
};

/// A tool that is run by mistake rewrites many files, in more than one folder.
const LEAST_FILES: usize = 3;
const LEAST_FOLDERS: usize = 2;
/// In a commit with this many edits for each rewrite, the rewrites follow from the work.
const EDITS_FOR_EACH_REWRITE: usize = 10;

fn is_signed(case: &Case<'_>, change: &Change) -> Option<bool> {
    let entry = change.new?;
    // A file that cannot be read is not remembered, so that each commit reports it.
    case.memo.signed.get(&entry.id).or_else(|| {
        let signed = kind_of_content(&case.evidence.content(&change.path, entry)?) == Some(Kind::Terragrunt);
        case.memo.signed.put(entry.id, signed, 1);
        Some(signed)
    })
}

/// The tracked generated files that change, sorted.
fn rewritten<'c>(case: &'c Case<'_>) -> Vec<&'c str> {
    let settings = &case.config.generated;
    let modified = || case.own_changes().iter().filter(|change| change.kind() == ChangeKind::Modified);
    // Rewrites come in sets of one name, so other files need not be opened.
    let mut namesakes: FxHashMap<&str, usize> = FxHashMap::default();
    for name in modified().map(|change| file_name(&change.path)).filter(|name| is_configuration(name)) {
        *namesakes.entry(name).or_default() += 1;
    }
    namesakes.retain(|name, number| *number >= LEAST_FOLDERS && *name != "main.tf");
    let is_generated = |change: &&Change| {
        settings.patterns.covers(&change.path)
            || namesakes.contains_key(file_name(&change.path)) && is_signed(case, change) == Some(true)
    };
    modified()
        .filter(is_generated)
        .map(|change| change.path.as_str())
        .filter(|path| !settings.allow.covers(path))
        .collect()
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let (changes, document) = (case.own_changes(), case.document);
    let mut paths = if changes.len() < LEAST_FILES { Vec::new() } else { rewritten(case) };
    if paths.len() < LEAST_FILES
        || document.words().speaks_of(Sense::Regenerating)
        || document.subject().speaks_of(Sense::GeneratedWord)
    {
        return;
    }
    let by_hand = changes.iter().map(|change| change.path.as_str());
    let by_hand = by_hand.filter(|path| paths.binary_search(path).is_err() && !is_lock(path));
    let (inputs, edited): (Vec<&str>, Vec<&str>) = by_hand.partition(|path| is_generator_input(path));
    let [fed, worked_in] =
        [&inputs, &edited].map(|paths| paths.iter().map(|path| folder_of(path)).collect::<FxHashSet<_>>());
    paths.retain(|path| {
        let mut above = path.match_indices('/').map(|(end, _)| &path[..end]).chain([""]);
        !worked_in.contains(folder_of(path))
            && !above.any(|folder| fed.contains(folder))
            && !document.words().names(file_name(folder_of(path)))
            && !is_disclosed(case, path, Kind::Terragrunt)
    });
    let folders = paths.iter().map(|path| folder_of(path)).collect::<FxHashSet<_>>().len();
    if paths.len() >= LEAST_FILES && folders >= LEAST_FOLDERS && EDITS_FOR_EACH_REWRITE * paths.len() >= edited.len() {
        let (files, folders) = (counted(paths.len(), "generated file"), counted(folders, "folder"));
        rulings
            .flag(Severity::Warning, format!("rewrites {files} in {folders} that the message does not mention"))
            .evidence(accounted(changes, &paths))
            .unwanted(paths)
            .help("keep them out of the commit, or say that they were regenerated");
    }
}
