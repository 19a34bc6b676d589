//! Tags, peeled to their commits.

use anyhow::{Context, Result, anyhow};
use gix::objs::{Kind, TagRefIter};

use super::reader::person;
use super::{Reader, Ref, Repo};
use crate::model::{Tag, Version};

const PREFIX: &str = "refs/tags/";

impl Repo {
    /// The tags that lead to a commit of this repository, sorted by version and then by name. Those with no version
    /// come first.
    pub fn tags(&self) -> Result<&[Tag]> {
        let read = || {
            let reader = self.reader();
            let mut tags: Vec<Tag> = self.refs(PREFIX)?.iter().filter_map(|tag| reader.tag(tag).ok()).collect();
            tags.sort_by(|a, b| a.version.cmp(&b.version));
            Ok(tags)
        };
        self.tags.get_or_init(read).as_deref().map_err(|cause| anyhow!("{cause:#}"))
    }

    /// The tag with this name, also as git spells it: after `refs/tags/` or `tags/`, or before `^{}`.
    pub fn tag(&self, name: &str) -> Result<Option<Tag>> {
        let name = ["^{}", "^{commit}", "^0"].iter().find_map(|peel| name.strip_suffix(peel)).unwrap_or(name);
        let refs = self.refs(PREFIX)?;
        let find = |folder: &&str| {
            let name = name.strip_prefix(folder)?;
            refs.iter().find(|tag| tag.name.strip_prefix(PREFIX) == Some(name))
        };
        let read = |tag| self.reader().tag(tag).with_context(|| format!("cannot read the tag {name}"));
        [PREFIX, "", "tags/"].iter().find_map(find).map(read).transpose()
    }
}

impl Reader<'_> {
    fn tag(&self, tag: &Ref) -> Result<Tag> {
        let (name, commit) = (&tag.name[PREFIX.len()..], self.peeled(tag.target)?);
        let tagged = || {
            let data = self.read(tag.target, Kind::Tag).ok()?;
            Some(person(TagRefIter::from_bytes(&data, self.repo.hash).tagger().ok()??, None).time)
        };
        Ok(Tag {
            name: name.to_owned(),
            version: Version::parse(name),
            commit: commit.id,
            committed: commit.committer.time,
            tagged: (commit.id != tag.target).then(tagged).flatten(),
        })
    }
}
