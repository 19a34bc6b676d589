//! The `plan` family. Only a run confirms counts; the message and the diff can make them consistent, or doubtful.

pub mod apply;
pub mod blocks;
pub mod destroyed;
pub(super) mod environment;
pub mod failed;
pub mod import_step;
pub(super) mod matching;
pub mod saved;

use super::{Case, Stated};
use crate::model::{Family, OperationKind, Plan, Stage};
use crate::runs::Kind;
use crate::terraform::Stacks;

/// The most sets of counts in one message that are judged. Each is compared with the others.
const MOST_PLANS: usize = 200;

fn stated(plan: &Plan) -> Stated {
    Stated::new(Family::Plan, plan.at)
}

impl<'a> Case<'a> {
    /// The message's sets of counts, up to the limit.
    pub(super) fn plans(&self) -> &'a [Plan] {
        &self.facts.plans[..self.at_most(MOST_PLANS, "plans and applies", self.facts.plans.iter()).count()]
    }

    /// The word on a plan's line, if a stack is called so.
    pub(super) fn stack_name<'p>(&self, plan: &'p Plan) -> Option<&'p str> {
        let of_runs = self.runs().witnesses.iter().filter(|it| it.placed).map(|it| &it.run.folder);
        plan.stack
            .as_deref()
            .filter(|name| self.terraform().stacks().iter().chain(of_runs).any(|it| Stacks::is_called(it, name)))
    }

    /// Whether a plan can be that of a stack, going by its line.
    pub(super) fn may_be_of(&self, plan: &Plan, stack: &str) -> bool {
        plan.stack.as_ref().is_none_or(|name| Stacks::is_called(stack, name)) || self.stack_name(plan).is_none()
    }

    /// Whether a plan is there to show that nothing is left to do after an apply.
    fn follows_apply(&self, plan: &Plan) -> bool {
        let is_earlier_apply = |other: &Plan| other.stage == Stage::Apply && other.at.span < plan.at.span;
        plan.post_apply || plan.no_changes && self.plans().iter().any(is_earlier_apply)
    }

    pub(super) fn has_operation(&self, kind: OperationKind) -> bool {
        self.facts.operations.iter().any(|operation| operation.kind == kind)
    }

    /// Whether words that name no stack must be about one that has a run.
    pub(super) fn has_run_in_each_stack(&self) -> bool {
        let has_run = |stack: &str| {
            self.runs().witnesses.iter().any(|it| it.run.kind != Kind::Tests && (!it.placed || it.run.folder == stack))
        };
        match self.stacks.main().filter(|stack| self.stacks.is_named(stack)) {
            Some(stack) => has_run(stack),
            None => self.stacks.touched().keys().all(|stack| has_run(stack)),
        }
    }
}
