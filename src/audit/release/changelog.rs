//! What the audit of the change log says about the releases that a report covers.

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Kind, Release};
use crate::audit::Auditor;
use crate::audit::changelog::LogFinding;
use crate::audit::tags::Tags;
use crate::model::{Id, Tag, Version};

#[derive(Serialize)]
pub struct Changelog {
    pub file: String,
    /// The commit at which it was read.
    pub commit: Id,
    pub findings: Vec<LogFinding>,
    pub unchecked: Vec<String>,
}

impl Release {
    /// Adds the findings on the sections of the releases in the report, and on the unreleased one if it covers that.
    ///
    /// The log is read at HEAD if that reaches the release, since a section is often written or changed after its tag.
    pub fn add_changelog(&mut self, auditor: &Auditor<'_>, tags: &Tags, jobs: usize) -> Result<()> {
        let (repo, scope) = (auditor.repo, &self.scope);
        let ids: FxHashSet<Id> = self.commits.iter().map(|record| record.id()).collect();
        let covered: Vec<&Tag> = match scope.kind {
            Kind::Release => scope.tag.iter().filter(|tag| tag.version.is_some()).collect(),
            _ => tags.releases().map(|(tag, _)| tag).filter(|tag| ids.contains(&tag.commit)).collect(),
        };
        let unreleased = matches!(scope.kind, Kind::Unreleased | Kind::History) && !ids.is_empty();
        let only = match covered[..] {
            [] if !unreleased => return Ok(()),
            [tag] if !unreleased => Some(tag),
            _ => None,
        };
        // The oldest release of interest bounds the work. That of a package would also choose the package's log.
        let base = scope.from().and_then(|name| tags.named(name)).filter(|_| unreleased);
        let prefix = |tag: &Tag| tag.version.as_ref().map(|version| version.prefix.clone());
        let own = |tag: &&Tag| prefix(tag) == scope.prefix.clone().or(Some(String::new()));
        let since = only.or(base.filter(own)).or(covered.first().copied().filter(own));
        let reaches = |&head: &Id| scope.tag.is_some() && repo.walk_between(&[scope.tip], &[head]).next().is_none();
        let commit = repo.head().filter(reaches).unwrap_or(scope.tip);
        let Some(mut audit) = auditor.changelog_since(commit, tags, (since, only), jobs)? else { return Ok(()) };

        let Some(file) = audit.files.pop() else { return Ok(()) };
        let versions = covered.iter().filter_map(|tag| tag.version.as_ref());
        let versions: BTreeSet<Version> = versions
            .filter(|version| file.prefixes.contains(&version.prefix))
            .filter_map(|version| Version::parse(&version.bare))
            .collect();
        let told: FxHashSet<(Id, &str)> =
            self.commits.iter().flat_map(|record| record.findings.iter().map(|f| (record.id(), f.rule))).collect();
        audit.findings.retain(|found| {
            let ours = only.is_some()
                || Version::parse(&found.version).is_some_and(|version| versions.contains(&version))
                || unreleased && found.version == "Unreleased";
            ours && found.commit.is_none_or(|id| !told.contains(&(id, found.finding.rule)))
        });
        audit.findings.iter().for_each(|found| self.summary.add_finding(&found.finding));
        // With no release yet, it is no gap that the sections have no tags to be compared with.
        let unchecked = if covered.is_empty() { Vec::new() } else { audit.unchecked };
        self.changelog = Some(Changelog { file: file.path, commit, findings: audit.findings, unchecked });
        Ok(())
    }
}
