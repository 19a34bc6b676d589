//! Accidents that the case files cannot lay out, since they need a history, a mode, a link or a forced add.

use serde_json::Value;

use crate::support::{Repo, raised};

const NOTHING: [&str; 0] = [];

/// A repository with one commit, which is returned too.
fn started() -> (Repo, String) {
    let repo = Repo::new();
    let id = repo.write("src/store.py", "SEEN = {}\n").write("web/toggle.js", "let on\n").commit("Begin");
    (repo, id)
}

fn record(repo: &Repo, id: &str) -> Value {
    let report = repo.audit(&["check", "--format", "json"]).json();
    report["commits"].as_array().unwrap().iter().find(|commit| commit["id"] == id).unwrap().clone()
}

/// Commits the index as it stands, with one entry added.
fn commit_entry(repo: &Repo, mode: &str, id: &str, path: &str) -> Vec<String> {
    repo.git(&["update-index", "--add", "--cacheinfo", &format!("{mode},{id},{path}")]);
    repo.git(&["commit", "-qm", "Fix the toggle"]);
    raised(&repo.check("HEAD"))
}

fn blob(repo: &Repo, content: &str) -> String {
    repo.write(".git/blob", content).git(&["hash-object", "-w", ".git/blob"])
}

#[test]
fn a_deleted_secret_must_still_be_rotated() {
    let repo = Repo::new();
    repo.write(".env", "TOKEN=q8Zr2LmX90vTb4Kd\n").commit("Begin");
    repo.remove(".env").commit("Remove .env");
    repo.audit(&["check"]).expect(1, "rotate");
}

#[test]
fn an_embedded_repository_needs_an_entry_in_gitmodules() {
    let (repo, id) = started();
    assert_eq!(commit_entry(&repo, "160000", &id, "work/task"), ["error undisclosed/embedded-repository"]);
    repo.write(".gitmodules", "[submodule \"a\"]\r\n\tPath = \"libs/a b\"\r\n\turl = ../a\r\n")
        .git(&["add", ".gitmodules"]);
    assert_eq!(commit_entry(&repo, "160000", &id, "libs/a b"), NOTHING);
}

#[test]
fn a_link_must_work_on_other_machines() {
    let (repo, _) = started();
    let link = |path, target| commit_entry(&repo, "120000", &blob(&repo, target), path);
    assert_eq!(link("tools/lint", "/home/ci/.cache/lint"), ["warning undisclosed/absolute-link"]);
    assert_eq!(link("units/off.service", "/dev/null"), NOTHING);
    assert_eq!(link("web/store.py", "../src/store.py"), NOTHING);
}

#[test]
fn a_script_keeps_its_run_bit_and_shares_that_of_its_siblings() {
    let (repo, _) = started();
    let script = |mode, path, text| commit_entry(&repo, mode, &blob(&repo, &format!("{text}\necho {path}\n")), path);
    for path in ["bin/a.sh", "bin/b.sh", "bin/c.sh", "ci/a.sh"] {
        script("100755", path, "#!/bin/sh");
    }
    assert_eq!(script("100644", "ci/b.sh", "#!/bin/sh"), NOTHING, "one sibling is no habit");
    assert_eq!(script("100644", "bin/d.sh", "#!/bin/sh"), NOTHING);
    assert_eq!(severity(&repo, "undisclosed/run-bit"), "note", "only the hook warns of the siblings");
    assert_eq!(script("100644", "bin/a.sh", "#!/bin/bash"), ["warning undisclosed/run-bit"]);
    assert_eq!(script("100644", "bin/b.sh", "# To be sourced."), NOTHING);

    let lost = repo.git(&["rev-parse", "HEAD^"]);
    script("100644", "bin/a.sh", "#!/bin/dash");
    assert_eq!(record(&repo, &lost)["findings"][0]["mended_by"], Value::Null);
    script("100755", "bin/a.sh", "#!/bin/dash");
    assert_eq!(record(&repo, &lost)["findings"][0]["mended_by"], repo.git(&["rev-parse", "HEAD"]));
}

#[test]
fn no_format_prints_a_secret() {
    let (repo, value) = (Repo::new(), "q8Zr2LmX90vTb4Kd");
    let text = format!("A_TOKEN={value}\r\n{value}key {value}\r\nURL=https://{value}:{value}@example.com\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    repo.write(".env", text).write("web/.env", utf16).commit("Begin");
    for format in ["text", "json", "sarif", "junit", "github", "markdown"] {
        let run = repo.audit(&["check", "--format", format]);
        assert!(run.stdout.contains("in 2 files") && !run.stdout.contains(&value[..5]), "{}", run.stdout);
    }
}

/// The severity of the last commit's finding of a rule.
fn severity(repo: &Repo, rule: &str) -> Value {
    let record = repo.check("HEAD");
    let finding = record["findings"].as_array().unwrap().iter().find(|finding| finding["rule"] == rule);
    finding.map_or(Value::Null, |finding| finding["severity"].clone())
}

#[test]
fn a_file_with_many_missing_targets_is_a_bundle() {
    for (count, expected) in [(4, "warning"), (5, "note")] {
        let (repo, _) = started();
        let text: String = (0..count).map(|part| format!("require('./part{part}')\n")).collect();
        repo.write("web/chart.js", text).commit("Draw charts");
        assert_eq!(severity(&repo, "forgotten/file"), expected);
    }
}

#[test]
fn a_script_that_is_run_through_its_interpreter_needs_no_run_bit() {
    for (command, expected) in [("bash -e ci/check.sh", "note"), ("ci/check.sh", "warning")] {
        let (repo, _) = started();
        commit_entry(&repo, "100755", &blob(&repo, "#!/bin/sh\n"), "ci/check.sh");
        repo.write("ci/check.sh", "#!/usr/bin/env bash\ntrue\n");
        repo.write("Makefile", format!("check:\n\t{command}\n")).commit("Check with make");
        assert_eq!(severity(&repo, "undisclosed/run-bit"), expected);
    }
}

#[test]
fn a_submodule_that_goes_back_in_passing_is_found() {
    let last = |steps: &str, message: &str| {
        let repo = Repo::new();
        repo.write(".gitmodules", "[submodule \"core\"]\n\tpath = core\n\turl = ../core\n").commit("Start");
        for (count, digit) in steps.char_indices() {
            let link = format!("160000,{},core", digit.to_string().repeat(40));
            repo.write("app.py", format!("print({count})\n")).git(&[
                "update-index",
                "--add",
                "app.py",
                "--cacheinfo",
                &link,
            ]);
            repo.git(&["commit", "-qm", if count + 1 == steps.len() { message } else { "Go on" }]);
        }
        raised(&repo.check("HEAD"))
    };
    assert_eq!(last("1221", "Fix the greeting"), ["warning undisclosed/submodule"]);
    for (steps, message) in [("121", "Take core back"), ("123", "Fix the greeting"), ("1212", "Fix the greeting")] {
        assert_eq!(last(steps, message), NOTHING, "{steps}");
    }
}
