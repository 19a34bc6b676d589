//! Where a file has a name, and whether it defines the name there or only uses it.

use std::cell::RefCell;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem, memrchr};

use super::lexer::lex_through;
use super::{Content, Language, Part, Piece, language, part_at};

/// Bytes on either side of a name that are read to tell its role. A generated file may be one line.
const REACH: usize = 200;
/// Bytes in a list of parameters, or in a statement of import.
const LONGEST_LIST: usize = 1500;

/// What a name does where it stands, from the weakest proof of it to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It is in a comment or a document.
    Remark,
    /// It is in a string, and not the whole of it.
    Text,
    Import,
    Call,
    /// Any other use, and a string that is only this name.
    Use,
    /// It is given a value or a type, as a variable, a field or a key is.
    Binding,
    /// It is declared as a function, a type or the like.
    Definition,
}

/// How a family of languages declares things.
struct Declarations {
    languages: &'static [&'static str],
    /// The words that stand just before a name that is declared.
    keywords: &'static str,
    /// Whether `name(…) {` declares a function, with no keyword.
    bare_functions: bool,
}

#[rustfmt::skip]
static DECLARATIONS: &[Declarations] = &[
    row(&["Python", "Starlark"], "def class type", false),
    row(&["Ruby", "Elixir"], "def defp defmacro defmodule class module attr_reader attr_accessor scope", false),
    row(&["Rust"], "fn struct enum trait type mod const static union let mut macro_rules!", false),
    row(&["Go"], "func type var const package", true),
    row(&["JavaScript", "TypeScript", "Vue", "Svelte", "Astro", "HTML"],
        "function function* class interface type enum namespace const let var", true),
    row(&["Java", "C#", "Dart", "Groovy"], "class interface enum record struct namespace def", true),
    row(&["Kotlin", "Scala", "Swift"], "fun func def class interface object trait enum struct protocol typealias val var let", false),
    row(&["C", "C++", "Objective-C"], "struct class enum union namespace define", true),
    row(&["PHP", "Perl", "Lua", "PowerShell", "Julia", "Zig"], "function sub fn class interface trait struct const local", false),
    row(&["Shell"], "function", true),
    row(&["Terraform"], "variable output module", false),
    row(&["SQL"], "table view index function procedure trigger column type exists", false),
    row(&["Protobuf", "GraphQL"], "message service rpc enum type input interface", false),
];

/// For a file in no known language.
static USUAL_DECLARATIONS: Declarations = row(&[], "def fn func function proc class struct enum var const", false);

const fn row(languages: &'static [&'static str], keywords: &'static str, bare_functions: bool) -> Declarations {
    Declarations { languages, keywords, bare_functions }
}

/// One place at which a file has a name.
#[derive(Clone, Copy, Debug)]
pub struct Occurrence<'t> {
    pub role: Role,
    /// Whether it is the whole of a string.
    pub is_quoted: bool,
    /// Whether it follows `.` or `->`, and is not a field of `self` or `this`.
    pub is_member: bool,
    offset: usize,
    /// The text around it on its line, by which it is known again in another version of the file.
    pub context: &'t [u8],
}

/// A file in which names are looked for. It is lexed only once a name is found in it.
pub struct Searched<'t> {
    text: &'t [u8],
    language: Option<&'static Language>,
    /// The last byte that was lexed, and the pieces up to it.
    lexed: RefCell<Option<(usize, Vec<Piece>)>>,
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl<'t> Searched<'t> {
    pub fn new(path: &str, text: &'t [u8]) -> Self {
        Self { text, language: language(path), lexed: RefCell::default() }
    }

    /// Whether [`Role::Definition`] can be told in its language.
    pub fn shows_definitions(&self) -> bool {
        self.declarations().is_some()
    }

    fn declarations(&self) -> Option<&'static Declarations> {
        let name = self.language?.name;
        DECLARATIONS.iter().find(|row| row.languages.contains(&name))
    }

    /// The places at which the name stands as a whole word. A hyphen continues a name that has one.
    fn places(&self, name: &str) -> impl Iterator<Item = Range<usize>> {
        let joins = |byte: Option<&u8>| byte.is_some_and(|&it| is_word(it) || it == b'-' && name.contains('-'));
        let is_whole = move |at: &Range<usize>| {
            (name.starts_with('/') || !joins(self.text[..at.start].last())) && !joins(self.text.get(at.end))
        };
        memmem::find_iter(self.text, name).map(|start| start..start + name.len()).filter(is_whole)
    }

    /// Each place of the name, with its role.
    pub fn find(&self, name: &str) -> Vec<Occurrence<'t>> {
        // The last place comes first, since the file is lexed as far as the first that is asked for.
        let places = self.places(name).collect::<Vec<_>>().into_iter().rev();
        let mut found: Vec<_> = places.map(|at| self.occurrence(at.clone(), self.part(at.start))).collect();
        found.reverse();
        found
    }

    /// The same without lexing, as if all of the file were code.
    pub fn skim(&self, name: &str) -> impl Iterator<Item = Occurrence<'t>> {
        self.places(name).map(|at| self.occurrence(at, Part::Code))
    }

    /// Whether a place that was skimmed is in code indeed.
    pub fn is_code(&self, occurrence: &Occurrence<'_>) -> bool {
        self.part(occurrence.offset) == Part::Code
    }

    fn part(&self, offset: usize) -> Part {
        match self.language {
            Some(language) if language.content == Content::Prose => Part::Comment,
            Some(language) => {
                let mut lexed = self.lexed.borrow_mut();
                // A second round takes all the rest, so that no file is lexed more than twice.
                let last = if lexed.take_if(|(last, _)| *last < offset).is_some() { self.text.len() } else { offset };
                part_at(&lexed.get_or_insert_with(|| (last, lex_through(language, self.text, last))).1, offset)
            }
            None => Part::Code,
        }
    }

    /// Whether it has this text anywhere.
    pub fn has(&self, text: &str) -> bool {
        memmem::find(self.text, text.as_bytes()).is_some()
    }

    /// The number of the line on which it stands.
    pub fn line_of(&self, occurrence: &Occurrence<'_>) -> u32 {
        1 + memchr_iter(b'\n', &self.text[..occurrence.offset]).count() as u32
    }

    /// The line on which it stands, with the deeper lines after it.
    pub fn block(&self, occurrence: &Occurrence<'_>) -> &'t [u8] {
        let text = &self.text[memrchr(b'\n', &self.text[..occurrence.offset]).map_or(0, |at| at + 1)..];
        let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
        let mut lines = text.split_inclusive(|&byte| byte == b'\n');
        let first = lines.next().unwrap_or_default();
        let is_inside = |line: &&[u8]| {
            indent(line) > indent(first) || line.trim_ascii().first().is_none_or(|it| b"){".contains(it))
        };
        text[..first.len() + lines.take_while(is_inside).map(<[u8]>::len).sum::<usize>()].trim_ascii_end()
    }

    fn occurrence(&self, Range { start, end }: Range<usize>, part: Part) -> Occurrence<'t> {
        let (before, after) =
            (&self.text[start.saturating_sub(REACH)..start], &self.text[end..self.text.len().min(end + REACH)]);
        let before = &before[memrchr(b'\n', before).map_or(0, |at| at + 1)..];
        let after = &after[..memchr(b'\n', after).unwrap_or(after.len())];
        let context = self.text[start - before.len()..end + after.len()].trim_ascii();
        let role = self.role(part, start, end, before, after);
        let is_quoted = role > Role::Text && before.last().is_some_and(|byte| b"\"'`".contains(byte));
        let owner = before.strip_suffix(b".").or(before.strip_suffix(b"->"));
        let is_member = owner.is_some_and(|owner| !owner.ends_with(b"self") && !owner.ends_with(b"this"));
        Occurrence { role, is_quoted, is_member, offset: start, context }
    }

    /// `before` and `after` are the rest of the line.
    fn role(&self, part: Part, start: usize, end: usize, before: &[u8], after: &[u8]) -> Role {
        let (before, after) = match (part, before, after) {
            (Part::Comment, ..) => return Role::Remark,
            (Part::String, [before @ .., open @ (b'"' | b'\'' | b'`')], [close, after @ ..]) if open == close => {
                (before, after)
            }
            (Part::String, ..) => return Role::Text,
            _ => (before, after),
        };
        let declarations = if self.language.is_some() { self.declarations() } else { Some(&USUAL_DECLARATIONS) };
        let previous =
            before.trim_ascii_end().rsplit(|&byte| !is_word(byte) && !b"*!".contains(&byte)).next().unwrap_or_default();
        let is_keyword =
            |row: &Declarations| row.keywords.split(' ').any(|it| it.as_bytes().eq_ignore_ascii_case(previous));
        let is_called = after.starts_with(b"(") && part == Part::Code;
        if !is_called && self.is_imported(start) {
            Role::Import
        } else if declarations.is_some_and(is_keyword) || is_method_header(before) {
            Role::Definition
        } else if is_called {
            let is_header = declarations.is_some_and(|row| row.bare_functions) && self.opens_a_body(before, end);
            if is_header { Role::Definition } else { Role::Call }
        } else if is_bound(before, after) {
            Role::Binding
        } else {
            Role::Use
        }
    }

    /// Whether only a list of names stands between this place and an import keyword.
    fn is_imported(&self, start: usize) -> bool {
        let before = &self.text[start.saturating_sub(LONGEST_LIST)..start];
        let in_list = |byte: &&u8| is_word(**byte) || byte.is_ascii_whitespace() || b",{(.:".contains(byte);
        let run = &before[before.len() - before.iter().rev().take_while(in_list).count()..];
        let mut lines = run.rsplit(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).enumerate();
        let is_import = |line: &[u8]| {
            ["import", "from", "use", "pub use", "using"].iter().any(|word| {
                line.strip_prefix(word.as_bytes()).is_some_and(|rest| rest.first().is_none_or(|&next| next == b' '))
            })
        };
        // The lines above belong to the statement while each ends in a way that goes on.
        lines.find(|(above, line)| is_import(line) || *above > 0 && !line.ends_with(b",")).is_some_and(
            |(above, line)| is_import(line) && (above == 0 || line.last().is_some_and(|last| b",{(".contains(last))),
        )
    }

    /// Whether the parameters that begin at `open` are those of a function's header, and not of a call in a condition.
    fn opens_a_body(&self, before: &[u8], open: usize) -> bool {
        let is_modifier = |word: &[u8]| {
            !["if", "while", "for", "switch", "return", "await", "new", "case", "else"]
                .iter()
                .any(|it| it.as_bytes() == word)
        };
        let is_signature = !before.iter().any(|byte| b"=(!&|".contains(byte))
            && !before.ends_with(b".")
            && before.split(u8::is_ascii_whitespace).all(is_modifier);
        let mut depth = 0;
        let close = self.text[open..].iter().take(LONGEST_LIST).position(|&byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        });
        let rest = close.map_or(&[][..], |close| &self.text[open + close + 1..]);
        let rest = &rest[..rest.len().min(REACH)];
        // A word may follow on the same line, as `throws` and `const` do.
        let goes_on = matches!(rest, [b' ', next, ..] if next.is_ascii_alphabetic());
        is_signature && (goes_on || rest.trim_ascii_start().first().is_some_and(|next| b"{:=".contains(next)))
    }
}

/// Go's `func (s *Store) ` and Ruby's `def self.`
fn is_method_header(before: &[u8]) -> bool {
    let before = before.trim_ascii();
    before.starts_with(b"func (") && memchr(b')', before) == Some(before.len() - 1) || before == b"def self."
}

/// Whether the name begins its line, or nearly, and `=` or `:` follows it.
fn is_bound(before: &[u8], after: &[u8]) -> bool {
    let after = after.strip_prefix(b"?").unwrap_or(after).trim_ascii_start();
    let binds = matches!(after, [b'=' | b':', rest @ ..] if !matches!(rest.first(), Some(b':' | b'>')) && !after.starts_with(b"=="));
    binds && before.iter().all(|&byte| is_word(byte) || b" \t-.@$".contains(&byte))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Role::{self, *};
    use super::Searched;

    fn roles(path: &str, text: &str) -> Vec<Role> {
        Searched::new(path, text.as_bytes()).find("go_on").iter().map(|found| found.role).collect()
    }

    #[test]
    fn a_definition_is_told_from_a_use() {
        let table: &[(&str, &str, &[Role])] = &[
            ("a.py", "async def go_on(x):\n    return go_on(x)  # go_on\n", &[Definition, Call, Remark]),
            ("a.py", "from b import (\n    a,\n    go_on,\n)\nimport os\nx = go_on\n", &[Import, Use]),
            (
                "a.py",
                "go_on = 1\nif go_on == 2: log('go_on now', 'go_on')\nlet_go_on = 3\n",
                &[Binding, Use, Text, Use],
            ),
            (
                "a.go",
                "func (s *S) go_on(a int) error {\n\tif go_on(a) {\n\tgo_on(a)\n\tb()\n",
                &[Definition, Call, Call],
            ),
            (
                "a.ts",
                "import { type go_on } from './b'\nclass A {\n  async go_on(\n    a: B,\n  ): C {}\n}",
                &[Import, Definition],
            ),
            ("a.java", "public int go_on(int a) throws B {\n  return go_on(a);\n}", &[Definition, Call]),
            ("a.rs", "use b::{a, go_on};\npub fn go_on<T>() { b::go_on() }", &[Import, Definition, Call]),
            ("a.rb", "def self.go_on\n  go_on\nend", &[Definition, Use]),
            ("a.sh", "go_on() {\n  true\n}\ngo_on\n", &[Definition, Use]),
            ("a.json", "{\n  \"go_on\": true\n}", &[Binding]),
            ("a.yml", "env:\n  go_on: 1\r\n", &[Binding]),
            ("a.md", "def go_on():", &[Remark]),
        ];
        table.iter().for_each(|(path, text, wanted)| assert_eq!(roles(path, text), *wanted, "{text}"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::with_cases(300) })]

        #[test]
        fn line_ends_change_no_role(text in "(go_on|func |import |[(){}:=,\"' é\n]|x){0,24}", path in "a\\.(go|ts|py|yml)") {
            prop_assert_eq!(roles(&path, &text), roles(&path, &text.replace('\n', "\r\n")));
        }
    }
}
