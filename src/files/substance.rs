//! How much of a file's meaning a change can have altered: its comments, its wording, or its code.

use rustc_hash::FxHashMap;

use super::{Language, Part, blanked, language, lex};
use crate::model::Side;

/// The words from which a string reads as a sentence for people, and no longer as a name or a value.
const SENTENCE: usize = 3;

/// More plain words in a row than the keywords of any statement.
const RUNNING_TEXT: usize = 5;

#[derive(Debug, PartialEq, Eq)]
pub enum Difference {
    /// Only comments and blank lines differ.
    Comments,
    /// The same names and values stand there, in another layout or beside other sentences.
    Wording,
    Code {
        /// A line that holds a name or a value which comes or goes.
        line: Line,
        /// Whether some go, so that what was there before behaves otherwise.
        replaces: bool,
    },
}

/// A line of the old or the new version of a file.
#[derive(Debug, PartialEq, Eq)]
pub struct Line {
    pub side: Side,
    pub number: usize,
    pub text: String,
}

pub fn difference(language: &Language, old: &[u8], new: &[u8]) -> Difference {
    let [old_code, new_code] = [old, new].map(|text| blanked(language, text, &[Part::Comment]));
    if lines(&old_code).eq(lines(&new_code)) {
        return Difference::Comments;
    }
    let [old_terms, new_terms] = [old, new].map(|text| terms(language, text));
    let mut surplus: FxHashMap<&[u8], isize> = FxHashMap::default();
    old_terms.iter().for_each(|term| *surplus.entry(term).or_default() -= 1);
    new_terms.iter().for_each(|term| *surplus.entry(term).or_default() += 1);
    // A term may stand in many places. The first that the other side does not share is the one that changed.
    let shared = old_terms.iter().zip(&new_terms).take_while(|(old, new)| old == new).count();
    let gained =
        new_terms[shared..].iter().find(|term| surplus[*term] > 0).map(|term| line_around(Side::After, new, term));
    let lost =
        old_terms[shared..].iter().find(|term| surplus[*term] < 0).map(|term| line_around(Side::Before, old, term));
    let replaces = lost.is_some();
    gained.or(lost).map_or(Difference::Wording, |line| Difference::Code { line, replaces })
}

/// The lines of a file: all of them, those that are not blank, and those that hold code.
pub fn lengths(path: &str, text: &[u8]) -> [u64; 3] {
    let code = language(path).map(|language| blanked(language, text, &[Part::Comment]));
    let all = text.split_inclusive(|&byte| byte == b'\n').count();
    [all, lines(text).count(), lines(code.as_deref().unwrap_or(text)).count()].map(|count| count as u64)
}

fn lines(code: &[u8]) -> impl Iterator<Item = &[u8]> {
    code.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end).filter(|line| !line.is_empty())
}

/// The names, numbers and operators of the code, and those in strings that are neither sentences nor links.
fn terms<'t>(language: &Language, text: &'t [u8]) -> Vec<&'t [u8]> {
    let is_term = |byte: &u8| byte.is_ascii_alphanumeric() || b"_<>!&|+*".contains(byte);
    let is_for_people = |string: &[u8]| {
        let words = string.split(u8::is_ascii_whitespace).filter(|word| word.iter().any(u8::is_ascii_alphabetic));
        words.count() >= SENTENCE || memchr::memmem::find(string, b".md").is_some()
    };
    let pieces = lex(language, text).into_iter().map(|piece| (piece.part, &text[piece.at]));
    let kept = pieces.filter(|&(part, text)| part == Part::Code || part == Part::String && !is_for_people(text));
    let lines = kept.flat_map(|(_, text)| text.split(|&byte| byte == b'\n')).filter(|line| !is_running_text(line));
    lines.flat_map(|line| line.split(move |byte| !is_term(byte))).filter(|term| !term.is_empty()).collect()
}

/// Whether code holds prose with no quotation marks around it, as markup and YAML do.
fn is_running_text(line: &[u8]) -> bool {
    let is_word =
        |word: &&[u8]| word.strip_suffix(b",").unwrap_or(word).iter().all(u8::is_ascii_alphabetic) && !word.is_empty();
    let words: Vec<&[u8]> = line.split(|&byte| byte == b' ').collect();
    !line.contains(&b'=') && words.split(|word| !is_word(word)).any(|run| run.len() >= RUNNING_TEXT)
}

/// The line of `text` that holds `term`, which is a slice of it.
fn line_around(side: Side, text: &[u8], term: &[u8]) -> Line {
    let at = term.as_ptr().addr() - text.as_ptr().addr();
    let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1);
    let end = memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length);
    let number = memchr::memchr_iter(b'\n', &text[..start]).count() + 1;
    Line { side, number, text: String::from_utf8_lossy(&text[start..end]).into_owned() }
}
