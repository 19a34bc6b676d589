//! The Terraform files on both sides of a change, parsed when they are asked for.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use super::declarations::{Declarations, is_configuration, is_terraform};
use super::inputs::Inputs;
use super::stacks::label;
use crate::config::Config;
use crate::files::generated::is_encrypted;
use crate::model::path::{child, folder_of, join};
use crate::model::{Cache, Entry, Evidence, Id, Side, is_binary};

/// The most bytes that are searched for one commit, counting a file each time: a few seconds' work.
const MOST_SEARCHED: u64 = 4 << 30;

/// What listing a folder counts as, in bytes searched: so much for the folder, and so much for each name in it.
const LISTING_COST: (usize, usize) = (16 << 10, 256);

/// What was made of each file, or why nothing could be, by its id.
pub(super) type Readings<T> = Cache<Id, Result<T, String>>;

/// Parsed files, kept from one commit to the next.
pub struct Parsed {
    parse: fn(&str, &[u8]) -> anyhow::Result<Declarations>,
    declarations: Readings<Rc<Declarations>>,
    pub(super) fingerprints: Readings<Option<String>>,
}

impl Default for Parsed {
    fn default() -> Self {
        Self { parse: Declarations::parse, declarations: Cache::new(4000), fingerprints: Cache::new(4000) }
    }
}

/// The same for the ledger, which reads every version of every file and settles no claim, so that it may
/// [skim](Declarations::skim) them.
pub struct Skimmed(pub Parsed);

impl Default for Skimmed {
    fn default() -> Self {
        Self(Parsed { parse: Declarations::skim, ..Parsed::default() })
    }
}

/// The Terraform in the trees before and after a commit. Making one reads nothing.
pub struct Tree<'a> {
    pub evidence: &'a dyn Evidence,
    pub(super) config: &'a Config,
    pub(super) parsed: &'a Parsed,
    pub(super) stacks: OnceCell<Vec<String>>,
    pub(super) inputs: Cache<String, Option<Rc<Inputs>>>,
    searched: Cell<u64>,
}

/// Some of the files of one folder.
#[derive(Default)]
pub struct Module {
    /// Each with its path.
    pub files: Vec<(String, Rc<Declarations>)>,
    /// Why a file is missing from them.
    pub unread: Option<String>,
}

impl<'a> Tree<'a> {
    pub fn new(evidence: &'a dyn Evidence, config: &'a Config, parsed: &'a Parsed) -> Self {
        Self { evidence, config, parsed, stacks: OnceCell::new(), inputs: Cache::new(1000), searched: Cell::new(0) }
    }

    /// What a file declares. One that cannot be read is recorded as unchecked.
    pub fn declarations(&self, path: &str, entry: Entry) -> Option<Rc<Declarations>> {
        self.read(&self.parsed.declarations, path, entry, |content| (self.parsed.parse)(path, content).map(Rc::new))
    }

    /// What `parse` makes of a file, unless that is `known` already.
    pub(super) fn read<T: Clone>(
        &self,
        known: &Readings<T>,
        path: &str,
        entry: Entry,
        parse: impl FnOnce(&[u8]) -> anyhow::Result<T>,
    ) -> Option<T> {
        let parsed = known.get(&entry.id).or_else(|| {
            let parsed = parse(&self.evidence.content(path, entry)?).map_err(|cause| cause.to_string());
            known.put(entry.id, parsed.clone(), 1);
            Some(parsed)
        });
        parsed?.map_err(|cause| self.evidence.left_unchecked(format!("{path}: {cause}"))).ok()
    }

    /// The configuration files of a folder whose text holds `needle`, and Terragrunt's files there.
    pub fn module(&self, side: Side, folder: &str, needle: &str) -> Module {
        let unread = |why: String| Module { files: Vec::new(), unread: Some(why) };
        if self.searched.get() > MOST_SEARCHED {
            self.evidence.left_unchecked("Terraform addresses: there are too many for so many files".to_owned());
            return unread("the search for addresses reached its limit".to_owned());
        }
        let Some(names) = self.evidence.list(side, folder) else {
            return unread(format!("{} cannot be read", label(folder)));
        };
        let spend = |bytes: usize| self.searched.update(|searched| searched + bytes as u64);
        spend(LISTING_COST.0 + LISTING_COST.1 * names.len());
        let mut module = Module::default();
        for (name, entry) in names.iter().filter(|(name, entry)| !entry.is_folder() && is_terraform(name)) {
            let path = child(folder, name);
            let entry = self.follow(side, &path, *entry);
            let content = entry.and_then(|entry| self.evidence.content(&path, entry));
            spend(content.as_ref().map_or(0, |content| content.len()));
            if is_configuration(name) && content.as_ref().is_some_and(|content| !may_hold(content, needle)) {
                continue;
            }
            match content.and(entry).and_then(|entry| self.declarations(&path, entry)) {
                Some(declarations) => module.files.push((path, declarations)),
                None => module.unread = Some(format!("{path} cannot be read")),
            }
        }
        module
    }

    /// The file itself, or the one that a symbolic link leads to.
    fn follow(&self, side: Side, path: &str, entry: Entry) -> Option<Entry> {
        if entry.is_file() {
            return Some(entry);
        }
        self.evidence.entry(side, &self.link_target(path, entry)?)?.filter(Entry::is_file)
    }

    pub(super) fn link_target(&self, path: &str, link: Entry) -> Option<String> {
        join(folder_of(path), &String::from_utf8_lossy(&self.evidence.content(path, link)?))
    }
}

/// Whether a search of the bytes cannot show what a file says: it is encrypted, or in UTF-16, which looks binary.
pub(super) fn is_opaque(content: &[u8]) -> bool {
    is_binary(content) || is_encrypted(content)
}

/// False only if the text of a file is known to lack `needle`.
pub(super) fn may_hold(content: &[u8], needle: &str) -> bool {
    holds(content, needle) || is_opaque(content)
}

pub(super) fn holds(content: &[u8], needle: &str) -> bool {
    memchr::memmem::find(content, needle.as_bytes()).is_some()
}

/// The folder that the `source` of a module or a Terragrunt unit in `folder` names, if it is a path in the repository.
pub(super) fn local_source(folder: &str, source: &str) -> Option<String> {
    const ROOT: [&str; 2] = ["${get_repo_root()}", "${get_path_to_repo_root()}"];
    match ROOT.iter().find_map(|root| source.strip_prefix(root)) {
        Some(rest) => join("", rest),
        None => {
            join(folder, source.strip_prefix("${get_terragrunt_dir()}").or(source.starts_with('.').then_some(source))?)
        }
    }
}
