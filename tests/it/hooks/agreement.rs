//! Properties: the hook sees the tree and the message that git stores, and so says what `check` says.

#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "one property holds on Linux only"))]

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::STATE;
use crate::support::Repo;

/// Names that sort differently as files and as folders, and some that rules look for.
const PATHS: &[&str] = &["a.tf", "b.tf", "lib/c.tf", "lib.tf", "lib-x/d.tf", "lib/deep/e.tf", "lib/terraform.tfstate"];
const CONTENTS: &[&str] = &["# one\n", "# two\n# three\n", STATE, "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> side\n"];
const PARAGRAPHS: &[&str] = &[
    "Files removed:\n- a.tf",
    "Files added:\r\n- lib.tf  \r\n- lib/deep/e.tf",
    "Files changed:\n- b.tf\n- lib/c.tf",
    "Remove lib/c.tf.",
    " 2 files changed, 3 insertions(+), 1 deletion(-)",
    "# MARK in a comment",
    "; MARK in another",
    "\n\n",
    "# ------------------------ >8 ------------------------\nMARK under the scissors",
    "Audit-Waive: generated it is a fixture",
];

/// Gives each way of cleaning a message a visible effect, and shows the line on which the message ends.
/// Naming `files/stated` makes its hook-only warnings show in `check` too.
const CONFIG: &str =
    "rules.'files/stated' = 'warning'\n[[style.pattern]]\nforbid = 'MARK'\n[[style.pattern]]\nforbid = '.\\z'\n";

#[derive(Clone, Debug)]
struct Edit {
    path: &'static str,
    /// `None` deletes the file.
    content: Option<&'static str>,
    staging: &'static str,
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let edit =
        (select(PATHS), prop::option::weighted(0.7, select(CONTENTS)), select(&["--all", "--all", "-N", ""][..]));
    prop::collection::vec(edit.prop_map(|(path, content, staging)| Edit { path, content, staging }), 0..5)
}

fn apply(repo: &Repo, edits: &[Edit]) {
    for Edit { path, content, staging } in edits {
        match content {
            Some(content) => _ = repo.write(path, content),
            None => _ = std::fs::remove_file(repo.path.join(path)),
        }
        if !staging.is_empty() {
            repo.attempt(&["add", staging, path]);
        }
    }
}

#[derive(Clone, Debug)]
struct Step {
    edits: Vec<Edit>,
    paragraphs: Vec<&'static str>,
    editor: bool,
    settings: Vec<&'static str>,
    options: Vec<&'static str>,
}

fn step() -> impl Strategy<Value = Step> {
    let one_of = |choices: &'static [&'static str]| prop::option::weighted(0.4, select(choices));
    let settings = vec![
        one_of(&["core.commentChar=;", "core.commentChar=auto"]),
        one_of(&[
            "commit.cleanup=strip",
            "commit.cleanup=scissors",
            "commit.cleanup=whitespace",
            "commit.verbose=true",
        ]),
    ];
    let options = vec![
        one_of(&["--amend"]),
        one_of(&["--cleanup=verbatim", "--cleanup=strip", "--cleanup=scissors", "--cleanup=default"]),
        one_of(&["-v", "--no-verbose", "--signoff"]),
        one_of(&["--all", "lib", ":/"]),
    ];
    let given = |choices: Vec<Option<&'static str>>| choices.into_iter().flatten().collect();
    (
        edits(),
        prop::collection::vec(select(PARAGRAPHS), 0..4),
        any::<bool>(),
        settings.prop_map(given),
        options.prop_map(given),
    )
        .prop_map(|(edits, paragraphs, editor, settings, options)| Step {
            edits,
            paragraphs,
            editor,
            settings,
            options,
        })
}

/// The findings in a text report, less the lines that name the commit.
fn findings(report: &str) -> Vec<String> {
    let blocks = report.split("\n\n").filter(|block| block.starts_with("error[") || block.starts_with("warning["));
    blocks
        .map(|block| {
            block
                .lines()
                .filter(|line| !["-->", "= commit:"].iter().any(|start| line.trim().starts_with(start)))
                .collect::<Vec<_>>()
                .join("\n")
        })
        .collect()
}

fn rule(finding: &str) -> Option<&str> {
    finding.split(['[', ']']).nth(1)
}

fn config(cases: u32) -> Config {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { cases };
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 100, ..Config::default() }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    #[cfg(target_os = "linux")]
    fn the_hook_and_check_agree(steps in prop::collection::vec(step(), 5), split in any::<bool>()) {
        let repo = Repo::stocked(&[]);
        repo.git(&["config", "core.splitIndex", &split.to_string()]);
        // This hook records the verdict and lets the commit be made, so that `check` has it to look at.
        repo.write("../config.toml", CONFIG).script(
            ".git/hooks/commit-msg",
            "#!/bin/sh\ngit-audit --config ../config.toml hook commit-msg \"$1\" 2>../said\necho $? >../status\n",
        );
        for Step { edits, paragraphs, editor, settings, options } in steps {
            apply(&repo, &edits);
            let message = format!("Work\n\n{}\n", paragraphs.join("\n\n"));
            let mut args: Vec<&str> = settings.iter().flat_map(|setting| ["-c", setting]).collect();
            args.extend(["commit", "--allow-empty"].iter().chain(&options));
            let run = if editor { repo.edit(&args, &message) } else { repo.attempt(&[&args[..], &["-m", &message]].concat()) };
            if run.code != 0 {
                run.expect(1, "did not match any file");
                continue;
            }
            let check = repo.audit(&["--config", "../config.toml", "check", "-n", "1"]);
            let (said, later) = (findings(&repo.read("../said")), findings(&check.stdout));
            let status: i32 = repo.read("../status").trim().parse().unwrap();
            if !said.iter().any(|finding| finding.contains("work tree") || finding.contains("staged")) {
                prop_assert_eq!((said, status), (later, check.code));
            } else {
                // What is left in the work tree may make the hook surer, and never less so.
                prop_assert!(later.iter().all(|it| said.iter().any(|own| rule(own) == rule(it))), "{said:?} {later:?}");
                prop_assert!((check.code..=1).contains(&status));
            }
            prop_assert!(check.stdout.contains("style/pattern"));
        }
    }
}
