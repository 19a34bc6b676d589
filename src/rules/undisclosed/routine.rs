//! A routine subject on a commit that does more than the routine.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::files::paths::{self, Class};
use crate::message::routine_of;
use crate::model::path::file_name;
use crate::model::wording::counted;
use crate::model::{Change, Id, Severity, Side, digest};
use crate::rules::diff::{accounted, gather};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "undisclosed/routine",
    severity: Some(Severity::Warning),
    summary: "A routine subject that hides other changes.",
    doc: "\
A subject that a script writes is a promise, and nobody reads the diff under it.

    sync: 2026-03-01 10:00          <- the last 12 such commits touched only .tracker/; this one changes src/ too

With no configuration the habit is learnt from the commit's ancestors: at least 5 of the latest 12 with the same
subject (numbers and scope aside), three in four of which change only a tool's data in one top-level folder.
That gives a note. A `[[contract]]` in the configuration states it outright, and gives a warning; `git-audit init`
proposes those.
Documents, and paths that the message names, are accounted for.

Remedy: commit the other changes on their own.",
    check: Check::Silence(check),
};

/// How many earlier commits with the same subject are compared, and how many it takes to show a habit.
const SAMPLE: usize = 12;
const LEAST: usize = 5;
/// The search gives up after this many commits with other subjects in a row, or before it has found any.
const GAP: usize = 150;
const FIRST_GAP: usize = 60;

/// The top-level folder, with its slash, that holds all of a diff.
fn only_folder(diff: &[Change]) -> Option<&str> {
    let (first, last) = (&diff.first()?.path, &diff.last()?.path);
    Some(&first[..=first.find('/')?]).filter(|folder| last.starts_with(folder))
}

/// The one top-level folder, with its slash, that three in four commits of a routine keep to, and how many do.
pub fn habit<D: AsRef<[Change]>>(diffs: &[D]) -> Option<(&str, usize)> {
    let mut keeping: BTreeMap<&str, Vec<&[Change]>> = BTreeMap::new();
    for diff in diffs.iter().map(AsRef::as_ref) {
        if let Some(folder) = only_folder(diff) {
            keeping.entry(folder).or_default().push(diff);
        }
    }
    let (folder, kept) = keeping.into_iter().max_by_key(|(_, kept)| kept.len())?;
    // People reuse a subject, such as "update docs", for whatever they edit by hand. A script keeps to its own data.
    let is_by_hand = |change: &Change| {
        !matches!(paths::class(&change.path), Class::Settings | Class::Unknown) && !paths::is_journal(&change.path)
    };
    let is_habit = kept.len() >= LEAST && 4 * kept.len() >= 3 * diffs.len();
    (is_habit && !kept.iter().copied().flatten().any(is_by_hand)).then_some((folder, kept.len()))
}

/// The nearest first-parent ancestors with the same routine.
fn predecessors(case: &Case<'_>, routine: &str) -> impl Iterator<Item = Id> {
    let (wanted, mut next, mut left) = (digest(Some(routine)), case.commit.parents.first().copied(), FIRST_GAP);
    let ancestors = std::iter::from_fn(move || {
        let id = next.filter(|_| left > 0)?;
        let read =
            || case.evidence.commit(id).map(|it| (digest(routine_of(&it).as_deref()), it.parents.first().copied()));
        let (routine, parent) = case.memo.routines.get_or(id, read)?;
        (next, left) = (parent, if routine == wanted { GAP } else { left - 1 });
        Some((routine == wanted).then_some(id))
    });
    ancestors.flatten().take(SAMPLE).fuse()
}

/// The diffs of the commit's predecessors, if they are enough to show a habit that it may break.
fn earlier_diffs(case: &Case<'_>) -> Option<Vec<Rc<[Change]>>> {
    /// If so many keep to the commit's own folder, three in four cannot keep to another.
    const ALIKE: usize = SAMPLE / 4 + 1;
    let diff_of = |id: &Id| case.evidence.changes_of(&*case.evidence.commit(*id)?);
    let (routine, own) = (routine_of(case.commit)?, only_folder(case.own_changes()));
    let mut predecessors = predecessors(case, &routine);
    let mut earlier: Vec<Id> = predecessors.by_ref().take(ALIKE).collect();
    let is_alike = |id| diff_of(id).is_some_and(|diff| only_folder(&diff) == own);
    if earlier.len() == ALIKE && own.is_some() && earlier.iter().all(is_alike) {
        return None;
    }
    earlier.extend(predecessors);
    (earlier.len() >= LEAST).then(|| earlier.iter().filter_map(diff_of).filter(|diff| !diff.is_empty()).collect())
}

/// The paths outside what the configuration or the ancestors lead a reader to expect, and what says so.
fn unexpected<'c>(case: &'c Case<'_>) -> Option<(Vec<&'c str>, String, Severity)> {
    let paths = case.own_changes().iter().map(|change| change.path.as_str());
    let contracts: Vec<_> = case
        .config
        .contracts
        .iter()
        .filter(|it| case.document.outline().whole_subject().find(&it.subject).is_some())
        .collect();
    if let Some(contract) = contracts.first() {
        let outside = paths.filter(|path| !contracts.iter().any(|contract| contract.paths.covers(path)));
        let promise = format!("the configuration keeps such a subject to {}", contract.paths.patterns().join(", "));
        return Some((outside.collect(), promise, Severity::Warning));
    }
    let diffs = earlier_diffs(case)?;
    let (usual, keeping) = habit(&diffs).filter(|(usual, _)| case.evidence.entry(Side::After, usual) != Some(None))?;
    let is_named = |path: &str| case.document.words().spells(file_name(path));
    let outside = paths.filter(|path| {
        !path.starts_with(usual) && !paths::is_lock(path) && !paths::is_documentation(path) && !is_named(path)
    });
    Some((
        outside.collect(),
        format!("{keeping} of the last {} commits with this subject touch only {usual}", diffs.len()),
        Severity::Note,
    ))
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    if let Some((outside, promise, severity)) = unexpected(case).filter(|(outside, ..)| !outside.is_empty()) {
        rulings
            .flag(severity, format!("a routine subject hides changes to {}", counted(outside.len(), "other file")))
            .at(case.facts.subject.at)
            .evidence(promise)
            .evidence(gather("not accounted for:", &outside))
            .evidence(accounted(case.own_changes(), &outside))
            .unwanted(outside)
            .help("commit the other changes on their own, under a message that says what they are");
    }
}
