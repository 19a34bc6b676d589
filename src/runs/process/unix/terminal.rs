//! A pseudo-terminal for the command's output, and the real terminal that it stands for.
//!
//! Most programs set their modes and read keys on standard input or `/dev/tty`, which are the real terminal. But curses
//! sets its modes on standard output, and pagers read keys from standard error. For those, the two are kept in step.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

use rustix::io::ioctl_fionread;
use rustix::process::{Signal, getpgrp, kill_process_group};
use rustix::termios::{
    LocalModes, OptionalActions, OutputModes, Termios, tcgetattr, tcgetpgrp, tcgetwinsize, tcsetattr, tcsetwinsize,
};

/// Nothing announces a change of modes, so they are looked at this often.
const INTERVAL: Duration = Duration::from_millis(25);

/// After this many intervals, a key that nobody has read on the real terminal is taken to be awaited on the other.
const UNREAD_INTERVALS: u32 = 4;

pub struct Terminal {
    real: File,
    controller: File,
    /// The modes that both had at the start.
    first_modes: Termios,
    /// Whether the real terminal has modes that the command set on the pseudo-terminal.
    has_copied_modes: Mutex<bool>,
}

impl Terminal {
    /// The terminal, the end that we read, and the end that the command writes to.
    pub fn open(real: &File) -> io::Result<(Arc<Self>, File, OwnedFd)> {
        let first_modes = tcgetattr(real)?;
        let mut modes = first_modes.clone();
        // The real terminal translates line ends; this one must not do it too.
        modes.output_modes.remove(OutputModes::OPOST);
        let pseudo = rustix_openpty::openpty(Some(&modes), Some(&tcgetwinsize(real)?))?;
        let (real, controller) = (real.try_clone()?, File::from(pseudo.controller.try_clone()?));
        let terminal = Arc::new(Self { real, controller, first_modes, has_copied_modes: Mutex::new(false) });
        let watched = Arc::downgrade(&terminal);
        thread::spawn(move || keep_in_step(&watched));
        Ok((terminal, pseudo.controller.into(), pseudo.user))
    }

    /// Gives the real terminal the modes that the command has set on the other. True while those ask for single keys.
    pub fn copy_modes(&self) -> bool {
        let Ok(mut has_copied) = self.has_copied_modes.lock() else { return false };
        let (Ok(mut wanted), Ok(real)) = (tcgetattr(&self.controller), tcgetattr(&self.real)) else { return false };
        let differ = |a: &Termios, b: &Termios| a.local_modes != b.local_modes || a.input_modes != b.input_modes;
        let is_changed = differ(&wanted, &self.first_modes);
        let is_in_background = tcgetpgrp(&self.real).is_ok_and(|group| group != getpgrp());
        if is_in_background || !is_changed && !*has_copied {
            return false;
        }
        // This also undoes the shell's reset of the terminal after Ctrl-Z.
        if differ(&wanted, &real) {
            wanted.output_modes.set(OutputModes::OPOST, self.first_modes.output_modes.contains(OutputModes::OPOST));
            _ = tcsetattr(&self.real, OptionalActions::Now, &wanted);
        }
        *has_copied = is_changed;
        is_changed && !wanted.local_modes.contains(LocalModes::ICANON)
    }

    /// The command has had a signal for the new size already, but may have asked for it too early.
    fn copy_size(&self) -> io::Result<()> {
        let (real, ours) = (tcgetwinsize(&self.real)?, tcgetwinsize(&self.controller)?);
        if (real.ws_row, real.ws_col) != (ours.ws_row, ours.ws_col) {
            tcsetwinsize(&self.controller, real)?;
            kill_process_group(getpgrp(), Signal::WINCH)?;
        }
        Ok(())
    }

    fn move_keys(&self) -> io::Result<()> {
        let mut keys = [0; 256];
        let length = (&self.real).read(&mut keys)?;
        (&self.controller).write_all(&keys[..length])
    }
}

fn keep_in_step(terminal: &Weak<Terminal>) {
    let mut unread_for = 0;
    while let Some(terminal) = terminal.upgrade() {
        _ = terminal.copy_size();
        let has_keys = terminal.copy_modes() && ioctl_fionread(&terminal.real).is_ok_and(|bytes| bytes > 0);
        unread_for = if has_keys { unread_for + 1 } else { 0 };
        if unread_for > UNREAD_INTERVALS {
            _ = terminal.move_keys();
        }
        drop(terminal);
        thread::sleep(INTERVAL);
    }
}
