//! The one table of languages and data formats.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::syntax::{self, Syntax};
use crate::model::path::{extension, file_name};

/// What the files of a language hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Programs, and whatever else is compiled or run: style sheets, Terraform, Dockerfiles.
    Code,
    /// Data and configuration.
    Data,
    /// Text for people.
    Prose,
}

/// A language or a data format.
#[derive(Debug)]
pub struct Language {
    /// Its proper name, which no other row has.
    pub name: &'static str,
    /// What else people call it, in lower case.
    pub aliases: &'static [&'static str],
    pub content: Content,
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    /// Whole file names, which count for more than an extension. One that ends in a dot is the start of a name.
    pub files: &'static [&'static str],
    pub(super) syntax: &'static Syntax,
}

impl Language {
    /// Whether code in one of the two can use the names that the other defines.
    pub fn is_akin_to(&self, other: &Self) -> bool {
        const FAMILIES: &[&[&str]] = &[
            &["JavaScript", "TypeScript", "Vue", "Svelte", "Astro"],
            &["C", "C++", "Objective-C"],
            &["CSS", "Sass", "Less"],
            &["Java", "Kotlin", "Scala", "Groovy"],
        ];
        self == other || FAMILIES.iter().any(|family| family.contains(&self.name) && family.contains(&other.name))
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// The language of a file, by its name alone.
pub fn language(path: &str) -> Option<&'static Language> {
    static FILES: LazyLock<Vec<(&str, &Language)>> = LazyLock::new(|| each(|row| row.files).collect());
    let name = file_name(path);
    let whole = FILES.iter().find(|(file, _)| file.eq_ignore_ascii_case(name));
    let by_start = || FILES.iter().find(|(file, _)| file.ends_with('.') && name.starts_with(file));
    whole.map(|it| it.1).or_else(|| language_of_extension(extension(name))).or_else(|| Some(by_start()?.1))
}

/// The language of the files with this extension, in any letter case.
pub fn language_of_extension(extension: &str) -> Option<&'static Language> {
    static EXTENSIONS: LazyLock<FxHashMap<Option<u128>, &Language>> =
        LazyLock::new(|| each(|row| row.extensions).map(|(extension, row)| (packed(extension), row)).collect());
    EXTENSIONS.get(&packed(extension)).copied()
}

/// Every name in one column of the table, with its row.
fn each(column: fn(&Language) -> Names) -> impl Iterator<Item = (&'static str, &'static Language)> {
    LANGUAGES.iter().flat_map(move |row| column(row).iter().map(move |&name| (name, row)))
}

/// The bytes of an extension in lower case, as one number; `None` if it is too long to be any language's.
fn packed(extension: &str) -> Option<u128> {
    let append = |packed: u128, byte: u8| packed << 8 | u128::from(byte.to_ascii_lowercase());
    (extension.len() <= size_of::<u128>()).then(|| extension.bytes().fold(0, append))
}

/// The language that people mean by a word, in any letter case.
pub fn language_named(word: &str) -> Option<&'static Language> {
    LANGUAGES.iter().find(|row| row.aliases.iter().chain([&row.name]).any(|name| name.eq_ignore_ascii_case(word)))
}

type Names = &'static [&'static str];

const fn row(
    name: &'static str,
    aliases: Names,
    content: Content,
    extensions: Names,
    files: Names,
    syntax: &'static Syntax,
) -> Language {
    Language { name, aliases, content, extensions, files, syntax }
}

use Content::{Code, Data, Prose};

/// Sorted by content, then by name. An extension that several languages share, such as `.m`, goes to the commonest.
#[rustfmt::skip]
pub static LANGUAGES: &[Language] = &[
    row("Astro", &[], Code, &["astro"], &[], &syntax::COMPONENT),
    row("Batch", &["bat"], Code, &["bat", "cmd"], &[], &syntax::BATCH),
    row("C", &[], Code, &["c", "h"], &[], &syntax::C),
    row("C#", &["csharp"], Code, &["cs", "csx"], &[], &syntax::CSHARP),
    row("C++", &["cpp", "cxx"], Code, &["cc", "cpp", "cxx", "hh", "hpp", "hxx", "cu", "cuh", "ino"], &[], &syntax::C),
    row("Clojure", &["clojurescript"], Code, &["clj", "cljs", "cljc"], &[], &syntax::LISP),
    row("CMake", &[], Code, &["cmake"], &["CMakeLists.txt"], &syntax::CMAKE),
    row("CSS", &[], Code, &["css"], &[], &syntax::CSS),
    row("Dart", &[], Code, &["dart"], &[], &syntax::DART),
    row("Dockerfile", &["containerfile"], Code, &["dockerfile"],
        &["Dockerfile", "Containerfile", "Dockerfile.", "Containerfile."], &syntax::DOCKERFILE),
    row("Elixir", &[], Code, &["ex", "exs"], &[], &syntax::ELIXIR),
    row("Erlang", &[], Code, &["erl", "hrl"], &[], &syntax::ERLANG),
    row("F#", &["fsharp"], Code, &["fs", "fsi", "fsx"], &[], &syntax::FSHARP),
    row("Go", &["golang"], Code, &["go"], &[], &syntax::GO),
    row("GraphQL", &["gql"], Code, &["graphql", "gql"], &[], &syntax::TOML),
    row("Groovy", &["gradle"], Code, &["groovy", "gradle"], &["Jenkinsfile"], &syntax::DART),
    row("Haskell", &[], Code, &["hs"], &[], &syntax::HASKELL),
    row("HTML", &[], Code, &["html", "htm", "xhtml"], &[], &syntax::MARKUP),
    row("Java", &[], Code, &["java"], &[], &syntax::JAVA),
    row("JavaScript", &["js", "jsx"], Code, &["js", "jsx", "mjs", "cjs"], &[], &syntax::JAVASCRIPT),
    row("Jsonnet", &[], Code, &["jsonnet", "libsonnet"], &[], &syntax::JSONNET),
    row("Julia", &[], Code, &["jl"], &[], &syntax::JULIA),
    row("Kotlin", &[], Code, &["kt", "kts"], &[], &syntax::KOTLIN),
    row("Less", &[], Code, &["less"], &[], &syntax::SASS),
    row("Lisp", &["elisp", "scheme"], Code, &["lisp", "el", "scm", "rkt"], &[], &syntax::LISP),
    row("Lua", &[], Code, &["lua"], &[], &syntax::LUA),
    row("Make", &["makefile"], Code, &["mk", "mak"], &["Makefile", "GNUmakefile", "Justfile", "Makefile."], &syntax::MAKE),
    row("Nix", &[], Code, &["nix"], &[], &syntax::NIX),
    row("Objective-C", &["objc"], Code, &["m", "mm"], &[], &syntax::C),
    row("OCaml", &[], Code, &["ml", "mli"], &[], &syntax::OCAML),
    row("Perl", &[], Code, &["pl", "pm", "perl"], &[], &syntax::PERL),
    row("PHP", &[], Code, &["php"], &[], &syntax::PHP),
    row("PowerShell", &["pwsh"], Code, &["ps1", "psm1", "psd1"], &[], &syntax::POWERSHELL),
    row("Protobuf", &["proto"], Code, &["proto"], &[], &syntax::SASS),
    row("Python", &["py"], Code, &["py", "pyi", "pyw"], &[], &syntax::PYTHON),
    row("R", &[], Code, &["r"], &[], &syntax::R),
    row("Ruby", &["rb"], Code, &["rb", "rake", "gemspec", "ru"], &["Gemfile", "Rakefile", "Vagrantfile"], &syntax::RUBY),
    row("Rust", &["rs"], Code, &["rs"], &[], &syntax::RUST),
    row("Sass", &["scss"], Code, &["scss", "sass"], &[], &syntax::SASS),
    row("Scala", &[], Code, &["scala", "sbt", "sc"], &[], &syntax::KOTLIN),
    row("Shell", &["sh", "bash", "zsh"], Code, &["sh", "bash", "zsh", "ksh", "bats", "fish"], &[], &syntax::SHELL),
    row("SQL", &[], Code, &["sql"], &[], &syntax::SQL),
    row("Starlark", &["bazel"], Code, &["bzl", "bazel", "star"], &["Tiltfile"], &syntax::PYTHON),
    row("Svelte", &[], Code, &["svelte"], &[], &syntax::COMPONENT),
    row("Swift", &[], Code, &["swift"], &[], &syntax::SWIFT),
    row("Terraform", &["tf", "hcl", "opentofu", "terragrunt"], Code, &["tf", "tofu", "tfvars", "hcl"], &[], &syntax::HCL),
    row("TypeScript", &["ts", "tsx"], Code, &["ts", "tsx", "mts", "cts"], &[], &syntax::JAVASCRIPT),
    row("Vue", &[], Code, &["vue"], &[], &syntax::COMPONENT),
    row("Zig", &[], Code, &["zig"], &[], &syntax::ZIG),

    row("CSV", &["tsv"], Data, &["csv", "tsv"], &[], &syntax::PLAIN),
    row("Dotenv", &["env"], Data, &["env"], &[".env."], &syntax::SETTINGS),
    row("INI", &[], Data, &["ini", "cfg", "conf", "properties"], &[".editorconfig", ".gitmodules"], &syntax::SETTINGS),
    row("JSON", &["jsonc"], Data, &["json", "jsonc", "json5", "jsonl"], &[], &syntax::SASS),
    row("MSBuild", &[], Data, &["csproj", "fsproj", "vbproj", "vcxproj", "props", "targets"], &[], &syntax::MARKUP),
    row("TOML", &[], Data, &["toml"], &["Pipfile"], &syntax::TOML),
    row("XML", &[], Data, &["xml", "xsd", "xsl", "xaml", "resx", "plist"], &[], &syntax::MARKUP),
    row("YAML", &["yml"], Data, &["yaml", "yml"], &[], &syntax::YAML),

    row("AsciiDoc", &["adoc"], Prose, &["adoc", "asciidoc"], &[], &syntax::PLAIN),
    row("Markdown", &["md"], Prose, &["md", "markdown", "mdx"], &[], &syntax::MARKUP),
    row("Org", &[], Prose, &["org"], &[], &syntax::PLAIN),
    row("reStructuredText", &["rst"], Prose, &["rst"], &[], &syntax::PLAIN),
    row("TeX", &["latex"], Prose, &["tex"], &[], &syntax::TEX),
    row("Text", &["txt"], Prose, &["txt", "text"], &[], &syntax::PLAIN),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_name_counts_for_more_than_an_extension_and_the_start_of_a_name_for_less() {
        let name = |path| language(path).map(|language| language.name);
        assert_eq!(name("lib/CMakeLists.txt"), Some("CMake"));
        assert_eq!(name("ci/Dockerfile.dev"), Some("Dockerfile"));
        assert_eq!(name("docs/Dockerfile.md"), Some("Markdown"));
        assert_eq!(name("model/FIT.R"), Some("R"));
        assert_eq!(name("v1.rs/LICENSE"), None);
        assert_eq!(language_named("GoLang"), language("main.go"));
    }

    #[test]
    fn no_two_rows_share_a_name_or_an_extension() {
        for row in LANGUAGES {
            assert!(row.aliases.iter().chain([&row.name]).all(|name| language_named(name) == Some(row)));
            assert!(row.extensions.iter().all(|extension| language(&format!("a.{extension}")) == Some(row)));
        }
    }
}
