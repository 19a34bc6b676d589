//! Turns `Closes` and `Updates` in audited commits into comments and closed issues.
//!
//! There is no local state. What is left to do is worked out from the tracker each time: once for
//! the plan, and again just before each issue is written.

mod apply;
mod comment;
mod decide;
mod report;
pub mod table;
mod wish;

use std::collections::HashMap;

pub use apply::take_turn;
use decide::{at_stake, decide};
pub use report::{Action, Reason, Report, Status, Totals};
use wish::Wish;

use crate::config::Config;
use crate::model::Audit;
use crate::tracker::dialect::Dialect;
use crate::tracker::history::History;
use crate::tracker::locate::Access;
use crate::tracker::{Branch, Comment, Error, Failing, Issue, Kind, Lookup, Reopened, Result, Tracker, Trackers};

/// The writes that a range of commits calls for.
pub struct Plan {
    pub report: Report,
    work: Vec<Work>,
}

/// The issues of one tracker that need a write.
struct Work {
    kind: Kind,
    tracker: Box<dyn Tracker>,
    issues: Vec<(Issue, Vec<Wish>)>,
}

/// Gathers the audits that concern issues.
pub struct Audited<'a> {
    trackers: &'a Trackers<'a>,
    config: &'a Config,
    dialect: Dialect,
    /// Newest first.
    audits: Vec<Audit>,
    /// How many commits were audited in all.
    commits: usize,
}

impl<'a> Audited<'a> {
    pub fn new(trackers: &'a Trackers<'a>, config: &'a Config) -> Self {
        Self { trackers, config, dialect: trackers.dialect(&config.issues.prefixes), audits: Vec::new(), commits: 0 }
    }

    /// Takes the next audit of a walk.
    pub fn add(&mut self, mut audit: Audit) {
        self.commits += 1;
        audit.facts.issues = self.dialect.facts(&audit.commit.message).issues;
        if audit.facts.issues.iter().any(wish::matters) {
            self.audits.push(audit);
        }
    }
}

impl Plan {
    /// Reads the trackers, and writes nothing.
    /// A plan that is `to_apply` needs the means to write, and never rests on an export.
    pub fn make(mut audited: Audited<'_>, branch: &Branch, to_apply: bool) -> anyhow::Result<Self> {
        let trackers = audited.trackers;
        audited.audits.reverse();
        let history = if audited.audits.is_empty() {
            History::default()
        } else {
            branch.history(trackers.repo, &audited.dialect)?
        };
        let (actions, mut issues) = wish::gather(&audited.audits, trackers, audited.config, &branch.name, &history);
        let summary = Totals { commits: audited.commits, ..Totals::default() };
        let mut report = Report {
            schema: 1,
            applied: false,
            branch: branch.name.clone(),
            actions,
            summary,
            errors: Vec::new(),
            notices: Vec::new(),
        };
        let mut work = Vec::new();
        for kind in Kind::ALL {
            let (targets, wishes): (Vec<_>, Vec<_>) = issues.extract_if(.., |(target, _)| target.kind == kind).unzip();
            if targets.is_empty() {
                continue;
            }
            let keys: Vec<&str> = targets.iter().map(|target| target.key.as_str()).collect();
            let own: Vec<usize> = wishes.iter().flatten().map(|wish: &Wish| wish.action).collect();
            let surveyed =
                trackers.open(kind, if to_apply { Access::Write } else { Access::Read }, &keys).and_then(|opened| {
                    report.notices.extend(opened.stale);
                    let issues = survey(&*opened.tracker, opened.lookups, wishes, &mut report.actions)?;
                    Ok(Work { kind, tracker: opened.tracker, issues })
                });
            match surveyed {
                Ok(surveyed) => work.push(surveyed),
                Err(error) => give_up(&mut report, kind, &error, own),
            }
        }
        report.count();
        Ok(Self { report, work })
    }

    /// The number of issues that [`Plan::apply`] will write to.
    pub fn issues(&self) -> usize {
        self.work.iter().map(|work| work.issues.len()).sum()
    }
}

/// Plans each issue's actions, and keeps the issues that need a write.
fn survey(
    tracker: &dyn Tracker,
    lookups: Vec<Lookup>,
    wishes: Vec<Vec<Wish>>,
    actions: &mut [Action],
) -> Result<Vec<(Issue, Vec<Wish>)>> {
    let found = lookups
        .into_iter()
        .zip(wishes)
        .filter_map(|(lookup, wishes)| Some((issue_of(lookup, &wishes, actions)?, wishes)));
    let found: Vec<(Issue, Vec<Wish>)> = found.collect();
    let commented: Vec<&Issue> =
        found.iter().map(|(issue, _)| issue).filter(|issue| issue.comment_count != Some(0)).collect();
    let mut in_bulk = match tracker.comments_in_bulk(&commented) {
        Err(error @ Error::Fatal(_)) => return Err(error),
        other => other.unwrap_or_else(|_| HashMap::new()),
    };
    let (mut pending, mut failing) = (Vec::new(), Failing::default());
    for (issue, wishes) in found {
        let known = in_bulk.remove(&issue.key).unwrap_or_default();
        match failing.watch(steps_by_shortcuts(tracker, &issue, known, &wishes)) {
            Ok(steps) => {
                steps
                    .iter()
                    .zip(&wishes)
                    .for_each(|(step, wish)| step.describe(wish, &issue, &mut actions[wish.action]));
                if steps.iter().any(|step| step.comment || step.close) {
                    pending.push((issue, wishes));
                }
            }
            Err(error @ Error::Fatal(_)) => return Err(error),
            Err(error) => wishes.iter().for_each(|wish| actions[wish.action].fail(error.to_string())),
        }
    }
    Ok(pending)
}

/// Spares the requests whose answers follow from the issue's count of comments and its last change.
fn steps_by_shortcuts(
    tracker: &dyn Tracker,
    issue: &Issue,
    known: Vec<Comment>,
    wishes: &[Wish],
) -> Result<Vec<decide::Step>> {
    let comments = if issue.comment_count == Some(known.len() as u64) { known } else { tracker.comments(issue)? };
    let has_comments = !comments.is_empty();
    let comments = marked(tracker, comments)?;
    let untouched_since = |wish: &Wish| !has_comments && issue.updated.is_some_and(|updated| updated < wish.written);
    let ask = at_stake(issue, &comments, wishes).any(|wish| issue.marked_reopened || !untouched_since(wish));
    Ok(decide(issue, &comments, if ask { tracker.reopened(issue)? } else { Reopened::Never }, wishes))
}

/// The comments that have a marker, less those of strangers, who may have copied one.
fn marked(tracker: &dyn Tracker, comments: Vec<Comment>) -> Result<Vec<Comment>> {
    let mut kept = Vec::new();
    for comment in comments.into_iter().filter(|comment| comment::markers(comment).next().is_some()) {
        if !comment.author.as_deref().map_or(Ok(false), |author| tracker.is_stranger(author))? {
            kept.push(comment);
        }
    }
    Ok(kept)
}

/// The issue, if that is what the key names. Otherwise the actions say what it names.
fn issue_of(lookup: Lookup, wishes: &[Wish], actions: &mut [Action]) -> Option<Issue> {
    let (reason, why) = match lookup {
        Lookup::Found(issue) => return Some(issue),
        Lookup::PullRequest => (Reason::PullRequest, "a pull request".to_owned()),
        Lookup::Moved => (Reason::Moved, "the issue was moved to another repository".to_owned()),
        Lookup::Missing => (Reason::Missing, "the issue does not exist".to_owned()),
        Lookup::Unknown(why) => (Reason::Unknown, why),
        Lookup::Failed(why) => {
            wishes.iter().for_each(|wish| actions[wish.action].fail(&why));
            return None;
        }
    };
    wishes.iter().for_each(|wish| actions[wish.action].skip(reason, &why));
    None
}

/// Reports once that a tracker cannot be used, and fails what was still to be done there.
fn give_up(report: &mut Report, kind: Kind, error: &Error, actions: impl IntoIterator<Item = usize>) {
    report.errors.push(format!("{kind}: {error}"));
    for index in actions {
        let action = &mut report.actions[index];
        if action.status == Status::Planned {
            (action.comment, action.close) = (action.comment && report.applied, action.close && report.applied);
            action.fail(format!("{kind} cannot be used"));
            action.reason = Some(Reason::Unusable);
        }
    }
}
