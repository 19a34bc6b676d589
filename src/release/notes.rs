//! Release notes: the subjects of the commits that stand, in groups.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Record;
use crate::message;
use crate::model::{Id, Subject, digest};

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

pub struct Notes {
    pub grouping: Grouping,
    pub groups: Vec<Group>,
    /// The commits that a revert cancels, and the reverts.
    pub cancelled: usize,
    pub duplicates: usize,
    pub merges: usize,
}

/// It holds only the places of its commits among the records. Their notes are made when they are asked for.
pub struct Group {
    place: Place,
    /// The newest commit of each note, newest first.
    firsts: Vec<usize>,
    /// For the first commit of a note, any others that say the same.
    others: FxHashMap<usize, Vec<usize>>,
}

/// One line, for all the commits of a group that say the same.
#[derive(Serialize)]
pub struct Note {
    pub scopes: BTreeSet<String>,
    pub text: String,
    /// What the body of the message says is broken.
    pub breaking: Option<String>,
    pub commits: Vec<Id>,
}

/// Which group a commit is in. They sort as a report shows them, but for the scopes, which go by size.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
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
    /// Without a `grouping`, by type if most subjects that have a type or a scope have a type.
    pub(super) fn of(records: &[Record], grouping: Option<Grouping>) -> Self {
        let count = |test: fn(&Record) -> bool| records.iter().filter(|record| test(record)).count();
        let listed = || records.iter().enumerate().filter(|(_, r)| r.stands() && (!r.is_merge || r.is_breaking()));
        let mut scopes: FxHashMap<String, usize> = FxHashMap::default();
        let (mut typed, mut scoped) = (0, 0);
        for (_, record) in listed() {
            let subject = &message::subject(&record.subject);
            let scope = scopes_of(subject).next();
            scope.inspect(|scope| *scopes.entry(scope.to_lowercase()).or_default() += 1);
            typed += usize::from(type_of(subject).is_some());
            scoped += usize::from(type_of(subject).is_none() && scope.is_some());
        }
        let grouping = grouping.unwrap_or(if typed >= scoped { Grouping::Type } else { Grouping::Scope });
        // Each group, with the first commit of each note by the digest of its words.
        let mut groups: BTreeMap<Place, (Group, FxHashMap<u64, usize>)> = BTreeMap::new();
        for (at, record) in listed() {
            let subject = &message::subject(&record.subject);
            let shared = || scopes_of(subject).next().map(str::to_lowercase).filter(|scope| scopes[scope] > 1);
            let place = match grouping {
                _ if record.is_breaking() => Place::Breaking,
                Grouping::Type => type_of(subject).map_or(Place::Other, Place::Type),
                Grouping::Scope => shared().map_or(Place::Other, Place::Scope),
            };
            let (group, firsts) = groups.entry(place).or_insert_with_key(|place| {
                (Group { place: place.clone(), firsts: Vec::new(), others: FxHashMap::default() }, FxHashMap::default())
            });
            match *firsts.entry(digest((text_of(record, subject), &record.detail().breaking_change))).or_insert(at) {
                first if first == at => group.firsts.push(at),
                first => group.others.entry(first).or_default().push(at),
            }
        }
        let mut groups: Vec<Group> = groups.into_values().map(|(group, _)| group).collect();
        groups.sort_by_key(|group| match group.place {
            Place::Breaking | Place::Type(_) => (0, Reverse(0)),
            Place::Scope(_) => (1, Reverse(group.len())),
            Place::Other => (2, Reverse(0)),
        });
        Self {
            grouping,
            groups,
            cancelled: count(Record::is_cancelled),
            duplicates: count(|record| record.detail().duplicate_of.is_some() && !record.is_cancelled()),
            merges: count(|record| record.stands() && record.is_merge && !record.is_breaking()),
        }
    }
}

impl Group {
    pub fn title(&self) -> &str {
        match &self.place {
            Place::Breaking => "Breaking changes",
            Place::Type(at) => TYPES[*at].0,
            Place::Scope(scope) => scope,
            Place::Other => "Other changes",
        }
    }

    /// The number of notes.
    pub fn len(&self) -> usize {
        self.firsts.len()
    }

    /// One of the notes, which go newest first. `records` are those of the release.
    pub fn note(&self, at: usize, records: &[Record]) -> Note {
        let first = &records[self.firsts[at]];
        let others = self.others.get(&self.firsts[at]).into_iter().flatten().map(|&other| &records[other]);
        let in_title = usize::from(matches!(self.place, Place::Scope(_)));
        let scope = |subject: &Subject| scopes_of(subject).skip(in_title).collect::<Vec<_>>().join("/");
        let subject = message::subject(&first.subject);
        let scopes = others.clone().map(|other| scope(&message::subject(&other.subject))).chain([scope(&subject)]);
        Note {
            scopes: scopes.filter(|scope| !scope.is_empty()).collect(),
            text: text_of(first, &subject).to_owned(),
            breaking: first.detail().breaking_change.clone().filter(|words| !words.is_empty()),
            commits: [first].into_iter().chain(others).map(|record| record.id).collect(),
        }
    }
}

/// The subject without its type, its scope and a `[ci skip]` at its end.
fn text_of<'a>(record: &'a Record, subject: &'a Subject) -> &'a str {
    let text = if subject.description.is_empty() { &*record.subject } else { &subject.description };
    let rest = record.detail().ci_skip.as_ref().and_then(|marker| text.strip_suffix(marker));
    rest.map(str::trim_end).filter(|rest| !rest.is_empty()).unwrap_or(text)
}
