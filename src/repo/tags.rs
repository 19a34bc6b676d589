//! Tags, peeled to their commits.

use anyhow::Result;
use gix::objs::{Kind, TagRefIter};

use super::Repo;
use super::reader::person;
use crate::model::{Tag, Version};

impl Repo {
    /// The tags that lead to a commit of this repository, sorted by name.
    pub fn tags(&self) -> Result<Vec<Tag>> {
        const PREFIX: &str = "refs/tags/";
        let reader = self.reader();
        let tagged = |id| {
            let data = reader.read(id, Kind::Tag).ok()?;
            Some(person(TagRefIter::from_bytes(&data, self.hash).tagger().ok()??, None).time)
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
