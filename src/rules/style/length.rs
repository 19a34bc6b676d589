//! `style/subject-length` and `style/line-length`.

use super::written_by_git;
use crate::message::Line;
use crate::model::wording::counted;
use crate::model::{Finding, Severity};
use crate::rules::{Case, Check, Rule, Rulings};

pub static SUBJECT: Rule = Rule {
    id: "style/subject-length",
    severity: None,
    summary: "The subject is too long.",
    doc: "\
Forges and `git log --oneline` cut a long subject short.

`subject-length = 72` in `[style]` turns it on; 72 is also the limit when `[rules]` does. It counts characters, not
bytes. Merges, git's own revert subjects and `fixup!` commits are left alone.

Shorten the subject, and move the rest to the body.",
    check: Check::Message(subject),
};

pub static BODY: Rule = Rule {
    id: "style/line-length",
    severity: None,
    summary: "A line of the body is too long.",
    doc: "\
git does not wrap a message when it shows one.

`line-length = 100` in `[style]` turns it on; 100 is also the limit when `[rules]` does. It leaves alone what cannot be
wrapped: trailers, lines with an address or of a single word, and quoted, indented or fenced text.

Wrap the lines.",
    check: Check::Message(body),
};

const SUBJECT_LENGTH: usize = 72;
const LINE_LENGTH: usize = 100;

fn subject(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let most = case.config.style.subject_length.filter(|&most| most > 0).unwrap_or(SUBJECT_LENGTH);
    let subject = case.document.outline().subject;
    if !written_by_git(case) && subject.width() > most {
        flag(rulings, subject, "the subject", most).help("shorten it, and move the rest to the body");
    }
}

fn body(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let most = case.config.style.line_length.filter(|&most| most > 0).unwrap_or(LINE_LENGTH);
    let trailers: rustc_hash::FxHashSet<u32> = case.facts.trailers.iter().map(|trailer| trailer.at.line).collect();
    let mut long = case.document.outline().wrappable().filter(|it| it.width() > most && !trailers.contains(&it.number));
    if let Some(first) = long.next().filter(|_| !written_by_git(case)) {
        let finding = flag(rulings, first, &format!("line {}", first.number), most).help("wrap the body");
        if let more @ 1.. = long.count() {
            finding.evidence(format!("the limit is also exceeded on {}", counted(more, "later line")));
        }
    }
}

/// Marks what stands past the limit.
fn flag<'r>(rulings: &'r mut Rulings<'_>, line: Line<'_>, what: &str, most: usize) -> &'r mut Finding {
    let message = format!("{what} has {} characters; the limit is {most}", line.width());
    rulings.flag(Severity::Error, message).at(line.beyond(most))
}
