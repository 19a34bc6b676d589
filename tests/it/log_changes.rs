//! The ledger's renamed stacks, changed resources and tickets.

use crate::log::{events, resources, stacks, told};
use crate::support::Repo;

#[test]
fn a_renamed_stack_is_moved_and_only_what_it_leaves_behind_is_removed() {
    let repo = stacks();
    repo.write("stacks/dns/main.tf", resources(&["main", "mail", "old", "slow"])).commit("Grow");
    let slow = resources(&["slow"]).replace("= 1", "= 9");
    repo.remove("stacks/dns").write("edge/zones/all.tf", resources(&["main", "mail"]) + &slow).commit("Reorganise");
    let expected = [
        "removed stacks/dns aws_sqs_queue.old tree",
        "moved edge/zones aws_sqs_queue.main tree",
        "moved edge/zones aws_sqs_queue.mail tree",
        "moved edge/zones aws_sqs_queue.slow tree",
        "changed edge/zones aws_sqs_queue.slow tree",
    ];
    assert_eq!(told(&repo, &["-1"]), expected);
    let found = events(&repo, &["-1", "--stack=dns"]);
    assert_eq!((found.len(), found[0].get("whole_stack")), (4, None));
    assert_eq!(found[1]["from_stack"], "stacks/dns");
    let life = ["moved edge/zones aws_sqs_queue.mail tree", "declared stacks/dns aws_sqs_queue.mail tree"];
    assert_eq!(told(&repo, &["--resource=aws_sqs_queue.mail"]), life);
}

#[test]
fn another_stack_with_the_same_addresses_is_no_rename() {
    let repo = stacks();
    repo.remove("stacks/db").write("stacks/cache/main.tf", resources(&["main"]).replace("= 1", "= 9")).commit("Swap");
    let swapped = ["declared stacks/cache aws_sqs_queue.main tree", "removed stacks/db aws_sqs_queue.main tree"];
    assert_eq!(told(&repo, &["-1"]), swapped);

    // Of two equal stacks that go, one new one stands for only one.
    repo.write("stacks/db/main.tf", resources(&["main"])).commit("Restore");
    repo.remove("stacks/db").remove("stacks/dns").write("all/main.tf", resources(&["main"])).commit("Unite");
    assert_eq!(told(&repo, &["-1", "--kind=removed"]).len(), 1);

    repo.write("live/a/terragrunt.hcl", "inputs = { size = 1 }\n").commit("Add a unit");
    repo.git(&["mv", "live/a", "live/b"]);
    repo.commit("Rename the unit");
    assert_eq!(told(&repo, &["-1"]), ["moved live/b tree"]);
}

#[test]
fn a_setting_changes_its_resource_and_layout_changes_nothing() {
    let repo = stacks();
    let both = |main: &str| resources(&["main"]).replace("delay_seconds = 1", main) + &resources(&["other"]);
    repo.write("stacks/db/main.tf", both("name = \"a b\"")).commit("Name it");
    repo.write("stacks/db/main.tf", both("# Why\n  name   = \"a b\"").replace('\n', "\r\n")).commit("Format");
    assert_eq!(told(&repo, &["-1"]), [""; 0]);
    repo.write("stacks/db/main.tf", both("name = \"ab\"")).commit("Rename");
    assert_eq!(told(&repo, &["-1"]), ["changed stacks/db aws_sqs_queue.main tree"]);
    assert_eq!(events(&repo, &["--resource=aws_sqs_queue.main", "--kind=changed"]).len(), 2);
}

#[test]
fn variables_and_inputs_change_their_stack() {
    let repo = stacks();
    repo.write("variables/common.tf", "variable \"size\" {}\n").commit("Share a variable");
    for path in ["stacks/db/dns.tfvars", "stacks/db/files/values.yaml", "variables/production/db.tfvars"] {
        repo.write(path, "size = 2\n").write("stacks/dns/README.md", path).commit("Grow");
        assert_eq!(told(&repo, &["-1"]), ["changed stacks/db tree"], "{path}");
    }
    assert_eq!(events(&repo, &["--stack=DB", "--kind=changed"]).len(), 3);
}

#[test]
fn jira_keys_that_the_history_uses_are_tickets() {
    let repo = Repo::new();
    for subject in [
        "SHOP-1: add a cart",
        "Round totals [SHOP-2]",
        "Merge pull request #4 from acme/SHOP-3-search",
        "Finish what SHOP-4 began",
        "UTF-8: read it",
        "UTF-16: read it too",
        "LONE-1: only once",
        "Move to ES-7",
        "Move to ES-8",
    ] {
        repo.commit(subject);
    }
    let tickets = ["SHOP-4", "SHOP-3", "SHOP-2", "SHOP-1"].map(|key| format!("updates {key} message"));
    assert_eq!(told(&repo, &[]), tickets);
    assert_eq!(told(&repo, &["--issue=shop-3"]), tickets[1..2]);
    let csv = repo.audit(&["release", "--format=csv"]).stdout;
    assert!(csv.contains(",\"SHOP-2\",") && !csv.contains(",\"UTF-8\","), "{csv}");
    repo.write(".git-audit.toml", "[issues]\nprefixes = [\"LONE\"]\n");
    assert_eq!(told(&repo, &["--issue=LONE-1"]), ["updates LONE-1 message"]);
}
