//! A body that was written for an earlier commit.

use super::diff::describe;
use super::{Case, Check, Rule, Rulings};
use crate::model::path::file_name;
use crate::model::wording::{counted, some_of};
use crate::model::{Change, Commit, Severity};
use crate::parse::Repeat;

pub static RULE: Rule = Rule {
    id: "files/repeated",
    severity: Some(Severity::Warning),
    summary: "A body that repeats that of a recent commit, over another diff.",
    doc: "\
When a hook fails or changes files, a second commit is often made with the message of the first. And when a branch is
squashed after some of its steps were merged, its message lists them again. Either way the history tells of the same
work twice, and the second time of a diff that does not hold it.

The rule warns where most of one body is repeated in the other, and either the subject is the same too, or the repeated
lines name files that the earlier commit changed and this one leaves alone. It leaves alone a commit that applies the same
change again, a revert, and a text that several recent commits share, as those of a bot or a template do.

Remedy: describe what this commit changes, or fold it into the earlier one.",
    check: Check::Message(check),
};

/// How many commits are looked at, for a message that lists its work. For any other, only the parent is.
const RECENT: usize = 10;
/// Fewer lines than this may be the same by chance.
const LEAST_LINES: usize = 2;
/// How many commits are searched for a third with the same text, which shows it to be a bot's or a template.
const TEMPLATE_SEARCH: usize = 50;
/// The most files that are collected as evidence.
const MOST_NAMED: usize = 100;

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let facts = case.facts;
    if case.commit.is_merge() || facts.subject.revert || facts.subject.autosquash || case.document.is_release() {
        return;
    }
    let Some(body) = case.document.body(LEAST_LINES) else { return };
    let lists_work = facts.squash || !facts.edits.is_empty();
    // Four fifths, since a number or a line is often touched up.
    let is_most = |it: &Repeat| 5 * it.lines >= 4 * it.of_own.min(it.of_earlier);
    let repeats = |commit: &Commit| body.repeats(commit, LEAST_LINES).filter(is_most);
    let recent: Vec<_> = case.ancestors().take(if lists_work { RECENT } else { 1 }).collect();
    let Some((earlier, repeat)) = recent.iter().find_map(|commit| Some((commit, repeats(commit)?))) else { return };
    let sharers = case.ancestors().take(TEMPLATE_SEARCH).filter(|commit| repeats(commit).is_some());
    if sharers.count() == 1 || facts.squash {
        judge(case, rulings, earlier, &repeat);
    }
}

fn judge(case: &Case<'_>, rulings: &mut Rulings<'_>, earlier: &Commit, repeat: &Repeat) -> Option<()> {
    let (own, theirs) = (case.evidence.changes()?, case.evidence.changes_of(earlier)?);
    let own_change = |change: &Change| own.binary_search_by(|it| it.path.cmp(&change.path)).ok().map(|at| &own[at]);
    let is_applied_again = theirs.iter().any(|change| own_change(change).is_some_and(|own| own.new == change.new));
    let left_alone = theirs.iter().filter(|change| own_change(change).is_none()).map(|change| change.path.as_str());
    let spelled = |path: &&str| repeat.words.spells(file_name(path));
    let named: Vec<&str> = left_alone
        .filter(spelled)
        .filter(|path| !own.iter().any(|it| file_name(&it.path) == file_name(path)))
        .take(MOST_NAMED)
        .collect();
    let is_copy = case.commit.has_subject_of(earlier) && 5 * repeat.lines >= 4 * repeat.of_own;
    if is_applied_again || earlier.is_merge() || named.is_empty() && !is_copy {
        return None;
    }
    let message = format!("the body repeats that of {}, but the diff is another", earlier.id.short());
    let finding = rulings.flag(Severity::Warning, message).at(repeat.at);
    finding.evidence(format!("{}, and has {} of this body", earlier.title(), counted(repeat.lines, "line")));
    if !named.is_empty() {
        finding.evidence(format!("they name {}, which only that commit changes", some_of(&named, 3)));
    }
    finding.evidence(describe(own)).help("describe what this commit changes, or fold it into the earlier one");
    Some(())
}
