//! What a run was aimed at within its folder. A run replaces only an earlier one of the same target.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::command::Command;
use crate::model::path::{child, file_name, join};
use crate::model::sha256;
use crate::terraform::{Labels, environments, labels};

/// The variables whose value selects an environment. The values of others may be secrets, or change with each run.
const SELECTORS: [&str; 9] =
    ["env", "environment", "stage", "workspace", "region", "account", "account_id", "project", "project_id"];

/// The settings of backends that say where the state is.
const STATE_LOCATION: [&str; 8] =
    ["bucket", "key", "prefix", "path", "storage_account_name", "container_name", "schema_name", "workspaces"];

/// It holds names and digests, and never a value.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    /// Terraform's workspace; `None` for the default one.
    pub workspace: Option<String>,
    /// The variable files, in order, as paths from the root. One outside the repository is `/` and its name.
    pub var_files: Vec<String>,
    /// The names of the `-var` and `TF_VAR_` variables, sorted.
    pub variables: Vec<String>,
    /// A digest of whatever else selects an environment: the backend's location, `-var env=…`, a wrapper's arguments.
    pub values: Option<String>,
    /// For tests, a short digest of the command's words.
    pub command: Option<String>,
}

pub(super) fn is_selector(variable: &str) -> bool {
    SELECTORS.contains(&variable.to_lowercase().as_str())
}

impl Target {
    /// The target of a Terraform command in one stack: what its words say, and what `init` and `workspace select` left.
    pub(super) fn of(command: &Command, root: &Path, stack: &str) -> Self {
        let data = data_folder(&root.join(stack), command.data_folder.as_deref().unwrap_or(Path::new(".terraform")));
        let read = |name: &str| std::fs::read_to_string(data.join(name)).ok();
        let workspace = command.target.workspace.clone().or_else(|| Some(read("environment")?.trim().to_owned()));
        let backend = read("terraform.tfstate").and_then(|text| serde_json::from_str::<Value>(&text).ok());
        let location = STATE_LOCATION.iter().filter_map(|key| backend.as_ref()?["backend"]["config"].get(key));
        let location = location.filter(|value| !value.is_null()).map(Value::to_string);
        let values: Vec<String> = command.selectors.iter().cloned().chain(location).collect();
        Self {
            workspace: workspace.filter(|name| !matches!(name.as_str(), "" | "default")),
            var_files: command.target.var_files.iter().map(|file| from_root(root, stack, file)).collect(),
            values: (!values.is_empty()).then(|| sha256(values.join("\0"))[..8].to_owned()),
            ..command.target.clone()
        }
    }

    /// Whether two runs in one stack may be of one state. A variable file that was forgotten makes no other environment.
    pub(super) fn may_share_state(&self, other: &Self) -> bool {
        let has_files_of = |one: &Self, other: &Self| other.var_files.iter().all(|file| one.var_files.contains(file));
        self.workspace == other.workspace
            && (has_files_of(self, other) || has_files_of(other, self))
            && self.values.as_ref().zip(other.values.as_ref()).is_none_or(|(ours, theirs)| ours == theirs)
    }

    /// What people call it: the workspace, or else the last variable file without its folder and ending.
    pub fn name(&self) -> Option<&str> {
        self.workspace.as_deref().or_else(|| file_name(self.var_files.last()?).split('.').next())
    }

    /// The words that may name its environment. The workspace holds the state, so it outweighs the variable files.
    pub fn labels(&self) -> Labels {
        let mut found = labels(self.workspace.as_deref().unwrap_or_default());
        if environments(&found).is_empty() {
            found.extend(self.var_files.iter().flat_map(|file| labels(file)));
        }
        found
    }

    /// Whether it shows that the stack has several environments.
    pub fn is_one_of_many(&self) -> bool {
        self.workspace.is_some() || self.variables.iter().any(|name| is_selector(name))
    }
}

/// Terraform's own folder. Terragrunt runs it in its cache, in a copy of the source or in a module inside that.
fn data_folder(stack: &Path, name: &Path) -> PathBuf {
    let below = |folder: &PathBuf| folder.read_dir().into_iter().flatten().flatten();
    let is_plain = |entry: &DirEntry| {
        entry.file_type().is_ok_and(|it| it.is_dir()) && !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let modified = |folder: PathBuf| Some((folder.metadata().ok()?.modified().ok()?, folder));
    let mut level = vec![stack.join(".terragrunt-cache")];
    while !level.is_empty() {
        if let Some((_, latest)) = level.iter().filter_map(|folder| modified(folder.join(name))).max() {
            return latest;
        }
        level = level.iter().flat_map(below).filter(is_plain).map(|entry| entry.path()).collect();
    }
    stack.join(name)
}

/// A folder that exists, as a path from the root.
pub(super) fn within(root: &Path, folder: &Path) -> Option<String> {
    let folder = folder.canonicalize().ok()?;
    let parts: Option<Vec<&str>> = folder.strip_prefix(root).ok()?.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/"))
}

/// A file that a command in `stack` names, as a path from the root.
fn from_root(root: &Path, stack: &str, file: &str) -> String {
    let (path, file) = (Path::new(file), file.replace('\\', "/"));
    let found = match path.parent().filter(|_| path.is_absolute()) {
        Some(folder) => within(root, folder).map(|folder| child(&folder, file_name(&file))),
        None => join(stack, &file),
    };
    found.unwrap_or_else(|| format!("/{}", file_name(&file)))
}
