//! All that a rule sees of one commit.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Rule;
use super::diff::Moves;
use crate::config::Config;
use crate::files::paths::{self, Class};
use crate::message::Document;
use crate::model::wording::grouped;
use crate::model::{Cache, Change, Commit, Entry, Evidence, Facts, Form, Id, Severity};
use crate::runs::{Runs, Supplied};
use crate::terraform::{BlockChange, Parsed, Stacks, Tree};

/// One commit, as the rules see it.
pub struct Case<'a> {
    /// Its id, parents and people. What its message says is in `document`.
    pub commit: &'a Commit,
    pub document: &'a Document<'a>,
    /// The facts of `document`.
    pub facts: &'a Facts,
    pub evidence: &'a dyn Evidence,
    pub config: &'a Config,
    /// The Terraform stacks that the commit is about.
    pub stacks: Stacks<'a>,
    pub memo: &'a Memo,
    pub excuses: Excuses,
    /// `None` where they are the whole diff.
    own_changes: OnceCell<Option<Vec<Change>>>,
    moves: OnceCell<Moves>,
    blocks: OnceCell<Vec<BlockChange>>,
    supplied: Supplied<'a>,
    runs: OnceCell<Runs>,
}

/// What the engine excuses in this commit, so that a rule need not search for it.
#[derive(Clone, Copy)]
pub struct Excuses {
    /// The message may describe other diffs than this one, so the diff cannot contradict it.
    pub other_diffs: bool,
    /// Loose words say nothing about this diff.
    pub loose_words: bool,
}

impl Excuses {
    /// Whether words in this form are left unchecked.
    pub fn cover(self, form: Form) -> bool {
        self.loose_words && form == Form::Loose
    }
}

/// What the rules have worked out from objects, kept by id for the commits that follow.
pub struct Memo {
    pub(super) references: crate::files::references::Memory,
    pub(super) manifests: crate::files::locks::Manifests,
    terraform: Parsed,
    /// For a commit: a digest of its subject's routine, and its first parent.
    pub(super) routines: Cache<Id, Option<(u64, Option<Id>)>>,
    /// For a Terraform file: whether Terragrunt signed it.
    pub(super) signed: Cache<Id, bool>,
}

impl Default for Memo {
    fn default() -> Self {
        Self {
            references: Default::default(),
            manifests: Default::default(),
            terraform: Parsed::default(),
            routines: Cache::new(20_000),
            signed: Cache::new(20_000),
        }
    }
}

impl<'a> Case<'a> {
    pub fn new(
        commit: &'a Commit,
        document: &'a Document<'a>,
        evidence: &'a dyn Evidence,
        config: &'a Config,
        supplied: Supplied<'a>,
        memo: &'a Memo,
        excuses: Excuses,
    ) -> Self {
        let (own_changes, moves, blocks, runs) = Default::default();
        let facts = &document.facts;
        let stacks = Stacks::new(Tree::new(evidence, config, &memo.terraform), commit, facts);
        Self {
            commit,
            document,
            facts,
            evidence,
            config,
            supplied,
            memo,
            excuses,
            own_changes,
            moves,
            stacks,
            blocks,
            runs,
        }
    }

    /// The changes that the commit is responsible for, sorted by path: for a merge what no parent has, for a revert all but
    /// what it restores, and otherwise the whole diff.
    pub(super) fn own_changes(&self) -> &[Change] {
        let fewer = self.own_changes.get_or_init(|| super::change_set::own_changes(self));
        fewer.as_deref().or_else(|| self.evidence.changes()).unwrap_or_default()
    }

    /// The same with what a revert restores, for the rules that no message excuses.
    pub(super) fn unexcused_changes(&self) -> &[Change] {
        if self.commit.is_merge() { self.own_changes() } else { self.evidence.changes().unwrap_or_default() }
    }

    /// The deletions and additions that are one file moving, as places in the changes of the commit.
    pub(super) fn moves(&self) -> &Moves {
        self.moves.get_or_init(|| Moves::find(self.evidence))
    }

    /// The files that the commit is responsible for and that are new: neither there before, nor moved as they were.
    pub(super) fn new_files(&self) -> impl Iterator<Item = (&str, Entry)> {
        self.new_files_in(self.own_changes())
    }

    /// The same for some of the commit's changes.
    pub(super) fn new_files_in<'c>(&'c self, changes: &'c [Change]) -> impl Iterator<Item = (&'c str, Entry)> {
        let deleted = OnceCell::<FxHashSet<Id>>::new();
        let added = changes.iter().filter(|change| change.old.is_none());
        added.filter_map(move |change| {
            let gone = || self.evidence.changes().unwrap_or_default().iter().filter(|change| change.new.is_none());
            let deleted = deleted.get_or_init(|| gone().filter_map(|change| Some(change.old?.id)).collect());
            Some((change.path.as_str(), change.new.filter(|entry| !deleted.contains(&entry.id))?))
        })
    }

    /// The severity of a finding that is real only about half the time. While the commit is being made, a false one
    /// costs a glance, so it is a warning. Later it is a note, unless the configuration gives the rule a severity.
    pub(super) fn hook_warning(&self, rule: &Rule) -> Severity {
        let is_asked_for = self.config.level(rule.id).is_some();
        if self.evidence.work_tree().is_some() || is_asked_for { Severity::Warning } else { Severity::Note }
    }

    pub(super) fn terraform(&self) -> &Tree<'a> {
        &self.stacks.tree
    }

    /// The Terraform blocks that the diff declares, removes and moves.
    pub(super) fn block_changes(&self) -> &[BlockChange] {
        self.blocks.get_or_init(|| self.terraform().block_changes(None).unwrap_or_default())
    }

    /// The commit's recorded runs and saved plans.
    pub(super) fn runs(&self) -> &Runs {
        self.runs.get_or_init(|| Runs::of(self.commit, &self.stacks, self.supplied))
    }

    /// Whether a file is data that no one edits by hand, and that is not worth reading: too large for
    /// source, or encrypted by its name.
    pub(super) fn is_bulk(&self, change: &Change) -> bool {
        const LARGEST_SOURCE: u64 = 256 << 10;
        let size = || change.new.or(change.old).and_then(|entry| self.evidence.size(entry));
        match paths::class(&change.path) {
            Class::Source | Class::Test | Class::Manifest | Class::Document => false,
            Class::Unknown if paths::is_encrypted(&change.path) => true,
            _ => size() > Some(LARGEST_SOURCE),
        }
    }

    /// The commits before this one, along first parents.
    pub(super) fn ancestors(&self) -> impl Iterator<Item = Arc<Commit>> {
        let parent = |commit: &Commit| self.evidence.commit(*commit.parents.first()?);
        std::iter::successors(parent(self.commit), move |commit| parent(commit))
    }

    /// What the message of another commit says.
    pub(super) fn document_of<'c>(&self, commit: &'c Commit) -> Document<'c> {
        Document::of(commit, &self.config.issues.prefixes).unwrap_or_default()
    }

    /// The first `most` items. If the rule asks for one more, the rest are recorded as unchecked.
    pub(super) fn at_most<T>(
        &self,
        most: usize,
        what: &str,
        items: impl Iterator<Item = T>,
    ) -> impl Iterator<Item = T> {
        (0..).zip(items).map_while(move |(count, item)| self.has_room(count, most, what).then_some(item))
    }

    /// Whether one more item is within a limit, after `count` of them. If not, that is recorded.
    pub(super) fn has_room(&self, count: usize, most: usize, what: &str) -> bool {
        if count == most {
            self.evidence.left_unchecked(format!("{what}: there are more than the limit of {}", grouped(most)));
        }
        count < most
    }
}
