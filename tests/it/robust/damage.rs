//! Missing and corrupt objects never make an accusation, and never go unsaid.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{BUCKET, COMMANDS, IMPORT, capped, store, verdicts};
use crate::support::{Repo, raised};

/// True messages, each of which only some other file shows to be true.
fn honest_history() -> Repo {
    let repo = Repo::new();
    repo.write("stacks/shop/main.tf", "module \"store\" {\n  source = \"../../modules/store\"\n}\n");
    repo.write("modules/store/main.tf", BUCKET).write("app/settings.py", "LIMIT = '1.2.0'\n");
    repo.write(".gitignore", "local.env\n!kept.pyc\n").write("CHANGELOG.md", "# Changelog\n\n## 0.9.0\n\n- Begin\n");
    repo.write(".gitattributes", "sample.py conflict-marker-size=20\n").commit("Begin");
    repo.git(&["tag", "v0.9.0"]);
    repo.commit(IMPORT);
    let bump = repo
        .write("app/settings.py", "LIMIT = '1.3.0'\n")
        .commit("Bump the limit from 1.2.0 to 1.3.0\n\n 1 file changed, 1 insertion(+), 1 deletion(-)");
    repo.write("app/settings.py", "LIMIT = '1.2.0'\n")
        .commit(format!("Revert the bump\n\nThis reverts commit {bump}."));
    repo.write("app/kept.pyc", "\0")
        .write("app/sample.py", "<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n")
        .commit("Add samples");
    repo.write("CHANGELOG.md", "# Changelog\n\n## 1.0.0\n\n- Add samples\n\n## 0.9.0\n\n- Begin\n");
    repo.commit("Prepare the release\n\nAdd app/local.env.");
    repo.git(&["tag", "-a", "-m", "Release", "v1.0.0"]);
    repo
}

fn commits(report: &Value) -> &[Value] {
    report["commits"].as_array().unwrap()
}

/// Compares the audit of a damaged repository with that of the whole one. Gives whether it differs.
#[track_caller]
fn assert_fair(repo: &Repo, whole: &Value, damage: &str) -> bool {
    let run = capped(repo, &["check", "--format", "json"]);
    assert!(run.code != 1 && (run.code == 0 || run.stderr.starts_with("error: ")), "{damage}: {run:#?}");
    if run.stdout.is_empty() {
        return true;
    }
    let report = run.json();
    assert!(run.code == 2 || commits(&report).len() == commits(whole).len(), "{damage} cut the walk short");
    for (record, before) in commits(&report).iter().zip(commits(whole)) {
        assert_eq!(raised(record), [""; 0], "{damage}: {record}");
        let said = record["unchecked"].is_array() || report["summary"]["unchecked"] != 0 || run.code == 2;
        assert!(said || verdicts(record) == verdicts(before), "{damage} went unsaid: {record}");
    }
    report != *whole
}

fn whole(repo: &Repo) -> Value {
    let report = repo.audit(&["check", "--format", "json"]).json();
    assert!(commits(&report).iter().all(|record| raised(record).is_empty()), "{report:#}");
    assert_eq!(report["summary"]["unchecked"], 0);
    report
}

/// Objects are read-only, so a file is replaced rather than written to.
fn replace(path: &Path, content: Option<&[u8]>) {
    let _ = std::fs::remove_file(path);
    content.inspect(|content| std::fs::write(path, content).unwrap());
}

fn pack_file(repo: &Repo, ending: &str) -> PathBuf {
    let files = std::fs::read_dir(repo.path.join(".git/objects/pack")).unwrap().map(|file| file.unwrap().path());
    files.into_iter().find(|path| path.extension().unwrap() == ending).unwrap()
}

#[test]
fn any_one_loose_object_may_be_missing_or_corrupt() {
    let repo = honest_history();
    let (whole, mut noticed) = (whole(&repo), 0);
    for object in repo.git(&["rev-list", "--objects", "--all"]).lines() {
        let path = repo.path.join(".git/objects").join(&object[..2]).join(&object[2..40]);
        let content = std::fs::read(&path).unwrap();
        for damaged in [None, Some(&content[..content.len() / 2]), Some(&[][..])] {
            replace(&path, damaged);
            noticed += usize::from(assert_fair(&repo, &whole, object));
        }
        for command in [&["release", "v1.0.0"][..], &["changelog"]] {
            let run = capped(&repo, command);
            assert_ne!(run.code, 1, "{object}: {}", run.stdout);
        }
        replace(&path, Some(&content));
    }
    assert!(noticed > 60, "only {noticed} kinds of damage were noticed");
}

#[test]
fn a_pack_or_its_index_may_be_damaged_anywhere() {
    let repo = honest_history();
    repo.git(&["repack", "-adq"]);
    let whole = whole(&repo);
    for ending in ["pack", "idx"] {
        let path = pack_file(&repo, ending);
        let (content, mut noticed) = (std::fs::read(&path).unwrap(), 0);
        for at in (0..content.len()).step_by(content.len() / 60) {
            let mut damaged = content.clone();
            damaged[at] ^= 0xff;
            replace(&path, Some(&damaged));
            noticed += usize::from(assert_fair(&repo, &whole, &format!("byte {at} of the {ending}")));
        }
        for length in [0, 11, content.len() / 2, content.len() - 30] {
            replace(&path, Some(&content[..length]));
            noticed += usize::from(assert_fair(&repo, &whole, &format!("{length} bytes of the {ending}")));
        }
        replace(&path, Some(&content));
        assert!(noticed > 10, "only {noticed} kinds of damage to the {ending} were noticed");
    }
}

#[test]
fn a_partial_clone_is_audited_without_fetching() {
    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        let mut repo = honest_history();
        let whole = whole(&repo);
        repo.git(&["config", "uploadpack.allowFilter", "true"]);
        repo.git(&["clone", "-q", "--no-checkout", "--no-local", filter, ".", "../clone"]);
        repo.path = repo.scratch.path().join("clone");
        let objects = repo.git(&["count-objects", "-v"]);
        assert!(assert_fair(&repo, &whole, filter));
        for command in [&["check"][..], &["release", "v1.0.0"], &["check", "--fail-on=never"]] {
            capped(&repo, command).expect(2, "--allow-missing").expect(2, "is missing");
            capped(&repo, &[command, &["--allow-missing"]].concat()).expect(0, "is missing");
        }
        for (value, code) in [("1", 0), ("true", 0), ("0", 2), ("", 2)] {
            let report = |format| repo.shell(&format!("GIT_AUDIT_ALLOW_MISSING={value} git-audit --format {format}"));
            report("sarif").expect(code, &format!(r#""executionSuccessful":{}"#, code == 0));
            report("junit").expect(code, &format!(r#"errors="{}""#, code / 2));
        }
        COMMANDS.iter().for_each(|args| assert_ne!(capped(&repo, args).code, 1, "{args:?}"));
        assert_eq!(repo.git(&["count-objects", "-v"]), objects);
    }
}

#[test]
fn a_shallow_clone_is_audited_as_far_as_it_goes() {
    for depth in ["--depth=1", "--depth=3"] {
        let mut repo = honest_history();
        let whole = whole(&repo);
        repo.git(&["clone", "-q", "--no-local", depth, ".", "../clone"]);
        repo.path = repo.scratch.path().join("clone");
        assert!(assert_fair(&repo, &whole, depth));
        capped(&repo, &["check"]).expect(2, "git fetch --unshallow").expect(2, "beyond the shallow boundary");
        COMMANDS.iter().for_each(|args| assert_ne!(capped(&repo, args).code, 1, "{args:?}"));
    }
}

#[test]
fn a_finding_outranks_a_missing_object() {
    let repo = honest_history();
    repo.write("notes.txt", "lost\n").commit("Go on\n\nFiles removed:\n- app/settings.py");
    let lost = repo.git(&["rev-parse", "HEAD:notes.txt"]);
    repo.remove(&format!(".git/objects/{}/{}", &lost[..2], &lost[2..]));
    capped(&repo, &["check"]).expect(1, "is missing");
    capped(&repo, &["check", "--fail-on=never"]).expect(2, "--allow-missing");
}

#[test]
fn malformed_objects_are_named() {
    let repo = honest_history();
    let (head, blob) = (repo.git(&["rev-parse", "HEAD"]), store(&repo, "blob", b"text"));
    let commit = |tree: &str, time: &str| {
        let person = format!("Test Author <author@example.com> {time}");
        let text = format!(
            "tree {tree}\nparent {head}\nauthor {person}\ncommitter {person}\n\nEdit\n\nFiles removed:\n- a.rs\n"
        );
        repo.write(".git/refs/heads/main", store(&repo, "commit", text.as_bytes()));
    };
    for (tree, cause) in [(store(&repo, "tree", b"100644 cut\0short"), "malformed"), (blob, "is a blob, not a tree")] {
        commit(&tree, "1770009000 +0000");
        super::assert_refused(&repo, cause);
    }
    for time in ["99999999999999999999 +0000", "253402300800000 +9999", "8210266876799 +2359", "-5 -0000", ""] {
        commit(&repo.git(&["rev-parse", &format!("{head}^{{tree}}")]), time);
        repo.write(".git/refs/tags/v1.0.0", std::fs::read(repo.path.join(".git/refs/heads/main")).unwrap());
        COMMANDS.iter().for_each(|args| drop(capped(&repo, args)));
        capped(&repo, &["check"]).expect(1, "7 commits audited");
    }
    repo.write(".git/refs/heads/main", store(&repo, "commit", b"no commit at all"));
    capped(&repo, &["check"]).expect(2, "is malformed");
}
