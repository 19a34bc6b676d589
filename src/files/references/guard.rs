//! Tells a reference that may lead nowhere from one that must be met.

use memchr::memmem;
use serde_json::Value;

/// A condition, and the one or two other references that it covers.
const JUST_ABOVE: usize = 3;
/// How many lines up the head of a block is looked for.
const LONGEST_BLOCK: usize = 200;

/// What shows a file to be optional, or not to be looked for in the usual place.
pub enum Guard {
    /// Any of these texts in the reference's line, just above it, or at the head of a block that it is indented in.
    /// Beside a key of YAML, another key of this name.
    Near(&'static [&'static str]),
    /// A condition of the C preprocessor, other than the `#ifndef` around a whole header.
    Preprocessor,
    /// In Rust: a `path` attribute, or a place inside another module or a macro's definition.
    ModulePath,
    /// In Go: a place after the first declaration, where a quoted path is no import.
    GoImports,
}

impl Guard {
    /// Whether it covers the last of these lines.
    pub fn covers(&self, lines: &[&[u8]]) -> bool {
        let has = |line: &[u8], texts: &[&str]| texts.iter().any(|text| memmem::find(line, text.as_bytes()).is_some());
        let is_module = lines.last().is_some_and(|line| has(line, &["mod "]));
        match self {
            Self::Near(texts) => surroundings(lines).any(|(line, _)| has(line, texts)),
            Self::ModulePath => surroundings(lines).any(|(line, is_head)| {
                has(line, &["path =", "path="]) || is_head && is_module && has(line, &["mod ", "fn ", "macro_rules"])
            }),
            Self::GoImports => {
                let declares = |line: &&[u8]| {
                    ["func ", "var ", "const ", "type "].iter().any(|it| line.starts_with(it.as_bytes()))
                };
                lines.last().is_some_and(|line| !has(line, &["go:embed"])) && lines.iter().any(declares)
            }
            Self::Preprocessor => {
                let directives = lines.iter().filter_map(|line| line.trim_ascii_start().strip_prefix(b"#"));
                let mut open = Vec::new();
                for (place, directive) in directives.map(<[u8]>::trim_ascii_start).enumerate() {
                    if directive.starts_with(b"if") {
                        open.push(place > 0 || !directive.starts_with(b"ifndef"));
                    } else if directive.starts_with(b"endif") {
                        open.pop();
                    }
                }
                open.contains(&true)
            }
        }
    }

    pub fn is_among_keys(&self, mapping: &Value) -> bool {
        matches!(self, Self::Near(keys) if keys.iter().any(|key| !mapping[key].is_null()))
    }
}

/// The last line, those just above it, and the heads of the blocks that it is indented in; each with whether it is a head.
fn surroundings<'t>(lines: &[&'t [u8]]) -> impl Iterator<Item = (&'t [u8], bool)> {
    let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
    let mut depth = lines.last().map_or(0, |line| indent(line));
    let above = lines.iter().rev().take(LONGEST_BLOCK).filter(|line| !line.trim_ascii().is_empty());
    above.enumerate().filter_map(move |(distance, &line)| {
        let is_head = indent(line) < depth;
        depth = depth.min(indent(line));
        (is_head || distance <= JUST_ABOVE && indent(line) == depth).then_some((line, is_head))
    })
}
