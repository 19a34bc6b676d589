//! How each family of languages writes its comments and strings.

/// The forms of one language. Where several begin at one place, the first in the list counts.
#[derive(Debug)]
pub(super) struct Syntax(pub &'static [Form]);

/// One way to write a comment or a string.
#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    /// A comment to the end of the line.
    Line(&'static str),
    /// The same, where the mark must begin a word, as `#` must in a shell.
    WordLine(&'static str),
    /// The same, where only blanks may stand before the mark.
    WholeLine(&'static str),
    Block(&'static str, &'static str),
    /// A block comment that may hold others.
    Nested(&'static str, &'static str),
    /// A comment between two marks that each begin a line, such as Ruby's `=begin` and `=end`.
    Section(&'static str, &'static str),
    /// Code that would otherwise begin a comment or a string.
    Code(&'static str),
    Quoted(Quote),
    /// A string to the end of the line.
    LineString(&'static str),
    /// `'x'` or `'\n'`, but not a lifetime, a prime or a digit separator.
    Character,
    /// `/a+b/`, where an operand may stand.
    Regex,
    /// A mark such as `<<`, a word, and from the next line on a string up to that word.
    Heredoc(&'static str),
    /// A prefix and any number of `#` around quotes: `r#"…"#` in Rust, `#"…"#` in Swift.
    Hashed(&'static str),
    /// `R"x(…)x"` in C++.
    Delimited,
    /// `[==[…]==]`: a string, or after a prefix a comment.
    LongBracket(&'static str),
    /// `%w(…)` in Ruby.
    Percent,
    /// The lines that are indented under a `|` or `>` of YAML.
    BlockScalar(&'static str),
}

/// A string between two marks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quote {
    pub open: &'static str,
    pub close: &'static str,
    /// Each of these takes the next byte with it into the string.
    pub escapes: &'static [&'static str],
    /// Whether the closing mark, written twice, stands for itself.
    pub doubles: bool,
    pub spans_lines: bool,
    /// What opens code inside the string. It ends in the bracket whose partner closes it.
    pub hole: Option<&'static str>,
    pub place: Place,
}

/// How the place of a quote decides what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Anywhere,
    /// As a statement of its own, it is documentation.
    Docstring,
    /// It opens a string only where a value of YAML begins.
    Scalar,
}

impl Form {
    /// The text with which it begins.
    pub fn opening(&self) -> &'static str {
        match *self {
            Line(mark) | WordLine(mark) | WholeLine(mark) | Code(mark) | LineString(mark) | Heredoc(mark) => mark,
            Block(mark, _) | Nested(mark, _) | Section(mark, _) | BlockScalar(mark) => mark,
            Quoted(quote) => quote.open,
            Character => "'",
            Regex => "/",
            Delimited => "R\"",
            Percent => "%",
            Hashed("") => "#",
            LongBracket("") => "[",
            Hashed(prefix) | LongBracket(prefix) => prefix,
        }
    }

    /// The other bytes of code that bear on it: the line end before a heredoc, or the brackets around a string.
    pub fn also_watches(&self) -> &'static [u8] {
        match self {
            Heredoc(_) => b"\n",
            Quoted(quote) if quote.hole.is_some() || quote.place != Place::Anywhere => b"()[]{}",
            _ => b"",
        }
    }
}

/// A string on one line, with backslash escapes.
const fn quote(mark: &'static str) -> Quote {
    let place = Place::Anywhere;
    Quote { open: mark, close: mark, escapes: &["\\"], doubles: false, spans_lines: false, hole: None, place }
}

/// The same over any number of lines.
const fn long(mark: &'static str) -> Quote {
    Quote { spans_lines: true, ..quote(mark) }
}

/// The same with no escapes.
const fn raw(mark: &'static str) -> Quote {
    Quote { escapes: &[], ..long(mark) }
}

const fn with_holes(quote: Quote, hole: &'static str) -> Form {
    Quoted(Quote { hole: Some(hole), ..quote })
}

const fn placed(quote: Quote, place: Place) -> Form {
    Quoted(Quote { place, ..quote })
}

use Form::*;

const SLASHES: Form = Line("//");
const STARS: Form = Block("/*", "*/");
const NESTED_STARS: Form = Nested("/*", "*/");
const HASH: Form = Line("#");
const DOUBLE: Form = Quoted(quote("\""));
const SINGLE: Form = Quoted(quote("'"));
const LONG_DOUBLE: Form = Quoted(long("\""));
const LONG_SINGLE: Form = Quoted(long("'"));
const TRIPLE: &str = "\"\"\"";
const VERBATIM: Form = Quoted(Quote { open: "@\"", doubles: true, ..raw("\"") });
const TEMPLATE: Form = with_holes(long("`"), "${");
const TAG_COMMENT: Form = Block("<!--", "-->");
/// An address in JSX or in `url(…)` begins no comment.
const URL: Form = Code("://");

pub(super) static PLAIN: Syntax = Syntax(&[]);
pub(super) static BATCH: Syntax = Syntax(&[WholeLine("::"), WholeLine("REM "), WholeLine("rem "), DOUBLE]);
pub(super) static C: Syntax = Syntax(&[SLASHES, STARS, Delimited, DOUBLE, Character]);
pub(super) static CMAKE: Syntax = Syntax(&[LongBracket("#"), HASH, LongBracket(""), LONG_DOUBLE]);
pub(super) static COMPONENT: Syntax = Syntax(&[TAG_COMMENT, URL, SLASHES, STARS, Regex, DOUBLE, SINGLE, TEMPLATE]);
pub(super) static CSHARP: Syntax = Syntax(&[SLASHES, STARS, Quoted(raw(TRIPLE)), VERBATIM, DOUBLE, Character]);
pub(super) static CSS: Syntax = Syntax(&[STARS, DOUBLE, SINGLE]);
pub(super) static DART: Syntax =
    Syntax(&[SLASHES, STARS, Quoted(long(TRIPLE)), Quoted(long("'''")), with_holes(quote("\""), "${"), SINGLE]);
pub(super) static DOCKERFILE: Syntax = Syntax(&[WholeLine("#"), Heredoc("<<"), DOUBLE]);
pub(super) static ELIXIR: Syntax = Syntax(&[HASH, Quoted(long(TRIPLE)), with_holes(long("\""), "#{"), SINGLE]);
pub(super) static ERLANG: Syntax = Syntax(&[Code("$%"), Code("$\""), Line("%"), LONG_DOUBLE, SINGLE]);
pub(super) static FSHARP: Syntax =
    Syntax(&[SLASHES, Code("(*)"), Nested("(*", "*)"), Quoted(raw(TRIPLE)), VERBATIM, LONG_DOUBLE, Character]);
pub(super) static GO: Syntax = Syntax(&[Code("//go:"), SLASHES, STARS, DOUBLE, Quoted(raw("`")), Character]);
pub(super) static HASKELL: Syntax =
    Syntax(&[Code("{-#"), Code("-->"), Line("--"), Nested("{-", "-}"), DOUBLE, Character]);
pub(super) static HCL: Syntax =
    Syntax(&[HASH, SLASHES, STARS, Heredoc("<<"), with_holes(Quote { escapes: &["\\", "$$"], ..quote("\"") }, "${")]);
pub(super) static JAVA: Syntax = Syntax(&[SLASHES, STARS, Quoted(long(TRIPLE)), DOUBLE, Character]);
pub(super) static JAVASCRIPT: Syntax = Syntax(&[URL, SLASHES, STARS, Regex, DOUBLE, SINGLE, TEMPLATE]);
pub(super) static JSONNET: Syntax = Syntax(&[HASH, SLASHES, STARS, Quoted(raw("|||")), LONG_DOUBLE, LONG_SINGLE]);
pub(super) static JULIA: Syntax =
    Syntax(&[Nested("#=", "=#"), HASH, placed(long(TRIPLE), Place::Docstring), LONG_DOUBLE, Character]);
pub(super) static KOTLIN: Syntax =
    Syntax(&[SLASHES, NESTED_STARS, Quoted(raw(TRIPLE)), with_holes(quote("\""), "${"), Character]);
pub(super) static LISP: Syntax = Syntax(&[Line(";"), Nested("#|", "|#"), LONG_DOUBLE]);
pub(super) static LUA: Syntax = Syntax(&[LongBracket("--"), Line("--"), LongBracket(""), DOUBLE, SINGLE]);
pub(super) static MAKE: Syntax = Syntax(&[WordLine("#"), DOUBLE, SINGLE]);
pub(super) static MARKUP: Syntax = Syntax(&[TAG_COMMENT, Quoted(Quote { open: "<![CDATA[", ..raw("]]>") })]);
pub(super) static NIX: Syntax = Syntax(&[
    HASH,
    STARS,
    with_holes(long("\""), "${"),
    with_holes(Quote { escapes: &["''$", "''\\", "'''"], ..long("''") }, "${"),
]);
pub(super) static OCAML: Syntax = Syntax(&[Nested("(*", "*)"), LONG_DOUBLE, Character]);
pub(super) static PERL: Syntax = Syntax(&[
    Code("$#"),
    HASH,
    Section("=pod", "=cut"),
    Section("=head", "=cut"),
    Heredoc("<<"),
    Regex,
    DOUBLE,
    SINGLE,
]);
pub(super) static PHP: Syntax =
    Syntax(&[Code("#["), HASH, URL, SLASHES, STARS, Heredoc("<<<"), LONG_DOUBLE, LONG_SINGLE]);
pub(super) static POWERSHELL: Syntax = Syntax(&[
    Block("<#", "#>"),
    WordLine("#"),
    Quoted(Quote { open: "@\"", ..raw("\n\"@") }),
    Quoted(Quote { open: "@'", ..raw("\n'@") }),
    Quoted(Quote { escapes: &["`"], ..long("\"") }),
    Quoted(Quote { doubles: true, ..raw("'") }),
]);
pub(super) static PYTHON: Syntax =
    Syntax(&[HASH, placed(long(TRIPLE), Place::Docstring), placed(long("'''"), Place::Docstring), DOUBLE, SINGLE]);
pub(super) static R: Syntax = Syntax(&[HASH, LONG_DOUBLE, LONG_SINGLE]);
pub(super) static RUBY: Syntax = Syntax(&[
    Code("$'"),
    Code("$\""),
    HASH,
    Section("=begin", "=end"),
    Heredoc("<<"),
    Regex,
    Percent,
    with_holes(long("\""), "#{"),
    LONG_SINGLE,
]);
pub(super) static RUST: Syntax = Syntax(&[SLASHES, NESTED_STARS, Hashed("r"), LONG_DOUBLE, Character]);
pub(super) static SASS: Syntax = Syntax(&[URL, SLASHES, STARS, DOUBLE, SINGLE]);
pub(super) static SETTINGS: Syntax = Syntax(&[WholeLine("#"), WholeLine(";")]);
pub(super) static SHELL: Syntax = Syntax(&[
    WordLine("#"),
    Code("<<<"),
    Heredoc("<<"),
    with_holes(long("\""), "$("),
    Quoted(Quote { open: "$'", ..long("'") }),
    Quoted(raw("'")),
]);
pub(super) static SQL: Syntax =
    Syntax(&[Line("--"), STARS, Quoted(Quote { doubles: true, ..raw("'") }), Quoted(raw("\""))]);
pub(super) static SWIFT: Syntax = Syntax(&[SLASHES, NESTED_STARS, Hashed(""), Quoted(long(TRIPLE)), DOUBLE]);
pub(super) static TEX: Syntax = Syntax(&[Line("%")]);
pub(super) static TOML: Syntax =
    Syntax(&[HASH, Quoted(long(TRIPLE)), Quoted(raw("'''")), DOUBLE, Quoted(Quote { escapes: &[], ..quote("'") })]);
pub(super) static YAML: Syntax = Syntax(&[
    WordLine("#"),
    BlockScalar("|"),
    BlockScalar(">"),
    placed(long("\""), Place::Scalar),
    placed(Quote { doubles: true, ..raw("'") }, Place::Scalar),
]);
pub(super) static ZIG: Syntax = Syntax(&[SLASHES, LineString("\\\\"), DOUBLE, Character]);
