//! A draft always audits clean.

use proptest::prelude::*;

use super::{plan, resource, verdicts};
use crate::support::{Repo, raised};

/// The commands that a generated author runs, each with its output and exit status.
fn commands() -> Vec<(&'static str, String, i32)> {
    let applied = |counts: &str| format!("Apply complete! Resources: {counts}.\n");
    let many: String =
        (0..45).map(|n| format!("  # module.m[\"a b\"].terraform_data.x[{n}] will be destroyed\n")).collect();
    vec![
        ("tofu plan", format!("  # terraform_data.main will be created\n{}", plan(1, 0, 0)), 0),
        ("tofu plan", format!("  # terraform_data.main must be replaced\n{}", plan(1, 2, 1)), 0),
        ("tofu plan", many + &plan(0, 0, 45), 0),
        ("tofu plan", "No changes. Your infrastructure matches the configuration.\n".into(), 0),
        ("tofu plan", "Error: no\n".into(), 1),
        ("tofu plan -target=a.b", plan(0, 3, 0), 0),
        ("tofu import a.b c", "terraform_data.main: Importing from ID \"c\"...\n".into(), 0),
        ("tofu import a.b c", "terraform_data.replica: Importing from ID \"c\"...\nError: no\n".into(), 1),
        ("tofu state rm a.b", "Removed terraform_data.old\n".into(), 0),
        ("tofu apply", applied("0 added, 1 changed, 0 destroyed"), 0),
        (
            "tofu apply",
            "terraform_data.replica: Import complete\n".to_owned()
                + &applied("1 imported, 0 added, 0 changed, 0 destroyed"),
            0,
        ),
        (
            "tofu apply -target=a.b",
            "terraform_data.old: Destruction complete\n".to_owned() + &applied("0 added, 0 changed, 1 destroyed"),
            0,
        ),
        ("tofu apply", "terraform_data.spare: Destruction complete\nError: no\n".into(), 1),
        ("edit", String::new(), 0),
        ("pytest", "7 passed in 0.1s\n".into(), 0),
        ("pytest", "1 failed, 6 passed in 0.1s\n".into(), 1),
        ("pytest -k a", "1 passed in 0.1s\n".into(), 0),
        ("npm test", "# pass 2\n# skipped 1\n".into(), 0),
    ]
}

const PATHS: [&str; 10] = [
    "a.txt",
    "src/b.rs",
    "src/deep/b.rs",
    "Makefile",
    "bin/run",
    "docs/no changes.md",
    "Closes #4.txt",
    "é/ü.py",
    ".env.example",
    "v1.2",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(15), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::with_cases(48) })]

    #[test]
    fn a_draft_audits_clean(
        contents in prop::collection::vec((0..4u8, 0..4u8), PATHS.len()),
        runs in prop::collection::vec((prop::sample::select(commands()), prop::sample::select(&["db", "db", "dns"][..])), 0..7),
    ) {
        let repo = Repo::with_stacks();
        // The same number is the same content, which makes renames.
        let lay_out = |number: fn(&(u8, u8)) -> u8| {
            for (path, number) in PATHS.iter().zip(contents.iter().map(number)) {
                repo.write(path, format!("line {number}\n"));
                (number == 0).then(|| repo.remove(path));
            }
        };
        lay_out(|pair| pair.0);
        repo.commit("Lay the files out");
        lay_out(|pair| pair.1);
        repo.set_input("db", "v2").write("stacks/dns/more.tf", resource("more", "v1")).git(&["add", "-A"]);
        for (number, ((line, output, status), stack)) in runs.iter().enumerate() {
            if *line == "edit" {
                repo.set_input(stack, &number.to_string()).git(&["add", "-A"]);
                continue;
            }
            repo.pretend(&if line.starts_with("tofu") { format!("stacks/{stack}") } else { ".".into() }, line, output, *status);
        }
        let draft = repo.audit(&["draft"]).expect(0, "stacks/db/main.tf").stdout.clone();
        let run = repo.commit_all(&format!("Move on\n\n{draft}"));
        prop_assert!(run.code == 0 && run.stderr.is_empty(), "{}{}", draft, run.stderr);
        let record = repo.check("HEAD");
        prop_assert_eq!(repo.run_trailers().len(), draft.matches("Audit-Run:").count());
        let claims = ["files", "plan", "imports", "tests"].map(|family| verdicts(&record, family)).concat();
        let is_borne_out = |verdict: &String| verdict.starts_with("confirmed") || verdict == "consistent";
        prop_assert!(raised(&record).is_empty() && claims.iter().all(is_borne_out), "{}{:#}", draft, record);
    }
}
