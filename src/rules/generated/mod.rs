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
use crate::model::{Entry, Evidence};

/// What kind of generated file a path holds, if any, by its name or else by its first bytes.
pub fn kind_of(evidence: &dyn Evidence, config: &Config, path: &str, entry: Entry) -> Option<Kind> {
    if config.generated.allow.covers(path) || !entry.is_file() {
        return None;
    }
    let by_content = || Kind::by_content(path, &evidence.content(path, entry)?);
    let by_config = config.generated.patterns.covers(path).then_some(Kind::Configured);
    Kind::by_name(path).or(by_config).or_else(|| Kind::may_show_in_content(path).then(by_content).flatten())
}

/// Whether a path's name alone shows that nobody will miss the file.
pub(super) fn is_disposable(path: &str) -> bool {
    Kind::by_name(path).is_some()
}

impl Case<'_> {
    fn generated_kind(&self, path: &str, entry: Entry) -> Option<Kind> {
        kind_of(self.evidence, self.config, path, entry)
    }
}
