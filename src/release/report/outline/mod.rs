//! The words of a report, in a structure that every format for people can set.

mod appendix;
mod changes;
mod findings;
mod heading;
mod ledger;
mod line;
mod part;
mod risks;
mod verdict;

pub use line::{Span, and_more, unfolded};
pub use part::{Length, Part, Rank};
pub use risks::risks;
pub use verdict::Verdict;

use super::Links;
use crate::model::Id;
use crate::release::{Record, Release};
use part::Row;

pub struct Outline<'a> {
    pub(super) release: &'a Release,
    pub(super) links: &'a Links,
    pub(super) repository: String,
    pub(super) title: String,
    /// What the report covers.
    pub(super) extent: String,
    pub(super) verdict: Verdict,
    /// By rank. One with no row is left out.
    pub(super) parts: Vec<Part<'a>>,
}

/// What the parts are worded from. Each file beside this one gives it the methods for some of them.
#[derive(Clone, Copy)]
struct Report<'a> {
    release: &'a Release,
    links: &'a Links,
}

impl<'a> Outline<'a> {
    /// `options` are those of the command line that change what the report says, other than the scope.
    pub fn new(release: &'a Release, links: &'a Links, options: &[String]) -> Self {
        let report = Report { release, links };
        let log = release.changelog.as_ref().map(|log| log.commit);
        let [breaking, others @ ..] = risks(&release.risks, links, release.scope.state, log);
        let mut parts = vec![breaking, report.own_findings(), report.exceptions(false), report.exceptions(true)];
        parts.extend(others);
        parts.extend([report.unchecked(), report.changes(), report.ledger(), report.settled(), report.claims()]);
        parts.extend([report.issues(), report.leftovers(), report.remarks()]);
        parts.extend([report.notes(), report.authors(), report.inputs(options)]);
        parts.retain(|part| part.len > 0);
        parts.sort_by_key(|part| part.rank);
        let (title, extent) = (line::safe(&heading::title(&release.scope)), line::safe(&heading::extent(release)));
        Self {
            release,
            links,
            repository: line::safe(&release.repository),
            title,
            extent,
            verdict: Verdict::of(release),
            parts,
        }
    }
}

impl<'a> Report<'a> {
    fn record(self, id: Id) -> Option<&'a Record> {
        self.release.index(id).map(|at| &self.release.commits[at])
    }

    /// A path, linked to its content at a commit.
    fn file(self, commit: Option<Id>, path: &str) -> Span {
        line::linked(path, commit.and_then(|commit| self.links.file(commit, path)))
    }
}
