//! The command line: a file for each command.

mod changelog;
mod check;
mod completions;
mod context;
mod destination;
mod draft;
mod explain;
mod facts;
mod hook;
mod init;
mod install;
mod log;
mod man;
mod message;
mod notes;
mod range;
mod release;
mod run;
mod show;
mod sync;
mod trackers;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::model::Severity;
use crate::output::terminal::{paint, plain, severity_style};
use context::Context;

/// Fact-check git history: verify what commit messages claim, and report what they hide.
#[derive(Parser)]
#[command(name = "git-audit", version, max_term_width = 110, after_help = AFTER_HELP)]
struct Cli {
    #[command(flatten)]
    context: Context,
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
With no command, `check` runs: `git-audit main..HEAD` audits a branch.
`git audit --help` opens the man page; if there is none, `git-audit man --install` puts it in place.

Exit status: 0 nothing at or above --fail-on; 1 findings, or a failed sync action; 2 the job could not be done.";

#[derive(Subcommand)]
enum Command {
    /// Audit commits (the default command)
    Check(check::Args),
    /// Show one commit claim by claim, with the evidence
    Show(show::Args),
    /// Print the facts that messages state, as JSON Lines
    Facts(facts::Args),
    /// Run Terraform or the tests, and record the result as proof for the next commit
    Run(run::Args),
    /// Share the runs that `run --attach` recorded
    #[command(subcommand)]
    Notes(notes::Args),
    /// Print what is true of the staged change and its recorded runs, as text for a message
    Draft(draft::Args),
    /// Audit the change log against the tags and the commits
    Changelog(changelog::Args),
    /// Write the audit report of a release or a period
    Release(release::Args),
    /// List what was declared, removed, imported, applied and closed, by resource, stack, issue or author
    Log(log::Args),
    /// Explain a rule, or list the rules
    Explain(explain::Args),
    /// Comment on and close the issues that audited commits name (a dry run without --apply)
    Sync(sync::Args),
    /// Write .git-audit.toml from what the history shows
    Init(init::Args),
    /// Set up git hooks, beside any that are there
    Install(install::InstallArgs),
    /// Take the hooks out again
    Uninstall(install::UninstallArgs),
    /// Print the man page, or install it
    Man(man::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// What the hooks call
    #[command(subcommand)]
    Hook(hook::Args),
}

/// How a command that did its job ends. One that could not returns an error, which ends with 2.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Clean = 0,
    Findings = 1,
    /// For a command that has given the cause itself, and more after it.
    Failed = 2,
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    let Cli { context, command } = Cli::parse_from(with_command(std::env::args_os().collect()));
    match context.enter().and_then(|()| run(command, &context)) {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) => {
            tell(Severity::Error, &format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(command: Command, context: &Context) -> Result<Status> {
    match command {
        Command::Check(args) => check::run(args, context),
        Command::Show(args) => show::run(args, context),
        Command::Facts(args) => facts::run(args, context),
        Command::Run(args) => run::run(args, context),
        Command::Notes(args) => notes::run(args, context),
        Command::Draft(args) => draft::run(args, context),
        Command::Changelog(args) => changelog::run(args, context),
        Command::Release(args) => release::run(args, context),
        Command::Log(args) => log::run(args, context),
        Command::Explain(args) => explain::run(args),
        Command::Sync(args) => sync::run(args, context),
        Command::Init(args) => init::run(args, context),
        Command::Install(args) => install::install(args, context),
        Command::Uninstall(args) => install::uninstall(args, context),
        Command::Man(args) => man::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Hook(args) => hook::run(args, context),
    }
}

/// Writes one line to standard error.
fn tell(severity: Severity, message: &str) {
    let _ = writeln!(anstream::stderr(), "{}: {}", paint(severity_style(severity), severity), plain(message));
}

/// Puts `check` after the global options unless a command, or a request for help, stands there.
fn with_command(mut args: Vec<OsString>) -> Vec<OsString> {
    const GLOBAL: [&str; 5] = ["-C", "--config", "--color", "--jobs", "-j"];
    let mut at = 1;
    while let Some(arg) = args.get(at).and_then(|arg| arg.to_str()) {
        match GLOBAL.iter().find_map(|option| arg.strip_prefix(option).map(|rest| (option.len(), rest))) {
            Some((_, "")) => at += 2,
            Some((length, rest)) if length == 2 || rest.starts_with('=') => at += 1,
            _ if ["help", "-h", "--help", "-V", "--version"].contains(&arg) || Command::has_subcommand(arg) => {
                return args;
            }
            _ => break,
        }
    }
    if at <= args.len() {
        args.insert(at, "check".into());
    }
    args
}

/// The names of the commands, for suggesting one in place of a mistyped revision.
fn command_names() -> Vec<String> {
    Cli::command().get_subcommands().map(|command| command.get_name().to_owned()).collect()
}
