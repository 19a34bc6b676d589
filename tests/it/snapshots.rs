//! Every format of `check`, `show`, `facts` and `changelog`, in full, on one history with fixed dates.
//!
//! After an intended change, run `INSTA_UPDATE=always cargo test --test it snapshots` and read the diff.

use serde_json::Value;

use crate::support::{Repo, STATE};

/// A history with true and false claims, accidents, a fix, a waiver, a revert and two releases.
fn fixture() -> Repo {
    let repo = Repo::new();
    let log = |sections: &str| format!("# Changelog\n\n## [1.0.0] - 2026-02-02\n\n- First release\n{sections}");
    repo.write("CHANGELOG.md", log("")).write("old.py", "size = 1\n").write("app.toml", "timeout = 30\n");
    repo.commit("Begin");
    repo.git(&["tag", "v1.0.0"]);
    repo.write("terraform.tfstate", STATE).write("cart.py", "items = []\n").commit("Add the cart\n\nCloses #12");
    repo.remove("terraform.tfstate").commit("Remove terraform.tfstate");
    repo.write("merge.py", format!("one = 1\n{} left\nsize = 1\n=======\nsize = 2\n>>>>>>> right\n", "<".repeat(7)));
    repo.commit("Set the size");
    repo.write(".git-audit.toml", "[rules]\n\"values/mismatch\" = \"warning\"\n");
    repo.write("app.toml", "timeout = 45\n").commit("Raise timeout from 30 to 60");
    repo.write(".env", "DB_PASSWORD=q8Zr2LmX70vTb4Kd\n").commit("Connect\n\nAudit-Waive: secrets/file it is made up");
    repo.write("search.py", "index = {}\n").commit("Add search");
    repo.git(&["revert", "--no-edit", "HEAD"]);
    repo.write("CHANGELOG.md", log("- A cart, added late\n")).commit("Mention the cart");
    repo.git(&["tag", "v1.1.0"]);
    for folder in ["a", "b", "c", "d", "e"] {
        repo.write(&format!("{folder}/notes.txt"), folder);
    }
    repo.commit("Tidy up\n\nFiles added:\n- a/notes.txt\n\nFiles removed:\n- old.py\n\nFiles changed:\n- cart.py");
    repo
}

fn snapshot(repo: &Repo, command: &str, format: &str) {
    let run = repo.audit(&[command, "--format", format]);
    assert_eq!(run.stderr, "");
    insta::assert_snapshot!(format!("{command}-{format}"), format!("exit status {}\n{}", run.code, run.stdout));
}

#[test]
fn check() {
    let repo = fixture();
    for format in ["text", "json", "junit", "github", "markdown"] {
        snapshot(&repo, "check", format);
    }
    // The tool's description is its version and the documentation of every rule.
    let mut sarif = repo.audit(&["check", "--format", "sarif"]).json();
    sarif["runs"][0]["tool"] = Value::Null;
    insta::assert_snapshot!("check-sarif", format!("{sarif:#}"));
}

#[test]
fn show() {
    let repo = fixture();
    for format in ["text", "json"] {
        snapshot(&repo, "show", format);
    }
}

#[test]
fn facts() {
    insta::assert_snapshot!("facts", fixture().audit(&["facts"]).stdout);
}

#[test]
fn changelog() {
    let repo = fixture();
    for format in ["text", "markdown", "json"] {
        snapshot(&repo, "changelog", format);
    }
}
