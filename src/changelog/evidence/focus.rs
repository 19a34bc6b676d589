//! The part of a change log that an audit is about.

use crate::model::{Id, Tag, Version};

/// The default is the whole log, against the whole history.
#[derive(Default)]
pub struct Focus<'a> {
    /// The releases whose sections are checked, oldest version first; `None` for all.
    releases: Option<Vec<(&'a Tag, &'a Version)>>,
    /// Whether the audit covers what is unreleased besides those.
    unreleased: bool,
    /// The release whose package chooses the log, and a few releases before which the history ends.
    pub(crate) since: Option<&'a Tag>,
    /// Whether a commit is known to add no late entry, so that its log need not be read again.
    pub(crate) cleared: Option<&'a dyn Fn(Id) -> bool>,
}

impl<'a> Focus<'a> {
    /// One release. Entries added after its tag show only if the log is read at a later commit.
    pub fn on(release: &'a Tag) -> Self {
        Self { since: Some(release), ..Self::among(&[release], false) }
    }

    pub(crate) fn among(releases: &[&'a Tag], unreleased: bool) -> Self {
        let mut releases: Vec<_> = releases.iter().filter_map(|&tag| Some((tag, tag.version.as_ref()?))).collect();
        releases.sort_by(|a, b| a.1.cmp_bare(b.1));
        Self { releases: Some(releases), unreleased, ..Self::default() }
    }

    /// The release, if the audit is about one and nothing else.
    pub(crate) fn only(&self) -> Option<&'a Tag> {
        match self.releases.as_deref()? {
            [(tag, _)] if !self.unreleased => Some(tag),
            _ => None,
        }
    }

    pub(crate) fn wants(&self, version: &Version) -> bool {
        self.releases.as_ref().is_none_or(|all| all.binary_search_by(|(_, it)| it.cmp_bare(version)).is_ok())
    }
}
