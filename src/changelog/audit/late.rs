//! The late entries that the log still has, found by running the rule on the commits that changed the log.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::edits::{self, Edit};
use crate::changelog::evidence::{Index, LogFinding, Scope};
use crate::changelog::parse::{Entry, Words, quoted};
use crate::changelog::rules::OUTSIDE_RELEASE;
use crate::changelog::rules::late::{Late, RULE, late_entries, some_entries};
use crate::git::{Reader, Repo, Snapshot};
use crate::model::{Commit, Finding, Id, Trees};

/// What each commit adds to released sections, newest first. The commit that is not made yet has no place.
pub type Additions = Vec<(Option<Index>, Late)>;

/// Runs the rule on each edit of the log, and on its content if that is not committed on top of `tip` yet.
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
    let mut edits = known_edits.unwrap_or_else(|| edits::search(reader, history, focus, path));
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
        let still_there = |text: &String| {
            let words = Words::of(text);
            let same = remaining.iter().position(|(entry, _)| log.words_at(entry.at) == text);
            let reworded = || {
                remaining.iter().position(|(_, other)| {
                    other.likeness(&words) >= 80 && 2 * other.shared(&words) >= other.len().max(words.len())
                })
            };
            Some(remaining.remove(same.or_else(reworded)?).0)
        };
        let entries: Vec<&Entry> = late.entries.iter().filter_map(still_there).collect();
        let [first, others @ ..] = &entries[..] else { continue };
        let by = commit.map_or("an uncommitted edit".to_owned(), |commit| history.nodes[commit].id.short());
        let message =
            format!("{by} adds {} to {}, which was already released", some_entries(entries.len()), late.version);
        let mut finding = Finding::new(RULE.id, late.severity, message);
        for entry in others.iter().take(10) {
            finding.evidence(format!("also line {}: \"{}\"", entry.at.line, quoted(log.words_at(entry.at))));
        }
        finding.evidence_lines(commit.map(|at| format!("{} is {}", scope.describe(at), scope.shipping(at))));
        finding.evidence(format!("{tag} was tagged on {} without the entry", late.tag.date().date_naive()));
        finding.help("unless the release does hold the change, move the entry to the one that shipped it");
        found.push(scope.about_entry(section, first, *commit, finding));
    }
}

/// Whether two findings, a late entry and a citation of later work, are one fault. The worse one stays in `kept`.
pub fn is_same_fault(next: &mut LogFinding, kept: &mut LogFinding) -> bool {
    let (this, other) = (&next.finding, &kept.finding);
    let same = (this.rule, other.rule) == (RULE.id, OUTSIDE_RELEASE.id) && this.at == other.at;
    if same && this.severity >= other.severity {
        std::mem::swap(next, kept);
    }
    same
}
