//! Recorded runs and saved plans. Most tests use a stand-in that prints what it is told; `real` uses the programs.

mod closing;
mod draft;
mod environments;
mod ledger;
mod lifecycle;
mod pipelines;
#[cfg(target_os = "linux")]
mod process;
mod real;
mod required;
mod saved;
mod test_runners;
mod verdicts;

use serde_json::Value;

use crate::support::{BINARY, Repo, Run};

fn resource(name: &str, input: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n  input = \"{input}\"\n}}\n")
}

fn plan(add: u32, change: u32, destroy: u32) -> String {
    format!("Plan: {add} to add, {change} to change, {destroy} to destroy.\n")
}

/// The verdict and basis of each claim of a family, as `confirmed run`, `consistent` or `unverifiable`.
fn verdicts(record: &Value, family: &str) -> Vec<String> {
    let claims = record["claims"].as_array().unwrap().iter().filter(|claim| claim["family"] == family);
    let verdict = |claim: &Value| match (claim["verdict"].as_str().unwrap(), claim["basis"].as_str()) {
        (verdict, Some(basis)) => format!("{verdict} {basis}"),
        _ if claim["consistent"] == true => "consistent".to_owned(),
        (verdict, None) => verdict.to_owned(),
    };
    claims.map(verdict).collect()
}

impl Repo {
    /// The stacks `db` and `dns` with two resources each, a program, and the hooks.
    fn with_stacks() -> Self {
        let repo = Self::new();
        for stack in ["db", "dns"] {
            repo.write(&format!("stacks/{stack}/main.tf"), resource("main", "v1") + &resource("replica", "v1"));
        }
        repo.write(".gitignore", ".terra*\n*.tfstate*\n").write("src/app.py", "print(1)\n").commit("Start");
        repo.audit(&["install"]).expect(0, "installed");
        repo
    }

    /// Sets the input of `main` in a stack.
    fn set_input(&self, stack: &str, input: &str) -> &Self {
        self.write(&format!("stacks/{stack}/main.tf"), resource("main", input) + &resource("replica", "v1"))
    }

    /// Records `line`, whose program is a stand-in that prints `output` and ends with `status`.
    #[track_caller]
    fn pretend(&self, folder: &str, line: &str, output: &str, status: i32) -> &Self {
        let (program, args) = line.split_once(' ').unwrap_or((line, ""));
        let path = self.scratch.path().join(program);
        self.write("../output", output)
            .write(&format!("../{program}"), format!("#!/bin/sh\ncat \"${{0%/*}}/output\"\nexit {status}\n"));
        let run =
            self.shell(&format!("chmod +x '{0}' && cd {folder} && '{BINARY}' run -- '{0}' {args}", path.display()));
        assert_eq!((run.code, run.stdout.as_str(), run.stderr.as_str()), (status, output, ""));
        self
    }

    /// Changes `db`, and records a plan with one change.
    pub fn planned() -> Self {
        let repo = Self::with_stacks();
        repo.set_input("db", "v2").pretend("stacks/db", "tofu plan", &plan(0, 1, 0), 0);
        repo
    }

    /// `git commit -a` through the hook.
    fn commit_all(&self, message: &str) -> Run {
        Run::of(self.command("git").args(["commit", "-qa", "--allow-empty", "-m", message]), b"")
    }

    /// The record that a message would get with what is staged and all tracked changes.
    #[track_caller]
    fn would_get(&self, message: &str) -> Value {
        self.git(&["add", "-u"]);
        self.check_message(message)
    }

    /// The record of HEAD in a clone, which has no local records.
    #[track_caller]
    fn in_clone(&self) -> Value {
        let clone = Self::new();
        clone.git(&["pull", "-q", self.path.to_str().unwrap(), "HEAD"]);
        clone.check("HEAD")
    }

    /// HEAD's trailers as git itself reads them.
    fn run_trailers(&self) -> Vec<String> {
        self.git(&["log", "-1", "--format=%(trailers:key=Audit-Run)"]).lines().map(str::to_owned).collect()
    }
}
