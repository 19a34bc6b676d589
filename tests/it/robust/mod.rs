//! Bad input: damaged and unusual repositories, hostile text, limits, and a hostile machine.

mod caps;
mod damage;
mod encodings;
mod limits;
#[cfg(unix)]
mod machine;
mod shapes;

use serde_json::Value;

use crate::support::{BINARY, Repo, Run, raised};

const BUCKET: &str = "resource \"aws_s3_bucket\" \"logs\" {\n  bucket = \"logs\"\n}\n";
const IMPORT: &str = "[shop] Import the bucket\n\nImported:\n- aws_s3_bucket.logs\n";

/// Every command that reads history, in every format. The latest tag of each fixture is `v1.0.0`.
const COMMANDS: [&[&str]; 14] = [
    &["check"],
    &["check", "--format", "json"],
    &["check", "--format", "sarif"],
    &["check", "--format", "junit"],
    &["check", "--format", "github"],
    &["show"],
    &["facts"],
    &["release", "v1.0.0"],
    &["release", "v1.0.0", "--format", "markdown"],
    &["release", "v1.0.0", "--format", "html"],
    &["release", "v1.0.0", "--format", "json"],
    &["changelog"],
    &["changelog", "--format", "json"],
    &["changelog", "--format", "markdown"],
];

/// Runs the binary, which must end of its own accord. On Linux it has 1 GiB of data and a minute of CPU: far more
/// than linear work on these inputs needs, and far less than quadratic work would.
#[track_caller]
fn capped(repo: &Repo, args: &[&str]) -> Run {
    let caps = if cfg!(target_os = "linux") { "ulimit -d 1048576; ulimit -t 60;" } else { "" };
    let script = format!("{caps} exec \"$0\" --jobs 2 \"$@\"");
    let run = Run::of(repo.command("sh").args(["-c", &script, BINARY]).args(args), b"");
    assert!((0..=2).contains(&run.code) && !run.stderr.contains("panicked"), "{args:?}: {} {}", run.code, run.stderr);
    run
}

/// The JSON record of the last commit, made under the caps.
#[track_caller]
fn last(repo: &Repo) -> Value {
    capped(repo, &["check", "--format", "json", "-n", "1"]).json()["commits"][0].take()
}

fn verdicts(record: &Value) -> Vec<&str> {
    record["claims"].as_array().unwrap().iter().map(crate::support::standing).collect()
}

/// The last commit is not accused, and names what it left unchecked.
#[track_caller]
fn assert_refused(repo: &Repo, words: &str) -> Value {
    let record = last(repo);
    assert_eq!(raised(&record), [""; 0], "{}", record["findings"]);
    assert!(record["unchecked"].to_string().contains(words), "wanted {words:?} in {}", record["unchecked"]);
    record
}

/// Stores an object that git's porcelain would not write, and gives its id.
fn store(repo: &Repo, kind: &str, content: &[u8]) -> String {
    let args = ["hash-object", "-w", "--literally", "--stdin", "-t", kind];
    Run::of(repo.command("git").args(args), content).expect(0, "").stdout.trim().to_owned()
}

/// Feeds a stream to git fast-import, which takes any bytes on any platform.
fn import(repo: &Repo, stream: &[u8]) {
    Run::of(repo.command("git").args(["fast-import", "--quiet"]), stream).expect(0, "");
}

/// A commit on `main` for [`import`]. `changes` are its commands, such as those of [`file`].
fn commit(author: &[u8], message: &[u8], changes: &[u8]) -> Vec<u8> {
    let rest = format!("> 1770000000 +0000\ndata {}\n", message.len());
    [b"commit refs/heads/main\ncommitter ", author, rest.as_bytes(), message, b"\n", changes].concat()
}

const AUTHOR: &[u8] = b"Test Author <author@example.com";

fn file(path: impl AsRef<[u8]>, content: impl AsRef<[u8]>) -> Vec<u8> {
    let quoted: String = path.as_ref().iter().map(|byte| format!("\\{byte:03o}")).collect();
    let head = format!("M 644 inline \"{quoted}\"\ndata {}\n", content.as_ref().len());
    [head.as_bytes(), content.as_ref(), b"\n"].concat()
}

/// `count` pieces of text, one after the other.
fn repeated(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}
