//! Which commits a report covers.

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::audit::tags::Tags;
use crate::model::wording::some_of;
use crate::model::{Id, Tag, Version};
use crate::repo::{Repo, Revs};

/// What the user asks for.
#[derive(Default)]
pub struct Request {
    /// A tag, another revision or `A..B`; HEAD if `None`.
    pub target: Option<String>,
    /// The monorepo package whose tags count.
    pub prefix: Option<String>,
    /// Bounds on the committer date, in seconds since 1970, both inclusive.
    pub since: Option<i64>,
    pub until: Option<i64>,
    pub paths: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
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
    pub kind: Kind,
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
    pub fn find(repo: &Repo, tags: &Tags, request: Request) -> Result<Self> {
        let Request { target, prefix, since, until, paths } = request;
        ensure!(since.zip(until).is_none_or(|(since, until)| since <= until), "--since is later than --until");
        let target = target.as_deref().unwrap_or("HEAD");
        let (start, to) = target.split_once("..").map_or((None, target), |(start, end)| (Some(start), end));
        if let Some(end) = to.strip_prefix('.') {
            bail!("a release has one end: write {}..{end}, with two dots", start.unwrap_or_default());
        }
        let [start, to] = [start, Some(to)].map(|name| name.map(|name| if name.is_empty() { "HEAD" } else { name }));
        let to = to.unwrap_or(target);
        let (tip, tag, reader) = (resolve(repo, tags, to)?, tags.named(to), repo.reader());
        let prefix = series(tags, prefix)?;
        let named = |tags: Vec<&Tag>| tags.into_iter().map(|tag| (tag.name.clone(), tag.commit)).collect::<Vec<_>>();
        let (kind, bases) = match (start, tag) {
            (Some(start), _) => (Kind::Range, vec![(start.to_owned(), resolve(repo, tags, start)?)]),
            (None, Some(tag)) => (Kind::Release, named(tags.before(&reader, tag))),
            (None, None) if since.or(until).is_some() => (Kind::Period, Vec::new()),
            (None, None) => {
                // Where some tags have no prefix, they are the releases of the whole repository.
                let whole = || tags.prefixes().first().copied().filter(|prefix| prefix.is_empty());
                let bases = named(tags.reached_by(&reader, tip, prefix.as_deref().or_else(whole)));
                (if bases.is_empty() { Kind::History } else { Kind::Unreleased }, bases)
            }
        };
        let line = Revs { specs: vec![tip.to_string()], until, first_parent: true, ..Revs::default() };
        let state = repo.walk(&line)?.next().map(|commit| commit.id);
        let specs = std::iter::once(tip.to_string()).chain(bases.iter().map(|(_, id)| format!("^{id}"))).collect();
        let revs = Revs { specs, since, until, paths, ..Revs::default() };
        let to = tag.map_or(to, |tag| &tag.name).to_owned();
        Ok(Self { kind, bases, to, tip, tag: tag.cloned(), prefix, state, revs })
    }

    /// The previous release, or the start of a range.
    pub fn from(&self) -> Option<&str> {
        self.bases.first().map(|(name, _)| name.as_str())
    }
}

fn resolve(repo: &Repo, tags: &Tags, name: &str) -> Result<Id> {
    let unknown = |error| if name == "HEAD" || repo.is_shallow() { error } else { tags.unknown(name) };
    tags.named(name).map_or_else(|| repo.resolve(name).map_err(unknown), |tag| Ok(tag.commit))
}

/// The prefix that the user means by `api`, `api-v` or `API/`.
fn series(tags: &Tags, typed: Option<String>) -> Result<Option<String>> {
    let Some(typed) = typed else { return Ok(None) };
    let known = tags.prefixes();
    match Version::parse(&format!("{typed} 0.0")).filter(|version| known.contains(&&*version.prefix)) {
        Some(version) => Ok(Some(version.prefix)),
        None => match known.strip_prefix(&[""]).unwrap_or(&known) {
            [] => bail!("no tag has the prefix '{typed}', nor any other"),
            named => bail!("no tag has the prefix '{typed}'; the prefixes are {}", some_of(named, 20)),
        },
    }
}
