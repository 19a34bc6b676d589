//! Links each audit to the later commits of its range. The walk goes newest first, so those come first.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::revert::Awaiting;
use crate::model::{Audit, Change, Finding, Id, IssueAction, Severity};

/// What the later commits of the range did.
#[derive(Default)]
pub(super) struct Links {
    /// Every commit so far that a map below refers to.
    commits: Vec<Id>,
    /// Who reverts a commit.
    reverts: FxHashMap<Id, Id>,
    /// The reverts that name their commit by its subject alone.
    awaiting: Awaiting,
    /// The nearest commit that cites a commit, with digests of the paths that it changes.
    citations: FxHashMap<Id, (Id, Vec<u64>)>,
    /// The nearest commit that changes a path, and the digest of what it leaves there.
    paths: FxHashMap<u64, (u32, u64)>,
    /// The nearest commit that deletes a path.
    deletions: FxHashMap<u64, u32>,
    /// A digest of the author, date and message of a commit.
    messages: FxHashMap<u64, u32>,
    /// That digest with a finding's rule and text.
    findings: FxHashMap<u64, Id>,
    /// The nearest commit that closes an issue.
    closers: FxHashMap<String, Id>,
}

fn digest(value: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl Links {
    /// Marks the audit as reverted or a twin and its findings as mended, and gives the findings that only a range shows.
    pub fn link(&mut self, audit: &mut Audit) -> Vec<Finding> {
        let (commit, number) = (&audit.commit, self.commits.len() as u32);
        self.commits.push(commit.id);
        let identity = digest((&commit.author.email, commit.author.time.timestamp(), &commit.message));
        let twin = self.commits[*self.messages.entry(identity).or_insert(number) as usize];
        audit.twin_of = (twin != commit.id).then_some(twin);
        audit.reverted_by = self.reverts.remove(&commit.id).or(self.awaiting.take(commit.subject()));
        let citation = self.citations.remove(&commit.id);
        for finding in
            audit.findings.iter_mut().filter(|finding| finding.severity > Severity::Note || finding.waived.is_some())
        {
            finding.mended_by =
                audit.reverted_by.or_else(|| self.mend(finding, &audit.footprint.changes, citation.as_ref()));
            let first = *self
                .findings
                .entry(digest((&commit.message, finding.rule, &finding.message, &finding.paths)))
                .or_insert(commit.id);
            finding.twin_of = (first != commit.id).then_some(first);
        }
        self.record(audit, number);
        self.closed_twice(audit)
    }

    /// The commit that undoes most of a finding's unwanted paths, or that cites it and changes one of its paths.
    fn mend(&self, finding: &Finding, changes: &[Change], citation: Option<&(Id, Vec<u64>)>) -> Option<Id> {
        let undoer = |path: &String| {
            let next = self.paths.get(&digest(path));
            if finding.rule == "undisclosed/conflict-markers" {
                return next.map(|next| next.0);
            }
            let change = &changes[changes.binary_search_by(|change| change.path.cmp(path)).ok()?];
            match (change.old, change.new) {
                _ if !finding.unstage => None,
                (None, _) => self.deletions.get(&digest(path)).copied(),
                (old, Some(_)) => next.filter(|next| next.1 == digest(old.map(|entry| entry.id))).map(|next| next.0),
                (_, None) => next.map(|next| next.0),
            }
        };
        let mut undoers: Vec<u32> = finding.paths.iter().filter_map(undoer).collect();
        undoers.sort_unstable();
        let nearly_all = !undoers.is_empty() && undoers.len() * 10 >= finding.paths.len() * 9;
        let undone = nearly_all.then(|| self.commits[undoers[undoers.len() / 10] as usize]);
        let touches = |paths: &[u64]| finding.paths.iter().any(|path| paths.binary_search(&digest(path)).is_ok());
        undone.or(citation.filter(|(_, paths)| touches(paths)).map(|(id, _)| *id))
    }

    fn record(&mut self, audit: &Audit, number: u32) {
        let (id, footprint) = (audit.commit.id, &audit.footprint);
        if audit.reverted_by.is_none() {
            self.reverts.extend(footprint.reverts.iter().map(|&reverted| (reverted, id)));
            let refuted = || audit.findings.iter().any(|finding| finding.rule == "commits/revert");
            let partial = || audit.commit.message.to_lowercase().contains("partial");
            if audit.facts.subject.revert && footprint.reverts.is_empty() && !refuted() && !partial() {
                self.awaiting.add(id, audit.commit.subject());
            }
        }
        if footprint.cites.len() * footprint.changes.len() < 100_000 {
            for &cited in &footprint.cites {
                let mut paths: Vec<u64> = footprint.changes.iter().map(|change| digest(&change.path)).collect();
                paths.sort_unstable();
                self.citations.insert(cited, (id, paths));
            }
        }
        // An accident that happens to delete a stray file does not mend it.
        let accident = audit.findings.iter().any(|finding| finding.rule == "undisclosed/mass-deletion");
        for change in footprint.changes.iter().filter(|change| !accident || change.new.is_some()) {
            let path = digest(&change.path);
            self.paths.insert(path, (number, digest(change.new.map(|entry| entry.id))));
            if change.new.is_none() {
                self.deletions.insert(path, number);
            }
        }
    }

    fn closed_twice(&mut self, audit: &Audit) -> Vec<Finding> {
        let counts = audit.reverted_by.is_none() && audit.twin_of.is_none() && !audit.commit.is_merge();
        let closed =
            audit.facts.issues.iter().filter(|issue| counts && issue.action == IssueAction::Closes && !issue.partial);
        let again = closed.filter_map(|issue| {
            let later = self.closers.insert(issue.key(), audit.commit.id).filter(|&id| id != audit.commit.id)?;
            let message = format!("{} is closed here and again by {}", issue.id, later.short());
            let mut finding = Finding::new("issues/closed-twice", Severity::Note, message);
            finding.at(issue.at).help("write `Updates:` for work that does not finish an issue");
            Some(finding)
        });
        again.collect()
    }
}
