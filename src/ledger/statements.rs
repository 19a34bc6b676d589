//! The plans, imports and operations that messages state, with their verdicts, each under the stack of its event.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::Event;
use crate::model::{At, Audit, Claim, Family, Id, Operation, OperationKind, Plan, Verdict};

/// Sorted by stack, with the unknown stack last. Within a stack, newest first.
#[derive(Default)]
pub struct Statements(BTreeMap<(bool, Option<String>), Vec<Stated>>);

/// What one commit states about one stack. A revert does not undo an apply, so a reverted commit stays.
#[derive(Serialize)]
pub struct Stated {
    pub commit: Id,
    reverted_by: Option<Id>,
    plans: Vec<Checked<Plan>>,
    imports: Vec<Checked<Resource>>,
    pub operations: Vec<Operation>,
}

/// A fact with the worst verdict on its words, if a rule gave one.
#[derive(Serialize)]
struct Checked<T> {
    #[serde(flatten)]
    fact: T,
    verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    consistent: bool,
    evidence: Option<String>,
    /// The file that holds the evidence: for an import, the one that declares it.
    path: Option<String>,
}

#[derive(Serialize)]
struct Resource {
    address: String,
    id: Option<String>,
}

impl Statements {
    /// Adds the next commit of a walk. `[ci skip]` and exclusions are no events, so they go under `changed_stack`: the
    /// stack that the commit changes, if it changes only one.
    pub fn add(&mut self, audit: &Audit, events: &[Event], changed_stack: Option<&str>) {
        if audit.duplicate_of.is_some() {
            return;
        }
        let stacks: FxHashMap<_, _> =
            events.iter().flat_map(|it| it.words.iter().map(|at| (at.span, it.stack.as_deref()))).collect();
        let stack_at = |at: At| stacks.get(&at.span).copied();
        for plan in audit.facts.plans.iter().filter(|plan| !plan.vague) {
            let checked = Checked::new(plan.clone(), Claim::worst_at(&audit.claims, Family::Plan, plan.at));
            self.of(audit, stack_at(plan.at).flatten()).plans.push(checked);
        }
        for import in &audit.facts.imports {
            let resource = Resource { address: import.address.clone(), id: import.id.clone() };
            let checked = Checked::new(resource, Claim::worst_at(&audit.claims, Family::Imports, import.at));
            self.of(audit, stack_at(import.at).flatten()).imports.push(checked);
        }
        for operation in &audit.facts.operations {
            let stack = match operation.kind {
                OperationKind::CiSkip | OperationKind::Exclusion => Some(changed_stack),
                _ => stack_at(operation.at),
            };
            if let Some(stack) = stack {
                self.of(audit, stack).operations.push(operation.clone());
            }
        }
    }

    fn of(&mut self, audit: &Audit, stack: Option<&str>) -> &mut Stated {
        let commits = self.0.entry((stack.is_none(), stack.map(str::to_owned))).or_default();
        let stated = commits.pop_if(|last| last.commit == audit.commit.id).unwrap_or_else(|| {
            let (plans, imports, operations) = Default::default();
            Stated { commit: audit.commit.id, reverted_by: audit.reverted_by, plans, imports, operations }
        });
        commits.push_mut(stated)
    }
}

impl Serialize for Statements {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Stack<'a> {
            stack: &'a Option<String>,
            entries: Vec<&'a Stated>,
        }
        serializer
            .collect_seq(self.0.iter().map(|((_, stack), all)| Stack { stack, entries: all.iter().rev().collect() }))
    }
}

impl<T> Checked<T> {
    fn new(fact: T, claim: Option<&Claim>) -> Self {
        Self {
            fact,
            verdict: claim.map(|claim| claim.verdict),
            consistent: claim.is_some_and(|claim| claim.consistent),
            evidence: claim.map(|claim| claim.evidence.clone()),
            path: claim.and_then(|claim| claim.path.clone()),
        }
    }
}
