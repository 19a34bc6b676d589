//! Conflict markers that a commit adds.

use std::cell::LazyCell;

use memchr::memmem;
use rustc_hash::FxHashMap;

use crate::files::conflict::{Conflict, MARKER_SIZE, conflicts, quotations, splits_old_lines};
use crate::files::paths::{self, Class};
use crate::files::{Content, as_utf8, language};
use crate::message::{Mentions, Sense};
use crate::model::wording::counted;
use crate::model::{Change, Entry, Evidence, EvidenceLine, Location, Remedy, Severity, is_binary};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "undisclosed/conflict-markers",
    severity: Some(Severity::Error),
    summary: "Unresolved conflict markers.",
    doc: "\
A file gains a conflict: a line that begins with seven `<` and a label, a line of seven `=`, and a line that
begins with seven `>`. The first or the last may have been deleted, and in a program one alone is enough.
Where `conflict-marker-size` is set, markers have that length. Merges are checked too, for
conflicts that no parent has.

Markers around lines that the file had before are a conflict wherever they stand. Others are left alone where they are
an example: in a document's block of code, in a fixture, in a string of a test, or in a string of a program when the
message or the file's name is about conflicts.

Remedy: resolve the conflict and stage the file again.",
    check: Check::Change(check),
};

/// More lines of evidence than this would hide the remedy.
const MOST_SHOWN: usize = 8;

fn marker_size(evidence: &dyn Evidence, path: &str) -> Option<usize> {
    let size = evidence.attribute(path, "conflict-marker-size")?.and_then(|size| size.parse().ok());
    Some(size.filter(|&size| size > 0).unwrap_or(MARKER_SIZE))
}

/// Whether a file holds any conflict, old or new.
pub fn has_conflict(evidence: &dyn Evidence, path: &str, entry: Entry) -> Option<bool> {
    Some(!conflicts(&as_utf8(&evidence.content(path, entry)?), marker_size(evidence, path)?).is_empty())
}

/// What each parent has at the path, and for a file that moves, what it was.
fn earlier_versions(case: &Case<'_>, change: &Change) -> Option<Vec<Vec<u8>>> {
    let (path, changes) = (&change.path, case.evidence.changes()?);
    let moved =
        case.moves().pairs.iter().find(|&&(_, to)| changes[to].path == *path).map(|&(from, _)| changes[from].old);
    let parents = case.commit.parents.iter().skip(1).map(|&parent| case.evidence.entry_in(parent, path));
    let entries = parents.collect::<Option<Vec<_>>>()?.into_iter().chain([change.old]).chain(moved).flatten();
    entries
        .filter(Entry::is_file)
        .map(|entry| Some(as_utf8(&case.evidence.content(path, entry)?).into_owned()))
        .collect()
}

/// The line of the first conflict that the change brings.
fn new_conflict(case: &Case<'_>, change: &Change) -> Option<usize> {
    let path = change.path.as_str();
    let entry = change.new.filter(|&it| it.is_file() && !paths::is_never_text(path))?;
    let content = case
        .evidence
        .content(path, entry)
        .filter(|it| !is_binary(it) && [b"<<<< ", b">>>> "].iter().any(|end| memmem::find(it, *end).is_some()))?;
    let (text, size) = (as_utf8(&content), marker_size(case.evidence, path)?);
    let is_code = language(path).is_some_and(|language| language.content == Content::Code);
    let mut found = conflicts(&text, size);
    // Prose may show a single marker, while no program can hold one.
    found.retain(|conflict| conflict.has_middle || is_code);
    found.first()?;
    let earlier = earlier_versions(case, change)?;
    // A conflict is known by its closing marker, so that resolving one does not excuse another.
    let mut known: FxHashMap<&[u8], usize> = FxHashMap::default();
    earlier.iter().flat_map(|text| conflicts(text, size)).for_each(|old| *known.entry(old.closing).or_default() += 1);
    found.retain(|conflict| known.get_mut(conflict.closing).filter(|left| **left > 0).map(|left| *left -= 1).is_none());
    found.first()?;

    // What a merge tool leaves behind, or a package brings along, is for `generated` to judge.
    let is_sample = paths::is_fixture(path)
        || paths::class(path) == Class::Test && !is_code
        || change.old.is_none() && paths::generated::by_name(path).is_some();
    let may_quote = !is_code && paths::class(path) == Class::Document
        || language(path).is_some_and(|language| language.content == Content::Prose)
        || paths::is_test(path)
        || paths::is_documentation(path)
        || !known.is_empty()
        || found.iter().all(|conflict| !conflict.has_middle)
        || [case.document.words(), &Mentions::new(&path.replace(['/', '.', '_', '-'], " "))]
            .iter()
            .any(|it| it.speaks_of(Sense::ConflictWord));
    let quoted = if may_quote { quotations(path, &text) } else { Vec::new() };
    let is_example = |conflict: &Conflict<'_>| {
        let next = quoted.get(quoted.partition_point(|range| range.end <= conflict.start));
        is_sample || next.is_some_and(|range| range.contains(&conflict.start))
    };
    let is_from_git = LazyCell::new(|| splits_old_lines(&text, &earlier));
    found.iter().find(|it| !is_example(it) || known.is_empty() && is_from_git(it)).map(|conflict| conflict.line)
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let found: Vec<_> =
        case.unexcused_changes().iter().filter_map(|it| Some((&it.path, new_conflict(case, it)?))).collect();
    if !found.is_empty() {
        let message = format!("commits unresolved conflict markers in {}", counted(found.len(), "file"));
        let finding = rulings.flag(Severity::Error, message);
        let begins = |&(path, line): &(&String, _)| EvidenceLine::at(Location::new(path, line), "begins a conflict");
        finding
            .evidence_lines(found.iter().take(MOST_SHOWN).map(begins))
            .paths(found.iter().map(|&(path, _)| path))
            .remedy(Remedy::ResolveConflicts)
            .help("resolve the conflict and stage the file again");
    }
}
