//! Turns `Closes` and `Updates` in audited commits into comments and closed issues.
//!
//! There is no local state. What is left to do is worked out from the tracker each time: once for
//! the plan, and again just before each issue is written.

mod apply;
mod comment;
mod decide;
mod report;
pub mod table;
mod updates;

pub use apply::lock;
use decide::{decide, depends_on_reopening};
pub use report::{Action, Reason, Report, Status, Totals};
use updates::Update;

use crate::config::Config;
use crate::model::Audit;
use crate::tracker::history::BranchHistory;
use crate::tracker::locate::Access;
use crate::tracker::references::MessageReader;
use crate::tracker::{
    Branch, Comment, Error, FailureStreak, Issue, Lookup, Reopened, Result, Tracker, TrackerKind, Trackers,
};

/// The writes that a range of commits calls for.
pub struct Plan {
    pub report: Report,
    writes: Vec<TrackerWrites>,
}

/// The issues of one tracker that need a write.
struct TrackerWrites {
    kind: TrackerKind,
    tracker: Box<dyn Tracker>,
    issues: Vec<(Issue, Vec<Update>)>,
}

/// Gathers the audits that concern issues.
pub struct IssueCommits<'a> {
    trackers: &'a Trackers<'a>,
    config: &'a Config,
    messages: MessageReader,
    /// Newest first.
    audits: Vec<Audit>,
    /// How many commits were audited in all.
    total: usize,
}

impl<'a> IssueCommits<'a> {
    pub fn new(trackers: &'a Trackers<'a>, config: &'a Config) -> Self {
        Self {
            trackers,
            config,
            messages: trackers.message_reader(&config.issues.prefixes),
            audits: Vec::new(),
            total: 0,
        }
    }

    /// Takes the next audit of a walk.
    pub fn add(&mut self, mut audit: Audit) {
        self.total += 1;
        audit.facts.issues = self.messages.facts(&audit.commit.message).issues;
        if audit.facts.issues.iter().any(updates::matters) {
            self.audits.push(audit);
        }
    }
}

impl Plan {
    /// Reads the trackers, and writes nothing.
    /// A plan that is `to_apply` needs the means to write, and never rests on an export.
    pub fn make(mut commits: IssueCommits<'_>, branch: &Branch, to_apply: bool) -> anyhow::Result<Self> {
        let trackers = commits.trackers;
        commits.audits.reverse();
        let history = if commits.audits.is_empty() {
            BranchHistory::default()
        } else {
            branch.history(trackers.repo, &commits.messages)?
        };
        let (actions, mut issues) = updates::gather(&commits.audits, trackers, commits.config, branch, &history)?;
        let summary = Totals { commits: commits.total, ..Totals::default() };
        let mut report = Report { schema: 1, branch: branch.name.clone(), actions, summary, ..Report::default() };
        let mut writes = Vec::new();
        for kind in TrackerKind::ALL {
            let (targets, updates): (Vec<_>, Vec<_>) = issues.extract_if(.., |(target, _)| target.kind == kind).unzip();
            if targets.is_empty() {
                continue;
            }
            let keys: Vec<&str> = targets.iter().map(|target| target.key.as_str()).collect();
            let own: Vec<usize> = updates.iter().flatten().map(|update: &Update| update.action).collect();
            let planned =
                trackers.open(kind, if to_apply { Access::Write } else { Access::Read }, &keys).and_then(|opened| {
                    report.notices.extend(opened.stale);
                    let issues = plan_issues(&*opened.tracker, opened.lookups, updates, &mut report.actions)?;
                    Ok(TrackerWrites { kind, tracker: opened.tracker, issues })
                });
            match planned {
                Ok(planned) => writes.push(planned),
                Err(error) => report_unusable(&mut report, kind, &error, own),
            }
        }
        report.count();
        Ok(Self { report, writes })
    }

    /// The number of issues that [`Plan::apply`] will write to.
    pub fn issues(&self) -> usize {
        self.writes.iter().map(|writes| writes.issues.len()).sum()
    }
}

/// Plans each issue's actions, and keeps the issues that need a write.
fn plan_issues(
    tracker: &dyn Tracker,
    lookups: Vec<Lookup>,
    updates: Vec<Vec<Update>>,
    actions: &mut [Action],
) -> Result<Vec<(Issue, Vec<Update>)>> {
    let found = lookups
        .into_iter()
        .zip(updates)
        .filter_map(|(lookup, updates)| Some((found_issue(lookup, &updates, actions)?, updates)));
    let found: Vec<(Issue, Vec<Update>)> = found.collect();
    let commented: Vec<&Issue> =
        found.iter().map(|(issue, _)| issue).filter(|issue| issue.comment_count != Some(0)).collect();
    let mut in_bulk = match tracker.comments_in_bulk(&commented) {
        Err(error @ Error::Fatal(_)) => return Err(error),
        other => other.unwrap_or_default(),
    };
    let (mut pending, mut streak) = (Vec::new(), FailureStreak::default());
    for (issue, updates) in found {
        let known = in_bulk.remove(&issue.key).unwrap_or_default();
        match streak.watch(plan_issue(tracker, &issue, known, &updates)) {
            Ok(steps) => {
                steps
                    .iter()
                    .zip(&updates)
                    .for_each(|(step, update)| step.describe(update, &issue, &mut actions[update.action]));
                if steps.iter().any(|step| step.comment || step.close) {
                    pending.push((issue, updates));
                }
            }
            Err(error @ Error::Fatal(_)) => return Err(error),
            Err(error) => updates.iter().for_each(|update| actions[update.action].fail(error.to_string())),
        }
    }
    Ok(pending)
}

/// Decides an issue without the requests whose answers follow from the issue's count of comments and its last change.
fn plan_issue(
    tracker: &dyn Tracker,
    issue: &Issue,
    known: Vec<Comment>,
    updates: &[Update],
) -> Result<Vec<decide::Step>> {
    let comments = if issue.comment_count == Some(known.len() as u64) { known } else { tracker.comments(issue)? };
    let has_comments = !comments.is_empty();
    let comments = marked_comments(tracker, comments)?;
    let untouched_since =
        |update: &Update| !has_comments && issue.updated.is_some_and(|updated| updated < update.written);
    let mut affected = updates.iter().filter(|update| depends_on_reopening(issue, &comments, update));
    let ask = affected.any(|update| issue.marked_reopened || !untouched_since(update));
    Ok(decide(issue, &comments, if ask { tracker.reopened(issue)? } else { Reopened::Never }, updates))
}

/// The comments that have a marker, less those of outsiders, who may have copied one.
fn marked_comments(tracker: &dyn Tracker, comments: Vec<Comment>) -> Result<Vec<Comment>> {
    let mut kept = Vec::new();
    for comment in comments.into_iter().filter(|comment| comment::markers(comment).next().is_some()) {
        if !comment.author.as_deref().map_or(Ok(false), |author| tracker.is_outsider(author))? {
            kept.push(comment);
        }
    }
    Ok(kept)
}

/// The issue, if that is what the key names. Otherwise the actions say what it names.
fn found_issue(lookup: Lookup, updates: &[Update], actions: &mut [Action]) -> Option<Issue> {
    let (reason, why) = match lookup {
        Lookup::Found(issue) => return Some(issue),
        Lookup::PullRequest => (Reason::PullRequest, "a pull request".to_owned()),
        Lookup::Moved => (Reason::Moved, "the issue was moved to another repository".to_owned()),
        Lookup::Missing => (Reason::Missing, "the issue does not exist".to_owned()),
        Lookup::Unknown(why) => (Reason::Unknown, why),
        Lookup::Failed(why) => {
            updates.iter().for_each(|update| actions[update.action].fail(&why));
            return None;
        }
    };
    updates.iter().for_each(|update| actions[update.action].skip(reason, &why));
    None
}

/// Reports once that a tracker cannot be used, and fails what was still to be done there.
fn report_unusable(report: &mut Report, kind: TrackerKind, error: &Error, actions: impl IntoIterator<Item = usize>) {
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
