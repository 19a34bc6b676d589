//! The hook changes nothing in a message but its own trailers.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::support::{Repo, Run};

/// A change is staged, and a run of the tests waits for its commit.
fn tested() -> Repo {
    let repo = Repo::hooked(&[]);
    repo.write("b.tf", "# 2\n").git(&["add", "."]);
    repo.audit(&["run", "--as", "tests", "--", "true"]).expect(0, "");
    repo
}

const LINES: [&str; 20] = [
    "",
    "",
    "",
    "Some words.",
    "More words: and a colon",
    "Co-authored-by: Ann <ann@example.com>",
    "Signed-off-by: Bob <bob@example.com>",
    "(cherry picked from commit 1234567)",
    "Refs:#12",
    "Bug #43",
    "Notes:",
    "Acked-by : Cy",
    "Change-Id: I0123",
    "  folded",
    "\tb.tf",
    "Conflicts:",
    "# comment",
    "---",
    "Audit-Run: trailer, which the hook adds; do not",
    "# ------------------------ >8 ------------------------",
];

#[test]
fn trailers_go_where_git_puts_them() {
    let repo = tested();
    let settings = vec!["a.b=c", "trailer.separators=:#", "trailer.id.key=Change-Id"];
    let cases = (
        prop::sample::select(vec!["Explain b", "docs: explain b", "#7 Explain b"]),
        prop::collection::vec(prop::sample::select(LINES.to_vec()), 0..8),
        prop::sample::select(settings),
    );
    let config =
        ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let result = TestRunner::new(config).run(&cases, |(subject, body, setting)| {
        let git = |args: &[&str], input: &str| {
            Run::of(repo.command("git").args(["-c", setting]).args(args), input.as_bytes()).expect(0, "").stdout.clone()
        };
        let typed = git(&["stripspace"], &format!("{subject}\n\n{}\n", body.join("\n")));
        git(&["commit", "-qF", "-"], &typed);
        let stored = git(&["log", "-1", "--pretty=format:%B"], "");
        git(&["reset", "--soft", "HEAD~"], "");
        let ours = stored.lines().find(|line| line.starts_with("Audit-Run: v2 ")).expect(&stored);
        let placed = git(&["interpret-trailers", "--no-divider", "--trailer", ours], &typed);
        // git respells the other trailers, so only the gap above ours and the text below it are compared.
        let (above, below) = placed.split_once(&format!("{ours}\n")).expect(&placed);
        let gap = if above.ends_with("\n\n") { "\n" } else { "" };
        prop_assert_eq!(&stored, &format!("{}{gap}{ours}\n{below}", typed.strip_suffix(below).expect(&placed)));
        Ok(())
    });
    result.unwrap();
}

#[test]
fn an_amend_replaces_its_own_trailer_and_nothing_else() {
    let repo = tested();
    let typed =
        "Explain b\n\nIt needs an\nAudit-Run: trailer.\n\nChange-Id: I0123\n(cherry picked from commit 1234567)";
    repo.git(&["commit", "-m", typed]);
    repo.write("b.tf", "# 3\n").git(&["commit", "-a", "--amend", "--no-edit"]);
    assert_eq!(repo.git(&["log", "-1", "--format=%B"]), typed);
    repo.audit(&["run", "--as", "tests", "--", "true"]).expect(0, "");
    repo.git(&["commit", "--amend", "--no-edit"]);
    assert_eq!(repo.git(&["log", "-1", "--format=%(trailers:keyonly)"]).split_whitespace().next(), Some("Change-Id"));
    assert_eq!(repo.git(&["log", "-1", "--format=%B"]).matches("Audit-Run:").count(), 2);
}

#[test]
fn a_commit_that_git_would_abort_stays_aborted() {
    let repo = tested();
    repo.write("../template", "Subject here\n\n# Say why.\nWhy:\n");
    for args in [
        "commit",
        "commit -s",
        "commit -sm ''",
        "commit -t ../template",
        "-C lib commit -st ../../template",
        "-c commit.template=../template commit -v",
    ] {
        repo.shell(&format!("GIT_EDITOR=true git {args}")).expect(1, "Aborting commit");
    }
    repo.shell("GIT_EDITOR='sed -i.old 2,9d' git commit --fixup=amend:HEAD").expect(1, "Aborting commit");
    repo.edit(&["commit", "-t", "../template"], "Explain b\n").expect(0, "");
    assert!(repo.git(&["log", "-1", "--format=%(trailers)"]).contains("Audit-Run: v2 "));
    repo.shell("GIT_EDITOR='sed -i.old /^Audit-Run/!d' git commit --amend").expect(1, "Aborting commit");
}

#[test]
fn a_trailer_needs_no_space_after_its_colon() {
    let repo = Repo::stocked(&[]);
    repo.write("../message", "Explain b\n\nhttps://example.com/a\n\nReviewed-by:Ann\n");
    let facts = repo.audit(&["facts", "--message", "../message"]).json();
    let trailers: Vec<_> = facts["trailers"].as_array().unwrap().iter().map(|it| (&it["key"], &it["value"])).collect();
    assert_eq!(trailers, [(&"Reviewed-by".into(), &"Ann".into())]);
}
