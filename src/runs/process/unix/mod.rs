//! Pipes, terminals and signals on Unix.

mod signals;
mod terminal;

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};

pub(super) use self::signals::start;
use self::terminal::Terminal;
use super::Channel;

/// Puts the command in the place of this process. It returns only if that fails.
pub fn become_command(mut command: Command) -> io::Result<ExitStatus> {
    Err(command.exec())
}

/// Exits with the command's status, or dies of the same signal, so that Ctrl-C also stops a shell loop around `run`.
pub fn exit_like(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal() {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    std::process::exit(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)))
}

/// Ends as a command does that writes to a pipe with no reader.
pub fn exit_on_closed_pipe() -> ! {
    exit_like(ExitStatus::from_raw(signal_hook::consts::SIGPIPE))
}

/// Leaves a process to carry the output of a daemon, which would otherwise die on its next write.
pub(super) fn hand_over(channel: &Channel) -> io::Result<()> {
    let (from, to) = (channel.from.try_clone()?, channel.to.try_clone()?);
    Command::new("cat").stdin(from).stdout(to).stderr(Stdio::null()).process_group(0).spawn().map(drop)
}

/// Leads the command's output through us. Streams that are bound for one place share a channel, and so keep their order.
pub(super) fn connect(command: &mut Command) -> io::Result<Vec<Channel>> {
    let out = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let err = File::from(io::stderr().as_fd().try_clone_to_owned()?);
    let identity = |file: &File| file.metadata().map(|file| (file.dev(), file.ino()));
    let shared = identity(&out)? == identity(&err)?;
    let (first, inlet) = open(out)?;
    command.stdout(inlet.try_clone()?);
    if shared {
        command.stderr(inlet);
        return Ok(vec![first]);
    }
    let (second, inlet) = open(err)?;
    command.stderr(inlet);
    Ok(vec![first, second])
}

/// A channel to `to`, and the end that the command writes to.
fn open(to: File) -> io::Result<(Channel, OwnedFd)> {
    if !to.is_terminal() {
        let (from, inlet) = io::pipe()?;
        return Ok((Channel { from: OwnedFd::from(from).into(), to, copy_modes: Box::new(|| ()) }, inlet.into()));
    }
    let (terminal, from, inlet) = Terminal::open(&to)?;
    Ok((Channel { from, to, copy_modes: Box::new(move || _ = terminal.copy_modes()) }, inlet))
}
