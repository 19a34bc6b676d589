//! The notes in `refs/notes/audit`: reading, adding to and sharing them.

use std::fs::File;
use std::io::Write;

use anyhow::{Context, Result, bail};

use super::{Reader, Repo};
use crate::model::{Entry, Id};

const NOTES: &str = "refs/notes/audit";

/// Where the remote's notes wait to be merged.
const FETCHED: &str = "refs/notes/audit-fetched";

/// The most pushes that are tried. Each one that loses a race lets another job finish, so this many can push at once.
const MOST_PUSHES: usize = 100;

impl Reader<'_> {
    /// The file that holds a commit's note.
    pub fn note(&self, commit: Id) -> Result<Option<Entry>> {
        let Some(tip) = *self.repo.notes.get_or_init(|| self.repo.notes_tip()) else { return Ok(None) };
        let (tree, mut path) = (self.commit(tip)?.tree, commit.to_string());
        // As notes grow in number, git moves them into folders named after the first digits.
        for slash in [2, 5, 8, 11] {
            if let Some(entry) = self.entry(tree, &path)? {
                return Ok(Some(entry));
            }
            path.insert(slash, '/');
        }
        Ok(None)
    }
}

impl Repo {
    fn notes_tip(&self) -> Option<Id> {
        self.refs("refs/notes/").ok()?.into_iter().find(|it| it.name == NOTES).map(|it| it.target)
    }

    pub fn add_to_note(&self, commit: Id, lines: &str) -> Result<()> {
        let _lock = self.lock_notes()?;
        let mut file = tempfile::NamedTempFile::new_in(self.git_dir())?;
        file.write_all(lines.as_bytes())?;
        self.git_notes(&["append", "--file", &file.path().to_string_lossy(), &commit.to_string()])
    }

    /// Merges the remote's notes into ours, line by line. Gives the remote's tip, or `None` if it has no notes.
    pub fn fetch_notes(&self, remote: &str) -> Result<Option<Id>> {
        let _lock = self.lock_notes()?;
        if !self.git(["ls-remote", "--", remote, NOTES])?.contains(&format!("\t{NOTES}\n")) {
            return Ok(None);
        }
        // Without an empty refmap, a configured refspec for notes would overwrite ours.
        let options = "fetch --quiet --refmap= --no-tags --no-filter --no-write-fetch-head --no-recurse-submodules --";
        self.git(options.split(' ').chain([remote, &format!("+{NOTES}:{FETCHED}")]))?;
        let theirs = super::refs::parse_id(self.git(["rev-parse", FETCHED])?.trim())?;
        self.git_notes(&["merge", "--quiet", "--strategy=cat_sort_uniq", FETCHED])?;
        self.git(["update-ref", "-d", FETCHED])?;
        Ok(Some(theirs))
    }

    /// Sends the notes that the remote lacks, without force. False if there are none.
    pub fn push_notes(&self, remote: &str) -> Result<bool> {
        let mut tips = Vec::new();
        loop {
            let theirs = self.fetch_notes(remote)?;
            if self.notes_tip() == theirs {
                return Ok(false);
            }
            let push = ["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", remote];
            let Err(refusal) = self.git(push.into_iter().chain([&*format!("{NOTES}:{NOTES}")])) else {
                return Ok(true);
            };
            tips.push(theirs);
            // If the remote stays as it is, no other job is in the way.
            if tips.ends_with(&[theirs; 3]) || tips.len() == MOST_PUSHES {
                bail!(refusal);
            }
        }
    }

    /// `git notes` does not notice another writer, whose note would be lost.
    fn lock_notes(&self) -> Result<File> {
        let path = self.common_dir().join("git-audit-notes");
        let file = File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
        file.lock()?;
        Ok(file)
    }

    /// A CI job often has no identity, which git needs for a commit of notes.
    fn git_notes(&self, args: &[&str]) -> Result<()> {
        let identity = ["-c", "user.name=git-audit", "-c", "user.email=git-audit@invalid"];
        let identity = identity.iter().filter(|_| self.setting("user.email").is_none());
        self.git(identity.chain(&["notes", "--ref", NOTES]).chain(args)).map(drop)
    }
}
