//! Finds the `.beads` folder, and decides whether `bd` may be run on what it holds.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::git::Repo;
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

/// The folder that `BEADS_DIR` names, else the one that `bd` would find from the work tree.
pub fn find(repo: &Repo) -> Option<PathBuf> {
    let named = env::var_os("BEADS_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = named.or_else(|| of_work_tree(repo))?;
    let folder = redirect(&folder).unwrap_or(folder);
    Some(fs::canonicalize(&folder).unwrap_or(folder))
}

/// A linked work tree has only the tracked files of `.beads`, and shares the database of the main one.
fn of_work_tree(repo: &Repo) -> Option<PathBuf> {
    let own = repo.work_tree()?.join(".beads");
    let common = fs::canonicalize(repo.common_dir()).ok()?;
    let shared = common.parent().filter(|_| common.ends_with(".git")).unwrap_or(&common).join(".beads");
    let has_database = |folder: &Path| ["dolt", "embeddeddolt"].iter().any(|name| folder.join(name).is_dir());
    let is_linked = repo.git_dir() != repo.common_dir();
    let stands_alone = own.join("redirect").exists() || has_database(&own);
    let shares =
        is_linked && !stands_alone && (!own.is_dir() || has_database(&redirect(&shared).unwrap_or(shared.clone())));
    Some(if shares { shared } else { own }).filter(|folder| folder.is_dir())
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
                // The folder may be another work tree's, which has an index of its own.
                let tracks = |repo: &Repo| repo.tracks(&file).map_err(|cause| format!("{cause:#}"));
                if tracks(repo)? || Repo::discover(&folder).map_or(Ok(false), |owner| tracks(&owner))? {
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
