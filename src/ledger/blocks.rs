//! The events that a diff shows: resources and modules declared, removed and moved, and whole stacks.

use std::collections::BTreeMap;

use super::{Event, Kind, Source};
use crate::model::path::{file_name, folder_of};
use crate::model::{ChangeKind, Side};
use crate::terraform::{BlockChange, BlockChangeKind, Tree, is_terraform, spelled};

pub(super) fn events(tree: &Tree<'_>) -> Vec<Event> {
    let mut whole = whole_stacks(tree);
    let mut blocks = tree.block_changes(None).unwrap_or_default();
    let mut uncalled: BTreeMap<String, bool> = BTreeMap::new();
    blocks.retain(|block| {
        block.kind != BlockChangeKind::Removed
            || !*uncalled.entry(block.stack.clone()).or_insert_with(|| was_uncalled(tree, &block.path))
    });
    let mut events: Vec<Event> = blocks.into_iter().map(|block| of_block(block, tree, &whole)).collect();
    // A Terragrunt unit has no blocks of its own.
    for stack in events.iter().filter_map(|event| event.stack.as_ref()) {
        whole.remove(stack);
    }
    events.extend(whole.into_iter().map(|(stack, kind)| {
        let text = if kind == Kind::Removed { "the whole stack is removed" } else { "a new stack" };
        Event { whole_stack: true, ..Event::new(kind, Source::Tree, Some(stack), text) }
    }));
    super::edits::add_to(&mut events, tree);
    events.sort_by_key(|event| event.kind);
    events
}

/// Whether a file was in a stack's own module that nothing called, so that its blocks stood for nothing. A shared
/// module may be called from another repository.
fn was_uncalled(tree: &Tree<'_>, path: &str) -> bool {
    let owner = tree.stack_above(path).filter(|&stack| !stack.is_empty() && stack != folder_of(path));
    owner.is_some_and(|owner| tree.is_uncalled(Side::Before, folder_of(path), owner))
}

/// The stacks that the commit declares or removes.
fn whole_stacks(tree: &Tree<'_>) -> BTreeMap<String, Kind> {
    let changes = tree.evidence.changes().unwrap_or_default();
    let (mut whole, mut last) = (BTreeMap::new(), None);
    for change in changes.iter().filter(|change| is_terraform(file_name(&change.path))) {
        let (kind, other_side) = match change.kind() {
            ChangeKind::Added => (Kind::Declared, Side::Before),
            ChangeKind::Deleted => (Kind::Removed, Side::After),
            ChangeKind::Modified => continue,
        };
        let folder = folder_of(&change.path);
        let is_none =
            || tree.evidence.list(other_side, folder).is_some_and(|all| !all.iter().any(|it| is_terraform(&it.0)));
        if last.replace(folder) != Some(folder) && is_none() && tree.stack_above(&change.path) == Some(folder) {
            whole.insert(spelled(folder).to_owned(), kind);
        }
    }
    whole
}

/// The stack of a Terraform file. A shared module is filed under its own folder.
pub(super) fn stack_of(tree: &Tree<'_>, path: &str) -> String {
    spelled(tree.stack_above(path).filter(|stack| !stack.is_empty()).unwrap_or(folder_of(path))).to_owned()
}

fn of_block(block: BlockChange, tree: &Tree<'_>, whole: &BTreeMap<String, Kind>) -> Event {
    let BlockChange { address, from, path, .. } = block;
    let stack = stack_of(tree, &path);
    let whole_stack = whole.contains_key(&stack);
    let (kind, text) = match block.kind {
        BlockChangeKind::Declared => (Kind::Declared, format!("declared in {path}")),
        BlockChangeKind::Moved => (Kind::Moved, format!("moved from {}", from.as_deref().unwrap_or_default())),
        BlockChangeKind::Removed if block.kept => (Kind::Removed, format!("removed from {path}; the object is kept")),
        BlockChangeKind::Removed if whole_stack => (Kind::Removed, "removed with the whole stack".to_owned()),
        BlockChangeKind::Removed => (Kind::Removed, format!("removed from {path}")),
    };
    Event {
        address: Some(address),
        from,
        path: Some(path),
        whole_stack,
        ..Event::new(kind, Source::Tree, Some(stack), text)
    }
}
