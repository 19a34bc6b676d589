//! Carries out a plan, an issue at a time.
//!
//! A write that fails may have taken effect, so it is never simply repeated: the issue is read
//! again and decided again, exactly as after a run that was killed.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::time::Instant;

use anyhow::Context;

use super::decide::{comment_for, decide, depends_on_reopening};
use super::updates::Update;
use super::{Action, Plan, Report, Status, TrackerWrites, found_issue, marked_comments, report_unusable};
use crate::git::Repo;
use crate::tracker::http::{ATTEMPTS, backoff};
use crate::tracker::{Error, FailureStreak, Issue, Reopened, Result, Tracker};

/// Waits until no other run writes from this clone, and keeps others waiting while the file is open.
/// A clone that cannot be written has no lock, so runs there are like runs in two clones.
pub fn lock(repo: &Repo, on_wait: impl FnOnce()) -> anyhow::Result<Option<File>> {
    let path = repo.common_dir().join("git-audit").join("sync.lock");
    let acquire = || {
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
    let held = match acquire() {
        Err(cause) if matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) => Ok(None),
        held => held.map(Some),
    };
    held.with_context(|| format!("cannot lock {}, which keeps two runs from writing twice", path.display()))
}

impl Plan {
    /// Writes to the trackers, calling `progress` after each issue.
    pub fn apply(self, mut progress: impl FnMut()) -> Report {
        let Self { mut report, writes } = self;
        report.applied = true;
        report.actions.iter_mut().for_each(|action| (action.comment, action.close) = (false, false));
        for work in &writes {
            if let Err(error) = write_all(work, &mut report.actions, &mut progress) {
                report_unusable(
                    &mut report,
                    work.kind,
                    &error,
                    work.issues.iter().flat_map(|(_, updates)| updates).map(|update| update.action),
                );
            }
        }
        report.count();
        report
    }
}

/// A tracker may refuse to close an issue while its blockers or children are open, so refusals get
/// another turn for as long as other issues are being closed.
fn write_all(work: &TrackerWrites, actions: &mut [Action], progress: &mut impl FnMut()) -> Result<()> {
    let mut streak = FailureStreak::default();
    let mut pending: Vec<_> = work.issues.iter().collect();
    while !pending.is_empty() {
        let (mut refused, mut closed_any) = (Vec::new(), false);
        for entry @ (issue, updates) in pending {
            let mut writer = Writer { tracker: &*work.tracker, updates, actions, sent: None, written: 0 };
            match streak.watch(writer.write_with_retries(issue)) {
                Ok(()) => closed_any |= updates.iter().any(|update| actions[update.action].close),
                Err(error @ Error::Fatal(_)) => return Err(error),
                Err(error) => {
                    if matches!((&error, writer.sent), (Error::Refused(_), Some((_, Write::Close)))) {
                        refused.push(entry);
                    }
                    for update in updates {
                        let action = &mut actions[update.action];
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
    updates: &'a [Update],
    actions: &'a mut [Action],
    /// The write that got no good answer, and the index of its action.
    sent: Option<(usize, Write)>,
    written: usize,
}

impl Writer<'_> {
    fn write_with_retries(&mut self, issue: &Issue) -> Result<()> {
        let mut failures = 0;
        loop {
            let before = self.written;
            match self.attempt(issue) {
                // The client has retried a read already.
                Err(error @ Error::Transient { may_take, .. }) if self.sent.is_some() => {
                    failures = if self.written > before { 1 } else { failures + 1 };
                    if failures == ATTEMPTS {
                        return Err(error);
                    }
                    backoff(failures - 1);
                    self.await_comment(issue, Instant::now() + may_take)?;
                }
                other => return other,
            }
        }
    }

    /// Watches for a comment that the server may still be writing. Closing twice does no harm.
    fn await_comment(&self, issue: &Issue, until: Instant) -> Result<()> {
        let unconfirmed = self.updates.iter().find(|update| self.sent == Some((update.action, Write::Comment)));
        let Some(update) = unconfirmed else { return Ok(()) };
        for looks in (0..).take_while(|_| Instant::now() < until) {
            if comment_for(issue, &marked_comments(self.tracker, self.tracker.comments(issue)?)?, update).is_some() {
                break;
            }
            backoff(looks);
        }
        Ok(())
    }

    /// Deletes each comment just `written` that a run in another clone wrote a moment earlier.
    fn delete_duplicates(&mut self, issue: &Issue, written: &[(&Update, u64)]) -> Result<()> {
        let comments = marked_comments(self.tracker, self.tracker.comments(issue)?)?;
        for &(update, id) in written {
            let same = comments.iter().filter(|it| update.marker.landing_in(it) == Some(update.marker.landing));
            let ids: Vec<u64> = same.filter_map(|comment| comment.id).collect();
            if ids.contains(&id) && ids.iter().any(|&other| other < id) {
                self.tracker.delete_comment(issue, id)?;
                let action = &mut self.actions[update.action];
                (action.comment, action.status) = (false, if action.close { Status::Done } else { Status::Current });
            }
        }
        Ok(())
    }

    fn attempt(&mut self, known: &Issue) -> Result<()> {
        let (tracker, updates, unconfirmed) = (self.tracker, self.updates, self.sent.take());
        let Some(issue) = found_issue(tracker.refresh(known)?, updates, self.actions) else { return Ok(()) };
        let comments = marked_comments(tracker, tracker.comments(&issue)?)?;
        let matters = updates.iter().any(|update| depends_on_reopening(&issue, &comments, update));
        let reopened = if matters { tracker.reopened(&issue)? } else { Reopened::Never };
        let steps = decide(&issue, &comments, reopened, updates);

        for (step, update) in steps.iter().zip(updates) {
            let action = &mut self.actions[update.action];
            let landed =
                |write, needed: bool| unconfirmed == Some((update.action, write)) && !needed && step.skipped.is_none();
            let (comment, close) = (landed(Write::Comment, step.comment), landed(Write::Close, step.close));
            self.written += usize::from(comment || close);
            let done = (action.comment || comment, action.close || close);
            step.describe(update, &issue, action);
            (action.comment, action.close) = done;
            if action.status == Status::Current && (action.comment || action.close) {
                (action.status, action.why) = (Status::Done, update.support.clone());
            }
        }
        let mut written = Vec::new();
        for (step, update) in steps.iter().zip(updates).filter(|(step, _)| step.comment) {
            let id = self.write(update, Write::Comment, !step.close, || tracker.comment(&issue, &update.comment))?;
            written.extend(id.map(|id| (update, id)));
        }
        for (_, update) in steps.iter().zip(updates).filter(|(step, _)| step.close) {
            self.write(update, Write::Close, true, || {
                tracker.close(&issue, &format!("Completed by commit {}", update.marker.commit))
            })?;
        }
        if !written.is_empty() {
            // The issue has all that it needs, so a failure here is none of the run's.
            self.delete_duplicates(&issue, &written).unwrap_or_default();
        }
        Ok(())
    }

    fn write<T>(
        &mut self,
        update: &Update,
        write: Write,
        is_last: bool,
        send: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.sent = Some((update.action, write));
        let answer = send()?;
        self.sent = None;
        self.written += 1;
        let action = &mut self.actions[update.action];
        *(if write == Write::Close { &mut action.close } else { &mut action.comment }) = true;
        if is_last {
            action.status = Status::Done;
        }
        Ok(answer)
    }
}
