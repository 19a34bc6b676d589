//! Release notes: the subjects of the commits that stand, in groups.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Record;
use crate::model::{Id, OperationKind, Subject, digest};
use crate::parse;

const BREAKING: &str = "Breaking changes";
/// The groups by type, in their order, with the types that each takes.
const TYPES: [(&str, &[&str]); 10] = [
    ("Features", &["feat", "feature", "add"]),
    ("Fixes", &["fix", "bugfix", "hotfix", "bug"]),
    ("Security", &["security", "sec"]),
    ("Performance", &["perf"]),
    ("Reverts", &["revert"]),
    ("Refactoring", &["refactor"]),
    ("Documentation", &["docs", "doc"]),
    ("Tests", &["test", "tests"]),
    ("Build and CI", &["build", "ci", "deps"]),
    ("Chores", &["chore", "style", "release"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    Type,
    Scope,
}

#[derive(Serialize)]
pub struct Notes {
    pub grouping: Grouping,
    pub groups: Vec<Group>,
    /// The commits that a revert cancels, and the reverts.
    pub cancelled: usize,
    pub twins: usize,
    pub merges: usize,
}

#[derive(Serialize)]
pub struct Group {
    pub title: String,
    /// Newest first.
    pub notes: Vec<Note>,
}

/// One line, for all the commits of a group that say the same.
#[derive(Serialize)]
pub struct Note {
    /// Sorted.
    pub scopes: Vec<String>,
    pub text: Box<str>,
    /// What a `BREAKING CHANGE` trailer says.
    pub breaking: Option<Box<str>>,
    pub commits: Vec<Id>,
}

/// A group. They sort as a report shows them, but for the scopes, which go by size.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Breaking,
    Type(usize),
    Scope(String),
    Other,
}

/// Which of [`TYPES`] a subject has. Any other word before the colon names a scope.
fn type_of(subject: &Subject) -> Option<usize> {
    let kind = if subject.revert { "revert" } else { subject.kind.as_deref()? };
    TYPES.iter().position(|(_, kinds)| kinds.contains(&kind))
}

/// The names that a subject gives to what it changes, the widest first.
fn scopes_of(subject: &Subject) -> impl Iterator<Item = &str> {
    let kind = subject.kind.as_deref().filter(|_| type_of(subject).is_none());
    [subject.tag.as_deref(), kind, subject.scope.as_deref()].into_iter().flatten().filter(|name| !name.is_empty())
}

impl Notes {
    /// The number of breaking changes.
    pub fn breaking(&self) -> usize {
        self.groups.first().filter(|group| group.title == BREAKING).map_or(0, |group| group.notes.len())
    }

    /// Without a `grouping`, by type if most subjects that have a type or a scope have a type.
    pub(super) fn of(records: &[Record], grouping: Option<Grouping>) -> Self {
        let count = |test: fn(&Record) -> bool| records.iter().filter(|record| test(record)).count();
        let listed = || records.iter().filter(|r| r.stands() && (!r.is_merge || r.is_breaking));
        let mut scopes: FxHashMap<String, usize> = FxHashMap::default();
        let (mut typed, mut scoped) = (0, 0);
        for record in listed() {
            let subject = &parse::subject(&record.subject);
            let scope = scopes_of(subject).next();
            scope.inspect(|scope| *scopes.entry(scope.to_lowercase()).or_default() += 1);
            typed += usize::from(type_of(subject).is_some());
            scoped += usize::from(type_of(subject).is_none() && scope.is_some());
        }
        let grouping = grouping.unwrap_or(if typed >= scoped { Grouping::Type } else { Grouping::Scope });
        let mut groups: BTreeMap<Place, (Vec<Note>, FxHashMap<_, usize>)> = BTreeMap::new();
        for record in listed() {
            let subject = &parse::subject(&record.subject);
            let shared = || scopes_of(subject).next().map(str::to_lowercase).filter(|scope| scopes[scope] > 1);
            let place = match grouping {
                _ if record.is_breaking => Place::Breaking,
                Grouping::Type => type_of(subject).map_or(Place::Other, Place::Type),
                Grouping::Scope => shared().map_or(Place::Other, Place::Scope),
            };
            let note = Note::of(record, subject, &place);
            let (notes, lines) = groups.entry(place).or_default();
            let line = *lines.entry(digest((&note.text, &note.breaking))).or_insert(notes.len());
            match notes.get_mut(line) {
                None => notes.push(note),
                Some(known) => {
                    let scope = note.scopes.into_iter().next();
                    if let Some((Err(at), scope)) = scope.map(|scope| (known.scopes.binary_search(&scope), scope)) {
                        known.scopes.insert(at, scope);
                    }
                    known.commits.extend(note.commits);
                }
            }
        }
        let mut groups: Vec<_> = groups.into_iter().map(|(place, (notes, _))| (place, notes)).collect();
        groups.sort_by_key(|(place, notes)| match place {
            Place::Breaking | Place::Type(_) => (0, Reverse(0)),
            Place::Scope(_) => (1, Reverse(notes.len())),
            Place::Other => (2, Reverse(0)),
        });
        let title = |place| match place {
            Place::Breaking => BREAKING.to_owned(),
            Place::Type(at) => TYPES[at].0.to_owned(),
            Place::Scope(scope) => scope,
            Place::Other => "Other changes".to_owned(),
        };
        Self {
            grouping,
            groups: groups.into_iter().map(|(place, notes)| Group { title: title(place), notes }).collect(),
            cancelled: count(Record::is_cancelled),
            twins: count(|record| record.detail().twin_of.is_some() && !record.is_cancelled()),
            merges: count(|record| record.stands() && record.is_merge && !record.is_breaking),
        }
    }
}

impl Note {
    fn of(record: &Record, subject: &Subject, place: &Place) -> Self {
        let in_title = usize::from(matches!(place, Place::Scope(_)));
        let scope = scopes_of(subject).skip(in_title).collect::<Vec<_>>().join("/");
        let mut text = if subject.description.is_empty() { &*record.subject } else { &subject.description };
        let operations = record.detail().operations.iter();
        for skip in operations.filter(|operation| operation.kind == OperationKind::CiSkip) {
            text = text.strip_suffix(&skip.text).map(str::trim_end).filter(|rest| !rest.is_empty()).unwrap_or(text);
        }
        Self {
            scopes: if scope.is_empty() { Vec::new() } else { vec![scope] },
            text: text.into(),
            breaking: record.detail().breaking_change.as_deref().map(Into::into),
            commits: vec![record.id],
        }
    }
}
