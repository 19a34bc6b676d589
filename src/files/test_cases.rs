//! The tests that a file defines, for the usual frameworks of each language.
//!
//! Nesting is read from indentation, in the code that is left when comments and strings are blanked.

use super::test_frameworks::{frameworks, opens};
use super::{Part, blanked, language};

/// Blocks inside one another. Deeper ones join the innermost.
const DEEPEST: usize = 32;

/// Whether a test is skipped, ignored or expected to fail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    #[default]
    Never,
    /// Under a condition.
    Sometimes,
    Always,
}

/// One definition of a test.
#[derive(Clone, Debug)]
pub struct TestCase {
    /// Its title, or its name with the keywords before it.
    pub name: String,
    pub line: u32,
    /// The line that opens the class or the group around it.
    pub group: String,
    /// Whether it is a subtest or a benchmark, which some count and some do not.
    pub is_part: bool,
    /// Whether a table or a loop has it run several times.
    pub is_generated: bool,
    pub skip: Skip,
    /// The line of the marker that makes it, or its group, the only one to run.
    pub focus: Option<u32>,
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
    /// The test or the part that it is.
    own: Option<usize>,
    repeats: bool,
    skip: Skip,
    focus: Option<u32>,
}

/// Whether the tests of such a file can be counted.
pub fn has_known_tests(path: &str) -> bool {
    frameworks(path).is_some()
}

/// Whether a file that is not named as a test may hold some, as Rust's do.
pub fn may_hold_tests(path: &str) -> bool {
    frameworks(path).is_some_and(|row| row.tests.is_empty())
}

/// What tells a test from the others: its title, which may be on the next line, or its header up to the parameters.
fn name(code: &str, line: &str, next: &str) -> String {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let line = if line.ends_with('(') && next.starts_with(QUOTES) { next } else { line };
    let header = line.split('{').next().unwrap_or(line);
    let name = match header.find(QUOTES).filter(|_| !code.contains("def ")) {
        Some(quote) => line[quote + 1..].split(&line[quote..=quote]).next(),
        None => header.rsplit_once('(').map(|(name, _)| name),
    };
    name.unwrap_or(line).to_owned()
}

/// How surely a marker skips: its first argument may be a condition, as in `skipif(WINDOWS, reason="…")`.
fn skip_of(code: &str, next: &str) -> Skip {
    let arguments = code.split_once('(').map_or("", |(_, rest)| if rest.trim_end().is_empty() { next } else { rest });
    let first = arguments.split([',', ')']).next().unwrap_or_default().trim();
    let is_named =
        first.split_once('=').is_some_and(|(name, value)| !value.starts_with('=') && !name.ends_with(['!', '<', '>']));
    let has_condition = !first.is_empty() && !is_named && !first.eq_ignore_ascii_case("true");
    let is_build_tag = code.strip_prefix("//go:build ").is_some_and(|tags| tags.trim_end() != "ignore")
        || code.contains("[cfg(feature");
    if has_condition || is_build_tag || code.contains(" if ") || code.contains(" unless ") {
        Skip::Sometimes
    } else {
        Skip::Always
    }
}

/// The tests of a file, in order; none for a language that is not known.
pub fn test_cases(path: &str, content: &[u8]) -> Vec<TestCase> {
    let Some((language, row)) = language(path).zip(frameworks(path)) else { return Vec::new() };
    let searches = row.searches();
    let code = blanked(language, content, &[Part::Comment, Part::String]);
    let (code, text) = (String::from_utf8_lossy(&code), String::from_utf8_lossy(content));
    let (mut tests, mut blocks): (Vec<TestCase>, Vec<Block<'_>>) = Default::default();
    // What the attributes since the last definition have said.
    let (mut marked, mut other, mut tabled) = (false, false, false);
    let mut attribute_indent = None;
    let (mut skip, mut file_skip) = (Skip::Never, Skip::Never);
    let mut lines = (1..).zip(code.lines().zip(text.lines())).peekable();
    while let Some((number, (whole, line))) = lines.next() {
        let (next_code, next_line) = lines.peek().map_or(("", ""), |(_, (code, line))| (code.trim(), line.trim()));
        let (code, line) = (whole.trim_start_matches('\u{feff}').trim_start(), line.trim());
        let indent = whole.trim_start_matches('\u{feff}').len() - code.len();
        let has_entry = searches.any_entry.is_match(code);
        let opens = |entries, code| has_entry && opens(entries, code);
        let has_table = has_entry && row.tables.split_terminator('|').any(|table| code.contains(table));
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
        let skip_by = |markers| if opens(markers, code) { skip_of(code, next_code) } else { Skip::Never };
        skip = skip.max(skip_by(row.skips));
        let has_definition = code.trim_end().ends_with(['{', '}', ';']);
        attribute_indent = (is_attribute && !has_definition).then_some(indent);
        if attribute_indent.is_some() {
            continue;
        }
        if blocks.last().is_none_or(|block| block.test.is_none()) {
            let rest = blocks.last_mut().map_or(&mut file_skip, |block| &mut block.skip);
            *rest = skip_by(row.skips_rest).max(*rest);
        }
        let around = blocks.last();
        skip = skip.max(around.map_or(file_skip, |block| block.skip));
        let focus = around.and_then(|block| block.focus).or(opens(row.focuses, code).then_some(number));
        let mut own = None;
        let (mut test, repeats) = (around.and_then(|it| it.test), tabled || around.is_some_and(|it| it.repeats));
        let is_part = opens(row.parts, code);
        // A harness of the project's own may have a method `test(name, body) {`.
        other |= code.starts_with("test(") && code.trim_end().ends_with(") {") && !code.contains("function");
        if is_part || test.is_none() && !other && (marked || opens(row.tests, code)) {
            let group = around.map_or("", |block| block.line).to_owned();
            own = Some(tests.len());
            test = test.or(own);
            let name = name(code, line, next_line);
            tests.push(TestCase { name, line: number, group, is_part, is_generated: repeats, skip, focus });
        } else if let Some(test) = test.filter(|_| has_table) {
            tests[test].is_generated = true;
        }
        if let Some(test) = test.filter(|_| !code.contains(" = ")) {
            // A statement that is nested in an `if` or a loop may never be reached.
            let (test, most) =
                own.or(around.and_then(|it| it.own)).map_or((test, Skip::Sometimes), |it| (it, Skip::Always));
            tests[test].skip = skip_by(row.stops).min(most).max(tests[test].skip);
        }
        if blocks.len() < DEEPEST {
            blocks.push(Block { indent, line, test, own, repeats: repeats || opens(row.loops, code), skip, focus });
        }
        (marked, other, tabled, skip) = (false, false, false, Skip::Never);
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
