//! Counts the tests that a change adds, in each of the ways that an honest author might.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::paths::{self, Class};
use crate::files::{Content, TestCase, has_known_tests, language, may_hold_tests, test_cases};
use crate::rules::versions::Versions;

/// The tests of one changed file.
pub struct FileTests {
    pub path: String,
    pub is_new: bool,
    added: Vec<TestCase>,
    kept: Vec<TestCase>,
    /// The names of the definitions that it has lost, by a move or to a new name perhaps.
    lost: Vec<String>,
    grew: bool,
}

/// The tests of some files, or of one group in them.
#[derive(Default)]
pub struct Tally {
    /// The definitions that are new to their file.
    pub added: u64,
    /// Those of them that another file has lost.
    pub moved: u64,
    pub lost: u64,
    pub kept: u64,
    /// The new subtests and benchmarks.
    pub parts: u64,
    /// Whether a table, a loop or an unknown framework may make any number of them.
    pub is_open: bool,
    /// The files that gain tests, each with the line of the first.
    pub places: Vec<(String, u32)>,
}

pub fn is_for_tests(path: &str) -> bool {
    paths::class(path) == Class::Test || may_hold_tests(path)
}

impl FileTests {
    pub fn of(file: Versions) -> Self {
        let mut left: FxHashMap<(String, bool), usize> = FxHashMap::default();
        for test in test_cases(&file.path, &file.before) {
            *left.entry((test.name, test.is_part)).or_default() += 1;
        }
        let (kept, added) = test_cases(&file.path, &file.after).into_iter().partition(|test| {
            left.get_mut(&(test.name.clone(), test.is_part)).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
        });
        let lost = left.into_iter().filter(|((_, is_part), _)| !is_part);
        let lost = lost.flat_map(|((name, _), left)| std::iter::repeat_n(name, left)).collect();
        let (is_new, grew) = (file.before.is_empty(), file.after.len() > file.before.len());
        Self { path: file.path, is_new, added, kept, lost, grew }
    }

    /// Whether it may gain tests that are no definitions: rows of a table, or scripts of an unknown framework.
    fn hides_tests(&self, nothing_else_does: bool) -> bool {
        let is_script =
            !has_known_tests(&self.path) && language(&self.path).is_some_and(|it| it.content == Content::Code);
        let is_data = self.kept.is_empty() && self.added.is_empty() && !may_hold_tests(&self.path);
        let gains_rows = self.added.is_empty() && self.kept.iter().any(|test| test.is_generated);
        self.grew && (is_script || gains_rows || is_data && nothing_else_does)
    }
}

impl Tally {
    /// Of the tests that are `wanted` in these files.
    pub fn of(files: &[&FileTests], wanted: impl Fn(&TestCase) -> bool) -> Self {
        let mut tally = Self::default();
        let lost: FxHashSet<&String> = files.iter().flat_map(|file| &file.lost).collect();
        for file in files {
            for (place, test) in file.added.iter().filter(|test| wanted(test)).enumerate() {
                *if test.is_part { &mut tally.parts } else { &mut tally.added } += 1;
                tally.moved += u64::from(!test.is_part && lost.contains(&test.name));
                tally.is_open |= test.is_generated;
                tally.places.extend((place == 0).then(|| (file.path.clone(), test.line)));
            }
            tally.kept += file.kept.iter().filter(|test| wanted(test) && !test.is_part).count() as u64;
            tally.lost += file.lost.len() as u64;
        }
        tally.is_open |= files.iter().any(|file| file.hides_tests(tally.added == 0));
        tally
    }

    /// Whether the number is that of the new definitions, less the moved ones or all the lost ones.
    pub fn adds(&self, number: u64) -> bool {
        number + self.moved == self.added || number + self.lost == self.added
    }

    /// The most that anyone could count.
    pub fn most(&self) -> u64 {
        self.added + self.parts
    }
}
