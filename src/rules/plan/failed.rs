//! An apply that is reported as done, and that failed.

use crate::message::Sense;
use crate::model::{Basis, Family, OperationKind, Severity, Stage};
use crate::rules::{Case, Check, Rule, Rulings, Stated};
use crate::runs::Witness;
use crate::terraform::{environments, labels};

pub static RULE: Rule = Rule {
    id: "plan/apply-failed",
    severity: Some(Severity::Error),
    summary: "\"Applied\" beside a recorded apply that failed.",
    doc: "\
An apply that fails or is interrupted leaves the stack half changed, and the next reader must know.

    Applied to production.          <- the recorded apply failed with status 1

It is left alone if a later apply succeeded, if another stack's did, or if the message speaks of a failure.

Remedy: apply again through `git-audit run`, or say that the apply failed.",
    check: Check::Message(check),
};

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let Some(told) = case.facts.operations.iter().find(|operation| operation.kind == OperationKind::Applied) else {
        return;
    };
    let is_last = |it: &&Witness| case.runs().after(it).all(|run| !run.kind.applies());
    let named = environments(&labels(&told.text));
    let is_meant = |it: &Witness| {
        let own = environments(&it.labels());
        named.is_empty() || own.is_empty() || !named.is_disjoint(&own)
    };
    let applies = case.runs().witnesses.iter().filter(|it| it.concerned && it.run.is_current_apply() && is_meant(it));
    let last: Vec<&Witness> = applies.filter(is_last).collect();
    // Counts are judged on their own.
    let is_judged = case.plans().iter().any(|plan| plan.stage == Stage::Apply);
    if let Some(failure) = last.first().filter(|_| last.iter().all(|it| it.run.failed) && !is_judged)
        && !case.document.words().asserts(Sense::Failing)
    {
        let (stated, proof) = (Stated::new(Family::Plan, told.at), format!("{failure} {}", failure.run.outcome()));
        let finding = rulings.contradict(
            stated,
            Basis::Run,
            Severity::Error,
            "it is said to be applied, but the apply failed",
            proof,
        );
        finding.help("apply again through `git-audit run`, or say that the apply failed");
    }
}
