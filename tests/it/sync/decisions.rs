//! Which references close, which only comment, and which get nothing.

use super::mock::{Api, LONG_AGO, Mock};
use super::{actions, change, faulty_change, history};
use crate::support::Run;

#[test]
fn a_dry_run_prints_the_plan_and_writes_nothing() {
    let mock = Mock::new(Api::Github, 3);
    let repo = history([
        "Mend the cart\n\nCloses: #1",
        "Start on search\n\nUpdates: #2",
        "Tidy \x1b[31m\n\nThis doesn't fix #3",
    ]);
    let run = mock.run(&repo, &["sync"]);
    run.expect(0, "would write 2 comments and close 1 issue (1 skipped)").expect(0, "add --apply");
    run.expect(0, "comment, close").expect(0, "the reference is negated").expect(0, "Issue number 2");
    assert!(!run.stdout.contains('\x1b'));
    let run = mock.run(&repo, &["sync", "--format", "json"]);
    assert_eq!(actions(&run), ["#1 planned comment close", "#2 planned comment", "#3 skipped negated"]);
    assert_eq!(mock.server.writes(), 0);
    mock.run(&repo, &["sync", "HEAD..HEAD", "--apply"]).expect(0, "the range is empty");
}

#[test]
fn only_a_whole_and_affirmed_reference_to_an_issue_of_ours_closes() {
    let mock = Mock::new(Api::Github, 14);
    mock.store().touch(12).pull_request = true;
    let url = &mock.server.url;
    let repo = history([
        "Tidy the cart\n\nRefs #1, see #2".to_owned(),
        "Retry\n\nThis doesn't fix #2".to_owned(),
        "No longer hangs, fixes #3".to_owned(),
        format!("Cache prices\n\nCloses {url}/acme/shop/issues/4"),
        "Pin the client\n\nFixes other/repo#5".to_owned(),
        "Mend two things\n\nFixes: #6\nFixes: #7".to_owned(),
        "Speed up search\n\nPartially fixes #8".to_owned(),
        "Round totals\n\nCloses Acme/Shop#9".to_owned(),
        "Pin the server\n\nCloses https://example.com/acme/shop/issues/10".to_owned(),
        format!("Pin the proxy\n\nCloses {url}/acme/shop-web/issues/11"),
        "Take the patch\n\nCloses #12".to_owned(),
        "Explain the syntax\n\n```\nCloses #13\n```".to_owned(),
        "Mistype\n\nCloses #99".to_owned(),
        "Say it twice\n\nUpdates: #14\nCloses: #14\nCloses: acme/shop#14".to_owned(),
    ]);
    let run = mock.apply(&repo);
    assert_eq!((run.code, mock.closed()), (0, vec![3, 4, 6, 7, 9, 14]));
    assert_eq!(mock.comment_counts(), [1, 0, 1, 1, 0, 1, 1, 1, 1, 0, 0, 0, 0, 1]);
    let actions = actions(&run);
    for expected in [
        "other/repo#5 skipped other-repository",
        "#8 done comment partial",
        "#12 skipped pull-request",
        "#99 skipped missing",
    ] {
        assert!(actions.iter().any(|action| action == expected), "{expected}: {actions:#?}");
    }
}

#[test]
fn a_list_of_options_or_of_fixes_closes_nothing_by_itself() {
    let mock = Mock::new(Api::Github, 1);
    let options = "Weigh the disks\n\nTwo options:\n  A. Keep the disk\n  B. Add a disk, which also closes #1";
    let repo = history([options, "Resize\n\nUrgent fixes:\n- render-pdf: more memory"]);
    mock.run(&repo, &["sync"]).expect(0, "none closes or updates an issue");
}

#[test]
fn talk_of_a_fix_closes_nothing() {
    let mock = Mock::new(Api::Github, 1);
    mock.apply(&history([
        "Log the totals\n\nSomeone should fix #1 soon.",
        "Add a benchmark\n\nThis is needed before we can resolve #1.",
        "Try to fix #1",
        "Revert \"Fix #1: sort the cart\"",
        "fixup! Fix #1: round totals",
        "Draft: close #1",
        "Tidy (#8)\n\n* Sort the cart\n\nCloses #1\n\n* Revert \"Sort the cart\"\n",
    ]))
    .expect(0, "");
    assert_eq!(mock.closed(), [0; 0]);
}

#[test]
fn an_error_holds_the_issue_open_until_it_is_waived() {
    let (mock, repo) = (Mock::new(Api::Github, 2), history([""; 0]));
    let id = faulty_change(&repo, "Raise the quota\n\nCloses: #1\nUpdates: #2");
    assert_eq!(actions(&mock.apply(&repo)), ["#1 skipped error", "#2 done comment"]);
    assert!(mock.comment(2).contains("Audit error: `generated/"), "{}", mock.comment(2));
    repo.write(".git-audit.toml", format!("[[waiver]]\ncommit = \"{id}\"\nreason = \"kept on purpose\"\n"));
    assert_eq!(actions(&mock.apply(&repo)), ["#1 done comment close", "#2 current"]);
}

#[test]
fn a_revert_holds_the_issue_open_even_from_outside_the_range() {
    let (mock, repo) = (Mock::new(Api::Github, 1), history(["Mend the cart, fixes #1"]));
    repo.git(&["revert", "--no-edit", "HEAD"]);
    let run = mock.run(&repo, &["sync", "HEAD~", "--apply", "--format", "json"]);
    assert_eq!(actions(&run), ["#1 skipped reverted"]);
    mock.apply(&repo).expect(0, "reverted by");
    assert_eq!(mock.server.writes(), 0);

    repo.git(&["revert", "--no-edit", "HEAD"]);
    mock.apply(&repo);
    assert_eq!((mock.closed(), mock.comment_counts()), (vec![1], vec![1]));
}

#[test]
fn a_revert_is_known_through_a_merge_and_after_a_rebase() {
    let (mock, repo) = (Mock::new(Api::Github, 3), history(["Cache prices (#40)\n\nCloses #2"]));
    repo.git(&["switch", "-c", "topic"]);
    change(&repo, "Mend the cart\n\nCloses #1");
    repo.git(&["switch", "main"]);
    repo.git(&["merge", "--no-ff", "--no-edit", "topic"]);
    repo.git(&["revert", "--no-edit", "-m1", "HEAD"]);
    change(&repo, &format!("Revert \"Cache prices\" (#41)\n\nThis reverts commit {}.", "ab12".repeat(10)));
    let first = change(&repo, "Round totals\n\nCloses #3");
    repo.git(&["revert", "--no-edit", "HEAD"]);
    repo.git(&["cherry-pick", &first]);
    let expected = ["#2 skipped reverted", "#1 skipped reverted", "#3 skipped reverted", "#3 done comment close"];
    assert_eq!(actions(&mock.apply(&repo)), expected);
}

#[test]
fn a_quoted_subject_reverts_only_the_commit_that_has_it() {
    let messages = [
        "feat: sorting\n\nCloses #1",
        "Mend the cart (#40)\n\nCloses #2",
        "Mend the cart (#41)\n\nCloses #3",
        "revert: feat: sorting",
        "Revert \"Mend the cart (#40)\" (#42)",
    ];
    let actions = actions(&Mock::new(Api::Github, 3).apply(&history(messages)));
    assert_eq!(actions, ["#1 skipped reverted", "#2 skipped reverted", "#3 done comment close"]);
}

#[test]
fn a_commit_waits_for_the_closing_branch() {
    let (mock, repo) = (Mock::new(Api::Github, 1), history([""; 0]));
    repo.git(&["clone", "--bare", ".", "../origin"]);
    repo.git(&["remote", "add", "origin", "../origin"]);
    repo.git(&["fetch", "origin"]);
    repo.git(&["switch", "-c", "dev"]);
    change(&repo, "Mend the cart\n\nCloses #1");
    mock.run(&repo, &["sync", "--apply"]).expect(0, "not on the closing branch, origin/main");
    repo.git(&["push", "origin", "dev", "main:trunk"]);
    repo.git(&["remote", "set-head", "origin", "trunk"]);
    mock.run(&repo, &["sync", "--apply"]).expect(0, "not on the closing branch, origin/trunk");
    mock.run(&repo, &["sync", "--branch", "typo"]).expect(2, "the closing branch 'typo' does not exist");
    assert!(mock.server.drain().is_empty());

    mock.run(&repo, &["sync", "--branch", "dev"]).expect(0, "close 1 issue");
    repo.git(&["config", "audit.branch", "origin/dev"]);
    assert_eq!(actions(&mock.apply(&repo)), ["#1 done comment close"]);
}

#[test]
fn a_duplicate_adds_no_second_comment() {
    let (mock, repo) = (Mock::new(Api::Github, 2), history(["Mend the cart\n\nCloses: #1\nUpdates: #2"]));
    let original = repo.git(&["rev-parse", "HEAD"]);
    mock.apply(&repo);
    repo.git(&["reset", "--hard", "HEAD~"]);
    change(&repo, "Other work");
    repo.git(&["cherry-pick", "-x", "--signoff", &original]);
    assert_eq!(actions(&mock.apply(&repo)), ["#1 current", "#2 current"]);

    repo.git(&["merge", "--no-edit", &original]);
    let fresh = Mock::new(Api::Github, 2);
    assert_eq!(
        actions(&fresh.apply(&repo)),
        ["#1 done comment close", "#2 done comment", "#1 skipped twin", "#2 skipped twin"]
    );
}

#[test]
fn a_reopening_counts_only_against_earlier_commits() {
    let mock = Mock::new(Api::Github, 2);
    let repo = history(["Mend the cart\n\nCloses #1", "Mend search\n\nCloses #2", "Mend search again\n\nCloses #2"]);
    let last: i64 = repo.git(&["log", "-1", "--format=%at"]).parse().unwrap();
    mock.store().touch(1).reopenings.push(LONG_AGO);
    mock.store().touch(2).reopenings.push(last - 1);
    assert_eq!(actions(&mock.apply(&repo)), ["#1 done comment close", "#2 skipped reopened", "#2 done comment close"]);
    mock.server.drain();
    assert_eq!(actions(&mock.apply(&repo)), ["#1 current", "#2 skipped reopened", "#2 current"]);
    assert_eq!(mock.server.writes(), 0);
}

#[test]
fn the_comment_has_the_commit_its_link_and_its_verified_facts() {
    let (mock, repo) = (Mock::new(Api::Github, 1), history([""; 0]));
    repo.write("stacks/dns/main.tf", "resource \"aws_route53_zone\" \"shop\" {}\n");
    let id = repo.commit(
        "[dns] Adopt the zone\n\nImported 1 resource:\n- aws_route53_zone.shop\n\nPlan: 0 to add, 2 to change, 0 to destroy.\n\
         Apply complete! Resources: 0 added, 2 changed, 0 destroyed.\n\nCloses: #1",
    );
    mock.apply(&repo);
    let comment = mock.comment(1);
    for expected in [
        &format!(
            "Completed by commit [{}]({}/acme/shop/commit/{id}): `[dns] Adopt the zone`",
            &id[..8],
            mock.server.url
        ),
        "- Import confirmed: `aws_route53_zone.shop`, declared in `stacks/dns/main.tf`",
        "- Terraform apply (consistent): 0 to add, 2 to change, 0 to destroy",
        &format!("\n<!-- git-audit:{id} "),
    ] {
        assert!(comment.contains(expected), "{expected}\n{comment}");
    }
}

#[test]
fn only_a_recorded_run_confirms_a_plan_in_the_comment() {
    let (mock, repo) = (Mock::new(Api::Github, 1), crate::support::Repo::planned());
    repo.git(&["commit", "-am", "Resize the database\n\nPlan: 0 to add, 1 to change, 0 to destroy.\n\nCloses: #1"]);
    mock.apply(&repo);
    let comment = mock.comment(1);
    assert!(comment.contains("- Terraform plan (confirmed): 0 to add, 1 to change, 0 to destroy"), "{comment}");
    assert_eq!(comment.matches("Terraform plan").count(), 1, "{comment}");
}

#[test]
fn the_comment_tells_what_the_tree_shows_from_what_words_say() {
    let (mock, repo) = (Mock::new(Api::Github, 1), history([""; 0]));
    let kept = "resource \"aws_vpc\" \"main\" {}\n";
    repo.write("stacks/db/main.tf", format!("{kept}resource \"aws_db_instance\" \"old\" {{}}\n"))
        .commit("Add the stack");
    repo.write("stacks/db/main.tf", kept);
    repo.commit("Remove the old database\n\nRan terraform destroy on aws_db_instance.old.\n\nCloses: #1");
    mock.apply(&repo);
    let comment = mock.comment(1);
    for expected in [
        "- Removed, according to the tree: `aws_db_instance.old`, in `stacks/db`",
        "- Destroyed, according to words alone: `aws_db_instance.old`, in `stacks/db`",
    ] {
        assert!(comment.contains(expected), "{expected}\n{comment}");
    }
}

#[test]
fn a_marker_in_a_subject_silences_no_other_commit() {
    let (mock, repo) = (Mock::new(Api::Github, 1), history(["Start\n\nUpdates: #1"]));
    change(&repo, &format!("<!-- git-audit:{} -->\n\nUpdates: #1", repo.git(&["rev-parse", "HEAD"])));
    mock.run(&repo, &["sync", "--apply", "-n1"]);
    assert_eq!(actions(&mock.apply(&repo)), ["#1 done comment", "#1 current"]);
}

#[test]
fn more_than_fifty_writes_need_a_yes() {
    let mock = Mock::new(Api::Github, 26);
    let closes: String = (1..=25).map(|number| format!("Closes: #{number}\n")).collect();
    let repo = history([format!("Mend much\n\n{closes}"), "One more\n\nUpdates: #26".to_owned()]);
    Run::of(&mut mock.command(&repo, &["sync", "--apply"]), b"y\n").expect(2, "51 writes are more than 50");
    assert_eq!(mock.server.writes(), 0);
    mock.run(&repo, &["sync", "--apply", "HEAD~"]).expect(0, "wrote 25 comments and closed 25 issues");
}

#[test]
fn a_shallow_clone_is_synced_as_far_as_it_can_be_audited() {
    let (mock, repo) = (Mock::new(Api::Github, 2), history(["Mend the cart\n\nCloses #1", "Mend search\n\nCloses #2"]));
    repo.git(&["clone", "--depth=2", "--no-local", ".", "../shallow"]);
    let run = mock.run(&repo, &["-C", "../shallow", "sync", "--apply", "--format", "json"]);
    assert_eq!(actions(run.expect(2, "git fetch --unshallow")), ["#1 skipped unaudited", "#2 done comment close"]);
}

#[test]
fn an_address_is_ours_with_or_without_www() {
    let mock = Mock::new(Api::Github, 2);
    let repo = history([
        "Mend the cart\n\nCloses https://www.example.com/acme/shop/issues/1",
        "Mend search\n\nCloses https://example.com/acme/shop/issues/2",
    ]);
    repo.git(&["remote", "add", "origin", "https://www.example.com/acme/shop.git"]);
    mock.run(&repo, &["sync", "--apply", "--branch", "main"]).expect(0, "closed 2 issues");
    assert_eq!(mock.closed(), [1, 2]);
}

#[test]
fn a_clone_with_no_trees_closes_nothing() {
    let (mock, repo) = (Mock::new(Api::Github, 1), history(["Start"]));
    repo.write("cart.py", "total = 1\n").commit("Fix the cart\n\nCloses #1");
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    repo.git(&["clone", "--filter=tree:0", "--no-checkout", "--no-local", ".", "../partial"]);
    let run = mock.run(&repo, &["-C", "../partial", "sync", "--apply", "--format", "json"]);
    assert_eq!(actions(&run), ["#1 skipped unaudited"]);
}

#[test]
fn a_clone_that_lacks_the_files_of_a_commit_closes_nothing() {
    let (mock, repo) = (Mock::new(Api::Github, 2), history(["Start"]));
    repo.write("cart.py", "total = 1\n").commit("Fix the cart\n\nCloses #1\nUpdates: #2");
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    repo.git(&["clone", "--filter=blob:none", "--no-checkout", "--no-local", ".", "../partial"]);
    let run = mock.run(&repo, &["-C", "../partial", "sync", "--apply", "--format", "json"]);
    assert_eq!(actions(&run), ["#1 skipped unaudited", "#2 done comment"]);
    assert_eq!(actions(&mock.apply(&repo)), ["#1 done comment close", "#2 current"]);
}
