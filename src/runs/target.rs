//! What a run was aimed at within its folder. A run replaces only an earlier one of the same target.

/// It holds names and digests, and never a value.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    /// Terraform's workspace; `None` for the default one.
    pub workspace: Option<String>,
    /// The variable files, in order, as paths from the root. One outside the repository is `/` and its name.
    pub var_files: Vec<String>,
    /// The names of the `-var` and `TF_VAR_` variables, sorted.
    pub variables: Vec<String>,
    /// A salted digest of their values and of the backend's settings.
    pub values: Option<String>,
    /// For tests, a short digest of the command's words.
    pub command: Option<String>,
}
