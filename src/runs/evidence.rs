//! The runs that are evidence about one commit: those that it carries and that fit its content, and saved plans.

use std::fmt;

use super::attach::Stale;
use super::note;
use super::recorded::{MOST_TRAILERS, Recorded, ancestors, inputs_of, recorded, touches};
use super::run::{Kind, Run};
use super::saved::SavedPlan;
use super::trailer::Trailer;
use crate::model::path::file_name;
use crate::model::{Address, At, Commit, Side};
use crate::terraform::{Labels, Lookup, Stacks, environments, label, labels};

/// The most commits that are taken to have come in one push.
const LONGEST_PUSH: usize = 50;

/// What is known of one commit's runs besides its trailers and its note.
#[derive(Clone, Copy, Default)]
pub struct Supplied<'a> {
    pub saved: &'a [SavedPlan],
    /// Only the hook, which sees the local records, knows these.
    pub stale: &'a [Stale],
    /// For the net change of a branch, the runs of its commits.
    pub of_branch: &'a [Run],
    /// Where the text joins a branch's messages, the offset from which they describe content that was changed again.
    pub outdated_from: Option<u32>,
}

/// A run that is evidence about the commit.
pub struct Witness {
    pub run: Run,
    /// The file of a saved plan; `None` for a recorded run.
    pub file: Option<String>,
    /// Whether `run.folder` is known. A saved plan need not say which stack it is of.
    pub placed: bool,
    /// False for a saved plan or a note that may show the work of other commits. It can confirm, never accuse.
    pub concerned: bool,
}

impl Witness {
    /// The words that may name its environment.
    pub fn labels(&self) -> Labels {
        let mut found = self.run.target.labels();
        found.extend(labels(&self.run.folder));
        found.extend(self.file.iter().flat_map(|file| environments(&labels(file_name(file)))));
        found
    }

    /// Whether this run can take the place of a plan. Saved plans do not show their target, and have no order.
    fn can_replace(&self, plan: &Self) -> bool {
        let is_comparable = match (&self.file, &plan.file) {
            (_, None) => true,
            (None, Some(_)) => false,
            (Some(_), Some(_)) => self.run.kind.applies() && self.labels() == plan.labels(),
        };
        is_comparable && self.run.has_target_of(&plan.run) && !self.run.failed && !self.run.narrowed
    }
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
    /// As in [`Supplied`].
    pub outdated_from: Option<u32>,
}

impl Runs {
    pub fn of(commit: &Commit, stacks: &Stacks<'_>, supplied: Supplied<'_>) -> Self {
        let fitting: Vec<Recorded> = recorded(commit, &stacks.tree, "").into_iter().filter(Recorded::fits).collect();
        let trailers = Trailer::all_in(&commit.message).take(MOST_TRAILERS).map(|(at, _)| at);
        let void = trailers.filter(|at| fitting.iter().all(|it| it.at != Some(*at))).collect();
        let own = fitting.iter().map(|it| (&it.run, it.at.is_some() || answers_for(commit, stacks, &it.run)));
        let of_branch = supplied.of_branch.iter().filter(|run| fitting.iter().all(|it| it.run != **run));
        let witness = |(run, concerned): (&Run, _)| Witness { run: run.clone(), file: None, placed: true, concerned };
        let mut witnesses: Vec<Witness> = own.chain(of_branch.map(|run| (run, true))).map(witness).collect();
        witnesses.sort_by_key(|it| it.run.time);
        witnesses.extend(supplied.saved.iter().map(|plan| {
            let stack = stack_of(plan, stacks);
            // A name that is no stack's, perhaps misspelt, does not show that the plan is of other commits' work.
            let is_elsewhere = |stack: &str| stacks.tree.lasts(stack) && !stacks.concerns(stack);
            let concerned = !stack.as_deref().is_some_and(is_elsewhere) || changes_var_file(stacks);
            let (placed, folder) = (stack.is_some(), stack.unwrap_or_default());
            Witness { run: Run { folder, ..plan.run.clone() }, file: Some(plan.file.clone()), placed, concerned }
        }));
        Self { witnesses, void, stale: supplied.stale.to_vec(), outdated_from: supplied.outdated_from }
    }

    /// The runs before one, on its state.
    pub fn before(&self, witness: &Witness) -> impl Iterator<Item = &Run> + use<'_> {
        let place = self.place_of(witness);
        on_state_of(&self.witnesses[place], &self.witnesses[..place])
    }

    /// The runs after one, on its state.
    pub fn after(&self, witness: &Witness) -> impl Iterator<Item = &Run> + use<'_> {
        let place = self.place_of(witness);
        on_state_of(&self.witnesses[place], &self.witnesses[place + 1..])
    }

    fn place_of(&self, witness: &Witness) -> usize {
        self.witnesses.iter().position(|other| std::ptr::eq(other, witness)).unwrap_or_default()
    }

    /// The runs whose destroys count: all applies, and the latest whole plan of each target that has no whole apply.
    pub fn decisive(&self) -> impl Iterator<Item = &Witness> {
        let is_replaced = |place: usize, plan: &Witness| {
            let replaces = |(at, other): (usize, &Witness)| {
                (other.run.is_current_apply() || other.run.kind == Kind::Plan && at > place) && other.can_replace(plan)
            };
            plan.placed && self.witnesses.iter().enumerate().any(replaces)
        };
        let counts = move |(place, it): &(usize, &Witness)| {
            let is_whole_plan = it.run.kind == Kind::Plan && !it.run.failed && !it.run.narrowed;
            it.concerned && (it.run.kind.applies() || is_whole_plan && !is_replaced(*place, it))
        };
        self.witnesses.iter().enumerate().filter(counts).map(|(_, witness)| witness)
    }
}

fn on_state_of<'w>(witness: &'w Witness, others: &'w [Witness]) -> impl Iterator<Item = &'w Run> {
    let runs = others.iter().map(|other| &other.run);
    runs.filter(|run| run.folder == witness.run.folder && run.has_subject_of(&witness.run))
}

/// Whether a commit's message should account for a run in its note. A pipeline runs once for a whole push, so it need
/// not if earlier commits changed the stack since the last such run.
fn answers_for(commit: &Commit, stacks: &Stacks<'_>, run: &Run) -> bool {
    let (tree, evidence) = (&stacks.tree, stacks.tree.evidence);
    let is_pending = |it: &Commit| !evidence.note(it.id).is_some_and(|note| note::has_stack_of(&note, run));
    let changes_stack = |it: &Commit| {
        evidence.changes_of(it).zip(inputs_of(run, tree)).is_none_or(|(changes, inputs)| inputs.are_among(&changes))
    };
    let mut pushed =
        ancestors(commit, tree).take(LONGEST_PUSH).take_while(|it| !it.parents.is_empty() && is_pending(it));
    run.kind == Kind::Tests
        || (touches(tree, run) || stacks.speaks_of(&run.folder)) && !pushed.any(|it| changes_stack(&it))
}

/// Whether the commit changes a variable file that is in no stack. A saved plan does not say which ones it read.
fn changes_var_file(stacks: &Stacks<'_>) -> bool {
    let mut paths = stacks.tree.evidence.changes().unwrap_or_default().iter().map(|change| &change.path);
    paths.any(|path| file_name(path).contains(".tfvars") && stacks.tree.stack_above(path).is_none())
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
