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

/// The offsets of a mark in a text, except where it is only the end of a longer name or path.
fn offsets<'a>(finder: &'a Finder<'_>, text: &'a [u8]) -> impl Iterator<Item = usize> {
    let is_like_a_name = finder.needle()[0].is_ascii_alphanumeric() || finder.needle()[0] == b'.';
    let continues_a_name = |before: &u8| before.is_ascii_alphanumeric() || b"_./-}".contains(before);
    finder.find_iter(text).filter(move |&at| !(is_like_a_name && text[..at].last().is_some_and(continues_a_name)))
}

/// Each line that holds a mark, from its first mark to its end.
pub fn marked_lines<'a>(finders: impl Iterator<Item = &'a Finder<'static>>, text: &[u8]) -> Vec<u8> {
    let mut starts: Vec<usize> = finders.flat_map(|finder| offsets(finder, text)).collect();
    starts.sort_unstable();
    let (mut lines, mut end) = (Vec::new(), 0);
    for start in starts {
        if start >= end {
            end = memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length + 1);
            lines.extend_from_slice(&text[start..end]);
        }
    }
    lines
}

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
            for at in offsets(finder, text) {
                let begins_line =
                    || text[..at].iter().rfind(|byte| !b" \t".contains(byte)).is_none_or(|&byte| byte == b'\n');
                if self.0.starts_with('^') && !begins_line() && &text[..at] != "\u{feff}".as_bytes() {
                    continue;
                }
                let window = &text[at..text.len().min(at + LONGEST)];
                // A longer line ends at a space or a separator, so that no name is cut in two.
                let end = memchr2(b'\r', b'\n', window).or((window.len() < LONGEST).then_some(window.len()));
                let line = window[..end
                    .or_else(|| window.iter().rposition(|byte| b" ;,".contains(byte)).map(|at| at + 1))
                    .unwrap_or(LONGEST)]
                    .utf8_chunks()
                    .next();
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
