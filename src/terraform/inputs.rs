//! The files that a plan of a stack depends on. Recorded runs are bound to them, so these choices are part of a
//! stored format: docs/runs.md states them, and a change needs a new version of the trailer.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::declarations::{is_configuration, is_terraform, is_terragrunt_unit};
use super::lookup::MOST_MODULES;
use super::tree::{Tree, holds, local_source};
use crate::model::path::{ancestors, child, extension, file_name, folder_of, is_within, join, upwards};
use crate::model::{Change, Entry, EntryKind, Side, limits, sha256};

/// A stack with its local modules, and the files elsewhere that they name.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    files: BTreeMap<String, Entry>,
    /// The stack and its local modules, whether or not the tree has them.
    modules: BTreeSet<String>,
    /// Folders below those that hold Terraform of their own.
    apart: BTreeSet<String>,
    /// Paths that the configuration or a link leads to, whether or not the tree has them.
    named: BTreeSet<String>,
}

pub fn is_lock_file(path: &str) -> bool {
    file_name(path) == ".terraform.lock.hcl"
}

/// False for what a run writes, and for what no run reads: state, plans, logs, Markdown and hidden files.
pub fn may_be_input(path: &str) -> bool {
    let name = file_name(path);
    let is_output = name.contains(".tfstate") || name.contains("tfplan") || matches!(extension(name), "log" | "md");
    is_lock_file(name) || !is_output && !name.starts_with('.')
}

impl Inputs {
    /// Whether any of them is among the changed files.
    pub fn are_among(&self, changes: &[Change]) -> bool {
        changes.iter().any(|change| self.covers(&change.path))
    }

    /// Whether a file at this path would be among them.
    pub fn covers(&self, path: &str) -> bool {
        if self.files.contains_key(path) || self.named.contains(path) {
            return true;
        }
        if is_terraform(file_name(path)) {
            return self.modules.contains(folder_of(path));
        }
        let is_end = |folder: &&str| {
            self.modules.contains(*folder) || self.apart.contains(*folder) || file_name(folder).starts_with('.')
        };
        may_be_input(path) && ancestors(path).find(is_end).is_some_and(|end| self.modules.contains(end))
    }
}

impl Tree<'_> {
    /// The inputs of a stack after the commit, with these variable files; `None` if they cannot all be listed.
    pub fn inputs(&self, stack: &str, var_files: &[String]) -> Option<Rc<Inputs>> {
        self.inputs.get_or(format!("{stack}\0{}", var_files.join("\0")), || {
            let mut inputs = Inputs::clone(&*self.inputs_v1(stack)?);
            self.add_included(stack, &mut inputs)?;
            let in_repository = var_files.iter().filter(|path| !path.starts_with('/'));
            self.add_named(in_repository.cloned().collect(), false, &mut inputs, 0)?;
            Some(Rc::new(inputs))
        })
    }

    /// The inputs that a `v1` trailer is sealed to: without variable files, or what Terragrunt's included files name.
    pub fn inputs_v1(&self, stack: &str) -> Option<Rc<Inputs>> {
        self.inputs.get_or(stack.to_owned(), || {
            let mut inputs = Inputs::default();
            self.add_module(stack, &mut inputs, 0)?;
            Some(Rc::new(inputs))
        })
    }

    /// Whether the commit changes any of a stack's inputs.
    pub fn changes_inputs(&self, stack: &str) -> bool {
        let changes = self.evidence.changes().unwrap_or_default();
        !changes.is_empty() && self.inputs(stack, &[]).is_some_and(|inputs| inputs.are_among(changes))
    }

    /// A digest of the paths and fingerprints of a stack's inputs.
    pub fn digest(&self, inputs: &Inputs) -> String {
        let line = |(path, entry): (&String, &Entry)| Some(format!("{path}\0{}\n", self.fingerprint(path, *entry)?));
        sha256(inputs.files.iter().filter_map(line).collect::<String>())
    }

    /// What a plan depends on in a file: its id, or for configuration all but the `import` blocks.
    /// `None` if the file is as good as absent.
    pub fn fingerprint(&self, path: &str, entry: Entry) -> Option<String> {
        let read = || self.read(&self.parsed.fingerprints, path, entry, |content| super::fingerprint(path, content));
        let parsed = (entry.is_file() && is_configuration(file_name(path))).then(read).flatten();
        parsed.unwrap_or_else(|| Some(entry.id.to_string()))
    }

    /// Whether a plan would read this file, which the tree lacks. A scratch file beside the configuration is not read.
    pub fn would_read(&self, inputs: &Inputs, path: &str) -> bool {
        let name = file_name(path);
        if is_terraform(name) || name.contains(".tfvars") || inputs.named.contains(path) {
            return true;
        }
        let folder = Some(folder_of(path)).filter(|folder| !inputs.modules.contains(*folder)).map(file_name);
        let mut needles = vec![format!("{name}\""), format!("*.{}\"", extension(name))];
        needles.extend(folder.into_iter().flat_map(|folder| [format!("/{folder}\""), format!("{folder}/")]));
        inputs.files.iter().filter(|(path, _)| is_hcl(path)).any(|(path, entry)| {
            self.evidence.content(path, *entry).is_some_and(|text| needles.iter().any(|needle| holds(&text, needle)))
        })
    }

    /// `depth` counts every step that led here, so that no chain of modules, links and folders can be endless.
    fn add_module(&self, folder: &str, inputs: &mut Inputs, depth: usize) -> Option<()> {
        if !inputs.modules.insert(folder.to_owned()) {
            return Some(());
        }
        (inputs.modules.len() <= MOST_MODULES).then_some(())?;
        inputs.apart.remove(folder);
        self.add_folder(folder, inputs, depth)?;
        for (_, file) in self.module(Side::After, folder, "module").files {
            let sources = file.calls.iter().filter_map(|call| call.source.as_ref()).chain(&file.source);
            for source in sources.filter_map(|source| local_source(folder, source)) {
                self.add_module(&source, inputs, depth + 1)?;
            }
        }
        Some(())
    }

    fn add_folder(&self, folder: &str, inputs: &mut Inputs, depth: usize) -> Option<()> {
        let names = self.evidence.list(Side::After, folder)?;
        if !inputs.modules.contains(folder) && names.iter().any(|(name, _)| is_terraform(name)) {
            inputs.apart.insert(folder.to_owned());
            return Some(());
        }
        let mut wanted = names.iter().filter(|(name, _)| may_be_input(name));
        wanted.try_for_each(|(name, entry)| self.add_entry(&child(folder, name), *entry, inputs, depth + 1))
    }

    fn add_entry(&self, path: &str, entry: Entry, inputs: &mut Inputs, depth: usize) -> Option<()> {
        (depth < limits::TREE_DEPTH).then_some(())?;
        if entry.is_folder() {
            return self.add_folder(path, inputs, depth);
        }
        if inputs.files.insert(path.to_owned(), entry).is_some() {
            return Some(());
        }
        let is_link = entry.kind == EntryKind::Symlink;
        let mut named = match is_link {
            true => Vec::from_iter(self.link_target(path, entry)),
            false => self.paths_in(path, entry, folder_of(path))?,
        };
        named.retain(|path| may_be_input(path));
        self.add_named(named, is_link, inputs, depth)
    }

    /// Terragrunt evaluates an included file in the unit's folder, so its paths and its `source` start from there.
    fn add_included(&self, unit: &str, inputs: &mut Inputs) -> Option<()> {
        let mut done = BTreeSet::new();
        loop {
            let is_new = |path: &String| is_hcl(path) && extension(path) == "hcl" && !done.contains(path);
            let files = inputs.files.iter().filter(|(path, entry)| entry.is_file() && is_new(path));
            let files: Vec<(String, Entry)> = files.map(|(path, entry)| (path.clone(), *entry)).collect();
            if files.is_empty() {
                return Some(());
            }
            for (path, entry) in files {
                let named = self.paths_in(&path, entry, unit)?.into_iter().filter(|path| may_be_input(path));
                self.add_named(named.collect(), false, inputs, 0)?;
                let content = self.evidence.content(&path, entry)?;
                for source in String::from_utf8_lossy(&content).lines().filter_map(end_of_source) {
                    let mut folders = upwards(unit).filter_map(|above| join(above, source));
                    if let Some(module) = folders.find(|it| self.has_name(Side::After, it, is_configuration)) {
                        self.add_module(&module, inputs, 0)?;
                    }
                }
                done.insert(path);
            }
        }
    }

    fn add_named(&self, paths: Vec<String>, is_link: bool, inputs: &mut Inputs, depth: usize) -> Option<()> {
        for path in paths {
            // A folder in a string is most often another unit, as in a `dependency`; sources are followed as modules.
            match self.evidence.entry(Side::After, &path)? {
                Some(entry) if entry.is_folder() && !is_link => continue,
                Some(entry) if !inputs.named.contains(&path) => self.add_entry(&path, entry, inputs, depth + 1)?,
                _ => {}
            }
            inputs.named.insert(path);
        }
        Some(())
    }

    /// The files above `folder` that a file of configuration may name in a string, when it is evaluated there.
    fn paths_in(&self, path: &str, entry: Entry, folder: &str) -> Option<Vec<String>> {
        if !entry.is_file() || !is_hcl(path) {
            return Some(Vec::new());
        }
        let content = self.evidence.content(path, entry)?;
        let text = String::from_utf8_lossy(&content);
        // Generated files may be committed or not, so nothing may hang on them.
        if is_configuration(file_name(path)) && self.fingerprint(path, entry).is_none() {
            return Some(Vec::new());
        }
        let literals = text.split('"').filter_map(|string| string.rsplit('}').next());
        let mut literals: BTreeSet<&str> =
            literals.filter(|it| it.contains('.') && !it.contains([' ', '\n'])).collect();
        if is_configuration(file_name(path)) {
            return Some(literals.iter().filter(|it| it.contains("../")).filter_map(|it| join(folder, it)).collect());
        }
        // Terragrunt looks for a file in each folder above; by default, one with the name of the unit's own.
        if is_terragrunt_unit(file_name(path)) && text.contains("find_in_parent_folders()") {
            literals.insert(file_name(path));
        }
        let above = |literal| upwards(folder).filter_map(move |above| join(above, literal));
        Some(
            literals
                .into_iter()
                .flat_map(above)
                .filter(|found| folder.is_empty() || !is_within(found, folder))
                .collect(),
        )
    }
}

/// What follows the last interpolation in a line such as `source = "${get_parent_terragrunt_dir()}/modules//db"`.
fn end_of_source(line: &str) -> Option<&str> {
    let value = line.trim_start().strip_prefix("source")?.trim_start().strip_prefix('=')?;
    let end = value.rsplit('"').nth(1)?.rsplit('}').next()?;
    end.contains(char::is_alphanumeric).then_some(end)
}

fn is_hcl(path: &str) -> bool {
    is_configuration(file_name(path)) || extension(path) == "hcl" && !is_lock_file(path)
}
