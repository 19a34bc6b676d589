//! A text, such as a pull request's, against what a branch changes in all.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashSet;

use super::Auditor;
use crate::files::paths::is_documentation;
use crate::git::{Branch, Reader};
use crate::model::{Audit, Basis, Commit, Finding, Id, Severity, limits};
use crate::rules::{self, Memo};
use crate::runs::{self, Supplied};

impl Auditor<'_> {
    /// Audits `message` as that of the commit which squashing the branch would make, with the runs of its commits.
    pub fn net_change(&self, branch: &Branch, message: String) -> Result<Audit> {
        let (reader, commits) = (self.repo.reader(), self.commits_of(branch)?);
        let squashed = self.squash(&reader, branch, &commits, message)?;
        let of_branch = &runs::of_branch(&reader, &self.config, &commits, &squashed);
        let mut audit =
            self.audit_with(&reader, &Memo::default(), squashed, Supplied { of_branch, ..Supplied::default() });
        // Line lengths and sign-offs are asked of commits, not of what describes them.
        audit.findings.retain(|finding| !finding.is_style());
        self.carry_waivers(&reader, commits.iter().map(|commit| &**commit), &mut audit.findings);
        Ok(audit)
    }

    /// Checks the saved plans against a branch's net change. Any of its messages may disclose a destroy, but only
    /// those from the last change of code on can be held to the plans' counts.
    pub fn plans_of_branch(&self, branch: &Branch) -> Result<Audit> {
        let (reader, commits) = (self.repo.reader(), self.commits_of(branch)?);
        let (mut text, mut outdated_from) = ("The messages of the range, newest first\n".to_owned(), None);
        for commit in commits.iter().filter(|commit| !commit.is_merge()) {
            text += &format!("\n{}\n", runs::as_audited(&commit.message, &[]).trim());
            if outdated_from.is_none() && !reader.changes(commit)?.iter().all(|it| is_documentation(&it.path)) {
                outdated_from = Some(text.len() as u32);
            }
        }
        ensure!(
            text.len() <= limits::MESSAGE,
            "the range's messages exceed the limit of {} MiB",
            limits::MESSAGE >> 20
        );
        let (squashed, supplied) =
            (self.squash(&reader, branch, &commits, text)?, Supplied { outdated_from, ..Supplied::default() });
        let mut audit = self.audit_with(&reader, &Memo::default(), squashed, supplied);
        audit.findings.retain(|finding| rules::OF_SAVED_PLANS.iter().any(|rule| rule.id == finding.rule));
        audit.claims.retain(|claim| claim.basis == Some(Basis::Run));
        self.carry_waivers(&reader, commits.iter().map(|commit| &**commit), &mut audit.findings);
        Ok(audit)
    }

    fn commits_of(&self, branch: &Branch) -> Result<Vec<Arc<Commit>>> {
        let mut walk = self.repo.walk_between(&[branch.tip], &[branch.target]);
        let commits = walk.by_ref().collect();
        walk.incomplete().map_or(Ok(commits), |cause| bail!("{cause}"))
    }

    fn squash(&self, reader: &Reader<'_>, branch: &Branch, commits: &[Arc<Commit>], message: String) -> Result<Commit> {
        let tip = reader.commit(branch.tip)?;
        // A skipped author must not excuse a branch by adding the last commit to it.
        let author = commits.iter().find(|commit| !self.config.skip.covers(commit)).unwrap_or(&tip).author.clone();
        Ok(Commit { id: Id::default(), parents: vec![branch.fork], author, message, ..(*tip).clone() })
    }

    /// Waives what the change does if it is waived on the commits that do it.
    fn carry_waivers<'c>(
        &self,
        reader: &Reader<'_>,
        commits: impl Iterator<Item = &'c Commit>,
        findings: &mut [Finding],
    ) {
        let is_open = |finding: &&mut Finding| finding.at.is_none() && finding.severity > Severity::Note;
        let open: Vec<_> = findings.iter_mut().filter(is_open).collect();
        if open.is_empty() {
            return;
        }
        let theirs = commits.flat_map(|commit| self.audit(reader, commit.clone()).findings);
        let waived: Vec<Finding> = theirs.filter(|finding| finding.waived.is_some()).collect();
        for finding in open {
            let mut alike = waived.iter().filter(|other| other.rule == finding.rule);
            let covered: FxHashSet<&String> = alike.clone().flat_map(|other| &other.paths).collect();
            if let Some(first) = alike.next().filter(|_| finding.paths.iter().all(|path| covered.contains(path))) {
                (finding.waived, finding.severity) = (first.waived.clone(), Severity::Note);
            }
        }
    }
}
