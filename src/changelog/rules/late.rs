//! Entries that a commit adds to the section of a release that was already tagged.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::added::{Gain, additions};
use crate::changelog::parse::{Changelog, Series, Words, cited_by, cites, file};
use crate::files::paths::{self, Class};
use crate::message::{Mentions, Sense};
use crate::model::{Change, Commit, Evidence, EvidenceLine, Finding, Id, Location, Severity, Tag, Version};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "changelog/late-entry",
    severity: Some(Severity::Warning),
    summary: "An entry is added to the section of a release that was already tagged.",
    doc: "\
Readers take the change to be in that release, and the release that really ships it does not mention it. It happens
when the newest section is mistaken for `Unreleased`, and when a branch that wrote under `Unreleased` is merged or
rebased after that heading became a version: git sees no conflict. The merge gets the finding then.

    ## [1.3.0] - 2026-03-04      <- v1.3.0 is an ancestor of the commit
    - Retry failed uploads       <- added together with the code that retries

It is a warning where the entry comes with its change: a merge brings it, or a commit that changes more than documents
and whose message says or cites what the entry does. Any other new entry may describe something that the release
does hold, and is a note. It leaves alone an entry that is reworded, split, restored or moved from another release, a
section that is written as a whole after its tag, and a log that is generated anew.

Move the entry under `Unreleased`.",
    check: Check::Change(check),
};

/// A commit that adds to more sections than this has run the generator again.
const MOST_SECTIONS: usize = 2;

/// How far the clock of a commit may lag behind that of its ancestor, in seconds.
const SKEW: i64 = 86_400;

/// The entries that a commit adds to one released section.
pub struct Late {
    pub version: Version,
    pub tag: Tag,
    /// A warning if the commit also makes the change that they announce, or else a note.
    pub severity: Severity,
    pub entries: Vec<String>,
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let changes = case.evidence.changes().unwrap_or_default();
    for change in changes.iter().filter(|change| change.old.is_some() && file::is_changelog(&change.path)) {
        let content = change.new.filter(|new| new.is_file()).and_then(|new| case.evidence.content(&change.path, new));
        let Some(content) = content else { continue };
        let log = LazyCell::new(|| Changelog::parse(&content));
        for late in late_entries(case.evidence, case.commit, &change.path, &content) {
            rulings.raise(late.finding(&change.path, &log));
        }
    }
}

/// `an entry` or `3 entries`.
pub fn some_entries(count: usize) -> String {
    if count == 1 { "an entry".to_owned() } else { format!("{count} entries") }
}

impl Late {
    fn finding(&self, path: &str, log: &Changelog) -> Finding {
        let entries = some_entries(self.entries.len());
        let message = format!("adds {entries} to {} in {path}, which is already released", self.version);
        let mut finding = Finding::new(RULE.id, self.severity, message);
        let sections = log.sections.iter().filter(|section| section.heading.version.as_ref() == Some(&self.version));
        let is_late = |at| self.entries.iter().any(|text| text == log.words_at(at));
        for entry in sections.flat_map(|section| &section.entries).filter(|entry| is_late(entry.at)).take(5) {
            finding.evidence(EvidenceLine::at(Location::new(path, entry.at.line), "is a new entry"));
        }
        let (tag, day) = (&self.tag.name, self.tag.date().date_naive());
        finding.paths([path]).evidence(format!("{tag} was tagged on {day}, before this commit"));
        finding.help("move it under Unreleased, unless the release does hold the change");
        finding
    }
}

/// What `commit` adds to released sections of the log at `path`, which it leaves with this `content`.
pub fn late_entries(evidence: &dyn Evidence, commit: &Commit, path: &str, content: &[u8]) -> Vec<Late> {
    let read = |id: Id| evidence.content(path, evidence.entry_in(id, path)?.filter(|entry| entry.is_file())?);
    let whole = LazyCell::new(|| Changelog::parse(content));
    let tags = LazyCell::new(|| {
        let tags = evidence.tags().unwrap_or_default().iter().filter_map(|tag| Some((tag, tag.version.as_ref()?)));
        let releases = Series::of(&whole, path, tags).into_iter().flat_map(|series| series.releases);
        let releases = releases.filter(|it| it.section.heading.through.is_none() && !it.section.heading.unreleased);
        releases.filter_map(|release| Some((release.version, release.tag?))).collect::<BTreeMap<_, _>>()
    });
    let before: Vec<_> = commit.parents.iter().filter_map(|&parent| Some((parent, read(parent)?))).collect();
    let sides = LazyCell::new(|| before.iter().map(|(_, old)| Changelog::parse(old)).collect::<Vec<_>>());
    let mut grown: BTreeMap<Version, Vec<(Id, Gain)>> = BTreeMap::new();
    for (parent, old) in &before {
        for (version, gain) in additions(old, content) {
            grown.entry(version).or_default().push((*parent, gain));
        }
    }
    let mut found = Vec::new();
    for (version, gains) in grown.iter().filter(|_| grown.len() <= MOST_SECTIONS) {
        // Pairing sections with tags takes the whole log, so first see whether any tag at all could be meant.
        let spells_it = |tag: &&Tag| tag.version.as_ref().is_some_and(|it| it.stem() == version.stem());
        let is_old = |tag: &Tag| commit.parents.iter().any(|&parent| is_behind(evidence, tag, parent));
        if !evidence.tags().unwrap_or_default().iter().filter(spells_it).any(is_old) {
            continue;
        }
        let Some(&tag) = tags.get(version) else { continue };
        // A merge adds only what none of its parents that hold the tag had there.
        let holders = commit.parents.iter().filter(|&&parent| is_behind(evidence, tag, parent));
        let gain = |parent: &Id| {
            gains.iter().find(|gain| gain.0 == *parent).map(|gain| gain.1.entries.clone()).unwrap_or_default()
        };
        let common = |one: Vec<String>, other: Vec<String>| one.into_iter().filter(|it| other.contains(it)).collect();
        let mut entries = holders.map(gain).reduce(common).unwrap_or_default();
        if let Some(tagged) = entries.first().and_then(|_| read(tag.commit)) {
            let known = known_at_tag(&Changelog::parse(&tagged), version);
            entries.retain(|entry| {
                let words = Words::of(entry);
                !known.iter().any(|other| other.is_same(&words))
            });
        }
        if commit.is_merge() && !entries.is_empty() {
            sides.iter().for_each(|side| drop_moved(&mut entries, side, version));
        }
        let severity = match () {
            () if entries.is_empty() => continue,
            () if brings_change(evidence, commit, version, &entries) => Severity::Warning,
            // The notes are written after the tag.
            () if gains.iter().all(|(_, gain)| gain.first) => continue,
            () => Severity::Note,
        };
        found.push(Late { version: version.clone(), tag: tag.clone(), severity, entries });
    }
    found
}

/// What one side of a merge had under another release is moved, not added.
fn drop_moved(entries: &mut Vec<String>, side: &Changelog, version: &Version) {
    let others = side.sections.iter().filter(|it| it.heading.version.as_ref().is_some_and(|it| it != version));
    let moved: FxHashSet<&str> = others.flat_map(|it| &it.entries).map(|entry| side.words_at(entry.at)).collect();
    entries.retain(|entry| !moved.contains(entry.as_str()));
}

/// The entries that a tag's own log has for its release, or had not yet given to any.
fn known_at_tag(log: &Changelog, version: &Version) -> Vec<Words> {
    let near = log.sections.iter().filter(|it| it.heading.version.as_ref().is_none_or(|it| it >= version));
    near.flat_map(|section| &section.entries).map(|entry| Words::of(log.words_at(entry.at))).collect()
}

/// Whether a commit makes the change that one of its new entries announces, which an earlier release then lacks.
fn brings_change(evidence: &dyn Evidence, commit: &Commit, version: &Version, entries: &[String]) -> bool {
    let is_work = |change: &Change| paths::class(&change.path) != Class::Document && !file::is_changelog(&change.path);
    let subject = Mentions::of_subject(commit);
    let (said, cited) = (Words::of_message(commit), cited_by(commit));
    let is_own = |entry: &String| {
        let shares_citation = cites(entry).iter().any(|cite| cited.iter().any(|other| other.target == cite.target));
        !entry.contains(&version.bare)
            && (commit.is_merge() || shares_citation || Words::of(entry).likeness(&said) >= 30)
    };
    // What a merge adds was written on a branch that did not have the tag yet.
    (commit.is_merge() || evidence.changes().is_some_and(|changes| changes.iter().any(is_work)))
        && !subject.speaks_of(Sense::LogName)
        && !subject.spells(&version.bare)
        && !subject.spells(&format!("v{}", version.bare))
        && entries.iter().any(is_own)
}

/// Whether the tag is on `tip` or on one of its ancestors.
fn is_behind(evidence: &dyn Evidence, tag: &Tag, tip: Id) -> bool {
    let (mut stack, mut seen) = (vec![tip], FxHashSet::default());
    while let Some(id) = stack.pop() {
        if id == tag.commit {
            return true;
        }
        let commit = seen.insert(id).then(|| evidence.commit(id)).flatten();
        let recent = commit.filter(|commit| commit.committer.time.timestamp() + SKEW >= tag.committed.timestamp());
        stack.extend(recent.iter().flat_map(|commit| commit.parents.iter().rev()));
    }
    false
}
