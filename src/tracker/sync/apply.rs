//! Carries out a plan, an issue at a time.
//!
//! A write that fails may have taken effect, so it is never simply repeated: the issue is read
//! again and decided again, exactly as after a run that was killed.

use super::decide::{at_stake, decide};
use super::wish::Wish;
use super::{Action, Plan, Report, Status, Work, give_up, issue_of};
use crate::tracker::http::{ATTEMPTS, backoff};
use crate::tracker::{Error, Failing, Issue, Reopened, Result, Tracker};

impl Plan {
    /// Writes to the trackers, calling `progress` after each issue.
    pub fn apply(self, mut progress: impl FnMut()) -> Report {
        let Self { mut report, work } = self;
        report.applied = true;
        report.actions.iter_mut().for_each(|action| (action.comment, action.close) = (false, false));
        for work in &work {
            if let Err(error) = write_all(work, &mut report.actions, &mut progress) {
                give_up(
                    &mut report,
                    work.kind,
                    &error,
                    work.issues.iter().flat_map(|(_, wishes)| wishes).map(|wish| wish.action),
                );
            }
        }
        report.count();
        report
    }
}

/// A tracker may refuse to close an issue while its blockers or children are open, so refusals get
/// another turn for as long as other issues are being closed.
fn write_all(work: &Work, actions: &mut [Action], progress: &mut impl FnMut()) -> Result<()> {
    let mut failing = Failing::default();
    let mut pending: Vec<_> = work.issues.iter().collect();
    while !pending.is_empty() {
        let (mut refused, mut closed_any) = (Vec::new(), false);
        for entry @ (issue, wishes) in pending {
            let mut writer = Writer { tracker: &*work.tracker, wishes, actions, sent: None, written: 0 };
            match failing.watch(writer.persist(issue)) {
                Ok(()) => closed_any |= wishes.iter().any(|wish| actions[wish.action].close),
                Err(error @ Error::Fatal(_)) => return Err(error),
                Err(error) => {
                    if matches!((&error, writer.sent), (Error::Refused(_), Some((_, Write::Close)))) {
                        refused.push(entry);
                    }
                    for wish in wishes {
                        let action = &mut actions[wish.action];
                        if action.status == Status::Planned {
                            action.fail(error.to_string());
                        }
                    }
                }
            }
            progress();
        }
        pending = if closed_any { refused.into_iter().rev().collect() } else { Vec::new() };
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Write {
    Comment,
    Close,
}

/// Brings one issue up to date.
struct Writer<'a> {
    tracker: &'a dyn Tracker,
    wishes: &'a [Wish],
    actions: &'a mut [Action],
    /// The write that got no good answer, and the index of its action.
    sent: Option<(usize, Write)>,
    written: usize,
}

impl Writer<'_> {
    fn persist(&mut self, issue: &Issue) -> Result<()> {
        let mut failures = 0;
        loop {
            let before = self.written;
            match self.attempt(issue) {
                // The client has retried a read already.
                Err(error @ Error::Transient(_)) if self.sent.is_some() => {
                    failures = if self.written > before { 1 } else { failures + 1 };
                    if failures == ATTEMPTS {
                        return Err(error);
                    }
                    backoff(failures - 1);
                }
                other => return other,
            }
        }
    }

    fn attempt(&mut self, known: &Issue) -> Result<()> {
        let (tracker, wishes, in_doubt) = (self.tracker, self.wishes, self.sent.take());
        let Some(issue) = issue_of(tracker.refresh(known)?, wishes, self.actions) else { return Ok(()) };
        let comments = tracker.comments(&issue)?;
        let reopened = if at_stake(&issue, &comments, wishes).next().is_some() {
            tracker.reopened(&issue)?
        } else {
            Reopened::Never
        };
        let steps = decide(&issue, &comments, reopened, wishes);

        for (step, wish) in steps.iter().zip(wishes) {
            let action = &mut self.actions[wish.action];
            let landed = |write, needed: bool| in_doubt == Some((wish.action, write)) && !needed && !step.reopened;
            let (comment, close) = (landed(Write::Comment, step.comment), landed(Write::Close, step.close));
            self.written += usize::from(comment || close);
            let done = (action.comment || comment, action.close || close);
            step.describe(wish, &issue, action);
            (action.comment, action.close) = done;
            if action.status == Status::Current && (action.comment || action.close) {
                (action.status, action.why) = (Status::Done, wish.support.clone());
            }
        }
        for (step, wish) in steps.iter().zip(wishes).filter(|(step, _)| step.comment) {
            self.write(wish, Write::Comment, !step.close, || tracker.comment(&issue, &wish.comment))?;
        }
        for (_, wish) in steps.iter().zip(wishes).filter(|(step, _)| step.close) {
            self.write(wish, Write::Close, true, || {
                tracker.close(&issue, &format!("Completed by commit {}", wish.commit))
            })?;
        }
        Ok(())
    }

    fn write(&mut self, wish: &Wish, write: Write, is_last: bool, send: impl FnOnce() -> Result<()>) -> Result<()> {
        self.sent = Some((wish.action, write));
        send()?;
        self.sent = None;
        self.written += 1;
        let action = &mut self.actions[wish.action];
        *(if write == Write::Close { &mut action.close } else { &mut action.comment }) = true;
        if is_last {
            action.status = Status::Done;
        }
        Ok(())
    }
}
