//! What a release leaves in the tree that should not stay there: generated files and import blocks.

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::config::Config;
use crate::files::paths::is_test;
use crate::git::{Reader, Snapshot};
use crate::model::path::{file_name, folder_of};
use crate::model::{Audit, Commit, Entry, Evidence, Id, Trees, digest};
use crate::rules::generated::kind_of;
use crate::terraform::{self, Declarations, is_configuration};

#[derive(Default, Serialize)]
pub struct Leftovers {
    /// Each addition of a generated file in the release, oldest first.
    pub generated_added: Vec<GeneratedFile>,
    /// Every generated file in the tree at the end, whenever it came, by path.
    pub generated_tracked: Vec<TrackedFile>,
    pub import_blocks: Vec<ImportBlock>,
    /// What a missing object or a size limit kept from being read.
    pub unchecked: Vec<String>,
}

#[derive(Serialize)]
pub struct GeneratedFile {
    pub path: String,
    pub added_by: Id,
    /// The next commit of the release that deletes it.
    pub removed_by: Option<Id>,
    /// Whether this addition is still in the tree at the end.
    pub tracked: bool,
    /// The commit that adds it again after that removal, if it is then in the tree at the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returned_by: Option<Id>,
}

#[derive(Serialize)]
pub struct TrackedFile {
    pub path: String,
    /// What shows it to be generated.
    pub kind: &'static str,
}

#[derive(Serialize)]
pub struct ImportBlock {
    pub path: String,
    /// 0 in JSON.
    pub line: usize,
    /// The address that it imports to.
    pub to: String,
}

/// Follows generated files through the commits, newest first.
#[derive(Default)]
pub(super) struct Traffic {
    deletions: FxHashMap<String, Id>,
    /// The last commit that adds a path which nothing deletes again, by the digest of the path.
    additions: FxHashMap<u64, Id>,
    added: Vec<GeneratedFile>,
}

impl Traffic {
    pub fn follow(&mut self, audit: &Audit) {
        let (id, footprint) = (audit.commit.id, &audit.footprint);
        for path in footprint.generated.iter().rev().filter(|_| audit.duplicate_of.is_none()) {
            let removed_by = self.deletions.get(path).copied();
            let returned_by = removed_by.and(self.additions.get(&digest(path)).copied());
            self.added.push(GeneratedFile {
                path: path.clone(),
                added_by: id,
                removed_by,
                tracked: false,
                returned_by,
            });
        }
        let added = footprint.changes.iter().filter(|it| it.old.is_none() && !self.deletions.contains_key(&it.path));
        self.additions.extend(added.map(|change| (digest(&change.path), id)));
        let deleted = footprint.changes.iter().filter(|change| change.new.is_none());
        self.deletions.extend(deleted.map(|change| (change.path.clone(), id)));
    }

    /// Compares what came and went with the tree at the end.
    pub fn settle(mut self, reader: &Reader<'_>, end: &Commit) -> Vec<GeneratedFile> {
        self.added.reverse();
        for file in self.added.iter_mut().filter(|file| file.removed_by.is_none()) {
            file.tracked = !matches!(reader.entry(end.tree, &file.path), Ok(None));
        }
        self.added
    }
}

impl Leftovers {
    /// Searches the `files` in the tree of a commit. The fixtures of tests are no leftovers.
    pub(super) fn in_tree(
        reader: &Reader<'_>,
        commit: &Commit,
        files: &Result<Vec<(String, Entry)>>,
        config: &Config,
    ) -> Self {
        let (evidence, mut leftovers) = (Snapshot::new(reader, commit), Self::default());
        let files = files.as_deref().map_err(|cause| evidence.left_unchecked(reader.repo().unread("the tree", cause)));
        for folder in files.unwrap_or_default().chunk_by(|a, b| folder_of(&a.0) == folder_of(&b.0)) {
            if !is_test(folder_of(&folder[0].0)) {
                folder.iter().for_each(|(path, entry)| leftovers.examine(&evidence, config, path, *entry));
            }
        }
        let at_end = |what| format!("in the tree at {}, {what}", commit.id.short());
        Self { unchecked: evidence.into_unchecked().into_iter().map(at_end).collect(), ..leftovers }
    }

    fn examine(&mut self, evidence: &dyn Evidence, config: &Config, path: &str, entry: Entry) {
        if let Some((kind, _)) = kind_of(evidence, config, path, entry) {
            self.generated_tracked.push(TrackedFile { path: path.to_owned(), kind: kind.row().noun });
        } else if entry.is_file()
            && is_configuration(file_name(path))
            && let Some(content) = evidence.content(path, entry).filter(|content| may_import(content))
        {
            let block =
                |block: terraform::ImportBlock| ImportBlock { path: path.to_owned(), line: block.line, to: block.to };
            match Declarations::skim(path, &content) {
                Ok(declared) => self.import_blocks.extend(declared.imports.into_iter().map(block)),
                Err(cause) => evidence.left_unchecked(format!("{path}: {cause:#}")),
            }
        }
    }
}

/// Whether a file is worth parsing for import blocks, in HCL or in JSON.
fn may_import(content: &[u8]) -> bool {
    memchr::memmem::find_iter(content, b"import").any(|at| match &content[at + 6..] {
        [b'"', rest @ ..] => rest.trim_ascii_start().starts_with(b":"),
        rest => matches!(rest.trim_ascii_start(), [b'{' | b'/', ..]),
    })
}
