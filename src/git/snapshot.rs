//! The evidence on one commit, read when a rule asks for it.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use chrono::{DateTime, Utc};

use super::lines::diff_lines;
use super::{Reader, Tag};
use crate::model::{
    Bytes, Cache, Change, Commit, Commits, Entry, EntryKind, Evidence, Folder, Id, IgnoreRule, LineDiff, Origin,
    Resolved, Side, Trees, Visit, is_binary, limits,
};

/// A commit, made or about to be made, as [`Evidence`].
pub struct Snapshot<'a> {
    reader: &'a Reader<'a>,
    commit: &'a Commit,
    changes: OnceCell<Option<Rc<[Change]>>>,
    lines: Cache<(Option<Id>, Option<Id>), Rc<LineDiff>>,
    parent_tree: OnceCell<Option<Option<Id>>>,
    unchecked: RefCell<BTreeSet<String>>,
}

impl<'a> Snapshot<'a> {
    pub fn new(reader: &'a Reader<'a>, commit: &'a Commit) -> Self {
        let (changes, parent_tree, unchecked) = Default::default();
        Self { reader, commit, changes, lines: Cache::new(32 << 20), parent_tree, unchecked }
    }

    /// What the rules asked for and could not have.
    pub fn into_unchecked(self) -> Vec<String> {
        self.unchecked.into_inner().into_iter().collect()
    }

    fn known<T>(&self, what: &str, result: Result<T>) -> Option<T> {
        result.map_err(|cause| self.left_unchecked(self.reader.repo.unread(what, &cause))).ok()
    }

    /// Asks one side's tree. A root commit has nothing before it.
    fn ask<T: Default>(&self, side: Side, question: impl FnOnce(Id) -> Result<T>) -> Option<T> {
        let tree = match side {
            Side::Before => {
                (*self.parent_tree.get_or_init(|| self.known("the tree", self.reader.parent_tree(self.commit))))?
            }
            Side::After => Some(self.commit.tree),
        };
        self.known("the tree", tree.map_or_else(|| Ok(T::default()), question))
    }

    /// One side of a change as `git diff` sees it.
    fn text(&self, path: &str, entry: Option<Entry>) -> Option<Bytes> {
        match entry {
            Some(Entry { id, kind: EntryKind::Submodule }) => {
                Some(format!("Subproject commit {id}\n").into_bytes().into())
            }
            Some(entry) => self.content(path, entry),
            None => Some(Bytes::default()),
        }
    }
}

impl Evidence for Snapshot<'_> {}

impl Trees for Snapshot<'_> {
    fn changes(&self) -> Option<&[Change]> {
        self.changes.get_or_init(|| self.known("the diff", self.reader.changes(self.commit))).as_deref()
    }

    fn merged_by_hand(&self) -> Option<Vec<Change>> {
        let merge = || {
            let others = self.commit.parents.iter().skip(1).map(|&parent| Ok(self.reader.commit(parent)?.tree));
            let first = self.reader.parent_tree(self.commit)?;
            self.reader.diff_unless_in(first, self.commit.tree, others.collect::<Result<_>>()?)
        };
        self.known("the diff", merge())
    }

    fn list(&self, side: Side, folder: &str) -> Option<Vec<(String, Entry)>> {
        self.ask(side, |tree| self.reader.list(tree, folder))
    }

    fn folder(&self, side: Side, path: &str) -> Option<Rc<Folder>> {
        self.ask(side, |tree| self.reader.folder_at(tree, path))
    }

    fn open(&self, folder: Entry) -> Option<Rc<Folder>> {
        self.known("the tree", self.reader.open(Some(folder.id)))
    }

    fn each_folder(&self, side: Side, visit: &mut Visit<'_>) -> Option<()> {
        self.ask(side, |tree| self.reader.each_folder(tree, visit))
    }

    fn entry(&self, side: Side, path: &str) -> Option<Option<Entry>> {
        self.ask(side, |tree| self.reader.entry(tree, path))
    }

    fn find(&self, side: Side, name: &dyn Fn(&[u8]) -> bool) -> Option<Vec<(String, Entry)>> {
        self.ask(side, |tree| self.reader.find(tree, name))
    }

    fn content(&self, path: &str, entry: Entry) -> Option<Bytes> {
        self.known(path, self.reader.blob(entry.id))
    }

    fn large_content(&self, path: &str, entry: Entry) -> Option<Bytes> {
        self.known(path, self.reader.read(entry.id, gix::objs::Kind::Blob))
    }

    fn size(&self, entry: Entry) -> Option<u64> {
        self.reader.size(entry.id)
    }

    fn lines(&self, change: &Change) -> Option<Rc<LineDiff>> {
        let key = (change.old.map(|entry| entry.id), change.new.map(|entry| entry.id));
        if let Some(lines) = self.lines.get(&key) {
            return Some(lines);
        }
        let (old, new) = (self.text(&change.path, change.old)?, self.text(&change.path, change.new)?);
        let lines =
            Rc::new(if is_binary(&old) || is_binary(&new) { LineDiff::default() } else { diff_lines(&old, &new) });
        self.lines.put(key, lines.clone(), lines.added.iter().chain(&lines.removed).map(|line| line.len() + 32).sum());
        Some(lines)
    }

    fn ignore_rule(&self, side: Side, path: &str) -> Option<Option<IgnoreRule>> {
        self.ask(side, |tree| self.reader.ignore_rule(tree, path))
    }

    fn attribute(&self, path: &str, name: &str) -> Option<Option<String>> {
        self.ask(Side::After, |tree| self.reader.attribute(tree, path, name))
    }

    fn submodules(&self, side: Side) -> Option<Vec<String>> {
        self.ask(side, |tree| self.reader.submodules(tree))
    }

    fn work_tree(&self) -> Option<&dyn crate::model::WorkTree> {
        Some(self.reader.disk.as_ref().filter(|_| self.commit.id.is_pending())?)
    }

    fn left_unchecked(&self, what: String) {
        self.unchecked.borrow_mut().insert(what);
    }
}

impl Commits for Snapshot<'_> {
    fn resolve(&self, hex: &str) -> Resolved {
        match self.reader.resolve_hex(hex) {
            Resolved::Nothing if self.commit.parents.iter().any(|parent| parent.starts_with(hex)) => Resolved::Unknown,
            resolved => resolved,
        }
    }

    fn commit(&self, id: Id) -> Option<Arc<Commit>> {
        self.reader.commit(id).ok()
    }

    fn changes_of(&self, commit: &Commit) -> Option<Rc<[Change]>> {
        self.reader.changes(commit).ok()
    }

    fn commit_with_subject(&self, subject: &str, since: DateTime<Utc>) -> Option<Arc<Commit>> {
        let until = if self.commit.id.is_pending() { i64::MAX } else { self.commit.committer.time.timestamp() };
        self.reader.commit_with_subject(subject, since.timestamp()..=until, self.commit)
    }

    fn entry_in(&self, commit: Id, path: &str) -> Option<Option<Entry>> {
        self.known(path, self.reader.commit(commit).and_then(|commit| self.reader.entry(commit.tree, path)))
    }

    fn note(&self, commit: Id) -> Option<String> {
        let read = || {
            let Some(entry) = self.reader.note(commit)? else { return Ok(None) };
            let is_small = self.reader.size(entry.id).is_none_or(|size| size <= limits::MESSAGE as u64);
            anyhow::ensure!(is_small, "it is larger than the limit of {} MiB", limits::MESSAGE >> 20);
            Ok(Some(Commit::decode(&self.reader.blob(entry.id)?, None)))
        };
        if commit.is_pending() { None } else { self.known("its note", read())? }
    }

    fn tags(&self) -> Option<&[Tag]> {
        self.known("the tags", self.reader.repo.tags())
    }
}

impl Origin for Snapshot<'_> {
    fn needs_owners(&self) -> bool {
        self.reader
            .repo
            .remote()
            .is_some_and(|remote| ["github.com", "codeberg.org", "gitea.com"].contains(&remote.host()))
    }

    fn has_landed(&self) -> bool {
        self.reader.repo.has_landed(self.commit.id)
    }
}
