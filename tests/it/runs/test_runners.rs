//! What a run of the tests proves.

use super::verdicts;
use crate::support::{Repo, raised};

const CLAIM: &str = "Print two\n\nAll tests pass.";
const ONE: &str = "def test_one(): pass\n";
const CARGO: &str = "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n";
const GO: &str = "package a\nfunc TestIt(t *testing.T) {\n}\n";

/// These files are committed, and a change to the settings is staged.
fn project(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::with_stacks();
    files.iter().for_each(|(path, text)| _ = repo.write(path, text));
    repo.write("limits.cfg", "most = 1\n").commit("Add the tests");
    repo.write("limits.cfg", "most = 2\n");
    repo
}

#[track_caller]
fn outcome(repo: &Repo, message: &str) -> String {
    let record = repo.would_get(message);
    verdicts(&record, "tests").into_iter().chain(raised(&record)).collect::<Vec<_>>().join(", ")
}

/// Runs `script`, in which `program` is a stand-in that runs `body`.
fn with_stand_in(repo: &Repo, program: &str, body: &str, script: &str) -> crate::support::Run {
    repo.write(&format!("../bin/{program}"), format!("#!/bin/sh\n{body}\n"));
    repo.shell(&format!("chmod +x ../bin/*; PATH=$PWD/../bin:$PATH; {script}"))
}

#[test]
fn a_run_of_no_test_is_not_recorded() {
    let repo = project(&[]);
    for (line, body) in [
        ("pytest --collectonly", "echo 1 test collected in 0.1s"),
        ("pytest", "echo 2 skipped in 0.1s"),
        ("pytest --mistyped", "exit 4"),
        ("go test -count=0 ./...", r"printf 'ok  \ta\t0.1s [no tests to run]\n'"),
        ("go test -cover ./...", r"printf '\ta\t\tcoverage: 0.0%% of statements\n'"),
        ("npm test --if-present", "true"),
        ("npm test", "echo '# pass 0'"),
        ("gradle test", "echo '> Task :test UP-TO-DATE'"),
    ] {
        let run = with_stand_in(&repo, line.split(' ').next().unwrap(), body, &format!("git-audit run -- {line}"));
        assert!(run.stderr.contains("this run is not recorded"), "{line}: {run:#?}");
        assert_eq!(outcome(&repo, CLAIM), "unverifiable", "{line}");
    }
    repo.shell("git-audit run --as tests -- ../bin/gradle test").expect(0, "");
    assert_eq!(outcome(&repo, CLAIM), "confirmed run");
}

#[test]
fn a_run_is_whole_only_if_it_reaches_the_tests_of_its_folder() {
    let root = "[package]\nname = \"a\"\n[workspace]\nmembers = [\"b\"]\n";
    let table: [(&[_], _, _, _); 17] = [
        (&[("tests/test_a.py", ONE)], "pytest tests/", "1 passed in 1s\n", true),
        (
            &[("tests/test_a.py", ONE), ("examples/test_b.py", ONE), ("b.test.js", "it('b', f);")],
            "pytest",
            "1 passed in 1s\n",
            true,
        ),
        (&[("tests/test_a.py", ONE), ("src/test_b.py", ONE)], "pytest", "1 passed, 1 skipped in 1s\n", true),
        (&[("tests/test_a.py", ONE), ("src/test_b.py", ONE)], "pytest", "1 passed in 1s\n", false),
        (&[("tests/test_a.py", ONE), ("src/test_b.py", ONE)], "pytest tests", "9 passed in 1s\n", false),
        (&[("pytest.ini", "[pytest]\naddopts =\n  -q\n  -m 'not slow'\n")], "pytest -n 1", "9 passed in 1s\n", false),
        (
            &[("src/test_b.py", ONE), ("pyproject.toml", "[tool.pytest.ini_options]\ntestpaths = ['t']\n")],
            "pytest",
            "9 passed in 1s\n",
            false,
        ),
        (&[(".rspec", "# Set-up\n--require spec_helper\n")], "rspec", "1 example, 0 failures\n", true),
        (&[(".rspec", "--color\n--dry-run\n")], "rspec", "1 example, 0 failures\n", false),
        (&[(".mocharc.json", r#"{"dry-run": true}"#)], "mocha", "  1 passing (1ms)\n", false),
        (&[("Cargo.toml", root)], "cargo test --workspace", CARGO, true),
        (&[("Cargo.toml", root)], "cargo test", CARGO, false),
        (&[("a_test.go", GO), ("tools/go.mod", "module b\n")], "go test ./...", "ok  \ta\t0.1s\n", true),
        (&[("b/b_test.go", GO), ("b/go.mod", "module b\n")], "go test ./...", "ok  \ta\t0.1s\n", false),
        (
            &[("a_test.go", GO), ("b/b_test.go", GO)],
            "go test ./...",
            "ok  \ta\t0.1s\nok  \tb\t0.1s [no tests to run]\n",
            false,
        ),
        (&[("a.test.js", "it.only('a', f);\nit('b', f);\n")], "jest", "Tests: 1 skipped, 1 passed\n", false),
        (
            &[("package.json", r#"{"scripts": {"test": "tsc && vitest -t a"}}"#)],
            "npm t",
            " Tests  1 passed | 1 skipped\n",
            false,
        ),
    ];
    for (files, line, output, is_whole) in table {
        let repo = project(files);
        let wanted = if is_whole { "confirmed run" } else { "consistent" };
        assert_eq!(outcome(repo.pretend(".", line, output, 0), CLAIM), wanted, "{line} on {files:?}");
    }
}

#[test]
fn options_from_the_environment_count_as_arguments() {
    let repo = project(&[]);
    with_stand_in(&repo, "pytest", "echo 1 passed in 1s", "PYTEST_ADDOPTS='-q --ignore=b' git-audit run -- pytest");
    assert_eq!(outcome(&repo, CLAIM), "consistent");
}

#[test]
fn a_change_is_not_proven_by_the_runner_of_another_language() {
    let repo = project(&[("web/cart.test.js", "it('a', f);\n"), ("web/cart.js", "1;\n")]);
    repo.write("web/cart.js", "2;\n").pretend(".", "pytest", "3 passed in 1s\n", 0);
    assert_eq!(outcome(&repo, CLAIM), "consistent");
    repo.pretend("web", "jest", "Tests: 1 passed\n", 0).pretend(".", "pytest -v", "3 passed in 1s\n", 0);
    assert_eq!(outcome(&repo, "Print two\n\nAll 4 tests pass."), "confirmed run");
}

#[test]
fn a_commit_that_skips_a_test_is_not_confirmed_and_its_draft_says_so() {
    let repo = project(&[("test_a.py", &format!("{ONE}def test_two(): pass\n"))]);
    repo.write("test_a.py", format!("{ONE}@pytest.mark.skip\ndef test_two(): pass\n"));
    repo.pretend(".", "pytest", "1 passed, 1 skipped in 1s\n", 0);
    assert_eq!(outcome(&repo, CLAIM), "consistent, warning undisclosed/skipped-test");
    repo.audit(&["draft"]).expect(0, "Tests: 1 passed, 1 skipped.");
    repo.commit_all("Skip the second test").expect(0, "");
    repo.write("limits.cfg", "most = 3\n").pretend(".", "pytest", "1 passed, 1 skipped in 1s\n", 0);
    repo.commit_all(CLAIM).expect(0, "");
    repo.audit(&["show"]).expect(0, "1 test passed, 1 skipped");
    assert_eq!(verdicts(&repo.in_clone(), "tests"), ["confirmed run"]);
}

#[test]
fn a_skip_without_a_known_marker_is_not_confirmed_either() {
    for (path, text) in [
        ("conftest.py", "def pytest_collection_modifyitems(items):\n    items[0].add_marker('skip')\n"),
        ("test_a.py", "def test_one(): pytest.importorskip('absent')\n"),
    ] {
        let repo = project(&[("test_a.py", ONE), ("conftest.py", "")]);
        repo.write(path, text).pretend(".", "pytest", "1 passed, 1 skipped in 1s\n", 0);
        assert_eq!(outcome(&repo, CLAIM), "consistent", "{text}");
        assert_eq!(outcome(repo.pretend(".", "pytest", "2 passed in 1s\n", 0), CLAIM), "confirmed run");
    }
}

#[test]
fn a_failure_stands_until_the_same_command_passes() {
    let repo = project(&[]);
    repo.pretend(".", "pytest -k a", "1 failed in 1s\n", 1).pretend(".", "pytest -k b", "1 passed in 1s\n", 0);
    assert_eq!(outcome(&repo, CLAIM), "contradicted run, error tests/pass");
    assert_eq!(outcome(&repo, "Fix the failing tests"), "contradicted run, warning tests/pass");
    for honest in [
        "Fix the login tests",
        "Fix the tests of the cart",
        "Fix tests\n\nOne test still fails.",
        "Fix the test runner",
    ] {
        assert_eq!(outcome(&repo, honest), "", "{honest}");
    }
    repo.pretend(".", "pytest", "2 passed in 1s\n", 0);
    assert_eq!(outcome(&repo, CLAIM), "contradicted run, warning tests/pass");
    repo.pretend(".", "pytest -k a", "1 passed in 1s\n", 0);
    assert_eq!(outcome(&repo, CLAIM), "confirmed run");
}

#[test]
fn a_failure_that_stands_does_not_meet_a_requirement_and_an_interrupt_is_none() {
    let repo = project(&[(".git-audit.toml", "[runs]\nrequire-tests = [\".\"]\n")]);
    repo.pretend(".", "pytest -v", "!!!!! KeyboardInterrupt !!!!!\n1 passed in 1s\n", 2);
    assert_eq!(outcome(repo.pretend(".", "pytest", "2 passed in 1s\n", 0), CLAIM), "confirmed run");
    assert_eq!(outcome(repo.pretend(".", "jest", "Tests: 1 failed\n", 1), "Print two"), "error runs/required");
}

#[test]
fn a_number_may_count_subtests_and_never_stops_a_commit() {
    let repo = project(&[]);
    let output = "=== RUN   TestIt\n--- PASS: TestIt (0s)\n    --- PASS: TestIt/a (0s)\n    --- PASS: TestIt/b (0s)\nok  \ta\t1s\n";
    repo.pretend(".", "go test -v ./...", output, 0);
    let outcomes = [1, 2, 3, 4].map(|number| outcome(&repo, &format!("Print two\n\nAll {number} tests pass.")));
    assert_eq!(outcomes, ["confirmed run", "consistent", "confirmed run", "contradicted run, warning tests/pass"]);
}

#[test]
fn maven_and_gradle_are_read_from_the_reports_that_the_run_wrote() {
    for (program, folder) in [("mvn", "cart/target/surefire-reports"), ("gradlew", "cart/build/test-results/test")] {
        let repo = project(&[
            ("cart/src/test/java/com/example/ATest.java", "class ATest {\n  @Test\n  void a() {}\n}\n"),
            (".gitignore", "*.xml\n"),
        ]);
        repo.write(&format!("{folder}/TEST-Old.xml"), r#"<testsuite tests="5" failures="5">"#);
        for (failures, wanted) in [(1, "contradicted run, error tests/pass"), (0, "confirmed run")] {
            let tag = format!(
                r#"<testsuite name="tests 9" time="0.1" tests="3" errors="0" skipped="1" failures="{failures}">"#
            );
            let body = format!("echo '<?xml version=\"1.0\"?>\n{tag}' >{folder}/TEST-A{failures}.xml");
            with_stand_in(&repo, program, &body, &format!("git-audit run -- {program} test")).expect(0, "");
            assert_eq!(outcome(&repo, "Print two\n\nAll 2 tests pass."), wanted, "{program}");
        }
    }
}

#[test]
fn an_unknown_command_is_explained_once() {
    let repo = project(&[]);
    let hints =
        ["true", "true", "echo"].map(|program| repo.audit(&["run", "--", program]).stderr.contains("--as tests"));
    assert_eq!(hints, [true, false, true]);
}

#[test]
fn a_run_is_bound_to_the_files_as_git_would_store_them() {
    let repo = project(&[("src/win.py", "a = 1\r\n")]);
    repo.write(".gitattributes", "* text=auto\n").git(&["add", ".gitattributes"]);
    repo.write("src/win.py", "a = 2\r\n").audit(&["run", "--as", "tests", "--", "true"]);
    assert_eq!(outcome(&repo, CLAIM), "confirmed run");
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let repo = project(&[]);
        repo.git(&["update-index", flag, "src/app.py"]);
        repo.audit(&["run", "--as", "tests", "--", "true"]);
        assert_eq!(outcome(&repo, CLAIM), "confirmed run");
        let repo = project(&[]);
        repo.git(&["update-index", flag, "src/app.py"]);
        repo.write("src/app.py", "print(2)\n").audit(&["run", "--as", "tests", "--", "true"]);
        assert_eq!(outcome(&repo, CLAIM), "unverifiable, warning runs/stale");
    }
}
