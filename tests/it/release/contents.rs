//! What a report says.

use serde_json::json;

use super::{Estate, GENERATED, each, estate, report};
use crate::support::Repo;

/// The release notes as `Group: text`.
fn notes(repo: &Repo, args: &[&str]) -> Vec<String> {
    let report = report(repo, args);
    let groups = report["notes"]["groups"].as_array().unwrap().iter();
    let lines = groups.map(|g| format!("{}: {}", g["title"].as_str().unwrap(), each(&g["notes"], "text").join(", ")));
    lines.collect()
}

#[test]
fn the_verdict_comes_first_and_links_an_accident_to_its_fix() {
    let Estate { repo, accident, fix, untrue } = estate();
    let run = repo.audit(&["release", "v2.0.0"]);
    run.expect(1, "Exceptions in 1 of 4 changes");
    let at = |text: &str| run.stdout.find(text).unwrap_or_else(|| panic!("no {text} in {}", run.stdout));
    let link = format!("; fixed by {}", &fix[..8]);
    assert!([at("Exceptions ("), at(&untrue[..8]), at("Infrastructure ledger"), at(&link)].is_sorted());
    run.expect(1, &format!("{} [store] Import the log bucket\n    │ [fixed error]", &accident[..8]));
    repo.audit(&["release", "v2.0.0", "--fail-on", "never"]).expect(0, "");
}

#[test]
fn a_waiver_shows_its_reason_and_a_fix_can_be_allowed() {
    let Estate { repo, untrue, .. } = estate();
    repo.audit(&["release", "v2.0.0", "--allow-mended"]).expect(1, "");
    repo.write(".git-audit.toml", format!("[[waiver]]\ncommit = \"{untrue}\"\nreason = \"kept for the rollback\"\n"));
    repo.audit(&["release", "v2.0.0"]).expect(1, "none open").expect(1, "--allow-mended lets");
    repo.audit(&["release", "v2.0.0", "--allow-mended"]).expect(0, "waived by config: kept for the rollback");
}

#[test]
fn the_ledger_goes_by_stack() {
    let Estate { repo, accident, .. } = estate();
    let report = report(&repo, &["v2.0.0"]);
    assert_eq!(each(&report["ledger"], "stack"), ["stacks/edge", "stacks/store"]);
    let edge = report["ledger"][0]["entries"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(edge.iter().flat_map(|e| each(&e["operations"], "kind"))),
        ["ci-skip", "applied", "targeted"]
    );
    let store = &report["ledger"][1]["entries"][0];
    assert_eq!(store["commit"], accident);
    assert_eq!(each(&store["plans"], "stage"), ["pre-import", "post-import", "apply"]);
    assert_eq!(each(&store["imports"], "address"), ["aws_s3_bucket.logs"]);
    assert_eq!(each(&store["imports"], "path"), ["stacks/store/main.tf"]);
}

#[test]
fn leftovers_are_those_of_the_tree_at_the_release() {
    let Estate { repo, accident, fix, .. } = estate();
    let kept = repo.write("stacks/store/provider.tf", GENERATED).remove("stacks/edge/imports.tf").commit("Tidy up");
    let second = &report(&repo, &["v2.0.0"])["leftovers"];
    let came_and_went =
        json!({"path": "stacks/edge/provider.tf", "added_by": accident, "removed_by": fix, "tracked": false});
    assert_eq!(second["generated_added"], json!([came_and_went]));
    assert_eq!(second["generated_tracked"], json!([]));
    assert_eq!(each(&second["import_blocks"], "to"), ["aws_lb.front"]);

    let next = &report(&repo, &[])["leftovers"];
    let stays = json!({"path": "stacks/store/provider.tf", "added_by": kept, "removed_by": null, "tracked": true});
    assert_eq!((&next["generated_added"], &next["import_blocks"]), (&json!([stays]), &json!([])));

    repo.git(&["tag", "v3.0.0"]);
    repo.write("README.md", "Two stacks.\n").commit("Describe the stacks");
    assert_eq!(each(&report(&repo, &[])["leftovers"]["generated_tracked"], "path"), ["stacks/store/provider.tf"]);
}

#[test]
fn a_revert_takes_back_a_closed_issue_and_its_note() {
    let repo = Repo::new();
    let old = repo.write("old", "1").commit("feat: old\n\nCloses #1");
    repo.git(&["tag", "v1.0.0"]);
    repo.write("a", "1").commit("feat: kept\n\nCloses #2\nUpdates: #5");
    repo.write("b", "1").commit("feat: dropped, closes #3");
    repo.git(&["revert", "--no-edit", "HEAD"]);
    repo.write("c", "1").commit("fix: back again\n\nFixes GH-4");
    repo.git(&["revert", "--no-edit", "HEAD"]);
    repo.git(&["revert", "--no-edit", "HEAD"]);
    repo.git(&["revert", "--no-edit", &old]);
    let bare = repo.write("d", "1").commit("docs: no issue");
    let report = report(&repo, &[]);
    assert_eq!(report["closed"], json!(["#2", "GH-4"]));
    assert_eq!(each(&report["issues"]["reverted"], "id"), ["#3"]);
    assert_eq!(each(&report["issues"]["updated"], "id"), ["#5"]);
    assert_eq!(report["issues"]["commits_without"][0], bare);
    let expected = ["Features: kept", "Fixes: back again", "Reverts: Revert \"feat: old\"", "Documentation: no issue"];
    assert_eq!(notes(&repo, &[]), expected);
}

#[test]
fn a_revert_with_no_hash_is_known_by_the_subject_that_it_quotes() {
    let repo = Repo::new();
    repo.write("a", "1").commit("feat: paging (#20)\n\nCloses #1");
    repo.write("b", "1").commit("feat: sorting\n\nCloses #2");
    repo.write("c", "1").commit("feat: search (#21)\n\nCloses #3");
    repo.write("d", "1").commit("feat: export\n\nCloses #4");
    repo.remove("a").commit("Revert \"feat: paging\" (#22)\n\nReverts acme/shop#20");
    repo.remove("b").commit("revert: feat: sorting");
    repo.remove("c").commit("Revert \"feat: search\" (#23)");
    repo.write("c", "1").commit("Reapply \"feat: search\" (#24)");
    assert_eq!(report(&repo, &[])["closed"], json!(["#3", "#4"]));
    assert_eq!(notes(&repo, &[]), ["Features: export, search (#21)"]);
    repo.write("d", "2").commit("Revert \"feat: export\"\n\nA partial revert: only the default goes back.");
    assert_eq!(report(&repo, &[])["closed"], json!(["#3", "#4"]));
}

#[test]
fn an_issue_counts_once_however_it_is_written() {
    let repo = Repo::new();
    let others = ["other/shop#7", "https://example.org/acme/shop/issues/7"];
    for id in ["#7", "https://example.com/acme/shop/issues/7", "Acme/Shop#7", "GH-7"].iter().chain(&others) {
        repo.commit(format!("Mend the cart\n\nCloses {id}"));
    }
    let expected = json!(["#7", others[0], others[1]]);
    assert_eq!(report(&repo, &["--repo-url", "https://example.com/acme/shop"])["closed"], expected);
    repo.git(&["remote", "add", "origin", "git@example.com:acme/shop.git"]);
    let report = report(&repo, &[]);
    assert_eq!(report["closed"], expected);
    assert_eq!(report["issues"]["closed"][0]["commits"].as_array().unwrap().len(), 4);
}

#[test]
fn reverting_a_merge_takes_back_all_that_it_brought() {
    let repo = Repo::new();
    repo.write("base", "1").commit("feat: base");
    repo.git(&["switch", "-qc", "topic"]);
    repo.write("a", "1").commit("feat: topic\n\nCloses #1");
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "--no-edit", "topic"]);
    assert_eq!(report(&repo, &[])["closed"], json!(["#1"]));
    repo.git(&["revert", "--no-edit", "-m", "1", "HEAD"]);
    assert_eq!(report(&repo, &[])["closed"], json!([]));
    assert_eq!(notes(&repo, &[]), ["Features: base"]);
}

#[test]
fn notes_put_breaking_changes_first_and_fold_duplicates() {
    let repo = Repo::new();
    repo.write("base", "1").commit("fix(api): base");
    repo.git(&["switch", "-qc", "topic"]);
    let duplicate = repo.write("a", "1").commit("feat(api): twice");
    repo.git(&["switch", "-q", "main"]);
    repo.write("b", "1").commit("chore(cli): drop a flag\n\nBREAKING CHANGE: --old is gone");
    repo.git(&["cherry-pick", &duplicate]);
    repo.git(&["merge", "-q", "--no-edit", "topic"]);
    assert_eq!(notes(&repo, &[]), ["Breaking changes: drop a flag", "Features: twice", "Fixes: base"]);
    assert_eq!(notes(&repo, &["--group-by", "scope"]), ["Breaking changes: drop a flag", "api: twice, base"]);
    repo.audit(&["release"]).expect(0, "--old is gone").expect(0, "1 duplicate of a listed commit and 1 merge");
    assert_eq!(report(&estate().repo, &["v2.0.0"])["notes"]["grouping"], "scope");
}

#[test]
fn authors_follow_the_mailmap_and_agents_are_counted() {
    let repo = Repo::new();
    repo.write(".mailmap", "Maintainer <author@example.com>\n").commit("One");
    repo.commit("Two\n\nCo-authored-by: Claude <claude@example.com>");
    repo.commit("Three\n\nCo-Authored-By: Claude <noreply@anthropic.com>\nCo-authored-by: Amp <amp@ampcode.com>");
    repo.commit("Four\n\nAssisted-by: Claude:model");
    let people = json!([{"name": "Maintainer", "commits": 4, "commits_with_agent": 2}]);
    assert_eq!(report(&repo, &[])["authors"]["people"], people);
    repo.audit(&["release"]).expect(0, "2 of 4 commits (50%): Claude 2, Amp 1");
}

#[test]
fn the_change_log_findings_are_those_of_the_release() {
    let repo = Repo::new();
    let log = "# Changelog\n\n## 1.1.0\n\n- Export to CSV\n\n## 1.0.0\n\n- First release\n";
    repo.write("CHANGELOG.md", "# Changelog\n\n## 1.0.0\n\n- First release\n").commit("Begin");
    repo.git(&["tag", "v1.0.0"]);
    repo.write("CHANGELOG.md", log).write("export.rs", "fn csv() {}\n").commit("Export to CSV");
    repo.git(&["tag", "v1.1.0"]);
    let late = log.replace("CSV\n", "CSV\n- Sign in with a passkey\n");
    repo.write("CHANGELOG.md", late).write("login.rs", "fn passkey() {}\n").commit("Sign in with a passkey");
    repo.git(&["tag", "v1.2.0"]);
    let rules = |target| each(&report(&repo, &[target])["changelog"]["findings"], "rule").join(" ");
    assert_eq!(rules("v1.0.0"), "");
    assert_eq!(rules("v1.1.0"), "changelog/late-entry");
    assert_eq!(rules("v1.2.0"), "changelog/missing-section");
    // The commit that adds the late entry is in this range, and has the finding itself.
    assert_eq!(rules("v1.0.0..v1.2.0"), "changelog/missing-section");
    repo.audit(&["release", "v1.1.0", "--fail-on=warning"]).expect(1, "“Sign in with a passkey”");
    repo.audit(&["release", "v1.1.0", "--fail-on=warning", "--no-changelog"]).expect(0, "none open");
}

/// Two releases with a log at `path` that lacks the second, and two commits after them.
fn logged(path: &str) -> Repo {
    let repo = Repo::new();
    repo.write(path, "# Changelog\n\n## 1.0.0\n\n- First release\n").commit("Begin");
    repo.git(&["tag", "v1.0.0"]);
    repo.commit("Export to CSV");
    repo.git(&["tag", "v1.1.0"]);
    ["One more", "And another"].into_iter().for_each(|subject| _ = repo.commit(subject));
    repo
}

fn lose(repo: &Repo, object: &str) {
    let id = repo.git(&["rev-parse", object]);
    repo.remove(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));
}

#[test]
fn the_only_log_of_a_package_with_plain_tags_is_audited() {
    let log = &report(&logged("packages/shop/CHANGELOG.md"), &["v1.0.0"])["changelog"];
    assert_eq!(log["file"], "packages/shop/CHANGELOG.md");
}

#[test]
fn a_report_never_replaces_the_change_log() {
    let repo = logged("CHANGELOG.md");
    repo.audit(&["release", "v1.1.0", "-o", "CHANGELOG.md"]).expect(2, "reads that file itself");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn damage_that_hinders_the_audit_of_the_log_is_named_and_the_report_is_written() {
    let repo = logged("CHANGELOG.md");
    lose(&repo, "HEAD~");
    repo.audit(&["release", "v1.1.0"]).expect(2, "CHANGELOG.md is checked only in part");
    lose(&repo, "v1.1.0:CHANGELOG.md");
    repo.audit(&["release", "v1.1.0"]).expect(2, "the change log: cannot read CHANGELOG.md");
    repo.audit(&["release", "v1.1.0", "--allow-missing"]).expect(0, "the change log: cannot read CHANGELOG.md");
    assert!(report(&repo, &["v1.1.0"])["unread_changelog"].is_string());
    repo.audit(&["check", "--", "CHANGELOG.md"]).expect(2, "leave the path out");
    lose(&repo, "v1.1.0");
    repo.audit(&["release", "v1.1.0"]).expect(2, "cannot read the tag v1.1.0");
}

#[test]
fn the_command_in_a_report_finds_the_same_commits_after_they_are_tagged() {
    let repo = logged("CHANGELOG.md");
    let (tip, before) = (repo.git(&["rev-parse", "HEAD"]), report(&repo, &[]));
    repo.audit(&["release"]).expect(0, &format!("git-audit release {tip}\n"));
    repo.git(&["tag", "v1.2.0"]);
    assert_eq!(report(&repo, &[&tip])["commits"], before["commits"]);
    repo.audit(&["release"]).expect(0, &format!("git-audit release '{tip}^0'\n"));
    assert_eq!(report(&repo, &[&format!("{tip}^0")])["commits"], json!([]));
}

#[test]
fn links_pass_over_an_ssh_alias() {
    let repo = logged("CHANGELOG.md");
    repo.git(&["remote", "add", "origin", "https://example.com/shop/web"]);
    repo.git(&["config", "url.git@work:.insteadOf", "https://example.com/"]);
    repo.audit(&["release", "--format", "markdown"]).expect(0, "(https://example.com/shop/web/commit/");
}
