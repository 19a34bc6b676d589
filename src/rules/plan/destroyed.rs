//! Addresses said to be destroyed, against what really ran.

use crate::model::wording::some_of;
use crate::model::{Address, Basis, Family, Severity, Side};
use crate::rules::{Case, Check, Rule, Rulings, Stated};
use crate::runs::{Action, Witness};
use crate::terraform::is_instance;

pub static RULE: Rule = Rule {
    id: "plan/destroyed",
    severity: Some(Severity::Error),
    summary: "A resource said to be destroyed that the run does not destroy.",
    doc: "\
Needs a recorded run or a saved plan. The applies of each environment count, or if it has none its latest whole plan.

    Destroyed:
    - aws_db_instance.main          <- the recorded apply destroyed aws_db_instance.replica

A resource may have gone in a run that was not recorded. So it is an error only if a run forgets it, if the run destroys another that the
message does not list, or if the stack still declares it and the run has no need to create it.

Remedy: copy the addresses from the run, as `git-audit draft` does.",
    check: Check::Message(check),
};

/// The most addresses that are sought in the runs.
const MOST: usize = 200;

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    if case.facts.destroys.is_empty() {
        return;
    }
    let runs: Vec<&Witness> = case.runs().decisive().collect();
    let claims: Vec<_> = case.at_most(MOST, "destroyed addresses", case.facts.destroys.iter()).collect();
    let destroyed: Vec<(&Witness, &str)> =
        runs.iter().flat_map(|it| it.run.addresses(Action::destroys).map(move |real| (*it, real))).collect();
    let is_untold = destroyed.iter().any(|(_, real)| !claims.iter().any(|claim| is_instance(real, &claim.address)));
    let is_complete = |it: &&Witness| {
        it.run.destroyed() == it.run.addresses(Action::destroys).count() as u64
            && (it.run.tally.is_some() || it.run.failed)
    };
    for claim in &claims {
        let stated = Stated::new(Family::Plan, claim.at);
        let stays = |it: &&Witness| {
            let is_declared =
                |(address, _)| case.terraform().look_up(Side::After, &it.run.folder, &address).is_declared();
            let is_created = it.run.more > 0
                || it.run.addresses(|action| action == Action::Create).any(|real| is_instance(real, &claim.address));
            !it.run.narrowed
                && !it.run.earlier
                && !is_created
                && !claim.address.contains('[')
                && Address::parse(&claim.address).is_some_and(is_declared)
        };
        let forgets = |it: &&Witness| {
            it.run.addresses(|action| action == Action::Forget).any(|real| is_instance(real, &claim.address))
        };
        let is_refuted =
            || runs.iter().all(is_complete) && case.has_run_in_each_stack() && (is_untold || runs.iter().any(stays));
        let refutation = || {
            if let Some(run) = case.runs().witnesses.iter().find(forgets) {
                return Some((run, "it only takes it out of the state".to_owned()));
            }
            let last = *runs.iter().rfind(|it| case.can_settle(claim.at, it)).filter(|_| is_refuted())?;
            let real: Vec<&str> = destroyed.iter().map(|(_, real)| *real).collect();
            let what = if real.is_empty() { "nothing".to_owned() } else { some_of(&real, 5) };
            Some((last, format!("it destroys {what}")))
        };
        let mut destroying = destroyed.iter().filter(|(_, real)| is_instance(real, &claim.address));
        if let Some((run, _)) = destroying.clone().find(|(run, _)| case.can_settle(claim.at, run)) {
            rulings.confirm(stated, Basis::Run, format!("{run} destroys it"));
        } else if let Some((run, _)) = destroying.next() {
            rulings.consistent(stated, format!("{run} destroys it, but the message names another environment"));
        } else if let Some((run, proof)) = refutation() {
            let message = format!("{run} does not destroy {}", claim.address);
            rulings
                .contradict(stated, Basis::Run, Severity::Error, message, proof)
                .help("copy the addresses from `git-audit draft`");
        } else if case
            .block_changes()
            .iter()
            .any(|block| block.is_removal() && is_instance(&claim.address, &block.address))
        {
            rulings.consistent(stated, "the diff removes its block, but no run shows that it is destroyed");
        } else {
            rulings.doubt(stated, "no run shows it");
        }
    }
}
