//! Which commits a report covers.

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::merges::only_catches_up;
use crate::git::release_tags::Tags;
use crate::git::{Repo, Revs};
use crate::model::wording::some_of;
use crate::model::{Commit, Id, Tag, Version};

/// What the user asks for.
#[derive(Default)]
pub struct Request {
    /// A tag, another revision or `A..B`; HEAD if `None`.
    pub target: Option<String>,
    /// The monorepo package whose tags count.
    pub prefix: Option<String>,
    /// Bounds on when a commit reached the branch, in seconds since 1970, both inclusive.
    pub since: Option<i64>,
    pub until: Option<i64>,
    pub paths: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ScopeKind {
    /// What a tag adds to the previous release.
    Release,
    /// What no release holds yet.
    Unreleased,
    /// `A..B`.
    Range,
    /// The commits between two dates, whatever the tags.
    Period,
    /// Everything, since there is no release.
    History,
}

/// The commits of a report, and what to call them.
pub struct Scope {
    pub kind: ScopeKind,
    /// The names and commits of what is left out with all its history. The previous release comes first.
    pub bases: Vec<(String, Id)>,
    /// The end of the range, as it was named.
    pub to: String,
    pub tip: Id,
    /// The tag that `to` names.
    pub tag: Option<Tag>,
    pub prefix: Option<String>,
    /// The commit whose tree is the state at the end: the tip, or the last one on its line before `--until`.
    pub state: Option<Id>,
    pub revs: Revs,
}

impl Scope {
    pub fn find(repo: &Repo, request: Request) -> Result<Self> {
        let Request { target, prefix, since, until, paths } = request;
        ensure!(since.zip(until).is_none_or(|(since, until)| since <= until), "--since is later than --until");
        let target = target.as_deref().unwrap_or("HEAD");
        let (start, to) = target.split_once("..").map_or((None, target), |(start, end)| (Some(start), end));
        if let Some(end) = to.strip_prefix('.') {
            bail!("a release has one end: write {}..{end}, with two dots", start.unwrap_or_default());
        }
        let [start, to] = [start, Some(to)].map(|name| name.map(|name| if name.is_empty() { "HEAD" } else { name }));
        let to = to.unwrap_or(target);
        let ((tip, tag), reader) = (resolve(repo, to)?, repo.reader());
        let prefix = prefix.map(|typed| series(Tags::of(repo)?, &typed)).transpose()?;
        let named = |tags: Vec<&Tag>| tags.into_iter().map(|tag| (tag.name.clone(), tag.commit)).collect::<Vec<_>>();
        let (kind, bases) = match (start, &tag) {
            (Some(start), _) => (ScopeKind::Range, vec![(start.to_owned(), resolve(repo, start)?.0)]),
            (None, Some(tag)) => (ScopeKind::Release, named(Tags::of(repo)?.before(&reader, tag))),
            (None, None) if since.or(until).is_some() => (ScopeKind::Period, Vec::new()),
            (None, None) => {
                let tags = Tags::of(repo)?;
                // Where some tags have no prefix, they are the releases of the whole repository.
                let whole = || tags.prefixes().first().copied().filter(|prefix| prefix.is_empty());
                let bases = named(tags.reached_by(&reader, tip, prefix.as_deref().or_else(whole)));
                // The command in a report names a hash, and must find the same commits once they are released.
                if let Some((tag, _)) =
                    bases.first().filter(|(_, base)| *base == tip && to.len() >= 7 && tip.starts_with(to))
                {
                    return Self::find(repo, Request { target: Some(tag.clone()), prefix: None, since, until, paths });
                }
                (if bases.is_empty() { ScopeKind::History } else { ScopeKind::Unreleased }, bases)
            }
        };
        let line = Revs { specs: vec![tip.to_string()], until, first_parent: true, ..Revs::default() };
        let state = repo.walk(&line)?.next().map(|commit| commit.id);
        let specs = std::iter::once(tip.to_string()).chain(bases.iter().map(|(_, id)| format!("^{id}"))).collect();
        let revs = repo.by_landing(Revs { specs, since, until, paths, ..Revs::default() })?;
        let to = tag.as_ref().map_or(to, |tag| &tag.name).to_owned();
        Ok(Self { kind, bases, to, tip, tag, prefix, state, revs })
    }

    /// The places where git cannot tell whether some commits reached the branch within the period.
    pub(super) fn doubts(&self, repo: &Repo) -> Result<Vec<String>> {
        let (Revs { since, until, specs, .. }, mut doubts) = (&self.revs, Vec::new());
        if since.or(*until).is_none() {
            return Ok(doubts);
        }
        let period = since.unwrap_or(i64::MIN)..=until.unwrap_or(i64::MAX);
        let is_within = |commit: &Commit| period.contains(&commit.committer.time.timestamp());
        let mut line = repo.walk(&Revs { specs: specs.clone(), first_parent: true, ..Revs::default() })?.peekable();
        while let Some(commit) = line.next() {
            let (id, is_across) = (commit.id.short(), |other: &Commit| is_within(other) != is_within(&commit));
            if let Some(parent) = line.peek().filter(|it| it.committer.time > commit.committer.time && is_across(it)) {
                let parent = parent.id.short();
                doubts.push(format!("{id} is dated before its parent {parent}, so either may be in the wrong period"));
            }
            // After `git pull` and a push, the branch had the second parent first. A side that takes in other branches
            // is no one's local work.
            if let [ours, theirs] = commit.parents[..]
                && only_catches_up(commit.subject())
                && repo.walk_between(&[ours], &[theirs]).all(|it| !it.is_merge() || only_catches_up(it.subject()))
                && repo
                    .walk_between(&[ours], &[theirs])
                    .chain(repo.walk_between(&[theirs], &[ours]))
                    .any(|it| is_across(&it))
            {
                doubts.push(format!("{id} merges the main branch in, so what it joins may be in the wrong period"));
            }
        }
        Ok(doubts)
    }

    /// The previous release, or the start of a range.
    pub fn from(&self) -> Option<&str> {
        self.bases.first().map(|(name, _)| name.as_str())
    }
}

/// The commit that a name stands for, and the tag if it is one.
fn resolve(repo: &Repo, name: &str) -> Result<(Id, Option<Tag>)> {
    if let Some(tag) = repo.tag(name)? {
        return Ok((tag.commit, Some(tag)));
    }
    match repo.resolve(name) {
        Err(_) if name != "HEAD" && !repo.is_shallow() => Err(Tags::of(repo)?.unknown(name)),
        commit => Ok((commit?, None)),
    }
}

/// The prefix that the user means by `api`, `api-v` or `API/`.
fn series(tags: Tags<'_>, typed: &str) -> Result<String> {
    let known = tags.prefixes();
    match Version::parse(&format!("{typed} 0.0")).filter(|version| known.contains(&&*version.prefix)) {
        Some(version) => Ok(version.prefix),
        None => match known.strip_prefix(&[""]).unwrap_or(&known) {
            [] => bail!("no tag has the prefix '{typed}', nor any other"),
            named => bail!("no tag has the prefix '{typed}'; the prefixes are {}", some_of(named, 20)),
        },
    }
}
