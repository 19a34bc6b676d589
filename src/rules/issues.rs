//! What can be said of issue references without asking a tracker.

use std::cell::OnceCell;

use super::{Case, Check, Rule, Rulings, Stated};
use crate::changelog::parse::file::is_changelog;
use crate::changelog::parse::{Target, cites};
use crate::files::paths::{self, Class};
use crate::model::{Basis, Bytes, Facts, Family, Id, IssueAction, IssueKind, IssueRef, Severity, Side};

pub static MALFORMED: Rule = Rule {
    id: "issues/malformed",
    severity: Some(Severity::Warning),
    summary: "A closing or updating trailer with a malformed issue id.",
    doc: "\
Such a trailer reaches no issue.

    Closes: app-[task]              <- a template left unfilled
    Closes: ap-4kq                  <- `issues.prefixes` has `app`
    Closes deploy#12                <- no owner: only GitLab, within a group, finds it

A beads id that the tracked export (`.beads/issues.jsonl`) holds is consistent. The export can be stale, so an id that
it lacks is unverifiable, like any id whose tracker is not read.

Remedy: write the real id.",
    check: Check::Message(check),
};

pub static NEGATED: Rule = Rule {
    id: "issues/negated",
    severity: Some(Severity::Warning),
    summary: "\"Does not fix #7\", on which a forge closes the issue anyway.",
    doc: "\
GitHub, GitLab and Gitea look for a keyword and a number and for nothing else.

    This does not fix #7.           <- closes #7 when it reaches the default branch

Only the hook warns, since it is too late afterwards.

Remedy: part the keyword from the number: \"#7 stays open\", \"Refs #7\".",
    check: Check::Message(negated),
};

pub static OTHER_TICKET: Rule = Rule {
    id: "issues/other-ticket",
    severity: Some(Severity::Note),
    summary: "The subject names one ticket, and the change-log entry that the commit adds names another.",
    doc: "\
One of the two is mistyped, or was copied from the entry or the commit before.

    OPS-412 Retry failed uploads        <- adds \"- Retry failed uploads (OPS-421)\" to the log

It needs a single new ticket of the same project in the log, which the message does not name, beside other work. Numbers such as `#12` are
left alone, since an issue and its pull request have different ones.

Remedy: correct the subject, or the entry.",
    check: Check::Message(other_ticket),
};

pub static CLOSED_TWICE: Rule = Rule {
    id: "issues/closed-twice",
    severity: Some(Severity::Note),
    summary: "An issue that two commits of the range close.",
    doc: "\
Either the first commit did not finish the work, or one of the two ids is wrong. The note stands on the earlier
commit, and appears only when both are in the audited range. Duplicates left by a rebase, merges and reverted commits do
not count.

Remedy: write `Updates:` for work that does not finish an issue.",
    check: Check::Range(closed_twice),
};

/// The names that the export of a beads database can have in its folder.
pub const BEADS_EXPORTS: [&str; 2] = ["issues.jsonl", "beads.jsonl"];

/// The tracked export of a beads database.
fn export(case: &Case<'_>) -> Option<(String, Bytes)> {
    BEADS_EXPORTS.iter().map(|name| format!(".beads/{name}")).find_map(|path| {
        let entry = case.evidence.entry(Side::After, &path)?.filter(|entry| entry.is_file())?;
        let content = case.evidence.content(&path, entry)?;
        Some((path, content))
    })
}

/// The most ids that are looked for in an export, each by a search of all of it.
const MOST_LOOKED_UP: usize = 200;
/// The most negated references that are reported.
const MOST_NEGATED: usize = 50;

/// Whether it is an id such as `app-4kq` or `OPS-7`, and no number or address.
fn is_keyed(issue: &IssueRef) -> bool {
    matches!(issue.kind, IssueKind::Beads | IssueKind::Jira) && !issue.id.contains('/')
}

fn prefix(id: &str) -> &str {
    id.rsplit_once('-').map_or("", |(prefix, _)| prefix)
}

/// Why a reference can reach no issue.
fn flaw(case: &Case<'_>, issue: &IssueRef) -> Option<String> {
    let (prefixes, id) = (&case.config.issues.prefixes, issue.id.to_lowercase());
    let begins_it = |known: &String| id.starts_with(&format!("{}-", known.to_lowercase().trim_end_matches('-')));
    if issue.kind == IssueKind::Placeholder {
        Some("it is a template that was never filled in".to_owned())
    } else if is_keyed(issue) && !prefixes.is_empty() && !prefixes.iter().any(begins_it) {
        Some(format!("`{}` is not among the configured prefixes: {}", prefix(&issue.id), prefixes.join(", ")))
    } else if issue.closes() && issue.lacks_owner() && case.evidence.needs_owners() {
        Some("the forge finds another repository's issue only as `owner/name#N`".to_owned())
    } else {
        None
    }
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let is_meant = |issue: &&IssueRef| issue.action != IssueAction::Mentions || issue.kind == IssueKind::Placeholder;
    let exported = OnceCell::new();
    for (number, issue) in case.facts.issues.iter().filter(is_meant).enumerate() {
        let stated = Stated::new(Family::Issues, issue.at);
        if let Some(flaw) = flaw(case, issue) {
            let message = format!("{} is no issue id", issue.id);
            rulings.contradict(stated, Basis::Tracker, Severity::Warning, message, flaw).help("write the real id");
            continue;
        }
        let is_looked_up = issue.kind == IssueKind::Beads && number < MOST_LOOKED_UP;
        let holds = |text: &[u8], colon| {
            memchr::memmem::find(text, format!("\"id\"{colon}\"{}\"", issue.id).as_bytes()).is_some()
        };
        match is_looked_up.then(|| exported.get_or_init(|| export(case)).as_ref()).flatten() {
            Some((path, text)) if holds(text, ":") || holds(text, ": ") => {
                rulings.consistent(stated, format!("{path} has this issue"));
            }
            Some((path, _)) => rulings.doubt(stated, format!("{path} lacks it, but may be stale")),
            None => rulings.doubt(stated, "the id is well formed; the tracker was not read"),
        }
    }
}

fn negated(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let issues = &case.facts.issues;
    let is_negated = |issue: &&IssueRef| issue.negated && issue.number.is_some();
    for issue in case.at_most(MOST_NEGATED, "negated issues", issues.iter().filter(is_negated)) {
        let closed_anyway =
            issues.iter().any(|other| other.action == IssueAction::Closes && other.key() == issue.key());
        if let Some(keyword) = issue.keyword.as_ref().filter(|_| !closed_anyway) {
            let id = &issue.id;
            rulings
                .flag(
                    case.hook_warning(&NEGATED),
                    format!("a forge reads \"{keyword} {id}\" here, and closes the issue despite the negation"),
                )
                .at(issue.at)
                .help(format!("write \"{id} stays open\" or \"Refs {id}\""));
        }
    }
}

fn other_ticket(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let in_subject = |issue: &&IssueRef| is_keyed(issue) && issue.at.line == case.facts.subject.at.line;
    let Some(own) = case.facts.issues.iter().find(in_subject) else { return };
    let tickets = |lines: &[String]| {
        let cited = lines.iter().flat_map(|line| cites(line)).filter_map(|cite| match cite.target {
            Target::Key(key) if prefix(&key).eq_ignore_ascii_case(prefix(&own.id)) => Some(key),
            _ => None,
        });
        cited.collect::<std::collections::BTreeSet<String>>()
    };
    // A commit of documents alone may write the entry for other work.
    let does_work = || case.own_changes().iter().any(|change| paths::class(&change.path) != Class::Document);
    for change in case.own_changes().iter().filter(|change| is_changelog(&change.path) && does_work()) {
        let Some(lines) = case.evidence.lines(change) else { continue };
        let (added, removed) = (tickets(&lines.added), tickets(&lines.removed));
        if let (Some(other), 1) = (added.first(), added.len())
            && !removed.contains(other)
            && !case.document.words().spells(other)
        {
            let other = if own.kind == IssueKind::Jira { other.to_uppercase() } else { other.clone() };
            let message = format!("the subject names {}, but the new entry of the change log names {other}", own.id);
            let proof = format!("no line that the commit adds to {} has {}", change.path, own.id);
            rulings
                .contradict(Stated::new(Family::Issues, own.at), Basis::Tree, Severity::Note, message, proof)
                .paths([&change.path])
                .help("correct the subject, or the entry");
        }
    }
}

/// A commit, and what the later commits of its range do.
pub struct InRange<'a> {
    pub facts: &'a Facts,
    /// The place among its issues of each that is closed again, and the commit that does so.
    pub closed_again: &'a [(usize, Id)],
}

fn closed_twice(range: &InRange<'_>, rulings: &mut Rulings<'_>) {
    for &(place, later) in range.closed_again {
        let issue = &range.facts.issues[place];
        rulings
            .flag(Severity::Note, format!("{} is closed here and again by {}", issue.id, later.short()))
            .at(issue.at)
            .help("write `Updates:` for work that does not finish an issue");
    }
}
