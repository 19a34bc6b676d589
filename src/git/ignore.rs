//! What the `.gitignore`, `.gitattributes` and `.gitmodules` files of a tree say of a path.
//!
//! Only tracked files count. A user's own excludes would make findings differ from clone to clone.

use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use gix::attrs::StateRef;
use gix::attrs::search::{MetadataCollection, Outcome};
use gix::glob::pattern::Case;
use gix::glob::search::pattern::List;
use gix::ignore::search::{Ignore, pattern_matching_relative_path};

use super::Reader;
use crate::model::{Bytes, Cache, Entry, Id, IgnoreRule, digest};

/// One thread's parsed files. Most commits share them with their parents.
pub(super) struct PatternFiles {
    /// By the id of a folder: its `.gitignore`.
    in_folder: Cache<Id, Option<Rc<List<Ignore>>>>,
    /// By the id of the file.
    ignores: Cache<Id, Rc<List<Ignore>>>,
    /// By a digest of the places and ids of all the files above a path.
    attributes: Cache<u64, Rc<(gix::attrs::Search, MetadataCollection)>>,
}

impl Default for PatternFiles {
    fn default() -> Self {
        Self { in_folder: Cache::new(2000), ignores: Cache::new(50_000), attributes: Cache::new(50_000) }
    }
}

/// Where each component of a path begins.
fn starts(path: &str) -> impl Iterator<Item = usize> {
    [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1))
}

impl Reader<'_> {
    /// The id of each folder above a path, from the root down, as far as the tree has them.
    fn folders_above(&self, tree: Id, path: &str) -> Result<Vec<Id>> {
        let mut folders = vec![tree];
        for name in path.split('/').take(path.matches('/').count()) {
            match self.entry(folders[folders.len() - 1], name)?.filter(Entry::is_folder) {
                Some(folder) => folders.push(folder.id),
                None => break,
            }
        }
        Ok(folders)
    }

    fn file_in(&self, folder: Id, name: &str) -> Result<Option<Id>> {
        Ok(self.entry(folder, name)?.filter(Entry::is_file).map(|file| file.id))
    }

    fn ignore_file(&self, folder: Id) -> Result<Option<Rc<List<Ignore>>>> {
        let PatternFiles { in_folder, ignores, .. } = &self.pattern_files;
        if let Some(list) = in_folder.get(&folder) {
            return Ok(list);
        }
        let parse = |id| -> Result<_> {
            let list = Rc::new(List::from_bytes(&self.blob(id)?, ".gitignore".into(), None, Ignore::default())?);
            ignores.put(id, list.clone(), list.patterns.len() + 1);
            Ok(list)
        };
        let list = self.file_in(folder, ".gitignore")?.map(|id| ignores.get(&id).map_or_else(|| parse(id), Ok));
        let list = list.transpose()?;
        in_folder.put(folder, list.clone(), 1);
        Ok(list)
    }

    /// The line that decides whether a path is ignored. A folder is written with a slash at its end.
    pub(super) fn ignore_rule(&self, tree: Id, path: &str) -> Result<Option<IgnoreRule>> {
        let (path, is_folder) = path.strip_suffix('/').map_or((path, false), |folder| (folder, true));
        let mut lists = Vec::new();
        for (start, folder) in starts(path).zip(self.folders_above(tree, path)?) {
            lists.extend(self.ignore_file(folder)?.map(|list| (start, list)));
        }
        let last_match = |end: usize| {
            lists.iter().rev().filter(|(start, _)| *start < end).find_map(|(start, list)| {
                let below = &path[*start..end];
                let (name_at, is_dir) = (below.rfind('/').map(|at| at + 1), is_folder || end < path.len());
                let found = pattern_matching_relative_path(list, below.into(), name_at, Some(is_dir), Case::Sensitive)?;
                Some(IgnoreRule {
                    file: format!("{}.gitignore", &path[..*start]),
                    line: found.sequence_number,
                    pattern: found.pattern.to_string(),
                    ignores: !found.pattern.is_negative(),
                })
            })
        };
        // git never looks into an ignored folder, so nothing in one can be excepted.
        let mut of_folders = path.match_indices('/').filter_map(|(end, _)| last_match(end));
        Ok(of_folders.find(|rule| rule.ignores).or_else(|| last_match(path.len())))
    }

    /// The value of an attribute of a file: `true` if it is set, `false` if it is unset.
    pub(super) fn attribute(&self, tree: Id, path: &str, name: &str) -> Result<Option<String>> {
        let mut files = Vec::new();
        for (start, folder) in starts(path).zip(self.folders_above(tree, path)?) {
            files.extend(self.file_in(folder, ".gitattributes")?.map(|id| (&path[..start], id)));
        }
        let parse = || -> Result<_> {
            let mut names = MetadataCollection::default();
            let mut search = gix::attrs::Search::new_globals(None::<&Path>, &mut Vec::new(), &mut names)?;
            let mut weight = 1;
            for &(folder, id) in &files {
                let (text, source): (Bytes, _) = (self.blob(id)?, format!("{folder}.gitattributes"));
                search.add_patterns_buffer(&text, source.into(), Some(Path::new("")), &mut names, folder.is_empty())?;
                weight += text.len() / 16;
            }
            let parsed = Rc::new((search, names));
            self.pattern_files.attributes.put(digest(&files), parsed.clone(), weight);
            Ok(parsed)
        };
        let parsed = self.pattern_files.attributes.get(&digest(&files)).map_or_else(parse, Ok)?;
        let ((search, names), mut outcome) = (&*parsed, Outcome::default());
        outcome.initialize_with_selection(names, [name]);
        search.pattern_matching_relative_path(path.into(), Case::Sensitive, Some(false), &mut outcome);
        Ok(outcome.iter_selected().next().and_then(|found| match found.assignment.state {
            StateRef::Set => Some("true".to_owned()),
            StateRef::Unset => Some("false".to_owned()),
            StateRef::Value(value) => Some(value.as_bstr().to_string()),
            StateRef::Unspecified => None,
        }))
    }

    /// The paths that `.gitmodules` declares.
    pub(super) fn submodules(&self, tree: Id) -> Result<Vec<String>> {
        let Some(id) = self.file_in(tree, ".gitmodules")? else { return Ok(Vec::new()) };
        let text = self.blob(id)?;
        let file =
            gix::config::File::from_bytes_no_includes(&text, gix::config::file::Metadata::api(), Default::default())?;
        let paths =
            file.sections_by_name("submodule").into_iter().flatten().filter_map(|section| section.value("path"));
        Ok(paths.map(|path| path.to_string().trim_start_matches("./").trim_end_matches('/').to_owned()).collect())
    }
}
