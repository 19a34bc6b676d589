//! What a rule may ask about the files on disk, while a commit is being made.

use super::Bytes;

/// Why a path that is on disk is not in the commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeftOut {
    /// It was never added.
    Untracked,
    /// An ignore rule keeps `git add` from taking it.
    Ignored,
}

/// The work tree beside what is staged. It can make a finding surer or add one, and must never excuse one.
///
/// Paths start at the root of the repository. The lists wait for one `git status`, so ask for them last.
pub trait WorkTree {
    /// Whether a file, or anything in a folder, is on disk and not in the commit. Cheap where there is no such path.
    fn left_out(&self, path: &str) -> Option<LeftOut>;
    /// The tracked paths that differ on disk from what is staged, deleted ones too, sorted.
    fn unstaged(&self) -> &[String];
    /// The files that are neither tracked nor ignored, sorted.
    fn untracked(&self) -> &[String];
    /// The ignored files, and the ignored folders with a slash at their end and without what they hold, sorted.
    fn ignored(&self) -> &[String];
    /// The paths of all that a folder holds on disk, sorted.
    fn list(&self, folder: &str) -> Vec<String>;
    /// Whether the user stands below the root, where a printed command needs another form of path.
    fn is_user_in_subfolder(&self) -> bool;
    /// A regular file as it is on disk, tracked or not. Its line ends may differ from those that git would store.
    fn content(&self, path: &str) -> Option<Bytes>;
}
