//! Object ids of either hash function.

use std::fmt;
use std::hash::{Hash, Hasher};

/// The id of a git object. The default, empty id belongs to a commit that is not made yet.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id {
    bytes: [u8; 32],
    len: u8,
}

impl Id {
    /// The id with these 20 (SHA-1) or 32 (SHA-256) bytes.
    pub(crate) fn new(raw: &[u8]) -> Self {
        let mut bytes = [0; 32];
        bytes[..raw.len()].copy_from_slice(raw);
        Self { bytes, len: raw.len() as u8 }
    }

    /// The raw bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }

    /// Whether this is the id of a commit that is not made yet.
    pub fn is_pending(&self) -> bool {
        self.len == 0
    }

    /// The first eight digits, as reports show them.
    pub fn short(&self) -> String {
        format!("{self:.8}")
    }

    /// Whether the id begins with these hexadecimal digits, in either case.
    pub fn starts_with(&self, prefix: &str) -> bool {
        let digits = self.as_bytes().iter().flat_map(|byte| [byte >> 4, byte & 15]);
        prefix.len() <= 2 * usize::from(self.len)
            && prefix.chars().zip(digits).all(|(c, digit)| c.to_digit(16) == Some(digit.into()))
    }
}

impl Hash for Id {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(&self.bytes[..8]);
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = self.bytes.map(|byte| [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
        f.pad(str::from_utf8(digits[..usize::from(self.len)].as_flattened()).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl serde::Serialize for Id {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_pending() { serializer.serialize_none() } else { serializer.collect_str(self) }
    }
}
