//! Whether words about code describe this commit's work, and in which file they put it.

use nom::Parser;

use super::lexicon::Sense::*;
use super::path::{in_repository, names_a_file};
use super::reference::is_hash;
use super::text::{Block, Sentence};
use super::token::Token;
use super::words::{Words, some, token};

/// In tokens. Longer words before a colon, or above a list, say more than what follows is about.
pub const LONGEST_LABEL: usize = 8;

/// Whether the author says this, in their own words, of the work. "Testing:" heads what was done by hand, but also the
/// tests that were added, so a trial is not ruled out.
pub fn is_own(word: &Token<'_>) -> bool {
    word.stance.happened() && !word.stance.quoted
}

/// Whether the sentence, or a label above it, gives its work to another commit.
pub fn credits_another_commit(sentence: Sentence<'_>) -> bool {
    let cites = |word: &Token<'_>| word.is(Digit) && is_hash(word.text);
    let credits = |it: Sentence<'_>| it.has(OtherChange) || it.has(Digit) && it.words.iter().any(cites);
    credits(sentence) || sentence.labels().any(credits)
}

/// Whether the verb that begins `input` has the commit for its subject: it opens the statement, or follows a label or
/// another such verb. "`sweep()`: removes old rows" tells what a program does.
pub fn tells_of_commit(sentence: Sentence<'_>, input: Words<'_>) -> bool {
    let (verb, before) = (&input[0], sentence.words.before(input).short_of(Filler | Author | Symbol));
    let shares_subject = sentence.statement().first().is_some_and(|it| it.is(Edit) && it.is(Third) == verb.is(Third));
    let follows_label = before.ends(Colon | Dash) && !verb.is(Third) && before.len() <= LONGEST_LABEL;
    let joins = before.ends(And | Comma | Semicolon) && shares_subject;
    !verb.is(Gerund) && (sentence.opens_with(input) || follows_label || joins)
}

/// The file that a token names, alone or before the `::` of a test's id.
pub fn file<'a>(word: &Token<'a>) -> Option<&'a str> {
    let text = word.is(Dotted).then_some(word.text)?;
    let path = &text[..text.as_bytes().windows(2).position(|pair| pair == b"::").unwrap_or(text.len())];
    in_repository(path).filter(|path| names_a_file(path))
}

/// `place = ( In | Toward | Origin ), path`: the file that follows an object, or else the one that labels its sentence.
pub fn place<'a>(sentence: Sentence<'a>, rest: Words<'a>) -> Option<&'a str> {
    let after = (In | Toward | Origin, some(2, Determiner | New), token(file)).parse(rest);
    let label = || sentence.words.0.first().filter(|_| sentence.words.skip(1).starts(Colon | Dash | OpenParen));
    after.map(|(_, (.., path))| path).ok().or_else(|| label().and_then(file))
}

impl Sentence<'_> {
    /// Whether it is a few words that head what follows, as "Board (board.go):" does.
    pub(super) fn is_label(&self) -> bool {
        self.words.len() <= LONGEST_LABEL && (self.block == Block::Heading || self.words.ends(Colon))
    }
}
