//! Which commits to visit, in the terms of `git log`.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use chrono::{NaiveDate, NaiveTime};

use super::refs::{Ends, parse_id};
use super::{Landings, Repo, Walk};
use crate::model::{Commit, Id};

/// A selection of commits. The default is the whole history of HEAD.
#[derive(Clone, Debug, Default)]
pub struct Revs {
    /// Revisions and ranges, as `git log` takes them.
    pub specs: Vec<String>,
    /// Start from every branch, tag and remote branch too.
    pub all: bool,
    pub max_count: Option<usize>,
    /// Bounds on the committer date, in seconds since 1970, both inclusive.
    pub since: Option<i64>,
    pub until: Option<i64>,
    /// With these, the bounds are on the date at which a commit reached the branch. See [`Repo::by_landing`].
    pub landings: Option<Arc<Landings>>,
    pub first_parent: bool,
    pub no_merges: bool,
    /// Visit the named commits only.
    pub no_walk: bool,
    /// Visit only commits that change these paths.
    pub paths: Vec<String>,
}

/// Reads a date as git does. A bare day or month means its first second in UTC, or its last for `end_of_day`.
pub fn parse_date(text: &str, end_of_day: bool) -> Result<i64> {
    // After a year, git takes `/` and `.` for `-`.
    let mark = text.trim_start_matches(|c: char| c.is_ascii_digit()).split_at_checked(1);
    let dashed = match mark {
        Some((mark @ ("/" | "."), rest)) if text.len() - rest.len() == "2026/".len() => text.replacen(mark, "-", 2),
        _ => text.to_owned(),
    };
    let (typed, text) = (text, dashed.as_str());
    let month = || {
        let first = format!("{text}-01").parse::<NaiveDate>().ok().filter(|_| text.len() == "2026-04".len())?;
        if end_of_day { first.checked_add_months(chrono::Months::new(1))?.pred_opt() } else { Some(first) }
    };
    if let Some(day) = text.parse::<NaiveDate>().ok().or_else(month) {
        return Ok(day.and_time(NaiveTime::MIN).and_utc().timestamp() + if end_of_day { 86_399 } else { 0 });
    }
    let time = gix::date::parse(text, Some(gix::date::ZonedDateTime::now()));
    time.map(|time| time.seconds).map_err(|_| anyhow!("'{typed}' is no date; try 2026-04-30 or '2 weeks ago'"))
}

impl Repo {
    /// The commits that `revs` selects, newest first.
    pub fn walk(&self, revs: &Revs) -> Result<Walk<'_>> {
        let ((ends, mut notices), reader) = (self.ends_of(revs)?, self.reader());
        let mut revs = revs.clone();
        revs.no_walk &= ends.hidden.is_empty();
        let mut walk = if revs.paths.is_empty() || ends.tips.is_empty() {
            Walk::new(reader, &ends.tips, &ends.hidden, revs)
        } else {
            if self.is_shallow() {
                notices.push("this clone is shallow, so older commits may touch these paths too".to_owned());
            }
            Walk::over(reader, self.touching(&ends, &revs)?, revs)
        };
        (walk.tips, walk.notices) = (ends.tips, notices);
        Ok(walk)
    }

    /// Where a selection starts and what it leaves out, with remarks on how it was understood.
    pub(super) fn ends_of(&self, revs: &Revs) -> Result<(Ends, Vec<String>)> {
        let (local, reader) = (self.gix.to_thread_local(), self.reader());
        let mut ends = Ends::default();
        let mut notices = Vec::new();
        let head = ["HEAD".to_owned()];
        for spec in if revs.specs.is_empty() && !revs.all { &head[..] } else { &revs.specs } {
            let more = match first_push(spec) {
                Some(tip) => {
                    let (ends, notice) = self.new_on_branch(self.resolve(tip)?);
                    notices.push(notice);
                    ends
                }
                None => self.ends(&local, &reader, spec)?,
            };
            ends.tips.extend(more.tips);
            ends.hidden.extend(more.hidden);
        }
        if revs.all {
            ends.tips.extend(self.head());
            ends.tips.extend(self.refs("refs/")?.iter().filter_map(|r| reader.peel(r.target).ok()));
        }
        Ok((ends, notices))
    }

    /// The commits that `tips` reach and `hidden` do not, newest first.
    pub fn walk_between(&self, tips: &[Id], hidden: &[Id]) -> Walk<'_> {
        Walk::new(self.reader(), tips, hidden, Revs::default())
    }

    /// The commits that a merge brings in; none for any other commit.
    pub fn merged_by(&self, commit: &Commit) -> impl Iterator<Item = Id> {
        let walk = commit.is_merge().then(|| self.walk_between(&commit.parents[1..], &commit.parents[..1]));
        walk.into_iter().flatten().map(|commit| commit.id)
    }

    /// Path patterns and history simplification are git's.
    fn touching(&self, ends: &Ends, revs: &Revs) -> Result<Vec<Id>> {
        let mut args = vec!["rev-list".to_owned()];
        args.extend(revs.first_parent.then(|| "--first-parent".to_owned()));
        args.extend(revs.no_walk.then(|| "--no-walk".to_owned()));
        args.extend(ends.tips.iter().map(Id::to_string));
        args.extend(ends.hidden.iter().map(|id| format!("^{id}")));
        args.push("--".to_owned());
        args.extend(revs.paths.iter().cloned());
        let listing = self
            .git(args)
            .context("git cannot select the commits by path; if objects are missing or damaged, leave the path out")?;
        listing.lines().map(parse_id).collect()
    }

    /// What stands in for the earlier tip of a first push: the remote's default branch, unless that is `tip` itself.
    pub fn first_push_base(&self, tip: Id) -> Option<(&'static str, Id)> {
        let mut names = ["origin/HEAD", "origin/main", "origin/master"].into_iter();
        names.find_map(|name| Some((name, self.resolve(name).ok()?))).filter(|&(_, base)| base != tip)
    }

    /// Whether the default branch of `origin` has this commit.
    pub(super) fn has_landed(&self, commit: Id) -> bool {
        let history = || {
            let (mut history, tip) = (self.id_set(), self.first_push_base(Id::default()).map(|(_, tip)| tip));
            self.walk_between(tip.as_slice(), &[]).for_each(|commit| _ = history.insert(commit.id));
            history
        };
        !commit.is_pending() && self.landed.get_or_init(history).contains(commit)
    }

    /// With no earlier tip, the new commits are those that the remote's default branch lacks.
    fn new_on_branch(&self, tip: Id) -> (Ends, String) {
        let base = self.first_push_base(tip);
        let scope = base.map_or("the whole history".to_owned(), |(name, _)| format!("the commits that {name} lacks"));
        let ends = Ends { tips: vec![tip], hidden: base.map(|(_, id)| id).into_iter().collect() };
        (ends, format!("the range starts at the zero id, which means no earlier tip: auditing {scope}"))
    }
}

/// Whether this is what git and CI systems write for a ref that does not exist.
pub fn is_zero_id(text: &str) -> bool {
    text.len() >= 40 && text.bytes().all(|b| b == b'0')
}

/// The end of a range that starts at the zero id, as CI systems report a first push.
fn first_push(spec: &str) -> Option<&str> {
    let (start, end) = spec.split_once("..")?;
    let end = end.trim_start_matches('.');
    is_zero_id(start).then_some(if end.is_empty() { "HEAD" } else { end })
}
