//! Histories and trees of unusual shape.

use super::{AUTHOR, BUCKET, COMMANDS, IMPORT, capped, commit, file, import, last, verdicts};
use crate::support::{Repo, raised};

const CONFLICT: &str = "<<<<<<< ours\n1\n=======\n2\n>>>>>>> theirs\n";

fn audited(repo: &Repo) -> Vec<String> {
    let report = capped(repo, &["check", "--format", "json"]).json();
    report["commits"].as_array().unwrap().iter().map(|record| record["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn an_octopus_of_several_roots_answers_only_for_what_no_parent_has() {
    let repo = Repo::new();
    let mut merge = vec!["commit-tree".to_owned(), "-m".to_owned(), "Merge the projects".to_owned()];
    for name in ["a", "b", "c", "d"] {
        repo.git(&["checkout", "-q", "--orphan", name]);
        let root = repo
            .write(&format!("{name}.py"), if name == "d" { CONFLICT } else { name })
            .commit(format!("Add {name}.py"));
        merge.extend(["-p".to_owned(), root]);
    }
    let merge_index = || {
        let tree = repo.git(&["write-tree"]);
        let id = repo.git(&merge.iter().chain([&tree]).map(String::as_str).collect::<Vec<_>>());
        repo.git(&["reset", "-q", "--soft", &id]);
    };
    merge_index();
    assert_eq!(raised(&last(&repo)), [""; 0]);
    assert_eq!(audited(&repo).join("\n"), repo.git(&["rev-list", "HEAD"]));
    repo.write("b.py", CONFLICT).git(&["add", "b.py"]);
    merge_index();
    assert_eq!(last(&repo)["findings"][0]["paths"], serde_json::json!(["b.py"]));
    repo.git(&["tag", "v1.0.0"]);
    capped(&repo, &["release", "v1.0.0"]).expect(1, "5 commits");
}

#[test]
fn replace_refs_are_followed_as_git_follows_them() {
    let repo = Repo::new();
    let ids = ["a.rs", "b.rs", "c.rs"].map(|name| repo.write(name, name).commit(format!("Add {name}")));
    repo.git(&["repack", "-adq"]);
    let false_one = repo.git(&["commit-tree", "-m", "Edit\n\nFiles removed:\n- a.rs", &format!("{}^{{tree}}", ids[1])]);
    repo.git(&["replace", &ids[1], &false_one]);
    assert_eq!(audited(&repo), [&*ids[2], &ids[1]]);
    capped(&repo, &["check"]).expect(1, "files/listed");
    repo.shell("GIT_NO_REPLACE_OBJECTS=1 git-audit check").expect(0, "3 commits audited");
    // The replacement makes the commit its own grandparent.
    repo.git(&["replace", "-d", &ids[1]]);
    repo.git(&["replace", "--graft", &ids[0], &ids[2]]);
    repo.git(&["tag", "v1.0.0", &ids[1]]);
    repo.write("CHANGELOG.md", "## 1.1.0\n- b\n## 1.0.0\n- a\n").commit("Add the log");
    repo.git(&["tag", "v1.1.0"]);
    assert_eq!(audited(&repo).len(), 4);
    COMMANDS.iter().for_each(|args| drop(capped(&repo, args)));
}

#[test]
fn a_path_inside_a_submodule_or_behind_a_link_is_not_contradicted() {
    let repo = Repo::new();
    let module = |digit: &str| format!("M 160000 {} engine\n", digit.repeat(40)).into_bytes();
    let link = b"M 120000 inline current\ndata 2\nv2\n".to_vec();
    let message = b"Update the engine\n\nFiles changed:\n- engine/\n- engine/src/run.c\n- current/notes.txt\n\n 2 files changed, 2 insertions(+), 2 deletions(-)\n";
    let first = commit(AUTHOR, b"Begin", &[module("1"), link, file("v2/notes.txt", "a\n")].concat());
    import(&repo, &[first, commit(AUTHOR, message, &[module("2"), file("v2/notes.txt", "b\n")].concat())].concat());
    let record = last(&repo);
    assert_eq!(verdicts(&record), ["confirmed", "unverifiable", "unverifiable", "confirmed", "confirmed", "confirmed"]);
    assert!(raised(&record).is_empty() && record["unchecked"].is_null(), "{record}");
}

#[test]
fn a_linked_terraform_file_is_followed_only_inside_the_tree() {
    let outside = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&outside, BUCKET).unwrap();
    let absolute = outside.path().to_str().unwrap();
    for (target, verdict) in
        [("../../shared/logs.txt", "consistent"), ("main.tf", "unverifiable"), (absolute, "unverifiable")]
    {
        let repo = Repo::new();
        let link = format!("M 120000 inline stacks/shop/main.tf\ndata {}\n{target}\n", target.len());
        import(
            &repo,
            &commit(AUTHOR, IMPORT.as_bytes(), &[link.into_bytes(), file("shared/logs.txt", BUCKET)].concat()),
        );
        assert_eq!(verdicts(&last(&repo)), [verdict], "{target}");
    }
}

#[test]
fn the_output_is_the_same_for_any_number_of_jobs() {
    let repo = Repo::new();
    let step = |n: usize| {
        let message = match n % 5 {
            0 => format!("Tidy {n}\n\nFiles removed:\n- src/{}.py\n\nCloses #{}", n % 7, n % 30),
            1 => IMPORT.to_owned(),
            2 => format!("Bump the limit from 1.{}.0 to 1.{n}.0", n - 7 % n),
            _ => "sync: save".to_owned(),
        };
        let path =
            if n % 5 > 2 && !n.is_multiple_of(43) { "state/x.json".to_owned() } else { format!("src/{}.py", n % 7) };
        let broken =
            if n == 0 { file("stacks/shop/main.tf", "resource \"aws_s3_bucket\" \"logs\" {") } else { Vec::new() };
        commit(AUTHOR, message.as_bytes(), &[file(path, format!("LIMIT = 1.{n}.0\n")), broken].concat())
    };
    let log = commit(AUTHOR, b"Release", &file("CHANGELOG.md", "## 1.0.0\n- Tidy (#3)\n## 0.9.0\n- a\n"));
    import(&repo, &(0..300).flat_map(step).chain(log).collect::<Vec<_>>());
    repo.git(&["tag", "v1.0.0"]);
    repo.audit(&["check"]).expect(1, "301 commits audited").expect(1, "left unchecked");
    for args in COMMANDS {
        let [one, many] = ["1", "7"].map(|jobs| repo.audit(&[&["--jobs", jobs], args].concat()));
        assert!(one.code == many.code && one.code < 2 && one.stdout == many.stdout, "{args:?}: {}", one.stderr);
    }
}

/// A packed history of `count` commits, each on one or two of the eight before it. The last is `main`.
fn tangled(count: usize, message: impl Fn(usize) -> String) -> Repo {
    let repo = Repo::new();
    let commit = |n: usize| {
        let (message, back) = (message(n), |seed: usize| n - 1 - n * seed % 97 % (n - 1).min(8));
        let parents = match n {
            1 => String::new(),
            _ if n.is_multiple_of(3) => format!("from :{}\nmerge :{}\n", back(31), n - 1),
            _ => format!("from :{}\n", back(17)),
        };
        let committer = format!("Test Author <author@example.com> {} +0000", 1_700_000_000 + 60 * n);
        format!(
            "commit refs/heads/main\nmark :{n}\ncommitter {committer}\ndata {}\n{message}\n{parents}",
            message.len()
        )
    };
    import(&repo, (1..=count).map(commit).collect::<String>().as_bytes());
    repo.git(&["repack", "-adq"]);
    repo
}

#[test]
fn a_range_too_large_to_keep_in_memory_is_that_of_git() {
    let repo = tangled(60_000, |n| format!("Step {n}\n"));
    repo.commit("One that is not packed");
    for range in ["HEAD", "HEAD~3..", "HEAD~12000..HEAD~2"] {
        let facts = repo.audit(&["facts", range]).stdout;
        let ids: Vec<&str> = facts.lines().map(|line| &line["{\"id\":\"".len()..][..40]).collect();
        assert_eq!(ids.join("\n"), repo.git(&["log", "--format=%H", range]), "{range}");
        assert!(range == "HEAD~3.." || ids.len() > 21_000, "{} commits still fit in memory", ids.len());
    }
}

#[test]
fn a_quoted_subject_is_found_on_any_branch_by_any_number_of_jobs() {
    let repo = tangled(600, |n| format!("Tune the step {n}\n"));
    let log = repo.git(&["log", "--format=%H %s"]);
    let cited: Vec<(&str, &str)> = log.lines().step_by(7).filter_map(|line| line.split_once(' ')).collect();
    let cite = |at: usize| format!("Follows commit {:08x} (\"{}\").\n\n", 0xabc0_1000 + at, cited[at].1);
    repo.commit(format!("Follow up\n\n{}", (0..cited.len()).map(cite).collect::<String>()));
    for jobs in ["1", "4"] {
        let report = repo.audit(&["--jobs", jobs, "--format", "json", "-n", "1"]).json();
        let findings = report["commits"][0]["findings"].as_array().unwrap();
        let corrections: Vec<&str> = findings.iter().filter_map(|finding| finding["correction"].as_str()).collect();
        assert_eq!(corrections, cited.iter().map(|(id, _)| &id[..8]).collect::<Vec<_>>());
    }
}
