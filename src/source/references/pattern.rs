//! The patterns by which the table finds references in a line. They need no compiling, which a hook has no time for.
//!
//! | in a pattern | stands for |
//! |---|---|
//! | `{}`, `{./}` | the target, and how it must begin |
//! | `"` | either kind of quote |
//! | `~` | any blanks, or none |
//! | `*` | a name |
//! | `^`, `$` | the start of a line after its indent, and the end of a line |

use memchr::memchr2;
use memchr::memmem::Finder;

use crate::model::joins;

/// Bytes of a line that are read after a mark. A minified file is one line, with many marks.
const LONGEST: usize = 400;

#[derive(Clone, Copy)]
pub struct Pattern(pub &'static str);

/// A place where a pattern fits.
pub struct Match<'t> {
    pub at: usize,
    pub target: &'t str,
    /// What follows the match on its line.
    pub rest: &'t str,
}

impl Pattern {
    /// The texts with one of which every match begins.
    pub fn marks(self) -> Vec<String> {
        let pattern = self.0.trim_start_matches('^');
        let fixed = &pattern[..pattern.find(['~', '*', '}']).unwrap_or(pattern.len())];
        let fixed = fixed.replace('{', "");
        if fixed.contains('"') { vec![fixed.replace('"', "'"), fixed] } else { vec![fixed] }
    }

    /// `finders` look for its [`marks`](Self::marks).
    pub fn matches<'t>(self, finders: &[Finder<'_>], text: &'t [u8]) -> Vec<Match<'t>> {
        let mut found = Vec::new();
        for finder in finders {
            for at in finder.find_iter(text).filter(|&at| at == 0 || !joins(text[at - 1], finder.needle())) {
                let begins_line =
                    || text[..at].iter().rfind(|byte| !b" \t".contains(byte)).is_none_or(|&byte| byte == b'\n');
                if self.0.starts_with('^') && !begins_line() && &text[..at] != "\u{feff}".as_bytes() {
                    continue;
                }
                let window = &text[at..text.len().min(at + LONGEST)];
                let line = window[..memchr2(b'\r', b'\n', window).unwrap_or(window.len())].utf8_chunks().next();
                let fitted = line.and_then(|line| self.fit(line.valid()));
                found.extend(fitted.map(|(target, rest)| Match { at, target, rest }));
            }
        }
        found
    }

    /// The target and the rest of the line, if the line begins with the pattern.
    fn fit(self, mut line: &str) -> Option<(&str, &str)> {
        let (mut pattern, mut target, mut quote) = (self.0.trim_start_matches('^').chars(), "", None);
        while let Some(wanted) = pattern.next() {
            let opened = quote.take();
            line = match wanted {
                '~' => line.trim_start(),
                '*' => line.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_'),
                '$' => line.trim_start().is_empty().then_some("")?,
                '"' => {
                    quote = line.chars().next();
                    line.strip_prefix(['"', '\''])?
                }
                '{' => {
                    let (start, after) = pattern.as_str().split_once('}')?;
                    pattern = after.chars();
                    let ends_word = |c: char| c.is_whitespace() || "\"'`;,()[]<>}".contains(c);
                    let end = opened.map_or_else(|| line.find(ends_word), |quote| line.find(quote));
                    (target, line) = line.split_at(end.unwrap_or(line.len()));
                    (target.starts_with(start) && !target.is_empty()).then_some(line)?
                }
                _ => line.strip_prefix(wanted)?,
            };
        }
        Some((target, line))
    }
}
