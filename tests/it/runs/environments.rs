//! Workspaces, variable files and partial runs: a run proves something only of its own target.

use super::{plan, resource, verdicts};
use crate::log::{events, told};
use crate::support::{Repo, raised};

const CLEAN: &str = "No changes. Your infrastructure matches the configuration.\n";
pub const DESTROYED: &str = "terraform_data.replica: Destruction complete after 0s\n\
                             Apply complete! Resources: 0 added, 0 changed, 1 destroyed.\n";
const UNCHANGED: &str = "Apply complete! Resources: 0 added, 0 changed, 0 destroyed.\n";

fn destroying() -> String {
    format!("  # terraform_data.replica will be destroyed\n{}", plan(0, 0, 1))
}

impl Repo {
    fn with_var_files() -> Self {
        let repo = Self::with_stacks();
        repo.write("envs/prod.tfvars", "n = 3\n").write("envs/staging.tfvars", "n = 1\n").commit("Add environments");
        repo
    }

    /// Records `tofu ARGS` in `db` with the workspace and the variable file of this name.
    #[track_caller]
    fn in_environment(&self, name: &str, args: &str, output: &str, status: i32) -> &Self {
        self.write("stacks/db/.terraform/environment", name);
        self.pretend("stacks/db", &format!("tofu {args} -var-file=../../envs/{name}.tfvars"), output, status)
    }

    /// Runs a line in `db`, in which `tofu` and `terragrunt` print `output`.
    #[track_caller]
    fn with_stand_ins(&self, line: &str, output: &str) -> &Self {
        self.write("../output", output)
            .write("../bin/tofu", "#!/bin/sh\ncat \"${0%/*}/../output\"\nexit ${STATUS:-0}\n");
        let set_up = "chmod +x ../bin/tofu; cp ../bin/tofu ../bin/terragrunt; PATH=$PWD/../bin:$PATH; cd stacks/db";
        assert_eq!(self.shell(&format!("{set_up}; {line}")).stderr, "");
        self
    }
}

#[test]
fn a_run_of_another_target_hides_no_destroy() {
    for other in [
        "TF_WORKSPACE=staging git-audit run -- tofu plan",
        "git-audit run -- env TF_WORKSPACE=staging tofu plan",
        "mkdir .terraform2; echo staging >.terraform2/environment; TF_DATA_DIR=.terraform2 git-audit run -- tofu plan",
        "mkdir .terraform; echo '{\"backend\":{\"config\":{\"key\":\"b\"}}}' >.terraform/terraform.tfstate; git-audit run -- tofu plan",
        "d=.terragrunt-cache/a/b/db/.terraform; mkdir -p $d; echo blue >$d/environment; git-audit run -- terragrunt plan",
        "git-audit run -- tofu plan -var-file a.tfvars",
        "git-audit run -- tofu plan -var n=3",
        "git-audit run -- tofu plan -state=other",
        "TF_VAR_n=3 git-audit run -- tofu plan",
        "TF_CLI_ARGS=\"-var 'n=a b'\" git-audit run -- tofu plan",
        "TF_CLI_ARGS_plan=-refresh-only git-audit run -- tofu plan",
        "git-audit run -- tofu plan -invoke=action.a.b",
        "TG_SOURCE=../x git-audit run -- terragrunt plan",
        "git-audit run -- tofu apply -target=terraform_data.main",
    ] {
        let repo = Repo::with_stacks();
        repo.set_input("db", "v2").pretend("stacks/db", "tofu plan", &destroying(), 0).with_stand_ins(other, CLEAN);
        assert_eq!(raised(&repo.would_get("Tidy the stack")), ["error runs/undisclosed-destroy"], "{other}");
        repo.pretend("stacks/db", "tofu plan -no-color -lock-timeout 5s", CLEAN, 0);
        assert_eq!(
            repo.audit(&["check", "--message", "../message"]).code,
            i32::from(other.contains("backend") || other.contains("cache")),
            "{other}"
        );
    }
}

#[test]
fn a_plan_that_read_an_ignored_override_file_is_partial() {
    for (ignored, wanted) in [("*_override.tf\n", "consistent"), ("", "confirmed run")] {
        let repo = Repo::with_stacks();
        repo.write(".git/info/exclude", ignored).write("stacks/db/local_override.tf", resource("main", "v1"));
        repo.set_input("db", "v2").pretend("stacks/db", "tofu plan", CLEAN, 0).git(&["add", "-A"]);
        assert_eq!(verdicts(&repo.would_get("Move on\n\nPlan: No changes."), "plan"), [wanted]);
    }
}

#[test]
fn a_value_that_selects_the_environment_parts_targets_and_is_not_kept() {
    for command in ["-- tofu plan -var pw=q8Zr2LmX -var env=", "--as plan -- tofu version "] {
        let repo = Repo::with_stacks();
        repo.set_input("db", "v2").with_stand_ins(&format!("git-audit run {command}blue7"), &destroying());
        repo.with_stand_ins(&format!("git-audit run {command}green7"), CLEAN);
        repo.commit_all("Tidy the stack").expect(1, "runs/undisclosed-destroy");
        assert_eq!(repo.shell("grep -rlE 'q8Zr2LmX|blue7' .git").stdout, "");
    }
}

#[test]
fn words_that_name_an_environment_are_settled_only_by_its_runs() {
    let repo = Repo::with_var_files();
    repo.set_input("db", "v2").in_environment("staging", "plan", CLEAN, 0);
    let verdict = |message: &str| verdicts(&repo.would_get(message), "plan").join(", ");
    for message in [
        "Move on\n\nProd plan: No changes.",
        "Move on\n\nPlan for production: No changes.",
        "Move on\n\nPlan for canary: No changes.",
        "Move on\n\nCanary plan: No changes.",
        "Move on\n\nstacks/db (prod): Plan: No changes.",
        "Move on\n\nStaging and prod plan: No changes.",
        "Move on\n\nPlan in both workspaces: No changes.",
        "Move on\n\nPlan shows no changes in all environments.",
        "Move production on\n\nPlan: No changes.",
    ] {
        assert_eq!(verdict(message), "consistent", "{message}");
    }
    assert_eq!(verdict("Move on\n\nProd plan: 2 to add, 0 to change, 0 to destroy."), "unverifiable");
    assert_eq!(verdict("Move on\n\nPlan: No changes."), "confirmed run");

    repo.in_environment("prod", "plan", &plan(0, 1, 0), 0);
    assert_eq!(verdict("Move on\n\nPlan: No changes."), "consistent");
    assert_eq!(verdict("Move on\n\nProd plan: No changes."), "contradicted run");
    let draft = repo.audit(&["draft"]).stdout;
    assert_eq!(verdict(&format!("Move on\n\n{draft}")), "confirmed run, confirmed run", "{draft}");

    repo.in_environment("prod", "plan", &destroying(), 0).in_environment("staging", "plan", &destroying(), 0);
    let record = repo.would_get(&format!("Move on\n\nStaging plan: {}", &plan(0, 0, 1)[6..]));
    assert_eq!(raised(&record), ["error runs/undisclosed-destroy"]);
}

#[test]
fn one_environment_does_not_speak_for_another_that_changes() {
    let (claim, repo) = ("Move on\n\nPlan: No changes.", Repo::with_var_files());
    repo.write(".git-audit.toml", "[runs]\nrequire-plan = ['stacks/db']\n").commit("Require plans");
    repo.set_input("db", "v2").write("envs/prod.tfvars", "n = 0\n").in_environment("staging", "plan", CLEAN, 0);
    let record = repo.would_get(claim);
    assert_eq!([verdicts(&record, "plan"), raised(&record)], [["consistent"], ["error runs/required"]]);
    repo.in_environment("prod", "plan", CLEAN, 0);
    for message in [claim, "Move on\n\nPlan in both workspaces: No changes."] {
        let record = repo.would_get(message);
        assert_eq!((verdicts(&record, "plan").join(", "), raised(&record).len()), ("confirmed run".into(), 0));
    }

    let repo = Repo::with_stacks();
    for (name, output) in [("prod", &*plan(0, 1, 0)), ("staging", CLEAN)] {
        let unit = format!("live/{name}/db");
        repo.write(&format!("{unit}/terragrunt.hcl"), "inputs = {}\n").pretend(&unit, "terragrunt plan", output, 0);
    }
    repo.git(&["add", "-A"]);
    assert_eq!(verdicts(&repo.would_get(claim), "plan"), ["consistent"]);
    assert_eq!(verdicts(&repo.would_get("Move on\n\nStaging plan: No changes."), "plan"), ["confirmed run"]);
}

#[test]
fn a_fixup_cannot_carry_a_destroy_that_its_rebase_would_drop() {
    let repo = Repo::with_stacks();
    repo.set_input("db", "v2").commit("Move on");
    repo.write("stacks/db/main.tf", resource("main", "v2")).pretend("stacks/db", "tofu apply", DESTROYED, 0);
    repo.commit_all("fixup! Move on").expect(1, "--squash");
    repo.commit_all("squash! Move on").expect(0, "");
    repo.shell("GIT_SEQUENCE_EDITOR=: GIT_EDITOR=: git rebase -qi --autosquash HEAD~2");
    assert_eq!(told(&repo, &["--kind=destroy"]), ["destroy stacks/db terraform_data.replica run"]);
}

#[test]
fn a_destroy_survives_a_fixup_that_rewords_its_commit() {
    let repo = retired();
    let script = "export GIT_SEQUENCE_EDITOR=: GIT_EDITOR=:; git commit -q --fixup=reword:HEAD && git rebase -qi --autosquash main";
    repo.shell(script).expect(0, "");
    assert_eq!(told(&repo, &["--kind=destroy"]), ["destroy stacks/db terraform_data.replica run"]);
}

#[test]
fn the_last_result_of_a_wrapper_does_not_speak_for_those_before_it() {
    let repo = Repo::with_stacks();
    repo.set_input("db", "v2").with_stand_ins("git-audit run --as plan -- tofu version", &(destroying() + CLEAN));
    assert_eq!(verdicts(&repo.would_get("Move on\n\nPlan: No changes."), "plan"), ["consistent"]);
    let second = format!("OpenTofu will perform the following actions:\n{}{UNCHANGED}", plan(0, 0, 0));
    for first in [DESTROYED, "terraform_data.replica: Destruction complete after 0s\nError: try again\n"] {
        let repo = Repo::with_stacks();
        let output = format!("{}{first}{second}", destroying());
        repo.set_input("db", "v2").with_stand_ins("git-audit run --as apply -- tofu version", &output);
        repo.commit_all("Tidy the stack").expect(1, "not named: terraform_data.replica");
    }
}

#[test]
fn a_stack_with_one_environment_need_not_name_it() {
    let claim = "Move on\n\nProd plan: 0 to add, 1 to change, 0 to destroy.";
    assert_eq!(verdicts(&Repo::planned().would_get(claim), "plan"), ["confirmed run"]);
    let repo = Repo::with_var_files();
    repo.set_input("db", "v2").pretend("stacks/db", "tofu plan", &plan(0, 1, 0), 0);
    assert_eq!(verdicts(&repo.would_get(claim), "plan"), ["consistent"]);
}

#[test]
fn a_run_is_bound_to_its_variable_file_and_goes_to_the_commit_of_that() {
    let repo = Repo::with_var_files();
    repo.set_input("db", "v2").in_environment("prod", "plan", &plan(0, 1, 0), 0).write("envs/prod.tfvars", "n = 0\n");
    assert_eq!(raised(&repo.would_get(&format!("Move on\n\n{}", plan(0, 1, 0)))), ["warning runs/stale"]);

    let repo = Repo::with_var_files();
    repo.write("envs/prod.tfvars", "n = 2\n").in_environment("prod", "apply", DESTROYED, 0);
    repo.commit_all("Right-size it").expect(1, "the recorded apply of stacks/db (prod) destroys 1");
    repo.commit_all("Destroy terraform_data.replica").expect(0, "");
    let destroy = &events(&repo, &["--kind=destroy", "--workspace=production"])[0];
    assert_eq!([&destroy["workspace"], &destroy["basis"]], ["prod", "run"]);
    assert!(destroy["actor"].is_string() && destroy["ran_at"].is_string());
    assert_eq!(told(&repo, &["--workspace=staging"]), [""; 0]);
}

#[test]
fn a_unit_is_bound_to_what_its_included_files_name() {
    let root = "inputs = read_terragrunt_config(find_in_parent_folders(\"env.hcl\")).locals\n\
                terraform {\n  source = \"${get_parent_terragrunt_dir()}/modules//db\"\n}\n";
    for path in ["live/prod/env.hcl", "modules/db/main.tf"] {
        let repo = Repo::with_stacks();
        repo.write("root.hcl", root).write("live/prod/env.hcl", "").write("modules/db/main.tf", resource("a", "v1"));
        repo.write("live/prod/db/terragrunt.hcl", "include { path = find_in_parent_folders(\"root.hcl\") }\n");
        repo.commit("Lay it out");
        repo.write(path, "locals {}\n").pretend("live/prod/db", "terragrunt apply", DESTROYED, 0);
        repo.commit_all("Right-size it").expect(1, "runs/undisclosed-destroy");
    }
}

#[test]
fn only_its_own_environment_settles_a_deferred_or_failed_apply() {
    for has_failed in [false, true] {
        let repo = Repo::with_var_files();
        repo.set_input("db", "v2");
        if has_failed {
            repo.in_environment("prod", "apply", "Error: no\n", 1).in_environment("staging", "apply", UNCHANGED, 0);
        }
        repo.commit_all(if has_failed { "Move on" } else { "Move on\n\nNot yet applied to production." }).expect(0, "");
        for (name, settles) in [("staging", false), ("prod", true)] {
            repo.set_input("db", name).in_environment(name, "plan", CLEAN, 0).commit_all("Go on").expect(0, "");
            assert_eq!(events(&repo, &["--kind=deferred"])[0]["settled_by"].is_string(), settles, "{name}");
        }
    }
}

#[test]
fn the_apply_of_a_saved_plan_is_as_partial_as_that_plan() {
    for is_recorded in [true, false] {
        let repo = Repo::with_stacks();
        repo.set_input("db", "v2").write("../saved", "PK").pretend("stacks/db", "tofu plan", &destroying(), 0);
        if is_recorded {
            repo.pretend("stacks/db", "tofu plan -refresh-only -out=../../../saved", CLEAN, 0);
        }
        repo.pretend("stacks/db", "tofu apply ../../../saved", UNCHANGED, 0);
        repo.commit_all("Tidy the stack").expect(1, "runs/undisclosed-destroy");
    }
}

#[test]
fn what_the_programs_print_is_read_as_they_mean_it() {
    let summary = r#"{"@message":"Plan","type":"change_summary","changes":{"operation":"plan"}}"#;
    let outputs = r#"{"@message":"Outputs: 1","type":"outputs","outputs":{"o":{"action":"create"}}}"#;
    let forgets = format!("  # terraform_data.a will no longer be managed by Terraform\n{}", plan(0, 0, 0));
    let (run, of_plan) = ("git-audit run --", "plan stacks/db exit=");
    for (line, output, wanted) in [
        (
            format!("STATUS=2 TF_CLI_ARGS=-detailed-exitcode {run} tofu plan"),
            plan(1, 0, 0),
            format!("{of_plan}2 add=1"),
        ),
        (format!("{run} tofu plan -json"), format!("{summary}\n{outputs}\n"), format!("{of_plan}0 add=0")),
        (format!("{run} tofu plan"), plan(1, 0, 0) + "- Resource targeting is in effect\n", "0 narrowed".into()),
        (format!("{run} terragrunt plan"), CLEAN.replace("matches", "still matches"), "0 narrowed".into()),
        (
            format!("STATUS=1 {run} tofu apply"),
            plan(1, 0, 0) + "Error: Apply discarded.\n",
            format!("{of_plan}1 add=1"),
        ),
        (format!("{run} tofu apply"), CLEAN.into(), "apply stacks/db exit=0 no-changes".into()),
        (
            format!("cd ..; {run} terragrunt plan"),
            format!("STDOUT [db] tofu: {CLEAN}"),
            format!("{of_plan}0 no-changes"),
        ),
        (
            format!(
                "echo PK >p; {run} tofu plan -out p; echo '{UNCHANGED}' >../../../output; {run} tofu apply p; rm p"
            ),
            forgets,
            "apply stacks/db exit=0 add=0 change=0 destroy=0 forget=1 forget:terraform_data.a".into(),
        ),
    ] {
        Repo::with_stacks().with_stand_ins(&line, &output).audit(&["draft"]).expect(0, &wanted);
    }
}

/// A repository whose branch `retire` has destroyed a resource.
pub fn retired() -> Repo {
    let repo = Repo::with_stacks();
    repo.git(&["switch", "-qc", "retire"]);
    repo.write("stacks/db/main.tf", resource("main", "v1")).pretend("stacks/db", "tofu apply", DESTROYED, 0);
    repo.commit_all("Retire the replica").expect(0, "");
    repo
}

#[test]
fn a_run_goes_to_one_branch_and_its_destroy_survives_a_rebase_and_an_amend() {
    let repo = retired();
    repo.git(&["switch", "-q", "main"]);
    repo.write("stacks/db/outputs.tf", "output \"o\" { value = 1 }\n").git(&["add", "-A"]);
    repo.commit_all("Add an output").expect(0, "");
    assert!(repo.run_trailers().is_empty());
    repo.remove(".git/git-audit-runs");
    for step in ["rebase main retire", "commit --amend --no-edit", "commit --amend -m Retire"] {
        repo.git(&step.split(' ').collect::<Vec<_>>());
        assert_eq!(told(&repo, &["--kind=destroy"]), ["destroy stacks/db terraform_data.replica message"], "{step}");
    }
}
