//! Runs in CI: notes, pull requests, and the recipes of the manual.

use super::environments::{DESTROYED, retired};
use super::{plan, resource, verdicts};
use crate::ci::commands;
use crate::log::{events, told};
use crate::support::{Repo, Run, raised};

const ATTACH: &str = "git-audit run --attach -- tofu -chdir=stacks/db apply";
const DESTROY: &str = "destroy stacks/db terraform_data.replica run";

impl Repo {
    /// The stacks, pushed to a bare `origin`, with a `tofu` that prints the file `../output`.
    fn with_remote() -> Self {
        let repo = Self::with_stacks();
        repo.write("../output", DESTROYED)
            .write("../bin/tofu", "#!/bin/sh\ncat \"${0%/*}/../output\"\nexit ${STATUS:-0}\n");
        let set_up = "chmod +x ../bin/tofu; git clone -q --bare . ../origin; git remote add origin ../origin";
        repo.shell(set_up).expect(0, "");
        repo
    }

    /// Runs a script with that `tofu`, and with none of the variables of the CI service that runs these tests.
    fn pipeline(&self, script: &str) -> Run {
        let clean = "unset $(env | grep -oE '^(CI|GITHUB|GITLAB)_[A-Z_]*'); PATH=$PWD/../bin:$PATH";
        self.shell(&format!("{clean}; set -e\n{script}"))
    }

    /// The same in a fresh clone, where git knows no user.
    fn job(&self, name: &str, script: &str) -> Run {
        let anonymous = "unset GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL";
        self.pipeline(&format!(
            "rm -rf ../{name}; git clone -q ../origin ../{name}; cd ../{name}; {anonymous}\n{script}"
        ))
    }
}

#[test]
fn jobs_that_push_at_once_all_reach_every_clone() {
    let repo = Repo::with_remote();
    for job in 1..=5 {
        let variables =
            format!("GITLAB_USER_LOGIN=user{job} CI_JOB_URL=https://me:q8Zr2LmX@ci.example/{job}?a=q8Zr2LmX");
        repo.job(&format!("job{job}"), &format!("{variables} {ATTACH}")).expect(0, "");
    }
    let pushes = repo.pipeline("for job in ../job?; do git-audit -C $job notes push & done; wait");
    assert_eq!((pushes.stdout.matches("Pushed").count(), pushes.stderr.as_str()), (5, ""));
    // Nor may a refspec of the user's overwrite what is not pushed yet.
    repo.git(&["config", "--add", "remote.origin.fetch", "+refs/notes/*:refs/notes/*"]);
    repo.pipeline(&format!("{ATTACH}; git-audit notes fetch; git-audit notes fetch")).expect(0, "Fetched");
    let found = events(&repo, &["--resource=terraform_data.replica", "--kind=destroy"]);
    assert_eq!(found.len(), 6);
    assert_eq!([&found[1]["actor"], &found[1]["job"], &found[1]["basis"]], ["user2", "https://ci.example/2", "run"]);
    repo.audit(&["show", "--fail-on=never"]).expect(0, "user2 https://ci.example/2");
    repo.audit(&["release", "--format=csv", "--fail-on=never"]).expect(0, "apply, by a recorded run");
    repo.set_input("db", "v2").commit_all("Move on").expect(0, "");
    assert!(repo.run_trailers().is_empty());
}

#[test]
fn a_failed_push_loses_nothing_and_says_how_to_try_again() {
    let repo = Repo::with_remote();
    repo.audit(&["notes", "push"]).expect(0, "No notes to push");
    repo.audit(&["notes", "fetch"]).expect(0, "no notes");
    repo.write("../origin/hooks/pre-receive", "#!/bin/sh\nexit 1\n");
    let refused = repo.pipeline(&format!("chmod +x ../origin/hooks/pre-receive; {ATTACH}; git-audit notes push"));
    refused.expect(2, "run `git-audit notes push` here again").expect(2, "pre-receive hook declined");
    repo.audit(&["notes", "push", "nowhere"]).expect(2, "this clone keeps them");
    repo.remove("../origin/hooks/pre-receive").audit(&["notes", "push"]).expect(0, "Pushed");
    repo.job("reader", "git-audit notes fetch; git-audit log --kind=destroy").expect(0, "terraform_data.replica");
}

#[test]
fn a_damaged_huge_or_foreign_note_is_named_and_proves_nothing() {
    let repo = Repo::with_remote();
    repo.pipeline(ATTACH).expect(0, "");
    let note = repo.git(&["notes", "--ref=audit", "show"]);
    repo.commit("[db] Say so\n\nApply: 0 added, 0 changed, 1 destroyed");
    let many: String = (0..2000).map(|line| format!("{line}\n")).collect();
    for text in [note.clone(), note.replace("v2", "v9"), "\u{1b}[31mhello".into(), many, "x".repeat(5 << 20)] {
        repo.write("../note", text).git(&["notes", "--ref=audit", "add", "-fF", "../note"]);
        assert_eq!(verdicts(&repo.check("HEAD"), "plan"), ["unverifiable"]);
        repo.audit(&["show"]).expect(0, "its note: ");
        let log = repo.audit(&["log", "-1", "--format=csv"]);
        assert!(!log.expect(0, "its note: ").stdout.contains(",run,"));
    }
    repo.pipeline(ATTACH).expect(0, "too large or damaged");
}

#[test]
fn only_what_ran_on_the_files_of_head_is_attached_as_proof() {
    let repo = Repo::with_remote();
    repo.commit("Say so\n\nAll tests pass.");
    repo.set_input("db", "v2");
    let tests = "git-audit run --attach --as tests -- true";
    repo.pipeline(tests).expect(0, "is not attached: HEAD differs in stacks/db/main.tf");
    repo.pipeline(ATTACH).expect(0, "is attached as an earlier run");
    assert_eq!(told(&repo, &["--kind=destroy"]), [DESTROY]);
    assert_eq!(verdicts(&repo.check("HEAD"), "tests"), ["unverifiable"]);
    repo.pipeline(&format!("git checkout .; {tests}")).expect(0, "");
    assert_eq!(verdicts(&repo.check("HEAD"), "tests"), ["confirmed run"]);
    repo.pipeline("git-audit run --attach -- true").expect(0, "nothing is attached");
}

#[test]
fn a_commit_answers_for_an_attached_destroy_unless_others_came_in_its_push() {
    let repo = Repo::with_remote();
    repo.set_input("db", "v2").commit("Tidy the stack");
    repo.pipeline(ATTACH).expect(0, "");
    assert_eq!(raised(&repo.check("HEAD")), ["error runs/undisclosed-destroy"]);
    repo.write("stacks/db/main.tf", resource("main", "v2")).commit("Destroy the replica");
    repo.write("stacks/db/main.tf", resource("main", "v3")).commit("Move on");
    repo.pipeline(ATTACH).expect(0, "");
    assert_eq!(raised(&repo.check("HEAD")), [""; 0]);
}

#[test]
fn a_description_is_judged_by_the_runs_of_its_branch() {
    let repo = retired();
    repo.write("stacks/db/main.tf", resource("main", "v2")).pretend("stacks/db", "tofu plan", &plan(0, 1, 0), 0);
    repo.commit_all("Move on").expect(0, "");
    repo.write("README.md", "# Stacks\n").git(&["add", "-A"]);
    repo.shell("git-audit run --as tests -- false; git commit -qm 'Add a guide'").expect(0, "");
    let judge = |text: &str| {
        repo.write("../text", text).audit(&["check", "--message=../text", "main..", "--format=json"]).json()["commits"]
            [0]
        .take()
    };
    let record = judge(&format!("Retire the replica\n\n{}", plan(0, 1, 0)));
    assert_eq!((verdicts(&record, "plan"), raised(&record).len()), (vec!["confirmed run".to_owned()], 0));
    assert_eq!(raised(&judge("Tidy the stack")), ["error runs/undisclosed-destroy"]);
    assert_eq!(raised(&judge("Retire the replica\n\nAll tests pass.")), ["error tests/pass"]);
}

#[test]
fn a_saved_plan_is_checked_against_the_net_change_of_a_range() {
    let destroying = format!("  # terraform_data.replica will be destroyed\n{}", plan(0, 1, 1));
    for (first, second, fault) in [
        (plan(0, 0, 1), plan(0, 1, 1), "2 commits audited: no errors"),
        ("It destroys the replica.".into(), String::new(), "no errors"),
        (plan(0, 0, 0), String::new(), "runs/undisclosed-destroy"),
        (plan(0, 0, 1), plan(5, 1, 1), "plan/saved"),
    ] {
        let repo = Repo::with_stacks();
        repo.write("stacks/db/main.tf", resource("main", "v1")).commit(format!("Tidy the stack\n\n{first}"));
        repo.write("stacks/db/main.tf", resource("main", "v2")).commit(format!("Move on\n\n{second}"));
        repo.write("../prod.txt", &destroying).write("../staging.txt", plan(0, 1, 0));
        let run = repo.audit(&["check", "HEAD~2..", "--plan=db=../prod.txt", "--plan=db=../staging.txt"]);
        run.expect(i32::from(fault.contains('/')), fault);
    }
}

#[test]
fn the_recipes_plan_a_pull_request_and_apply_after_the_merge() {
    let actions =
        "BASE=main GITHUB_ACTOR=ann GITHUB_SERVER_URL=https://ci.example GITHUB_REPOSITORY=a/b GITHUB_RUN_ID=7";
    let gitlab = "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main GITLAB_USER_LOGIN=ann CI_JOB_URL=https://ci.example/7";
    let woodpecker = "CI_COMMIT_TARGET_BRANCH=main CI_COMMIT_AUTHOR=ann CI_PIPELINE_URL=https://ci.example/7";
    for (heading, [plans, applies], variables) in [
        ("### Terraform on GitHub", ["- name: Plan", "- name: Apply"], actions),
        ("### Terraform on GitLab", ["plan:\n", "apply:\n"], gitlab),
        ("### Terraform on Woodpecker", ["- name: plan", "- name: apply"], woodpecker),
    ] {
        let repo = Repo::with_remote();
        let job = |step: &str, more: &str| {
            let script = commands(heading, step).replace("$$", "$").replace("infra", "stacks/db");
            repo.job("job", &format!("export {variables} NOTES_REMOTE=../origin; {more}\n{script}"))
        };
        repo.git(&["switch", "-qc", "topic"]);
        repo.write("../output", format!("  # terraform_data.replica will be destroyed\n{}", plan(0, 0, 1)));
        repo.write("stacks/db/main.tf", resource("main", "v1"));
        for (subject, status, text) in
            [("Tidy", 1, "runs/undisclosed-destroy"), ("Destroy the replica", 0, "no errors")]
        {
            repo.write("README.md", subject).commit(subject);
            repo.git(&["push", "-q", "--no-verify", "origin", "topic"]);
            job(plans, "git checkout -q origin/topic").expect(status, text);
        }
        repo.write("../output", DESTROYED).git(&["push", "-q", "--no-verify", "origin", "topic:main"]);
        job(applies, "tofu() { :; }; export STATUS=3").expect(3, "Pushed");
        job(applies, "").expect(0, "Pushed");
        repo.audit(&["notes", "fetch"]).expect(0, "");
        let [apply] = &events(&repo, &["--kind=apply"])[..] else { panic!("{heading}") };
        assert!(apply["actor"] == "ann" && apply["job"].as_str().unwrap().ends_with("/7"), "{heading}: {apply}");
    }
}
