//! The `files` family: paths said to be added, removed, renamed, changed or left alone.

pub mod edits;
mod judge;
pub(super) mod matcher;
pub mod repeated;
mod search;
pub mod side_work;

use self::judge::{Answer, Judge};
pub use self::matcher::Matcher;
use super::diff::{describe, gather};
use super::{Case, Check, Rule, Rulings, Stated};
use crate::files::paths;
use crate::model::wording::some_of;
use crate::model::{
    Basis, Change, ChangeKind, EvidenceLine, Family, FileAction, FileClaim, Form, LeftOut, Severity, Side,
};

pub static LISTED: Rule = Rule {
    id: "files/listed",
    severity: Some(Severity::Error),
    summary: "An explicit list of files that the diff plainly contradicts.",
    doc: "\
A reviewer takes such a list for the commit, but it is often written before the files are staged.

    Files removed:
    - src/old.rs                    <- the commit does not touch it

The list needs a heading that says it describes the commit: \"Files changed\", \"New files\", \"## Deleted\",
\"Files not touched\". An entry may be a full path, a bare name, a folder, a glob or `a/{b,c}.rs`. It is an error
if a file that is listed as removed is still there, or if the hook finds the change in the work tree. Otherwise it is a
warning, since a list may recap earlier commits.
Merges, reverts and squash bodies are never contradicted, nor is what a release commit says of code, nor a heading or
entry that qualifies itself: \"(not committed)\", \"no edits required\".

Remedy: stage the file, or correct the list.",
    check: Check::Message(|case, rulings| check(case, rulings, true)),
};

pub static STATED: Rule = Rule {
    id: "files/stated",
    severity: Some(Severity::Warning),
    summary: "A sentence or list entry about a file that the diff contradicts.",
    doc: "\
A file that is spoken of and not in the diff was most often never staged.

    Update README.md with the new flag          <- README.md is not in the commit
    - src/api.rs: add the retry loop            <- neither is this
    Fix the timeout in client.py                <- nor this, and no file that changes has to do with it
    Does not touch schema.sql                   <- this is

The verb must open the sentence and have the path as its whole object. A bare path is no claim. Nor is a name that
the changed lines themselves mention (\"Add cache.db to .gitignore\"), or anything under a heading such as
\"Next steps\". Such words can still be confirmed. A file that is nowhere is suspect only if its folder exists, or if the
files named beside it are in the commit. A symbolic link stands for its target.

It is a warning. Only the hook warns of an empty commit, of a file that changes in another way than is said, of an
edit to a file that does not exist, and of a subject, unless that says that the file is removed or left alone. In a message
of over 30 lines, which often recaps more than its commit, it is a note.

Remedy: stage the file, or correct the sentence.",
    check: Check::Message(|case, rulings| check(case, rulings, false)),
};

/// The most paths that are checked in one message.
const MOST: usize = 100_000;
/// Claims that stand no more lines apart than this belong to one list.
const SAME_LIST: u32 = 4;
/// The claims on either side of one that show whether its list describes the commit.
const NEIGHBOURS: usize = 3;
/// The most findings that go on to describe the whole diff, which takes reading all its paths.
const MOST_DESCRIBED: usize = 50;

/// A claim that the diff contradicts.
struct Untrue<'a> {
    claim: &'a FileClaim,
    stated: Stated,
    severity: Severity,
    path: String,
    evidence: String,
}

fn stated(claim: &FileClaim) -> Stated {
    // A release commit recounts the code of others, but the documents that it names are its own.
    Stated::in_form(Family::Files, claim.at, claim.form)
        .of_this_commit(paths::is_documentation(&claim.path))
        .of_result(claim.action != FileAction::Changed)
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>, listed: bool) {
    let is_ours = |claim: &&FileClaim| (claim.form == Form::Listed) == listed && !case.excuses.cover(claim.form);
    let claims: Vec<&FileClaim> = case.at_most(MOST, "paths", case.facts.files.iter().filter(is_ours)).collect();
    let Some(changes) = claims.first().and_then(|_| case.evidence.changes()) else {
        return claims.iter().for_each(|claim| rulings.doubt(stated(claim), "the diff cannot be read"));
    };
    let (judge, mut untrue) = (Judge::new(case, changes), Vec::new());
    for (place, &claim) in claims.iter().enumerate() {
        let around = &claims[place.saturating_sub(NEIGHBOURS)..claims.len().min(place + NEIGHBOURS + 1)];
        let is_beside = |other: &&FileClaim| {
            other.at != claim.at && other.form == claim.form && other.at.line.abs_diff(claim.at.line) <= SAME_LIST
        };
        match judge.answer(claim, &around.iter().copied().filter(is_beside).collect::<Vec<_>>()) {
            Answer::True(proof) => _ = rulings.confirm(stated(claim), Basis::Tree, proof),
            Answer::Consistent(why) => rulings.consistent(stated(claim), why),
            Answer::Unknown(_)
                if claim.site
                    && claim.form == Form::Loose
                    && let Some(path) = judge.unrelated_site(claim) =>
            {
                let evidence = format!(
                    "{path} is the same before and after, and neither names a changed file nor is named by one"
                );
                // The tree has shown what the words left open.
                let stated = Stated { form: Form::Sentence, ..stated(claim) };
                untrue.push(Untrue { claim, stated, severity: case.hook_warning(&STATED), path, evidence });
            }
            Answer::Unknown(why) => rulings.doubt(stated(claim), why),
            Answer::False { path, mut evidence, plain } => {
                let is_unstaged = is_unstaged(case, claim, &path);
                if is_unstaged {
                    evidence = format!("{path} is changed in the work tree, but is not staged");
                }
                // Lists often recap earlier commits too, so the tree alone makes an error only of a removal.
                let severity = match claim.form {
                    Form::Listed if is_unstaged || plain && claim.action == FileAction::Removed => Severity::Error,
                    Form::Listed => Severity::Warning,
                    _ if is_unstaged || claim.action == FileAction::Untouched => Severity::Warning,
                    _ if case.document.is_long() => Severity::Note,
                    _ if is_plain_slip(case, claim, changes, &path) => Severity::Warning,
                    _ => case.hook_warning(&STATED),
                };
                untrue.push(Untrue { claim, stated: stated(claim), severity, path, evidence });
            }
        }
    }
    let wrong_alike = |a: &Untrue<'_>, b: &Untrue<'_>| {
        (a.claim.action, a.claim.form, a.severity) == (b.claim.action, b.claim.form, b.severity)
            && b.claim.at.line <= a.claim.at.line + SAME_LIST
    };
    for (count, run) in untrue.chunk_by(wrong_alike).enumerate() {
        accuse(rulings, run, Some(changes).filter(|_| count < MOST_DESCRIBED));
    }
}

/// Whether a false sentence is one that its author would correct. A subject is often a template's or names a file
/// loosely, and an empty commit is what is left of work that landed another way.
fn is_plain_slip(case: &Case<'_>, claim: &FileClaim, changes: &[Change], path: &str) -> bool {
    let is_untouched = !changes.is_empty() && changes.iter().all(|change| change.path != path);
    let is_in_body = claim.at.line > case.facts.subject.at.line;
    is_untouched
        && match claim.action {
            FileAction::Removed => true,
            FileAction::Added => is_in_body,
            _ => is_in_body && case.evidence.entry(Side::After, path).flatten().is_some(),
        }
}

/// Whether the work tree holds a change to this path that the claim describes, and that was not staged.
fn is_unstaged(case: &Case<'_>, claim: &FileClaim, path: &str) -> bool {
    case.evidence.work_tree().filter(|_| claim.action != FileAction::Untouched).is_some_and(|disk| {
        disk.left_out(path) == Some(LeftOut::Untracked) || disk.unstaged().iter().any(|changed| changed == path)
    })
}

/// One finding for a run of entries that are wrong in the same way.
fn accuse(rulings: &mut Rulings<'_>, run: &[Untrue<'_>], changes: Option<&[Change]>) {
    const STAGE: &str = "stage it with `git add`, or take it out of the message";
    let action = run[0].claim.action;
    let (said, truth, help) = match action {
        FileAction::Untouched => ("left alone", "changes", "take the change out of the commit, or correct the message"),
        FileAction::Changed => ("changed", "does not touch", STAGE),
        FileAction::Added => ("added", "does not add", STAGE),
        FileAction::Removed => {
            ("removed", "does not delete", "stage the deletion with `git rm`, or take it out of the message")
        }
        FileAction::Renamed => ("renamed", "does not rename", STAGE),
    };
    let mut written: Vec<&str> = run.iter().map(|it| it.claim.path.as_str()).collect();
    written.dedup();
    let (is, it) = if written.len() == 1 { ("is", "it") } else { ("are", "them") };
    let message = format!("{} {is} said to be {said}, but the commit {truth} {it}", some_of(&written, 3));
    let claims = run.iter().map(|it| (it.stated, it.evidence.clone()));
    let finding = rulings.contradict_all(claims, Basis::Tree, run[0].severity, message);
    let paths = run.iter().map(|it| &it.path);
    if action == FileAction::Untouched { finding.unwanted(paths) } else { finding.paths(paths) }.help(help);
    if let Some(line) = changes.and_then(|changes| instead(changes, action)) {
        finding.evidence(line);
    }
}

/// What the commit does of this kind, for someone who must correct a list.
fn instead(changes: &[Change], action: FileAction) -> Option<EvidenceLine> {
    let (kind, verb) = match action {
        FileAction::Added => (ChangeKind::Added, "adds"),
        FileAction::Removed => (ChangeKind::Deleted, "deletes"),
        FileAction::Changed | FileAction::Renamed => return Some(describe(changes)),
        FileAction::Untouched => return None,
    };
    let paths: Vec<&str> = changes.iter().filter(|it| it.kind() == kind).map(|it| it.path.as_str()).collect();
    let lead = format!("the commit {verb}");
    Some(if paths.is_empty() { format!("{lead} no file").into() } else { gather(&lead, &paths) })
}
