//! What one issue still needs, given what the tracker holds now.

use chrono::TimeDelta;

use super::comment::Role;
use super::report::{Action, Reason, Status};
use super::wish::Wish;
use crate::tracker::{Comment, Issue, Reopened};

/// How much later than a comment a tracker may date the change that the comment itself is.
const SLACK: TimeDelta = TimeDelta::seconds(2);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub comment: bool,
    pub close: bool,
    /// Why the commit gets nothing.
    pub barred: Option<Bar>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bar {
    Reopened,
    Predates,
    /// A comment is all that is left to write, and the issue takes none.
    Locked,
}

impl Step {
    /// Words the step as a plan.
    pub fn describe(self, wish: &Wish, issue: &Issue, action: &mut Action) {
        action.title.clone_from(&issue.title);
        match self.barred {
            Some(Bar::Reopened) => return action.skip(Reason::Reopened, "the issue was reopened after the commit"),
            Some(Bar::Predates) => return action.skip(Reason::Predates, "the commit is older than the issue"),
            Some(Bar::Locked) => return action.skip(Reason::Locked, "the issue is locked against comments"),
            None => {}
        }
        (action.comment, action.close) = (self.comment, self.close);
        (action.status, action.reason, action.why) = match wish.role {
            _ if !self.comment && !self.close => (Status::Current, None, "up to date".to_owned()),
            _ if issue.locked => {
                (Status::Planned, Some(Reason::Locked), format!("{}; locked, so no comment", wish.support))
            }
            Role::Part => (Status::Planned, Some(Reason::Partial), wish.support.clone()),
            Role::Completes if issue.closed => {
                (Status::Planned, Some(Reason::AlreadyClosed), "the issue is closed already".to_owned())
            }
            Role::Completes if !self.close => (Status::Planned, None, "a later commit closes the issue".to_owned()),
            _ => (Status::Planned, None, wish.support.clone()),
        };
    }
}

/// The wishes to close whose outcome depends on whether the issue was reopened.
pub fn at_stake<'a>(issue: &'a Issue, comments: &'a [Comment], wishes: &'a [Wish]) -> impl Iterator<Item = &'a Wish> {
    wishes.iter().filter(|wish| is_at_stake(issue, comments, wish))
}

fn is_at_stake(issue: &Issue, comments: &[Comment], wish: &Wish) -> bool {
    let is_settled = || issue.closed && (issue.locked || ours(issue, comments, wish).is_some());
    wish.role == Role::Completes && !issue.is_younger_than(wish.committed) && !is_settled()
}

/// A step for each wish. The last commit that may close the issue does, after every comment.
pub fn decide(issue: &Issue, comments: &[Comment], reopened: Reopened, wishes: &[Wish]) -> Vec<Step> {
    let step = |wish: &Wish| {
        let ours = ours(issue, comments, wish);
        let barred = if issue.is_younger_than(wish.committed) {
            Some(Bar::Predates)
        } else {
            (is_at_stake(issue, comments, wish) && is_reopened(issue, ours, reopened, wish)).then_some(Bar::Reopened)
        };
        Step { comment: ours.is_none() && barred.is_none(), close: false, barred }
    };
    let mut steps: Vec<Step> = wishes.iter().map(step).collect();
    if let Some((step, _)) =
        steps.iter_mut().zip(wishes).rfind(|(step, wish)| wish.role == Role::Completes && step.barred.is_none())
    {
        step.close = !issue.closed;
    }
    for step in steps.iter_mut().filter(|step| issue.locked && step.comment) {
        (step.comment, step.barred) = (false, (!step.close).then_some(Bar::Locked));
    }
    steps
}

/// Whether someone reopened the issue after the commit, or after `ours`, the comment for it.
fn is_reopened(issue: &Issue, ours: Option<&Comment>, reopened: Reopened, wish: &Wish) -> bool {
    let commented = ours.and_then(|comment| comment.created);
    match reopened {
        Reopened::At(time) => time >= wish.written || commented.is_some_and(|commented| time >= commented),
        _ if issue.closed => false,
        _ if issue.marked_reopened => true,
        Reopened::Never => false,
        // An issue that is open despite our comment was reopened, unless nothing has happened to it since.
        Reopened::Unknown => {
            commented.zip(issue.updated).is_some_and(|(commented, updated)| updated > commented + SLACK)
        }
    }
}

/// The comment for a wish. That for an earlier landing of the fix will do only while the issue is closed.
pub fn ours<'a>(issue: &Issue, comments: &'a [Comment], wish: &Wish) -> Option<&'a Comment> {
    let counts = |landing| issue.closed || landing >= wish.marker.landing;
    comments.iter().find(|comment| wish.marker.landing_in(comment).is_some_and(counts))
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

    fn wish(number: usize, role: Role, written: i64) -> Wish {
        let commit = Id::new(&[number as u8; 20]);
        let fingerprint = Fingerprint::of(&Commit { message: number.to_string(), ..Commit::default() });
        let written = DateTime::from_timestamp(written, 0).unwrap();
        Wish {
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
            wishes in prop::collection::vec((prop::sample::select(&[Role::Completes, Role::Part, Role::Updates]), 0..9_i64), 1..6),
            closed: bool,
            locked: bool,
            reopened in prop::option::of(0..9_i64),
        ) {
            let wishes: Vec<Wish> = wishes.into_iter().enumerate().map(|(n, (role, time))| wish(n, role, time)).collect();
            let reopened = reopened.map_or(Reopened::Never, |time| Reopened::At(DateTime::from_timestamp(time, 0).unwrap()));
            let (mut issue, mut comments) = (Issue { closed, locked, ..Issue::default() }, Vec::new());
            let plan = decide(&issue, &comments, reopened, &wishes);
            for _ in 0..10 {
                let steps = decide(&issue, &comments, reopened, &wishes);
                if let Some(next) = steps.iter().position(|step| step.comment) {
                    comments.push(Comment { text: wishes[next].comment.markdown(), created: DateTime::from_timestamp(100, 0), ..Comment::default() });
                } else if steps.iter().any(|step| step.close) {
                    prop_assert!(!std::mem::replace(&mut issue.closed, true));
                }
            }
            prop_assert_eq!(comments.len(), plan.iter().filter(|step| step.comment).count());
            let stands = |wish: &Wish| wish.role == Role::Completes && !matches!(reopened, Reopened::At(time) if time >= wish.written);
            prop_assert_eq!(issue.closed, closed || wishes.iter().any(stands));
        }
    }
}
