//! Pairs the sections of a log with tags. In a monorepo that means finding the log's own prefix first.

use std::collections::BTreeMap;

use super::{Changelog, Date, Section, file};
use crate::model::path::file_name;
use crate::model::{Tag, Version};

/// A tag with the version that it spells.
type Versioned<'a> = (&'a Tag, &'a Version);

/// The tags of a repository by their prefix, oldest version first.
#[derive(Default)]
pub struct Families<'a> {
    tags: BTreeMap<&'a str, Vec<Versioned<'a>>>,
    /// The prefixes by their letters and digits, and by those of their last part.
    by_whole: BTreeMap<String, Vec<&'a str>>,
    by_name: BTreeMap<String, Vec<&'a str>>,
}

impl<'a> Families<'a> {
    pub fn of(tags: impl Iterator<Item = Versioned<'a>>) -> Self {
        let mut all = Self::default();
        tags.for_each(|tag| all.tags.entry(&tag.1.prefix).or_default().push(tag));
        for (&prefix, family) in &mut all.tags {
            family.sort_by(|a, b| a.1.cmp(b.1));
            all.by_whole.entry(squeezed(prefix)).or_default().push(prefix);
            all.by_name.entry(squeezed(file_name(prefix))).or_default().push(prefix);
        }
        all
    }
}

/// The sections and the tags of one package.
pub struct Series<'a> {
    /// The prefix of the package's tags; `None` if no tags can be told to be its own.
    pub prefix: Option<&'a str>,
    /// In the order of the file.
    pub releases: Vec<Release<'a>>,
    /// Oldest version first. Those from before or after a change of prefix are among them.
    pub tags: Vec<Versioned<'a>>,
    /// Whether the tags are those of the whole project, so that the package need not have a section for each.
    pub borrowed: bool,
}

/// The section of a release, and its tag.
#[derive(Clone, Copy)]
pub struct Release<'a> {
    pub section: &'a Section,
    pub version: &'a Version,
    pub tag: Option<&'a Tag>,
}

impl<'a> Release<'a> {
    /// The days between the section's date and the nearest day on which the tag or its commit was made.
    pub fn days_off(&self) -> Option<i64> {
        let (Some(Date::Day(day)), Some(tag)) = (&self.section.heading.date, self.tag) else { return None };
        let (one, other) = (tag.committed.date_naive(), tag.date().date_naive());
        Some((*day - (*day).clamp(one.min(other), one.max(other))).num_days().abs())
    }

    fn with(self, tags: &[Versioned<'a>]) -> Self {
        Self { tag: find(tags, self.version), ..self }
    }
}

/// The tag of a version among sorted ones. The same spelling wins, and build metadata may differ.
fn find<'a>(tags: &[Versioned<'a>], version: &Version) -> Option<&'a Tag> {
    let at = tags.partition_point(|(_, other)| other.cmp_bare(version).is_lt());
    let near = || tags[at..].iter().take(4).chain(tags[..at].last());
    let spelled = near().find(|(_, other)| other.bare == version.bare);
    let equal = || near().find(|(_, other)| other.cmp_bare(version).is_eq());
    let built = || near().find(|(_, other)| other.bare.split('+').next() == version.bare.split('+').next());
    spelled.or_else(equal).or_else(built).map(|(tag, _)| *tag)
}

/// Letters and digits, so that `my_crate` is `my-crate`.
fn squeezed(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl<'a> Series<'a> {
    /// Whether a tag is among its own.
    pub fn has(&self, tag: &Tag) -> bool {
        self.tags.iter().any(|(own, _)| own.name == tag.name)
    }

    /// The series of the log at `path`: one, unless its headings name several packages.
    pub fn of(log: &'a Changelog, path: &str, tags: impl Iterator<Item = Versioned<'a>>) -> Vec<Self> {
        Self::among(log, path, &Families::of(tags))
    }

    /// The same, among tags that are sorted once for many logs.
    pub fn among(log: &'a Changelog, path: &str, all: &Families<'a>) -> Vec<Self> {
        let families = &all.tags;
        let mut groups: BTreeMap<Option<&str>, Vec<Release<'_>>> = BTreeMap::new();
        for section in &log.sections {
            let Some(version) = &section.heading.version else { continue };
            let named = Some(&*version.prefix).filter(|name| !name.is_empty()).and_then(|name| {
                families
                    .get_key_value(name)
                    .map(|(prefix, _)| prefix)
                    .or_else(|| all.by_name.get(&squeezed(name))?.last())
                    .copied()
            });
            let release = Release { section, version, tag: None };
            groups.entry(named).or_default().push(release);
        }
        if groups.is_empty() {
            groups.insert(None, Vec::new());
        }
        let (package, several) = (file::package(path), groups.len() > 1);
        let series = groups.into_iter().map(|(named, releases)| {
            let prefix = named.or_else(|| own_prefix(log, package, &releases, all));
            let mut tags = prefix.map(|prefix| families[prefix].clone()).unwrap_or_default();
            if !several {
                // The tags with no prefix come first, and are the only others that a package can have had.
                let others = families.iter().take(if package.is_empty() { usize::MAX } else { 1 });
                let others =
                    others.filter(|(other, _)| Some(**other) != prefix && (package.is_empty() || other.is_empty()));
                others.for_each(|(_, family)| adopt(&mut tags, family, &releases));
            }
            let releases = releases.into_iter().map(|release| release.with(&tags)).collect();
            Self { prefix, releases, tags, borrowed: prefix == Some("") && !package.is_empty() }
        });
        series.collect()
    }
}

/// The prefix that the links of the headings name, or else the folder, or else the one whose tags fit the sections.
fn own_prefix<'a>(log: &Changelog, package: &str, releases: &[Release<'a>], all: &Families<'a>) -> Option<&'a str> {
    let families = &all.tags;
    let linked = releases.iter().take(5).find_map(|release| {
        let tag = Version::parse(&log.compared(release.section)?.replace("%40", "@").replace("%2F", "/"))?;
        let (&prefix, family) = families.get_key_value(&*tag.prefix)?;
        find(family, release.version).filter(|_| tag.cmp_bare(release.version).is_eq()).map(|_| prefix)
    });
    let title = squeezed(log.text.lines().next().unwrap_or_default());
    let (whole, folder) = (squeezed(package), squeezed(file_name(package)));
    let fit = |(&prefix, family): (&&'a str, &Vec<Versioned<'a>>)| {
        let paired = releases.iter().map(|release| release.with(family)).filter(|release| release.tag.is_some());
        let (matched, belied) = paired.fold((0, 0), |(matched, belied), release| {
            (matched + 1, belied + usize::from(release.days_off() > Some(7)))
        });
        let name = squeezed(prefix);
        let standing = match (package.is_empty(), prefix.is_empty()) {
            (false, false) if name == whole || name == title => 4,
            (false, false) if squeezed(file_name(prefix)) == folder => 3,
            (false, false) if matched > 0 && prefix.rsplit(['-', '_']).next() == Some(&folder) => 2,
            (true, true) if 2 * matched >= releases.len() => 2,
            (true, true) if matched > 0 || releases.len() < 3 => 1,
            (true, false) if matched > 0 && 2 * (matched - belied) >= releases.len().min(family.len().max(3)) => 1,
            // Any two packages have a 0.1.0 and a 0.2.0, so the numbers alone must agree nearly throughout.
            (false, true) if matched > 0 && 4 * (matched - belied) >= 3 * releases.len().min(family.len().max(20)) => 1,
            (false, false) if matched >= 3 && 5 * (matched - belied) >= 4 * releases.len().max(family.len()) => 1,
            _ => return None,
        };
        Some(((standing, matched - belied, std::cmp::Reverse(family.len())), prefix))
    };
    // A prefix that spells the package's name beats any that merely fits, so most logs try only those.
    let spelled =
        [all.by_whole.get(&whole), all.by_whole.get(&title), all.by_name.get(&folder)].into_iter().flatten().flatten();
    let spelled = spelled
        .filter(|prefix| !package.is_empty() && !prefix.is_empty())
        .filter_map(|prefix| families.get_key_value(prefix));
    let best = || spelled.filter_map(fit).max().or_else(|| families.iter().filter_map(fit).max());
    linked.or_else(|| best().map(|(_, prefix)| prefix))
}

/// Adds the tags that the package had under another prefix, where its sections bear them out.
fn adopt<'a>(tags: &mut Vec<Versioned<'a>>, family: &[Versioned<'a>], releases: &[Release<'a>]) {
    let (Some(&first), Some(&last)) = (tags.first(), tags.last()) else { return };
    let beyond = |(tag, version): &&Versioned<'_>| {
        version.cmp_bare(first.1).is_lt() && tag.committed <= first.0.committed
            || version.cmp_bare(last.1).is_gt() && tag.committed >= last.0.committed
    };
    let paired = releases.iter().map(|release| release.with(family)).filter(|release| release.tag.is_some());
    let (dated, undated): (Vec<_>, Vec<_>) = paired.map(|release| release.days_off()).partition(Option::is_some);
    let agreeing = dated.iter().filter(|days| **days <= Some(7)).count();
    let stable = family.iter().filter(|(_, version)| !version.is_pre_release()).count().max(1);
    // A prefix that was in use all the while is that of another package, but tags with none may be anybody's.
    let in_turn =
        5 * family.iter().filter(beyond).count() >= 4 * family.len() && 2 * (agreeing + undated.len()) >= stable;
    let alongside = family.iter().all(|(_, version)| version.prefix.is_empty()) && 5 * agreeing >= 4 * stable;
    if in_turn || alongside {
        let more: Vec<_> = family.iter().filter(|(_, version)| find(tags, version).is_none()).collect();
        tags.extend(more);
        tags.sort_by(|a, b| a.1.cmp_bare(b.1));
    }
}
