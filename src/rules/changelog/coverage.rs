//! Features, fixes and breaking changes with no entry, in a log whose habit is to list them all.

use std::cell::{LazyCell, OnceCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::MISSING_ENTRY;
use crate::changelog::{Section, Target, Words};
use crate::model::{Finding, Severity};
use crate::parse::lexicon::senses;
use crate::parse::{Outline, Sense};
use crate::paths;
use crate::releases::{History, Index, LogFinding, Node, Range, Scope, Subset, reverted};
use crate::repo::Reader;

/// The releases on either side of one that show the habit of its time.
pub const NEIGHBOURS: usize = 5;
/// The share of the other commits of a kind, in percent, that the log must list before one that it lacks stands out.
const HABIT: usize = 90;
const HABIT_OF_FIXES: usize = 95;
/// The listed commits that it takes to show a habit at all, and one of a single kind.
const FEWEST_LISTED: usize = 4;
const FEWEST_OF_A_KIND: usize = 10;
/// The most entries of a section that a commit's subject is compared with.
const MOST_ENTRIES: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Feature,
    Fix,
    Breaking,
}

/// A commit that deserves an entry.
struct Notable {
    commit: Index,
    kind: Kind,
    /// Whether an entry cites it or repeats its subject.
    listed: bool,
    /// Whether an entry may be about it all the same.
    excused: bool,
}

/// The commits of one release.
#[derive(Default)]
struct Work<'h> {
    /// `None` if the tag is outside the history that was read.
    range: Option<Range<'h>>,
    notable: Vec<Notable>,
    /// See [`Work::typed`].
    typed: OnceCell<(usize, usize)>,
}

/// All that the log cites and says, in whichever section.
#[derive(Default)]
struct Listed {
    commits: FxHashSet<Index>,
    targets: FxHashSet<Target>,
    /// The merges that it cites, by their hash or by their pull request.
    merges: Subset,
    /// The words of the entries, and of the subjects of the commits that they cite.
    titles: FxHashSet<Words>,
}

pub fn check(scope: &Scope<'_>, found: &mut Vec<LogFinding>) {
    let (history, listed) = (scope.history, OnceCell::new());
    let mut releases: Vec<Work<'_>> = (0..scope.tagged.len()).map(|at| Work::of(scope, &listed, at)).collect();
    drop_unlisted_scopes(history, &mut releases);
    for (place, own) in releases.iter().enumerate().filter(|(at, _)| scope.focus.wants(scope.tagged[*at].0.version)) {
        let unlisted: Vec<_> = own.notable.iter().filter(|commit| !commit.listed && !commit.excused).collect();
        let around = &releases[place.saturating_sub(NEIGHBOURS)..releases.len().min(place + NEIGHBOURS + 1)];
        // A first release, or one whose notes are prose, sums up.
        let cited = own.notable.iter().filter(|commit| commit.listed).count();
        if unlisted.is_empty() || unlisted.len() > cited + 2 || place == 0 && cited == 0 {
            continue;
        }
        let habit = |kind: Option<Kind>| {
            let peers =
                around.iter().flat_map(|work| &work.notable).filter(|it| kind.is_none_or(|kind| it.kind == kind));
            peers.fold((0, 0), |(listed, all), other| (listed + usize::from(other.listed), all + 1))
        };
        let (overall, by_kind) = (habit(None), [Kind::Feature, Kind::Fix, Kind::Breaking].map(|it| habit(Some(it))));
        for commit in unlisted {
            let (release, node) = (scope.tagged[place].0, &history.nodes[commit.commit]);
            let own = by_kind[commit.kind as usize];
            let (listed, all) = if own.0 >= FEWEST_OF_A_KIND { own } else { overall };
            let percent = if commit.kind == Kind::Fix { HABIT_OF_FIXES } else { HABIT };
            let steady = listed >= FEWEST_LISTED && 100 * listed >= percent * (all - 1) && (own.0 > 0 || own.1 == 1);
            if !steady || !has_many_types(history, around) || is_internal(scope.reader, node) {
                continue;
            }
            let noun = ["a feature", "a fix", "a breaking change"][commit.kind as usize];
            let message = format!("{noun} of {} has no entry: {}", release.version, scope.describe(commit.commit));
            let mut finding = Finding::new(MISSING_ENTRY.id, Severity::Warning, message);
            finding.evidence(format!(
                "the log lists {listed} of the {all} such commits in this release and those near it"
            ));
            finding.help("add an entry");
            found.push(LogFinding { commit: Some(node.id), ..scope.about_section(release.section, finding) });
        }
    }
}

/// Whether two subjects in five have a type. Where few do, a type promises no entry.
fn has_many_types(history: &History, releases: &[Work<'_>]) -> bool {
    let counts = releases.iter().map(|work| work.typed(history));
    let (typed, all) = counts.fold((0, 0), |sum, counts| (sum.0 + counts.0, sum.1 + counts.1));
    5 * typed >= 2 * all
}

/// Forgets the commits of the scopes that the log mostly leaves out.
fn drop_unlisted_scopes(history: &History, releases: &mut [Work<'_>]) {
    let scope_of = |commit: &Notable| history.nodes[commit.commit].label.scope.as_deref();
    let mut scopes: FxHashMap<Option<&str>, (usize, usize)> = FxHashMap::default();
    for commit in releases.iter().flat_map(|work| &work.notable) {
        let (listed, all) = scopes.entry(scope_of(commit)).or_default();
        (*listed, *all) = (*listed + usize::from(commit.listed), *all + 1);
    }
    let left_out = |name: &str| {
        let (listed, all) = scopes[&Some(name)];
        2 * listed < all && (all > 1 || senses(name).has(Sense::InternalScope))
    };
    releases.iter_mut().for_each(|work| work.notable.retain(|commit| !scope_of(commit).is_some_and(left_out)));
}

/// Whether a commit changes only what users do not run.
fn is_internal(reader: &Reader<'_>, node: &Node) -> bool {
    let internal = |path: &str| {
        paths::is_automation(path) || paths::is_documentation(path) || paths::is_example(path) || paths::is_test(path)
    };
    let changes = reader.commit(node.id).and_then(|commit| reader.changes(&commit));
    changes.is_ok_and(|changes| !changes.is_empty() && changes.iter().all(|change| internal(&change.path)))
}

fn kind(node: &Node) -> Option<Kind> {
    // `Fix: typo` is a sentence that happens to have a colon.
    match node.label.kind.as_deref().filter(|&kind| node.title.starts_with(kind))? {
        _ if node.label.revert || node.is_merge() => None,
        _ if node.label.breaking => Some(Kind::Breaking),
        kind if senses(kind).has(Sense::FeatureType) => Some(Kind::Feature),
        kind if senses(kind).has(Sense::FixType) => Some(Kind::Fix),
        _ => None,
    }
}

impl Listed {
    fn new(scope: &Scope<'_>) -> Self {
        let (log, history, mut listed) = (&scope.source.log, scope.history, Self::default());
        for entry in log.sections.iter().flat_map(|section| &section.entries) {
            listed.titles.insert(Words::of(log.words_at(entry.at)));
            for cite in log.cites(entry) {
                if let Target::Hash(hex) = &cite.target {
                    listed.commits.extend(history.by_hash(hex));
                }
                listed.targets.insert(cite.target);
            }
        }
        listed.titles.extend(listed.commits.iter().map(|&at| history.nodes[at].words()));
        let cited = listed.targets.iter().flat_map(|target| history.citing(target)).chain(&listed.commits).copied();
        let merges = cited.filter(|&at| history.nodes[at].is_merge() && listed.cites(at, &history.nodes[at]));
        Self { merges: Subset::of(history, merges), ..listed }
    }

    /// How the log treats some commits of the release that has this section and range. Reverted ones need no entry.
    fn judge(&self, scope: &Scope<'_>, section: &Section, range: &Range<'_>, commits: &[Index]) -> Vec<Notable> {
        let history = scope.history;
        let undone: FxHashSet<Index> = reverted(range).into_iter().map(|it| it.change).collect();
        // The entry of a pull request stands for all its commits.
        let brought_by = |at: Index| history.between(history.nodes[at].parents[1], Some(history.nodes[at].parents[0]));
        let merged: FxHashSet<Index> = range.among(&self.merges).into_iter().flat_map(brought_by).collect();
        let entries = LazyCell::new(|| {
            let entries = section.entries.iter().take(MOST_ENTRIES);
            entries.map(|entry| Words::of(scope.source.log.words_at(entry.at))).collect::<Vec<_>>()
        });
        let judge = |&at: &Index| {
            let node = &history.nodes[at];
            let kind = kind(node).filter(|_| !undone.contains(&at))?;
            if self.cites(at, node) || merged.contains(&at) {
                return Some(Notable { commit: at, kind, listed: true, excused: true });
            }
            let words = node.words();
            let repeated = self.titles.contains(&words) || entries.iter().any(|entry| words.share_in(entry) >= 90);
            let excused = node.cited.iter().any(|target| self.targets.contains(target))
                || entries.iter().any(|entry| words.likeness(entry) >= 60);
            Some(Notable { commit: at, kind, listed: repeated, excused })
        };
        commits.iter().filter_map(judge).collect()
    }

    fn cites(&self, at: Index, node: &Node) -> bool {
        self.commits.contains(&at) || node.landed.as_deref().is_some_and(|number| self.targets.contains(number))
    }
}

impl<'h> Work<'h> {
    /// The commits that first shipped in the release at `place`.
    fn of(scope: &Scope<'h>, listed: &OnceCell<Listed>, place: usize) -> Self {
        let (history, (release, tag)) = (scope.history, scope.tagged[place]);
        let Some(tip) = history.index(tag.commit) else { return Self::default() };
        let base = place.checked_sub(1).and_then(|before| history.index(scope.tagged[before].1.commit));
        let range = Range::new(history, tip, base);
        let is_new = |at: Index| scope.first_release(at).is_some_and(|first| first.name == tag.name);
        let candidates = scope.changing_package(&range, |at| kind(&history.nodes[at]).is_some() && is_new(at));
        let notable = match candidates.is_empty() {
            true => Vec::new(),
            false => listed.get_or_init(|| Listed::new(scope)).judge(scope, release.section, &range, &candidates),
        };
        Self { range: Some(range), notable, typed: OnceCell::new() }
    }

    /// Of the commits that are no merges, how many have a Conventional Commits type, and how many there are.
    fn typed(&self, history: &History) -> (usize, usize) {
        *self.typed.get_or_init(|| {
            let nodes = self.range.iter().flat_map(Range::commits).map(|&at| &history.nodes[at]);
            let nodes = nodes.filter(|node| !node.is_merge());
            let is_typed = |node: &&Node| node.label.kind.as_deref().is_some_and(|kind| Outline::TYPES.contains(&kind));
            (nodes.clone().filter(is_typed).count(), nodes.count())
        })
    }
}
