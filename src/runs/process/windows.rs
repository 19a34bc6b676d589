//! Pipes and Ctrl-C on Windows.

use std::io;
use std::os::windows::io::{AsHandle, BorrowedHandle, OwnedHandle};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::Channel;

/// Runs the command on our own streams.
pub fn become_command(command: Command) -> io::Result<ExitStatus> {
    super::wait(command)
}

/// Ends as the command did.
pub fn exit_like(status: ExitStatus) -> ! {
    std::process::exit(status.code().unwrap_or(1))
}

/// Ends as a command does that writes to a pipe with no reader.
pub fn exit_on_closed_pipe() -> ! {
    std::process::exit(1)
}

/// No program for this comes with Windows.
pub(super) fn hand_over(_: &Channel) -> io::Result<()> {
    Ok(())
}

/// Leads the command's output through us.
pub(super) fn connect(command: &mut Command) -> io::Result<Vec<Channel>> {
    let open = |to: BorrowedHandle<'_>| {
        let (from, inlet) = io::pipe()?;
        let (from, to) = (OwnedHandle::from(from).into(), to.try_clone_to_owned()?.into());
        io::Result::Ok((Channel { from, to, copy_modes: Box::new(|| ()) }, inlet))
    };
    let ((out, out_inlet), (err, err_inlet)) = (open(io::stdout().as_handle())?, open(io::stderr().as_handle())?);
    command.stdout(out_inlet).stderr(err_inlet);
    Ok(vec![out, err])
}

/// Starts the command. From then on this process lives through Ctrl-C, which the console gives the command too.
pub(super) fn start(command: &mut Command) -> io::Result<Child> {
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::new(AtomicBool::new(false)))?;
    command.spawn()
}
