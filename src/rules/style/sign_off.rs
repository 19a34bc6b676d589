//! `style/sign-off`.

use crate::message::Outline;
use crate::model::{Person, Severity};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "style/sign-off",
    severity: None,
    summary: "Neither the author nor the committer has signed off.",
    doc: "\
Projects under the Developer Certificate of Origin ask for this line on every commit:

    Signed-off-by: Test Author <author@example.com>

`sign-off = true` in `[style]` turns it on. The name or the address must be the author's or the committer's. Merges and
`fixup!` commits are left alone.

Commit with `--signoff`, or fix a branch with `git rebase --signoff`.",
    check: Check::Message(check),
};

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let (commit, outline) = (case.commit, case.document.outline());
    let same = |one: &str, other: &str| !one.is_empty() && one.to_lowercase() == other.to_lowercase();
    let signed = |person: &Person| {
        outline.sign_offs().any(|signer| same(signer.name, &person.name) || same(signer.address, &person.email))
    };
    let exempt = commit.is_merge() || case.facts.subject.autosquash;
    if exempt || signed(&commit.author) || signed(&commit.committer) {
        return;
    }
    let finding = match outline.sign_offs().next() {
        Some(first) => {
            rulings.flag(Severity::Error, "the sign-off is neither the author's nor the committer's").at(first.at)
        }
        None => rulings.flag(Severity::Error, "the message has no sign-off"),
    };
    let Person { name, email, .. } = &commit.author;
    finding.help(format!("commit with --signoff, or add `{}: {name} <{email}>`", Outline::SIGN_OFF));
}
