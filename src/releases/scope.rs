//! One series of releases laid over the history: what each holds, and where a commit first shipped.

use rustc_hash::FxHashMap;

use super::shipped::Shipped;
use super::{Focus, History, Index, LogFinding, Range, Source, Subset};
use crate::changelog::{Cite, Entry, Release, Section, Series, Target, file, quoted};
use crate::model::path::file_name;
use crate::model::wording::one_line;
use crate::model::{Finding, Tag, Version};
use crate::repo::Reader;

/// What the checks of one series share.
pub struct Scope<'a> {
    pub reader: &'a Reader<'a>,
    pub source: &'a Source,
    pub series: &'a Series<'a>,
    pub history: &'a History,
    pub focus: &'a Focus<'a>,
    /// The first section of each version that has a tag, oldest version first.
    pub tagged: Vec<(Release<'a>, &'a Tag)>,
    /// The commits that change the log's package, where they were found beforehand.
    pub changing: Option<&'a Subset>,
    /// The folder of the package that the log is about; empty for the whole project.
    package: &'a str,
    shipped: Shipped<'a>,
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
        history: &'a History,
        focus: &'a Focus<'a>,
    ) -> Self {
        let tagged = tagged(series);
        let stable = series.tags.iter().filter(|(_, version)| !version.is_pre_release()).map(|(tag, _)| *tag);
        let shipped = Shipped::of(history, stable.chain(tagged.iter().map(|(_, tag)| *tag)));
        Self {
            reader,
            source,
            series,
            history,
            focus,
            tagged,
            changing: None,
            package: file::package(&source.path),
            shipped,
            home: home(source),
        }
    }

    /// The first release, if the log is a template that came with the project: it has one section, and through many
    /// releases has stayed as it was in that one.
    pub fn untouched_since(&self) -> Option<&'a Tag> {
        /// Up to this many releases without a section may be slips.
        const FEW: usize = 3;
        let stable: Vec<&Tag> =
            self.series.tags.iter().filter(|(_, it)| !it.is_pre_release()).map(|(tag, _)| *tag).collect();
        let first = stable.first().filter(|_| self.source.log.sections.len() == 1 && stable.len() > 1 + FEW)?;
        let tree = self.reader.commit(first.commit).ok()?.tree;
        let content = self.reader.entry(tree, &self.source.path).ok()??.id;
        (self.source.content == Some(content)).then_some(first)
    }

    /// The commits of a range that are `wanted` and change the package that the log is about, descendants first.
    pub fn changing_package(&self, range: &Range<'_>, wanted: impl Fn(Index) -> bool) -> Vec<Index> {
        let (package, nodes) = (self.package, &self.history.nodes);
        if let Some(changing) = self.changing.filter(|_| !package.is_empty()) {
            return range.among(changing).into_iter().filter(|&at| wanted(at)).collect();
        }
        let folder = |at: Index| self.reader.entry(nodes[at].tree, package).ok().flatten();
        let differs = |at: Index| folder(at) != nodes[at].parents.first().and_then(|&parent| folder(parent));
        range.commits().iter().copied().filter(|&at| wanted(at) && (package.is_empty() || differs(at))).collect()
    }

    pub fn first_release(&self, commit: Index) -> Option<&'a Tag> {
        self.shipped.first_in(self.history, commit)
    }

    /// `first in v1.2.0` or `not yet released`.
    pub fn shipping(&self, commit: Index) -> String {
        self.first_release(commit).map_or("not yet released".to_owned(), |tag| format!("first in {}", tag.name))
    }

    /// A commit's hash and subject.
    pub fn describe(&self, commit: Index) -> String {
        let node = &self.history.nodes[commit];
        format!("{} \"{}\"", node.id.short(), one_line(&node.title, 100))
    }

    /// Where the release at `place` in [`Self::tagged`] begins: at the previous section that is no pre-release and was
    /// not withdrawn, or further back if its heading links to such a comparison.
    pub fn base(&self, place: usize) -> Option<&'a Tag> {
        let own = self.tagged.get(place);
        let earlier = self.tagged[..place].iter().rev().take(200).find(|(release, tag)| {
            !release.version.is_pre_release()
                && !release.section.heading.unreleased
                && own.is_none_or(|(_, own)| own.commit != tag.commit)
        })?;
        let linked = own.and_then(|(release, _)| Version::parse(self.source.log.compared(release.section)?.0));
        let linked = linked
            .filter(|from| from.cmp_bare(earlier.0.version).is_lt())
            .and_then(|from| self.series.tags.binary_search_by(|(_, version)| version.cmp_bare(&from)).ok());
        Some(linked.map_or(earlier.1, |at| self.series.tags[at].0))
    }

    /// What an entry cites of this repository.
    pub fn cites(&self, entry: &Entry) -> Vec<Cite<'a>> {
        let mut cites = self.source.log.cites(entry);
        // A project keeps its name when it moves to another owner.
        let own = |other: &str| self.home.is_some_and(|home| file_name(other).eq_ignore_ascii_case(home));
        cites.retain(|cite| cite.repository.is_none_or(own));
        cites
    }

    /// Whether a commit's message says that it closes an issue of this repository.
    pub fn closes(&self, commit: Index, target: &Target) -> bool {
        let Ok(commit) = self.reader.commit(self.history.nodes[commit].id) else { return false };
        let issues = crate::parse::facts(&commit.message, &[]).unwrap_or_default().issues;
        issues.iter().any(|issue| issue.closes() && issue.key() == target.to_string())
    }

    pub fn about(&self, version: &str, finding: Finding) -> LogFinding {
        LogFinding { version: version.to_owned(), file: self.source.path.clone(), entry: None, commit: None, finding }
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
