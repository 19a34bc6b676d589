//! The true facts of a staged change, in words that the grammar reads back.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::wording::grouped;
use crate::model::{Address, Change, ChangeKind, Side};
use crate::runs::{Action, Kind, Run, Trailer};
use crate::terraform::{Lookup, Tree};

/// The most paths under one heading. A longer list says no more than the diff.
const MOST_PATHS: usize = 20;

/// The body of a message, to go under a subject.
pub fn draft(changes: &[Change], trailers: &[Trailer], tree: &Tree<'_>) -> String {
    let (tests, runs): (Vec<&Run>, Vec<&Run>) =
        trailers.iter().map(|trailer| &trailer.run).partition(|run| run.kind == Kind::Tests);
    let mut stacks: BTreeMap<(&str, Option<&str>), Vec<&Run>> = BTreeMap::new();
    runs.into_iter().for_each(|run| stacks.entry((&run.folder, run.target.name())).or_default().push(run));
    let mut paragraphs = files(changes);
    for ((stack, environment), runs) in &stacks {
        let prefix = match (is_plain(stack), environment.filter(|name| is_plain(name))) {
            _ if stacks.len() == 1 => String::new(),
            (true, Some(name)) => format!("{stack} ({name}): "),
            (true, None) => format!("{stack}: "),
            (false, name) => name.map(|name| format!("{name}: ")).unwrap_or_default(),
        };
        paragraphs.extend(of_stack(stack, runs, &prefix, tree));
    }
    paragraphs.extend((!tests.is_empty()).then(|| of_tests(&tests)));
    paragraphs.push(trailers.iter().map(|trailer| format!("{trailer}\n")).collect());
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n")
}

/// Other names could be read as several words, or as a claim of their own.
fn is_plain(path: &str) -> bool {
    let is_edge = |c: char| c.is_alphanumeric() || c == '_';
    path.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c)) && path.ends_with(is_edge) && !path.starts_with('-')
}

fn list<S: AsRef<str>>(heading: &str, items: impl IntoIterator<Item = S>, more: usize) -> String {
    let items: String = items.into_iter().map(|item| format!("- {}\n", item.as_ref())).collect();
    match (items.is_empty(), more) {
        (true, _) => items,
        (false, 0) => format!("{heading}:\n{items}"),
        (false, more) => format!("{heading}:\n{items}- and {} more\n", grouped(more)),
    }
}

fn files(changes: &[Change]) -> Vec<String> {
    let of = |kind| changes.iter().filter(move |change| change.kind() == kind);
    let mut gone: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    of(ChangeKind::Deleted).for_each(|change| gone.entry(change.old.map(|old| old.id)).or_default().push(&change.path));
    let (mut added, mut renamed) = (Vec::new(), Vec::new());
    for change in of(ChangeKind::Added) {
        match gone.get_mut(&change.new.map(|new| new.id)).and_then(Vec::pop) {
            Some(old) => renamed.push(vec![old, &change.path]),
            None => added.push(vec![change.path.as_str()]),
        }
    }
    let mut removed: Vec<Vec<&str>> = gone.into_values().flatten().map(|path| vec![path]).collect();
    removed.sort();
    let changed = of(ChangeKind::Modified).map(|change| vec![change.path.as_str()]).collect();
    let groups =
        [("Files added", added), ("Files changed", changed), ("Files renamed", renamed), ("Files removed", removed)];
    let paragraph = |(heading, all): (&str, Vec<Vec<&str>>)| {
        let shown: Vec<String> = all
            .iter()
            .filter(|paths| paths.iter().all(|path| is_plain(path)))
            .take(MOST_PATHS)
            .map(|paths| paths.join(" -> "))
            .collect();
        list(heading, &shown, all.len() - shown.len())
    };
    groups.into_iter().map(paragraph).collect()
}

fn of_stack(stack: &str, runs: &[&Run], prefix: &str, tree: &Tree<'_>) -> Vec<String> {
    let place = if stack.is_empty() || !is_plain(stack) { String::new() } else { format!(" in {stack}") };
    let addresses = |is_distinctive: &dyn Fn(&Run) -> bool, test: &dyn Fn(Action) -> bool| -> BTreeSet<&str> {
        runs.iter().filter(|run| is_distinctive(run)).flat_map(|run| run.addresses(test).collect::<Vec<_>>()).collect()
    };
    // What was imported may have been moved or forgotten since.
    let mut imported = addresses(&|run| run.kind != Kind::Plan && !run.failed, &|action| action == Action::Import);
    imported.retain(|address| {
        Address::parse(address)
            .is_some_and(|(address, _)| tree.look_up(Side::After, stack, &address) != Lookup::Missing)
    });
    let is_applied = runs.iter().any(|run| run.is_current_apply());
    let pending = runs.iter().rfind(|run| run.kind == Kind::Plan && !run.failed && !run.narrowed && !is_applied);
    let losses = |heading: &str, is_distinctive: &dyn Fn(&Run) -> bool, wanted| {
        list(&format!("{heading}{place}"), addresses(is_distinctive, &|action| action == wanted), 0)
    };
    let counts =
        (0..runs.len()).filter_map(|at| Some(format!("{prefix}{}\n", counts(runs[at], &runs[..at], &runs[at + 1..])?)));
    vec![
        list(&format!("Imported{place}"), imported, 0),
        counts.collect(),
        losses("Destroyed", &|run| run.kind.applies(), Action::Delete),
        losses("Replaced", &|run| run.kind.applies(), Action::Replace),
        losses("To be destroyed", &|run| pending == Some(&run), Action::Delete),
        losses("To be replaced", &|run| pending == Some(&run), Action::Replace),
    ]
}

/// The line of one plan or apply, labelled by its place among the imports and applies.
fn counts(run: &Run, before: &[&Run], after: &[&Run]) -> Option<String> {
    if run.failed && run.kind.applies() {
        return Some(format!("An apply failed with status {}.", run.exit));
    }
    let (tally, imports) = (run.tally?, |runs: &[&Run]| runs.iter().any(|run| run.kind == Kind::Import && !run.failed));
    let is_applied = |runs: &[&Run]| runs.iter().any(|run| run.is_current_apply());
    let label = match run.kind {
        Kind::Plan if imports(after) && imports(before) => return None,
        Kind::Plan if run.narrowed => "Partial plan",
        Kind::Plan if imports(after) => "Pre-import plan",
        Kind::Plan if is_applied(before) && !is_applied(after) => "Post-apply plan",
        Kind::Plan if imports(before) => "Post-import plan",
        Kind::Plan => "Plan",
        _ if run.earlier => return Some(format!("Earlier apply: {}", Run::as_applied(tally))),
        _ if run.narrowed => return Some(format!("Targeted apply: {}", Run::as_applied(tally))),
        _ => return Some(format!("Apply: {}", Run::as_applied(tally))),
    };
    Some(if run.no_changes { format!("{label}: No changes.") } else { format!("{label}: {tally}") })
}

fn of_tests(all: &[&Run]) -> String {
    let whole = all.iter().rfind(|run| !run.narrowed).filter(|_| all.iter().all(|run| !run.failed));
    match whole.map(|run| run.tests) {
        Some(Some(tests)) if tests.passed == 0 => String::new(),
        Some(Some(tests)) => format!("Tests: {} passed{}.\n", tests.passed, tests.skipped_note()),
        Some(None) => "The tests pass.\n".to_owned(),
        None if all.iter().any(|run| run.failed) => "Some tests fail.\n".to_owned(),
        None => "Only some of the tests were run.\n".to_owned(),
    }
}
