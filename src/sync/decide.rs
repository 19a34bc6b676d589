//! What one issue still needs, given what the tracker holds now.

use chrono::TimeDelta;

use super::comment::Role;
use super::report::{Action, Reason, Status};
use super::updates::Update;
use crate::tracker::{Comment, Issue, Reopened};

/// How much later than a comment a tracker may date the change that the comment itself is.
const SLACK: TimeDelta = TimeDelta::seconds(2);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub comment: bool,
    pub close: bool,
    /// Why the commit gets nothing.
    pub skipped: Option<(Reason, &'static str)>,
}

impl Step {
    /// Puts the step into the report.
    pub fn describe(self, update: &Update, issue: &Issue, action: &mut Action) {
        action.title.clone_from(&issue.title);
        if let Some((reason, why)) = self.skipped {
            return action.skip(reason, why);
        }
        (action.comment, action.close) = (self.comment, self.close);
        (action.status, action.reason, action.why) = match update.role {
            _ if !self.comment && !self.close => (Status::Current, None, "up to date".to_owned()),
            _ if issue.locked => {
                (Status::Planned, Some(Reason::Locked), format!("{}; locked, so no comment", update.support))
            }
            Role::Part => (Status::Planned, Some(Reason::Partial), update.support.clone()),
            Role::Completes if issue.closed => {
                (Status::Planned, Some(Reason::AlreadyClosed), "the issue is closed already".to_owned())
            }
            Role::Completes if !self.close => (Status::Planned, None, "a later commit closes the issue".to_owned()),
            _ => (Status::Planned, None, update.support.clone()),
        };
    }
}

/// Whether the outcome of an update depends on whether the issue was reopened.
pub fn depends_on_reopening(issue: &Issue, comments: &[Comment], update: &Update) -> bool {
    let is_settled = || issue.closed && (issue.locked || comment_for(issue, comments, update).is_some());
    update.role == Role::Completes && !issue.is_younger_than(update.committed) && !is_settled()
}

/// A step for each update: every comment first, then the last commit that may close the issue closes it.
pub fn decide(issue: &Issue, comments: &[Comment], reopened: Reopened, updates: &[Update]) -> Vec<Step> {
    let step = |update: &Update| {
        let ours = comment_for(issue, comments, update);
        let skipped = if issue.is_younger_than(update.committed) {
            Some((Reason::Predates, "the commit is older than the issue"))
        } else {
            (depends_on_reopening(issue, comments, update) && is_reopened(issue, ours, reopened, update))
                .then_some((Reason::Reopened, "the issue was reopened after the commit"))
        };
        Step { comment: ours.is_none() && skipped.is_none(), close: false, skipped }
    };
    let mut steps: Vec<Step> = updates.iter().map(step).collect();
    if let Some((step, _)) =
        steps.iter_mut().zip(updates).rfind(|(step, update)| update.role == Role::Completes && step.skipped.is_none())
    {
        step.close = !issue.closed;
    }
    for step in steps.iter_mut().filter(|step| issue.locked && step.comment) {
        (step.comment, step.skipped) =
            (false, (!step.close).then_some((Reason::Locked, "the issue is locked against comments")));
    }
    steps
}

/// Whether someone reopened the issue after the commit, or after `ours`, the comment for it.
fn is_reopened(issue: &Issue, ours: Option<&Comment>, reopened: Reopened, update: &Update) -> bool {
    let commented = ours.and_then(|comment| comment.created);
    match reopened {
        Reopened::At(time) => time >= update.written || commented.is_some_and(|commented| time >= commented),
        _ if issue.closed => false,
        _ if issue.marked_reopened => true,
        Reopened::Never => false,
        // An issue that is open despite our comment was reopened, unless nothing has happened to it since.
        Reopened::Unknown => {
            commented.zip(issue.updated).is_some_and(|(commented, updated)| updated > commented + SLACK)
        }
    }
}

/// The comment for an update. That for an earlier landing of the fix will do only while the issue is closed.
pub fn comment_for<'a>(issue: &Issue, comments: &'a [Comment], update: &Update) -> Option<&'a Comment> {
    let counts = |landing| issue.closed || landing >= update.marker.landing;
    comments.iter().find(|comment| update.marker.landing_in(comment).is_some_and(counts))
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::model::{Commit, Id};
    use crate::sync::comment::Marker;
    use crate::tracker::history::Fingerprint;
    use crate::tracker::markup::Document;

    fn update(number: usize, role: Role, written: i64) -> Update {
        let commit = Id::new(&[number as u8; 20]);
        let fingerprint = Fingerprint::of(&Commit { message: number.to_string(), ..Commit::default() });
        let written = DateTime::from_timestamp(written, 0).unwrap();
        Update {
            action: number,
            marker: Marker { commit, fingerprint, landing: 1 },
            written,
            committed: written,
            role,
            comment: Document { lead: Vec::new(), list: Vec::new(), marker: format!("git-audit:{commit}") },
            support: String::new(),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..Default::default() })]

        /// Each round makes one write and forgets all else, as a run that is killed does.
        #[test]
        fn stopping_after_every_write_makes_the_writes_of_the_first_plan(
            updates in prop::collection::vec((prop::sample::select(&[Role::Completes, Role::Part, Role::Updates]), 0..9_i64), 1..6),
            closed: bool,
            locked: bool,
            reopened in prop::option::of(0..9_i64),
        ) {
            let updates: Vec<Update> = updates.into_iter().enumerate().map(|(n, (role, time))| update(n, role, time)).collect();
            let reopened = reopened.map_or(Reopened::Never, |time| Reopened::At(DateTime::from_timestamp(time, 0).unwrap()));
            let (mut issue, mut comments) = (Issue { closed, locked, ..Issue::default() }, Vec::new());
            let plan = decide(&issue, &comments, reopened, &updates);
            for _ in 0..10 {
                let steps = decide(&issue, &comments, reopened, &updates);
                if let Some(next) = steps.iter().position(|step| step.comment) {
                    comments.push(Comment { text: updates[next].comment.markdown(), created: DateTime::from_timestamp(100, 0), ..Comment::default() });
                } else if steps.iter().any(|step| step.close) {
                    prop_assert!(!std::mem::replace(&mut issue.closed, true));
                }
            }
            prop_assert_eq!(comments.len(), plan.iter().filter(|step| step.comment).count());
            let stands = |update: &Update| update.role == Role::Completes && !matches!(reopened, Reopened::At(time) if time >= update.written);
            prop_assert_eq!(issue.closed, closed || updates.iter().any(stands));
        }
    }
}
