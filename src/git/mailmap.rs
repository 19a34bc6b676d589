//! The names that `.mailmap` gives to authors.

use super::Repo;
use crate::model::{Id, Person};

pub struct Mailmap(gix::mailmap::Snapshot);

impl Repo {
    /// The `.mailmap` of a commit, so that the answer does not depend on the work tree. It is empty if there is none.
    pub fn mailmap(&self, commit: Option<Id>) -> Mailmap {
        let content = commit.and_then(|commit| self.file_at(commit, ".mailmap").ok()?);
        Mailmap(gix::mailmap::Snapshot::from_bytes(&content.unwrap_or_default()))
    }
}

impl Mailmap {
    pub fn name(&self, person: &Person) -> String {
        let (name, email) = (person.name.as_str().into(), person.email.as_str().into());
        let proper = self.0.try_resolve_ref(gix::actor::SignatureRef { name, email, time: "" });
        proper.and_then(|proper| proper.name).unwrap_or(name).to_string()
    }
}
