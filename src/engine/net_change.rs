//! A text, such as a pull request's, against what a branch changes in all.

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;

use super::Auditor;
use crate::git::{Branch, Reader};
use crate::model::{Audit, Commit, Finding, Id, Severity};

impl Auditor<'_> {
    /// Audits `message` as that of the commit which squashing the branch would make.
    pub fn net_change(&self, branch: &Branch, message: String) -> Result<Audit> {
        let (reader, mut walk) = (self.repo.reader(), self.repo.walk_between(&[branch.tip], &[branch.target]));
        let commits: Vec<_> = walk.by_ref().collect();
        if let Some(cause) = walk.incomplete() {
            bail!("{cause}");
        }
        let tip = reader.commit(branch.tip)?;
        // A skipped author must not excuse a branch by adding the last commit to it.
        let author = commits.iter().find(|commit| !self.config.skip.covers(commit)).unwrap_or(&tip).author.clone();
        let squashed = Commit { id: Id::default(), parents: vec![branch.fork], author, message, ..(*tip).clone() };
        let mut audit = self.audit(&reader, squashed);
        // Line lengths and sign-offs are asked of commits, not of what describes them.
        audit.findings.retain(|finding| !finding.is_of_style());
        self.carry_waivers(&reader, commits.iter().map(|commit| &**commit), &mut audit.findings);
        Ok(audit)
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
