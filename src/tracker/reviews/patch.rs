//! Compares what a pull request showed with what landed.

use std::collections::BTreeMap;

use crate::git::Repo;
use crate::model::{Commit, Id, digest};

/// The digits of a blob's id that every diff gives.
const SHORT_ID: usize = 7;

/// How often a diff adds each line to each file, less how often it removes it. That stays the same on another base
/// and with another diff algorithm.
#[derive(Debug, Default, PartialEq)]
pub struct Patch(BTreeMap<u64, i64>);

impl Patch {
    /// Reads the output of `git diff`.
    pub fn parse(diff: &str) -> Self {
        let mut patch = Self::default();
        for file in format!("\n{diff}").split("\ndiff --git ").skip(1) {
            let (header, hunks) = file.split_once("\n@@").unwrap_or((file, ""));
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
        self.0.insert(digest((paths, blob.and_then(|id| id.get(..SHORT_ID)))), 1);
        for line in hunks.lines().filter(|line| line.starts_with(['+', '-'])) {
            let key = digest((paths, &line[1..]));
            let count = self.0.remove(&key).unwrap_or(0) + if line.starts_with('+') { 1 } else { -1 };
            self.0.extend((count != 0).then_some((key, count)));
        }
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
    fn a_patch_is_its_changed_lines_wherever_they_stand() {
        let diff = |hunks: &str| Patch::parse(&format!("diff --git a/x b/x\nindex 1..2\n--- a/x\n+++ b/x\n{hunks}"));
        let mut listed = Patch::default();
        listed.add("x", "x", "@@ -9 +9 @@\n other\n-old\n+new", None);
        assert_eq!(diff("@@ -1 +1 @@\n-same\n-old\n+same\n+new\n"), listed);
        assert_ne!(diff("@@ -1 +1 @@\n-old\n+newer\n"), listed);
        assert_ne!(diff("@@ -1 +1 @@\n-old\n+new\ndiff --git a/y b/y\nnew file mode 100644\n"), listed);
        let binary = |id| Patch::parse(&format!("diff --git a/x b/x\nindex 1111111..{id}\nBinary files differ\n"));
        assert_eq!(binary("2222222"), binary("222222222"));
        assert_ne!(binary("2222222"), binary("3333333"));
    }
}
