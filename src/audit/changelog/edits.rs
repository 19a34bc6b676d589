//! The commits that change a log, or the package that it is about.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::changelog::file;
use crate::model::{Change, Commit, Id};
use crate::releases::{Focus, History, Index, Source, Subset};
use crate::repo::{Reader, Repo};

/// A commit that changes the log, and the log's blobs before and after.
#[derive(Clone)]
pub struct Edit {
    pub commit: Index,
    pub old: Id,
    pub new: Id,
}

/// The history of the audited commit, or what of it came after the release at which the focus begins.
fn searched(history: &History, focus: &Focus<'_>) -> Vec<Index> {
    let since = focus.since.and_then(|tag| history.index(tag.commit));
    history.head.map_or(Vec::new(), |head| history.between(head, since))
}

/// What the history does to one log, and which commits change its package.
pub struct Traffic {
    pub edits: Vec<Edit>,
    pub changing: Subset,
}

/// The traffic of each log, where there are so many that one pass over all diffs is less work than a search for each.
pub fn traffic_of_many(repo: &Repo, sources: &[Source], history: &History, focus: &Focus<'_>) -> Result<Vec<Traffic>> {
    /// A search reads a few dozen trees for each edit, and the pass a few for each commit.
    const MANY: usize = 16;
    if sources.len() < MANY {
        return Ok(Vec::new());
    }
    let (mut edits, mut changing) = (vec![Vec::new(); sources.len()], vec![Vec::new(); sources.len()]);
    let logs: FxHashMap<&str, usize> = sources.iter().map(|source| source.path.as_str()).zip(0..).collect();
    let mut packages: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    logs.iter().for_each(|(path, &log)| packages.entry(file::package(path)).or_default().push(log));
    let (reader, searched) = (repo.reader(), FxHashSet::from_iter(searched(history, focus)));
    let mut commits = history.nodes.iter().filter_map(|node| reader.commit(node.id).ok());
    let work = |reader: &Reader<'_>, (): &(), commit: &Commit| {
        let (mut touched, mut edited) = (Vec::<usize>::new(), Vec::new());
        for Change { path, old, new } in reader.changes(commit).unwrap_or_default().iter() {
            touched.extend(path.match_indices('/').filter_map(|(end, _)| packages.get(&path[..end])).flatten());
            if let (Some(&log), Some(old), Some(new)) = (logs.get(path.as_str()), old, new) {
                edited.push((log, old.id, new.id));
            }
        }
        touched.sort_unstable();
        touched.dedup();
        (commit.id, touched, edited)
    };
    repo.map_commits(&mut commits, work, |(id, touched, edited)| {
        let Some(commit) = history.index(id) else { return Ok(true) };
        touched.into_iter().for_each(|log| changing[log].push(commit));
        for (log, old, new) in edited.into_iter().filter(|_| searched.contains(&commit)) {
            edits[log].push(Edit { commit, old, new });
        }
        Ok(true)
    })?;
    let traffic = |(edits, changing)| Traffic { edits, changing: Subset::of(history, changing) };
    Ok(edits.into_iter().zip(changing).map(traffic).collect())
}

/// The commits whose log differs from that of their first parent.
///
/// Each line of first parents is halved until the ends of a stretch have the same log. What is added and removed again
/// in between is no longer there to report, so most trees are never read.
pub fn search(reader: &Reader<'_>, history: &History, focus: &Focus<'_>, path: &str) -> Vec<Edit> {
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
