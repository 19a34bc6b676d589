//! Cited hashes against the history.

use std::sync::Arc;

use chrono::{NaiveTime, TimeDelta};

use crate::model::{Basis, Commit, CommitRef, CommitRole, Family, Finding, Resolved, Severity};
use crate::rules::{Case, Check, Rule, Rulings, Stated};

pub static RULE: Rule = Rule {
    id: "commits/wrong-hash",
    severity: Some(Severity::Warning),
    summary: "A cited hash that is not in the history, or is not the commit that the message quotes.",
    doc: "\
A rebase changes hashes and leaves the messages that cite them behind.

    This reverts commit 0123456789abcdef0123456789abcdef01234567.     <- no such commit
    Since 1a2b3c4d (cache: drop the lock, 2026-01-05) …              <- that subject belongs to 9f8e7d6c

Only the hook warns; afterwards it is a note. Where the quoted subject belongs to another commit here, the finding names
that commit. Bare hexadecimal digits, another project's commit, a squash body, a
paraphrased subject and a shallow clone are left alone. A hash that resolves need not be an ancestor. A range reports
the newest hash that does not resolve, and counts the others. In a revert that was never rebased, the hash was right
until the history was rewritten, so that is a note.

Remedy: cite the hash that the commit has on this branch.",
    check: Check::Message(check),
};

/// The most hashes that are resolved in one message.
const MOST: usize = 1000;
/// The fewest words that tell one subject from the others: in a quotation, and in what may be a remark.
const TELLING_QUOTATION: usize = 2;
const TELLING_REMARK: usize = 3;
/// How long before the commit's parent, or before the cited date, a quoted subject is looked for. A hash goes stale when
/// its branch is rebased, so that commit is recent.
const SEARCHED_BACK: TimeDelta = TimeDelta::days(120);
/// The digits of a hash that findings show, and the fewest that a correction has.
const DIGITS_SHOWN: usize = 12;
const FEWEST_DIGITS: usize = 8;
/// The cause that a range gives for all the hashes that lead nowhere.
const REWRITTEN: &str = "hashes from a history that was rewritten, or is kept elsewhere";

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    for cited in case.at_most(MOST, "cited commits", case.facts.commits.iter()) {
        let stated = Stated::new(Family::Commits, cited.at);
        match case.evidence.resolve(&cited.hex) {
            Resolved::Commit(commit) => found(case, rulings, cited, &commit),
            Resolved::Nothing => missing(case, rulings, cited),
            _ if cited.role == CommitRole::Bare => {}
            Resolved::Other => rulings.doubt(stated, "it names something other than one commit"),
            Resolved::Unknown => rulings.doubt(stated, "it may lie beyond the end of a shallow clone, or be damaged"),
        }
    }
}

/// The other commit whose subject is quoted.
fn owner(case: &Case<'_>, cited: &CommitRef) -> Option<Arc<Commit>> {
    let fewest = if cited.verbatim { TELLING_QUOTATION } else { TELLING_REMARK };
    let subject = cited.subject.as_deref().filter(|subject| subject.split(' ').count() >= fewest)?;
    let cited_day = cited.dated.map(|day| day.and_time(NaiveTime::MIN).and_utc());
    let parent_day = case.ancestors().next()?.committer.time.to_utc();
    let since = cited_day.map_or(parent_day, |day| day.min(parent_day)) - SEARCHED_BACK;
    case.evidence.commit_with_subject(subject, since).filter(|owner| !owner.id.starts_with(&cited.hex))
}

/// Suggests the hash of the commit with the quoted subject.
fn correct(case: &Case<'_>, finding: &mut Finding, cited: &CommitRef, owner: &Commit) {
    let digits: String = owner.id.to_string().chars().take(cited.hex.len().max(FEWEST_DIGITS)).collect();
    finding.correction(&digits);
    if let Some(at) = case.document.locate(cited.at, &cited.hex) {
        finding.edit(at, digits);
    }
}

fn found(case: &Case<'_>, rulings: &mut Rulings<'_>, cited: &CommitRef, commit: &Commit) {
    let (stated, reverts) = (Stated::new(Family::Commits, cited.at), cited.role == CommitRole::Reverts);
    let inexact = cited.subject.as_ref().filter(|quoted| !commit.has_subject(quoted));
    let (shared, quoted) = inexact.map_or((0, 0), |quoted| case.document_of(commit).repeats(quoted));
    // A revert repeats the message that it undoes, with the citations that it had.
    let doubtful = quoted > 0 && 2 * shared <= quoted && (reverts || !case.facts.subject.revert);
    let owner = doubtful.then(|| owner(case, cited)).flatten().filter(|owner| !owner.has_subject_of(commit));
    let unrelated = doubtful && cited.verbatim && shared == 0 && quoted >= TELLING_QUOTATION && !reverts;
    if owner.is_some() || unrelated {
        let message = format!("{} does not have the quoted subject", cited.hex);
        let finding = rulings.contradict(stated, Basis::History, case.hook_warning(&RULE), message, commit.title());
        finding.help("cite the commit that is meant");
        if let Some(owner) = owner {
            finding.evidence(format!("the quoted subject belongs to {}", owner.id.short()));
            correct(case, finding, cited, &owner);
        }
    } else if doubtful && cited.verbatim && !reverts {
        rulings.consistent(stated, format!("{}, which barely resembles the quoted subject", commit.title()));
    } else if !reverts {
        // `commits/revert` judges a revert by its diff.
        rulings.confirm(stated, Basis::History, commit.title());
    }
}

fn missing(case: &Case<'_>, rulings: &mut Rulings<'_>, cited: &CommitRef) {
    let stated = Stated::new(Family::Commits, cited.at);
    let owner = if cited.foreign && !cited.verbatim { None } else { owner(case, cited) };
    let message = format!("commit {} is not in this repository", &cited.hex[..cited.hex.len().min(DIGITS_SHOWN)]);
    // git writes the hash into a revert. Unless the revert was rebased, it was right until the whole history was rewritten.
    let was_right = cited.role == CommitRole::Reverts && case.commit.author.time == case.commit.committer.time;
    let severity = if was_right { Severity::Note } else { case.hook_warning(&RULE) };
    if let Some(owner) = owner {
        if cited.role == CommitRole::Reverts {
            rulings.reverts(owner.id);
        }
        let proof = format!("the quoted subject belongs to {}", owner.id.short());
        let finding = rulings.contradict(stated, Basis::History, severity, message, proof);
        finding.help("cite the hash that the commit has on this branch; a rebase changes it").cause(REWRITTEN);
        correct(case, finding, cited, &owner);
    } else if cited.role == CommitRole::Bare {
        // Bare hexadecimal digits may be anything, so they make no claim.
    } else if cited.foreign || cited.verbatim && cited.role != CommitRole::Reverts {
        // A full citation whose subject is unknown here too is of another project.
        rulings.doubt(stated, "it is not here, but may be a commit of another project");
    } else {
        rulings
            .contradict(stated, Basis::History, severity, message, format!("no object begins with {}", cited.hex))
            .help("cite the hash that the commit has on this branch, or name the repository that holds it")
            .cause(REWRITTEN);
    }
}
