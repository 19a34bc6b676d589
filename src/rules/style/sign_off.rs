//! `style/sign-off`.

use super::lines;
use crate::model::{Person, Severity};
use crate::rules::{Case, Report, Rule};

pub static RULE: Rule = Rule {
    id: "style/sign-off",
    severity: None,
    summary: "Neither the author nor the committer has signed off.",
    doc: "\
Projects under the Developer Certificate of Origin ask for this line on every commit:

    Signed-off-by: Test Author <author@example.com>

`sign-off = true` in `[style]` turns it on. The name or the address must be the author's or the committer's. Merges and
`fixup!` commits are left alone.

Commit with `--signoff`, or mend a branch with `git rebase --signoff`.",
    check: Some(check),
};

const KEY: &str = "Signed-off-by";

fn check(case: &Case<'_>, report: &mut Report) {
    let commit = case.commit;
    let signatures: Vec<_> = lines(case)
        .1
        .filter_map(|line| {
            let (key, value) = line.text.split_once(':')?;
            key.eq_ignore_ascii_case(KEY).then(|| (line.whole(), value.trim().to_lowercase()))
        })
        .collect();
    let signed = |Person { name, email, .. }: &Person| {
        let mut parts = signatures.iter().filter_map(|(_, value)| value.strip_suffix('>')?.split_once('<'));
        parts.any(|(signer, address)| signer.trim() == name.to_lowercase() || address == email.to_lowercase())
    };
    let exempt = commit.is_merge() || case.facts.subject.autosquash;
    if exempt || signed(&commit.author) || signed(&commit.committer) {
        return;
    }
    let finding = match signatures.first() {
        Some(&(at, _)) => {
            report.flag(Severity::Error, "the sign-off is neither the author's nor the committer's").at(at)
        }
        None => report.flag(Severity::Error, "the message has no sign-off"),
    };
    finding.help(format!("commit with --signoff, or add `{KEY}: {} <{}>`", commit.author.name, commit.author.email));
}
