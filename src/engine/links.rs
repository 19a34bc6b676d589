//! Links each audit to the later commits of its range. The walk goes newest first, so those come first.

use rustc_hash::FxHashMap;

use super::descent::Descent;
use super::duplicates::Duplicates;
use super::fixes::Fixes;
use super::issue_key::issue_key;
use crate::git::{Remote, Repo, Walk};
use crate::model::revert::Awaiting;
use crate::model::{Audit, Cache, Id, Severity, digest};

/// How many of the latest findings, and of the latest closed issues, are sure to be remembered.
const REMEMBERED: usize = 25_000;

/// What the later commits of the range did.
pub(super) struct Links<'r> {
    /// Where the repository is published.
    home: Option<Remote>,
    descent: Descent<'r>,
    fixes: Fixes<'r>,
    /// The commits that revert a commit, the nearest last.
    reverts: FxHashMap<Id, Vec<Id>>,
    /// The reverts that name their commit by its subject alone.
    awaiting: Awaiting,
    duplicates: Duplicates,
    /// By the digest of what some findings share: the commit on which they are reported, and whether that one is open.
    reported: Cache<u64, (Id, bool)>,
    /// The nearest commit that closes an issue, by the digest of its key.
    closers: Cache<u64, Id>,
}

impl<'r> Links<'r> {
    pub fn new(repo: &'r Repo, walk: &Walk<'_>, home: Option<Remote>) -> Self {
        let (descent, fixes) = (Descent::new(repo.walk_between(&walk.tips, &[])), Fixes::new(repo.reader()));
        let (reverts, awaiting, duplicates) = Default::default();
        let (reported, closers) = (Cache::new(2 * REMEMBERED), Cache::new(2 * REMEMBERED));
        Self { home, descent, fixes, reverts, awaiting, duplicates, reported, closers }
    }

    /// Marks the audit as reverted or a duplicate and its findings as fixed or repeated, and gives the issues that a later
    /// commit closes again, as [`InRange`](crate::rules::InRange) has them.
    pub fn link(&mut self, audit: &mut Audit) -> Vec<(usize, Id)> {
        let id = audit.commit.id;
        audit.duplicate_of = self.duplicates.pass(&audit.commit);
        let mut descends = |revert: Id| self.descent.descends(revert, id);
        let by_hash = self.reverts.remove(&id).into_iter().flatten().rfind(|&revert| descends(revert));
        audit.reverted_by = by_hash.or(self.awaiting.take_if(audit.commit.subject(), descends));
        let mut findings = std::mem::take(&mut audit.findings);
        for finding in findings.iter_mut().filter(|finding| finding.raised_as() > Severity::Note) {
            finding.fixed_by = self.fixes.find(audit, finding, &mut self.descent);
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
        self.record_reverts(audit);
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

    fn record_reverts(&mut self, audit: &Audit) {
        let (id, footprint) = (audit.commit.id, &audit.footprint);
        if audit.reverted_by.is_some() {
            return;
        }
        footprint.reverts.iter().for_each(|&reverted| self.reverts.entry(reverted).or_default().push(id));
        if audit.facts.subject.revert
            && footprint.reverts.is_empty()
            && !footprint.reverts_nothing
            && !audit.facts.partial_revert
        {
            self.awaiting.add(id, audit.commit.subject());
        }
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
