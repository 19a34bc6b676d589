//! Scripts that cannot be run.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::files::paths;
use crate::files::script_calls::{ScriptUse, interpreter, may_change_mode, may_hold_commands, script_use};
use crate::message::Sense;
use crate::model::path::{extension, file_name, folder_of};
use crate::model::wording::counted;
use crate::model::{Change, EntryKind, EvidenceLine, Location, Remedy, Severity, Side};
use crate::rules::versions::text;
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "undisclosed/run-bit",
    severity: Some(Severity::Warning),
    summary: "A script that needs the executable bit, and lacks it.",
    doc: "\
An editor, a copy or a checkout on Windows drops the bit, and the script fails with \"Permission denied\".

    Pack on every push              <- adds `run: ./ci/pack.sh`, and ci/pack.sh with mode 644

It needs a script that begins with `#!`. It is a warning if a pipeline calls it directly, or if it loses the bit and is a
shell script or is called directly. Only the hook warns of other scripts that lose it, and of a new shell script in a folder
where nearly all others have it. It is a note if another file calls a new script, or runs it as in `bash ci/test.sh`. It
leaves alone a file that the commit sources or gives to `chmod`, a message that mentions permissions, and a commit of modes alone.

Remedy: `git update-index --chmod=+x FILE`, and `chmod +x FILE`.",
    check: Check::Silence(check),
};

/// How many executable siblings make a habit, and how many it takes to outweigh one that is not.
const LEAST_SIBLINGS: usize = 3;
const SIBLINGS_FOR_EACH_EXCEPTION: usize = 9;
/// The most files of a commit that are searched for the uses of a script, and the most scripts that are searched for.
const MOST_READ: usize = 30;
/// More lines of evidence than this would hide the remedy.
const MOST_SHOWN: usize = 4;

/// Whether the files of an extension in a folder were nearly all executable.
fn is_habit(case: &Case<'_>, folder: &str, ending: &str) -> bool {
    let siblings = case.evidence.list(Side::Before, folder).unwrap_or_default();
    let count = |kind| siblings.iter().filter(|(name, entry)| entry.kind == kind && extension(name) == ending).count();
    count(EntryKind::Executable) >= LEAST_SIBLINGS.max(SIBLINGS_FOR_EACH_EXCEPTION * count(EntryKind::File))
}

/// How the commit's other files use a script, and where. `None` if one of them may set the bit.
fn uses(case: &Case<'_>, callers: &[&Change], script: &str, interpreter: &str) -> Option<Vec<(ScriptUse, Location)>> {
    let mut found = Vec::new();
    for caller in callers.iter().filter(|caller| caller.path != script) {
        let Some(text) = text(case, &caller.path, caller.new).filter(|it| it.contains_str(file_name(script))) else {
            continue;
        };
        let (text, mut above) = (text.to_str_lossy(), "");
        for (number, line) in (1..).zip(text.lines()) {
            if may_change_mode(line, script) {
                return None;
            }
            let used = script_use(std::mem::replace(&mut above, line), line, script, interpreter);
            found.extend(used.map(|it| (it, Location::new(&caller.path, number))));
        }
    }
    Some(found)
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let changes = case.own_changes();
    let ran = |change: &Change| change.old.is_some_and(|old| old.kind == EntryKind::Executable);
    let all = case.evidence.changes().unwrap_or_default();
    // Only a commit that deletes a program is searched for moves.
    let moves = if changes.iter().any(|it| ran(it) && it.new.is_none()) { &case.moves().pairs[..] } else { &[] };
    let moved = moves.iter().map(|&(from, to)| (&all[from], &all[to]));
    let versions = changes.iter().map(|it| (it, it)).chain(moved).filter(|(old, _)| ran(old));
    let lost: Vec<_> = versions.filter_map(|(old, new)| Some((new.path.as_str(), new.new?, Some(&old.path)))).collect();
    let new = case.new_files().filter(|(path, _)| paths::may_be_script(path) && lost.iter().all(|it| it.0 != *path));
    let scripts = lost.iter().copied().chain(new.map(|(path, entry)| (path, entry, None)));
    let callers = std::cell::LazyCell::new(|| {
        changes.iter().filter(|it| it.new.is_some() && may_hold_commands(&it.path)).take(MOST_READ).collect::<Vec<_>>()
    });
    let (mut habits, mut found, mut searches) = (FxHashMap::default(), Vec::new(), 0..MOST_READ);
    for (path, entry, origin) in scripts.filter(|(_, entry, _)| entry.kind == EntryKind::File) {
        let Some(content) = text(case, path, Some(entry)) else { continue };
        let Some(interpreter) = interpreter(&content) else { continue };
        let callers = if searches.next().is_some() { &callers[..] } else { &[] };
        let Some(uses) = uses(case, callers, path, interpreter) else { continue };
        let used = |wanted| uses.iter().find(|(it, _)| *it == wanted).map(|(_, place)| place);
        let (is_shell, place) = (paths::may_be_shell_script(path), (folder_of(path), extension(path)));
        if let Some(call) = used(ScriptUse::Called) {
            // A new script often gets the bit from whatever installs it.
            let is_sure = origin.is_some() || paths::is_pipeline(&call.path) && !paths::is_vendored(&call.path);
            let severity = if is_sure { Severity::Warning } else { Severity::Note };
            found.push((severity, path, EvidenceLine::at(call.clone(), format!("calls {path} directly"))));
            continue;
        }
        let why = if let Some(origin) = origin {
            format!("the parent has {origin} as executable")
        } else if is_shell && *habits.entry(place).or_insert_with(|| is_habit(case, place.0, place.1)) {
            format!("the scripts beside {path} are executable")
        } else {
            continue;
        };
        let severity = match used(ScriptUse::Interpreted) {
            Some(_) => Severity::Note,
            None if origin.is_some_and(|it| it == path) && is_shell => Severity::Warning,
            // Scripts in other languages are often imported, installed or handed to their interpreter.
            None => case.hook_warning(&RULE),
        };
        if used(ScriptUse::Sourced).is_none() && !case.document.words().speaks_of(Sense::FileModeWord) {
            found.push((severity, path, why.into()));
        }
    }
    if changes.iter().all(|change| change.old.map(|it| it.id) == change.new.map(|it| it.id)) {
        return;
    }
    found.sort_by_key(|&(severity, ..)| severity);
    for group in found.chunk_by(|one, other| one.0 == other.0) {
        let message = format!("commits {} without the executable bit", counted(group.len(), "script"));
        rulings
            .flag(group[0].0, message)
            .evidence_lines(group.iter().take(MOST_SHOWN).map(|(.., why)| why.clone()))
            .paths(group.iter().map(|&(_, path, _)| path))
            .help("run `chmod +x` and `git update-index --chmod=+x` on them")
            .remedy(Remedy::MakeExecutable);
    }
}
