//! A message that was written for the commit before.

use crate::model::Severity;
use crate::rules::diff::describe;
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "files/repeated",
    severity: Some(Severity::Warning),
    summary: "The parent's message again, over another diff.",
    doc: "\
When a hook fails or changes files, a second commit is often made with the message of the first. The history then
describes the same work twice, and the second time over a diff that does not hold it.

The message must list its edits, and be the parent's word for word. A text that the commit before those two has as
well is a bot's or a template, and is left alone.

Remedy: describe what this commit changes, or fold it into the earlier one.",
    check: Check::Silence(check),
};

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    if case.facts.edits.len() < 2 {
        return;
    }
    let alike: Vec<_> = case.ancestors().take(2).take_while(|earlier| earlier.has_message_of(case.commit)).collect();
    let ([parent], Some(own)) = (&alike[..], case.evidence.changes()) else { return };
    rulings
        .flag(Severity::Warning, format!("the message repeats that of {}, over another diff", parent.id.short()))
        .at(case.facts.edits[0].at)
        .evidence(describe(own))
        .help("describe what this commit changes, or fold it into the earlier one");
}
