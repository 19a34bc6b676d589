//! A deleted file that other files still refer to.

use rustc_hash::FxHashSet;

use super::{MOST_EVIDENCE_LINES, place, remedy_for};
use crate::files::paths::{self, Class};
use crate::files::references::{References, is_output, is_recipe};
use crate::files::{Content, language};
use crate::model::path::{ancestors, extension, file_name, folder_of, upwards};
use crate::model::wording::some_of;
use crate::model::{Severity, Side};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "forgotten/still-used",
    severity: Some(Severity::Error),
    summary: "A deleted file that other files still refer to.",
    doc: "\
A reference that resolved in the parent commit, and no longer does.

    Fix the start-up        <- deletes src/b.ts, and src/a.ts still has `import './b'`

It reads the same references as `forgotten/file`, in every file of the tree, and it is a warning.

It is an error only if live code imports the file and the commit is about other work. Code is live if a chain of imports
leads to it that starts at an entry point such as `main.py`, or is three files long; tests and examples do not count. The
commit is about the removal if it moves the file or adds one of its kind beside it, drops other references to it, or names
the file or its folder in the message.

A bare name, as in `import six`, may now be a library's: that is a warning, or nothing beside a change to a manifest or a
build file. A file that is now ignored, or that the build makes, does not count. Nor does a reference from a file
that already had one which leads nowhere.

Remedy: restore the file, or change the files that refer to it.",
    check: Check::Change(check),
};

/// How many importers are asked whether they are live. Each takes a search of the tree.
const MOST_IMPORTERS: usize = 8;
/// Code that is imported through this many files is in use, wherever the chain starts.
const LONG_CHAIN: usize = 3;

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let deleted = case.own_changes().iter().filter(|change| change.new.is_none()).map(|change| change.path.as_str());
    let may_be_used = |path: &&str| !paths::secret::is_for_secrets(path) && !is_prose(path);
    let deleted: Vec<&str> = deleted.filter(may_be_used).collect();
    if deleted.is_empty() {
        return;
    }
    let references = References::new(case.evidence, &case.memo.references);
    let mut broken = references.broken_by(&deleted, &paths::is_set_aside);
    broken.retain(|it| !is_output(&it.paths[0]) && case.evidence.is_ignored(Side::After, &it.paths[0]) == Some(false));
    let changes = case.evidence.changes().unwrap_or_default();
    // A change to the build may supply a bare name from a library, or a Python module in another language.
    let is_rebuilt = changes.iter().any(|it| it.new.is_some() && (paths::is_manifest(&it.path) || is_recipe(&it.path)));
    broken.retain(|reference| reference.is_local || !is_rebuilt);
    if broken.is_empty() {
        return;
    }
    broken.sort_by(|a, b| (&a.paths[0], &a.from).cmp(&(&b.paths[0], &b.from)));
    let mut gone: Vec<&str> = broken.iter().map(|reference| reference.paths[0].as_str()).collect();
    gone.dedup();
    let mut importers = broken.iter().filter(|it| it.is_local && is_product_code(&it.from)).take(MOST_IMPORTERS);
    let is_sure = !is_about_removal(case, &references, &gone) && importers.any(|it| is_live(&references, &it.from, 0));
    let severity = if is_sure { Severity::Error } else { Severity::Warning };
    let verb = if gone.len() == 1 { "is" } else { "are" };
    let finding = rulings.flag(severity, format!("deletes {}, which {verb} still referred to", some_of(&gone, 3)));
    for reference in broken.iter().take(MOST_EVIDENCE_LINES) {
        finding.evidence(place(reference));
    }
    finding.paths(gone).remedy(remedy_for(&broken)).help("restore the files, or change the files that refer to it");
}

/// Whether the commit shows that it means to take away one of these files or folders.
fn is_about_removal(case: &Case<'_>, references: &References<'_>, gone: &[&str]) -> bool {
    let (changes, words) = (case.evidence.changes().unwrap_or_default(), case.document.words());
    // A file that moves takes the folders above it along.
    let moved = case.moves().pairs.iter().flat_map(|&(from, _)| upwards(&changes[from].path));
    let (moved, dropped): (FxHashSet<&str>, _) = (moved.collect(), references.dropped());
    let added = changes.iter().filter(|change| change.old.is_none());
    let added: FxHashSet<_> = added.map(|change| (folder_of(&change.path), extension(&change.path))).collect();
    let is_emptied = |folder: &&str| case.evidence.entry(Side::After, folder) == Some(None);
    let is_meant = |&path: &&str| {
        moved.contains(path)
            || added.contains(&(folder_of(path), extension(path)))
            || dropped.contains(path)
            || words.names_file(path)
            || ancestors(path).take_while(is_emptied).any(|folder| words.names(file_name(folder)))
    };
    gone.iter().any(is_meant)
}

/// Whether a file is in use, where `chain` imports have led up to it.
fn is_live(references: &References<'_>, path: &str, chain: usize) -> bool {
    let is_live_code = |it: &String| is_product_code(it) && is_live(references, it, chain + 1);
    chain == LONG_CHAIN
        || paths::is_entry_point(path)
        || references.importers(path, &paths::is_set_aside).iter().any(is_live_code)
}

fn is_product_code(path: &str) -> bool {
    language(path).is_some_and(|it| it.content == Content::Code) && !paths::is_test(path) && !paths::is_example(path)
}

fn is_prose(path: &str) -> bool {
    paths::class(path) == Class::Document && language(path).is_some()
}
