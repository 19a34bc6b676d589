//! `style/wip`.

use super::lines;
use crate::model::Severity;
use crate::rules::{Case, Report, Rule};

pub static RULE: Rule = Rule {
    id: "style/wip",
    severity: None,
    summary: "A commit is work in progress, or waits to be squashed.",
    doc: "\
Such commits are useful on the way, and should be gone before others build on them.

    WIP: paging
    feat: paging [wip]
    fixup! Add paging

`no-wip = true` in `[style]` turns it on. The `commit-msg` hook lets these commits be made; `check` and the push hooks
stop them. A subject that only speaks of WIP, such as `Show the WIP limit`, is left alone.

Finish and reword the commit, or run `git rebase -i --autosquash`.",
    check: Some(check),
};

fn check(case: &Case<'_>, report: &mut Report) {
    let (subject, _) = lines(case);
    let (message, help) = match subject.text {
        _ if case.commit.id.is_pending() || case.commit.is_merge() => return,
        _ if case.facts.subject.autosquash => {
            ("the commit waits to be squashed into another", "run `git rebase -i --autosquash`")
        }
        text if is_unfinished(&text.to_lowercase()) => {
            ("the commit is marked as work in progress", "finish it, then reword or squash it")
        }
        _ => return,
    };
    report.flag(Severity::Error, message).at(subject.whole()).help(help);
}

/// The mark opens the subject or its description, stands in brackets, or is set off at the end.
fn is_unfinished(subject: &str) -> bool {
    let description = subject.split_once(": ").map_or(subject, |(_, rest)| rest);
    let opens = |text: &str| {
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let rest = ["wip", "work in progress"].iter().find_map(|mark| text.strip_prefix(mark));
        rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphabetic() || c == '_'))
    };
    opens(subject)
        || opens(description)
        || subject.starts_with("draft:")
        || ["[wip]", "(wip)", "[draft]"].iter().any(|mark| description.contains(mark))
        || [" - wip", ", wip"].iter().any(|mark| subject.ends_with(mark))
}
