//! `git-audit changelog`, and the rule on late entries in `check`.

mod command;
mod entries;
mod late;
mod sections;

use crate::support::Repo;

/// The day of every commit and tag, unless a test says otherwise.
const TODAY: &str = "2026-02-02";

/// Commits a change to a file of its own, and gives the id.
fn work(repo: &Repo, message: &str) -> String {
    let name: String = message.chars().filter(char::is_ascii_alphanumeric).take(40).collect();
    repo.write(&format!("src/{name}"), message).commit(message)
}

fn log(repo: &Repo) -> String {
    std::fs::read_to_string(repo.path.join("CHANGELOG.md")).unwrap_or("# Changelog\n\n## [Unreleased]\n".to_owned())
}

/// Replaces the first `old` in the log.
fn edit<'a>(repo: &'a Repo, old: &str, new: &str) -> &'a Repo {
    assert!(log(repo).contains(old), "{old}");
    repo.write("CHANGELOG.md", log(repo).replacen(old, new, 1))
}

/// Puts a heading and entries below `Unreleased`, commits and tags.
fn release(repo: &Repo, version: &str, entries: &[&str]) {
    let entries: String = entries.iter().map(|entry| format!("- {entry}\n")).collect();
    edit(repo, "## [Unreleased]\n", &format!("## [Unreleased]\n\n## [{version}] - {TODAY}\n\n{entries}"));
    repo.commit(format!("Release {version}"));
    repo.git(&["tag", &format!("v{version}")]);
}

/// Each finding as `warning wrong-date 1.2.0`.
#[track_caller]
fn findings(repo: &Repo, args: &[&str]) -> Vec<String> {
    let json = repo.audit(&[&["changelog", "--format", "json"], args].concat()).json();
    let spell = |finding: &serde_json::Value| {
        ["severity", "rule", "version"].map(|key| finding[key].as_str().unwrap()).join(" ").replace("changelog/", "")
    };
    json["findings"].as_array().unwrap().iter().map(spell).collect()
}

const NONE: [&str; 0] = [];
