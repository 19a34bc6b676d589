//! The `forgotten` family: what a commit needs and lacks.

pub mod file;
pub mod lock;
mod on_disk;
pub mod still_used;
pub mod unstaged;
pub mod untracked;

use super::Case;
use crate::files::references::Dangling;
use crate::model::inert::{pathspec, shell_word};
use crate::model::{BrokenReference, EvidenceLine, Location, Remedy};

/// More lines of evidence than this would hide the remedy.
const MOST_EVIDENCE_LINES: usize = 4;

/// `src/a.ts:3 refers to src/b.ts`.
fn place(reference: &Dangling) -> EvidenceLine {
    EvidenceLine::at(Location::new(&reference.from, reference.line), format!("refers to {}", reference.paths[0]))
}

/// The command that stages these paths.
fn git_add<S: AsRef<str>>(case: &Case<'_>, paths: &[S], force: bool) -> String {
    let in_subfolder = case.evidence.work_tree().is_some_and(|disk| disk.is_user_in_subfolder());
    let words: Vec<String> = paths.iter().map(|path| shell_word(&pathspec(path.as_ref(), in_subfolder))).collect();
    format!("git add {}-- {}", if force { "-f " } else { "" }, words.join(" "))
}

/// What fixes these references.
fn remedy_for<'d>(references: impl IntoIterator<Item = &'d Dangling>) -> Remedy {
    let broken = |it: &Dangling| BrokenReference { from: it.from.clone(), targets: it.paths.clone() };
    Remedy::FixReferences(references.into_iter().map(broken).collect())
}
