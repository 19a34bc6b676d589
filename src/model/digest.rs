//! Digests of content.

use std::hash::{BuildHasher, Hash};

use sha2::{Digest, Sha256};

/// A quick digest, for use within one run.
pub fn digest(value: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value)
}

/// SHA-256, as 64 hexadecimal digits, to name content in reports and files.
pub fn sha256(content: impl AsRef<[u8]>) -> String {
    super::Id::new(&Sha256::digest(content)).to_string()
}
