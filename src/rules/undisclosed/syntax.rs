//! A data file that no longer parses.

use memchr::memmem;

use crate::files::paths;
use crate::files::well_formed::DataFormat;
use crate::model::path::folder_prefix;
use crate::model::{Change, Entry, EvidenceLine, Location, Remedy, Severity, is_binary};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "undisclosed/syntax",
    severity: Some(Severity::Warning),
    summary: "A JSON, YAML, TOML or HCL file that parsed before the commit, and no longer does.",
    doc: "\
The next build or deployment fails to read it.

    Add a dependency                <- package.json now lacks a comma

It leaves alone new files, templates, JSON with comments, the data of tests, lock files, and files over 256 KiB.
In YAML it may miss a bracket or a quote that is never closed.

Remedy: correct the file at or before the line that the finding gives.",
    check: Check::Change(check),
};

/// In bytes. Nobody edits a larger file by hand.
const LARGEST: u64 = 256 << 10;

/// The format of a file that this change breaks, and the line at which its parser gives up.
fn broken(case: &Case<'_>, change: &Change) -> Option<(DataFormat, usize)> {
    let (path, old, new) = (&change.path, change.old.filter(Entry::is_file)?, change.new.filter(Entry::is_file)?);
    let format = DataFormat::of(path).filter(|_| !paths::is_lock(path))?;
    case.evidence.size(new).filter(|&size| size <= LARGEST)?;
    let content = case.evidence.content(path, new)?;
    let line = format.error_line(&content)?;
    // Conflict markers have a rule of their own.
    let is_excused = is_binary(&content)
        || content.trim_ascii().is_empty()
        || memmem::find(&content, b"<<<<<<< ").is_some()
        || format.is_dialect(path, &content, line)
        || paths::is_fixture(path)
        || paths::is_made_for_tests(folder_prefix(path));
    (!is_excused && format.error_line(&case.evidence.content(path, old)?).is_none()).then_some((format, line))
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    for change in case.own_changes() {
        if let Some((format, line)) = broken(case, change) {
            rulings
                .flag(Severity::Warning, format!("{} is no longer valid {}", change.path, format.name()))
                .evidence(EvidenceLine::at(Location::new(&change.path, line), "is where the parser gives up"))
                .paths([&change.path])
                .remedy(Remedy::CorrectSyntax)
                .help("correct the syntax at or before that line");
        }
    }
}
