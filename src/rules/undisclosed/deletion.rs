//! Deleted files that the message does not announce.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::paths::{self, Class};
use crate::message::Losses;
use crate::model::path::{ancestors, bare_name, file_name, folder_of};
use crate::model::wording::counted;
use crate::model::{Change, ChangeKind, Severity, Side, Unit};
use crate::rules::diff::{accounted, gather};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "undisclosed/mass-deletion",
    severity: Some(Severity::Error),
    summary: "Many deleted files that the message does not announce.",
    doc: "\
A commit from a stale or sparse work tree deletes whatever that tree lacks, under a message that is true.

    Add a nightly sync job          <- also deletes 1,166 files in 14 folders

Most deletions are meant, so these do not count: files that the message names or counts, moved files, generated or ignored
files, change-log fragments, files that new ones in their folder replace, and files that the commit's edits stop naming.

- It is an error if the commit loses 20 files of code or settings across three top-level folders while it adds new
  ones. Beside edits alone, or a removal in the body, that is a warning.
- The hook warns if the message is only about other work, and three files go from top-level folders that the work does
  not touch; or 20 from anywhere, under a message that explains its work at length.
- Any other loss of 20 files is a note, unless the subject is about a removal, a move or an upheaval.

`forgotten/still-used` reports a deleted file that code still refers to.

Remedy: restore the files, or say what is removed and why.",
    check: Check::Silence(check),
};

/// Any work may delete fewer files than this.
const FEW: usize = 3;
/// So many files are not deleted in passing.
const MANY: usize = 20;
/// One piece of work takes code and its tests, which may be two top-level folders.
const SCATTERED: usize = 3;
/// How many edited files are searched for the names of what went.
const MOST_EDITS: usize = 50;

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let changes = case.own_changes();
    if changes.iter().filter(|change| change.new.is_none()).count() < FEW {
        return;
    }
    let said = case.document.losses();
    let lost = if said == Losses::Announced { Vec::new() } else { unexplained(case) };
    let added: Vec<&Change> =
        case.moves().besides(case.evidence.changes().unwrap_or_default(), ChangeKind::Added).collect();
    let is_counted =
        case.facts.counts.iter().any(|it| it.unit == Unit::FilesRemoved && 2 * it.number >= lost.len() as u64);
    // Where much is new, the new files take the place of the old.
    if lost.len() < FEW || lost.len() <= 2 * added.len() || is_counted {
        return;
    }
    let worked_in: FxHashSet<&str> = changes.iter().filter(|it| it.new.is_some()).map(|it| top(&it.path)).collect();
    let apart =
        lost.iter().filter(|path| !worked_in.contains(top(path)) && (worked_in.is_empty() || !top(path).is_empty()));
    let (is_apart, is_many) = (apart.count() >= FEW, lost.len() >= MANY);
    let is_scattered = !worked_in.is_empty() && is_scattered(&lost) && !case.excuses.other_diffs;
    let is_unspoken = said == Losses::Unspoken;
    let is_about_other_work =
        is_apart && case.document.promises_work() || case.document.explains_at_length() && (is_apart || is_many);
    // A removal that is meant needs edits, but brings no new code.
    let severity = if is_scattered && is_unspoken && added.iter().any(|change| is_live(&change.path)) {
        Severity::Error
    } else if is_scattered {
        Severity::Warning
    } else if is_unspoken && is_about_other_work && !worked_in.is_empty() {
        case.hook_warning(&RULE)
    } else if is_many {
        Severity::Note
    } else {
        return;
    };
    // A sparse work tree deletes files whether or not the message names them, so the remedy covers every deletion.
    let deleted = changes.iter().filter(|change| change.new.is_none()).map(|change| change.path.as_str());
    let paths: Vec<&str> = if is_scattered { deleted.collect() } else { lost };
    rulings
        .flag(severity, format!("deletes {} that the message does not announce", counted(paths.len(), "file")))
        .evidence(gather("not accounted for:", &paths))
        .evidence(accounted(changes, &paths))
        .unwanted(paths)
        .help("restore the files, or say what is removed and why");
}

/// The top-level folder of a path; empty for a file at the root.
fn top(path: &str) -> &str {
    path.split_once('/').map_or("", |(folder, _)| folder)
}

/// Whether a file is code or settings, whose loss can break something.
fn is_live(path: &str) -> bool {
    matches!(paths::class(path), Class::Source | Class::Settings | Class::Manifest)
}

/// Whether code and settings are deleted in several top-level folders. Deleting the same file in each is a clean-up.
fn is_scattered(lost: &[&str]) -> bool {
    let live = || lost.iter().filter(|path| is_live(path));
    let tops: FxHashSet<&str> = live().map(|path| top(path)).filter(|folder| !folder.is_empty()).collect();
    let names: FxHashSet<&str> = live().map(|path| file_name(path)).collect();
    live().count() >= MANY && tops.len() >= SCATTERED && names.len() >= FEW
}

/// The deletions that neither the message nor the rest of the commit explains.
fn unexplained<'c>(case: &'c Case<'_>) -> Vec<&'c str> {
    let changes = case.evidence.changes().unwrap_or_default();
    // A new file may take the place of two in its folder.
    let mut room: FxHashMap<&str, usize> = FxHashMap::default();
    for change in case.moves().besides(changes, ChangeKind::Added) {
        *room.entry(folder_of(&change.path)).or_default() += 2;
    }
    let is_own = |path: &&str| case.own_changes().binary_search_by(|change| change.path.as_str().cmp(path)).is_ok();
    let deleted = case.moves().besides(changes, ChangeKind::Deleted).map(|change| change.path.as_str()).filter(is_own);
    let mut lost: Vec<&str> = deleted
        .filter(|path| room.get_mut(folder_of(path)).filter(|room| **room > 0).map(|room| *room -= 1).is_none())
        .filter(|path| !case.document.words().accounts_for(path) && !paths::is_disposable(path))
        .filter(|path| case.evidence.is_ignored(Side::After, path) == Some(false))
        .collect();
    if lost.len() >= FEW {
        let dropped = dropped_names(case, changes);
        let is_dropped = |name: &str| dropped.as_ref().is_none_or(|dropped| dropped.contains(name));
        let is_gone = |folder: &&str| case.evidence.entry(Side::After, folder) == Some(None);
        lost.retain(|path| {
            !is_dropped(bare_name(path))
                && !ancestors(path).filter(|folder| is_dropped(file_name(folder))).any(|folder| is_gone(&folder))
        });
    }
    lost
}

/// The words of the lines that the commit takes out of code and settings; `None` if a file cannot be read.
fn dropped_names(case: &Case<'_>, changes: &[Change]) -> Option<FxHashSet<String>> {
    let edits = changes.iter().filter(|it| it.kind() == ChangeKind::Modified && !paths::is_documentation(&it.path));
    let mut names = FxHashSet::default();
    for change in edits.filter(|change| !paths::is_journal(&change.path)).take(MOST_EDITS) {
        let lines = case.evidence.lines(change)?;
        let words =
            lines.removed.iter().flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
        names.extend(words.map(str::to_owned));
    }
    Some(names)
}
