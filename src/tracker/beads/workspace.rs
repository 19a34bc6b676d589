//! Finds the `.beads` folder, and decides whether `bd` may be run on what it holds.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::repo::Repo;
use crate::tracker::http::is_loopback;

pub const HOST_VARIABLE: &str = "BEADS_DOLT_SERVER_HOST";
/// The key of git's configuration by which a user vouches for the tracked files below.
const TRUST: &str = "audit.beads.trustTree";
/// `bd` loads the first into its environment and runs the others.
const POWERFUL: [&str; 4] = [".env", "hooks/on_create", "hooks/on_update", "hooks/on_close"];

/// A folder that `bd` may be run on.
pub struct Workspace {
    pub folder: PathBuf,
    /// The host to force on `bd`, whose environment outranks every file, where the user has set none.
    pub host: Option<String>,
}

/// The folder that `BEADS_DIR` names, else that of the work tree.
pub fn find(repo: &Repo) -> Option<PathBuf> {
    let named = env::var_os("BEADS_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = named.or_else(|| Some(repo.work_tree()?.join(".beads")).filter(|folder| folder.is_dir()))?;
    let folder = redirect(&folder).unwrap_or(folder);
    Some(fs::canonicalize(&folder).unwrap_or(folder))
}

fn redirect(folder: &Path) -> Option<PathBuf> {
    let text = fs::read_to_string(folder.join("redirect")).ok()?;
    let target = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'))?;
    Some(folder.parent()?.join(target)).filter(|target| target.is_dir())
}

impl Workspace {
    /// Fails, with the remedy, if a tracked file would choose where `bd` sends its password or what it runs.
    pub fn vet(repo: &Repo, folder: PathBuf) -> Result<Self, String> {
        if !folder.is_dir() {
            return Err(format!("{} is no folder", folder.display()));
        }
        if folder.join("redirect").exists() {
            return Err(format!("{} leads to no beads folder; set BEADS_DIR", folder.join("redirect").display()));
        }
        if !repo.setting(TRUST).is_some_and(|value| value.eq_ignore_ascii_case("true")) {
            for file in POWERFUL.iter().map(|name| folder.join(name)).filter(|file| file.exists()) {
                if repo.tracks(&file).map_err(|cause| format!("{cause:#}"))? {
                    return Err(format!(
                        "bd is not run, since the tracked file {} would choose its environment or a program to run; \
                         if you trust it, run `git config {TRUST} true`",
                        file.display()
                    ));
                }
            }
        }
        let own_file_sets_host = || {
            let text = fs::read_to_string(folder.join(".env")).unwrap_or_default();
            let mut settings =
                text.lines().filter_map(|line| line.trim().trim_start_matches("export ").split_once('='));
            settings.any(|(name, value)| name.trim() == HOST_VARIABLE && value.contains(char::is_alphanumeric))
        };
        if env::var_os(HOST_VARIABLE).is_some_and(|host| !host.is_empty()) || own_file_sets_host() {
            return Ok(Self { folder, host: None });
        }
        match named_host(&folder) {
            Some((file, host)) if !is_loopback(&host) => Err(format!(
                "bd is not run, since .beads/{file} would send it, and its password, to {host}; \
                 if that is your server, set {HOST_VARIABLE} to it"
            )),
            named => Ok(Self { folder, host: Some(named.map_or("127.0.0.1".to_owned(), |(_, host)| host)) }),
        }
    }
}

/// The server that the folder's files name, and the file. A spelling that this misses does no harm,
/// since `bd` is then held to loopback.
fn named_host(folder: &Path) -> Option<(&'static str, String)> {
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap_or_default();
    let metadata: Value =
        serde_json::from_str(read("metadata.json").trim_start_matches('\u{feff}')).unwrap_or_default();
    if let Some(host) = metadata["dolt_server_host"].as_str().filter(|host| !host.is_empty()) {
        return Some(("metadata.json", host.to_owned()));
    }
    let config = read("config.yaml");
    let mut section = "";
    let host = config.lines().filter_map(|line| line.split_once(':')).find(|(key, _)| {
        section = if key.starts_with([' ', '#']) { section } else { key };
        *key == "dolt.host" || (section == "dolt" && key.trim() == "host")
    });
    let host = host?.1.split_whitespace().next()?.trim_matches(['"', '\'']);
    (!host.is_empty()).then(|| ("config.yaml", host.to_owned()))
}
