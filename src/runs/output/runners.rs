//! The counts that test runners print.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{counts, plain};
use crate::runs::command::Framework;
use crate::runs::run::TestCounts;

/// What a test runner has printed so far.
#[derive(Default)]
pub struct Summary {
    /// The suites that are finished.
    finished: Option<TestCounts>,
    /// The suites under way, by package and runner. On a terminal their counts are printed again and again, so the
    /// last ones hold.
    running: BTreeMap<(String, &'static str), TestCounts>,
    /// Whether the runner says that it left tests out.
    pub narrowed: bool,
    /// Whether it was interrupted, or stays to watch the files and so runs on content that was never noted.
    pub is_inconclusive: bool,
    /// The packages in which Go ran tests. It lists the tests themselves only with `-v` or `-json`.
    pub go_packages: usize,
    go_lists_tests: bool,
}

/// Adds up numbers by the word that goes with each. `None` if no word is one for tests.
pub(super) fn tally<'w>(numbers: impl Iterator<Item = (u64, &'w str)>) -> Option<TestCounts> {
    let count = |(number, word): (u64, &str)| {
        let none = TestCounts::default();
        Some(match word.to_lowercase().as_str() {
            "passed" | "pass" | "passing" | "succeeded" => TestCounts { passed: number, ..none },
            "failed" | "fail" | "failing" | "failure" | "failures" | "error" | "errors" | "cancelled" => {
                TestCounts { failed: number, ..none }
            }
            "skipped" | "skip" | "skips" | "ignored" | "pending" | "todo" | "xfailed" | "xpassed" | "expected" => {
                TestCounts { skipped: number, ..none }
            }
            "subtests" => TestCounts { subtests: number, ..none },
            _ => return None,
        })
    };
    numbers.filter_map(count).reduce(|sum, more| sum + more)
}

/// The counts of a runner that gives a total, and how many did not pass.
pub(super) fn out_of(total: u64, others: Option<TestCounts>) -> TestCounts {
    let others = others.unwrap_or_default();
    TestCounts { passed: total.saturating_sub(others.total()), ..others }
}

/// Each number with the word before it: `(2, "Passed")` for `Passed: 2`, `(1, "skipped")` for `skipped=1`.
fn labelled(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let words = text.split([' ', ',', ':', '=', '(', ')']).filter(|word| !word.is_empty());
    words.clone().zip(words.skip(1)).filter_map(|(word, number)| Some((number.parse().ok()?, word)))
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

impl Summary {
    pub fn line(&mut self, framework: Framework, line: &str) {
        let line = plain(line);
        let text = line.rsplit('\r').next().unwrap_or_default().trim();
        self.is_inconclusive |= text.starts_with("Watch Usage")
            || text.contains("for file changes...")
            || text.trim_matches(['!', ' ']) == "KeyboardInterrupt";
        match framework {
            Framework::Cargo => self.cargo(&line, text),
            Framework::Go => self.go(&line),
            Framework::Pytest => self.pytest(text),
            Framework::Unittest => self.unittest(text),
            Framework::JavaScript => self.javascript(text),
            Framework::Rspec | Framework::Rails => self.ruby(text),
            Framework::Dotnet => self.dotnet(text),
            // Their reports are files.
            Framework::Jvm => {}
        }
    }

    /// `None` where the runner has not counted its tests.
    pub fn counts(&self) -> Option<TestCounts> {
        self.finished.into_iter().chain(self.running.values().copied()).reduce(|sum, suite| sum + suite)
    }

    /// `3 passed, 1 skipped, 2 deselected`
    fn read(&mut self, results: &str) -> Option<TestCounts> {
        self.narrowed |= counts(results).any(|(number, word)| number > 0 && matches!(word, "filtered" | "deselected"));
        tally(counts(results))
    }

    fn add(&mut self, suite: Option<TestCounts>) {
        self.finished = self.finished.into_iter().chain(suite).reduce(|sum, suite| sum + suite);
    }

    fn cargo(&mut self, line: &str, text: &str) {
        let of_nextest = text.strip_prefix("Summary [").and_then(|rest| rest.split_once(" run: "));
        self.narrowed |= text.starts_with("Starting ") && text.contains("default-filter");
        if let Some(results) = line.strip_prefix("test result: ") {
            let suite = self.read(results);
            self.add(suite);
        } else if let Some((_, results)) = of_nextest {
            // nextest runs each test alone, and shows the summary of those that fail before its own.
            self.finished = self.read(results);
        }
    }

    fn go(&mut self, line: &str) {
        if line.starts_with("{\"Time\"") {
            let event: Value = serde_json::from_str(line).unwrap_or_default();
            return event["Output"]
                .as_str()
                .filter(|text| !text.starts_with('{'))
                .into_iter()
                .for_each(|it| self.go(it));
        }
        self.go_lists_tests |= line.starts_with("=== RUN ");
        let has_passed = line.starts_with("ok  \t") && !line.contains("[no tests to run]");
        self.go_packages += usize::from(has_passed || line.starts_with("FAIL\t") && !line.contains(" failed]"));
        let result = line.trim_start().strip_prefix("--- ").and_then(|result| result.split_once(": "));
        // A subtest has a slash in its name.
        match result.filter(|_| self.go_lists_tests) {
            Some((word, name)) if !name.contains('/') => self.add(tally([(1, word)].into_iter())),
            Some(("PASS", _)) => self.add(Some(TestCounts { subtests: 1, ..TestCounts::default() })),
            _ => {}
        }
    }

    /// `=== 3 passed in 0.12s ===`. Tests may print such lines too, so the last one holds.
    fn pytest(&mut self, text: &str) {
        let Some((results, time)) = text.trim_matches(['=', ' ']).rsplit_once(" in ") else { return };
        let seconds = time.split(' ').next().and_then(|seconds| seconds.strip_suffix('s'));
        if seconds.is_some_and(|it| it.parse::<f64>().is_ok()) && results.starts_with(|c: char| c.is_ascii_digit()) {
            self.finished = self.read(results).or(self.finished);
        }
    }

    /// `Ran 4 tests in 0.1s`, and then `OK (skipped=1)` or `FAILED (failures=1)`.
    fn unittest(&mut self, text: &str) {
        if let Some((total, "test" | "tests")) = text.strip_prefix("Ran ").and_then(|rest| counts(rest).next()) {
            self.finished = Some(out_of(total, None));
        } else if let Some(ran) = self.finished.filter(|_| starts_with_any(text, &["OK (", "FAILED ("])) {
            self.finished = Some(out_of(ran.total(), tally(labelled(&text.replace("expected failures", "xfailed")))));
        }
    }

    fn javascript(&mut self, text: &str) {
        // `pnpm -r` and Turborepo put the package and the script before each line.
        let prefixed = text.split_once(": ").filter(|(it, _)| it.ends_with(" test") || it.ends_with(":test"));
        let (package, text) = prefixed.map_or(("", text), |(package, text)| (package, text.trim_start()));
        self.narrowed |= starts_with_any(
            text,
            &["Ran all test suites matching", "Ran all test suites with", "Ran all test suites related"],
        );
        let mut words = text.split(' ').skip(2);
        // Bun prints `2 pass`, and Mocha `2 passing (5ms)`.
        let is_one_count =
            words.next().is_none_or(|time| time.starts_with('(') || time == "out") && words.next().is_none();
        if let Some(start) = ["Tests:", "Tests "].into_iter().find(|start| text.starts_with(start)) {
            let suite = self.read(text);
            self.running.extend(suite.map(|suite| ((package.to_owned(), start), suite)));
        } else if starts_with_any(text, &["Ran all test suites", "RUN  v"]) {
            for start in ["Tests:", "Tests "] {
                let suite = self.running.remove(&(package.to_owned(), start));
                self.add(suite);
            }
        } else if starts_with_any(text, &["No tests found", "No test files found"]) {
            self.add(Some(TestCounts::default()));
        } else if starts_with_any(text, &["# ", "ℹ "]) && text.split(' ').count() == 3 {
            // Node prints `# pass 2`.
            self.add(tally(labelled(text)));
        } else if is_one_count && counts(text).all(|(_, word)| BUN_AND_MOCHA.contains(&word)) {
            let suite = self.read(text);
            self.add(suite);
        }
    }

    /// `4 examples, 0 failures, 1 pending` from RSpec, `3 runs, 2 assertions, 0 failures, 0 errors, 1 skips` from Rails.
    fn ruby(&mut self, text: &str) {
        self.narrowed |= starts_with_any(text, &["Run options: include", "Run options: exclude"]);
        self.narrowed &= !text.starts_with("All examples were filtered out; ignoring");
        if let Some((total, "example" | "examples" | "runs")) =
            counts(text).next().filter(|_| text.contains(" failure"))
        {
            self.finished = Some(out_of(total, tally(counts(text))));
        }
    }

    /// A line for each project, or one for each count.
    fn dotnet(&mut self, text: &str) {
        let is_one_count = text.split_whitespace().count() == 2 && text.contains(": ");
        if is_one_count || starts_with_any(text, &["Passed!", "Failed!", "Skipped!", "Test summary:"]) {
            self.add(tally(labelled(text)));
        }
    }
}

const BUN_AND_MOCHA: [&str; 8] = ["pass", "fail", "skip", "todo", "filtered", "passing", "failing", "pending"];

#[cfg(test)]
mod tests {
    use super::{Framework::*, Summary};

    #[test]
    fn the_summary_of_each_runner_is_read() {
        let go = "=== RUN   TestA\n--- PASS: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\n--- SKIP: TestC (0.00s)\nok  \ta\t0.1s";
        let table = [
            (
                Cargo,
                "test result: ok. 2 passed; 0 failed; 1 ignored; 0 measured\ntest result: ok. 1 passed; 0 failed",
                [3, 0, 1, 0],
            ),
            (
                Cargo,
                "test result: FAILED. 0 passed; 1 failed\n Summary [ 0.1s] 3 tests run: 2 passed, 1 failed, 4 skipped",
                [2, 1, 4, 0],
            ),
            (Go, go, [1, 0, 1, 1]),
            (Pytest, "9 passed in 1s\n== 2 passed, 1 xfailed, 3 subtests passed in 0.1s ==", [2, 0, 1, 3]),
            (Unittest, "Ran 4 tests in 0.001s\n\nOK (skipped=1, expected failures=1)", [2, 0, 2, 0]),
            (Unittest, "Ran 3 tests in 0.001s\n\nFAILED (failures=1, errors=1)", [1, 2, 0, 0]),
            (
                JavaScript,
                "      Tests  1 passed (4)\n      Tests  3 passed | 1 expected fail (4)\nTests:       2 passed, 2 total",
                [5, 0, 1, 0],
            ),
            (JavaScript, "a test:  Tests  2 passed (2)\nb test:  Tests  1 failed | 2 passed (3)", [4, 1, 0, 0]),
            (JavaScript, "# tests 3\n# pass 2\n# fail 0\n# skipped 1\nℹ pass 1\n# Subtest: pass 7", [3, 0, 1, 0]),
            (
                JavaScript,
                "(pass) a [0.06ms]\n 2 pass\n 1 skip\n 1 todo\n 0 fail\n 5 expect() calls\n3 errors",
                [2, 0, 2, 0],
            ),
            (JavaScript, "  1 passing (2ms)\n  1 pending\n  2 failing", [1, 2, 1, 0]),
            (Rspec, "4 examples, 1 failure, 1 pending", [2, 1, 1, 0]),
            (Rails, "3 runs, 2 assertions, 0 failures, 0 errors, 1 skips", [2, 0, 1, 0]),
            (
                Dotnet,
                "  Skipped 7\nPassed!  - Failed:     0, Passed:     2, Skipped:     1, Total:     3, Duration: 4 ms - A.dll",
                [2, 0, 1, 0],
            ),
            (
                Dotnet,
                "Total tests: 3\n     Passed: 1\n     Failed: 1\n    Skipped: 1\n Total time: 0.8 Seconds",
                [1, 1, 1, 0],
            ),
            (
                Dotnet,
                "Test summary: total: 3, failed: 0, \x1b[32;1msucceeded: 2\x1b[m, skipped: 1, duration: 1.3s",
                [2, 0, 1, 0],
            ),
        ];
        for (framework, output, wanted) in table {
            let mut summary = Summary::default();
            output.lines().for_each(|line| summary.line(framework, &format!("{line}\r\n")));
            let found = summary.counts().map(|it| [it.passed, it.failed, it.skipped, it.subtests]);
            assert_eq!((found, summary.narrowed), (Some(wanted), false), "{output}");
        }
    }
}
