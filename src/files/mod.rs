//! Reads what files hold: their language, their code, comments and strings, and the files that they refer to.

pub mod conflict;
pub mod data;
pub mod file_mentions;
pub mod generated;
mod language;
mod lexer;
pub mod locks;
mod name;
mod occurrence;
pub mod paths;
pub mod references;
pub mod script_calls;
pub mod secret;
mod settings;
mod substance;
mod switched_off;
mod symbol;
mod syntax;
mod test_cases;
mod test_frameworks;
pub mod value;
pub mod well_formed;

pub use language::{Content, Language, language, language_named, language_of_extension};
pub use lexer::{Part, Piece, blanked, lex, part_at};
pub use name::{Fit, Name, name_words, stem};
pub use occurrence::{Occurrence, Role, Searched};
pub use settings::{Settings, key, pins_a_wrapper};
pub use substance::{Difference, Line, difference, lengths};
pub use switched_off::{Switch, SwitchedOff, mentions_of_skipping, switched_off_tests};
pub use symbol::{Sighting, Sought};
pub use test_cases::{Skip, TestCase, has_known_tests, may_hold_tests, test_cases};

/// The content without its byte order mark, and in UTF-8 if it is UTF-16, as PowerShell's `>` writes it.
pub fn as_utf8(content: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(content) {
        Some((encoding, _)) => encoding.decode(content).0.into_owned().into_bytes().into(),
        None => content.into(),
    }
}

/// Whether a path or a line has any word that a test would have, in any language.
pub fn speaks_of_tests(text: &str) -> bool {
    let starts = ["test", "doctest", "unittest", "assert", "expect", "should", "verif"];
    text.contains(">>>") || name_words(text).iter().any(|word| starts.iter().any(|start| word.starts_with(start)))
}
