//! The commits that change a log.

use anyhow::Result;
use rustc_hash::FxHashMap;

use crate::changelog::evidence::{Focus, Graph, Index, Source};
use crate::git::{Reader, Repo};
use crate::model::{Commit, Id};

/// A commit that changes the log, and the log's blobs before and after.
#[derive(Clone)]
pub struct Edit {
    pub commit: Index,
    pub old: Id,
    pub new: Id,
}

/// The history of the audited commit, or what of it came after the release at which the focus begins.
fn searched(history: &Graph, focus: &Focus<'_>) -> Vec<Index> {
    let since = focus.since.and_then(|tag| history.index(tag.commit));
    history.head.map_or(Vec::new(), |head| history.between(head, since))
}

/// The edits of each log, where there are so many that one pass over all diffs is less work than a search for each.
pub fn of_many(repo: &Repo, sources: &[Source], history: &Graph, focus: &Focus<'_>) -> Result<Vec<Vec<Edit>>> {
    /// A search reads a few dozen trees for each edit, and the pass a few for each commit.
    const MANY: usize = 16;
    if sources.len() < MANY {
        return Ok(Vec::new());
    }
    let (reader, mut edits) = (repo.reader(), vec![Vec::new(); sources.len()]);
    let logs: FxHashMap<&str, usize> = sources.iter().map(|source| source.path.as_str()).zip(0..).collect();
    let mut commits = searched(history, focus).into_iter().filter_map(|at| reader.commit(history.nodes[at].id).ok());
    let work = |reader: &Reader<'_>, (): &(), commit: &Commit| {
        let (changes, commit) = (reader.changes(commit).unwrap_or_default(), history.index(commit.id));
        let edited = changes.iter().filter_map(|change| {
            Some((*logs.get(change.path.as_str())?, Edit { commit: commit?, old: change.old?.id, new: change.new?.id }))
        });
        edited.collect::<Vec<_>>()
    };
    repo.map_commits(&mut commits, work, |edited| {
        edited.into_iter().for_each(|(log, edit)| edits[log].push(edit));
        Ok(true)
    })?;
    Ok(edits)
}

/// The commits whose log differs from that of their first parent.
///
/// Each line of first parents is halved until the ends of a stretch have the same log. What is added and removed again
/// in between is no longer there to report, so most trees are never read.
pub fn search(reader: &Reader<'_>, history: &Graph, focus: &Focus<'_>, path: &str) -> Vec<Edit> {
    let range = searched(history, focus);
    let blob = |at: Index| -> Option<Id> { Some(reader.entry(history.nodes[at].tree, path).ok()??.id) };
    let mut open = vec![false; history.nodes.len()];
    range.iter().for_each(|&at| open[at] = true);
    let mut found = Vec::new();
    for start in range {
        let mut line = vec![start];
        while let Some(&last) = line.last().filter(|&&last| std::mem::take(&mut open[last])) {
            line.extend(history.nodes[last].parents.first());
        }
        let end = line.len() - 1;
        let mut stretches = Vec::from_iter((end > 0).then(|| ((0, blob(start)), (end, blob(line[end])))));
        while let Some((new, old)) = stretches.pop() {
            if new.1 != old.1 && new.0 + 1 == old.0 {
                found.extend(old.1.zip(new.1).map(|blobs| Edit { commit: line[new.0], old: blobs.0, new: blobs.1 }));
            } else if new.1 != old.1 {
                let middle = new.0.midpoint(old.0);
                let middle = (middle, blob(line[middle]));
                stretches.extend([(middle, old), (new, middle)]);
            }
        }
    }
    found.sort_unstable_by_key(|edit: &Edit| edit.commit);
    found
}
