//! Tests, a README or CI that the message claims and the diff lacks.

use crate::files::paths::{self, Class};
use crate::files::speaks_of_tests;
use crate::message::SideWork;
use crate::model::{Basis, Change, Family, Form, Severity};
use crate::rules::diff::describe;
use crate::rules::{Case, Check, Rule, Rulings, Stated};

pub static RULE: Rule = Rule {
    id: "files/kind",
    severity: Some(Severity::Warning),
    summary: "\"Added tests\", \"updated the README\" or \"updated CI\", and no file of that kind changes.",
    doc: "\
The work was never staged, went into another commit, or was only meant.

    Round the total
    - Add unit tests                    <- the commit changes only src/cart.py

Tests inside a source file count. It leaves alone releases, commits of documents and lists of next
steps, and it confirms nothing. Of a subject, only the hook warns.

Remedy: stage the work, or take it out of the message.",
    check: Check::Message(check),
};

/// Whether a change could be such work. What cannot be read could.
fn may_be(case: &Case<'_>, work: SideWork, change: &Change) -> bool {
    let path = change.path.as_str();
    let is_opaque = change.new.is_some_and(|entry| !entry.is_file());
    is_opaque
        || match work {
            SideWork::Readme => paths::is_documentation(path) || paths::is_readme(path),
            SideWork::Ci => {
                paths::is_automation(path)
                    || !matches!(paths::class(path), Class::Source | Class::Test | Class::Document)
                    || paths::is_build_script(path)
            }
            SideWork::Tests => {
                paths::is_test(path)
                    || paths::is_automation(path)
                    || speaks_of_tests(path)
                    || case.evidence.lines(change).is_none_or(|it| it.added.iter().any(|line| speaks_of_tests(line)))
            }
        }
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    for (work, at) in case.document.side_work() {
        let Some(changes @ [_, ..]) = case.evidence.changes() else { return };
        // A guide may show tests or a workflow.
        let is_documentation = case.document.calls_itself_documentation()
            || changes.iter().all(|change| paths::class(&change.path) == Class::Document);
        if !is_documentation && !changes.iter().any(|change| may_be(case, work, change)) {
            let lack = match work {
                SideWork::Tests => "the message says that tests are added, but the commit adds none",
                SideWork::Readme => "the message says that the README changes, but no document does",
                SideWork::Ci => "the message says that CI changes, but none of its files does",
            };
            let is_in_body = at.line > case.facts.subject.at.line;
            let severity = if is_in_body { Severity::Warning } else { case.hook_warning(&RULE) };
            let stated = Stated::in_form(Family::Files, at, Form::Sentence);
            rulings
                .contradict(stated, Basis::Tree, severity, lack, describe(changes))
                .help("stage the work, or take it out of the message");
        }
    }
}
