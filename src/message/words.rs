//! A run of tokens, as the input of nom parsers. A sense is itself a parser, for one word or phrase that has it.

use std::iter::Enumerate;
use std::ops::Deref;
use std::slice::Iter;

use nom::branch::alt;
use nom::combinator::opt;
use nom::{Err, Input, Needed, OutputMode, PResult, Parser};

use super::lexicon::Sense::{self, *};
use super::lexicon::Senses;
use super::token::Token;
use crate::model::At;

/// Some neighbouring tokens. Wherever a method takes senses, a token needs only one of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Words<'a>(pub &'a [Token<'a>]);

pub type Parsed<'a, T> = nom::IResult<Words<'a>, T, ()>;

/// What a parser returns where it does not match.
pub const NO_MATCH: Err<()> = Err::Error(());

/// In tokens. Words that stand further apart are not read together, which keeps every search within a sentence short.
pub const REACH: usize = 14;

/// The first of several parsers that matches, whatever each gives.
macro_rules! any_of {
    ($($parser:expr),+ $(,)?) => { nom::branch::alt(($(nom::Parser::map($parser, drop),)+)) };
}
pub(super) use any_of;

impl<'a> Deref for Words<'a> {
    type Target = [Token<'a>];
    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl<'a> Words<'a> {
    /// Whether some token has the sense.
    pub fn has(self, any: impl Into<Senses>) -> bool {
        self.until(any).len() < self.len()
    }

    /// Whether every token has the sense.
    pub fn only(self, any: impl Into<Senses>) -> bool {
        self.past(any).is_empty()
    }

    pub fn starts(self, any: impl Into<Senses>) -> bool {
        self.first().is_some_and(|first| first.is(any))
    }

    pub fn ends(self, any: impl Into<Senses>) -> bool {
        self.last().is_some_and(|last| last.is(any))
    }

    /// Whether nothing comes next but the end or a mark.
    pub fn at_pause(self) -> bool {
        self.is_empty() || self.starts(Mark)
    }

    /// The first `most` tokens.
    pub fn head(self, most: usize) -> Self {
        Self(&self.0[..most.min(self.len())])
    }

    /// The last `most` tokens.
    pub fn tail(self, most: usize) -> Self {
        self.skip(self.len().saturating_sub(most))
    }

    /// All but the first `count` tokens.
    pub fn skip(self, count: usize) -> Self {
        Self(&self.0[count.min(self.len())..])
    }

    /// The tokens before the first that has the sense.
    pub fn until(self, any: impl Into<Senses>) -> Self {
        let any = any.into();
        self.head(self.iter().take_while(|token| !token.is(any)).count())
    }

    /// The tokens after the last that has the sense.
    pub fn since(self, any: impl Into<Senses>) -> Self {
        let any = any.into();
        self.tail(self.iter().rev().take_while(|token| !token.is(any)).count())
    }

    /// What is left after the tokens at the start that have the sense.
    pub fn past(self, any: impl Into<Senses>) -> Self {
        let any = any.into();
        self.skip(self.iter().take_while(|token| token.is(any)).count())
    }

    /// What is left before the tokens at the end that have the sense.
    pub fn short_of(self, any: impl Into<Senses>) -> Self {
        let any = any.into();
        self.head(self.len() - self.iter().rev().take_while(|token| token.is(any)).count())
    }

    /// What a parser consumed, given what it left.
    pub fn before(self, rest: Self) -> Self {
        self.head(self.len().saturating_sub(rest.len()))
    }

    /// Whether they begin with what the parser reads.
    pub fn starts_as(self, mut parser: impl Parser<Self, Error = ()>) -> bool {
        parser.parse(self).is_ok()
    }

    /// Whether they end with what the parser reads, in [`REACH`] tokens or fewer.
    pub fn ends_as(self, mut parser: impl Parser<Self, Error = ()>) -> bool {
        (1..=self.len().min(REACH)).any(|length| parser.parse(self.tail(length)).is_ok_and(|(rest, _)| rest.is_empty()))
    }

    /// Whether the parser reads something anywhere among them.
    pub fn holds(self, mut parser: impl Parser<Self, Error = ()>) -> bool {
        (0..self.len()).any(|at| parser.parse(self.skip(at)).is_ok())
    }

    /// The tokens since the last mark or conjunction, [`REACH`] at most.
    pub fn last_clause(self) -> Self {
        self.tail(REACH).since(Mark | Conjunction)
    }

    /// For each token that has the sense: the tokens before it, and those from it on.
    pub fn places(self, any: impl Into<Senses>) -> impl Iterator<Item = (Self, Self)> {
        let any = any.into();
        (0..self.len()).filter(move |&at| self.0[at].is(any)).map(move |at| (self.head(at), self.skip(at)))
    }

    /// Where they stand in the message.
    pub fn at(self) -> At {
        self.first().zip(self.last()).map(|(first, last)| first.to(last)).unwrap_or_default()
    }
}

impl<'a> Input for Words<'a> {
    type Item = &'a Token<'a>;
    type Iter = Iter<'a, Token<'a>>;
    type IterIndices = Enumerate<Self::Iter>;

    fn input_len(&self) -> usize {
        self.len()
    }
    fn take(&self, index: usize) -> Self {
        self.head(index)
    }
    fn take_from(&self, index: usize) -> Self {
        self.skip(index)
    }
    fn take_split(&self, index: usize) -> (Self, Self) {
        (self.skip(index), self.head(index))
    }
    fn position<P: Fn(Self::Item) -> bool>(&self, predicate: P) -> Option<usize> {
        self.0.iter().position(predicate)
    }
    fn iter_elements(&self) -> Self::Iter {
        self.0.iter()
    }
    fn iter_indices(&self) -> Self::IterIndices {
        self.0.iter().enumerate()
    }
    fn slice_index(&self, count: usize) -> Result<usize, Needed> {
        if count <= self.len() { Ok(count) } else { Err(Needed::new(count - self.len())) }
    }
}

/// One word or phrase that has the sense; gives its first token.
#[inline]
fn sense(any: Senses, input: Words<'_>) -> Parsed<'_, &Token<'_>> {
    let first = input.0.first().filter(|first| first.is(any)).ok_or(NO_MATCH)?;
    let more = input[1..].iter().take_while(|next| next.continues && next.is(any)).count();
    Ok((input.skip(1 + more), first))
}

impl<'a> Parser<Words<'a>> for Senses {
    type Output = &'a Token<'a>;
    type Error = ();
    #[inline]
    fn process<M: OutputMode>(&mut self, input: Words<'a>) -> PResult<M, Words<'a>, Self::Output, ()> {
        (|input: Words<'a>| sense(*self, input)).process::<M>(input)
    }
}

impl<'a> Parser<Words<'a>> for Sense {
    type Output = &'a Token<'a>;
    type Error = ();
    #[inline]
    fn process<M: OutputMode>(&mut self, input: Words<'a>) -> PResult<M, Words<'a>, Self::Output, ()> {
        Senses::from(*self).process::<M>(input)
    }
}

/// One token, as whatever `read` makes of it.
pub fn token<'a, T>(read: impl Fn(&'a Token<'a>) -> Option<T>) -> impl Fn(Words<'a>) -> Parsed<'a, T> {
    move |input| input.0.first().and_then(&read).map(|value| (input.skip(1), value)).ok_or(NO_MATCH)
}

/// One token that passes a test.
pub fn token_if<'a>(test: impl Fn(&Token<'a>) -> bool) -> impl Fn(Words<'a>) -> Parsed<'a, &'a Token<'a>> {
    token(move |token| test(token).then_some(token))
}

/// One word or phrase that has both senses: `both(Remove, Past)` reads "deleted".
pub fn both<'a>(one: impl Into<Senses>, other: impl Into<Senses>) -> impl Fn(Words<'a>) -> Parsed<'a, &'a Token<'a>> {
    let (one, other) = (one.into(), other.into());
    move |input| if input.starts(other) { sense(one, input) } else { Err(NO_MATCH) }
}

/// One word or phrase that has the first sense and not the second: `but(Remove, Past)` reads "delete".
pub fn but<'a>(one: impl Into<Senses>, other: impl Into<Senses>) -> impl Fn(Words<'a>) -> Parsed<'a, &'a Token<'a>> {
    let (one, other) = (one.into(), other.into());
    move |input| if input.starts(other) { Err(NO_MATCH) } else { sense(one, input) }
}

/// `{ word }, goal`: what `goal` reads after up to `most` tokens, of which none has the sense `stop`.
pub fn soon<'a, P: Parser<Words<'a>, Error = ()>>(
    most: usize,
    stop: impl Into<Senses>,
    mut goal: P,
) -> impl FnMut(Words<'a>) -> Parsed<'a, P::Output> {
    let stop = stop.into();
    move |input| {
        (0..=input.head(most).until(stop).len()).find_map(|gap| goal.parse(input.skip(gap)).ok()).ok_or(NO_MATCH)
    }
}

/// The end of the sentence or a mark, which is left unread.
pub fn pause(input: Words<'_>) -> Parsed<'_, ()> {
    if input.at_pause() { Ok((input, ())) } else { Err(NO_MATCH) }
}

/// Up to `most` tokens that have the sense.
pub fn some<'a>(most: usize, any: impl Into<Senses>) -> impl Fn(Words<'a>) -> Parsed<'a, Words<'a>> {
    let any = any.into();
    move |input| Ok(input.take_split(input.head(most).iter().take_while(|token| token.is(any)).count()))
}

/// Up to `most` plain words, of which none has the sense.
pub fn plain_but<'a>(most: usize, any: impl Into<Senses>) -> impl Fn(Words<'a>) -> Parsed<'a, Words<'a>> {
    let any = any.into();
    move |input| some(most, Plain)(input).map(|(_, plain)| input.take_split(plain.until(any).len()))
}

/// `number = digits | Numeral`
pub fn number(input: Words<'_>) -> Parsed<'_, u64> {
    token(Token::number)(input)
}

/// `aside = "(", { word | aside }, ")"`; gives what is inside.
pub fn aside(input: Words<'_>) -> Parsed<'_, Words<'_>> {
    /// In tokens. A parenthesis that stays open longer was never closed.
    const LONGEST: usize = 80;
    let (inside, _) = OpenParen.parse(input)?;
    let mut depth = 1;
    let close = inside.head(LONGEST).iter().position(|token| {
        depth += i32::from(token.is(OpenParen)) - i32::from(token.is(CloseParen));
        depth == 0
    });
    close.map(|close| (inside.skip(close + 1), inside.head(close))).ok_or(NO_MATCH)
}

/// `separator = ( "," | ";" ), [ And | Or ] | And | Or | "/"`
pub fn separator(input: Words<'_>) -> Parsed<'_, ()> {
    alt(((Comma | Semicolon, opt(And | Or)).map(drop), (And | Or | Slash).map(drop))).parse(input)
}
