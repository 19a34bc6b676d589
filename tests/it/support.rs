//! A scratch repository, and the binary run in it.

use std::cell::Cell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

/// The binary under test.
pub const BINARY: &str = env!("CARGO_BIN_EXE_git-audit");

/// The content of a Terraform state file.
pub const STATE: &str = r#"{"version": 4, "terraform_version": "1.9.0", "serial": 1, "lineage": "x", "resources": []}"#;

/// How a program ended.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Runs a command to its end, with `input` on its standard input.
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Asserts the exit status, and that the output or the errors hold `text`.
    #[track_caller]
    pub fn expect(&self, code: i32, text: &str) -> &Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(
            self.code == code && found,
            "wanted {code} and {text:?}, got {}:\n{}{}",
            self.code,
            self.stdout,
            self.stderr
        );
        self
    }
}

/// A repository in a temporary folder, cut off from the user's git configuration.
pub struct Repo {
    /// Holds the repository, with room beside it for clones and files.
    pub scratch: tempfile::TempDir,
    pub path: PathBuf,
    clock: Cell<u64>,
}

impl Repo {
    pub fn new() -> Self {
        Self::init(&[])
    }

    /// A repository made with more arguments to `git init`.
    pub fn init(args: &[&str]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let repo = Self { path: scratch.path().join("repo"), scratch, clock: Cell::new(1_770_000_000) };
        std::fs::create_dir(&repo.path).unwrap();
        repo.git(&[&["init", "-q", "-b", "main"], args].concat());
        repo
    }

    /// Sets the date of the next command, in seconds since 1970.
    pub fn set_clock(&self, time: u64) {
        self.clock.set(time);
    }

    /// A command in the repository, with the binary on its PATH. Each one runs a minute after the last.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            if name
                .to_str()
                .is_some_and(|name| name.starts_with("GIT_") || name.ends_with("_TOKEN") || name.contains("COLOR"))
            {
                command.env_remove(name);
            }
        }
        let folders = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
        let path = std::env::join_paths([vec![Path::new(BINARY).parent().unwrap().to_owned()], folders].concat());
        let date = format!("{} +0000", self.clock.replace(self.clock.get() + 60));
        command.current_dir(&self.path).env("PATH", path.unwrap());
        command.env("GIT_CONFIG_GLOBAL", self.scratch.path().join("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_CEILING_DIRECTORIES", self.scratch.path().parent().unwrap());
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Test Author")
                .env(format!("GIT_{role}_EMAIL"), "author@example.com");
            command.env(format!("GIT_{role}_DATE"), &date);
        }
        command
    }

    /// Runs git, which must succeed, and gives its trimmed output.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        Run::of(self.command("git").args(args), b"").expect(0, "").stdout.trim().to_owned()
    }

    pub fn audit(&self, args: &[&str]) -> Run {
        Run::of(self.command(BINARY).args(args), b"")
    }

    /// Runs a script with `sh`.
    pub fn shell(&self, script: &str) -> Run {
        Run::of(self.command("sh").args(["-c", script]), b"")
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    /// Deletes a file or a folder.
    pub fn remove(&self, path: &str) -> &Self {
        let path = self.path.join(path);
        if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }.unwrap();
        self
    }

    /// Commits the whole work tree with exactly this message, past any hook, and gives the id.
    #[track_caller]
    pub fn commit(&self, message: impl AsRef<[u8]>) -> String {
        self.git(&["add", "--all", "--force"]);
        let args = ["commit", "-q", "--allow-empty", "--no-verify", "--cleanup=verbatim", "-F", "-"];
        Run::of(self.command("git").args(args), message.as_ref()).expect(0, "");
        self.git(&["rev-parse", "HEAD"])
    }

    /// The JSON record that a message would get with what is staged.
    #[track_caller]
    pub fn check_message(&self, message: &str) -> Value {
        self.write("../message", message);
        self.audit(&["check", "--message", "../message", "--format", "json"]).json()["commits"][0].take()
    }

    /// The JSON record of one commit.
    #[track_caller]
    pub fn check(&self, rev: &str) -> Value {
        self.audit(&["check", "--format", "json", "--no-walk", rev]).json()["commits"][0].take()
    }
}

/// The first fenced block that follows `marker` in a page of the manual.
pub fn example<'a>(page: &'a str, marker: &str) -> &'a str {
    let block = page.split_once(marker).unwrap().1.split("```").nth(1).unwrap();
    block.split_once('\n').unwrap().1
}

/// The errors and warnings of a commit's record, as `error files/listed`.
pub fn raised(record: &Value) -> Vec<String> {
    let findings = record["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] != "note");
    findings.map(|f| format!("{} {}", f["severity"].as_str().unwrap(), f["rule"].as_str().unwrap())).collect()
}

/// The verdict on a claim as people read it, with `consistent` told from `unverifiable`.
pub fn standing(claim: &Value) -> &str {
    if claim["consistent"] == true { "consistent" } else { claim["verdict"].as_str().unwrap() }
}
