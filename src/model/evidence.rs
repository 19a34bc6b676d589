//! What a rule may ask about a commit's trees and history.

use std::ops::{ControlFlow, Range};
use std::rc::Rc;
use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::{Commit, Folder, Id, Tag};

/// The content of an object, shared with the cache that holds it.
pub type Bytes = Rc<Vec<u8>>;

/// The tree of the first parent, or the tree of the commit itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Executable,
    Symlink,
    Submodule,
    Folder,
}

/// What a tree holds under one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub id: Id,
    pub kind: EntryKind,
}

impl Entry {
    /// Whether this is a regular file, executable or not.
    pub fn is_file(&self) -> bool {
        matches!(self.kind, EntryKind::File | EntryKind::Executable)
    }

    pub fn is_folder(&self) -> bool {
        self.kind == EntryKind::Folder
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Deleted,
    Modified,
}

/// One path that differs between two trees. A rename is a deletion and an addition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Change {
    pub fn kind(&self) -> ChangeKind {
        match (self.old, self.new) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        }
    }
}

/// The lines that a change adds and removes. Binary files have none.
#[derive(Clone, Debug, Default)]
pub struct LineDiff {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// Where they stand, in order.
    pub hunks: Vec<Hunk>,
}

/// Lines of the old file that are replaced by lines of the new one. Both count from 1, and either may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

impl LineDiff {
    /// The removed lines (`Before`) or the added ones (`After`), each with its number in that side's file.
    pub fn numbered(&self, side: Side) -> impl Iterator<Item = (u32, &str)> {
        let numbers = self.hunks.iter().flat_map(move |hunk| match side {
            Side::Before => hunk.old.clone(),
            Side::After => hunk.new.clone(),
        });
        numbers.zip(if side == Side::Before { &self.removed } else { &self.added }.iter().map(String::as_str))
    }
}

/// What a hexadecimal string names in the repository.
#[derive(Clone, Debug)]
pub enum Resolved {
    Commit(Arc<Commit>),
    /// A tree, blob or tag, or more than one commit.
    Other,
    /// Nothing, in a repository whose history is complete.
    Nothing,
    /// Nothing, but the history is cut short.
    Unknown,
}

/// The line of a `.gitignore` file that decides whether a path is ignored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IgnoreRule {
    pub file: String,
    pub line: usize,
    pub pattern: String,
    /// False for an exception, such as `!keep.log`.
    pub ignores: bool,
}

/// Takes a folder with its path, and says whether to go on to the next.
pub type Visit<'a> = dyn FnMut(&str, &Folder) -> ControlFlow<()> + 'a;

/// All that a rule may ask about one commit.
///
/// Unless a method says otherwise, `None` means "cannot be known". The implementation records why, so that the
/// report can name what was left unchecked.
pub trait Evidence: Trees + Commits + Origin {}

/// The files of a commit and of its first parent.
pub trait Trees {
    /// The changes against the first parent, sorted by path.
    fn changes(&self) -> Option<&[Change]>;
    /// The changes of a merge whose result is in none of its parents.
    fn merged_by_hand(&self) -> Option<Vec<Change>>;
    /// The entries of a folder (`""` is the root); empty if there is no such folder.
    fn list(&self, side: Side, folder: &str) -> Option<Vec<(String, Entry)>>;
    /// The same as it is stored, which is much cheaper to search.
    fn folder(&self, side: Side, path: &str) -> Option<Rc<Folder>>;
    /// The folder that an entry is.
    fn open(&self, folder: Entry) -> Option<Rc<Folder>>;
    /// Visits every folder of a tree, in no set order.
    fn each_folder(&self, side: Side, visit: &mut Visit<'_>) -> Option<()>;
    /// What a path holds; `Some(None)` if it does not exist.
    fn entry(&self, side: Side, path: &str) -> Option<Option<Entry>>;
    /// Every file and folder whose last component passes the test, sorted by path.
    fn find(&self, side: Side, name: &dyn Fn(&[u8]) -> bool) -> Option<Vec<(String, Entry)>>;
    /// The content of the file `entry`, which is at `path`.
    fn content(&self, path: &str, entry: Entry) -> Option<Bytes>;
    /// Like `content`, but up to `limits::OBJECT` instead of `limits::BLOB`, for checks that must read large files.
    fn large_content(&self, path: &str, entry: Entry) -> Option<Bytes>;
    /// The size of a file in bytes.
    fn size(&self, entry: Entry) -> Option<u64>;
    fn lines(&self, change: &Change) -> Option<Rc<LineDiff>>;
    /// What the tree's `.gitignore` files say of a path, which need not exist. A folder ends in a slash.
    fn ignore_rule(&self, side: Side, path: &str) -> Option<Option<IgnoreRule>>;
    /// Whether they ignore it.
    fn is_ignored(&self, side: Side, path: &str) -> Option<bool> {
        Some(self.ignore_rule(side, path)?.is_some_and(|rule| rule.ignores))
    }
    /// What the commit's `.gitattributes` files give a file for an attribute: `true` if set, `false` if unset.
    fn attribute(&self, path: &str, name: &str) -> Option<Option<String>>;
    /// The paths that `.gitmodules` declares.
    fn submodules(&self, side: Side) -> Option<Vec<String>>;
    /// The files on disk, while the index is audited; `None` for a commit that is made and for a range.
    fn work_tree(&self) -> Option<&dyn super::WorkTree>;
    /// Records something that a rule had to leave unchecked.
    fn left_unchecked(&self, what: String);
}

/// The other commits of the repository, and its tags.
pub trait Commits {
    fn resolve(&self, hex: &str) -> Resolved;
    fn commit(&self, id: Id) -> Option<Arc<Commit>>;
    /// The changes of another commit against its first parent.
    fn changes_of(&self, commit: &Commit) -> Option<Rc<[Change]>>;
    /// The latest commit with this subject, letter case and punctuation aside, from `since` up to this one.
    fn commit_with_subject(&self, subject: &str, since: DateTime<Utc>) -> Option<Arc<Commit>>;
    /// What a path holds in another commit; `Some(None)` if it does not exist.
    fn entry_in(&self, commit: Id, path: &str) -> Option<Option<Entry>>;
    /// A commit's note in `refs/notes/audit`; `None` also if it has none.
    fn note(&self, commit: Id) -> Option<String>;
    /// The tags of the repository, sorted by version.
    fn tags(&self) -> Option<&[Tag]>;
}

/// Where the repository is published.
pub trait Origin {
    /// Whether the forge needs `owner/name#12` to find an issue of another repository. Only GitLab takes `name#12`.
    fn needs_owners(&self) -> bool;
    /// Whether the commit is on the default branch of `origin` already.
    fn has_landed(&self) -> bool;
}

/// git's own test: a zero byte among the first 8,000.
pub fn is_binary(content: &[u8]) -> bool {
    memchr::memchr(0, &content[..content.len().min(8000)]).is_some()
}
