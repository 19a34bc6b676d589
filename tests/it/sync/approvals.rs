//! An approval is earned: by a person whom the forge counts, who wrote no part of the change and saw what landed.

use serde_json::{Value, json};

use super::mock::{Api, LATER, Mock, timestamp};
use super::server::Reply;
use super::{change, history};
use crate::support::Repo;

/// A branch `work` with one commit, and a `main` that has moved on.
struct Pull {
    mock: Mock,
    repo: Repo,
    /// The commit that `ann` approves.
    seen: String,
}

impl Pull {
    fn new(api: Api) -> Self {
        let repo = history([""; 0]);
        repo.git(&["switch", "-qc", "work"]);
        let seen = repo.write("limit.py", "LIMIT = 2\n").commit("Raise the limit");
        repo.git(&["switch", "-q", "main"]);
        change(&repo, "Add a note");
        Self { mock: Mock::new(api, 0), repo, seen }
    }

    /// Merges `other` into `branch`, with this as the content of `limit.py`.
    fn merge(&self, branch: &str, other: &str, limit: &str) -> String {
        self.repo.git(&["switch", "-q", branch]);
        self.repo.git(&["merge", "-q", "--no-ff", "--no-commit", other]);
        self.repo.write("limit.py", limit).commit(format!("Merge {other}"))
    }

    /// The commits of `work` that `main` lacks, oldest first, as both forges list them.
    fn commits(&self) -> Vec<Value> {
        let log = self.repo.git(&["log", "--reverse", "--format=%H|%P|%aI|%s", "main..work"]);
        let commit = |line: &str| {
            let [id, parents, date, message] = line.split('|').collect::<Vec<_>>()[..] else { panic!("{line}") };
            let parents: Vec<Value> = parents.split(' ').map(|sha| json!({"sha": sha})).collect();
            json!({
                "sha": id, "parents": parents, "author": {"login": "joe"},
                "commit": {"message": message, "author": {"date": date}, "committer": {"date": date}},
                "id": id, "message": message, "authored_date": date,
            })
        };
        log.lines().map(commit).collect()
    }

    /// Has GitHub tell of the pull request, which `land` merges.
    fn on_github(self, land: impl FnOnce(&Self) -> String) -> Self {
        let (commits, head) = (self.commits(), self.repo.git(&["rev-parse", "work"]));
        let pull = json!({
            "number": 1, "user": {"login": "joe"}, "merged_at": timestamp(LATER), "head": {"sha": head},
            "merge_commit_sha": land(&self), "assignees": [{"login": "ann"}],
        });
        let review = json!({
            "user": {"login": "ann", "type": "User"}, "author_association": "MEMBER", "state": "APPROVED",
            "commit_id": self.seen, "submitted_at": timestamp(LATER - 60),
        });
        self.set("/pulls", json!([pull]))
            .set("/pulls/1/commits", commits.into())
            .set("/pulls/1/reviews", json!([review]));
        self.set("/issues/1/timeline", json!([{"event": "merged", "actor": {"login": "max"}}]));
        self
    }

    fn merged() -> Self {
        Self::new(Api::Github).on_github(|pull| pull.merge("main", "work", "LIMIT = 2\n"))
    }

    fn squash(&self) -> String {
        self.repo.git(&["switch", "-q", "main"]);
        self.repo.git(&["merge", "-q", "--squash", "work"]);
        self.repo.commit("Squash")
    }

    fn set(&self, path: &str, answer: Value) -> &Self {
        self.mock.store().answers.insert(path.to_owned(), answer);
        self
    }

    /// Changes the first element of a list that the forge gives.
    fn edit(self, path: &str, edit: impl FnOnce(&mut Value)) -> Self {
        edit(&mut self.mock.store().answers.get_mut(path).unwrap()[0]);
        self
    }

    fn row(&self, subject: &str) -> Value {
        let id = self.repo.git(&["rev-list", "-1", &format!("--grep=^{subject}$"), "main"]);
        let report = self.mock.run(&self.repo, &["release", "main", "--format=json"]).json();
        report["changes"].as_array().unwrap().iter().find(|row| row["commit"] == id).unwrap().clone()
    }

    /// A commit's `review`, and why the approval is discounted.
    fn review(&self, subject: &str) -> String {
        let row = self.row(subject);
        [&row["review"], &row["discounted"][0]["reason"]]
            .iter()
            .filter_map(|it| it.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    }
}

const RAISE: &str = "Raise the limit";
const REVIEWS: &str = "/pulls/1/reviews";

#[test]
fn an_approval_says_who_merged_and_when_it_was_given() {
    let pull = Pull::merged();
    for row in [pull.row(RAISE), pull.row("Merge work")] {
        let found = json!([row["review"], row["approved_by"], row["merged_by"], row["approved_at"]]);
        assert_eq!(found, json!(["approved", ["ann"], "max", timestamp(LATER - 60)]));
    }
}

#[test]
fn only_a_person_who_may_write_is_counted() {
    for user in [json!({"login": "ci", "type": "Bot"}), json!({"login": "release-bot", "type": "User"})] {
        assert_eq!(Pull::merged().edit(REVIEWS, |it| it["user"] = user).review(RAISE), "unapproved bot");
    }
    let pull = Pull::merged().edit(REVIEWS, |it| it["user"]["login"] = "stranger".into());
    assert_eq!(pull.review(RAISE), "unapproved outsider");
    let pull = Pull::merged();
    pull.mock.server.interfere(|request, serve| {
        if request.path().ends_with("/permission") { Reply::error(403, "Must have push access") } else { serve() }
    });
    assert_eq!(pull.review(RAISE), "unknown unverified");
}

#[test]
fn whoever_wrote_a_part_or_asked_an_agent_approves_nothing() {
    let credit = "Raise the limit\n\nCo-authored-by: A. N. <7+ann@users.noreply.github.com>";
    let pull = Pull::merged().edit("/pulls/1/commits", |it| it["commit"]["message"] = credit.into());
    assert_eq!(pull.review(RAISE), "own own");
    assert_eq!(Pull::merged().edit("/pulls", |it| it["user"]["login"] = "Copilot".into()).review(RAISE), "own own");
    assert_eq!(
        Pull::merged().edit("/pulls", |it| it["user"]["login"] = "renovate[bot]".into()).review(RAISE),
        "approved"
    );
}

#[test]
fn a_review_that_github_moved_to_a_later_commit_does_not_count() {
    let pull =
        Pull::merged().edit("/pulls/1/commits", |it| it["commit"]["committer"]["date"] = timestamp(LATER + 900).into());
    assert_eq!(pull.review(RAISE), "unapproved stale");
    for event in ["head_ref_force_pushed", "base_ref_changed"] {
        for (delay, expected) in [(-90, "approved"), (-30, "unknown unverified")] {
            let pull = Pull::merged();
            pull.set("/issues/1/timeline", json!([{"event": event, "created_at": timestamp(LATER + delay)}]));
            assert_eq!(pull.review(RAISE), expected, "{event}");
        }
    }
}

#[test]
fn edits_in_a_merge_are_not_approved() {
    for (limit, expected) in [("LIMIT = 2\n", "approved"), ("LIMIT = 9999\n", "unapproved stale")] {
        let pull = Pull::new(Api::Github);
        pull.merge("work", "main", limit);
        assert_eq!(pull.on_github(|pull| pull.merge("main", "work", limit)).review("Merge main"), expected);

        let pull = Pull::new(Api::Github).on_github(|pull| pull.merge("main", "work", limit));
        assert_eq!([pull.review(RAISE), pull.review("Merge work")], ["approved", expected]);
    }
}

#[test]
fn a_squash_is_compared_with_the_version_that_was_approved() {
    for (limit, expected) in [("LIMIT = 2\n", "approved"), ("LIMIT = 9999\n", "unapproved stale")] {
        let pull = Pull::new(Api::Github);
        pull.merge("work", "main", limit);
        let pull = pull.on_github(Pull::squash);
        pull.repo.git(&["branch", "-D", "work"]);
        pull.repo.git(&["reflog", "expire", "--expire=now", "--all"]);
        pull.repo.git(&["gc", "-q", "--prune=now"]);
        assert_eq!(pull.review("Squash"), "unknown unverified");
        let file = json!({"filename": "limit.py", "status": "added", "patch": "@@ -0,0 +1 @@\n+LIMIT = 2"});
        pull.set(&format!("...{}", pull.seen), json!({"files": [file]}));
        assert_eq!(pull.review("Squash"), expected);
    }
}

#[test]
fn a_commit_that_a_merge_brings_beside_the_pull_request_is_pushed() {
    let pull = Pull::new(Api::Github).on_github(|pull| {
        pull.repo.git(&["switch", "-q", "work"]);
        change(&pull.repo, "Open the firewall");
        pull.merge("main", "work", "LIMIT = 2\n")
    });
    let reviews = [RAISE, "Open the firewall", "Merge work"].map(|subject| pull.review(subject));
    assert_eq!(reviews, ["approved", "pushed", "unapproved stale"]);
}

#[test]
fn a_rebase_of_more_commits_than_github_lists_is_approved_whole() {
    let mut pull = Pull::new(Api::Github);
    pull.repo.git(&["switch", "-q", "work"]);
    pull.repo.shell("for n in $(seq 252); do git commit -q --allow-empty -m \"Step $n\"; done").expect(0, "");
    pull.seen = pull.repo.git(&["rev-parse", "HEAD"]);
    let listed = pull.commits()[..250].to_vec();
    let pull = pull.on_github(|pull| {
        pull.repo.git(&["switch", "-q", "main"]);
        pull.repo.git(&["cherry-pick", "--allow-empty", "main..work"]);
        pull.repo.git(&["rev-parse", "HEAD"])
    });
    pull.set("/pulls/1/commits", listed.into());
    let reviews = ["Add a note", RAISE, "Step 251"].map(|subject| pull.review(subject));
    assert_eq!(reviews, ["pushed", "approved", "approved"]);
}

#[test]
fn what_gitlab_rebased_on_its_way_is_found_and_compared() {
    let pull = Pull::new(Api::Gitlab);
    let (commits, ann) = (pull.commits(), json!({"username": "ann"}));
    pull.repo.git(&["cherry-pick", "work"]);
    let now: i64 = pull.repo.git(&["log", "-1", "--format=%ct"]).parse().unwrap();
    let request = json!({"iid": 1, "sha": pull.seen, "merged_at": timestamp(now), "merge_user": {"username": "max"}});
    pull.set("/merge_requests", json!([request])).set("/1/commits", commits.into());
    pull.set("/1/approvals", json!({"approved_by": [{"user": ann, "approved_at": timestamp(now - 1)}]}));
    pull.set("/1/versions", json!([{"head_commit_sha": pull.seen, "created_at": timestamp(now - 2)}]));
    pull.set("/1/notes", json!([])).set("/1/closes_issues", json!([]));
    assert_eq!(pull.review(RAISE), "unknown unverified");
    for (line, expected) in [("+LIMIT = 2", "approved"), ("+LIMIT = 1", "unapproved stale")] {
        pull.set(
            "/1/diffs",
            json!([{"old_path": "limit.py", "new_path": "limit.py", "diff": format!("@@ -0,0 +1 @@\n{line}\n")}]),
        );
        assert_eq!(pull.review(RAISE), expected);
    }
    assert_eq!(pull.row(RAISE)["merged_by"], "max");
    assert_eq!(pull.review("Add a note"), "pushed");
}

#[test]
fn a_trailer_is_only_stated_and_a_co_author_is_no_reviewer() {
    let repo = history([
        "One\n\nReviewed-by: Ann <ann@example.com>",
        "Two\n\nCo-authored-by: Ann <ann@example.com>\nReviewed-by: A. N. <ann@example.com>",
    ]);
    let changes = repo.audit(&["release", "--format=json"]).json()["changes"].take();
    assert_eq!(
        Vec::from_iter(changes.as_array().unwrap().iter().map(|it| &it["review"])),
        ["own", "stated", "unknown"]
    );
}
