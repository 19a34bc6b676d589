//! What the audit of a change log keeps of one commit.

use super::{Index, pull_request};
use crate::changelog::parse::{Target, Words, cites};
use crate::model::{Commit, Id};

/// The value of [`Node::joined`] for a commit that the audited one does not reach.
const NEVER: u32 = u32::MAX;

/// A history can have half a million of these, so each is small.
pub struct Node {
    pub id: Id,
    pub tree: Id,
    /// Those that are in the history.
    pub parents: Box<[Index]>,
    pub time: i64,
    /// At least 1, and greater than that of any ancestor.
    pub generation: u32,
    /// The generation of the oldest commit of the mainline that reaches this one.
    pub(super) joined: u32,
    /// The subject line, or for a forge's merge the title of the pull request.
    pub title: Box<str>,
    /// The byte of the title at which its type and scope end.
    description_start: u32,
    /// The pull request that this commit squashes or merges.
    pub landed: Option<Box<Target>>,
    /// The issues and pull requests that the message names.
    pub cited: Box<[Target]>,
}

impl Node {
    /// A node that is not yet linked to any other.
    pub(super) fn read(commit: &Commit) -> Self {
        let (title, description) = (commit.headline(), crate::message::subject(commit.subject()).description);
        Self {
            id: commit.id,
            tree: commit.tree,
            parents: Box::default(),
            time: commit.committer.time.timestamp(),
            generation: 0,
            joined: NEVER,
            title: title.into(),
            description_start: title.strip_suffix(&description).map_or(0, str::len) as u32,
            landed: pull_request(commit, []).map(Box::new),
            cited: cites(&commit.message).iter().map(|cite| cite.target.clone()).collect(),
        }
    }

    /// Whether the audited commit reaches it.
    pub fn is_reached(&self) -> bool {
        self.joined != NEVER
    }

    /// Whether the audited commit reaches it by first parents.
    pub fn is_mainline(&self) -> bool {
        self.joined == self.generation
    }

    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }

    /// The telling words of the title, without its type and scope.
    pub fn words(&self) -> Words {
        Words::of(&self.title[self.description_start as usize..])
    }
}
