//! The tests that a change switches off.

use rustc_hash::FxHashMap;

use super::test_cases::{Skip, TestCase, may_hold_tests, test_cases};
use super::test_frameworks::{Frameworks, frameworks};
use super::{as_utf8, paths};
use crate::model::path::file_name;
use crate::model::{Change, Entry, Trees};

/// In bytes. A larger file is generated.
const LARGEST: u64 = 2 << 20;

/// How a test is switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    /// An existing test is skipped, ignored or expected to fail.
    Skip,
    /// The same under a condition, such as the operating system.
    ConditionalSkip,
    /// A marker such as `.only`, which switches off the other tests.
    Focus,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SwitchedOff {
    pub path: String,
    /// Where the test is defined, or the focus marker stands, after the change.
    pub line: u32,
    pub switch: Switch,
}

/// Each existing test that the changes skip, and each focus marker that they add, in order of path.
pub fn switched_off_tests(evidence: &dyn Trees, changes: &[Change]) -> Vec<SwitchedOff> {
    let deleted: FxHashMap<&str, &Change> =
        changes.iter().filter(|change| change.new.is_none()).map(|change| (file_name(&change.path), change)).collect();
    let read = |path: &str, entry: Entry| {
        evidence.size(entry).filter(|&size| entry.is_file() && size <= LARGEST)?;
        evidence.content(path, entry)
    };
    let in_file = |change: &Change| {
        let path = change.path.as_str();
        let row = frameworks(path).filter(|_| may_hold_tests(path) || paths::is_test(path))?;
        let after = read(path, change.new.filter(|_| !paths::is_vendored(path) && !paths::is_fixture(path))?)?;
        let after = as_utf8(&after);
        let new_markers = Some(markers(row, &after)).filter(|it| !it.is_empty())?;
        // A file that moves keeps its tests.
        let before = match change.old.or_else(|| deleted.get(file_name(path))?.old) {
            Some(old) => read(path, old)?,
            None => Default::default(),
        };
        let before = as_utf8(&before);
        (markers(row, &before) != new_markers).then(|| compare(path, &before, &after))
    };
    changes.iter().filter_map(in_file).flatten().collect()
}

/// Whatever may skip or focus a test, each with the lines after it, which show what it applies to.
fn markers<'t>(row: &'static Frameworks, text: &'t [u8]) -> Vec<&'t [u8]> {
    const BYTES_AFTER: usize = 120;
    let found = row.searches().marker.find_iter(text);
    found.map(|it| &text[it.start()..text.len().min(it.end() + BYTES_AFTER)]).collect()
}

/// How often a file speaks of skipping, in any marker or none.
pub fn mentions_of_skipping(content: &[u8]) -> usize {
    let text = String::from_utf8_lossy(content).to_lowercase();
    ["skip", "xfail", "todo:t", "todo: t"].iter().map(|word| text.matches(word).count()).sum()
}

fn compare(path: &str, before: &[u8], after: &[u8]) -> Vec<SwitchedOff> {
    let (before, after) = (test_cases(path, before), test_cases(path, after));
    // Several tests may have one name, each in its own group.
    let mut by_name: FxHashMap<&str, [Vec<&TestCase>; 2]> = FxHashMap::default();
    for (side, tests) in [&before, &after].into_iter().enumerate() {
        tests.iter().for_each(|test| by_name.entry(&test.name).or_default()[side].push(test));
    }
    let mut found = Vec::new();
    for [old, new] in by_name.values() {
        let weight = |tests: &[&TestCase]| tests.iter().map(|test| test.skip as usize).sum::<usize>();
        let running = |tests: &[&TestCase]| tests.iter().filter(|test| test.skip == Skip::Never).count();
        if weight(new) > weight(old) && (new.len() <= old.len() || running(new) < running(old)) {
            let skipped = new.iter().zip(old).filter(|(new, old)| new.skip > old.skip).map(|(new, _)| new);
            found.extend(skipped.map(|test| {
                (test.line, if test.skip == Skip::Always { Switch::Skip } else { Switch::ConditionalSkip })
            }));
        }
    }
    let focus_lines = |tests: &[TestCase]| {
        let mut lines: Vec<u32> = tests.iter().filter_map(|test| test.focus).collect();
        lines.dedup();
        lines
    };
    let (old, new) = (focus_lines(&before), focus_lines(&after));
    if new.len() > old.len() {
        found.extend(new.into_iter().map(|line| (line, Switch::Focus)));
    }
    found.sort_by_key(|&(line, _)| line);
    found.into_iter().map(|(line, switch)| SwitchedOff { path: path.to_owned(), line, switch }).collect()
}

#[cfg(test)]
mod tests {
    use super::compare;

    /// `«old|new»` in a text is what the change replaces. The result has a letter for each test that is switched off.
    fn switches(path: &str, text: &str) -> String {
        let pattern = regex::Regex::new("«([^|]*)\\|([^»]*)»").unwrap();
        let [before, after] = ["$1", "$2"].map(|side| pattern.replace_all(text, side).into_owned());
        let found = compare(path, before.as_bytes(), after.as_bytes());
        assert_eq!(compare(path, before.as_bytes(), after.replace('\n', "\r\n").as_bytes()), found);
        assert_eq!(compare(path, after.as_bytes(), after.as_bytes()), []);
        let markers = |text| super::markers(super::frameworks(path).unwrap(), text);
        assert!(found.is_empty() || markers(before.as_bytes()) != markers(after.as_bytes()));
        found.iter().map(|it| ['s', 'c', 'f'][it.switch as usize]).collect()
    }

    #[test]
    fn the_markers_of_each_framework_are_found() {
        let table = [
            ("a.py", "«|@pytest.mark.skip(\n    reason='x',\n)\n»def test_a(): pass\ndef test_b(): pass\n", "s"),
            ("a.py", "«|@unittest.skip('x')\n»class A:\n    def test_a(s): pass\n    def test_b(s): pass\n", "ss"),
            ("a.py", "«|pytestmark = pytest.mark.xfail\n»def test_a(): pass\n", "s"),
            ("a.py", "«|@pytest.mark.skipif(True, reason='x')\n»def test_a(): pass\n", "s"),
            ("a.py", "«|@pytest.mark.skipif(\n    os.name == 'nt', reason='x')\n»def test_a(): pass\n", "c"),
            ("a.py", "def test_a():\n«|    pytest.skip('x')\n»    f()\ndef test_b(): pass\n", "s"),
            ("a.py", "def test_a():\n«|    if slow:\n        pytest.skip('x')\n»    f()\n", "c"),
            ("a.ts", "«it|it.skip»('a', f);\n«test|xtest»(\n  'b',\n  f,\n);\nit('c', f);\n", "ss"),
            ("a.ts", "describe«|.skip»('a', () => {\n  it('b', f);\n});\nit('b', f);\n", "s"),
            ("a.js", "test('a', «|{ skip: 'x' }, »() => {});\n", "s"),
            ("a.js", "describe«|.only»('a', () => {\n  it('b', f);\n  it('c', f);\n});\n", "f"),
            ("a.js", "«|fit('new', f);\n»", "f"),
            (
                "a.rs",
                "#[test]\n«|#[ignore = \"x\"]\n»fn a() {}\n#[test]\n«|#[cfg_attr(miri, ignore)]\n»fn b() {}\n",
                "sc",
            ),
            ("a.rs", "«|#![cfg(feature = \"slow\")]\n»#[test]\nfn a() {}\n", "c"),
            (
                "a.go",
                "func TestA(t *T) {\n«|\tt.Skip(\"x\")\n»}\nfunc TestB(t *T) {\n«|\tif short {\n\t\tt.Skip()\n\t}\n»}\n",
                "sc",
            ),
            ("A.java", "class A {\n«|  @Disabled(\"x\")\n»  @Test\n  void a() {}\n  @Test\n  void b() {}\n}\n", "s"),
            ("A.cs", "class A\n{\n    [Fact«|(Skip = \"x\")»]\n    public void B()\n    {\n    }\n}\n", "s"),
            ("a.rb", "«|x»it 'a' do\nend\nit 'b' do\n«|  skip\n»end\nit 'c'«|, :focus» do\nend\n", "ssf"),
        ];
        table.iter().for_each(|(path, text, wanted)| assert_eq!(switches(path, text), *wanted, "{text}"));
    }

    #[test]
    fn a_new_test_a_comment_and_other_uses_of_the_words_switch_nothing_off() {
        let table = [
            ("a.py", "def test_a(): pass\n«|@pytest.mark.skip\ndef test_b(): pass\n»"),
            ("a.py", "«|# @pytest.mark.skip\n»def test_a():\n    f(«|'@pytest.mark.skip'»)\n"),
            ("a.py", "«|def db():\n    pytest.skip('x')\n»def test_a(): pass\n"),
            ("a.py", "«@pytest.mark.skip|@pytest.mark.xfail»\ndef test_a(): pass\n"),
            ("a.js", "it('a', () => {\n«|  rows.skip(1).only('id');\n  fit();\n»});\n"),
            ("a.js", "«|it.skip('a', f);\n»it('a', f);\n"),
            ("a.rb", "it 'a' do\n«|  pending  = Order.new\n  skip_login\n»end\n"),
        ];
        table.iter().for_each(|(path, text)| assert_eq!(switches(path, text), "", "{text}"));
    }
}
