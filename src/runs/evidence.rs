//! The runs that speak for one commit: those in its trailers that fit its content, and saved plans.

use std::fmt;

use super::attach::Stale;
use super::run::{Action, Kind, Run};
use super::saved::SavedPlan;
use super::trailer::Trailer;
use crate::model::{Address, At, Commit, Side};
use crate::terraform::{Lookup, Stacks, Tree, label};

/// The most trailers of one message that are checked. Each can need a stack to be parsed.
const MOST_TRAILERS: usize = 500;

/// How far back the original of a copied trailer is sought.
const COPY_SEARCH_DEPTH: usize = 1000;

/// What is known of one commit's runs besides its trailers.
#[derive(Clone, Copy, Default)]
pub struct Supplied<'a> {
    pub saved: &'a [SavedPlan],
    /// Only the hook, which sees the local records, knows these.
    pub stale: &'a [Stale],
}

/// The run in a trailer.
#[derive(Clone, Debug)]
pub struct Recorded {
    pub run: Run,
    pub at: At,
    /// Whether it was made for this commit's content. If not, it is evidence of nothing.
    pub fits: bool,
}

/// The runs in a commit's trailers, oldest first. Lines that cannot be read are left out.
pub fn recorded(commit: &Commit, tree: &Tree<'_>) -> Vec<Recorded> {
    let mut trailers: Vec<(At, Trailer)> =
        Trailer::all_in(&commit.message).filter_map(|(at, trailer)| Some((at, trailer?))).collect();
    if trailers.len() > MOST_TRAILERS {
        tree.evidence.left_unchecked(format!("recorded runs: there are more than the limit of {MOST_TRAILERS}"));
        trailers.truncate(MOST_TRAILERS);
    }
    trailers.sort_by_key(|(_, trailer)| trailer.run.time);
    let (mut earlier, mut found) = (None, Vec::new());
    for (at, trailer) in trailers {
        let sealed = content_of(&trailer.run, commit, tree).is_some_and(|content| trailer.fits(&content));
        // Where the commit leaves the content as it was, the seal of an earlier commit's trailer holds too.
        let mut is_copy =
            || earlier.get_or_insert_with(|| earlier_trailers(commit, tree)).contains(&trailer.to_string());
        let fits = sealed && (touches(tree, &trailer.run) || !is_copy());
        found.push(Recorded { run: trailer.run, at, fits });
    }
    found
}

/// The addresses that a commit's trailers say have left the state. It excuses and never confirms, so no seal is checked.
pub fn left_state(commit: &Commit) -> Vec<String> {
    let runs = Trailer::all_in(&commit.message).filter_map(|(_, trailer)| Some(trailer?.run));
    let resources = runs.filter(|run| run.kind != Kind::Plan).flat_map(|run| run.resources);
    resources
        .filter(|(action, _)| matches!(action, Action::Delete | Action::Forget))
        .map(|(_, address)| address)
        .collect()
}

fn earlier_trailers(commit: &Commit, tree: &Tree<'_>) -> rustc_hash::FxHashSet<String> {
    let parent = |commit: &Commit| tree.evidence.commit(*commit.parents.first()?);
    let mut lines = rustc_hash::FxHashSet::default();
    for ancestor in std::iter::successors(parent(commit), |commit| parent(commit)).take(COPY_SEARCH_DEPTH) {
        lines.extend(
            Trailer::all_in(&ancestor.message).map(|(at, _)| ancestor.message[at.range()].trim_end().to_owned()),
        );
    }
    lines
}

/// What a run is sealed to in a commit.
pub(super) fn content_of(run: &Run, commit: &Commit, tree: &Tree<'_>) -> Option<String> {
    if run.kind == Kind::Tests { Some(commit.tree.to_string()) } else { tree.digest(&run.folder) }
}

/// Whether the commit changes anything that the run depends on.
pub(super) fn touches(tree: &Tree<'_>, run: &Run) -> bool {
    match run.kind {
        Kind::Tests => tree.evidence.changes().is_some_and(|changes| !changes.is_empty()),
        _ => tree.changes_inputs(&run.folder),
    }
}

/// A run that is evidence about the commit.
pub struct Witness {
    pub run: Run,
    /// The file of a saved plan; `None` for a recorded run.
    pub file: Option<String>,
    /// Whether `run.folder` is known. A saved plan need not say which stack it is of.
    pub placed: bool,
    /// False for the saved plan of a stack that the commit neither touches nor names. It can confirm, never accuse.
    pub concerned: bool,
}

/// `the recorded plan of stacks/db`, `the saved plan plan.txt`.
impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Run { kind, folder, .. } = &self.run;
        match &self.file {
            None => f.write_str(&self.run.name()),
            Some(file) if self.placed => write!(f, "the saved {kind} of {} in {file}", label(folder)),
            Some(file) => write!(f, "the saved {kind} in {file}"),
        }
    }
}

/// All that rules know of one commit's runs.
pub struct Runs {
    /// Oldest first; saved plans come last.
    pub witnesses: Vec<Witness>,
    /// The trailers that are damaged, edited, copied, or of other content.
    pub void: Vec<At>,
    pub stale: Vec<Stale>,
}

impl Runs {
    pub fn of(commit: &Commit, stacks: &Stacks<'_>, supplied: Supplied<'_>) -> Self {
        let fitting: Vec<Recorded> =
            recorded(commit, &stacks.tree).into_iter().filter(|recorded| recorded.fits).collect();
        let void = Trailer::all_in(&commit.message)
            .take(MOST_TRAILERS)
            .map(|(at, _)| at)
            .filter(|at| fitting.iter().all(|it| it.at != *at))
            .collect();
        let recorded = fitting.into_iter().map(|it| Witness { run: it.run, file: None, placed: true, concerned: true });
        let saved = supplied.saved.iter().map(|plan| {
            let stack = stack_of(plan, stacks);
            let concerned = stack.as_ref().is_none_or(|stack| stacks.concerns(stack));
            let (placed, folder) = (stack.is_some(), stack.unwrap_or_default());
            Witness { run: Run { folder, ..plan.run.clone() }, file: Some(plan.file.clone()), placed, concerned }
        });
        Self { witnesses: recorded.chain(saved).collect(), void, stale: supplied.stale.to_vec() }
    }

    /// The runs before one, in its folder.
    pub fn before(&self, witness: &Witness) -> impl Iterator<Item = &Run> + use<'_> {
        let place = self.place_of(witness);
        in_folder_of(&self.witnesses[place], &self.witnesses[..place])
    }

    /// The runs after one, in its folder.
    pub fn after(&self, witness: &Witness) -> impl Iterator<Item = &Run> + use<'_> {
        let place = self.place_of(witness);
        in_folder_of(&self.witnesses[place], &self.witnesses[place + 1..])
    }

    fn place_of(&self, witness: &Witness) -> usize {
        self.witnesses.iter().position(|other| std::ptr::eq(other, witness)).unwrap_or_default()
    }

    /// The runs whose destroys count: a stack's applies, and if it has none of this content its latest full plan.
    pub fn decisive(&self) -> impl Iterator<Item = &Witness> {
        let is_full_plan = |run: &Run| run.kind == Kind::Plan && !run.failed && !run.narrowed;
        self.witnesses.iter().filter(|witness| witness.concerned).filter(move |witness| {
            let applies = Run::is_current_apply;
            let is_superseded = || {
                self.before(witness).any(applies) || self.after(witness).any(|run| applies(run) || is_full_plan(run))
            };
            witness.run.kind.applies() || is_full_plan(&witness.run) && !(witness.placed && is_superseded())
        })
    }
}

fn in_folder_of<'w>(witness: &'w Witness, others: &'w [Witness]) -> impl Iterator<Item = &'w Run> {
    others.iter().map(|other| &other.run).filter(|run| run.folder == witness.run.folder)
}

/// The stack of a saved plan: the one that is given, or that holds the file, or else the one that declares its resources.
fn stack_of(plan: &SavedPlan, stacks: &Stacks<'_>) -> Option<String> {
    /// Enough addresses to tell stacks apart.
    const SAMPLE: usize = 10;
    let all = || stacks.tree.stacks().iter().map(String::as_str);
    if let Some(name) = &plan.stack {
        let called = all().filter(|stack| Stacks::is_called(stack, name));
        return Some(called.min_by_key(|stack| (*stack != name, !stacks.concerns(stack))).unwrap_or(name).to_owned());
    }
    let addresses: Vec<Address<'_>> =
        plan.run.addresses(|_| true).take(SAMPLE).filter_map(|it| Some(Address::parse(it)?.0)).collect();
    let answers = |stack: &str| -> Vec<Lookup> {
        let look_up = |side, address| stacks.tree.look_up(side, stack, address);
        addresses.iter().map(|address| look_up(Side::After, address).or(|| look_up(Side::Before, address))).collect()
    };
    let mut own = stacks.named();
    own.extend(stacks.touched().keys().map(String::as_str).filter(|stack| !stacks.is_named(stack)));
    own.retain(|stack| addresses.is_empty() || answers(stack).iter().any(|answer| *answer != Lookup::Missing));
    let home = all().find(|stack| {
        !stack.is_empty() && std::path::Path::new(&plan.file).parent().is_some_and(|folder| folder.ends_with(stack))
    });
    let elsewhere = || {
        let mut declaring =
            all().filter(|stack| !addresses.is_empty() && answers(stack).iter().all(Lookup::is_declared));
        declaring.next().filter(|first| !stacks.concerns(first) || declaring.next().is_none())
    };
    let stack = match own[..] {
        _ if home.is_some() => home,
        [only] => Some(only),
        [] => elsewhere(),
        _ => None,
    };
    stack.map(str::to_owned)
}
