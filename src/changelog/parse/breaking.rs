//! The entries that a change log calls breaking.

use std::sync::LazyLock;

use regex::Regex;

use super::{Changelog, Entry, Role, Section};

/// The word as a label, as in `**Breaking:**` and `(breaking)`, or in "is a breaking change"; not in "line breaking".
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let label = r"(?:^|[^-\w])BREAKING\b|(?i)(?:^|[(\[*_])\s*(?:breaking|(?:backwards?[ -])?incompatible)(?: changes?)?\s*[:)\]*_!]";
    let statement = r"\b(?:contains|includes|introduces|is) (?:a|some|several|many|a few) breaking change";
    Regex::new(&format!("{label}|{statement}")).expect("the pattern is valid")
});

impl Changelog {
    /// The items of a section that stand under a heading such as `Breaking changes`, or carry such a label.
    pub fn breaking<'a>(&'a self, section: &'a Section) -> impl Iterator<Item = &'a Entry> {
        let is_breaking_heading = |heading: &str| {
            let heading = heading.to_lowercase();
            let words = Vec::from_iter(heading.split(|c: char| !c.is_alphabetic()));
            let has = |wanted: [&str; 2]| wanted.iter().any(|word| words.contains(word));
            has(["breaking", "incompatible"]) && !has(["no", "non"])
        };
        section.entries.iter().filter(move |entry| {
            let words = self.words_at(entry.at);
            let is_grouped = entry.group.is_some_and(|at| is_breaking_heading(self.words_at(at)));
            let is_none = words.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case("none");
            // A label that ends the item only heads the items inside it.
            let is_labelled = LABEL.find(words).is_some_and(|label| words.len() > label.len() + 8);
            !is_none && (is_grouped && entry.role == Role::Change || is_labelled)
        })
    }
}
