//! The sizes past which an item is refused by name and left unchecked.

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Bytes in a commit message.
pub const MESSAGE: usize = 4 << 20;
/// Bytes in a file whose content a rule reads.
pub const BLOB: u64 = 32 << 20;
/// Bytes in any other object, and in a saved plan.
pub const OBJECT: usize = 256 << 20;
/// Folders inside one another in a tree.
pub const TREE_DEPTH: usize = 512;
/// Bytes in a Terraform file.
pub const HCL_SIZE: usize = 4 << 20;
/// Modules inside one another.
pub const MODULE_DEPTH: usize = 32;
/// Bytes in a pattern of the configuration.
pub const PATTERN: usize = 4096;

/// All that `source` holds, unless that is more than [`OBJECT`]. An error names `file`.
pub(crate) fn read(file: &Path, source: io::Result<impl Read>) -> Result<Vec<u8>> {
    let (name, mut content) = (file.display(), Vec::new());
    let read = source.and_then(|source| source.take(OBJECT as u64 + 1).read_to_end(&mut content));
    read.with_context(|| format!("cannot read {name}"))?;
    ensure!(content.len() <= OBJECT, "{name} is larger than the limit of {} MiB", OBJECT >> 20);
    Ok(content)
}
