//! Chooses the recorded runs that belong to a commit that is about to be made, and seals them in trailers.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::record::{Content, Edit, Record};
use super::recorded::{Standing, content_of, inputs_of, recorded, touches};
use super::run::{Kind, Run};
use super::trailer::Trailer;
use crate::config::Config;
use crate::files::paths::{self, Class};
use crate::git::{Reader, Repo, Snapshot};
use crate::model::path::is_within;
use crate::model::{Change, Commit, Entry, EntryKind, Facts, Id, Resolved, Side};
use crate::terraform::{BlockChangeKind, Inputs, Parsed, Stacks, Tree, is_lock_file};

/// The most commits since a run that are searched for the one that it belonged to.
const MOST_SINCE: usize = 200;

/// What the runs of a work tree come to for one commit.
#[derive(Default)]
pub struct Attached {
    /// Oldest first.
    pub trailers: Vec<Trailer>,
    pub stale: Vec<Stale>,
}

/// A run that would belong to the commit, had it been of the same content.
#[derive(Clone, Debug)]
pub struct Stale {
    pub run: Run,
    /// The files that differ.
    pub files: Vec<String>,
    /// Those of them that the run saw changed, and that are on disk still and not staged.
    pub unstaged: Vec<String>,
    /// Whether any of those was never added at all.
    pub untracked: bool,
    /// Whether no later run of its stack, or of the tests, has been recorded.
    pub is_latest: bool,
}

/// The trailers for `commit`, whose tree is the index: those of its message that fit, those of the commit that it
/// amends that still do, those of local records, and as they are any that have lapsed, so that no destroy is lost.
/// With no message, as for a draft, an empty diff takes any stack's.
pub fn attach(repo: &Repo, reader: &Reader<'_>, config: &Config, commit: &Commit) -> Result<Attached> {
    let (mut records, parsed) = (Record::load(repo.git_dir()), Parsed::default());
    records.retain(|record| !record.attached);
    let (mut inherited, mut lapsed) = (Vec::new(), Vec::new());
    if let Some(amended) = repo.head().filter(|head| !commit.parents.contains(head)) {
        let amended = reader.commit(amended)?;
        let evidence = Snapshot::new(reader, &amended);
        (inherited, lapsed) = carried_by(&amended, &Tree::new(&evidence, config, &parsed));
        let content = Content { base: Some(amended.id.to_string()), ..Content::default() };
        let runs = inherited.iter().map(Run::to_string).collect();
        records.insert(0, Record { runs, content, ..Record::default() });
    }
    if records.iter().all(|record| record.runs.is_empty()) && Trailer::all_in(&commit.message).next().is_none() {
        return Ok(Attached { trailers: lapsed, stale: Vec::new() });
    }
    let evidence = Snapshot::new(reader, commit);
    let facts = crate::message::facts(&commit.message, &config.issues.prefixes).unwrap_or_default();
    let stacks = Stacks::new(Tree::new(&evidence, config, &parsed), commit, &facts);
    let chooser = Chooser { repo, reader, commit, stacks: &stacks, on_other_branches: OnceCell::new() };
    let (mut runs, lapsed_here) = carried_by(commit, &stacks.tree);
    let (mut stale, mut bases) = (Vec::<Stale>::new(), FxHashMap::default());
    let in_message = runs.len();
    for record in &records {
        for run in record.runs() {
            let is_inherited = inherited.contains(&run);
            let is_known = runs[..in_message].iter().any(|known| holds(known, &run) && !known.earlier)
                || !is_inherited && inherited.iter().any(|known| holds(known, &run));
            if is_known || !is_inherited && !chooser.may_belong(&run, &record.content) {
                continue;
            }
            let since =
                bases.entry(&record.content.base).or_insert_with(|| chooser.since(record.content.base.as_deref()));
            match since.as_ref().and_then(|since| chooser.weigh(run, &record.content, since, is_inherited)) {
                Some(Fit::Fresh(run)) => runs.extend((!runs.contains(&run)).then_some(run)),
                Some(Fit::Stale(found)) => {
                    let run = Run { earlier: true, ..found.run.clone() };
                    let has_acted = run.kind.applies() && run.has_acted();
                    runs.extend((has_acted && !runs.contains(&run)).then_some(run));
                    stale.push(found);
                }
                None => {}
            }
        }
    }
    for place in 0..stale.len() {
        let (run, later) = (&stale[place].run, stale[place + 1..].iter().map(|stale| &stale.run));
        let is_followed =
            later.chain(runs.iter().filter(|other| other.time > run.time)).any(|other| other.has_subject_of(run));
        stale[place].is_latest = !is_followed;
    }
    let seal = |run: Run| content_of(&run, commit, &stacks.tree).map(|content| Trailer::new(run, &content));
    let mut trailers: Vec<Trailer> = condensed(runs).into_iter().filter_map(seal).collect();
    for trailer in lapsed.into_iter().chain(lapsed_here) {
        if !trailers.iter().any(|known| holds(&known.run, &trailer.run) && known.run.time == trailer.run.time) {
            trailers.push(trailer);
        }
    }
    trailers.sort_by_key(|trailer| trailer.run.time);
    Ok(Attached { trailers, stale })
}

/// Each run of a record, with the files in which it saw something else than a commit has.
pub(super) fn differing_files(repo: &Repo, commit: Id, record: &Record) -> Result<Vec<(Run, Vec<String>)>> {
    let (reader, config, parsed, facts) = (repo.reader(), Config::default(), Parsed::default(), Facts::default());
    let commit = reader.commit(commit)?;
    let evidence = Snapshot::new(&reader, &commit);
    let stacks = Stacks::new(Tree::new(&evidence, &config, &parsed), &commit, &facts);
    let chooser =
        Chooser { repo, reader: &reader, commit: &commit, stacks: &stacks, on_other_branches: OnceCell::new() };
    let since = chooser.since(record.content.base.as_deref()).context("the commit that it started on is gone")?;
    let compare = |run: Run| {
        let files = chooser.differing(&run, &record.content, &since).context("the stack's files cannot be listed")?;
        Ok((run, files))
    };
    record.runs().map(compare).collect()
}

/// The runs in a commit's trailers that fit it, and the trailers that have lapsed.
fn carried_by(commit: &Commit, tree: &Tree<'_>) -> (Vec<Run>, Vec<Trailer>) {
    let (mut fitting, mut lapsed) = (Vec::new(), Vec::new());
    // Such a message will replace an earlier commit's, so the copies of its trailers must stay.
    let rewords = commit.subject().starts_with("amend! ");
    for recorded in recorded(commit, tree, "") {
        match (recorded.standing, recorded.at) {
            (Standing::Proven, Some(_)) => fitting.push(recorded.run),
            (standing, Some(at)) if standing == Standing::Lapsed || rewords => {
                lapsed.extend(Trailer::parse(&commit.message[at.range()]));
            }
            _ => {}
        }
    }
    (fitting, lapsed)
}

fn runs_in(commit: &Commit) -> impl Iterator<Item = Run> {
    Trailer::all_in(&commit.message).filter_map(|(_, trailer)| Some(trailer?.run))
}

/// Whether a run in a trailer is this one, or a later one that has taken its place.
fn holds(known: &Run, run: &Run) -> bool {
    known.folder == run.folder && known.kind == run.kind && known.target == run.target && known.time >= run.time
}

enum Fit {
    Fresh(Run),
    Stale(Stale),
}

/// What has happened since the commit that was HEAD during a run.
struct Since {
    /// From that commit to the index.
    changes: Vec<Change>,
    /// From that commit to the parent; empty if no commit has been made since.
    committed: Vec<Change>,
    /// The runs in the trailers of those commits.
    carried: Vec<Run>,
}

struct Chooser<'a> {
    repo: &'a Repo,
    reader: &'a Reader<'a>,
    commit: &'a Commit,
    stacks: &'a Stacks<'a>,
    /// The runs in the trailers of commits that only other local branches have.
    on_other_branches: OnceCell<Vec<Run>>,
}

impl Chooser<'_> {
    /// Whether the commit touches or names the run's stack. The paths are tried first, to spare parsing every stack.
    fn may_belong(&self, run: &Run, content: &Content) -> bool {
        let changes = self.stacks.tree.evidence.changes().unwrap_or_default();
        let is_near = |Change { path, .. }: &Change| {
            is_within(path, &run.folder) || content.edits.contains_key(path) || run.target.var_files.contains(path)
        };
        let is_draft_of_nothing = self.commit.message.is_empty() && changes.is_empty();
        run.kind == Kind::Tests
            || is_draft_of_nothing
            || self.stacks.speaks_of(&run.folder)
            || changes.iter().any(is_near) && touches(&self.stacks.tree, run)
    }

    /// `None` if that commit is gone.
    fn since(&self, base: Option<&str>) -> Option<Since> {
        let parent = self.commit.parents.first().copied();
        let base: Option<Arc<Commit>> = match base {
            None => None,
            Some(hex) if parent.is_some_and(|parent| parent.starts_with(hex)) => {
                Some(self.reader.commit(parent?).ok()?)
            }
            Some(hex) => match self.reader.resolve_hex(hex) {
                Resolved::Commit(commit) => Some(commit),
                _ => return None,
            },
        };
        let (hidden, tree): (Vec<Id>, _) =
            (base.iter().map(|base| base.id).collect(), base.as_ref().map(|base| base.tree));
        let mut since = Since {
            changes: self.reader.diff(tree, self.commit.tree).ok()?,
            committed: Vec::new(),
            carried: Vec::new(),
        };
        let later = (hidden != self.commit.parents).then(|| self.repo.walk_between(&self.commit.parents, &hidden));
        for (number, later) in later.into_iter().flatten().take(MOST_SINCE).enumerate() {
            if number == 0 {
                since.committed = self.reader.diff(tree, self.reader.parent_tree(self.commit).ok()??).ok()?;
            }
            since.carried.extend(runs_in(&later));
        }
        Some(since)
    }

    fn is_on_another_branch(&self, run: &Run) -> bool {
        let find = || {
            let tips = self.repo.refs("refs/heads/").unwrap_or_default().into_iter().map(|branch| branch.target);
            let tips: Vec<Id> = tips.filter(|tip| Some(*tip) != self.repo.head()).collect();
            let commits = self.repo.walk_between(&tips, &self.commit.parents).take(MOST_SINCE);
            commits.flat_map(|commit| runs_in(&commit).collect::<Vec<_>>()).collect()
        };
        self.on_other_branches.get_or_init(find).iter().any(|known| holds(known, run))
    }

    /// The files in which the commit differs from what a run read; `None` if those cannot be listed.
    fn differing(&self, run: &Run, content: &Content, since: &Since) -> Option<Vec<String>> {
        let tree = &self.stacks.tree;
        let inputs = if run.kind == Kind::Tests { None } else { Some(inputs_of(run, tree)?) };
        let covers = |path: &str| inputs.as_ref().is_none_or(|inputs| inputs.covers(path));
        let paths: BTreeSet<&String> =
            content.edits.keys().chain(since.changes.iter().map(|change| &change.path)).collect();
        let differs = |path: &&String| {
            let now = tree.evidence.entry(Side::After, path).flatten().filter(|entry| !entry.is_folder());
            let then =
                content.edits.get(*path).cloned().unwrap_or_else(|| self.as_in_base(path, since, inputs.is_some()));
            match &inputs {
                Some(inputs) => differs_for_plan(tree, inputs, path, &then, now),
                None => differs_for_tests(path, &then, now),
            }
        };
        Some(paths.into_iter().filter(|path| covers(path)).filter(differs).cloned().collect())
    }

    /// `None` for a run that belongs to another commit. An inherited one comes from the commit that is amended.
    fn weigh(&self, run: Run, content: &Content, since: &Since, is_inherited: bool) -> Option<Fit> {
        if since.carried.iter().any(|known| holds(known, &run)) {
            return None;
        }
        let (tree, files) = (&self.stacks.tree, self.differing(&run, content, since)?);
        // A commit that went past the hook took the run, unless it held only the first part of what the run saw.
        let is_taken = || match run.kind {
            Kind::Tests => !since.committed.is_empty(),
            _ if inputs_of(&run, tree).is_some_and(|inputs| inputs.are_among(&since.committed)) => true,
            _ => !is_inherited && self.is_on_another_branch(&run),
        };
        if (!files.is_empty() || !touches(tree, &run)) && is_taken() {
            return None;
        }
        let disk = tree.evidence.work_tree();
        let is_untracked = |path: &String| disk.is_some_and(|disk| disk.untracked().binary_search(path).is_ok());
        let is_unstaged =
            |path: &&String| disk.is_some_and(|disk| disk.unstaged().binary_search(path).is_ok()) || is_untracked(path);
        let unstaged: Vec<String> =
            files.iter().filter(|path| content.edits.contains_key(*path)).filter(is_unstaged).cloned().collect();
        if files.is_empty() || unstaged.is_empty() && self.outlasts_edits(&run) {
            return Some(Fit::Fresh(run));
        }
        Some(Fit::Stale(Stale { run, files, untracked: unstaged.iter().any(is_untracked), unstaged, is_latest: false }))
    }

    /// Whether the run changed the state in a way that the code is then edited to match: an import is followed by
    /// fixing the block, and a destroy by deleting it.
    fn outlasts_edits(&self, run: &Run) -> bool {
        let removes_blocks = || {
            let blocks = self.stacks.tree.block_changes(None).unwrap_or_default();
            blocks.iter().any(|block| block.kind == BlockChangeKind::Removed && is_within(&block.path, &run.folder))
        };
        let is_gone = || self.stacks.tree.stacks().binary_search(&run.folder).is_err();
        matches!(run.kind, Kind::Import | Kind::Forget | Kind::Move)
            || run.kind == Kind::Destroy && (removes_blocks() || is_gone())
    }

    /// A file that the run saw as HEAD had it then, and that has changed since.
    fn as_in_base(&self, path: &str, since: &Since, with_fingerprint: bool) -> Edit {
        let place = since.changes.binary_search_by(|change| change.path.as_str().cmp(path));
        let entry = place.ok().and_then(|place| since.changes[place].old);
        Edit {
            id: entry.map(|entry| entry.id.to_string()),
            executable: Some(entry.is_some_and(|entry| entry.kind == EntryKind::Executable)),
            fingerprint: entry.filter(|_| with_fingerprint).and_then(|entry| self.stacks.tree.fingerprint(path, entry)),
        }
    }
}

fn differs_for_plan(tree: &Tree<'_>, inputs: &Inputs, path: &str, then: &Edit, now: Option<Entry>) -> bool {
    let is_left_out = then.executable.is_none() && now.is_none();
    if is_lock_file(path) && (is_left_out || then.id.is_none()) {
        // `init` writes it, even as part of the run, and not every team commits it.
        return false;
    }
    then.id != now.map(|entry| entry.id.to_string())
        && then.fingerprint != now.and_then(|entry| tree.fingerprint(path, entry))
        && (!is_left_out || tree.would_read(inputs, path))
}

fn differs_for_tests(path: &str, then: &Edit, now: Option<Entry>) -> bool {
    let Some(now) = now else {
        // Notes, logs and reports lie about in a work tree, and no test needs them.
        let is_code = crate::files::language(path).is_some() && paths::generated::by_name(path).is_none();
        let may_be_needed = || {
            paths::is_manifest(path)
                || is_code && !matches!(paths::class(path), Class::Document | Class::Lock | Class::Unknown)
        };
        return then.id.is_some() && (then.executable.is_some() || may_be_needed());
    };
    then.id != Some(now.id.to_string())
        || then.executable.is_some_and(|then| then != (now.kind == EntryKind::Executable))
}

/// The runs in order of time, less those that a later one makes idle. Imports in a row become one.
fn condensed(mut runs: Vec<Run>) -> Vec<Run> {
    runs.sort_by_key(|run| run.time);
    let mut kept: Vec<Run> = Vec::new();
    for mut run in runs {
        let is_alike = |other: &Run| other.folder == run.folder && other.has_subject_of(&run);
        if run.kind == Kind::Tests {
            kept.retain(|other| !run.replaces_tests(other));
        } else if let Some(place) = kept.iter().rposition(is_alike) {
            let last = &kept[place];
            let joins = !run.kind.plans() && last.resources.len() + run.resources.len() <= Run::MOST_LISTED;
            let repeats = |resources| *last == Run { time: last.time, resources, ..run.clone() };
            let is_repeated = !run.kind.applies() && last.time != run.time && repeats(run.resources.clone());
            // An apply that failed may have left resources half made, which explains the next.
            let came_to_nothing = last.failed
                && (run.failed || !run.kind.applies())
                && (last.resources.is_empty()
                    || last.kind == Kind::Plan
                    || last.kind == run.kind && last.resources == run.resources);
            if is_repeated || came_to_nothing && last.kind == run.kind {
                kept.remove(place);
            } else if joins && repeats(last.resources.clone()) {
                run.resources.splice(..0, kept.remove(place).resources);
            }
        }
        kept.push(run);
    }
    kept.dedup();
    kept
}
