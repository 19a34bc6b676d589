//! The unstaged work that pre-commit takes out of the work tree, and keeps in a patch file while its hooks run.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Duration;

use bstr::ByteSlice;

use super::Repo;
use crate::model::limits;

/// pre-commit never deletes a patch, and process ids come round again.
const OLDEST: Duration = Duration::from_secs(60 * 60);

/// By path, its part of the patch.
#[derive(Default)]
pub(super) struct Stash(BTreeMap<String, Vec<u8>>);

impl Stash {
    /// The patch of the pre-commit that runs this program, if there is one.
    pub fn find(repo: &Repo) -> Option<Self> {
        let file = patch_file()?;
        // `--check` fails for a patch of another repository, or one that is back in the work tree.
        let options = ["apply", "--check", "--whitespace=nowarn", "--numstat", "-z"].map(OsStr::new);
        let listing = repo.git(options.into_iter().chain([file.as_os_str()])).ok()?;
        let paths = listing.split_terminator('\0').filter_map(|line| line.splitn(3, '\t').nth(2));
        let patch = std::fs::read(file).ok()?;
        let parts = patch.split_str("\ndiff --git ");
        Some(Self(paths.map(str::to_owned).zip(parts.map(<[u8]>::to_vec)).collect()))
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// A file as its author left it, given what is on disk now; `None` if they deleted it.
    pub fn restore(&self, path: &str, on_disk: Vec<u8>) -> Option<Vec<u8>> {
        match self.0.get(path) {
            Some(patch) => apply(patch, &on_disk),
            None => Some(on_disk),
        }
    }
}

/// `patch<time>-<process id>` in pre-commit's cache.
fn patch_file() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    variable("PRE_COMMIT")?;
    let cache = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let folder = variable("PRE_COMMIT_HOME").or_else(|| Some(cache()?.join("pre-commit")))?;
    #[cfg(unix)]
    let end = format!("-{}", std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    let end = String::new();
    let files = folder.read_dir().ok()?.flatten();
    let own =
        files.filter(|it| it.file_name().to_str().is_some_and(|it| it.starts_with("patch") && it.ends_with(&end)));
    let newest = own.max_by_key(|file| file.file_name())?;
    let about = newest.metadata().ok()?;
    (about.len() <= limits::BLOB && about.modified().ok()?.elapsed().unwrap_or_default() < OLDEST)
        .then(|| newest.path())
}

/// Applies the hunks of one file's patch, which git has checked. Every line of the result ends in a line feed.
fn apply(patch: &[u8], old: &[u8]) -> Option<Vec<u8>> {
    let is_header = |line: &&[u8]| !line.starts_with(b"@@ ");
    if patch.lines().take_while(is_header).any(|line| line.starts_with(b"deleted file")) {
        return None;
    }
    let (mut old, mut new) = ((1..).zip(old.lines()).peekable(), Vec::new());
    for line in patch.lines().skip_while(is_header) {
        match line {
            [b'@', b'@', b' ', b'-', range @ ..] => {
                let start: usize = range.split(|byte| !byte.is_ascii_digit()).next()?.to_str().ok()?.parse().ok()?;
                new.extend(std::iter::from_fn(|| old.next_if(|&(number, _)| number < start)).map(|(_, line)| line));
            }
            [b'+', added @ ..] => new.push(added),
            [b'-', ..] => _ = old.next(),
            [b'\\', ..] => {}
            _ => new.extend(old.next().map(|(_, line)| line)),
        }
    }
    new.extend(old.map(|(_, line)| line));
    Some(new.into_iter().flat_map(|line| line.iter().chain(b"\n")).copied().collect())
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::with_cases(40) })]

        #[test]
        fn a_patch_of_git_gives_the_new_text(old in "((a|b|-c|@@ -1|)\n){0,20}", edit in "((d|\\+e|)\n){0,3}", at in 0..20usize) {
            let mut lines: Vec<&str> = old.split_inclusive('\n').collect();
            lines.splice(at.min(lines.len())..(at + 1).min(lines.len()), [edit.as_str()]);
            let (new, folder) = (format!("first\n{}", lines.concat()), tempfile::tempdir().unwrap());
            std::fs::write(folder.path().join("old"), &old).unwrap();
            std::fs::write(folder.path().join("new"), &new).unwrap();
            let diff = ["diff", "--no-index", "--no-color", "--no-ext-diff", "old", "new"];
            let patch = Command::new("git").current_dir(folder.path()).args(diff).output().unwrap().stdout;
            prop_assert_eq!(super::apply(&patch, old.as_bytes()), Some(new.into_bytes()));
        }
    }
}
