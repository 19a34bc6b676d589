//! "The tests pass", against the recorded runs.

use std::collections::{BTreeMap, BTreeSet};

use crate::files::paths::{is_documentation, is_fixture, is_test};
use crate::files::{Switch, has_known_tests, switched_off_tests};
use crate::model::path::{extension, is_within};
use crate::model::{Basis, Entry, Family, Severity, Side, TestResult};
use crate::rules::{Case, Check, Rule, Rulings, Stated};
use crate::runs::command::Framework;
use crate::runs::{Run, standing_tests};

pub static RULE: Rule = Rule {
    id: "tests/pass",
    severity: Some(Severity::Error),
    summary: "Tests said to pass that failed, or more of them than ran.",
    doc: "\
Only a run that `git-audit run` recorded on the commit's very tree settles this. A failure stands until the same
command passes or the files change.

    All 48 tests pass.              <- the recorded run of pytest: 1 failed, 47 passed

It is a warning if another command has since passed in its place, if the message only says that it fixes the tests, or
if it gives more tests than ran. It is only consistent if the run was partial or does not reach the changed code, if
the commit switches a test off, or if the words are about some of the tests or give a number that the run lacks.

Remedy: fix the tests and run the same command again, or say which fail.",
    check: Check::Message(check),
};

const FIX: &str = "fix the tests and run the same command again through `git-audit run`, or say which fail";

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let standing = || standing_tests(case.runs().witnesses.iter().map(|it| &it.run));
    for claim in &case.facts.test_results {
        let mut runs = standing();
        // `gradlew` and `mvnw` are wrappers.
        let is_its_runner =
            |run: &&Run| claim.runner.as_ref().is_none_or(|runner| run.program.trim_end_matches('w') == runner);
        let has_its_runner = runs.iter().any(is_its_runner);
        runs.retain(|run| !has_its_runner || is_its_runner(run));
        let is_partial = claim.partial || !has_its_runner;
        match runs.iter().rposition(|run| run.failed) {
            Some(at) => judge_failure(rulings, claim, runs[at], &runs[at + 1..], is_partial),
            None => judge_passes(case, rulings, claim, &runs, is_partial),
        }
    }
    if let Some(at) = case.document.claims_to_fix_tests()
        && let Some(failure) = standing().into_iter().rfind(|run| run.failed)
    {
        let (stated, message) = (Stated::new(Family::Tests, at), "the tests are said to be fixed, but they failed");
        rulings.contradict(stated, Basis::Run, Severity::Warning, message, describe(failure)).help(FIX);
    }
}

fn describe(run: &Run) -> String {
    format!("{}: {}", run.name(), run.outcome())
}

/// The `later` runs have passed, with other commands.
fn judge_failure(rulings: &mut Rulings<'_>, claim: &TestResult, failure: &Run, later: &[&Run], is_partial: bool) {
    let stated = Stated::new(Family::Tests, claim.at);
    let numbers = claim.passed.zip(failure.tests);
    let is_its_size = numbers.is_some_and(|(said, real)| real.passed.checked_add(real.failed) == Some(said));
    let is_of_some = !is_its_size && (is_partial || numbers.is_some_and(|(said, real)| said < real.passed));
    let is_of_later = later.iter().any(|run| claim.passed.is_some() && run.tests.map(|it| it.passed) == claim.passed);
    if is_of_some || !claim.all && (is_of_later || later.iter().any(|run| run.passes_whole())) {
        return rulings.doubt(stated, format!("{}, which may be other tests", describe(failure)));
    }
    // The failure may have been of the set-up, which was put right before the tests were started in another way.
    let has_failing_test = failure.tests.is_some_and(|tests| tests.failed > 0);
    let may_repeat = |run: &&Run| !has_failing_test || run.program == failure.program && run.folder == failure.folder;
    let is_sure = !later.iter().any(|run| run.passes_whole() && may_repeat(run));
    let severity = if is_sure { Severity::Error } else { Severity::Warning };
    let message = "the tests are said to pass, but they failed";
    rulings.contradict(stated, Basis::Run, severity, message, describe(failure)).help(FIX);
}

fn judge_passes(case: &Case<'_>, rulings: &mut Rulings<'_>, claim: &TestResult, runs: &[&Run], is_partial: bool) {
    let stated = Stated::new(Family::Tests, claim.at);
    let Some(&latest) = runs.last() else {
        return rulings.doubt(stated, "no run of the tests is recorded; `git-audit run` records one");
    };
    if runs.iter().all(|run| run.tests.is_some_and(|tests| tests.passed == 0)) {
        return rulings.doubt(stated, format!("{} ran no test", latest.name()));
    }
    let whole: Vec<&Run> = runs.iter().copied().filter(|run| run.passes_whole()).collect();
    // Two commands of one runner in one folder run the same tests.
    let suites: BTreeMap<_, _> = whole.iter().map(|run| ((&run.program, &run.folder), run.tests)).collect();
    let total = suites.into_values().reduce(|sum, tests| Some(sum? + tests?)).flatten();
    let has_number = |run: &&Run| claim.passed.zip(run.tests).is_some_and(|(said, tests)| tests.shows_passed(said));
    // A filter that leaves just as many tests as the words count has picked the tests that they mean.
    let picked = runs.iter().copied().rfind(has_number).filter(|run| claim.partial || run.passes_whole());
    let run = picked.or(whole.last().copied()).unwrap_or(latest);
    let is_total = picked.is_none() && claim.passed.zip(total).is_some_and(|(said, tests)| tests.shows_passed(said));
    let proof =
        if is_total { whole.iter().map(|run| describe(run)).collect::<Vec<_>>().join("; ") } else { describe(run) };
    let but = |reason: &str| format!("{proof}, but {reason}");
    if let Some(place) = switched_off(case, run) {
        rulings.consistent(stated, but(&format!("the commit switches tests off at {place}")));
    } else if let Some(path) = may_switch_off(case, run) {
        rulings.consistent(stated, but(&format!("the commit may switch tests off in {path}")));
    } else if claim.has_setting {
        rulings.consistent(stated, but("it does not show the system or setting that the words name"));
    } else if claim.partial && picked.is_some() {
        rulings.confirm(stated, Basis::Run, &proof);
    } else if let Some(defined) = run.defined {
        rulings.consistent(stated, but(&format!("its folder defines {defined}")));
    } else if whole.is_empty() {
        rulings.consistent(stated, but("an argument or a setting may have left tests out"));
    } else if let Some(reason) = out_of_reach(case, claim, &whole) {
        rulings.consistent(stated, but(&reason));
    } else if is_partial {
        rulings.consistent(stated, but("these may be other tests"));
    } else if claim.passed.is_none() || picked.is_some() || is_total {
        rulings.confirm(stated, Basis::Run, &proof);
    } else if let Some((said, _)) =
        claim.passed.zip(total).filter(|(said, all)| *said > all.total().saturating_add(all.subtests))
    {
        // Never an error: the others may have run without being recorded.
        let message = format!("{said} tests are said to pass, but fewer ran");
        let finding = rulings.contradict(stated, Basis::Run, Severity::Warning, message, proof.clone());
        finding.help("copy the number from `git-audit draft`, or record the other tests too");
    } else {
        rulings.consistent(stated, format!("{proof}, which does not show that number"));
    }
}

/// Where the commit switches off a test that the run then did not run.
fn switched_off(case: &Case<'_>, run: &Run) -> Option<String> {
    // Rust and Go leave a test out of the build without counting it.
    let counts_skips = !matches!(Framework::of_program(&run.program), Some(Framework::Cargo | Framework::Go));
    let skipped_none = counts_skips && run.tests.is_some_and(|tests| tests.skipped == 0);
    let found = switched_off_tests(case.evidence, case.evidence.changes().unwrap_or_default());
    let test = found.into_iter().find(|test| test.switch != Switch::ConditionalSkip || !skipped_none)?;
    Some(format!("{}:{}", test.path, test.line))
}

/// A file of the tests that speaks of skipping more often than before, if the run skipped any. No list of markers is whole.
fn may_switch_off<'c>(case: &'c Case<'_>, run: &Run) -> Option<&'c str> {
    run.tests.filter(|tests| tests.skipped > 0)?;
    let mentions = |path: &str, entry: Option<Entry>| {
        crate::files::mentions_of_skipping(&entry.and_then(|it| case.evidence.content(path, it)).unwrap_or_default())
    };
    let mut of_tests = case.evidence.changes()?.iter().filter(|it| is_test(&it.path) && !is_fixture(&it.path));
    of_tests.find(|it| mentions(&it.path, it.new) > mentions(&it.path, it.old)).map(|it| it.path.as_str())
}

/// Why the runs say nothing of some changed code: it is in another folder, or has tests in another language.
fn out_of_reach(case: &Case<'_>, claim: &TestResult, whole: &[&Run]) -> Option<String> {
    let Some(changes) = case.evidence.changes() else { return Some("the changes cannot be read".to_owned()) };
    let mut untested = BTreeSet::new();
    for path in changes.iter().map(|change| change.path.as_str()).filter(|path| !is_documentation(path)) {
        let mut around = whole.iter().filter(|run| is_within(path, &run.folder)).peekable();
        if around.peek().is_none() {
            return Some(format!("only in {}", whole.last()?.folder));
        }
        let ending = extension(path);
        let reads = |run: &&Run| Framework::of_program(&run.program).is_none_or(|it| it.extensions().contains(&ending));
        if claim.runner.is_none() && has_known_tests(path) && !is_fixture(path) && !around.any(reads) {
            untested.insert(ending);
        }
    }
    untested.first()?;
    let is_other_test =
        |name: &[u8]| str::from_utf8(name).is_ok_and(|name| untested.contains(extension(name)) && is_test(name));
    let others = case.evidence.find(Side::After, &is_other_test).unwrap_or_default();
    others.iter().find(|(path, _)| !is_fixture(path)).map(|(path, _)| format!("no run covers {path}"))
}
