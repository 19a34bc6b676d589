//! Whether the words that a message uses for a setting name the key of a line.

use std::cell::LazyCell;

use super::{Settings, key};

/// Nearly every file has a key of this name, so the word tells no setting from another.
const VERSION: &str = "version";

/// How well a name fits a line, from the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// One of its words is not the line's, and is the key of another line.
    Rival,
    Unrelated,
    /// Only the path of the file has one of its words.
    Path,
    /// The line, or a block around it, has one of its words.
    Key,
}

/// The words for a setting.
pub struct Name {
    /// As written, in lower case.
    terms: Vec<String>,
    words: Vec<String>,
    /// The words that say where the setting is, as `prod` does in "to 3 in prod". They can only rule a line out.
    place: Vec<String>,
    /// Those of its terms that have several words, as `max_retries` has. One of them is enough to name a line.
    compounds: Vec<Vec<String>>,
    /// Whether the message calls the value a version.
    is_version: bool,
    /// Where there are no words: those of the subject's area, such as `api` in `api: bump to 1.2`.
    area: Option<Vec<String>>,
}

impl Name {
    pub fn new<'a>(terms: &[&str], place: &str, area: impl Iterator<Item = &'a str>) -> Self {
        let (compounds, single): (Vec<_>, Vec<_>) =
            terms.iter().map(|it| name_words(it)).partition(|words| words.len() > 1);
        let mut words: Vec<String> = compounds.iter().chain(&single).flatten().cloned().collect();
        words.retain(|word| word != VERSION);
        let is_version = words.is_empty() || single.iter().flatten().any(|word| word == VERSION);
        let area = words.is_empty().then(|| area.flat_map(name_words).collect());
        Self {
            terms: terms.iter().map(|term| as_package(term)).collect(),
            place: name_words(place),
            words,
            compounds,
            is_version,
            area,
        }
    }

    /// Whether it is as short as the name of a program.
    pub fn is_short(&self) -> bool {
        self.words.len() <= 2
    }

    /// Whether the line itself has every word, and there is one.
    pub fn is_on(&self, line: &str) -> bool {
        let theirs = name_words(line);
        !self.words.is_empty() && self.words.iter().all(|word| theirs.contains(word))
    }

    /// Whether one of its terms is a whole name on or around a line. In a list of packages, `react` is not `react-dom`.
    pub fn is_package_of(&self, settings: &Settings, line: u32) -> bool {
        let around = as_package(&format!("{} {}", settings.line(line), settings.owners(line).join(" ")));
        let mut names =
            around.split(|c: char| !c.is_alphanumeric() && !"-./@".contains(c)).map(|it| it.trim_end_matches('@'));
        // A module's path may be shortened to its end, unlike the name in a scope.
        let is_end_of = |name: &str, term: &str| {
            !name.starts_with('@') && name.strip_suffix(term).is_some_and(|it| it.ends_with('/'))
        };
        let is_own_version = key(settings.line(line)) == Some(VERSION) && settings.owners(line).len() <= 2;
        is_own_version
            || self.words.is_empty()
            || names.any(|name| self.terms.iter().any(|term| name == term || is_end_of(name, term)))
    }

    /// Whether a word of it names this other file or folder, and not the path of the line that is in question.
    pub fn prefers(&self, other: &str, path: &str) -> bool {
        let stem = name_words(other.split('.').next().unwrap_or_default());
        let is_said = |word: &String| self.words.contains(word) || self.place.contains(word);
        !stem.is_empty() && stem.iter().all(is_said) && !stem.iter().any(|word| name_words(path).contains(word))
    }

    /// Whether any of its words is neither in the path, nor on or around the line.
    pub fn says_more_than(&self, path: &str, settings: &Settings, line: u32) -> bool {
        let known = name_words(&format!("{path} {} {}", settings.line(line), settings.owners(line).join(" ")));
        self.words.iter().chain(&self.place).any(|word| !known.contains(word))
    }

    pub fn fit(&self, path: &str, settings: &Settings, line: u32) -> Fit {
        self.fits(path, settings, &[line], Fit::Unrelated)[0]
    }

    /// Those of the lines that it names. For a value that is `distinctive`, the file's path is enough.
    pub fn own_lines(&self, path: &str, settings: &Settings, lines: &[u32], distinctive: bool) -> Vec<u32> {
        let least = if distinctive { Fit::Path } else { Fit::Key };
        lines
            .iter()
            .zip(self.fits(path, settings, lines, least))
            .filter(|(_, fit)| *fit >= least)
            .map(|(&line, _)| line)
            .collect()
    }

    /// The lines are judged together, since "request and limit" names two. A line that fits less than `least` is not
    /// told from a rival, which takes a search of the whole file.
    fn fits(&self, path: &str, settings: &Settings, lines: &[u32], least: Fit) -> Vec<Fit> {
        let around = |&line: &u32| name_words(&format!("{} {}", settings.line(line), settings.owners(line).join(" ")));
        let (contexts, in_path): (Vec<_>, _) = (lines.iter().map(around).collect(), name_words(path));
        let is_missing = |word: &&String| !in_path.contains(word) && contexts.iter().all(|it| !it.contains(word));
        let missing: Vec<&String> = self.words.iter().chain(&self.place).filter(is_missing).collect();
        // Splitting every key of the file into words would take longer than all the rest.
        let is_a_key = |word: &&String| settings.keys_with(word.as_bytes()).any(|key| name_words(key).contains(word));
        let has_rival = LazyCell::new(|| missing.iter().any(is_a_key));
        let words = self.area.as_ref().unwrap_or(&self.words);
        let fit = |(&line, context): (&u32, &Vec<String>)| {
            let own = name_words(settings.line(line));
            if self.compounds.iter().any(|words| words.iter().all(|word| own.contains(word))) {
                return Fit::Key;
            }
            let fit = if words.iter().any(|word| context.contains(word))
                || self.is_version && own.iter().any(|it| it == VERSION)
            {
                Fit::Key
            } else if words.iter().any(|word| in_path.contains(word))
                || self.is_version && in_path.iter().any(|it| it == VERSION)
            {
                Fit::Path
            } else {
                Fit::Unrelated
            };
            if fit >= least && *has_rival { Fit::Rival } else { fit }
        };
        lines.iter().zip(&contexts).map(fit).collect()
    }
}

/// Package managers tell neither letter case nor `_` from `-`.
fn as_package(text: &str) -> String {
    text.to_lowercase().replace('_', "-")
}

/// The stems of a name or a line, in lower case: `maxRetries` and `MAX_RETRY` both give `max`, `retr`.
pub fn name_words(text: &str) -> Vec<String> {
    let (mut words, mut start, mut previous) = (Vec::new(), 0, ' ');
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        if !previous.is_alphanumeric() {
            start = at;
        } else if !c.is_alphanumeric() || c.is_uppercase() && previous.is_lowercase() {
            words.extend(text[start..].starts_with(char::is_alphabetic).then(|| stem(&text[start..at]).to_lowercase()));
            start = at;
        }
        previous = c;
    }
    words
}

/// What the forms of a word share: `retr` for "retry", "retries" and "retried", `cach` for "cache" and "caching".
pub fn stem(word: &str) -> &str {
    let without = |word: &str, endings: &[&str]| {
        let ends = |ending: &&&str| {
            word.len() > ending.len() + 2
                && word.as_bytes()[word.len() - ending.len()..].eq_ignore_ascii_case(ending.as_bytes())
        };
        word.len() - endings.iter().find(ends).map_or(0, |ending| ending.len())
    };
    let singular = if without(word, &["ss"]) < word.len() { word } else { &word[..without(word, &["s"])] };
    &singular[..without(singular, &["ing", "ied", "ed", "ie", "e", "y"])]
}
