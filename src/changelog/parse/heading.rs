//! What one line says if it is the heading of a release: a version, a date, and whatever words stand around them.

use super::date::{self, Date};
use crate::message::Sense;
use crate::message::lexicon::senses;
use crate::message::markdown::without_markup;
use crate::model::Version;

/// No release has a longer heading, links included.
const LONGEST: usize = 1000;

/// The heading of a release.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    /// `None` for `Unreleased`. The prefix is the words before the numbers, which may name a package.
    pub version: Option<Version>,
    /// The other end of `1.0.1 - 1.0.3` or `1.0.1 and 1.0.2`.
    pub through: Option<Version>,
    pub date: Option<Date>,
    /// Whether it says that the release is yet to come, or was withdrawn or never made.
    pub unreleased: bool,
    /// Whether other words than a date follow the version.
    pub has_title: bool,
}

impl Heading {
    /// Reads any line that names a version or says `Unreleased`. The rest of the log decides whether it is a heading.
    pub fn parse(line: &str) -> Option<Self> {
        let plain = without_markup(Some(line).filter(|line| line.len() <= LONGEST)?);
        let words = plain.split(|c: char| c.is_whitespace() || "()[]{},:|–—".contains(c));
        let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && c != '@'));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let unreleased = plain.contains("??") || plain.contains(".?") || says_unreleased(&plain);
        // `v2.?.?` has no version yet.
        let Some(at) = place_of_version(&words).filter(|&at| !plain.contains(&format!("{}.?", words[at]))) else {
            return (unreleased && words.len() < 6).then(|| Self { unreleased, ..Self::default() });
        };
        let (before, after) = (&words[..at], &words[at + 1..]);
        let (stage, after) = split_stage(after);
        let name: Vec<&str> = before.iter().copied().filter(|word| !date::is_part(word)).collect();
        let version = Version::parse(&format!("{} {}{stage}", name.join(" "), words[at]))?;
        // `1.2.x` is a series of releases.
        if version.pre.as_deref().is_some_and(|pre| pre.starts_with('x')) {
            return None;
        }
        let is_near = |other: &Version| other.numbers[0].abs_diff(version.numbers[0]) <= 1;
        let next_two = after.iter().take(2).filter(|word| !date::is_day(word));
        Some(Self {
            through: next_two.filter_map(|word| Version::parse(word)).rfind(is_near),
            date: date::find(&[before, after].concat().join(" ")),
            has_title: !after.iter().all(|word| date::is_part(word)),
            version: Some(version),
            unreleased,
        })
    }

    /// Whether it is dated to the day, rightly or not.
    pub fn has_day(&self) -> bool {
        matches!(self.date, Some(Date::Day(_) | Date::Impossible(_)))
    }

    /// Takes the date, or word of a withdrawal, from the paragraph right below the heading.
    pub fn continue_with(&mut self, paragraph: &str) {
        self.date = self.date.take().or_else(|| date::alone(paragraph));
        self.unreleased |= says_unreleased(&paragraph[..paragraph.floor_char_boundary(200)]);
    }

    /// Whether this names the series that `other` is a release of, as `2.1` does for `2.1.3`.
    pub fn spans(&self, other: &Self) -> bool {
        let both = self.version.as_ref().zip(other.version.as_ref());
        both.is_some_and(|(this, other)| this.numbers.len() < 3 && other.numbers.starts_with(&this.numbers))
    }
}

/// The first version that is no day. Failing that, a day may serve as the version: `2026.03.04`, or `2026-03-04` alone.
fn place_of_version(words: &[&str]) -> Option<usize> {
    let versions = || (0..words.len()).filter(|&at| Version::parse(words[at]).is_some());
    let day = || versions().find(|&at| words.len() == 1 || words[at].contains('.'));
    versions().find(|&at| !date::is_day(words[at])).or_else(day)
}

/// Takes the `RC 1` of `2.0.0 RC 1` off the words after a version, and spells it as a tag would: `-RC1`.
fn split_stage<'a>(words: &'a [&'a str]) -> (String, &'a [&'a str]) {
    let is_stage = |word: &str| has(word.trim_end_matches(|c: char| !c.is_alphabetic()), Sense::PreRelease);
    match words {
        [stage, number, rest @ ..] if is_stage(stage) && number.parse::<u8>().is_ok() => {
            (format!("-{stage}{number}"), rest)
        }
        [stage, rest @ ..] if is_stage(stage) => (format!("-{stage}"), rest),
        _ => (String::new(), words),
    }
}

fn says_unreleased(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| has(word, Sense::Unreleased))
}

fn has(word: &str, sense: Sense) -> bool {
    !word.is_empty() && senses(&word.to_lowercase()).has(sense)
}
