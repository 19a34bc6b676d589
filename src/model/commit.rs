//! A commit, made or about to be made.

use chrono::{DateTime, FixedOffset};

use super::Id;

/// An author or committer, with the time of their act.
#[derive(Clone, Debug, Default)]
pub struct Person {
    pub name: String,
    pub email: String,
    pub time: DateTime<FixedOffset>,
}

/// A commit. One that is about to be made has a pending [`Id`].
#[derive(Clone, Debug, Default)]
pub struct Commit {
    pub id: Id,
    pub tree: Id,
    pub parents: Vec<Id>,
    pub author: Person,
    pub committer: Person,
    /// The message as [`Commit::decode`] gives it. Spans index this text.
    pub message: String,
}

impl Commit {
    /// Turns a stored or typed message into text with LF line ends and no byte order mark.
    pub fn decode(raw: &[u8], encoding: Option<&[u8]>) -> String {
        let encoding = encoding.and_then(encoding_rs::Encoding::for_label_no_replacement);
        let (text, _, _) = encoding.unwrap_or(encoding_rs::UTF_8).decode(raw);
        match memchr::memchr(b'\r', text.as_bytes()).is_some() {
            false => text.into_owned(),
            true => text.replace("\r\n", "\n").replace('\r', "\n"),
        }
    }

    /// The first line that is not blank.
    pub fn subject(&self) -> &str {
        self.message.trim_start().lines().next().unwrap_or_default().trim_end()
    }

    /// The subject, or for a forge's merge the title of the pull request.
    pub(crate) fn headline(&self) -> &str {
        let is_forge_merge = self.subject().starts_with("Merge pull request #");
        let mut body = self.message.lines().skip(1).take_while(|_| is_forge_merge);
        body.find(|line| !line.trim().is_empty()).unwrap_or(self.subject())
    }

    /// Its hash and subject, as findings name a commit.
    pub(crate) fn title(&self) -> String {
        format!("{} is \"{}\"", self.id.short(), super::wording::one_line(self.subject(), 100))
    }

    pub(crate) fn has_subject(&self, subject: &str) -> bool {
        self.subject() == subject
    }

    pub(crate) fn has_subject_of(&self, other: &Self) -> bool {
        self.has_subject(other.subject())
    }

    pub(crate) fn has_message_of(&self, other: &Self) -> bool {
        self.message.trim() == other.message.trim()
    }

    /// Whether its subject is that of a revert of `other`.
    pub(crate) fn quotes_as_reverted(&self, other: &Self) -> bool {
        use super::revert::{reverted_subject, without_number};
        reverted_subject(self.subject())
            .is_some_and(|quoted| without_number(&quoted) == without_number(other.subject()))
    }

    /// About how many bytes of memory it takes.
    pub(crate) fn weight(&self) -> usize {
        self.message.len() + 400
    }

    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }
}
