//! The headings against the tags: which lack the other, and their dates. Releases with one cause make one finding.

use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDate};
use rustc_hash::FxHashSet;

use super::{DUPLICATE_SECTION, MISSING_SECTION, UNTAGGED_SECTION, WRONG_DATE};
use crate::changelog::evidence::{LogFinding, Scope};
use crate::changelog::parse::{Date, Release, Section};
use crate::model::wording::{counted, some_of};
use crate::model::{Finding, Severity, Tag, Version};

/// The days that a release pull request may wait.
const WEEK: i64 = 7;
/// Up to this many releases in a row without a section or a tag may be a slip. More are the project's way.
const FEW: usize = 3;
/// The most versions that a message lists.
const LISTED: usize = 12;

/// Why some releases lack a section or a tag.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// An oversight, in the run of releases that begins at this place.
    Slip(usize),
    NotBegun,
    Stopped,
    Habit,
    /// Something about the release itself.
    Excused(&'static str),
}

/// Sorts the releases that are not `paired` by cause. `versions` has them all, oldest first.
fn causes(
    versions: &[(&Version, bool)],
    excuse: impl Fn(usize) -> Option<&'static str>,
) -> BTreeMap<Cause, Vec<usize>> {
    let is_patch = |version: &Version| version.stem().len() > 2;
    let first = versions.iter().position(|&(_, paired)| paired);
    let last = versions.iter().rposition(|&(_, paired)| paired);
    let kept = first.zip(last).map_or(&[][..], |(first, last)| &versions[first..=last]);
    // Many logs list only the larger releases, so patch releases have a habit of their own.
    let is_habit = [false, true].map(|patches| {
        let alike = kept.iter().filter(|(version, _)| is_patch(version) == patches);
        let lacking = alike.clone().filter(|(_, paired)| !paired).count();
        lacking > 2 && 5 * lacking > alike.count()
    });
    let (mut causes, mut start) = (BTreeMap::<Cause, Vec<usize>>::new(), 0);
    for run in versions.chunk_by(|a, b| a.1 == b.1) {
        for (at, (version, _)) in (start..).zip(run).filter(|(_, (_, paired))| !paired) {
            let cause = match () {
                () if first.is_some_and(|first| at < first) => Cause::NotBegun,
                () if last.is_none_or(|last| at > last) && run.len() > kept.len().clamp(1, FEW) => Cause::Stopped,
                () if run.len() > FEW || is_habit[0] || is_habit[usize::from(is_patch(version))] => Cause::Habit,
                () => excuse(at).map_or(Cause::Slip(start), Cause::Excused),
            };
            causes.entry(cause).or_default().push(at);
        }
        start += run.len();
    }
    // Slips that keep happening have one cause too.
    let explained = causes.split_off(&Cause::NotBegun);
    if causes.len() > FEW {
        causes = BTreeMap::from([(Cause::Slip(0), causes.into_values().flatten().collect())]);
    }
    causes.into_iter().chain(explained).collect()
}

impl Cause {
    /// A finding on releases that lack `what`.
    fn finding(self, rule: &'static str, what: &str, message: String) -> Finding {
        let reason = match self {
            Self::Slip(_) => return Finding::new(rule, Severity::Warning, message),
            Self::NotBegun => format!("no earlier release has a {what} either"),
            Self::Stopped => format!("no later release has a {what} either"),
            Self::Habit => format!("many such releases here have no {what}"),
            Self::Excused(reason) => reason.to_owned(),
        };
        let mut finding = Finding::new(rule, Severity::Note, message);
        finding.evidence(reason);
        finding
    }
}

/// The `versions` of a finding, which has none if it is about one release.
fn several(versions: Vec<&str>) -> Vec<String> {
    if versions.len() > 1 { versions.into_iter().map(str::to_owned).collect() } else { Vec::new() }
}

fn is_year(version: &Version) -> bool {
    version.numbers[0] > 1900
}

fn day(section: &Section) -> Option<NaiveDate> {
    if let Some(Date::Day(day)) = section.heading.date { Some(day) } else { None }
}

pub fn missing(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    let (series, history) = (scope.series, scope.history);
    if series.borrowed {
        return;
    }
    // The lowest and highest version of each heading, by their numbers alone: `1.0.0.post1` needs no section.
    let mut covered = BTreeMap::new();
    for release in series.releases.iter().filter(|release| !release.version.is_pre_release()) {
        let ends =
            [release.version, release.section.heading.through.as_ref().unwrap_or(release.version)].map(Version::stem);
        covered.insert(ends[0].min(ends[1]), ends[0].max(ends[1]));
    }
    let has_section = |version: &Version| {
        covered.range::<&[u64], _>(..=version.stem()).next_back().is_some_and(|(_, end)| *end >= version.stem())
    };
    let years = series.releases.iter().any(|release| is_year(release.version));
    let reached = |tag: &Tag| history.index(tag.commit).is_some_and(|at| history.nodes[at].is_reached());
    // Before the history that was read, a tag still shows how the log is kept.
    let counts = |tag: &Tag| {
        reached(tag)
            || scope
                .focus
                .since
                .is_some_and(|since| tag.committed < since.committed && history.index(tag.commit).is_none())
    };
    let mut tags = series.tags.clone();
    tags.retain(|(_, version)| !version.is_pre_release() && version.numbers.len() > 1 && (years || !is_year(version)));
    tags.retain(|(tag, version)| has_section(version) || counts(tag));
    tags.dedup_by(|a, b| a.1.cmp_bare(b.1).is_eq());

    let versions: Vec<_> = tags.iter().map(|&(_, version)| (version, has_section(version))).collect();
    let mentioned = std::cell::LazyCell::new(|| scope.source.log.versions_mentioned());
    let excuse = |at: usize| {
        let (tag, version) = tags[at];
        let is_replaced = tags.get(at + 1).is_some_and(|(next, patch)| {
            patch.numbers[..2] == version.numbers[..2] && (next.committed - tag.committed).num_days() == 0
        });
        let is_mentioned = || mentioned.contains(&*version.bare).then_some("the log mentions the version elsewhere");
        is_replaced.then_some("a patch release replaced it within a day").or_else(is_mentioned)
    };
    for (cause, places) in causes(&versions, excuse) {
        let lacking = places.into_iter().map(|at| tags[at]);
        let lacking: Vec<_> = lacking.filter(|(tag, version)| scope.focus.wants(version) && reached(tag)).collect();
        let Some(&(tag, version)) = lacking.last() else { continue };
        let bare: Vec<&str> = lacking.iter().map(|(_, version)| &*version.bare).collect();
        let message = match bare.len() {
            1 => format!("{} is tagged, but has no section", tag.name),
            count => format!("{} have no section: {}", counted(count, "tagged release"), some_of(&bare, LISTED)),
        };
        let mut finding = cause.finding(MISSING_SECTION.id, "section", message);
        finding.evidence(format!("{} was tagged on {} at {}", tag.name, tag.date().date_naive(), tag.commit.short()));
        finding.help("add a section, even if it only points to another release");
        found.push(LogFinding {
            commit: Some(tag.commit),
            versions: several(bare),
            ..scope.about(&version.bare, finding)
        });
    }
}

pub fn untagged(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    let Some((_, last_tag)) = scope.series.tags.last() else { return };
    // `Python 3.12 support` expects no tag, since no heading with those words has one.
    let tagged_words: FxHashSet<&str> = scope.tagged.iter().map(|(release, _)| &*release.version.prefix).collect();
    let expects_tag = |Release { section, version, .. }: &Release<'_>| {
        (version.prefix.is_empty() || tagged_words.contains(&*version.prefix))
            && (is_year(last_tag) || !is_year(version))
            && !section.heading.unreleased
            && section.heading.through.is_none()
    };
    let mut releases = scope.series.releases.clone();
    releases.retain(|it| !it.version.is_pre_release() && (it.tag.is_some() || expects_tag(it)));
    releases.sort_by(|a, b| a.version.cmp_bare(b.version));
    releases.dedup_by(|a, b| a.version.cmp_bare(b.version).is_eq());

    let versions: Vec<_> = releases.iter().map(|release| (release.version, release.tag.is_some())).collect();
    let has_dates = 2 * releases.iter().filter(|it| it.section.heading.date.is_some()).count() > releases.len();
    let now = scope.history.head.and_then(|at| chrono::DateTime::from_timestamp(scope.history.nodes[at].time, 0));
    let excuse = |at: usize| {
        let Release { section, version, .. } = releases[at];
        let is_recent = day(section).zip(now).is_none_or(|(day, now)| (now.date_naive() - day).num_days() <= WEEK);
        let is_to_come = version.cmp_bare(last_tag).is_gt() && is_recent || has_dates && section.heading.date.is_none();
        is_to_come.then_some("the release may not have been made yet")
    };
    for (cause, places) in causes(&versions, excuse) {
        let lacking: Vec<_> =
            places.into_iter().map(|at| releases[at]).filter(|it| scope.focus.wants(it.version)).collect();
        let Some(newest) = lacking.last() else { continue };
        let bare: Vec<&str> = lacking.iter().map(|release| &*release.version.bare).collect();
        let message = match bare.len() {
            1 => format!("{} has a section, but no tag", newest.version),
            count => format!("{} have no tag: {}", counted(count, "section"), some_of(&bare, LISTED)),
        };
        let mut finding = cause.finding(UNTAGGED_SECTION.id, "tag", message);
        finding.help("tag the release, fetch its tag, or move the entries to the release that shipped them");
        found.push(LogFinding { versions: several(bare), ..scope.about_section(newest.section, finding) });
    }
}

pub fn duplicates(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    let (mut lines, mut repeated) = (BTreeMap::new(), Vec::new());
    for &Release { section, version, .. } in &scope.series.releases {
        // Only headings that are written alike: the others may be a guide to the release, or a part of it.
        let heading = &section.heading;
        if heading.unreleased || heading.through.is_some() || heading.has_title && heading.date.is_none() {
            continue;
        }
        let key = (&version.prefix, &version.bare, section.level, heading.date.is_some());
        let first = *lines.entry(key).or_insert(section.at.line);
        if first != section.at.line && scope.focus.wants(version) {
            repeated.push((section, first));
        }
    }
    report(scope, &repeated, found, "repeat a version", |&(section, first)| {
        let message = format!("{} already has a section, on line {first}", section.name());
        let mut finding = Finding::new(DUPLICATE_SECTION.id, Severity::Warning, message);
        finding.help("join the sections, or correct the version of one");
        finding
    });
}

pub fn dates(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    let (mut typos, mut others) = (Vec::new(), Vec::new());
    for &(release, tag) in scope.tagged.iter().filter(|(release, _)| scope.focus.wants(release.version)) {
        let (section, made) = (release.section, tag.date().date_naive());
        let is_near = |day: Option<NaiveDate>| day.is_some_and(|day| (day - made).num_days().abs() <= 2);
        match &section.heading.date {
            _ if section.heading.through.is_some() => {}
            Some(Date::Impossible(text)) => typos.push((section, (tag, format!("{text}, which is no day")))),
            Some(Date::Day(day)) if release.days_off() > Some(WEEK) => {
                let gap = counted((*day - made).num_days().unsigned_abs() as usize, "day");
                let problem = format!("{day}, {gap} {} its tag", if *day < made { "before" } else { "after" });
                if day.year().abs_diff(made.year()) == 1 && is_near(day.with_year(made.year())) {
                    &mut typos
                } else {
                    &mut others
                }
                .push((section, (tag, problem)));
            }
            _ => {}
        }
    }
    for (wrong, severity) in [(typos, Severity::Warning), (others, Severity::Note)] {
        report(scope, &wrong, found, "are dated far from their tags", |(section, (tag, problem))| {
            let mut finding = Finding::new(WRONG_DATE.id, severity, format!("{} is dated {problem}", section.name()));
            let (name, made) = (&tag.name, tag.date().date_naive());
            finding.evidence(match tag.tagged {
                Some(_) => format!("{name} was tagged on {made}"),
                None => format!("{name} is on a commit of {made}"),
            });
            finding.correction(made.to_string()).help("write the date of the tag");
            finding
        });
    }
}

/// A finding for each of a few sections. Many have one cause, and get one that says what they all do.
fn report<T>(
    scope: &Scope<'_>,
    sections: &[(&Section, T)],
    found: &mut Vec<LogFinding>,
    all_do: &str,
    finding: impl Fn(&(&Section, T)) -> Finding,
) {
    let Some(last) = sections.last().filter(|_| sections.len() > FEW) else {
        return found.extend(sections.iter().map(|it| scope.about_section(it.0, finding(it))));
    };
    let (mut finding, bare) = (finding(last), Vec::from_iter(sections.iter().map(|(section, _)| section.name())));
    let message = format!("{} {all_do}: {}", counted(bare.len(), "section"), some_of(&bare, LISTED));
    finding.evidence.insert(0, std::mem::replace(&mut finding.message, message).into());
    found.push(LogFinding { versions: several(bare), ..scope.about_section(last.0, finding) });
}
