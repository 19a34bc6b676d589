//! Runs a command as it would run alone, and reads along.
//!
//! The command keeps our standard input, process group and controlling terminal, so prompts, Ctrl-C and Ctrl-Z reach it
//! directly. Only its output passes through here: by a pseudo-terminal where it is bound for a terminal, else by a pipe.

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

pub use system::{become_command, exit_like, exit_on_closed_pipe};

/// How long to wait for more output once the command has ended. Only a daemon that it left behind makes us wait.
const PATIENCE: Duration = Duration::from_secs(1);

/// How much output is dropped after a write has failed. Then the command's own writes fail, in case it prints without end.
const MOST_DROPPED: usize = 16 << 20;

/// How much output is passed on once the command has ended. What it left in the pipes is far less.
const MOST_AFTER_END: usize = 16 << 20;

/// The rest of a longer line is passed on unread.
const LONGEST_LINE: usize = 4 << 20;

/// One way for output, from the command to where it was bound.
struct Channel {
    from: File,
    to: File,
    /// Where `to` is a terminal, gives it the modes that the command has set on its own end.
    copy_modes: Box<dyn Fn() + Send + Sync>,
}

/// How a command ended.
pub struct Ending {
    pub status: ExitStatus,
    /// Why some of its output could not be written.
    pub write_error: Option<io::Error>,
}

impl From<ExitStatus> for Ending {
    fn from(status: ExitStatus) -> Self {
        Self { status, write_error: None }
    }
}

enum Event {
    Output(usize, Vec<u8>),
    Ended(io::Result<ExitStatus>),
}

/// Runs the command to its end, on our own streams.
pub fn wait(mut command: Command) -> io::Result<ExitStatus> {
    system::start(&mut command)?.wait()
}

/// Runs the command to its end, and gives `read` each line that it prints.
///
/// A closed pipe kills Terraform before it saves its state. So a command that `changes_state` outlives its reader.
pub fn watch(mut command: Command, changes_state: bool, mut read: impl FnMut(&str)) -> io::Result<Ending> {
    let channels = system::connect(&mut command)?;
    let mut child = system::start(&mut command)?;
    // It holds the writing ends, and so would keep the output from ending.
    drop(command);
    let (sender, events) = sync_channel(16);
    let (mut outlets, mut listeners) = (Vec::new(), Vec::new());
    for (number, channel) in channels.into_iter().map(Arc::new).enumerate() {
        let (sender, open) = (sender.clone(), Arc::downgrade(&channel));
        outlets.push(Outlet { channel: Some(channel), changes_state, line: Vec::new(), error: None, dropped: 0 });
        listeners.push(thread::spawn(move || listen(number, &open, &sender)));
    }
    thread::spawn(move || sender.send(Event::Ended(child.wait())));
    let status = relay(&events, |number, bytes| outlets[number].pass(bytes, &mut read))?;
    drop(events);
    for (outlet, listener) in outlets.iter().zip(listeners) {
        read(&String::from_utf8_lossy(&outlet.line));
        if let Some(channel) = &outlet.channel {
            (channel.copy_modes)();
            if !listener.is_finished() {
                _ = system::hand_over(channel);
            }
        }
    }
    Ok(Ending { status, write_error: outlets.into_iter().find_map(|outlet| outlet.error) })
}

fn listen(number: usize, open: &Weak<Channel>, sender: &SyncSender<Event>) {
    let mut buffer = vec![0; 64 << 10];
    while let Some(channel) = open.upgrade() {
        match (&channel.from).read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            // A pseudo-terminal ends with an error.
            Ok(0) | Err(_) => return,
            Ok(length) if sender.send(Event::Output(number, buffer[..length].to_vec())).is_ok() => {}
            // The command has ended, and this is from a daemon.
            Ok(length) => return write(&channel.to, &buffer[..length]).unwrap_or_default(),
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
    /// `None` once it is closed, so that the command's next write fails.
    channel: Option<Arc<Channel>>,
    changes_state: bool,
    line: Vec<u8>,
    error: Option<io::Error>,
    /// The bytes that could not be written.
    dropped: usize,
}

impl Outlet {
    fn pass(&mut self, bytes: &[u8], read: &mut impl FnMut(&str)) {
        if let Some(channel) = &self.channel {
            // A prompt must not show before the terminal is ready for its answer.
            (channel.copy_modes)();
            if let Err(error) = write(&channel.to, bytes) {
                self.dropped += bytes.len();
                if error.kind() == ErrorKind::BrokenPipe && !self.changes_state || self.dropped > MOST_DROPPED {
                    self.channel = None;
                }
                self.error = Some(error);
            }
        }
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(&part[..part.len().min(LONGEST_LINE - self.line.len())]);
            if part.ends_with(b"\n") {
                read(&String::from_utf8_lossy(&self.line));
                self.line.clear();
            }
        }
    }
}

/// The command can make a terminal that it shares with us non-blocking, as Node.js does.
fn write(mut to: &File, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match to.write(bytes) {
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
