//! Finds the files that still refer to what a commit deletes.
//!
//! Each folder gets a summary of the names that are referred to anywhere below it, kept by the folder's id. So a
//! search reads only the files that changed since the last one, and enters only the folders that may hold a match.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::lookup::Origin;
use super::table::READERS;
use super::{Dangling, File, Reference, References, locate};
use crate::model::path::{ancestors, bare_name, extension, file_name, folder_of};
use crate::model::wording::grouped;
use crate::model::{Change, Entry, digest, digest_in_any_case, limits};

/// The most files that one search reads. More would keep a hook waiting for seconds.
const MOST_FILES: usize = 20_000;
/// The most importers of one file that are listed. Each is read whole.
const MOST_IMPORTERS: usize = 8;
/// The names of files that are referred to by their folder.
const INDEXES: &[&str] = &["__init__", "action", "chart", "default", "index", "kustomization", "mod"];

/// A Bloom filter of names.
struct Names([u64; 64]);

impl Names {
    fn add(&mut self, digests: &[u64]) {
        digests.iter().for_each(|&digest| self.0[digest as usize % 64] |= 1 << (digest >> 58));
    }

    fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| a & b != 0)
    }
}

/// The digests of the names in a path or a module's name.
fn names(text: &str) -> impl Iterator<Item = u64> {
    let names = text.split(['/', '\\', '.', ':', '=']).filter(|name| !name.is_empty());
    names.map(digest_in_any_case)
}

/// The names, one of which a reference to a file must hold.
fn names_for(path: &str) -> impl Iterator<Item = u64> {
    let is_index = INDEXES.iter().any(|index| index.eq_ignore_ascii_case(bare_name(path)));
    names(bare_name(path)).chain(ancestors(path).take(is_index.into()).map(file_name).flat_map(names))
}

/// What is referred to in one folder and below it.
pub struct Summary {
    path: String,
    all_names: Names,
    /// Each file that refers to anything: its place in the folder, and the names in its references.
    files: Vec<(usize, Rc<[u64]>)>,
    folders: Vec<Rc<Summary>>,
}

/// Which files one search reads.
struct Search<'s> {
    /// A bit for each reader whose files count.
    readers: u32,
    skips: &'s dyn Fn(&str) -> bool,
    files_read: Cell<usize>,
    /// How many files and folders could not be read. No summary that lacks one is kept, so that each commit reports it.
    unread: Cell<usize>,
}

impl Search<'_> {
    /// What was read. If nothing could be, that is counted.
    fn or_empty<T: Default>(&self, read: Option<T>) -> T {
        self.unread.update(|unread| unread + usize::from(read.is_none()));
        read.unwrap_or_default()
    }
}

impl References<'_> {
    /// The references, anywhere in the tree, that resolved to one of the `deleted` paths in the parent and no longer
    /// resolve. The first of each one's `paths` is the deleted path. Folders for which `skips` holds are not read.
    pub fn broken_by(&self, deleted: &[&str], skips: &dyn Fn(&str) -> bool) -> Vec<Dangling> {
        let (mut readers, mut wanted, mut gone) = (0, FxHashSet::default(), FxHashSet::default());
        for &path in deleted {
            let reaching = READERS.iter().map(|it| {
                let fits = it.reaches.is_empty() || it.reaches.contains(&extension(path));
                fits && !(it.by_folder && self.after.has(folder_of(path)))
            });
            readers |= (0..).zip(reaching).map(|(bit, reaches)| u32::from(reaches) << bit).sum::<u32>();
            wanted.extend(names_for(path));
            let emptied = ancestors(path).take_while(|folder| !self.after.has(folder));
            for folder in emptied.filter(|folder| gone.insert(*folder)) {
                wanted.extend(names(file_name(folder)));
            }
            gone.insert(path);
        }
        let mut found = Vec::new();
        self.search(deleted.first().unwrap_or(&""), readers, wanted, skips, &mut |file, references| {
            let broken = references.into_iter().filter_map(|reference| {
                let mut now = self.wanted(&self.after, file, reference)?;
                locate(&self.after, &now).is_none().then_some(())?;
                let then = self.wanted(&self.before, file, reference)?;
                let resolved = locate(&self.before, &then).filter(|path| gone.contains(path.as_str()))?;
                // A folder may only have shared a library's name, and a file may live on as something that is built.
                if then.origin == Origin::Unknown && self.before.has_folder(&resolved)
                    || self.has_recipe(file, &resolved)
                {
                    return None;
                }
                now.paths.insert(0, resolved);
                Some((reference.clone(), now.local_if(matches!(then.origin, Origin::Local | Origin::LikeItsFolder))))
            });
            let broken = self.in_effect(file, broken.collect()).filter(|_| !self.was_unresolved(file));
            found.extend(broken.into_iter().flatten());
        });
        found.retain(|_| !self.after.damaged.get() && !self.before.damaged.get());
        found
    }

    /// The files in the same language that refer to this one.
    pub fn importers(&self, path: &str, skips: &dyn Fn(&str) -> bool) -> Vec<String> {
        let Some(own) = self.after.entry(path).and_then(|entry| File::new(path, entry)) else { return Vec::new() };
        let target = if READERS[own.reader].by_folder { folder_of(path) } else { path };
        let mut found = Vec::new();
        self.search(path, 1 << own.reader, names_for(target).collect(), skips, &mut |file, references| {
            let leads_here = |reference: &Reference| {
                let wanted = self.wanted(&self.after, file, reference)?;
                let resolved = locate(&self.after, &wanted)?;
                // A reference to a folder stands for its index.
                (resolved == target || resolved == folder_of(path)).then(|| (reference.clone(), wanted))
            };
            if found.len() < MOST_IMPORTERS {
                let uses = self.in_effect(file, references.into_iter().filter_map(leads_here).collect());
                found.extend(uses.into_iter().flatten().take(1).map(|it| it.from));
            }
        });
        found
    }

    /// The paths to which the files that the commit edits no longer refer.
    pub fn dropped(&self) -> FxHashSet<String> {
        let of_change = |change: &Change| {
            let (old, new) = (File::new(&change.path, change.old?)?, File::new(&change.path, change.new?)?);
            let (had, has) = (self.references(old)?, self.references(new)?);
            let has: FxHashSet<&Reference> = has.iter().collect();
            let dropped = had.iter().filter(|reference| !has.contains(reference));
            Some(
                dropped.filter_map(|it| locate(&self.before, &self.wanted(&self.before, old, it)?)).collect::<Vec<_>>(),
            )
        };
        self.after.evidence.changes().unwrap_or_default().iter().filter_map(of_change).flatten().collect()
    }

    /// Whether a file of the parent wanted the same path, so that the project has been doing without it.
    pub(super) fn was_already_missing(&self, file: File<'_>, paths: &[String]) -> bool {
        let stem = file_name(&paths[0]).split('.').next().unwrap_or_default();
        let mut by_name = self.already_missing.borrow_mut();
        let missing = by_name.entry((file.reader, stem.to_owned()));
        missing.or_insert_with(|| self.missing_in_parent(file.reader, stem)).contains(&paths[0])
    }

    /// The paths that were missing in the parent, for the references with this name that the commit keeps.
    fn missing_in_parent(&self, reader: usize, name: &str) -> FxHashSet<String> {
        let mut missing = FxHashSet::default();
        self.search("", 1 << reader, names(name).collect(), &|_| false, &mut |file, references| {
            let old = self.before.entry(file.path).filter(Entry::is_file);
            let had = old.and_then(|entry| self.references(File { entry, ..file })).unwrap_or_default();
            let had: FxHashSet<&Reference> = had.iter().collect();
            let old = references.into_iter().filter(|reference| had.contains(reference));
            let wanted = old.filter_map(|reference| self.wanted(&self.before, file, reference));
            missing.extend(wanted.filter(|it| locate(&self.before, it).is_none()).flat_map(|it| it.paths));
        });
        missing
    }

    /// Hands over each file of the commit that has references with one of these names, and those references. Of a
    /// tree that is past the limits, it searches the widest folder above `near` that is within them.
    fn search(
        &self,
        near: &str,
        readers: u32,
        wanted: FxHashSet<u64>,
        skips: &dyn Fn(&str) -> bool,
        visit: &mut dyn FnMut(File<'_>, Vec<&Reference>),
    ) {
        let (search, mut filter) =
            (Search { readers, skips, files_read: Cell::new(0), unread: Cell::new(0) }, Names([0; 64]));
        wanted.iter().for_each(|&name| filter.add(&[name]));
        let folders = ancestors(near).filter(|folder| folder.is_empty() || !skips(&format!("{folder}/")));
        let folders = folders.filter_map(|path| Some((path, self.after.evidence.entry(self.after.side, path)??)));
        let folders = folders.filter(|(_, entry)| entry.is_folder());
        let widest = folders.map_while(|(path, entry)| self.summary(&search, path.to_owned(), entry)).last();
        let mut waiting = Vec::from_iter(widest);
        while let Some(summary) = waiting.pop() {
            waiting.extend(summary.folders.iter().filter(|inner| inner.all_names.meets(&filter)).cloned());
            for (place, _) in summary.files.iter().filter(|(_, names)| names.iter().any(|name| wanted.contains(name))) {
                let folder = self.after.list(&summary.path);
                let Some((path, entry)) = folder.at(*place).map(|it| (it.path(&summary.path), it.entry())) else {
                    continue;
                };
                let Some(file) = File::new(&path, entry) else { continue };
                let references = self.references(file).unwrap_or_default();
                let is_named = |it: &&Reference| names(&it.target).any(|name| wanted.contains(&name));
                visit(file, references.iter().filter(is_named).collect());
            }
        }
    }

    /// The summary of the folder `entry`, which is at `path`. `None` past the limits.
    fn summary(&self, search: &Search<'_>, path: String, entry: Entry) -> Option<Rc<Summary>> {
        let key = digest((&path, entry.id, search.readers));
        if let Some(summary) = self.memory.summaries.get(&key) {
            return Some(summary);
        }
        self.count_read(search, &path)?;
        let mut summary = Summary { path, all_names: Names([0; 64]), files: Vec::new(), folders: Vec::new() };
        let unread_before = search.unread.get();
        for (place, item) in search.or_empty(self.after.evidence.open(entry)).items().enumerate() {
            let path = item.path(&summary.path);
            if item.is_folder() && !(search.skips)(&format!("{path}/")) {
                let inner = self.summary(search, path, item.entry())?;
                summary.all_names.0.iter_mut().zip(&inner.all_names.0).for_each(|(own, inner)| *own |= inner);
                summary.folders.push(inner);
            } else if let Some(file) = File::new(&path, item.entry())
                && search.readers >> file.reader & 1 == 1
                && !(search.skips)(&path)
            {
                let names = self.names_in(search, file)?;
                summary.all_names.add(&names);
                summary.files.extend((!names.is_empty()).then_some((place, names)));
            }
        }
        let summary = Rc::new(summary);
        if search.unread.get() == unread_before {
            self.memory.summaries.put(key, summary.clone(), 1 + summary.files.len() / 16);
        }
        Some(summary)
    }

    /// The names in the references of a file. `None` past the limits.
    fn names_in(&self, search: &Search<'_>, file: File<'_>) -> Option<Rc<[u64]>> {
        let key = (file.entry.id, file.reader);
        if let Some(names) = self.memory.names.get(&key) {
            return Some(names);
        }
        self.count_read(search, file.path)?;
        let names = self.references(file).map(|all| all.iter().flat_map(|it| names(&it.target)).collect::<Rc<[u64]>>());
        Some(search.or_empty(names.inspect(|names| self.memory.names.put(key, names.clone(), 1))))
    }

    /// Counts one more file or folder as read. `None` past the limits.
    fn count_read(&self, search: &Search<'_>, path: &str) -> Option<()> {
        search.files_read.update(|read| read + 1);
        if search.files_read.get() > MOST_FILES || path.matches('/').count() > limits::TREE_DEPTH {
            let limit = grouped(MOST_FILES);
            self.after.evidence.left_unchecked(format!("references: there are more files than the limit of {limit}"));
            return None;
        }
        Some(())
    }
}
