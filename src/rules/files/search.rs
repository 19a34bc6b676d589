//! Finds a written path in the diff, in the tree and in the changed lines, in time that is linear in the message.

use std::cell::{Cell, OnceCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::matcher::Matcher;
use crate::files::paths;
use crate::message::path::names_a_file;
use crate::model::path::file_name;
use crate::model::{Change, Entry, FileAction, FileClaim, Form, Side};
use crate::rules::Case;

/// The most claims of one message that may each take a search of the diff or the tree.
pub const MOST_SEARCHES: usize = 1000;
/// The most files whose changed lines are searched for a name.
const MOST_READ: usize = 500;
/// From this many claims on, an index of the diff costs less than a search for each.
const LONG_LIST: usize = 50;
/// A claim that leaves no more changes than this to look at does not count as a search.
const AT_HAND: usize = 100;
/// The most pairs of a claim and a change in which shorthand is looked for.
const MOST_PAIRS: usize = 1_000_000;

pub struct Search<'a> {
    case: &'a Case<'a>,
    changes: &'a [Change],
    /// The changes under each name of a file or folder, in lower case. Built for long lists only.
    by_name: Option<FxHashMap<String, Vec<&'a Change>>>,
    /// The files and folders that have a name which some claim has.
    tree: OnceCell<Option<Vec<(String, Entry)>>>,
    /// The names that both the claims and the changed lines have.
    text: OnceCell<Option<FxHashSet<String>>>,
    searches: Cell<usize>,
}

impl<'a> Search<'a> {
    pub fn new(case: &'a Case<'a>, changes: &'a [Change]) -> Self {
        let by_name = (case.facts.files.len() > LONG_LIST).then(|| {
            let mut by_name: FxHashMap<String, Vec<&Change>> = FxHashMap::default();
            for change in changes {
                change
                    .path
                    .split('/')
                    .for_each(|name| by_name.entry(name.to_ascii_lowercase()).or_default().push(change));
            }
            by_name.values_mut().for_each(|changes| changes.dedup_by_key(|change| &change.path));
            by_name
        });
        Self { case, changes, by_name, tree: OnceCell::new(), text: OnceCell::new(), searches: Cell::new(0) }
    }

    fn firm_claims(&self) -> impl Iterator<Item = &'a FileClaim> {
        self.case.facts.files.iter().filter(|claim| claim.form > Form::Loose || claim.site)
    }

    /// The changes that have the rarest name in a written path. `None` for a glob, and where the list is short.
    fn candidates(&self, written: &str) -> Option<&[&'a Change]> {
        let by_name = self.by_name.as_ref().filter(|_| !written.contains(['*', '?']) && !written.contains("..."))?;
        let names = written.split('/').filter(|name| !name.is_empty());
        let changes = names.map(|name| by_name.get(&name.to_ascii_lowercase()).map_or(&[][..], Vec::as_slice));
        changes.min_by_key(|changes| changes.len())
    }

    /// The changes at or under the claim's path, or else those for which it may be shorthand.
    pub fn touched(&self, claim: &FileClaim, matcher: &Matcher) -> Vec<&'a Change> {
        let covered = |change: &&Change| matcher.covers(&change.path);
        let touched: Vec<&Change> = match self.candidates(&claim.path) {
            Some(changes) => changes.iter().copied().filter(covered).collect(),
            None => self.changes.iter().filter(covered).collect(),
        };
        let may_be_short = claim.action != FileAction::Untouched && names_a_file(&claim.path);
        if touched.is_empty() && may_be_short && self.changes.len() * self.case.facts.files.len() < MOST_PAIRS {
            return self.changes.iter().filter(|change| matcher.abbreviates(&change.path)).collect();
        }
        touched
    }

    /// Counts a claim that takes a search, so that the work never grows as the claims times the diff.
    pub fn has_room_for(&self, claim: &FileClaim) -> bool {
        let at_hand = |changes: &[&Change]| {
            let matcher = Matcher::new(&claim.path);
            changes.len() <= AT_HAND && changes.iter().any(|change| matcher.covers(&change.path))
        };
        let simple = !matches!(claim.action, FileAction::Untouched | FileAction::Renamed);
        simple && self.candidates(&claim.path).is_some_and(at_hand) || {
            let count = self.searches.replace(self.searches.get() + 1);
            self.case.has_room(count, MOST_SEARCHES, "paths to look up")
        }
    }

    /// The paths in the new tree that the claim can mean. `None` if the tree cannot be read.
    pub fn tracked(&self, claim: &FileClaim, matcher: &Matcher) -> Option<Vec<String>> {
        let written = claim.path.trim_end_matches('/');
        let beside = claim.beside.iter().map(|folder| format!("{folder}/{written}"));
        for path in std::iter::once(written.to_owned()).chain(beside) {
            if self.case.evidence.entry(Side::After, &path)?.is_some() {
                return Some(vec![path]);
            }
        }
        if claim.form == Form::Loose && !claim.site {
            return Some(Vec::new());
        }
        let tree = self.tree.get_or_init(|| {
            let names: Option<FxHashSet<String>> = self.firm_claims().map(|it| Matcher::new(&it.path).name()).collect();
            // One bit for each length rules out most names of the tree at once.
            let lengths = names.iter().flatten().fold(0_u64, |lengths, name| lengths | 1 << (name.len() % 64));
            let wanted = |name: &[u8]| {
                names.as_ref().is_none_or(|names| {
                    lengths >> (name.len() % 64) & 1 == 1
                        && names.contains(&String::from_utf8_lossy(name).to_ascii_lowercase())
                })
            };
            self.case.evidence.find(Side::After, &wanted)
        });
        Some(tree.as_ref()?.iter().map(|(path, _)| path).filter(|path| matcher.names(path)).cloned().collect())
    }

    /// Whether the changed lines have the file's name, so that the words may be about that text. True if some cannot be read.
    pub fn is_in_text(&self, written: &str) -> bool {
        let found = self.text.get_or_init(|| {
            let mut found = FxHashSet::default();
            let names: FxHashSet<&str> =
                self.firm_claims().map(|it| file_name(it.path.trim_end_matches('/'))).collect();
            let by_hand =
                self.changes.iter().filter(|change| !paths::is_journal(&change.path) && !self.case.is_bulk(change));
            for (count, change) in by_hand.enumerate() {
                self.case.has_room(count, MOST_READ, "changed files searched for a name").then_some(())?;
                let lines = self.case.evidence.lines(change)?;
                let lines = lines.added.iter().chain(&lines.removed);
                let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"._-*".contains(c)));
                found.extend(
                    words.map(|it| it.trim_end_matches('.')).filter(|it| names.contains(it)).map(str::to_owned),
                );
            }
            Some(found)
        });
        found.as_ref().is_none_or(|found| found.contains(file_name(written.trim_end_matches('/'))))
    }
}
