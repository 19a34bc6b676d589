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
fn citations_outside_the_release() {
    let outside = ["warning outside-release 1.1.0"];
    assert_eq!(audit(|old| format!("Old archives are compressed ({old})")), outside);
    for entry in ["Compress archives (#1)", "Compress old archives, closes #11", "Settings from the environment (#3)"] {
        assert_eq!(audit(|_| entry.replace("Settings from the environment", "Something else")), outside, "{entry}");
    }
}

#[test]
fn background_and_foreign_citations() {
    assert_eq!(audit(|old| format!("Settings come from variables, so no tool can wipe your data ({old})")), NONE);
    for entry in [
        "Settings (#2)",
        "Settings (#12)",
        "Compress old archives faster (#1) (#2)",
        "Compressing old archives was broken since #1",
        "Retry failed uploads (other/lib#3) ([#2](https://example.com/o/r/pull/2))",
        "Uploads fail; to be mended later in #3",
        "Colour #3a3a3a, unknown #99 and abcdef1",
    ] {
        assert_eq!(audit(|_| entry.to_owned()), NONE, "{entry}");
    }
}

#[test]
fn a_release_reaches_back_to_the_previous_section() {
    let repo = Repo::new();
    release(&repo, "1.0.0", &["First release"]);
    work(&repo, "Compress old archives (#1)");
    repo.git(&["tag", "v1.1.0"]);
    release(&repo, "1.1.1", &["Compress old archives (#1)"]);
    assert_eq!(findings(&repo, &[]), ["warning missing-section 1.1.0"]);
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
    let reverted = ["warning reverted-entry 1.1.0"];
    assert_eq!(audit(1, &|id| format!("Sturdier transfers ({id})")), reverted);
    assert_eq!(audit(1, &|_| "Sturdier transfers (#4)".into()), reverted);
    assert_eq!(audit(1, &|_| "Retry failed uploads".into()), reverted);
    assert_eq!(
        audit(1, &|_| "Retry failed uploads\n- Revert \"retry failed uploads\"".into()),
        ["note reverted-entry 1.1.0"]
    );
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
    assert_eq!(findings(&repo, &[]), ["warning reverted-entry 1.1.0"]);
}

#[test]
fn a_missing_entry_needs_a_habit() {
    let audit = |listed: usize| {
        let repo = Repo::new();
        release(&repo, "1.0.0", &["First release"]);
        let names = ["paging", "sorting", "colour", "themes", "plugins", "search"];
        let entries = names.map(|name| format!("{name} ({})", &work(&repo, &format!("feat: {name}"))[..7]));
        work(&repo, "chore: tidy");
        work(&repo, "fix(ci): cache less");
        work(&repo, "feat: telemetry");
        repo.git(&["revert", "--no-edit", "HEAD"]);
        release(&repo, "1.1.0", &entries.iter().take(listed).map(String::as_str).collect::<Vec<_>>());
        (findings(&repo, &[]), repo.audit(&["changelog"]).stdout)
    };
    assert_eq!(audit(6).0, NONE);
    let (found, text) = audit(5);
    assert_eq!(found, ["warning missing-entry 1.1.0"]);
    assert!(text.contains("feat: search"), "{text}");
    assert_eq!(audit(3).0, NONE);
}

#[test]
fn a_misplaced_section_is_one_finding() {
    let repo = Repo::new();
    let topics = ["paging", "sorting", "search", "export", "import", "login", "themes"];
    let entries: Vec<String> =
        topics.iter().zip(1..).map(|(topic, number)| format!("Add {topic} (#{number})")).collect();
    entries.iter().for_each(|entry| _ = work(&repo, entry));
    release(&repo, "1.0.0", &["First release"]);
    work(&repo, "Mend the cart (#20)");
    release(&repo, "1.1.0", &Vec::from_iter(entries.iter().map(String::as_str).chain(["Mend the cart (#20)"])));
    assert_eq!(findings(&repo, &[]), ["warning outside-release 1.1.0"]);
    repo.audit(&["changelog"]).expect(0, "7 entries of 1.1.0").expect(0, "7 changes: first in v1.0.0");
}

#[test]
fn the_entry_of_a_pull_request_stands_for_its_commits_on_every_forge() {
    for (merge, cited) in [
        ("Merge pull request #9 from owner/topic\n\nFind things", "#9"),
        ("Merge pull request 'Find things' (#9) from topic into main", "#9"),
        ("Merge branch 'topic' into 'main'\n\nSee merge request owner/name!9", "!9"),
        ("Merged in topic (pull request #9)", "#9"),
    ] {
        let repo = Repo::new();
        release(&repo, "1.0.0", &["First release"]);
        let names = ["paging", "sorting", "colour", "themes", "plugins"];
        let entries = names.map(|name| format!("{name} ({})", &work(&repo, &format!("feat: {name}"))[..7]));
        repo.git(&["checkout", "-qb", "topic"]);
        work(&repo, "feat: search");
        repo.git(&["checkout", "-q", "main"]);
        repo.git(&["merge", "-q", "--no-ff", "-m", merge, "topic"]);
        let entry = format!("Find things ({cited})");
        release(&repo, "1.1.0", &Vec::from_iter(entries.iter().chain([&entry]).map(String::as_str)));
        assert_eq!(findings(&repo, &[]), NONE, "{merge}");
    }
}

#[test]
fn one_of_many_logs_gets_the_findings_that_it_gets_alone() {
    let repo = Repo::new();
    (0..20).for_each(|n| _ = repo.write(&format!("part{n}/CHANGELOG.md"), "## 0.1.0\n\n- First release\n"));
    let mut log = "## 1.0.0\n\n- First release\n".to_owned();
    repo.write("api/CHANGELOG.md", &log).commit("Start");
    repo.git(&["tag", "api-v1.0.0"]);
    let feature =
        |folder: &str, name: &str| repo.write(&format!("{folder}/{name}.py"), name).commit(format!("feat: {name}"));
    // One release is tagged on the main line, and one on a branch that is merged later.
    for (version, branch) in [("1.1.0", "main"), ("1.2.0", "next")] {
        repo.git(&["checkout", "-qB", branch]);
        let entry = |n| format!("- Option {n} ({})\n", feature("api", &format!("{branch}{n}")));
        log = format!("## {version}\n\n{}\n{log}", (0..20).map(entry).collect::<String>());
        feature("part0", &format!("elsewhere_{branch}"));
        feature("api", &format!("unlisted_{branch}"));
        repo.write("api/CHANGELOG.md", &log).commit("Release");
        repo.git(&["tag", &format!("api-v{version}")]);
    }
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "--no-edit", "next"]);
    let expected = ["warning missing-entry 1.2.0", "warning missing-entry 1.1.0"];
    assert_eq!(findings(&repo, &["api/CHANGELOG.md"]), expected);
    assert_eq!(findings(&repo, &["--all"]), expected);
    repo.audit(&["changelog", "--all", "--format", "markdown"]).expect(0, "**unchecked** 10 more items");
}
