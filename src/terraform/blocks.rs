//! The blocks that a diff declares, removes and moves.

use std::collections::BTreeMap;
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::{Declarations, ImportBlock, is_configuration, is_override};
use super::stacks::spelled;
use super::tree::{Tree, is_opaque, may_hold};
use crate::model::path::{file_name, folder_of};
use crate::model::{Change, Entry, Side, without_shared_ends};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockChangeKind {
    Declared,
    Removed,
    Moved,
}

/// A `resource` or `module` block that a folder gains or loses, or that a new `moved` block gives another address.
#[derive(Clone, Debug)]
pub struct BlockChange {
    pub kind: BlockChangeKind,
    /// The folder of the file; `.` for the root.
    pub stack: String,
    /// `TYPE.NAME` or `module.NAME`; for a move, the new address as written.
    pub address: String,
    /// The old address of a move.
    pub from: Option<String>,
    /// Whether a `removed` block takes it out of the state without asking for its destruction.
    pub kept: bool,
    /// Whether it may stand for any number of objects, as a module or a resource with `count` does.
    pub conditional: bool,
    pub path: String,
}

impl BlockChange {
    /// `None` for a module.
    pub fn resource_type(&self) -> Option<&str> {
        self.address.split('.').next().filter(|first| *first != "module")
    }

    /// Whether the block is gone, and the object with it at the next apply.
    pub fn is_removal(&self) -> bool {
        self.kind == BlockChangeKind::Removed && !self.kept
    }
}

/// Parsed files, each with its path.
type Files<'c> = Vec<(&'c str, Rc<Declarations>)>;

impl Tree<'_> {
    /// The net change of each folder: a block that goes from one of its files to another is none.
    /// With `name`, only folders whose changed files hold that text are read. One with a file that cannot be
    /// read is left out, and recorded as unchecked.
    pub fn block_changes(&self, name: Option<&str>) -> Option<Vec<BlockChange>> {
        let mut found = Vec::new();
        for (folder, changes) in self.changed_configuration()? {
            let mentions = |(path, entry): (&str, Entry)| {
                name.is_none_or(|name| self.evidence.content(path, entry).is_none_or(|text| may_hold(&text, name)))
            };
            if changes.iter().flat_map(|change| both_files(change)).any(mentions) {
                let [before, after] =
                    self.parse_differing(&changes, &["resource", "module", "moved", "from", "to"]).unwrap_or_default();
                self.compare(folder, &before, &after, &mut found);
            }
        }
        Some(found)
    }

    /// The `import` blocks that only this side of the diff has, each with its file.
    pub fn import_blocks_only(&self, side: Side) -> Vec<(String, ImportBlock)> {
        let mut found = Vec::new();
        for changes in self.changed_configuration().unwrap_or_default().into_values() {
            let [before, after] = self.parse_differing(&changes, &["import", "to"]).unwrap_or_default();
            let (these, those) = if side == Side::After { (after, before) } else { (before, after) };
            let known: FxHashSet<&String> = those.iter().flat_map(|(_, file)| &file.imports).map(|it| &it.to).collect();
            for (path, file) in &these {
                let new = file.imports.iter().filter(|block| !known.contains(&block.to));
                found.extend(new.map(|block| ((*path).to_owned(), block.clone())));
            }
        }
        found
    }

    /// Whether an `import` or `moved` block in its folder, before or after the commit, leads to this block.
    pub fn is_adopted(&self, block: &BlockChange) -> bool {
        let name = block.address.rsplit('.').next().unwrap_or_default();
        let files = [Side::After, Side::Before]
            .into_iter()
            .flat_map(|side| self.module(side, folder_of(&block.path), name).files);
        files.into_iter().any(|(_, file)| {
            let mut targets =
                file.imports.iter().map(|import| &import.to).chain(file.moves.iter().map(|moved| &moved.to));
            targets.any(|target| block_of(target) == block.address)
        })
    }

    /// The changed files that declare blocks, by folder.
    pub fn changed_configuration(&self) -> Option<BTreeMap<&str, Vec<&Change>>> {
        let mut folders: BTreeMap<&str, Vec<&Change>> = BTreeMap::new();
        for change in self.evidence.changes()? {
            let name = file_name(&change.path);
            if is_configuration(name) && !is_override(name) && !change.path.contains(".terra") {
                folders.entry(folder_of(&change.path)).or_default().push(change);
            }
        }
        Some(folders)
    }

    /// Both sides of the files in which a line that begins with one of `keywords` may have come or gone.
    /// Parsing is slow, and most edits are inside a block.
    fn parse_differing<'c>(&self, changes: &[&'c Change], keywords: &[&str]) -> Option<[Files<'c>; 2]> {
        let mut sides = [Files::new(), Files::new()];
        for change in changes {
            let text = |entry: Option<Entry>| match entry.filter(Entry::is_file) {
                Some(entry) => self.evidence.content(&change.path, entry),
                None => Some(Rc::default()),
            };
            let (old, new) = (text(change.old)?, text(change.new)?);
            let by_lines = !change.path.ends_with(".json") && !is_opaque(&old) && !is_opaque(&new);
            let (_, old, new) = without_shared_ends(&old, &new);
            if by_lines && outline(old, keywords).eq(outline(new, keywords)) {
                continue;
            }
            for (files, entry) in sides.iter_mut().zip([change.old, change.new]) {
                if let Some(entry) = entry.filter(Entry::is_file) {
                    files.push((&change.path, self.declarations(&change.path, entry)?));
                }
            }
        }
        Some(sides)
    }

    fn compare(&self, folder: &str, before: &Files<'_>, after: &Files<'_>, found: &mut Vec<BlockChange>) {
        let old_moves: FxHashSet<_> = before.iter().flat_map(|(_, file)| &file.moves).collect();
        let mut moved = FxHashSet::default();
        for (path, file) in after {
            for new in file.moves.iter().filter(|block| !old_moves.contains(block)) {
                moved.extend([block_of(&new.from), block_of(&new.to)]);
                let change = block_change(BlockChangeKind::Moved, path, new.to.clone(), false);
                found.push(BlockChange { from: Some(new.from.clone()), ..change });
            }
        }
        let mut removals = None;
        for (kind, these, those, other_side) in [
            (BlockChangeKind::Removed, before, after, Side::After),
            (BlockChangeKind::Declared, after, before, Side::Before),
        ] {
            let mut known: FxHashSet<String> = blocks(kind, those).map(|block| block.address).collect();
            known.extend(self.shadowed(other_side, folder));
            for mut block in blocks(kind, these) {
                if moved.contains(block.address.as_str()) || !known.insert(block.address.clone()) {
                    continue;
                }
                if kind == BlockChangeKind::Removed {
                    block.kept =
                        removals.get_or_insert_with(|| self.removals(folder)).get(&block.address) == Some(&false);
                }
                found.push(block);
            }
        }
    }

    /// For each address in a `removed` block of a folder, whether it is to be destroyed.
    fn removals(&self, folder: &str) -> FxHashMap<String, bool> {
        let files = self.module(Side::After, folder, "removed").files;
        files.iter().flat_map(|(_, file)| &file.removals).map(|block| (block.from.clone(), block.destroys)).collect()
    }

    /// OpenTofu reads `x.tofu` in place of `x.tf`, so beside such a file a block may stand in an unchanged one too.
    fn shadowed(&self, side: Side, folder: &str) -> Vec<String> {
        let has_tofu = |side| self.has_name(side, folder, |name| name.contains(".tofu"));
        if !has_tofu(Side::Before) && !has_tofu(Side::After) {
            return Vec::new();
        }
        let module = self.module(side, folder, "");
        let files: Files<'_> = module.files.iter().map(|(path, file)| (path.as_str(), file.clone())).collect();
        blocks(BlockChangeKind::Declared, &files).map(|block| block.address).collect()
    }
}

fn both_files(change: &Change) -> impl Iterator<Item = (&str, Entry)> {
    [change.old, change.new].into_iter().flatten().filter(Entry::is_file).map(|entry| (change.path.as_str(), entry))
}

/// The lines that begin with one of the keywords, and those that may open or close a block comment.
fn outline<'t>(text: &'t [u8], keywords: &[&str]) -> impl Iterator<Item = &'t [u8]> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    text.lines().map(<[u8]>::trim_ascii).filter(move |line| {
        let word = line.split(|byte| !byte.is_ascii_alphabetic() && *byte != b'_').next().unwrap_or_default();
        keywords.iter().any(|keyword| keyword.as_bytes() == word)
            || [b"/*", b"*/"].iter().any(|mark| line.starts_with(*mark) || line.ends_with(*mark))
    })
}

/// The block of this folder that an address begins with: `module.net` for `module.net["a"].aws_vpc.main`.
fn block_of(address: &str) -> &str {
    let unkeyed = address.split('[').next().unwrap_or_default();
    unkeyed.match_indices('.').nth(1).map_or(unkeyed, |(end, _)| &unkeyed[..end])
}

fn block_change(kind: BlockChangeKind, path: &str, address: String, conditional: bool) -> BlockChange {
    let (stack, path) = (spelled(folder_of(path)).to_owned(), path.to_owned());
    BlockChange { kind, stack, address, from: None, kept: false, conditional, path }
}

fn blocks(kind: BlockChangeKind, files: &Files<'_>) -> impl Iterator<Item = BlockChange> {
    files.iter().flat_map(move |(path, file)| {
        let resources = file.resources.iter().map(|it| (it.address.clone(), it.conditional));
        let calls = file.calls.iter().map(|call| (format!("module.{}", call.name), true));
        resources.chain(calls).map(move |(address, conditional)| block_change(kind, path, address, conditional))
    })
}
