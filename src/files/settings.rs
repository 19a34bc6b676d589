//! The key of a value: the names on its line, and those of the blocks around it.
//!
//! Nesting is read from indentation, table headers and the `name` of a list's entry. So one reader serves YAML, JSON,
//! TOML, HCL, XML and assignments in code, and also their templates, which no strict parser takes.

use std::cell::OnceCell;
use std::ops::Range;

use bstr::{ByteSlice, ByteVec};
use memchr::memmem::Finder;

use super::{Part, blanked, language};

/// The most lines above a value that are searched for its blocks.
const REACH: usize = 2000;
/// How far from a value the line that names its entry may stand.
const ENTRY_REACH: usize = 4;
/// The keys whose value says what the entry beside them is about.
const NAMING_KEYS: [&str; 8] = ["name", "key", "id", "artifactId", "repository", "repo", "chart", "source"];

/// The lines of a file, without their comments.
pub struct Settings {
    text: String,
    lines: Vec<Range<usize>>,
    /// The text in lower case.
    lower: OnceCell<String>,
}

impl Settings {
    pub fn new(path: &str, content: &[u8]) -> Self {
        let code = language(path).map_or_else(|| content.to_vec(), |it| blanked(it, content, &[Part::Comment]));
        let text = code.into_string_lossy();
        let mut end = 0;
        let lines = text.as_bytes().lines_with_terminator().map(|line| {
            let start = end;
            end += line.len();
            start..start + text[start..end].trim_end().len()
        });
        let lines = lines.collect();
        Self { text, lines, lower: OnceCell::new() }
    }

    /// The code on a line; they count from 1.
    pub fn line(&self, number: u32) -> &str {
        self.lines.get(number as usize - 1).map_or("", |line| &self.text[line.clone()])
    }

    pub fn numbered(&self) -> impl Iterator<Item = (u32, &str)> {
        (1..).zip(&self.lines).map(|(number, line)| (number, &self.text[line.clone()]))
    }

    /// The keys that have this text, which is in lower case, in any letter case.
    pub fn keys_with(&self, text: &[u8]) -> impl Iterator<Item = &str> {
        let (lower, finder) = (self.lower.get_or_init(|| self.text.to_ascii_lowercase()), Finder::new(text));
        let mut rest = &self.lines[..];
        let lines = std::iter::from_fn(move || {
            let from = rest.first()?.start;
            let at = from + finder.find(&lower.as_bytes()[from..])?;
            let passed = rest.split_off(..rest.partition_point(|line| line.start <= at))?;
            passed.last().cloned()
        });
        let holds = |key: &&str| key.as_bytes().windows(text.len()).any(|part| part.eq_ignore_ascii_case(text));
        lines.filter_map(|line| key(&self.text[line])).filter(holds)
    }

    /// The lines that say what the value on this one belongs to: those that open its blocks, and those that name them.
    pub fn owners(&self, number: u32) -> Vec<&str> {
        let (mut owners, mut depth) = (Vec::from_iter(self.entry_name(number)), indent(self.line(number)));
        for above in (1..number).rev().take(REACH).filter(|&above| !self.line(above).is_empty()) {
            let line = self.line(above);
            let is_table = line.starts_with('[') && line.ends_with(']');
            if indent(line) < depth || is_table {
                depth = indent(line);
                owners.push(line);
                owners.extend(self.entry_name(above).filter(|_| !is_table));
            }
            if is_table || depth == 0 && !owners.is_empty() && indent(self.line(number)) > 0 {
                break;
            }
        }
        owners
    }

    /// The nearby line of the same entry that names it, as `name: LOG_LEVEL` does for `value: debug`.
    fn entry_name(&self, number: u32) -> Option<&str> {
        let (own, depth) = (self.line(number), indent(self.line(number)));
        let is_sibling = |line: &&str| !line.is_empty() && indent(line) >= depth;
        let opens_entry = |line: &str| line.trim_start().starts_with("- ") && indent(line) == depth;
        let mut within = !opens_entry(own);
        let above = (1..number).rev().map(|at| self.line(at)).take_while(is_sibling);
        let above = above.take_while(|line| std::mem::replace(&mut within, !opens_entry(line)));
        let below = (number + 1..).map(|at| self.line(at)).take_while(|line| is_sibling(line) && !opens_entry(line));
        let mut near = above.take(ENTRY_REACH).chain(below.take(ENTRY_REACH));
        near.find(|line| indent(line) == depth && key(line).is_some_and(|key| NAMING_KEYS.contains(&key)))
    }
}

/// The column at which a line's content begins. The dash of a list counts as indentation.
fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t', '-']).len()
}

/// What a line sets or opens: `memory` in `memory: 1Gi`, `"memory": {`, `const memory = 1` and `<memory>`.
pub fn key(line: &str) -> Option<&str> {
    let line = &line[indent(line)..];
    let head = match line.strip_prefix('<') {
        Some(tag) => tag.split(['>', ' ']).next()?,
        None => &line[..line.find([':', '=', '{'])?],
    };
    let is_name = |c: char| c.is_alphanumeric() || "_-./@".contains(c);
    head.split(|c: char| !is_name(c)).rfind(|name| !name.is_empty())
}

/// Whether a line pins a Terraform module or a Helm chart, which has a version of its own beside that of the program in it.
pub fn pins_a_wrapper(path: &str, line: &str) -> bool {
    line.contains("ref=")
        || key(line) == Some("targetRevision")
        || path.ends_with(".tf") && key(line) == Some("version")
}

#[cfg(test)]
mod tests {
    use super::{Settings, key};
    use crate::files::name_words;

    fn owners(path: &str, text: &str, value: &str) -> Vec<String> {
        let settings = Settings::new(path, text.as_bytes());
        let (number, line) = settings.numbered().find(|(_, line)| line.contains(value)).unwrap();
        name_words(&format!("{} {}", key(line).unwrap(), settings.owners(number).join(" ")))
    }

    #[test]
    fn a_value_belongs_to_its_blocks_and_its_entry() {
        let yaml = "limits:\n  memory: 1Gi # cpu\nenv:\n- name: A\n  value: 2\n- value: 3\n  name: LOG_LEVEL\n";
        assert_eq!(owners("a.yaml", yaml, "1Gi"), name_words("memory limit"));
        assert!(owners("a.yaml", yaml, "3").starts_with(&name_words("value name log level")));
        let lock = "[[package]]\nname = \"left\"\nversion = \"1\"\n\n[[package]]\nname = \"right\"\nversion = \"2\"\n";
        assert_eq!(owners("a.toml", lock, "2"), name_words("version name right package"));
        assert_eq!(
            owners("a.json", "{\n  \"engines\": {\n    \"node\": \"22\"\n  }\n}\n", "22"),
            name_words("node engine")
        );
        assert_eq!(
            owners("a.ts", "namespace Client {\n  const maxRetries = 5\n}\n", "5"),
            name_words("max retry namespace client")
        );
    }
}
