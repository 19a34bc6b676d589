//! The events that take a look inside the blocks: changed resources, changed stacks, and renamed folders.

use std::collections::{BTreeMap, BTreeSet};

use super::blocks::stack_of;
use super::{Event, Kind, Source};
use crate::model::path::{extension, file_name, folder_of};
use crate::model::wording::counted;
use crate::model::{Change, Entry, Side, digest};
use crate::terraform::{Settings, Tree, is_configuration, is_terraform, spelled};

/// Besides Terraform itself, the files that a stack reads its settings from.
const INPUTS: [&str; 7] = ["tfvars", "hcl", "json", "yaml", "yml", "tpl", "tftpl"];
/// Past this many pairs of a folder that goes and one that comes, only those of the same name are compared.
const MOST_PAIRS: usize = 250_000;

/// The changed files of one folder that belong to one stack.
#[derive(Default)]
struct Folder<'c> {
    path: &'c str,
    stack: String,
    changes: Vec<&'c Change>,
    before: Settings,
    after: Settings,
}

/// Turns the blocks of a renamed folder into moves, and adds what the commit changes.
pub(super) fn add_to(events: &mut Vec<Event>, tree: &Tree<'_>) {
    let folders = folders(tree);
    for (old, new) in renames(&folders, tree) {
        mark_moved(events, old, new);
        events.extend(changed_blocks(&old.before, new));
    }
    events.extend(folders.iter().flat_map(|folder| changed_blocks(&folder.before, folder)));

    // A stack whose variables, outputs or inputs are all that changes gets one event, with no address.
    let known: BTreeSet<&str> = events.iter().flat_map(Event::stacks).collect();
    let mut others: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for folder in folders.iter().filter(|it| it.before.rest != it.after.rest && !known.contains(it.stack.as_str())) {
        others.entry(&folder.stack).or_default().extend(folder.changes.iter().map(|change| change.path.as_str()));
    }
    events.extend(others.into_iter().map(|(stack, paths)| {
        let files = if paths.len() > 3 { counted(paths.len(), "file") } else { paths.join(", ") };
        Event::new(Kind::Changed, Source::Tree, Some(stack.to_owned()), format!("changed in {files}"))
    }));
}

/// A folder with a file that cannot be read is left out.
fn folders<'c>(tree: &Tree<'c>) -> Vec<Folder<'c>> {
    let mut by_place: BTreeMap<(&str, String), Vec<&Change>> = BTreeMap::new();
    for change in tree.evidence.changes().unwrap_or_default().iter().filter(|it| !it.path.contains(".terra")) {
        if let Some(stack) = reader_of(tree, &change.path) {
            by_place.entry((folder_of(&change.path), stack)).or_default().push(change);
        }
    }
    let read = |((path, stack), changes): ((&'c str, String), Vec<&'c Change>)| {
        let mut folder = Folder { path, stack, ..Folder::default() };
        for change in &changes {
            for (settings, entry) in [(&mut folder.before, change.old), (&mut folder.after, change.new)] {
                match entry.filter(Entry::is_file) {
                    Some(entry) if matches!(extension(&change.path), "tf" | "tofu" | "tfvars" | "hcl") => {
                        settings.add_hcl(&change.path, &tree.evidence.content(&change.path, entry)?)?;
                    }
                    Some(entry) => settings.add_other(digest(entry.id)),
                    None => {}
                }
            }
        }
        Some(Folder { changes, ..folder })
    };
    by_place.into_iter().filter_map(read).collect()
}

/// The stack that reads a file. A variable file that no stack with resources holds belongs to the one that it is named
/// after.
fn reader_of(tree: &Tree<'_>, path: &str) -> Option<String> {
    let name = file_name(path);
    if is_terraform(name) {
        return Some(stack_of(tree, path));
    }
    let above = INPUTS.contains(&extension(name)).then(|| tree.stack_above(path))?;
    let Some(stem) = name.strip_suffix(".tfvars") else { return above.map(str::to_owned) };
    let only_has_variables = |stack: &str| {
        let files = tree.module(Side::After, stack, "").files;
        files
            .iter()
            .all(|(path, file)| is_configuration(file_name(path)) && file.resources.is_empty() && file.calls.is_empty())
    };
    let mut named = tree.stacks().iter().map(String::as_str).filter(|stack| file_name(stack) == stem);
    let named = named.next().filter(|_| named.next().is_none() && above.is_none_or(only_has_variables));
    named.or(above).or_else(|| tree.lasts("").then_some("")).map(|stack| spelled(stack).to_owned())
}

/// Pairs each folder that loses all its Terraform with a new one that has at least half of its blocks unchanged.
fn renames<'f, 'c>(folders: &'f [Folder<'c>], tree: &Tree<'_>) -> Vec<(&'f Folder<'c>, &'f Folder<'c>)> {
    let without = |side: fn(&Change) -> Option<Entry>| -> Vec<&Folder<'_>> {
        let has_terraform = |folder: &Folder<'_>| folder.changes.iter().any(|it| is_terraform(file_name(&it.path)));
        let lacks_side = |folder: &Folder<'_>| folder.changes.iter().all(|change| side(change).is_none());
        folders.iter().filter(|it| has_terraform(it) && lacks_side(it) && !tree.lasts(it.path)).collect()
    };
    let (gone, mut new) = (without(|change| change.new), without(|change| change.old));
    let compares_all = gone.len() * new.len() <= MOST_PAIRS;
    let pair = |old: &'f Folder<'c>| {
        let likeness = |(at, new): (usize, &&Folder<'_>)| {
            let is_namesake = file_name(old.path) == file_name(new.path);
            let (before, after) = (&old.before, (compares_all || is_namesake).then_some(&new.after)?);
            let same = before
                .blocks
                .iter()
                .filter(|(address, block)| after.blocks.get(*address).is_some_and(|it| it.0 == block.0))
                .count();
            let is_like = match before.blocks.len() {
                0 => after.blocks.is_empty() && before.rest == after.rest,
                all => 2 * same >= all,
            };
            is_like.then_some((same, is_namesake, std::cmp::Reverse(at)))
        };
        let (.., std::cmp::Reverse(at)) = new.iter().enumerate().filter_map(likeness).max()?;
        Some((old, new.remove(at)))
    };
    gone.into_iter().filter_map(pair).collect()
}

/// What both folders have is moved. What only one has is removed or declared by itself.
fn mark_moved(events: &mut Vec<Event>, old: &Folder<'_>, new: &Folder<'_>) {
    let is_in = |event: &Event, folder: &Folder<'_>| match &event.path {
        Some(path) => folder_of(path) == folder.path,
        None => event.stack.as_deref() == Some(spelled(folder.path)),
    };
    let is_shared =
        |address: &String| old.before.blocks.contains_key(address) && new.after.blocks.contains_key(address);
    events.retain_mut(|event| {
        let is_moved = event.address.as_ref().is_none_or(is_shared);
        if event.kind == Kind::Removed && is_in(event, old) {
            event.whole_stack = false;
            event.text = format!("removed from {}", event.path.as_deref().unwrap_or_default());
            return !is_moved;
        } else if event.kind == Kind::Declared && is_in(event, new) {
            event.whole_stack &= is_moved;
            if is_moved {
                (event.kind, event.from_stack) = (Kind::Moved, Some(old.stack.clone()));
                event.text = format!("moved with its folder from {}", spelled(old.path));
            }
        }
        true
    });
}

/// The blocks of a folder that differ from what they were `before`.
fn changed_blocks<'a>(before: &'a Settings, folder: &'a Folder<'_>) -> impl Iterator<Item = Event> + 'a {
    let differing = folder
        .after
        .blocks
        .iter()
        .filter(|(address, new)| before.blocks.get(*address).is_some_and(|old| old.0 != new.0));
    differing.map(|(address, (_, path))| Event {
        address: Some(address.clone()),
        path: Some(path.clone()),
        ..Event::new(Kind::Changed, Source::Tree, Some(folder.stack.clone()), format!("changed in {path}"))
    })
}
