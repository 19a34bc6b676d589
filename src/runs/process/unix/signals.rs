//! Sees that the command gets each signal once.
//!
//! The command is in our process group. A signal for the group, as from Ctrl-C, reaches it directly; one for this
//! process alone, as a CI runner sends it, must be passed on. The difference matters: Terraform stops cleanly on one
//! interrupt, and can lose state on a second, or on none before a kill.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::channel;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, getpgid, getpgrp, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;

/// How long a signal is held back, in case the command gets it too: `timeout` signals its child and then the group,
/// and git repeats to its child what the group got.
const GRACE: Duration = Duration::from_millis(250);

const PASSED_ON: [i32; 6] = [SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2];

/// Starts the command. From then on this process lives through signals, and passes on those that the command did not get.
pub fn start(command: &mut Command) -> io::Result<Child> {
    // The command inherits what we ignore, such as a hang-up under `nohup`, unless we catch it first.
    let (ignored, fatal): (Vec<i32>, Vec<i32>) = PASSED_ON.iter().partition(|&&signal| is_ignored(signal));
    let (signals, mut canary) = (Signals::new(fatal)?, Canary::new());
    let child = command.spawn()?;
    for signal in ignored {
        signals.add_signal(signal)?;
        // The old one ignores this signal too.
        canary = Canary::new();
    }
    pass_on(signals, canary, Pid::from_child(&child));
    Ok(child)
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only writes the current one into it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

fn pass_on(mut signals: Signals, mut canary: Canary, command: Pid) {
    let (sender, arrivals) = channel();
    thread::spawn(move || signals.forever().try_for_each(|signal| sender.send((signal, Instant::now()))));
    thread::spawn(move || {
        for (signal, arrival) in arrivals {
            thread::sleep(GRACE.saturating_sub(arrival.elapsed()));
            // Some programs, such as `timeout`, start a group of their own.
            let has_it = canary.got(signal, arrival) && getpgid(Some(command)) == Ok(getpgrp());
            if let Some(signal) = Signal::from_named_raw(signal).filter(|_| !has_it) {
                _ = kill_process(command, signal);
            }
        }
    });
}

/// An idle process in our group. A signal does not say whom it was sent to, but only one for the group kills this process.
struct Canary {
    process: Option<Child>,
    /// When the last one was found killed. The signals up to then were for the group, or repeat one that was.
    killed: Option<Instant>,
}

impl Canary {
    fn new() -> Self {
        Self { process: Self::start(), killed: None }
    }

    /// It ends when its input closes, and so with us.
    fn start() -> Option<Child> {
        Command::new("cat").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
    }

    /// Whether the whole group got the signal that we got at this time.
    fn got(&mut self, signal: i32, arrival: Instant) -> bool {
        // Waiting for its end gives the right answer however busy the machine is.
        match std::mem::replace(&mut self.process, Self::start()).map(|mut old| old.wait()) {
            Some(Ok(status)) if status.signal().is_some() => self.killed = Some(Instant::now()),
            Some(_) => {}
            // With no `cat` on the PATH, take the signals that a keyboard sends to be from one.
            None => return signal == SIGINT || signal == SIGQUIT,
        }
        self.killed.is_some_and(|killed| arrival <= killed)
    }
}
