//! The date of a release, in the spellings that leave no doubt about day and month.

use chrono::{Month, NaiveDate, Weekday};

/// A date as a heading gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Date {
    Day(NaiveDate),
    /// Digits in the shape of a date that the calendar lacks, such as `2026-02-30`.
    Impossible(String),
    /// `03/04/2026` or `March 2026`.
    Unclear,
}

/// The first date in a text.
pub fn find(text: &str) -> Option<Date> {
    let parts: Vec<&str> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect();
    let year = |part: &str| part.parse::<i32>().ok().filter(|year| (1970..3000).contains(year));
    let month = |part: &str| if part.eq_ignore_ascii_case("sept") { Some(Month::September) } else { part.parse().ok() };
    let small = |part: &str| {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| part.strip_suffix(end)).unwrap_or(part);
        digits.split('T').next().filter(|digits| digits.len() <= 2)?.parse::<u32>().ok()
    };
    let named = |part: &str| month(part).map(|month| month.number_from_month());
    let read = |three: &[&str]| {
        let (year, month, day) = match (year(three[0]), year(three[2])) {
            (Some(year), _) => (year, small(three[1]).or_else(|| named(three[1]))?, small(three[2])?),
            (_, Some(year)) => match (named(three[0]), named(three[1])) {
                (Some(month), _) => (year, month, small(three[1])?),
                (_, Some(month)) => (year, month, small(three[0])?),
                _ => return None,
            },
            _ => return None,
        };
        let impossible = || Date::Impossible(format!("{year}-{month:02}-{day:02}"));
        Some(NaiveDate::from_ymd_opt(year, month, day).map_or_else(impossible, Date::Day))
    };
    parts.windows(3).find_map(read).or_else(|| parts.iter().find_map(|part| year(part)).map(|_| Date::Unclear))
}

/// Whether a word is a day that also spells a version: `2026-03-04`, `2026.03.04` or `04.03.2026`.
pub fn is_day(word: &str) -> bool {
    let lengths: Vec<usize> = word.split('.').map(str::len).collect();
    let is_shaped = matches!(lengths[..], [4, 2, 2] | [1 | 2, 1 | 2, 4]) || word.get(4..5) == Some("-");
    is_shaped && word.starts_with(|c: char| c.is_ascii_digit()) && find(word).is_some()
}

/// Whether a word can be part of a date.
pub fn is_part(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit()) && !word.ends_with('x')
        || word.parse::<Month>().is_ok()
        || word.parse::<Weekday>().is_ok()
}

/// The date of a paragraph that says nothing else, such as `_Released on 4 March 2026_`.
pub fn alone(paragraph: &str) -> Option<Date> {
    let filler = |word: &str| word.is_empty() || super::among("released release date on", word);
    let mut words = paragraph.split(|c: char| !c.is_alphanumeric());
    (paragraph.len() < 60 && words.all(|word| filler(word) || is_part(word))).then(|| find(paragraph))?
}
