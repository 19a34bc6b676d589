//! Jira keys in subjects, which are tickets where the history shows that their project is in use.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Event, Kind, Source};
use crate::config::Config;
use crate::git::Repo;
use crate::model::path::file_name;
use crate::model::wording::one_line;
use crate::model::{Commit, Facts, Id, IssueKind};

/// How many commits before HEAD, and before the first commit with a key, show which projects are in use.
const COMMITS_READ: usize = 5000;
/// A project is in use if those set apart this many of its keys, or one key in this many subjects.
const LEAST_KEYS: usize = 2;
const LEAST_SUBJECTS: usize = 3;
/// The keys of one subject that are read.
const MOST_KEYS: usize = 20;

/// The Jira projects that a history uses. It is read when the first key turns up.
#[derive(Default)]
pub(super) struct Projects(OnceCell<FxHashSet<String>>);

impl Projects {
    /// Whether the project of a key in this commit's subject is in use.
    pub fn has(&self, repo: &Repo, commit: Id, key: &str) -> bool {
        self.0.get_or_init(|| projects_in_use(repo, commit)).contains(project(key))
    }
}

fn projects_in_use(repo: &Repo, commit: Id) -> FxHashSet<String> {
    let mut by_project: FxHashMap<String, (FxHashSet<String>, FxHashSet<Id>)> = FxHashMap::default();
    let tips = repo.head().filter(|&head| head != commit).into_iter().chain([commit]);
    for commit in tips.flat_map(|tip| repo.walk_between(&[tip], &[]).take(COMMITS_READ)) {
        for (key, _) in keys(commit.subject()).filter(|&(_, is_set_apart)| is_set_apart) {
            let (keys, commits) = by_project.entry(project(key).to_owned()).or_default();
            keys.insert(key.to_owned());
            commits.insert(commit.id);
        }
    }
    // The parser knows the families that are no issues, such as `UTF-8` and `ADR-12`.
    let is_jira = |project: &str| {
        crate::message::closed_issue(&format!("{project}-1"), &[]).is_some_and(|it| it.kind == IssueKind::Jira)
    };
    by_project
        .into_iter()
        .filter(|(project, (keys, commits))| {
            (keys.len() >= LEAST_KEYS || commits.len() >= LEAST_SUBJECTS) && is_jira(project)
        })
        .map(|it| it.0)
        .collect()
}

/// An `updates` event for each key in the subject that no keyword governs. Those of a configured project go to `sure`,
/// and the others are returned, for [`Projects`] to decide.
pub(super) fn events(commit: &Commit, facts: &Facts, config: &Config, sure: &mut Vec<Event>) -> Vec<Event> {
    let mut seen: FxHashSet<String> =
        sure.iter().filter_map(|event| Some(file_name(event.issue.as_ref()?).to_owned())).collect();
    let mut unsure = Vec::new();
    // The subject of a revert quotes another commit's.
    for (key, _) in keys(commit.subject()).filter(|_| !facts.subject.revert).take(MOST_KEYS) {
        let reference = facts.issues.iter().find(|reference| reference.id == key);
        if seen.insert(key.to_owned()) && reference.is_none_or(|it| !it.negated) {
            let is_configured = config.issues.prefixes.iter().any(|it| it.trim_end_matches('-') == project(key));
            (if is_configured { &mut *sure } else { &mut unsure }).push(Event {
                issue: Some(key.to_owned()),
                words: reference.map(|it| it.at).into_iter().collect(),
                ..Event::new(Kind::Updates, Source::Message, None, one_line(commit.subject(), 200))
            });
        }
    }
    unsure
}

fn project(key: &str) -> &str {
    key.split('-').next().unwrap_or_default()
}

/// Each `PROJ-7` in a subject, and whether it is set apart as a ticket is: first, in brackets, after a type such as
/// `fix:`, or at the start of a branch's name.
fn keys(subject: &str) -> impl Iterator<Item = (&str, bool)> {
    subject.match_indices('-').filter_map(|(hyphen, _)| {
        let before = subject[..hyphen].trim_end_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit());
        let after = subject[hyphen + 1..].trim_start_matches(|c: char| c.is_ascii_digit());
        let (project, number) = (&subject[before.len()..hyphen], &subject[hyphen + 1..subject.len() - after.len()]);
        let is_version = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let is_key = project.len() > 1
            && project.starts_with(|c: char| c.is_ascii_uppercase())
            && number.starts_with(|c: char| c != '0')
            && !before.ends_with(char::is_alphanumeric)
            && !after.starts_with(char::is_alphanumeric)
            && !is_version;
        let is_set_apart = before.is_empty() || before.trim_end().ends_with(['[', '(', '/', ':', '\'']);
        is_key.then(|| (&subject[before.len()..subject.len() - after.len()], is_set_apart))
    })
}
