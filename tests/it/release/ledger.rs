//! The ledger in a report, and that its figures are those of `log`.

use serde_json::Value;

use super::{GENERATED, estate, report};
use crate::log::{events, stacks};

#[test]
fn each_figure_is_that_of_its_list_and_of_log() {
    let repo = estate().repo;
    repo.remove("stacks/store").commit("Retire the store\n\nDestroy complete! Resources: 1 destroyed.");
    assert_eq!(report(&repo, &["v1.0.0.."])["events"], Value::from(events(&repo, &["v1.0.0.."])));
    let run = repo.audit(&["release", "v1.0.0.."]);
    for kind in ["destroy", "removed", "targeted", "apply", "import"] {
        run.expect(1, &format!("[{kind}] {}", events(&repo, &["v1.0.0..", "--kind", kind]).len()));
    }
}

#[test]
fn a_file_that_goes_for_another_reason_fixes_nothing() {
    let fix = |later: fn(&crate::support::Repo)| {
        let repo = stacks();
        repo.write("stacks/db/variables.tf", "").write("stacks/db/outputs.tf", "").commit("Add variables and outputs");
        let accident = repo.write("stacks/db/provider.tf", GENERATED).commit("Tune the queue");
        later(&repo);
        let next = repo.commit("Go on with stacks/db");
        let commits = report(&repo, &[])["commits"].take();
        let record = commits.as_array().unwrap().iter().find(|commit| commit["id"] == accident).unwrap();
        assert_eq!(record["findings"][0]["rule"], "generated/undisclosed");
        record["findings"][0]["mended_by"] == next
    };
    assert!(fix(|repo| _ = repo.remove("stacks/db/provider.tf")));
    assert!(!fix(|repo| _ = repo.remove("stacks/db")));
    assert!(!fix(|repo| _ = repo.git(&["mv", "stacks/db/provider.tf", "stacks/dns/provider.tf"])));
}
