//! The plans, imports and operations that the messages state, each under the stack of its event.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Record;
use crate::model::{At, Family, Id, Operation, OperationKind, Plan, Verdict};

#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Ledger {
    /// By name, and last the entries whose stack is not known.
    pub stacks: Vec<Stack>,
}

#[derive(Serialize)]
pub struct Stack {
    #[serde(rename = "stack")]
    pub name: Option<String>,
    /// Oldest first.
    pub entries: Vec<Entry>,
}

/// What one commit says it did. A revert does not undo an apply, so a reverted commit stays.
#[derive(Serialize)]
pub struct Entry {
    pub commit: Id,
    pub reverted_by: Option<Id>,
    pub plans: Vec<Checked<Plan>>,
    pub imports: Vec<Checked<Resource>>,
    pub operations: Vec<Operation>,
}

/// A fact with the worst verdict on its words, if a rule gave one.
#[derive(Serialize)]
pub struct Checked<T> {
    #[serde(flatten)]
    pub fact: T,
    pub verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub consistent: bool,
    pub evidence: Option<String>,
    /// The file that holds the evidence: for an import, the one that declares it.
    pub path: Option<String>,
}

#[derive(Serialize)]
pub struct Resource {
    pub address: String,
    pub id: Option<String>,
}

impl Ledger {
    pub(super) fn of(records: &[Record], areas_are_stacks: bool) -> Self {
        let mut stacks: BTreeMap<(bool, Option<&str>), Vec<Entry>> = BTreeMap::new();
        for record in records.iter().rev().filter(|record| record.detail().duplicate_of.is_none()) {
            for (name, entry) in entries(record, areas_are_stacks) {
                stacks.entry((name.is_none(), name)).or_default().push(entry);
            }
        }
        let stack = |((_, name), entries): ((bool, Option<&str>), _)| Stack { name: name.map(str::to_owned), entries };
        Self { stacks: stacks.into_iter().map(stack).collect() }
    }

    /// Every entry with its stack.
    pub fn entries(&self) -> impl Iterator<Item = (&Stack, &Entry)> {
        self.stacks.iter().flat_map(|stack| stack.entries.iter().map(move |entry| (stack, entry)))
    }
}

/// The entries of one commit, by stack. `[ci skip]` and exclusions are no events, and go by what the commit changes.
fn entries(record: &Record, areas_are_stacks: bool) -> BTreeMap<Option<&str>, Entry> {
    let detail = record.detail();
    let events = detail.events.iter();
    let stacks: FxHashMap<_, _> =
        events.flat_map(|it| it.words.iter().map(|at| (at.span, it.stack.as_deref()))).collect();
    let stack_at = |at: At| stacks.get(&at.span).copied();
    let changed = record.areas.first().filter(|_| areas_are_stacks && record.areas.len() == 1).map(String::as_str);
    let blank = || {
        let (plans, imports, operations) = Default::default();
        Entry { commit: record.id, reverted_by: detail.reverted_by, plans, imports, operations }
    };
    let mut entries = BTreeMap::new();
    for plan in &detail.plans {
        let entry = entries.entry(stack_at(plan.at).flatten()).or_insert_with(blank);
        entry.plans.push(checked(record, Family::Plan, plan.at, plan.clone()));
    }
    for import in &detail.imports {
        let entry = entries.entry(stack_at(import.at).flatten()).or_insert_with(blank);
        let resource = Resource { address: import.address.clone(), id: import.id.clone() };
        entry.imports.push(checked(record, Family::Imports, import.at, resource));
    }
    for operation in &detail.operations {
        let stack = match operation.kind {
            OperationKind::CiSkip | OperationKind::Exclusion => Some(changed),
            _ => stack_at(operation.at),
        };
        stack.inspect(|&stack| entries.entry(stack).or_insert_with(blank).operations.push(operation.clone()));
    }
    entries
}

fn checked<T>(record: &Record, family: Family, at: At, fact: T) -> Checked<T> {
    let claim = record.claim_at(family, at);
    Checked {
        fact,
        verdict: claim.map(|claim| claim.verdict),
        consistent: claim.is_some_and(|claim| claim.consistent),
        evidence: claim.map(|claim| claim.evidence.clone()),
        path: claim.and_then(|claim| claim.path.clone()),
    }
}
