//! Looks a Terraform address up in a stack, through local modules and Terragrunt's sources.

use std::rc::Rc;

use super::Case;
use super::stack::label;
use crate::model::path::{file_name, folder_of};
use crate::model::{Address, Entry, Side, is_binary, limits};
use crate::terraform::{Declarations, is_configuration, is_terraform, is_terragrunt_unit};

/// The most local modules of one stack that are searched for an address.
const MOST_MODULES: usize = 256;

/// The most bytes of Terraform that are searched for one message, counting a file each time and a little for each folder.
const MOST_SEARCHED: u64 = 4 << 30;

/// Folders, each with the number of modules that were left of the address there.
type Asked = Vec<(String, usize)>;

/// What a stack says to an address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// The file that declares it, and the line (0 in JSON).
    Declared(String, usize),
    /// Why there is no telling.
    Unknown(String),
    Missing,
}

impl Lookup {
    /// The more telling of two answers.
    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::Declared(..) => self,
            Self::Missing => other(),
            Self::Unknown(_) => Some(other()).filter(|other| matches!(other, Self::Declared(..))).unwrap_or(self),
        }
    }
}

/// `main.tf:12`.
pub fn place(path: &str, line: usize) -> String {
    if line == 0 { path.to_owned() } else { format!("{path}:{line}") }
}

/// `relative` seen from `folder`; `None` if it leaves the repository.
fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(relative.split('/')).filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." { parts.pop().map(drop)? } else { parts.push(part) }
    }
    Some(parts.join("/"))
}

impl Case<'_> {
    /// What a Terraform file declares. A file that cannot be read is recorded as unchecked.
    pub(super) fn declarations(&self, path: &str, entry: Entry) -> Option<Rc<Declarations>> {
        let parsed = self.memo.declarations.get(&entry.id).or_else(|| {
            let parsed = Declarations::parse(path, &self.evidence.content(path, entry)?)
                .map(Rc::new)
                .map_err(|cause| cause.to_string());
            self.memo.declarations.put(entry.id, parsed.clone(), 1);
            Some(parsed)
        });
        parsed?.map_err(|cause| self.evidence.left_unchecked(format!("{path}: {cause}"))).ok()
    }

    /// The configuration files of a folder whose text holds `needle`, parsed, and why any could not be read.
    pub(super) fn module(
        &self,
        side: Side,
        folder: &str,
        needle: &str,
    ) -> (Vec<(String, Rc<Declarations>)>, Option<String>) {
        if self.searched.get() > MOST_SEARCHED {
            self.evidence.left_unchecked("Terraform addresses: there are too many for so many files".to_owned());
            return (Vec::new(), Some("the search for addresses reached its limit".to_owned()));
        }
        let Some(names) = self.evidence.list(side, folder) else {
            return (Vec::new(), Some(format!("{} cannot be read", label(folder))));
        };
        let spend = |bytes: usize| self.searched.update(|searched| searched + bytes as u64);
        spend((16 << 10) + 256 * names.len());
        let (mut files, mut unread) = (Vec::new(), None);
        for (name, entry) in names.into_iter().filter(|(name, entry)| !entry.is_folder() && is_terraform(name)) {
            let path = join(folder, &name).unwrap_or(name);
            let entry = self.follow(side, &path, entry);
            let content = entry.and_then(|entry| self.evidence.content(&path, entry));
            spend(content.as_ref().map_or(0, |content| content.len()));
            if content.as_ref().is_some_and(|content| {
                // UTF-16 looks binary, and hides the needle.
                !is_terragrunt_unit(file_name(&path))
                    && !is_binary(content)
                    && memchr::memmem::find(content, needle.as_bytes()).is_none()
            }) {
                continue;
            }
            match content.and(entry).and_then(|entry| self.declarations(&path, entry)) {
                Some(declarations) => files.push((path, declarations)),
                None => unread = Some(format!("{path} cannot be read")),
            }
        }
        (files, unread)
    }

    /// The file that a symbolic link leads to.
    fn follow(&self, side: Side, path: &str, entry: Entry) -> Option<Entry> {
        if entry.is_file() {
            return Some(entry);
        }
        let target = String::from_utf8_lossy(&self.evidence.content(path, entry)?).into_owned();
        self.evidence.entry(side, &join(folder_of(path), &target)?)?.filter(Entry::is_file)
    }

    /// Looks an address up in a stack, through local modules.
    pub(super) fn look_up(&self, side: Side, stack: &str, address: &Address<'_>) -> Lookup {
        if address.modules.len() > limits::MODULE_DEPTH {
            self.evidence.left_unchecked(format!(
                "an address: its modules nest deeper than the limit of {}",
                limits::MODULE_DEPTH
            ));
            return Lookup::Unknown("its modules nest too deeply".to_owned());
        }
        self.descend(side, stack, address, &mut Vec::new())
    }

    /// Looks for a resource in every local module under a stack, for an address that leaves its modules out.
    pub(super) fn look_below(&self, side: Side, stack: &str, address: &Address<'_>) -> Lookup {
        let (mut folders, mut at) = (vec![stack.to_owned()], 0);
        let bare = Address { modules: Vec::new(), ..address.clone() };
        let mut doubt = None;
        while let Some(folder) = folders.get(at).cloned() {
            if !self.has_room(at, MOST_MODULES, "modules under a stack") {
                return Lookup::Unknown(format!("{} has too many modules", label(stack)));
            }
            match self.descend(side, &folder, &bare, &mut Vec::new()) {
                found @ Lookup::Declared(..) => return found,
                Lookup::Unknown(why) => doubt = doubt.or(Some(why)),
                Lookup::Missing => {}
            }
            let (calls, unread) = self.module(side, &folder, "module");
            doubt = doubt.or(unread);
            for source in calls.iter().flat_map(|(_, file)| &file.calls).filter_map(|call| call.source.as_ref()) {
                let inner = join(&folder, source).filter(|inner| source.starts_with('.') && !folders.contains(inner));
                folders.extend(inner);
            }
            at += 1;
        }
        doubt.map_or(Lookup::Missing, Lookup::Unknown)
    }

    /// Sources may lead in a circle, or to one folder in many ways, so a question that is `asked` is not asked again.
    fn descend(&self, side: Side, folder: &str, address: &Address<'_>, asked: &mut Asked) -> Lookup {
        let question = (folder.to_owned(), address.modules.len());
        if asked.contains(&question) {
            return Lookup::Missing;
        }
        if !self.has_room(asked.len(), MOST_MODULES, "modules under a stack") {
            return Lookup::Unknown("it leads through too many modules".to_owned());
        }
        asked.push(question);
        let (files, unread) = self.module(side, folder, address.modules.first().unwrap_or(&address.name));
        let mut found = unread.map_or(Lookup::Missing, Lookup::Unknown);
        let resource = format!("{}.{}", address.kind, address.name);
        for (path, file) in &files {
            found = found.or(|| match address.modules.split_first() {
                None => file
                    .resources
                    .iter()
                    .find(|known| known.address == resource)
                    .map_or(Lookup::Missing, |known| Lookup::Declared(path.clone(), known.line)),
                Some((name, inner)) => {
                    file.calls.iter().find(|call| call.name == *name).map_or(Lookup::Missing, |call| {
                        let inner = Address { modules: inner.to_vec(), ..address.clone() };
                        match call
                            .source
                            .as_deref()
                            .filter(|source| source.starts_with('.'))
                            .and_then(|source| self.local(side, folder, source))
                        {
                            Some(source) => self.descend(side, &source, &inner, asked),
                            None => Lookup::Unknown(format!("the source of module.{name} is not in this repository")),
                        }
                    })
                }
            });
            if is_terragrunt_unit(file_name(path)) {
                found = found.or(|| self.descend_unit(side, path, file, address, asked));
            }
        }
        found
    }

    /// A Terragrunt unit can take its resources from a `source`, from an included file, or from a `generate` block.
    fn descend_unit(
        &self,
        side: Side,
        path: &str,
        unit: &Declarations,
        address: &Address<'_>,
        asked: &mut Asked,
    ) -> Lookup {
        let folder = folder_of(path);
        let name = address.modules.first().unwrap_or(&address.name);
        let entry = self.evidence.entry(side, path).flatten();
        let text = entry.and_then(|entry| self.evidence.content(path, entry)).unwrap_or_default();
        let generates = [format!("\"{}\" \"{name}\"", address.kind), format!("module \"{name}\"")]
            .iter()
            .any(|block| memchr::memmem::find(&text, block.as_bytes()).is_some());
        let own_files =
            self.evidence.list(side, folder).is_some_and(|names| names.iter().any(|(name, _)| is_configuration(name)));
        let Some(source) = &unit.source else {
            let hidden = generates || unit.includes && !own_files;
            return if hidden {
                Lookup::Unknown(format!("{path} takes its resources from elsewhere"))
            } else {
                Lookup::Missing
            };
        };
        let from_root =
            ["${get_repo_root()}", "${get_path_to_repo_root()}"].iter().find_map(|root| source.strip_prefix(root));
        let relative = source
            .strip_prefix("${get_terragrunt_dir()}")
            .or(Some(source.as_str()).filter(|source| source.starts_with('.')));
        let local =
            from_root.and_then(|rest| self.local(side, "", rest)).or_else(|| self.local(side, folder, relative?));
        match local.filter(|_| !generates) {
            Some(source) => self.descend(side, &source, address, asked),
            None => Lookup::Unknown(format!("the source of {path} is not a folder of this repository")),
        }
    }

    /// The folder that a local source names, if the tree has it.
    fn local(&self, side: Side, folder: &str, source: &str) -> Option<String> {
        join(folder, source)
            .filter(|path| self.evidence.entry(side, path).flatten().is_some_and(|entry| entry.is_folder()))
    }
}
