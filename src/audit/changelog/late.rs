//! The late entries that the log still has, found by running the rule on the commits that changed the log.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::changelog::{Entry, Words, file};
use crate::model::{Change, Commit, Evidence, Finding, Id, Severity};
use crate::releases::{Focus, History, Index, LogFinding, Scope, Source, Subset};
use crate::repo::{Reader, Repo, Snapshot};
use crate::rules::changelog::OUTSIDE_RELEASE;
use crate::rules::changelog::late::{Late, RULE, late_entries};

/// What each commit adds to released sections, newest first. The commit that is not made yet has no place.
pub type Additions = Vec<(Option<Index>, Late)>;

/// Searches the history of `tip`, or what of it came after the release at which the focus begins.
pub fn additions(
    repo: &Repo,
    scopes: &[Scope<'_>],
    tip: &Commit,
    known_edits: Option<Vec<Edit>>,
    unchecked: &mut Vec<String>,
) -> Result<Additions> {
    let mut found = Vec::new();
    let Some(&Scope { reader, source, history, focus, .. }) = scopes.iter().find(|it| !it.tagged.is_empty()) else {
        return Ok(found);
    };
    let path = &source.path;
    if let Some(content) = &source.uncommitted {
        let pending = Commit { tree: tip.tree, parents: vec![tip.id], ..Commit::default() };
        let late = late_entries(&Snapshot::new(reader, &pending), &pending, path, content);
        found.extend(late.into_iter().map(|late| (None, late)));
    }
    let mut edits = known_edits.unwrap_or_else(|| edits(reader, history, &searched(history, focus), path));
    // Reading every version of a long log is quadratic. A release that adds just its own section adds nothing else.
    let own = scopes
        .iter()
        .flat_map(|scope| &scope.tagged)
        .map(|(release, tag)| (tag.commit, release.section.span.len() as u64));
    let own: FxHashMap<Id, u64> = own.collect();
    let growth = |edit: &Edit| reader.size(edit.new)?.checked_sub(reader.size(edit.old)?);
    edits.retain(|edit| own.get(&history.nodes[edit.commit].id).is_none_or(|&length| growth(edit) != Some(length)));
    let commits = edits.iter().map(|edit| history.nodes[edit.commit].id);
    let commits = commits.filter(|&id| !focus.cleared.is_some_and(|cleared| cleared(id)));
    let mut commits = commits.filter_map(|id| reader.commit(id).ok());
    let work = |reader: &Reader<'_>, (): &(), commit: &Commit| {
        let evidence = Snapshot::new(reader, commit);
        let file = reader.entry(commit.tree, path).ok().flatten().filter(|entry| entry.is_file());
        let late = file.and_then(|file| Some(late_entries(&evidence, commit, path, &evidence.content(path, file)?)));
        (commit.id, late.unwrap_or_default(), evidence.into_unchecked())
    };
    repo.map_commits(&mut commits, work, |(id, late, gaps)| {
        found.extend(late.into_iter().map(|late| (history.index(id), late)));
        unchecked.extend(gaps.into_iter().map(|gap| format!("{} {gap}", id.short())));
        Ok(true)
    })?;
    Ok(found)
}

/// A commit that changes the log, and the log's blobs before and after.
#[derive(Clone)]
pub struct Edit {
    commit: Index,
    old: Id,
    new: Id,
}

/// The commits in which late entries are looked for.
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
        (commit.id, reader.changes(commit).unwrap_or_default().to_vec())
    };
    repo.map_commits(&mut commits, work, |(id, changes)| {
        let Some(commit) = history.index(id) else { return Ok(true) };
        for Change { path, old, new } in changes {
            let folders = path.match_indices('/').filter_map(|(end, _)| packages.get(&path[..end]));
            for &log in folders.flatten() {
                let known: &mut Vec<Index> = &mut changing[log];
                known.extend((known.last() != Some(&commit)).then_some(commit));
            }
            if let Some((&log, (old, new))) =
                logs.get(path.as_str()).zip(old.zip(new)).filter(|_| searched.contains(&commit))
            {
                edits[log].push(Edit { commit, old: old.id, new: new.id });
            }
        }
        Ok(true)
    })?;
    let traffic = |(edits, changing)| Traffic { edits, changing: Subset::of(history, changing) };
    Ok(edits.into_iter().zip(changing).map(traffic).collect())
}

/// The commits of a range whose log differs from that of their first parent.
///
/// Each line of first parents is halved until the ends of a stretch have the same log. What is added and removed again
/// in between is no longer there to report, so most trees are never read.
fn edits(reader: &Reader<'_>, history: &History, range: &[Index], path: &str) -> Vec<Edit> {
    let blob = |at: Index| -> Option<Id> { Some(reader.entry(history.nodes[at].tree, path).ok()??.id) };
    let mut open = vec![false; history.nodes.len()];
    range.iter().for_each(|&at| open[at] = true);
    let mut found = Vec::new();
    for &start in range {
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

/// A finding for each addition to a section of this series whose entries are still there.
pub fn check(scope: &Scope<'_>, additions: &Additions, found: &mut Vec<LogFinding>) {
    let (log, history) = (&scope.source.log, scope.history);
    let mut remaining: BTreeMap<usize, Vec<(&Entry, Words)>> = BTreeMap::new();
    for (commit, late) in additions.iter().filter(|(_, late)| scope.focus.wants(&late.version)) {
        let place = scope.tagged.binary_search_by(|(release, _)| release.version.cmp_bare(&late.version));
        let Some(place) = place.ok().filter(|&place| scope.tagged[place].1.name == late.tag.name) else { continue };
        let (section, tag) = (scope.tagged[place].0.section, &late.tag.name);
        let remaining = remaining.entry(place).or_insert_with(|| {
            section.entries.iter().map(|entry| (entry, Words::of(log.words_at(entry.at)))).collect()
        });
        for (text, origin) in &late.entries {
            let words = Words::of(text);
            let same = remaining.iter().position(|(entry, _)| log.words_at(entry.at) == text);
            let reworded = || {
                remaining.iter().position(|(_, other)| {
                    other.likeness(&words) >= 80 && 2 * other.shared(&words) >= other.len().max(words.len())
                })
            };
            let Some(at) = same.or_else(reworded) else { continue };
            let (entry, _) = remaining.remove(at);
            let by = commit.map_or("an uncommitted edit".to_owned(), |commit| history.nodes[commit].id.short());
            let (severity, verb) = if late.backfill {
                (Severity::Note, "backfills an entry in")
            } else {
                (Severity::Warning, "adds an entry to")
            };
            let message = format!("{by} {verb} {}, which was already released", late.version);
            let mut finding = Finding::new(RULE.id, severity, message);
            let origin = origin.and_then(|id| history.index(id)).filter(|origin| Some(*origin) != *commit);
            for at in commit.iter().chain(&origin) {
                let lead = if origin == Some(*at) { "the change seems to be " } else { "" };
                let verb = if origin == Some(*at) { "," } else { " is" };
                finding.evidence(format!("{lead}{}{verb} {}", scope.describe(*at), scope.shipping(*at)));
            }
            finding.evidence(format!("{tag} was tagged on {} without the entry", late.tag.date().date_naive()));
            if !late.backfill {
                finding.help("unless the release does hold the change, move the entry to the one that shipped it");
            }
            found.push(scope.about_entry(section, entry, *commit, finding));
        }
    }
}

/// Puts a late entry in the place of the finding that the same entry cites later work: it is one fault.
pub fn explains(late: &mut LogFinding, stray: &mut LogFinding) -> bool {
    let (this, other) = (&late.finding, &stray.finding);
    let same = (this.rule, other.rule) == (RULE.id, OUTSIDE_RELEASE.id) && this.at == other.at;
    let explains = same && this.severity >= other.severity;
    if explains {
        std::mem::swap(late, stray);
    }
    explains
}
