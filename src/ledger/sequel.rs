//! What later commits make of a commit's events. The walk goes newest first, so those have been seen.

use rustc_hash::{FxHashMap, FxHashSet};

use super::tickets::Projects;
use super::{Event, Kind, Reading, Source};
use crate::git::Repo;
use crate::model::{Id, Stage, digest};
use crate::terraform::{Labels, environments, labels};

/// The fewest digits by which a message cites a commit.
const DIGITS: usize = 7;
/// How many of the next applies of a stack are asked whether they come after a commit in its own line of history.
const CANDIDATES: usize = 8;

pub struct Sequel<'r> {
    repo: &'r Repo,
    /// The commits that bring a stack level with its code, the nearest last.
    applies: FxHashMap<String, Vec<(Id, Reach)>>,
    /// The nearest commit that says it applies another, by that one's first digits.
    citations: FxHashMap<String, Id>,
    /// The nearest commit that declares an address, by the digest of it and its stack.
    declarations: FxHashMap<u64, Id>,
    /// Digests of the events seen, each with the newest copy of its commit.
    seen: FxHashSet<u64>,
    projects: Projects,
}

impl<'r> Sequel<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        let (applies, citations, declarations, seen, projects) = Default::default();
        Self { repo, applies, citations, declarations, seen, projects }
    }

    /// The events of the next commit, marked as settled or restored. Those that a later copy of the commit has too,
    /// as a cherry-pick leaves one, are left out.
    pub fn pass(
        &mut self,
        commit: Id,
        reading: Reading,
        reverted_by: Option<Id>,
        duplicate_of: Option<Id>,
    ) -> Vec<Event> {
        let Reading { mut events, keys, settles, .. } = reading;
        let is_ticket = |key: &String| self.projects.has(self.repo, commit, key);
        events.extend(keys.into_iter().filter(|event| event.issue.as_ref().is_some_and(is_ticket)));
        let newest_copy = duplicate_of.unwrap_or(commit);
        let mark = |event: &Event| {
            digest((newest_copy, event.kind, &event.stack, &event.address, &event.issue, &event.text, event.ran_at))
        };
        events.retain(|event| !self.seen.contains(&mark(event)));
        self.seen.extend(events.iter().map(mark));
        for event in &mut events {
            let block = digest((&event.stack, &event.address));
            match event.kind {
                Kind::Deferred => event.settled_by = reverted_by.or_else(|| self.settler(commit, event)),
                Kind::Removed => event.restored_by = self.declarations.get(&block).copied(),
                Kind::Declared => _ = self.declarations.insert(block, commit),
                _ => {}
            }
        }
        for (stack, event) in fully_applied(&events) {
            self.applies.entry(stack.to_owned()).or_default().push((commit, Reach::of(stack, event)));
        }
        let cited = settles.iter().filter_map(|hex| hex.get(..DIGITS));
        self.citations.extend(cited.map(|digits| (digits.to_ascii_lowercase(), commit)));
        events
    }

    /// An apply on a branch that lacks the deferred change does not make up for it.
    fn settler(&self, deferring: Id, deferred: &Event) -> Option<Id> {
        let holds_it = |later: &Id| self.repo.reaches(*later, deferring);
        let applies = deferred.stack.as_ref().and_then(|stack| self.applies.get(stack)).into_iter().flatten();
        let applies = applies.filter(|(_, reach)| reach.covers(deferred)).map(|(commit, _)| commit);
        let cited = self.citations.get(&deferring.to_string()[..DIGITS]).copied();
        cited.or_else(|| applies.rev().take(CANDIDATES).copied().find(holds_it))
    }
}

/// The environment that an apply reached.
struct Reach {
    is_recorded: bool,
    workspace: Option<String>,
    labels: Labels,
}

impl Reach {
    fn of(stack: &str, event: &Event) -> Self {
        let labels = &event.environment | &labels(stack);
        Self { is_recorded: event.ran_at.is_some(), workspace: event.workspace.clone(), labels }
    }

    fn covers(&self, deferred: &Event) -> bool {
        if self.is_recorded && deferred.ran_at.is_some() {
            return self.workspace == deferred.workspace && deferred.environment.is_subset(&self.labels);
        }
        let (wanted, reached) = (environments(&deferred.environment), environments(&self.labels));
        // Of "applied to staging, not yet to production", it is production that waits.
        let is_reached = if wanted.contains("prod") { reached.contains("prod") } else { !wanted.is_disjoint(&reached) };
        is_reached || wanted.is_empty() || reached.is_empty() && self.workspace.is_none()
    }
}

/// The events that leave a stack fully applied: an apply of the whole, or a plan with nothing to do.
/// Beside a targeted apply, only a recorded run shows that there was a whole one too.
fn fully_applied(events: &[Event]) -> Vec<(&str, &Event)> {
    let stacks = |test: &dyn Fn(&Event) -> bool| -> FxHashSet<&str> {
        events.iter().filter(|event| test(event)).filter_map(|event| event.stack.as_deref()).collect()
    };
    let (targeted, deferred) = (stacks(&|it| it.kind == Kind::Targeted), stacks(&|it| it.kind == Kind::Deferred));
    let is_whole = |event: &&Event| {
        let is_empty = event.tally.is_some_and(|it| [it.add, it.change, it.destroy] == [Some(0); 3]);
        let levels =
            event.kind == Kind::Apply || event.kind == Kind::Plan && is_empty && event.stage != Some(Stage::PreImport);
        let in_doubt = event.basis != Source::Run && event.stack.as_deref().is_some_and(|it| targeted.contains(it));
        let has_lapsed = event.ran_at.is_some() && event.basis != Source::Run;
        levels && !event.narrowed && !in_doubt && !has_lapsed
    };
    let whole = events.iter().filter(is_whole).filter_map(|event| Some((event.stack.as_deref()?, event)));
    whole.filter(|(stack, _)| !deferred.contains(stack)).collect()
}
