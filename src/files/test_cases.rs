//! The tests that a file defines, for the usual frameworks of each language.
//!
//! Nesting is read from indentation, in the code that is left when comments and strings are blanked.

use super::{Part, blanked, language};

/// How the frameworks of a language write tests. Each field lists starts of lines, parted by `|`, unless it says otherwise.
struct Frameworks {
    languages: &'static [&'static str],
    /// What defines a test.
    tests: &'static str,
    /// The attributes that make a test of the function after them.
    marks: &'static str,
    /// What makes something else of the function after it, or of its own.
    others: &'static str,
    /// What some count as a test and some do not: a subtest, a benchmark.
    parts: &'static str,
    /// What has a test run many times, from anywhere in a line above it, around it or in it.
    tables: &'static str,
    /// What does so for the tests and parts inside it.
    loops: &'static str,
}

const NONE: Frameworks =
    Frameworks { languages: &[], tests: "", marks: "", others: "", parts: "", tables: "", loops: "" };

static FRAMEWORKS: &[Frameworks] = &[
    Frameworks {
        languages: &["Python"],
        tests: "def test|async def test",
        others: "@pytest.fixture|@pytest_asyncio.fixture|@fixture",
        tables: "parametrize|parameterized|subTest(|@ddt|@data(",
        loops: "for ",
        ..NONE
    },
    Frameworks {
        languages: &["JavaScript", "TypeScript"],
        tests: "it(|test(|it.|test.|xit(|fit(|specify(|Deno.test(|bench(",
        others: "test.describe|test.before|test.after|test.use|test.step|test.set|test.slow|test.extend|test.info",
        parts: "t.test(|await t.test(|await t.step(",
        tables: ".each|.for(",
        loops: "for |for(|function |async function |export function |.forEach(|.map(",
        ..NONE
    },
    Frameworks {
        languages: &["Rust"],
        marks: "#[test|#[tokio::test|#[rstest|#[async_std::test|#[sqlx::test|#[actix_web::test|#[wasm_bindgen_test|#[quickcheck",
        parts: "#[bench",
        tables: "#[case|#[values|#[test_case|#[test_matrix|#[apply",
        loops: "macro_rules!",
        ..NONE
    },
    Frameworks {
        languages: &["Go"],
        tests: "func Test|) Test|It(",
        others: "func TestMain(",
        parts: "t.Run(|s.Run(|func Benchmark|func Example|func Fuzz|Entry(",
        tables: "[]struct|]struct {",
        loops: "for ",
        ..NONE
    },
    Frameworks {
        languages: &["Java", "Kotlin"],
        marks: "@Test|@ParameterizedTest|@RepeatedTest|@org.junit.Test",
        tests: "public void test",
        others: "@TestInstance|@TestMethodOrder|@Testcontainers|@TestConfiguration|@TestPropertySource",
        tables: "@ParameterizedTest|@RepeatedTest|@TestFactory|Parameterized|dataProvider",
        ..NONE
    },
    Frameworks {
        languages: &["C#"],
        marks: "[Fact|[Theory|[Test]|[Test,|[Test(|[TestCase|[TestMethod|[DataTestMethod",
        tables: "[Theory|[TestCase|[DataRow|[DynamicData|[Values",
        ..NONE
    },
    Frameworks {
        languages: &["Ruby"],
        tests: "it |it(|specify |scenario |test |test(|def test_|should ",
        tables: "shared_examples|it_behaves_like|include_examples",
        loops: ".each|.times",
        ..NONE
    },
];

/// Blocks inside one another. Deeper ones join the innermost.
const DEEPEST: usize = 32;

/// One definition of a test.
#[derive(Clone, Debug)]
pub struct TestCase {
    /// Its name or title, with the keyword before it.
    pub name: String,
    pub line: u32,
    /// The line that opens the class or the group around it.
    group: String,
    /// Whether it is a subtest or a benchmark, which some count and some do not.
    pub is_part: bool,
    /// Whether a table or a loop has it run several times.
    pub is_generated: bool,
}

impl TestCase {
    /// Whether it stands in a class or a group of this name.
    pub fn is_in(&self, name: &str) -> bool {
        self.group.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
    }
}

/// A line with deeper ones after it.
struct Block<'t> {
    indent: usize,
    line: &'t str,
    /// The test that it is or lies in.
    test: Option<usize>,
    repeats: bool,
}

/// Whether a line has one of the entries. One that begins with a sign may stand anywhere in it.
fn opens(entries: &str, line: &str) -> bool {
    let has = |entry: &str| if entry.starts_with(['.', ')']) { line.contains(entry) } else { line.starts_with(entry) };
    entries.split_terminator('|').any(has)
}

/// Whether the tests of such a file can be counted.
pub fn has_known_tests(path: &str) -> bool {
    frameworks(path).is_some()
}

fn frameworks(path: &str) -> Option<&'static Frameworks> {
    let name = language(path)?.name;
    FRAMEWORKS.iter().find(|row| row.languages.contains(&name))
}

/// Whether a file that is not named as a test may hold some, as Rust's do.
pub fn may_hold_tests(path: &str) -> bool {
    frameworks(path).is_some_and(|row| row.tests.is_empty())
}

/// What tells a test from the others: its title with the call around it, or its header up to the parameters.
fn name(code: &str, line: &str) -> String {
    let is_titled = line.contains(['"', '\'', '`']) && !code.contains("def ");
    let end = if is_titled { line.rfind(['"', '\'', '`']) } else { line.rfind('(').filter(|&at| at > 0) };
    line[..end.unwrap_or(line.len())].to_owned()
}

/// The tests of a file, in order; none for a language that is not known.
pub fn test_cases(path: &str, content: &[u8]) -> Vec<TestCase> {
    let Some((language, row)) = language(path).zip(frameworks(path)) else { return Vec::new() };
    let code = blanked(language, content, &[Part::Comment, Part::String]);
    let (code, text) = (String::from_utf8_lossy(&code), String::from_utf8_lossy(content));
    let (mut tests, mut blocks): (Vec<TestCase>, Vec<Block<'_>>) = Default::default();
    // What the attributes since the last definition have said.
    let (mut marked, mut other, mut tabled) = (false, false, false);
    let mut attribute_indent = None;
    for (number, (whole, line)) in (1..).zip(code.lines().zip(text.lines())) {
        let (code, line) = (whole.trim_start_matches('\u{feff}').trim_start(), line.trim());
        let indent = whole.trim_start_matches('\u{feff}').len() - code.len();
        let has_table = row.tables.split_terminator('|').any(|table| code.contains(table));
        // A closing bracket goes on with what it closes, and deeper lines with their attribute.
        if code.is_empty() || code.starts_with([')', ']', '}', '{']) || attribute_indent.is_some_and(|at| indent > at) {
            continue;
        }
        while blocks.pop_if(|block| block.indent >= indent).is_some() {}
        let is_attribute =
            code.starts_with('@') || code.starts_with("#[") || code.starts_with('[') && language.name == "C#";
        other |= opens(row.others, code);
        marked |= opens(row.marks, code);
        tabled |= has_table;
        let has_definition = code.trim_end().ends_with(['{', '}', ';']);
        attribute_indent = (is_attribute && !has_definition).then_some(indent);
        if attribute_indent.is_some() {
            continue;
        }
        let around = blocks.last();
        let (mut test, repeats) = (around.and_then(|it| it.test), tabled || around.is_some_and(|it| it.repeats));
        let is_part = opens(row.parts, code);
        // A harness of the project's own may have a method `test(name, body) {`.
        other |= code.starts_with("test(") && code.trim_end().ends_with(") {") && !code.contains("function");
        if is_part || test.is_none() && !other && (marked || opens(row.tests, code)) {
            let group = around.map_or("", |block| block.line).to_owned();
            test = test.or(Some(tests.len()));
            tests.push(TestCase { name: name(code, line), line: number, group, is_part, is_generated: repeats });
        } else if let Some(test) = test.filter(|_| has_table) {
            tests[test].is_generated = true;
        }
        if blocks.len() < DEEPEST {
            blocks.push(Block { indent, line, test, repeats: repeats || opens(row.loops, code) });
        }
        (marked, other, tabled) = (false, false, false);
    }
    // A fixture with parameters multiplies the tests that use it, and a shared group those that include it.
    if ["fixture(params", "pytest_generate_tests", "it_behaves_like", "include_examples"]
        .iter()
        .any(|it| code.contains(it))
    {
        tests.iter_mut().for_each(|test| test.is_generated = true);
    }
    tests
}

#[cfg(test)]
mod tests {
    use super::test_cases;

    /// A letter for each test: `t` for a plain one, `p` for a part, and a capital if it is generated.
    fn kinds(path: &str, text: &str) -> String {
        let letter = |test: &super::TestCase| {
            ['t', 'T', 'p', 'P'][2 * usize::from(test.is_part) + usize::from(test.is_generated)]
        };
        let found: String = test_cases(path, text.as_bytes()).iter().map(letter).collect();
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(test_cases(path, saved.as_bytes()).iter().map(letter).collect::<String>(), found);
        found
    }

    #[test]
    fn the_tests_of_each_language_are_found() {
        let table = [
            (
                "a.py",
                "def test_a(\n    x,\n):\n    def test_route(): pass\nclass TestB:\n    async def test_b(self): pass\n",
                "tt",
            ),
            (
                "a.py",
                "@pytest.fixture\ndef test_client(): pass\n# def test_a():\ns = '''\ndef test_b(): pass\n'''\n",
                "",
            ),
            (
                "a.py",
                "@pytest.mark.parametrize(\n    'n', [1],\n)\n@slow\ndef test_a(n): pass\ndef test_b(): pass\n",
                "Tt",
            ),
            (
                "a.ts",
                "test.describe('a', () => {\n  it('b', () => {\n    test.skip();\n  });\n  it.each([1])('c', f);\n});\n",
                "tT",
            ),
            ("a.js", "for (const a of b) {\n  test(a, f);\n}\ntest('c', f);\nitem(1);\ntest(name, body) {\n}\n", "Tt"),
            (
                "a.rs",
                "mod tests {\n    #[test]\n    #[ignore]\n    fn a() {}\n    fn b() {}\n    #[rstest]\n    #[case(1)]\n    fn c() {}\n}\n",
                "tT",
            ),
            (
                "a.go",
                "func TestMain(m *M) {\n}\nfunc TestA(t *T) {\n\tt.Run(\"a\", f)\n\tfor _, c := range cs {\n\t\tt.Run(c, f)\n\t}\n}\nfunc (s *S) TestB() {\n}\n",
                "tpPt",
            ),
            (
                "A.java",
                "class A {\n  @Test\n  void a() {}\n  @Test void b() {}\n  @ParameterizedTest\n  void c(int n) {}\n  void d() {}\n}\n",
                "ttT",
            ),
            (
                "A.cs",
                "class A\n{\n    [Fact]\n    public void B()\n    {\n    }\n    [Theory]\n    [InlineData(1)]\n    public void C(int n) { }\n}\n",
                "tT",
            ),
            ("a.rb", "describe A do\n  it 'b' do\n  end\n  [1, 2].each do |n|\n    it { a }\n  end\nend\n", "tT"),
        ];
        table.iter().for_each(|(path, text, wanted)| assert_eq!(kinds(path, text), *wanted, "{text}"));
    }
}
