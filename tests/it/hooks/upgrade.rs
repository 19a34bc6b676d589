//! What the first version stored in a repository, word for word, still works.

use super::{REMOVES_A, STATE};
use crate::support::Repo;

const CONFIGURATION: &str = r#"forbid-waiver-trailers = false

[rules]
values = "off"
"counts/mismatch" = "error"
"undisclosed/promise" = "warning"

[issues]
prefixes = ["ops", "PLAT"]

[terraform]
stacks = ["stacks/*"]

[generated]
patterns = ["*.gen.yaml"]
allow = ["stacks/*/backend.tf"]

[[contract]]
subject = '^state\('
paths = ["state/"]

[style]
no-wip = true

[skip]
authors = ["release-bot", "renovate[bot]", '^Nightly .* <ci@']
subjects = ['^chore\(release\)']

[[waiver]]
commit = "WAIVED"
rules = ["files/listed"]
reason = "a.tf went in the next commit"

[baseline]
commit = "BASELINE"
reason = "before git-audit"
"#;

const COMMIT_MSG: &str = r#"#!/bin/sh
# Begin git-audit. `git-audit uninstall` removes the lines from here to its end.
git_audit=git-audit
command -v "$git_audit" >/dev/null || git_audit=$(git config audit.program || :)
if ! command -v "$git_audit" >/dev/null; then
  echo "$0: git-audit is not on PATH; install it, or remove it from this hook" >&2
  exit 2
fi
exec "$git_audit" hook commit-msg "$@"
# End git-audit.
"#;

const CHAINED_PRE_PUSH: &str = r#"#!/bin/sh
# Begin git-audit. `git-audit uninstall` removes the lines from here to its end.
earlier=$(CDPATH='' cd -P -- "$(dirname -- "$0")" && pwd).before-git-audit/pre-push
refs=$(cat && echo .)
if [ -x "$earlier" ]; then
  printf %s "${refs%.}" | "$earlier" "$@" || exit
fi
git_audit=git-audit
command -v "$git_audit" >/dev/null || git_audit=$(git config audit.program || :)
if ! command -v "$git_audit" >/dev/null; then
  echo "$0: git-audit is not on PATH; install it, or remove it from this hook" >&2
  exit 2
fi
printf %s "${refs%.}" | "$git_audit" hook pre-push "$@"
# End git-audit.
"#;

#[test]
fn its_configuration_and_waivers_hold() {
    let repo = Repo::stocked(&[]);
    let baseline = repo.write("b.tf", "# 2\n").commit(REMOVES_A);
    let waived = repo.write("b.tf", "# 3\n").commit(REMOVES_A);
    repo.write("demo/terraform.tfstate", STATE).commit("Go on\n\nAudit-Waive: generated/undisclosed the demo needs it");
    repo.write("b.tf", "# 4\n").commit(format!("{REMOVES_A}\nAudit-Waive: files, counts it describes the series"));
    for author in ["release-bot <a@example.com>", "renovate[bot] <b@example.com>", "Nightly build <ci@example.com>"] {
        repo.git(&["commit", "--allow-empty", "--author", author, "-m", REMOVES_A]);
    }
    repo.write(".git-audit.toml", CONFIGURATION.replace("WAIVED", &waived[..8]).replace("BASELINE", &baseline[..8]));
    repo.audit(&[]).expect(0, "no errors or warnings (4 waived, 3 skipped)");
}

#[test]
fn its_hooks_run_stay_as_strict_and_can_be_taken_out() {
    let (repo, earlier) = (Repo::stocked(&[]).with_origin(&[]), "#!/bin/sh\necho the earlier hook\n");
    repo.script(".git/hooks/commit-msg", COMMIT_MSG).script(".git/hooks/pre-push", CHAINED_PRE_PUSH);
    repo.script(".git/hooks.before-git-audit/pre-push", earlier).git(&["config", "audit.program", "/opt/git-audit"]);
    repo.attempt(&["commit", "--allow-empty", "-m", REMOVES_A]).stopped("files/listed");
    repo.commit(REMOVES_A);
    repo.audit(&["install"]).expect(0, "commit-msg: already installed").expect(0, "pre-push: already installed");
    repo.attempt(&["push", "origin", "main"]).stopped("files/listed").expect(1, "the earlier hook");
    repo.audit(&["uninstall"]).expect(0, "the earlier hook is back");
    assert_eq!(repo.read(".git/hooks/pre-push"), earlier);
    assert!(!repo.path.join(".git/hooks/commit-msg").exists());
}

const RUNS: &str = r#"[runs]
require-plan = ["stacks/*"]
require-tests = ["src"]
require-for-claims = ["plan", "imports", "tests"]
"#;

const WAITING_PLAN: &str = r#"{"runs":["v1 tofu plan stacks/db exit=0 add=0 change=1 destroy=0 update:terraform_data.main at=2027-01-02T19:02:21.998Z"],"content":{"base":"BASE","edits":{"src/test_sum.py":{"id":"f41cae4257a91f5b19e1e9cdc57c38934104b3ce","executable":false,"fingerprint":"f41cae4257a91f5b19e1e9cdc57c38934104b3ce"},"stacks/db/main.tf":{"id":"08e69e4ffba3d797e50b7d0ec5a26374076fd6ce","executable":false,"fingerprint":"2f7071869037c4d693a6c6a4b79b5a31b25a92419a35ed215a8996390ce24c49"}}},"plan_file":null}"#;

const WAITING_TESTS: &str = r#"{"runs":["v1 pytest tests . exit=0 pass=1 fail=0 skip=0 at=2027-01-02T19:02:22.015Z"],"content":{"base":"BASE","edits":{"src/test_sum.py":{"id":"f41cae4257a91f5b19e1e9cdc57c38934104b3ce","executable":false,"fingerprint":"f41cae4257a91f5b19e1e9cdc57c38934104b3ce"},"stacks/db/main.tf":{"id":"08e69e4ffba3d797e50b7d0ec5a26374076fd6ce","executable":false,"fingerprint":"08e69e4ffba3d797e50b7d0ec5a26374076fd6ce"}}},"plan_file":null}"#;

const CLAIMS: &str = "Use two\n\nPlan: 0 to add, 1 to change, 0 to destroy.\n\nAll tests pass.\n";

const TRAILERS: &str = "\
Audit-Run: v1 tofu plan stacks/db exit=0 add=0 change=1 destroy=0 update:terraform_data.main at=2027-01-02T19:02:21.998Z seal=556849867ec6a383
Audit-Run: v1 pytest tests . exit=0 pass=1 fail=0 skip=0 at=2027-01-02T19:02:22.015Z seal=bd15e8d2205940b0
";

const PRE_PUSH: &str = r#"#!/bin/sh
# Begin git-audit. `git-audit uninstall` removes the lines from here to its end.
refs=$(cat && echo .)
git_audit=git-audit
command -v "$git_audit" >/dev/null || git_audit=$(git config audit.program || :)
if ! command -v "$git_audit" >/dev/null; then
  echo "$0: git-audit is not on PATH; install it, or remove it from this hook" >&2
  exit 2
fi
printf %s "${refs%.}" | "$git_audit" hook pre-push "$@" || exit
if [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] && command -v git-lfs >/dev/null; then
  printf %s "${refs%.}" | git lfs pre-push "$@" || exit
fi
# End git-audit.
"#;

/// The work tree on which the runs above were recorded, and the id of its HEAD.
fn before_the_runs() -> (Repo, String) {
    let repo = Repo::new();
    let write = |number: u8| {
        repo.write("stacks/db/main.tf", format!("resource \"terraform_data\" \"main\" {{\n  input = {number}\n}}\n"));
        repo.write("src/test_sum.py", format!("def test_sum():\n    assert {number}\n"));
    };
    write(1);
    let base = repo.write(".git-audit.toml", RUNS).commit("Start");
    write(2);
    (repo, base)
}

#[track_caller]
fn assert_proven(repo: &Repo) {
    let run = repo.audit(&["show", "--fail-on", "warning"]);
    run.expect(0, "confirmed    plan").expect(0, "confirmed    tests");
}

#[test]
fn its_trailers_prove_their_runs_and_outlast_an_amend() {
    let (repo, _) = before_the_runs();
    repo.commit(format!("{CLAIMS}\n{TRAILERS}"));
    assert_proven(&repo);
    repo.script(".git/hooks/commit-msg", COMMIT_MSG).git(&["commit", "--amend", "-m", CLAIMS]);
    assert_proven(&repo);
}

#[test]
fn its_waiting_runs_reach_the_commit_that_requires_them() {
    let (repo, base) = before_the_runs();
    repo.script(".git/hooks/commit-msg", COMMIT_MSG).attempt(&["commit", "-am", CLAIMS]).stopped("runs/required");
    repo.write(".git/git-audit-runs/20270102T190221.998654313-5643.terraform", WAITING_PLAN.replace("BASE", &base));
    repo.write(".git/git-audit-runs/20270102T190222.015188431-5652.tests", WAITING_TESTS.replace("BASE", &base));
    repo.attempt(&["commit", "-qam", CLAIMS]).silent();
    assert_proven(&repo);
}

#[test]
fn its_default_push_hook_goes_by_when_a_commit_was_made() {
    let repo = Repo::stocked(&[]).with_origin(&[]);
    repo.commit(REMOVES_A);
    repo.script(".git/hooks/pre-push", PRE_PUSH).git(&["config", "audit.pushSince", "2027-01-02T19:02:21Z"]);
    repo.attempt(&["push", "-q", "origin", "main"]).silent();
    repo.set_clock(1_800_000_000);
    repo.git(&["commit", "--allow-empty", "--date=2020-01-01T00:00:00Z", "-m", REMOVES_A]);
    repo.attempt(&["push", "origin", "main"]).stopped("files/listed");
}
