//! Views of a diff that several rules share: moves, named files, and changes grouped by folder.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Case;
use crate::model::path::{extension, file_name};
use crate::model::wording::{counted, grouped, some_of};
use crate::model::{At, Change, ChangeKind, Evidence, EvidenceLine};

/// Deletions paired with the additions that have the same content, the same name, or the same path but for the extension. Both are indices of changes.
#[derive(Default)]
pub struct Moves {
    pub pairs: Vec<(usize, usize)>,
    paired: FxHashSet<usize>,
}

impl Moves {
    pub fn find(evidence: &dyn Evidence) -> Self {
        let (changes, mut moves) = (evidence.changes().unwrap_or_default(), Self::default());
        moves.pair(changes, |change| change.old.or(change.new).map(|entry| entry.id));
        moves.pair(changes, |change| file_name(&change.path));
        moves.pair(changes, |change| change.path.strip_suffix(extension(&change.path)));
        moves
    }

    /// Pairs the deletions and additions, not yet paired, that have the same key.
    pub fn pair<'c, K: std::hash::Hash + Eq>(&mut self, changes: &'c [Change], key: impl Fn(&'c Change) -> K) {
        let mut deleted: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        for (at, change) in
            changes.iter().enumerate().rev().filter(|(at, change)| change.new.is_none() && !self.paired.contains(at))
        {
            deleted.entry(key(change)).or_default().push(at);
        }
        for (at, change) in changes.iter().enumerate().filter(|(_, change)| change.old.is_none()) {
            if let Some(from) = deleted.get_mut(&key(change)).filter(|_| !self.paired.contains(&at)).and_then(Vec::pop)
            {
                self.pairs.push((from, at));
                self.paired.extend([from, at]);
            }
        }
    }

    /// Whether this one of the changes is part of a move.
    pub fn holds(&self, changes: &[Change], change: &Change) -> bool {
        changes.binary_search_by(|other| other.path.cmp(&change.path)).is_ok_and(|at| self.paired.contains(&at))
    }

    /// The changes of one kind that are no part of a move.
    pub fn besides<'c>(&self, changes: &'c [Change], kind: ChangeKind) -> impl Iterator<Item = &'c Change> {
        changes
            .iter()
            .enumerate()
            .filter(move |(at, change)| change.kind() == kind && !self.paired.contains(at))
            .map(|(_, change)| change)
    }
}

/// The `lead`, and then the paths grouped by folder: `docs/ (12), src/api/ (3), Makefile`.
pub fn gather<S: AsRef<str>>(lead: &str, paths: &[S]) -> EvidenceLine {
    const MOST_PLACES: usize = 4;
    if paths.len() <= 3 {
        return format!("{lead} {}", some_of(paths, 3)).into();
    }
    let group = |depth: usize| {
        let mut groups: BTreeMap<&str, (usize, &str)> = BTreeMap::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let end = path.match_indices('/').take(depth).last().map_or(path.len(), |(at, _)| at + 1);
            groups.entry(&path[..end]).or_insert((0, path)).0 += 1;
        }
        groups
    };
    let groups = (1..4).map(group).find(|groups| groups.len() > 1).unwrap_or_else(|| group(4));
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
    let named = |(folder, (count, only)): &(&str, (usize, &str))| {
        if *count == 1 { (*only).to_owned() } else { format!("{folder} ({})", grouped(*count)) }
    };
    let places: Vec<String> = groups.iter().map(named).collect();
    let (shown, omitted) = places.split_at(places.len().min(MOST_PLACES));
    EvidenceLine { omitted: omitted.len(), ..format!("{lead} {}", shown.join(", ")).into() }
}

/// `the commit changes 3 files: a, b, c`, or that it is empty.
pub fn describe(changes: &[Change]) -> EvidenceLine {
    let paths: Vec<&str> = changes.iter().map(|change| change.path.as_str()).collect();
    if paths.is_empty() {
        "the commit is empty".into()
    } else {
        gather(&format!("the commit changes {}:", counted(paths.len(), "file")), &paths)
    }
}

/// Which of the changes the message accounts for, given those that it does not.
pub fn accounted(changes: &[Change], unaccounted: &[&str]) -> EvidenceLine {
    let unaccounted: FxHashSet<&str> = unaccounted.iter().copied().collect();
    let rest: Vec<&str> =
        changes.iter().map(|change| change.path.as_str()).filter(|path| !unaccounted.contains(path)).collect();
    if rest.is_empty() { "the commit changes nothing else".into() } else { gather("the rest of the commit:", &rest) }
}

/// The changed files that a message names.
pub(super) struct NamedFiles<'a> {
    case: &'a Case<'a>,
    paths: Vec<&'a str>,
}

impl<'a> NamedFiles<'a> {
    pub fn new(case: &'a Case<'a>) -> Self {
        let paths = case.evidence.changes().unwrap_or_default().iter().map(|change| change.path.as_str());
        let is_named = |path: &&str| file_name(path).contains('.') && case.document.words().spells(file_name(path));
        Self { case, paths: paths.filter(is_named).collect() }
    }

    pub fn has(&self, path: &str) -> bool {
        self.paths.binary_search(&path).is_ok()
    }

    /// Those in the sentence around some words, or in its label.
    pub fn beside(&self, at: At) -> Vec<&'a str> {
        let sentence = LazyCell::new(|| self.case.document.sentence_at(at));
        self.paths.iter().copied().filter(|path| sentence.spells(file_name(path))).collect()
    }
}
