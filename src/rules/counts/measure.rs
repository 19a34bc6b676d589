//! The numbers that a diff offers for a stated count.

use std::collections::BTreeMap;

use crate::files::paths::{self, Class};
use crate::files::{language, language_named};
use crate::message::{Sense, lexicon};
use crate::model::path::{extension, file_name, folder_of};
use crate::model::wording::{counted, grouped};
use crate::model::{Change, ChangeKind, Count, Form, Unit};
use crate::rules::Case;
use crate::rules::diff::NamedFiles;

/// How deep the folders lie that can be what "stacks" or "packages" counts.
const FOLDER_DEPTH: usize = 3;

/// What a count can be compared with.
#[derive(Default)]
pub struct Measure {
    /// The numbers that it plainly means, each with what it counts.
    pub whole: Vec<(u64, String)>,
    /// The sizes of parts that the words do not single out.
    pub parts: Vec<u64>,
    /// Whether it is one of several numbers, for a kind of file that the paths do not show.
    pub may_be_subtotal: bool,
    /// The least and the most that git can report, whichever files it takes for renames.
    pub least: u64,
    pub most: u64,
    /// What a correction would say, and its noun.
    pub real: u64,
    pub noun: String,
}

impl Measure {
    pub fn describe(&self) -> String {
        format!("the commit has {}", counted(self.real as usize, &self.noun))
    }
}

/// `None` if a changed file cannot be read.
pub fn measure(case: &Case<'_>, count: &Count, changes: &[Change]) -> Option<Measure> {
    match count.unit {
        Unit::Files | Unit::FilesAdded | Unit::FilesRemoved => Some(files(case, count, changes)),
        Unit::Folders => Some(folders(changes)),
        Unit::Insertions | Unit::Deletions | Unit::Lines => lines(case, count, changes),
    }
}

fn files(case: &Case<'_>, count: &Count, changes: &[Change]) -> Measure {
    let (kind, verb, state) = match count.unit {
        Unit::FilesAdded => (Some(ChangeKind::Added), "adds", "new"),
        Unit::FilesRemoved => (Some(ChangeKind::Deleted), "deletes", "deleted"),
        _ => (None, "changes", "changed"),
    };
    let mut all: Vec<&Change> = changes.iter().filter(|change| kind.is_none_or(|kind| change.kind() == kind)).collect();
    let mut noun = "file".to_owned();
    // A language or an ending is a fact of the path. What people call a test or a document is looser.
    if let Some(wanted) = count.kind.iter().find_map(|word| language_named(word)) {
        all.retain(|change| language(&change.path) == Some(wanted));
        noun = format!("{} file", wanted.name);
    } else if let Some(suffix) = count.suffix.as_ref().filter(|it| all.iter().any(|change| change.path.contains(*it))) {
        all.retain(|change| file_name(&change.path).contains(suffix));
        noun = format!("{suffix} file");
    }
    let says = |sense| count.kind.iter().any(|word| lexicon::senses(word).has(sense));
    let is_meant = |change: &&Change| {
        (!says(Sense::Suite) || paths::is_test(&change.path))
            && (!says(Sense::Documentation) || paths::class(&change.path) == Class::Document)
            && count.within.as_ref().is_none_or(|folder| change.path.contains(folder.trim_matches('/')))
    };
    let meant: Vec<&Change> = all.iter().copied().filter(is_meant).collect();
    let is_moved = |change: &&&Change| case.moves().holds(changes, change) && (kind.is_some() || change.new.is_none());
    let (number, moved) = (meant.len() as u64, meant.iter().filter(is_moved).count() as u64);
    let of_kind = |kind| all.iter().filter(|change| change.kind() == kind).count() as u64;
    let mut whole = vec![(number, verb), (number - moved, verb)];
    if kind.is_none() && count.form > Form::Loose {
        whole.extend([
            (moved, "moves"),
            (meant.iter().filter(|it| it.kind() == ChangeKind::Modified).count() as u64, "modifies"),
        ]);
    }
    let mut groups: BTreeMap<(u8, &str), u64> = BTreeMap::new();
    for change in &all {
        let role = if paths::is_test(&change.path) { "test" } else { "" };
        let (top, _) = change.path.split_once('/').unwrap_or_default();
        (0..)
            .zip([extension(&change.path), folder_of(&change.path), top, role])
            .for_each(|it| *groups.entry(it).or_default() += 1);
    }
    let [added, deleted] =
        [ChangeKind::Added, ChangeKind::Deleted].map(|kind| changes.iter().filter(|it| it.kind() == kind).count());
    Measure {
        whole: whole
            .into_iter()
            .map(|(number, verb)| (number, format!("the commit {verb} {}", counted(number as usize, &noun))))
            .collect(),
        parts: groups
            .into_values()
            .chain([all.len() as u64, of_kind(ChangeKind::Added), of_kind(ChangeKind::Deleted)])
            .collect(),
        may_be_subtotal: !count.kind.is_empty()
            && count.suffix.is_none()
            && count.within.is_none()
            && count.kind.iter().all(|word| language_named(word).is_none())
            && !says(Sense::Suite)
            && !says(Sense::Documentation)
            && case.facts.counts.iter().any(|other| other.unit == count.unit && other.number != count.number),
        least: all.len().saturating_sub(added.min(deleted)) as u64,
        most: all.len() as u64,
        real: all.len() as u64 - if kind.is_none() { moved } else { 0 },
        noun: format!("{state} {noun}"),
    }
}

fn folders(changes: &[Change]) -> Measure {
    let at_depth = |depth| {
        let folders = changes.iter().filter_map(|it| Some(&it.path[..it.path.match_indices('/').nth(depth)?.0]));
        let number = folders.collect::<rustc_hash::FxHashSet<&str>>().len();
        (number as u64, format!("the commit touches {}", counted(number, "folder")))
    };
    let (most, noun) = (changes.len() as u64, "changed file".to_owned());
    Measure { whole: (0..FOLDER_DEPTH).map(at_depth).collect(), most, real: most, noun, ..Measure::default() }
}

fn lines(case: &Case<'_>, count: &Count, changes: &[Change]) -> Option<Measure> {
    let (unit, beside) = (count.unit, NamedFiles::new(case).beside(count.at));
    let sizes = changes.iter().map(|it| case.evidence.lines(it).map(|lines| (lines.added.len(), lines.removed.len())));
    let sizes: Vec<(usize, usize)> = sizes.collect::<Option<_>>()?;
    let sum = |kind: Option<ChangeKind>| {
        let chosen = changes.iter().zip(&sizes).filter(|(change, _)| kind.is_none_or(|kind| change.kind() == kind));
        chosen.fold((0, 0), |sum, (_, size)| (sum.0 + size.0, sum.1 + size.1))
    };
    let (total, movable) = (sum(None), sum(Some(ChangeKind::Added)).0.min(sum(Some(ChangeKind::Deleted)).1));
    let each = changes.iter().map(|change| change.path.as_str()).zip(sizes.iter().copied());
    let named = each.filter(|(path, _)| beside.contains(path));
    let mut whole = Vec::new();
    for (name, (added, removed)) in [("the commit", total)].into_iter().chain(named) {
        let numbers =
            [(unit != Unit::Deletions, added), (unit != Unit::Insertions, removed), (true, added.abs_diff(removed))];
        let shown = format!("{name} has +{} -{}", grouped(added), grouped(removed));
        whole.extend(
            numbers.into_iter().filter(|(applies, _)| *applies).map(|(_, number)| (number as u64, shown.clone())),
        );
    }
    let (most, noun) = match unit {
        Unit::Insertions => (total.0, "insertion"),
        Unit::Deletions => (total.1, "deletion"),
        _ => (total.0 + total.1, "changed line"),
    };
    let (least, most) = ((most - movable) as u64, most as u64);
    Some(Measure { whole, least, most, real: most, noun: noun.to_owned(), ..Measure::default() })
}
