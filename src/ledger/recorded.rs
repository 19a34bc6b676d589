//! The events that a commit's recorded runs show.

use super::{Event, Kind, Source};
use crate::model::Commit;
use crate::runs::{self, Action, Recorded, Standing};
use crate::terraform::{Tree, spelled};

/// What a run did is kept even where the record no longer fits the commit, but then counts only as words do.
pub(super) fn events(commit: &Commit, tree: &Tree<'_>, squashed: &str) -> Vec<Event> {
    let mut runs = runs::recorded(commit, tree, squashed);
    runs.retain(|recorded| recorded.standing != Standing::Void);
    let (foreign, own): (Vec<&Recorded>, Vec<_>) = runs.iter().partition(|it| it.standing == Standing::Foreign);
    let mut events: Vec<Event> = own.iter().copied().flat_map(of_run).collect();
    // git can copy notes in a rebase.
    events.extend(foreign.into_iter().flat_map(of_run).filter(|event| event.kind == Kind::Destroy));
    // The last apply on each state says whether it is left half done.
    let applies: Vec<_> =
        own.iter().filter(|it| it.run.kind.applies() && (it.run.failed || !it.run.narrowed)).collect();
    for (place, apply) in applies.iter().enumerate().filter(|(_, it)| it.run.failed) {
        if !applies[place + 1..].iter().any(|later| later.run.has_subject_of(&apply.run)) {
            events.push(event_of(apply, Kind::Deferred, &apply.run.outcome()));
        }
    }
    events
}

fn event_of(recorded: &Recorded, kind: Kind, text: &str) -> Event {
    let (run, basis) = (&recorded.run, if recorded.fits() { Source::Run } else { Source::Message });
    Event {
        workspace: run.target.workspace.clone(),
        environment: run.target.labels(),
        actor: run.actor.clone(),
        job: run.job.clone(),
        ran_at: Some(run.time),
        words: Vec::from_iter(recorded.at),
        ..Event::new(kind, basis, Some(spelled(&run.folder).to_owned()), text)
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
            let is_idle = run.resources.is_empty() && run.tally.is_some_and(|tally| tally.agrees_with(&runs::NOTHING));
            let unlisted = run.destroyed().saturating_sub(events.len() as u64);
            events.extend((unlisted > 0).then(|| event(Kind::Destroy, &format!("{unlisted} destroyed and not named"))));
            events.extend((run.narrowed && !is_idle).then(|| event(Kind::Targeted, &run.outcome())));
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
