//! The headings against the tags: which lack the other, their dates and their order.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate};

use super::{DUPLICATE_SECTION, MISSING_SECTION, UNTAGGED_SECTION, WRONG_DATE, WRONG_ORDER};
use crate::changelog::{Date, Release};
use crate::model::wording::counted;
use crate::model::{Finding, Severity, Tag, Version};
use crate::releases::{LogFinding, Scope};

/// The days that time zones and a night's sleep explain.
const SAME_DAY: i64 = 2;
/// The days that a release pull request may wait.
const SAME_WEEK: i64 = 7;
/// More releases than this of one kind without a section or a tag are the project's way, not slips.
const FEW: usize = 3;

fn unless(excused: bool) -> Severity {
    if excused { Severity::Note } else { Severity::Warning }
}

fn is_patch(version: &Version) -> bool {
    version.numbers.get(2).is_some_and(|&patch| patch > 0)
}

fn day(release: &Release<'_>) -> Option<NaiveDate> {
    if let Some(Date::Day(day)) = release.section.heading.date { Some(day) } else { None }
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
    let depth = series.releases.iter().map(|release| release.version.numbers.len()).min().unwrap_or(0);
    let is_year = |version: &Version| version.numbers[0] > 1900;
    let years = series.releases.iter().any(|release| is_year(release.version));
    let mut lacking: Vec<(&Tag, &Version)> = series.tags.clone();
    lacking.retain(|(_, version)| {
        let stem = version.stem();
        let has_section = covered.range::<&[u64], _>(..=stem).next_back().is_some_and(|(_, end)| *end >= stem);
        !has_section && !version.is_pre_release() && version.numbers.len() >= depth && (years || !is_year(version))
    });
    lacking.dedup_by(|a, b| a.1.cmp_bare(b.1).is_eq());
    let oldest = series.releases.iter().map(|release| release.version).min_by(|a, b| a.cmp_bare(b));
    let is_early = |version: &Version| oldest.is_some_and(|oldest| version.cmp_bare(oldest).is_lt());

    let starts_late = lacking.iter().filter(|(_, version)| is_early(version)).count() > FEW;
    let skips_patches = lacking.iter().filter(|(_, version)| is_patch(version)).count() > FEW
        && !series.releases.iter().any(|release| is_patch(release.version));
    let reached = |tag: &Tag| history.index(tag.commit).is_some_and(|at| history.nodes[at].is_reached());
    for (tag, version) in lacking.into_iter().filter(|(tag, version)| scope.focus.wants(version) && reached(tag)) {
        let excuse = match () {
            () if starts_late && is_early(version) => Some("the log begins after it"),
            () if skips_patches && is_patch(version) => Some("the log lists no patch releases"),
            () => None,
        };
        let message = format!("{} is tagged, but has no section", tag.name);
        let mut finding = Finding::new(MISSING_SECTION.id, unless(excuse.is_some()), message);
        finding.evidence(format!("it was tagged on {} at {}", tag.date().date_naive(), tag.commit.short()));
        finding.evidence.extend(excuse.map(str::to_owned));
        finding.help("add a section, even if it only points to another release");
        found.push(LogFinding { commit: Some(tag.commit), ..scope.about(&version.bare, finding) });
    }
}

pub fn untagged(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    let (Some((_, first)), Some((_, last))) = (scope.series.tags.first(), scope.series.tags.last()) else { return };
    let releases = &scope.series.releases;
    // A product's name in a heading is the log's own only if tagged sections have it too.
    let names: Vec<&str> =
        scope.tagged.iter().take(1).chain(scope.tagged.last()).map(|it| &*it.0.version.prefix).collect();
    let expects_tag = |release: &&Release<'_>| {
        let (heading, version) = (&release.section.heading, release.version);
        let is_date = version.numbers[0] > 1900 && last.numbers[0] <= 1900;
        let is_ours = version.prefix.is_empty() || names.is_empty() || names.contains(&&*version.prefix);
        release.tag.is_none() && !heading.unreleased && heading.through.is_none() && !is_date && is_ours
    };
    let mut lacking: Vec<&Release<'_>> = releases.iter().filter(expects_tag).collect();
    lacking.sort_by(|a, b| a.version.cmp_bare(b.version));
    lacking.dedup_by(|a, b| a.version == b.version);
    let is_early = |release: &Release<'_>| release.version.cmp_bare(first).is_lt();
    let starts_late = lacking.iter().filter(|release| is_early(release)).count() > FEW;
    let skips_previews = lacking.iter().filter(|release| release.version.is_pre_release()).count() > FEW;
    let now = scope.history.head.and_then(|head| DateTime::from_timestamp(scope.history.nodes[head].time, 0));
    let newest = lacking.last().map(|release| release.version).filter(|version| version.cmp_bare(last).is_gt());
    for release in lacking.into_iter().filter(|release| scope.focus.wants(release.version)) {
        let recent = day(release).zip(now).is_none_or(|(day, now)| (now.date_naive() - day).num_days() <= SAME_WEEK);
        let excuse = match () {
            () if starts_late && is_early(release) => Some("the tags begin after it"),
            () if skips_previews && release.version.is_pre_release() => {
                Some("pre-releases are often left untagged here")
            }
            () if newest == Some(release.version) && recent => Some("it may be a release in preparation"),
            () => None,
        };
        let message = format!("{} has a section, but no tag", release.version);
        let mut finding = Finding::new(UNTAGGED_SECTION.id, unless(excuse.is_some()), message);
        finding.evidence.extend(excuse.map(str::to_owned));
        finding.help("tag the release, fetch its tag, or move the entries to the release that shipped them");
        found.push(scope.about_section(release.section, finding));
    }
}

pub fn duplicates(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    let mut lines = BTreeMap::new();
    for release in scope.series.releases.iter().filter(|release| !release.section.heading.unreleased) {
        let key = (release.version, &release.version.bare);
        let first = *lines.entry(key).or_insert(release.section.at.line);
        if first != release.section.at.line && scope.focus.wants(release.version) {
            let message = format!("{} already has a section, on line {first}", release.version);
            let mut finding = Finding::new(DUPLICATE_SECTION.id, Severity::Warning, message);
            finding.help("join the sections, or correct the version of one");
            found.push(scope.about_section(release.section, finding));
        }
    }
}

pub fn dates(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    for (release, tag) in scope.tagged.iter().filter(|(release, _)| scope.focus.wants(release.version)) {
        let (version, made) = (release.version, tag.date().date_naive());
        let (severity, message) = match (&release.section.heading.date, release.days_off()) {
            _ if release.section.heading.through.is_some() => continue,
            (Some(Date::Impossible(text)), _) => {
                (Severity::Warning, format!("{version} is dated {text}, which is no day"))
            }
            (Some(Date::Day(day)), Some(days)) if days > SAME_DAY => {
                let (gap, side) =
                    ((*day - made).num_days().unsigned_abs(), if *day < made { "before" } else { "after" });
                let gap = counted(gap as usize, "day");
                (unless(days <= SAME_WEEK), format!("{version} is dated {day}, {gap} {side} its tag"))
            }
            _ => continue,
        };
        let mut finding = Finding::new(WRONG_DATE.id, severity, message);
        finding.evidence(match tag.tagged {
            Some(_) => format!("{} was tagged on {made}", tag.name),
            None => format!("{} is on a commit of {made}", tag.name),
        });
        finding.correction(made.to_string()).help("write the date of the tag");
        found.push(scope.about_section(release.section, finding));
    }
}

pub fn order(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    let released = scope.series.releases.iter().filter(|it| it.tag.is_some() || !it.section.heading.unreleased);
    let released: Vec<&Release<'_>> = released.collect();
    let pairs = || released.windows(2).map(|pair| (pair[0], pair[1], pair[0].version.cmp_bare(pair[1].version)));
    let rising = pairs().filter(|pair| pair.2.is_lt()).count();
    let wrong = if 2 * rising > released.len() { Ordering::Greater } else { Ordering::Less };
    for (upper, lower, _) in pairs().filter(|pair| pair.2 == wrong && pair.0.version.prefix == pair.1.version.prefix) {
        let by_tag = upper.tag.zip(lower.tag).map(|(upper, lower)| upper.date().cmp(&lower.date()));
        let by_day = day(upper).zip(day(lower)).map(|(upper, lower)| upper.cmp(&lower));
        let same_line = upper.version.numbers.iter().take(2).eq(lower.version.numbers.iter().take(2));
        let excused = [by_tag, by_day].contains(&Some(wrong.reverse()))
            || !same_line && by_day.is_none_or(Ordering::is_eq) && by_tag.is_none()
            || !same_line
                && by_day == Some(Ordering::Equal)
                && is_patch(if wrong.is_lt() { upper } else { lower }.version)
            || !same_line && (upper.version.is_pre_release() || lower.version.is_pre_release());
        if !excused && (scope.focus.wants(upper.version) || scope.focus.wants(lower.version)) {
            let age = if wrong.is_lt() { "newer" } else { "older" };
            let message = format!("{} stands below {}, though it is {age}", lower.version, upper.version);
            let mut finding = Finding::new(WRONG_ORDER.id, Severity::Warning, message);
            finding.evidence(format!("{} is on line {}", upper.version, upper.section.at.line));
            finding.help("move the section, or correct its version");
            found.push(scope.about_section(lower.section, finding));
        }
    }
}
