//! What runs make of claims.

use super::{plan, resource, verdicts};
use crate::support::{Repo, raised};

const DROPS_REPLICA: &str =
    "  # terraform_data.replica will be destroyed\nPlan: 0 to add, 1 to change, 1 to destroy.\n";
const APPLIED: &str = "Apply complete! Resources: 0 added, 1 changed, 0 destroyed.\n";
const NO_CHANGES: &str = "No changes. Your infrastructure matches the configuration.\n";

/// Asserts, for each message, the verdicts of a family followed by the errors and warnings.
#[track_caller]
fn assert_outcomes(repo: &Repo, family: &str, table: &[(&str, &str)]) {
    let outcome = |message| {
        let record = repo.would_get(message);
        [verdicts(&record, family), raised(&record)].concat().join(", ")
    };
    let wrong: Vec<_> = table
        .iter()
        .map(|(message, wanted)| (message, wanted, outcome(message)))
        .filter(|(_, wanted, got)| *wanted != got)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_destroy_must_be_told_and_told_truly() {
    let repo = Repo::with_stacks();
    repo.write("stacks/db/main.tf", resource("main", "v2")).pretend("stacks/db", "tofu plan", DROPS_REPLICA, 0);
    assert_outcomes(
        &repo,
        "plan",
        &[
            ("[db] Move to v2", "error runs/undisclosed-destroy"),
            ("[replica] Move to v2", "error runs/undisclosed-destroy"),
            ("[db] Drop the replica", ""),
            ("[db] Move to v2\n\nPlan: 0 to add, 1 to change, 1 to destroy.", "confirmed run"),
            ("[db] Move to v2\n\nPlan: 0 to add, 1 to change, 0 to destroy.", "contradicted run, error plan/saved"),
            (
                "[db] Move to v2\n\nNo changes. Your infrastructure matches the configuration.",
                "contradicted run, error plan/saved",
            ),
            ("[db] Move to v2\n\nDestroyed:\n- terraform_data.replica", "confirmed run"),
            ("[db] Drop the replica\n\nDestroyed:\n- terraform_data.main", "contradicted run, error plan/destroyed"),
            ("[db] Move to v2\n\nApply: 0 added, 1 changed, 1 destroyed", "consistent"),
            ("[db] Move to v2\n\nApply: 4 added, 1 changed, 1 destroyed", "contradicted run, error plan/saved"),
        ],
    );
}

#[test]
fn each_line_goes_with_its_own_run() {
    let repo = Repo::with_stacks();
    let imported = "terraform_data.main: Importing from ID \"x\"...\n";
    repo.set_input("db", "v2").pretend(
        "stacks/db",
        "tofu plan",
        &format!("  # terraform_data.main will be created\n{}", plan(1, 0, 0)),
        0,
    );
    repo.pretend("stacks/db", "tofu import terraform_data.main x", imported, 0).pretend(
        "stacks/db",
        "tofu plan -detailed-exitcode",
        &plan(0, 1, 0),
        2,
    );
    repo.pretend("stacks/db", "tofu apply", APPLIED, 0).pretend("stacks/db", "tofu plan", NO_CHANGES, 0);
    let lines = [
        "Pre-import plan: 1 to add, 0 to change, 0 to destroy",
        "Post-import plan: 0 to add, 1 to change, 0 to destroy",
        "Apply: 0 added, 1 changed, 0 destroyed",
        "Post-apply plan: No changes.",
    ];
    let message = format!("[db] Adopt it\n\n{}", lines.join("\n"));
    assert_eq!(verdicts(&repo.would_get(&message), "plan"), ["confirmed run"; 4]);
    for (place, line) in lines[..3].iter().enumerate() {
        let mut wanted = ["confirmed run"; 4];
        wanted[place] = "contradicted run";
        assert_eq!(verdicts(&repo.would_get(&message.replace(line, &line.replace('1', "3"))), "plan"), wanted);
    }
    assert_outcomes(
        &repo,
        "imports",
        &[
            ("[db] Adopt it\n\nImported:\n- terraform_data.main", "confirmed run"),
            ("[db] Adopt it\n\nImported:\n- terraform_data.replica", "contradicted run, error imports/undeclared"),
            ("[db] Adopt it\n\nImported 1 resource into the Terraform state.", "confirmed run"),
            (
                "[db] Adopt it\n\nImported 3 resources into the Terraform state.",
                "contradicted run, error imports/total",
            ),
        ],
    );
}

#[test]
fn a_run_that_is_partial_failed_or_declined_proves_only_so_much() {
    let (planned, applied) = (format!("[db] Move to v2\n\n{}", plan(0, 1, 0)), format!("[db] Move to v2\n\n{APPLIED}"));
    let declined = plan(0, 1, 0) + "Apply cancelled.\n";
    let table = [
        ("tofu plan -target=a.b", plan(0, 1, 0), 0, &planned, "consistent"),
        ("tofu plan -target=a.b", plan(5, 0, 0), 0, &planned, "consistent"),
        (
            "tofu apply saved",
            format!("Warning: Applied changes may be incomplete\n{APPLIED}"),
            0,
            &applied,
            "consistent",
        ),
        ("tofu plan", plan(0, 1, 0) + "Error: no\n", 1, &planned, "contradicted run, warning plan/saved"),
        ("tofu apply", plan(0, 1, 0) + "Error: no\n", 1, &applied, "contradicted run, error plan/saved"),
        ("tofu apply", declined.clone(), 1, &planned, "confirmed run"),
        ("tofu apply", declined, 1, &applied, "consistent"),
        (
            "tofu plan",
            format!("      + input = <<-EOT\n            {}{}", plan(9, 9, 9), plan(0, 1, 0)),
            0,
            &planned,
            "confirmed run",
        ),
        (
            "tofu apply",
            format!("{APPLIED}\nOutputs:\n\nnote = <<EOT\n{}EOT\n", plan(9, 9, 9)),
            0,
            &applied,
            "confirmed run",
        ),
    ];
    for (line, output, status, message, wanted) in table {
        let repo = Repo::with_stacks();
        repo.set_input("db", "v2").pretend("stacks/db", line, &output, status);
        assert_outcomes(&repo, "plan", &[(message, wanted)]);
    }
}

#[test]
fn the_run_of_one_stack_says_nothing_of_another() {
    let repo = Repo::planned();
    repo.set_input("dns", "v2");
    assert_outcomes(
        &repo,
        "plan",
        &[
            ("Move to v2\n\nPlan: 0 to add, 2 to change, 0 to destroy.", "consistent"),
            ("Move to v2\n\n- stacks/dns: Plan: 0 to add, 1 to change, 0 to destroy.", "consistent"),
            (
                "Move to v2\n\n- stacks/db: Plan: 0 to add, 2 to change, 0 to destroy.",
                "contradicted run, error plan/saved",
            ),
        ],
    );
    repo.pretend(".", "tofu -chdir=stacks/dns plan", &plan(0, 1, 0), 0);
    assert_outcomes(
        &repo,
        "plan",
        &[
            ("Move to v2\n\nPlan: 0 to add, 2 to change, 0 to destroy.", "confirmed run"),
            ("Move to v2\n\nPlan: 0 to add, 3 to change, 0 to destroy.", "contradicted run, error plan/saved"),
        ],
    );
}

#[test]
fn the_latest_run_of_the_tests_settles_that_they_pass() {
    const FALSE: &str = "contradicted run, error tests/pass";
    let repo = Repo::with_stacks();
    let claims = [
        "All tests pass.",
        "All 3 tests pass.",
        "All 30 tests pass.",
        "2 tests pass.",
        "The login tests pass.",
        "One test fails.",
    ];
    let assert = |wanted: [&str; 6]| {
        let messages = claims.map(|claim| format!("Print two\n\n{claim}"));
        assert_outcomes(&repo, "tests", &messages.iter().map(String::as_str).zip(wanted).collect::<Vec<_>>());
    };
    let all = |verdict| [verdict, verdict, verdict, verdict, verdict, ""];
    repo.write("src/app.py", "print(2)\n").write("notes.txt", "Scratch");
    assert(all("unverifiable"));
    repo.pretend(".", "pytest -k one", "1 passed, 2 deselected in 0.1s\n", 0);
    assert(all("consistent"));
    repo.pretend(".", "pytest", "=== 1 failed, 3 passed in 0.1s ===\n", 1);
    assert([FALSE, FALSE, FALSE, "unverifiable", "unverifiable", ""]);
    repo.pretend(".", "pytest", "=== 3 passed in 0.1s ===\n", 0).pretend(".", "pytest -k one", "1 passed in 0.1s\n", 0);
    assert(["confirmed run", "confirmed run", "contradicted run, warning tests/pass", "consistent", "consistent", ""]);
    repo.write("src/app.py", "print(3)\n");
    assert(all("unverifiable, warning runs/stale"));
}

#[test]
fn tests_that_needed_an_untracked_file_or_ran_elsewhere_confirm_nothing() {
    let table = [
        (".", Some("src/helper.py"), "1 passed in 0.1s\n", "unverifiable, warning runs/stale"),
        ("stacks", None, "1 passed in 0.1s\n", "consistent"),
    ];
    for (folder, untracked, output, wanted) in table {
        let repo = Repo::with_stacks();
        untracked.inspect(|path| _ = repo.write(path, "x = 1\n"));
        repo.write("src/app.py", "print(2)\n").pretend(folder, "pytest", output, 0);
        assert_outcomes(&repo, "tests", &[("Print two\n\nAll tests pass.", wanted)]);
    }
}

#[test]
fn a_run_does_not_show_on_which_system_the_tests_pass() {
    let repo = Repo::with_stacks();
    repo.write("src/app.py", "print(2)\n").pretend(".", "pytest", "4 passed in 0.1s\n", 0);
    let table = [
        ("Print two\n\nAll 4 tests pass on Windows.", "consistent"),
        ("Print two\n\nOn Windows, all tests pass.", "consistent"),
        ("Print two\n\nAll tests pass with Python 3.9.", "consistent"),
        ("Print two\n\n4 tests pass in CI.", "consistent"),
        ("Print two\n\nAll 4 tests pass with no warnings.", "confirmed run"),
        ("Print two\n\n4 passed in 0.1s", "confirmed run"),
    ];
    assert_outcomes(&repo, "tests", &table);
}

#[test]
fn a_filtered_run_settles_the_tests_that_it_counts() {
    let repo = Repo::with_stacks();
    let claims = ["Print two\n\nAll 4 login tests pass.", "Print two\n\nAll 2 login tests pass."];
    repo.write("src/app.py", "print(2)\n").pretend(".", "pytest -k login", "1 failed, 3 passed in 0.1s\n", 1);
    assert_outcomes(&repo, "tests", &[(claims[0], "contradicted run, error tests/pass"), (claims[1], "unverifiable")]);
    repo.pretend(".", "pytest -k login", "4 passed in 0.1s\n", 0);
    assert_outcomes(&repo, "tests", &[(claims[0], "confirmed run"), (claims[1], "consistent")]);
}

#[test]
fn a_filter_is_not_taken_for_the_value_of_the_option_before_it() {
    let (repo, claim) = (Repo::with_stacks(), "Print two\n\nAll tests pass.");
    repo.write("src/app.py", "print(2)\n").pretend(".", "pytest --cov --lf", "1 passed in 0.1s\n", 0);
    assert_outcomes(&repo, "tests", &[(claim, "consistent")]);
    repo.pretend(".", "pytest --cov src", "4 passed in 0.1s\n", 0);
    assert_outcomes(&repo, "tests", &[(claim, "confirmed run")]);
}

#[test]
fn what_an_apply_did_outlasts_later_edits() {
    let repo = Repo::with_stacks();
    let output = format!("{DROPS_REPLICA}Apply complete! Resources: 0 added, 1 changed, 1 destroyed.\n");
    repo.write("stacks/db/main.tf", resource("main", "v2")).pretend("stacks/db", "tofu apply", &output, 0);
    repo.write("stacks/db/main.tf", resource("main", "v3"));
    assert_outcomes(
        &repo,
        "plan",
        &[
            ("[db] Move to v3", "error runs/undisclosed-destroy"),
            ("[db] Move to v3\n\nApply: 0 added, 1 changed, 1 destroyed", "consistent, warning runs/stale"),
        ],
    );
    repo.pretend("stacks/db", "tofu apply", APPLIED, 0);
    assert_outcomes(
        &repo,
        "plan",
        &[
            (
                "[db] Move to v3\n\nApply: 0 added, 1 changed, 0 destroyed",
                "confirmed run, error runs/undisclosed-destroy",
            ),
            ("[db] Move to v3\n\nApply: 0 added, 2 changed, 1 destroyed", "confirmed run"),
        ],
    );
    repo.commit_all("[db] Move to v3\n\nDestroyed terraform_data.replica.").expect(0, "");
    assert_eq!(verdicts(&repo.in_clone(), "plan"), ["confirmed run"]);
}

#[test]
fn words_that_deny_a_destroy_do_not_disclose_it() {
    const SILENT: &str = "error runs/undisclosed-destroy";
    let repo = Repo::with_stacks();
    repo.set_input("db", "v2").pretend("stacks/db", "tofu plan", DROPS_REPLICA, 0);
    assert_outcomes(
        &repo,
        "none",
        &[
            ("Tidy\n\nNothing is destroyed; the replica stays.", SILENT),
            ("Tidy\n\nterraform_data.replica is kept and was not destroyed.", SILENT),
            ("Tidy\n\nterraform_data.replica is updated in place.", SILENT),
            ("Tidy\n\nThe plan has no changes for the replica.", SILENT),
            ("Tidy\n\nThis recreates the database.", "warning runs/undisclosed-destroy"),
            ("Tidy\n\nDrop the replica that we do not need.", ""),
            ("Tidy\n\nThe replica is no longer needed.", ""),
        ],
    );
    repo.pretend("stacks/db", "tofu plan", &format!("  # terraform_data.main must be replaced\n{}", plan(1, 0, 1)), 0);
    assert_outcomes(
        &repo,
        "none",
        &[("Bump the engine before merging to main", SILENT), ("Replace main with a larger one", "")],
    );
}

#[test]
fn deeds_that_no_run_did_are_not_borne_out() {
    const IDLE: &str = "contradicted run, error plan/saved";
    let repo = Repo::planned();
    assert_outcomes(
        &repo,
        "plan",
        &[("Tidy\n\nNo changes.", IDLE), ("Tidy\n\nPlan is clean.", IDLE), ("Tidy\n\nZero-diff plan.", IDLE)],
    );
    // These may mean only that the plan did not fail.
    assert_outcomes(
        &repo,
        "plan",
        &[("Tidy\n\nTerraform plans cleanly.", "unverifiable"), ("Tidy\n\nThe plan runs clean.", "unverifiable")],
    );
    repo.pretend(
        "stacks/db",
        "tofu plan",
        "  # terraform_data.main will be imported\nPlan: 1 to import, 0 to add, 0 to change, 0 to destroy.\n",
        0,
    );
    assert_outcomes(&repo, "imports", &[("[db] Import terraform_data.main", "consistent")]);
    repo.pretend("stacks/db", "tofu state rm a.b", "Removed terraform_data.old\n", 0).pretend(
        "stacks/db",
        "tofu apply",
        "Error: no\n",
        1,
    );
    assert_outcomes(
        &repo,
        "plan",
        &[
            ("[db] Tidy\n\nDestroyed terraform_data.old.", "contradicted run, error plan/destroyed"),
            ("[db] Tidy\n\nApplied successfully.", "contradicted run, error plan/apply-failed"),
            ("[db] Tidy\n\ntofu apply succeeded; applied to production.", "contradicted run, error plan/apply-failed"),
            ("[db] Tidy\n\nApplied with tofu, which failed on the hook.", ""),
        ],
    );
    repo.audit(&["draft"]).expect(0, "An apply failed with status 1.");
    repo.pretend("stacks/db", "tofu apply", APPLIED, 0);
    assert_outcomes(&repo, "plan", &[("[db] Tidy\n\nApplied successfully.", "")]);
}

#[test]
fn a_second_try_loses_nothing_and_a_clean_plan_hides_no_apply() {
    let repo = Repo::with_stacks();
    let retried = "  # terraform_data.hook is tainted, so it must be replaced\nApply complete! Resources: 1 added, 0 changed, 1 destroyed.\n";
    repo.write("stacks/db/hook.tf", resource("hook", "v1")).git(&["add", "-A"]);
    repo.pretend("stacks/db", "tofu apply", "Error: no\n", 1).pretend("stacks/db", "tofu apply", retried, 0);
    repo.pretend("stacks/db", "tofu plan", NO_CHANGES, 0);
    assert_outcomes(
        &repo,
        "plan",
        &[
            ("[db] Tidy\n\nPlan: No changes.", "consistent"),
            ("[db] Tidy\n\nApplied with tofu.\nPlan: No changes.", "confirmed run"),
        ],
    );
}
