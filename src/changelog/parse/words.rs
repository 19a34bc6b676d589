//! The telling words of an entry or a subject, for seeing whether two texts speak of one change.

use crate::files::stem;
use crate::message::Sense;
use crate::message::lexicon::senses;
use crate::message::markdown::without_markup;
use crate::message::reference::is_hash;
use crate::model::wording::one_line;
use crate::model::{Commit, digest};

/// The most bytes of a text that count. A change is named at the start.
const MOST: usize = 2000;

/// A set of word stems.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Words(Vec<u64>);

impl Words {
    /// Leaves out markup, addresses, references, mentions and words that any entry may hold.
    pub fn of(text: &str) -> Self {
        let plain = without_markup(&text[..text.floor_char_boundary(MOST)]).to_lowercase();
        let is_text = |piece: &&str| {
            let piece = piece.trim_start_matches(['(', '[', '<']);
            !piece.starts_with("http") || !piece.contains("://")
        };
        let pieces = plain.split_whitespace().filter(is_text).flat_map(|piece| {
            piece.split(|c: char| !c.is_alphanumeric() && !matches!(c, '#' | '@')).filter(|word| is_telling(word))
        });
        let mut stems: Vec<u64> = pieces.map(|word| digest(stem(word))).collect();
        stems.sort_unstable();
        stems.dedup();
        Self(stems)
    }

    pub fn of_message(commit: &Commit) -> Self {
        Self::of(&commit.message)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The number of words that both have.
    pub fn shared(&self, other: &Self) -> usize {
        self.0.iter().filter(|stem| other.0.binary_search(stem).is_ok()).count()
    }

    /// The percentage of these words that `other` has too.
    pub fn share_in(&self, other: &Self) -> usize {
        100 * self.shared(other) / self.len().max(1)
    }

    /// From 0 to 100, how much of the shorter text the longer one holds. One word in common is no likeness,
    /// unless there is hardly another.
    pub fn likeness(&self, other: &Self) -> usize {
        let shared = self.shared(other);
        let enough = shared > 1 || self.len().max(other.len()) <= 2;
        if enough { 100 * shared / self.len().min(other.len()).max(1) } else { 0 }
    }

    /// Whether each holds nearly all of the other.
    pub fn is_same(&self, other: &Self) -> bool {
        self.share_in(other).min(other.share_in(self)) >= 75
    }
}

/// Whether a word, in any letter case, is one of a list of words with spaces between them.
pub fn among(list: &str, word: &str) -> bool {
    word.starts_with(|c: char| !c.is_ascii_digit())
        && list.split_ascii_whitespace().any(|it| it.eq_ignore_ascii_case(word))
}

fn is_telling(word: &str) -> bool {
    let common = word.is_empty() || senses(word).has(Sense::StopWord);
    !is_hash(word) && !common && !word.contains('#') && !word.starts_with('@')
}

/// An entry as findings quote it: on one line, without markup, and not too long.
pub fn quoted(entry: &str) -> String {
    one_line(&without_markup(&entry[..entry.floor_char_boundary(2 * MOST)]), 140)
}
