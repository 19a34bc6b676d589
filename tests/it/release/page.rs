//! The HTML page in headless Chromium. The scenarios are in `tests/browser/page.py`.

use std::process::Command;

use super::formats::{long_history, unruly};
use super::{Estate, GENERATED, estate};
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
    let Estate { repo, accident, fix, untrue } = estate();
    repo.git(&["remote", "add", "origin", "git@example.com:o/r.git"]);
    browse(&repo, "v2.0.0", "reading", &[&accident, &fix, &untrue]);
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn it_suits_a_phone_the_dark_paper_and_no_script() {
    browse(&estate().repo, "v2.0.0", "media,phone", &[]);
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

/// The estate, with more of everything than the page shows at first.
fn crowded() -> Estate {
    let estate = estate();
    for n in 0..30 {
        let stack = format!("stacks/a-stack-with-a-rather-long-name-{n}");
        estate.repo.write(&format!("{stack}/main.tf"), "resource \"aws_sqs_queue\" \"jobs\" {}\n");
        estate.repo.commit(format!(
            "Add a queue [ci skip]\n\nPlan: 1 to add, 0 to change, 0 to destroy.\nApply complete! Resources: 1 added, 0 changed, \
             0 destroyed.\n\nUpdates: #{n}0"
        ));
    }
    (0..30).for_each(|n| _ = estate.repo.write(&format!("stacks/edge/generated-{n}.tf"), GENERATED));
    estate.repo.commit(format!("Tune the balancer\n\nThis follows {}.", &estate.accident[..9]));
    estate.repo.git(&["remote", "add", "origin", "git@example.com:o/r.git"]);
    estate
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn back_search_print_and_a_phone() {
    let Estate { repo, accident, untrue, .. } = crowded();
    browse(&repo, "v1.0.0..", "going_back,searching,printing,phone", &[&accident, &untrue]);
}
