//! Runs that the configuration requires.

use super::plan;
use crate::support::{Repo, example, raised};

#[test]
fn a_required_run_is_enforced_until_the_commit_has_landed() {
    let repo = Repo::with_stacks();
    repo.write(".git-audit.toml", "[runs]\nrequire-plan = [\"stacks/db\"]\n").commit("Require a plan");
    repo.shell(
        "git init -q --bare ../origin && git remote add origin ../origin && git push -q --no-verify origin main",
    )
    .expect(0, "");
    repo.set_input("dns", "v2").write("stacks/db/README.md", "# db\n").commit_all("Move dns to v2").expect(0, "");
    repo.set_input("db", "v2").commit_all("Move db to v2").expect(1, "a change to stacks/db requires a recorded plan");
    repo.pretend("stacks/db", "tofu plan -target=a.b", &plan(0, 1, 0), 0)
        .commit_all("Move db to v2")
        .expect(1, "runs/required");
    repo.pretend("stacks/db", "tofu plan", &plan(0, 1, 0), 0).commit_all("Move db to v2").expect(0, "");
    repo.git(&["push", "-q", "origin", "main"]);
    repo.set_input("db", "v3").commit("Move db to v3");
    repo.shell("git push -q origin main").expect(1, "runs/required");
    repo.audit(&["check", "origin/main..HEAD"]).expect(1, "runs/required");
    repo.git(&["push", "-q", "--no-verify", "origin", "main"]);
    assert_eq!(repo.check("HEAD")["findings"][0]["severity"], "note");
}

#[test]
fn the_example_in_the_manual_requires_tests_and_runs_behind_claims() {
    let repo = Repo::with_stacks();
    repo.write(".git-audit.toml", example(include_str!("../../../docs/runs.md"), "## Requiring a run"))
        .commit("Require runs");
    for claim in [plan(0, 1, 0).as_str(), "Imported terraform_data.main.", "All tests pass."] {
        assert_eq!(raised(&repo.would_get(&format!("[db] Say so\n\n{claim}"))), ["error runs/required"], "{claim}");
    }
    repo.write("src/app.py", "print(2)\n")
        .pretend(".", "pytest", "1 failed in 0.1s\n", 1)
        .commit_all("Print two")
        .expect(1, "src/app.py requires");
    repo.pretend(".", "pytest", "1 passed in 0.1s\n", 0).commit_all("Print two\n\nAll tests pass.").expect(0, "");
}

#[test]
fn the_root_of_the_repository_covers_every_path() {
    let repo = Repo::with_stacks();
    repo.write("src/app.py", "print(2)\n").commit("Print two");
    for root in [".", "./"] {
        repo.write(".git-audit.toml", format!("[runs]\nrequire-tests = [\"{root}\"]\n"));
        assert_eq!(raised(&repo.check("HEAD")), ["error runs/required"], "{root}");
    }
}

#[test]
fn only_a_stale_run_of_the_required_kind_is_cited() {
    let repo = Repo::with_stacks();
    repo.write(".git-audit.toml", "[runs]\nrequire-plan = [\"stacks/db\"]\nrequire-tests = [\"src\"]\n")
        .commit("Require runs");
    repo.set_input("db", "v2").pretend("stacks/db", "tofu plan", &plan(0, 1, 0), 0);
    let record = repo.set_input("db", "v3").write("src/app.py", "print(2)\n").would_get("Move db to v3");
    let evidence = |of: &str| {
        let mut findings = record["findings"].as_array().unwrap().iter();
        findings.find(|it| it["message"].as_str().unwrap().contains(of)).unwrap()["evidence"].to_string()
    };
    assert!(evidence("requires a recorded plan").contains("the recorded plan of stacks/db differs"));
    assert_eq!(evidence("requires a recorded run of the tests"), "[]");
}
