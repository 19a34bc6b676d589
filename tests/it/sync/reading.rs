//! `check` and `release` with a tracker to read.

use super::mock::{Api, Mock};
use super::server::Reply;
use super::{actions, change, history};
use crate::support::{BINARY, Repo, Run, raised};

/// The errors and warnings of a report, each after its commit's subject, oldest first.
fn findings(run: &Run) -> Vec<String> {
    let report = run.json();
    let commits = report["commits"].as_array().unwrap().iter().rev();
    commits
        .flat_map(|commit| {
            raised(commit).into_iter().map(|finding| format!("{}: {finding}", commit["subject"].as_str().unwrap()))
        })
        .collect()
}

fn verdicts(run: &Run) -> Vec<String> {
    let report = run.json();
    let claims =
        report["commits"].as_array().unwrap().iter().rev().flat_map(|commit| commit["claims"].as_array().unwrap());
    claims.filter(|claim| claim["family"] == "issues").map(|claim| crate::support::standing(claim).to_owned()).collect()
}

fn at_odds(mock: &Mock) -> Repo {
    let repo = history(
        ["Typo\n\nCloses: #99", "Open\n\nCloses: #1", "Fine\n\nCloses: #2", "Undone\n\nCloses: #3"]
            .map(|message| mock.spell(message)),
    );
    repo.git(&["revert", "--no-edit", "HEAD"]);
    change(&repo, &mock.spell("Undone, then done\n\nCloses: #4"));
    repo.git(&["revert", "--no-edit", "HEAD"]);
    change(&repo, &mock.spell("Done\n\nCloses: #4"));
    change(&repo, &mock.spell("Reopened\n\nCloses: #5"));
    (2..=4).for_each(|number| mock.store().touch(number).closed = true);
    mock.store().reopen(5);
    repo
}

const AT_ODDS: [&str; 3] =
    ["Typo: warning issues/not-found", "Open: warning issues/still-open", "Undone: warning issues/closed-but-reverted"];

#[test]
fn check_finds_what_is_at_odds_with_the_tracker() {
    for api in [Api::Github, Api::Gitlab, Api::JiraCloud] {
        let mock = Mock::new(api, 5);
        let run = mock.run(&at_odds(&mock), &["check", "--format", "json", "--fail-on", "warning"]);
        assert_eq!(findings(run.expect(1, "was reopened after this commit")), AT_ODDS, "{api:?}");
        assert_eq!(
            verdicts(&run),
            ["contradicted", "consistent", "confirmed", "consistent", "consistent", "confirmed", "consistent"]
        );
        assert_eq!(mock.server.writes(), 0);
    }
}

#[test]
fn release_finds_the_same_and_counts_its_own_commits_as_shipped() {
    let mock = Mock::new(Api::Github, 5);
    let repo = at_odds(&mock);
    mock.store().answers.insert("/pulls".into(), serde_json::json!([]));
    repo.git(&["tag", "v1.0.0"]);
    repo.git(&["branch", "elsewhere", ":/Begin"]);
    let run = mock.run(&repo, &["release", "v1.0.0", "--format", "json", "--branch", "elsewhere"]);
    assert_eq!(findings(run.expect(0, "")), AT_ODDS);
    mock.run(&repo, &["release", "v1.0.0"]).expect(0, "#1 is still open");
    assert_eq!(mock.server.writes(), 0);
}

#[test]
fn unmerged_work_prose_and_other_repositories_are_not_accused() {
    let (mock, repo) = (Mock::new(Api::Github, 1), history(["Take option #77 of the plan\n\nFixes other/repo#99"]));
    repo.git(&["switch", "-c", "topic"]);
    change(&repo, "Mend\n\nCloses: #1\nRefs: #98");
    let run = mock.run(&repo, &["check", "--format", "json", "--branch", "main"]);
    assert_eq!(findings(run.expect(0, "#98 does not exist")), ["Mend: warning issues/not-found"]);
}

#[test]
fn a_tracker_that_cannot_be_read_keeps_an_audit_from_passing() {
    let mock = Mock::new(Api::Github, 5);
    mock.server.interfere(|_, _| Reply::error(404, "Not Found"));
    let run = mock.run(&at_odds(&mock), &["check", "--format", "json", "--fail-on", "warning"]);
    assert_eq!(verdicts(run.expect(2, "github cannot be read")), ["unverifiable"; 7]);
    mock.run(&at_odds(&mock), &["check", "--allow-missing"]).expect(0, "github cannot be read");
    mock.run(&at_odds(&mock), &["release"]).expect(2, "pass --allow-missing");
}

#[test]
fn without_the_flag_check_stays_offline() {
    let (mock, repo) = (Mock::new(Api::Github, 0), history(["Typo\n\nCloses: #99"]));
    repo.git(&["config", "audit.github.url", &mock.server.url]);
    repo.git(&["config", "audit.github.project", "acme/shop"]);
    repo.audit(&["check"]).expect(0, "no errors or warnings");
    assert!(mock.server.drain().is_empty());
    repo.audit(&["check", "--read-tracker"]).expect(2, "set GITHUB_TOKEN");
}

#[test]
fn the_export_of_beads_serves_a_dry_run_and_never_accuses() {
    let repo = history(["Mend\n\nCloses: app-4kq\nCloses: app-7x2\nCloses: app-9z9"]);
    let lines = [
        "\u{feff}{\"id\":\"app-4kq\",\"status\":\"open\",\"updated_at\":\"2025-02-01T00:00:00Z\"}",
        r#"{"id":"app-4kq","status":"closed","updated_at":"2025-01-01T00:00:00Z"}"#,
        "",
        r#"{"_type":"issue","id":"app-7x2","status":"closed"}"#,
        r#"{"_type":"memory","id":"app-9z9"}"#,
    ];
    repo.write(".beads/issues.jsonl", lines.join("\r\n")).commit("Export the issues");
    repo.git(&["clone", "--bare", ".", "../bare"]);
    let in_bare =
        |args: &[&str]| Run::of(repo.command(BINARY).args(["-C", "../bare"]).args(args).env_remove("BEADS_DIR"), b"");
    let run = in_bare(&["sync", "--format", "json"]);
    let expected =
        ["app-4kq planned comment close", "app-7x2 planned comment already-closed", "app-9z9 skipped unknown"];
    assert_eq!(actions(run.expect(0, "may be out of date")), expected);
    in_bare(&["sync", "--apply"]).expect(2, "BEADS_DIR");
    let run = in_bare(&["check", "--read-tracker", "--format", "json", "HEAD~^!"]);
    assert_eq!(
        (verdicts(&run), findings(&run).len()),
        (["consistent", "consistent", "unverifiable"].map(String::from).to_vec(), 0)
    );
}

#[test]
fn check_and_sync_both_know_an_id_by_the_prefix_of_beads() {
    let repo = history([""; 0]);
    repo.write(".beads/issues.jsonl", r#"{"id":"app-sed","status":"open"}"#).commit("Export the issues");
    change(&repo, "Mend\n\nThis fixes app-sed for good.");
    repo.git(&["clone", "--bare", ".", "../bare"]);
    let in_bare =
        |args: &[&str]| Run::of(repo.command(BINARY).args(["-C", "../bare"]).args(args).env_remove("BEADS_DIR"), b"");
    assert_eq!(actions(&in_bare(&["sync", "--format", "json"])), ["app-sed planned comment close"]);
    assert_eq!(verdicts(&in_bare(&["check", "--read-tracker", "--format", "json"])), ["consistent"]);
}
