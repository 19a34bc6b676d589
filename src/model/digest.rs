//! Digests that name content in reports and files.

use sha2::{Digest, Sha256};

/// SHA-256, as 64 hexadecimal digits.
pub fn sha256(content: impl AsRef<[u8]>) -> String {
    super::Id::new(&Sha256::digest(content)).to_string()
}
