//! What a recorded apply means for the issues that `sync` closes.

use crate::support::Repo;
use crate::sync::actions;
use crate::sync::mock::{Api, Mock};

#[test]
fn a_failed_apply_closes_no_issue_until_one_succeeds() {
    let (mock, repo) = (Mock::new(Api::Github, 1), Repo::with_stacks());
    let applied = "Apply complete! Resources: 0 added, 1 changed, 0 destroyed.\n";
    repo.set_input("db", "v2").pretend("stacks/db", "tofu apply", "Error: no\n", 1);
    repo.commit_all("[db] Move on\n\nCloses #1").expect(0, "");
    repo.set_input("dns", "v2").pretend("stacks/dns", "tofu apply", applied, 0).commit_all("[dns] Go on").expect(0, "");
    assert_eq!(actions(&mock.apply(&repo)), ["#1 skipped apply-failed"]);
    repo.set_input("db", "v3").pretend("stacks/db", "tofu apply", applied, 0).commit_all("[db] Go on").expect(0, "");
    assert_eq!(actions(&mock.apply(&repo)), ["#1 done comment close"]);
}
