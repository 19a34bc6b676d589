//! A message, read once. Rules ask it questions, and never see its text.

use std::cell::OnceCell;
use std::fmt;

use anyhow::Result;

use super::form::Outline;
use super::lexicon::Sense::*;
use super::lexicon::senses;
use super::{Block, Mentions, Reading, Text, Token};
use crate::model::wording::one_line;
use crate::model::{At, Commit, Facts, Finding, holds_version};

/// What a commit message or a pull request says.
#[derive(Default)]
pub struct Document<'a> {
    pub facts: Facts,
    pub(super) text: Text<'a>,
    was_read: bool,
    words: OnceCell<Mentions>,
    subject: OnceCell<Mentions>,
}

/// Words of a message that can be shown to the user, but not examined.
pub struct Quote(String);

impl fmt::Display for Quote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Quote {
    /// The most characters that a finding quotes.
    const LONGEST: usize = 100;

    fn of(text: &str) -> Self {
        Self(one_line(text, Self::LONGEST))
    }
}

impl<'a> Document<'a> {
    /// `prefixes` are the known prefixes of issue ids. The only error is a message past the size limit.
    pub fn of(commit: &'a Commit, prefixes: &[String]) -> Result<Self> {
        let Reading { facts, text } = super::read(&commit.message, prefixes)?;
        Ok(Self { facts, text, was_read: true, ..Self::default() })
    }

    /// False for the default, which stands for a message that was refused. That says nothing, and so excuses nothing.
    pub fn was_read(&self) -> bool {
        self.was_read
    }

    fn text_at(&self, at: At) -> &'a str {
        self.text.source.get(at.range()).unwrap_or_default()
    }

    fn tokens_at(&self, at: At) -> &[Token<'_>] {
        let tokens = self.text.words().0;
        let [start, end] = [at.span.0, at.span.1].map(|offset| tokens.partition_point(|token| token.start < offset));
        &tokens[start..end]
    }

    /// The words of the whole message.
    pub fn words(&self) -> &Mentions {
        self.words.get_or_init(|| Mentions::of_text(&self.text))
    }

    /// The words of the subject.
    pub fn subject(&self) -> &Mentions {
        self.subject.get_or_init(|| Mentions::of_tokens(&self.text.subject()))
    }

    /// The words at one place.
    pub fn words_at(&self, at: At) -> Mentions {
        Mentions::of_tokens(self.tokens_at(at))
    }

    /// The words of the sentence around one place, and of the label above it.
    pub fn sentence_at(&self, at: At) -> Mentions {
        let sentence = self.text.sentences().find(|it| it.words.at().span.1 > at.span.0);
        Mentions::of_tokens(&sentence.map(|it| [it.label().0, it.words.0].concat()).unwrap_or_default())
    }

    /// Whether the words at one place are written as code: in backticks, or with the parentheses of a call.
    pub fn is_code(&self, at: At) -> bool {
        self.tokens_at(at).iter().any(|token| token.is(Code)) || self.text_at(at).contains('(')
    }

    /// Whether the words at one place are neither negated, planned, quoted nor said of other work.
    pub fn asserts(&self, at: At) -> bool {
        self.tokens_at(at).iter().all(|token| token.stance.is_asserted())
    }

    /// Whether "only" stands right before the words at one place, or before their verb: "only touches a.rs".
    pub fn says_only(&self, at: At) -> bool {
        let before = self.tokens_at(At { span: (0, at.span.0), ..at });
        matches!(before, [.., only] if only.is(Only))
            || matches!(before, [.., only, verb] if only.is(Only) && verb.is(Edit))
    }

    /// Whether the words at one place are all that an item of a list says, and are asserted.
    pub fn is_whole_item(&self, at: At) -> bool {
        let item = self.text.sentences().find(|it| it.block == Block::Item && it.words.at().span.1 == at.span.1);
        item.is_some_and(|item| item.words[0].start == at.span.0 && self.asserts(at))
    }

    /// How many of the longer words of a quotation the message has in some form, and how many there are.
    pub fn repeats(&self, quotation: &str) -> (usize, usize) {
        /// The letters with which two forms of a word agree.
        const STEM: usize = 4;
        /// The most words of a quotation that are looked for.
        const MOST: usize = 30;
        let stems = |text| str::split(text, |c: char| !c.is_alphanumeric()).filter_map(|word: &str| word.get(..STEM));
        let is_there = |stem: &&str| stems(self.text.source).any(|own| own.eq_ignore_ascii_case(stem));
        let quoted: Vec<&str> =
            quotation.split(|c: char| !c.is_alphanumeric()).filter_map(|it| it.get(..STEM)).take(MOST).collect();
        (quoted.iter().copied().filter(is_there).count(), quoted.len())
    }

    /// The words at one place, for a finding to show.
    pub fn quote(&self, at: At) -> Quote {
        Quote::of(self.text_at(at))
    }

    /// Where a value stands last within the words at `at`, for an edit to replace.
    pub fn locate(&self, at: At, value: &str) -> Option<At> {
        let words = self.text_at(at);
        let start = words.rfind(value)?;
        let (line, start) = (at.line + words[..start].matches('\n').count() as u32, at.span.0 + start as u32);
        Some(At { line, span: (start, start + value.len() as u32) })
    }

    /// The words at `at` as they would read with `text` in the place of `part`.
    pub fn reworded(&self, at: At, part: At, text: &str) -> String {
        let (before, after) =
            (At { span: (at.span.0, part.span.0), ..at }, At { span: (part.span.1, at.span.1), ..at });
        Quote::of(&[self.text_at(before), text, self.text_at(after)].concat()).0
    }

    /// Has a finding correct the number that the words at `at` hold, if they hold just one.
    pub fn renumber(&self, finding: &mut Finding, at: At, number: u64) {
        let mut numbers = self.tokens_at(at).iter().filter(|token| token.is(Digit | Numeral));
        let Some(token) = numbers.next().filter(|_| numbers.next().is_none()) else { return };
        let written = if token.is(Digit) { token.text.trim_matches(|c: char| !c.is_ascii_digit()) } else { token.text };
        if let Some(part) = self.locate(token.at(), written) {
            finding.correction(self.reworded(at, part, &number.to_string())).edit(part, number.to_string());
        }
    }

    /// The lines of the message, for the rules of style.
    pub fn outline(&self) -> Outline<'a> {
        Outline::new(self.text.source)
    }

    /// Whether it is as long as the report of a whole session, which often covers more than one commit.
    pub fn is_long(&self) -> bool {
        const LONGEST_ORDINARY: usize = 30;
        self.text.source.lines().nth(LONGEST_ORDINARY).is_some()
    }

    /// Whether a rebase will fold the commit into another and drop this message.
    pub fn is_fixup(&self) -> bool {
        self.text.source.starts_with("fixup! ")
    }

    /// Whether the subject marks a release, whose message may describe the commits before it.
    pub fn is_release(&self) -> bool {
        let subject = &self.facts.subject;
        let words: Vec<&str> = subject.description.split(' ').take(4).collect();
        let marked = words.len() == 1 || words.iter().take(2).any(|word| senses(word).has(VersionWord | Release));
        [&subject.kind, &subject.scope].into_iter().flatten().any(|part| senses(part).has(Release))
            || marked && words.iter().any(|word| holds_version(word))
    }

    /// Whether the subject's type or tag is `docs`.
    pub fn calls_itself_documentation(&self) -> bool {
        let subject = &self.facts.subject;
        subject.kind.as_ref().or(subject.tag.as_ref()).is_some_and(|kind| senses(kind).has(DocumentationType))
    }
}
