//! `style/wip`.

use crate::model::Severity;
use crate::rules::{Case, Check, Rule, Rulings};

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
stop them. A subject that only mentions WIP, such as `Show the WIP limit`, is left alone.

Finish and reword the commit, or run `git rebase -i --autosquash`.",
    check: Check::Message(check),
};

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    if case.commit.id.is_pending() || case.commit.is_merge() {
        return;
    }
    let outline = case.document.outline();
    let (message, help) = if case.facts.subject.autosquash {
        ("the commit waits to be squashed into another", "run `git rebase -i --autosquash`")
    } else if outline.is_marked_unfinished() {
        ("the commit is marked as work in progress", "finish it, then reword or squash it")
    } else {
        return;
    };
    rulings.flag(Severity::Error, message).at(outline.subject.whole()).help(help);
}
