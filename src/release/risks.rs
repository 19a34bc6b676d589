//! What needs a look before software ships: breaking changes, migrations, tests switched off, dependencies and CI.
//! None of it is a fault. The release report and the Markdown of `check` both list it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::files::value::is_version_range;
use crate::files::{Switch, locks, paths, switched_off_tests};
use crate::git::{Reader, Snapshot};
use crate::model::wording::one_line;
use crate::model::{Audit, Change, Commit, Commits, Entry, Id, Trees, digest};

/// `BREAKING CHANGE:`, `breaking(api):` or `[breaking]` at the start of a line, or `* feat!:` as a step of a squash.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let (word, scope) = ("breaking(?:[ -]changes?)?", r"(?:\([^)\n]*\))?");
    let label = format!(r"^[ *-]*(?:\[[^\]\n]{{2,}}\] *)*?(?:\[{word}\]:?|{word}{scope}[*!]*:)");
    let step = format!(r"^\* (?:feat|fix|refactor|perf|build|chore){scope}!:");
    Regex::new(&format!("(?im){label}|{step}")).expect("the pattern is valid")
});

/// How a template's question about breaking changes is answered when there is none.
static NOTHING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)^\W*(?:none\b|n/a\b|no *(?:$|[^\w ]))").expect("the pattern is valid"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    Breaking,
    Migration,
    TestOff,
    Dependency,
    Ci,
}

#[derive(Serialize)]
pub struct Risk {
    pub topic: Topic,
    /// The file, unless it is a commit that says it is breaking.
    pub path: Option<String>,
    pub line: Option<u32>,
    /// The dependency, how a test is switched off, or the words that announce a breaking change.
    pub name: Option<String>,
    /// What the body of the message says is broken.
    pub detail: Option<String>,
    /// A file or a dependency before the first of the commits and after the last; `None` where it does not exist.
    pub before: Option<State>,
    pub after: Option<State>,
    /// Newest first.
    pub commits: Vec<Id>,
    /// Whether it is a package of the same project, which only moves to each new version with it.
    #[serde(skip)]
    only_follows: bool,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct State {
    #[serde(skip)]
    digest: u64,
    /// Only if it is plainly a version: an address in its place may hold a login.
    pub version: Option<String>,
}

/// The risks of a range, with all that several commits do to one file or dependency folded into one.
#[derive(Default)]
pub struct Risks(BTreeMap<Key, (Risk, Ends)>);

/// The states that steps begin at and that no step leads to, and those that steps lead to and that no step leaves.
/// Dates can put a commit after its parent in a walk, so steps are joined by their states and not by their order.
#[derive(Default)]
struct Ends {
    first: Vec<Option<State>>,
    last: Vec<Option<State>>,
}

impl Ends {
    fn join(&mut self, step: &Risk) {
        let mut meet = |state: &Option<State>, is_first: bool| {
            let (own, other) =
                if is_first { (&mut self.first, &mut self.last) } else { (&mut self.last, &mut self.first) };
            match other.iter().rposition(|it| it == state) {
                Some(at) => _ = other.remove(at),
                None => own.push(state.clone()),
            }
        };
        meet(&step.after, false);
        meet(&step.before, true);
    }
}

/// The topic, path, line and name of a risk.
type Key = (Topic, Option<String>, Option<u32>, Option<String>);

impl Risks {
    /// Adds those of the next commit of a walk, which goes newest first.
    pub fn add(&mut self, audit: &Audit, found: Vec<Risk>) {
        // A revert shows in the states of files and dependencies. The others have none.
        let stands = |risk: &Risk| audit.reverted_by.is_none() || risk.has_states();
        for risk in found.into_iter().filter(stands) {
            self.insert(Risk {
                commits: Vec::from_iter([audit.commit.id].into_iter().filter(|id| !id.is_pending())),
                ..risk
            });
        }
    }

    /// Adds the entries that a change log calls breaking, but for those that repeat a breaking subject or entry.
    pub(super) fn add_entries(&mut self, file: &str, entries: Vec<(u32, String)>) {
        let subjects = self.of(Topic::Breaking).filter_map(|risk| risk.name.as_ref());
        let described = subjects.map(|subject| crate::message::subject(subject).description.to_lowercase());
        let mut told = Vec::from_iter(described.filter_map(|it| Some(it.split(" (#").next()?.to_owned())));
        for (line, entry) in entries {
            let words = entry.to_lowercase();
            if !told.iter().any(|description| !description.is_empty() && words.contains(description)) {
                self.insert(Risk { line: Some(line), name: Some(entry), ..Risk::new(Topic::Breaking, Some(file)) });
                told.push(words);
            }
        }
    }

    fn insert(&mut self, risk: Risk) {
        let key = (risk.topic, risk.path.clone(), risk.line, risk.name.clone());
        match self.0.get_mut(&key) {
            Some((net, ends)) => {
                ends.join(&risk);
                (net.before, net.after) = (ends.first.last().cloned().flatten(), ends.last.first().cloned().flatten());
                net.only_follows &= risk.only_follows;
                net.commits.extend(risk.commits);
            }
            None => {
                let mut ends = Ends::default();
                ends.join(&risk);
                self.0.insert(key, (risk, ends));
            }
        }
    }

    /// By topic and path, less what ends as it began.
    pub fn iter(&self) -> impl Iterator<Item = &Risk> {
        let has_effect =
            |risk: &&Risk| matches!(risk.topic, Topic::Breaking | Topic::TestOff) || risk.before != risk.after;
        self.0.values().map(|(risk, _)| risk).filter(has_effect).filter(|risk| !risk.only_follows)
    }

    pub fn of(&self, topic: Topic) -> impl Iterator<Item = &Risk> {
        self.iter().take_while(move |risk| risk.topic <= topic).filter(move |risk| risk.topic == topic)
    }
}

impl Risk {
    /// Those of one commit, or of the net change of a branch.
    pub fn find(reader: &Reader<'_>, audit: &Audit) -> Vec<Self> {
        let of_merge = audit.commit.is_merge().then(|| added_by_merge(reader, &audit.commit)).flatten();
        let changes = of_merge.as_ref().unwrap_or(&audit.footprint.changes);
        let mut risks = Vec::from_iter(breaking_change(audit).map(|words| Self {
            name: Some(audit.commit.subject().to_owned()),
            detail: Some(words).filter(|words| !words.is_empty()),
            ..Self::new(Topic::Breaking, None)
        }));
        let is_shipped = |path: &str| !paths::is_set_aside(path) && !paths::is_test(path) && !paths::is_example(path);
        let says_migration = audit.facts.subject.description.to_lowercase().contains("migration");
        let changes_manifest = changes.iter().any(|change| paths::is_manifest(&change.path));
        for change @ Change { path, .. } in changes {
            if paths::is_pipeline(path) && !paths::is_set_aside(path) {
                risks.push(Self::of_file(Topic::Ci, change));
            } else if (paths::is_migration(path) || says_migration && paths::is_database_code(path)) && is_shipped(path)
            {
                risks.push(Self::of_file(Topic::Migration, change));
            } else if paths::is_manifest(path) && is_shipped(path) {
                let whole = || vec![Self::of_file(Topic::Dependency, change)];
                risks.extend(Self::of_manifest(reader, change).unwrap_or_else(whole));
            } else if paths::is_lock(path) && !changes_manifest && is_shipped(path) {
                risks.push(Self::of_file(Topic::Dependency, change));
            }
        }
        risks.extend(switched_off_tests(&Snapshot::new(reader, &audit.commit), changes).into_iter().map(|test| {
            let how = match test.switch {
                Switch::Skip => "skipped",
                Switch::ConditionalSkip => "skipped under a condition",
                Switch::Focus => "runs alone",
            };
            Self { line: Some(test.line), name: Some(how.to_owned()), ..Self::new(Topic::TestOff, Some(&test.path)) }
        }));
        risks
    }

    fn new(topic: Topic, path: Option<&str>) -> Self {
        let (line, name, detail, before, after, commits, only_follows) = Default::default();
        Self { topic, path: path.map(str::to_owned), line, name, detail, before, after, commits, only_follows }
    }

    fn has_states(&self) -> bool {
        self.before.is_some() || self.after.is_some()
    }

    fn of_file(topic: Topic, change: &Change) -> Self {
        let state = |entry: Entry| State { digest: digest(entry.id), version: None };
        Self { before: change.old.map(state), after: change.new.map(state), ..Self::new(topic, Some(&change.path)) }
    }

    /// One for each dependency that changes; `None` if the manifest cannot be read.
    fn of_manifest(reader: &Reader<'_>, change: &Change) -> Option<Vec<Self>> {
        let read = |entry: Option<Entry>| match entry {
            Some(entry) => locks::dependencies(&change.path, &reader.blob(entry.id).ok()?),
            None => Some(BTreeMap::new()),
        };
        let (old, new) = (read(change.old)?, read(change.new)?);
        let own = |entry: Option<Entry>| locks::own_version(&change.path, &reader.blob(entry?.id).ok()?);
        let own = std::cell::LazyCell::new(|| own(change.old).zip(own(change.new)));
        let is_sibling = |name: &String| {
            let is = |range: Option<&String>, own: &str| {
                range.is_some_and(|it| it.trim_start_matches(['^', '~', '=']) == own)
            };
            own.as_ref().is_some_and(|(before, after)| is(old.get(name), before) && is(new.get(name), after))
        };
        let state =
            |range: &String| State { digest: digest(range), version: is_version_range(range).then(|| range.clone()) };
        let names: BTreeSet<&String> = old.keys().chain(new.keys()).filter(|&it| old.get(it) != new.get(it)).collect();
        let risk = |name: &String| Self {
            name: Some(name.clone()),
            before: old.get(name).map(state),
            after: new.get(name).map(state),
            only_follows: is_sibling(name),
            ..Self::new(Topic::Dependency, Some(&change.path))
        };
        Some(names.into_iter().map(risk).collect())
    }
}

/// The files that a merge changes although all its parents agree on them, and so on no other commit's account.
fn added_by_merge(reader: &Reader<'_>, merge: &Commit) -> Option<Vec<Change>> {
    let merged = Snapshot::new(reader, merge);
    let mut changes = merged.merged_by_hand()?;
    changes.retain(|it| merge.parents[1..].iter().all(|&parent| merged.entry_in(parent, &it.path) == Some(it.old)));
    Some(changes)
}

/// What the message says is broken, if it calls anything breaking. That is empty where the subject says it all.
pub(super) fn breaking_change(audit: &Audit) -> Option<String> {
    let (message, subject) = (audit.commit.message.trim_start(), audit.commit.subject());
    if !audit.facts.subject.breaking && !["reaking", "REAKING", "!:"].iter().any(|mark| message.contains(mark)) {
        return None;
    }
    let is_trailer = |line: &str| audit.facts.trailers.iter().any(|it| line.split(':').next() == Some(&it.key));
    let goes_on = |line: &&str| !line.trim().is_empty() && !is_trailer(line) && !LABEL.is_match(line);
    let (mut in_subject, mut told) = (crate::message::subject(subject).breaking, Vec::new());
    for label in LABEL.find_iter(message) {
        let mut lines = message[label.end()..].trim_start_matches(['*', ' ', '\r', '\n']).lines();
        let first = lines.next().unwrap_or_default();
        if label.start() == 0 {
            in_subject = true;
        } else if !NOTHING.is_match(first) {
            let is_item = label.as_str().trim_start().starts_with("* ");
            told.push(
                lines.take_while(|line| !is_item && goes_on(line)).fold(first.to_owned(), |all, it| all + " " + it),
            );
        }
    }
    (in_subject || !told.is_empty()).then(|| one_line(&told.join("; "), 2_000))
}
