//! The events that a commit's recorded runs show.

use std::collections::BTreeMap;

use super::{Event, Kind, Source};
use crate::model::Commit;
use crate::runs::{self, Action, Recorded};
use crate::terraform::{Tree, spelled};

/// Only a record that was made for the commit's content is evidence.
pub(super) fn events(commit: &Commit, tree: &Tree<'_>) -> Vec<Event> {
    let mut runs = runs::recorded(commit, tree);
    runs.retain(|recorded| recorded.fits);
    let mut events: Vec<Event> = runs.iter().flat_map(of_run).collect();
    // Of the applies of a stack, the last one says whether it is left half done.
    let applies = runs.iter().filter(|it| it.run.kind.applies() && (it.run.failed || !it.run.narrowed));
    let last: BTreeMap<&str, &Recorded> = applies.map(|recorded| (spelled(&recorded.run.folder), recorded)).collect();
    events.extend(
        last.into_iter().filter(|(_, it)| it.run.failed).map(|(_, it)| event_of(it, Kind::Deferred, &it.run.outcome())),
    );
    events
}

fn event_of(Recorded { run, at, .. }: &Recorded, kind: Kind, text: &str) -> Event {
    Event {
        workspace: run.target.workspace.clone(),
        actor: run.actor.clone(),
        job: run.job.clone(),
        ran_at: Some(run.time),
        words: vec![*at],
        ..Event::new(kind, Source::Run, Some(spelled(&run.folder).to_owned()), text)
    }
}

fn of_run(recorded: &Recorded) -> Vec<Event> {
    let run = &recorded.run;
    let event = |kind, text: &str| event_of(recorded, kind, text);
    let whole = |kind| Event { tally: run.tally, narrowed: run.narrowed, ..event(kind, &run.outcome()) };
    let each = |kind, action, text| {
        let addresses = run.addresses(move |done| done == action);
        addresses.map(move |address| Event { address: Some(address.to_owned()), ..event(kind, text) })
    };
    let mut events = Vec::new();
    match run.kind {
        // An apply that fails leaves its stack unsettled, but what it has destroyed by then is gone.
        runs::Kind::Apply | runs::Kind::Destroy => {
            events.extend(each(Kind::Destroy, Action::Delete, "destroyed"));
            events.extend(each(Kind::Destroy, Action::Replace, "destroyed and made anew"));
            let unlisted = run.destroyed().saturating_sub(events.len() as u64);
            events.extend((unlisted > 0).then(|| event(Kind::Destroy, &format!("{unlisted} destroyed and not named"))));
            events.extend(run.narrowed.then(|| event(Kind::Targeted, &run.outcome())));
            if !run.failed {
                events.extend(each(Kind::Import, Action::Import, "imported").chain([whole(Kind::Apply)]));
            }
        }
        _ if run.failed => {}
        runs::Kind::Plan => events.push(whole(Kind::Plan)),
        runs::Kind::Import => events.extend(each(Kind::Import, Action::Import, "imported")),
        runs::Kind::Forget => events.extend(each(Kind::OutOfBand, Action::Forget, "taken out of the state")),
        runs::Kind::Move => events.extend(each(Kind::OutOfBand, Action::Move, "moved here in the state")),
        runs::Kind::Tests => {}
    }
    events
}
