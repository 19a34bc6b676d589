//! Which pull request brought each commit of a release, and who approved it.

use serde_json::{Value, json};

use super::gitea::{Project, forward, setting};
use super::mock::{Api, LATER, Mock, timestamp};
use super::server::{Reply, Server};
use super::{change, history};
use crate::support::{BINARY, Repo, Run};

/// Each change of a release, as `subject: review pull-request approvers`, in the order of the alphabet.
fn reviews(repo: &Repo, run: &Run) -> Vec<String> {
    let describe = |change: &Value| {
        let subject = repo.git(&["log", "-1", "--format=%s", change["commit"].as_str().unwrap()]);
        let words =
            [&change["review"], &change["pull_request"]].into_iter().chain(change["approved_by"].as_array().unwrap());
        let words: Vec<&str> = words.filter_map(|word| word.as_str()?.split('-').next()).collect();
        format!("{subject}: {}", words.join(" "))
    };
    let mut lines: Vec<String> = run.json()["changes"].as_array().unwrap().iter().map(describe).collect();
    lines.retain(|line| !line.starts_with("Merge"));
    lines.sort();
    lines
}

/// A project on the real Gitea, where `tester` writes and others review.
struct Team {
    project: Project,
    reviewer: String,
}

impl Team {
    fn new(name: &str) -> Self {
        let project = Project::new(name, 1);
        Self { reviewer: project.user("ann", Some("write")), project }
    }

    /// Opens a pull request of two commits, and gives its path.
    fn propose(&self, branch: &str, description: &str) -> String {
        self.project.call("POST", "branches", json!({"new_branch_name": branch}));
        self.push(branch, &format!("{branch} 1"));
        self.push(branch, &format!("{branch} 2"));
        let pull = json!({"title": branch, "body": description, "head": branch, "base": "main"});
        format!("pulls/{}", self.project.call("POST", "pulls", pull)["number"])
    }

    fn push(&self, branch: &str, subject: &str) {
        let file = json!({"content": "eA==", "branch": branch, "message": subject});
        self.project.call("POST", &format!("contents/{}", subject.replace(' ', "-")), file);
    }

    fn review(&self, pull: &str, event: &str) -> Value {
        self.project.post_as(&self.reviewer, &format!("{pull}/reviews"), json!({"event": event, "body": "Seen"}))
    }

    fn merge(&self, pull: &str, style: &str) {
        self.merge_with(pull, &json!({"Do": style}));
    }

    /// Gitea takes a moment after each push to find that a pull request can be merged.
    fn merge_with(&self, pull: &str, how: &Value) {
        let path = format!("/api/v1/repos/{}/{pull}/merge", self.project.name);
        let token = format!("token {}", setting("TEST_GITEA_TOKEN"));
        let merges = |_| {
            std::thread::sleep(std::time::Duration::from_millis(200));
            forward("POST", &path, &token, how).status == 200
        };
        assert!((0..150).any(merges), "{pull} cannot be merged");
    }

    /// A clone, and the command that reports on all but its first commit.
    fn clone(&self) -> (Repo, impl Fn(&Repo, &[&str]) -> Run) {
        let (repo, url) = (Repo::new(), format!("{}/{}", setting("TEST_GITEA_URL"), self.project.name));
        let header = format!("http.extraHeader=Authorization: token {}", setting("TEST_GITEA_TOKEN"));
        repo.git(&["remote", "add", "origin", &url]);
        repo.git(&["-c", &header, "-c", "http.proxy=", "pull", "origin", "main"]);
        let range = format!("{}..HEAD", repo.git(&["rev-list", "--max-parents=0", "HEAD"]));
        let release = move |repo: &Repo, more: &[&str]| {
            let mut release = repo.command(BINARY);
            release.args(["release", &range, "--url", &url]).args(more);
            Run::of(release.env("GITEA_TOKEN", setting("TEST_GITEA_TOKEN")), b"")
        };
        (repo, release)
    }
}

#[test]
#[ignore = "needs Gitea"]
fn a_recorded_destroy_survives_a_squash() {
    let team = Team::new("destroy");
    let pull = team.propose("retire", "");
    let trailer = "Audit-Run: v2 tofu apply db exit=0 add=0 change=0 destroy=1 delete:terraform_data.replica \
        at=2026-04-18T12:35:00.000Z seal=0123456789abcdef";
    let file = json!({"content": "eA==", "branch": "retire", "message": format!("Retire it\n\n{trailer}")});
    team.project.call("POST", "contents/retired", file);
    team.merge(&pull, "squash");
    let (repo, release) = team.clone();
    repo.audit(&["log", "--kind=destroy"]).expect(0, "No events");
    release(&repo, &[]).expect(0, "[says destroyed] [db] terraform_data.replica");
    let mut log = repo.command(BINARY);
    log.args(["log", "--resource=terraform_data.replica", "--url", &repo.git(&["remote", "get-url", "origin"])]);
    Run::of(log.env("GITEA_TOKEN", setting("TEST_GITEA_TOKEN")), b"").expect(0, "destroyed");
}

#[test]
#[ignore = "needs Gitea"]
fn every_way_of_merging_is_traced_to_its_pull_request() {
    let team = Team::new("ways");
    for style in ["merge", "squash", "rebase", "rebase-merge", "fast-forward-only"] {
        let pull = team.propose(style, if style == "squash" { "Fixes #1" } else { "" });
        if style != "fast-forward-only" {
            team.push("main", &format!("beside {style}"));
        }
        team.review(&pull, "APPROVED");
        team.merge(&pull, style);
    }
    let (repo, release) = team.clone();
    repo.set_clock(chrono::Utc::now().timestamp().unsigned_abs());
    change(&repo, "unpushed\n\nCloses: #99");
    let run = release(&repo, &["--format=json"]);
    let expected = [
        "beside merge: pushed",
        "beside rebase-merge: pushed",
        "beside rebase: pushed",
        "beside squash: pushed",
        "fast-forward-only 1: approved #6 ann",
        "fast-forward-only 2: approved #6 ann",
        "merge 1: approved #2 ann",
        "merge 2: approved #2 ann",
        "rebase 1: approved #4 ann",
        "rebase 2: approved #4 ann",
        "rebase-merge 1: approved #5 ann",
        "rebase-merge 2: approved #5 ann",
        "squash (#3): approved #3 ann",
        "unpushed: unknown",
    ];
    assert_eq!(reviews(&repo, &run), expected);
    let changes = run.json()["changes"].take();
    let squashed = changes.as_array().unwrap().iter().find(|change| change["pull_request"] == "#3").unwrap();
    assert_eq!(squashed["issues"], json!(["#1"]));
    let issues = run.json()["issues"].take();
    let has = |list: &str, id: &str| issues[list].to_string().contains(&format!("\"{id}\""));
    assert!(has("closed", "#1") && has("missing", "#99") && !has("closed", "#99"), "{issues}");
    release(&repo, &["--format=markdown"]).expect(0, "--url=");

    // Selecting by path leaves out the commits at which these pull requests landed.
    let run = release(&repo, &["--format=json", "--", "merge-1", "rebase-1"]);
    assert_eq!(reviews(&repo, &run), ["merge 1: approved #2 ann", "rebase 1: approved #4 ann"]);
}

#[test]
#[ignore = "needs Gitea"]
fn only_a_standing_approval_of_what_was_merged_counts() {
    let team = Team::new("votes");
    for case in ["comment", "dismissed", "rejected", "stale", "updated"] {
        let pull = team.propose(case, "");
        let review = team.review(&pull, if case == "comment" { "COMMENT" } else { "APPROVED" });
        match case {
            "dismissed" => {
                _ = team.project.call(
                    "POST",
                    &format!("{pull}/reviews/{}/dismissals", review["id"]),
                    json!({"message": "No"}),
                )
            }
            "rejected" => _ = team.review(&pull, "REQUEST_CHANGES"),
            "stale" => team.push(case, "stale 3"),
            "updated" => {
                team.push("main", "meanwhile");
                team.project.call("POST", &format!("{pull}/update"), Value::Null);
            }
            _ => {}
        }
        team.merge(&pull, "squash");
    }
    let (repo, release) = team.clone();
    let expected = [
        "comment (#2): unapproved #2",
        "dismissed (#3): unapproved #3",
        "meanwhile: pushed",
        "rejected (#4): unapproved #4",
        "stale (#5): unapproved #5",
        "updated (#6): approved #6 ann",
    ];
    assert_eq!(reviews(&repo, &release(&repo, &["--format=json"])), expected);
}

#[test]
#[ignore = "needs Gitea"]
fn a_push_after_the_approval_counts_even_if_the_merge_came_before_gitea_marked_it() {
    let team = Team::new("quick");
    let pull = team.propose("quick", "");
    team.review(&pull, "APPROVED");
    team.push("quick", "quick 3");
    let is_marked = |_| {
        std::thread::sleep(std::time::Duration::from_millis(200));
        team.project.call("GET", &format!("{pull}/reviews"), Value::Null)[0]["stale"] == true
    };
    assert!((0..150).any(is_marked));
    team.merge(&pull, "merge");
    let proxy = Server::start(|request| {
        forward("GET", &request.target, request.header("authorization"), &Value::Null)
            .replace(r#""stale":true"#, r#""stale":false"#)
    });
    let (repo, _) = team.clone();
    let mut release = repo.command(BINARY);
    release.args(["release", "HEAD~..", "--format=json", "--tracker=gitea", "--url", &proxy.url]);
    release.args(["--project", &team.project.name]).env("GITEA_TOKEN", setting("TEST_GITEA_TOKEN"));
    assert_eq!(reviews(&repo, &Run::of(&mut release, b"")), [1, 2, 3].map(|n| format!("quick {n}: unapproved #2")));
}

#[test]
#[ignore = "needs Gitea"]
fn a_reader_and_a_co_writer_approve_nothing_and_a_clean_rebase_keeps_an_approval() {
    let team = Team::new("earned");
    let (pull, reader) = (team.propose("reader", ""), team.project.user("eve", Some("read")));
    team.project.post_as(&reader, &format!("{pull}/reviews"), json!({"event": "APPROVED"}));
    team.merge(&pull, "squash");

    let pull = team.propose("helped", "");
    team.project.post_as(&team.reviewer, "contents/help", json!({"content": "eA==", "branch": "helped"}));
    std::thread::sleep(std::time::Duration::from_secs(3));
    team.review(&pull, "APPROVED");
    team.merge(&pull, "squash");

    let pull = team.propose("rebased", "");
    team.review(&pull, "APPROVED");
    team.push("main", "meanwhile");
    team.project.call("POST", &format!("{pull}/update?style=rebase"), Value::Null);
    team.merge(&pull, "squash");
    let (repo, release) = team.clone();
    let expected =
        ["helped (#3): own #3", "meanwhile: pushed", "reader (#2): unapproved #2", "rebased (#4): approved #4 ann"];
    assert_eq!(reviews(&repo, &release(&repo, &["--format=json"])), expected);
}

#[test]
#[ignore = "needs Gitea"]
fn a_commit_that_is_only_marked_as_the_merge_is_not_approved() {
    let team = Team::new("marked");
    team.project.call("PATCH", "", json!({"has_pull_requests": true, "allow_manual_merge": true}));
    let pull = team.propose("shown", "");
    team.review(&pull, "APPROVED");
    std::thread::sleep(std::time::Duration::from_secs(1));
    team.push("main", "never shown");
    let landed = team.project.call("GET", "branches/main", Value::Null)["commit"]["id"].take();
    team.merge_with(&pull, &json!({"Do": "manually-merged", "MergeCommitID": landed}));
    let (repo, release) = team.clone();
    assert_eq!(reviews(&repo, &release(&repo, &["--format=json"])), ["never shown: unapproved #2"]);
}

/// A repository with a commit that was pushed, and one for each squashed pull request, which is numbered from 1.
fn squashed(subjects: &[&str]) -> (Repo, Vec<String>) {
    let repo = history(["pushed"]);
    let ids = subjects.iter().map(|subject| change(&repo, subject)).collect();
    (repo, ids)
}

fn release(mock: &Mock, repo: &Repo) -> Run {
    let range = format!("{}..HEAD", repo.git(&["rev-list", "--max-parents=0", "HEAD"]));
    mock.run(repo, &["release", &range, "--format", "json"])
}

/// A pull request on GitHub by `joe`, of one commit by `writer`, with a review for each user, state, commit and delay.
fn on_github(mock: &Mock, number: usize, landing: &str, writer: &str, reviews: &[(&str, &str, &str, i64)]) {
    let answers = &mut mock.store().answers;
    let pull = json!({
        "number": number, "title": "A change", "body": "<!-- Fixes #8 -->\nCloses #7", "user": {"login": "joe"},
        "merged_at": timestamp(LATER), "updated_at": timestamp(LATER), "head": {"sha": "head"}, "merge_commit_sha": landing,
    });
    answers
        .entry("/pulls".into())
        .or_insert(json!([{"number": 99, "merged_at": null}]))
        .as_array_mut()
        .unwrap()
        .push(pull);
    answers.insert(format!("/pulls/{number}/commits"), json!([{"sha": "head", "author": {"login": writer}}]));
    let review = |&(user, state, commit, delay): &(&str, &str, &str, i64)| json!({"user": {"login": user}, "state": state, "commit_id": commit, "submitted_at": timestamp(LATER + delay)});
    answers.insert(format!("/pulls/{number}/reviews"), reviews.iter().map(review).collect());
}

#[test]
fn github_tells_who_approved() {
    let mock = Mock::new(Api::Github, 0);
    let (repo, ids) = squashed(&["approved", "dismissed", "late", "own", "stale", "withdrawn"]);
    on_github(
        &mock,
        1,
        &ids[0],
        "joe",
        &[("ann", "APPROVED", "head", -9), ("ann", "COMMENTED", "head", -5), ("bob", "APPROVED", "old", -9)],
    );
    on_github(&mock, 2, &ids[1], "joe", &[("ann", "DISMISSED", "head", -9)]);
    on_github(&mock, 3, &ids[2], "joe", &[("ann", "APPROVED", "head", 9)]);
    on_github(&mock, 4, &ids[3], "ann", &[("ann", "APPROVED", "head", -9)]);
    on_github(&mock, 5, &ids[4], "joe", &[("ann", "APPROVED", "old", -9)]);
    on_github(&mock, 6, &ids[5], "joe", &[("ann", "APPROVED", "head", -9), ("ann", "CHANGES_REQUESTED", "head", -5)]);
    let run = release(&mock, &repo);
    let mut expected = [
        "approved: approved #1 ann",
        "dismissed: unapproved #2",
        "late: unapproved #3",
        "own: own #4",
        "pushed: pushed",
        "stale: unapproved #5",
        "withdrawn: unapproved #6",
    ];
    assert_eq!(reviews(&repo, &run), expected);
    assert!(run.json()["changes"].as_array().unwrap().iter().any(|change| change["issues"] == json!(["#7"])));
    assert_eq!(mock.server.writes(), 0);

    // What the forge does not tell is unknown, never unreviewed.
    mock.server.interfere(
        |request, serve| if request.path().ends_with("/5/reviews") { Reply::error(403, "No") } else { serve() },
    );
    expected[5] = "stale: unknown";
    assert_eq!(reviews(&repo, release(&mock, &repo).expect(2, "did not tell who reviewed 1 commit")), expected);
    mock.server.interfere(|_, serve| serve().replace("merge_commit_sha", "other"));
    assert!(!reviews(&repo, release(&mock, &repo).expect(2, "at which commit")).concat().contains(": pushed"));
    mock.server.interfere(|_, _| Reply::error(404, "Not Found"));
    let run = release(&mock, &repo);
    assert!(
        reviews(&repo, run.expect(2, "cannot read the pull requests")).iter().all(|line| line.ends_with("unknown"))
    );
}

#[test]
fn gitlab_tells_who_approved() {
    let mock = Mock::new(Api::Gitlab, 0);
    let cases = [
        ("approved", "ann", -3),
        ("own", "joe", -3),
        ("rebased", "ann", -6),
        ("revoked", "ann", -3),
        ("stale", "ann", -8),
    ];
    let (repo, ids) = squashed(&cases.map(|(subject, ..)| subject));
    let mut requests = Vec::new();
    for (((case, approver, delay), id), iid) in cases.into_iter().zip(&ids).zip(1..) {
        requests.push(json!({
            "iid": iid, "author": {"username": "joe"}, "merged_at": timestamp(LATER), "sha": "c", "merge_commit_sha": null,
            "squash_commit_sha": id, "web_url": format!("https://example.com/acme/shop/-/merge_requests/{iid}"),
        }));
        let user = json!({"username": approver, "name": approver.to_uppercase()});
        let version = |head, patch, delay: i64| json!({"head_commit_sha": head, "patch_id_sha": patch, "created_at": timestamp(LATER + delay)});
        let note = json!({"system": true, "body": "approved this merge request", "author": user, "created_at": timestamp(LATER + delay)});
        let lists = [
            ("approvals", json!({"approved_by": Vec::from_iter((case != "revoked").then(|| json!({"user": user})))})),
            ("notes", json!([note])),
            ("versions", json!([version("c", "p2", -5), version("b", "p2", -7), version("a", "p1", -9)])),
            ("commits", json!([{"id": "c", "author_name": "JOE"}])),
            (
                "closes_issues",
                json!([{"iid": 7, "web_url": "https://example.com/acme/shop/-/issues/7"}, {"id": "OPS-1"}]),
            ),
        ];
        mock.store().answers.extend(lists.map(|(list, answer)| (format!("/merge_requests/{iid}/{list}"), answer)));
    }
    mock.store().answers.insert("/merge_requests".into(), requests.into());
    let run = release(&mock, &repo);
    let expected = [
        "approved: approved !1 ann",
        "own: own !2",
        "pushed: pushed",
        "rebased: approved !3 ann",
        "revoked: unapproved !4",
        "stale: unapproved !5",
    ];
    assert_eq!(reviews(&repo, &run), expected);
    assert!(run.json()["changes"].as_array().unwrap().iter().any(|change| change["issues"] == json!(["#7", "OPS-1"])));
}
