//! Pairs a revert with its commit by the subject that it quotes, since a squash or a rebase leaves it no usable hash.

use rustc_hash::FxHashMap;

use super::Id;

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

/// The reverts that a walk from new to old has met, and whose commits it has not.
#[derive(Default)]
pub struct Awaiting(FxHashMap<String, Id>);

impl Awaiting {
    /// Remembers a commit, if its subject is that of a revert.
    pub fn add(&mut self, id: Id, subject: &str) {
        self.0.extend(reverted_subject(subject).map(|reverted| (reverted, id)));
    }

    /// The revert of the commit with this subject. A quotation may leave the forge's number out, but not change it.
    pub fn take(&mut self, subject: &str) -> Option<Id> {
        self.take_if(subject, |_| true)
    }

    /// The same if the revert passes a test. If not, it goes on waiting.
    pub fn take_if(&mut self, subject: &str, mut test: impl FnMut(Id) -> bool) -> Option<Id> {
        let mut spellings = [subject, without_number(subject)].into_iter();
        let quoted = spellings.find(|quoted| self.0.get(*quoted).is_some_and(|&revert| test(revert)))?;
        self.0.remove(quoted)
    }
}
