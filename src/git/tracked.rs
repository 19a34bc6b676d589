//! Whether a file on disk may have come with a commit.

use std::path::Path;

use anyhow::Result;

use super::Repo;

impl Repo {
    /// Whether the index holds this file in any letter case, or a link or submodule on the way to it.
    pub fn tracks(&self, file: &Path) -> Result<bool> {
        let Some(work_tree) = self.work_tree() else { return Ok(false) };
        let Ok(inside) = file.strip_prefix(work_tree.canonicalize()?) else { return Ok(false) };
        let spelled = |path: &Path| path.to_string_lossy().replace('\\', "/");
        let ways: Vec<String> = inside.ancestors().map(spelled).filter(|path| !path.is_empty()).collect();
        let Some(top) = ways.last() else { return Ok(false) };
        let listing = self.git(["ls-files", "-z", "--full-name", "--", &format!(":(top,icase,literal){top}")])?;
        Ok(listing.split('\0').any(|entry| ways.iter().any(|way| way.eq_ignore_ascii_case(entry))))
    }
}
