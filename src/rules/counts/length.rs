//! The stated length of a file.

use crate::model::wording::counted;
use crate::model::{Basis, Family, Length, Severity};
use crate::rules::files::Matcher;
use crate::rules::{Case, Check, Rule, Rulings, Stated};

pub static RULE: Rule = Rule {
    id: "counts/length",
    severity: Some(Severity::Note),
    summary: "A new file that is far longer or shorter than the message says.",
    doc: "\
A length that is far off was written for another version of the file, or was never measured.

    New files:
    - src/report.py (500 lines)         <- it has 200

The length is confirmed when it is exact, and consistent when it is within a quarter, or close to the length without
blank lines or comments. \"500+\" and \"about 500\" allow more. Beside a file that the commit only edits, the number may be that of the
changed lines, so it is never contradicted.

Remedy: correct the number, or stage the version that is meant.",
    check: Check::Message(check),
};

/// The most lengths that are checked in one message.
const MOST: usize = 200;
/// A few lines more or less are a large share of a short file, and matter to nobody.
const LEAST_DIFFERENCE: u64 = 20;

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    for length in case.at_most(MOST, "lengths of files", case.facts.lengths.iter()) {
        judge(case, rulings, length);
    }
}

fn judge(case: &Case<'_>, rulings: &mut Rulings<'_>, length: &Length) -> Option<()> {
    let (stated, matcher) = (Stated::in_form(Family::Counts, length.at, length.form), Matcher::new(&length.path));
    let mut named = case.evidence.changes()?.iter().filter(|change| matcher.names(&change.path));
    let change = named.next().filter(|_| named.next().is_none())?;
    let content = case.evidence.content(&change.path, change.new.or(change.old).filter(|entry| entry.is_file())?)?;
    let [real, not_blank, of_code] = crate::files::lengths(&change.path, &content);
    let has = format!("{} has {}", change.path, counted(real as usize, "line"));
    let is_within = |lines: u64, share: u64| lines.abs_diff(length.lines) < LEAST_DIFFERENCE.max(lines / share);
    // "About" is most often written as "500+", which sets no upper end.
    let is_near = is_within(real, 4) || length.about && (real > length.lines || is_within(real, 2));
    if real.abs_diff(length.lines) <= 1 {
        rulings.confirm(stated.of_result(true), Basis::Tree, has);
    } else if is_near || is_within(not_blank, 10) || is_within(of_code, 20) {
        rulings.consistent(stated, has);
    } else if change.old.is_none() {
        let message = format!("the message says {}, but {has}", counted(length.lines as usize, "line"));
        let proof = format!("{has}, of which {not_blank} are not blank");
        let finding = rulings.contradict(stated, Basis::Tree, Severity::Note, message, proof);
        finding.paths([&change.path]).help("correct the number, or stage the version that is meant");
        case.document.renumber(finding, length.at, real);
    }
    Some(())
}
