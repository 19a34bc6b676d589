//! The words of a report, in a structure that every format for people can set.

mod briefing;
mod changes;
mod contents;
mod heading;
mod ledger;
mod line;
mod part;
mod provenance;
mod verdict;

pub use briefing::{Lead, Point};
pub use heading::Heading;
pub use line::{Span, and_more, spelled, unfolded};
pub use part::{Body, Item, Part, Section};

use super::Links;
use crate::model::Id;
use crate::release::{Record, Release};
use line::{Line, linked, subject, text};

pub struct Outline<'a> {
    pub(super) release: &'a Release,
    pub(super) links: &'a Links,
    pub(super) heading: Heading,
    /// What a signer should know before all else.
    pub(super) briefing: Vec<Point>,
    /// The verdict first. One with nothing to say is left out.
    pub(super) sections: Vec<Section<'a>>,
}

/// What the sections are worded from. Each file beside this one gives it the methods for some of them.
#[derive(Clone, Copy)]
struct Report<'a> {
    release: &'a Release,
    links: &'a Links,
}

impl<'a> Outline<'a> {
    /// `options` are those of the command line that change what the report says, other than the scope.
    pub fn new(release: &'a Release, links: &'a Links, options: &[String]) -> Self {
        let report = Report { release, links };
        let mut sections = vec![
            report.verdict(),
            report.ledger(),
            report.changes(),
            report.issues(),
            report.leftovers(),
            report.notes(),
            report.authors(),
            report.provenance(options),
        ];
        sections.iter_mut().for_each(|section| section.parts.retain(|part| part.body.len() > 0));
        sections.retain(|section| !section.parts.is_empty());
        Self { release, links, heading: Heading::of(release), briefing: briefing::points(release), sections }
    }
}

impl<'a> Report<'a> {
    fn record(self, id: Id) -> Option<&'a Record> {
        self.release.place(id).map(|at| &self.release.commits[at])
    }

    /// A commit's id and subject.
    fn titled(self, id: Id) -> Line {
        [Span::Commit(id)]
            .into_iter()
            .chain(self.record(id).into_iter().flat_map(|r| [text(" "), subject(r)]))
            .collect()
    }

    /// A path, linked to its content at a commit.
    fn file(self, commit: Option<Id>, path: &str) -> Span {
        linked(path, commit.and_then(|commit| self.links.file(commit, path)))
    }
}
