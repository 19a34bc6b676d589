//! Stated counts against what really ran.

use super::matching::{Match, matches};
use super::stated;
use crate::model::wording::some_of;
use crate::model::{Basis, Plan, Severity, Stage};
use crate::rules::{Case, Check, Rule, Rulings};
use crate::runs::{Action, Run, Witness};

pub static RULE: Rule = Rule {
    id: "plan/saved",
    severity: Some(Severity::Error),
    summary: "Counts that a recorded run or a saved plan contradicts.",
    doc: "\
Compares counts, and \"No changes\", with the runs that `git-audit run` recorded and the plans that `--plan` gives.

    Plan: 1 to add, 0 to change, 0 to destroy.      <- the recorded plan destroys 1

Any run of the right stack and environment confirms, and so does the sum over stacks; counts that are left out are not
compared. They are an error if no run has them, and there is one that no other line reports. A plan does not confirm an
apply, nor a partial run the whole. Beside a plan that failed they are a warning.

Remedy: copy the counts from the run, as `git-audit draft` does.",
    check: Check::Message(check),
};

fn tell(witness: &Witness) -> String {
    format!("{witness}: {}", witness.run.outcome())
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    if case.facts.plans.is_empty() || case.runs().witnesses.is_empty() {
        return;
    }
    for (plan, found) in case.plans().iter().zip(matches(case)) {
        match found {
            Match::Same(runs) => {
                let is_sum = runs.iter().any(|it| it.run.tally.is_some_and(|tally| !plan.tally.agrees_with(&tally)));
                let all: Vec<String> =
                    runs.iter().rev().take(if is_sum { runs.len() } else { 1 }).map(|it| tell(it)).collect();
                rulings.confirm(stated(plan), Basis::Run, all.join("; plus "));
            }
            Match::Weak(run, why) => rulings.consistent(stated(plan), format!("{run} has these counts, but {why}")),
            Match::Differs(runs) => accuse(plan, &runs, rulings),
            Match::Unknown => {}
        }
    }
}

fn accuse(plan: &Plan, runs: &[&Witness], rulings: &mut Rulings<'_>) {
    let Some(&last) = runs.last() else { return };
    let (severity, message) = match (last.run.failed, last.run.kind.applies()) {
        (true, false) => (Severity::Warning, format!("{last} failed")),
        (true, true) => (Severity::Error, format!("{last} failed")),
        (false, _) if plan.no_changes => (Severity::Error, format!("{last} has changes")),
        (false, _) => (Severity::Error, format!("these are not the counts of {last}")),
    };
    let finding = rulings.contradict(stated(plan), Basis::Run, severity, message, tell(last));
    runs.iter()
        .rev()
        .skip(1)
        .take(3)
        .filter(|it| it.run.folder != last.run.folder)
        .for_each(|it| _ = finding.evidence(tell(it)));
    let destroyed: Vec<&str> = last.run.addresses(Action::destroys).collect();
    finding.evidence_lines((!destroyed.is_empty()).then(|| format!("it destroys {}", some_of(&destroyed, 5))));
    finding.help(match last.file {
        Some(_) => "copy the counts from the plan, or pass the plan that belongs to this commit",
        None => "copy the counts from `git-audit draft`, or run it again through `git-audit run`",
    });
    // The counts of a plan cannot stand in for those of an apply.
    let can_stand_in = plan.stage != Stage::Apply || last.run.kind.applies();
    let is_certain = can_stand_in && runs.iter().all(|it| it.run.tally == last.run.tally);
    if let Some(tally) = last.run.tally.filter(|_| is_certain) {
        let words = if plan.stage == Stage::Apply { Run::as_applied(tally) } else { tally.to_string() };
        // A destroy that the author has not seen must not be written into the message for them.
        if !plan.no_changes && tally.destroy <= plan.tally.destroy.or(Some(0)) {
            finding.edit(plan.at, &words);
        }
        finding.correction(words);
    }
}
