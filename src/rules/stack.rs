//! Finds the Terraform stack that a message means.

use std::collections::BTreeMap;

use super::Case;
use crate::model::path::{file_name, folder_of};
use crate::model::{Entry, Side};
use crate::terraform::{is_configuration, is_terraform, is_terragrunt_unit};

/// A stack's folder, for a reader.
pub fn label(folder: &str) -> &str {
    if folder.is_empty() { "the root module" } else { folder }
}

impl Case<'_> {
    /// Every folder that can be a stack.
    pub(super) fn all_stacks(&self) -> Option<&[String]> {
        let find = || {
            let wanted = |name: &[u8]| str::from_utf8(name).is_ok_and(is_terraform);
            let mut folders: Vec<String> =
                self.evidence.find(Side::After, &wanted)?.iter().map(|(path, _)| folder_of(path).to_owned()).collect();
            let roots = &self.config.terraform.stacks;
            folders.retain(|folder| (roots.patterns().is_empty() || roots.names(folder)) && !folder.contains(".terra"));
            folders.sort();
            folders.dedup();
            Some(folders)
        };
        self.stacks.get_or_init(find).as_deref()
    }

    /// The stacks that the subject's tag, scope or prefix names, or else those that the message gives by path.
    pub(super) fn named_stacks(&self) -> Vec<&str> {
        let (subject, stacks) = (&self.facts.subject, self.all_stacks().unwrap_or_default());
        let names =
            [&subject.tag, &subject.scope, &subject.kind].into_iter().flatten().flat_map(|name| name.split([',', '+']));
        let mut named: Vec<&str> = Vec::new();
        for name in names.map(|name| format!("/{}", name.trim().to_lowercase())) {
            named.extend(
                stacks.iter().filter(|stack| format!("/{}", stack.to_lowercase()).ends_with(&name)).map(String::as_str),
            );
        }
        named.extend(
            stacks.iter().filter(|stack| stack.contains('/') && self.mentions().spells(stack)).map(String::as_str),
        );
        // `stacks/db/modules/db` is a module of the stack `stacks/db`.
        let is_module = |stack: &&str| stack.split('/').any(|part| part == "modules");
        if !named.iter().all(is_module) {
            named.retain(|stack| !is_module(stack));
        }
        named.dedup();
        named
    }

    /// The stack that holds a changed path: the nearest Terragrunt unit or root module above it.
    pub(super) fn stack_above<'p>(&self, path: &'p str) -> Option<&'p str> {
        let outside_modules = path.find("/modules/").map_or(path, |at| &path[..at + 1]);
        let folders = std::iter::successors(Some(folder_of(outside_modules)), |folder| {
            (!folder.is_empty()).then(|| folder_of(folder))
        });
        let roots = &self.config.terraform.stacks;
        folders.take(16).find(|folder| {
            let holds =
                |(name, _): &(String, Entry)| is_configuration(name) || is_terragrunt_unit(name) && !folder.is_empty();
            let own = !folder.is_empty()
                || is_configuration(file_name(path)) && (!path.contains('/') || path.starts_with("modules/"));
            own && if roots.patterns().is_empty() {
                self.evidence.list(Side::After, folder).is_some_and(|names| names.iter().any(holds))
            } else {
                roots.names(folder)
            }
        })
    }

    /// The folder of the stack that the message's plans, imports and operations concern; `.` for the root.
    pub fn stack(&self) -> Option<String> {
        let facts = self.facts;
        let planned = !facts.plans.is_empty() || !facts.imports.is_empty() || !facts.import_notes.is_empty();
        if !planned && (facts.operations.is_empty() || self.commit.is_merge()) {
            return None;
        }
        let mut touched: BTreeMap<&str, usize> = BTreeMap::new();
        let changes = self.evidence.changes().unwrap_or_default();
        for folder in changes.chunk_by(|a, b| folder_of(&a.path) == folder_of(&b.path)).take(24) {
            let path = folder
                .iter()
                .map(|change| &change.path)
                .find(|path| is_configuration(file_name(path)))
                .unwrap_or(&folder[0].path);
            self.stack_above(path).into_iter().for_each(|stack| *touched.entry(stack).or_default() += folder.len());
        }
        let named = if planned { self.named_stacks() } else { Vec::new() };
        let spoken = |stack: &&&str| self.mentions().names(file_name(stack));
        let stack = (named.iter().find(|stack| touched.contains_key(**stack)))
            .or(named.first().filter(|_| !touched.keys().any(|stack| spoken(&stack)) || !facts.imports.is_empty()))
            .or_else(|| {
                touched
                    .iter()
                    .filter(|(stack, _)| touched.len() == 1 || spoken(stack))
                    .max_by_key(|(_, count)| **count)
                    .map(|(stack, _)| stack)
            });
        stack.map(|stack| if stack.is_empty() { "." } else { stack }.to_owned())
    }
}
