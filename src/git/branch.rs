//! A branch as a whole: where it ends, and where it left its target.

use anyhow::{Context, Result, bail, ensure};

use super::refs::parse_id;
use super::{Repo, is_zero_id};
use crate::model::Id;

/// The range `target..tip`. Its net change leads from `fork` to `tip`, as a pull request shows it.
pub struct Branch {
    pub target: Id,
    /// The merge base.
    pub fork: Id,
    pub tip: Id,
}

impl Repo {
    /// Reads `A..B` or `A...B`, where a side that is left out is HEAD.
    pub fn branch(&self, range: &str) -> Result<Branch> {
        let Some((target, tip)) = range.split_once("...").or_else(|| range.split_once("..")) else {
            bail!("a text is checked against a range such as {range}..HEAD, not against `{range}` alone");
        };
        let resolve = |rev: &str| self.resolve(if rev.is_empty() { "HEAD" } else { rev });
        let tip = resolve(tip)?;
        let target = match is_zero_id(target) {
            true => self.first_push_base(tip).context("the range starts at the zero id, and so has no base")?.1,
            false => resolve(target)?,
        };
        let fork = self.git(["merge-base".to_owned(), target.to_string(), tip.to_string()]).map_err(|_| {
            let hint = if self.is_shallow() { "; this clone is shallow, so try `git fetch --unshallow`" } else { "" };
            anyhow::anyhow!("the two ends of {range} have no commit in common{hint}")
        })?;
        let fork = parse_id(fork.trim())?;
        ensure!(fork != tip, "the range {range} is empty, so there is no change to check the text against");
        Ok(Branch { target, fork, tip })
    }
}
