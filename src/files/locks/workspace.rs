//! Which packages share one lock file of pnpm or Yarn.

use globset::{GlobBuilder, GlobSet};
use serde_json::Value;

use super::manifests::text;
use crate::files::data::{self, select};
use crate::model::path::{child, folder_of};
use crate::model::{Evidence, Side};

/// The folder of a lock file, and the patterns that choose its members.
pub struct Workspace<'a> {
    evidence: &'a dyn Evidence,
    root: &'a str,
    included: GlobSet,
    excluded: GlobSet,
}

fn read(evidence: &dyn Evidence, path: &str, parse: fn(&[u8]) -> Option<Value>) -> Option<Value> {
    parse(&evidence.content(path, evidence.entry(Side::After, path)?.filter(|entry| entry.is_file())?)?)
}

impl<'a> Workspace<'a> {
    pub fn of_pnpm(evidence: &'a dyn Evidence, root: &'a str) -> Option<Self> {
        Self::new(evidence, root, &read(evidence, &child(root, "pnpm-workspace.yaml"), data::yaml)?["packages"])
    }

    pub fn of_yarn(evidence: &'a dyn Evidence, root: &'a str) -> Option<Self> {
        let workspaces = &read(evidence, &child(root, "package.json"), data::json)?["workspaces"];
        Self::new(evidence, root, workspaces.get("packages").unwrap_or(workspaces))
    }

    fn new(evidence: &'a dyn Evidence, root: &'a str, patterns: &Value) -> Option<Self> {
        let (mut included, mut excluded) = (GlobSet::builder(), GlobSet::builder());
        for (_, pattern) in select(patterns, "") {
            let pattern = pattern.as_str()?;
            let set = if pattern.starts_with('!') { &mut excluded } else { &mut included };
            let folder = pattern.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
            set.add(GlobBuilder::new(&child(folder, "package.json")).literal_separator(true).build().ok()?);
        }
        Some(Self { evidence, root, included: included.build().ok()?, excluded: excluded.build().ok()? })
    }

    /// Whether the package in this folder, which is given from the root of the workspace, is a member.
    pub fn includes(&self, folder: &str) -> bool {
        let manifest = child(folder, "package.json");
        self.included.is_match(&manifest) && !self.excluded.is_match(&manifest)
    }

    /// The names of the members. `None` if one cannot be read.
    pub fn names(&self) -> Option<Vec<String>> {
        let (manifests, prefix) =
            (self.evidence.find(Side::After, &|name| name == b"package.json")?, child(self.root, ""));
        let is_member = |path: &str| path.strip_prefix(&prefix).is_some_and(|path| self.includes(folder_of(path)));
        let members = manifests.iter().filter(|(path, _)| is_member(path));
        members.map(|(path, _)| Some(text(&read(self.evidence, path, data::json)?["name"]))).collect()
    }
}
