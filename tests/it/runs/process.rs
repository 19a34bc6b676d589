//! The command behaves as it would alone: in pipes, under signals and on a real terminal.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::support::{BINARY, Repo, Run};

/// The output of a plan is read, and so passes through `run`.
const RUN: [&str; 6] = ["run", "--as", "plan", "--", "sh", "-c"];

#[test]
fn streams_and_status_are_the_commands_own() {
    let repo = Repo::new();
    let run = Run::of(repo.command(BINARY).args(RUN).arg("cat; printf 'err\\377' >&2; exit 3"), b"yes\r\nno");
    assert_eq!((run.code, run.stdout.as_str(), run.stderr.as_str()), (3, "yes\r\nno", "err\u{fffd}"));
    let script = "for n in 1 2 3 4 5 6; do echo $n; echo $n >&2; done";
    assert_eq!(
        repo.shell(&format!("git-audit run --as plan -- sh -c '{script}' 2>&1")).stdout,
        repo.shell(&format!("({script}) 2>&1")).stdout
    );
    assert_eq!(repo.command(BINARY).args(RUN).arg("kill -TERM $$").status().unwrap().signal(), Some(15));
    repo.audit(&["run", "--as", "tests", "--", "no-such-program"]).expect(127, "cannot run no-such-program");
}

#[test]
fn what_is_unknown_or_outside_a_repository_is_just_run() {
    let repo = Repo::new();
    repo.shell("git-audit run -- sh -c 'echo --help; exit 4'").expect(4, "--help");
    assert_eq!(repo.shell("cd ..; git-audit run --as tests -- echo out").expect(0, "out").stderr, "");
    assert!(!repo.path.join(".git/git-audit-runs").exists());
    repo.write(".git/git-audit-runs", "in the way")
        .audit(&[&RUN[..], &["exit 5"]].concat())
        .expect(5, "this run is not recorded")
        .expect(5, "git-audit-runs (if a sandbox forbids it");
}

#[test]
fn a_failed_write_fails_as_it_would_alone() {
    let repo = Repo::new();
    for kind in ["tests", "plan", "apply"] {
        repo.shell(&format!("git-audit run --as {kind} -- seq 9 >/dev/full")).expect(1, "No space left");
        let endless =
            format!("(git-audit run --as {kind} -- yes \"$(seq -s x 999)\"; echo \"status $?\" >&2) | head -1");
        repo.shell(&endless).expect(0, "status 141");
    }
}

#[test]
fn only_a_command_that_changes_state_outlives_its_reader() {
    for (kind, outlives) in [("plan", false), ("apply", true)] {
        let repo = Repo::new();
        let run = format!("git-audit run --as {kind} -- sh -c 'seq 900000 && touch ../finished'");
        repo.shell(&format!("({run}; echo \"status $?\" >&2) | head -1")).expect(0, "status 141");
        assert_eq!(repo.scratch.path().join("finished").exists(), outlives, "{kind}");
    }
}

#[test]
fn a_daemon_keeps_its_output_and_does_not_hold_the_run() {
    // The daemon waits until the test opens the named pipe, which it does only after the run has ended.
    let script = "mkfifo ../gate; git-audit run --as plan -- sh -c 'cat ../gate & echo started'; echo later >../gate";
    assert_eq!(Repo::new().shell(script).stdout, "started\nlater\n");
}

/// Counts signals until it reads a line.
const COUNTER: &str = "n=0; trap 'n=$((n+1)); echo got' INT TERM HUP; echo up; for _ in 1 2 3 4 5 6; do read -r line && break; done; echo \"signals $n\"";

/// Sends a signal twice to the first process of `wrapper`, or to its group, and gives the command's count.
fn signals_counted(wrapper: &[&str], signal: Signal, to_group: bool) -> String {
    let repo = Repo::new();
    let mut command = repo.command("env");
    command.arg("--default-signal").args(wrapper).arg(COUNTER);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0).spawn().unwrap();
    let mut keyboard = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "up");
    let send = if to_group { kill_process_group } else { kill_process };
    for _ in 0..2 {
        send(Pid::from_child(&child), signal).unwrap();
        assert_eq!(lines.next().unwrap(), "got");
        // Time for a duplicate to arrive, if one were sent.
        std::thread::sleep(std::time::Duration::from_millis(700));
    }
    keyboard.write_all(b"end\n").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
    lines.last().unwrap()
}

#[test]
fn each_signal_reaches_the_command_once() {
    let in_own_group = [BINARY, "run", "--as", "tests", "--", "setsid", "sh", "-c"];
    let wrappers = [&[&[BINARY], &RUN[..]].concat()[..], &in_own_group].map(<[_]>::to_vec);
    std::thread::scope(|scope| {
        for wrapper in &wrappers {
            for (signal, to_group) in
                [Signal::INT, Signal::TERM, Signal::HUP].map(|it| [(it, true), (it, false)]).concat()
            {
                scope.spawn(move || {
                    assert_eq!(
                        signals_counted(wrapper, signal, to_group),
                        "signals 2",
                        "{signal:?} {to_group} {wrapper:?}"
                    );
                });
            }
        }
    });
}

#[test]
fn a_signal_that_is_ignored_stays_ignored() {
    Repo::new().shell("nohup git-audit run --as plan -- sh -c 'kill -HUP $$; echo alive'").expect(0, "alive");
}

/// A command with a terminal of its own, at which the test types.
pub struct Terminal {
    keyboard: File,
    pub child: Child,
}

impl Terminal {
    pub fn open(repo: &Repo, folder: &str, args: &[&str]) -> Self {
        Self::with_program(repo, folder, BINARY, args)
    }

    fn with_program(repo: &Repo, folder: &str, program: &str, args: &[&str]) -> Self {
        let terminal = rustix_openpty::openpty(None, Some(&size(100))).unwrap();
        let mut command = repo.command("setsid");
        command
            .args(["--ctty", "env", "--default-signal", "TERM=xterm", program])
            .args(args)
            .current_dir(repo.path.join(folder));
        let end = || terminal.user.try_clone().unwrap();
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        Self { keyboard: terminal.controller.into(), child }
    }

    /// What appears on the screen, up to and with `text`.
    #[track_caller]
    pub fn read_until(&mut self, text: &str) -> String {
        let (mut screen, mut byte) = (Vec::new(), [0]);
        while !screen.ends_with(text.as_bytes()) {
            assert!(self.keyboard.read_exact(&mut byte).is_ok(), "no {text:?} in {}", String::from_utf8_lossy(&screen));
            screen.push(byte[0]);
        }
        String::from_utf8_lossy(&screen).into_owned()
    }

    pub fn type_in(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }
}

fn size(columns: u16) -> Winsize {
    Winsize { ws_row: 30, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }
}

#[test]
fn on_a_terminal_it_prompts_colours_resizes_and_is_interrupted() {
    let repo = Repo::new();
    let script = format!(
        "test -t 0 && test -t 1 && test -t 2 && printf '\\033[1mbold\\033[0m\\n'; stty size <&2; printf 'Value: '; read -r value; echo \"[$value]\"
        until [ \"$(stty size <&2)\" = '30 70' ]; do sleep 0.05; done; echo resized; {COUNTER}; exit 7"
    );
    let mut terminal = Terminal::open(&repo, ".", &[&RUN[..], &[&script]].concat());
    assert_eq!(terminal.read_until("Value: "), "\x1b[1mbold\x1b[0m\r\n30 100\r\nValue: ");
    assert_eq!(terminal.type_in("yes\r").read_until("]"), "yes\r\n[yes]");
    tcsetwinsize(&terminal.keyboard, size(70)).unwrap();
    terminal.read_until("up\r\n");
    terminal.type_in("\x03").read_until("got");
    terminal.type_in("end\r").read_until("signals 1");
    assert_eq!(terminal.child.wait().unwrap().code(), Some(7));
}

#[test]
fn it_gets_single_keys_whichever_stream_it_sets_up_and_reads() {
    let repo = Repo::new();
    // As a watch mode does, as curses does, as a pager does, and as a prompt for a password does.
    for (set_up, read) in [("<&0", "<&0"), ("<&2", "<&0"), ("<&2", "<&2"), ("</dev/tty", "</dev/tty")] {
        let script = format!(
            "old=$(stty -g {set_up}); stty -icanon -echo {set_up}; printf 'Key: '; key=$(head -c1 {read}); stty $old {set_up}
            printf '[%s] Line: ' $key; read -r line; echo \"[$line]\""
        );
        let mut terminal = Terminal::open(&repo, ".", &[&RUN[..], &[&script]].concat());
        terminal.read_until("Key: ");
        assert_eq!(terminal.type_in("q").read_until("Line: "), "[q] Line: ", "{set_up} {read}");
        assert_eq!(terminal.type_in("yes\r").read_until("]"), "yes\r\n[yes]", "{set_up} {read}");
        assert!(terminal.child.wait().unwrap().success());
    }
}

#[test]
fn it_is_suspended_and_resumed_with_its_modes() {
    let repo = Repo::new();
    let command = "stty -icanon -echo <&2; printf \"Key: \"; exec od -An -N1 -tx1";
    let script = format!("git-audit run --as plan -- sh -c '{command}'; echo \"stopped $?\"; stty sane; read -r _; fg");
    let mut terminal = Terminal::with_program(&repo, ".", "sh", &["-mc", &script]);
    terminal.read_until("Key: ");
    terminal.type_in("\x1a").read_until("stopped 148");
    terminal.type_in("\r").read_until("git-audit run");
    terminal.type_in("q").read_until(" 71");
    assert!(terminal.child.wait().unwrap().success());
}
