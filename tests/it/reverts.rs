//! Which commit a revert takes back. `check` and `release` must agree.

use serde_json::Value;

use crate::support::Repo;

#[track_caller]
fn reverted_by(repo: &Repo, commit: &str) -> Option<String> {
    let [check, release] = ["check", "release"].map(|command| {
        let report = repo.audit(&[command, "--format", "json"]).json();
        report["commits"].as_array().unwrap().iter().find(|it| it["id"] == commit).unwrap()["reverted_by"].clone()
    });
    assert_eq!(check, release);
    check.as_str().map(str::to_owned)
}

fn revert(repo: &Repo, args: &[&str]) -> Option<String> {
    repo.git(&[&["revert", "--no-edit"], args].concat());
    Some(repo.git(&["rev-parse", "HEAD"]))
}

/// A repository on `main`, and a commit that only the branch `topic` has.
fn with_topic() -> (Repo, String) {
    let repo = Repo::new();
    repo.commit("Begin");
    repo.git(&["switch", "-qc", "topic"]);
    let work = repo.write("a.py", "size = 1\n").commit("Set the size");
    repo.git(&["switch", "-q", "main"]);
    repo.write("b.py", "other = 1\n").commit("Other work");
    (repo, work)
}

#[test]
fn a_reverted_merge_takes_its_commits_along_until_it_is_reapplied() {
    let (repo, work) = with_topic();
    repo.git(&["merge", "--no-edit", "topic"]);
    assert_eq!(revert(&repo, &["-m1", "HEAD"]), reverted_by(&repo, &work));
    revert(&repo, &["HEAD"]);
    assert_eq!(reverted_by(&repo, &work), None);
}

#[test]
fn a_revert_takes_back_the_earlier_copies_of_its_commit_and_no_later_one() {
    let (repo, work) = with_topic();
    let pick = || {
        repo.git(&["cherry-pick", "-x", &work]);
        repo.git(&["rev-parse", "HEAD"])
    };
    let (earlier, revert, later) = (pick(), revert(&repo, &[&work]), pick());
    assert_eq!((reverted_by(&repo, &earlier), reverted_by(&repo, &later)), (revert, None));
}

#[test]
fn a_hash_that_a_squash_left_behind_falls_back_on_the_subject() {
    let (repo, work) = with_topic();
    let squashed = repo.write("a.py", "size = 1\n").commit("Set the size (#7)");
    assert_eq!(revert(&repo, &[&work]), reverted_by(&repo, &squashed));
}

#[test]
fn a_usable_hash_spares_commits_with_the_same_subject_and_date() {
    let repo = Repo::new();
    repo.commit("Begin");
    let [before, named, after] = ["a", "b", "c"].map(|name| {
        repo.set_clock(1_770_001_000);
        repo.write(name, name).commit("Update")
    });
    assert_eq!(revert(&repo, &[&named]), reverted_by(&repo, &named));
    assert_eq!((reverted_by(&repo, &before), reverted_by(&repo, &after)), (None, None));
}

#[test]
fn a_partial_revert_leaves_its_commit_standing() {
    let repo = Repo::new();
    repo.commit("Begin");
    let work = repo.write("a.py", "a = 1\n").write("b.py", "b = 1\n").commit("Add both");
    repo.remove("a.py").commit(format!("Partially revert \"Add both\"\n\nThis reverts commit {work}."));
    assert_eq!(reverted_by(&repo, &work), None);
}

#[test]
fn a_revert_by_subject_settles_a_deferred_apply() {
    let repo = Repo::new();
    repo.commit("Begin");
    repo.write("db/main.tf", "resource \"aws_sqs_queue\" \"main\" {}\n").commit("Add a queue\n\nNot applied yet.");
    let revert = repo.remove("db/main.tf").commit("Revert \"Add a queue\" (#3)");
    let log = repo.audit(&["log", "--format", "json"]).json();
    let deferred: Vec<&Value> =
        log["events"].as_array().unwrap().iter().filter(|it| it["kind"] == "deferred").collect();
    assert_eq!(deferred[0]["settled_by"], revert);
}
