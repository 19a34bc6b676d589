//! Finds the later commit that fixes a finding: one that descends from its commit, and whose tree lacks the fault.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::locks::has_caught_up;
use crate::files::references::{Memory, References};
use crate::files::well_formed::DataFormat;
use crate::git::{History, Reader, Snapshot};
use crate::model::path::file_name;
use crate::model::{Audit, Change, Commit, Commits, EntryKind, Finding, Id, Remedy, Severity, Side, Trees, digest};
use crate::rules::undisclosed::conflicts::has_conflict;

/// How many of the next writes of a path, and how many of its next deletions, are tried as the fix.
const MOST_TRIED: usize = 16;

/// A commit that the walk has visited.
struct LaterCommit {
    /// How many came before it in the walk.
    position: usize,
    id: Id,
    /// The digests of the names of the files that it deletes, sorted.
    deleted: Box<[u64]>,
    /// Whether it changes what git ignores, which suggests that it untracks files.
    untracks: bool,
}

impl LaterCommit {
    /// Whether its purpose is to delete files with these names. If they are the smaller part of what it deletes, they
    /// were only deleted along with a folder or a feature.
    fn targets(&self, names: &FxHashSet<u64>) -> bool {
        let count = |name| self.deleted.partition_point(|it| it <= name) - self.deleted.partition_point(|it| it < name);
        self.untracks || 2 * names.iter().map(count).sum::<usize>() >= self.deleted.len()
    }
}

/// What the later commits of a range did to each path.
pub(super) struct Fixes<'r> {
    reader: Reader<'r>,
    references: Memory,
    passed: usize,
    /// By the digest of a path and of whether it is deleted: the commits that do so, the nearest first.
    changes: FxHashMap<u64, VecDeque<Rc<LaterCommit>>>,
}

impl<'r> Fixes<'r> {
    pub fn new(reader: Reader<'r>) -> Self {
        Self { reader, references: Memory::default(), passed: 0, changes: FxHashMap::default() }
    }

    /// Remembers the changes of a commit, for the findings of the earlier ones.
    pub fn record(&mut self, audit: &Audit) {
        let changes = &audit.footprint.changes;
        let (deleted, written): (Vec<&Change>, Vec<_>) = changes.iter().partition(|change| change.new.is_none());
        let mut names: Box<[u64]> = deleted.iter().map(|change| digest(file_name(&change.path))).collect();
        names.sort_unstable();
        let later = Rc::new(LaterCommit {
            position: self.passed,
            id: audit.commit.id,
            deleted: names,
            untracks: written.iter().any(|change| file_name(&change.path) == ".gitignore"),
        });
        self.passed += 1;
        // An accident that happens to delete a stray file does not fix it.
        let unwanted =
            audit.findings.iter().filter(|finding| finding.has_unwanted_paths() && finding.severity > Severity::Note);
        let unwanted: FxHashSet<&String> = unwanted.flat_map(|finding| &finding.paths).collect();
        let added = written.iter().filter(|change| change.old.is_none() && !deleted.is_empty());
        let (names, contents): (FxHashSet<_>, FxHashSet<_>) =
            added.map(|change| (file_name(&change.path), change.new.map(|entry| entry.id))).unzip();
        for change in changes.iter().filter(|change| change.new.is_some() || !unwanted.contains(&change.path)) {
            let (is_deleted, content) = (change.new.is_none(), change.old.map(|entry| entry.id));
            let key = digest((&change.path, is_deleted));
            // A file that moves takes its fault along.
            if is_deleted && (names.contains(file_name(&change.path)) || contents.contains(&content)) {
                self.changes.remove(&key);
                continue;
            }
            let commits = self.changes.entry(key).or_insert_with(|| VecDeque::with_capacity(1));
            commits.truncate(MOST_TRIED - 1);
            commits.push_front(later.clone());
        }
    }

    /// The nearest commit that fixes all of a finding.
    pub fn find(&self, audit: &Audit, finding: &Finding, history: &mut History<'_>) -> Option<Id> {
        let parts: Vec<Part<'_>> = match &finding.remedy {
            Remedy::Reword => return audit.reverted_by,
            Remedy::FixReferences(all) => all.iter().map(|it| Part { path: &it.from, others: &it.targets }).collect(),
            _ => finding.paths.iter().map(|path| Part { path, others: &[] }).collect(),
        };
        let names: FxHashSet<u64> = finding.paths.iter().map(|path| digest(file_name(path))).collect();
        let mut aims: FxHashMap<usize, bool> = FxHashMap::default();
        let mut fix_of = |part: &Part<'_>| {
            let paths = std::iter::once(part.path).chain(part.others);
            let keys = paths.flat_map(|path| [false, true].map(|is_deleted| (digest((path, is_deleted)), is_deleted)));
            let mut tried: Vec<(&LaterCommit, bool)> = keys
                .flat_map(|(key, is_deleted)| {
                    self.changes.get(&key).into_iter().flatten().map(move |it| (&**it, is_deleted))
                })
                .collect();
            tried.sort_by_key(|(later, _)| std::cmp::Reverse(later.position));
            let is_fix = |&(later, is_deleted): &(&LaterCommit, bool)| {
                let is_meant = !(is_deleted && finding.has_unwanted_paths())
                    || audit.reverted_by == Some(later.id)
                    || *aims.entry(later.position).or_insert_with(|| later.targets(&names));
                is_meant
                    && history.descends(later.id, audit.commit.id)
                    && self.is_fixed(&audit.commit, later.id, &finding.remedy, std::slice::from_ref(part))
            };
            tried.into_iter().find(is_fix).map(|(later, _)| (later.position, later.id))
        };
        let fixes: Vec<(usize, Id)> = parts.iter().map(&mut fix_of).collect::<Option<_>>()?;
        let (_, last) = *fixes.iter().min()?;
        // Another part may have been fixed on another branch, or have come back since.
        (fixes.iter().all(|fix| fix.1 == last) || self.is_fixed(&audit.commit, last, &finding.remedy, &parts))
            .then_some(last)
    }

    /// Looks for the fault again, as if the commit had had the tree of `later`. What cannot be read is not fixed.
    fn is_fixed(&self, commit: &Commit, later: Id, remedy: &Remedy, parts: &[Part<'_>]) -> bool {
        let Ok(later) = self.reader.commit(later) else { return false };
        let redone = Commit { tree: later.tree, parents: commit.parents.clone(), ..Commit::default() };
        let evidence = Snapshot::new(&self.reader, &redone);
        let is_fixed = |&Part { path, others }: &Part<'_>| {
            let (old, new) = (evidence.entry(Side::Before, path)?, evidence.entry(Side::After, path)?);
            Some(match (remedy, new) {
                (Remedy::Reword | Remedy::Stage, _) => false,
                (Remedy::Undo, _) => new == old,
                (Remedy::Untrack | Remedy::RemoveSecret, _) => {
                    new.is_none() || new == old && new != evidence.entry_in(commit.id, path)?
                }
                (_, None) => true,
                (Remedy::MakeExecutable, Some(new)) => new.kind == EntryKind::Executable,
                (Remedy::ResolveConflicts, Some(new)) => !has_conflict(&evidence, path, new)?,
                (Remedy::CorrectSyntax, Some(new)) => {
                    DataFormat::of(path)?.error_line(&evidence.content(path, new)?).is_none()
                }
                (Remedy::UpdateLock { manifest }, Some(new)) => has_caught_up(&evidence, manifest, path, new)?,
                (Remedy::FixReferences(_), Some(new)) => {
                    !References::new(&evidence, &self.references).lacks_any(path, new, others)?
                }
            })
        };
        parts.iter().all(|part| is_fixed(part) == Some(true)) && evidence.into_unchecked().is_empty()
    }
}

/// The share of a fault that lies in one file.
struct Part<'f> {
    path: &'f String,
    /// The other paths at which it can be fixed.
    others: &'f [String],
}
