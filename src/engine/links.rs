//! Links each audit to the later commits of its range. The walk goes newest first, so those come first.

use super::fixes::Fixes;
use super::issue_key::issue_key;
use crate::git::{History, Remote, Repo, Walk};
use crate::model::{Audit, Cache, Id, Severity, digest};

/// How many of the latest findings, and of the latest closed issues, are sure to be remembered.
const REMEMBERED: usize = 25_000;

/// What the later commits of the range did.
pub(super) struct Links<'r> {
    /// Where the repository is published.
    home: Option<Remote>,
    history: History<'r>,
    fixes: Fixes<'r>,
    /// By the digest of what some findings share: the commit on which they are reported, and whether that one is open.
    reported: Cache<u64, (Id, bool)>,
    /// The nearest commit that closes an issue, by the digest of its key.
    closers: Cache<u64, Id>,
}

impl<'r> Links<'r> {
    pub fn new(repo: &'r Repo, walk: &Walk<'_>, home: Option<Remote>) -> Self {
        let (history, fixes) = (History::new(repo, &walk.tips), Fixes::new(repo.reader()));
        let (reported, closers) = (Cache::new(2 * REMEMBERED), Cache::new(2 * REMEMBERED));
        Self { home, history, fixes, reported, closers }
    }

    /// Marks the audit as reverted or a duplicate and its findings as fixed or repeated, and gives the issues that a later
    /// commit closes again, as [`InRange`](crate::rules::InRange) has them.
    pub fn link(&mut self, audit: &mut Audit) -> Vec<(usize, Id)> {
        let id = audit.commit.id;
        let later = self.history.visit(&audit.commit, reverted_commits(audit));
        (audit.reverted_by, audit.duplicate_of) = (later.reverted_by(), later.duplicate_of);
        let mut findings = std::mem::take(&mut audit.findings);
        for finding in findings.iter_mut().filter(|finding| finding.raised_as() > Severity::Note) {
            finding.fixed_by = self.fixes.find(audit, finding, &mut self.history);
            if finding.is_sensitive() && finding.fixed_by.is_some() {
                finding.evidence("the history still has it: rotate any secret that was pushed");
            }
            let is_open = finding.fixed_by.is_none() && finding.waived.is_none();
            let same = digest((&audit.commit.message, finding.rule, &finding.message, &finding.paths));
            finding.duplicate_of = self.reported_on(same, id, is_open);
            if let (Some(cause), None) = (&finding.cause, &finding.waived) {
                finding.same_cause_as =
                    self.reported_on(digest((finding.rule, finding.severity as u8, cause)), id, is_open);
            }
        }
        audit.findings = findings;
        self.fixes.record(audit);
        self.closed_again(audit)
    }

    /// The later commit on which a finding like this one is reported. An open finding never hides behind a settled one.
    fn reported_on(&self, shared: u64, commit: Id, is_open: bool) -> Option<Id> {
        let first = self.reported.get(&shared).filter(|&(_, was_open)| was_open || !is_open);
        if first.is_none() {
            self.reported.put(shared, (commit, is_open), 1);
        }
        first.map(|(first, _)| first).filter(|&first| first != commit)
    }

    fn closed_again(&mut self, audit: &Audit) -> Vec<(usize, Id)> {
        let counts = audit.reverted_by.is_none() && audit.duplicate_of.is_none() && !audit.commit.is_merge();
        let closed = audit.facts.issues.iter().enumerate().filter(|(_, issue)| counts && issue.closes());
        let again = closed.filter_map(|(place, issue)| {
            let key = digest(issue_key(issue, self.home.as_ref()));
            let later = self.closers.get(&key).filter(|&id| id != audit.commit.id);
            self.closers.put(key, audit.commit.id, 1);
            Some((place, later?))
        });
        again.collect()
    }
}

/// What [`History::visit`] takes. The rules have compared the diffs, so a revert that undoes nothing does not count.
fn reverted_commits(Audit { facts, footprint, .. }: &Audit) -> Option<&[Id]> {
    let is_revert = !footprint.reverts.is_empty() || facts.subject.revert && !footprint.reverts_nothing;
    (is_revert && !facts.partial_revert).then_some(&footprint.reverts)
}
