//! Cuts a message into passages, so that the evidence on each claim can stand beside its words.

use std::ops::Range;

use serde::Serialize;

use crate::model::inert::is_control;
use crate::model::{Audit, OperationKind};
use crate::output::terminal::plain;
use crate::release::Grade;

/// Whole lines of a message.
#[derive(Serialize)]
pub struct Passage {
    /// The text, each piece with the worst of the marks on it.
    pieces: Vec<(String, Option<Grade>)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Mark>,
}

#[derive(Clone, Serialize)]
struct Mark {
    #[serde(skip)]
    words: Range<usize>,
    grade: Grade,
    label: String,
    text: String,
}

fn operation_name(kind: OperationKind) -> &'static str {
    match kind {
        OperationKind::Applied => "apply",
        OperationKind::Destroy => "destroy",
        OperationKind::Targeted => "targeted apply",
        OperationKind::OutOfBand => "out of band",
        OperationKind::Deferred => "deferred apply",
        OperationKind::CiSkip => "skips CI",
        OperationKind::Exclusion => "exclusion",
    }
}

pub fn passages(audit: &Audit) -> Vec<Passage> {
    let claims = audit.claims.iter().map(|claim| Mark {
        words: claim.at.range(),
        grade: claim.standing().into(),
        label: format!("{} · {}", claim.standing(), claim.family),
        text: plain(&claim.evidence).into(),
    });
    let unclaimed = |at: &crate::model::At| audit.claims.binary_search_by_key(&at.span, |claim| claim.at.span).is_err();
    let findings = audit.findings.iter().filter_map(|finding| {
        let (words, label) = (finding.at.filter(unclaimed)?.range(), finding.severity.to_string());
        Some(Mark { words, grade: Grade::of(finding), label, text: plain(&finding.message).into() })
    });
    let operations = audit.facts.operations.iter().map(|operation| Mark {
        words: operation.at.range(),
        grade: Grade::Quiet,
        label: format!("stated · {}", operation_name(operation.kind)),
        text: String::new(),
    });
    split(audit.commit.message.trim_end(), claims.chain(findings).chain(operations).collect())
}

/// A passage with marks runs from the line of its first to the end of the paragraph, or to the line of the next mark
/// that shares no line with them.
fn split(message: &str, mut marks: Vec<Mark>) -> Vec<Passage> {
    marks.iter_mut().for_each(|mark| mark.words.end = mark.words.end.min(message.len()));
    marks.retain(|mark| message.get(mark.words.clone()).is_some_and(|words| !words.is_empty()));
    marks.sort_by_key(|mark| mark.words.start);
    let (mut passages, mut done) = (Vec::new(), 0);
    let mut marks = marks.into_iter().peekable();
    while let Some(first) = marks.peek() {
        let start = line_start(message, done, first.words.start);
        let (mut end, mut notes) = (first.words.start + 1, Vec::new());
        while let Some(mark) = marks.next_if(|mark| mark.words.start < end) {
            if notes.is_empty() || mark.words.end > end {
                let last = mark.words.end - 1;
                end = memchr::memchr(b'\n', &message.as_bytes()[last..]).map_or(message.len(), |at| last + at + 1);
            }
            notes.push(mark);
        }
        let next = marks.peek().map_or(message.len(), |mark| line_start(message, end, mark.words.start));
        end += message[end..next].split_inclusive('\n').take_while(|line| *line != "\n").map(str::len).sum::<usize>();
        passages.extend((done < start).then(|| passage(message, done..start, Vec::new())));
        passages.push(passage(message, start..end, notes));
        done = end;
    }
    passages.extend((done < message.len()).then(|| passage(message, done..message.len(), Vec::new())));
    passages
}

/// Where the line of the byte `at` begins, given that one begins at `from`.
fn line_start(message: &str, from: usize, at: usize) -> usize {
    message[from..at].rfind('\n').map_or(from, |end| from + end + 1)
}

fn passage(message: &str, lines: Range<usize>, notes: Vec<Mark>) -> Passage {
    let ends = |mark: &Mark| [(mark.words.start, mark.grade, 1), (mark.words.end, mark.grade, -1)];
    let mut edges: Vec<_> = notes.iter().flat_map(ends).chain([(lines.end, Grade::Quiet, 0)]).collect();
    edges.sort_unstable();
    let (mut pieces, mut open, mut done) = (Vec::new(), [0; Grade::ALL.len()], lines.start);
    for (at, grade, step) in edges {
        if at > done {
            let worst = Grade::ALL.into_iter().find(|&grade| open[grade as usize] > 0);
            pieces.push((visible(&message[done..at]), worst));
        }
        open[grade as usize] += step;
        done = at;
    }
    Passage { pieces, notes }
}

/// The text with its line ends and tabs, and every other control character spelled out.
fn visible(text: &str) -> String {
    if !text.contains(|c| c != '\n' && c != '\t' && is_control(c)) {
        return text.to_owned();
    }
    text.split('\n').map(plain).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..Default::default() })]

        #[test]
        fn passages_spell_the_message_and_mark_exactly_the_marked_bytes(
            message in "[aé \n]{0,40}",
            spans in prop::collection::vec((0..50usize, 0..50usize, 0..6usize), 0..8),
        ) {
            let mark = |&(start, end, grade): &(usize, usize, usize)| {
                Mark { words: start..end, grade: Grade::ALL[grade], label: String::new(), text: String::new() }
            };
            let passages = split(&message, spans.iter().map(mark).collect());
            let pieces = || passages.iter().flat_map(|passage| &passage.pieces);
            prop_assert_eq!(&pieces().map(|piece| piece.0.as_str()).collect::<String>(), &message);
            let shown = pieces().flat_map(|(text, grade)| text.bytes().map(move |_| *grade));
            for (at, grade) in shown.enumerate() {
                let valid = |mark: &Mark| message.get(mark.words.start..mark.words.end.min(message.len())).is_some();
                let over = spans.iter().map(mark).filter(|mark| valid(mark) && mark.words.contains(&at));
                prop_assert_eq!(grade, over.map(|mark| mark.grade).min());
            }
            for passage in passages.iter().rev().skip(1) {
                prop_assert!(passage.pieces.last().is_some_and(|piece| piece.0.ends_with('\n')));
            }
        }
    }
}
