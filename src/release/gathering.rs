//! Turns the audits of a walk into records, newest first, and keeps of each only what a report needs.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::areas::Areas;
use super::authors::{Credit, agents_of};
use super::change::Changes;
use super::issues::Mentions;
use super::leftovers::Traffic;
use super::record::Detail;
use super::{Fault, Record};
use crate::config::Config;
use crate::git::{Mailmap, Repo};
use crate::ledger::{Event, Reading, Sequel, Statements};
use crate::model::review::Arrivals;
use crate::model::{Audit, Family, Id, IssueKind, Pool, Standing};

/// The commits with unverifiable claims, by the claims' family and the reason. A commit stands once for each claim.
pub type Doubts = BTreeMap<Family, BTreeMap<String, Vec<Id>>>;

pub(super) struct Gathering<'a> {
    repo: &'a Repo,
    config: &'a Config,
    sequel: Sequel<'a>,
    changes: Changes<'a>,
    /// The commits that a reverted merge brought, each with the revert.
    merged: FxHashMap<Id, Id>,
    credits: Pool<Credit>,
    areas: Pool<Vec<String>>,
    helps: Pool<str>,
    pub records: Vec<Record>,
    pub mentions: Mentions,
    pub doubts: Doubts,
    pub traffic: Traffic,
    pub unread_events: Vec<String>,
    pub statements: Statements,
}

impl<'a> Gathering<'a> {
    pub fn new(repo: &'a Repo, config: &'a Config, arrivals: Option<&'a Arrivals>) -> Self {
        let (merged, credits, areas, helps, records, mentions, doubts, traffic, unread_events) = Default::default();
        let (sequel, changes) = (Sequel::new(repo), Changes::new(repo, arrivals));
        Self {
            repo,
            config,
            sequel,
            changes,
            merged,
            credits,
            areas,
            helps,
            records,
            mentions,
            doubts,
            traffic,
            unread_events,
            statements: Statements::default(),
        }
    }

    /// Marks a commit that goes with a reverted merge.
    pub fn follow_reverts(&mut self, audit: &mut Audit) {
        if let Some(revert) = audit.reverted_by {
            self.merged.extend(self.repo.merged_by(&audit.commit).map(|id| (id, revert)));
        }
        audit.reverted_by = audit.reverted_by.or(self.merged.remove(&audit.commit.id));
    }

    /// Records the next commit, and gives its record and all its events.
    pub fn add(
        &mut self,
        audit: &Audit,
        mut reading: Reading,
        areas: &mut Areas<'_>,
        mailmap: &Mailmap,
    ) -> (&Record, Vec<Event>) {
        let (id, author) = (audit.commit.id, mailmap.name(&audit.commit.author));
        let unread = reading.unchecked.drain(..).filter(|what| !audit.unchecked.contains(what));
        self.unread_events.extend(unread.map(|what| format!("for the ledger at {}, {what}", id.short())));
        for claim in audit.claims.iter().filter(|claim| claim.standing() == Standing::Unverifiable) {
            self.doubts.entry(claim.family).or_default().entry(claim.evidence.clone()).or_default().push(id);
        }
        self.traffic.follow(audit);
        let events = self.sequel.pass(&audit.commit, reading);
        let (change, closed_by_request) = self.changes.pass(audit, &author, &events);
        self.mentions.add(audit, &events, closed_by_request, &self.config.issues.prefixes);
        let fault = |finding| Fault::of(finding, Some(&audit.commit.message), &mut self.helps);
        let record = Record {
            id,
            time: audit.commit.committer.time,
            subject: audit.commit.subject().into(),
            credit: self.credits.share(Credit { author, agents: agents_of(audit) }.into()),
            areas: self.areas.share(areas.of(&audit.footprint.changes).into()),
            is_merge: audit.commit.is_merge(),
            skipped: audit.skipped,
            is_breaking: audit.facts.subject.breaking,
            names_issue: change.pull_request.is_some()
                || audit.facts.issues.iter().any(|it| it.kind != IssueKind::Placeholder),
            cancels: false,
            standings: Standing::ALL.map(|standing| audit.claims.iter().any(|claim| claim.standing() == standing)),
            findings: audit.findings.iter().map(fault).collect(),
            // A copy has no spare room.
            change: (!change.is_blank()).then(|| Box::new(change.clone())),
            detail: Detail::of(audit, &events),
        };
        let changed_stack = record.areas.first().filter(|_| areas.are_stacks() && record.areas.len() == 1);
        self.statements.add(audit, &events, changed_stack.map(String::as_str));
        (self.records.push_mut(record), events)
    }

    /// Marks the reverts that cancel out. One that only quotes a subject is known by the commit that it reverts.
    pub fn cancel_reverts(&mut self) {
        let mut here = self.repo.id_set();
        self.records.iter().for_each(|record| _ = here.insert(record.id));
        let reverting: FxHashSet<Id> = self.records.iter().filter_map(|record| record.detail().reverted_by).collect();
        for record in &mut self.records {
            record.cancels = match &record.detail().reverts[..] {
                [] => reverting.contains(&record.id),
                reverted => reverted.iter().all(|&id| here.contains(id)),
            };
        }
    }
}
