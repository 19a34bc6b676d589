//! Finds a written path in the diff, in the tree and in the changed lines, in time that is linear in the message.

use std::cell::{Cell, OnceCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::matcher::Matcher;
use crate::model::path::file_name;
use crate::model::{Change, Entry, FileAction, FileClaim, Form, Side};
use crate::rules::Case;

/// The most claims of one message that may each take a search of the diff or the tree.
pub const MOST_SEARCHES: usize = 1000;
/// The most files whose changed lines are searched for a name.
const MOST_READ: usize = 500;

pub struct Search<'a> {
    case: &'a Case<'a>,
    changes: &'a [Change],
    /// The changes under each name of a file or folder, in lower case. Built for long lists only.
    by_name: Option<FxHashMap<String, Vec<&'a Change>>>,
    /// The files and folders that have a name which some claim has.
    tree: OnceCell<Option<Vec<(String, Entry)>>>,
    /// The words with a dot or a slash in the changed lines.
    text: OnceCell<Option<FxHashSet<String>>>,
    searches: Cell<usize>,
}

impl<'a> Search<'a> {
    pub fn new(case: &'a Case<'a>, changes: &'a [Change]) -> Self {
        let by_name = (case.facts.files.len() > 50).then(|| {
            let mut by_name: FxHashMap<String, Vec<&Change>> = FxHashMap::default();
            changes.iter().for_each(|change| {
                change
                    .path
                    .split('/')
                    .for_each(|name| by_name.entry(name.to_ascii_lowercase()).or_default().push(change))
            });
            by_name.values_mut().for_each(|changes| changes.dedup_by_key(|change| &change.path));
            by_name
        });
        Self { case, changes, by_name, tree: OnceCell::new(), text: OnceCell::new(), searches: Cell::new(0) }
    }

    /// The changes that have the rarest name in a written path. `None` for a glob, and where the list is short.
    fn candidates(&self, written: &str) -> Option<&[&'a Change]> {
        let by_name = self.by_name.as_ref().filter(|_| !written.contains(['*', '?']) && !written.contains("..."))?;
        let names = written.split('/').filter(|name| !name.is_empty());
        let changes = names.map(|name| by_name.get(&name.to_ascii_lowercase()).map_or(&[][..], Vec::as_slice));
        changes.min_by_key(|changes| changes.len())
    }

    pub fn touched(&self, written: &str, matcher: &Matcher) -> Vec<&'a Change> {
        let covered = |change: &&Change| matcher.covers(&change.path);
        match self.candidates(written) {
            Some(changes) => changes.iter().copied().filter(covered).collect(),
            None => self.changes.iter().filter(covered).collect(),
        }
    }

    /// Counts a claim that takes a search, so that the work never grows as the claims times the diff.
    pub fn has_room_for(&self, claim: &FileClaim) -> bool {
        let at_hand = |changes: &[&Change]| {
            let matcher = Matcher::new(&claim.path);
            changes.len() <= 100 && changes.iter().any(|change| matcher.covers(&change.path))
        };
        let simple = !matches!(claim.action, FileAction::Untouched | FileAction::Renamed);
        simple && self.candidates(&claim.path).is_some_and(at_hand) || {
            let count = self.searches.replace(self.searches.get() + 1);
            self.case.has_room(count, MOST_SEARCHES, "paths that take a search")
        }
    }

    /// The paths in the new tree that a written path can mean. `None` if the tree cannot be read.
    pub fn tracked(&self, written: &str, matcher: &Matcher) -> Option<Vec<String>> {
        let written = written.trim_end_matches('/');
        if self.case.evidence.entry(Side::After, written)?.is_some() {
            return Some(vec![written.to_owned()]);
        }
        let tree = self.tree.get_or_init(|| {
            let firm = self.case.facts.files.iter().filter(|claim| claim.form > Form::Loose);
            let names: Option<FxHashSet<String>> = firm.map(|claim| Matcher::new(&claim.path).name()).collect();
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
        let words = self.text.get_or_init(|| {
            let mut words = FxHashSet::default();
            let firm = self.case.facts.files.iter().filter(|claim| claim.form > Form::Loose);
            let names: FxHashSet<&str> = firm.map(|claim| file_name(claim.path.trim_end_matches('/'))).collect();
            // A tracker's export and a change log repeat the message, which makes them no evidence of it.
            let echoes = |path: &str| {
                path.ends_with(".jsonl")
                    || path.ends_with(".enc")
                    || file_name(path).to_ascii_lowercase().starts_with("change")
            };
            for (count, change) in self.changes.iter().filter(|change| !echoes(&change.path)).enumerate() {
                self.case.has_room(count, MOST_READ, "changed files searched for a name").then_some(())?;
                let lines = self.case.evidence.lines(change)?;
                let found = lines
                    .added
                    .iter()
                    .chain(&lines.removed)
                    .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"._-*".contains(c)));
                words.extend(
                    found.map(|word| word.trim_end_matches('.')).filter(|word| names.contains(word)).map(str::to_owned),
                );
            }
            Some(words)
        });
        words.as_ref().is_none_or(|words| words.contains(file_name(written.trim_end_matches('/'))))
    }
}
