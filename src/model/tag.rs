//! A tag, peeled to its commit.

use chrono::{DateTime, FixedOffset};

use super::{Id, Version};

/// A tag of a commit.
#[derive(Clone, Debug)]
pub struct Tag {
    /// The name without `refs/tags/`.
    pub name: String,
    /// The version that the name spells, if it spells one.
    pub version: Option<Version>,
    pub commit: Id,
    /// When the commit was made.
    pub committed: DateTime<FixedOffset>,
    /// When the tag was made, which only an annotated tag records.
    pub tagged: Option<DateTime<FixedOffset>>,
}

impl Tag {
    /// When the tag was made, or else its commit.
    pub fn date(&self) -> DateTime<FixedOffset> {
        self.tagged.unwrap_or(self.committed)
    }
}
