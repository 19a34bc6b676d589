//! The runs that a commit carries in its trailers and its note, and what each still proves.

use std::cell::LazyCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::note;
use super::run::{Action, Kind, Run};
use super::trailer::Trailer;
use crate::config::Config;
use crate::git::{Reader, Snapshot};
use crate::model::{At, Commit};
use crate::terraform::{Inputs, Parsed, Tree};

/// The most trailers of one message that are checked. Each can need a stack to be parsed.
pub(super) const MOST_TRAILERS: usize = 500;

/// How far back the original of a copied trailer is sought.
const COPY_SEARCH_DEPTH: usize = 1000;

#[derive(Clone, Debug)]
pub struct Recorded {
    pub run: Run,
    /// The trailer's place in the message; `None` for a run from elsewhere.
    pub at: Option<At>,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It was made for this commit's content.
    Proven,
    /// It changed a state, and the content is no longer what it ran on, as after a rebase. It counts as words do.
    Lapsed,
    /// It is in a note that was written for another commit, or edited.
    Foreign,
    /// It is a copy of an earlier commit's trailer, or a plan or tests of other content.
    Void,
}

impl Recorded {
    pub fn fits(&self) -> bool {
        self.standing == Standing::Proven
    }
}

/// The runs of a commit, oldest first. `squashed` holds the trailers of the commits that a forge squashed into it.
pub fn recorded(commit: &Commit, tree: &Tree<'_>, squashed: &str) -> Vec<Recorded> {
    let mut trailers: Vec<(Option<At>, Trailer)> =
        Trailer::all_in(&commit.message).filter_map(|(at, trailer)| Some((Some(at), trailer?))).collect();
    let lost = squashed.lines().filter(|line| !commit.message.contains(line)).filter_map(Trailer::parse);
    trailers.extend(lost.take(MOST_TRAILERS + 1).map(|trailer| (None, trailer)));
    if trailers.len() > MOST_TRAILERS {
        tree.evidence.left_unchecked(format!("recorded runs: there are more than the limit of {MOST_TRAILERS}"));
        trailers.truncate(MOST_TRAILERS);
    }
    let earlier = LazyCell::new(|| earlier_trailers(commit, tree));
    let mut found = note::read(commit.id, tree.evidence);
    for (at, trailer) in trailers {
        let is_sealed = content_of(&trailer.run, commit, tree).is_some_and(|content| trailer.fits(&content));
        // Where the commit leaves the content as it was, the seal of an earlier commit's trailer holds too.
        let is_own = || !earlier.contains(&trailer.to_string());
        let standing = match is_sealed {
            true if touches(tree, &trailer.run) || is_own() => Standing::Proven,
            false if trailer.run.has_acted() && is_own() => Standing::Lapsed,
            _ => Standing::Void,
        };
        found.push(Recorded { run: trailer.run, at, standing });
    }
    found.sort_by_key(|recorded| recorded.run.time);
    found
}

/// The runs of a branch's commits that bear on `whole`, its net change: those of that very content, and those that
/// changed a state on the way there.
pub fn of_branch(reader: &Reader<'_>, config: &Config, commits: &[Arc<Commit>], whole: &Commit) -> Vec<Run> {
    let (parsed, evidence, mut runs) = (Parsed::default(), Snapshot::new(reader, whole), Vec::new());
    let end = Tree::new(&evidence, config, &parsed);
    for commit in commits {
        let evidence = Snapshot::new(reader, commit);
        let tree = Tree::new(&evidence, config, &parsed);
        for Recorded { run, .. } in recorded(commit, &tree, "").into_iter().filter(Recorded::fits) {
            if content_of(&run, commit, &tree).is_some_and(|then| Some(then) == content_of(&run, whole, &end)) {
                runs.push(run);
            } else if run.has_acted() {
                runs.push(Run { earlier: run.kind.applies(), ..run });
            }
        }
    }
    runs.truncate(MOST_TRAILERS);
    runs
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

/// The commits before this one, along first parents.
pub(super) fn ancestors<'t>(commit: &Commit, tree: &'t Tree<'_>) -> impl Iterator<Item = Arc<Commit>> + 't {
    let evidence = tree.evidence;
    let parent = move |commit: &Commit| evidence.commit(*commit.parents.first()?);
    std::iter::successors(parent(commit), move |commit| parent(commit))
}

fn earlier_trailers(commit: &Commit, tree: &Tree<'_>) -> FxHashSet<String> {
    let mut lines = FxHashSet::default();
    for ancestor in ancestors(commit, tree).take(COPY_SEARCH_DEPTH) {
        lines.extend(
            Trailer::all_in(&ancestor.message).map(|(at, _)| ancestor.message[at.range()].trim_end().to_owned()),
        );
    }
    lines
}

/// The files that a run of Terraform read.
pub(super) fn inputs_of(run: &Run, tree: &Tree<'_>) -> Option<Rc<Inputs>> {
    if run.is_v1 { tree.inputs_v1(&run.folder) } else { tree.inputs(&run.folder, &run.target.var_files) }
}

/// What a trailer is sealed to in a commit.
pub(super) fn content_of(run: &Run, commit: &Commit, tree: &Tree<'_>) -> Option<String> {
    if run.kind == Kind::Tests { Some(commit.tree.to_string()) } else { Some(tree.digest(&*inputs_of(run, tree)?)) }
}

/// Whether the commit changes anything that the run depends on.
pub fn touches(tree: &Tree<'_>, run: &Run) -> bool {
    let changes = tree.evidence.changes().unwrap_or_default();
    !changes.is_empty() && (run.kind == Kind::Tests || inputs_of(run, tree).is_some_and(|it| it.are_among(changes)))
}
