//! When, and through which merge, a commit reached the branch.
//!
//! The branch is the line of first parents. A commit on that line landed at its commit date. Any other landed with the
//! first merge on the line that reaches it.

use std::sync::Arc;

use anyhow::Result;
use chrono::{DateTime, FixedOffset};
use rustc_hash::FxHashMap;

use super::{Repo, Revs};
use crate::model::{Commit, Id};

/// How the commits of one selection reached its branch.
#[derive(Debug, Default)]
pub struct Landings {
    merges: Vec<Merge>,
    /// For each commit that is not on the line, the index of the merge that brought it.
    brought_by: FxHashMap<Id, u32>,
}

#[derive(Clone, Copy, Debug)]
struct Merge {
    id: Id,
    /// When it reached the branch: its own date, or that of the merge on the line that holds it.
    landed: DateTime<FixedOffset>,
}

impl Landings {
    /// When a commit reached the branch. One that the branch lacks has only its own date.
    pub fn time(&self, commit: &Commit) -> DateTime<FixedOffset> {
        self.merge(commit.id).map_or(commit.committer.time, |merge| merge.landed)
    }

    /// The merge of the branch on which a commit was made; `None` on the line. That merge may have one of its own.
    pub fn merge_of(&self, commit: Id) -> Option<Id> {
        self.merge(commit).map(|merge| merge.id)
    }

    fn merge(&self, commit: Id) -> Option<&Merge> {
        self.brought_by.get(&commit).map(|&at| &self.merges[at as usize])
    }
}

impl Repo {
    /// The same selection with its [`Landings`], so that its dates choose what reached the branch between them.
    /// The branch is the first tip.
    pub fn by_landing(&self, mut revs: Revs) -> Result<Revs> {
        if revs.specs.is_empty() && !revs.all {
            revs.specs.push("HEAD".to_owned());
        }
        let (mut ends, _) = self.ends_of(&revs)?;
        let Some(&tip) = ends.tips.first().filter(|_| !revs.no_walk) else { return Ok(revs) };

        // The whole line is read, since one wrong clock must not end a period.
        let line = Revs { first_parent: true, ..Revs::default() };
        let (mut seen, mut waiting, mut in_period, mut before) = (self.id_set(), Vec::new(), 0, None);
        for commit in super::Walk::new(self.reader(), &[tip], &ends.hidden, line) {
            let landed = commit.committer.time;
            seen.insert(commit.id);
            waiting.extend(commit.is_merge().then_some(Merge { id: commit.id, landed }));
            if revs.since.is_some_and(|since| landed.timestamp() < since) {
                before.get_or_insert(commit.id);
            } else {
                (in_period, before) = (waiting.len(), None);
            }
        }
        waiting.truncate(in_period);
        ends.hidden.extend(before);
        revs.specs.extend(before.map(|id| format!("^{id}")));

        let range = (!ends.hidden.is_empty() && !waiting.is_empty()).then(|| {
            let mut range = self.id_set();
            self.walk_between(&[tip], &ends.hidden).for_each(|commit| _ = range.insert(commit.id));
            range
        });
        let mut is_new = |id: &Id| range.as_ref().is_none_or(|range| range.contains(*id)) && seen.insert(*id);
        let (reader, mut landings) = (self.reader(), Landings::default());
        // The oldest merge goes first, and takes all that it reaches. A walk of the selection reports any damage.
        while let Some(merge) = waiting.pop() {
            for &side in reader.commit(merge.id)?.parents[1..].iter() {
                let mut next = Some(side);
                while let Some(commit) = next.filter(&mut is_new).and_then(|id| reader.commit(id).ok()) {
                    landings.brought_by.insert(commit.id, landings.merges.len() as u32);
                    waiting.extend(commit.is_merge().then_some(Merge { id: commit.id, ..merge }));
                    next = commit.parents.first().copied();
                }
            }
            landings.merges.push(merge);
        }
        Ok(Revs { landings: Some(Arc::new(landings)), ..revs })
    }
}
