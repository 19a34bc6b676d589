//! Entries against the commits of their release.

use super::{NONE, findings, release, work};
use crate::support::Repo;

/// Three releases, of which the middle one has the entries that `entries` makes from an earlier commit's id.
fn audit(entries: impl Fn(&str) -> String) -> Vec<String> {
    let repo = Repo::new();
    let old = work(&repo, "Compress old archives (#1)\n\nCloses #11");
    release(&repo, "1.0.0", &["First release"]);
    work(&repo, "Read settings from the environment (#2)\n\nFixes #12");
    release(&repo, "1.1.0", &[&entries(&old[..7])]);
    work(&repo, "Retry failed uploads (#3)");
    release(&repo, "1.2.0", &["Retry failed uploads (#3)"]);
    findings(&repo, &[])
}

#[test]
fn only_a_citation_of_later_work_is_outside_the_release() {
    assert_eq!(audit(|_| "Failed uploads are retried (#3)".into()), ["warning outside-release 1.1.0"]);
    assert_eq!(audit(|old| format!("Old archives are compressed ({old})")), NONE);
    assert_eq!(audit(|_| "A number from another tracker (#3)".into()), NONE);
}

#[test]
fn background_and_foreign_citations() {
    for entry in [
        "Settings (#2)",
        "Settings (#12)",
        "Retry failed uploads (#3) (#2)",
        "Retry failed uploads (other/lib#3) ([#2](https://example.com/o/r/pull/2))",
        "Uploads fail; to be fixed later in #3",
        "Colour #3a3a3a, unknown #99 and abcdef1",
    ] {
        assert_eq!(audit(|_| entry.to_owned()), NONE, "{entry}");
    }
}

#[test]
fn ancestry_decides_and_backports_count() {
    let repo = Repo::new();
    release(&repo, "1.0.0", &["First release"]);
    repo.git(&["checkout", "-qb", "topic"]);
    let (early, picked) = (work(&repo, "Retry failed uploads"), work(&repo, "Close leaked sockets"));
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["cherry-pick", &picked]);
    release(&repo, "1.1.0", &[&format!("Retry uploads ({early})"), &format!("No more leaks ({picked})")]);
    repo.git(&["merge", "-q", "--no-edit", "topic"]);
    assert_eq!(findings(&repo, &[]), ["warning outside-release 1.1.0"]);
    repo.audit(&["changelog"]).expect(0, "| Retry uploads").expect(0, "not yet released");
}

#[test]
fn a_change_that_the_release_takes_back() {
    let audit = |reverts: usize, entry: &dyn Fn(&str) -> String| {
        let repo = Repo::new();
        release(&repo, "1.0.0", &["First release"]);
        let id = work(&repo, "feat: retry failed uploads (#4)");
        (0..reverts).for_each(|_| drop(repo.git(&["revert", "--no-edit", "HEAD"])));
        release(&repo, "1.1.0", &[&entry(&id[..7])]);
        findings(&repo, &[])
    };
    let reverted = ["note reverted-entry 1.1.0"];
    assert_eq!(audit(1, &|id| format!("Sturdier transfers ({id})")), reverted);
    assert_eq!(audit(1, &|_| "Sturdier transfers (#4)".into()), reverted);
    assert_eq!(audit(1, &|_| "Retry failed uploads (#4)\n- Revert the retries".into()), NONE);
    assert_eq!(audit(2, &|_| "Retry failed uploads (#4)".into()), NONE);
    assert_eq!(audit(1, &|_| "Something else".into()), NONE);
}

#[test]
fn a_squashed_revert_takes_a_change_back() {
    let repo = Repo::new();
    release(&repo, "1.0.0", &["First release"]);
    work(&repo, "Add a dark mode (#4)");
    repo.remove("src").commit("Revert \"Add a dark mode\" (#5)\n\nReverts acme/shop#4");
    release(&repo, "1.1.0", &["Add a dark mode (#4)"]);
    assert_eq!(findings(&repo, &[]), ["note reverted-entry 1.1.0"]);
}

#[test]
fn a_misplaced_section_is_one_finding() {
    let repo = Repo::new();
    let entries = ["Sort by size (#1)", "Search by name (#2)", "Export to CSV (#3)"];
    release(&repo, "1.0.0", &entries);
    entries.iter().for_each(|entry| _ = work(&repo, entry));
    release(&repo, "1.1.0", &["Small things"]);
    assert_eq!(findings(&repo, &[]), ["warning outside-release 1.0.0"]);
    repo.audit(&["changelog"]).expect(0, "3 entries of 1.0.0").expect(0, "first in v1.1.0");
}

#[test]
fn a_pull_request_is_known_on_every_forge() {
    for (merge, cited) in [
        ("Merge pull request #9 from owner/topic\n\nFind things", "#9"),
        ("Merge pull request 'Find things' (#9) from topic into main", "#9"),
        ("Merge branch 'find-things' into 'main'\n\nSee merge request owner/name!9", "!9"),
        ("Merged in find-things (pull request #9)", "#9"),
    ] {
        let repo = Repo::new();
        release(&repo, "1.0.0", &[&format!("Find things ({cited})")]);
        repo.git(&["checkout", "-qb", "topic"]);
        work(&repo, "Search");
        repo.git(&["checkout", "-q", "main"]);
        repo.git(&["merge", "-q", "--no-ff", "-m", merge, "topic"]);
        assert_eq!(findings(&repo, &[]), ["warning outside-release 1.0.0"], "{merge}");
    }
}
