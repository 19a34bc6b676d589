//! The folders that are stacks, and which of them a commit touches or names.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use super::declarations::{is_configuration, is_terraform};
use super::environment::{Labels, environments, labels};
use super::tree::Tree;
use crate::model::path::{ancestors, file_name, folder_of};
use crate::model::wording::one_line;
use crate::model::{At, Commit, Facts, Side};

/// The most changed folders whose stack is sought. A commit that changes more is about no stack in particular.
const MOST_FOLDERS: usize = 200;

/// A stack's folder, for a reader.
pub fn label(folder: &str) -> &str {
    if folder.is_empty() { "the root module" } else { folder }
}

/// A stack's folder as a path: `.` for the root.
pub fn spelled(folder: &str) -> &str {
    if folder.is_empty() { "." } else { folder }
}

/// By convention, what is under `modules/` is called by stacks and is none itself.
fn is_module(folder: &str) -> bool {
    folder.split('/').any(|part| part == "modules")
}

impl Tree<'_> {
    /// Every folder that can be a stack after the commit, sorted.
    pub fn stacks(&self) -> &[String] {
        self.stacks.get_or_init(|| self.stacks_on(Side::After))
    }

    /// The same for either side. It walks the whole tree each time.
    pub fn stacks_on(&self, side: Side) -> Vec<String> {
        let (mut folders, roots) = (self.folders_on(side).unwrap_or_default(), &self.config.terraform.stacks);
        folders.retain(|folder| (roots.patterns().is_empty() || roots.names(folder)) && !folder.contains(".terra"));
        folders
    }

    /// Every folder that holds Terraform, sorted.
    pub(super) fn folders_on(&self, side: Side) -> Option<Vec<String>> {
        let mut paths = Vec::new();
        self.evidence.each_folder(side, &mut |path, folder| {
            paths.extend(folder.has(is_terraform).then(|| path.to_owned()));
            ControlFlow::Continue(())
        })?;
        paths.sort_unstable();
        Some(paths)
    }

    /// Whether a folder has an entry whose name passes the test.
    pub(super) fn has_name(&self, side: Side, folder: &str, test: impl Fn(&str) -> bool) -> bool {
        self.evidence.folder(side, folder).is_some_and(|folder| folder.has(test))
    }

    /// Whether a folder holds Terraform both before and after the commit.
    pub fn lasts(&self, folder: &str) -> bool {
        self.has_name(Side::Before, folder, is_terraform) && self.has_name(Side::After, folder, is_terraform)
    }

    /// The stack that holds a path, before or after the commit: the nearest Terragrunt unit or root module above it.
    pub fn stack_above<'p>(&self, path: &'p str) -> Option<&'p str> {
        let roots = &self.config.terraform.stacks;
        // Any file of a repository is under its root, so a root module holds only its own Terraform.
        let of_root = is_configuration(file_name(path)) && (!path.contains('/') || path.starts_with("modules/"));
        ancestors(path).filter(|folder| of_root || !folder.is_empty()).find(|folder| {
            if !roots.patterns().is_empty() {
                return roots.names(folder);
            }
            let marks = if folder.is_empty() { is_configuration } else { is_terraform };
            !is_module(folder)
                && (self.has_name(Side::After, folder, marks) || self.has_name(Side::Before, folder, marks))
        })
    }
}

/// The stacks that one commit is about. Making this reads nothing.
pub struct Stacks<'a> {
    pub tree: Tree<'a>,
    commit: &'a Commit,
    facts: &'a Facts,
    words: OnceCell<FxHashSet<String>>,
    touched: OnceCell<BTreeMap<String, usize>>,
    labels: OnceCell<Labels>,
}

impl<'a> Stacks<'a> {
    pub fn new(tree: Tree<'a>, commit: &'a Commit, facts: &'a Facts) -> Self {
        Self { tree, commit, facts, words: OnceCell::new(), touched: OnceCell::new(), labels: OnceCell::new() }
    }

    /// The words in the paths of all stacks and variable files.
    pub fn labels(&self) -> &Labels {
        self.labels.get_or_init(|| {
            let is_var_file = |name: &[u8]| name.ends_with(b".tfvars") || name.ends_with(b".tfvars.json");
            let files = self.tree.evidence.find(Side::After, &is_var_file).unwrap_or_default();
            files.iter().map(|(path, _)| path).chain(self.tree.stacks()).flat_map(|path| labels(path)).collect()
        })
    }

    /// The words that stand with a statement on its line, up to a semicolon or a full stop on either side.
    pub fn labels_around(&self, at: At) -> Labels {
        const REACH: usize = 100;
        let (message, words) = (&self.commit.message, at.range());
        let before = message.get(message.floor_char_boundary(words.start.saturating_sub(REACH))..words.start);
        let after = message.get(words.end..message.floor_char_boundary(words.end + REACH));
        let before = before.and_then(|text| text.rsplit(['\n', ';']).next()?.rsplit(". ").next());
        let after = after.and_then(|text| text.split(['\n', ';', '.']).next());
        [before, after].into_iter().flatten().flat_map(labels).collect()
    }

    pub fn environments_in_subject(&self) -> Labels {
        environments(&labels(&one_line(self.commit.subject(), 200)))
    }

    /// Whether the message has this name or path, alone or in a longer path. Letter case aside.
    fn has(&self, name: &str) -> bool {
        /// Deeper paths are not cut into all their parts, which would take quadratic time.
        const DEEPEST: usize = 8;
        let collect = || {
            let lines = self.commit.message.lines().filter(|line| !line.starts_with("Audit-Run:"));
            let mut words = FxHashSet::default();
            for word in lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c))) {
                let word = word.trim_matches(['.', '/']).to_lowercase();
                let parts: Vec<&str> = word.split('/').take(DEEPEST).collect();
                for first in 0..parts.len() {
                    words.extend((first..parts.len()).map(|last| parts[first..=last].join("/")));
                }
            }
            words
        };
        !name.is_empty() && self.words.get_or_init(collect).contains(&name.to_lowercase())
    }

    /// Whether the message has the last part of a stack's path as a word, which may be chance.
    pub fn is_mentioned(&self, stack: &str) -> bool {
        self.has(file_name(stack))
    }

    /// Whether `name`, a word or the end of a path, stands for this stack.
    pub fn is_called(stack: &str, name: &str) -> bool {
        let mut parts = spelled(stack).rsplit('/');
        let name = name.trim().trim_start_matches("./").trim_end_matches('/');
        name.rsplit('/').all(|part| parts.next().is_some_and(|own| own.eq_ignore_ascii_case(part)))
    }

    /// Whether the subject's tag, scope or prefix names a stack, or the message gives its path.
    pub fn is_named(&self, stack: &str) -> bool {
        self.is_in_subject(stack) || stack.contains('/') && self.has(stack)
    }

    fn is_in_subject(&self, stack: &str) -> bool {
        let subject = &self.facts.subject;
        let labels = [&subject.tag, &subject.scope, &subject.kind].into_iter().flatten();
        labels.flat_map(|label| label.split([',', '+'])).any(|name| Self::is_called(stack, name))
    }

    /// The stacks that are so named, those of the subject first.
    pub fn named(&self) -> Vec<&str> {
        let mut named: Vec<&str> =
            self.tree.stacks().iter().map(String::as_str).filter(|it| self.is_named(it)).collect();
        // `stacks/db/modules/db` is a module of the stack `stacks/db`.
        if !named.iter().all(|stack| is_module(stack)) {
            named.retain(|stack| !is_module(stack));
        }
        named.sort_by_key(|stack| !self.is_in_subject(stack));
        named
    }

    /// The stacks that hold changed files, with the number of those files.
    pub fn touched(&self) -> &BTreeMap<String, usize> {
        self.touched.get_or_init(|| {
            let (mut touched, changes) = (BTreeMap::new(), self.tree.evidence.changes().unwrap_or_default());
            for files in changes.chunk_by(|a, b| folder_of(&a.path) == folder_of(&b.path)).take(MOST_FOLDERS) {
                let telling =
                    files.iter().find(|change| is_configuration(file_name(&change.path))).unwrap_or(&files[0]);
                if let Some(stack) = self.tree.stack_above(&telling.path) {
                    *touched.entry(stack.to_owned()).or_default() += files.len();
                }
            }
            touched
        })
    }

    /// Whether the message tells of a plan, an apply, an import or a destroy.
    pub fn has_claims(&self) -> bool {
        let Facts { plans, imports, import_notes, destroys, .. } = self.facts;
        plans.len() + imports.len() + import_notes.len() + destroys.len() > 0
    }

    /// Whether the message is about a stack: it names it, or has claims that can be about no other.
    pub fn speaks_of(&self, stack: &str) -> bool {
        let is_on_a_line =
            self.facts.plans.iter().filter_map(|plan| plan.stack.as_ref()).any(|name| Self::is_called(stack, name));
        let has_no_other = || self.touched().is_empty() && self.named().is_empty();
        self.is_named(stack) || is_on_a_line || self.has_claims() && (self.is_mentioned(stack) || has_no_other())
    }

    /// Whether the commit touches a stack, or its message is about it.
    pub fn concerns(&self, stack: &str) -> bool {
        self.speaks_of(stack) || self.tree.changes_inputs(stack)
    }

    /// The one stack that the message's plans, imports and operations concern.
    pub fn main(&self) -> Option<&str> {
        if !self.has_claims() && (self.facts.operations.is_empty() || self.commit.is_merge()) {
            return None;
        }
        let (named, touched) = (if self.has_claims() { self.named() } else { Vec::new() }, self.touched());
        let mentioned = || touched.iter().filter(|(stack, _)| self.is_mentioned(stack));
        // An import changes no file, so the diff may well be in another stack.
        let despite_diff = !self.facts.imports.is_empty() || mentioned().next().is_none();
        let named = named.iter().find(|stack| touched.contains_key(**stack)).or(named.first().filter(|_| despite_diff));
        let only = touched.iter().next().filter(|_| touched.len() == 1);
        named
            .copied()
            .or_else(|| only.or_else(|| mentioned().max_by_key(|(_, files)| **files)).map(|(stack, _)| stack.as_str()))
    }
}
