//! Which release comes before which, by ancestry.

use std::collections::BinaryHeap;

use anyhow::{Result, anyhow};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::git::{Reader, Repo, Tag};
use crate::model::{Id, Version};

/// How many more commits to read, once only those behind a tag are left, to see whether one tag reaches another
/// against their dates. Giving up can name one release too many, but never changes which commits are released.
const PATIENCE: usize = 500;

/// The tags of a repository, in the order of their versions. Tags with no version come first.
#[derive(Clone, Copy)]
pub struct Tags<'r> {
    all: &'r [Tag],
}

impl<'r> Tags<'r> {
    /// Only the first call for a repository reads them.
    pub fn of(repo: &'r Repo) -> Result<Self> {
        Ok(Self { all: repo.tags()? })
    }

    /// The tags with a version, oldest version first, without floating ones such as `v1` beside `v1.4.2`.
    pub fn releases(self) -> impl Iterator<Item = (&'r Tag, &'r Version)> {
        let versioned = move || self.all.iter().filter_map(|tag| Some((tag, tag.version.as_ref()?)));
        let stems: FxHashSet<(Id, &str, &[u64])> = versioned()
            .filter(|(_, version)| !version.is_pre_release())
            .flat_map(|(tag, v)| (1..v.numbers.len().min(3)).map(|n| (tag.commit, &*v.prefix, &v.numbers[..n])))
            .collect();
        versioned().filter(move |(tag, version)| !stems.contains(&(tag.commit, &version.prefix, &version.numbers)))
    }

    /// The monorepo prefixes in use, sorted. The empty one stands for `v1.0.0`.
    pub fn prefixes(self) -> Vec<&'r str> {
        let mut prefixes: Vec<&str> = self.releases().map(|(_, version)| &*version.prefix).collect();
        prefixes.dedup();
        prefixes
    }

    /// The releases that `tag` builds on, as [`latest`] gives them. They have its prefix, and only a pre-release
    /// builds on pre-releases. A tag with no version builds on any tag.
    pub fn before(self, reader: &Reader<'_>, tag: &Tag) -> Vec<&'r Tag> {
        let Some(own) = &tag.version else {
            return latest(reader, tag.commit, self.all.iter().filter(|other| other.commit != tag.commit));
        };
        let series = self.releases().filter(|(other, version)| {
            version.prefix == own.prefix
                && (own.is_pre_release() || !version.is_pre_release())
                && (other.commit != tag.commit || *version < own)
        });
        latest(reader, tag.commit, series.map(|(other, _)| other))
    }

    /// The releases that the next release at `tip` would build on, of one prefix or of any. Pre-releases count only
    /// while there is no other release.
    pub fn reached_by(self, reader: &Reader<'_>, tip: Id, prefix: Option<&str>) -> Vec<&'r Tag> {
        let series = |pre: bool| {
            let fits = |v: &Version| v.is_pre_release() == pre && prefix.is_none_or(|prefix| v.prefix == prefix);
            latest(reader, tip, self.releases().filter(|(_, version)| fits(version)).map(|(tag, _)| tag))
        };
        Some(series(false)).filter(|found| !found.is_empty()).unwrap_or_else(|| series(true))
    }

    /// The error for a name that is no tag, with the tags that come nearest to it.
    pub fn unknown(self, name: &str) -> anyhow::Error {
        let (wanted, typed) = (Version::parse(name), name.to_lowercase());
        let place = self.all.partition_point(|tag| tag.version < wanted);
        let mut ranked: Vec<_> = (self.all.iter().enumerate())
            .map(|(at, tag)| {
                let same = wanted.iter().zip(&tag.version).any(|(a, b)| a.cmp_bare(b).is_eq());
                let steps = if at < place { place - at } else { at - place + 1 };
                let neighbour = wanted.is_some() && steps == 1;
                (!same, !neighbour, strsim::damerau_levenshtein(&typed, &tag.name.to_lowercase()), steps, &*tag.name)
            })
            .collect();
        ranked.sort_unstable();
        let nearest: Vec<&str> = ranked.iter().take(3).map(|rank| rank.4).collect();
        if nearest.is_empty() {
            return anyhow!("unknown tag '{name}': this repository has no tags (`git fetch --tags` brings a remote's)");
        }
        anyhow!("unknown tag '{name}'; the nearest tags are {}", nearest.join(", "))
    }
}

/// Those of `tags` that `tip` reaches and that no other of them reaches; of several on one commit, the last.
/// There is more than one where a maintenance release was merged, and then the one on the first-parent line leads.
///
/// It reads each commit at most twice. Dates only order the search, so that it ends near the previous tags.
fn latest<'t>(reader: &Reader<'_>, tip: Id, tags: impl Iterator<Item = &'t Tag>) -> Vec<&'t Tag> {
    let tagged: FxHashMap<Id, &Tag> = tags.map(|tag| (tag.commit, tag)).collect();
    if tagged.is_empty() {
        return Vec::new();
    }
    let entry = |id, behind: bool| reader.commit(id).ok().map(|it| (it.committer.time, behind, id, it.parents.clone()));
    let mut queue: BinaryHeap<_> = entry(tip, false).into_iter().collect();
    // For each commit that was queued, whether a tag is known to reach it.
    let mut known: FxHashMap<Id, bool> = FxHashMap::default();
    let (mut found, mut ahead, mut patience) = (FxHashMap::<Id, &Tag>::default(), queue.len(), PATIENCE);
    while let Some((_, behind, id, parents)) = queue.pop().filter(|_| ahead > 0 || found.len() > 1 && patience > 0) {
        ahead -= usize::from(!behind);
        patience = if behind { patience.saturating_sub(1) } else { PATIENCE };
        if !behind && known.get(&id) == Some(&true) {
            continue;
        }
        found.extend(tagged.get(&id).filter(|_| !behind).map(|&tag| (id, tag)));
        let behind = behind || tagged.contains_key(&id);
        for parent in parents {
            if known.get(&parent).is_none_or(|&was| behind && !was) {
                known.insert(parent, behind);
                found.remove(&parent);
                ahead += entry(parent, behind).map_or(0, |entry| {
                    queue.push(entry);
                    usize::from(!behind)
                });
            }
        }
    }
    let line = std::iter::successors(Some(tip), |&id| reader.commit(id).ok()?.parents.first().copied());
    // `git replace` can make a commit its own ancestor.
    let mut seen = FxHashSet::default();
    let mut line = line.take_while(|&id| seen.insert(id));
    let first = if found.len() > 1 { line.find(|id| tagged.contains_key(id)) } else { None };
    let mut found: Vec<&Tag> = found.into_values().collect();
    found.sort_by_key(|tag| std::cmp::Reverse((Some(tag.commit) == first, &tag.version, &tag.name)));
    found
}
