//! `--plan`, with plans that OpenTofu makes and with text as Terragrunt prints it.

use super::{plan, resource, verdicts};
use crate::support::{Repo, Run, raised};

fn with_plan(repo: &Repo, message: &str, plan: &str) -> serde_json::Value {
    repo.commit(message);
    repo.audit(&["show", "--format", "json", "--plan", plan]).json()["commits"][0].take()
}

#[test]
#[ignore = "needs OpenTofu"]
fn counts_and_imports_are_checked_against_a_real_plan() {
    let repo = Repo::new();
    let tofu = |args: &[&str]| {
        let mut command = repo.command("tofu");
        Run::of(command.args(args).env("CHECKPOINT_DISABLE", "1").env("TF_INPUT", "0"), b"")
            .expect(0, "")
            .stdout
            .clone()
    };
    let resource = |name: &str, body: &str| format!("resource \"terraform_data\" \"{name}\" {{ {body} }}\n");
    let import = |name: &str| format!("import {{\n  to = terraform_data.{name}\n  id = \"{name}\"\n}}\n");
    let before = [resource("edit", "input = 1"), resource("gone", ""), resource("swap", "triggers_replace = 1")];
    repo.write("main.tf", before.concat());
    tofu(&["init"]);
    tofu(&["apply", "-auto-approve", "-state=../state"]);
    let after = [
        resource("edit", "input = 2"),
        resource("swap", "triggers_replace = 2"),
        resource("fresh", ""),
        resource("same", ""),
        resource("differs", "input = 1"),
        import("same"),
        import("differs"),
    ];
    repo.write("main.tf", after.concat());
    let forms = [
        ("../plan.txt", tofu(&["plan", "-state=../state", "-out=../plan.bin"])),
        ("../show.json", tofu(&["show", "-json", "../plan.bin"])),
        ("../stream.json", tofu(&["plan", "-json", "-state=../state"])),
    ];
    for (file, content) in forms {
        repo.write(file, content);
        let honest = with_plan(
            &repo,
            "Adopt\n\nImported terraform_data.same and terraform_data.differs.\n\nPlan: 2 to import, 2 to add, 2 to change, 2 to destroy.",
            file,
        );
        let evidence: Vec<_> = honest["claims"]
            .as_array()
            .unwrap()
            .iter()
            .map(|claim| {
                (claim["verdict"].as_str().unwrap(), claim["evidence"].as_str().unwrap().starts_with("the saved plan"))
            })
            .collect();
        assert_eq!(evidence, [("unverifiable", false), ("unverifiable", false), ("confirmed", true)], "{file}");
        assert_eq!(
            raised(&with_plan(&repo, "Adopt\n\nPlan: 2 to add, 2 to change, 0 to destroy.", file)),
            ["error plan/saved"],
            "{file}"
        );
        assert_eq!(
            raised(&with_plan(&repo, "Import terraform_data.fresh", file)),
            ["error imports/undeclared", "error runs/undisclosed-destroy"],
            "{file}"
        );
    }
    repo.audit(&["show", "--plan", "../plan.bin"]).expect(2, "binary plan");
    repo.write("../state.json", tofu(&["show", "-json", "../state"]))
        .audit(&["show", "--plan", "../state.json"])
        .expect(2, "a state, not a plan");
}

#[test]
fn each_unit_of_a_terragrunt_run_counts_and_so_does_their_sum() {
    let repo = Repo::new();
    repo.write("../plan.txt", "10:00:01.000 STDOUT [a] tofu: \x1b[1mPlan:\x1b[0m 1 to add, 0 to change, 0 to destroy.\r\n10:00:02.000 STDOUT [b] tofu: Plan: 2 to add, 1 to change, 0 to destroy.\r\n");
    for (counts, errors) in [("1 to add, 0 to change", 0), ("3 to add, 1 to change", 0), ("4 to add, 1 to change", 1)] {
        let record = with_plan(&repo, &format!("Apply\n\nPlan: {counts}, 0 to destroy."), "../plan.txt");
        assert_eq!(raised(&record).len(), errors, "{counts}");
        assert_eq!(record["claims"][0]["verdict"], ["confirmed", "contradicted"][errors]);
    }
    repo.audit(&["check", "--plan", "../plan.txt"]).expect(2, "one commit");
    repo.write("../plan.txt", "hello").audit(&["show", "--plan", "../plan.txt"]).expect(2, "no `Plan:` line");
}

#[test]
fn plans_are_read_by_stack_from_several_files() {
    let repo = Repo::with_stacks();
    repo.write("../db.txt", plan(0, 1, 0))
        .write("../dns.txt", plan(0, 2, 0))
        .set_input("db", "v2")
        .set_input("dns", "v2");
    repo.commit(format!("Move to v2\n\n- stacks/db: {}- stacks/dns: {}", plan(0, 1, 0), plan(0, 1, 0)));
    let show =
        |plans: &[&str]| repo.audit(&[&["show", "--format", "json"], plans].concat()).json()["commits"][0].take();
    let record = show(&["--plan", "stacks/db=../db.txt", "--plan", "dns=../dns.txt"]);
    assert_eq!(verdicts(&record, "plan"), ["confirmed run", "contradicted run"]);
    assert!(record["findings"][0]["message"].as_str().unwrap().contains("stacks/dns in ../dns.txt"));
    assert_eq!(verdicts(&show(&["--plan", "../db.txt"]), "plan"), ["consistent"; 2]);
}

#[test]
fn a_later_plan_in_the_file_and_a_misspelt_stack_hide_no_destroy() {
    let repo = Repo::with_stacks();
    repo.set_input("db", "v2").commit("Move to v2");
    repo.write("../one.txt", plan(0, 0, 1)).write("../two.txt", plan(0, 0, 1) + "No changes.\n");
    for option in ["--plan=stacks/db=../two.txt", "--plan=stack/bd=../one.txt"] {
        repo.audit(&["check", "HEAD~..", option]).expect(1, "runs/undisclosed-destroy");
    }
    repo.set_input("db", "v3");
    assert_eq!(verdicts(&with_plan(&repo, "Move on\n\nPlan: No changes.", "../two.txt"), "plan"), ["consistent"]);
}

#[test]
fn the_plan_of_another_stack_is_left_alone() {
    let repo = Repo::with_stacks();
    repo.write("stacks/dns/zone.tf", resource("zone", "v1"))
        .write("stacks/dns/plan.txt", plan(1, 0, 1))
        .commit("Add a zone");
    repo.write("../plan.txt", format!("  # terraform_data.zone must be replaced\n{}", plan(1, 0, 1)));
    repo.set_input("db", "v2");
    for file in ["../plan.txt", "stacks/dns/plan.txt"] {
        assert!(raised(&with_plan(&repo, &format!("[db] Move to v2\n\n{}", plan(0, 1, 0)), file)).is_empty(), "{file}");
    }
}

#[test]
fn a_file_confirms_what_it_says_and_no_more() {
    let repo = Repo::with_stacks();
    let one = plan(1, 0, 0);
    let table = [
        (format!("\u{feff}10:00:01.000 STDOUT tofu.exe: {one}").replace('\n', "\r\n"), one.clone(), "confirmed run"),
        (format!("2026-04-18T10:00:01Z 10:00:01.000 STDOUT terraform1.11.5: {one}"), one.clone(), "confirmed run"),
        (
            format!("<details>\n\n```diff\n  # terraform_data.main will be created\n{one}```\n</details>\n{one}"),
            plan(2, 0, 0),
            "contradicted run",
        ),
        (one.replace(".\n", ", 1 to forget.\n"), one.replace(".\n", ", 9 to forget.\n"), "contradicted run"),
        (plan(0, 0, 0), "No changes. Your infrastructure matches the configuration.".to_owned(), "consistent"),
        (
            "No changes.\n".to_owned(),
            "Apply complete! Resources: 2 added, 0 changed, 0 destroyed.".to_owned(),
            "unverifiable",
        ),
    ];
    for (file, claim, wanted) in table {
        repo.write("../plan.txt", &file);
        assert_eq!(
            verdicts(&with_plan(&repo, &format!("[db] Apply\n\n{claim}"), "../plan.txt"), "plan"),
            [wanted],
            "{file}"
        );
    }
    repo.write(
        "../plan.txt",
        format!("OpenTofu planned the following actions, but then encountered a problem:\n{one}"),
    );
    repo.audit(&["show", "--plan", "../plan.txt"]).expect(2, "the plan failed");
}
