//! `git-audit install` and `git-audit uninstall`.

use std::io::Write;

use anyhow::{Result, ensure};

use super::destination::Output;
use super::{Context, Status, tell};
use crate::hook::install::Installer;
use crate::hook::{Hook, strict};
use crate::model::Severity;
use crate::output::terminal::plain;

#[derive(clap::Args)]
pub struct InstallArgs {
    /// The hooks to set up [default: commit-msg, and pre-push for what is committed from now on]
    #[arg(value_name = "HOOK", ignore_case = true)]
    hooks: Vec<Hook>,
    /// Let a warning stop a commit once; the same commit, tried again, goes through
    #[arg(long)]
    strict: bool,
}

#[derive(clap::Args)]
pub struct UninstallArgs {
    /// The hooks to take out [default: all of them]
    #[arg(value_name = "HOOK", ignore_case = true)]
    hooks: Vec<Hook>,
}

pub fn install(args: InstallArgs, context: &Context) -> Result<Status> {
    let has_commit_hook = args.hooks.is_empty() || args.hooks.contains(&Hook::CommitMsg);
    ensure!(has_commit_hook || !args.strict, "--strict is for the commit-msg hook, which is not among those named");
    let repo = context.repo()?;
    let (installers, mut out) = (Installer::all(&repo)?, Output::plain(None)?);
    let (by_name, mut status) = (!args.hooks.is_empty(), Status::Clean);
    for &hook in if by_name { &args.hooks[..] } else { &Hook::DEFAULT } {
        for installer in &installers {
            match installer.install(hook, by_name) {
                Ok(done) => writeln!(out, "{}", plain(&done)).and_then(|()| out.flush())?,
                Err(cause) => {
                    tell(Severity::Error, &format!("{cause:#}"));
                    status = Status::Failed;
                }
            }
        }
    }
    if args.strict {
        repo.git(["config", "--local", strict::SETTING, "true"])?;
        writeln!(out, "a warning now stops a commit once; to end that, run `git config --unset {}`", strict::SETTING)?;
    }
    out.finish()?;
    if repo.work_tree().is_none() && !args.hooks.contains(&Hook::PreReceive) {
        tell(Severity::Note, "this repository is bare; to audit pushes to it, run `git-audit install pre-receive`");
    }
    Ok(status)
}

pub fn uninstall(args: UninstallArgs, context: &Context) -> Result<Status> {
    let repo = context.repo()?;
    let (installers, mut out, mut found) = (Installer::all(&repo)?, Output::plain(None)?, false);
    for &hook in if args.hooks.is_empty() { &Hook::ALL[..] } else { &args.hooks } {
        for done in installers.iter().filter_map(|installer| installer.uninstall(hook).transpose()) {
            writeln!(out, "{}", plain(&done?))?;
            found = true;
        }
    }
    if !found {
        writeln!(out, "nothing to remove: `git-audit install` has set up no such hook here")?;
    }
    out.finish().map(|()| Status::Clean)
}
