//! `git-audit run`.

use std::ffi::OsString;
use std::io::ErrorKind;

use super::{Context, tell};
use crate::model::Severity;
use crate::runs::command::Command;
use crate::runs::process::{self, Ending};
use crate::runs::{Kind, Recorder, hint_for_unknown};

#[derive(clap::Args)]
pub struct Args {
    /// What the command does, if it is none that git-audit knows
    #[arg(long = "as", value_name = "KIND", ignore_case = true)]
    kind: Option<Declared>,
    /// Record the run on HEAD, in a git note, and not for the next commit; `notes push` shares it
    #[arg(long)]
    attach: bool,
    /// The command, after `--`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND", value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Declared {
    Tests,
    Plan,
    Apply,
    Import,
}

/// Ends the process as the command ends. A fault in recording is a warning, and never fails the command.
pub fn run(Args { kind, attach, command: words }: Args, context: &Context) -> ! {
    let kind = kind.map(|kind| match kind {
        Declared::Tests => Kind::Tests,
        Declared::Plan => Kind::Plan,
        Declared::Apply => Kind::Apply,
        Declared::Import => Kind::Import,
    });
    let complain = |error: anyhow::Error| tell(Severity::Warning, &format!("this run is not recorded: {error:#}"));
    let known = Command::recognise(&words, kind);
    let repo = context.repo().ok();
    if let Some(hint) =
        repo.as_ref().filter(|_| known.is_none()).and_then(|repo| hint_for_unknown(repo.git_dir(), &words))
    {
        tell(Severity::Note, &hint);
    }
    let recorder =
        repo.as_ref().zip(known).and_then(|(repo, known)| Recorder::start(repo, known).map_err(complain).ok()?);
    if attach && recorder.is_none() {
        tell(Severity::Warning, "nothing is attached: that needs a work tree, and a known command or --as");
    }
    let mut command = std::process::Command::new(&words[0]);
    command.args(&words[1..]);
    let ended = match recorder {
        None => process::become_command(command).map(Ending::from),
        Some(mut recorder) => {
            let ended = match recorder.reads_output() {
                true => process::watch(command, recorder.changes_state(), |line| recorder.read(line)),
                false => process::wait(command).map(Ending::from),
            };
            let warn = |warnings: Vec<String>| warnings.iter().for_each(|warning| tell(Severity::Warning, warning));
            ended.inspect(|ending| recorder.finish(ending.status, attach).map_or_else(complain, warn))
        }
    };
    match ended {
        Ok(Ending { status, write_error: Some(error) })
            if status.success() && error.kind() == ErrorKind::BrokenPipe =>
        {
            process::exit_on_closed_pipe()
        }
        Ok(Ending { status, write_error: Some(error) }) if error.kind() != ErrorKind::BrokenPipe => {
            tell(Severity::Error, &format!("cannot write the output of {}: {error}", words[0].display()));
            if status.success() { std::process::exit(1) } else { process::exit_like(status) }
        }
        Ok(Ending { status, .. }) => process::exit_like(status),
        Err(error) => {
            tell(Severity::Error, &format!("cannot run {}: {error}", words[0].display()));
            // As a shell ends for a command that it cannot find, or cannot start.
            std::process::exit(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
        }
    }
}
