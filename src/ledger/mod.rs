//! The ledger: one stream of events for each commit, from its diff, its recorded runs and its words.
//! `log`, the release report and sync's comments all read it.

mod blocks;
mod edits;
mod event;
mod places;
mod query;
mod recorded;
pub mod report;
mod resource;
mod sequel;
mod statements;
mod tickets;
mod words;

pub use event::{Event, Kind, Source};
pub use places::ROOT;
pub use query::{Entry, Log, Query};
pub(super) use sequel::Sequel;
pub use statements::Statements;

use crate::config::Config;
use crate::git::{Reader, Snapshot};
use crate::model::{Commit, Facts};
use crate::terraform::{Skimmed, Stacks, Tree, environments, labels};

/// The events of one commit, before any later commit is known.
pub fn of(reader: &Reader<'_>, config: &Config, commit: &Commit, facts: &Facts) -> Vec<Event> {
    Reading::of(reader, &Skimmed::default(), config, commit, facts, "").events
}

/// What one commit shows by itself.
pub(super) struct Reading {
    events: Vec<Event>,
    /// The Jira keys in its subject, which are events only if their project is in use.
    keys: Vec<Event>,
    /// The hashes of the commits that it says it applies.
    settles: Vec<String>,
    /// What a missing object or a size limit kept from being read.
    pub unchecked: Vec<String>,
}

impl Reading {
    /// `squashed` holds the trailers of the commits that a forge squashed into this one.
    pub fn of(
        reader: &Reader<'_>,
        files: &Skimmed,
        config: &Config,
        commit: &Commit,
        facts: &Facts,
        squashed: &str,
    ) -> Self {
        let evidence = Snapshot::new(reader, commit);
        let stacks = Stacks::new(Tree::new(&evidence, config, &files.0), commit, facts);
        // The commits that a merge brings tell of their own changes.
        let mut events = if commit.is_merge() { Vec::new() } else { blocks::events(&stacks.tree) };
        let mut accounts = words::events(commit, facts, &places::Places::new(&stacks, commit, &events));
        for event in accounts.iter_mut().filter(|event| event.issue.is_none()) {
            let around = event.words.iter().flat_map(|at| stacks.labels_around(*at));
            event.environment = environments(&around.chain(labels(&event.text)).collect());
        }
        accounts.extend(recorded::events(commit, &stacks.tree, squashed));
        events.extend(event::told_once(accounts));
        let keys = tickets::events(commit, facts, config, &mut events);
        let has = |kind| events.iter().any(|event| event.kind == kind);
        let applies = has(Kind::Apply) && !has(Kind::Deferred);
        let settled = facts.commits.iter().filter(|_| applies);
        let settles = settled.map(|cited| cited.hex.clone()).collect();
        drop(stacks);
        Self { events, keys, settles, unchecked: evidence.into_unchecked() }
    }
}
