//! The entries that one version of a change log adds to the sections of another.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::changelog::parse::{Changelog, Entry, Role, Section, Words};
use crate::model::Version;

/// The bytes that are kept of an unchanged end, enough to finish the last changed entry.
const MARGIN: usize = 2048;
/// More additions than this to one section are a rewrite of it.
const MOST_ADDED: usize = 200;
/// A section that loses more entries than this at once is being rewritten.
const MOST_REWORDED: usize = 40;

/// What a section gains.
pub struct Gain {
    /// The text of each entry.
    pub entries: Vec<String>,
    /// Whether it was a bare heading before.
    pub first: bool,
}

/// What each section with a version gains, less the entries that another release had.
pub fn additions(old: &[u8], new: &[u8]) -> Vec<(Version, Gain)> {
    let (old, new) = without_shared_end(without_links(old), without_links(new));
    let (old, new) = (Changelog::parse(old), Changelog::parse(new));
    let (before, after) = (by_version(&old), by_version(&new));
    let elsewhere = LazyCell::new(|| {
        let entries = before.values().flatten().flat_map(|section| &section.entries);
        entries.map(|entry| Words::of(old.words_at(entry.at))).collect::<FxHashSet<Words>>()
    });
    let gained = |(&version, sections): (&&Version, &Vec<&Section>)| {
        let (before, section) = (fullest(before.get(version)?)?, fullest(sections)?);
        let texts = added(&old, before, &new, section).into_iter().map(|entry: &Entry| new.words_at(entry.at));
        let texts: Vec<String> = texts.filter(|text| !elsewhere.contains(&Words::of(text))).map(Into::into).collect();
        (1..=MOST_ADDED)
            .contains(&texts.len())
            .then(|| (version.clone(), Gain { entries: texts, first: before.entries.is_empty() }))
    };
    after.iter().filter_map(gained).collect()
}

fn by_version(log: &Changelog) -> BTreeMap<&Version, Vec<&Section>> {
    let mut sections: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for section in &log.sections {
        section.heading.version.iter().for_each(|version| sections.entry(version).or_default().push(section));
    }
    sections
}

/// A heading may stand twice.
fn fullest<'a>(sections: &[&'a Section]) -> Option<&'a Section> {
    sections.iter().copied().max_by_key(|section| section.entries.len())
}

/// The text without the link definitions at its end, which change with every release.
fn without_links(mut text: &[u8]) -> &[u8] {
    while let Some(end) = memchr::memrchr(b'\n', text) {
        if !matches!(text[end + 1..], [] | [b'\r'] | [b'[' | b'<', ..]) {
            break;
        }
        text = &text[..end];
    }
    text
}

/// Both texts without most of the end that they share. A log grows at the top, so this is nearly all of it.
fn without_shared_end<'a>(old: &'a [u8], new: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    let blocks = old.rchunks_exact(256).zip(new.rchunks_exact(256)).take_while(|(a, b)| a == b).count();
    let shared = (256 * blocks).saturating_sub(MARGIN);
    (&old[..old.len() - shared], &new[..new.len() - shared])
}

/// The entries of `section` that `before` lacks and that are no rewording, splitting or moving of what it had.
fn added<'a>(old: &Changelog, before: &Section, new: &Changelog, section: &'a Section) -> Vec<&'a Entry> {
    let changes = |section: &Section| section.entries.iter().filter(|entry| entry.role == Role::Change).count();
    if changes(section) <= changes(before) {
        return Vec::new();
    }
    let (gone, mut fresh) = (only_in(old, before, new, section), only_in(new, section, old, before));
    let lost = gone.iter().filter(|(entry, _)| entry.role == Role::Change).count();
    if gone.len() > MOST_REWORDED || 2 * lost > changes(before).max(4) {
        return Vec::new();
    }
    fresh.retain(|(entry, words)| entry.role == Role::Change && !words.is_empty());
    // Whatever went is taken to live on in the entries most like it.
    for (entry, words) in &gone {
        let count = fresh.len();
        fresh.retain(|(_, other)| other.share_in(words) < 60);
        if fresh.len() == count && (entry.role == Role::Change || changes(before) == 0) {
            let likest = (0..count).max_by_key(|&at| words.share_in(&fresh[at].1));
            likest.map(|at| fresh.remove(at));
        }
    }
    fresh.into_iter().map(|(entry, _)| entry).collect()
}

fn only_in<'a>(log: &Changelog, section: &'a Section, other: &Changelog, theirs: &Section) -> Vec<(&'a Entry, Words)> {
    let known: FxHashSet<&str> = theirs.entries.iter().map(|entry| other.words_at(entry.at)).collect();
    let entries = section.entries.iter().filter(|entry| !known.contains(log.words_at(entry.at)));
    entries.map(|entry| (entry, Words::of(log.words_at(entry.at)))).collect()
}
