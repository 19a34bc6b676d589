//! One side of a commit, as a build on any system might find its way in it.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::model::path::{ancestors, components, file_name, join};
use crate::model::{Bytes, Cache, Entry, EntryKind, Folder, Side, Trees};

/// Looks up paths without regard to letter case, which many projects' file systems ignore.
pub struct Tree<'a> {
    pub evidence: &'a dyn Trees,
    pub side: Side,
    root: OnceCell<Rc<Folder>>,
    /// Every path, in lower case, by its last component.
    index: OnceCell<FxHashMap<String, Vec<(String, Entry)>>>,
    /// Where other trees had a path with a given end. It is nearly always still there.
    pub hints: Option<&'a Cache<String, String>>,
    /// Bytes read so far.
    spent: Cell<usize>,
    /// Whether a part of the tree could not be read, so that nothing is known to be missing from it.
    pub damaged: Cell<bool>,
}

/// Bytes of manifests, recipes and packages that are read for one commit, counting a file each time.
const MOST_BYTES: usize = 512 << 20;

impl<'a> Tree<'a> {
    pub fn new(evidence: &'a dyn Trees, side: Side) -> Self {
        Self {
            evidence,
            side,
            root: OnceCell::new(),
            index: OnceCell::new(),
            hints: None,
            spent: Cell::new(0),
            damaged: Cell::new(false),
        }
    }

    fn known<T: Default>(&self, answer: Option<T>) -> T {
        self.damaged.set(self.damaged.get() || answer.is_none());
        answer.unwrap_or_default()
    }

    pub fn list(&self, folder: &str) -> Rc<Folder> {
        self.known(self.evidence.folder(self.side, folder))
    }

    /// What a path holds, or else the link or submodule through which it leads.
    pub fn entry(&self, path: &str) -> Option<Entry> {
        let mut names = components(path);
        let Some(first) = names.next() else { return Some(Entry { id: Default::default(), kind: EntryKind::Folder }) };
        let mut found = self.root.get_or_init(|| self.list("")).get_in_any_case(first.as_bytes())?;
        for name in names {
            if !found.is_folder() {
                return (!found.is_file()).then_some(found);
            }
            found = self.known(self.evidence.open(found)).get_in_any_case(name.as_bytes())?;
        }
        Some(found)
    }

    /// A path as the tree spells it. `None` if it leads through a link or a submodule.
    pub fn spelling(&self, path: &str) -> Option<String> {
        components(path).try_fold(String::new(), |folder, name| {
            let listing = self.list(&folder);
            let alike = || listing.items().filter(|item| item.name.eq_ignore_ascii_case(name.as_bytes()));
            Some(alike().find(|item| item.name == name.as_bytes()).or(alike().next())?.path(&folder))
        })
    }

    pub fn has(&self, path: &str) -> bool {
        self.entry(path).is_some()
    }

    pub fn has_folder(&self, path: &str) -> bool {
        self.entry(path).is_some_and(|entry| entry.is_folder())
    }

    pub fn read(&self, path: &str) -> Option<Bytes> {
        let entry = self.entry(path).filter(Entry::is_file)?;
        let content =
            self.known((self.spent.get() <= MOST_BYTES).then(|| self.evidence.content(path, entry)).flatten());
        if self.spent.replace(self.spent.get() + content.len()) > MOST_BYTES {
            let limit = MOST_BYTES >> 20;
            self.evidence
                .left_unchecked(format!("references: following them takes more than the limit of {limit} MiB"));
        }
        Some(content)
    }

    /// The nearest file of this name in a folder above `path`.
    pub fn nearest(&self, path: &str, name: &str) -> Option<String> {
        ancestors(path).filter_map(|folder| join(folder, name)).find(|path| self.has(path))
    }

    /// One of the paths that end in these components.
    pub fn find_ending(&self, end: &str) -> Option<String> {
        let hint = self.hints.and_then(|hints| hints.get(&end.to_owned()));
        hint.filter(|path| self.entry(path).is_some_and(|entry| entry.is_file())).or_else(|| {
            let (path, _) = self.ending_in(end).next()?;
            self.hints.inspect(|hints| hints.put(end.to_owned(), path.clone(), 1));
            Some(path.clone())
        })
    }

    /// The paths that end in these components. The first call reads every folder of the tree.
    pub fn ending_in(&self, end: &str) -> impl Iterator<Item = &(String, Entry)> + use<'_> {
        let index = self.index.get_or_init(|| {
            let mut index: FxHashMap<String, Vec<_>> = FxHashMap::default();
            for (path, entry) in self.known(self.evidence.find(self.side, &|_| true)) {
                index.entry(file_name(&path).to_ascii_lowercase()).or_default().push((path, entry));
            }
            index
        });
        let end = format!("/{}", end.to_ascii_lowercase());
        let named = index.get(file_name(&end)).into_iter().flatten();
        named.filter(move |(path, _)| {
            let mut names = path.rsplit('/');
            end[1..].rsplit('/').all(|wanted| names.next().is_some_and(|name| name.eq_ignore_ascii_case(wanted)))
        })
    }
}
