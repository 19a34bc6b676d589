//! The `generated` family: files that a program wrote and that a repository does not normally keep.

pub mod added;
mod kept;
mod kind;
pub mod rewritten;
pub mod stated;

pub(super) use kept::{has_attribute, ignores};
pub use kind::Kind;

use super::Case;
use crate::config::Config;
use crate::model::path::{file_name, folder_of, folders};
use crate::model::{Entry, EntryKind, Evidence, Side};

/// What kind of generated file a path holds, if any, by its name or else by its first bytes.
pub fn kind_of(evidence: &dyn Evidence, config: &Config, path: &str, entry: Entry) -> Option<Kind> {
    if config.generated.allow.covers(path) || !entry.is_file() {
        return None;
    }
    let by_content = || match evidence.content(path, entry) {
        Some(content) => Kind::by_content(path, &content),
        None => is_built_program(evidence, path, entry).then_some(Kind::Binary),
    };
    let by_config = config.generated.patterns.covers(path).then_some(Kind::Configured);
    Kind::by_name(path).or(by_config).or_else(|| Kind::may_show_in_content(path).then(by_content).flatten())
}

/// What the tree alone shows of a program too large to read: it is executable, and is named as `go build` names
/// its output or as people name a spare build.
fn is_built_program(evidence: &dyn Evidence, path: &str, entry: Entry) -> bool {
    let (name, folder) = (file_name(path), folder_of(path));
    let exists = |path: String| evidence.entry(Side::After, &path).flatten().is_some();
    let spare =
        name.rsplit_once(['-', '_']).is_some_and(|(_, end)| matches!(end, "new" | "old" | "test" | "bak" | "debug"));
    let in_go_module = || folder.is_empty() && exists("go.mod".to_owned());
    entry.kind == EntryKind::Executable
        && !name.contains('.')
        && (name == file_name(folder) && exists(format!("{folder}/main.go"))
            || in_go_module() && (spare || exists(format!("cmd/{name}"))))
}

/// Whether a path's name alone shows that nobody will miss the file.
pub(super) fn is_disposable(path: &str) -> bool {
    Kind::by_name(path).is_some()
        || folders(path).any(|folder| matches!(folder.rsplit(['-', '_', '.']).next(), Some("dist" | "tmp" | "temp")))
}

impl Case<'_> {
    fn generated_kind(&self, path: &str, entry: Entry) -> Option<Kind> {
        kind_of(self.evidence, self.config, path, entry)
    }
}
