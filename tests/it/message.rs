//! `check --message`: a text against what is staged or against a branch, and `--fix`.

use serde_json::json;

use crate::support::{BINARY, Repo, Run, STATE, example, raised};

const REMOVES_A: &str = "Tidy up\n\nFiles removed:\n- a.tf\n";
const COUNTS_NINE: &str = "Explain both\n\n9 files changed.\n";

fn started() -> Repo {
    let repo = Repo::new();
    repo.write("a.tf", "# a\n").write("b.tf", "# b\n").write("c.tf", "# c\n").commit("Start");
    repo
}

fn staging_two() -> Repo {
    let repo = started();
    repo.write("a.tf", "# a\n# 2\n").write("b.tf", "# b\n# 2\n").git(&["add", "."]);
    repo
}

/// `topic` adds `new.tf`, and a file that it takes out again. Meanwhile `main` deletes `a.tf`.
fn branched() -> Repo {
    let repo = started();
    repo.git(&["branch", "topic"]);
    repo.remove("a.tf").commit("Remove a.tf");
    repo.git(&["switch", "-q", "topic"]);
    repo.write("new.tf", "# new\n").write("tmp.tf", "# tmp\n").commit("Begin");
    repo.remove("tmp.tf").commit("Finish");
    repo
}

fn check(repo: &Repo, text: &str, args: &[&str]) -> Run {
    Run::of(repo.command(BINARY).args(["check", "--message", "-"]).args(args), text.as_bytes())
}

/// Runs `--fix` on an untracked file in the work tree, and gives what the file then holds.
fn fix(repo: &Repo, text: impl AsRef<[u8]>, args: &[&str]) -> (Run, Vec<u8>) {
    let run = repo.write("message", text).audit(&[&["check", "--message", "message", "--fix"], args].concat());
    (run, std::fs::read(repo.path.join("message")).unwrap())
}

#[test]
fn a_text_gets_the_record_that_its_commit_will_get() {
    let repo = staging_two();
    let text = format!("{REMOVES_A}\n## Files changed\n- b.tf\n");
    let mut commits = check(&repo, &text, &["--format", "json"]).expect(1, "").json()["commits"].take();
    assert_eq!((commits.as_array().unwrap().len(), &commits[0]["id"]), (1, &json!(null)));
    let id = repo.commit(&text);
    for part in ["claims", "findings"] {
        assert_eq!(commits[0][part].take(), repo.check(&id)[part]);
    }
}

#[test]
fn the_text_is_never_taken_for_an_amend_and_gits_template_is_left_out() {
    let repo = started();
    repo.remove("a.tf").commit(REMOVES_A);
    check(&repo, REMOVES_A, &[]).expect(1, "files/listed").expect(1, "nothing is staged");
    repo.write("b.tf", "# 2\n").git(&["add", "."]);
    let template = "# Changes:\n#\n# ------------------------ >8 ------------------------\nFiles removed:\n- c.tf\n";
    check(&repo, &format!("Explain b\n\nFiles changed:\n- b.tf\n\n{template}"), &[])
        .expect(0, "1 message audited: no errors or warnings; 1 claim confirmed");
}

#[test]
fn a_range_is_its_net_change_from_the_merge_base() {
    let repo = branched();
    for range in ["main..topic", "main...topic", "main.."] {
        check(&repo, "Add more\n\nFiles added:\n- new.tf\n", &[range]).expect(0, "1 claim confirmed");
        check(&repo, "Add more\n\nFiles added:\n- new.tf\n- tmp.tf\n", &[range]).expect(0, "warning[files/listed]");
        check(&repo, "Add more\n\nFiles added:\n- new.tf\n- a.tf\n", &[range]).expect(0, "warning[files/listed]");
    }
    for format in ["json", "sarif", "junit", "github", "markdown"] {
        check(&repo, REMOVES_A, &["main..", "--format", format]).expect(1, "files/listed");
    }
}

#[test]
fn a_description_keeps_the_waivers_of_its_commits_and_has_no_style() {
    let repo = branched();
    repo.write(".git/config.toml", "[[style.pattern]]\nrequire = 'Ticket'\n[skip]\nauthors = ['Robot']\n");
    let describe = || {
        let run = check(&repo, "Add more", &["main..", "--config=.git/config.toml", "--format=json"]);
        raised(&run.json()["commits"][0])
    };
    repo.write("demo/terraform.tfstate", STATE).commit("Go on\n\nAudit-Waive: generated/undisclosed a demonstration");
    assert_eq!(describe(), [""; 0]);
    repo.write("live/terraform.tfstate", STATE).commit("Go further");
    repo.git(&["commit", "--allow-empty", "-m", "Format", "--author", "Robot <robot@example.com>"]);
    assert_eq!(describe(), ["error generated/undisclosed"]);
}

#[test]
fn a_pull_request_is_read_from_its_event() {
    let repo = branched();
    let describe = |event: serde_json::Value| {
        repo.write("../event", event.to_string()).audit(&["check", "--pull-request", "../event", "main.."])
    };
    describe(json!({"pull_request": {"title": "Add more", "body": null}})).expect(0, "no errors");
    describe(json!({"pull_request": {"title": "Tidy", "body": "Files removed:\r\n- b.tf"}})).expect(1, "message:4");
    describe(json!({"before": "0"})).expect(2, "is no pull request's event");
}

#[test]
fn what_cannot_be_checked_is_refused_by_name() {
    let repo = branched();
    for (args, cause) in [
        (&["main"][..], "such as main..HEAD"),
        (&["main..", "topic"], "one range"),
        (&["topic..topic~"], "is empty"),
        (&["mian.."], "unknown revision 'mian'"),
        (&["-n", "1"], "cannot be used with"),
        (&["--read-tracker"], "cannot be used with"),
        (&["--fix"], "needs a regular file"),
    ] {
        check(&repo, "Add more", args).expect(2, cause);
    }
    check(&repo, &"Add more\n".repeat(500_000), &["main.."]).expect(2, "limit of 4 MiB");
    repo.audit(&["check", "--fix"]).expect(2, "--message");
    repo.shell("git clone -q --depth 1 --no-single-branch file://$PWD ../shallow").expect(0, "");
    check(&repo, "Add more", &["-C", "../shallow", "origin/main.."]).expect(2, "shallow");
}

#[test]
fn fix_changes_the_number_and_no_other_byte() {
    let repo = staging_two();
    let spellings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| [b"Caf\xe9 \t", text.trim_end().as_bytes()].concat(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("{text}\n# 9 files changed.\n#\n").into(),
    ];
    for spell in spellings {
        let (run, fixed) = fix(&repo, spell(COUNTS_NINE), &["--fail-on", "warning"]);
        run.expect(0, "corrected line 3: 9 -> 2");
        assert_eq!(fixed, spell(&COUNTS_NINE.replace('9', "2")));
    }
    let (run, fixed) = fix(&repo, format!("{REMOVES_A}\n 9 files changed, 70 insertions(+)\n"), &[]);
    run.expect(1, "files/listed");
    assert_eq!(String::from_utf8(fixed).unwrap(), format!("{REMOVES_A}\n 2 files changed, 2 insertions(+)\n"));
}

#[test]
fn fix_holds_back_while_the_change_may_be_unfinished() {
    for (path, step) in [("c.tf", "true"), ("d.tf", "true"), ("x.tfstate", "git add x.tfstate")] {
        let repo = staging_two();
        repo.write(path, STATE).shell(step).expect(0, "");
        let (run, fixed) = fix(&repo, COUNTS_NINE, &["--fail-on", "warning"]);
        let status = i32::from(path.ends_with("tfstate"));
        run.expect(status, "not corrected, line 3").expect(status, &format!("is to hold {path}"));
        assert_eq!(fixed, COUNTS_NINE.as_bytes());
    }
    let repo = staging_two();
    repo.commit("Explain both");
    repo.write("c.tf", "# 2\n").git(&["add", "c.tf"]);
    assert_eq!(fix(&repo, COUNTS_NINE, &["HEAD~.."]).1, COUNTS_NINE.as_bytes());
    repo.git(&["reset", "--hard"]);
    assert_eq!(fix(&repo, COUNTS_NINE, &["HEAD~.."]).1, COUNTS_NINE.replace('9', "2").as_bytes());
}

#[test]
fn markdown_lists_the_claims_and_lets_no_text_act() {
    let repo = branched();
    repo.write("a|b.tf", "# odd\n").commit("Go on");
    let text = "Ping @all <img src=x> [a](b)\n\nFiles added:\n- new.tf\n- `a|b.tf`\n- gone.tf\n";
    let page = check(&repo, text, &["main..", "--format", "markdown"]).stdout;
    let rows: Vec<&str> = page.lines().filter(|line| line.starts_with("| ")).skip(1).collect();
    assert!(
        rows[0].starts_with("| ❌ contradicted | gone.tf |") && rows[1].starts_with("| ✅ confirmed | new.tf |"),
        "{page}"
    );
    assert!(rows.iter().all(|row| row.replace("\\|", "").matches('|').count() == 4), "{page}");
    assert!(page.contains("@\u{2060}all \\<img src=x\\> \\[a\\](b)"), "{page}");
}

#[test]
fn the_instructions_for_agents_work_in_a_linked_work_tree() {
    let mut repo = started();
    repo.git(&["branch", "-m", "trunk"]);
    repo.audit(&["install", "--strict"]).expect(0, "");
    repo.git(&["worktree", "add", "-q", "../linked"]);
    repo.path = repo.scratch.path().join("linked");
    let instructions = example(include_str!("../../docs/agents.md"), "# Agents");
    let commands: Vec<&str> = instructions.split('`').filter(|words| words.starts_with("git")).collect();
    let [run, commit, check] = commands[..] else { panic!("{commands:?}") };
    repo.write("a.tf", "# a\n# 2\n").shell(&run.replace("COMMAND", "true")).expect(0, "");
    repo.shell(&format!("{commit} -am 'Update b.tf'")).expect(1, "warning[files/stated]");
    repo.shell(&format!("{commit} -am 'Update a.tf'")).expect(0, "");
    let check = check.replace("BASE", "trunk");
    repo.shell(&format!("printf 'Go on\\n\\nFiles changed:\\n- b.tf' | {check}")).expect(1, "files/listed");
    repo.shell(&format!("echo 'Update a.tf' | {check}")).expect(0, "");
}

#[test]
fn a_hash_is_corrected_at_once_and_a_value_never() {
    let repo = started();
    let cited = repo.write("app.toml", "timeout = 30\n").commit("Bound the wait for the upstream server");
    repo.write("app.toml", "timeout = 45\n").git(&["add", "."]);
    let text = |value: u8, hash: &str| {
        format!(
            "Raise timeout from 30 to {value}\n\nThis follows commit {hash} (\"Bound the wait for the upstream server\").\n"
        )
    };
    let fixed = || String::from_utf8(fix(&repo, text(60, "1234abcd"), &[]).1).unwrap();
    repo.write("a.tf", "# unrelated\n");
    assert_eq!(fixed(), text(60, &cited[..8]));
}

#[test]
fn fix_leaves_what_may_be_an_amend_until_it_is_told() {
    let repo = staging_two();
    repo.commit("Explain both");
    repo.write("c.tf", "# c\n# 2\n").git(&["add", "c.tf"]);
    let (run, fixed) = fix(&repo, COUNTS_NINE, &["--fail-on", "warning"]);
    run.expect(0, "add --amend");
    assert_eq!(fixed, COUNTS_NINE.as_bytes());
    let (run, fixed) = fix(&repo, COUNTS_NINE, &["--fail-on", "warning", "--amend"]);
    run.expect(0, "9 -> 3");
    assert_eq!(fixed, COUNTS_NINE.replace('9', "3").as_bytes());
    check(&repo, "Add more", &["--amend", "HEAD~.."]).expect(2, "cannot be used with");
    check(&Repo::new(), "Add more", &["--amend"]).expect(2, "no commit to amend");
}
