//! The options that select commits, and the progress of a walk over them.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use rustc_hash::FxHashSet;

use crate::git::{Repo, Revs, Walk, parse_date};
use crate::model::{Commit, Severity};

/// The commits to visit, as `git log` takes them.
#[derive(clap::Args)]
#[group(id = "range")]
pub struct Range {
    /// Revisions and ranges: A..B, A...B, ^A, A^!, a tag, @{u}.. [default: HEAD]
    #[arg(value_name = "REVS", allow_negative_numbers = true)]
    pub revs: Vec<String>,
    /// Visit at most N commits
    #[arg(short = 'n', long, value_name = "N")]
    max_count: Option<usize>,
    /// Only commits from this date on (a bare day is in UTC)
    #[arg(long, alias = "after", value_name = "DATE")]
    since: Option<String>,
    /// Only commits up to and including this date
    #[arg(long, alias = "before", value_name = "DATE")]
    until: Option<String>,
    /// Follow only the first parent of a merge
    #[arg(long)]
    first_parent: bool,
    /// Leave merges out
    #[arg(long)]
    no_merges: bool,
    /// Visit the named commits only, not their ancestors
    #[arg(long)]
    no_walk: bool,
    /// Start from every branch and tag
    #[arg(long)]
    all: bool,
    /// Only commits that change these paths
    #[arg(last = true, value_name = "PATH")]
    paths: Vec<String>,
    /// The notices that were printed, since a command may walk its range more than once.
    #[arg(skip)]
    told: RefCell<FxHashSet<String>>,
}

impl Range {
    /// Starts the walk, and says on standard error how an unusual range was understood.
    pub fn walk<'r>(&self, repo: &'r Repo) -> Result<Walk<'r>> {
        self.start(repo, &self.revs()?)
    }

    /// The same, where `--since` and `--until` go by when a commit reached the branch.
    pub fn walk_by_landing<'r>(&self, repo: &'r Repo) -> Result<Walk<'r>> {
        let revs = self.revs()?;
        match revs.since.or(revs.until) {
            Some(_) => self.start(repo, &repo.by_landing(revs).map_err(|error| self.with_hint(repo, error))?),
            None => self.start(repo, &revs),
        }
    }

    fn revs(&self) -> Result<Revs> {
        // As in git, `-3` is `-n 3`.
        let count = |rev: &String| rev.strip_prefix('-')?.parse().ok();
        Ok(Revs {
            specs: self.revs.iter().filter(|rev| count(rev).is_none()).cloned().collect(),
            all: self.all,
            max_count: self.max_count.or(self.revs.iter().find_map(count)),
            since: self.since.as_deref().map(|date| parse_date(date, false)).transpose()?,
            until: self.until.as_deref().map(|date| parse_date(date, true)).transpose()?,
            landings: None,
            first_parent: self.first_parent,
            no_merges: self.no_merges,
            no_walk: self.no_walk,
            paths: self.paths.clone(),
        })
    }

    fn start<'r>(&self, repo: &'r Repo, revs: &Revs) -> Result<Walk<'r>> {
        let walk = repo.walk(revs).map_err(|error| self.with_hint(repo, error))?;
        for notice in walk.notices.iter().filter(|&notice| self.told.borrow_mut().insert(notice.clone())) {
            super::tell(Severity::Note, notice);
        }
        Ok(walk)
    }

    fn with_hint(&self, repo: &Repo, error: anyhow::Error) -> anyhow::Error {
        match self.hint(repo) {
            Some(hint) => anyhow!("{error:#}; {hint}"),
            None => error,
        }
    }

    /// A suggestion for a word that is not a revision: a command if it comes first, or else a path.
    fn hint(&self, repo: &Repo) -> Option<String> {
        let is_unknown = |word: &&String| repo.resolve(word).is_err();
        // `main` is one letter from `man`, and means a branch even where there is none.
        let first = self.revs.first().filter(is_unknown).filter(|word| *word != "main");
        let is_near = |name: &String| first.is_some_and(|word| strsim::damerau_levenshtein(name, word) <= 1);
        if let Some(command) = super::command_names().into_iter().find(is_near) {
            return Some(format!("did you mean `git-audit {command}`?"));
        }
        let path = self.revs.iter().filter(is_unknown).find(|word| std::path::Path::new(word).exists())?;
        Some(format!("to select by path, write `-- {path}`"))
    }
}

/// A progress bar on standard error, which appears only on a terminal and only once a run has taken a while.
pub struct Progress {
    started: Instant,
    commits: u64,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new() -> Self {
        Self { started: Instant::now(), commits: 0, bar: None }
    }

    /// Counts one more commit. The walk streams, so the total is not known; the date shows how far it has come.
    pub fn advance(&mut self, commit: &Commit) {
        self.commits += 1;
        if self.commits.is_multiple_of(64) && self.started.elapsed() > Duration::from_millis(400) {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{spinner} {human_pos} commits, back to {msg} ({elapsed})");
                ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
            });
            bar.set_position(self.commits);
            bar.set_message(commit.committer.time.format("%Y-%m-%d").to_string());
        }
    }

    /// Runs `print` with the bar out of the way.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
