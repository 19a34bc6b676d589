//! The counts that Cargo, nextest, pytest, Go, Jest and Vitest print.

use serde_json::Value;

use super::{counts, plain};
use crate::runs::run::TestCounts;

/// What a test runner has printed so far.
#[derive(Default)]
pub struct Summary {
    /// The suites that are finished.
    finished: Option<TestCounts>,
    /// The suite under way. On a terminal its counts are printed again and again, so the last ones hold.
    running: Option<TestCounts>,
    /// Whether the runner says that it left tests out.
    pub narrowed: bool,
    /// Whether it stays to watch the files, and so runs on content that was never noted.
    pub watches: bool,
    go: Go,
}

/// Go prints a line for each package, and for each test only with `-v` or `-json`.
#[derive(Default)]
struct Go {
    tests: TestCounts,
    lists_tests: bool,
    has_tested_package: bool,
    has_untested_package: bool,
}

impl Summary {
    pub fn line(&mut self, line: &str) {
        let line = plain(line);
        let text = line.rsplit('\r').next().unwrap_or_default().trim();
        self.watches |= text.starts_with("Watch Usage") || text.contains("for file changes...");
        let is_pytest = || {
            let (results, seconds) = text.trim_matches(['=', ' ']).rsplit_once(" in ")?;
            let timed = seconds.split(' ').next()?.strip_suffix('s')?.parse::<f64>().is_ok();
            (timed && results.starts_with(|c: char| c.is_ascii_digit())).then_some(results)
        };
        let of_nextest =
            text.strip_prefix("Summary [").and_then(|rest| rest.split_once(" run: ")).map(|(_, results)| results);
        if let Some(results) = line.strip_prefix("test result: ") {
            let suite = self.read(results);
            self.finished = Some(self.finished.unwrap_or_default() + suite.unwrap_or_default());
        } else if let Some(results) = of_nextest {
            // nextest runs each test alone, and shows the summary of those that fail before its own.
            (self.finished, self.narrowed) = (None, false);
            self.running = self.read(results);
        } else if let Some(results) = text.strip_prefix("Tests:").or(text.strip_prefix("Tests ")).or_else(is_pytest) {
            self.running = self.read(results).or(self.running);
        } else if text.starts_with("Ran all test suites") || text.starts_with("RUN  v") {
            (self.finished, self.running) = (self.of_suites(), None);
        } else if text.starts_with("No tests found") || text.starts_with("No test files found") {
            self.finished.get_or_insert_default();
        } else {
            self.go.line(&line);
        }
    }

    fn read(&mut self, results: &str) -> Option<TestCounts> {
        let mut suite = None;
        for (number, word) in counts(results) {
            let counted = match word {
                "passed" => TestCounts { passed: number, ..TestCounts::default() },
                "failed" | "error" | "errors" => TestCounts { failed: number, ..TestCounts::default() },
                "ignored" | "skipped" | "todo" | "xfailed" | "xpassed" => {
                    TestCounts { skipped: number, ..TestCounts::default() }
                }
                "filtered" | "deselected" => {
                    self.narrowed |= number > 0;
                    continue;
                }
                _ => continue,
            };
            suite = Some(suite.unwrap_or_default() + counted);
        }
        suite
    }

    fn of_suites(&self) -> Option<TestCounts> {
        self.finished.into_iter().chain(self.running).reduce(|sum, suite| sum + suite)
    }

    /// `None` where the runner does not count its tests.
    pub fn counts(&self) -> Option<TestCounts> {
        let is_counted = self.go.lists_tests || self.go.has_untested_package && !self.go.has_tested_package;
        is_counted.then_some(self.go.tests).or(self.of_suites())
    }
}

impl Go {
    fn line(&mut self, line: &str) {
        if line.starts_with("{\"Time\"") {
            let event: Value = serde_json::from_str(line).unwrap_or_default();
            return event["Output"]
                .as_str()
                .filter(|text| !text.starts_with('{'))
                .into_iter()
                .for_each(|text| self.line(text));
        }
        self.lists_tests |= line.starts_with("=== RUN ");
        self.has_tested_package |= line.starts_with("ok  \t") || line.starts_with("FAIL\t");
        self.has_untested_package |= line.trim_end().ends_with("[no test files]");
        let result = line.strip_prefix("--- ").and_then(|result| result.split_once(": "));
        // A subtest has a slash in its name.
        match result.filter(|(_, name)| !name.contains('/')) {
            Some(("PASS", _)) => self.tests.passed += 1,
            Some(("FAIL", _)) => self.tests.failed += 1,
            Some(("SKIP", _)) => self.tests.skipped += 1,
            _ => {}
        }
    }
}
