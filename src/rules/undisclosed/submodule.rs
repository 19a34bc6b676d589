//! A submodule that goes back to an earlier commit.

use std::sync::Arc;

use crate::message::Sense;
use crate::model::path::file_name;
use crate::model::{Change, Commit, Entry, EntryKind, Remedy, Severity};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "undisclosed/submodule",
    severity: Some(Severity::Warning),
    summary: "A submodule that is set back to an earlier commit, beside other work and without a word.",
    doc: "\
`git pull` leaves a submodule where it was, and the next `git commit -a` records that old commit.

    Fix the greeting                <- also undoes \"Bump core\"

It looks at the last 200 commits. A message that names the submodule or mentions undoing is left alone.

Remedy: `git submodule update` once the path is unstaged, or say why it goes back.",
    check: Check::Silence(check),
};

const SEARCHED: usize = 200;

/// The commit that moved the submodule on from where this change puts it back.
fn undone(case: &Case<'_>, path: &str, old: Entry, new: Entry) -> Option<Arc<Commit>> {
    let history = case.ancestors().take(SEARCHED);
    let history: Vec<_> = history.map_while(|it| Some((case.evidence.entry_in(it.id, path)??, it))).collect();
    let first_use = |entry| history.iter().rposition(|(it, _)| *it == entry);
    // Where the old commit came first, this change repairs such a slip.
    (first_use(new)? > first_use(old)?).then_some(())?;
    let left_at = history.iter().position(|(it, _)| *it == new)?;
    Some(history[left_at.checked_sub(1)?].1.clone())
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let is_submodule = |entry: &Entry| entry.kind == EntryKind::Submodule;
    let changes = case.own_changes();
    for Change { path, old, new } in changes {
        if let Some((old, new)) = old.filter(is_submodule).zip(new.filter(is_submodule))
            && changes.iter().any(|other| !other.new.as_ref().is_some_and(is_submodule))
            && !case.document.words().word(file_name(path))
            && !case.document.words().speaks_of(Sense::Undoing | Sense::SubmoduleWord)
            && let Some(undone) = undone(case, path, old, new)
        {
            rulings
                .flag(Severity::Warning, format!("sets the submodule {path} back to {}", new.id.short()))
                .evidence(format!("{}, and had moved it on", undone.title()))
                .paths([path])
                .remedy(Remedy::Undo)
                .help("unstage it and run `git submodule update`, or say why it goes back");
        }
    }
}
