//! `--plan`, with plans that OpenTofu makes and with text as Terragrunt prints it.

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
        assert_eq!(evidence, [("confirmed", true); 3], "{file}");
        assert_eq!(
            raised(&with_plan(&repo, "Adopt\n\nPlan: 2 to add, 2 to change, 0 to destroy.", file)),
            ["error plan/saved"],
            "{file}"
        );
        assert_eq!(
            raised(&with_plan(&repo, "Import terraform_data.fresh", file)),
            ["error imports/undeclared"],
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
