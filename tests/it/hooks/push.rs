//! `pre-push` and `pre-receive`.

use super::{REMOVES_A, STATE};
use crate::support::{BINARY, Repo, Run};

const LISTED: &str = "files/listed";

/// A clone whose published history holds a fault, with a hook on one side or the other.
fn published(hook: &str, init: &[&str]) -> Repo {
    let repo = Repo::stocked(init).with_origin(init);
    repo.write("b.tf", "# old\n").commit(REMOVES_A);
    repo.git(&["push", "-qu", "origin", "main"]);
    repo.audit(&["-C", if hook == "pre-push" { "." } else { "../origin" }, "install", hook]).expect(0, "installed");
    repo
}

fn push(repo: &Repo, args: &[&str]) -> Run {
    repo.attempt(&[&["push", "-q", "origin"], args].concat())
}

#[test]
fn only_new_commits_are_audited_on_new_moved_forced_and_deleted_refs() {
    let kinds = [&[][..], &["--object-format=sha256"], &["--ref-format=reftable"]];
    for (hook, init) in ["pre-push", "pre-receive"].into_iter().flat_map(|hook| kinds.map(|init| (hook, init))) {
        let repo = published(hook, init);
        push(&repo, &[]).silent();
        repo.write("b.tf", "# 2\n").commit("Explain b");
        push(&repo, &["main", "main:topic"]).silent();
        let bad = repo.write("terraform.tfstate", STATE).commit("Explain more");
        repo.git(&["tag", "-am", "A release", "v1"]);
        for refs in [&["main"][..], &["HEAD~0:refs/heads/new"], &["v1"], &["main", "main:topic", "v1"]] {
            let run = push(&repo, refs);
            run.stopped("generated/undisclosed").expect(1, &bad[..8]).expect(1, "1 error in 1 commit");
        }
        repo.git(&["reset", "-q", "--hard", "HEAD~2"]);
        repo.write("b.tf", "# 3\n").commit(REMOVES_A);
        push(&repo, &["--force", "main"]).stopped(LISTED).expect(1, "git commit --amend");
        repo.git(&["commit", "--amend", "-m", "Go on\n\nFiles changed:\n- a.tf"]);
        push(&repo, &["--force", "main"]).expect(0, "warning[files/listed]");
        repo.git(&["tag", "file", "HEAD:a.tf"]);
        push(&repo, &[":topic", "file"]).silent();
    }
}

#[test]
fn skipping_the_local_hooks_is_no_way_round_the_server() {
    let repo = published("pre-receive", &[]);
    let before = repo.git(&["rev-parse", "HEAD"]);
    let bad = repo.write("b.tf", "# 2\n").commit(REMOVES_A);
    // Enough objects for the push to stay a pack in quarantine.
    (0..120).for_each(|n| _ = repo.write(&format!("more/{n}.tf"), format!("# {n}\n")));
    repo.commit("Add more");
    push(&repo, &["--no-verify"]).stopped(LISTED).expect(1, &format!("git rebase -i {}", &before[..8]));
    assert_eq!(repo.git(&["-C", "../origin", "rev-parse", "main"]), before);
    // Neither a replacement nor an unaudited ref brings the commit in.
    repo.git(&["replace", &bad, &before]);
    push(&repo, &["refs/replace/*:refs/replace/*", "main:refs/notes/side"]).silent();
    repo.git(&["replace", "-d", &bad]);
    push(&repo, &["main"]).stopped(LISTED);
}

#[test]
fn the_server_takes_its_configuration_from_the_default_branch() {
    let repo = published("pre-receive", &[]);
    repo.write(".git-audit.toml", "forbid-waiver-trailers = true\n").commit("Configure");
    push(&repo, &[]).silent();
    repo.write(".git-audit.toml", "[rules]\nfiles = 'off'\n")
        .commit(format!("{REMOVES_A}\nAudit-Waive: files it is fine"));
    push(&repo, &["main:topic"]).stopped(LISTED);
    push(&repo, &["main"]).stopped(LISTED).expect(1, "forbids");
    repo.git(&["commit", "--amend", "-m", "Configure again"]);
    push(&repo, &[]).silent();
    repo.commit(REMOVES_A);
    push(&repo, &[]).silent();
}

#[test]
fn the_server_may_have_a_work_tree() {
    let repo = Repo::stocked(&[]);
    repo.shell(
        "git clone -q . ../origin && git remote add origin ../origin && git-audit -C ../origin install pre-receive",
    )
    .expect(0, "");
    repo.write("../origin/.git-audit.toml", "[rules]\nfiles = 'off'\n").commit("Go on");
    push(&repo, &["main:topic"]).silent();
    repo.commit(REMOVES_A);
    push(&repo, &["main:topic"]).stopped(LISTED);
}

#[test]
fn a_bad_configuration_cannot_lock_the_server() {
    let repo = published("pre-receive", &[]);
    repo.write(".git-audit.toml", "rules = 3\n").commit("Configure");
    push(&repo, &[]).expect(1, "would leave a bad configuration on refs/heads/main: .git-audit.toml, line 1");
    repo.git(&["-C", "../origin", "fetch", "-q", "../repo", "main:main"]);
    repo.write(".git-audit.toml", "").commit("Mend the configuration");
    push(&repo, &["main:topic"]).expect(1, "the server's configuration is bad");
    push(&repo, &[]).expect(0, "this push fixes that");
}

#[test]
fn a_first_push_audits_the_whole_history() {
    for folder in [".", "../origin"] {
        let repo = Repo::new().with_origin(&[]);
        repo.audit(&["-C", folder, "install", "pre-push", "pre-receive"]).expect(0, "");
        repo.write("a.tf", "# a\n").commit(REMOVES_A);
        repo.commit("Go on");
        push(&repo, &["main"]).stopped(LISTED).expect(1, "git rebase -i --root");
    }
}

#[test]
fn a_forced_push_over_unfetched_commits_a_fork_and_a_shallow_clone_pass() {
    let repo = published("pre-push", &[]);
    repo.shell(
        "git clone -q --depth 1 file://$PWD/../origin ../shallow && cd ../shallow && git-audit install pre-push",
    )
    .expect(0, "");
    repo.shell("cd ../shallow && git commit -q --allow-empty -m Elsewhere && git push -q").silent();
    repo.commit("Here");
    push(&repo, &["--force"]).silent();
    repo.shell("git init -q --bare ../fork && git push -q ../fork main:topic").silent();
}

#[test]
fn work_in_progress_can_be_committed_but_not_pushed() {
    let repo = published("pre-push", &[]);
    repo.write(".git-audit.toml", "[style]\nno-wip = true\n").audit(&["install"]).expect(0, "");
    for n in 0..12 {
        repo.attempt(&["commit", "-q", "--allow-empty", "-m", &format!("WIP: step {n}")]).silent();
    }
    let run = push(&repo, &[]);
    run.stopped("style/wip").expect(1, "and 2 more errors").expect(1, "12 errors in 12 commits");
}

#[test]
fn bad_input_is_named() {
    let repo = Repo::stocked(&[]);
    let hook = |name: &str, input: &str| Run::of(repo.command(BINARY).args(["hook", name]), input.as_bytes());
    hook("pre-push", "nonsense\n").expect(2, "expected `<local ref>");
    hook("pre-receive", "nonsense\n").expect(2, "expected `<old id>");
    hook("pre-receive", &format!("{} {} refs/heads/x\n", "0".repeat(40), "1".repeat(40)))
        .expect(2, "11111111 is missing");
    hook("pre-receive", "").silent();
}

#[test]
fn a_plain_install_audits_what_is_committed_afterwards_until_more_is_asked_for() {
    let repo = Repo::stocked(&[]).with_origin(&[]);
    repo.write("b.tf", "# old\n").commit(REMOVES_A);
    repo.audit(&["install"]).expect(0, "what is committed from now on");
    let fetched = repo.commit(REMOVES_A);
    repo.git(&["update-ref", "refs/remotes/colleague/topic", &fetched]);
    push(&repo, &["main"]).silent();
    let other = ["--author=Other <other@example.com>", "--date=2020-01-01T00:00:00Z"];
    repo.git(&[&["commit", "--allow-empty", "--no-verify", "-m", REMOVES_A][..], &other].concat());
    repo.audit(&["install"]).expect(0, "already installed");
    push(&repo, &["main"]).stopped(LISTED).expect(1, "1 error in 1 commit");
    repo.shell("git remote remove origin && git init -q --bare ../other").silent();
    repo.audit(&["install", "pre-push"]).expect(0, "every commit");
    repo.audit(&["install"]).expect(0, "");
    repo.attempt(&["push", "../other", "main"]).expect(1, "3 errors in 3 commits");
}

#[test]
fn markers_that_a_rebase_lets_in_stop_the_push() {
    let repo = Repo::hooked(&[]).with_origin(&[]);
    repo.git(&["branch", "side"]);
    repo.write("a.tf", "a = 1\n").commit("Use one");
    repo.git(&["switch", "-q", "side"]);
    repo.write("a.tf", "a = 2\n").commit("Use two");
    repo.shell("git rebase main; git add . && GIT_EDITOR=true git rebase --continue").expect(0, "");
    push(&repo, &["side"]).expect(1, "error[undisclosed/conflict");
}

#[test]
fn a_manager_that_keeps_the_refs_opens_no_gate() {
    let repo = published("pre-push", &[]);
    repo.commit(REMOVES_A);
    repo.audit(&["hook", "pre-push", "origin"]).stopped(LISTED);
    // git gives the address too, and no refs only if there is nothing to push.
    repo.audit(&["hook", "pre-push", "origin", "../origin"]).silent();
}

#[test]
fn a_commit_whose_files_cannot_be_listed_is_not_let_in() {
    let repo = published("pre-receive", &[]);
    let path = format!("{}terraform.tfstate", "a/".repeat(600));
    let blob = Run::of(repo.command("git").args(["hash-object", "-w", "--stdin"]), STATE.as_bytes()).stdout;
    repo.git(&["update-index", "--add", "--cacheinfo", "100644", blob.trim(), &path]);
    repo.git(&["commit", "-qm", "Go on"]);
    push(&repo, &[]).expect(1, "cannot audit");
}
