//! Compares what a pull request showed with what landed.

use std::collections::BTreeMap;

use crate::git::Repo;
use crate::model::{Commit, Id, digest};

/// The digits of a blob's id that every diff gives.
const SHORT_ID: usize = 7;

/// A diff, without what depends on its base.
#[derive(Default)]
pub struct Patch {
    /// How often it adds each line to each file, less how often it removes it.
    lines: BTreeMap<u64, i64>,
    /// A digest of its hunks with their context, and without their line numbers.
    hunks: u64,
}

impl Patch {
    /// Reads the output of `git diff`.
    pub fn parse(diff: &str) -> Self {
        let mut patch = Self::default();
        for file in format!("\n{diff}").split("\ndiff --git ").skip(1) {
            let (header, hunks) = file.split_at(file.find("\n@@").unwrap_or(file.len()));
            let is_binary = header.contains("\nBinary files ") || header.contains("\nGIT binary patch");
            let blob = header.split_once("\nindex ").and_then(|(_, ids)| Some(ids.split_once("..")?.1));
            patch.add_file(header.lines().next().unwrap_or_default(), hunks, blob.filter(|_| is_binary));
        }
        patch
    }

    /// Adds one file as an API lists it. `blob` is the new content's id, for a file that has no hunks to show.
    pub fn add(&mut self, old_path: &str, new_path: &str, hunks: &str, blob: Option<&str>) {
        self.add_file(&format!("a/{old_path} b/{new_path}"), hunks, blob);
    }

    fn add_file(&mut self, paths: &str, hunks: &str, blob: Option<&str>) {
        self.lines.insert(digest((paths, blob.and_then(|id| id.get(..SHORT_ID)))), 1);
        let text: Vec<&str> = hunks.lines().filter(|line| line.starts_with(['+', '-', ' '])).collect();
        self.hunks = self.hunks.wrapping_add(digest((paths, &text)));
        for line in text.into_iter().filter(|line| line.starts_with(['+', '-'])) {
            let key = digest((paths, &line[1..]));
            let count = self.lines.remove(&key).unwrap_or(0) + if line.starts_with('+') { 1 } else { -1 };
            self.lines.extend((count != 0).then_some((key, count)));
        }
    }

    /// Whether the other adds or removes other lines.
    pub fn has_other_lines(&self, other: &Self) -> bool {
        self.lines != other.lines
    }

    /// Whether the other is another change. `None` if the same lines stand among other lines, which may be either
    /// another place or another base.
    pub fn differs_from(&self, other: &Self) -> Option<bool> {
        let has_other_lines = self.has_other_lines(other);
        (has_other_lines || self.hunks == other.hunks).then_some(has_other_lines)
    }

    /// The change between two commits of this clone; `None` if it lacks their objects.
    pub fn between(repo: &Repo, old: Id, new: Id) -> Option<Self> {
        let (old, new) = (old.to_string(), new.to_string());
        repo.git(["-c", "core.quotePath=false", "diff-tree", "-p", "-M", &old, &new])
            .ok()
            .map(|diff| Self::parse(&diff))
    }
}

/// Whether a merge differs from what git makes of its parents, as a resolved conflict does. `None` if git cannot tell.
pub fn has_own_edits(repo: &Repo, merge: &Commit) -> Option<bool> {
    let id = (merge.parents.len() == 2).then(|| merge.id.to_string())?;
    let show = ["show", "--remerge-diff", "--format=", "--name-only", "--no-show-signature", "--no-notes", &id];
    repo.git(show).ok().map(|paths| !paths.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::Patch;

    #[test]
    fn a_patch_is_its_changed_lines_and_their_context() {
        let diff = |hunks: &str| Patch::parse(&format!("diff --git a/x b/x\nindex 1..2\n--- a/x\n+++ b/x\n{hunks}"));
        let mut listed = Patch::default();
        listed.add("x", "x", "@@ -9 +9 @@\n above\n-old\n+new", None);
        for (hunks, differs) in [
            ("@@ -1 +1 @@ heading\n above\n-old\n+new\n", Some(false)),
            ("@@ -1 +1 @@\n elsewhere\n-old\n+new\n", None),
            ("@@ -1 +1 @@\n above\n-old\n+newer\n", Some(true)),
            ("@@ -1 +1 @@\n above\n-old\n+new\ndiff --git a/y b/y\nnew file mode 100644\n", Some(true)),
        ] {
            assert_eq!(diff(hunks).differs_from(&listed), differs, "{hunks}");
        }
        let binary = |id| Patch::parse(&format!("diff --git a/x b/x\nindex 1111111..{id}\nBinary files differ\n"));
        assert_eq!(binary("2222222").differs_from(&binary("222222222")), Some(false));
        assert_eq!(binary("2222222").differs_from(&binary("3333333")), Some(true));
    }
}
