//! No subject, author, folder or size lets a secret, state or a conflict through.

use super::REMOVES_A;
use crate::support::{Repo, STATE};

const FAULTS: [(&str, &str, &str); 3] = [
    (".env", "DB_PASSWORD=q8Zr2LmX90vTb4Kd\n", "secrets/file"),
    ("terraform.tfstate", STATE, "generated/undisclosed"),
    ("d.tf", "<<<<<<< ours\na = 1\n=======\na = 2\n>>>>>>> theirs\n", "undisclosed/conflict-markers"),
];

#[test]
fn skip_covers_everything_else() {
    for skip in ["subjects = ['^Tidy']", "authors = ['Test Author']"] {
        let repo = Repo::hooked(&[]);
        repo.write(".git-audit.toml", format!("[skip]\n{skip}\n")).write("x.pyc", "\0").git(&["add", "."]);
        repo.attempt(&["commit", "-qm", REMOVES_A]).silent();
        for (path, content, rule) in FAULTS {
            repo.write(path, content).git(&["add", "."]);
            repo.attempt(&["commit", "-m", REMOVES_A]).stopped(rule);
            repo.commit(REMOVES_A);
            repo.audit(&["-n", "1"]).stopped(rule).expect(1, "1 error, 0 warnings (1 skipped)");
            let report = repo.audit(&["-n", "1", "--format", "junit"]);
            assert!(!report.expect(1, r#"failures="1" errors="0" skipped="0""#).stdout.contains("<skipped"));
        }
    }
}

#[test]
fn a_revert_does_not_bring_them_back() {
    for (path, content, rule) in FAULTS {
        let repo = Repo::stocked(&[]);
        repo.write(path, content).write("x.pyc", "\0").commit("Go on");
        repo.remove(path).remove("x.pyc").commit("Clean up");
        repo.git(&["revert", "--no-edit", "HEAD"]);
        assert!(!repo.audit(&["-n", "1"]).stopped(rule).stdout.contains("x.pyc"));
    }
}

#[test]
fn state_is_state_in_a_generated_folder_too() {
    for path in ["build/terraform.tfstate", "dist/old.json", "state.gen.json"] {
        let repo = Repo::stocked(&[]);
        repo.write(".git-audit.toml", "[generated]\npatterns = ['*.gen.json']\n");
        repo.write("build/a.js", "a\n").write("dist/a.js", "a\n").commit("Go on");
        repo.write(path, STATE).commit(format!("Commit the generated {path}"));
        repo.audit(&["-n", "1"]).stopped("generated/undisclosed").expect(1, "state");
    }
}

#[test]
fn state_is_state_past_the_size_limit() {
    let repo = Repo::stocked(&[]);
    repo.write("old.json", STATE.to_owned() + &" ".repeat(33 << 20)).commit("Go on");
    repo.audit(&["-n", "1"]).stopped("generated/undisclosed");
}
