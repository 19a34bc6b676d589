//! Which Terraform stacks a commit changes.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::config::{Config, Globs};
use crate::ledger::ROOT;
use crate::model::path::file_name;
use crate::model::{Change, Entry};
use crate::terraform::is_terraform;

pub(super) struct StackFolders<'a> {
    configured: &'a Globs,
    /// The folders with Terraform files, at the end of the release or in a change seen so far.
    folders: FxHashSet<String>,
}

/// The folders that hold a path, innermost first, without the root.
fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end])
}

impl<'a> StackFolders<'a> {
    /// `files` are those at the end of the release.
    pub fn new(files: &[(String, Entry)], config: &'a Config) -> Self {
        let mut stacks = Self { configured: &config.terraform.stacks, folders: FxHashSet::default() };
        stacks.learn(files.iter().map(|(path, _)| path.as_str()));
        stacks
    }

    /// The stacks of these changes, sorted.
    pub fn of(&mut self, changes: &[Change]) -> Vec<String> {
        let paths = || changes.iter().map(|change| change.path.as_str());
        self.learn(paths());
        paths().filter_map(|path| self.stack(path)).collect::<BTreeSet<&str>>().into_iter().map(str::to_owned).collect()
    }

    fn learn<'p>(&mut self, paths: impl Iterator<Item = &'p str>) {
        let folders = paths.filter(|path| is_terraform(file_name(path))).filter_map(|path| folders_of(path).next());
        self.folders.extend(folders.map(str::to_owned));
    }

    /// The nearest folder with Terraform files. A module in a stack's `modules` folder is part of that stack.
    fn stack<'p>(&self, path: &'p str) -> Option<&'p str> {
        if !self.configured.patterns().is_empty() {
            return folders_of(path).find(|folder| self.configured.names(folder));
        }
        let nearest = |path| folders_of(path).find(|folder| self.folders.contains(*folder));
        let owner = path.find("/modules/").and_then(|at| nearest(&path[..=at]));
        owner.or_else(|| nearest(path)).or_else(|| is_terraform(file_name(path)).then_some(ROOT))
    }
}
