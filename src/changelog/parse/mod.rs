//! A change log as sections and entries. The time is linear in the length of the text.

mod blocks;
mod breaking;
mod cite;
mod date;
pub mod file;
mod heading;
mod series;
mod style;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use blocks::{Block, Kind};
pub use cite::{Cite, Target, cited_by, cites};
pub use date::Date;
pub use heading::Heading;
pub use series::{Families, Release, Series};
pub use words::{Words, among, quoted};

use crate::model::{At, Commit};

/// A parsed change log.
pub struct Changelog {
    /// With LF line ends and no byte order mark. Spans index this text.
    pub text: String,
    /// The sections of releases and of what is unreleased, in the order of the file.
    pub sections: Vec<Section>,
    /// Where the address of each `[label]: address` stands, by its label in lower case.
    links: FxHashMap<String, Range<usize>>,
}

/// What the log says of one release.
pub struct Section {
    pub heading: Heading,
    /// The heading's line.
    pub at: At,
    /// Everything from the heading to the next section.
    pub span: Range<usize>,
    pub entries: Vec<Entry>,
    /// That of its heading; 0 for a plain line.
    pub level: u8,
}

/// An item of a list, without the items inside it, or a paragraph.
pub struct Entry {
    /// The text, without the bullet.
    pub at: At,
    pub role: Role,
    /// The nearest heading above it within its section, such as `### Fixed`.
    pub group: Option<At>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An item that announces a change.
    Change,
    /// An item that says more about the one that it is inside.
    Detail,
    Prose,
}

impl Changelog {
    /// Reads a file. Any bytes are a change log, though perhaps one with no sections.
    pub fn parse(content: &[u8]) -> Self {
        let text = Commit::decode(content, None);
        let mut outline = Outline { text: &text, ..Outline::default() };
        let blocks = blocks::scan(&text);
        let headings = style::headings(&text, &blocks);
        blocks.into_iter().zip(headings).for_each(|(block, heading)| outline.add(block, heading));
        let Outline { sections, links, .. } = outline;
        Self { text, sections, links }
    }

    /// The words of an entry or heading.
    pub fn words_at(&self, at: At) -> &str {
        &self.text[at.range()]
    }

    /// The commits, pull requests and issues that an entry cites.
    pub fn cites(&self, entry: &Entry) -> Vec<Cite<'_>> {
        cite::scan(self.words_at(entry.at), &|label| self.link(label))
    }

    /// The newer tag of the comparison that a section's heading links to.
    pub fn compared<'a>(&'a self, section: &'a Section) -> Option<&'a str> {
        let heading = self.words_at(section.at);
        let defined = || self.link(heading.split_once('[')?.1.split_once(']')?.0);
        let (_, range) = heading.split_once("/compare/").or_else(|| defined()?.split_once("/compare/"))?;
        let (_, to) = range.split([')', ' ', '"', '?', '>']).next()?.split_once("..")?;
        Some(to.trim_start_matches('.'))
    }

    /// Whether any section is that of a release.
    pub fn has_releases(&self) -> bool {
        self.sections.iter().any(|section| section.heading.version.is_some())
    }

    /// The bare versions that have no section, but stand somewhere as a word of their own, and so not in an address.
    pub fn versions_mentioned(&self) -> FxHashSet<&str> {
        let words = self.text.split(|c: char| c.is_whitespace() || "[]()".contains(c));
        let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).trim_start_matches(['v', 'V']));
        let named: FxHashSet<&str> = self.sections.iter().map(Section::name).collect();
        words.filter(|word| word.starts_with(|c: char| c.is_ascii_digit()) && !named.contains(word)).collect()
    }

    fn link(&self, label: &str) -> Option<&str> {
        self.links.get(&label.to_lowercase()).map(|address| &self.text[address.clone()])
    }
}

impl Section {
    /// The bare version, or `Unreleased`.
    pub fn name(&self) -> &str {
        self.heading.version.as_ref().map_or("Unreleased", |version| &version.bare)
    }
}

/// Gathers blocks into sections.
#[derive(Default)]
struct Outline<'a> {
    text: &'a str,
    sections: Vec<Section>,
    links: FxHashMap<String, Range<usize>>,
    /// Whether blocks still belong to the last section.
    open: bool,
    /// The least level of a heading that is still inside the last section.
    inner: u8,
    /// The items that the next one may be inside: the indent and the index of each.
    items: Vec<(usize, usize)>,
    group: Option<At>,
}

impl Outline<'_> {
    fn add(&mut self, Block { kind, at }: Block, release: Option<Heading>) {
        match (kind, release) {
            (Kind::Heading(level), Some(heading)) => self.begin(heading, level, at),
            (_, Some(heading)) => {
                let length = self.text[at.range()].lines().next().map_or(0, str::len);
                self.begin(heading, 0, At { span: (at.span.0, at.span.0 + length as u32), ..at });
            }
            (Kind::Heading(level), None) => self.other_heading(level, at),
            (Kind::Link { label }, None) => drop(self.links.insert(self.text[label].to_lowercase(), at.range())),
            (Kind::Item { indent }, None) => self.item(indent, at),
            (Kind::Paragraph { indent }, None) => self.paragraph(indent, at),
        }
    }

    fn other_heading(&mut self, level: u8, at: At) {
        self.items.clear();
        self.group = Some(at);
        // Generators put `### Features` on the level of the release itself.
        if self.sections.last().is_some_and(|last| last.entries.is_empty() && last.level == level) {
            self.inner = level;
        }
        self.open &= level >= self.inner;
    }

    fn begin(&mut self, heading: Heading, level: u8, at: At) {
        // `## 2.1` above `### 2.1.3` only names the series.
        self.sections.pop_if(|last| {
            (1..level).contains(&last.level) && last.heading.date.is_none() && last.heading.spans(&heading)
        });
        let start = self.text[..at.range().start].rfind('\n').map_or(0, |end| end + 1);
        if let Some(last) = self.sections.last_mut() {
            last.span.end = start;
        }
        self.sections.push(Section { heading, at, span: start..self.text.len(), entries: Vec::new(), level });
        (self.open, self.inner, self.group) = (true, level + 1, None);
        self.items.clear();
    }

    fn item(&mut self, indent: usize, at: At) {
        let Some(section) = self.sections.last_mut().filter(|_| self.open) else { return };
        while self.items.pop_if(|(outer, _)| *outer + 2 > indent).is_some() {}
        let parent = self.items.last().map(|&(_, index)| index);
        let role = match parent.map(|parent| &section.entries[parent]) {
            Some(outer) if outer.role != Role::Change || !is_label(&self.text[outer.at.range()]) => Role::Detail,
            _ => Role::Change,
        };
        self.items.push((indent, section.entries.len()));
        section.entries.push(Entry { at, role, group: self.group });
    }

    fn paragraph(&mut self, indent: usize, at: At) {
        let Some(section) = self.sections.last_mut().filter(|_| self.open) else { return };
        if indent == 0 {
            self.items.clear();
        }
        if section.entries.is_empty() {
            section.heading.continue_with(&self.text[at.range()]);
        }
        section.entries.push(Entry { at, role: Role::Prose, group: self.group });
    }
}

/// Whether an item only names the group of the items inside it, as `**parser:**` does.
fn is_label(item: &str) -> bool {
    item.len() < 40 && item.split_whitespace().count() <= 2 && item.trim_end_matches(['*', '_']).ends_with(':')
}
