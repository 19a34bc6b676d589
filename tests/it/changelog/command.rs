//! Which file the command reads, how it ends, and what it prints.

use super::{NONE, edit, findings, log, release, work};
use crate::support::Repo;

/// A repository whose 1.1.0 has no section.
fn faulty() -> Repo {
    let repo = Repo::new();
    release(&repo, "1.0.0", &["First release"]);
    work(&repo, "Paging");
    repo.git(&["tag", "v1.1.0"]);
    repo
}

#[test]
fn reads_head_unless_a_file_is_named() {
    let repo = faulty();
    edit(&repo, "[Unreleased]", "[1.1.0]");
    edit(&repo, "- First release\n", "- First release\n- Sorting by size\n");
    assert_eq!(findings(&repo, &[]), ["warning missing-section 1.1.0"]);
    repo.audit(&["changelog"]).expect(0, "name the file to audit your edits");
    assert_eq!(findings(&repo, &["CHANGELOG.md"]), ["note late-entry 1.0.0"]);
    assert_eq!(findings(&repo, &["-C", "src", "../CHANGELOG.md"]), ["note late-entry 1.0.0"]);
}

#[test]
fn works_in_a_bare_clone_and_says_when_one_is_shallow() {
    let repo = faulty();
    repo.git(&["clone", "-q", "--bare", ".", "../bare"]);
    assert_eq!(findings(&repo, &["-C", "../bare"]), ["warning missing-section 1.1.0"]);
    assert_eq!(findings(&repo, &["-C", "../bare", "CHANGELOG.md"]), ["warning missing-section 1.1.0"]);
    release(&repo, "1.2.0", &["Sorting"]);
    repo.git(&["clone", "-q", "--no-local", "--depth=1", ".", "../shallow"]);
    assert_eq!(findings(&repo, &["-C", "../shallow"]), NONE);
    repo.audit(&["-C", "../shallow", "changelog"]).expect(2, "git fetch --unshallow");
}

#[test]
fn what_is_not_there_ends_with_the_nearest() {
    let repo = faulty();
    repo.audit(&["changelog", "CHANGELOG.txt"]).expect(2, "the nearest at HEAD: CHANGELOG.md");
    repo.audit(&["changelog", "--release", "1.1.0"]).expect(2, "v1.1.0");
    repo.audit(&["changelog", "src/Paging"]).expect(2, "no heading with a version");
    repo.audit(&["changelog", "src"]).expect(2, "the nearest at HEAD: CHANGELOG.md");
    repo.git(&["mv", "CHANGELOG.md", "CHANGLOG.md"]);
    repo.commit("Slip");
    repo.audit(&["changelog", "-o", "report.txt"]).expect(2, "CHANGLOG.md");
    assert!(!repo.path.join("report.txt").exists());
}

#[test]
fn the_report_takes_the_format_of_its_file_and_never_replaces_the_log() {
    let repo = faulty();
    repo.audit(&["changelog", "-o", "report.json"]).expect(0, "");
    assert_eq!(repo.shell("cat report.json").json()["findings"][0]["version"], "1.1.0");
    let before = log(&repo);
    repo.audit(&["changelog", "-o", "CHANGELOG.md"]).expect(2, "reads that file itself");
    repo.write("../copy.md", &before).audit(&["changelog", "../copy.md", "-o", "../copy.md"]).expect(2, "itself");
    assert_eq!(log(&repo), before);
}

#[test]
fn a_release_of_another_package_is_refused() {
    let repo = Repo::new();
    repo.write("api/CHANGELOG.md", "## 1.0.0\n- Paging\n")
        .write("web/CHANGELOG.md", "## 1.0.0\n- Sorting\n")
        .commit("Begin");
    repo.git(&["tag", "api-v1.0.0"]);
    repo.git(&["tag", "web-v1.0.0"]);
    assert_eq!(findings(&repo, &["api/CHANGELOG.md", "--release", "api-v1.0.0"]), NONE);
    repo.audit(&["changelog", "web/CHANGELOG.md", "--release", "api-v1.0.0"])
        .expect(2, "not among the releases of web/");
}

#[test]
fn the_configuration_sets_severities_and_waives() {
    let repo = faulty();
    repo.audit(&["changelog"]).expect(0, "v1.1.0 is tagged, but has no section");
    repo.audit(&["changelog", "--fail-on", "warning"]).expect(1, "1 warning");
    repo.write(".git-audit.toml", "[rules]\n\"changelog/missing-section\" = \"error\"\n");
    repo.audit(&["changelog"]).expect(1, "error[changelog/missing-section]");
    repo.write(".git-audit.toml", "[rules]\nchangelog = \"off\"\n");
    assert_eq!(findings(&repo, &[]), NONE);
    let head = repo.git(&["rev-parse", "HEAD"]);
    repo.write(".git-audit.toml", format!("[baseline]\ncommit = \"{head}\"\nreason = \"old history\"\n"));
    repo.audit(&["changelog", "--fail-on", "warning"]).expect(0, "waived by baseline: old history");
}

#[test]
fn an_entry_stays_text() {
    let repo = faulty();
    edit(&repo, "- First release\n", "- First release\n- Beep \x1b[31m <script> `@team` closes #7\n").commit("Tidy");
    for format in ["text", "markdown", "json"] {
        assert!(!repo.audit(&["changelog", "--format", format]).expect(0, "Beep").stdout.contains('\x1b'));
    }
    repo.audit(&["changelog", "--format", "markdown"]).expect(0, "`Beep \\u{1b}[31m <script> @\u{2060}team closes #7`");
}
