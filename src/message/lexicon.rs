//! The words that the parser knows, and their senses. `build.rs` compiles the tables from `grammar/lexicon`.

mod hash;

use std::ops::{BitOr, BitOrAssign};

include!(concat!(env!("OUT_DIR"), "/lexicon.rs"));

/// A set of senses, written `Add | Remove`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Senses([u64; BLOCKS]);

impl Senses {
    /// Whether it holds any of these.
    #[inline(always)]
    pub fn has(&self, any: impl Into<Self>) -> bool {
        let (any, mut shared, mut block) = (any.into(), 0, 0);
        while block < BLOCKS {
            shared |= self.0[block] & any.0[block];
            block += 1;
        }
        shared != 0
    }
}

impl From<Sense> for Senses {
    #[inline(always)]
    fn from(sense: Sense) -> Self {
        let mut blocks = [0; BLOCKS];
        blocks[sense as usize / 64] = 1 << (sense as usize % 64);
        Self(blocks)
    }
}

impl<T: Into<Senses>> BitOrAssign<T> for Senses {
    #[inline(always)]
    fn bitor_assign(&mut self, more: T) {
        let (more, mut block) = (more.into(), 0);
        while block < BLOCKS {
            self.0[block] |= more.0[block];
            block += 1;
        }
    }
}

impl<T: Into<Senses>> BitOr<T> for Senses {
    type Output = Self;
    #[inline(always)]
    fn bitor(mut self, more: T) -> Self {
        self |= more;
        self
    }
}

impl<T: Into<Senses>> BitOr<T> for Sense {
    type Output = Senses;
    #[inline(always)]
    fn bitor(self, more: T) -> Senses {
        Senses::from(self) | more
    }
}

/// Tables hold places and not pointers, which the loader would have to fix at every start.
struct Word {
    key: [u64; 2],
    /// Where it stands in [`LETTERS`].
    spelling: (u32, u32),
    /// Those of [`PHRASES`] that begin with it.
    phrases: (u16, u16),
    senses: Senses,
}

struct Phrase {
    /// Its words, then zeros.
    words: [u16; LONGEST_PHRASE],
    senses: Senses,
}

impl Phrase {
    fn entries(&self) -> impl Iterator<Item = Entry> {
        self.words.iter().take_while(|&&word| word != 0).map(|&word| Entry(word))
    }
}

/// A word's place in the lexicon. The default stands for every word that is not there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Entry(u16);

impl Entry {
    /// Looks a word up, in any letter case.
    pub fn of(word: &str) -> Self {
        Self::at_start(word.as_bytes(), word.len())
    }

    /// The same for the first `length` bytes of a text.
    #[inline]
    pub fn at_start(text: &[u8], length: usize) -> Self {
        let (word, key) = (&text[..length], hash::key(text, length));
        let mut slot = hash::hash(key);
        loop {
            let entry = Self(SLOTS[slot % SLOTS.len()]);
            let Word { key: filed, spelling: (start, end), .. } = WORDS[usize::from(entry.0)];
            // The key holds all of a word, unless that is longer than the key.
            let is_whole = || word.len() <= size_of_val(&key) || entry.spelling().as_bytes().eq_ignore_ascii_case(word);
            if entry.0 == 0 || filed == key && (end - start) as usize == word.len() && is_whole() {
                return entry;
            }
            slot += 1;
        }
    }

    fn spelling(self) -> &'static str {
        let (start, end) = WORDS[usize::from(self.0)].spelling;
        &LETTERS[start as usize..end as usize]
    }

    pub fn senses(self) -> Senses {
        WORDS[usize::from(self.0)].senses
    }

    /// The words and the senses of each phrase that begins with this word.
    pub fn phrases(self) -> impl Iterator<Item = (impl Iterator<Item = Entry>, &'static Senses)> {
        let (first, end) = WORDS[usize::from(self.0)].phrases;
        PHRASES[first.into()..end.into()].iter().map(|phrase| (phrase.entries(), &phrase.senses))
    }
}

/// The senses of a word that is no token, such as a part of a compound.
pub fn senses(word: &str) -> Senses {
    Entry::of(word).senses()
}

/// Every word and phrase, with its senses.
#[allow(dead_code, reason = "the test of the grammar generates sentences from them")]
pub fn spellings() -> impl Iterator<Item = (String, Senses)> {
    let words = (1..WORDS.len() as u16).map(Entry).map(|word| (word.spelling().to_owned(), word.senses()));
    let spelled = |phrase: &Phrase| phrase.entries().map(Entry::spelling).collect::<Vec<_>>().join(" ");
    words.chain(PHRASES.iter().map(move |phrase| (spelled(phrase), phrase.senses)))
}
