//! The merge that speaks for a commit: that of its pull request, or else that of its branch.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::trail::{request_in, tickets};
use crate::git::{Landings, Reader};
use crate::model::{Commit, Id, Trailer};

pub(super) struct Merge {
    pub id: Id,
    /// `#12`, or on GitLab `!12`.
    pub pull_request: Option<String>,
    /// The subject, or if that is a forge's formula, the title of the pull request where the body has it.
    pub title: Option<String>,
    pub trailers: Vec<Trailer>,
    pub names_ticket: bool,
}

/// Reads merges from the history, since a path filter leaves them out of the walk.
pub(super) struct Merges<'a> {
    reader: Reader<'a>,
    landings: &'a Landings,
    prefixes: &'a [String],
    /// For each merge that was read, the one that speaks for it and for what it brings.
    known: FxHashMap<Id, Option<Arc<Merge>>>,
}

impl<'a> Merges<'a> {
    pub fn new(reader: Reader<'a>, landings: &'a Landings, prefixes: &'a [String]) -> Self {
        Self { reader, landings, prefixes, known: FxHashMap::default() }
    }

    /// Of nested merges, the innermost pull request wins, and else the outermost branch.
    pub fn of(&mut self, commit: &Commit) -> Option<Arc<Merge>> {
        let nearest = if commit.is_merge() { Some(commit.id) } else { self.landings.merge_of(commit.id) };
        let outwards = std::iter::successors(nearest, |&id| self.landings.merge_of(id));
        let unread: Vec<Id> = outwards.take_while(|id| !self.known.contains_key(id)).collect();
        for id in unread.into_iter().rev() {
            let outer = self.landings.merge_of(id).and_then(|outer| self.known[&outer].clone());
            let merge = match (self.read(id), outer) {
                (Some(own), outer) if own.pull_request.is_some() || outer.is_none() => Some(Arc::new(own)),
                (_, outer) => outer,
            };
            self.known.insert(id, merge);
        }
        self.known[&nearest?].clone()
    }

    fn read(&self, id: Id) -> Option<Merge> {
        let commit = self.reader.commit(id).ok()?;
        let facts = crate::message::facts(&commit.message, self.prefixes).unwrap_or_default();
        let (pull_request, subject) = (request_in(&commit, &facts), commit.subject());
        if pull_request.is_none() && only_catches_up(subject) {
            return None;
        }
        let mut body = commit.message.trim_start().lines().skip(1).filter(|line| !line.trim().is_empty());
        let is_prose = |line: &&str| !facts.trailers.iter().any(|trailer| line.starts_with(&trailer.key));
        let is_formula = pull_request.is_some() && subject.starts_with("Merge ");
        let title = if is_formula { body.next().filter(is_prose) } else { Some(subject) };
        let title = title.map(|title| title.trim().to_owned());
        let names_ticket = tickets(&facts).next().is_some();
        Some(Merge { id, pull_request, title, names_ticket, trailers: facts.trailers })
    }
}

/// Whether a merge takes in the main branch, as `git pull` does. What that brings is no one change.
pub(super) fn only_catches_up(subject: &str) -> bool {
    let branch = subject.strip_prefix("Merge ").and_then(|rest| rest.split('\'').nth(1)?.rsplit('/').next());
    matches!(branch, Some("main" | "master" | "trunk"))
}
