//! Runs of other content than the commit has.

use crate::model::wording::{counted, some_of};
use crate::model::{At, Plan, Remedy, Severity};
use crate::rules::plan::matching::{Match, matches};
use crate::rules::{Case, Check, Rule, Rulings};
use crate::runs::{Kind, Stale, touches};

pub static STALE: Rule = Rule {
    id: "runs/stale",
    severity: Some(Severity::Warning),
    summary: "A claim whose only run was of other content.",
    doc: "\
A run proves something only of the files that it ran on. If they have changed since, the hook warns and names them.

    All tests pass.                 <- src/app.py was edited after the tests ran

In history it is a note: an `Audit-Run:` trailer that was edited or copied, or whose commit was rebased onto other
content, confirms nothing. What it destroyed stays in the ledger.

Remedy: run it again through `git-audit run`.",
    check: Check::Message(check_stale),
};

pub static UNSTAGED: Rule = Rule {
    id: "runs/unstaged",
    severity: Some(Severity::Error),
    summary: "A file that was planned or applied, and is not staged.",
    doc: "\
Only the hook can see this. The next apply from a clean checkout would undo what the file brought.

    [dns] Add the mail records      <- the recorded plan read stacks/dns/mail.tf, which was never added

It is only a warning where the commit may be the first part of the planned work: nothing was applied, the files are
tracked, and the message claims no plan. A scratch file that the configuration does not name is left alone.

Remedy: stage the file. If it does not belong in the repository, ignore it and plan again.",
    check: Check::Message(check_unstaged),
};

fn is_unstaged(stale: &Stale) -> bool {
    stale.is_latest && stale.run.kind != Kind::Tests && !stale.unstaged.is_empty()
}

fn check_unstaged(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    for stale in case.runs().stale.iter().filter(|stale| is_unstaged(stale) && !stale.run.failed) {
        let is_alike = |other: &&Stale| other.run.folder == stale.run.folder && !other.unstaged.is_empty();
        let has_acted =
            case.runs().stale.iter().filter(is_alike).any(|other| !matches!(other.run.kind, Kind::Plan | Kind::Tests));
        let is_claimed = case.stacks.has_claims();
        if is_claimed || touches(case.terraform(), &stale.run) {
            let severity = if is_claimed || has_acted || stale.untracked { Severity::Error } else { Severity::Warning };
            let message = format!(
                "{} read {} that this commit leaves out",
                stale.run.name(),
                counted(stale.unstaged.len(), "file")
            );
            let finding = rulings.flag(severity, message);
            finding
                .evidence(format!("not staged: {}", some_of(&stale.unstaged, 5)))
                .paths(&stale.unstaged)
                .remedy(Remedy::Stage);
            finding.help("stage it with `git add`; or take it out of the work tree, or ignore it, and plan again");
        }
    }
}

fn check_stale(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let runs = case.runs();
    if let Some(&at) = runs.void.first() {
        let message = format!(
            "{} not of this content, or edited or copied",
            if runs.void.len() == 1 { "this recorded run is" } else { "recorded runs are" }
        );
        rulings
            .flag(Severity::Note, message)
            .at(at)
            .help("to prove a plan or tests for this commit, run them again, then `git commit --amend`");
    }
    if runs.stale.is_empty() {
        return;
    }
    let mut warned: Vec<(At, &Stale)> = Vec::new();
    for (plan, found) in case.plans().iter().zip(matches(case)) {
        let has_counts = |stale: &&Stale| stale.run.tally.is_some_and(|tally| plan.tally.agrees_with(&tally));
        let of_stack = || runs.stale.iter().rev().filter(|stale| could_settle(case, plan, stale));
        let stale = of_stack().find(has_counts).or(of_stack().find(|stale| stale.is_latest && !plan.aside));
        let is_open = |stale: &&Stale| match found {
            Match::Same(_) => false,
            Match::Weak(it, _) => it.run.earlier && stale.is_latest && !plan.aside,
            Match::Differs(_) | Match::Unknown => true,
        };
        warned.extend(stale.filter(is_open).map(|stale| (plan.at, stale)));
    }
    let latest = |test: fn(Kind) -> bool| runs.stale.iter().find(|stale| stale.is_latest && test(stale.run.kind));
    let lacks = |test: fn(Kind) -> bool| !runs.witnesses.iter().any(|it| test(it.run.kind));
    let of_tests: fn(Kind) -> bool = |kind| kind == Kind::Tests;
    let others = [
        (case.facts.test_results.first().map(|it| it.at), of_tests),
        (case.facts.destroys.first().map(|it| it.at), Kind::plans),
    ];
    warned.extend(others.into_iter().filter(|(_, test)| lacks(*test)).filter_map(|(at, test)| at.zip(latest(test))));
    warned.retain(|(_, stale)| {
        !runs.stale.iter().any(|other| is_unstaged(other) && other.run.has_subject_of(&stale.run))
    });
    warned.dedup_by(|(_, one), (_, other)| one.files == other.files);
    for (at, stale) in warned {
        let finding =
            rulings.flag(Severity::Warning, format!("{} was of other content than this commit has", stale.run.name()));
        finding.at(at).evidence(format!("what is staged differs in {}", some_of(&stale.files, 5))).paths(&stale.files);
        finding.help(if stale.unstaged.is_empty() {
            "run it again through `git-audit run`"
        } else {
            "stage what the run saw, or run it again without that"
        });
    }
}

fn could_settle(case: &Case<'_>, plan: &Plan, stale: &Stale) -> bool {
    stale.run.kind.plans() && case.may_be_of(plan, &stale.run.folder)
}
