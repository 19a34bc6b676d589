//! Reads what programs print, a line at a time, and keeps only counts and addresses.

pub mod junit;
pub mod runners;
pub mod terraform;

/// A line without its colours and its end.
pub fn plain(line: &str) -> String {
    anstream::adapter::strip_str(line.trim_end_matches(['\r', '\n'])).to_string()
}

/// Each number in a text, with the word after it: `(2, "add")` for `2 to add`, `(1, "passed")` for `1 passed;`.
fn counts(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let words = text.split([' ', ',', ';', '|']).map(|word| word.trim_end_matches('.'));
    let words = words.filter(|word| !matches!(*word, "" | "to"));
    words.clone().zip(words.skip(1)).filter_map(|(number, word)| Some((number.parse().ok()?, word)))
}
