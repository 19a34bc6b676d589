//! Deleted files that the message does not announce.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::wording::counted;
use crate::model::{Change, ChangeKind, FileAction, Severity, Unit};
use crate::parse::path::folder_of;
use crate::rules::diff::{accounted, gather};
use crate::rules::generated::is_disposable;
use crate::rules::mentions::Mentions;
use crate::rules::{Case, Report, Rule};

pub static RULE: Rule = Rule {
    id: "undisclosed/mass-deletion",
    severity: Some(Severity::Error),
    summary: "Many deleted files that the message does not announce.",
    doc: "\
A commit from a stale or sparse work tree deletes whatever that tree lacks, under a message that is true.

    Add a nightly sync job          <- also deletes 1,166 files

A deletion is announced when the subject speaks of removing, replacing, moving or reorganising, or when the body does
and also names the file or a folder above it. Moves, generated files, change-log fragments and folders whose files are replaced by new ones
do not count. From 20 files that the message does not name at all it is an error; from 4, or where the message names
their folder but no removal, it is a warning.

Remedy: restore the files, or say what is removed and why.",
    check: Some(check),
};

const ERROR_FROM: usize = 20;
const WARNING_FROM: usize = 4;

/// Words that say that something goes, each without its final `e`.
const REMOVAL: &[&str] = &[
    "remov",
    "delet",
    "drop",
    "purg",
    "prun",
    "retir",
    "untrack",
    "decommission",
    "deprecat",
    "obsolet",
    "replac",
    "migrat",
    "rewrit",
    "rewrote",
    "consolidat",
    "mov",
    "relocat",
    "revert",
    "nuk",
    "rid",
    "teardown",
    "sunset",
    "archiv",
    "eliminat",
    "supersed",
    "unvendor",
    "excis",
    "wipe",
    "wiped",
    "uninstall",
    "scrap",
    "ditch",
    "cull",
    "clean",
    "rm",
    "cruft",
];

/// Words that, in a subject, let a reader expect that files go.
const UPHEAVAL: &[&str] = &[
    "refactor",
    "reorganis",
    "reorganiz",
    "reorg",
    "restructur",
    "renam",
    "merg",
    "split",
    "extract",
    "flatten",
    "inlin",
    "unif",
    "undo",
    "rollback",
    "kill",
    "strip",
    "tear",
    "simplif",
    "dedup",
    "dedupe",
    "deduplicat",
    "convert",
    "switch",
    "tidy",
    "trim",
    "slim",
    "discard",
    "abandon",
    "destroy",
    "overhaul",
    "revamp",
    "rework",
    "redesign",
    "rebrand",
    "gitignor",
    "ignor",
    "combin",
    "fold",
    "collaps",
    "dead",
    "unused",
    "goodbye",
    "bye",
    "reset",
    "regenerat",
    "vendor",
    "squash",
    "streamlin",
    "organis",
    "organiz",
    "gone",
    "del",
    "port",
    "cut",
    "instead",
    "upgrad",
    "reduc",
    "disabl",
    "use",
];

/// Things that are removed from within a file.
const TRIFLES: &[&str] = &[
    "typo",
    "variable",
    "line",
    "comment",
    "whitespace",
    "print",
    "parameter",
    "argument",
    "field",
    "label",
    "annotation",
    "semicolon",
    "statement",
];

fn speaks_of_removal(text: &Mentions) -> bool {
    text.any_form(REMOVAL)
        || ["no longer", "in favor", "in favour", "stop tracking"].iter().any(|words| text.spells(words))
}

/// A fragment of the change log, which a release consumes.
fn is_fragment(path: &str) -> bool {
    let mut folders = path.rsplit('/').skip(1).map(|folder| folder.trim_start_matches('.').to_ascii_lowercase());
    folders.any(|folder| {
        folder.starts_with("change")
            || folder.starts_with("news")
            || matches!(folder.as_str(), "unreleased" | "releasenotes" | "release-notes")
    })
}

/// The deletions that a reader would miss: no moves, no generated files, and none that new files in their folder replace.
fn losses<'c>(case: &Case<'_>, changes: &'c [Change]) -> Vec<&'c str> {
    let mut replaced: FxHashMap<&str, usize> = FxHashMap::default();
    case.moves()
        .besides(changes, ChangeKind::Added)
        .for_each(|change| *replaced.entry(folder_of(&change.path)).or_default() += 2);
    let listed =
        |path: &str| {
            case.facts.files.iter().take(200).any(|claim| {
                claim.action == FileAction::Removed && path.contains(claim.path.trim_end_matches(['/', '*']))
            })
        };
    let mut is_replaced =
        |path| replaced.get_mut(folder_of(path)).filter(|room| **room > 0).map(|room| *room -= 1).is_some();
    let deleted = case.moves().besides(changes, ChangeKind::Deleted).map(|change| change.path.as_str());
    deleted.filter(|path| !is_replaced(path) && !is_disposable(path) && !is_fragment(path) && !listed(path)).collect()
}

fn check(case: &Case<'_>, report: &mut Report) {
    let changes = case.own_changes();
    if changes.iter().filter(|change| change.new.is_none()).count() < WARNING_FROM - 1 {
        return;
    }
    let (subject, lost) = (Mentions::new(case.commit.subject()), losses(case, changes));
    let counted_out = case
        .facts
        .counts
        .iter()
        .any(|count| count.unit == Unit::FilesRemoved && count.number >= lost.len().div_ceil(2) as u64);
    let in_body = speaks_of_removal(case.mentions());
    let upheaval =
        subject.any_form(UPHEAVAL) && (lost.len() < 5 * ERROR_FROM || !subject.any_word(&["use", "upgrade"]));
    // "Remove a debug line" announces no file.
    let trifle = subject.any_word(TRIFLES) && !subject.any_word(&["file", "folder", "directory", "dir", "all", "and"]);
    if (speaks_of_removal(&subject) || upheaval) && !trifle || counted_out || case.facts.squash && in_body {
        return;
    }
    let unnamed: Vec<&str> = lost.iter().copied().filter(|path| !case.mentions().accounts_for(path)).collect();
    let outweigh = |paths: &[&str], times: usize| {
        paths.len() > times * changes.iter().filter(|change| change.old.is_none()).count()
    };
    // A word of removal somewhere in the body may be about anything, so it takes more to doubt it.
    let unexplained = !in_body
        || 2 * unnamed.len() > lost.len() && unnamed.len() >= 5 * ERROR_FROM
        || unnamed.len() == lost.len() && unnamed.len() >= 2 * ERROR_FROM;
    let worked_in: FxHashSet<&str> = changes
        .iter()
        .filter(|change| change.new.is_some())
        .flat_map(|change| [folder_of(&change.path), folder_of(folder_of(&change.path))])
        .collect();
    let apart = unnamed.iter().filter(|path| !worked_in.contains(folder_of(path))).count();
    let promises_work = subject.any_word(&["fix", "add", "feat", "implement"]);
    let (severity, paths) = match () {
        () if !unexplained => return,
        () if unnamed.len() >= ERROR_FROM && outweigh(&unnamed, 2) && 2 * unnamed.len() > lost.len() => (
            Severity::Error,
            case.moves().besides(changes, ChangeKind::Deleted).map(|change| change.path.as_str()).collect(),
        ),
        () if lost.len() >= ERROR_FROM && outweigh(&lost, 2) => (Severity::Warning, lost),
        () if unnamed.len() == changes.len() && (promises_work || unnamed.len() >= ERROR_FROM / 2) => {
            (Severity::Warning, unnamed)
        }
        () if apart >= WARNING_FROM && outweigh(&unnamed, 1) && unnamed.len() < changes.len() => {
            (Severity::Warning, unnamed)
        }
        () => return,
    };
    report
        .flag(severity, format!("deletes {} that the message does not announce", counted(paths.len(), "file")))
        .evidence(format!("not accounted for: {}", gather(&paths)))
        .evidence(accounted(changes, &paths))
        .unwanted(paths)
        .help("restore the files, or say what is removed and why");
}
