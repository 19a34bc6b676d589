//! Fact-checks git history: parses what a commit message claims, checks it against the tree,
//! and reports what the diff does that the message never says.
//!
//! The API is [`facts`], [`Repository`] and the plain data in [`model`]. Facts and audits implement serde's
//! `Serialize`, and errors are [`anyhow::Error`]s that name their cause.
//!
//! # Facts
//!
//! Parsing needs no repository.
//!
//! ```
//! use git_audit::model::{IssueAction, Stage};
//!
//! let facts = git_audit::facts("Add the log bucket\n\nPlan: 2 to add, 0 to change, 1 to destroy.\n\nCloses #12")?;
//!
//! let plan = &facts.plans[0];
//! assert_eq!((plan.stage, plan.tally.add, plan.at.line), (Stage::Plan, Some(2), 3));
//! assert_eq!(facts.issues[0].action, IssueAction::Closes);
//! # Ok::<(), anyhow::Error>(())
//! ```
//!
//! # Audits
//!
//! The last commit of this repository says "Files removed: old.tf", and leaves that file where it was.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use git_audit::Repository;
//! use git_audit::model::Verdict;
//!
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path();
//! # for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GIT_")) {
//! #     // SAFETY: the example is a process of its own, with one thread so far.
//! #     unsafe { std::env::remove_var(name) };
//! # }
//! # let git = |args: &[&str]| {
//! #     let mut git = std::process::Command::new("git");
//! #     git.current_dir(folder).env("GIT_CONFIG_GLOBAL", folder.join("none")).env("GIT_CONFIG_NOSYSTEM", "1");
//! #     git.args(["-c", "user.name=Test Author", "-c", "user.email=author@example.com"]).args(args);
//! #     assert!(git.output().unwrap().status.success());
//! # };
//! # git(&["init"]);
//! # for (file, message) in [("old.tf", "Start"), ("new.tf", "Tidy up\n\nFiles removed:\n- old.tf")] {
//! #     std::fs::write(folder.join(file), format!("# {file}\n"))?;
//! #     git(&["add", file]);
//! #     git(&["commit", "-m", message]);
//! # }
//! let mut audits = Vec::new();
//! let summary = Repository::open(folder)?.audit(&["HEAD~..HEAD"], |audit| {
//!     audits.push(audit);
//!     ControlFlow::Continue(())
//! })?;
//!
//! assert_eq!((summary.commits, summary.errors, summary.incomplete), (1, 1, None));
//! assert_eq!(audits[0].claims[0].verdict, Verdict::Contradicted);
//! assert_eq!(audits[0].findings[0].rule, "files/listed");
//! assert_eq!(audits[0].findings[0].paths, ["old.tf"]);
//! # Ok::<(), anyhow::Error>(())
//! ```

mod changelog;
mod cli;
mod config;
mod engine;
mod files;
#[cfg(test)]
mod fuzzed;
mod git;
mod hook;
mod init;
mod ledger;
mod library;
mod message;
pub mod model;
mod output;
mod release;
mod rules;
mod runs;
mod sync;
mod terraform;
mod tracker;

/// The `git-audit` program, which reads its own arguments.
pub use cli::main as program;
pub use library::{Repository, facts};
