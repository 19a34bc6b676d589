//! Statements about imports that name no address, against the `import` blocks in the tree.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::place;
use crate::model::path::folder_of;
use crate::model::wording::{counted, some_of};
use crate::model::{Address, At, Basis, EvidenceLine, Family, ImportNoteKind, Location, Severity, Side};
use crate::rules::{Case, Check, Rule, Rulings, Stated};
use crate::terraform::{BlockChange, BlockChangeKind, ImportBlock, label};

pub static RULE: Rule = Rule {
    id: "imports/blocks",
    severity: Some(Severity::Warning),
    summary: "Import blocks said to be removed that are still there, or an import of which the stack knows nothing.",
    doc: "\
Checks what a message says of imports without an address. \"Import the key vault\" and \"Bring the vault under Terraform\"
are consistent with new `import` blocks whose targets are declared, or else with a new resource that the words name. Words
that may as well be about code or data count only if the commit changes Terraform. Two cases are warnings:

    Import blocks removed after the apply.          <- the stack still has them
    state(db): import orders-lb service             <- nothing in stacks/db is called orders-lb

Remedy: delete the spent blocks, or commit the resource that was imported.",
    check: Check::Message(check),
};

/// The most import blocks whose targets are looked up.
const MOST_BLOCKS: usize = 2000;

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let (notes, tree) = (&case.facts.import_notes, case.terraform());
    let stated = |at| Stated::new(Family::Imports, at);
    if let Some(note) = notes.iter().find(|note| note.kind == ImportNoteKind::BlocksRemoved) {
        removed(case, rulings, stated(note.at));
    }
    if !case.facts.imports.is_empty() {
        return;
    }
    let unlisted = notes.iter().find_map(|note| match &note.kind {
        ImportNoteKind::Unlisted { name } => Some((note.at, name.as_deref())),
        _ => None,
    });
    if let Some((at, name)) = unlisted.filter(|_| !tree.stacks().is_empty()) {
        adopted(case, rulings, at, name);
    } else if let Some(mention) = notes.is_empty().then(|| case.document.import_mention()).flatten() {
        let has_blocks = |side| !tree.import_blocks_only(side).is_empty();
        let changes_terraform = || tree.changed_configuration().is_some_and(|changed| !changed.is_empty());
        if mention.is_removal && has_blocks(Side::Before) {
            removed(case, rulings, stated(mention.at));
        } else if mention.is_action && changes_terraform() || has_blocks(Side::After) {
            adopted(case, rulings, mention.at, None);
        }
    }
}

fn removed(case: &Case<'_>, rulings: &mut Rulings<'_>, stated: Stated) {
    let (tree, imports) = (case.terraform(), &case.facts.imports);
    let gone = tree.import_blocks_only(Side::Before).len();
    let removes = format!("the diff removes {}", counted(gone, "import block"));
    let stack = match case.stacks.main() {
        Some(stack) => stack,
        None if gone > 0 => return rulings.consistent(stated, removes),
        None => return rulings.doubt(stated, "the message names no stack"),
    };
    let module = tree.module(Side::After, stack, "import");
    let listed: FxHashSet<&str> = imports.iter().map(|import| unkeyed(&import.address)).collect();
    let blocks = module.files.iter().flat_map(|(path, file)| file.imports.iter().map(move |block| (path, block)));
    let left: Vec<_> = blocks.filter(|(_, block)| listed.is_empty() || listed.contains(unkeyed(&block.to))).collect();
    if let Some(why) = &module.unread {
        rulings.doubt(stated, why);
    } else if left.is_empty() && gone > 0 {
        rulings.confirm(stated, Basis::Tree, removes);
    } else if left.is_empty() {
        rulings.consistent(stated, format!("{} has no such import block", label(stack)));
    } else if gone > 0 {
        rulings.consistent(stated, format!("{removes}, but {} still has some", label(stack)));
    } else if imports.is_empty() && !tree.import_blocks_only(Side::After).is_empty() {
        rulings.doubt(stated, "the stack has import blocks, which may be others");
    } else {
        let places: Vec<String> = left.iter().map(|(path, block)| place(path, block.line)).collect();
        let message = "the import blocks are said to be removed, but the stack still has them";
        let finding = rulings.contradict(
            stated,
            Basis::Tree,
            Severity::Warning,
            message,
            EvidenceLine::from(format!("import blocks at {}", some_of(&places, 3)))
                .about(Location::new(left[0].0.to_owned(), left[0].1.line.max(1))),
        );
        finding
            .paths(left.iter().map(|(path, _)| path.as_str()).collect::<BTreeSet<_>>())
            .help("delete the blocks, or say that they stay");
    }
}

fn unkeyed(address: &str) -> &str {
    address.split('[').next().unwrap_or(address)
}

fn adopted(case: &Case<'_>, rulings: &mut Rulings<'_>, at: At, name: Option<&str>) {
    let (tree, named, stated) = (case.terraform(), case.stacks.named(), Stated::new(Family::Imports, at));
    let blocks = tree.import_blocks_only(Side::After);
    let is_declared = |(path, block): &&(String, ImportBlock)| {
        Address::parse(&block.to)
            .is_some_and(|(address, _)| tree.look_up(Side::After, folder_of(path), &address).is_declared())
    };
    let declared = case.at_most(MOST_BLOCKS, "import blocks", blocks.iter()).take_while(is_declared).count();
    if let Some((path, _)) = blocks.first().filter(|_| declared == blocks.len()) {
        let targets = some_of(&blocks.iter().map(|(_, block)| &block.to).collect::<Vec<_>>(), 3);
        let proof = format!("the diff adds {} with a declared target: {targets}", counted(declared, "import block"));
        rulings.consistent_in(stated, path, proof);
    } else if let (Some(name), &[stack], []) = (name, &named[..], &blocks[..])
        && tree.knows_name(stack, name) == Some(false)
    {
        let message = format!("{name} is said to be imported, but the stack knows no such name");
        let finding = rulings.contradict(
            stated,
            Basis::Tree,
            Severity::Warning,
            message,
            format!("no file in {} has the name {name}", label(stack)),
        );
        finding.paths([stack]).help("commit the resource that was imported");
    } else if let Some((path, block)) = blocks.get(declared) {
        rulings.doubt(
            stated,
            format!("{} imports {}, whose declaration was not found", place(path, block.line), block.to),
        );
    } else if let Some(block) = named_resource(case, at) {
        rulings.consistent_in(stated, &block.path, format!("the diff declares {}", block.address));
    } else {
        rulings.doubt(stated, "the diff adds no import block, and no resource that the message names");
    }
}

/// A new block whose address, past its provider, has a word of the sentence.
fn named_resource(case: &Case<'_>, at: At) -> Option<BlockChange> {
    let words = case.document.sentence_at(at);
    let is_named = |block: &BlockChange| block.address.split(['.', '_', '-']).skip(1).any(|part| words.names(part));
    case.terraform()
        .block_changes(None)?
        .into_iter()
        .find(|block| block.kind == BlockChangeKind::Declared && is_named(block))
}
