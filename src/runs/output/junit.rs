//! The JUnit XML reports of Maven and Gradle, whose output gives no counts, or none that can be relied on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirEntry, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::runners::{out_of, tally};
use crate::runs::run::TestCounts;

/// Bytes at the start of a report that hold its `<testsuite>` tag.
const HEAD: u64 = 8 << 10;

/// The reports that were there before a run.
pub struct Reports {
    modules: BTreeSet<PathBuf>,
    old: BTreeMap<PathBuf, SystemTime>,
}

impl Reports {
    /// `files` are the paths under the build's folder. Each folder with a `src/test` is a module.
    pub fn before_run(folder: &Path, files: &[String]) -> Self {
        let modules = files.iter().filter_map(|file| Some(file.split_once("src/test/")?.0)).chain([""]);
        let modules: BTreeSet<&str> = modules.collect();
        let modules = modules.into_iter().map(|module| folder.join(module)).collect();
        Self { old: reports(&modules), modules }
    }

    /// The counts in those that have been written since.
    pub fn counts(&self) -> Option<TestCounts> {
        let written = reports(&self.modules).into_iter().filter(|(path, time)| self.old.get(path) != Some(time));
        written.filter_map(|(path, _)| counts_in(&path)).reduce(|sum, suite| sum + suite)
    }
}

fn reports(modules: &BTreeSet<PathBuf>) -> BTreeMap<PathBuf, SystemTime> {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = modules.iter().flat_map(|module| {
        let of_maven = ["target/surefire-reports", "target/failsafe-reports"].map(|folder| module.join(folder));
        entries(module.join("build/test-results")).map(|task| task.path()).chain(of_maven)
    });
    let is_report = |file: &DirEntry| file.file_name().to_string_lossy().starts_with("TEST-");
    let files = folders.flat_map(entries).filter(is_report);
    files.filter_map(|file| Some((file.path(), file.metadata().ok()?.modified().ok()?))).collect()
}

fn counts_in(report: &Path) -> Option<TestCounts> {
    let mut head = Vec::new();
    File::open(report).ok()?.take(HEAD).read_to_end(&mut head).ok()?;
    let head = String::from_utf8_lossy(&head);
    let tag = head.split_once("<testsuite ")?.1.split_once('>')?.0;
    // Each attribute is `name="value"`, and only a value that is a number counts.
    let parts: Vec<&str> = tag.split('"').collect();
    let numbers =
        || parts.chunks_exact(2).filter_map(|it| Some((it[1].parse().ok()?, it[0].trim().strip_suffix('=')?)));
    let (total, _) = numbers().find(|(_, name)| *name == "tests")?;
    Some(out_of(total, tally(numbers())))
}
