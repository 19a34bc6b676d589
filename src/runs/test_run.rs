//! Works out what a known runner ran, and which runs of the tests still count.

use std::path::Path;
use std::thread::{self, JoinHandle};

use anyhow::{Result, bail, ensure};

use super::command::{Framework, TestCommand};
use super::output::junit::Reports;
use super::output::runners::Summary;
use super::run::{Kind, Run, TestCounts};
use super::suite::Suite;

/// A test runner under way.
pub struct TestRun {
    command: TestCommand,
    pub summary: Summary,
    reports: Option<Reports>,
    /// It is read while the tests run.
    suite: JoinHandle<Suite>,
}

impl TestRun {
    /// `files` are the paths under `folder`, where the command starts.
    pub fn start(command: TestCommand, folder: &Path, files: Vec<String>) -> Self {
        let reports = (command.framework == Framework::Jvm).then(|| Reports::before_run(folder, &files));
        let (folder, asked) = (folder.to_owned(), command.clone());
        let suite = thread::spawn(move || Suite::read(&folder, &files, &asked));
        Self { command, summary: Summary::default(), reports, suite }
    }

    pub fn read(&mut self, line: &str) {
        self.summary.line(self.command.framework, line);
    }

    /// Adds the counts to a run that has its exit status. It is an error if the run shows nothing about any test.
    pub fn finish(self, run: Run) -> Result<Run> {
        let Ok(suite) = self.suite.join() else { bail!("the tests of this folder could not be counted") };
        let tests = self.reports.map_or(self.summary.counts(), |reports| reports.counts());
        let failed = run.failed || tests.is_some_and(|tests| tests.failed > 0);
        let narrowed = run.narrowed || self.summary.narrowed || suite.is_narrowed;
        let has_run = tests.map_or(self.summary.go_packages > 0, |tests| tests.passed > 0 || tests.failed > 0);
        // A whole run that cannot even build has failed. A mistyped option says nothing of the tests.
        if !has_run && (narrowed || !failed) {
            let is_go = self.command.framework == Framework::Go;
            ensure!(tests.is_none() && !narrowed && !is_go, "no test ran");
            ensure!(self.command.is_declared, "it reports no test that ran; if it did run the tests, add `--as tests`");
        }
        // A run may stop at its first failure.
        let defined = tests.filter(|tests| !failed && tests.total() < suite.tests).map(|_| suite.tests);
        let lacks_packages =
            self.command.framework == Framework::Go && !failed && self.summary.go_packages < suite.folders;
        Ok(Run { tests, failed, defined, narrowed: narrowed || lacks_packages || defined.is_some(), ..run })
    }
}

impl Run {
    /// Whether this run of the tests takes the place of an earlier one. A failure gives way only to the same command.
    pub fn replaces_tests(&self, earlier: &Self) -> bool {
        let counted = |run: &Self| run.tests.map(TestCounts::total);
        if earlier.kind != Kind::Tests || self.program != earlier.program || self.folder != earlier.folder {
            false
        } else if earlier.is_v1 {
            earlier.narrowed || !self.narrowed
        } else if self.target == earlier.target {
            earlier.narrowed || !self.narrowed || counted(self) >= counted(earlier)
        } else {
            earlier.narrowed && !earlier.failed
        }
    }

    /// Whether it ran all the tests of its folder, and they passed.
    pub fn passes_whole(&self) -> bool {
        !self.failed && !self.narrowed && self.tests.is_none_or(|tests| tests.passed > 0)
    }
}

/// Of some runs, oldest first, those of the tests that no later one replaces.
pub fn standing_tests<'r>(runs: impl IntoIterator<Item = &'r Run>) -> Vec<&'r Run> {
    let mut standing: Vec<&Run> = Vec::new();
    for run in runs.into_iter().filter(|run| run.kind == Kind::Tests) {
        standing.retain(|earlier| !run.replaces_tests(earlier));
        standing.push(run);
    }
    standing
}
