//! The commits of a release that the same release takes back.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Index, Range};
use crate::changelog::Target;
use crate::model::revert::{reverted_subject, without_number};

/// How many of the commits after a revert are searched for the change coming back.
const COMPARED: usize = 500;

pub struct Reverted {
    pub change: Index,
    pub revert: Index,
    /// Whether a later subject comes close enough that the change may have been made anew.
    pub taken_up: bool,
}

/// The reverted commits of a range, those of the newest revert first.
/// A change that comes back, by a revert of the revert or as a new commit, is not among them.
pub fn reverted(range: &Range<'_>) -> Vec<Reverted> {
    let history = range.history;
    if range.among(&history.reverts).is_empty() {
        return Vec::new();
    }
    let titled = LazyCell::new(|| {
        let titles = range.commits().iter().rev().map(|&at| (&*history.nodes[at].title, at));
        titles.clone().map(|(title, at)| (without_number(title), at)).chain(titles).collect::<FxHashMap<_, _>>()
    });
    let (mut undone, mut found) = (FxHashSet::default(), Vec::new());
    // What the commits so far, which are later ones, say and cite.
    let (mut later, mut cited) = (Vec::new(), FxHashSet::<&Target>::default());
    for &at in range.commits() {
        let node = &history.nodes[at];
        if undone.contains(&at) || node.is_merge() {
            continue;
        }
        if !node.label.revert || node.title.starts_with("Reapply") {
            later.push(LazyCell::new(|| node.words()));
            cited.extend(&node.cited);
        }
        if !node.label.revert || node.partial_revert {
            continue;
        }
        let quoted = || reverted_subject(&node.title).and_then(|title| titled.get(&*title).copied());
        let mut targets: Vec<Index> = node.reverts.iter().filter_map(|hex| history.by_hash(hex)).collect();
        targets.retain(|&target| range.contains(target));
        if targets.is_empty() {
            targets.extend(quoted().filter(|&target| history.nodes[target].generation < node.generation));
        }
        for target in targets.into_iter().filter(|&target| undone.insert(target)) {
            let (change, words) = (&history.nodes[target], history.nodes[target].words());
            let next = || later.iter().rev().take(COMPARED);
            let is_back = next().any(|other| words.share_in(other) >= 75)
                || change.cited.iter().any(|target| cited.contains(target));
            if !is_back && !change.label.revert {
                let taken_up = next().any(|other| other.shared(&words) > 1 || other.share_in(&words) >= 50);
                found.push(Reverted { change: target, revert: at, taken_up });
            }
        }
    }
    found
}
