//! One thing that a commit did to the infrastructure or to an issue.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::model::{At, Id, Stage, Tally};
use crate::terraform::{Labels, environments, is_instance};

/// The order is that of a commit's events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Declared,
    Removed,
    Moved,
    Changed,
    Import,
    Plan,
    Apply,
    Destroy,
    Targeted,
    OutOfBand,
    Deferred,
    Closes,
    Updates,
}

/// What shows that an event took place, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Run,
    Tree,
    /// Only the words of the message.
    Message,
}

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    pub kind: Kind,
    /// The stack's folder, `.` for the root. `None` for an issue, and where no one stack is meant.
    pub stack: Option<String>,
    pub address: Option<String>,
    /// Where one statement names several resources, those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<String>,
    /// As written.
    pub issue: Option<String>,
    pub basis: Source,
    /// What happened. Words from the message stand a sentence to a line.
    pub text: String,
    /// For a deferred apply, the later commit that makes up for it.
    pub settled_by: Option<Id>,
    /// For a removal, the later commit that declares the address in that stack again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restored_by: Option<Id>,
    /// For a move, the old address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// For a move with a renamed folder, the old stack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_stack: Option<String>,
    /// The file with the block.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Whether the block comes, goes or moves with its whole stack.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub whole_stack: bool,
    #[serde(rename = "counts", skip_serializing_if = "Option::is_none")]
    pub tally: Option<Tally>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<Stage>,
    /// Whether a recorded run covers only some of the stack.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub narrowed: bool,
    /// Terraform's workspace, where a recorded run shows one other than the default.
    pub workspace: Option<String>,
    /// The words that may name its environment: those of a run's workspace and variable files, or of the message.
    #[serde(skip)]
    pub environment: Labels,
    /// Who started the recorded run: the user of the CI service, or else git's.
    pub actor: Option<String>,
    /// The address of the CI job that made the recorded run.
    pub job: Option<String>,
    /// When the recorded run ended.
    pub ran_at: Option<DateTime<Utc>>,
    /// The places in the message that tell of it.
    #[serde(skip)]
    pub words: Vec<At>,
}

impl Event {
    pub(super) fn new(kind: Kind, basis: Source, stack: Option<String>, text: impl Into<String>) -> Self {
        Self {
            kind,
            stack,
            address: None,
            addresses: Vec::new(),
            issue: None,
            basis,
            text: text.into(),
            settled_by: None,
            restored_by: None,
            from: None,
            from_stack: None,
            path: None,
            whole_stack: false,
            tally: None,
            stage: None,
            narrowed: false,
            workspace: None,
            environment: Labels::new(),
            actor: None,
            job: None,
            ran_at: None,
            words: Vec::new(),
        }
    }

    /// Its stack, and the one that it moves from.
    pub fn stacks(&self) -> impl Iterator<Item = &str> {
        self.stack.iter().chain(&self.from_stack).map(String::as_str)
    }

    /// The resources that it is about.
    pub fn resources(&self) -> impl Iterator<Item = &String> {
        self.address.iter().chain(&self.addresses)
    }

    /// Whether it is a deferred apply that nothing has made up for.
    pub fn is_open(&self) -> bool {
        self.kind == Kind::Deferred && self.settled_by.is_none()
    }

    /// Whether it is an apply that a run shows to have failed, which leaves it to be done as a deferred one is.
    pub fn is_failure(&self) -> bool {
        self.kind == Kind::Deferred && self.basis == Source::Run
    }

    /// Whether it takes something away that is not put back.
    pub fn is_loss(&self) -> bool {
        self.kind == Kind::Destroy || self.kind == Kind::Removed && self.restored_by.is_none()
    }

    /// Whether both may tell of one happening: they agree in all that both of them say.
    fn is_like(&self, other: &Self) -> bool {
        let same_counts = self.tally.zip(other.tally).is_none_or(|(ours, theirs)| ours.agrees_with(&theirs));
        let same_stage = self.stage.zip(other.stage).is_none_or(|(ours, theirs)| ours == theirs);
        let is_ours = |theirs: &String| {
            self.address
                .as_ref()
                .is_some_and(|ours| ours == theirs || self.ran_at.is_some() && is_instance(ours, theirs))
        };
        let same_resource = other.address.as_ref().is_none_or(is_ours);
        let (ours, theirs) = (environments(&self.environment), environments(&other.environment));
        let same_environment = ours.is_empty() || theirs.is_empty() || !ours.is_disjoint(&theirs);
        let same_stack = (other.stack.is_none() || self.stack == other.stack) && same_environment;
        self.kind == other.kind && self.issue == other.issue && same_stack && same_resource && same_counts && same_stage
    }

    /// Takes in another account of the same happening.
    fn absorb(&mut self, other: Self) {
        let both_are_sentences = self.basis == Source::Message && self.tally.is_none() && self.issue.is_none();
        if both_are_sentences && !self.text.lines().rev().take(COMPARED).any(|line| line == other.text) {
            self.text.extend(["\n", &other.text]);
        }
        if self.basis == Source::Message && self.ran_at.is_none() {
            self.environment.extend(other.environment);
            self.addresses.extend(other.addresses);
        }
        self.path = self.path.take().or(other.path);
        self.words.extend(other.words);
    }
}

/// How many of the latest events a new one is compared with, which keeps a message of any length linear.
const COMPARED: usize = 200;

/// Leaves one event for each happening. A message often tells of an apply twice, and of one that a run recorded.
/// The account that stays is the best-founded and then the most exact.
pub(super) fn told_once(mut accounts: Vec<Event>) -> Vec<Event> {
    // Words do not outweigh the record of an apply that failed.
    let failed: Vec<_> = accounts.iter().filter(|event| event.is_failure()).map(|event| event.stack.clone()).collect();
    let is_belied = |event: &Event| {
        event.kind == Kind::Apply
            && event.basis == Source::Message
            && (event.stack.is_none() && !failed.is_empty() || failed.contains(&event.stack))
    };
    accounts.retain(|event| !is_belied(event));
    accounts.sort_by_key(|event| {
        (
            event.kind,
            event.ran_at.is_none(),
            event.basis as u8,
            event.stack.is_none(),
            event.address.is_none(),
            event.tally.is_none(),
        )
    });
    let mut events: Vec<Event> = Vec::new();
    for account in accounts {
        let mut latest = events.iter_mut().rev().take(COMPARED);
        // Two recorded runs are two happenings, however alike.
        match account.ran_at.is_none().then(|| latest.find(|event| event.is_like(&account))).flatten() {
            Some(event) => event.absorb(account),
            None => events.push(account),
        }
    }
    for event in &mut events {
        event.addresses.sort_unstable();
        event.addresses.dedup();
        if event.addresses.len() == 1 {
            event.address = event.addresses.pop();
        }
    }
    events
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// For a reader.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tree => "the tree",
            Self::Run => "a recorded run",
            Self::Message => "words alone",
        })
    }
}

impl Source {
    /// As JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tree => "tree",
            Self::Run => "run",
            Self::Message => "message",
        }
    }
}
