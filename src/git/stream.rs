//! Works on the commits of a walk in parallel, and hands the results over in order.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::mpsc::{SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::{Scope, ScopedJoinHandle};

use anyhow::{Context, Result};

use super::{Reader, Repo};
use crate::model::Commit;

/// Neighbouring commits share most of their trees, so a worker takes a run of them at a time.
const BATCH: usize = 64;
/// Batches under way for each worker, so that one slow commit does not idle the others.
const AHEAD: usize = 8;

/// The next run of commits. Long messages make it shorter, so that the batches under way stay small. So does the
/// end of the walk, so that the workers finish together.
fn next_batch(commits: &mut impl Iterator<Item = Arc<Commit>>, jobs: usize) -> Vec<Arc<Commit>> {
    let most = commits.size_hint().1.map_or(BATCH, |left| (left / jobs / 3).clamp(4, BATCH));
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while batch.len() < most
        && bytes < BATCH << 12
        && let Some(commit) = commits.next()
    {
        bytes += commit.message.len();
        batch.push(commit);
    }
    batch
}

/// Starts a thread with stack enough for the deepest HCL that is parsed.
pub fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<ScopedJoinHandle<'scope, T>> {
    std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work).context("cannot start a thread")
}

impl Repo {
    /// Sets how many threads share a job. The default is one for each processor.
    pub fn with_jobs(self, jobs: Option<NonZeroUsize>) -> Self {
        Self { jobs, ..self }
    }

    pub(super) fn jobs(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from).min(256)
    }

    /// Runs `work` on each commit in several threads, each with its own reader and `State`, and gives
    /// the results to `sink` in the order of `commits`. `sink` ends the run by returning false or an error.
    pub fn map_commits<T: Send, State: Default>(
        &self,
        commits: &mut impl Iterator<Item = Arc<Commit>>,
        work: impl Fn(&Reader<'_>, &State, &Commit) -> T + Sync,
        mut sink: impl FnMut(T) -> Result<bool>,
    ) -> Result<()> {
        let (orders, inbox) = channel::<(Vec<Arc<Commit>>, SyncSender<Vec<T>>)>();
        let (inbox, jobs) = (Mutex::new(inbox), self.jobs());
        let worker = || {
            let (reader, state) = (self.reader(), State::default());
            let next = || inbox.lock().ok()?.recv().ok();
            while let Some((batch, results)) = next() {
                if results.send(batch.into_iter().map(|commit| work(&reader, &state, &commit)).collect()).is_err() {
                    break;
                }
            }
        };
        std::thread::scope(|scope| {
            let (orders, mut pending, mut workers) = (orders, VecDeque::new(), 0);
            loop {
                while pending.len() < AHEAD * workers.max(1) {
                    let batch = next_batch(commits, jobs);
                    if batch.is_empty() {
                        break;
                    }
                    if workers < jobs {
                        spawn(scope, worker)?;
                        workers += 1;
                    }
                    let (results, ticket) = sync_channel(1);
                    pending.push_back(ticket);
                    let _ = orders.send((batch, results));
                }
                let Some(ticket) = pending.pop_front() else { return Ok(()) };
                for result in ticket.recv()? {
                    if !sink(result)? {
                        return Ok(());
                    }
                }
            }
        })
    }
}
