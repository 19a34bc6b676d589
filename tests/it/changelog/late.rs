//! Entries that are added to a released section, as `check` and `changelog` see them.

use super::{NONE, edit, findings, log, release, work};
use crate::support::{Repo, Run, raised};

const OLD: &str = "- Read settings from the environment\n";
const LATE: &str = "warning changelog/late-entry";

fn released() -> Repo {
    let repo = Repo::new();
    release(&repo, "1.0.0", &["First release"]);
    work(&repo, "Read settings from the environment");
    work(&repo, "Compress old archives (#12)");
    release(&repo, "1.1.0", &["Read settings from the environment"]);
    repo
}

#[test]
fn an_entry_for_later_work_is_reported_until_it_is_moved() {
    let repo = released();
    edit(&repo, OLD, &format!("{OLD}- Retry failed uploads\n"));
    let id = work(&repo, "Retry failed uploads");
    assert_eq!(raised(&repo.check("HEAD")), [LATE]);
    repo.audit(&["check"]).expect(0, "CHANGELOG.md:8 is a new entry");
    release(&repo, "1.2.0", &["Other things"]);
    assert_eq!(raised(&repo.check(&id)), [LATE]);
    assert_eq!(findings(&repo, &[]), ["warning late-entry 1.1.0"]);
    assert_eq!(findings(&repo, &["--release", "v1.1.0"]), ["warning late-entry 1.1.0"]);
    assert_eq!(findings(&repo, &["--release", "v1.2.0"]), NONE);
    repo.audit(&["changelog"]).expect(0, "| Retry failed uploads").expect(0, &id[..8]).expect(0, "first in v1.2.0");
    edit(&repo, "- Retry failed uploads\n", "");
    edit(&repo, "- Other things\n", "- Other things\n- Retry failed uploads\n").commit("Move it");
    assert_eq!(raised(&repo.check("HEAD")), NONE);
    assert_eq!(findings(&repo, &[]), NONE);
}

#[test]
fn a_clean_merge_can_land_an_entry_in_a_release() {
    let repo = released();
    edit(&repo, "[Unreleased]\n", "[Unreleased]\n\n### Added\n\n- Colour\n- Paging\n- Sorting\n").commit("Note work");
    repo.git(&["checkout", "-qb", "topic"]);
    edit(&repo, "- Sorting\n", "- Sorting\n- Retry failed uploads\n");
    let topic = work(&repo, "Retry failed uploads");
    repo.git(&["checkout", "-q", "main"]);
    edit(&repo, "[Unreleased]", "[1.2.0]").commit("Release");
    repo.git(&["tag", "v1.2.0"]);
    for (into, from) in [("topic", "main"), ("main", &*topic)] {
        repo.git(&["checkout", "-q", into]);
        repo.git(&["merge", "-q", "--no-edit", from]);
        assert_eq!(raised(&repo.check("HEAD")), [LATE], "{from} into {into}");
        assert_eq!(findings(&repo, &[]), ["warning late-entry 1.2.0"]);
    }
    assert_eq!(raised(&repo.check(&topic)), NONE);
}

#[test]
fn a_merge_is_not_blamed_for_its_branch() {
    let repo = released();
    repo.git(&["checkout", "-qb", "topic"]);
    edit(&repo, OLD, &format!("{OLD}- Retry failed uploads\n"));
    work(&repo, "Retry failed uploads");
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "--no-edit", "topic"]);
    assert_eq!(raised(&repo.check("HEAD")), NONE);
    assert_eq!(raised(&repo.check("topic")), [LATE]);
    assert_eq!(findings(&repo, &[]), ["warning late-entry 1.1.0"]);
}

#[test]
fn honest_edits_are_left_alone() {
    for new in [
        "- Configuration can now come from variables\n",
        "- Read settings\n- Read from the environment\n",
        "- Read settings from the environment\n  - Names begin with APP_\n",
        "* Read settings\n  from the environment\n",
        "- Read settings from the environment\n\nThis release has a flaw; use the next.\n",
    ] {
        let repo = released();
        edit(&repo, OLD, new).commit("Tidy");
        assert_eq!(raised(&repo.check("HEAD")), NONE, "{new}");
        assert_eq!(findings(&repo, &[]), NONE, "{new}");
    }
}

#[test]
fn a_section_may_grow_before_its_tag_or_be_written_after_it() {
    let repo = released();
    edit(&repo, "[Unreleased]\n", "1.2.0\n\n- Paging\n").commit("Begin the notes");
    edit(&repo, "- Paging\n", "- Paging\n- Sorting\n").commit("Go on");
    repo.git(&["tag", "v1.2.0"]);
    work(&repo, "Colour");
    repo.git(&["tag", "v1.3.0"]);
    edit(&repo, "## 1.2.0", "## 1.3.0\n\n- Output in colour\n\n## 1.2.0").commit("Write the notes");
    let whole = log(&repo);
    edit(&repo, "- Sorting\n", "").commit("Slip");
    repo.write("CHANGELOG.md", whole.replace('\n', "\r\n")).commit("Restore");
    repo.audit(&["check", "--fail-on", "warning"]).expect(0, "no errors or warnings");
    assert_eq!(findings(&repo, &[]), NONE);
}

#[test]
fn the_entries_of_one_commit_are_one_finding() {
    let repo = released();
    edit(&repo, OLD, &format!("{OLD}- Retry failed uploads\n- Log each retry\n"));
    work(&repo, "Retry failed uploads");
    assert_eq!(findings(&repo, &[]), ["warning late-entry 1.1.0"]);
    repo.audit(&["changelog"]).expect(0, "adds 2 entries").expect(0, "Log each retry");
}

#[test]
fn an_entry_beside_unrelated_work_is_a_note() {
    let repo = released();
    edit(&repo, OLD, &format!("{OLD}- Old archives are compressed\n"));
    work(&repo, "Retry failed uploads");
    assert_eq!(findings(&repo, &[]), ["note late-entry 1.1.0"]);
}

#[test]
fn a_backfill_is_a_note() {
    for (entry, message) in
        [("Smaller files (#12)", "Tidy"), ("Old archives are compressed", "Tidy"), ("Faster", "Complete 1.1.0")]
    {
        let repo = released();
        edit(&repo, OLD, &format!("{OLD}- {entry}\n")).commit(message);
        assert_eq!(raised(&repo.check("HEAD")), NONE, "{entry}");
        assert_eq!(findings(&repo, &[]), ["note late-entry 1.1.0"], "{entry}");
    }
}

#[test]
fn an_entry_that_names_its_version_is_a_backfill() {
    let repo = released();
    edit(&repo, OLD, &format!("{OLD}- Bundle engine 1.1.0\n"));
    assert_eq!(raised(&repo.check(&work(&repo, "Bundle engine 1.2.0"))), NONE);
    assert_eq!(findings(&repo, &[]), ["note late-entry 1.1.0"]);
}

#[test]
fn a_merge_may_move_an_entry_between_releases() {
    let repo = released();
    repo.git(&["checkout", "-qb", "topic"]);
    edit(&repo, "## [Unreleased]\n", "## [1.2.0]\n\n- Retry failed uploads\n");
    work(&repo, "Retry failed uploads");
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "--no-commit", "topic"]);
    edit(&repo, "- Retry failed uploads\n", "");
    edit(&repo, OLD, &format!("{OLD}- Retry failed uploads\n")).commit("Merge branch 'topic'");
    assert_eq!(raised(&repo.check("HEAD")), NONE);
}

#[test]
fn the_tag_of_another_package_releases_nothing() {
    let repo = Repo::new();
    repo.write("api/CHANGELOG.md", "## 1.0.0\n- Paging\n")
        .write("web/CHANGELOG.md", "## 1.0.0\n- Paging\n")
        .commit("Start");
    repo.git(&["tag", "web-v1.0.0"]);
    for (package, wanted) in [("api", &[][..]), ("web", &[LATE])] {
        repo.write(&format!("{package}/CHANGELOG.md"), "## 1.0.0\n- Paging\n- Sorting\n");
        repo.write(&format!("{package}/sort.rs"), "fn sort() {}\n").commit("Add sorting");
        assert_eq!(raised(&repo.check("HEAD")), wanted);
    }
}

#[test]
fn the_hook_warns_as_check_does_later() {
    let repo = released();
    repo.audit(&["install"]).expect(0, "");
    edit(&repo, OLD, &format!("{OLD}- Retry failed uploads\n")).write("src/retry", "3").git(&["add", "."]);
    let hooked = Run::of(repo.command("git").args(["commit", "-m", "Retry failed uploads"]), b"");
    let finding = &repo.check("HEAD")["findings"][0];
    assert_eq!(finding["rule"], "changelog/late-entry");
    hooked.expect(0, finding["message"].as_str().unwrap()).expect(0, "CHANGELOG.md:8 is a new entry");
}

#[test]
fn an_empty_section_may_be_filled_but_not_with_later_work() {
    for (message, wanted) in [("Write the notes", &[][..]), ("Retry failed uploads", &[LATE])] {
        let repo = released();
        release(&repo, "1.2.0", &[]);
        edit(&repo, "## [1.1.0]", "- Retry failed uploads\n\n## [1.1.0]");
        work(&repo, message);
        assert_eq!(raised(&repo.check("HEAD")), wanted);
    }
}

#[test]
fn a_late_entry_is_found_among_many_packages_as_among_few() {
    let repo = Repo::new();
    let log = "# Changelog\n\n## 1.0.0\n\n- First release\n";
    (0..20).for_each(|n| _ = repo.write(&format!("packages/p{n}/CHANGELOG.md"), log));
    repo.commit("Begin");
    (0..20).for_each(|n| _ = repo.git(&["tag", &format!("p{n}@1.0.0")]));
    repo.write("packages/p7/CHANGELOG.md", format!("{log}- Sign in with a passkey\n"));
    repo.write("packages/p7/login.rs", "fn passkey() {}\n").commit("Sign in with a passkey");
    assert_eq!(findings(&repo, &["--all"]), ["warning late-entry 1.0.0"]);
    assert_eq!(findings(&repo, &["packages/p7/CHANGELOG.md"]), findings(&repo, &["--all"]));
    (8..20).for_each(|n| _ = repo.git(&["tag", "-d", &format!("p{n}@1.0.0")]));
    repo.audit(&["changelog", "--all", "--format", "markdown"]).expect(0, "**unchecked** 2 more items");
}
