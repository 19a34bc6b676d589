//! Audits a change log against the tags and the commits.

mod edits;
mod late;

use std::cell::LazyCell;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::Auditor;
use super::tags::Tags;
use crate::changelog::{Families, Series, file};
use crate::model::{Audit, Id, Summary, Tag};
use crate::releases::{Focus, History, LogFinding, Scope, Source, tagged};
use crate::repo::Reader;
use crate::rules::Check;
use crate::rules::changelog::NEIGHBOURS;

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
        let is_own = |source: &Source| {
            let series = || Series::among(&source.log, &source.path, &families);
            prefix.is_none_or(|prefix| series().iter().any(|it| it.tags.iter().any(|(_, it)| it.prefix == prefix)))
        };
        let source = match Source::of_project(&reader, tree)?.filter(is_own) {
            None if prefix.is_some_and(|prefix| !prefix.is_empty()) => {
                Source::all(&reader, tree)?.into_iter().find(is_own)
            }
            // With no log of the whole project, plain tags belong to a package if only one has sections for them.
            None if prefix.is_some() => {
                let mut own: Vec<Source> = Source::all(&reader, tree)?.into_iter().filter(is_own).collect();
                own.pop().filter(|_| own.is_empty())
            }
            source => source,
        };
        source.map(|source| self.changelogs(&[source], commit, focus)).transpose()
    }

    /// Audits logs against the history of `commit`.
    pub fn changelogs(&self, sources: &[Source], commit: Id, focus: &Focus<'_>) -> Result<LogAudit> {
        let (reader, tags) = (self.repo.reader(), Tags::of(self.repo)?);
        let tip = reader.commit(commit)?;
        let families = Families::of(tags.releases());
        let series: Vec<_> = sources.iter().map(|it| Series::among(&it.log, &it.path, &families)).collect();
        let (tips, hidden) = ends(series.iter().flatten(), commit, focus.since);
        let history = History::read(self.repo, &tips, &hidden)?;
        let mut traffic = edits::traffic_of_many(self.repo, sources, &history, focus)?.into_iter();
        let mut audit = LogAudit { only: focus.only().map(|tag| tag.name.clone()), ..LogAudit::default() };
        for (source, series) in sources.iter().zip(&series) {
            let scopes = series.iter().filter(|series| focus.only().is_none_or(|only| series.has(only)));
            let (edits, changing) = traffic.next().map(|it| (it.edits, it.changing)).unzip();
            let mut scopes: Vec<_> =
                scopes.map(|series| Scope::new(&reader, source, series, &history, focus)).collect();
            scopes.iter_mut().for_each(|scope| scope.changing = changing.as_ref());
            let mut found = Vec::new();
            scopes.iter().for_each(|scope| self.check_series(scope, &mut found, &mut audit.unchecked));

            let additions = late::additions(self.repo, &scopes, &tip, edits, &mut audit.unchecked)?;
            scopes.iter().for_each(|scope| late::check(scope, &additions, &mut found));
            found.sort_by_key(|found| found.finding.at.map(|at| at.line));
            let mut found: Vec<_> = found.into_iter().filter_map(|found| self.settle(&reader, found)).collect();
            found.dedup_by(late::explains);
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
        if let Some(first) = scope.untouched_since() {
            let path = &scope.source.path;
            return unchecked
                .push(format!("{path} is not kept: it has one section, and has not changed since {}", first.name));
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
        let mut audit = Audit::new(crate::parse::facts(&commit.message, &[]).unwrap_or_default(), commit);
        self.add_finding(&mut audit, found.finding);
        Some(LogFinding { finding: audit.findings.pop()?, ..found })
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
        hidden.extend(stable.map(|(_, tag)| tag.commit).nth(2 * NEIGHBOURS));
        tips.extend(since.map(|tag| tag.commit));
    }
    (tips, hidden)
}
