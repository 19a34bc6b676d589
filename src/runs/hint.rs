//! The advice, given once for each program, on how to record a command that is not known.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use super::command::{lists, program_name};
use crate::model::sha256;

/// Under the git directory. It has an empty file for each program that has had its advice.
const FOLDER: &str = "git-audit-hints";

/// `None` if it has been given before, or for Terraform, whose other commands have nothing to record.
pub fn hint_for_unknown(git_dir: &Path, words: &[OsString]) -> Option<String> {
    let mut names = words.iter().map(|word| program_name(&word.to_string_lossy()));
    let program = names.clone().next()?;
    if names.any(|name| lists("terraform tofu terragrunt", &name)) {
        return None;
    }
    fs::create_dir_all(git_dir.join(FOLDER)).ok()?;
    fs::File::create_new(git_dir.join(FOLDER).join(sha256(&program))).ok()?;
    Some(format!(
        "this `{program}` command is run but not recorded; if it runs the tests, use `git-audit run --as tests -- …` \
        (or `--as plan`, `apply` or `import`)"
    ))
}
