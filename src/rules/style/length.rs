//! `style/subject-length` and `style/line-length`.

use super::{Line, lines, written_by_git};
use crate::model::wording::counted;
use crate::model::{Finding, Severity};
use crate::rules::{Case, Report, Rule};

pub static SUBJECT: Rule = Rule {
    id: "style/subject-length",
    severity: None,
    summary: "The subject is too long.",
    doc: "\
Forges and `git log --oneline` cut a long subject short.

`subject-length = 72` in `[style]` turns it on; 72 is also the limit when `[rules]` does. It counts characters, not
bytes. Merges, git's own revert subjects and `fixup!` commits are left alone.

Shorten the subject, and move the rest to the body.",
    check: Some(subject),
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
    check: Some(body),
};

fn subject(case: &Case<'_>, report: &mut Report) {
    let ((subject, _), most) = (lines(case), case.config.style.subject_length.filter(|&most| most > 0).unwrap_or(72));
    if !written_by_git(case) && subject.text.chars().count() > most {
        flag(report, &subject, "the subject", most).help("shorten it, and move the rest to the body");
    }
}

fn body(case: &Case<'_>, report: &mut Report) {
    let ((_, body), most) = (lines(case), case.config.style.line_length.filter(|&most| most > 0).unwrap_or(100));
    let trailers: rustc_hash::FxHashSet<u32> = case.facts.trailers.iter().map(|trailer| trailer.at.line).collect();
    let mut fenced = false;
    let mut long = body.filter(|Line { text, number, .. }| {
        fenced ^= ["```", "~~~"].iter().any(|fence| text.trim_start().starts_with(fence));
        let quoted = fenced || ["    ", "\t", ">"].iter().any(|start| text.starts_with(start));
        let rigid = text.contains("://") || !text.trim_start_matches([' ', '-', '*']).contains(' ');
        text.chars().count() > most && !quoted && !rigid && !trailers.contains(number)
    });
    if let Some(first) = long.next().filter(|_| !written_by_git(case)) {
        let finding = flag(report, &first, &format!("line {}", first.number), most).help("wrap the body");
        if let more @ 1.. = long.count() {
            finding.evidence(format!("the limit is also passed on {}", counted(more, "later line")));
        }
    }
}

/// Marks what stands past the limit.
fn flag<'r>(report: &'r mut Report, line: &Line<'_>, what: &str, most: usize) -> &'r mut Finding {
    let excess = line.text.char_indices().nth(most).map_or(0, |(at, _)| at);
    let message = format!("{what} has {} characters; the limit is {most}", line.text.chars().count());
    report.flag(Severity::Error, message).at(line.part(excess..line.text.len()))
}
