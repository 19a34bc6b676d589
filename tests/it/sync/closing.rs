//! Whether a commit is about this issue, has shipped, and has been told of already.

use super::mock::{Api, EVERY_API, LATER, Mock};
use super::{actions, change, history};
use crate::support::Repo;

const DAY: i64 = 86_400;

/// A repository whose only branch is pushed, under that name, to a remote that it has never asked for its HEAD.
fn pushed_as(branch: &str) -> Repo {
    let repo = history([""; 0]);
    repo.git(&["init", "--bare", "../origin"]);
    repo.git(&["remote", "add", "origin", "../origin"]);
    repo.git(&["branch", "-m", branch]);
    repo.git(&["push", "-u", "origin", branch]);
    repo
}

#[test]
fn only_what_the_remote_has_is_written() {
    for branch in ["main", "master", "trunk"] {
        let (mock, repo) = (Mock::new(Api::Github, 2), pushed_as(branch));
        change(&repo, "Mend the cart\n\nCloses: #1\nUpdates: #2");
        assert_eq!(actions(&mock.apply(&repo)), ["#1 skipped off-branch", "#2 skipped off-branch"]);
        repo.git(&["push", "origin", "HEAD:topic"]);
        repo.git(&["tag", &format!("origin/{branch}")]);
        assert_eq!(actions(&mock.apply(&repo)), ["#1 skipped off-branch", "#2 skipped off-branch"]);
        repo.git(&["push"]);
        assert_eq!(actions(&mock.apply(&repo)), ["#1 done comment close", "#2 done comment"]);
    }
}

#[test]
fn a_default_branch_that_cannot_be_told_is_asked_for() {
    let (mock, repo) = (Mock::new(Api::Github, 1), pushed_as("production"));
    change(&repo, "Mend the cart\n\nCloses: #1");
    mock.apply(&repo).expect(2, "git remote set-head origin --auto");
    repo.git(&["push", "origin", "HEAD", "HEAD:main", "HEAD:develop"]);
    mock.apply(&repo).expect(2, "--branch origin/NAME");
    assert!(mock.server.drain().is_empty());
    let run = mock.run(&repo, &["check", "--fail-on", "warning"]);
    run.expect(0, "cannot tell the default branch");

    repo.git(&["clone", "--bare", ".", "../bare"]);
    mock.run(&repo, &["-C", "../bare", "sync"]).expect(0, "close 1 issue");
    repo.git(&["remote", "set-head", "origin", "production"]);
    assert_eq!(actions(&mock.apply(&repo)), ["#1 done comment close"]);
}

#[test]
fn a_commit_made_over_a_day_before_its_issue_is_about_another() {
    for api in EVERY_API {
        let mock = Mock::new(api, 3);
        let repo = history([mock.spell("Mend much\n\nCloses: #1\nUpdates: #2\nCloses: #3")]);
        let made: i64 = repo.git(&["log", "-1", "--format=%ct"]).parse().unwrap();
        for (number, opened) in [(1, made + DAY + 1), (2, made + DAY + 1), (3, made + DAY)] {
            mock.store().touch(number).created = opened;
        }
        let run = mock.apply(&repo);
        let expected = ["#1 skipped predates", "#2 skipped predates", "#3 done comment close"];
        assert_eq!(actions(&run), expected.map(|line| mock.spell(line)));
        assert_eq!(run.json()["actions"][0]["title"], "Issue number 1");
        mock.run(&repo, &["check", "--fail-on", "warning", "--format", "json"]).expect(0, "opened after the commit");

        // An old patch that is applied today has today's committer date.
        repo.set_clock((made + DAY).unsigned_abs());
        repo.git(&["commit", "--amend", "--no-edit"]);
        assert_eq!(actions(&mock.apply(&repo))[0], mock.spell("#1 done comment close"));
    }
}

#[test]
fn a_fix_that_lands_again_closes_again_and_only_once() {
    type Reland = fn(&Repo, &str);
    let ways: [Reland; 5] = [
        |repo, _| _ = change(repo, "Round totals\n\nFixes #1"),
        |repo, fix| _ = repo.git(&["cherry-pick", fix]),
        |repo, _| _ = repo.git(&["revert", "--no-edit", "HEAD"]),
        |repo, _| _ = change(repo, "Reapply \"Round totals\" (#9)"),
        |repo, fix| {
            repo.git(&["cherry-pick", fix]);
            repo.git(&["commit", "--amend", "-m", "Reland the rounding\n\nFixes #1"]);
        },
    ];
    for (way, reland) in ways.into_iter().enumerate() {
        let (mock, repo) = (Mock::new(Api::Github, 1), history([""; 0]));
        let fix = change(&repo, "Round totals\n\nFixes #1");
        mock.apply(&repo);
        repo.git(&["revert", "--no-edit", "HEAD"]);
        mock.store().reopen(1);
        assert_eq!(actions(&mock.apply(&repo)), ["#1 skipped reverted"]);

        repo.set_clock((mock.store().issues[&1].updated + 1).unsigned_abs());
        reland(&repo, &fix);
        mock.store().pass(DAY);
        mock.run(&repo, &["check"]).expect(0, "#1 is still open");
        mock.apply(&repo);
        mock.apply(&repo);
        assert_eq!((mock.closed(), mock.comment_counts()), (vec![1], vec![2]), "way {way}");

        // The second reopening stands, even once a rebase has given the fix a later date.
        mock.store().reopen(1);
        repo.set_clock((LATER + 9 * DAY).unsigned_abs());
        repo.git(&["commit", "--amend", "--no-edit"]);
        assert_eq!(actions(&mock.apply(&repo)).last().unwrap(), "#1 skipped reopened", "way {way}");
    }
}

#[test]
fn since_takes_in_an_old_branch_that_was_merged_lately() {
    let (mock, repo) = (Mock::new(Api::Github, 4), history(["Long ago\n\nCloses: #1"]));
    repo.git(&["switch", "-c", "slow"]);
    change(&repo, "Slow work\n\nCloses: #2");
    repo.git(&["switch", "main"]);
    change(&repo, "Also long ago\n\nCloses: #3");
    let since = ["sync", "--since", "2026-05-01", "--format", "json"];
    assert_eq!(actions(&mock.run(&repo, &since)), [""; 0]);
    repo.set_clock(LATER.unsigned_abs());
    repo.git(&["merge", "--no-edit", "slow"]);
    change(&repo, "Quick work\n\nCloses: #4");
    assert_eq!(actions(&mock.run(&repo, &since)), ["#2 planned comment close", "#4 planned comment close"]);
}

/// The comments are as the first release wrote them, for a commit that has since been rebased.
#[test]
fn a_marker_from_an_earlier_release_is_known() {
    let marker = "git-audit:f1ed17807864edb45c144e362c4b19433fda018a message:cddbf128c7dd9806";
    let markdown = format!("Completed by commit f1ed1780: `Mend the cart`\n\n<!-- {marker} -->");
    let wiki = format!("Completed by commit f1ed1780: {{noformat}}Mend the cart{{noformat}}\n\n{marker}");
    for comment in [markdown, wiki] {
        let (mock, repo) = (Mock::new(Api::Github, 1), history(["Mend the cart\n\nCloses: #1"]));
        mock.store().comment(1, comment.into());
        assert_eq!(actions(&mock.apply(&repo)), ["#1 done close"]);
    }
}

#[test]
fn a_strangers_copy_of_a_marker_silences_nothing() {
    for api in [Api::Github, Api::Gitlab, Api::JiraCloud] {
        let (first, second) = (Mock::new(api, 1), Mock::new(api, 1));
        let repo = history([first.spell("Start on search\n\nUpdates: #1")]);
        first.apply(&repo);
        second.store().comment_as_stranger(1, first.store().issues[&1].comments[0].0.clone());
        assert_eq!(actions(&second.apply(&repo)), [first.spell("#1 done comment")], "{api:?}");
        assert_eq!(actions(&second.apply(&repo)), [first.spell("#1 current")]);
        assert_eq!(second.comment_counts(), [2]);
    }
}

#[test]
fn a_change_of_token_doubles_nothing() {
    for (api, from, to) in [
        // GitHub hides a private membership from a job's token.
        (Api::Github, r#""MEMBER""#, r#""NONE""#),
        // GitLab removes the user of a revoked access token from the project.
        (Api::Gitlab, r#""id":1,"username":"someone""#, r#""id":7,"username":"project_5_bot_4ffca233""#),
    ] {
        let (mock, repo) = (Mock::new(api, 1), history(["Start on search\n\nUpdates: #1"]));
        mock.apply(&repo);
        mock.server.interfere(move |_, serve| serve().replace(from, to));
        assert_eq!(actions(&mock.apply(&repo)), ["#1 current"]);
        assert!(mock.server.drain().iter().any(|(_, reply)| reply.body.to_string().contains(to)));
    }
}
