//! Tests that a commit switches off without a word.

use crate::files::{Switch, SwitchedOff, switched_off_tests};
use crate::message::Sense;
use crate::model::wording::counted;
use crate::model::{EvidenceLine, Location, Severity};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "undisclosed/skipped-test",
    severity: Some(Severity::Warning),
    summary: "A test that is switched off, or a focus marker, that the message does not mention.",
    doc: "\
Skipping a failing test makes the suite pass without fixing anything, and a forgotten `.only` stops the other tests.

    Fix the tests                   <- the diff puts @pytest.mark.skip on an existing test

It finds a skip, ignore or expected failure that is put on an existing test or its group, and any new focus marker, in
the languages that `tests/count` reads. It leaves alone a test that is new, a skip with a condition, and a message that
mentions skipping or disabling. A focus marker is a warning, and so is a skip under a message that says that the tests are
fixed or pass. Other skips are mostly meant, and are notes.

Remedy: remove the marker, or say in the message which test is switched off and why.",
    check: Check::Silence(check),
};

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let found = switched_off_tests(case.evidence, case.own_changes());
    let of = |switch| found.iter().filter(|test| test.switch == switch).collect::<Vec<_>>();
    let (skipped, focused) = (of(Switch::Skip), of(Switch::Focus));
    if !skipped.is_empty() && !case.document.mentions_skipping() {
        let message = format!("switches off {} that the message does not mention", counted(skipped.len(), "test"));
        let claims_success = case.document.claims_to_fix_tests().is_some() || !case.facts.test_results.is_empty();
        let severity = if claims_success { Severity::Warning } else { Severity::Note };
        flag(rulings, severity, message, &skipped, "switch them on again, or say which tests are skipped and why");
    }
    if !focused.is_empty() && !case.document.words().speaks_of(Sense::FocusTest) {
        let message = format!("adds {}, so other tests do not run", counted(focused.len(), "focus marker"));
        flag(rulings, Severity::Warning, message, &focused, "remove the marker");
    }
}

fn flag(rulings: &mut Rulings<'_>, severity: Severity, message: String, tests: &[&SwitchedOff], help: &str) {
    /// More lines of evidence than this would hide the remedy.
    const MOST_SHOWN: usize = 5;
    let place = |test: &&SwitchedOff| {
        let words = if test.switch == Switch::Focus { "has the marker" } else { "defines a test that is now off" };
        EvidenceLine::at(Location::new(&test.path, test.line), words)
    };
    let mut paths: Vec<&str> = tests.iter().map(|test| test.path.as_str()).collect();
    paths.dedup();
    let finding = rulings.flag(severity, message);
    finding.evidence_lines(tests.iter().take(MOST_SHOWN).map(place)).paths(paths).help(help);
}
