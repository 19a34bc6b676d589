//! Paths at which people leave what they never meant to commit.

use super::pattern::ends_like_any;
use super::{Class, among, class, generated};
use crate::model::path::{extension, file_name};

/// Names that people give to what they mean to throw away, in lower case.
#[rustfmt::skip]
const SCRATCH: &[&str] = &[
    "untitled*.*", "* copy.*", "* copy %.*", "asdf.txt", "deleteme*", "delete_me*", "/scratch*.*", "/junk.*", "/tmp.*",
    "/temp.*", "/tmp%.*", "/temp%.*", "/tmp_*", "/temp_*", "/foo.*", "/debug.*", "/debug_*", "/debug-*", "/out.*", "/output.*",
    "/dump.*", "/commit*msg.txt", "/commit*message.txt", "/pr*body.*", "/test.txt", "/test.json", "/test.out", "/nul",
];
/// Languages whose projects keep their sources at the root, where `debug.go` is one of them.
const ROOT_SOURCES: &[&str] = &["/*.c", "/*.h", "/*.cc", "/*.cpp", "/*.go", "/*.rs", "/*.tf"];
/// What the output of a command is saved as.
const OUTPUT_EXTENSIONS: &[&str] = &["csv", "diff", "jpg", "out", "patch", "pdf", "png", "txt", "xlsx"];
/// Files at the root that tools find by their name.
const BY_CONVENTION: &[&str] = &[
    "*file",
    "*icon*",
    "logo*",
    "robots.txt",
    "runtime.txt",
    "llms*.txt",
    "*requirements*",
    "constraints*",
    "version*",
];
/// Words in the name of a top-level folder or a dot file that a tool fills.
const OUTPUT_WORDS: &[&str] =
    &["backup", "cache", "logs", "out", "output", "results", "scratch", "state", "temp", "tmp"];

/// Whether a file has a name that people give to what they mean to throw away.
pub fn is_scratch(path: &str) -> bool {
    let lower = path.to_ascii_lowercase();
    ends_like_any(&lower, SCRATCH)
        && !ends_like_any(&lower, ROOT_SOURCES)
        && !generated::is_sample(generated::Kind::Log, path)
}

/// Whether a path whose first component is new looks like saved output, a mistyped command or a script for one use.
/// Tools name their settings in other ways: with a capital, a dot first, a hyphen, or one word and a known extension.
pub fn is_out_of_place(path: &str) -> bool {
    let (top, lower) = (path.split('/').next().unwrap_or(path), path.to_ascii_lowercase());
    let is_filled = top.split(['.', '_', '-']).any(|word| among(OUTPUT_WORDS, word));
    if top != path || top.starts_with('.') {
        let is_data = matches!(class(path), Class::Unknown) && file_name(path).trim_start_matches('.').contains('.');
        return is_filled || top != path && top.starts_with('.') && is_data;
    }
    let is_odd = match extension(&lower) {
        "" => !path.starts_with(char::is_uppercase),
        "json" | "html" | "sql" | "py" | "js" | "cjs" | "mjs" | "sh" | "php" => {
            path.trim_matches('_').contains(['_', ' '])
        }
        other => among(OUTPUT_EXTENSIONS, other),
    };
    let has_role = super::is_manifest(path)
        || crate::files::language(path).is_some_and(|it| it.name == "CMake")
        || among(super::DOCUMENT_NAMES, lower.split(['.', '-', '_']).next().unwrap_or_default());
    is_odd && !has_role && !ends_like_any(&lower, BY_CONVENTION) && !path.starts_with('_')
}
