//! The report as JSON: the document of `check`, and more.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::ledger::{Entry, Event};
use crate::model::{Audit, Id};
use crate::output::spool::Spool;
use crate::output::{Format, json};
use crate::release::{ExceptionKind, Grouping, Record, Release, ScopeKind, Trail};

/// Writes each commit's audit as it arrives, so that none need be kept, and the rest at the end.
#[derive(Default)]
pub struct Writer {
    commits: json::Json,
    /// The members of `events`, with commas between them.
    events: Spool,
    has_events: bool,
}

/// A list that is serialized as it is made.
struct Each<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Each<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

#[derive(Serialize)]
struct ChangeOf<'a> {
    commit: Id,
    #[serde(flatten)]
    trail: &'a Trail,
    landed: String,
    exceptions: BTreeSet<ExceptionKind>,
}

fn change_of(record: &Record) -> ChangeOf<'_> {
    let (landed, exceptions) = (record.landed.to_rfc3339(), record.exception_kinds());
    ChangeOf { commit: record.id, trail: record.trail(), landed, exceptions }
}

#[derive(Serialize)]
struct Range<'a> {
    kind: ScopeKind,
    tip: Id,
    bases: Vec<Base<'a>>,
    since: Option<i64>,
    until: Option<i64>,
    paths: &'a [String],
}

#[derive(Serialize)]
struct Base<'a> {
    name: &'a str,
    commit: Id,
}

#[derive(Serialize)]
struct Notes<G> {
    grouping: Grouping,
    groups: Vec<G>,
    cancelled: usize,
    #[serde(rename = "twins")]
    duplicates: usize,
    merges: usize,
}

#[derive(Serialize)]
struct Group<'a, N> {
    title: &'a str,
    notes: N,
}

fn notes(Release { notes, commits, .. }: &Release) -> impl Serialize {
    let groups = notes.groups.iter().map(|group| {
        let notes = Each(move || (0..group.len()).map(move |at| group.note(at, commits)));
        Group { title: group.title(), notes }
    });
    let (grouping, cancelled, duplicates, merges) = (notes.grouping, notes.cancelled, notes.duplicates, notes.merges);
    Notes { grouping, groups: groups.collect(), cancelled, duplicates, merges }
}

fn member(out: &mut dyn Write, name: &str, value: &impl Serialize) -> io::Result<()> {
    write!(out, ",\n\"{name}\":")?;
    json::stream(out, value)
}

impl Writer {
    pub fn commit(&mut self, out: &mut dyn Write, audit: &Audit, record: &Record, events: &[Event]) -> io::Result<()> {
        for event in events {
            if std::mem::replace(&mut self.has_events, true) {
                self.events.write_all(b",")?;
            }
            let (author, event) = (record.credit.author.clone(), event.clone());
            json::write(&mut self.events, &Entry { commit: record.id, author, date: record.time, event })?;
        }
        self.commits.commit(out, audit)
    }

    pub fn finish(mut self, out: &mut dyn Write, release: &Release) -> io::Result<()> {
        self.commits.begin(out)?;
        write!(out, "]")?;
        let Release { scope, issues, commits, .. } = release;
        let bases = scope.bases.iter().map(|(name, commit)| Base { name, commit: *commit }).collect();
        let (since, until, paths) = (scope.revs.since, scope.revs.until, &scope.revs.paths);
        member(out, "repository", &release.repository)?;
        member(out, "from", &scope.from())?;
        member(out, "to", &scope.to)?;
        member(out, "closed", &Each(|| issues.closed.iter().map(|issue| &issue.reference.id)))?;
        member(out, "range", &Range { kind: scope.kind, tip: scope.tip, bases, since, until, paths })?;
        member(out, "summary", &release.summary)?;
        member(out, "changelog", &release.changelog)?;
        if let Some(cause) = &release.unread_changelog {
            member(out, "unread_changelog", cause)?;
        }
        let gaps = [("unread_events", &release.unread_events), ("period_doubts", &release.period_doubts)];
        gaps.iter().filter(|(_, list)| !list.is_empty()).try_for_each(|(name, list)| member(out, name, list))?;
        write!(out, ",\n\"events\":[")?;
        io::copy(&mut self.events.read()?, out)?;
        write!(out, "]")?;
        member(out, "changes", &Each(|| commits.iter().map(change_of)))?;
        member(out, "needs_a_look", &Each(|| release.risks.iter()))?;
        member(out, "tag_findings", &release.tag_findings)?;
        member(out, "ledger", &release.statements)?;
        member(out, "issues", issues)?;
        member(out, "leftovers", &release.leftovers)?;
        member(out, "notes", &notes(release))?;
        member(out, "authors", &release.authors)?;
        member(out, "provenance", &release.provenance)?;
        writeln!(out, "}}")
    }
}
