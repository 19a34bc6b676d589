//! The subject line, and what it and the body say of the commit's kind: a revert, a squash.

use std::ops::Range;

use nom::bytes::complete::{tag, take_until, take_while1};
use nom::character::complete::{char, space0};
use nom::combinator::{not, opt};
use nom::sequence::delimited;
use nom::{IResult, Parser};
use rustc_hash::FxHashSet;

use super::lexicon::Sense::*;
use super::lexicon::senses;
use super::text::{Block, Sentence, Text, without_colours};
use super::words::{Words, any_of, pause, soon};
use crate::model::revert::{reverted_subject, without_number};
use crate::model::{At, Subject, Trailer};

/// `tag = "[", name, "]"`
fn bracketed(input: &str) -> IResult<&str, &str, ()> {
    delimited(char('['), take_while1(|c| c != ']'), (char(']'), opt(char(':')), space0)).parse(input)
}

/// `prefix = type, [ "(", scope, ")" ], [ "!" ], ":"`
fn prefix(input: &str) -> IResult<&str, (&str, Option<&str>, bool), ()> {
    let kind = take_while1(|c: char| c.is_alphanumeric() || "-_./+,".contains(c));
    let scope = delimited(char('('), take_until(")"), char(')'));
    (kind, opt(scope), opt(char('!')), char(':'), space0, not(tag("//").or(tag(":"))))
        .map(|(kind, scope, bang, ..)| (kind, scope, bang.is_some()))
        .parse(input)
}

/// `subject = { tag }, [ prefix ], { word }`
pub fn parse(message: &str, trailers: &[Trailer]) -> Subject {
    let message = without_colours(message);
    let text = message.trim_start();
    let start = message.len() - text.len();
    let line = text.lines().next().unwrap_or_default().trim_end();
    let number = message[..start].matches('\n').count() + 1;
    let mut subject = Subject {
        autosquash: ["fixup! ", "squash! ", "amend! "].iter().any(|mark| line.starts_with(mark)),
        breaking: trailers.iter().any(|trailer| trailer.key.starts_with("BREAKING")),
        at: At { line: number as u32, span: (start as u32, (start + line.len()) as u32) },
        ..Subject::default()
    };
    let mut rest = line;
    while let Ok((more, name)) = bracketed(rest) {
        subject.tag = subject.tag.or_else(|| (!Text::new(name).words().only(CiSkip)).then(|| name.to_owned()));
        rest = more;
    }
    if let Ok((more, (kind, scope, bang))) = prefix(rest) {
        (subject.kind, subject.scope) = (Some(kind.to_lowercase()), scope.map(str::to_owned));
        subject.breaking |= bang;
        rest = more;
    }
    let reverts = |word: &str| senses(word).has(Revert | Reapply) && !senses(word).has(Past | Gerund);
    subject.revert = subject.kind.as_deref().is_some_and(reverts) || rest.split(' ').next().is_some_and(reverts);
    subject.description = rest.to_owned();
    subject
}

/// The bytes of a subject that repeat another commit's, as those of a revert or a fixup do.
pub fn borrowed(text: &Text<'_>, subject: &Subject) -> Range<usize> {
    let whole = subject.at.range();
    let line = &text.source[whole.clone()];
    match (line.find('"'), line.rfind('"')) {
        (Some(first), Some(last)) if subject.revert && first < last => whole.start + first..whole.start + last,
        _ if subject.revert || subject.autosquash => whole,
        _ => 0..0,
    }
}

/// `partial-revert = Partly, Revert | Revert, { word }, ( Partly | Portion, Of )`, outside the subject that a revert quotes.
pub fn is_partial_revert(text: &Text<'_>, subject: &Subject) -> bool {
    let quoted = if subject.description.contains('"') { borrowed(text, subject) } else { 0..0 };
    let says_so = |sentence: Sentence<'_>, before: Words<'_>, input: Words<'_>| {
        let Ok((rest, ())) = any_of!(Partly, (Portion, Of)).parse(input) else { return false };
        let is_remark = rest.at_pause() && (sentence.has(Revert) || sentence.block == Block::Subject);
        // "Revert partial clones" takes back all of them.
        let is_object = before.short_of(Only | Filler).ends(Revert) && !input.starts(Partly);
        let is_own = !quoted.contains(&(input[0].start as usize));
        (rest.starts_as(soon(1, Stop, Revert)) || is_object || is_remark)
            && is_own
            && !input[0].is(Quoted)
            && !input[0].stance.negated
    };
    let mut sentences = text.prose_with(Partly | Portion).take_while(|_| text.has(Revert));
    sentences.any(|it| it.words.places(Partly | Portion).any(|(before, input)| says_so(it, before, input)))
}

/// Whether the subject says that the work is not finished: "WIP paging", "feat: wip", "paging (WIP)", "Draft: paging".
pub fn is_unfinished(text: &Text<'_>) -> bool {
    let words = text.subject().past(OpenBracket | Symbol);
    words.starts_as(any_of!(WorkInProgress, (DraftLabel, pause), soon(3, Comma, (Colon, WorkInProgress))))
        || words.holds(any_of!((WorkInProgress, pause), (OpenBracket, DraftLabel, CloseBracket)))
}

/// A forge writes the subject of each squashed commit as a paragraph that begins with a star.
const STEP: &str = "\n\n* ";

/// Whether git, a forge or a pasted log strung the body together from the messages of several commits.
pub fn is_squash(text: &Text<'_>, subject: &Subject) -> bool {
    let found = |mark: &'static str| memchr::memmem::find_iter(text.source.as_bytes(), mark);
    let numbered = ["(#", "(!"].iter().any(|mark| subject.description.contains(mark));
    text.has(SquashMarker)
        || ["\nAuthor: ", "\ncommit ", "\nDate: "].into_iter().all(|mark| found(mark).next().is_some())
        || found(if numbered { &STEP[1..] } else { STEP }).nth(1).is_some()
}

/// The bytes of each step of a squash that a later step reverts, in order.
pub fn undone_steps(text: &Text<'_>) -> Vec<Range<usize>> {
    let (mut undone, mut reverted, mut end) = (Vec::new(), FxHashSet::default(), text.source.len());
    for (start, _) in text.source.rmatch_indices(STEP).take_while(|_| text.has(Revert)) {
        let subject = without_number(text.source[start + STEP.len()..].lines().next().unwrap_or_default().trim_end());
        if reverted.remove(subject) {
            undone.push(start..end);
        } else {
            reverted.extend(reverted_subject(subject).map(|subject| without_number(&subject).to_owned()));
        }
        end = start;
    }
    undone.reverse();
    undone
}
