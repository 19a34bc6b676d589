//! Audits a change log against the tags and the commits.

mod edits;
mod late;
mod manifest;

use std::cell::LazyCell;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::changelog::evidence::{Focus, Graph, LogFinding, Scope, Source, tagged};
use crate::changelog::parse::{Families, Series, file};
use crate::engine::Auditor;
use crate::git::Reader;
use crate::git::release_tags::Tags;
use crate::model::{Audit, Id, Severity, Summary, Tag};
use crate::rules::Check;

/// How many releases before the audited one the history is read from.
const LOOK_BACK: usize = 10;

/// What was compared in one log.
#[derive(Clone, Debug, Serialize)]
pub struct LogFile {
    pub path: String,
    /// The prefixes of the tags that count as its own. The empty one stands for `v1.0.0`.
    pub prefixes: Vec<String>,
    pub sections: usize,
    pub tags: usize,
}

/// The audit of one or more change logs.
#[derive(Clone, Debug, Default)]
pub struct LogAudit {
    pub files: Vec<LogFile>,
    /// The tag of the one release that was audited.
    pub only: Option<String>,
    /// By file and line. Those about a section that is not there come first.
    pub findings: Vec<LogFinding>,
    /// What could not be checked, and why.
    pub unchecked: Vec<String>,
    pub summary: Summary,
}

impl Auditor<'_> {
    /// Audits the change log in the tree of `commit`; `None` if it has none.
    pub fn changelog(&self, commit: Id, focus: &Focus<'_>) -> Result<Option<LogAudit>> {
        let (reader, tags) = (self.repo.reader(), Tags::of(self.repo)?);
        let tree = reader.commit(commit)?.tree;
        let prefix = focus.since.and_then(|tag| tag.version.as_ref()).map(|version| &*version.prefix);
        let families = LazyCell::new(|| Families::of(tags.releases()));
        let has_tags = |source: &Source| {
            let series = Series::among(&source.log, &source.path, &families);
            series.iter().flat_map(|it| &it.tags).any(|(_, it)| prefix.is_none_or(|prefix| it.prefix == prefix))
        };
        let mut source = Source::of_project(&reader, tree)?.filter(|source| prefix.is_none() || has_tags(source));
        if source.is_none() && tags.releases().next().is_some() {
            // The project has tags but no log of its own. Use a package's log, if only that one has sections for the tags.
            let own: Vec<Source> = Source::all(&reader, tree)?.into_iter().filter(has_tags).collect();
            let is_clear = own.len() == 1 || prefix.is_some_and(|prefix| !prefix.is_empty());
            source = own.into_iter().next().filter(|_| is_clear);
        }
        source.map(|source| self.changelogs(&[source], commit, focus)).transpose()
    }

    /// Audits logs against the history of `commit`.
    pub fn changelogs(&self, sources: &[Source], commit: Id, focus: &Focus<'_>) -> Result<LogAudit> {
        let (reader, tags) = (self.repo.reader(), Tags::of(self.repo)?);
        let tip = reader.commit(commit)?;
        let families = Families::of(tags.releases());
        let series: Vec<_> = sources.iter().map(|it| Series::among(&it.log, &it.path, &families)).collect();
        let (tips, hidden) = ends(series.iter().flatten(), commit, focus.since);
        let history = Graph::read(self.repo, &tips, &hidden)?;
        let mut edits = edits::of_many(self.repo, sources, &history, focus)?.into_iter();
        let mut audit = LogAudit { only: focus.only().map(|tag| tag.name.clone()), ..LogAudit::default() };
        for (source, series) in sources.iter().zip(&series) {
            let scopes = series.iter().filter(|series| focus.only().is_none_or(|only| series.has(only)));
            let scopes: Vec<_> = scopes.map(|series| Scope::new(&reader, source, series, &history, focus)).collect();
            let mut found = Vec::new();
            scopes.iter().for_each(|scope| self.check_series(scope, &mut found, &mut audit.unchecked));

            let additions = late::additions(self.repo, &scopes, &tip, edits.next(), &mut audit.unchecked)?;
            scopes.iter().for_each(|scope| late::check(scope, &additions, &mut found));
            if focus.only().is_none() {
                lower_old(&scopes, tip.committer.time.timestamp(), &mut found);
            }
            found.sort_by_key(|found| found.finding.at.map(|at| at.line));
            let mut found: Vec<_> = found.into_iter().filter_map(|found| self.settle(&reader, found)).collect();
            found.dedup_by(late::is_same_fault);
            audit.findings.extend(found);
            audit.files.push(LogFile {
                path: source.path.clone(),
                prefixes: series.iter().filter_map(|series| series.prefix).map(str::to_owned).collect(),
                sections: series.iter().map(|series| series.releases.len()).sum(),
                tags: series.iter().map(|series| series.tags.len()).sum(),
            });
        }
        audit.findings.iter().for_each(|found| audit.summary.add_finding(&found.finding));
        audit.summary.commits = history.nodes.len();
        audit.summary.unchecked = audit.unchecked.len();
        audit.summary.incomplete = history.incomplete;
        Ok(audit)
    }

    fn check_series(&self, scope: &Scope<'_>, found: &mut Vec<LogFinding>, unchecked: &mut Vec<String>) {
        if scope.series.prefix.is_none() {
            let (path, package) = (&scope.source.path, file::package(&scope.source.path));
            let whose = if package.is_empty() { "its sections" } else { package };
            unchecked.push(format!("{path}: no tags belong to {whose} (`git fetch --tags` brings a remote's)"));
        }
        // Beyond the boundary of a shallow clone, tags are missing and nothing can be told of ancestry.
        let is_whole = scope.series.prefix.is_some() && !self.repo.is_shallow() && scope.history.incomplete.is_none();
        for rule in &self.rules {
            match rule.check {
                Check::Log(check) => check(scope, found),
                Check::LogHistory(check) if is_whole => check(scope, found),
                _ => {}
            }
        }
    }

    /// Gives a finding its configured severity, and any waiver of the commit that it is about.
    fn settle(&self, reader: &Reader<'_>, found: LogFinding) -> Option<LogFinding> {
        let commit = found.commit.and_then(|id| reader.commit(id).ok()).map(Arc::unwrap_or_clone).unwrap_or_default();
        let mut audit = Audit::new(crate::message::facts(&commit.message, &[]).unwrap_or_default(), commit);
        self.add_finding(&mut audit, found.finding);
        Some(LogFinding { finding: audit.findings.pop()?, ..found })
    }
}

/// Whether a release is so old that nobody goes back to correct it.
pub fn is_old(tag: &Tag, now: i64) -> bool {
    const TWO_YEARS: i64 = 2 * 365 * 86_400;
    now - tag.committed.timestamp() > TWO_YEARS
}

/// Lowers the findings in the sections of old releases to notes.
fn lower_old(scopes: &[Scope<'_>], now: i64, found: &mut [LogFinding]) {
    let tagged = scopes.iter().flat_map(|scope| &scope.tagged);
    let old = tagged.filter(|(_, tag)| is_old(tag, now));
    let old: FxHashSet<&str> = old.map(|(release, _)| release.section.name()).collect();
    for LogFinding { finding, .. } in found.iter_mut().filter(|it| old.contains(&*it.version)) {
        if std::mem::replace(&mut finding.severity, Severity::Note) != Severity::Note {
            finding.evidence("the release is more than two years old");
        }
    }
}

/// Where the history to read begins and ends: all of it, or from a few releases before `since`.
fn ends<'a>(series: impl Iterator<Item = &'a Series<'a>>, commit: Id, since: Option<&Tag>) -> (Vec<Id>, Vec<Id>) {
    let (mut tips, mut hidden) = (vec![commit], Vec::new());
    for tagged in series.map(tagged) {
        let Some(version) = since.and_then(|tag| tag.version.as_ref()) else {
            tips.extend(tagged.iter().map(|(_, tag)| tag.commit));
            continue;
        };
        let place = tagged.partition_point(|(release, _)| release.version.cmp_bare(version).is_lt());
        let stable = tagged[..place].iter().rev().filter(|(release, _)| !release.version.is_pre_release());
        hidden.extend(stable.map(|(_, tag)| tag.commit).nth(LOOK_BACK));
        tips.extend(since.map(|tag| tag.commit));
    }
    (tips, hidden)
}
