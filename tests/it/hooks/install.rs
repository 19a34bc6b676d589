//! `install` and `uninstall`.

use super::REMOVES_A;
use crate::support::{Repo, Run};

const LISTED: &str = "files/listed";

fn lie(repo: &Repo) -> Run {
    repo.attempt(&["commit", "-q", "--allow-empty", "-m", REMOVES_A])
}

/// The names, modes and content of the hooks and settings.
fn setup(repo: &Repo) -> String {
    let listing = r#"find .git/hooks* .git/config .githooks* 2>/dev/null | sort |
        while read -r f; do ls -ld "$f" | cut -c1-10; echo "$f"; readlink "$f"; [ -d "$f" ] || cksum <"$f"; done"#;
    repo.shell(listing).stdout
}

#[test]
fn both_are_idempotent_and_leave_nothing_behind() {
    let repo = Repo::stocked(&[]);
    let before = setup(&repo);
    repo.audit(&["uninstall"]).expect(0, "nothing to remove");
    repo.audit(&["install", "commit-msg", "pre-push"]).expect(0, "pre-push: installed");
    let installed = setup(&repo);
    repo.audit(&["install"]).expect(0, "already installed");
    assert_eq!(setup(&repo), installed);
    repo.audit(&["uninstall", "pre-push"]).expect(0, "removed");
    lie(&repo).stopped(LISTED);
    repo.audit(&["uninstall"]).expect(0, "removed");
    assert_eq!(setup(&repo), before);
    lie(&repo).silent();
    repo.audit(&["install", "post-commit"]).expect(2, "possible values");
}

#[test]
fn an_earlier_hook_keeps_its_name_neighbours_and_verdict_and_is_restored() {
    let earlier = "#!/bin/sh\n. \"$(dirname \"$0\")/helper\"\ngrep -qv Forbidden \"$1\" || exit 3\nnote \"$(basename \"$0\")\" \"$1\"";
    for linked in [false, true] {
        let repo = Repo::stocked(&[]);
        repo.write(".git/hooks/helper", "note() { printf '\\nSeen-by: %s\\n' \"$1\" >>\"$2\"; }\n");
        repo.write(".git-audit.toml", "[[style.pattern]]\nrequire = 'Seen-by: commit-msg'\n");
        repo.script(if linked { "tools/check" } else { ".git/hooks/commit-msg" }, earlier);
        if linked {
            repo.shell("ln -s ../../tools/check .git/hooks/commit-msg").silent();
        }
        let before = setup(&repo);
        repo.audit(&["install"]).expect(0, "the hook that was there runs first");
        repo.audit(&["install"]).expect(0, "already installed");
        repo.attempt(&["commit", "-q", "--allow-empty", "-m", "Fine"]).silent();
        assert_eq!(repo.attempt(&["commit", "-q", "--allow-empty", "-m", "Forbidden"]).expect(1, "").stderr, "");
        lie(&repo).stopped(LISTED);
        repo.audit(&["uninstall"]).expect(0, "the earlier hook is back");
        assert_eq!(setup(&repo), before);
    }
}

#[test]
fn an_earlier_push_hook_gets_the_refs_too_and_a_disabled_hook_stays_so() {
    let repo = Repo::stocked(&[]).with_origin(&[]);
    repo.script(".git/hooks/pre-push", "#!/bin/sh\n{ echo \"$1\"; cat; } >../refs\n")
        .write(".git/hooks/commit-msg", "exit 1");
    let before = setup(&repo);
    repo.audit(&["install", "pre-push", "commit-msg"]).expect(0, "");
    repo.attempt(&["commit", "-q", "--allow-empty", "-m", "Fine"]).silent();
    let id = repo.commit(REMOVES_A);
    repo.attempt(&["push", "origin", "main"]).stopped(LISTED);
    assert_eq!(repo.read("../refs"), format!("origin\nrefs/heads/main {id} refs/heads/main {}\n", "0".repeat(40)));
    repo.audit(&["uninstall"]).expect(0, "");
    assert_eq!(setup(&repo), before);
}

#[test]
fn nothing_of_anyone_elses_is_overwritten() {
    let repo = Repo::stocked(&[]);
    repo.script(".git/hooks/commit-msg", "#!/bin/sh\ngit audit hook commit-msg \"$1\"\n");
    let before = setup(&repo);
    repo.audit(&["install", "commit-msg"]).expect(0, "runs git-audit already");
    repo.audit(&["uninstall"]).expect(0, "nothing to remove");
    assert_eq!(setup(&repo), before);
    lie(&repo).stopped(LISTED);
    repo.script(".git/hooks/commit-msg", "#!/bin/sh\n# first\n").audit(&["install"]).expect(0, "");
    repo.shell("echo '# mine' >>.git/hooks/commit-msg && git-audit uninstall").expect(2, "has been edited");
    repo.script(".git/hooks/commit-msg", "#!/bin/sh\n# second\n")
        .audit(&["install"])
        .expect(2, "another tool has replaced");
    assert_eq!(repo.read(".git/hooks.before-git-audit/commit-msg"), "#!/bin/sh\n# first\n");
}

#[test]
fn a_local_hooks_path_is_followed_and_a_shared_one_is_left_alone() {
    for path in [".git/hooks", ".githooks"] {
        let repo = Repo::stocked(&[]);
        repo.git(&["config", "core.hooksPath", path]);
        repo.audit(&["-C", "lib", "install"]).expect(0, &format!("repo/{path}/commit-msg"));
        lie(&repo).stopped(LISTED);
    }
    let repo = Repo::stocked(&[]);
    let shared = repo.scratch.path().join("shared");
    repo.git(&["config", "--global", "core.hooksPath", shared.to_str().unwrap()]);
    repo.audit(&["install"]).expect(2, "add `git-audit hook commit-msg \"$@\" || exit` to");
    assert!(!shared.exists());
    repo.git(&["config", "core.hooksPath", "/dev/null"]);
    repo.audit(&["install"]).expect(2, "cannot write /dev/null/commit-msg");
}

#[test]
fn installing_from_a_linked_work_tree_serves_them_all() {
    let repo = Repo::stocked(&[]);
    repo.git(&["worktree", "add", "-q", "../linked"]);
    repo.audit(&["-C", "../linked", "install"]).expect(0, "repo/.git/hooks/commit-msg");
    repo.attempt(&["-C", "../linked", "commit", "--allow-empty", "-m", REMOVES_A]).stopped(LISTED);
    repo.audit(&["install"]).expect(0, "already installed");
}

#[test]
fn the_hook_finds_the_program_off_the_path_or_says_that_it_cannot() {
    let repo = Repo::hooked(&[]);
    let commit = || {
        let folders = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
        let path = std::env::join_paths(folders.iter().filter(|folder| !folder.join("git-audit").exists())).unwrap();
        Run::of(repo.command("git").args(["commit", "--allow-empty", "-m", REMOVES_A]).env("PATH", path), b"")
    };
    commit().stopped(LISTED);
    repo.git(&["config", "--unset", "audit.program"]);
    commit().expect(1, "git-audit is not on PATH");
}

#[test]
fn a_hook_that_others_may_have_is_not_moved() {
    let setups = [
        ("git config core.hooksPath .githooks", true),
        ("git config core.hooksPath .githooks", false),
        ("rm -r .git/hooks && ln -s ../.githooks .git/hooks", true),
    ];
    for (step, tracked) in setups {
        let (repo, theirs) = (Repo::stocked(&[]), "#!/bin/sh\ngrep -q OPS- \"$1\"\n");
        repo.script(".githooks/commit-msg", theirs).shell(step).silent();
        if tracked {
            repo.commit("Add the hook");
        }
        repo.audit(&["install"]).expect(2, "may serve others too").expect(2, "pre-push: installed");
        assert_eq!(repo.read(".githooks/commit-msg"), theirs);
    }
}

#[test]
#[cfg(unix)]
fn a_call_in_a_hook_that_cannot_run_is_not_trusted() {
    let repo = Repo::stocked(&[]);
    repo.write(".git/hooks/commit-msg", "#!/bin/sh\ngit-audit hook commit-msg \"$1\"\n");
    repo.audit(&["install"]).expect(2, "chmod +x");
}

#[test]
fn husky_is_seen_before_npm_has_set_it_up() {
    let repo = Repo::stocked(&[]);
    repo.write("package.json", r#"{"scripts": {"prepare": "husky"}}"#).write(".husky/commit-msg", "true\n");
    repo.audit(&["install"]).expect(0, "added to husky's");
    let attempt = || repo.attempt(&["commit", "--allow-empty", "-m", REMOVES_A]);
    attempt().stopped("files/listed");
    repo.shell(&format!("printf '{}' >../message && sh -e .husky/commit-msg ../message", REMOVES_A))
        .stopped("files/listed");
    repo.audit(&["uninstall"]).expect(0, "removed");
    attempt().expect(0, "");
    assert_eq!(repo.read(".husky/commit-msg"), "true\n");
    assert!(!repo.path.join(".husky/pre-push").exists());
}
