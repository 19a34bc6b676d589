//! Looks into trees and compares them.

use std::cmp::Ordering;
use std::ops::ControlFlow;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use gix::objs::Kind;

use super::Reader;
use super::damage::Damage;
use crate::model::path::components;
use crate::model::{Change, Commit, Entry, EntryKind, Folder, Id, Visit, limits};

/// The most entries that one search or diff visits. A few small trees can name billions of paths.
const MOST_ENTRIES: usize = 5_000_000;

/// Keeps a descent through trees within the limits.
struct Budget(usize);

impl Budget {
    fn spend(&mut self, entries: usize, depth: usize) -> Result<()> {
        ensure!(depth < limits::TREE_DEPTH, "folders nest deeper than the limit of {}", limits::TREE_DEPTH);
        self.0 = self.0.checked_sub(entries).with_context(|| format!("there are more than {MOST_ENTRIES} paths"))?;
        Ok(())
    }
}

impl Reader<'_> {
    /// The entries of a tree object. `None` stands for the empty one.
    pub(super) fn open(&self, id: Option<Id>) -> Result<Rc<Folder>> {
        self.open_like(id, &self.no_folder)
    }

    /// The same, and quicker if most of its entries are those of `like`.
    fn open_like(&self, id: Option<Id>, like: &Folder) -> Result<Rc<Folder>> {
        let Some(id) = id else { return Ok(self.no_folder.clone()) };
        if let Some(folder) = self.folders.get(&id) {
            return Ok(folder);
        }
        let folder = Folder::new(self.read(id, Kind::Tree)?, self.repo.hash.len_in_bytes(), like);
        let folder = Rc::new(folder.with_context(|| Damage("a tree is malformed".to_owned()))?);
        self.folders.put(id, folder.clone(), folder.weight());
        Ok(folder)
    }

    /// What `path` holds in a tree. The empty path is the tree itself.
    pub fn entry(&self, tree: Id, path: &str) -> Result<Option<Entry>> {
        let mut found = Entry { id: tree, kind: EntryKind::Folder };
        for name in components(path) {
            match if found.is_folder() { self.open(Some(found.id))?.get(name.as_bytes()) } else { None } {
                Some(child) => found = child,
                None => return Ok(None),
            }
        }
        Ok(Some(found))
    }

    /// The folder at a path in a tree; an empty one if there is none.
    pub(super) fn folder_at(&self, tree: Id, path: &str) -> Result<Rc<Folder>> {
        self.open(self.entry(tree, path)?.filter(Entry::is_folder).map(|folder| folder.id))
    }

    /// The names and entries in a folder of a tree; none if there is no such folder.
    pub fn list(&self, tree: Id, folder: &str) -> Result<Vec<(String, Entry)>> {
        Ok(self.folder_at(tree, folder)?.items().map(|item| (item.name().into_owned(), item.entry())).collect())
    }

    /// Calls `visit` on each folder of a tree, with its path, until it breaks.
    pub(super) fn each_folder(&self, tree: Id, visit: &mut Visit<'_>) -> Result<()> {
        let (mut waiting, mut budget) = (vec![(String::new(), tree, 0)], Budget(MOST_ENTRIES));
        while let Some((path, id, depth)) = waiting.pop() {
            let folder = self.open(Some(id))?;
            budget.spend(folder.items().len(), depth)?;
            if visit(&path, &folder).is_break() {
                break;
            }
            let inner = folder.items().filter(|item| item.is_folder());
            waiting.extend(inner.map(|item| (item.path(&path), item.entry().id, depth + 1)));
        }
        Ok(())
    }

    /// The path of every file and folder in a tree whose name passes the test, sorted.
    pub fn find(&self, tree: Id, name: &dyn Fn(&[u8]) -> bool) -> Result<Vec<(String, Entry)>> {
        let mut found = Vec::new();
        self.each_folder(tree, &mut |path, folder| {
            found.extend(folder.items().filter(|item| name(item.name)).map(|item| (item.path(path), item.entry())));
            ControlFlow::Continue(())
        })?;
        found.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(found)
    }

    /// The tree of a commit's first parent; `None` for a root.
    pub fn parent_tree(&self, commit: &Commit) -> Result<Option<Id>> {
        match commit.parents.first() {
            Some(_) if self.repo.shallow.contains(&commit.id) => {
                bail!(Damage("its parent lies beyond the shallow boundary".to_owned()))
            }
            Some(&parent) => Ok(Some(self.commit(parent)?.tree)),
            None => Ok(None),
        }
    }

    /// The changes of a commit against its first parent, sorted by path.
    pub fn changes(&self, commit: &Commit) -> Result<Rc<[Change]>> {
        if let Some(changes) = self.diffs.get(&commit.id) {
            return Ok(changes);
        }
        let changes: Rc<[Change]> = self.diff(self.parent_tree(commit)?, commit.tree)?.into();
        if !commit.id.is_pending() {
            self.diffs.put(commit.id, changes.clone(), changes.len() + 1);
        }
        Ok(changes)
    }

    /// The files that differ between two trees, sorted by path. `None` is the empty tree.
    pub fn diff(&self, old: Option<Id>, new: Id) -> Result<Vec<Change>> {
        self.diff_unless_in(old, new, Vec::new())
    }

    /// The same for a merge: with any `others`, it leaves out deletions and the files that `new` shares with one of them.
    pub(super) fn diff_unless_in(&self, old: Option<Id>, new: Id, others: Vec<Id>) -> Result<Vec<Change>> {
        if others.contains(&new) {
            return Ok(Vec::new());
        }
        let (mut folders, mut changes) = (vec![(String::new(), old, Some(new), others, 0)], Vec::new());
        let mut budget = Budget(MOST_ENTRIES);
        while let Some((folder, old, new, others, depth)) = folders.pop() {
            // Either version may be at hand from the diff before.
            let at_hand = old.and_then(|id| self.folders.get(&id));
            let news = self.open_like(new, at_hand.as_ref().unwrap_or(&self.no_folder))?;
            let olds = self.open_like(old, &news)?;
            let others = others.into_iter().map(|id| self.open_like(Some(id), &news)).collect::<Result<Vec<_>>>()?;
            let (mut old_place, mut new_place) = (0, 0);
            loop {
                let same = olds.same_run(old_place, &news, new_place);
                let (old, new) = (olds.at(old_place + same), news.at(new_place + same));
                let (order, named) = match (old, new) {
                    (Some(old), Some(new)) if old.order(&new).is_gt() => (Ordering::Greater, new),
                    (Some(old), Some(new)) => (old.order(&new), old),
                    (Some(old), None) => (Ordering::Less, old),
                    (None, Some(new)) => (Ordering::Greater, new),
                    (None, None) => break,
                };
                budget.spend(1, depth)?;
                let old = old.filter(|_| order.is_le()).map(|item| item.entry());
                let new = new.filter(|_| order.is_ge()).map(|item| item.entry());
                old_place += same + usize::from(old.is_some());
                new_place += same + usize::from(new.is_some());
                let elsewhere = others.iter().filter_map(|other| other.seek(named.name, named.is_folder()));
                let elsewhere: Vec<Id> = elsewhere.map(|entry| entry.id).collect();
                if new.is_some_and(|new| elsewhere.contains(&new.id)) || new.is_none() && !others.is_empty() {
                    continue;
                }
                if named.is_folder() {
                    folders.push((named.path(&folder), old.map(|e| e.id), new.map(|e| e.id), elsewhere, depth + 1));
                } else if old != new {
                    changes.push(Change { path: named.path(&folder), old, new });
                }
            }
        }
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }
}
