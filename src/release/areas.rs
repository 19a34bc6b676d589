//! Where in a repository a change falls: in which Terraform stack, or else in which top-level folder.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::config::{Config, Globs};
use crate::ledger::ROOT;
use crate::model::path::file_name;
use crate::model::{Change, Entry};
use crate::terraform::is_terraform;

pub(super) struct Areas<'a> {
    configured: &'a Globs,
    /// The folders with Terraform files, at the end of the release or in a change seen so far.
    folders: FxHashSet<String>,
    are_stacks: bool,
}

/// The folders that hold a path, innermost first, without the root.
fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end])
}

impl<'a> Areas<'a> {
    /// `files` are those at the end of the release.
    pub fn new(files: &[(String, Entry)], config: &'a Config) -> Self {
        let mut areas = Self { configured: &config.terraform.stacks, folders: FxHashSet::default(), are_stacks: false };
        for (path, _) in files.iter().filter(|(path, _)| is_terraform(file_name(path))) {
            areas.learn(path);
            areas.are_stacks = true;
        }
        areas
    }

    pub fn are_stacks(&self) -> bool {
        self.are_stacks
    }

    /// The areas of these changes, sorted.
    pub fn of(&mut self, changes: &[Change]) -> Vec<String> {
        let paths = || changes.iter().map(|change| change.path.as_str());
        paths().filter(|path| is_terraform(file_name(path))).for_each(|path| self.learn(path));
        let area = |path| if self.are_stacks { self.stack(path) } else { folders_of(path).last().or(Some(ROOT)) };
        paths().filter_map(area).collect::<BTreeSet<&str>>().into_iter().map(str::to_owned).collect()
    }

    fn learn(&mut self, terraform_file: &str) {
        self.folders.extend(folders_of(terraform_file).next().map(str::to_owned));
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
