//! Runs that wait under `.git` for their commit. Each command writes a file of its own, so runs can overlap.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::run::Run;

const FOLDER: &str = "git-audit-runs";

/// Long enough for work that rests over a holiday. An older plan says little of the infrastructure.
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// The most records that are kept of tests, where only the latest count, and of Terraform, where each import does.
const MOST_OF_TESTS: usize = 20;
const MOST_OF_TERRAFORM: usize = 1000;

/// What one command did, and the content that it started on.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Record {
    /// The fields of each run, as a trailer has them.
    pub runs: Vec<String>,
    pub content: Content,
    /// SHA-256 of the plan file that it wrote.
    pub plan_file: Option<String>,
    /// Whether its runs are in a note already, so that it waits only for the apply of its plan.
    #[serde(default)]
    pub attached: bool,
}

/// The files on disk at one moment: a commit, and the paths that differed from it. It holds no file's text.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Content {
    pub base: Option<String>,
    pub edits: BTreeMap<String, Edit>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Edit {
    /// `None` for a file that was deleted; empty where it is unknown, which equals no id.
    pub id: Option<String>,
    /// `None` for an untracked file.
    pub executable: Option<bool>,
    /// As [`crate::terraform::Tree::fingerprint`] gives it.
    pub fingerprint: Option<String>,
}

impl Record {
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        self.runs.iter().filter_map(|fields| Run::from_fields(fields))
    }

    /// The records of a work tree, oldest first. One that cannot be read is as good as none.
    pub fn load(git_dir: &Path) -> Vec<Self> {
        let fresh = files(git_dir).into_iter().filter(|file| !has_expired(file));
        fresh.filter_map(|file| serde_json::from_slice(&fs::read(file).ok()?).ok()).collect()
    }

    /// Writes it whole or not at all, and clears old records away.
    pub fn save(&self, git_dir: &Path, of_tests: bool) -> Result<()> {
        let (class, most) = if of_tests { ("tests", MOST_OF_TESTS) } else { ("terraform", MOST_OF_TERRAFORM) };
        let folder = git_dir.join(FOLDER);
        let file = fs::create_dir_all(&folder).and_then(|()| tempfile::NamedTempFile::new_in(&folder));
        let remedy = || format!("cannot write to {} (if a sandbox forbids it, run this outside)", folder.display());
        let mut file = anyhow::Context::with_context(file, remedy)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        let now = chrono::Utc::now().format("%Y%m%dT%H%M%S%.9f");
        file.persist(folder.join(format!("{now}-{}.{class}", std::process::id())))?;
        let mut kept = 0;
        for file in files(git_dir).iter().rev() {
            let is_alike = file.extension().is_some_and(|extension| extension == class);
            kept += usize::from(is_alike);
            if is_alike && kept > most || has_expired(file) {
                // Another run may have removed it this moment.
                let _ = fs::remove_file(file);
            }
        }
        Ok(())
    }
}

fn files(git_dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(git_dir.join(FOLDER)).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.sort();
    files
}

fn has_expired(file: &Path) -> bool {
    file.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok()) > Some(KEPT_FOR)
}
