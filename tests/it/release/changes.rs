//! Change management from subjects and trailers, and as CSV.

use std::collections::HashMap;

use super::estate;
use crate::support::Repo;

/// The rows of the CSV, newest first.
#[track_caller]
pub fn rows(repo: &Repo, args: &[&str]) -> Vec<HashMap<String, String>> {
    let run = repo.audit(&[&["release", "--fail-on=never", "--format=csv"], args].concat());
    csv::Reader::from_reader(run.expect(0, "").stdout.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn a_row_has_the_issues_the_plan_and_the_findings() {
    let estate = estate();
    let rows = rows(&estate.repo, &["v2.0.0"]);
    let (untrue, accident) = (&rows[1], &rows[3]);
    assert_eq!([&accident["commit"], &accident["issues"], &accident["review"]], [&estate.accident, "#7", "unknown"]);
    assert!(accident["plan"].ends_with("; apply, by words alone: 0 added, 1 changed, 0 destroyed"), "{accident:?}");
    assert_eq!(accident["findings"], "error generated/undisclosed (mended)");
    assert_eq!(untrue["findings"], "error files/listed");
}

#[test]
fn the_pull_request_is_read_as_each_forge_writes_it() {
    let repo = Repo::new();
    let cases = [
        ("Add paging (#9)", "#9"),
        ("Revert \"Add paging (#9)\" (#10)", "#10"),
        ("Revert \"Add paging (#9)\"", ""),
        ("Merge pull request #11 from someone/topic", "#11"),
        ("Merge pull request 'Mend (#3) again' (#12) from topic into main", "#12"),
        ("Merge branch 'topic' into 'main'\n\nAdd paging\n\nSee merge request group/project!13", "!13"),
        ("Merged in topic (pull request #14)", "#14"),
        ("Add paging\n\nReviewed-on: https://example.com/o/r/pulls/15", "#15"),
        ("Add paging\n\nReviewed-on: https://example.com/c/project/+/16", ""),
        ("Add paging (closes #17)", ""),
        ("Add paging (2)", ""),
    ];
    cases.iter().rev().for_each(|(message, _)| _ = repo.commit(message));
    assert_eq!(
        Vec::from_iter(rows(&repo, &[]).iter().map(|row| row["pull_request"].clone())),
        cases.map(|case| case.1)
    );
}

#[test]
fn a_merge_speaks_for_its_commits_and_an_author_does_not_review_their_own() {
    let repo = Repo::new();
    repo.commit("Start\n\nreviewed-by: Somebody <AUTHOR@example.com>");
    repo.git(&["switch", "-qc", "topic"]);
    repo.commit("Add paging\n\nAcked-by: First Reader <first@example.com>");
    repo.git(&["switch", "-q", "main"]);
    let message = "Merge pull request #5 from someone/topic\n\nReviewed-by: Second Reader <second@example.com>";
    repo.git(&["merge", "-q", "--no-ff", "-m", message, "topic"]);
    let told = |row: &HashMap<String, String>| ["pull_request", "approved_by", "review"].map(|key| row[key].clone());
    let expected =
        [["#5", "Second Reader", "stated"], ["#5", "First Reader; Second Reader", "stated"], ["", "", "own"]];
    assert_eq!(Vec::from_iter(rows(&repo, &[]).iter().map(told)), expected);
    repo.audit(&["release"]).expect(0, "1 change with no review").expect(0, "approved only by its author");
}

#[test]
fn no_cell_is_a_formula() {
    let repo = Repo::new();
    let subjects = ["=1+1", "+1", "-1", "@SUM(A1)", "＝1+1", "\"=1+1\", and so on", "a;=1+1"];
    subjects.iter().rev().for_each(|subject| _ = repo.commit(format!("{subject}\n\nReviewed-by: =A1 <a@example.com>")));
    for (row, subject) in rows(&repo, &[]).iter().zip(subjects) {
        assert_eq!(row["subject"].replace('\'', ""), subject);
        assert!(row["subject"].starts_with('\'') || row["subject"] == "a;'=1+1");
        assert_eq!(row["approved_by"], "'=A1");
    }
}
