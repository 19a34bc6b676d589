//! Reads messages as the trackers in use would.

use super::{Kind, Trackers};
use crate::model::{Facts, IssueAction};

/// What the trackers add to the reading of a message.
pub struct Dialect {
    /// The prefixes of ids.
    prefixes: Vec<String>,
    /// Whether `Implements #7` closes, as it does on GitLab alone.
    implements_closes: bool,
}

impl Trackers<'_> {
    /// Only the prefix of beads tells an id such as `app-sed` from any hyphenated word, so it joins the `configured` ones.
    pub fn dialect(&self, configured: &[String]) -> Dialect {
        let prefixes = configured.iter().cloned().chain(self.beads_prefix().map(str::to_owned)).collect();
        Dialect { prefixes, implements_closes: self.server(Kind::Gitlab).is_some() }
    }
}

impl Dialect {
    pub fn facts(&self, message: &str) -> Facts {
        let mut facts = crate::message::facts(message, &self.prefixes).unwrap_or_default();
        let closing =
            facts.issues.iter_mut().filter(|it| self.implements_closes && it.implements && it.number.is_some());
        closing.for_each(|reference| reference.action = IssueAction::Closes);
        facts
    }
}
