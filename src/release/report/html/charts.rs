//! The numbers behind the two charts: verdicts over time, and changes by stack or folder.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::{DateTime, Datelike, NaiveDate};

use crate::model::wording::counted;
use crate::output::terminal::plain;
use crate::release::{Grade, Record};

const MOST_COLUMNS: i64 = 62;
const MOST_AREAS: usize = 7;
const DAY: i64 = 86_400;

/// Some commits, counted by their grade.
#[derive(Clone, Default)]
pub struct Bar {
    pub label: String,
    counts: [usize; Grade::ALL.len()],
    /// The count that fills the chart.
    scale: usize,
}

impl Bar {
    pub fn total(&self) -> usize {
        self.counts.iter().sum()
    }

    pub fn percent(&self) -> String {
        format!("{:.1}", 100.0 * self.total() as f64 / self.scale.max(1) as f64)
    }

    /// The grades that occur, the worst first.
    pub fn segments(&self) -> Vec<(Grade, usize)> {
        Grade::ALL.into_iter().zip(self.counts).filter(|&(_, count)| count > 0).collect()
    }

    pub fn description(&self) -> String {
        let parts = self.segments().into_iter().map(|(grade, n)| format!("\n{}: {n}", super::names(&grade).1));
        format!("{}: {}{}", self.label, counted(self.total(), "commit"), parts.collect::<String>())
    }
}

/// A length of time that the columns can have. All begin in UTC, and weeks on Monday.
#[derive(Clone, Copy)]
enum Unit {
    Hour,
    Day,
    Week,
    Months(i64),
}

impl Unit {
    /// The number of the unit that holds a commit.
    fn count(self, record: &Record) -> i64 {
        let time = record.time.to_utc();
        match self {
            Self::Hour => time.timestamp().div_euclid(3600),
            Self::Day => time.timestamp().div_euclid(DAY),
            Self::Week => (time.timestamp() + 3 * DAY).div_euclid(7 * DAY),
            Self::Months(months) => (12 * i64::from(time.year()) + i64::from(time.month0())).div_euclid(months),
        }
    }

    fn label(self, count: i64) -> Option<String> {
        let at = |seconds, format| Some(DateTime::from_timestamp(seconds, 0)?.format(format).to_string());
        match self {
            Self::Hour => at(count * 3600, "%-d %b %H:00"),
            Self::Day => at(count * DAY, "%-d %b"),
            Self::Week => at((7 * count - 3) * DAY, "%-d %b %Y"),
            Self::Months(months) => {
                let (year, month) = ((count * months).div_euclid(12), (count * months).rem_euclid(12));
                let first = NaiveDate::from_ymd_opt(year.try_into().ok()?, month as u32 + 1, 1)?;
                Some(first.format(if months < 12 { "%b %Y" } else { "%Y" }).to_string())
            }
        }
    }
}

pub struct Timeline {
    unit: Unit,
    first: i64,
    pub columns: Vec<Bar>,
    /// The count at the top of the chart.
    pub scale: usize,
    pub all: Bar,
}

impl Timeline {
    /// Takes the shortest unit that needs no more than [`MOST_COLUMNS`].
    pub fn of(records: &[Record]) -> Self {
        let time = |record: &&Record| record.time;
        let last = records.iter().max_by_key(time);
        let ends = records.iter().filter(|record| record.is_dated()).min_by_key(time).or(last).zip(last);
        let span = |unit: Unit| ends.map_or(0..0, |(first, last)| unit.count(first)..unit.count(last) + 1);
        let years = (0..8).map(|power| Unit::Months(12 * 5i64.pow(power)));
        let mut units = [Unit::Hour, Unit::Day, Unit::Week, Unit::Months(1), Unit::Months(3)].into_iter().chain(years);
        let unit =
            units.find(|&unit| span(unit).end - span(unit).start <= MOST_COLUMNS).unwrap_or(Unit::Months(1 << 30));
        let column = |count| Bar { label: unit.label(count).unwrap_or_default(), ..Bar::default() };
        let columns = span(unit).map(column).collect();
        let mut timeline = Self { unit, first: span(unit).start, columns, scale: 0, all: Bar::default() };
        for record in records {
            let (column, grade) = (timeline.column(record), record.grade() as usize);
            timeline.columns[column].counts[grade] += 1;
            timeline.all.counts[grade] += 1;
        }
        // A round number whose half is whole.
        let tallest = timeline.columns.iter().map(Bar::total).max().unwrap_or(0).max(1);
        timeline.scale = tallest.next_multiple_of(2 * 10usize.pow(tallest.div_ceil(3).ilog10()));
        timeline.columns.iter_mut().for_each(|column| column.scale = timeline.scale);
        timeline
    }

    /// A commit with no real date counts in the first column.
    pub fn column(&self, record: &Record) -> usize {
        usize::try_from(self.unit.count(record) - self.first).unwrap_or(0)
    }

    pub fn unit(&self) -> String {
        match self.unit {
            Unit::Hour => "hour, UTC".to_owned(),
            Unit::Day => "day".to_owned(),
            Unit::Week => "week".to_owned(),
            Unit::Months(1) => "month".to_owned(),
            Unit::Months(3) => "quarter".to_owned(),
            Unit::Months(12) => "year".to_owned(),
            Unit::Months(months) => format!("{} years", months / 12),
        }
    }

    /// The labels under the chart, each with the number of columns that it spans.
    pub fn axis(&self) -> Vec<(&str, usize)> {
        let step = self.columns.len().div_ceil(4).max(1);
        self.columns.chunks(step).map(|columns| (columns[0].label.as_str(), columns.len())).collect()
    }
}

/// The areas that the most commits change.
pub fn areas(records: &[Record]) -> Vec<Bar> {
    let mut areas: BTreeMap<&str, Bar> = BTreeMap::new();
    for record in records {
        let grade = record.grade() as usize;
        record.areas.iter().for_each(|area| areas.entry(area).or_default().counts[grade] += 1);
    }
    let mut areas: Vec<(&str, Bar)> = areas.into_iter().collect();
    areas.sort_by_key(|(_, bar)| Reverse(bar.total()));
    let scale = areas.first().map_or(0, |(_, bar)| bar.total());
    areas.into_iter().take(MOST_AREAS).map(|(area, bar)| Bar { label: plain(area).into(), scale, ..bar }).collect()
}
