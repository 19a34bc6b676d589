//! The hooks, through real `git commit` and `git push`.

mod agreement;
mod clients;
mod commit;
mod gates;
mod install;
mod managers;
mod push;
mod rejection;
mod trailers;
mod upgrade;

use crate::support::{Repo, Run, STATE};

/// True only where `a.tf` is deleted.
const REMOVES_A: &str = "Tidy up\n\nFiles removed:\n- a.tf\n";

impl Repo {
    /// A repository with `a.tf`, `b.tf` and `lib/c.tf` committed.
    fn stocked(init: &[&str]) -> Self {
        let repo = Self::init(init);
        repo.write("a.tf", "# a\n").write("b.tf", "# b\n").write("lib/c.tf", "# c\n").commit("Start");
        repo
    }

    /// The same, with the hooks of a plain install.
    fn hooked(init: &[&str]) -> Self {
        let repo = Self::stocked(init);
        repo.audit(&["install"]).expect(0, "installed");
        repo
    }

    /// Runs git, which may fail.
    fn attempt(&self, args: &[&str]) -> Run {
        Run::of(self.command("git").args(args), b"")
    }

    /// Runs git with an editor that types `text` at the top of the file.
    fn edit(&self, args: &[&str], text: impl AsRef<[u8]>) -> Run {
        let typed = self.scratch.path().join("typed");
        std::fs::write(&typed, text).unwrap();
        let editor = r#"type_in() { cat "$TYPED" "$1" >"$TYPED.all" && cp "$TYPED.all" "$1"; }; type_in"#;
        Run::of(self.command("git").args(args).env("GIT_EDITOR", editor).env("TYPED", typed), b"")
    }

    fn script(&self, path: &str, content: &str) -> &Self {
        self.write(path, content).shell(&format!("chmod +x {path}")).expect(0, "");
        self
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path.join(path)).unwrap()
    }

    /// Adds an empty bare repository as `origin`.
    fn with_origin(self, init: &[&str]) -> Self {
        self.git(&[&["init", "-q", "--bare", "-b", "main", "../origin"], init].concat());
        self.git(&["remote", "add", "origin", "../origin"]);
        self
    }
}

impl Run {
    /// Asserts that a quiet git command passed, and that no hook said anything.
    #[track_caller]
    fn silent(&self) {
        assert_eq!((self.code, &*self.stdout, &*self.stderr), (0, "", ""));
    }

    #[track_caller]
    fn stopped(&self, rule: &str) -> &Self {
        self.expect(1, &format!("error[{rule}]"))
    }
}
