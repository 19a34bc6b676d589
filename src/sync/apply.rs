//! Carries out a plan, an issue at a time.
//!
//! A write that fails may have taken effect, so it is never simply repeated: the issue is read
//! again and decided again, exactly as after a run that was killed.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::time::Instant;

use anyhow::Context;

use super::decide::{at_stake, decide, ours};
use super::wish::Wish;
use super::{Action, Plan, Report, Status, Work, give_up, issue_of, marked};
use crate::git::Repo;
use crate::tracker::http::{ATTEMPTS, backoff};
use crate::tracker::{Error, Failing, Issue, Reopened, Result, Tracker};

/// Waits until no other run writes from this clone, and keeps others waiting while the file is open.
/// A clone that cannot be written has no lock, so runs there are like runs in two clones.
pub fn take_turn(repo: &Repo, on_wait: impl FnOnce()) -> anyhow::Result<Option<File>> {
    let path = repo.common_dir().join("git-audit").join("sync.lock");
    let lock = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = File::options().append(true).create(true).open(&path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                on_wait();
                file.lock().map(|()| file)
            }
            locked => locked.map(|()| file).map_err(Into::into),
        }
    };
    let turn = match lock() {
        Err(cause) if matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) => Ok(None),
        turn => turn.map(Some),
    };
    turn.with_context(|| format!("cannot lock {}, which keeps two runs from writing twice", path.display()))
}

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
                Err(error @ Error::Transient { lingers, .. }) if self.sent.is_some() => {
                    failures = if self.written > before { 1 } else { failures + 1 };
                    if failures == ATTEMPTS {
                        return Err(error);
                    }
                    backoff(failures - 1);
                    self.await_comment(issue, Instant::now() + lingers)?;
                }
                other => return other,
            }
        }
    }

    /// Watches for a comment that the server may still be writing. Closing twice does no harm.
    fn await_comment(&self, issue: &Issue, until: Instant) -> Result<()> {
        let in_doubt = self.wishes.iter().find(|wish| self.sent == Some((wish.action, Write::Comment)));
        let Some(wish) = in_doubt else { return Ok(()) };
        for looks in (0..).take_while(|_| Instant::now() < until) {
            if ours(issue, &marked(self.tracker, self.tracker.comments(issue)?)?, wish).is_some() {
                break;
            }
            backoff(looks);
        }
        Ok(())
    }

    /// Withdraws each comment just `written` that a run in another clone wrote a moment earlier.
    fn withdraw_doubles(&mut self, issue: &Issue, written: &[(&Wish, u64)]) -> Result<()> {
        let comments = marked(self.tracker, self.tracker.comments(issue)?)?;
        for &(wish, id) in written {
            let same = comments.iter().filter(|it| wish.marker.landing_in(it) == Some(wish.marker.landing));
            let ids: Vec<u64> = same.filter_map(|comment| comment.id).collect();
            if ids.contains(&id) && ids.iter().any(|&other| other < id) {
                self.tracker.withdraw(issue, id)?;
                let action = &mut self.actions[wish.action];
                (action.comment, action.status) = (false, if action.close { Status::Done } else { Status::Current });
            }
        }
        Ok(())
    }

    fn attempt(&mut self, known: &Issue) -> Result<()> {
        let (tracker, wishes, in_doubt) = (self.tracker, self.wishes, self.sent.take());
        let Some(issue) = issue_of(tracker.refresh(known)?, wishes, self.actions) else { return Ok(()) };
        let comments = marked(tracker, tracker.comments(&issue)?)?;
        let reopened = if at_stake(&issue, &comments, wishes).next().is_some() {
            tracker.reopened(&issue)?
        } else {
            Reopened::Never
        };
        let steps = decide(&issue, &comments, reopened, wishes);

        for (step, wish) in steps.iter().zip(wishes) {
            let action = &mut self.actions[wish.action];
            let landed =
                |write, needed: bool| in_doubt == Some((wish.action, write)) && !needed && step.barred.is_none();
            let (comment, close) = (landed(Write::Comment, step.comment), landed(Write::Close, step.close));
            self.written += usize::from(comment || close);
            let done = (action.comment || comment, action.close || close);
            step.describe(wish, &issue, action);
            (action.comment, action.close) = done;
            if action.status == Status::Current && (action.comment || action.close) {
                (action.status, action.why) = (Status::Done, wish.support.clone());
            }
        }
        let mut written = Vec::new();
        for (step, wish) in steps.iter().zip(wishes).filter(|(step, _)| step.comment) {
            let id = self.write(wish, Write::Comment, !step.close, || tracker.comment(&issue, &wish.comment))?;
            written.extend(id.map(|id| (wish, id)));
        }
        for (_, wish) in steps.iter().zip(wishes).filter(|(step, _)| step.close) {
            self.write(wish, Write::Close, true, || {
                tracker.close(&issue, &format!("Completed by commit {}", wish.marker.commit))
            })?;
        }
        if !written.is_empty() {
            // The issue has all that it needs, so a failure here is none of the run's.
            self.withdraw_doubles(&issue, &written).unwrap_or_default();
        }
        Ok(())
    }

    fn write<T>(&mut self, wish: &Wish, write: Write, is_last: bool, send: impl FnOnce() -> Result<T>) -> Result<T> {
        self.sent = Some((wish.action, write));
        let answer = send()?;
        self.sent = None;
        self.written += 1;
        let action = &mut self.actions[wish.action];
        *(if write == Write::Close { &mut action.close } else { &mut action.comment }) = true;
        if is_last {
            action.status = Status::Done;
        }
        Ok(answer)
    }
}
