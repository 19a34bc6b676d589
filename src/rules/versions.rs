//! The two versions of a changed file, for the rules that read code.

use super::Case;
use crate::model::{Bytes, Change, Entry, Side, is_binary};

/// In bytes. A larger file is data or generated, and nobody speaks of the names in it.
const LARGEST: u64 = 2 << 20;

/// A file before and after. One that is not there, or is no text, is empty.
pub struct Versions {
    pub path: String,
    pub before: Bytes,
    pub after: Bytes,
}

/// `None` if it is too large, or missing from a partial clone. Neither is worth a notice.
pub fn text(case: &Case<'_>, path: &str, entry: Option<Entry>) -> Option<Bytes> {
    let Some(entry) = entry.filter(Entry::is_file) else { return Some(Bytes::default()) };
    case.evidence.size(entry).filter(|&size| size <= LARGEST)?;
    case.evidence.content(path, entry).map(|content| if is_binary(&content) { Bytes::default() } else { content })
}

impl Versions {
    pub fn of(case: &Case<'_>, change: &Change) -> Option<Self> {
        let (before, after) = (text(case, &change.path, change.old)?, text(case, &change.path, change.new)?);
        Some(Self { path: change.path.clone(), before, after })
    }

    pub fn side(&self, side: Side) -> &[u8] {
        if side == Side::Before { &self.before } else { &self.after }
    }

    /// While a commit is being made: what is staged, against what is on disk, for each file that is `wanted`.
    pub fn unstaged<'c>(case: &'c Case<'_>, wanted: impl Fn(&str) -> bool + 'c) -> impl Iterator<Item = Self> + 'c {
        /// With more files than this, the work tree holds something other than forgotten work.
        const MOST: usize = 500;
        let disk = case.evidence.work_tree();
        let paths = disk.into_iter().flat_map(|disk| disk.unstaged().iter().chain(disk.untracked()));
        paths.filter(move |path| wanted(path)).take(MOST).filter_map(move |path| {
            let before = text(case, path, case.evidence.entry(Side::After, path)?)?;
            let after = disk?.content(path).unwrap_or_default();
            (after.len() as u64 <= LARGEST && !is_binary(&after)).then(|| Self { path: path.clone(), before, after })
        })
    }

    /// Gives `test` the `wanted` files of each recent commit, nearest first, until it finds something.
    /// Returns the title of that commit, and what was found.
    pub fn in_recent_commit<T>(
        case: &Case<'_>,
        wanted: impl Fn(&str) -> bool,
        mut test: impl FnMut(&mut dyn Iterator<Item = Self>) -> Option<T>,
    ) -> Option<(String, T)> {
        /// Work that a message claims by mistake is nearly always this recent.
        const RECENT: usize = 12;
        /// The most files that are read of each commit.
        const MOST: usize = 60;
        case.ancestors().take(RECENT).find_map(|commit| {
            let changes = case.evidence.changes_of(&commit)?;
            let mut files = changes.iter().filter(|it| wanted(&it.path)).take(MOST).filter_map(|it| Self::of(case, it));
            Some((commit.title(), test(&mut files)?))
        })
    }
}
