//! The sizes past which an item is refused by name and left unchecked.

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
