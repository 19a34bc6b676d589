//! The whole flow, with the real programs.

use super::{plan, resource, verdicts};
use crate::support::{Repo, example, raised};

/// Runs a script in which `tofu` and `terragrunt` are recorded, as with the manual's aliases.
#[track_caller]
fn sh(repo: &Repo, script: &str) -> crate::support::Run {
    let aliases = "tofu() { git-audit run -- tofu \"$@\"; }; terragrunt() { git-audit run -- terragrunt \"$@\"; }";
    repo.shell(&format!(
        "set -e; export CHECKPOINT_DISABLE=1 TG_TF_PATH=tofu TG_NON_INTERACTIVE=true; {aliases}\n{script}"
    ))
}

fn applied() -> Repo {
    let repo = Repo::with_stacks();
    sh(&repo, "cd stacks/db; command tofu apply -auto-approve").expect(0, "2 added");
    repo
}

#[test]
#[ignore = "needs OpenTofu"]
fn the_manuals_walk_ends_in_plans_that_a_clone_confirms() {
    let (repo, page) = (Repo::new(), include_str!("../../../docs/runs.md"));
    let script = ["## A first proof", "Now do the work", "`draft` prints"].map(|marker| example(page, marker)).concat();
    sh(&repo, &script.replace("alias ", "# ")).expect(0, "");
    let mut demo = repo;
    demo.path.push("demo");
    let record = demo.in_clone();
    assert_eq!([verdicts(&record, "imports"), verdicts(&record, "plan")].concat(), ["confirmed run"; 4], "{record:#}");
}

#[test]
#[ignore = "needs OpenTofu"]
fn every_way_to_apply_gives_the_same_counts_and_addresses() {
    let blocks = "import {\n  to = terraform_data.found\n  id = \"q8Zr2LmX\"\n}\nresource \"terraform_data\" \"found\" {}\n\
        resource \"terraform_data\" \"main\" { triggers_replace = 2 }\nresource \"terraform_data\" \"new\" { for_each = toset([\"a b\"]) }\n";
    let wanted = " stacks/db exit=0 import=1 add=2 change=0 destroy=2 delete:terraform_data.replica replace:terraform_data.main \
        import:terraform_data.found create:terraform_data.new[\"a%20b\"] at=";
    for script in [
        "tofu -chdir=stacks/db apply -auto-approve",
        "cd stacks/db; tofu apply -json -auto-approve",
        "cd stacks/db; tofu plan -out=p; tofu apply p",
    ] {
        let repo = applied();
        sh(repo.write("stacks/db/main.tf", blocks), script).expect(0, "");
        repo.commit_all("[db] Move on").expect(1, "terraform_data.replica, terraform_data.main (replaced)");
        repo.commit_all("[db] Move on\n\nApply complete! Resources: 1 imported, 2 added, 0 changed, 2 destroyed.")
            .expect(0, "");
        assert!(
            repo.run_trailers().iter().all(|trailer| trailer.contains(wanted)),
            "{script}: {:?}",
            repo.run_trailers()
        );
        assert_eq!(verdicts(&repo.in_clone(), "plan"), ["confirmed run"]);
    }
}

#[test]
#[ignore = "needs OpenTofu"]
fn work_on_the_state_and_targets_are_recorded() {
    let repo = applied();
    let script =
        "cd stacks/db; tofu state mv terraform_data.main terraform_data.other; tofu state rm terraform_data.other
        TF_CLI_ARGS_plan=-target=terraform_data.replica tofu plan; tofu destroy -auto-approve; git-audit draft";
    let run = sh(&repo, script);
    for part in [
        "state-mv stacks/db exit=0 move:terraform_data.other",
        "state-rm stacks/db exit=0 forget:terraform_data.other",
        "plan stacks/db exit=0 narrowed no-changes",
        "destroy=1 delete:terraform_data.replica",
    ] {
        run.expect(0, part);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs OpenTofu"]
fn an_apply_asks_at_a_terminal() {
    let repo = applied();
    repo.set_input("db", "v2");
    for (answer, end, status, verdict) in
        [("no\r", "Apply cancelled", 1, "consistent"), ("yes\r", "Apply complete", 0, "confirmed run")]
    {
        let mut terminal = super::process::Terminal::open(&repo, "stacks/db", &["run", "--", "tofu", "apply"]);
        assert!(terminal.read_until("Enter a value:").contains("\x1b[1m"));
        terminal.type_in(answer).read_until(end);
        assert_eq!(terminal.child.wait().unwrap().code(), Some(status));
        assert_eq!(
            verdicts(&repo.would_get("[db] Move to v2\n\nApply: 0 added, 1 changed, 0 destroyed"), "plan"),
            [verdict]
        );
    }
}

#[test]
#[ignore = "needs OpenTofu and Terragrunt"]
fn terragrunt_is_recorded_unit_by_unit() {
    let generate = "generate \"tier\" {\n  path = \"tier.tf\"\n  if_exists = \"overwrite\"\n  contents = \"locals { tier = 1 }\"\n}\n";
    let failing = "resource \"terraform_data\" \"bad\" {\n  lifecycle {\n    precondition {\n      condition = path.module == \"\"\n      error_message = \"No.\"\n    }\n  }\n}\n";
    let claim =
        |db, dns| format!("Adopt Terragrunt\n\n- stacks/db: {}- stacks/dns: {}", plan(db, 0, 0), plan(dns, 0, 0));
    for options in ["", "--log-format json", "--log-format key-value"] {
        let repo = Repo::with_stacks();
        repo.write("root.hcl", generate).write("stacks/dns/more.tf", resource("more", "v1"));
        for stack in ["db", "dns"] {
            repo.write(
                &format!("stacks/{stack}/terragrunt.hcl"),
                "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n",
            );
        }
        sh(&repo, &format!("git add -A; terragrunt run --all {options} plan >../all.txt 2>&1")).expect(0, "");
        assert_eq!(raised(&repo.would_get(&claim(3, 2))), ["error plan/saved"; 2], "{options}");
        repo.commit_all(&claim(2, 3)).expect(0, "");
        assert_eq!(verdicts(&repo.in_clone(), "plan"), ["confirmed run"; 2], "{options}");
        repo.commit(claim(2, 3));
        let saved = repo.audit(&["show", "--format", "json", "--plan", "../all.txt"]).json();
        assert_eq!(verdicts(&saved["commits"][0], "plan"), ["confirmed run"; 2], "{options}");

        repo.write("stacks/dns/more.tf", failing).set_input("db", "v2");
        sh(&repo, &format!("terragrunt --working-dir stacks run --all {options} plan >../all.txt 2>&1")).expect(1, "");
        assert_eq!(verdicts(&repo.would_get(&claim(2, 2)), "plan"), ["confirmed run", "contradicted run"], "{options}");
        repo.audit(&["show", "--plan", "../all.txt"]).expect(2, "failed");
    }
}

/// Runs a suite of three tests: with a filter, with one that fails, and whole. `{}` in its source is what 1 is compared with.
#[track_caller]
fn settles(files: &[(&str, &str)], command: &str, filter: &str) {
    let repo = Repo::with_stacks();
    repo.write(".gitignore", "target\n__pycache__\nnode_modules\n");
    for (number, options, wanted) in
        [("1", filter, "consistent"), ("2", "", "contradicted run"), ("1", "", "confirmed run")]
    {
        files.iter().for_each(|(path, text)| _ = repo.write(path, text.replace("{}", number)));
        let run = repo.shell(&format!(
            "git add -A; unset CARGO_TARGET_DIR CARGO_BUILD_BUILD_DIR; git-audit run -- {command} {options}"
        ));
        assert_eq!(
            verdicts(&repo.would_get("Test it\n\nAll 3 tests pass."), "tests"),
            [wanted],
            "{command} {options}: {run:#?}"
        );
    }
    assert_eq!(raised(&repo.would_get("Test it\n\nAll 9 tests pass.")), ["warning tests/pass"]);
    repo.commit_all("Test it\n\nAll 3 tests pass.").expect(0, "");
    assert_eq!(verdicts(&repo.in_clone(), "tests"), ["confirmed run"]);
}

#[test]
#[ignore = "runs Cargo"]
fn cargo_settles_that_the_tests_pass() {
    let manifest = "[package]\nname = \"demo\"\nedition = \"2021\"\n";
    let files = [
        ("Cargo.toml", manifest),
        ("src/lib.rs", "#[test] fn one() { assert_eq!(1, {}) }\n#[test] fn two() { }\n"),
        ("tests/it.rs", "#[test] fn three() { }\n"),
    ];
    settles(&files, "cargo test --offline", "two");
}

#[test]
#[ignore = "needs pytest"]
fn pytest_settles_that_the_tests_pass() {
    settles(
        &[("test_it.py", "def test_one(): assert 1 == {}\ndef test_two(): pass\ndef test_three(): pass\n")],
        "pytest -q",
        "-k two",
    );
}

#[test]
#[ignore = "needs Go"]
fn go_settles_that_the_tests_pass() {
    let source = "package demo\nimport \"testing\"\nfunc TestOne(t *testing.T) { if 1 != {} { t.Fail() } }\n\
        func TestTwo(t *testing.T) { t.Run(\"part\", func(*testing.T) { }) }\nfunc TestThree(t *testing.T) { }\n";
    for format in ["-v", "-json"] {
        settles(
            &[("go.mod", "module demo\n"), ("it_test.go", source)],
            &format!("go test -vet=off {format} ./..."),
            "-run Two",
        );
    }
}

#[test]
#[ignore = "needs Jest and Vitest"]
fn jest_and_vitest_settle_that_the_tests_pass() {
    let source = "test('one', () => expect(1).toBe({}));\ntest('two', () => { });\ntest('three', () => { });\n";
    let files = [("package.json", "{ \"scripts\": { \"test\": \"jest\" } }"), ("it.test.js", source)];
    settles(&files, "npm test --", "-t two");
    settles(&files, "vitest run --globals", "-t two");
}

#[test]
#[ignore = "needs Python and Node.js"]
fn unittest_and_node_settle_that_the_tests_pass() {
    let source = "import unittest\nclass Test(unittest.TestCase):\n  def test_one(self): assert 1 == {}\n  \
        def test_two(self): pass\n  def test_three(self): pass\n";
    settles(&[("test_it.py", source)], "python3 -B -m unittest", "-k two");
    let source = "const { test } = require('node:test');\ntest('one', () => require('node:assert').equal(1, {}));\n\
        test('two', () => { });\ntest('three', () => { });\n";
    settles(&[("it.test.js", source)], "node --test", "--test-name-pattern=two");
}
