//! Turns the audits of a walk into records, newest first, and keeps of each only what a report needs.

use rustc_hash::FxHashSet;

use super::authors::{Credit, agents_of};
use super::issues::Mentions;
use super::leftovers::Traffic;
use super::merges::Merges;
use super::record::Detail;
use super::stacks::StackFolders;
use super::trail::closed_by;
use super::{Record, Trail};
use crate::config::Config;
use crate::git::{Landings, Mailmap, Repo};
use crate::ledger::{Event, Reading, Sequel, Statements};
use crate::model::review::Arrivals;
use crate::model::{Audit, Id, Pool};

pub(super) struct Gathering<'a> {
    repo: &'a Repo,
    config: &'a Config,
    landings: &'a Landings,
    arrivals: Option<&'a Arrivals>,
    sequel: Sequel<'a>,
    merges: Merges<'a>,
    credits: Pool<Credit>,
    stacks: Pool<Vec<String>>,
    pub gathered: Gathered,
}

#[derive(Default)]
pub(super) struct Gathered {
    pub records: Vec<Record>,
    pub mentions: Mentions,
    pub traffic: Traffic,
    pub statements: Statements,
    pub unread_events: Vec<String>,
}

impl<'a> Gathering<'a> {
    pub fn new(repo: &'a Repo, config: &'a Config, landings: &'a Landings, arrivals: Option<&'a Arrivals>) -> Self {
        let (credits, stacks, gathered) = Default::default();
        let (sequel, merges) = (Sequel::new(repo), Merges::new(repo.reader(), landings, &config.issues.prefixes));
        Self { repo, config, landings, arrivals, sequel, merges, credits, stacks, gathered }
    }

    /// Records the next commit, and gives its record and all its events.
    pub fn add(
        &mut self,
        audit: &Audit,
        mut reading: Reading,
        folders: &mut StackFolders<'_>,
        mailmap: &Mailmap,
    ) -> (&Record, Vec<Event>) {
        let (commit, gathered) = (&audit.commit, &mut self.gathered);
        let unread = reading.unchecked.drain(..).filter(|what| !audit.unchecked.contains(what));
        gathered.unread_events.extend(unread.map(|what| format!("for the ledger at {}, {what}", commit.id.short())));
        let (author, events) =
            (mailmap.name(&commit.author), self.sequel.pass(commit.id, reading, audit.reverted_by, audit.duplicate_of));
        let (merge, arrival) = (self.merges.of(commit), self.arrivals.and_then(|arrivals| arrivals.get(&commit.id)));
        let trail = Trail::of(audit, &author, &events, merge.as_deref(), arrival);
        let stacks = folders.of(&audit.footprint.changes);
        gathered.traffic.follow(audit);
        gathered.mentions.add(audit, &events, closed_by(arrival), &self.config.issues.prefixes);
        gathered.statements.add(audit, &events, stacks.first().filter(|_| stacks.len() == 1).map(String::as_str));
        let record = Record {
            id: commit.id,
            time: commit.committer.time,
            landed: self.landings.time(commit),
            subject: commit.subject().into(),
            credit: self.credits.share(Credit { author, agents: agents_of(audit) }.into()),
            stacks: self.stacks.share(stacks.into()),
            is_merge: commit.is_merge(),
            skipped: audit.skipped,
            lacks_ticket: trail.issues.is_empty() && merge.as_ref().is_none_or(|merge| !merge.names_ticket),
            cancels: false,
            findings: audit.findings.as_slice().into(),
            merge,
            // Cloning drops unused capacity.
            trail: (trail != *Trail::BLANK).then(|| Box::new(trail.clone())),
            detail: Detail::of(audit, &events),
        };
        (gathered.records.push_mut(record), events)
    }

    /// Marks the reverts that cancel out. One that only quotes a subject is known by the commit that it reverts.
    pub fn finish(mut self) -> Gathered {
        let (mut here, records) = (self.repo.id_set(), &mut self.gathered.records);
        records.iter().for_each(|record| _ = here.insert(record.id));
        let reverting: FxHashSet<Id> = records.iter().filter_map(|record| record.detail().reverted_by).collect();
        for record in records {
            record.cancels = match &record.detail().reverts[..] {
                [] => reverting.contains(&record.id),
                reverted => reverted.iter().all(|&id| here.contains(id)),
            };
        }
        self.gathered
    }
}
