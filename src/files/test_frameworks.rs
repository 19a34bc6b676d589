//! How the usual frameworks of each language define, skip and focus tests.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;

use super::language;

/// How the frameworks of a language write tests. Each field lists starts of lines, parted by `|`, unless it says otherwise.
pub struct Frameworks {
    languages: &'static [&'static str],
    /// What defines a test.
    pub tests: &'static str,
    /// The attributes that make a test of the function after them.
    pub marks: &'static str,
    /// What makes something else of the function after it, or of its own.
    pub others: &'static str,
    /// What some count as a test and some do not: a subtest, a benchmark.
    pub parts: &'static str,
    /// What has a test run many times, from anywhere in a line above it, around it or in it.
    pub tables: &'static str,
    /// What does so for the tests and parts inside it.
    pub loops: &'static str,
    /// What skips a test or a group, or lets it fail, on its first line or in an attribute.
    pub skips: &'static str,
    /// The statements that do so from inside a test. Two spaces stand for a string.
    pub stops: &'static str,
    /// The statements that do so for the rest of a file or a class.
    pub skips_rest: &'static str,
    /// What makes a test or a group the only one to run.
    pub focuses: &'static str,
}

const NONE: Frameworks = Frameworks {
    languages: &[],
    tests: "",
    marks: "",
    others: "",
    parts: "",
    tables: "",
    loops: "",
    skips: "",
    stops: "",
    skips_rest: "",
    focuses: "",
};

static FRAMEWORKS: [Frameworks; 7] = [
    Frameworks {
        languages: &["Python"],
        tests: "def test|async def test",
        others: "@pytest.fixture|@pytest_asyncio.fixture|@fixture",
        tables: "parametrize|parameterized|subTest(|@ddt|@data(",
        skips: "@pytest.mark.skip|@pytest.mark.xfail|@mark.skip|@mark.xfail|@unittest.skip|@skip(|@skip$|@skipIf(|@skipUnless(|\
            @unittest.expectedFailure|@expectedFailure",
        stops: "pytest.skip(|pytest.xfail(|self.skipTest(|raise unittest.SkipTest|raise SkipTest",
        skips_rest: "pytestmark = pytest.mark.skip|pytestmark = pytest.mark.xfail|pytestmark = [pytest.mark.skip|pytest.skip(|\
            __test__ = False",
        loops: "for ",
        ..NONE
    },
    Frameworks {
        languages: &["JavaScript", "TypeScript"],
        tests: "it(|test(|it.|test.|xit(|xtest(|fit(|specify(|Deno.test(|bench(",
        others: "test.describe|test.before|test.after|test.use|test.step|test.set|test.slow|test.extend|test.info",
        parts: "t.test(|await t.test(|await t.step(",
        tables: ".each|.for(",
        loops: "for |for(|function |async function |export function |.forEach(|.map(",
        skips: ".skip(|.skip.|.skipIf(|.runIf(|.todo(|.fixme(|.failing(|.fails(|xit(|xtest(|xdescribe(|xcontext(|{ skip: true|\
            { skip:  |{ todo: true",
        stops: "this.skip(|test.skip(|test.fixme(|test.fail(|t.skip(|t.todo(|ctx.skip(|context.skip(",
        focuses: ".only(|.only.|fit( |fdescribe(|{ only: true",
        ..NONE
    },
    Frameworks {
        languages: &["Rust"],
        marks: "#[test|#[tokio::test|#[rstest|#[async_std::test|#[sqlx::test|#[actix_web::test|#[wasm_bindgen_test|#[quickcheck",
        parts: "#[bench",
        tables: "#[case|#[values|#[test_case|#[test_matrix|#[apply",
        loops: "macro_rules!",
        skips: "#[ignore|, ignore)]|, ignore = |#[cfg(not|#[cfg(all|#[cfg(any|#[cfg(feature|#[cfg(target|#[cfg(unix|#[cfg(windows",
        skips_rest: "#![cfg(not|#![cfg(all|#![cfg(any|#![cfg(feature|#![cfg(target|#![cfg(unix|#![cfg(windows",
        ..NONE
    },
    Frameworks {
        languages: &["Go"],
        tests: "func Test|) Test|It(|XIt(|PIt(|FIt(",
        others: "func TestMain(",
        parts: "t.Run(|s.Run(|func Benchmark|func Example|func Fuzz|Entry(",
        tables: "[]struct|]struct {",
        skips: "XIt(|PIt(|XDescribe(|PDescribe(|XContext(|PContext(",
        stops: "t.Skip(|t.Skipf(|t.SkipNow(|.T().Skip(|Skip(|{ t.Skip",
        skips_rest: "//go:build ",
        focuses: "FIt(|FDescribe(|FContext(",
        loops: "for ",
        ..NONE
    },
    Frameworks {
        languages: &["Java", "Kotlin"],
        marks: "@Test|@ParameterizedTest|@RepeatedTest|@org.junit.Test",
        tests: "public void test",
        others: "@TestInstance|@TestMethodOrder|@Testcontainers|@TestConfiguration|@TestPropertySource",
        tables: "@ParameterizedTest|@RepeatedTest|@TestFactory|Parameterized|dataProvider",
        skips: "@Disabled|@Ignore|@org.junit.Ignore|@org.junit.jupiter.api.Disabled| @Disabled| @Ignore|(enabled = false|(enabled=false",
        ..NONE
    },
    Frameworks {
        languages: &["C#"],
        marks: "[Fact|[Theory|[Test]|[Test,|[Test(|[TestCase|[TestMethod|[DataTestMethod",
        tables: "[Theory|[TestCase|[DataRow|[DynamicData|[Values",
        skips: "[Ignore|, Ignore(|[Explicit|(Skip =|(Skip=|, Skip =",
        stops: "Assert.Ignore(|Assert.Inconclusive(|Assert.Skip(",
        ..NONE
    },
    Frameworks {
        languages: &["Ruby"],
        tests: "it |it(|xit |fit |xspecify |xscenario |specify |scenario |test |test(|def test_|should ",
        tables: "shared_examples|it_behaves_like|include_examples",
        loops: ".each|.times",
        skips: "xit |xspecify |xscenario |xdescribe |xcontext |, skip: true|, skip:  |, :skip do|, pending: true|, pending:  |, :pending do",
        stops: "skip$|skip  |skip(|pending$|pending  |pending(",
        focuses: "fit  |fdescribe |fcontext |, focus: true|, :focus do",
        ..NONE
    },
];

pub fn frameworks(path: &str) -> Option<&'static Frameworks> {
    let name = language(path)?.name;
    FRAMEWORKS.iter().find(|row| row.languages.contains(&name))
}

/// Whether a line has one of the entries. One that begins with punctuation or a space may stand anywhere in it, and one
/// that ends in `$` is the whole line.
pub fn opens(entries: &str, line: &str) -> bool {
    entries.split_terminator('|').any(|entry| match entry.strip_suffix('$') {
        Some(whole) => line.trim_end() == whole,
        None if entry.starts_with(['.', ')', '(', '{', ',', ' ']) => line.contains(entry),
        None => line.starts_with(entry),
    })
}

/// Searches that find the entries of a row anywhere, to tell quickly which lines are worth reading.
pub struct Searches {
    pub any_entry: AhoCorasick,
    /// Only what skips or focuses a test.
    pub marker: AhoCorasick,
}

impl Frameworks {
    pub fn searches(&'static self) -> &'static Searches {
        static SEARCHES: [OnceLock<Searches>; FRAMEWORKS.len()] = [const { OnceLock::new() }; _];
        let search = |lists: &[&str]| {
            let entries = lists.iter().flat_map(|list| list.split_terminator('|'));
            AhoCorasick::new(entries.map(|entry| entry.trim_end_matches([' ', '$']))).expect("the entries are few")
        };
        let row = FRAMEWORKS.iter().position(|row| std::ptr::eq(row, self)).expect("it is a row of the table");
        SEARCHES[row].get_or_init(|| {
            let markers = [self.skips, self.stops, self.skips_rest, self.focuses];
            let others = [self.tests, self.marks, self.others, self.parts, self.tables, self.loops];
            Searches { any_entry: search(&[&markers[..], &others].concat()), marker: search(&markers) }
        })
    }
}
