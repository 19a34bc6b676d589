//! A list of edits on a commit that holds no work.

use crate::model::wording::counted;
use crate::model::{Basis, Family, Severity};
use crate::rules::diff::describe;
use crate::rules::{Case, Check, Rule, Rulings, Stated};

pub static RULE: Rule = Rule {
    id: "files/edits",
    severity: Some(Severity::Warning),
    summary: "A list of edits on an empty commit.",
    doc: "\
The work was never staged, or went into another commit.

    fix: address the review
    - Remove the unused flag
    - Add a retry to the client         <- the commit is empty

Remedy: stage the work, or write what this commit does.",
    check: Check::Message(check),
};

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    if let [first, _, ..] = &case.facts.edits[..]
        && let Some(changes @ []) = case.evidence.changes()
    {
        let message = format!("the message lists {}, but the commit is empty", counted(case.facts.edits.len(), "edit"));
        rulings
            .contradict(
                Stated::new(Family::Files, first.at),
                Basis::Tree,
                Severity::Warning,
                message,
                describe(changes),
            )
            .help("stage the work, or write what this commit does");
    }
}
