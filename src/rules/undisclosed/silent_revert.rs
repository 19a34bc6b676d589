//! A commit from a stale tree, which undoes the work before it and does not say so.

use rustc_hash::FxHashSet;

use super::undone::{Undone, merged_by, undone, worded};
use crate::model::path::{bare_name, file_name, folder_of};
use crate::model::wording::counted;
use crate::model::{Change, Commit, Id, Severity};
use crate::parse::{Document, Sense, Topics};
use crate::rules::diff::gather;
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "undisclosed/silent-revert",
    severity: Some(Severity::Warning),
    summary: "A commit, squash or merge that undoes the work before it and does not say so.",
    doc: "\
A stale index, a `git reset --soft` onto a branch that has moved, or a merge that drops one side takes back whatever
landed in between.

    Fix the toggle                  <- also puts src/cache.py back as it was before \"Cache lookups\"

The whole of the parent commit must be undone, and perhaps the commits before it, with at least one file back byte for
byte. The commit must do other work too, and its message must be about something else. Moved code, changes of layout
alone, `git merge -s ours`, and a message that speaks of reverting or cites the commit are left alone. `release` and
`sync` treat the undone commits as reverted.

It is only a note, and nothing counts as reverted, where the undoing is as likely meant. One case is a revert that a merge
or a commit on the same topic lands again. The other is a single file, if under five lines go back, if a merge drops
them, if they hold conflict markers, if the subject speaks of removing or moving, or if their own author is at work on
something related.

Remedy: `git cherry-pick` the undone commits, or say in the message that they are taken back.",
    check: Check::Change(check),
};

/// Under this many lines, an undoing is often the next try at the same problem, so any word in common excuses it.
const SMALL: usize = 5;
/// It takes this many topics to show that a message is about something other than so small an undoing.
const LEAST_TOPICS: usize = 3;
/// A message with no topic, such as "fix it again", excuses the undoing of this many files.
const FEW_FILES: usize = 2;
/// Code is moved, not lost, if one line in this many turns up in the rest of the commit.
const MOVED_SHARE: usize = 3;
/// The most files of each part of a commit that are compared by line.
const MOST_COMPARED: usize = 30;
/// How far before an undone commit its own state is looked for.
const TO_AND_FRO: usize = 3;
/// The ancestors whose subjects show which words the repository always uses. Nearer ones may be about the same work.
const HABIT_WINDOW: std::ops::Range<usize> = 20..80;
/// More commits than this would hide the remedy.
const MOST_SHOWN: usize = 4;

/// The lines that changes remove, and those that they add.
fn lines<'c>(case: &Case<'_>, changes: impl Iterator<Item = &'c Change>) -> Option<[Vec<String>; 2]> {
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for change in changes.take(MOST_COMPARED) {
        let diff = case.evidence.lines(change)?;
        removed.extend(worded(&diff.removed).map(str::to_owned));
        added.extend(worded(&diff.added).map(str::to_owned));
    }
    Some([removed, added])
}

/// An undoing beside the rest of its commit, with the signs that it is meant.
struct Undoing<'c, 'a> {
    case: &'c Case<'a>,
    undone: &'c Undone,
    /// The message of the latest undone commit.
    earlier: Document<'c>,
    others: Vec<&'c Change>,
}

/// A warning for an accident, and a note for what may be one. `None` if the undoing is part of the commit's own work, or
/// if that cannot be known.
fn severity(case: &Case<'_>, undone: &Undone) -> Option<Severity> {
    let restored: FxHashSet<&str> = undone.restored.iter().map(|change| change.path.as_str()).collect();
    let changes = case.evidence.changes()?;
    let others = changes.iter().filter(|change| !restored.contains(change.path.as_str())).collect();
    let it = Undoing { case, undone, earlier: case.document_of(&undone.commits[0]), others };
    let unless = |is_doubtful| if is_doubtful { Severity::Note } else { Severity::Warning };
    let is_one_file = undone.restored.len() == 1;
    if case.commit.is_merge() {
        // A merge that changes nothing is `git merge -s ours`.
        return (!changes.is_empty() && !it.is_told()).then(|| unless(is_one_file || it.lands_again()));
    }
    if it.others.is_empty() || it.is_told() || it.is_mend() || it.gives_way() {
        return None;
    }
    let lost = lines(case, undone.restored.iter())?;
    let rest = lines(case, it.others.iter().copied())?;
    let is_meant = loses_nothing(&lost, &rest) || it.is_vague(&lost) || it.is_related(&lost);
    (!is_meant).then(|| unless(it.lands_again() || is_one_file && it.may_be_second_thought(&lost, &rest)))
}

/// Whether the lines only move to other files, or change only in their order and layout.
fn loses_nothing([removed, added]: &[Vec<String>; 2], others: &[Vec<String>; 2]) -> bool {
    let [other_removed, other_added] = others.each_ref().map(FxHashSet::from_iter);
    let moved = removed.iter().filter(|it| other_added.contains(*it)).count()
        + added.iter().filter(|it| other_removed.contains(*it)).count();
    let letters = |lines: &[String]| {
        let mut counts = [0_usize; 256];
        let bytes = lines.iter().flat_map(|line| line.bytes());
        bytes
            .filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
            .for_each(|byte| counts[usize::from(byte)] += 1);
        counts
    };
    let size = removed.len() + added.len();
    size > 0 && (MOVED_SHARE * moved >= size || letters(removed) == letters(added))
}

impl Undoing<'_, '_> {
    fn is_named(&self) -> bool {
        let (words, subject) = (self.case.document.words(), self.case.document.subject());
        self.undone.restored.iter().any(|it| subject.names_file(&it.path) || words.spells(file_name(&it.path)))
    }

    fn is_own_work(&self) -> bool {
        self.undone.commits[0].author.email == self.case.commit.author.email
    }

    /// Whether the message has any topic of the latest undone subject.
    fn shares_a_topic(&self) -> bool {
        Topics::of_message(self.case.commit).shared_with(&Topics::of_subject(&self.earlier)) > 0
    }

    /// Whether only reverts are undone, by a merge or by a commit on their topic.
    fn lands_again(&self) -> bool {
        let is_revert = |commit: &Commit| {
            let document = self.case.document_of(commit);
            // The merge of a pull request has its title in the body.
            if commit.is_merge() { document.words() } else { document.subject() }.speaks_of(Sense::Revert)
        };
        self.undone.commits.iter().all(|it| is_revert(it)) && (self.case.commit.is_merge() || self.shares_a_topic())
    }

    /// Whether ordinary work may have brought the one file back. A single file often returns to an earlier state, so a
    /// faint sign is enough.
    fn may_be_second_thought(&self, [removed, added]: &[Vec<String>; 2], rest: &[Vec<String>; 2]) -> bool {
        let (document, path) = (self.case.document, &self.undone.restored[0].path);
        let stem = bare_name(path);
        let is_about_file = || {
            Topics::of_subject(document).shared_with(&Topics::new(path)) > 0
                || rest.iter().flatten().any(|line| line.split(['"', '\'', '/', '.', ' ']).any(|word| word == stem))
        };
        (1..SMALL).contains(&(removed.len() + added.len())) && !self.reworks()
            || removed.iter().any(|line| line.starts_with("<<<<<<< "))
            || document.subject().speaks_of(Sense::TakingAway)
            || self.is_own_work() && (self.shares_a_topic() || is_about_file())
    }

    /// Whether the commit also does work of its own in the files of the undone ones.
    fn reworks(&self) -> bool {
        self.undone.paths.len() > self.undone.restored.len()
    }

    /// Whether the message cites an undone commit, or says that it takes something back.
    fn is_told(&self) -> bool {
        let (words, subject) = (self.case.document.words(), self.case.document.subject());
        let is_cited = |hex: &str| self.undone.commits.iter().any(|commit| commit.id.starts_with(hex));
        self.case.facts.commits.iter().any(|cited| is_cited(&cited.hex))
            || subject.speaks_of(Sense::Undoing)
            || words.asserts(Sense::Revert)
            || self.is_named() && (words.speaks_of(Sense::Undoing) || subject.speaks_of(Sense::TakingAway))
            || self.reworks() && words.asserts(Sense::Remove)
    }

    /// Whether the undone commit had itself taken work back without saying so.
    fn is_mend(&self) -> bool {
        let had_it = |id| {
            let sample = || self.undone.restored.iter().take(MOST_COMPARED);
            2 * sample().filter(|it| self.case.evidence.entry_in(id, &it.path) == Some(it.old)).count()
                > sample().count()
        };
        let from_it =
            self.case.ancestors().skip_while(|it| Some(it.id) != self.undone.commits.last().map(|oldest| oldest.id));
        !self.earlier.words().speaks_of(Sense::Undoing) && from_it.skip(2).take(TO_AND_FRO).any(|it| had_it(it.id))
    }

    /// Whether new files only go again, to make way for their neighbours or for other new files.
    fn gives_way(&self) -> bool {
        let folders: FxHashSet<&str> = self.others.iter().map(|change| folder_of(&change.path)).collect();
        self.undone.restored.iter().all(|change| change.new.is_none())
            && (self.case.document.subject().speaks_of(Sense::TakingAway)
                || self.others.iter().any(|change| change.old.is_none())
                || self.undone.restored.iter().any(|change| folders.contains(folder_of(&change.path))))
    }

    /// Whether authors undo a little of their own work, under a message that could be about anything.
    fn is_vague(&self, [removed, added]: &[Vec<String>; 2]) -> bool {
        let least_topics = if removed.len() + added.len() < SMALL { LEAST_TOPICS } else { 1 };
        let Case { commit, document, .. } = self.case;
        self.undone.restored.len() <= FEW_FILES
            && self.is_own_work()
            && Topics::of_message(commit).count() < least_topics
            && !document.is_release()
            && !self.others.iter().any(|change| document.subject().names_file(&change.path))
    }

    /// Whether the two messages are about the same thing.
    fn is_related(&self, lost: &[Vec<String>; 2]) -> bool {
        let [ours, mut theirs] = [self.case.document, &self.earlier].map(Topics::of_subject);
        theirs.drop_habitual(self.case.ancestors().take(HABIT_WINDOW.end).skip(HABIT_WINDOW.start));
        let (in_subject, in_message) =
            (ours.shared_with(&theirs), Topics::of_message(self.case.commit).shared_with(&theirs));
        match lost.concat() {
            lost if lost.len() < SMALL => {
                self.is_named() || in_message > 0 || ours.shared_with(&Topics::new(&lost.join(" "))) > 0
            }
            _ => in_subject > 1 || in_subject == 1 && (self.reworks() || 2 * in_message >= theirs.count()),
        }
    }
}

fn silently_undone(case: &Case<'_>) -> Vec<(Severity, Undone)> {
    let each = case.commit.parents.iter().filter_map(|&parent| undone(case.evidence, case.commit, parent));
    each.filter_map(|undone| Some((severity(case, &undone)?, undone))).collect()
}

/// The commits of some undone work, with those that its merges bring in.
fn commits_of(case: &Case<'_>, undone: &Undone) -> Vec<Id> {
    undone.commits.iter().flat_map(|commit| [vec![commit.id], merged_by(case.evidence, commit)].concat()).collect()
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    for (severity, undone) in silently_undone(case) {
        let reverted = if severity == Severity::Warning { commits_of(case, &undone) } else { Vec::new() };
        reverted.iter().for_each(|&id| rulings.reverts(id));
        let what =
            if let [only] = &undone.commits[..] { only.id.short() } else { counted(undone.commits.len(), "commit") };
        let finding = rulings.flag(severity, format!("undoes {what}, and the message does not say so"));
        for commit in undone.commits.iter().take(MOST_SHOWN) {
            finding.evidence(format!("{} is \"{}\"", commit.id.short(), case.document_of(commit).title()));
        }
        let mut paths: Vec<&str> = undone.restored.iter().map(|change| change.path.as_str()).collect();
        paths.sort_unstable();
        let ids: Vec<String> = undone.commits.iter().rev().map(|commit| commit.id.short()).collect();
        let mainline = if undone.commits.iter().any(|commit| commit.is_merge()) { "-m 1 " } else { "" };
        let when = if case.commit.id.is_pending() { "keep these files out of the commit, or after it " } else { "" };
        finding.evidence(gather("back as before, byte for byte:", &paths)).unwanted(paths).help(format!(
            "{when}restore the work with `git cherry-pick {mainline}{}`; if it is meant to go, say that you revert it",
            ids.join(" ")
        ));
    }
}

/// The commits that one silently and wholly undoes, for a caller that runs no rules.
pub fn undone_by(case: &Case<'_>) -> Vec<Id> {
    let accidents = silently_undone(case).into_iter().filter(|(severity, _)| *severity == Severity::Warning);
    accidents.flat_map(|(_, undone)| commits_of(case, &undone)).collect()
}
