//! The rules that need an issue tracker. They run only with `--read-tracker`.

use chrono::{DateTime, Utc};

use super::{Check, Rule, Rulings, Stated};
use crate::model::{Basis, Family, Id, IssueRef, Severity};

/// A reference of a commit, and what a tracker says of it.
pub struct Tracked {
    pub reference: IssueRef,
    /// The kind of tracker.
    pub tracker: String,
    pub answer: Answer,
    /// What became of the commit. Of those that close an issue, only the one that decides its state has this.
    pub fix: Option<Fix>,
}

#[derive(Clone, PartialEq)]
pub enum Answer {
    Open,
    Closed,
    /// It is in an export, whose state may be out of date.
    Exported,
    PullRequest,
    Moved,
    Missing,
    /// The tracker cannot tell, for this reason.
    Unknown(String),
}

#[derive(Clone, Copy)]
pub enum Fix {
    Shipped,
    /// It has shipped, and the issue was reopened afterwards.
    Reopened(DateTime<Utc>),
    /// It was reverted, and no other commit closes the issue.
    RevertedBy(Id),
}

pub static NOT_FOUND: Rule = Rule {
    id: "issues/not-found",
    severity: Some(Severity::Warning),
    summary: "The tracker has no such issue (with --read-tracker).",
    doc: "\
A mistyped id closes nothing, and the issue that was meant never hears of the commit.

    Closes: #4711

is flagged when the tracker shows the project's issues and 4711 is not among them. An issue that exists is
consistent. A close is confirmed once the commit has shipped and the issue is closed.

**Leaves alone** a number in running text, another repository's issue, and every id while the tracker
cannot be read or may be hiding it: those are unverifiable.

**Remedy:** correct the id. For an issue of another repository, write `owner/repo#N`.",
    check: Check::Tracker(exists),
};

pub static STILL_OPEN: Rule = Rule {
    id: "issues/still-open",
    severity: Some(Severity::Warning),
    summary: "A shipped commit closes an issue that is still open (with --read-tracker).",
    doc: "\
The history says that the work is done and the tracker says that it is not. A commit has shipped when
it is on the closing branch or in the release being reported, and is not reverted.

    Closes: app-4kq

is flagged on the newest such commit while `app-4kq` is open. It is a note if someone reopened the
issue after the commit.

**Leaves alone** unmerged commits, partial fixes, a commit that is older than the issue, and a state
known only from an export of beads.

**Remedy:** run `git-audit sync`, which closes the issue or says why not.",
    check: Check::Tracker(still_open),
};

pub static CLOSED_BUT_REVERTED: Rule = Rule {
    id: "issues/closed-but-reverted",
    severity: Some(Severity::Warning),
    summary: "An issue is closed, but the commit that closes it was reverted (with --read-tracker).",
    doc: "\
A revert brings the fault back, and no tracker reopens the issue for it.

    Fixes #7

is flagged when a later commit of the closing branch reverts this one and 7 is closed.

**Leaves alone** a revert that is itself reverted, and an issue that another commit of the branch closes.

**Remedy:** reopen the issue, which git-audit never does, or waive the finding if it was settled another way.",
    check: Check::Tracker(closed_but_reverted),
};

fn exists(references: &[Tracked], rulings: &mut Rulings<'_>) {
    let mut accused = rustc_hash::FxHashSet::default();
    for Tracked { reference, tracker, answer, fix } in references {
        let (id, stated) = (&reference.id, Stated::new(Family::Issues, reference.at));
        let proof = match answer {
            Answer::Open => format!("{id} exists in {tracker}, and is open"),
            Answer::Closed => format!("{id} exists in {tracker}, and is closed"),
            Answer::Exported => format!("{id} is in the export of {tracker}"),
            Answer::PullRequest => format!("{id} is a pull request in {tracker}"),
            Answer::Moved => format!("{id} was moved to another project in {tracker}"),
            Answer::Unknown(why) => {
                rulings.doubt(stated, format!("{id} is not checked: {why}"));
                continue;
            }
            Answer::Missing if !accused.insert(reference.key()) => continue,
            Answer::Missing => {
                let proof = format!("{tracker} shows the project's issues, and this is not among them");
                rulings
                    .contradict(stated, Basis::Tracker, Severity::Warning, format!("{id} does not exist"), proof)
                    .help("correct the id; for an issue of another repository, write `owner/repo#N`");
                continue;
            }
        };
        // That an issue exists shows nothing of what the commit does to it.
        match (answer, fix) {
            (Answer::Closed, Some(Fix::Shipped)) => _ = rulings.confirm(stated, Basis::Tracker, proof),
            _ => rulings.consistent(stated, proof),
        }
    }
}

fn still_open(references: &[Tracked], rulings: &mut Rulings<'_>) {
    for Tracked { reference, tracker, fix, .. } in references.iter().filter(|it| it.answer == Answer::Open) {
        let id = &reference.id;
        let finding = match fix {
            Some(Fix::Reopened(time)) => rulings
                .flag(Severity::Note, format!("{id} was reopened after this commit closed it"))
                .evidence(format!("{tracker} shows it reopened on {}", time.date_naive())),
            Some(Fix::Shipped) => rulings
                .flag(Severity::Warning, format!("{id} is still open, though this commit closes it and has shipped"))
                .evidence(format!("{tracker} shows it open"))
                .help("run `git-audit sync`, which closes it or says why not"),
            _ => continue,
        };
        finding.at(reference.at);
    }
}

fn closed_but_reverted(references: &[Tracked], rulings: &mut Rulings<'_>) {
    for Tracked { reference, answer, fix, .. } in references {
        if let (Answer::Closed, Some(Fix::RevertedBy(revert))) = (answer, fix) {
            rulings
                .flag(
                    Severity::Warning,
                    format!("{} is closed, but the commit that closes it was reverted", reference.id),
                )
                .at(reference.at)
                .evidence(format!("{} reverts this commit, and no other commit closes the issue", revert.short()))
                .help("reopen the issue, unless it was settled another way");
        }
    }
}
