//! Runs that the configuration asks for.

use crate::config::ClaimKind;
use crate::model::wording::some_of;
use crate::model::{At, Severity};
use crate::rules::plan::matching::{Match, matches};
use crate::rules::{Case, Check, Rule, Rulings};
use crate::runs::{Kind, Run, standing_tests};
use crate::terraform::label;

pub static RULE: Rule = Rule {
    id: "runs/required",
    severity: Some(Severity::Error),
    summary: "A commit without the run that the configuration requires.",
    doc: "\
Does nothing unless `[runs]` in the configuration requires a plan for some stacks, tests for some paths, or a run
behind some kinds of claim.

    [prod] Raise the quota          <- stacks/prod requires a plan, and none is recorded for this content

The run must have succeeded, and must not be narrowed. It is required as a commit is made, pushed and proposed. Once the
commit is on the default branch of `origin` this is a note, since a forge's squash or rebase can void the trailer.

Remedy: run it through `git-audit run`, and commit or amend.",
    check: Check::Silence(check),
};

/// The run that is lacking.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    Tests,
    /// A run of Terraform in this stack, or in any.
    Terraform(Option<&'a str>),
}

impl Wanted<'_> {
    fn is_like(self, run: &Run) -> bool {
        match self {
            Self::Tests => run.kind == Kind::Tests,
            Self::Terraform(stack) => run.kind != Kind::Tests && stack.is_none_or(|stack| run.folder == stack),
        }
    }
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let required = &case.config.runs;
    let sound = || case.runs().witnesses.iter().filter(|it| !it.run.failed && !it.run.narrowed && !it.run.earlier);
    let mut lacking: Vec<(String, Option<At>, Wanted<'_>)> = Vec::new();
    if !required.require_plan.patterns().is_empty() {
        let is_planned = |stack: &str| sound().any(|it| it.run.kind.plans() && it.placed && it.run.folder == stack);
        let stacks =
            case.terraform().stacks().iter().filter(|stack| required.require_plan.names(stack) && !is_planned(stack));
        let touched = stacks.filter(|stack| case.terraform().changes_inputs(stack));
        lacking.extend(touched.map(|stack| {
            (format!("a change to {} requires a recorded plan", label(stack)), None, Wanted::Terraform(Some(stack)))
        }));
        let mut of_required = sound().filter(|it| required.require_plan.names(&it.run.folder));
        lacking.extend(of_required.find_map(|it| {
            let message =
                format!("a change to {} requires a recorded plan that reads it", case.unplanned_var_file(&it.run)?);
            Some((message, None, Wanted::Terraform(Some(&it.run.folder))))
        }));
    }
    let is_tested = || {
        let runs = standing_tests(case.runs().witnesses.iter().map(|it| &it.run));
        runs.iter().any(|run| run.passes_whole()) && runs.iter().all(|run| !run.failed)
    };
    let changes = if required.require_tests.patterns().is_empty() {
        &[][..]
    } else {
        case.evidence.changes().unwrap_or_default()
    };
    if let Some(change) =
        changes.iter().find(|change| required.require_tests.covers(&change.path)).filter(|_| !is_tested())
    {
        lacking.push((
            format!("a change to {} requires a recorded run of the tests that passes", change.path),
            None,
            Wanted::Tests,
        ));
    }
    for kind in &required.require_for_claims {
        let is_imported = || {
            sound().any(|it| it.run.kind == Kind::Import || it.run.tally.is_some_and(|tally| tally.import > Some(0)))
        };
        let unproven = match kind {
            ClaimKind::Plan => case
                .plans()
                .iter()
                .zip(matches(case))
                .find(|(plan, found)| !plan.aside && matches!(found, Match::Unknown | Match::Weak(..)))
                .map(|(plan, _)| plan.at),
            ClaimKind::Imports => case.facts.imports.first().filter(|_| !is_imported()).map(|import| import.at),
            ClaimKind::Tests => case.facts.test_results.first().filter(|_| !is_tested()).map(|result| result.at),
        };
        let wanted = if matches!(kind, ClaimKind::Tests) { Wanted::Tests } else { Wanted::Terraform(None) };
        lacking.extend(unproven.map(|at| ("this claim requires a recorded run".to_owned(), Some(at), wanted)));
    }
    for (message, at, wanted) in lacking {
        let finding = rulings.flag(if case.evidence.has_landed() { Severity::Note } else { Severity::Error }, message);
        let stale = case.runs().stale.iter().filter(|stale| stale.is_latest && wanted.is_like(&stale.run));
        finding
            .evidence_lines(stale.map(|stale| format!("{} differs in {}", stale.run.name(), some_of(&stale.files, 5))));
        finding.help("run it as `git-audit run -- COMMAND`, with no filter or target, then commit or amend").at = at;
    }
}
