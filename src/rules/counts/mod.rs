//! Stated numbers of files and lines against the diff.

pub mod length;
mod measure;

use self::measure::{Measure, measure};
use super::diff::describe;
use super::{Case, Check, Rule, Rulings, Stated};
use crate::model::wording::counted;
use crate::model::{Basis, Change, Count, Family, Form, Severity, Unit};

pub static RULE: Rule = Rule {
    id: "counts/mismatch",
    severity: Some(Severity::Note),
    summary: "A number of files or lines, or a pasted diffstat, that is not the commit's.",
    doc: "\
A diffstat pasted before the last `git add`, or a count from memory, tells a reviewer that the commit is something else.

    12 files changed, 340 insertions(+), 18 deletions(-)        <- the commit has 9 files, +212 -18
    Delete 21 files                                             <- it deletes 4

A count is compared with the files that it refers to: \"3 Python files\", \"12 test files\", \"4 files in docs/\". One that
only equals some other part of the diff is consistent. A diffstat must match, with or without renames.

A number in a sentence is contradicted when it is larger than the diff allows; a smaller one may count a part. \"About\"
allows a quarter either way. Numbers that are not the object of a verb of editing, as in \"across 12 files\", can only be
confirmed. It is a note, since a wrong number often sums up several commits.

Remedy: correct the number, or stage what is missing.",
    check: Check::Message(check),
};

/// The most counts that are checked in one message.
const MOST: usize = 200;
/// The most files whose lines are compared for a number that may not be about the diff at all.
const MOST_FOR_LOOSE: usize = 40;
/// A smaller number of files or of lines, in words that may be about anything, equals the diff's too often by chance.
const DISTINCTIVE_FILES: u64 = 4;
const DISTINCTIVE_LINES: u64 = 20;

fn counts_lines(count: &Count) -> bool {
    matches!(count.unit, Unit::Insertions | Unit::Deletions | Unit::Lines)
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let is_distinctive = |count: &Count| {
        count.number >= if counts_lines(count) { DISTINCTIVE_LINES } else { DISTINCTIVE_FILES } && !count.about
    };
    let is_worth_it = |count: &&Count| {
        !case.excuses.cover(count.form)
            && (count.form > Form::Loose || is_distinctive(count) && case.document.asserts(count.at))
    };
    // Several diffstats are those of several commits or folders.
    let diffstats = case.facts.counts.iter().filter(|it| it.form == Form::Listed && it.unit == Unit::Files).count();
    let mut wrong = Vec::new();
    for count in case.at_most(MOST, "counts", case.facts.counts.iter().filter(is_worth_it)) {
        let is_diffstat = count.form == Form::Listed && diffstats <= 1;
        let stated = Stated::in_form(Family::Counts, count.at, count.form).of_this_commit(is_diffstat);
        let is_dear =
            |changes: &[Change]| count.form == Form::Loose && counts_lines(count) && changes.len() > MOST_FOR_LOOSE;
        let changes = case.evidence.changes().filter(|changes| !is_dear(changes));
        let Some((changes, measure)) = changes.and_then(|changes| Some((changes, measure(case, count, changes)?)))
        else {
            rulings.doubt(stated, "the diff cannot be read");
            continue;
        };
        let is_near = |number: u64| number.abs_diff(count.number) <= slack(count) && (number > 0 || count.number == 0);
        let fits_total =
            (measure.least.saturating_sub(slack(count))..=measure.most + slack(count)).contains(&count.number);
        let is_too_many =
            count.number > measure.most + slack(count) && diffstats <= 1 && !counts_parts(count, &measure, changes);
        // A diffstat is of the whole commit, but "-120 lines" may be net of the insertions.
        let may_match = !is_diffstat || fits_total || count.unit == Unit::Deletions;
        let has = measure.describe();
        match measure.whole.iter().find(|(number, _)| may_match && is_near(*number)) {
            Some((_, proof)) if measure.may_be_subtotal => rulings.consistent(stated, proof),
            Some((_, proof)) => _ = rulings.confirm(stated.of_result(is_diffstat), Basis::Tree, proof),
            None if is_diffstat && fits_total => {
                rulings.consistent(stated, format!("{has}, fewer where git sees renames"))
            }
            None if !is_diffstat && measure.parts.iter().any(|&part| is_near(part)) => {
                rulings.consistent(stated, format!("{has}, and a part of them has that number"));
            }
            None if count.form == Form::Loose => {}
            None if is_diffstat || is_too_many => {
                wrong.push((stated, count, measure));
            }
            None => rulings.doubt(stated, format!("{has}; a part of them may be meant")),
        }
    }
    wrong.chunk_by(|one, next| one.1.at.line == next.1.at.line).for_each(|line| accuse(case, rulings, line));
}

/// One finding for the wrong numbers of one line.
fn accuse(case: &Case<'_>, rulings: &mut Rulings<'_>, wrong: &[(Stated, &Count, Measure)]) {
    let (_, count, measure) = &wrong[0];
    let message =
        format!("the message says {}, but {}", counted(count.number as usize, &measure.noun), measure.describe());
    let claims =
        wrong.iter().map(|(stated, count, measure)| (*stated, format!("{}, not {}", measure.describe(), count.number)));
    let finding = rulings.contradict_all(claims, Basis::Tree, Severity::Note, message);
    // The message already says what the first proof does.
    finding.evidence[0] = describe(case.evidence.changes().unwrap_or_default());
    finding.help("correct the number, or stage what is missing");
    if measure.real > 0 {
        case.document.renumber(finding, count.at, measure.real);
    }
}

/// How far a number may be off. Diff algorithms differ by a few lines in a hundred. Words that may be about anything
/// show that they are about the diff only by being exact.
fn slack(count: &Count) -> u64 {
    match (count.about, counts_lines(count)) {
        _ if count.form == Form::Loose => 0,
        (true, _) => count.number.div_ceil(4),
        (false, true) => count.number / 30,
        (false, false) => 0,
    }
}

/// "Add two files" beside an edited Makefile speaks of their names in it, "add 3 files" beside three edited ones of parts
/// of them, and a few lines are as often those of a program's output.
fn counts_parts(count: &Count, measure: &Measure, changes: &[Change]) -> bool {
    if counts_lines(count) {
        return count.number < DISTINCTIVE_LINES;
    }
    let is_plain = count.unit != Unit::Files && measure.most == 0 && !changes.is_empty();
    is_plain
        && (count.number < DISTINCTIVE_FILES || count.unit == Unit::FilesAdded && count.number == changes.len() as u64)
}
