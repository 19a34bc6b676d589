//! Tags, peeled to their commits.

use anyhow::Result;
use chrono::{DateTime, FixedOffset};
use gix::objs::{Kind, TagRefIter};

use super::Repo;
use super::reader::person;
use crate::model::{Id, Version};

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

impl Repo {
    /// The tags that lead to a commit of this repository, sorted by name.
    pub fn tags(&self) -> Result<Vec<Tag>> {
        const PREFIX: &str = "refs/tags/";
        let reader = self.reader();
        let tagged = |id| {
            let data = reader.read(id, Kind::Tag).ok()?;
            Some(person(TagRefIter::from_bytes(&data, self.hash).tagger().ok()??).time)
        };
        let tags = self.refs(PREFIX)?.into_iter().filter_map(|tag| {
            let name = tag.name.strip_prefix(PREFIX)?.to_owned();
            let commit = reader.read_commit(reader.peel(tag.target).ok()?).ok()?;
            let tagged = if commit.id == tag.target { None } else { tagged(tag.target) };
            Some(Tag {
                version: Version::parse(&name),
                name,
                commit: commit.id,
                committed: commit.committer.time,
                tagged,
            })
        });
        Ok(tags.collect())
    }
}
