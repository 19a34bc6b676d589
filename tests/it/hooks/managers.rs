//! The hooks under the real pre-commit, lefthook and husky.

use super::REMOVES_A;
use crate::support::{Repo, Run, example};

/// Runs git with the managers' caches inside the scratch folder.
fn git(repo: &Repo, args: &[&str]) -> Run {
    Run::of(repo.command("git").args(args).env("PRE_COMMIT_HOME", repo.scratch.path().join("cache")), b"")
}

/// Commits, amends and pushes, truly and falsely.
fn exercise(repo: &Repo) {
    let listed = "files/listed";
    repo.commit("Set up the hooks");
    git(repo, &["push", "origin", "main"]).expect(0, "");
    repo.write("b.tf", "# 2\n").git(&["add", "b.tf"]);
    // A deletion that is not staged, which pre-commit stashes while the hook runs.
    git(repo.remove("a.tf"), &["commit", "-m", REMOVES_A]).stopped(listed).expect(1, "git commit -e -F");
    git(repo, &["commit", "-m", "Remove a.tf\n\nFiles changed:\n- b.tf"]).expect(0, "warning[files/stated]");
    git(repo, &["commit", "-am", REMOVES_A]).expect(0, "");
    repo.write("b.tf", "# 3\n");
    let amend =
        git(repo, &["commit", "-a", "--amend", "--reset-author", "-m", "Other words\n\nFiles removed:\n- a.tf"]);
    assert!(!amend.expect(0, "").stderr.contains(listed));
    git(repo, &["push", "origin", "main"]).expect(0, "");
    repo.commit("Tidy up\n\nFiles removed:\n- b.tf");
    git(repo, &["push", "origin", "main"]).stopped(listed);
    git(repo, &["push", "origin", "main:topic"]).stopped(listed);
}

/// A repository that takes our `.pre-commit-hooks.yaml`, with the binary under test in place of a build.
fn under_pre_commit() -> Repo {
    let (repo, source) = (Repo::stocked(&[]).with_origin(&[]), Repo::new());
    let manifest = include_str!("../../../.pre-commit-hooks.yaml");
    source
        .write(".pre-commit-hooks.yaml", manifest)
        .shell("PRE_COMMIT_HOME=../cache pre-commit validate-manifest .pre-commit-hooks.yaml")
        .silent();
    source.write(".pre-commit-hooks.yaml", manifest.replace("language: python", "language: system")).commit("Publish");
    source.git(&["tag", "v0.1.0"]);
    repo.git(&["clone", "-q", source.path.to_str().unwrap(), "../source"]);
    let config = example(include_str!("../../../docs/hooks.md"), "**pre-commit.**");
    let local = repo.scratch.path().join("source");
    repo.write(
        ".pre-commit-config.yaml",
        config.replace("https://github.com/OWNER/git-audit", local.to_str().unwrap()),
    );
    repo
}

#[test]
#[ignore = "needs pre-commit"]
fn pre_commit_runs_the_shipped_hooks() {
    let repo = under_pre_commit();
    repo.shell("PRE_COMMIT_HOME=../cache pre-commit install").expect(0, "commit-msg");
    exercise(&repo);
    // A filter that leaves no file to pass on.
    repo.shell("echo 'files: ^src/' >>.pre-commit-config.yaml && git add .").silent();
    git(&repo, &["commit", "-m", "Tidy up\n\nFiles removed:\n- b.tf"]).stopped("files/listed");
}

#[test]
#[ignore = "needs pre-commit"]
fn install_and_pre_commit_can_follow_each_other_in_any_order() {
    let repo = Repo::stocked(&[]);
    let hook = "{id: own, name: own hook, entry: 'true', language: system, stages: [commit-msg]}";
    repo.write(".pre-commit-config.yaml", format!("repos: [{{repo: local, hooks: [{hook}]}}]\n")).commit("Configure");
    let theirs = "PRE_COMMIT_HOME=../cache pre-commit install -t commit-msg";
    for step in [theirs, "git-audit install", theirs, "git-audit install"] {
        repo.shell(step).expect(0, "");
        git(&repo, &["commit", "--allow-empty", "-m", "Fine"]).expect(0, "own hook");
    }
    git(&repo, &["commit", "--allow-empty", "-m", REMOVES_A]).stopped("files/listed");
    repo.audit(&["uninstall"]).expect(0, "removed");
    git(&repo, &["commit", "--allow-empty", "-m", REMOVES_A]).expect(0, "own hook");
}

#[test]
#[ignore = "needs lefthook"]
fn lefthook_runs_the_documented_commands() {
    let repo = Repo::stocked(&[]).with_origin(&[]);
    repo.write("lefthook.yml", example(include_str!("../../../docs/hooks.md"), "**lefthook.**"));
    repo.shell("lefthook install").expect(0, "");
    repo.audit(&["install"]).expect(2, "give commit-msg the command `git-audit hook commit-msg {1}`");
    exercise(&repo);
}

#[test]
#[ignore = "needs husky"]
fn install_adds_to_huskys_scripts() {
    let repo = Repo::stocked(&[]).with_origin(&[]);
    repo.shell("husky").expect(0, "");
    let earlier = "cat >../refs\nexit 0";
    repo.write(".husky/pre-push", earlier);
    repo.audit(&["install", "commit-msg", "pre-push"]).expect(0, ".husky/commit-msg");
    repo.audit(&["install"]).expect(0, "already installed");
    // husky writes its own folder afresh at every `npm install`.
    repo.shell("husky").expect(0, "");
    exercise(&repo);
    assert!(repo.read("../refs").starts_with("refs/heads/main "));
    repo.audit(&["uninstall"]).expect(0, "removed");
    assert_eq!(repo.read(".husky/pre-push"), earlier);
    assert!(!repo.path.join(".husky/commit-msg").exists());
}

#[test]
#[ignore = "needs pre-commit"]
fn the_unstaged_work_that_pre_commit_sets_aside_is_seen() {
    let repo = under_pre_commit();
    repo.write("é hours.py", "OPEN = 9\n").commit("Set up the hooks");
    repo.shell("PRE_COMMIT_HOME=../cache pre-commit install").expect(0, "");
    repo.write("app.py", "print(closing_time())\n").git(&["add", "."]);
    repo.remove("a.tf").write("é hours.py", "OPEN = 9\n\ndef closing_time():\n    return 17\n");
    git(&repo, &["commit", "-m", "Show the hours"]).expect(0, "which é hours.py:3 defines on disk");
    // The patch stays in the cache after its work is thrown away.
    repo.git(&["reset", "-q", "--soft", "HEAD~"]);
    repo.git(&["restore", "."]);
    assert!(!git(&repo, &["commit", "-m", "Show the hours"]).expect(0, "").stderr.contains("forgotten"));
}
