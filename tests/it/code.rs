//! Claims about code beside the work tree and earlier commits. `tests/cases` has those that one diff settles.

use crate::support::{Repo, raised};

const TESTS: &str = "def test_opens(): pass\ndef test_closes(): pass\n";
const STEP: &str =
    "- Add a pause between the tries in src/retry.py\n- Document the pause for those who run the service\n";

fn started() -> Repo {
    let repo = Repo::new();
    repo.write("src/retry.py", "PAUSE = 0\n").write("src/app.py", "print(1)\n").commit("Begin");
    repo
}

fn check_message(repo: &Repo, text: &str, more: &[&str]) -> String {
    repo.write(".git/MESSAGE", text);
    repo.audit(&[&["check", "--message", ".git/MESSAGE"], more].concat()).stdout
}

#[test]
fn work_that_is_not_staged_is_named() {
    let repo = started();
    repo.write("src/app.py", "print(2)\n").git(&["add", "."]);
    repo.write("src/retry.py", "PAUSE = 0\ndef wait_a_bit(): pass\n").write("tests/test_door.py", TESTS);
    let said = check_message(&repo, "Add `wait_a_bit()`\n\nAdded 2 tests.\n", &[]);
    assert!(said.contains("`wait_a_bit` is added in src/retry.py, which is not staged"), "{said}");
    assert!(said.contains("2 more in tests/test_door.py, which is not staged"), "{said}");
    repo.git(&["add", "."]);
    assert!(!check_message(&repo, "Add `wait_a_bit()`\n\nAdded 2 tests.\n", &[]).contains("warning["));
}

#[test]
fn a_number_of_tests_is_corrected_unless_code_is_left_out_or_it_has_parts() {
    let repo = started();
    repo.write("tests/test_door.py", TESTS).git(&["add", "."]);
    let fixed = |body: &str| {
        check_message(&repo, &format!("Cover the door\n\n{body}\n"), &["--fix"]);
        repo.shell("tail -n 1 .git/MESSAGE").stdout.trim_end().to_owned()
    };
    repo.write("notes.md", "Later.\n");
    assert_eq!(fixed("Added 12 e2e tests."), "Added 2 e2e tests.");
    assert_eq!(fixed("Added 12 tests (7 unit, 5 slow)."), "Added 12 tests (7 unit, 5 slow).");
    repo.write("src/door.py", "OPEN = True\n");
    assert_eq!(fixed("Added 12 tests."), "Added 12 tests.");
}

#[test]
fn a_body_that_is_used_again_for_another_diff() {
    let repo = started();
    let first = repo.write("src/retry.py", "PAUSE = 1\n").commit(format!("Pause\n\n{STEP}"));
    repo.write("src/app.py", "print(2)\n").commit(format!("Pause\n\n{STEP}"));
    assert!(raised(&repo.check("HEAD")).contains(&"warning files/repeated".to_owned()));
    assert!(repo.audit(&["show"]).stdout.contains(&format!("repeats that of {}", &first[..8])));
}

#[test]
fn a_change_that_is_applied_again_keeps_its_message() {
    let repo = started();
    repo.write("src/retry.py", "PAUSE = 1\n").commit(format!("Pause\n\n{STEP}"));
    repo.git(&["revert", "--no-edit", "HEAD"]);
    repo.write("src/retry.py", "PAUSE = 1\n").commit(format!("Pause\n\n{STEP}"));
    assert!(!raised(&repo.check("HEAD")).contains(&"warning files/repeated".to_owned()));
}

#[test]
fn the_text_of_a_routine_is_no_copy() {
    let repo = started();
    let routine = "Refresh\n\n- Update the list of mirrors from the index\n- Update the date of the last refresh\n";
    for day in 1..=4 {
        repo.write("mirrors.txt", format!("day {day}\n")).commit(routine);
    }
    assert_eq!(raised(&repo.check("HEAD")), [""; 0]);
}
