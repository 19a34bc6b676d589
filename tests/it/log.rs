//! `git-audit log`.

use serde_json::Value;

use crate::support::Repo;

pub fn resources(names: &[&str]) -> String {
    names.iter().map(|name| format!("resource \"aws_sqs_queue\" \"{name}\" {{\n  delay_seconds = 1\n}}\n")).collect()
}

fn moved(from: &str, to: &str) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n")
}

/// The stacks `stacks/db` and `stacks/dns`, each with a queue `main`.
pub fn stacks() -> Repo {
    let repo = Repo::new();
    repo.write("stacks/db/main.tf", resources(&["main"])).write("stacks/dns/main.tf", resources(&["main"]));
    repo.commit("Start");
    repo
}

/// Changes a stack without changing its blocks.
pub fn touch<'r>(repo: &'r Repo, stack: &str) -> &'r Repo {
    repo.write(&format!("stacks/{stack}/notes.tf"), format!("# {}\n", repo.git(&["rev-parse", "HEAD"])))
}

#[track_caller]
pub fn events(repo: &Repo, args: &[&str]) -> Vec<Value> {
    let run = repo.audit(&[&["log", "--format=json"], args].concat());
    run.expect(0, "").json()["events"].as_array().unwrap().clone()
}

/// Each event as `kind stack address-or-issue basis`, less what it lacks.
#[track_caller]
pub fn told(repo: &Repo, args: &[&str]) -> Vec<String> {
    let fields = ["kind", "stack", "address", "issue", "basis"];
    let words = |event: &Value| fields.iter().filter_map(|field| event[field].as_str()).collect::<Vec<_>>().join(" ");
    events(repo, args).iter().map(words).collect()
}

#[test]
fn the_diff_tells_what_the_message_does_not() {
    let repo = stacks();
    repo.write("stacks/db/main.tf", resources(&["main", "replica", "old", "shifted"])).commit("Grow");
    repo.write("stacks/db/main.tf", resources(&["main", "new"]) + &moved("aws_sqs_queue.old", "aws_sqs_queue.new"));
    repo.write("stacks/db/more.tf", resources(&["shifted"])).remove("stacks/dns");
    repo.write("stacks/unit/terragrunt.hcl", "inputs = {}\n").commit("Tidy");
    let expected = [
        "declared stacks/unit tree",
        "removed stacks/db aws_sqs_queue.replica tree",
        "removed stacks/dns aws_sqs_queue.main tree",
        "moved stacks/db aws_sqs_queue.new tree",
    ];
    assert_eq!(told(&repo, &["-1"]), expected);
    let whole: Vec<bool> = events(&repo, &["-1"]).iter().map(|event| event["whole_stack"] == true).collect();
    assert_eq!(whole, [true, false, true, false]);
}

#[test]
fn a_module_belongs_to_its_stack_and_a_shared_one_to_itself() {
    let repo = stacks();
    repo.write("main.tf", "").write("modules/queue/main.tf", resources(&["shared"]));
    repo.write("stacks/db/modules/own/main.tf", resources(&["own"])).commit("Add modules");
    let declared = told(&repo, &["-1", "--resource=aws_sqs_queue"]);
    assert_eq!(
        declared,
        ["declared modules/queue aws_sqs_queue.shared tree", "declared stacks/db aws_sqs_queue.own tree"]
    );
    assert_eq!(told(&repo, &["--resource=module.a.aws_sqs_queue.own[0]"]), declared[1..]);
}

#[test]
fn a_resource_is_followed_through_its_moves_in_both_directions() {
    let repo = stacks();
    let mut moves = String::new();
    for (from, to) in [("main", "second"), ("second", "third")] {
        moves += &moved(&format!("aws_sqs_queue.{from}"), &format!("aws_sqs_queue.{to}"));
        repo.write("stacks/db/main.tf", resources(&[to, "other"]) + &moves).commit("Rename");
    }
    repo.write("stacks/db/main.tf", resources(&["other"]))
        .commit("Drop the queue\n\nApply: 0 added, 0 changed, 1 destroyed");
    let life = [
        "removed stacks/db aws_sqs_queue.third tree",
        "destroy stacks/db message",
        "moved stacks/db aws_sqs_queue.third tree",
        "moved stacks/db aws_sqs_queue.second tree",
        "declared stacks/db aws_sqs_queue.main tree",
    ];
    assert_eq!(told(&repo, &["--resource=aws_sqs_queue.third"]), life);
    assert_eq!(told(&repo, &["--resource=aws_sqs_queue.main", "--stack=db"]), life);
    assert_eq!(told(&repo, &["--resource=second", "--kind=declared,removed"]), [life[0], life[4]]);
    repo.audit(&["log", "--resource", " "]).expect(2, "--resource needs an address");
}

#[test]
fn a_resource_that_is_commented_out_is_removed_until_it_comes_back() {
    let repo = stacks();
    repo.write("stacks/db/main.tf", format!("/*\n{}*/\n", resources(&["main"]))).commit("Pause");
    let back = repo.write("stacks/db/main.tf", resources(&["main"])).commit("Resume");
    let removals = events(&repo, &["--resource=aws_sqs_queue.main", "--kind=removed"]);
    assert_eq!(Vec::from_iter(removals.iter().map(|event| &event["restored_by"])), [&back]);
}

#[test]
fn an_import_rests_on_the_tree_only_where_a_stack_declares_it() {
    let repo = stacks();
    touch(&repo, "dns").commit("[db] Adopt the queues\n\nImported:\n- aws_sqs_queue.main\n- aws_sqs_queue.absent\n");
    let imports = told(&repo, &["--kind=import"]);
    assert_eq!(imports, ["import stacks/db aws_sqs_queue.main tree", "import stacks/db aws_sqs_queue.absent message"]);
}

#[test]
fn each_statement_is_filed_under_its_own_stack_and_told_once() {
    let repo = stacks();
    touch(touch(&repo, "db"), "dns").commit(
        "Raise the delays\n\n- db: Apply complete! Resources: 0 added, 1 changed, 0 destroyed.\n\
         - dns: Apply complete! Resources: 0 added, 1 changed, 0 destroyed.\n\n\
         In stacks/db, `terraform apply` gave \"Apply complete! Resources: 0 added, 1 changed, 0 destroyed.\"\n",
    );
    assert_eq!(told(&repo, &["-1"]), ["apply stacks/db message", "apply stacks/dns message"]);
    touch(&repo, "dns").remove("stacks/db").commit("Retire the database\n\n`terraform destroy` ran clean.");
    assert_eq!(told(&repo, &["-1", "--kind=destroy"]), ["destroy stacks/db message"]);
}

#[test]
fn a_program_has_no_infrastructure_but_a_cluster_has() {
    let repo = Repo::new();
    let message = "Drop the cache\n\nThe old volume was deleted by hand with `kubectl delete pvc cache`.";
    repo.write("main.c", "int main;\n").commit(message);
    assert_eq!(told(&repo, &[]), [""; 0]);
    repo.write("apps/kustomization.yaml", "resources: []\n").commit(message);
    assert_eq!(told(&repo, &["--kind=out-of-band"]), ["out-of-band message"]);
}

/// What settles the deferred apply of a commit.
#[track_caller]
fn settler(repo: &Repo, commit: &str) -> Option<String> {
    let deferred = events(repo, &["--kind=deferred"]);
    deferred.iter().find(|event| event["commit"] == commit).unwrap()["settled_by"].as_str().map(str::to_owned)
}

const APPLIED: &str = "Apply complete! Resources: 0 added, 1 changed, 0 destroyed.";

#[test]
fn a_deferred_apply_is_open_until_its_whole_stack_is_applied() {
    let repo = stacks();
    let deferred = touch(&repo, "db").commit("[db] Wait longer\n\nNot applied yet.");
    touch(&repo, "dns").commit(format!("[dns] Add a record\n\n{APPLIED}"));
    touch(&repo, "db")
        .commit(format!("[db] Mend one\n\nApplied with `terraform apply -target=aws_sqs_queue.main`.\n\n{APPLIED}"));
    assert_eq!(settler(&repo, &deferred), None);
    repo.audit(&["log", "--kind=deferred"]).expect(0, "still open");

    repo.git(&["switch", "-qc", "aside", &format!("{deferred}~")]);
    repo.write("stacks/db/aside.tf", "").commit(format!("[db] Elsewhere\n\n{APPLIED}"));
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-edit", "aside"]);
    assert_eq!(settler(&repo, &deferred), None, "an apply on a branch that lacks the change");

    let first = touch(&repo, "db").commit(format!("[db] Catch up\n\n{APPLIED}"));
    touch(&repo, "db").commit(format!("[db] Go on\n\n{APPLIED}"));
    assert_eq!(settler(&repo, &deferred), Some(first));
}

#[test]
fn a_revert_settles_a_deferred_apply() {
    let repo = stacks();
    let deferred = touch(&repo, "db").commit("[db] Wait longer\n\nNot applied yet.");
    repo.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(settler(&repo, &deferred), Some(repo.git(&["rev-parse", "HEAD"])));
}

#[test]
fn a_cherry_pick_and_a_merge_repeat_no_event() {
    let repo = stacks();
    repo.git(&["switch", "-qc", "topic"]);
    let picked = repo.write("stacks/db/more.tf", resources(&["more"])).commit("Add a queue\n\nCloses #1");
    repo.write("stacks/db/most.tf", resources(&["most"])).commit("Add another");
    repo.git(&["switch", "-q", "main"]);
    repo.write("README.md", "Two stacks.\n").commit("Describe");
    repo.git(&["cherry-pick", &picked]);
    repo.git(&["merge", "-q", "--no-edit", "topic"]);
    assert_eq!(events(&repo, &[]).len(), 2 + 3);
}

#[test]
fn issue_author_period_and_stack_narrow_the_answer() {
    let repo = stacks();
    repo.git(&["remote", "add", "origin", "https://example.com/o/r"]);
    repo.write("stacks/db/more.tf", resources(&["more"])).commit("Add a queue\n\nCloses o/r#7\nUpdates: #8");
    repo.git(&[
        "commit",
        "-q",
        "--allow-empty",
        "--author=Other Writer <other@example.com>",
        "-m",
        "Go on\n\nUpdates: #7",
    ]);
    let of_issue = ["updates #7 message", "declared stacks/db aws_sqs_queue.more tree", "closes o/r#7 message"];
    for id in ["7", "#7", "https://example.com/o/r/issues/7"] {
        assert_eq!(told(&repo, &["--issue", id]), of_issue);
    }
    assert_eq!(told(&repo, &["--author=other writer"]), of_issue[..1]);
    assert_eq!(told(&repo, &["--author=OTHER@"]), of_issue[..1]);
    assert_eq!(told(&repo, &["--until=2001-01-01"]), [""; 0]);
    for (stack, count) in [("stacks/db/", 2), ("./stacks/db", 2), ("dns", 1), ("stacks", 3)] {
        assert_eq!(events(&repo, &["--stack", stack]).len(), count, "{stack}");
    }
    repo.audit(&["log", "--stack=ns"])
        .expect(2, "there is no stack 'ns', at HEAD or in these commits; the nearest: stacks/dns");
    repo.remove("stacks/dns").commit("Retire the records");
    assert_eq!(told(&repo, &["--stack=dns", "--resource=aws_sqs_queue.more"]), [""; 0]);
    repo.audit(&["log", "--kind=demolish"]).expect(2, "out-of-band");
}

#[test]
fn every_format_keeps_text_as_text() {
    let repo = stacks();
    repo.commit("=cmd() \x1b[2J;@SUM(1)\n\nCloses #1");
    repo.audit(&["log", "-1", "-o", "../log.csv"]).expect(0, "");
    let table = std::fs::read_to_string(repo.scratch.path().join("log.csv")).unwrap();
    assert!(table.starts_with("\u{feff}\"commit\",\"author\",\"date\",\"kind\""), "{table}");
    assert!(table.contains(r#""'=cmd() \u{1b}[2J;'@SUM(1)""#), "{table}");
    for format in ["text", "json"] {
        assert!(!repo.audit(&["log", "--format", format]).expect(0, "=cmd()").stdout.contains('\x1b'));
    }
    assert_eq!(events(&repo, &["-1"])[0]["date"], repo.git(&["log", "-1", "--format=%cI"]).replace('Z', "+00:00"));
}

#[test]
fn a_fault_in_a_setting_hides_no_block_unless_it_puts_the_blocks_in_doubt() {
    let (repo, queue) =
        (stacks(), |name: &str, setting: &str| resources(&[name]).replace("delay_seconds = 1", setting));
    repo.write("stacks/db/tags.tf", queue("tagged", "tags = { a = 1, a = 2 }")).commit("Tag twice");
    assert_eq!(told(&repo, &["-1"]), ["declared stacks/db aws_sqs_queue.tagged tree"]);
    repo.write("stacks/db/torn.tf", queue("first", "a = f(1") + &queue("second", "b = 1)")).commit("Tear");
    repo.audit(&["log", "-1"]).expect(0, "events may be missing").expect(0, "stacks/db/torn.tf");
}

#[test]
fn what_cannot_be_read_is_named_and_hides_nothing_else() {
    let repo = stacks();
    repo.write("stacks/db/main.tf", "resource \"aws_sqs_queue\" {{{\n")
        .remove("stacks/dns")
        .commit("Break one, drop one");
    repo.audit(&["log", "-1"]).expect(0, "events may be missing").expect(0, "stacks/db/main.tf");
    assert_eq!(told(&repo, &["-1"]), ["removed stacks/dns aws_sqs_queue.main tree"]);
    repo.git(&["clone", "-q", "--depth=1", &format!("file://{}", repo.path.display()), "../shallow"]);
    repo.audit(&["log", "-C", "../shallow"]).expect(2, "shallow clone");
}

#[test]
fn a_destroy_is_found_by_each_resource_that_it_names_and_only_in_its_own_commit() {
    let repo = stacks();
    repo.write("stacks/db/more.tf", resources(&["first", "second"])).commit("Add two queues");
    touch(&repo, "dns").remove("stacks/db/more.tf");
    let destroy =
        repo.commit("Tidy\n\nDestroyed by hand:\n- aws_sqs_queue.first\n- aws_sqs_queue.second\n- see old_notes.md");
    touch(&repo, "dns").commit(format!("Drop the records\n\nThe queues were destroyed in commit {}.", &destroy[..8]));
    let found = events(&repo, &["--kind=destroy"]);
    assert_eq!(told(&repo, &["--kind=destroy"]), ["destroy stacks/db message"]);
    assert_eq!(found[0]["addresses"], serde_json::json!(["aws_sqs_queue.first", "aws_sqs_queue.second"]));
    assert_eq!(events(&repo, &["--kind=destroy", "--resource=aws_sqs_queue.second"]), found);
}

/// The search for one resource skips most commits unread, and must miss nothing by that.
#[test]
fn asking_for_a_resource_gives_its_share_of_the_whole_ledger() {
    let (repo, names) = (stacks(), ["main", "jobs", "jobs_dead", "mail"]);
    let mut seed = 16u32;
    let mut random = |below: u32| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 16) % below
    };
    for step in 0..25 {
        let written = |name: &str, way| match way {
            0 | 1 => resources(&[name]),
            2 => format!("/*\n{}*/\n", resources(&[name])),
            3 => resources(&[name]).replace("aws_sqs_queue", "aws_sns_topic"),
            _ => String::new(),
        };
        let file: String = names.iter().map(|name| written(name, random(5))).collect();
        repo.write(&format!("stacks/{}/main.tf", ["db", "dns"][random(2) as usize]), file)
            .commit(format!("Step {step}"));
    }
    let all = events(&repo, &[]);
    for address in names.map(|name| format!("aws_sqs_queue.{name}")) {
        let share: Vec<Value> = all.iter().filter(|event| event["address"] == address).cloned().collect();
        assert!(share.len() > 2);
        assert_eq!(events(&repo, &["--resource", &address]), share);
    }
}

#[test]
fn deleting_a_module_that_nothing_calls_removes_nothing() {
    let repo = stacks();
    let call = |source: &str| format!("module \"queue\" {{\n  source = \"{source}\"\n}}\n");
    for module in ["db/modules/used", "db/modules/lent", "dns/modules/used"] {
        repo.write(&format!("stacks/{module}/main.tf"), resources(&[&module.replace('/', "_")]));
    }
    repo.write("stacks/db/calls.tf", call("./modules/used")).write("stacks/dns/calls.tf", call("../db/modules/lent"));
    repo.commit("Add modules");
    repo.remove("stacks/db/modules").remove("stacks/dns/modules").commit("Drop the modules");
    let removed = ["lent", "used"].map(|name| format!("removed stacks/db aws_sqs_queue.db_modules_{name} tree"));
    assert_eq!(told(&repo, &["-1"]), removed);
}

#[test]
fn a_very_long_table_has_one_head_and_one_layout() {
    let repo = Repo::new();
    let block = |n| format!("resource \"aws_sqs_queue\" \"q{n:05}\" {{}}\n");
    let long = format!("resource \"aws_sqs_queue\" \"z{}\" {{}}\n", "z".repeat(200));
    repo.write("main.tf", (0..10_100).map(block).collect::<String>() + &long).commit("Add the queues");
    let text = repo.audit(&["log"]).expect(0, "10,101 events").stdout.clone();
    let count = |words: &str| text.lines().filter(|line| line.contains(words)).count();
    assert_eq!([count("aws_sqs_queue.q"), count("Basis"), count("┌"), count("└"), count("xxx")], [10_100, 1, 1, 1, 0]);
    assert!(text.lines().rev().skip(1).all(|line| line.chars().count() == 160));
}
