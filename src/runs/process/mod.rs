//! Runs a command as it would run alone, and reads along.
//!
//! The command keeps our standard input, process group and controlling terminal, so prompts, Ctrl-C and Ctrl-Z reach it
//! directly. Only its output passes through here: by a pseudo-terminal where it is bound for a terminal, else by a pipe.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

pub use system::{become_command, exit_like};

/// How long to wait for more output once the command has ended. Only a daemon that it left behind makes us wait.
const PATIENCE: Duration = Duration::from_secs(1);

/// How much output is dropped after its reader has gone. Terraform can lose state on a closed pipe, so the pipe stays
/// open for it; but a command that prints without end must be stopped as it would be alone.
const MOST_DROPPED: usize = 16 << 20;

/// How much output is passed on once the command has ended. What it left in the pipes is far less.
const MOST_AFTER_END: usize = 16 << 20;

/// The rest of a longer line is passed on unread.
const LONGEST_LINE: usize = 4 << 20;

/// One way for output, from the command to where it was bound.
struct Channel {
    from: File,
    to: File,
}

enum Event {
    Output(usize, Vec<u8>),
    Ended(io::Result<ExitStatus>),
}

/// Runs the command to its end, and gives `read` each line that it prints.
pub fn watch(mut command: Command, mut read: impl FnMut(&str)) -> io::Result<ExitStatus> {
    let channels = system::connect(&mut command)?;
    let mut child = command.spawn()?;
    // It holds the writing ends, and so would keep the output from ending.
    drop(command);
    system::stand_by(&child, &channels);
    let (sender, events) = sync_channel(16);
    let mut outlets = Vec::new();
    for (number, Channel { from, to }) in channels.into_iter().enumerate() {
        let (sender, dropped) = (sender.clone(), Arc::new(AtomicUsize::new(0)));
        outlets.push(Outlet { to, line: Vec::new(), dropped: dropped.clone() });
        thread::spawn(move || listen(number, from, &sender, &dropped));
    }
    thread::spawn(move || sender.send(Event::Ended(child.wait())));
    let status = relay(&events, |number, bytes| outlets[number].pass(bytes, &mut read));
    outlets.iter().for_each(|outlet| read(&String::from_utf8_lossy(&outlet.line)));
    status
}

fn listen(number: usize, mut from: File, sender: &SyncSender<Event>, dropped: &AtomicUsize) {
    let mut buffer = vec![0; 64 << 10];
    while dropped.load(Relaxed) <= MOST_DROPPED {
        match from.read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            // A pseudo-terminal ends with an error.
            Ok(0) | Err(_) => return,
            Ok(length) => _ = sender.send(Event::Output(number, buffer[..length].to_vec())),
        }
    }
}

fn relay(events: &Receiver<Event>, mut pass: impl FnMut(usize, &[u8])) -> io::Result<ExitStatus> {
    let status = loop {
        match events.recv().map_err(io::Error::other)? {
            Event::Output(number, bytes) => pass(number, &bytes),
            Event::Ended(status) => break status,
        }
    };
    // Time spent on a slow reader does not count.
    let (mut patience, mut room) = (PATIENCE, MOST_AFTER_END);
    while let (start, Ok(Event::Output(number, bytes))) = (Instant::now(), events.recv_timeout(patience))
        && room > 0
    {
        (patience, room) = (patience.saturating_sub(start.elapsed()), room.saturating_sub(bytes.len()));
        pass(number, &bytes);
    }
    status
}

/// Where one channel's output goes, with the line that is not finished yet.
struct Outlet {
    to: File,
    line: Vec<u8>,
    /// The bytes that found no reader.
    dropped: Arc<AtomicUsize>,
}

impl Outlet {
    fn pass(&mut self, bytes: &[u8], read: &mut impl FnMut(&str)) {
        if self.write(bytes).is_err() {
            self.dropped.fetch_add(bytes.len(), Relaxed);
        }
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(&part[..part.len().min(LONGEST_LINE - self.line.len())]);
            if part.ends_with(b"\n") {
                read(&String::from_utf8_lossy(&self.line));
                self.line.clear();
            }
        }
    }

    /// The command can make a terminal that it shares with us non-blocking, as Node.js does.
    fn write(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            match self.to.write(bytes) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(length) => bytes = &bytes[length..],
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    thread::sleep(Duration::from_millis(1))
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
