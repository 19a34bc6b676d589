//! Whether some words account for a name or a path, however they spell it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexicon::Sense::*;
use super::lexicon::{Senses, senses};
use super::text::{Sentence, Text};
use super::token::Token;
use crate::files::{key, stem};
use crate::model::path::{bare_name, file_name, folders};
use crate::model::{Commit, digest_in_any_case as digest};

/// The most runs of letters and digits in a name that can be spelled. A token may hold any number.
const LONGEST_NAME: usize = 12;

/// What a message, or a part of one, speaks of. Every question takes constant time.
#[derive(Default)]
pub struct Mentions {
    senses: Senses,
    /// The senses of the words that the author asserts.
    asserted: Senses,
    /// A digest of the stem of each run of letters and digits.
    words: FxHashSet<u64>,
    /// A digest of each name that is spelled, and whether that is ever with approval.
    names: FxHashMap<u64, bool>,
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty())
}

/// Each stretch of a word that is a name of its own: of `a/b.rs`, these are `a`, `a/b`, `a/b.rs`, `b`, `b.rs`, `.rs` and `rs`.
fn names_in(word: &str) -> impl Iterator<Item = &str> {
    let pieces = word.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|piece| !piece.is_empty());
    let spans = pieces.map(move |piece| {
        let start = piece.as_ptr().addr() - word.as_ptr().addr();
        start..start + piece.len()
    });
    (0..).zip(spans.clone()).take(LONGEST_NAME).flat_map(move |(first, span)| {
        let dotted = word[..span.start].ends_with('.').then(|| span.start - 1);
        let ends = spans.clone().skip(first).take(LONGEST_NAME);
        ends.flat_map(move |last| {
            [Some(span.start), dotted].into_iter().flatten().map(move |start| &word[start..last.end])
        })
    })
}

/// A trailer or a tool's signature names people and tools, not the work.
fn is_credit(sentence: &Sentence<'_>) -> bool {
    let first = &sentence.words[0];
    sentence.words.head(3).has(Credit)
        || first.is(Joined) && first.text.rsplit('-').next().is_some_and(|end| senses(end).has(By))
}

impl Mentions {
    /// Of any text.
    pub fn new(text: &str) -> Self {
        Self::of_text(&Text::new(text))
    }

    pub fn of_subject(commit: &Commit) -> Self {
        Self::new(commit.subject())
    }

    pub(super) fn of_text(text: &Text<'_>) -> Self {
        let (mut mentions, mut credited_line) = (Self::default(), 0);
        mentions.words.reserve(text.words().len());
        mentions.names.reserve(text.words().len());
        for sentence in text.sentences() {
            if is_credit(&sentence) {
                credited_line = sentence.words[0].line;
            }
            if sentence.words[0].line != credited_line {
                sentence.clauses().for_each(|clause| mentions.add(&clause.words, clause.stance.happened()));
            }
        }
        mentions
    }

    pub(super) fn of_tokens(tokens: &[Token<'_>]) -> Self {
        let mut mentions = Self::default();
        mentions.add(tokens, true);
        mentions
    }

    fn add(&mut self, clause: &[Token<'_>], happened: bool) {
        let approves = happened && !clause.iter().any(|token| token.is(Negation | Remove | Ignore));
        for token in clause.iter().filter(|token| !token.is(Mark)) {
            let mut all = token.senses;
            for run in runs(token.text) {
                self.words.insert(digest(stem(run)));
                if run.len() < token.text.len() && token.is(Plain) {
                    all |= senses(run);
                }
            }
            self.senses |= all;
            if token.stance.is_asserted() {
                self.asserted |= all;
            }
            let mut spell = |name| *self.names.entry(digest(name)).or_default() |= approves;
            if token.text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
                spell(token.text);
            } else {
                names_in(token.text).for_each(spell);
            }
        }
    }

    /// Whether any word has any of these senses, in whatever stance.
    pub fn speaks_of(&self, any: impl Into<Senses>) -> bool {
        self.senses.has(any)
    }

    /// The same, for words that are neither negated, planned, quoted nor said of other work.
    pub fn asserts(&self, any: impl Into<Senses>) -> bool {
        self.asserted.has(any)
    }

    /// Whether they hold this word, or each word of this compound.
    pub fn word(&self, word: &str) -> bool {
        runs(word).all(|run| self.words.contains(&digest(stem(run))))
    }

    /// Whether they hold this very name, alone or as a part of a path.
    pub fn spells(&self, name: &str) -> bool {
        self.spelling(name).is_some()
    }

    /// Whether they do so in a clause that neither negates, plans, ignores nor removes.
    pub fn affirms(&self, name: &str) -> bool {
        self.spelling(name) == Some(true)
    }

    fn spelling(&self, name: &str) -> Option<bool> {
        let is_edge = |c: char| !c.is_alphanumeric() && c != '_';
        let pieces = name
            .split_whitespace()
            .map(|it| it.trim_start_matches(|c| is_edge(c) && c != '.').trim_end_matches(is_edge));
        let found: Option<Vec<bool>> = pieces.map(|piece| self.names.get(&digest(piece)).copied()).collect();
        found?.into_iter().reduce(|one, other| one && other)
    }

    /// Whether they have the words of a folder's or file's name, joined in any way: `rate-limit`, `rate limits`, `ratelimit`.
    /// A name that most repositories use, such as `src`, says nothing.
    pub fn names(&self, name: &str) -> bool {
        let joined: String = runs(name).collect();
        let mut distinctive = runs(name).filter(|run| run.len() > 1).peekable();
        !senses(&joined).has(GenericName)
            && distinctive.peek().is_some()
            && (distinctive.all(|run| self.word(run)) || self.word(&joined))
    }

    /// Whether they name the file, with or without its extension.
    pub fn names_file(&self, path: &str) -> bool {
        self.names(bare_name(path)) || self.spells(file_name(path))
    }

    /// Whether they name the file or any folder above it.
    pub fn accounts_for(&self, path: &str) -> bool {
        self.names_file(path) || folders(path).any(|folder| self.names(folder))
    }

    /// Whether they spell a name that a line of code sets or uses, and that is too long to be there by chance.
    pub fn speaks_of_line(&self, line: &str) -> bool {
        const TELLING: usize = 6;
        let names = line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| name.len() >= TELLING);
        names.chain(key(line)).any(|name| self.spells(name))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Mentions;

    #[test]
    fn names_are_found_in_paths_and_not_in_credits() {
        let words = Mentions::new(
            "Tune rate limits in conf/app.yaml\n\nDo not track `*.pyc`.\n\nReviewed-by: Cache <c@example.com>",
        );
        assert!(words.names("rate-limit") && words.affirms("app.yaml") && words.spells("conf/app.yaml"));
        assert!(words.spells(".pyc") && !words.affirms(".pyc"));
        assert!(!words.spells("pp.yaml") && !words.names("cache") && !words.names("app"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::with_cases(300) })]

        #[test]
        fn a_name_is_spelled_if_and_only_if_the_text_has_it(text in "(a|é|[._/ ]){0,12}", name in "\\.?(a|é){1,2}([._/]b?(a|é))?") {
            let (with, without) = (format!("See {text} x/{name} here"), format!("See {text}"));
            prop_assert!(Mentions::new(&with).spells(&name));
            prop_assert!(!Mentions::new(&without).spells(&name) || text.contains(&name));
        }
    }
}
