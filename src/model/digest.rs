//! Digests of content.

use std::hash::{BuildHasher, Hash, Hasher};

use sha2::{Digest, Sha256};

/// A quick digest, for use within one run.
pub fn digest(value: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value)
}

/// The same for a text, whatever its letter case.
pub fn digest_in_any_case(text: &str) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    if text.is_ascii() {
        text.bytes().for_each(|byte| hasher.write_u32(byte.to_ascii_lowercase().into()));
    } else {
        text.chars().flat_map(char::to_lowercase).for_each(|c| hasher.write_u32(c.into()));
    }
    hasher.finish()
}

/// SHA-256, as 64 hexadecimal digits, to name content in reports and files.
pub fn sha256(content: impl AsRef<[u8]>) -> String {
    super::Id::new(&Sha256::digest(content)).to_string()
}
