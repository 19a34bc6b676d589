//! The infrastructure ledger: what the messages say was planned, applied and imported, stack by stack.

use std::collections::BTreeMap;

use serde::Serialize;

use super::areas::ROOT;
use super::{Record, Standing};
use crate::model::{At, Family, Id, Operation, OperationKind, Plan, Stage, Verdict};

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
        for record in records.iter().rev().filter(|record| record.twin_of.is_none()) {
            let facts = &record.facts;
            if facts.plans.is_empty() && facts.imports.is_empty() && facts.operations.is_empty() {
                continue;
            }
            let only = record.areas.first().filter(|_| areas_are_stacks && record.areas.len() == 1);
            // A commit that deletes its stack leaves the rules only the root to find.
            let stated = record.footprint.stack.as_ref().filter(|name| *name != ROOT || only.is_none());
            let name = stated.or(only).map(String::as_str);
            stacks.entry((name.is_none(), name)).or_default().push(Entry::of(record));
        }
        let stack = |((_, name), entries): ((bool, Option<&str>), _)| Stack { name: name.map(str::to_owned), entries };
        Self { stacks: stacks.into_iter().map(stack).collect() }
    }

    /// Every entry with its stack.
    pub fn entries(&self) -> impl Iterator<Item = (&Stack, &Entry)> {
        self.stacks.iter().flat_map(|stack| stack.entries.iter().map(move |entry| (stack, entry)))
    }
}

impl Entry {
    fn of(record: &Record) -> Self {
        let imports = record.facts.imports.iter().map(|import| {
            let resource = Resource { address: import.address.clone(), id: import.id.clone() };
            checked(record, Family::Imports, import.at, resource)
        });
        Self {
            commit: record.id(),
            reverted_by: record.reverted_by,
            plans: record.facts.plans.iter().map(|plan| checked(record, Family::Plan, plan.at, plan.clone())).collect(),
            imports: imports.collect(),
            operations: record.facts.operations.clone(),
        }
    }

    pub fn applies(&self) -> impl Iterator<Item = &Plan> {
        self.plans.iter().map(|plan| &plan.fact).filter(|plan| plan.stage == Stage::Apply)
    }

    pub fn operations_of(&self, kind: OperationKind) -> impl Iterator<Item = &Operation> {
        self.operations.iter().filter(move |operation| operation.kind == kind)
    }
}

/// Claims are sorted by where they begin.
fn checked<T>(record: &Record, family: Family, at: At, fact: T) -> Checked<T> {
    let from = record.claims.partition_point(|claim| claim.at.span.0 < at.span.0);
    let within = record.claims[from..].iter().take_while(|claim| claim.at.span.0 < at.span.1);
    let claim = within.filter(|claim| claim.family == family).min_by_key(|claim| Standing::from(claim.verdict));
    Checked {
        fact,
        verdict: claim.map(|claim| claim.verdict),
        evidence: claim.map(|claim| claim.evidence.clone()),
        path: claim.and_then(|claim| claim.path.clone()),
    }
}
