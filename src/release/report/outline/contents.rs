//! What a release holds: issues, leftover files, the notes and the authors.

use std::collections::{BTreeMap, BTreeSet};

use super::heading::share;
use super::line::{Span, code, commits, enumeration, faint, linked, number, some, subject, text};
use super::{Item, Part, Report, Section};
use crate::model::wording::{counted, grouped, some_of};
use crate::release::{Author, Grade, Grouping, Issue, Note};

impl<'a> Report<'a> {
    pub(super) fn issues(self) -> Section<'a> {
        let issues = &self.release.issues;
        let row = move |issue: &&Issue| {
            let last = issue.commits.last().and_then(|&id| self.record(id));
            let id = linked(&issue.reference.id, self.links.issue(&issue.reference));
            vec![vec![id], commits(&issue.commits), last.map(subject).into_iter().collect()]
        };
        let table =
            |id, title, list: &'a [Issue]| Part::table(id, title, &["Issue", "Commits", "Latest subject"], list, row);
        let parts = vec![
            table("closed", "Closed", &issues.closed),
            table("reverted", "Not closed after all: the commit was reverted", &issues.reverted),
            table("missing", "Not in the tracker", &issues.missing),
            table("updated", "Updated", &issues.updated),
            Part::list("no-issue", "Commits that name no issue", &issues.commits_without, move |&&id| {
                self.titled(id).into()
            }),
        ];
        Section { id: "issues", title: "Issues", lead: String::new(), parts }
    }

    pub(super) fn leftovers(self) -> Section<'a> {
        let (leftovers, state) = (&self.release.leftovers, self.release.scope.state);
        let mut batches: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for file in &leftovers.generated_added {
            let age = self.release.place(file.added_by);
            batches.entry((!file.tracked, age, file.added_by, file.removed_by)).or_default().push(&file.path);
        }
        let added =
            Part::table("generated", "Generated files added", &["Added by", "Files", "Since then"], batches, |batch| {
                let &((gone, _, added_by, removed_by), ref paths) = batch;
                let fate = match removed_by {
                    Some(id) => vec![text("removed by "), Span::Commit(id)],
                    None if gone => vec![text("gone")],
                    None => vec![Span::Badge(Grade::Warning, "still tracked".to_owned())],
                };
                vec![vec![Span::Commit(added_by)], some(paths.iter().map(code), 3, Span::Break), fate]
            });
        let mut kinds: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        leftovers.generated_tracked.iter().for_each(|file| kinds.entry(file.kind).or_default().push(&file.path));
        let title = "Generated files tracked at the end, of any age";
        let tracked = Part::table("tracked", title, &["Kind", "Files", "Count"], kinds, move |(kind, paths)| {
            let examples = some(paths.iter().map(|path| self.file(state, path)), 3, Span::Break);
            vec![vec![text(kind)], examples, number(paths.len())]
        });
        let (title, blocks) = ("Import blocks left behind", &leftovers.import_blocks);
        let blocks = Part::table("import-blocks", title, &["File", "Imports to"], blocks, move |block| {
            vec![vec![self.file(state, &block.path)], vec![code(&block.to)]]
        });
        let distinct: BTreeSet<&str> = leftovers.generated_added.iter().map(|file| file.path.as_str()).collect();
        let parts = vec![
            added.counting(Some(distinct.len())),
            tracked.counting(Some(leftovers.generated_tracked.len())).numbers_from(2),
            blocks,
        ];
        Section { id: "leftovers", title: "Leftovers", lead: String::new(), parts }
    }

    pub(super) fn notes(self) -> Section<'a> {
        let notes = &self.release.notes;
        let left_out = [
            (notes.cancelled, "commit", " that reverts cancel"),
            (notes.duplicates, "duplicate", " of a listed commit"),
            (notes.merges, "merge", ""),
        ];
        let left_out: Vec<String> =
            left_out.iter().filter(|(n, ..)| *n > 0).map(|&(n, noun, rest)| counted(n, noun) + rest).collect();
        let mut lead = format!("By {}.", if notes.grouping == Grouping::Type { "type" } else { "scope" });
        if !left_out.is_empty() {
            lead += &format!(" Left out: {}.", enumeration(&left_out));
        }
        let parts = notes.groups.iter().map(|group| {
            Part::list("", group.title(), 0..group.len(), move |&at| note(&group.note(at, &self.release.commits)))
        });
        Section { id: "notes", title: "Release notes", lead, parts: parts.collect() }
    }

    pub(super) fn authors(self) -> Section<'a> {
        let (authors, total) = (&self.release.authors, self.release.commits.len());
        let agents: Vec<String> = authors.agents.iter().map(|a| format!("{} {}", a.name, grouped(a.commits))).collect();
        let lead = match authors.commits_with_agent {
            0 => "No commit credits a coding agent.".to_owned(),
            part => format!(
                "A coding agent is credited in {} of {} ({}): {}.",
                grouped(part),
                counted(total, "commit"),
                share(part, total),
                agents.join(", ")
            ),
        };
        let columns = if agents.is_empty() { 3 } else { 4 };
        let row = move |author: &&Author| {
            let (name, share) = (vec![text(&author.name)], vec![text(share(author.commits, total))]);
            [name, number(author.commits), share, number(author.commits_with_agent)][..columns].to_vec()
        };
        let head = &["Author", "Commits", "Share", "With an agent"][..columns];
        Section {
            id: "authors",
            title: "Authors",
            lead,
            parts: vec![Part::table("people", "", head, &authors.people, row).numbers_from(1)],
        }
    }
}

fn note(note: &Note) -> Item {
    let scopes: Vec<&String> = note.scopes.iter().collect();
    let mut line: Vec<Span> = (!scopes.is_empty()).then(|| faint(some_of(&scopes, 3) + ": ")).into_iter().collect();
    line.extend([text(&note.text), text(" ")]);
    line.extend(commits(&note.commits));
    Item { context: note.breaking.iter().map(text).collect(), ..line.into() }
}
