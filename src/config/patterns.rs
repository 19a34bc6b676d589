//! Regular expressions and globs that users write, compiled as they are read.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::{Person, limits};

fn within_limit(pattern: &str) -> Result<&str, String> {
    let refusal = || format!("a pattern is longer than the limit of {} bytes", limits::PATTERN);
    (pattern.len() <= limits::PATTERN).then_some(pattern).ok_or_else(refusal)
}

/// A regular expression, which may match anywhere in the text.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", !try_from)]
pub struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        let compiled = RegexBuilder::new(within_limit(&pattern)?).size_limit(4 << 20).build();
        compiled.map(Self).map_err(|error| {
            let error = error.to_string();
            format!("bad pattern: {}", error.lines().last().unwrap_or_default().trim_start_matches("error: "))
        })
    }
}

impl std::ops::Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        &self.0
    }
}

/// A name or an address, or a regular expression for one.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", !try_from)]
pub struct Author {
    written: Pattern,
    /// The same, anchored at both ends unless it has an anchor of its own. So `ci` is not `Lucia`.
    whole: Option<Pattern>,
}

impl TryFrom<String> for Author {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let written = Pattern::try_from(text.clone())?;
        let whole = if text.ends_with("[bot]") && !text.contains('\\') {
            // As a pattern, `robo[bot]` would match `robot`, so a name that ends so is always taken literally.
            None
        } else if text.trim_start_matches("(?i)").starts_with('^') || text.ends_with('$') {
            Some(written.clone())
        } else {
            Some(format!("^(?:{text})$").try_into()?)
        };
        Ok(Self { written, whole })
    }
}

impl Author {
    pub fn is(&self, Person { name, email, .. }: &Person) -> bool {
        let matches = |text: &String| {
            text.eq_ignore_ascii_case(self.written.as_str()) || self.whole.iter().any(|whole| whole.is_match(text))
        };
        [name, email, &format!("{name} <{email}>")].into_iter().any(matches)
    }
}

/// Paths as `.gitignore` writes them: a name with no slash matches in any folder, and a folder covers what it holds.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(with = "Vec<String>", !try_from)]
pub struct Globs {
    patterns: Vec<String>,
    set: GlobSet,
    /// Whether a pattern is the root of the repository, which no glob can express.
    has_root: bool,
}

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        let (mut set, mut has_root) = (GlobSetBuilder::new(), false);
        for pattern in &patterns {
            let pattern = within_limit(pattern)?.trim().trim_end_matches('/');
            has_root |= pattern == ".";
            let anywhere = if pattern.contains('/') { "" } else { "**/" };
            let pattern = [anywhere, pattern.trim_start_matches("./").trim_start_matches('/')].concat();
            set.add(GlobBuilder::new(&pattern).literal_separator(true).build().map_err(|error| error.to_string())?);
        }
        Ok(Self { patterns, set: set.build().map_err(|error| error.to_string())?, has_root })
    }
}

impl Globs {
    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    /// Whether a pattern matches this very path.
    pub fn names(&self, path: &str) -> bool {
        self.set.is_match(path) || path.is_empty() && self.has_root
    }

    /// Whether a pattern matches the path or a folder above it.
    pub fn covers(&self, path: &str) -> bool {
        let is_in_named_folder = || path.match_indices('/').any(|(at, _)| self.names(&path[..at]));
        self.has_root || !self.patterns.is_empty() && (self.names(path) || is_in_named_folder())
    }
}
