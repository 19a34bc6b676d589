//! "The tests pass", against the recorded runs.

use crate::files::paths::is_documentation;
use crate::model::path::is_within;
use crate::model::{Basis, Family, Severity, TestResult};
use crate::rules::{Case, Check, Rule, Rulings, Stated};
use crate::runs::{Kind, Run};

pub static RULE: Rule = Rule {
    id: "tests/pass",
    severity: Some(Severity::Error),
    summary: "Tests said to pass that failed, or more of them than ran.",
    doc: "\
Only a run that `git-audit run` recorded on the commit's very tree settles this. Of several, the latest counts.

    All 48 tests pass.              <- the recorded run of pytest: 1 failed, 47 passed

It is only consistent if the run had a filter, or was started in a folder that does not hold all the changed code; if
the words are about some of the tests, and give no number that the run has; or if they give a number that the run does not have.

Remedy: fix the tests and run them again, or say which fail.",
    check: Check::Message(check),
};

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    for claim in &case.facts.test_results {
        let mut runs: Vec<&Run> =
            case.runs().witnesses.iter().map(|it| &it.run).filter(|run| run.kind == Kind::Tests).collect();
        let is_its_runner = |run: &&Run| claim.runner.as_ref().is_none_or(|runner| *runner == run.program);
        let has_its_runner = runs.iter().any(is_its_runner);
        runs.retain(|run| !has_its_runner || is_its_runner(run));
        judge(case, rulings, claim, &runs, claim.partial || !has_its_runner);
    }
}

fn judge(case: &Case<'_>, rulings: &mut Rulings<'_>, claim: &TestResult, runs: &[&Run], is_partial: bool) {
    let stated = Stated::new(Family::Tests, claim.at);
    let Some(&latest) = runs.last() else {
        return rulings.doubt(stated, "no run of the tests is recorded; `git-audit run` records one");
    };
    let tell = |run: &Run| format!("{}: {}", run.name(), run.outcome());
    let passed = |run: &Run| run.tests.map(|tests| tests.passed);
    // A later run of another runner, or in another folder, does not repeat the tests that failed.
    let stands = |run: &&&Run| {
        run.tests.is_some() && latest.tests.is_some() && (run.program != latest.program || run.folder != latest.folder)
    };
    if let Some(failure) = runs.iter().filter(stands).chain([&latest]).rfind(|run| run.failed) {
        let is_its_size = claim
            .passed
            .zip(failure.tests)
            .is_some_and(|(said, real)| real.passed.checked_add(real.failed) == Some(said));
        let is_of_some =
            !is_its_size && (is_partial || claim.passed.zip(passed(failure)).is_some_and(|(said, real)| said < real));
        if is_of_some || !latest.failed && !claim.all {
            return rulings.doubt(stated, format!("{}, which may be other tests", tell(failure)));
        }
        let finding = rulings.contradict(
            stated,
            Basis::Run,
            Severity::Error,
            "the tests are said to pass, but they failed",
            tell(failure),
        );
        finding.help("fix the tests and run them again through `git-audit run`, or say which fail");
        return;
    }
    let whole: Vec<&Run> =
        runs.iter().copied().filter(|run| !run.narrowed && !run.failed && passed(run) != Some(0)).collect();
    let is_tested = |path: &str| is_documentation(path) || whole.iter().any(|run| is_within(path, &run.folder));
    let covers = case.evidence.changes().unwrap_or_default().iter().all(|change| is_tested(&change.path));
    let total = whole.iter().try_fold(0, |sum: u64, run| Some(sum.saturating_add(passed(run)?)));
    let has_number = |said| total == Some(said) || whole.iter().any(|run| passed(run) == Some(said));
    // People count the skipped tests too.
    let most = whole
        .iter()
        .filter_map(|run| run.tests)
        .map(|tests| tests.skipped)
        .fold(total, |sum, skipped| Some(sum?.saturating_add(skipped)));
    match (whole.last(), claim.passed) {
        // A filter that leaves just as many tests as the words count has picked the tests that they mean.
        (_, Some(said)) if claim.partial && passed(latest) == Some(said) => {
            _ = rulings.confirm(stated, Basis::Run, tell(latest))
        }
        (None, _) if passed(latest) == Some(0) => rulings.doubt(stated, format!("{} ran no test", latest.name())),
        (None, _) => rulings.consistent(stated, format!("{}, but it left tests out", tell(latest))),
        (Some(run), _) if !covers => rulings.consistent(stated, format!("{}, but only in {}", tell(run), run.folder)),
        (Some(run), _) if is_partial => {
            rulings.consistent(stated, format!("{}, but these may be other tests", tell(run)))
        }
        (Some(run), Some(said)) if most.is_some_and(|most| said > most) => {
            let finding = rulings.contradict(
                stated,
                Basis::Run,
                Severity::Error,
                format!("{said} tests are said to pass, but fewer ran"),
                tell(run),
            );
            finding.help("copy the number from `git-audit draft`, or record the other tests too");
        }
        (Some(run), Some(said)) if !has_number(said) => {
            rulings.consistent(stated, format!("{}, which does not show that number", tell(run)))
        }
        (Some(run), _) => _ = rulings.confirm(stated, Basis::Run, tell(run)),
    }
}
