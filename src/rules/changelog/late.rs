//! Entries that a commit adds to the section of a release that was already tagged.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::added::{added, without_shared_end};
use super::origin::{Origin, Surroundings, is_about_log, is_behind};
use crate::changelog::{Changelog, Entry, Section, Series, Words, file};
use crate::model::wording::counted;
use crate::model::{Commit, Evidence, Finding, Id, Severity, Tag, Version};
use crate::rules::{Case, Report, Rule};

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

It leaves alone an entry that is reworded, split, restored or moved from another release, a section that is written
as a whole after its tag, and lists of contributors and known issues. A backfill is only a note: the entry cites or
repeats a commit of the release, or the commit changes only documents and its message names the version or calls
the entry missing.

Move the entry under `Unreleased`. If the release does hold the change, cite its commit or pull request in the entry.",
    check: Some(check),
};

/// More additions than this to one section are a rewrite of it.
const MOST_ADDED: usize = 200;

/// The entries that a commit adds to one released section, and that are all backfills or all not.
pub struct Late {
    pub version: Version,
    pub tag: Tag,
    pub backfill: bool,
    /// The text of each, and the commit that it speaks of where that shows.
    pub entries: Vec<(String, Option<Id>)>,
}

fn check(case: &Case<'_>, report: &mut Report) {
    let changes = case.evidence.changes().unwrap_or_default();
    for change in changes.iter().filter(|change| change.old.is_some() && file::is_changelog(&change.path)) {
        let content = change.new.filter(|new| new.is_file()).and_then(|new| case.evidence.content(&change.path, new));
        let found = content.and_then(|content| late_entries(case.evidence, case.commit, &change.path, &content));
        report.findings.extend(found.iter().flatten().map(|late| late.finding(&change.path)));
    }
}

impl Late {
    pub fn finding(&self, path: &str) -> Finding {
        let entries = match self.entries.len() {
            1 => "an entry".to_owned(),
            count => counted(count, "entrie"),
        };
        let (severity, verb) = if self.backfill { (Severity::Note, "backfills") } else { (Severity::Warning, "adds") };
        let place = if self.backfill { "in" } else { "to" };
        let message = format!("{verb} {entries} {place} {} in {path}, which is already released", self.version);
        let mut finding = Finding::new(RULE.id, severity, message);
        for (text, _) in self.entries.iter().take(5) {
            finding.evidence(format!("new entry: \"{}\"", super::quoted(text)));
        }
        let (tag, day) = (&self.tag.name, self.tag.date().date_naive());
        finding.paths([path]).evidence(format!("{tag} was tagged on {day}, before this commit"));
        if !self.backfill {
            finding.help("move it under Unreleased; if the release does hold the change, cite its commit in the entry");
        }
        finding
    }
}

/// What `commit` adds to released sections of the log at `path`, which it leaves with this `content`.
pub fn late_entries(evidence: &dyn Evidence, commit: &Commit, path: &str, content: &[u8]) -> Option<Vec<Late>> {
    let read = |id: Id| evidence.content(path, evidence.entry_in(id, path)?.filter(|entry| entry.is_file())?);
    let whole = LazyCell::new(|| Changelog::parse(content));
    let tags = LazyCell::new(|| {
        let tags = evidence.tags().unwrap_or_default().iter().filter_map(|tag| Some((tag, tag.version.as_ref()?)));
        let releases = Series::of(&whole, path, tags).into_iter().flat_map(|series| series.releases);
        releases.filter_map(|release| Some((release.version, release.tag?))).collect::<BTreeMap<_, _>>()
    });
    // A merge adds only what none of its parents that hold the tag had there.
    let mut grown: BTreeMap<Version, (&Tag, Vec<(Id, Vec<String>)>)> = BTreeMap::new();
    for &parent in &commit.parents {
        let Some(old) = read(parent) else { continue };
        for (version, entries) in additions(&old, content) {
            if let Some(&tag) = tags.get(&version).filter(|tag| is_behind(evidence, tag, parent)) {
                grown.entry(version).or_insert((tag, Vec::new())).1.push((parent, entries));
            }
        }
    }
    let mut found = Vec::new();
    let regenerated = grown.len() > 3;
    for (version, (tag, mut additions)) in grown {
        let unchanged = |&parent: &Id| additions.iter().all(|it| it.0 != parent) && is_behind(evidence, tag, parent);
        if commit.parents.iter().any(unchanged) {
            continue;
        }
        let (_, mut entries) = additions.pop()?;
        entries.retain(|entry| additions.iter().all(|(_, others)| others.contains(entry)));
        if let Some(tagged) = read(tag.commit).map(|content| Changelog::parse(&content)) {
            let near = tagged.sections.iter().filter(|it| it.heading.version.as_ref().is_none_or(|it| *it >= version));
            let known: Vec<Words> =
                near.flat_map(|it| &it.entries).map(|it| Words::of(tagged.words_at(it.at))).collect();
            entries.retain(|entry| {
                let words = Words::of(entry);
                !known.iter().any(|other| other.is_same(&words))
            });
        }
        if !entries.is_empty() {
            let earlier = tags.range::<Version, _>(..&version).rev().find(|(version, _)| !version.is_pre_release());
            let previous = earlier.filter(|(earlier, _)| earlier.prefix == version.prefix).map(|(_, &tag)| tag);
            found.extend(judge(evidence, commit, &version, (previous, tag), entries, regenerated));
        }
    }
    Some(found)
}

/// The texts of the entries that each section with a version gains, less those that another release had.
fn additions(old: &[u8], new: &[u8]) -> Vec<(Version, Vec<String>)> {
    let (old, new) = without_shared_end(old, new);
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
        (1..=MOST_ADDED).contains(&texts.len()).then(|| (version.clone(), texts))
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

/// Tells the backfills from the entries whose change the release lacks.
fn judge(
    evidence: &dyn Evidence,
    commit: &Commit,
    version: &Version,
    (previous, tag): (Option<&Tag>, &Tag),
    entries: Vec<String>,
    regenerated: bool,
) -> impl Iterator<Item = Late> {
    let is_document = |path: &str| file::is_changelog(path) || [".md", ".rst"].iter().any(|end| path.ends_with(end));
    let works = !evidence.changes().is_some_and(|changes| changes.iter().all(|it| is_document(&it.path)));
    let message = commit.message.to_lowercase();
    let cues = ["backfill", "back-fill", "missing", "missed", "forgot", "omitted", "retroactive", &version.bare];
    let announced = (!works || is_about_log(commit.subject())) && cues.iter().any(|cue| message.contains(cue));
    let around = Surroundings::new(evidence, (previous, tag), commit, works);
    let mut both = [false, true].map(|backfill| Late {
        version: version.clone(),
        tag: tag.clone(),
        backfill,
        entries: Vec::new(),
    });
    for text in entries {
        let (backfill, origin) = match around.origin(&text) {
            Origin::Released(id) => (true, id),
            Origin::Later(None) => (regenerated || announced, None),
            Origin::Later(id) => (false, id),
            Origin::Unknown => (regenerated || announced, None),
        };
        both[usize::from(backfill)].entries.push((text, origin));
    }
    both.into_iter().filter(|late| !late.entries.is_empty())
}
