//! What the audit of the change log says about the releases that a report covers.

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Record, Risks, Scope, ScopeKind};
use crate::changelog::evidence::{Focus, LogFinding, Source};
use crate::changelog::parse::{Section, quoted};
use crate::changelog::rules::late;
use crate::engine::Auditor;
use crate::git::Repo;
use crate::git::release_tags::Tags;
use crate::model::{Id, Tag, Version};

#[derive(Serialize)]
pub struct Changelog {
    pub file: String,
    /// The commit at which it was read.
    pub commit: Id,
    pub findings: Vec<LogFinding>,
    pub unchecked: Vec<String>,
    /// How many of its sections are about the commits of the report.
    #[serde(skip)]
    pub sections: usize,
    /// The line and the words of each entry in those that it calls breaking.
    #[serde(skip)]
    breaking: Vec<(u32, String)>,
}

/// The commits in which the rule for late entries has found some, or has not run.
pub(super) fn with_late_entries(records: &[Record]) -> FxHashSet<Id> {
    let may_have = |record: &&Record| record.skipped || record.findings.iter().any(|found| found.rule == late::RULE.id);
    records.iter().filter(may_have).map(|record| record.id).collect()
}

/// The commit at which to read the log, and any damage that keeps that from being HEAD. It is HEAD if that reaches the
/// release, since a section is often written or changed after its tag.
fn place_of_log(repo: &Repo, scope: &Scope) -> (Id, Option<String>) {
    let Some(head) = repo.head().filter(|_| scope.tag.is_some()) else { return (scope.tip, None) };
    let mut beyond_head = repo.walk_between(&[scope.tip], &[head]);
    match beyond_head.next() {
        None => (head, None),
        Some(_) => (scope.tip, beyond_head.damage().map(str::to_owned)),
    }
}

impl Changelog {
    /// The findings on the sections of the releases in a report.
    /// `cleared` says whether a commit of the report is known not to be among those [`with_late_entries`].
    pub(super) fn audit(auditor: &Auditor<'_>, scope: &Scope, cleared: impl Fn(Id) -> bool) -> Result<Option<Self>> {
        let (repo, tags) = (auditor.repo, Tags::of(auditor.repo)?);
        // The commits that may have a release's tag. If there is no release, one shows that something is unreleased.
        let (mut ids, mut unreleased) = (repo.id_set(), false);
        if scope.kind != ScopeKind::Release {
            for commit in repo.walk(&scope.revs)?.take(tags.releases().next().map_or(1, |_| usize::MAX)) {
                ids.insert(commit.id);
                unreleased = matches!(scope.kind, ScopeKind::Unreleased | ScopeKind::History);
            }
        }
        let covered: Vec<&Tag> = match scope.kind {
            ScopeKind::Release => scope.tag.iter().filter(|tag| tag.version.is_some()).collect(),
            _ => tags.releases().map(|(tag, _)| tag).filter(|tag| ids.contains(tag.commit)).collect(),
        };
        if covered.is_empty() && !unreleased {
            return Ok(None);
        }
        let cleared = |id| ids.contains(id) && cleared(id);
        let mut focus = Focus::among(&covered, unreleased);
        // The oldest release of interest bounds the work. That of a package would also choose the package's log.
        let base = scope.from().filter(|_| unreleased).map(|name| repo.tag(name)).transpose()?.flatten();
        let prefix = scope.prefix.as_deref().unwrap_or_default();
        let own = |tag: &&Tag| tag.version.as_ref().is_some_and(|version| version.prefix == prefix);
        focus.since = focus.only().or(base.as_ref().filter(own)).or(covered.first().copied().filter(own));
        focus.cleared = Some(&cleared);
        let (commit, damage) = place_of_log(repo, scope);
        let read = |commit| Self::read(auditor, commit, &focus, &covered, unreleased, damage.clone());
        let log = read(commit)?;
        // Some projects start their log afresh with each series.
        if commit != scope.tip && log.as_ref().is_none_or(|log| log.sections == 0) {
            return Ok(read(scope.tip)?.filter(|at_tag| at_tag.sections > 0).or(log));
        }
        Ok(log)
    }

    /// The log at `commit`, as far as it is about the `covered` releases and what is `unreleased`.
    fn read(
        auditor: &Auditor<'_>,
        commit: Id,
        focus: &Focus<'_>,
        covered: &[&Tag],
        unreleased: bool,
        damage: Option<String>,
    ) -> Result<Option<Self>> {
        let repo = auditor.repo;
        let Some(mut audit) = auditor.changelog(commit, focus)? else { return Ok(None) };
        let Some(file) = audit.files.pop() else { return Ok(None) };
        let versions = covered.iter().filter_map(|tag| tag.version.as_ref());
        let versions: BTreeSet<Version> = versions
            .filter(|version| file.prefixes.contains(&version.prefix))
            .filter_map(|version| Version::parse(&version.bare))
            .collect();
        audit.findings.retain(|found| {
            focus.only().is_some() || Version::parse(&found.version).is_some_and(|version| versions.contains(&version))
        });
        // With no release yet, it is no gap that the sections have no tags to be compared with.
        let mut unchecked = if covered.is_empty() { Vec::new() } else { audit.unchecked };
        let cut_short = audit.summary.incomplete.or(damage).inspect(|_| repo.record_missing());
        unchecked.extend(cut_short.map(|cause| format!("{} is checked only in part, since {cause}", file.path)));
        let log = Source::in_tree(&repo.reader(), repo.reader().commit(commit)?.tree, &file.path)?.map(|it| it.log);
        let is_covered = |section: &&Section| match Version::parse(section.name()) {
            // A final release takes in its pre-releases.
            Some(version) => covered.iter().filter_map(|tag| tag.version.as_ref()).any(|it| {
                it.cmp_bare(&version).is_eq()
                    || version.pre.is_some() && it.pre.is_none() && it.stem() == version.stem()
            }),
            None => unreleased,
        };
        let (mut sections, mut breaking) = (0, Vec::new());
        for (log, section) in log.iter().flat_map(|log| log.sections.iter().filter(is_covered).map(move |it| (log, it)))
        {
            sections += usize::from(!section.entries.is_empty());
            breaking.extend(log.breaking(section).map(|entry| (entry.at.line, quoted(log.words_at(entry.at)))));
        }
        Ok(Some(Self { file: file.path, commit, findings: audit.findings, unchecked, sections, breaking }))
    }

    /// Drops the findings that the commits of the report have themselves, and adds its breaking entries to `risks`.
    pub(super) fn besides(mut self, records: &[Record], risks: &mut Risks) -> Self {
        let told: FxHashSet<(Id, &str)> =
            records.iter().flat_map(|record| record.findings.iter().map(|found| (record.id, found.rule))).collect();
        self.findings.retain(|found| found.commit.is_none_or(|id| !told.contains(&(id, found.finding.rule))));
        risks.add_entries(&self.file, std::mem::take(&mut self.breaking));
        self
    }
}
