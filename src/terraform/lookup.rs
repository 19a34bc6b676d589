//! Looks an address up in a stack, through local modules and Terragrunt's sources.

use super::declarations::{Declarations, is_configuration, is_terragrunt_stack, is_terragrunt_unit};
use super::stacks::label;
use super::tree::{Tree, is_opaque, local_source, may_hold};
use crate::model::path::{child, extension, file_name, folder_of, is_within, upwards};
use crate::model::{Address, Side, limits};

/// The most local modules of one stack that are followed. Sources can lead to one folder in very many ways.
pub(super) const MOST_MODULES: usize = 256;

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
            Self::Unknown(_) => Some(other()).filter(Self::is_declared).unwrap_or(self),
        }
    }

    pub fn is_declared(&self) -> bool {
        matches!(self, Self::Declared(..))
    }
}

impl Tree<'_> {
    /// Looks an address up in a stack, through local modules.
    pub fn look_up(&self, side: Side, stack: &str, address: &Address<'_>) -> Lookup {
        if address.modules.len() > limits::MODULE_DEPTH {
            let limit = limits::MODULE_DEPTH;
            self.evidence.left_unchecked(format!("an address: its modules nest deeper than the limit of {limit}"));
            return Lookup::Unknown("its modules nest too deeply".to_owned());
        }
        self.descend(side, stack, address, &mut Vec::new())
    }

    /// Looks an address up in any of several stacks. People leave the modules out of an address, so one that has
    /// none is also sought in the local modules of the first few.
    pub fn look_among(&self, side: Side, stacks: &[&str], address: &Address<'_>) -> Lookup {
        /// More stacks than a message can mean.
        const SEARCHED_IN_DEPTH: usize = 16;
        let exact = stacks.iter().fold(Lookup::Missing, |found, stack| found.or(|| self.look_up(side, stack, address)));
        let deeper = stacks.iter().take(SEARCHED_IN_DEPTH).filter(|_| address.modules.is_empty());
        deeper.fold(exact, |found, stack| found.or(|| self.look_below(side, stack, address)))
    }

    fn look_below(&self, side: Side, stack: &str, address: &Address<'_>) -> Lookup {
        let (mut folders, mut at, mut found) = (vec![stack.to_owned()], 0, Lookup::Missing);
        while let Some(folder) = folders.get(at).cloned().filter(|_| !found.is_declared()) {
            if at == MOST_MODULES {
                return self.too_many_modules();
            }
            let module = self.module(side, &folder, "module");
            found = found.or(|| self.descend(side, &folder, address, &mut Vec::new()));
            found = found.or(|| module.unread.map_or(Lookup::Missing, Lookup::Unknown));
            for source in module.files.iter().flat_map(|(_, file)| &file.calls).filter_map(|call| call.source.as_ref())
            {
                folders.extend(local_source(&folder, source).filter(|inner| !folders.contains(inner)));
            }
            at += 1;
        }
        found
    }

    fn too_many_modules(&self) -> Lookup {
        self.evidence.left_unchecked(format!("modules under a stack: there are more than the limit of {MOST_MODULES}"));
        Lookup::Unknown("it leads through too many modules".to_owned())
    }

    /// Sources may lead in a circle, so a question that is `asked` is not asked again.
    fn descend(&self, side: Side, folder: &str, address: &Address<'_>, asked: &mut Asked) -> Lookup {
        let question = (folder.to_owned(), address.modules.len());
        if asked.contains(&question) {
            return Lookup::Missing;
        }
        if asked.len() == MOST_MODULES {
            return self.too_many_modules();
        }
        asked.push(question);
        let module = self.module(side, folder, address.modules.first().unwrap_or(&address.name));
        let mut found = module.unread.map_or(Lookup::Missing, Lookup::Unknown);
        for (path, file) in &module.files {
            found = found.or(|| match file_name(path) {
                name if is_terragrunt_stack(name) => Lookup::Unknown(format!("{path} generates its units")),
                name if is_terragrunt_unit(name) => self.descend_unit(side, path, file, address, asked),
                _ => self.descend_file(side, path, file, address, asked),
            });
        }
        found
    }

    fn descend_file(
        &self,
        side: Side,
        path: &str,
        file: &Declarations,
        address: &Address<'_>,
        asked: &mut Asked,
    ) -> Lookup {
        let Some((name, inner)) = address.modules.split_first() else {
            let wanted = address.to_string();
            let resource = file.resources.iter().find(|known| known.address == wanted);
            return resource.map_or(Lookup::Missing, |known| Lookup::Declared(path.to_owned(), known.line));
        };
        let Some(call) = file.calls.iter().find(|call| call.name == *name) else { return Lookup::Missing };
        match call.source.as_ref().and_then(|source| self.source_folder(side, folder_of(path), source)) {
            Some(source) => self.descend(side, &source, &Address { modules: inner.to_vec(), ..address.clone() }, asked),
            None => Lookup::Unknown(format!("the source of module.{name} is not in this repository")),
        }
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
        let names = self.evidence.list(side, folder).unwrap_or_default();
        let only_includes =
            unit.includes && unit.source.is_none() && !names.iter().any(|(name, _)| is_configuration(name));
        if only_includes || self.may_generate(side, folder, unit, address) {
            return Lookup::Unknown(format!("{path} takes its resources from elsewhere"));
        }
        match unit.source.as_ref().map(|source| self.source_folder(side, folder, source)) {
            None => Lookup::Missing,
            Some(Some(source)) => self.descend(side, &source, address, asked),
            Some(None) => Lookup::Unknown(format!("the source of {path} is not a folder of this repository")),
        }
    }

    /// Whether the block's header stands in a file of the unit, or in one above it that it may include.
    fn may_generate(&self, side: Side, folder: &str, unit: &Declarations, address: &Address<'_>) -> bool {
        let header = match address.modules.first() {
            Some(module) => format!("module \"{module}\""),
            None => format!("\"{}\" \"{}\"", address.kind, address.name),
        };
        upwards(folder).take_while(|above| unit.includes || *above == folder).any(|folder| {
            let names = self.evidence.list(side, folder).unwrap_or_default();
            names.iter().filter(|(name, entry)| entry.is_file() && extension(name) == "hcl").any(|(name, entry)| {
                self.evidence.content(&child(folder, name), *entry).is_some_and(|text| may_hold(&text, &header))
            })
        })
    }

    /// The folder that a source names, if the tree has it.
    fn source_folder(&self, side: Side, folder: &str, source: &str) -> Option<String> {
        let is_folder = |path: &str| self.evidence.entry(side, path).flatten().is_some_and(|entry| entry.is_folder());
        local_source(folder, source).filter(|path| path.is_empty() || is_folder(path))
    }

    /// Whether a line of any Terraform file under a stack has all the parts of a name such as `orders-lb`.
    /// `None` if a file cannot be read.
    pub fn knows_name(&self, stack: &str, name: &str) -> Option<bool> {
        let name = name.to_lowercase();
        let has_name = |line: &str| {
            name.split(['-', '_']).all(|word| line.split(|c: char| !c.is_alphanumeric()).any(|part| part == word))
        };
        let files = self.evidence.find(Side::After, &|name| str::from_utf8(name).is_ok_and(is_configuration))?;
        for (path, entry) in files.iter().filter(|(path, _)| is_within(path, stack)) {
            let content = self.evidence.content(path, *entry).filter(|content| !is_opaque(content))?;
            if String::from_utf8_lossy(&content).to_lowercase().lines().any(has_name) {
                return Some(true);
            }
        }
        Some(has_name(label(stack)))
    }
}
