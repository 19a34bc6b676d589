//! Which of the lines that name a version are the headings of releases.
//!
//! A log writes its headings alike, so the way in which it writes the most versions is taken to be its style, be that
//! `## 1.2.0` or `What's new in version 1.2`. No list of words is needed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::blocks::{Block, Kind};
use super::{Heading, date};

/// How a line is set off. The later ones are the likelier to be headings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Bullet,
    None,
    /// With its level.
    Heading(u8),
}

/// A line that may be the heading of a release.
struct Candidate {
    mark: Mark,
    heading: Heading,
}

/// The mark of a heading, and the words before its version.
type Style<'a> = (Mark, &'a str);

/// For each block, the release that it begins.
pub fn headings(text: &str, blocks: &[Block]) -> Vec<Option<Heading>> {
    let read = |marks: &dyn Fn(Mark) -> bool| -> Vec<Option<Candidate>> {
        blocks.iter().map(|block| Candidate::of(text, block, marks)).collect()
    };
    // Most of a log is bullets, so they are read only if nothing else gives it a style.
    let mut candidates = read(&|mark| mark != Mark::Bullet);
    if usual_style(&candidates).is_none() {
        candidates = read(&|_| true);
    }
    let usual = usual_style(&candidates);
    let heading = |it: &Option<Candidate>| it.as_ref().filter(|it| it.fits(usual)).map(|it| it.heading.clone());
    candidates.iter().map(heading).collect()
}

fn usual_style(candidates: &[Option<Candidate>]) -> Option<Style<'_>> {
    /// So many marked headings outweigh any number of plain lines.
    const ENOUGH: usize = 3;
    let mut styles: BTreeMap<Style<'_>, (BTreeSet<&str>, usize)> = BTreeMap::new();
    for Candidate { mark, heading } in candidates.iter().flatten() {
        let Some(version) = &heading.version else { continue };
        let (versions, dated) = styles.entry((*mark, &version.prefix)).or_default();
        *dated += usize::from(versions.insert(&version.bare) && heading.has_day());
    }
    let ranked = styles.into_iter().filter_map(|(style, (versions, dated))| {
        let marked = matches!(style.0, Mark::Heading(_));
        let rank = (marked && versions.len() >= ENOUGH, versions.len() + dated, marked, Reverse(style));
        (marked || versions.len() + dated > 1).then_some((rank, style))
    });
    ranked.max().map(|(_, style)| style)
}

impl Candidate {
    fn of(text: &str, block: &Block, wanted: &dyn Fn(Mark) -> bool) -> Option<Self> {
        let mark = match block.kind {
            Kind::Heading(level) => Mark::Heading(level),
            Kind::Paragraph { indent: 0 | 1 } => Mark::None,
            Kind::Item { indent: 0 } => Mark::Bullet,
            _ => return None,
        };
        let line = text[block.at.range()].lines().next().filter(|_| wanted(mark))?;
        // Nearly all of these lines are prose.
        if !matches!(mark, Mark::Heading(_)) && !line.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        Some(Self { mark, heading: Heading::parse(line)? })
    }

    fn fits(&self, usual: Option<Style<'_>>) -> bool {
        let Self { mark, heading } = self;
        let is_outer = match (*mark, usual) {
            (Mark::Heading(level), Some((Mark::Heading(usual), _))) => level <= usual,
            (Mark::Heading(_), usual) => usual.is_none() || heading.version.is_none(),
            _ => false,
        };
        let Some(version) = &heading.version else { return is_outer };
        // `v1.1.0...v1.2.0` under a heading only links to the comparison.
        if version.bare.contains("..") && !matches!(mark, Mark::Heading(_)) {
            return false;
        }
        let is_dated = heading.has_day();
        let has_usual_words = usual.is_some_and(|(_, words)| words == version.prefix);
        // A sentence, too, may begin with a version.
        let is_bare = !heading.has_title || is_dated;
        let is_usual = usual == Some((*mark, &version.prefix)) && (is_bare || !version.prefix.is_empty());
        let is_plain = (version.prefix.is_empty() || has_usual_words) && is_bare;
        let is_full = (version.numbers.len() > 2 || is_dated) && !date::is_day(&version.bare);
        is_outer || is_usual || is_plain && is_full && *mark != Mark::Bullet
    }
}
