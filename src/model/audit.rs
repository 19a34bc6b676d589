//! The outcome of auditing one commit.

use serde::Serialize;

use super::{Claim, Commit, Facts, Finding, Id, Severity};

/// What a commit does that matters beyond the commit itself.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    /// The folder of the Terraform stack that the message's plans, imports and operations concern.
    pub stack: Option<String>,
    /// Generated files that the commit adds, whether or not the message mentions them.
    pub generated: Vec<String>,
    /// The commits that it reverts.
    pub reverts: Vec<Id>,
    /// Whether it names a commit as reverted, and undoes nothing of it.
    pub reverts_nothing: bool,
    /// Its changes against the first parent; empty for a merge, and where they cannot be known.
    pub changes: Vec<super::Change>,
}

/// The audit of one commit.
#[derive(Clone, Debug)]
pub struct Audit {
    pub commit: Commit,
    pub facts: Facts,
    pub claims: Vec<Claim>,
    pub findings: Vec<Finding>,
    pub footprint: Footprint,
    /// What a missing object or a size limit left unchecked.
    pub unchecked: Vec<String>,
    /// Whether the configuration skips this commit by its author or subject.
    pub skipped: bool,
    /// The later commit of the audited range that reverts this one, unless that is reverted in turn.
    pub reverted_by: Option<Id>,
    /// The later commit of the audited range with the same author, author date and message.
    pub duplicate_of: Option<Id>,
}

impl Audit {
    /// An audit that has found nothing yet.
    pub(crate) fn new(facts: Facts, commit: Commit) -> Self {
        let (claims, findings, footprint, unchecked, skipped, reverted_by, duplicate_of) = Default::default();
        Self { commit, facts, claims, findings, footprint, unchecked, skipped, reverted_by, duplicate_of }
    }

    /// The severity of the worst finding that is not waived.
    pub fn worst(&self) -> Option<Severity> {
        self.findings.iter().map(|finding| finding.severity).max()
    }
}

impl Serialize for Audit {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &self.commit.id)?;
        map.serialize_entry("subject", self.commit.subject())?;
        map.serialize_entry("claims", &self.claims)?;
        map.serialize_entry("findings", &self.findings)?;
        if !self.unchecked.is_empty() {
            map.serialize_entry("unchecked", &self.unchecked)?;
        }
        if self.skipped {
            map.serialize_entry("skipped", &true)?;
        }
        for (key, id) in [("reverted_by", self.reverted_by), ("twin_of", self.duplicate_of)] {
            if let Some(id) = id {
                map.serialize_entry(key, &id)?;
            }
        }
        map.end()
    }
}
