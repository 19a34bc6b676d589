//! The subject that a revert quotes, and the commits that it names.

use super::{CommitRef, CommitRole, Facts};

/// The subject of the commit that one with this subject takes back.
pub fn reverted_subject(subject: &str) -> Option<String> {
    let (verb, rest) = without_number(subject).split_once(' ')?;
    let whole = rest.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match verb {
        "Revert" => whole.map(str::to_owned),
        "Reapply" => whole.map(|subject| format!("Revert \"{subject}\"")),
        "revert:" | "Revert:" => Some(whole.unwrap_or(rest).to_owned()),
        _ => None,
    }
}

/// A subject less the ` (#12)` that a forge adds when it squashes.
pub fn without_number(subject: &str) -> &str {
    let split = subject.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (#"));
    split.filter(|(_, number)| number.parse::<u64>().is_ok()).map_or(subject, |(subject, _)| subject)
}

impl Facts {
    /// The hashes that the message says it reverts.
    pub fn reverted(&self) -> impl Iterator<Item = &CommitRef> {
        self.commits.iter().filter(|cited| cited.role == CommitRole::Reverts)
    }
}
