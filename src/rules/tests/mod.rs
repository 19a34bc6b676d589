//! The number of tests that a commit is said to add.

mod tally;

use self::tally::{FileTests, Tally, is_for_tests};
use super::files::Matcher;
use super::versions::Versions;
use super::{Case, Check, Rule, Rulings, Stated};
use crate::files::name_words;
use crate::model::wording::{counted, some_of};
use crate::model::{Basis, Family, Form, Severity, TestCount};

pub static RULE: Rule = Rule {
    id: "tests/count",
    severity: Some(Severity::Warning),
    summary: "A number of new tests that the diff does not add.",
    doc: "\
A number of tests is easily guessed, or carried over from an earlier commit, and a reviewer takes it on trust.

    Added 12 tests.                     <- the diff defines 3

Tests are counted by their definitions, for the usual frameworks of Python, JavaScript, TypeScript, Rust, Go, Java,
Kotlin, Ruby and C#. The number is confirmed when it is that of the commit, or of the file, class or topic that it is
given for. It is contradicted when it is more than the diff could hold, or when it is not that of a new file. The hook
warns if it finds the tests unstaged, or if the commit adds some and the number is too high by at least three and by at
least a sixth. Otherwise, and after the commit, it is a note.

A smaller number may be a subtotal. A larger one is left alone where tests are parametrised, made in a loop or written
for an unknown framework, and in a commit that calls itself documentation. A test that moves may be counted as new.
`check --message --fix` corrects the number where there is only one way to count.

Remedy: correct the number, or stage the tests.",
    check: Check::Message(check),
};

/// The most numbers that are checked in one message.
const MOST_COUNTS: usize = 100;
/// With more files of tests than this, a commit is not counted.
const MOST_FILES: usize = 400;
/// The least number that is taken for the diff's where the tests are not called new.
const DISTINCTIVE: u64 = 3;
/// Nobody acts on fewer missing tests than this, or than a sixth of those that are claimed.
const MISLEADING: u64 = 3;

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    if case.facts.test_counts.is_empty() {
        return;
    }
    let Some(changes) = case.evidence.changes() else { return };
    let for_tests: Vec<_> = changes.iter().filter(|change| is_for_tests(&change.path)).collect();
    let read = || for_tests.iter().map(|change| Versions::of(case, change).map(FileTests::of)).collect();
    let files: Option<Vec<FileTests>> = (for_tests.len() <= MOST_FILES).then(read).flatten();
    for count in case.at_most(MOST_COUNTS, "numbers of tests", case.facts.test_counts.iter()) {
        let stated = Stated::in_form(Family::Tests, count.at, count.form);
        match &files {
            Some(files) => judge(case, rulings, count, stated, files),
            None => rulings.doubt(stated, "the commit has too many tests to count, or some cannot be read"),
        }
    }
}

/// The tests that a number is about.
struct CountedTests {
    tally: Tally,
    /// The file or the class; `None` for the whole diff.
    name: Option<String>,
    is_new_file: bool,
}

impl CountedTests {
    /// The file or the class of that name, if the diff has one, and otherwise the whole diff.
    fn of(within: Option<&str>, files: &[FileTests]) -> Self {
        let all: Vec<&FileTests> = files.iter().collect();
        if let Some(within) = within {
            let matcher = Matcher::new(within);
            if let [file] = files.iter().filter(|file| matcher.names(&file.path)).collect::<Vec<_>>()[..] {
                return Self {
                    tally: Tally::of(&[file], |_| true),
                    name: Some(file.path.clone()),
                    is_new_file: file.is_new,
                };
            }
            let in_class = Tally::of(&all, |test| test.is_in(within));
            if in_class.most() > 0 {
                return Self {
                    tally: Tally { lost: 0, ..in_class },
                    name: Some(format!("`{within}`")),
                    is_new_file: false,
                };
            }
        }
        Self { tally: Tally::of(&all, |_| true), name: None, is_new_file: false }
    }

    /// The files whose paths have a word of the topic, where that sets them apart from others that gain tests.
    fn of_topic(topic: &[String], whole: &Self, files: &[FileTests]) -> Option<Self> {
        let gaining = files.iter().filter(|file| whole.tally.places.iter().any(|(path, _)| *path == file.path));
        let has = |file: &FileTests, word: &String| name_words(&file.path).contains(word);
        let telling: Vec<&String> = topic.iter().filter(|word| !gaining.clone().all(|file| has(file, word))).collect();
        let meant: Vec<&FileTests> = gaining.filter(|file| telling.iter().any(|word| has(file, word))).collect();
        let name = some_of(&meant.iter().map(|file| &file.path).collect::<Vec<_>>(), 3);
        (!meant.is_empty()).then(|| Self { tally: Tally::of(&meant, |_| true), name: Some(name), is_new_file: false })
    }

    /// Whether it is the place that the message gives.
    fn is_that_of(&self, count: &TestCount) -> bool {
        self.name.is_some() == count.within.is_some()
    }

    /// "the diff adds 3 tests"
    fn gain(&self) -> String {
        let tests = counted(self.tally.added as usize, "test");
        self.name.as_ref().map_or_else(|| format!("the diff adds {tests}"), |name| format!("{name} gains {tests}"))
    }

    /// The same, with where they begin and what goes.
    fn proof(&self) -> String {
        let places: Vec<String> = self.tally.places.iter().map(|(path, line)| format!("{path}:{line}")).collect();
        let from = if places.is_empty() { String::new() } else { format!(", from {}", some_of(&places, 3)) };
        let lost = if self.tally.lost == 0 { String::new() } else { format!(", and loses {}", self.tally.lost) };
        format!("{}{from}{lost}", self.gain())
    }
}

fn judge(case: &Case<'_>, rulings: &mut Rulings<'_>, count: &TestCount, stated: Stated, files: &[FileTests]) {
    let scope = CountedTests::of(count.within.as_deref(), files);
    let (tally, number) = (&scope.tally, count.number);
    if !scope.is_that_of(count) && !count.added {
        return;
    }
    let is_too_many = number > tally.most() + if count.about { number / 5 } else { 0 };
    // Nobody is misled where a file has one test more than is said.
    let is_too_few =
        scope.is_new_file && !count.about && !count.added && number + 1 < tally.added && is_only(case, count);
    let stated = stated.of_result(scope.name.is_some());
    let topic = count.within.is_none().then(|| CountedTests::of_topic(&count.topic, &scope, files)).flatten();
    // The total says nothing of one topic among several, and a small number in loose words meets it by chance.
    let is_sibling =
        |other: &TestCount| other.added == count.added && other.number != number && !other.topic.is_empty();
    let is_total = (count.topic.is_empty() || !case.facts.test_counts.iter().any(is_sibling))
        && (count.added || number >= DISTINCTIVE && (count.form > Form::Loose || tally.places.len() == 1));
    let meant = topic.as_ref().or((scope.is_that_of(count) && (scope.name.is_some() || is_total)).then_some(&scope));
    if let Some(meant) = meant.filter(|meant| meant.tally.adds(number)) {
        rulings.confirm(stated, Basis::Tree, meant.proof()).path = meant.tally.places.first().map(|it| it.0.clone());
    } else if let Some(name) = scope.name.as_ref().filter(|_| !count.added && number == tally.added + tally.kept) {
        rulings.confirm(stated, Basis::Tree, format!("{name} has {}", counted(number as usize, "test")));
    } else if tally.is_open {
        rulings.consistent(stated, format!("{}, and a table or an unknown framework may make more", scope.proof()));
    } else if is_too_many && (count.added || scope.is_new_file) || is_too_few && tally.parts == 0 {
        accuse(case, rulings, count, stated, &scope);
    } else if is_too_many {
        rulings.doubt(stated, scope.proof());
    } else {
        rulings.consistent(stated, scope.proof());
    }
}

/// Whether no other number is given for the same tests, of which this could be a part or the sum.
fn is_only(case: &Case<'_>, count: &TestCount) -> bool {
    let is_rival = |other: &&TestCount| other.within == count.within || count.within.is_none();
    case.facts.test_counts.iter().filter(is_rival).count() == 1
}

fn accuse(case: &Case<'_>, rulings: &mut Rulings<'_>, count: &TestCount, stated: Stated, scope: &CountedTests) {
    // A documentation commit reports on other work.
    if stated.form == Form::Loose || case.document.calls_itself_documentation() || case.excuses.other_diffs {
        return rulings.doubt(stated, scope.proof());
    }
    let tally = &scope.tally;
    let message = format!("the message says {}, but {}", counted(count.number as usize, "test"), scope.gain());
    let missing = count.number.saturating_sub(tally.added);
    // A number beside no new test at all sums up earlier commits.
    let severity = if tally.added > 0 && missing >= MISLEADING.max(count.number.div_ceil(6)) {
        case.hook_warning(&RULE)
    } else {
        Severity::Note
    };
    let finding = rulings.contradict(stated, Basis::Tree, severity, message, scope.proof());
    finding.help("correct the number");
    let added_by = |files: &mut dyn Iterator<Item = Versions>| {
        let other = CountedTests::of(count.within.as_deref(), &files.map(FileTests::of).collect::<Vec<_>>());
        (other.is_that_of(count) && other.tally.added > 0).then_some(other.tally)
    };
    if missing > 0
        && let Some(unstaged) = added_by(&mut Versions::unstaged(case, is_for_tests))
    {
        let paths: Vec<String> = unstaged.places.into_iter().map(|(path, _)| path).collect();
        finding.evidence(format!("{} more in {}, which is not staged", unstaged.added, some_of(&paths, 3)));
        finding.help(format!("stage {}, or correct the number", some_of(&paths, 3))).paths(paths);
        finding.severity = Severity::Warning;
        return;
    }
    // A few tests would match those of some commit by chance.
    let makes_up = |files: &mut dyn Iterator<Item = Versions>| added_by(files).filter(|it| it.added == missing);
    if missing > tally.added
        && let Some((commit, _)) = Versions::in_recent_commit(case, is_for_tests, makes_up)
    {
        finding.evidence(format!("{} came earlier: {commit}", counted(missing as usize, "test")));
    }
    let has_one_count = tally.added > 0 && tally.lost + tally.parts == 0 && scope.is_that_of(count);
    if let Some(digits) = count.digits.filter(|_| has_one_count && !count.about && is_only(case, count)) {
        let number = tally.added.to_string();
        finding.correction(case.document.reworded(count.at, digits, &number)).edit(digits, number);
    }
}
