//! A rule that stops early says so, and what it did not read neither confirms nor accuses.

use super::{AUTHOR, assert_refused, commit, file, import, last, repeated, verdicts};
use crate::support::{Repo, raised};

/// A repository whose last commit, with this message, edits `count` source files.
fn editing(count: usize, content: impl Fn(usize) -> String, message: &str) -> Repo {
    let repo = Repo::new();
    let files = |content: &dyn Fn(usize) -> String| -> Vec<u8> {
        (0..count).flat_map(|n| file(format!("src/f{n:04}.py"), content(n))).collect()
    };
    let first = commit(AUTHOR, b"Begin", &[files(&|_| String::new()), file("src/old.py", "")].concat());
    import(&repo, &[first, commit(AUTHOR, message.as_bytes(), &files(&content))].concat());
    repo
}

#[test]
fn claims_past_a_cap_are_named() {
    for (count, line, what) in [
        (101, "Bump x from 1.0.0 to 1.2.0.\n", "values"),
        (201, " 1 file changed\n", "counts"),
        (11, "Docs only.\n", "promises"),
        (21, "Removes the generated files.\n", "statements about generated files"),
        (101, "Plan: 1 to add, 0 to destroy\nApply: 1 added, 0 destroyed\n", "plans and applies"),
        (1001, "Does not touch src/old.py.\n", "paths to look up"),
        (1001, "abc1234N\n", "cited commits"),
    ] {
        let body = |count| repeated(count, |n| line.replace('N', &n.to_string()));
        let with = |count| editing(1, |_| "# 1.2.0\n".to_owned(), &format!("Tidy\n\n{}", body(count)));
        assert_refused(&with(count), &format!("{what}: there are more than the limit"));
        assert!(last(&with(count - 1))["unchecked"].is_null(), "{what}");
    }
}

#[test]
fn a_long_true_list_is_checked_in_full() {
    let list = repeated(1500, |n| format!("- src/f{n:04}.py\n"));
    let record = last(&editing(1500, |n| n.to_string(), &format!("Tidy\n\nFiles changed:\n{list}- src/old.py\n")));
    assert_eq!(verdicts(&record).iter().filter(|verdict| **verdict == "confirmed").count(), 1500);
    assert_eq!(raised(&record), ["warning files/listed"]);
}

#[test]
fn a_promise_is_not_confirmed_by_the_first_files_alone() {
    let content = |n| if n < 250 { "# A remark\n" } else { "x = run(1)\n" }.to_owned();
    let record = assert_refused(&editing(251, content, "Tidy\n\nDocs only."), "source files compared with a promise");
    assert_eq!(verdicts(&record), ["unverifiable"]);
}

#[test]
fn a_name_that_a_late_file_may_mention_is_not_contradicted() {
    let content = |n| if n < 550 { "x = 1\n" } else { "skip = 'old.py'\n" }.to_owned();
    let record = assert_refused(&editing(551, content, "Tidy\n\nUpdate src/old.py."), "changed files searched");
    assert_eq!(verdicts(&record), ["unverifiable"]);
}

#[test]
fn an_exception_late_in_a_long_list_counts() {
    let list = repeated(300, |n| format!("- src/f{:04}.py\n", 299 - n));
    let repo =
        editing(300, |n| n.to_string(), &format!("Tidy\n\nFiles changed:\n{list}\nFiles not touched:\n- src/\n"));
    assert_eq!(raised(&last(&repo)), [""; 0]);
}
