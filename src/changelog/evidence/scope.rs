//! One series of releases laid over the history: what the rules of the log are shown.

use rustc_hash::FxHashMap;

use super::{Focus, Graph, Index, LogFinding, Source};
use crate::changelog::parse::{Cite, Entry, Release, Section, Series, quoted};
use crate::git::Reader;
use crate::model::path::file_name;
use crate::model::wording::one_line;
use crate::model::{Finding, Tag};

/// What the checks of one series share.
pub struct Scope<'a> {
    pub reader: &'a Reader<'a>,
    pub source: &'a Source,
    pub series: &'a Series<'a>,
    pub history: &'a Graph,
    pub focus: &'a Focus<'a>,
    /// The first section of each version that has a tag, oldest version first.
    pub tagged: Vec<(Release<'a>, &'a Tag)>,
    /// The repository that most of the log's links lead to.
    home: Option<&'a str>,
}

/// The first section of each version that has a tag, oldest version first.
pub fn tagged<'a>(series: &Series<'a>) -> Vec<(Release<'a>, &'a Tag)> {
    let mut tagged: Vec<_> = series.releases.iter().filter_map(|release| Some((*release, release.tag?))).collect();
    tagged.sort_by(|a, b| a.0.version.cmp_bare(b.0.version));
    tagged.dedup_by(|a, b| a.1.name == b.1.name);
    tagged
}

impl<'a> Scope<'a> {
    pub fn new(
        reader: &'a Reader<'a>,
        source: &'a Source,
        series: &'a Series<'a>,
        history: &'a Graph,
        focus: &'a Focus<'a>,
    ) -> Self {
        Self { reader, source, series, history, focus, tagged: tagged(series), home: home(source) }
    }

    /// Whether a release has a commit.
    pub fn holds(&self, tag: &Tag, commit: Index) -> bool {
        self.history.index(tag.commit).is_some_and(|tip| self.history.reaches(tip, commit))
    }

    /// `first in v1.2.0` or `not yet released`.
    pub fn shipping(&self, commit: Index) -> String {
        let first = self.series.tags.iter().find(|(tag, _)| self.holds(tag, commit));
        first.map_or("not yet released".to_owned(), |(tag, _)| format!("first in {}", tag.name))
    }

    /// A commit's hash and subject.
    pub fn describe(&self, commit: Index) -> String {
        let node = &self.history.nodes[commit];
        format!("{} \"{}\"", node.id.short(), one_line(&node.title, 100))
    }

    /// What an entry cites of this repository.
    pub fn cites(&self, entry: &Entry) -> Vec<Cite<'a>> {
        let mut cites = self.source.log.cites(entry);
        // A project keeps its name when it moves to another owner.
        let own = |other: &str| self.home.is_some_and(|home| file_name(other).eq_ignore_ascii_case(home));
        cites.retain(|cite| cite.repository.is_none_or(own));
        cites
    }

    pub fn about(&self, version: &str, finding: Finding) -> LogFinding {
        let (version, file) = (version.to_owned(), self.source.path.clone());
        LogFinding { version, versions: Vec::new(), file, entry: None, commit: None, finding }
    }

    pub fn about_section(&self, section: &Section, mut finding: Finding) -> LogFinding {
        finding.at(section.at);
        self.about(section.name(), finding)
    }

    pub fn about_entry(
        &self,
        section: &Section,
        entry: &Entry,
        commit: Option<Index>,
        mut finding: Finding,
    ) -> LogFinding {
        finding.at(entry.at);
        let (entry, commit) = (quoted(self.source.log.words_at(entry.at)), commit.map(|at| self.history.nodes[at].id));
        LogFinding { entry: Some(entry), commit, ..self.about(section.name(), finding) }
    }
}

/// The name of the repository that most citations link to.
fn home(source: &Source) -> Option<&str> {
    let entries = source.log.sections.iter().flat_map(|section| &section.entries).take(500);
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for repository in entries.flat_map(|entry| source.log.cites(entry)).filter_map(|cite| cite.repository) {
        *counts.entry(file_name(repository)).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(name, count)| (count, name)).map(|(name, _)| name)
}
