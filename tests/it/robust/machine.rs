//! A reader that goes away, a disk that is full, and Ctrl-C.

use super::{AUTHOR, COMMANDS, commit, file, import};
use crate::support::{BINARY, Repo};

/// Clean commits on top of one with an error, so that the status is known only at the end.
fn history(commits: usize) -> Repo {
    let repo = Repo::new();
    let first = commit(AUTHOR, b"Begin\n\nFiles removed:\n- src/gone.rs", &file("CHANGELOG.md", "## 1.0.0\n- a\n"));
    import(&repo, &[first, commit(AUTHOR, b"Tidy", b"").repeat(commits)].concat());
    repo.git(&["tag", "v1.0.0"]);
    repo
}

/// The folder holds the old report and nothing else.
fn assert_untouched(repo: &Repo) {
    let names = std::fs::read_dir(&repo.path).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    assert_eq!(names.filter(|name| name != ".git").collect::<Vec<_>>(), ["report"]);
    assert_eq!(std::fs::read(repo.path.join("report")).unwrap(), b"old");
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_status() {
    let repo = history(600);
    for args in COMMANDS.iter().chain(&[&["explain"][..]]) {
        let (_, closed) = std::io::pipe().unwrap();
        let output = repo.command(BINARY).args(*args).stdout(closed).output().unwrap();
        let open = repo.audit(args);
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(open.code), open.stderr.as_bytes()), "{args:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_ends_with_2_and_the_cause() {
    let repo = history(3);
    for args in COMMANDS.iter().chain(&[&["explain"][..], &["check", "-o", "/dev/full"]]) {
        repo.shell(&format!("git-audit {} > /dev/full", args.join(" "))).expect(2, "No space left on device");
    }
    assert_eq!(repo.shell("git-audit check no-such-revision 2> /dev/full").code, 2);
}

#[test]
fn a_write_that_fails_leaves_the_old_report() {
    let repo = history(600);
    repo.write("report", "old");
    repo.shell("trap '' XFSZ; ulimit -f 8; git-audit check --format json -o report").expect(2, "File too large");
    assert_untouched(&repo);
}

#[test]
#[cfg(target_os = "linux")]
fn an_interrupt_leaves_the_old_report_and_no_litter() {
    use std::os::unix::process::ExitStatusExt;

    let repo = history(30_000);
    repo.write("report", "old");
    // A shell makes its background jobs, and so perhaps these tests, ignore the signal.
    let mut child = repo
        .command("env")
        .args(["--default-signal=INT", BINARY, "check", "--format", "json", "-o", "report"])
        .spawn()
        .unwrap();
    let (process, folder) = (format!("/proc/{}/fd", child.id()), repo.path.canonicalize().unwrap());
    let is_staged = |open: std::fs::DirEntry| {
        let beside = std::fs::read_link(open.path()).is_ok_and(|target| target.parent() == Some(&folder));
        beside && open.path().metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
    };
    while !std::fs::read_dir(&process).unwrap().flatten().any(is_staged) {
        assert!(child.try_wait().unwrap().is_none(), "the run ended before it could be interrupted");
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    repo.shell(&format!("kill -INT {}", child.id())).expect(0, "");
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_untouched(&repo);
}
