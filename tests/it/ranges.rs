//! Which commits are audited, and what happens when they cannot be.

use crate::support::{Repo, raised};

/// main: one, two, merge of (side), four.
fn branching(init: &[&str]) -> Repo {
    let repo = Repo::init(init);
    repo.write("a.txt", "1").commit("one");
    repo.git(&["tag", "-am", "first", "v1"]);
    repo.git(&["switch", "-qc", "side"]);
    repo.write("lib/b.txt", "1").commit("side");
    repo.git(&["switch", "-q", "main"]);
    repo.write("a.txt", "2").commit("two");
    repo.git(&["merge", "-q", "--no-edit", "side"]);
    repo.write("lib/b.txt", "2").commit("four");
    repo.git(&["branch", "-qu", "side"]);
    repo
}

fn audited(repo: &Repo, args: &[&str]) -> String {
    let report = repo.audit(&[&["check", "--format", "json"], args].concat()).json();
    let ids: Vec<&str> = report["commits"].as_array().unwrap().iter().map(|c| c["id"].as_str().unwrap()).collect();
    ids.join("\n")
}

#[test]
fn selects_what_git_log_selects() {
    let selections = [
        "HEAD",
        "v1..",
        "side..main",
        "side...main~2",
        "main ^side",
        "HEAD^!",
        "HEAD~1^@",
        "@{u}..",
        "v1",
        "-n 2",
        "-3",
        "--first-parent",
        "--first-parent v1..",
        "--no-merges",
        "--all",
        "--no-walk v1 side HEAD",
        "-- lib",
        "v1.. -- *.txt",
        "--since=1770000500",
        "--until=1770000500",
        ":/two",
    ];
    for init in [&[][..], &["--object-format=sha256"], &["--ref-format=reftable"]] {
        let repo = branching(init);
        for selection in selections {
            let args: Vec<&str> = selection.split(' ').collect();
            let expected = repo.git(&[&["log", "--format=%H"], &args[..]].concat());
            assert_eq!(audited(&repo, &args), expected, "{init:?} {selection}");
        }
    }
}

#[test]
fn works_in_a_subfolder_a_bare_clone_and_a_packed_repository() {
    let repo = branching(&[]);
    let expected = repo.audit(&["--format", "json"]).stdout;
    repo.git(&["clone", "-q", "--bare", "--no-local", ".", "../bare"]);
    for folder in ["lib", "../bare"] {
        assert_eq!(repo.audit(&["-C", folder, "--format", "json"]).stdout, expected);
    }
    assert!(raised(&repo.check("HEAD")).is_empty());
}

#[test]
fn a_bad_range_or_no_repository_ends_with_2_and_the_cause() {
    let repo = Repo::new();
    repo.audit(&[]).expect(2, "no commits yet");
    repo.commit("one");
    repo.audit(&["nope..HEAD"]).expect(2, "unknown revision 'nope'");
    repo.audit(&["HEAD..HEAD^2"]).expect(2, "unknown revision 'HEAD^2'");
    repo.audit(&[&format!("{}..HEAD", "ab".repeat(20))]).expect(2, "abababab");
    repo.audit(&["chekc"]).expect(2, "did you mean `git-audit check`");
    repo.audit(&["--since", "some day"]).expect(2, "is no date");
    repo.audit(&["-C", ".."]).expect(2, "not a git repository");
    repo.audit(&["-C", "nowhere"]).expect(2, "cannot enter nowhere");
    repo.audit(&["HEAD..HEAD"]).expect(0, "the range is empty");
    repo.audit(&["..HEAD", "--fail-on-empty"]).expect(2, "the range is empty");
}

#[test]
fn a_hint_is_about_the_word_that_is_no_revision() {
    let repo = Repo::new();
    repo.write("src/a.txt", "a\n").commit("Start");
    repo.git(&["branch", "logs"]);
    repo.git(&["branch", "-m", "trunk"]);
    assert_eq!(repo.audit(&["logs", "nope"]).stderr, "error: unknown revision 'nope'\n");
    assert_eq!(repo.audit(&["main"]).stderr, "error: unknown revision 'main'\n");
    repo.audit(&["trunk", "src"]).expect(2, "to select by path, write `-- src`");
}

#[test]
fn a_note_on_the_range_is_printed_once_however_often_it_is_walked() {
    let repo = Repo::new();
    repo.write("../plan.txt", "No changes.\n").commit("Start");
    let run = repo.audit(&["--plan", "../plan.txt", &format!("{}..HEAD", "0".repeat(40))]);
    assert_eq!(run.stderr.matches("no earlier tip").count(), 1, "{run:#?}");
}

#[test]
fn a_day_may_be_written_with_slashes_or_full_stops() {
    let repo = Repo::new();
    repo.commit("Start");
    for mark in ["-", "/", "."] {
        let count = |option: &str, day: &str| repo.audit(&[option, &day.replace('-', mark)]).stdout;
        for (option, day, commits) in
            [("--since", "2026-02-02", '1'), ("--since", "2026-02-03", '0'), ("--until", "2026-02-02", '1')]
        {
            assert!(count(option, day).starts_with(commits), "{option} {day} with {mark}");
        }
    }
}
