//! What the runs say to an address that is said to be imported.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::wording::some_of;
use crate::model::{Address, Import, Stage};
use crate::rules::Case;
use crate::runs::{Action, Kind, Witness};
use crate::terraform::is_instance;

/// A run, what it does, and the address that it does it to.
type RunAction<'w> = (&'w Witness, Action, &'w str);

pub struct ByRuns<'w> {
    /// By the resource's type and name, oldest first.
    actions: FxHashMap<(&'w str, &'w str), Vec<RunAction<'w>>>,
    /// What the runs import and the message does not list, if their lists are complete.
    unlisted: Vec<&'w str>,
}

impl<'w> ByRuns<'w> {
    pub fn new(case: &'w Case<'_>) -> Self {
        let key = |address: &'w str| Address::parse(address).map(|(address, _)| (address.kind, address.name));
        let listed: FxHashSet<_> = case.facts.imports.iter().filter_map(|import| key(&import.address)).collect();
        let (mut actions, mut unlisted) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        let witnesses = || case.runs().witnesses.iter().filter(|it| it.concerned);
        // A plan from before the import would create the resource, and that is no fault.
        let is_early = |it: &Witness| {
            let is_told = |tally| {
                case.plans().iter().any(|plan| plan.stage == Stage::PreImport && plan.tally.agrees_with(&tally))
            };
            let is_followed = || case.runs().after(it).any(|run| run.kind != Kind::Tests);
            it.run.kind == Kind::Plan && (it.run.failed || it.run.tally.is_some_and(is_told) || is_followed())
        };
        for witness in witnesses().filter(|it| !is_early(it)) {
            for (action, address) in &witness.run.resources {
                let Some(key) = key(address) else { continue };
                actions.entry(key).or_default().push((witness, *action, address.as_str()));
                if *action == Action::Import && !witness.run.failed && !listed.contains(&key) {
                    unlisted.push(address.as_str());
                }
            }
        }
        if !unlisted.is_empty() && (witnesses().any(|it| it.run.more > 0) || !case.has_run_in_each_stack()) {
            unlisted.clear();
        }
        Self { actions, unlisted }
    }

    /// The proof for it or against it; `None` if the runs do not tell.
    pub fn judge(&self, import: &Import, address: &Address<'_>) -> Option<Result<String, String>> {
        let alike = self.actions.get(&(address.kind, address.name)).map_or(&[][..], Vec::as_slice);
        let own = || alike.iter().filter(|(.., real)| is_instance(real, &import.address));
        let has_failed = |witness: &Witness| witness.run.kind == Kind::Import && witness.run.failed;
        if let Some((witness, ..)) =
            own().find(|(witness, action, _)| *action == Action::Import && !has_failed(witness))
        {
            // A plan only means to import it.
            return (witness.run.kind != Kind::Plan).then(|| Ok(format!("shown by {witness}")));
        }
        match own().next() {
            Some((witness, ..)) if has_failed(witness) => Some(Err(format!("{witness} failed"))),
            Some((witness, ..)) if own().all(|(_, action, _)| *action == Action::Create) => {
                Some(Err(format!("{witness} creates it")))
            }
            None if alike.is_empty() && !self.unlisted.is_empty() => {
                Some(Err(format!("the runs import {}", some_of(&self.unlisted, 3))))
            }
            _ => None,
        }
    }
}
