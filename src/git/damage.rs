//! Separates missing objects from this program's size limits. Only missing objects keep an audit from passing.

use std::fmt;
use std::sync::atomic::Ordering;

use super::Repo;

/// The error for an object that is missing or corrupt.
#[derive(Debug)]
pub(super) struct Damage(pub String);

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Repo {
    /// Records that an audit needed `what` and could not read it, and gives the words for that.
    pub fn unread(&self, what: &str, cause: &anyhow::Error) -> String {
        if cause.is::<Damage>() {
            self.record_missing();
        }
        format!("{what}: {cause:#}")
    }

    /// Records that a missing or corrupt object left something unchecked.
    pub fn record_missing(&self) {
        self.lacks_objects.store(true, Ordering::Relaxed);
    }

    /// Whether that has happened.
    pub fn lacks_objects(&self) -> bool {
        self.lacks_objects.load(Ordering::Relaxed)
    }
}
