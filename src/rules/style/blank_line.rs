//! `style/blank-line`.

use super::{lines, written_by_git};
use crate::model::Severity;
use crate::rules::{Case, Report, Rule};

pub static RULE: Rule = Rule {
    id: "style/blank-line",
    severity: None,
    summary: "No blank line follows the subject.",
    doc: "\
git takes the whole first paragraph for the subject, so a body that begins on the second line ends up in every
one-line log and in the name of a patch.

`blank-line = true` in `[style]` turns it on.

Put a blank line after the subject.",
    check: Some(check),
};

fn check(case: &Case<'_>, report: &mut Report) {
    if let Some(second) = lines(case).1.next().filter(|line| !line.text.is_empty() && !written_by_git(case)) {
        let finding = report.flag(Severity::Error, "the body begins right under the subject");
        finding.at(second.whole()).help("put a blank line between them");
    }
}
