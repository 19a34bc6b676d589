//! Headings against tags.

use super::{NONE, edit, findings, release, work};
use crate::support::{Repo, Run};

fn released(versions: &[&str]) -> Repo {
    let repo = Repo::new();
    versions.iter().for_each(|version| release(&repo, version, &["Something"]));
    repo
}

#[test]
fn only_reachable_releases_need_a_section() {
    let repo = released(&["1.0.0", "1.1.0"]);
    work(&repo, "Mend it");
    for tag in ["v1.1.1", "v1.2.0-rc.1", "v1", "nightly", "docs-v3.0.0"] {
        repo.git(&["tag", "-a", "-m", tag, tag]);
    }
    repo.git(&["checkout", "-qb", "old", "v1.0.0"]);
    work(&repo, "Mend it here too");
    repo.git(&["tag", "v1.0.1"]);
    repo.git(&["checkout", "-q", "main"]);
    assert_eq!(findings(&repo, &[]), ["warning missing-section 1.1.1"]);
    edit(&repo, "[1.1.0]", "1.1.0 and 1.1.1").commit("Name both");
    assert_eq!(findings(&repo, &[]), NONE);
}

#[test]
fn releases_before_the_log_began_are_one_note() {
    let repo = Repo::new();
    for minor in 1..=4 {
        work(&repo, &format!("Step {minor}"));
        repo.git(&["tag", &format!("v0.{minor}.0")]);
    }
    release(&repo, "1.0.0", &["Stable"]);
    assert_eq!(findings(&repo, &[]), ["note missing-section 0.4.0"]);
    let json = repo.audit(&["changelog", "--format", "json"]).json();
    assert_eq!(json["findings"][0]["versions"], serde_json::json!(["0.1.0", "0.2.0", "0.3.0", "0.4.0"]));
}

/// The findings on the releases 1.1.0, 1.2.0 and so on, one for each letter: `s` has only a section, `t` only a tag,
/// and `-` both.
fn laid_out(releases: &str) -> Vec<String> {
    let repo = Repo::new();
    let with = |letter| (1..).zip(releases.chars()).filter(move |&(_, it)| it == letter || it == '-').map(|it| it.0);
    let sections: String = with('s').map(|minor| format!("## 1.{minor}.0\n- Something\n")).collect();
    repo.write("CHANGELOG.md", sections).commit("Start");
    with('t').for_each(|minor| _ = repo.git(&["tag", &format!("v1.{minor}.0")]));
    findings(&repo, &[])
}

#[test]
fn one_cause_is_one_finding_and_only_a_slip_is_a_warning() {
    for (releases, severity, minor) in [
        ("--xx--", "warning", 4),
        ("-x-----x-----x-----x---", "warning", 20),
        ("--xxxx-", "note", 6),
        ("-x-x-x-", "note", 6),
        ("--xxxxxx", "note", 8),
        ("xx---", "note", 2),
    ] {
        for (letter, rule) in [("t", "missing"), ("s", "untagged")] {
            let wanted = format!("{severity} {rule}-section 1.{minor}.0");
            assert_eq!(laid_out(&releases.replace('x', letter)), [wanted], "{releases}");
        }
    }
    assert_eq!(laid_out("---tt"), ["warning missing-section 1.5.0"]);
}

#[test]
fn a_version_that_the_log_mentions_is_a_note() {
    let repo = released(&["1.0.0", "1.1.0"]);
    repo.git(&["tag", "v1.1.1"]);
    release(&repo, "1.2.0", &["Repeats 1.1.1, whose upload failed"]);
    assert_eq!(findings(&repo, &[]), ["note missing-section 1.1.1"]);
}

#[test]
fn a_heading_that_only_speaks_of_a_version_needs_no_tag() {
    let repo = released(&["1.0.0", "1.2.0", "4.0.0"]);
    edit(&repo, "## [1.0.0]", "## Python 3.12 support\n## Upgrading to 1.2.0\n## [1.0.0]").commit("Advise");
    assert_eq!(findings(&repo, &[]), NONE);
}

#[test]
fn the_only_log_is_found_in_any_folder_and_needs_no_markup() {
    let repo = Repo::new();
    repo.write("kiln/NEWS.adoc", "What's new in version 1.3\n\n* b\n\nWhat's new in version 1.1\n\n* a\n")
        .commit("Start");
    ["1.1", "1.2", "1.3"].into_iter().for_each(|tag| _ = repo.git(&["tag", tag]));
    repo.audit(&["changelog"]).expect(0, "kiln/NEWS.adoc: 2 sections against 3 tags");
}

#[test]
fn a_section_needs_a_tag_unless_it_is_yet_to_come() {
    let repo = released(&["1.0.0", "1.1.0", "1.2.0"]);
    repo.git(&["tag", "-d", "v1.1.0"]);
    edit(&repo, "## [Unreleased]", "## 3.0.0 - TBD\n## 2.0.0 - 2026-02-02").commit("Prepare");
    assert_eq!(findings(&repo, &[]), ["note untagged-section 2.0.0", "warning untagged-section 1.1.0"]);
}

#[test]
fn a_clone_without_tags_accuses_nothing() {
    let repo = released(&["1.0.0", "1.1.0"]);
    repo.git(&["tag", "-d", "v1.0.0", "v1.1.0"]);
    assert_eq!(findings(&repo, &[]), NONE);
    repo.audit(&["changelog"]).expect(0, "git fetch --tags");
}

#[test]
fn dates_and_duplicates() {
    let repo = released(&["1.0.0", "1.1.0", "1.2.0", "1.3.0"]);
    let headings =
        ["1.3.0 - 2026-02-03", "1.1.0 - 2025-02-02", "1.2.0 - 2026-02-30", "1.0.0 - 2026-01-18", "1.0.0 - 2026-01-10"];
    repo.write("CHANGELOG.md", headings.map(|heading| format!("## {heading}\n- Something\n")).concat())
        .commit("Retype");
    let wanted = [
        "warning wrong-date 1.1.0",
        "warning wrong-date 1.2.0",
        "note wrong-date 1.0.0",
        "warning duplicate-section 1.0.0",
    ];
    assert_eq!(findings(&repo, &[]), wanted);
}

#[test]
fn a_log_may_run_by_date_or_oldest_first() {
    let repo = released(&["1.0.0", "2.0.0", "1.0.1"]);
    assert_eq!(findings(&repo, &[]), NONE);
    repo.write("CHANGELOG.md", "## 1.0.0\n## 1.0.1\n## 2.0.0\n").commit("Turn it round");
    assert_eq!(findings(&repo, &[]), NONE);
}

#[test]
fn each_package_is_compared_with_its_own_tags() {
    let repo = Repo::new();
    for (package, text) in
        [("api", "## 1.1.0\n## 1.0.0\n"), ("web", "## 1.0.0\n"), ("cli", "## 0.2.0\n"), ("new", "## 1.0.0\n")]
    {
        repo.write(&format!("packages/{package}/CHANGELOG.md"), text);
    }
    repo.commit("Start");
    for tag in ["api-v1.0.0", "api-v1.2.0", "web-v1.0.0", "web-v1.1.0", "cli/0.2.0"] {
        repo.git(&["tag", tag]);
    }
    let api = ["warning missing-section 1.2.0", "warning untagged-section 1.1.0"];
    assert_eq!(findings(&repo, &["packages/api/CHANGELOG.md"]), api);
    assert_eq!(findings(&repo, &["packages/web/CHANGELOG.md"]), ["warning missing-section 1.1.0"]);
    assert_eq!(findings(&repo, &["packages/cli/CHANGELOG.md"]), NONE);
    assert_eq!(findings(&repo, &["packages/new/CHANGELOG.md"]), NONE);
    assert_eq!(findings(&repo, &["--all"]).len(), 3);
    assert_eq!(findings(&repo, &["--release", "web-v1.1.0"]), ["warning missing-section 1.1.0"]);
    repo.audit(&["changelog"]).expect(2, "packages/api/CHANGELOG.md");
}

#[test]
fn headings_may_name_the_packages() {
    let repo = Repo::new();
    repo.write("CHANGELOG.md", "## web 1.0.0\n## api v2.0.0\n## api v1.0.0\n").commit("Start");
    for tag in ["api-v1.0.0", "api-v2.0.0", "web-v1.0.0", "web-v2.0.0"] {
        repo.git(&["tag", tag]);
    }
    assert_eq!(findings(&repo, &[]), ["warning missing-section 2.0.0"]);
}

#[test]
fn a_change_of_prefix_is_followed() {
    let repo = released(&["1.0.0", "1.1.0", "2.0.0"]);
    repo.git(&["tag", "tool-v2.0.0", "v2.0.0"]);
    repo.git(&["tag", "-d", "v2.0.0"]);
    assert_eq!(findings(&repo, &[]), NONE);
    repo.audit(&["changelog"]).expect(0, "3 sections against 3 tags");
}

#[test]
fn a_log_with_no_release_yet_lacks_every_tag() {
    let repo = Repo::new();
    repo.write("CHANGELOG.md", "## Unreleased\n- Paging\n").commit("Start");
    repo.git(&["tag", "v1.0.0"]);
    assert_eq!(findings(&repo, &[]), ["warning missing-section 1.0.0"]);
}

#[test]
fn a_template_that_nobody_keeps_is_one_note() {
    let repo = Repo::new();
    let template = "# History\n\n## 0.1.0\n\n* First release.\n";
    repo.write("CHANGELOG.mkd", template);
    for minor in 1..=5 {
        repo.commit(format!("Go on, step {minor}"));
        repo.git(&["tag", &format!("v0.{minor}.0")]);
    }
    assert_eq!(findings(&repo, &[]), ["note missing-section 0.5.0"]);
}

#[test]
fn a_fault_within_an_old_section_is_a_note() {
    let repo = released(&["1.0.0"]);
    edit(&repo, "2026-02-02", "2026-02-30").commit("Retype");
    assert_eq!(findings(&repo, &[]), ["warning wrong-date 1.0.0"]);
    let mut amend = repo.command("git");
    amend.env("GIT_COMMITTER_DATE", "2029-02-02T12:00:00Z").args(["commit", "--amend", "--no-edit"]);
    Run::of(&mut amend, b"").expect(0, "");
    assert_eq!(findings(&repo, &[]), ["note wrong-date 1.0.0"]);
    assert_eq!(findings(&repo, &["--release", "v1.0.0"]), ["warning wrong-date 1.0.0"]);
}
