//! Keeps a rejected message where the next `git commit` will not overwrite it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::model::sha256;

const FOLDER: &str = "git-audit-rejected";
/// As long as git's reflog keeps a commit.
const KEPT_FOR: Duration = Duration::from_secs(90 * 24 * 60 * 60);

/// Writes a file named for its content, so that one rejection never replaces another, and gives its full path.
pub fn save(git_dir: &Path, kind: &str, content: &[u8]) -> io::Result<PathBuf> {
    let folder = std::path::absolute(git_dir)?.join(FOLDER);
    fs::create_dir_all(&folder)?;
    for entry in fs::read_dir(&folder)?.flatten() {
        let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        if age > Some(KEPT_FOR) {
            let _ = fs::remove_file(entry.path());
        }
    }
    let mut path = folder.join(format!("{kind}-{:.8}", sha256(content)));
    // A file that differs from its name has been edited since, and is someone's work too.
    while fs::read(&path).is_ok_and(|old| old != content) {
        path.as_mut_os_string().push("+");
    }
    fs::write(&path, content)?;
    Ok(path)
}
