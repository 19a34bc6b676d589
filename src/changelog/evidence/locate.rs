//! Finds the change logs in a tree.

use anyhow::{Context, Result, anyhow};

use crate::changelog::parse::{Changelog, file};
use crate::git::Reader;
use crate::model::wording::some_of;
use crate::model::{Entry, Id};

/// A change log to audit.
pub struct Source {
    /// Its path from the root of the repository.
    pub path: String,
    pub log: Changelog,
    /// Its content, if that does not come from the audited commit.
    pub(crate) uncommitted: Option<Vec<u8>>,
}

impl Source {
    /// A file from the disk, taken to be the next version of `path`.
    pub fn on_disk(path: String, content: Vec<u8>) -> Self {
        Self { path, log: Changelog::parse(&content), uncommitted: Some(content) }
    }

    /// The file at `path` in a tree, if there is one.
    pub fn in_tree(reader: &Reader<'_>, tree: Id, path: &str) -> Result<Option<Self>> {
        let Some(entry) = reader.entry(tree, path)?.filter(Entry::is_file) else { return Ok(None) };
        let content = reader.blob(entry.id).with_context(|| format!("cannot read {path}"))?;
        Ok(Some(Self { path: path.to_owned(), log: Changelog::parse(&content), uncommitted: None }))
    }

    /// The log of the whole project: at the root or among the documents, and with a section for some release if any has.
    pub fn of_project(reader: &Reader<'_>, tree: Id) -> Result<Option<Self>> {
        let mut fallback = None;
        for folder in ["", "docs/", "doc/", ".github/"] {
            let names = reader.list(tree, folder)?.into_iter().map(|(name, _)| name);
            let mut ranked: Vec<_> = names.filter_map(|name| Some((file::rank(&name)?, name))).collect();
            ranked.sort();
            for (_, name) in ranked {
                match Self::in_tree(reader, tree, &format!("{folder}{name}"))? {
                    Some(source) if source.log.has_releases() => return Ok(Some(source)),
                    Some(source) if !source.log.sections.is_empty() => fallback = fallback.or(Some(source)),
                    _ => {}
                }
            }
        }
        Ok(fallback)
    }

    /// Every log in a tree that has a section for some release.
    pub fn all(reader: &Reader<'_>, tree: Id) -> Result<Vec<Self>> {
        let sources =
            paths(reader, tree)?.into_iter().filter_map(|path| Self::in_tree(reader, tree, &path).transpose());
        sources.filter(|source| !source.as_ref().is_ok_and(|source| !source.log.has_releases())).collect()
    }
}

/// The paths of the files that are named as change logs are.
pub fn paths(reader: &Reader<'_>, tree: Id) -> Result<Vec<String>> {
    let found = reader.find(tree, &|name| str::from_utf8(name).is_ok_and(|name| file::rank(name).is_some()))?;
    Ok(found.into_iter().filter(|(path, entry)| entry.is_file() && file::is_changelog(path)).map(|it| it.0).collect())
}

/// The error for a log that is not there, with the files that come nearest to it.
pub fn not_found(reader: &Reader<'_>, tree: Id, wanted: Option<&str>) -> anyhow::Error {
    let target = wanted.unwrap_or("CHANGELOG.md").to_lowercase();
    let like = |name: &[u8]| {
        let name = String::from_utf8_lossy(name).to_lowercase();
        file::rank(&name).is_some() || name.ends_with(".md") && strsim::jaro(&name, "changelog.md") > 0.75
    };
    let found = reader.find(tree, &like).unwrap_or_default().into_iter().filter(|(_, entry)| entry.is_file());
    let mut nearest: Vec<String> = found.map(|(path, _)| path).collect();
    nearest.sort_by_cached_key(|path| (!file::is_changelog(path), strsim::levenshtein(&path.to_lowercase(), &target)));
    let problem = match wanted {
        Some(path) => format!("there is no file {path}, on disk or at HEAD"),
        None => "HEAD has no change log of the whole project with a version in a heading".to_owned(),
    };
    match (&nearest[..], wanted) {
        ([], Some(_)) => anyhow!("{problem}"),
        ([], None) => anyhow!("{problem}; commit a CHANGELOG.md, or name the file"),
        (_, Some(_)) => anyhow!("{problem}; the nearest at HEAD: {}", some_of(&nearest, 5)),
        (_, None) => anyhow!("{problem}; name a file, or pass --all. The nearest: {}", some_of(&nearest, 8)),
    }
}
