//! `install --strict`: a warning stops a commit once, so that whoever commits has to read it.

use std::path::Path;

use anyhow::{Context, Result};

use crate::model::{Audit, Severity, sha256};

/// The git setting that switches it on. Hooks under a manager see it too.
pub const SETTING: &str = "audit.strict";
/// In the git folder of a work tree: a digest of the last commit that was stopped.
const FILE: &str = "git-audit-warned";

/// Whether a commit has warnings and is tried for the first time. If so, that is noted for the next try.
///
/// A commit is the same while its parents, tree and warnings are. The message is left out, since another hook may
/// add a new id to it at each try.
pub fn stops(git_dir: &Path, audit: &Audit) -> Result<bool> {
    let warnings = audit.findings.iter().filter(|finding| finding.severity == Severity::Warning);
    let warnings: Vec<_> = warnings.map(|finding| (finding.rule, &finding.message)).collect();
    if warnings.is_empty() {
        return Ok(false);
    }
    let ids: Vec<String> = audit.commit.parents.iter().chain([&audit.commit.tree]).map(ToString::to_string).collect();
    let (file, digest) = (git_dir.join(FILE), sha256(serde_json::to_vec(&(ids, warnings))?));
    if std::fs::read_to_string(&file).is_ok_and(|last| last == digest) {
        return Ok(false);
    }
    std::fs::write(&file, digest).with_context(|| format!("cannot write {}", file.display()))?;
    Ok(true)
}
