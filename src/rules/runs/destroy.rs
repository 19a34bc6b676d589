//! A destroy that the run shows and the message does not.

use std::cell::LazyCell;

use crate::message::Disclosure;
use crate::model::wording::{counted, some_of};
use crate::model::{Address, OperationKind, Plan, Severity};
use crate::rules::plan::environment::Environment;
use crate::rules::plan::matching::{Match, matches};
use crate::rules::{Case, Check, Rule, Rulings};
use crate::runs::{Action, Kind, Run, Witness};
use crate::terraform::{BlockChangeKind, distinctive_name, is_instance};

pub static RULE: Rule = Rule {
    id: "runs/undisclosed-destroy",
    severity: Some(Severity::Error),
    summary: "A resource that the run destroys or replaces, and that the message leaves out.",
    doc: "\
Needs a recorded run or a saved plan. Every apply counts, also one from before the last edits, and so does the latest
whole plan of each workspace and set of variables that has no whole apply.

    [db] Move to the new instance class             <- the recorded plan replaces aws_db_instance.orders

A message discloses a destroy by a count, by the address, or by the resource's name. Neither the `Audit-Run:` trailer
nor a tag such as `[db]` is a disclosure. Nor are words that say that it stays. A message that admits to a destroy and
names nothing gets a warning. The hook also stops a `fixup!` whose apply destroyed something, since a rebase drops its
message and the record with it.

Remedy: say what is destroyed and why. If it was not meant, fix the code and plan again.",
    check: Check::Message(check),
};

/// The most resources, and the most statements about destroys, that are compared one by one.
const MOST: usize = 200;

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let (told, refuted) = (LazyCell::new(|| case.document.disclosure()), LazyCell::new(|| refuting_runs(case)));
    for witness in case.runs().decisive().filter(|it| it.run.destroyed() > 0) {
        let run = &witness.run;
        if case.document.is_fixup() && run.has_acted() && case.evidence.work_tree().is_some() {
            let message = format!("{witness} destroys resources, and a rebase drops a fixup's record of that");
            rulings.flag(Severity::Error, message).help("commit it with `--squash` or `--amend`, or on its own");
        }
        let is_excused = case.commit.is_merge() || case.facts.subject.autosquash;
        if is_excused || is_counted(case, witness) || refuted.iter().any(|other| other.has_target_of(run)) {
            continue;
        }
        let listed: Vec<_> = run.resources.iter().filter(|(action, _)| action.destroys()).take(MOST).collect();
        let untold =
            listed.iter().filter(|(_, address)| !is_new(case, witness, address) && !is_named(case, &told, address));
        let shown = |(action, address): &&(Action, String)| {
            format!("{address}{}", if *action == Action::Replace { " (replaced)" } else { "" })
        };
        let untold: Vec<String> = untold.map(shown).collect();
        if !untold.is_empty() || listed.is_empty() {
            // A destroy that is admitted of another environment says nothing of this one.
            let is_elsewhere = |plan| case.environment(plan, witness) == Environment::Other;
            let admits_loss = told.admits_loss() && !case.plans().iter().any(is_elsewhere);
            let is_vague = untold.len() == listed.len() && case.facts.destroys.is_empty() && admits_loss;
            let (severity, fault) = if is_vague { (Severity::Warning, "which") } else { (Severity::Error, "so") };
            let number = counted(run.destroyed() as usize, "resource");
            let finding =
                rulings.flag(severity, format!("{witness} destroys {number}, and the message does not say {fault}"));
            finding.evidence_lines((!untold.is_empty()).then(|| format!("not named: {}", some_of(&untold, 5))));
            finding.help("name what is destroyed, or give the count; if it was not meant, fix the code and plan again");
        }
    }
}

/// Whether an earlier apply of the same work made the resource, so that nothing is lost with it. An apply that fails
/// leaves a resource half made and unlisted, and the next replaces it.
fn is_new(case: &Case<'_>, witness: &Witness, real: &str) -> bool {
    let is_declared_now = || {
        case.block_changes()
            .iter()
            .any(|block| block.kind == BlockChangeKind::Declared && is_instance(real, &block.address))
    };
    let creates = |run: &Run| run.addresses(|action| action == Action::Create).any(|address| address == real);
    let is_replaced = || witness.run.addresses(|action| action == Action::Replace).any(|address| address == real);
    case.runs()
        .before(witness)
        .any(|run| run.kind.applies() && (creates(run) || run.failed && is_replaced() && is_declared_now()))
}

/// The runs for which the message gives wrong counts. That is one fault, and is reported with the destroys.
fn refuting_runs<'c>(case: &'c Case<'_>) -> Vec<&'c Run> {
    let refuting =
        matches(case).into_iter().flat_map(|found| if let Match::Differs(runs) = found { runs } else { Vec::new() });
    refuting.filter(|it| !it.run.failed).map(|it| &it.run).collect()
}

/// Whether the message gives the number, or says that the whole stack goes.
fn is_counted(case: &Case<'_>, witness: &Witness) -> bool {
    let run = &witness.run;
    let may_be_its = |plan: &Plan| {
        (!witness.placed || case.may_be_of(plan, &run.folder)) && case.environment(plan, witness) != Environment::Other
    };
    let (number, is_whole) = (run.destroyed(), run.kind == Kind::Destroy && !run.narrowed);
    let mut destroys =
        case.facts.operations.iter().filter(|operation| operation.kind == OperationKind::Destroy).take(MOST);
    case.plans().iter().any(|plan| plan.tally.destroy >= Some(number) && may_be_its(plan))
        || destroys.any(|operation| is_whole || case.document.words_at(operation.at).word(&number.to_string()))
        || is_whole && !case.terraform().lasts(&run.folder) && case.stacks.is_mentioned(&run.folder)
}

fn is_named(case: &Case<'_>, told: &Disclosure, real: &str) -> bool {
    let Some((address, _)) = Address::parse(real) else { return true };
    let is_removed = |module: &&&str| {
        case.block_changes()
            .iter()
            .any(|block| block.is_removal() && block.address.strip_prefix("module.") == Some(**module))
    };
    let mut names = address.modules.iter().filter(is_removed).copied().chain(distinctive_name(&address));
    told.tells_of(&format!("{}.{}", address.kind, address.name))
        || case.facts.destroys.iter().take(MOST).any(|destroyed| is_instance(real, &destroyed.address))
        || names.any(|name| told.tells_of(name))
}
