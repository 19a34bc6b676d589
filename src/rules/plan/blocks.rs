//! Stated counts against the resource blocks that the diff adds and removes.

use super::stated;
use crate::message::Sense;
use crate::model::wording::{counted, some_of};
use crate::model::{Basis, OperationKind, Plan, Severity, Stage};
use crate::rules::{Case, Check, Rule, Rulings};
use crate::terraform::{BlockChange, BlockChangeKind, is_instance, spelled};

pub static NOTHING_TO_ADD: Rule = Rule {
    id: "plan/nothing-to-add",
    severity: Some(Severity::Warning),
    summary: "\"0 to add\" beside a new resource.",
    doc: "\
Counts that agree with the blocks that the diff adds and removes are consistent. Others are unverifiable, because
`count`, `for_each`, modules, drift and state all enter a plan. One case is a warning:

    Plan: 0 to add, 3 to change, 0 to destroy.      <- the diff adds a resource block

It needs a resource with no `count` or `for_each`, in a stack that existed, that is neither imported nor moved, and a
message in which no plan adds anything. Either the plan is stale, or the block is other work.

Remedy: plan again, or take the block out of the commit.",
    check: Check::Message(check_additions),
};

pub static NOTHING_TO_DESTROY: Rule = Rule {
    id: "plan/nothing-to-destroy",
    severity: Some(Severity::Warning),
    summary: "\"0 to destroy\" or \"No changes\" beside a removed resource.",
    doc: "\
Terraform destroys a resource whose block is gone, so such a plan is most likely from before the block was removed.

    Plan: 0 to add, 1 to change, 0 to destroy.      <- the diff removes a resource block

It is left alone if the block has `count` or `for_each`, if a `moved` or `removed` block covers it, if the diff
declares a module or another resource of its type, if the message tells of an import, a destroy or work on the state, or
if a recent commit destroyed it.

Remedy: plan again, and say what is destroyed; or restore the block.",
    check: Check::Message(check_removals),
};

/// How many commits back the destruction of a resource is sought, whose block is removed only now.
const RECENT: usize = 30;

fn blocks<'c>(case: &'c Case<'_>, kind: BlockChangeKind) -> impl Iterator<Item = &'c BlockChange> {
    case.block_changes().iter().filter(move |block| block.kind == kind && !block.kept)
}

/// The blocks of one kind that a plan of this commit must have shown, and the plan that has none of them.
fn overlooked<'c>(
    case: &'c Case<'_>,
    kind: BlockChangeKind,
    count: fn(&Plan) -> Option<u64>,
) -> Option<(&'c Plan, Vec<&'c BlockChange>)> {
    let (plans, facts) = (case.plans(), case.facts);
    let plan = plans.iter().find(|plan| {
        count(plan) == Some(0) && !plan.aside && !case.follows_apply(plan) && plan.stage != Stage::PreImport
    })?;
    let is_partial = case.has_operation(OperationKind::Targeted) || case.has_operation(OperationKind::Deferred);
    let edits_state = case.document.words().speaks_of(Sense::StateSurgery)
        || !facts.import_notes.is_empty()
        || facts.imports.is_empty() && case.document.subject().speaks_of(Sense::Importing)
        || plans.iter().any(|plan| plan.tally.import > Some(0) || plan.tally.forget > Some(0));
    let has_run = case.runs().witnesses.iter().any(|it| it.concerned && it.run.tally.is_some());
    if is_partial || edits_state || has_run || plans.iter().any(|plan| count(plan) > Some(0)) {
        return None;
    }
    let stack = case
        .stacks
        .touched()
        .keys()
        .map(String::as_str)
        .find(|stack| case.stack_name(plan).is_some() && case.may_be_of(plan, stack));
    let stack =
        stack.or(case.stacks.main()).filter(|stack| case.may_be_of(plan, stack) && case.terraform().lasts(stack))?;
    Some((plan, blocks(case, kind).filter(|block| block.stack == spelled(stack) && !block.conditional).collect()))
}

fn warn(rulings: &mut Rulings<'_>, plan: &Plan, blocks: &[&BlockChange], message: &str, verb: &str, help: &str) {
    if !blocks.is_empty() {
        let addresses: Vec<&str> = blocks.iter().map(|block| block.address.as_str()).collect();
        let proof = format!("the diff {verb} {}, neither imported nor moved", some_of(&addresses, 3));
        let paths: std::collections::BTreeSet<&str> = blocks.iter().map(|block| block.path.as_str()).collect();
        rulings.contradict(stated(plan), Basis::Tree, Severity::Warning, message, proof).paths(paths).help(help);
    }
}

fn check_additions(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    if case.facts.plans.is_empty() {
        return;
    }
    let listed: rustc_hash::FxHashSet<&str> = case.facts.imports.iter().map(|import| import.address.as_str()).collect();
    let is_new = |block: &&BlockChange| !listed.contains(block.address.as_str()) && !case.terraform().is_adopted(block);
    let (added, removed) = (
        blocks(case, BlockChangeKind::Declared).filter(is_new).count(),
        blocks(case, BlockChangeKind::Removed).count(),
    );
    let is_edited = case.terraform().changed_configuration().is_some_and(|folders| !folders.is_empty());
    let diff = format!("the diff adds {} and removes {removed}", counted(added, "block"));
    for plan in case.plans() {
        let fits = |stated: Option<u64>, found: usize| stated.is_none_or(|stated| stated == found as u64);
        if is_edited
            && !plan.vague
            && fits(plan.tally.add, added)
            && fits(plan.tally.destroy, removed)
            && plan.stage != Stage::PreImport
        {
            rulings.consistent(stated(plan), &diff);
        } else {
            rulings.doubt(
                stated(plan),
                format!("{diff}, but state and drift enter a plan too; `git-audit run` proves one"),
            );
        }
    }
    // "No changes" beside new resources is as a rule the check after their apply. A removed block may be a rename.
    if let Some((plan, mut new)) =
        overlooked(case, BlockChangeKind::Declared, |plan| plan.tally.add.filter(|_| !plan.no_changes))
    {
        new.retain(|block| is_new(block) && removed == 0);
        let help = "plan again, or take the block out of this commit if it is other work";
        warn(rulings, plan, &new, "the plan adds nothing, but the diff declares a new resource", "adds", help);
    }
}

fn check_removals(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let Some((plan, mut gone)) = overlooked(case, BlockChangeKind::Removed, |plan| plan.tally.destroy) else { return };
    let is_gone_already = !case.facts.destroys.is_empty()
        || case.has_operation(OperationKind::Destroy)
        || case.has_operation(OperationKind::OutOfBand);
    if gone.is_empty() || is_gone_already || !case.facts.imports.is_empty() {
        return;
    }
    let new_types: rustc_hash::FxHashSet<_> =
        blocks(case, BlockChangeKind::Declared).map(BlockChange::resource_type).collect();
    let mut earlier: Vec<String> = Vec::new();
    for commit in case.ancestors().take(RECENT) {
        earlier.extend(case.document_of(&commit).facts.destroys.into_iter().map(|destroyed| destroyed.address));
        earlier.extend(crate::runs::left_state(&commit));
    }
    earlier.extend(crate::runs::left_state(case.commit));
    // A new module, or a new resource of the same type, may be the old one under another address.
    gone.retain(|block| {
        !new_types.contains(&None)
            && !new_types.contains(&block.resource_type())
            && !earlier.iter().any(|address| is_instance(address, &block.address))
    });
    let help = "plan again and say what is destroyed, or restore the block";
    warn(rulings, plan, &gone, "the plan destroys nothing, but the diff removes a resource", "removes", help);
}
