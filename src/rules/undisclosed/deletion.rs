//! Deleted files that the message does not announce.

use rustc_hash::FxHashMap;

use crate::model::wording::counted;
use crate::model::{ChangeKind, FileAction, Severity, Unit};
use crate::parse::path::folder_of;
use crate::rules::diff::{accounted, gather};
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
and also names the file or a folder above it. Moves, generated files, and folders whose files are replaced by new ones
do not count. From 20 files that the message does not name at all it is an error; from 4, or where the message names
their folder but no removal, it is a warning.

Remedy: restore the files, or say what is removed and why.",
    check: Some(check),
};

const ERROR_FROM: usize = 20;
const WARNING_FROM: usize = 4;

/// The stems of words that announce that files go.
const REMOVAL: &[&str] = &[
    "remov",
    "delet",
    "drop",
    "clean",
    "purg",
    "prun",
    "retir",
    "untrack",
    "decommission",
    "deprecat",
    "obsolet",
    "replac",
    "migrat",
    "rewr",
    "refactor",
    "reorgani",
    "restructur",
    "consolidat",
    "mov",
    "renam",
    "relocat",
    "merg",
    "split",
    "extract",
    "flatten",
    "inlin",
    "unif",
    "revert",
    "undo",
    "rollback",
    "kill",
    "nuke",
    "rid",
    "strip",
    "tear",
    "teardown",
    "sunset",
    "archiv",
    "eliminat",
    "simplif",
    "dedup",
    "supersed",
    "convert",
    "switch",
    "tidy",
    "trim",
    "slim",
    "unvendor",
    "excis",
    "wipe",
    "discard",
    "abandon",
    "uninstall",
    "destroy",
    "overhaul",
    "revamp",
    "rework",
    "redesign",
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
    "organi",
    "scrap",
    "ditch",
    "cull",
    "gone",
];

fn speaks_of_removal(text: &Mentions) -> bool {
    text.any_stem(REMOVAL)
        || text.any_word(&["rm", "del", "port", "ported", "cut", "instead"])
        || text.spells("no longer")
        || text.spells("in favor")
        || text.spells("in favour")
        || text.word("stop tracking")
}

fn check(case: &Case<'_>, report: &mut Report) {
    let changes = case.own_changes();
    if changes.iter().filter(|change| change.new.is_none()).count() < WARNING_FROM - 1 {
        return;
    }
    let (subject, mentions) = (Mentions::new(case.commit.subject()), case.mentions());
    let (in_subject, anywhere) = (speaks_of_removal(&subject), speaks_of_removal(mentions));
    let mut replaced: FxHashMap<&str, usize> = FxHashMap::default();
    case.moves()
        .besides(changes, ChangeKind::Added)
        .for_each(|change| *replaced.entry(folder_of(&change.path)).or_default() += 2);
    let mut deleted: Vec<&str> = Vec::new();
    for change in case.moves().besides(changes, ChangeKind::Deleted) {
        match replaced.get_mut(folder_of(&change.path)).filter(|room| **room > 0) {
            Some(room) => *room -= 1,
            None if crate::rules::generated::is_disposable(&change.path) => {}
            None => deleted.push(&change.path),
        }
    }
    let counted_out = case
        .facts
        .counts
        .iter()
        .any(|count| count.unit == Unit::FilesRemoved && 2 * count.number >= deleted.len() as u64);
    let listed =
        |path: &str| {
            case.facts.files.iter().take(200).any(|claim| {
                claim.action == FileAction::Removed && path.contains(claim.path.trim_end_matches(['/', '*']))
            })
        };
    let (named, unnamed): (Vec<&str>, Vec<&str>) =
        deleted.into_iter().filter(|path| !listed(path)).partition(|path| mentions.accounts_for(path));
    let additions = changes.iter().filter(|change| change.old.is_none()).count();
    let whole_commit = unnamed.len() == changes.len();
    let (severity, paths) = match () {
        () if in_subject || counted_out || case.facts.squash && anywhere => return,
        () if unnamed.len() >= ERROR_FROM
            && unnamed.len() > 2 * additions
            && (!anywhere
                || unnamed.len() > named.len() && unnamed.len() >= 5 * ERROR_FROM
                || named.is_empty() && unnamed.len() >= 2 * ERROR_FROM) =>
        {
            (Severity::Error, if anywhere { unnamed } else { [named, unnamed].concat() })
        }
        () if anywhere => return,
        () if named.len() + unnamed.len() >= ERROR_FROM && named.len() + unnamed.len() > 2 * additions => {
            (Severity::Warning, [named, unnamed].concat())
        }
        () if unnamed.len() >= WARNING_FROM && unnamed.len() > additions || whole_commit => {
            (Severity::Warning, unnamed)
        }
        () => return,
    };
    let mut paths = paths;
    paths.sort_unstable();
    report
        .flag(severity, format!("deletes {} that the message does not announce", counted(paths.len(), "file")))
        .evidence(format!("not accounted for: {}", gather(&paths)))
        .evidence(accounted(changes, &paths))
        .unwanted(paths)
        .help("restore the files, or say what is removed and why");
}
