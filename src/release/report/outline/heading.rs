//! The top of a report, with the verdict in a sentence.

use std::collections::BTreeSet;

use chrono::{DateTime, Datelike, Months, NaiveTime, TimeDelta, Utc};

use super::ledger::LISTS;
use super::line::{SUBJECT, TEXT, enumeration, safe};
use crate::ledger::{self, Event};
use crate::model::Severity;
use crate::model::wording::{counted, grouped};
use crate::release::{Fate, Grade, Kind, Release, Scope};

pub struct Heading {
    pub title: String,
    /// What the report covers.
    pub extent: String,
    pub grade: Grade,
    pub verdict: String,
    /// The rest of the verdict.
    pub remark: String,
    pub figures: Vec<Figure>,
}

/// A number that an auditor looks for, and the part that explains it.
pub struct Figure {
    pub value: String,
    pub label: String,
    pub part: &'static str,
}

pub(super) fn utc(seconds: Option<i64>) -> Option<DateTime<Utc>> {
    DateTime::from_timestamp(seconds?, 0)
}

/// A bound as `--since` or `--until` takes it: a bare day where that means the same.
pub(super) fn bound(time: DateTime<Utc>, is_end: bool) -> String {
    let whole_day = time.timestamp().rem_euclid(86_400) == if is_end { 86_399 } else { 0 };
    time.format(if whole_day { "%Y-%m-%d" } else { "%Y-%m-%d %H:%M:%S +0000" }).to_string()
}

fn period(scope: &Scope) -> Option<String> {
    let ends_month = |since: DateTime<Utc>, until| {
        since.checked_add_months(Months::new(1)).map(|next| next - TimeDelta::seconds(1)) == Some(until)
    };
    Some(match (utc(scope.revs.since), utc(scope.revs.until)) {
        (Some(since), Some(until))
            if since.day() == 1 && since.time() == NaiveTime::MIN && ends_month(since, until) =>
        {
            since.format("%B %Y").to_string()
        }
        (Some(since), Some(until)) => format!("{} to {}", bound(since, false), bound(until, true)),
        (Some(since), None) => format!("Since {}", bound(since, false)),
        (None, until) => format!("Until {}", bound(until?, true)),
    })
}

fn title(scope: &Scope) -> String {
    let name = match scope.kind {
        Kind::Release => scope.to.clone(),
        Kind::Range => format!("{}..{}", scope.from().unwrap_or_default(), scope.to),
        Kind::Unreleased => "Unreleased changes".to_owned(),
        Kind::History => "The whole history".to_owned(),
        Kind::Period => return period(scope).unwrap_or_default(),
    };
    period(scope).map_or(name.clone(), |period| format!("{name} ({period})"))
}

fn extent(release: &Release) -> String {
    let scope = &release.scope;
    let mut words = counted(release.commits.len(), "commit");
    let bases: Vec<String> = scope.bases.iter().take(4).map(|(name, _)| name.clone()).collect();
    match scope.kind {
        Kind::Release if bases.is_empty() => words += " in the first release",
        Kind::Release | Kind::Unreleased => words += &format!(" since {}", enumeration(&bases)),
        _ => {}
    }
    if !scope.revs.paths.is_empty() {
        words += &format!(" under {}", enumeration(&scope.revs.paths));
    }
    let days: BTreeSet<_> =
        release.commits.iter().filter(|r| r.is_dated()).map(|r| r.time.to_utc().date_naive()).collect();
    if let Some((first, last)) = days.first().zip(days.last()) {
        let start = first.format(if first.year() == last.year() { "%-d %B" } else { "%-d %B %Y" });
        let end = last.format("%-d %B %Y");
        let when = if first == last { end.to_string() } else { format!("{start} to {end}") };
        words += &format!(" · {} · {when}", counted(release.authors.people.len(), "author"));
    }
    words
}

fn remark(release: &Release, has_findings: bool) -> String {
    let mut sentences = match concerns(release)[..] {
        _ if release.commits.is_empty() => vec!["The range is empty.".to_owned()],
        ref concerns @ [_, ..] if has_findings => vec![format!("Besides: {}.", enumeration(concerns))],
        _ => Vec::new(),
    };
    let was = |n: usize, noun, what| {
        (n > 0).then(|| format!("{} {} {what}.", counted(n, noun), if n == 1 { "was" } else { "were" }))
    };
    sentences.extend(was(release.findings(Fate::Fixed).len(), "finding", "fixed by a later commit"));
    sentences.extend(was(release.findings(Fate::Waived).len(), "finding", "waived"));
    sentences.extend(was(release.summary.unchecked + release.unchecked().count(), "item", "left unchecked"));
    sentences.join(" ")
}

/// What is no fault, but keeps a release from needing no attention.
fn concerns(release: &Release) -> Vec<String> {
    let unreviewed = release.commits.iter().filter(|record| record.change().approval.review.is_missing()).count();
    let counts = [
        (release.count_events(|event| event.kind == ledger::Kind::Destroy), "destroy", "destroys"),
        (release.count_events(|event| event.kind == ledger::Kind::Removed && event.is_loss()), "removal", "removals"),
        (
            release.count_events(|event| event.kind == ledger::Kind::OutOfBand),
            "change out of band",
            "changes out of band",
        ),
        (release.count_events(Event::is_open), "open apply", "open applies"),
        (unreviewed, "unreviewed commit", "unreviewed commits"),
    ];
    let worded = |(n, one, many)| format!("{} {}", grouped(n), if n == 1 { one } else { many });
    counts.into_iter().filter(|count| count.0 > 0).map(worded).collect()
}

fn figures(release: &Release) -> Vec<Figure> {
    let of_ledger = LISTS.iter().filter_map(|list| {
        let (one, many) = list.figure?;
        Some((release.count_events(|event| event.kind == list.kind), one, many, list.id))
    });
    let others = [
        (release.issues.closed.len(), "issue closed", "issues closed", "closed"),
        (release.notes.breaking(), "breaking change", "breaking changes", "notes"),
    ];
    let figure = |(n, one, many, part): (usize, &str, &str, _)| Figure {
        value: grouped(n),
        label: if n == 1 { one } else { many }.to_owned(),
        part,
    };
    let mut figures: Vec<Figure> = of_ledger.chain(others).filter(|count| count.0 > 0).map(figure).collect();
    if let with_agent @ 1.. = release.authors.commits_with_agent {
        let value = share(with_agent, release.commits.len());
        figures.push(Figure { value, label: "with a coding agent".to_owned(), part: "authors" });
    }
    figures
}

/// A percentage that is 0 or 100 only when it is exactly that.
pub fn share(part: usize, whole: usize) -> String {
    match (200 * part + whole) / (2 * whole).max(1) {
        0 if part > 0 => "<1%".to_owned(),
        100 if part < whole => ">99%".to_owned(),
        percent => format!("{percent}%"),
    }
}

impl Heading {
    pub(super) fn of(release: &Release) -> Self {
        let open = release.findings(Fate::Open);
        let errors = open.iter().filter(|(_, finding)| finding.severity == Severity::Error).count();
        let counts = [(errors, "error"), (open.len() - errors, "warning")];
        let counts: Vec<String> = counts.iter().filter(|(n, _)| *n > 0).map(|&(n, noun)| counted(n, noun)).collect();
        let need = format!("{} {} attention", enumeration(&counts), if open.len() == 1 { "needs" } else { "need" });
        let (grade, verdict) = match (release.summary.failure().is_some(), open.len()) {
            (true, 0) => (Grade::Error, "The audit is incomplete".to_owned()),
            (true, _) => (Grade::Error, format!("The audit is incomplete, and {need}")),
            (false, 0) if release.commits.is_empty() => (Grade::Quiet, "No commits to audit".to_owned()),
            (false, 0) => match concerns(release)[..] {
                [] => (Grade::Confirmed, "Nothing needs attention".to_owned()),
                ref concerns => (Grade::Warning, format!("No open finding, but {}", enumeration(concerns))),
            },
            (false, _) => (if errors > 0 { Grade::Error } else { Grade::Warning }, need),
        };
        let (title, extent) = (safe(&title(&release.scope), SUBJECT), safe(&extent(release), TEXT));
        Self { title, extent, grade, verdict, remark: remark(release, !open.is_empty()), figures: figures(release) }
    }
}
