//! A message as sentences of tagged tokens.

use std::borrow::Cow;
use std::ops::{Deref, Range};

use super::lexicon::Sense::*;
use super::lexicon::Senses;
use super::stance::{self, Stance};
use super::token::{Token, colour_code};
use super::words::Words;
use crate::model::At;
use crate::model::wording::one_line;

/// The kind of block that a sentence stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Subject,
    Paragraph,
    Heading,
    /// The first row of a table.
    Columns,
    /// An entry of a list, with or without a bullet, or a row of a table.
    Item,
    /// Fenced, indented or quoted text, or a shell session. Each line is a sentence.
    Verbatim,
}

/// What the layout says of a sentence.
#[derive(Clone, Debug)]
pub struct Setting {
    pub block: Block,
    /// Whether it is the first of its block.
    pub opens: bool,
    /// Whether it is verbatim, or a paragraph set off by an indent, as pasted output is.
    pub pasted: bool,
    /// What its block, its labels and its form do to all of its words.
    pub stance: Stance,
    /// The senses of all of its tokens together.
    pub senses: Senses,
    pub(super) tokens: Range<usize>,
    /// The sentence that introduces its list, table or verbatim block.
    pub(super) lead: Option<usize>,
    /// The heading that it stands under.
    pub(super) section: Option<usize>,
}

/// A message, laid out and tagged.
#[derive(Clone, Debug, Default)]
pub struct Text<'a> {
    pub source: &'a str,
    /// The senses of all of its tokens together.
    pub senses: Senses,
    tokens: Vec<Token<'a>>,
    settings: Vec<Setting>,
}

/// A sentence, a label with what follows it on its line, or a verbatim line. It has at least one token.
#[derive(Clone, Copy, Debug)]
pub struct Sentence<'a> {
    pub words: Words<'a>,
    pub text: &'a Text<'a>,
    setting: &'a Setting,
    index: usize,
}

/// The words between two marks or conjunctions.
#[derive(Clone, Copy, Debug)]
pub struct Clause<'a> {
    pub words: Words<'a>,
    /// That of its last word, on which every word before it has had its effect.
    pub stance: Stance,
}

impl<'a> Text<'a> {
    pub fn new(source: &'a str) -> Self {
        let (mut tokens, mut settings) = super::layout::lay_out(source);
        stance::assign(&mut tokens, &mut settings);
        let senses = settings.iter().fold(Senses::default(), |all, setting| all | setting.senses);
        Self { source, senses, tokens, settings }
    }

    /// All of its tokens.
    pub fn words(&self) -> Words<'_> {
        Words(&self.tokens)
    }

    /// Whether any token has any of these senses. It takes constant time.
    pub fn has(&self, any: impl Into<Senses>) -> bool {
        self.senses.has(any)
    }

    fn sentence(&self, index: usize) -> Sentence<'_> {
        let setting = &self.settings[index];
        Sentence { words: Words(&self.tokens[setting.tokens.clone()]), text: self, setting, index }
    }

    pub fn sentences(&self) -> impl DoubleEndedIterator<Item = Sentence<'_>> {
        (0..self.settings.len()).map(|index| self.sentence(index))
    }

    /// The sentences that have any of these senses: the filter with which every parser begins.
    pub fn with(&self, any: impl Into<Senses>) -> impl Iterator<Item = Sentence<'_>> {
        let any = any.into();
        let settings = if self.has(any) { &self.settings[..] } else { &[] };
        (0..settings.len()).filter(move |&index| settings[index].senses.has(any)).map(|index| self.sentence(index))
    }

    /// Those of them that are not verbatim.
    pub fn prose_with(&self, any: impl Into<Senses>) -> impl Iterator<Item = Sentence<'_>> {
        self.with(any).filter(|sentence| sentence.block != Block::Verbatim)
    }

    /// The tokens of the subject line.
    pub fn subject(&self) -> Words<'_> {
        let last = self.settings.iter().take_while(|setting| setting.block == Block::Subject).last();
        self.words().head(last.map_or(0, |last| last.tokens.end))
    }

    /// The words at a place, on one line, cut to `most` characters.
    pub fn quote(&self, at: At, most: usize) -> String {
        one_line(&without_colours(&self.source[at.range()]), most)
    }
}

impl Deref for Sentence<'_> {
    type Target = Setting;
    fn deref(&self) -> &Setting {
        self.setting
    }
}

impl<'a> Sentence<'a> {
    /// Whether any token has any of these senses. It takes constant time.
    pub fn has(&self, any: impl Into<Senses>) -> bool {
        self.senses.has(any)
    }

    /// What follows a tag, a subject's type, an emoji and "This commit also".
    pub fn statement(&self) -> Words<'a> {
        let mut rest = self.words.past(Symbol);
        while rest.starts(OpenBracket) && rest.has(CloseBracket) {
            rest = rest.skip(rest.until(CloseBracket).len() + 1);
        }
        if self.block == Block::Subject && rest.head(4).has(Colon) {
            rest = rest.skip(rest.until(Colon).len() + 1);
        }
        let opener = Author | Filler | And | Comma | Symbol;
        rest = rest.past(opener);
        if rest.starts(This) { rest.skip(1).past(ChangeNoun).past(opener) } else { rest }
    }

    /// Whether its statement begins with `input`, which runs to the sentence's end.
    pub fn opens_with(&self, input: Words<'_>) -> bool {
        self.statement().len() == input.len()
    }

    /// Its clauses, without the marks between them.
    pub fn clauses(&self) -> impl Iterator<Item = Clause<'a>> + use<'a> {
        let runs = self.words.0.chunk_by(|one, next| !one.is(Mark) && !stance::begins_clause(one, next));
        runs.filter(|run| !run[0].is(Mark)).map(|run| Clause { words: Words(run), stance: run[run.len() - 1].stance })
    }

    /// The sentence that introduces its list, table or verbatim block. That may be the subject.
    pub fn lead(&self) -> Option<Self> {
        self.setting.lead.map(|index| self.text.sentence(index))
    }

    /// The words of its lead; none if that is the subject.
    pub fn label(&self) -> Words<'a> {
        self.lead().filter(|lead| lead.block != Block::Subject).map(|lead| lead.words).unwrap_or_default()
    }

    /// The heading that it stands under.
    pub fn section(&self) -> Option<Self> {
        self.setting.section.map(|index| self.text.sentence(index))
    }

    /// The leads of the lists that hold it, nearest first, then its heading. The subject is no label.
    pub fn labels(&self) -> impl Iterator<Item = Sentence<'a>> + use<'a> {
        /// Lists are seldom nested deeper, and a chain of leads can be as long as the message.
        const DEEPEST: usize = 3;
        let leads = std::iter::successors(self.lead(), Self::lead).take(DEEPEST);
        leads.chain(self.section()).filter(|label| label.block != Block::Subject)
    }

    /// The sentences before it, nearest first.
    pub fn earlier(&self) -> impl Iterator<Item = Sentence<'a>> + use<'a> {
        let text = self.text;
        (0..self.index).rev().map(|index| text.sentence(index))
    }

    /// The sentences after it.
    pub fn later(&self) -> impl Iterator<Item = Sentence<'a>> + use<'a> {
        let text = self.text;
        (self.index + 1..text.settings.len()).map(|index| text.sentence(index))
    }

    /// Its words and those of a later sentence, with all between them.
    pub fn through(&self, last: Self) -> Words<'a> {
        Words(&self.text.tokens[self.tokens.start..last.tokens.end])
    }
}

/// Blanks the colour codes of pasted output, leaving every other byte where it is.
pub fn without_colours(text: &str) -> Cow<'_, str> {
    let mut plain = Cow::from(text);
    for at in memchr::memchr_iter(0x1b, text.as_bytes()) {
        let length = colour_code(&text[at..]).unwrap_or(1);
        plain.to_mut().replace_range(at..at + length, &" ".repeat(length));
    }
    plain
}
