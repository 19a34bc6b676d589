//! The files that a file refers to, and whether a tree has them.
//!
//! Most changes add no reference, and most new references are sound. So the work goes in steps, each more expensive and rarer
//! than the last: compare the marked lines of the two versions; look up the targets of the new ones; and only for a
//! target that is missing, lex the whole file, to rule out comments, strings and guards.

mod built;
mod guard;
mod lookup;
mod modules;
mod pattern;
mod referrers;
mod scripts;
mod table;
mod tree;

use std::cell::{Cell, LazyCell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::OnceLock;

use memchr::memmem::{self, Finder};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::built::{is_made_by_tools, is_output, is_recipe};
use self::lookup::{Origin, Site, Wanted};
use self::table::{Find, READERS, Row};
use self::tree::Tree;
use super::{Content, Part, data, language, lex, part_at};
use crate::model::path::folder_of;
use crate::model::{Cache, Entry, Id, Side, Trees};

/// What one thread has read so far, by the ids of files and folders.
pub struct Memory {
    marked_lines: Cache<(Id, usize), Rc<[u8]>>,
    references: Cache<(Id, usize), Rc<[Reference]>>,
    aliases: Cache<Id, Rc<scripts::Aliases>>,
    names: Cache<(Id, usize), Rc<[u64]>>,
    summaries: Cache<u64, Rc<referrers::Summary>>,
    go_modules: Cache<Id, Rc<[String]>>,
    hints: Cache<String, String>,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            marked_lines: Cache::new(6 << 20),
            references: Cache::new(40_000),
            aliases: Cache::new(200),
            names: Cache::new(30_000),
            summaries: Cache::new(8000),
            go_modules: Cache::new(200),
            hints: Cache::new(20_000),
        }
    }
}

/// A target as it is written, and the row of its reader that found it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Reference {
    row: usize,
    target: String,
}

/// A file that some reader reads.
#[derive(Clone, Copy)]
struct File<'a> {
    path: &'a str,
    entry: Entry,
    reader: usize,
}

impl<'a> File<'a> {
    fn new(path: &'a str, entry: Entry) -> Option<Self> {
        let language = language(path).filter(|_| entry.is_file())?.name;
        let reader = READERS.iter().position(|reader| reader.languages.contains(&language) && (reader.reads)(path))?;
        Some(Self { path, entry, reader })
    }
}

/// A reference that leads nowhere.
pub struct Dangling {
    /// The file that refers.
    pub from: String,
    pub line: usize,
    /// The places where the target would be found, the likeliest first.
    pub paths: Vec<String>,
    /// False where the target may be a library's, or something that the build makes.
    pub is_local: bool,
    /// False where a search path may supply the target.
    pub is_exact: bool,
}

/// The new references of a file that do not resolve.
#[derive(Default)]
pub struct Added {
    pub missing: Vec<Dangling>,
    /// The paths of each are the one that is written and the one that the commit has.
    pub in_other_case: Vec<Dangling>,
}

/// The references of one commit.
pub struct References<'a> {
    before: Tree<'a>,
    after: Tree<'a>,
    /// How many missing targets have been examined.
    examined: Cell<usize>,
    /// By reader and by the stem of their name: the targets that the parent lacked too.
    already_missing: RefCell<FxHashMap<(usize, String), FxHashSet<String>>>,
    memory: &'a Memory,
}

impl<'a> References<'a> {
    pub fn new(evidence: &'a dyn Trees, memory: &'a Memory) -> Self {
        // Findings name the path that the parent had, which must not depend on what was audited before.
        let mut after = Tree::new(evidence, Side::After);
        after.hints = Some(&memory.hints);
        let (examined, already_missing) = Default::default();
        Self { before: Tree::new(evidence, Side::Before), after, examined, already_missing, memory }
    }

    /// The references that a file has and its `old` version had not, and whose targets the commit lacks.
    /// A path for which `skips` holds has none.
    pub fn added(&self, path: &str, new: Entry, old: Option<Entry>, skips: &dyn Fn(&str) -> bool) -> Added {
        let dangling = || {
            let file = File::new(path, new).filter(|_| !skips(path))?;
            let old = old.filter(Entry::is_file).map(|entry| File { entry, ..file });
            if let Some(old) = old.filter(|_| !self.has_keys(file))
                && self.marked_lines(file)? == self.marked_lines(old)?
            {
                return None;
            }
            let (all, known) = (self.references(file)?, old.map_or(Some(Rc::default()), |old| self.references(old))?);
            let mut seen: FxHashSet<&Reference> = known.iter().collect();
            let added = all.iter().filter(|reference| seen.insert(reference));
            let mut misspelled = Vec::new();
            let missing = added.filter_map(|reference| {
                let wanted = self.wanted(&self.after, file, reference)?;
                let Some(found) = locate(&self.after, &wanted) else { return Some((reference, wanted)) };
                if let Some(real) = self.in_other_case(file, reference, &wanted, &found) {
                    misspelled.push((reference.clone(), Wanted { paths: vec![found, real], ..Wanted::default() }));
                }
                None
            });
            let mut neighbours = FxHashMap::default();
            let missing = missing.filter_map(|(reference, wanted)| {
                let is_local = match wanted.origin {
                    Origin::Local => true,
                    Origin::Unknown => false,
                    Origin::LikeItsFolder => wanted.ends.iter().any(|end| self.has_source_folder(file, folder_of(end))),
                    Origin::LikeItsNeighbours => {
                        self.has_matching_source(&reference.target)
                            || *neighbours.entry(reference.row).or_insert_with(|| {
                                let mut others = known.iter().filter(|other| other.row == reference.row).peekable();
                                !self.after.has(".gitmodules")
                                    && others.peek().is_some()
                                    && others.all(|other| self.missing(file, other).is_none())
                            })
                    }
                };
                is_local.then(|| (reference.clone(), wanted))
            });
            let mut missing = self.in_effect(file, missing.collect()).unwrap_or_default();
            let was_unresolved = LazyCell::new(|| self.was_unresolved(file));
            missing.retain(|it| {
                !(self.is_built(file, &it.paths) || *was_unresolved || self.was_already_missing(file, &it.paths))
            });
            Some(Added { missing, in_other_case: self.in_effect(file, misspelled).unwrap_or_default() })
        };
        dangling().filter(|_| !self.after.damaged.get() && !self.before.damaged.get()).unwrap_or_default()
    }

    /// The real spelling of a path that was `found` only because letter case was ignored.
    /// Projects in C and .NET are often built on Windows alone, a broken declaration file stops no build, and a dotted
    /// name may be a class's and not a file's.
    fn in_other_case(&self, file: File<'_>, reference: &Reference, wanted: &Wanted, found: &str) -> Option<String> {
        let is_exact = |path: &String| self.after.evidence.entry(Side::After, path) != Some(None);
        let is_path = wanted.origin == Origin::Local && reference.target.contains('/') && wanted.ends.is_empty();
        let minds_case =
            !["C", "MSBuild", "XML"].contains(&READERS[file.reader].languages[0]) && !file.path.ends_with(".d.ts");
        (is_path && minds_case && !wanted.paths.iter().any(is_exact)).then(|| self.after.spelling(found))?
    }

    /// Whether a file refers to something that would be at one of `targets`, and that the commit lacks.
    pub fn lacks_any(&self, path: &str, entry: Entry, targets: &[String]) -> Option<bool> {
        let file = File::new(path, entry)?;
        let references = self.references(file)?;
        let missing = references.iter().filter_map(|it| Some((it.clone(), self.missing(file, it)?)));
        let missing = missing.filter(|(_, wanted)| wanted.paths.iter().any(|path| targets.contains(path)));
        Some(self.in_effect(file, missing.collect()).is_some_and(|found| !found.is_empty()))
    }

    /// Whether a folder with this path lies above the file, or directly in a root of sources.
    fn has_source_folder(&self, file: File<'_>, end: &str) -> bool {
        self.after.ending_in(end).any(|(folder, _)| {
            let root = &folder[..folder.len() - end.len()];
            file.path.starts_with(root)
                || ["/include/", "/inc/", "/src/", "/java/"].iter().any(|it| format!("/{root}").ends_with(it))
        })
    }

    /// Whether the tree has the source file that goes with a header.
    fn has_matching_source(&self, header: &str) -> bool {
        let stem = header.rsplit_once('.').map_or(header, |(stem, _)| stem);
        ["c", "cc", "cpp", "cxx", "m"].iter().any(|it| self.after.ending_in(&format!("{stem}.{it}")).next().is_some())
    }

    fn has_keys(&self, file: File<'_>) -> bool {
        READERS[file.reader].rows.iter().any(|row| matches!(row.find, Find::Key(_)))
    }

    /// The few lines of a file that hold one of its reader's marks, such as `#include`.
    fn marked_lines(&self, file: File<'_>) -> Option<Rc<[u8]>> {
        let key = (file.entry.id, file.reader);
        if let Some(lines) = self.memory.marked_lines.get(&key) {
            return Some(lines);
        }
        let text = self.after.evidence.content(file.path, file.entry)?;
        let lines: Rc<[u8]> = pattern::marked_lines(finders(file.reader).iter().flatten(), &text).into();
        self.memory.marked_lines.put(key, lines.clone(), lines.len() + 96);
        Some(lines)
    }

    /// All that looks like a reference in a file, even in a comment.
    fn references(&self, file: File<'_>) -> Option<Rc<[Reference]>> {
        let (key, evidence) = ((file.entry.id, file.reader), self.after.evidence);
        if let Some(references) = self.memory.references.get(&key) {
            return Some(references);
        }
        let found = if self.has_keys(file) {
            scan(file.reader, &evidence.content(file.path, file.entry)?)
        } else {
            scan(file.reader, &self.marked_lines(file)?)
        };
        let references: Rc<[Reference]> = found.into_iter().map(|(reference, _)| reference).collect();
        self.memory.references.put(key, references.clone(), references.len() + 1);
        Some(references)
    }

    fn wanted(&self, tree: &Tree<'_>, file: File<'_>, reference: &Reference) -> Option<Wanted> {
        let site = Site { path: file.path, tree, memory: self.memory };
        (READERS[file.reader].rows[reference.row].lookup)(&site, &reference.target)
    }

    /// Where the target should be, if the commit has it in none of those places.
    fn missing(&self, file: File<'_>, reference: &Reference) -> Option<Wanted> {
        self.wanted(&self.after, file, reference).filter(|wanted| locate(&self.after, wanted).is_none())
    }

    fn may_examine(&self) -> bool {
        let examined = self.examined.replace(self.examined.get() + 1);
        if examined == MOST_MISSING {
            let why = format!("broken references: there are more than the limit of {MOST_MISSING}");
            self.after.evidence.left_unchecked(why);
        }
        examined < MOST_MISSING
    }

    /// Those of a file's missing targets that it names in code, with no guard nearby.
    fn in_effect(&self, file: File<'_>, missing: Vec<(Reference, Wanted)>) -> Option<Vec<Dangling>> {
        let mut missing: FxHashMap<Reference, Wanted> = missing.into_iter().collect();
        if missing.is_empty() || self.examined.get() > MOST_MISSING {
            return None;
        }
        let (text, language) = (self.after.evidence.content(file.path, file.entry)?, language(file.path)?);
        let pieces = lex(language, &text);
        let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', &text).collect();
        let lines: Vec<&[u8]> = text.split(|&byte| byte == b'\n').collect();
        let mut found = Vec::new();
        for (reference, at) in scan(file.reader, &text) {
            if !missing.contains_key(&reference) || !self.may_examine() {
                continue;
            }
            let is_live = |at: &usize| match part_at(&pieces, *at) {
                Part::Code => true,
                // Data keeps its commands and templates in strings, and a pattern may begin with its own quote.
                Part::String => {
                    language.content == Content::Data
                        || *at > 0 && part_at(&pieces, at - 1) == Part::Code && text[*at] == b'"'
                }
                Part::Comment => false,
            };
            let place = match at {
                Some(at) => Some(at).filter(is_live),
                None => memmem::find_iter(&text, &reference.target).find(is_live),
            };
            let Some(line) = place.map(|at| line_ends.partition_point(|&end| end < at)) else { continue };
            if at.is_some() && READERS[file.reader].guard.covers(&lines[..=line]) {
                continue;
            }
            let wanted = missing.remove(&reference)?;
            let is_local = wanted.origin == Origin::Local;
            let is_exact = wanted.ends.is_empty() || READERS[file.reader].has_packages;
            found.push(Dangling {
                from: file.path.to_owned(),
                line: line + 1,
                paths: wanted.paths,
                is_local,
                is_exact,
            });
        }
        found.sort_by_key(|dangling| dangling.line);
        Some(found)
    }
}

/// The most missing targets that are examined for one commit. Each may take a search of the tree.
const MOST_MISSING: usize = 500;

/// The searches for the marks of one reader, row by row.
fn finders(reader: usize) -> &'static [Vec<Finder<'static>>] {
    static FINDERS: [OnceLock<Vec<Vec<Finder<'static>>>>; READERS.len()] = [const { OnceLock::new() }; READERS.len()];
    FINDERS[reader].get_or_init(|| {
        let of_row = |row: &Row| match row.find {
            Find::Line(it) | Find::List(it, _) => {
                it.marks().iter().map(|mark| Finder::new(mark).into_owned()).collect()
            }
            Find::Key(_) => Vec::new(),
        };
        READERS[reader].rows.iter().map(of_row).collect()
    })
}

/// The references in a text. Those that a pattern finds come with their offset.
fn scan(reader: usize, text: &[u8]) -> Vec<(Reference, Option<usize>)> {
    let (by_row, reader, tree, mut found) = (finders(reader), &READERS[reader], OnceCell::new(), Vec::new());
    for (row, find) in reader.rows.iter().map(|row| &row.find).enumerate() {
        let mut add = |target: String, at| found.push((Reference { row, target }, at));
        match *find {
            Find::Line(pattern) => {
                pattern.matches(&by_row[row], text).iter().for_each(|it| add(it.target.to_owned(), Some(it.at)))
            }
            Find::List(pattern, targets) => {
                for it in pattern.matches(&by_row[row], text) {
                    targets(it.target, it.rest).into_iter().for_each(|target| add(target, Some(it.at)));
                }
            }
            // Parsing takes far longer than a search for the keys.
            Find::Key(query) if !data::may_select(text, query) => {}
            Find::Key(query) => {
                let selected = data::select(tree.get_or_init(|| data::yaml(text).unwrap_or_default()), query);
                let needed = selected.iter().filter(|(holder, _)| !reader.guard.is_among_keys(holder));
                needed.filter_map(|(_, value)| value.as_str()).for_each(|target| add(target.to_owned(), None));
            }
        }
    }
    found
}

/// The path at which a tree has a target.
fn locate(tree: &Tree<'_>, wanted: &Wanted) -> Option<String> {
    let counts = |path: &&String| tree.entry(path).is_some_and(|entry| !(wanted.only_files && entry.is_folder()));
    wanted.paths.iter().find(counts).cloned().or_else(|| wanted.ends.iter().find_map(|end| tree.find_ending(end)))
}
