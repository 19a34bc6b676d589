//! What a report calls the commits that it covers.

use chrono::{DateTime, Datelike, Months, NaiveTime, TimeDelta, Utc};

use super::line::enumeration;
use crate::model::wording::counted;
use crate::release::{Release, Scope, ScopeKind};

pub(super) fn utc(seconds: Option<i64>) -> Option<DateTime<Utc>> {
    DateTime::from_timestamp(seconds?, 0)
}

/// A bound as `--since` or `--until` takes it: a bare day where that means the same.
pub(super) fn bound(time: DateTime<Utc>, is_end: bool) -> String {
    let whole_day = time.timestamp().rem_euclid(86_400) == if is_end { 86_399 } else { 0 };
    time.format(if whole_day { "%Y-%m-%d" } else { "%Y-%m-%d %H:%M:%S +0000" }).to_string()
}

fn period(scope: &Scope) -> Option<String> {
    let is_month = |since: DateTime<Utc>, until| {
        let end = since.checked_add_months(Months::new(1)).map(|next| next - TimeDelta::seconds(1));
        since.day() == 1 && since.time() == NaiveTime::MIN && end == Some(until)
    };
    Some(match (utc(scope.revs.since), utc(scope.revs.until)) {
        (Some(since), Some(until)) if is_month(since, until) => since.format("%B %Y").to_string(),
        (Some(since), Some(until)) => format!("{} to {}", bound(since, false), bound(until, true)),
        (Some(since), None) => format!("Since {}", bound(since, false)),
        (None, until) => format!("Until {}", bound(until?, true)),
    })
}

pub(super) fn title(scope: &Scope) -> String {
    let name = match scope.kind {
        ScopeKind::Release => scope.to.clone(),
        ScopeKind::Range => format!("{}..{}", scope.from().unwrap_or_default(), scope.to),
        ScopeKind::Unreleased => "Unreleased changes".to_owned(),
        ScopeKind::History => "The whole history".to_owned(),
        ScopeKind::Period => return period(scope).unwrap_or_default(),
    };
    period(scope).map_or(name.clone(), |period| format!("{name} ({period})"))
}

pub(super) fn extent(release: &Release) -> String {
    let (scope, commits) = (&release.scope, &release.commits);
    let mut words = format!("{} in {}", counted(release.changes().count(), "change"), counted(commits.len(), "commit"));
    let bases: Vec<String> = scope.bases.iter().take(4).map(|(name, _)| name.clone()).collect();
    match scope.kind {
        ScopeKind::Release if bases.is_empty() => words += ", the first release",
        ScopeKind::Release | ScopeKind::Unreleased => words += &format!(" since {}", enumeration(&bases)),
        _ => {}
    }
    if !scope.revs.paths.is_empty() {
        words += &format!(" under {}", enumeration(&scope.revs.paths));
    }
    // A commit made with no clock is dated 1970.
    let days = commits.iter().map(|record| record.landed.to_utc().date_naive()).filter(|day| day.year() > 1970);
    if let Some((first, last)) = days.clone().min().zip(days.max()) {
        let start = first.format(if first.year() == last.year() { "%-d %B" } else { "%-d %B %Y" });
        let end = last.format("%-d %B %Y");
        let when = if first == last { end.to_string() } else { format!("{start} to {end}") };
        words += &format!(" · {} · landed {when}", counted(release.authors.people.len(), "author"));
    }
    words
}
