//! The `generated` family: files that a program wrote and that a repository does not normally keep.

pub mod added;
mod kept;
pub mod rewritten;
pub mod stated;

use crate::config::Config;
use crate::files::generated::{is_encrypted, kind_of_content};
use crate::files::paths::generated::{Kind, by_name, may_be_large_state};
use crate::files::paths::may_be_anything;
use crate::model::path::{file_name, folder_of};
use crate::model::{Entry, EntryKind, Evidence, Side};

/// What kind of generated file a path holds, by its name or else by its content. With the kind comes the generated
/// folder that holds the file, or else its path.
pub fn kind_of<'p>(evidence: &dyn Evidence, config: &Config, path: &'p str, entry: Entry) -> Option<(Kind, &'p str)> {
    if entry.kind == EntryKind::Submodule || entry.is_folder() || config.generated.allow.covers(path) {
        return None;
    }
    let named = by_name(path).or_else(|| config.generated.patterns.covers(path).then_some((Kind::Configured, path)));
    // A backup, a log or a file in a build folder may be state. What an installed package brings goes with the package.
    let is_settled = matches!(named, Some((Kind::Dependencies | Kind::Environment, _)));
    if is_settled || !entry.is_file() || !may_be_anything(path) {
        return named;
    }
    let content =
        if may_be_large_state(path) { evidence.large_content(path, entry) } else { evidence.content(path, entry) };
    let Some(content) = content else {
        return named.or_else(|| is_large_program(evidence, path, entry).then_some((Kind::Binary, path)));
    };
    let shown = kind_of_content(&content).map(|kind| (kind, path));
    shown.filter(|(kind, _)| kind.holds_secrets()).or(named).or(shown).filter(|_| !is_encrypted(&content))
}

/// Whether a file that cannot be read is a compiled program all the same: no script is past the size limit, and
/// `go build` leaves its program beside `go.mod` or `main.go`.
fn is_large_program(evidence: &dyn Evidence, path: &str, entry: Entry) -> bool {
    let is_beside = |name| evidence.entry(Side::After, &format!("{}/{name}", folder_of(path))).flatten().is_some();
    entry.kind == EntryKind::Executable
        && !file_name(path).contains('.')
        && (evidence.size(entry).is_some() || is_beside("go.mod") || is_beside("main.go"))
}
