//! The result of one command in one folder.

use chrono::{DateTime, Utc};

use super::target::Target;
use crate::model::Tally;
use crate::model::wording::{counted, some_of};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    #[default]
    Plan,
    Apply,
    Destroy,
    Import,
    /// `state rm`.
    Forget,
    /// `state mv`.
    Move,
    Tests,
}

impl Kind {
    /// Whether it carries a plan out.
    pub fn applies(self) -> bool {
        matches!(self, Self::Apply | Self::Destroy)
    }

    /// Whether it makes a plan, to carry it out or not.
    pub fn plans(self) -> bool {
        self == Self::Plan || self.applies()
    }
}

/// What a run does, or plans to do, with a resource. Those that matter most to an auditor come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Delete,
    Replace,
    Import,
    Forget,
    /// It goes with the new address.
    Move,
    Create,
    Update,
}

impl Action {
    pub fn destroys(self) -> bool {
        matches!(self, Self::Delete | Self::Replace)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TestCounts {
    pub passed: u64,
    pub failed: u64,
    /// Also those that are expected to fail.
    pub skipped: u64,
    /// The subtests that passed, which some people count and some do not.
    pub subtests: u64,
}

impl TestCounts {
    /// Without the subtests.
    pub fn total(self) -> u64 {
        self.passed.saturating_add(self.failed).saturating_add(self.skipped)
    }

    /// Whether this many passed, with or without the subtests.
    pub fn shows_passed(self, number: u64) -> bool {
        number == self.passed || number == self.passed.saturating_add(self.subtests)
    }

    /// `, 2 skipped`, or nothing.
    pub fn skipped_note(self) -> String {
        if self.skipped == 0 { String::new() } else { format!(", {} skipped", self.skipped) }
    }
}

impl std::ops::Add for TestCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            passed: self.passed.saturating_add(other.passed),
            failed: self.failed.saturating_add(other.failed),
            skipped: self.skipped.saturating_add(other.skipped),
            subtests: self.subtests.saturating_add(other.subtests),
        }
    }
}

/// It holds no output, no value and no argument.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    /// The program's name, without its folder.
    pub program: String,
    pub kind: Kind,
    /// The stack, or where the tests were started. Empty for the root.
    pub folder: String,
    pub target: Target,
    /// When it ended.
    pub time: DateTime<Utc>,
    /// Who ran it: the user of the CI service, or else git's.
    pub actor: Option<String>,
    /// The address of the CI job.
    pub job: Option<String>,
    /// Whether it was recorded in the format `v1`, which has no target, actor or job.
    pub is_v1: bool,
    pub exit: i32,
    /// Not always what `exit` suggests: `plan -detailed-exitcode` ends with 2, and one unit of many can fail.
    pub failed: bool,
    /// Whether it covered only a part, as with `-target` or a filter on tests.
    pub narrowed: bool,
    /// Whether it is an apply of the stack as it was before the last edits. What it did happened all the same.
    pub earlier: bool,
    /// Every count of a plan or an apply that finished.
    pub tally: Option<Tally>,
    /// Stronger than counts of zero, which a plan that moves a resource has too.
    pub no_changes: bool,
    pub tests: Option<TestCounts>,
    /// How many tests its folder defines, if that is more than it counted.
    pub defined: Option<u64>,
    pub resources: Vec<(Action, String)>,
    /// How many resources were left out of that list to keep it short.
    pub more: usize,
}

impl Run {
    /// The most resources that one trailer lists.
    pub(super) const MOST_LISTED: usize = 40;
    /// Creations and updates, which the diff shows too, are listed only while there are fewer than this in all.
    const FEW: usize = 8;

    /// Whether it is an apply of the content as it is now.
    pub fn is_current_apply(&self) -> bool {
        self.kind.applies() && !self.earlier
    }

    /// Whether it changed a state, or may have. That stays true whatever becomes of the code.
    pub fn has_acted(&self) -> bool {
        !matches!(self.kind, Kind::Plan | Kind::Tests) && !self.no_changes
    }

    /// Cuts the list of resources to what a trailer can hold.
    pub(super) fn shorten(&mut self) {
        self.resources.sort();
        let weighty = self.resources.partition_point(|(action, _)| *action < Action::Create);
        let kept = weighty.clamp(Self::FEW, Self::MOST_LISTED).min(self.resources.len());
        self.more += self.resources.drain(kept..).count();
    }

    /// The listed addresses whose action passes the test.
    pub fn addresses(&self, test: impl Fn(Action) -> bool) -> impl Iterator<Item = &str> {
        self.resources.iter().filter(move |(action, _)| test(*action)).map(|(_, address)| address.as_str())
    }

    /// How many resources it destroys or replaces, listed or not.
    pub fn destroyed(&self) -> u64 {
        self.tally.and_then(|tally| tally.destroy).unwrap_or(self.addresses(Action::destroys).count() as u64)
    }

    /// `the recorded plan of stacks/db`, `the recorded run of pytest`.
    pub fn name(&self) -> String {
        let environment = self.target.name().map(|name| format!(" ({name})")).unwrap_or_default();
        match self.kind {
            Kind::Tests => format!("the recorded run of {}", self.program),
            kind if self.folder.is_empty() => format!("the recorded {kind}{environment}"),
            kind => format!("the recorded {kind} of {}{environment}", self.folder),
        }
    }

    /// Whether both are runs of the same tests, or of Terraform in the same stack with the same workspace and variables.
    pub fn has_target_of(&self, other: &Self) -> bool {
        let is_same_program = self.program == other.program || self.kind != Kind::Tests;
        self.has_subject_of(other) && self.folder == other.folder && self.target == other.target && is_same_program
    }

    /// Whether both are runs of the tests, or of Terraform on the same state.
    pub fn has_subject_of(&self, other: &Self) -> bool {
        (self.kind == Kind::Tests) == (other.kind == Kind::Tests)
            && (self.kind == Kind::Tests || self.folder == other.folder && self.target.may_share_state(&other.target))
    }

    /// What came of it, for a reader: `1 to add, 0 to change, 0 to destroy`, `12 passed`.
    pub fn outcome(&self) -> String {
        match (self.tests, self.tally) {
            (Some(tests), _) if tests.failed > 0 => format!("{} failed, {} passed", tests.failed, tests.passed),
            _ if self.failed => format!("failed with status {}", self.exit),
            (Some(tests), _) => format!("{} passed{}", counted(tests.passed as usize, "test"), tests.skipped_note()),
            _ if self.no_changes => "no changes".to_owned(),
            (_, Some(tally)) if self.kind.applies() => Self::as_applied(tally),
            (_, Some(tally)) => tally.to_string(),
            _ if self.resources.is_empty() => "succeeded".to_owned(),
            _ => some_of(&self.addresses(|_| true).collect::<Vec<_>>(), 3),
        }
    }

    /// Counts as an apply words them: `1 added, 0 changed, 0 destroyed`.
    pub fn as_applied(tally: Tally) -> String {
        let tenses = [
            ("import", "imported"),
            ("add", "added"),
            ("change", "changed"),
            ("destroy", "destroyed"),
            ("forget", "forgotten"),
        ];
        tenses.iter().fold(tally.to_string(), |text, (planned, done)| text.replace(&format!("to {planned}"), done))
    }

    /// The counts of several runs together.
    pub fn total<'r>(runs: impl Iterator<Item = &'r Self> + Clone) -> Tally {
        let sum = |count: fn(Tally) -> Option<u64>| {
            Some(runs.clone().filter_map(|run| count(run.tally?)).fold(0, u64::saturating_add))
        };
        Tally {
            add: sum(|tally| tally.add),
            change: sum(|tally| tally.change),
            destroy: sum(|tally| tally.destroy),
            import: sum(|tally| tally.import),
            forget: sum(|tally| tally.forget),
        }
    }
}

/// A tally with every count stated, and each of them zero.
pub const NOTHING: Tally = Tally { add: Some(0), change: Some(0), destroy: Some(0), import: Some(0), forget: Some(0) };
