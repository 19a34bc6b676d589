//! Scripts that cannot be run.

use rustc_hash::FxHashMap;

use crate::files::paths;
use crate::message::Sense;
use crate::model::path::{extension, file_name, folder_of};
use crate::model::wording::counted;
use crate::model::{Change, Entry, EntryKind, Remedy, Severity, Side};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "undisclosed/run-bit",
    severity: Some(Severity::Warning),
    summary: "A script that loses its executable bit, or lacks the one that its siblings have.",
    doc: "\
An editor, a copy or a checkout on Windows drops the bit, and the script fails with \"Permission denied\".

It needs a script that begins with `#!`. A shell script that was executable and no longer is gets a warning. Only the
hook warns of other scripts that lose the bit, and of a new shell script in a folder where nearly all others have it. A
file that the commit sources, a message that speaks of permissions, and a commit that changes nothing but modes are left
alone. It is only a note if the commit itself runs each script through an interpreter, as in `bash ci/test.sh`.

Remedy: `git update-index --chmod=+x FILE`, and `chmod +x FILE`.",
    check: Check::Silence(check),
};

/// How many executable siblings make a habit, and how many it takes to outweigh one that is not.
const LEAST_SIBLINGS: usize = 3;
const SIBLINGS_FOR_EACH_EXCEPTION: usize = 9;
/// The most files that are searched for one that sources or runs a script.
const MOST_READ: usize = 20;

/// Whether the files of an extension in a folder were nearly all executable.
fn is_habit(case: &Case<'_>, folder: &str, ending: &str) -> bool {
    let siblings = case.evidence.list(Side::Before, folder).unwrap_or_default();
    let count = |kind| siblings.iter().filter(|(name, entry)| entry.kind == kind && extension(name) == ending).count();
    count(EntryKind::Executable) >= LEAST_SIBLINGS.max(SIBLINGS_FOR_EACH_EXCEPTION * count(EntryKind::File))
}

/// Whether another script of the commit reads this one with `.` or `source`, for which it needs no bit.
fn is_sourced(case: &Case<'_>, path: &str) -> bool {
    let sources = |line: &String| {
        matches!(line.split_whitespace().next(), Some("." | "source")) && line.contains(file_name(path))
    };
    let scripts = case.own_changes().iter().filter(|change| paths::may_be_shell_script(&change.path));
    scripts
        .take(MOST_READ)
        .any(|change| case.evidence.lines(change).is_none_or(|lines| lines.added.iter().any(sources)))
}

/// Whether the commit hands a script to the program that its `#!` line names, or to `sh`, for which it needs no bit.
fn is_interpreted(case: &Case<'_>, path: &str) -> Option<bool> {
    let text = case.evidence.content(path, case.evidence.entry(Side::After, path)??)?;
    let first_line = String::from_utf8_lossy(text.split(|&byte| byte == b'\n').next()?);
    let program = first_line.split_whitespace().map(file_name).rfind(|word| !word.starts_with('-'))?;
    let runs = |line: &String| {
        let words = line.split([' ', '\t', '"', '\'', '`']).filter(|word| !word.is_empty() && !word.starts_with('-'));
        let words: Vec<&str> = words.map(file_name).collect();
        words.windows(2).any(|pair| [program, "sh"].contains(&pair[0]) && pair[1] == file_name(path))
    };
    let mut diffs = case.own_changes().iter().take(MOST_READ).filter_map(|change| case.evidence.lines(change));
    Some(diffs.any(|lines| lines.added.iter().any(runs)))
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let (changes, is_plain) = (case.own_changes(), |entry: &Entry| entry.kind == EntryKind::File);
    let is_script = |path: &str, entry| case.evidence.content(path, entry).is_some_and(|text| text.starts_with(b"#!"));
    let lost = changes.iter().filter(|change| change.old.is_some_and(|old| old.kind == EntryKind::Executable));
    let lost = lost.filter(|change| change.new.filter(is_plain).is_some_and(|new| is_script(&change.path, new)));
    let mut habits = FxHashMap::default();
    let lacking = case.new_files().filter(|&(path, entry)| {
        let (folder, ending) = (folder_of(path), extension(path));
        is_plain(&entry)
            && paths::may_be_shell_script(path)
            && *habits.entry((folder, ending)).or_insert_with(|| is_habit(case, folder, ending))
            && is_script(path, entry)
            && !is_sourced(case, path)
    });
    // Scripts in other languages are often imported, installed or handed to their interpreter.
    let (shell, other) = lost.map(|change| change.path.as_str()).partition(|path| paths::may_be_shell_script(path));
    let found: [(Vec<&str>, _, _); 3] = [
        (shell, Severity::Warning, "the parent has them as executable"),
        (other, case.hook_warning(&RULE), "the parent has them as executable"),
        (lacking.map(|(path, _)| path).collect(), case.hook_warning(&RULE), "the scripts beside them are executable"),
    ];
    let changes_content = |change: &Change| change.old.map(|it| it.id) != change.new.map(|it| it.id);
    for (paths, severity, evidence) in found.into_iter().filter(|(paths, ..)| !paths.is_empty()) {
        if changes.iter().any(changes_content) && !case.document.words().speaks_of(Sense::FileModeWord) {
            let needs_bit =
                paths.len() > MOST_READ || paths.iter().any(|path| is_interpreted(case, path) != Some(true));
            rulings
                .flag(
                    if needs_bit { severity } else { Severity::Note },
                    format!("commits {} without the executable bit", counted(paths.len(), "script")),
                )
                .evidence(evidence)
                .paths(paths)
                .help("run `chmod +x` and `git update-index --chmod=+x` on them")
                .remedy(Remedy::MakeExecutable);
        }
    }
}
