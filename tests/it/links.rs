//! What links the commits of a range: fixes, reverts, and causes that are reported once.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::support::{Repo, raised};

fn conflict(rest: &str) -> String {
    format!("{} left\nsize = 1\n=======\nsize = 2\n>>>>>>> right\n{rest}\n", "<".repeat(7))
}

fn password(number: usize) -> String {
    format!("DB_PASSWORD=q8Zr2LmX{number}0vTb4Kd\n")
}

/// A commit as the audit of a range has it.
fn in_range(repo: &Repo, range: &[&str], commit: &str) -> Value {
    let report = repo.audit(&[&["check", "--format", "json"], range].concat()).json();
    report["commits"].as_array().unwrap().iter().find(|it| it["id"] == commit).unwrap().clone()
}

fn fix_of(repo: &Repo, commit: &str) -> Option<String> {
    let record = in_range(repo, &[], commit);
    assert_eq!(raised(&record).len(), 1, "{record}");
    record["findings"][0]["mended_by"].as_str().map(str::to_owned)
}

#[test]
fn markers_are_fixed_by_the_commit_that_removes_the_last_of_them() {
    let repo = Repo::new();
    repo.commit("Begin");
    let fault = repo.write("a.py", conflict("a")).write("b.py", conflict("b")).commit("Set the size");
    repo.write("a.py", conflict("greet()")).commit("Greet");
    repo.write("b.py", "size = 1\n").commit("Resolve one");
    assert_eq!(fix_of(&repo, &fault), None);
    let fix = repo.write("a.py", "size = 2\n").commit("Resolve the other");
    repo.write("a.py", "size = 3\n").commit("Grow");
    assert_eq!(fix_of(&repo, &fault), Some(fix));
}

#[test]
fn a_reference_is_fixed_only_once_it_is_met_or_dropped() {
    let repo = Repo::new();
    repo.write("src/a.ts", "import './b';\n").write("src/b.ts", "export {};\n").commit("Begin");
    let fault = repo.remove("src/b.ts").commit("Speed up the start");
    repo.write("src/a.ts", "import './b';\nrun();\n").commit(format!("Follow up on {fault}"));
    assert_eq!(fix_of(&repo, &fault), None);
    let fix = repo.write("src/a.ts", "run();\n").commit("Go on");
    assert_eq!(fix_of(&repo, &fault), Some(fix));
}

#[test]
fn a_revert_on_another_branch_reverts_nothing() {
    let repo = Repo::new();
    repo.commit("Begin");
    repo.git(&["branch", "other"]);
    let work = repo.write("a.py", "size = 1\n").commit("Set the size");
    repo.git(&["switch", "-q", "other"]);
    repo.write("a.py", "size = 1\n").commit("Copy the setting");
    repo.remove("a.py").commit(format!("Drop the size\n\nThis reverts commit {work}."));
    repo.commit("Revert \"Set the size\"");
    assert_eq!(in_range(&repo, &["--all"], &work)["reverted_by"], Value::Null);
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(in_range(&repo, &["--all"], &work)["reverted_by"], repo.git(&["rev-parse", "HEAD"]));
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    /// In any graph, with its merges left out, the fix is the first descendant to write the file.
    #[test]
    fn a_fix_descends_from_its_fault_as_git_sees_it(picks in prop::collection::vec(any::<[usize; 3]>(), 12)) {
        let repo = Repo::new();
        let tree = |text: &str| {
            repo.write("a.py", text).git(&["add", "a.py"]);
            repo.git(&["write-tree"])
        };
        let root = repo.write("a.py", "size = 0\n").commit("Begin");
        let fault = repo.git(&["commit-tree", &tree(&conflict("")), "-p", &root, "-m", "Set the size"]);
        let (mut commits, mut fixes) = (vec![root, fault.clone()], Vec::new());
        for (number, [first, second, kind]) in picks.into_iter().enumerate() {
            let [first, second] = [first, second].map(|pick| commits[pick % commits.len()].clone());
            let writes = kind % 3 == 0;
            let tree = if writes { tree(&format!("size = {}\n", number + 3)) } else { format!("{first}^{{tree}}") };
            let mut args = vec!["commit-tree", &tree, "-m", "Work", "-p", &first];
            args.extend((!writes && first != second).then_some(["-p", &second]).into_iter().flatten());
            let commit = repo.git(&args);
            if writes && repo.git(&["merge-base", &fault, &commit]) == fault {
                fixes.push(commit.clone());
            }
            commits.push(commit);
        }
        let range: Vec<&str> = commits.iter().map(String::as_str).chain(["--no-merges"]).collect();
        let record = in_range(&repo, &range, &fault);
        prop_assert_eq!(record["findings"][0]["mended_by"].as_str(), fixes.first().map(String::as_str));
    }
}

#[test]
fn a_secret_file_that_keeps_changing_is_reported_once() {
    let repo = Repo::new();
    repo.commit("Begin");
    let commits: Vec<String> = (0..4).map(|n| repo.write(".env", password(n)).commit(format!("Rotate {n}"))).collect();
    let text = repo.audit(&["check"]);
    text.expect(1, "1 error, 0 warnings (3 more of the same cause)").expect(1, "same cause: secrets in .env");
    assert_eq!(text.stdout.matches("error[").count(), 1);
    assert_eq!(repo.audit(&["check", "--format", "github"]).stdout.matches("::error").count(), 1);
    repo.audit(&["release"]).expect(1, "the same cause in");
    assert_eq!(in_range(&repo, &[], &commits[1])["findings"][0]["same_cause_as"], commits[3]);
    repo.audit(&["check", "-n", "1", &commits[1]]).expect(1, "error[secrets/file]");

    // A waiver of the newest does not cover the others.
    repo.write(".env", password(4)).commit("Rotate again\n\nAudit-Waive: secrets/file it is made up");
    repo.audit(&["check"]).expect(1, "1 error");
}

#[test]
fn an_open_finding_does_not_hide_behind_a_fixed_one() {
    let repo = Repo::new();
    repo.commit("Begin");
    repo.write(".env", password(1)).commit("Connect");
    repo.write(".env", password(2)).commit("Connect");
    repo.write(".env", format!("PORT=1\n{}", password(1))).commit("Connect");
    repo.write(".env", password(2)).commit("Connect\n\nAudit-Waive: secrets/file it is made up");
    repo.audit(&["release", "--allow-mended"]).expect(1, "1 open error");
}

#[test]
fn the_hashes_of_a_rewritten_history_are_reported_once() {
    let repo = Repo::new();
    repo.commit("Begin");
    repo.write(".git-audit.toml", "rules.'commits/wrong-hash' = 'warning'\n");
    for digit in 1..=3 {
        repo.commit(format!("Go on\n\nFollow-up to commit {digit}123456789abcdef0123456789abcdef01234567."));
    }
    let text = repo.audit(&["check", "--fail-on", "warning"]);
    text.expect(1, "commits/wrong-hash: 2 more findings with the same cause");
    assert_eq!(text.stdout.matches("warning[").count(), 1);
}
