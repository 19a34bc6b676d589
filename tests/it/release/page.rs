//! The HTML page in headless Chromium. The scenarios are in `tests/browser/page.py`.

use std::process::Command;

use super::formats::{long_history, unruly};
use super::{Estate, estate};
use crate::support::{Repo, Run};

fn browse(repo: &Repo, target: &str, scenario: &str, args: &[&str]) {
    let page = repo.scratch.path().join("report.html");
    repo.audit(&["release", target, "--fail-on=never", "-o", page.to_str().unwrap()]).expect(0, "");
    let mut python = Command::new(std::env::var_os("BROWSER_TEST_PYTHON").unwrap_or("python3".into()));
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/page.py")).arg(scenario).arg(page).args(args);
    Run::of(&mut python, b"").expect(0, "");
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn a_reader_goes_from_the_verdict_to_the_evidence() {
    let Estate { repo, accident, mend, untrue } = estate();
    repo.git(&["remote", "add", "origin", "git@example.com:o/r.git"]);
    browse(&repo, "v2.0.0", "reading", &[&accident, &mend, &untrue]);
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn it_suits_a_phone_the_dark_paper_and_no_script() {
    browse(&estate().repo, "v2.0.0", "media", &[]);
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn text_from_commits_stays_text() {
    browse(&unruly(), "HEAD", "unruly", &[]);
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn five_thousand_commits_are_all_found_but_few_are_laid_out() {
    browse(&long_history(5000), "HEAD", "long", &[]);
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn an_empty_release_is_a_page_too() {
    browse(&estate().repo, "HEAD", "empty", &[]);
}
