//! Recorded runs as events of the ledger.

use super::{plan, resource};
use crate::log::{events, told};
use crate::support::Repo;

const CHANGED: &str = "changed stacks/db terraform_data.main tree";
const DESTROYED: &str = "terraform_data.replica: Destroying... [id=1]\n\
                         terraform_data.replica: Destruction complete after 0s\n";

fn applied(destroyed: u32) -> String {
    format!("Apply complete! Resources: 0 added, 1 changed, {destroyed} destroyed.\n")
}

#[test]
fn a_run_and_the_words_for_it_are_one_event_that_rests_on_the_run() {
    let repo = Repo::with_stacks();
    repo.write("stacks/db/main.tf", resource("main", "v2"));
    repo.pretend("stacks/db", "tofu plan", &plan(0, 1, 1), 0);
    repo.pretend("stacks/db", "tofu apply", &(DESTROYED.to_owned() + &applied(1)), 0);
    repo.commit_all(&format!("Drop terraform_data.replica\n\n{}", applied(1))).expect(0, "");
    let expected = [
        "removed stacks/db terraform_data.replica tree",
        CHANGED,
        "plan stacks/db run",
        "apply stacks/db run",
        "destroy stacks/db terraform_data.replica run",
    ];
    assert_eq!(told(&repo, &["-1"]), expected);
    assert_eq!(told(&repo, &["--resource=terraform_data.replica", "--kind=destroy"]), expected[4..]);
    repo.audit(&["release", "HEAD~..", "--format=csv"])
        .expect(0, "apply, by a recorded run: 0 added, 1 changed, 1 destroyed");

    // On other content, the same trailers are evidence of nothing.
    repo.set_input("db", "v3").commit(format!("Copy\n\n{}", repo.run_trailers().join("\n")));
    assert_eq!(told(&repo, &["-1", "--kind=plan,apply,destroy"]), [""; 0]);
}

#[test]
fn only_a_whole_apply_that_succeeds_settles_a_deferred_one() {
    let repo = Repo::with_stacks();
    repo.set_input("db", "v2").commit("[db] Move on\n\nNot applied yet.");
    let settler = || events(&repo, &["--kind=deferred"])[0]["settled_by"].clone();
    repo.set_input("db", "v3")
        .pretend("stacks/db", "tofu apply", "Error: no\n", 1)
        .commit_all("[db] Try")
        .expect(0, "");
    repo.set_input("db", "v4").pretend("stacks/db", "tofu apply -target=terraform_data.main", &applied(0), 0);
    repo.commit_all("[db] Go on").expect(0, "");
    assert!(settler().is_null());
    assert_eq!(told(&repo, &["-1"]), [CHANGED, "apply stacks/db run", "targeted stacks/db run"]);

    repo.set_input("db", "v5").pretend("stacks/db", "tofu apply -target=terraform_data.main", &applied(0), 0);
    repo.pretend("stacks/db", "tofu apply", &applied(0), 0).commit_all("[db] Finish").expect(0, "");
    assert_eq!(settler(), repo.git(&["rev-parse", "HEAD"]));
}

#[test]
fn a_failed_apply_is_open_whatever_the_message_says() {
    let repo = Repo::with_stacks();
    repo.set_input("db", "v2").pretend("stacks/db", "tofu apply", "Error: no\n", 1);
    repo.commit_all("[db] Move on").expect(0, "");
    repo.audit(&["release", "HEAD~.."]).expect(0, "[failed apply]");
    let message = format!("[db] Move on\n\nApplied to production.\n\n{}", repo.run_trailers().join("\n"));
    repo.git(&["commit", "-q", "--amend", "--no-verify", "-m", &message]);
    assert_eq!(told(&repo, &["-1"]), [CHANGED, "deferred stacks/db run"]);
    repo.audit(&["release", "HEAD~.."]).expect(1, "[failed apply]");
    repo.audit(&["release", "HEAD~..", "--format=csv"]).expect(1, "apply, by a recorded run: failed with status 1");

    repo.set_input("db", "v3").pretend("stacks/db", "tofu apply", "Error: no\n", 1);
    repo.pretend("stacks/db", "tofu apply", &applied(0), 0).commit_all("[db] Try twice").expect(0, "");
    assert_eq!(told(&repo, &["-1"]), [CHANGED, "apply stacks/db run"]);
    assert_eq!(events(&repo, &["--kind=deferred"])[0]["settled_by"], repo.git(&["rev-parse", "HEAD"]));
}

#[test]
fn an_import_that_is_recorded_and_told_is_one_event() {
    let repo = Repo::with_stacks();
    repo.pretend(
        "stacks/db",
        "tofu import terraform_data.main one",
        "terraform_data.main: Importing from ID \"one\"...\n",
        0,
    );
    repo.commit_all("[db] Adopt it\n\nImported:\n- terraform_data.main").expect(0, "");
    assert_eq!(told(&repo, &["-1"]), ["import stacks/db terraform_data.main run"]);
}
