//! Finds the run that a set of counts reports. A saved plan and a recorded run are treated alike.

use rustc_hash::FxHashSet;

use super::environment::Environment;
use crate::model::{OperationKind, Plan, Stage, Tally};
use crate::rules::Case;
use crate::runs::{Kind, Run, Witness};
use crate::terraform::{Stacks, environments};

/// What the runs say to one set of counts.
pub enum Match<'w> {
    /// One run has these counts, or several have together.
    Same(Vec<&'w Witness>),
    /// A run has them, and for this reason proves less than they say.
    Weak(&'w Witness, &'static str),
    /// None has them, and these runs should, since no other line reports them.
    Differs(Vec<&'w Witness>),
    Unknown,
}

/// A verdict for each of [`Case::plans`].
pub fn matches<'w>(case: &'w Case<'_>) -> Vec<Match<'w>> {
    let mut found: Vec<Match<'w>> = case.plans().iter().map(|plan| agreeing(case, plan)).collect();
    // The runs that some line agrees with, each with whether that line reports an apply.
    let mut told: FxHashSet<(bool, *const Witness)> = FxHashSet::default();
    for (plan, found) in case.plans().iter().zip(&found) {
        let runs = match found {
            Match::Same(runs) => runs.as_slice(),
            Match::Weak(run, _) => std::slice::from_ref(run),
            _ => &[],
        };
        told.extend(runs.iter().map(|run| (plan.stage == Stage::Apply, std::ptr::from_ref(*run))));
    }
    for (plan, found) in case.plans().iter().zip(&mut found) {
        match found {
            Match::Unknown => {}
            Match::Weak(run, _) if case.environment(plan, run) != Environment::Same => {}
            _ => continue,
        }
        // An apply is reported twice: as its plan, and as its result.
        let is_told = |it: &Witness| {
            told.contains(&(plan.stage == Stage::Apply && it.run.kind.applies(), std::ptr::from_ref(it)))
        };
        let against: Vec<&Witness> =
            candidates(case, plan).filter(|run| run.concerned && !is_told(run) && refutes(case, plan, run)).collect();
        if !against.is_empty() && (case.stack_name(plan).is_some() || case.has_run_in_each_stack()) {
            *found = Match::Differs(against);
        }
    }
    found
}

fn imports(run: &Run) -> bool {
    !run.failed
        && (run.kind == Kind::Import || run.kind.applies() && run.tally.is_some_and(|tally| tally.import > Some(0)))
}

fn changes_state(run: &Run) -> bool {
    run.is_current_apply() && !run.no_changes
}

/// The runs of the right stack, and from the right side of any import or apply.
fn candidates<'w>(case: &'w Case<'_>, plan: &'w Plan) -> impl Iterator<Item = &'w Witness> + Clone {
    let (name, follows_apply) = (case.stack_name(plan), case.follows_apply(plan));
    let of_stack = move |it: &&Witness| !it.placed || name.is_none_or(|name| Stacks::is_called(&it.run.folder, name));
    case.runs().witnesses.iter().filter(|it| it.run.kind.plans()).filter(of_stack).filter(move |witness| {
        let (mut before, mut after) = (case.runs().before(witness), case.runs().after(witness));
        match plan.stage {
            Stage::PreImport => !before.any(imports) || after.any(imports),
            Stage::PostImport => !after.any(|run| run.kind == Kind::Import && imports(run)),
            Stage::Plan if follows_apply => !changes_state(&witness.run) && !after.any(changes_state),
            Stage::Plan | Stage::Apply => true,
        }
    })
}

fn agreeing<'w>(case: &'w Case<'_>, plan: &'w Plan) -> Match<'w> {
    let agrees = |tally: Tally| plan.tally.agrees_with(&tally);
    let is_one_of_many = case.stack_name(plan).is_some() && has_more_stacks_than_plans(case);
    let mentions_apply = plan.post_apply
        || case.has_operation(OperationKind::Applied)
        || case.plans().iter().any(|plan| plan.stage == Stage::Apply);
    let weakness = |it: &Witness| {
        if case.environment(plan, it) != Environment::Same {
            Some("it is not known to be of the environment that the message names")
        } else if plan.stage == Stage::Apply && !it.run.kind.applies() {
            Some("a plan does not show that it was applied")
        } else if it.run.no_changes && !mentions_apply && case.runs().before(it).any(changes_state) {
            Some("it ran after an apply that the message does not mention")
        } else if it.run.earlier {
            Some("it was made before the last edits")
        } else if it.run.narrowed && !case.has_operation(OperationKind::Targeted) {
            Some("it covers only a part of the stack")
        } else if plan.no_changes && !it.run.no_changes {
            Some("it moves resources or changes outputs")
        } else if !it.placed && is_one_of_many {
            Some("it does not say which stack it is of")
        } else {
            None
        }
    };
    let finished: Vec<&Witness> = candidates(case, plan).filter(|it| it.run.tally.is_some()).collect();
    let (sound, weak): (Vec<&Witness>, Vec<&Witness>) = finished.iter().partition(|it| weakness(it).is_none());
    let equal = |runs: &[&'w Witness]| -> Vec<&'w Witness> {
        runs.iter().copied().filter(|it| it.run.tally.is_some_and(agrees)).collect()
    };
    // Counts may be the sum over the stacks, or over the applies that one change took.
    let is_latest = |it: &&Witness| {
        !it.placed || !sound.iter().any(|other| other.run.has_subject_of(&it.run) && other.run.time > it.run.time)
    };
    let latest: Vec<&Witness> = sound.iter().copied().filter(is_latest).collect();
    let concerned = latest.iter().copied().filter(|it| it.concerned).collect();
    let applies = finished.iter().copied().filter(|it| it.run.kind.applies()).collect();
    let is_sum = |runs: &Vec<&Witness>| {
        runs.len() > 1
            && !plan.no_changes
            && runs.iter().any(|it| !it.run.earlier)
            && agrees(Run::total(runs.iter().map(|it| &it.run)))
    };
    let same = Some(equal(&sound))
        .filter(|runs| !runs.is_empty())
        .or_else(|| [concerned, latest, applies].into_iter().find(is_sum));
    let weak = || equal(&weak).pop().and_then(|run| Some(Match::Weak(run, weakness(run)?)));
    let current: Vec<&Witness> = finished.iter().copied().filter(|it| !it.run.earlier).collect();
    match same {
        Some(runs) if leaves_environment_out(case, plan, &runs, &current) => {
            Match::Weak(runs[0], "only in one of the environments that the words may be about")
        }
        Some(runs) => Match::Same(runs),
        None => weak().unwrap_or(Match::Unknown),
    }
}

/// Whether the words name an environment that has no agreeing run. If they name none, whether another environment of
/// the stack is changed and has no run, or has other counts, which the message gives nowhere.
fn leaves_environment_out(case: &Case<'_>, plan: &Plan, agreeing: &[&Witness], all: &[&Witness]) -> bool {
    let mut named = case.environments_of(plan);
    if case.is_of_all_environments(plan) {
        if agreeing.iter().all(|it| it.file.is_none() && it.run.has_target_of(&agreeing[0].run)) {
            return true;
        }
        named.extend(environments(case.stacks.labels()));
    }
    if !named.is_empty() {
        let is_placed = agreeing.iter().any(|it| !named.is_disjoint(&it.labels()));
        return is_placed && named.iter().any(|name| agreeing.iter().all(|it| !it.labels().contains(name)));
    }
    let is_elsewhere = |other: &Witness, it: &Witness| {
        let may_be = other.file.is_some() && plan.stage == Stage::Plan && other.run.tally != it.run.tally;
        may_be || !other.run.has_subject_of(&it.run) || environments(&other.labels()) != environments(&it.labels())
    };
    // With Terragrunt, each environment has a folder of its own.
    let is_counterpart = |other: &Witness, it: &Witness| {
        let (theirs, ours) = (environments(&other.labels()), environments(&it.labels()));
        let is_meant =
            other.concerned && case.stack_name(plan).is_none() && case.stacks.environments_in_subject() != ours;
        it.run.folder == other.run.folder || is_meant && !theirs.is_empty() && !ours.is_empty() && theirs != ours
    };
    let is_stated = |run: &Run| run.tally.is_some_and(|it| case.plans().iter().any(|plan| plan.tally.agrees_with(&it)));
    agreeing.iter().any(|it| case.unplanned_var_file(&it.run).is_some())
        || all.iter().any(|other| {
            agreeing.iter().any(|it| is_counterpart(other, it))
                && agreeing.iter().all(|it| is_elsewhere(other, it))
                && !all.iter().any(|it| !is_elsewhere(other, it) && is_stated(&it.run))
        })
}

fn has_more_stacks_than_plans(case: &Case<'_>) -> bool {
    let names: FxHashSet<&str> = case.plans().iter().filter_map(|plan| plan.stack.as_deref()).collect();
    names.len() > case.runs().witnesses.len()
}

/// Whether a run with other counts shows these to be false, as opposed to being another run than they report.
fn refutes(case: &Case<'_>, plan: &Plan, witness: &Witness) -> bool {
    let (run, runs) = (&witness.run, case.runs());
    let before = |test: fn(&Run) -> bool| runs.before(witness).any(test);
    let after = |test: fn(&Run) -> bool| runs.after(witness).any(test);
    let reports_apply = case.plans().iter().any(|plan| plan.stage == Stage::Apply);
    let may_follow_apply = run.kind == Kind::Plan && (before(changes_state) || reports_apply && run.no_changes);
    let exceeds = |real: Tally| {
        [(plan.tally.add, real.add), (plan.tally.change, real.change), (plan.tally.destroy, real.destroy)]
            .iter()
            .any(|(said, real)| said > real)
    };
    if run.earlier || run.tally.is_none() && !run.failed || run.narrowed && !case.has_operation(OperationKind::Targeted)
    {
        return false;
    }
    match plan.stage {
        _ if plan.vague || case.environment(plan, witness) != Environment::Same => false,
        _ if runs.outdated_from.is_some_and(|offset| plan.at.span.0 >= offset) => false,
        Stage::Plan if case.follows_apply(plan) => before(changes_state),
        _ if plan.aside || may_follow_apply => false,
        Stage::PreImport => run.kind == Kind::Plan && after(imports) && !before(imports),
        Stage::PostImport => !run.failed && (witness.file.is_some() || before(imports)),
        Stage::Plan => !run.failed || run.kind == Kind::Plan,
        Stage::Apply if run.kind.applies() => true,
        // An apply may do less than its plan, but more only after an import.
        Stage::Apply => {
            !after(|run| run.kind.applies()) && case.facts.imports.is_empty() && run.tally.is_some_and(exceeds)
        }
    }
}
