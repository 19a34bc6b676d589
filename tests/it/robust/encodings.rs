//! Bytes that are not plain UTF-8 text: other encodings, other line ends, and control characters.

use super::{AUTHOR, BUCKET, COMMANDS, IMPORT, capped, commit, file, import, last, verdicts};
use crate::support::{Repo, Run, raised};

/// A text as editors save it.
fn saved(text: &str) -> [Vec<u8>; 7] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        text.replace('\n', "\r\n").into(),
        format!("\u{feff}{text}").into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("{}\n\n\n", text.replace('\n', " \t\n")).into(),
        text.trim_end().into(),
        text.replace('\n', "\r").into(),
    ]
}

/// The verdicts and findings on the last commit.
fn outcome(run: &Run) -> String {
    let record = &run.json()["commits"][0];
    format!("{:?} {:?} {}", verdicts(record), raised(record), record["unchecked"])
}

#[test]
fn files_give_the_same_result_however_they_were_saved() {
    let message =
        format!("{IMPORT}\nPlan: 1 to import, 2 to add, 0 to change, 0 to destroy.\n\nFiles removed:\n- a.rs\n");
    let plan = "  # aws_s3_bucket.logs will be imported\n\nPlan: 1 to import, 3 to add, 0 to change, 0 to destroy.\n";
    let clean = [&message, plan, BUCKET, "[rules]\n\"files/listed\" = \"warning\"\n"];
    let audit = |[message, plan, terraform, config]: [&[u8]; 4]| {
        let repo = Repo::new();
        import(&repo, &commit(AUTHOR, message, &file("stacks/shop/main.tf", terraform)));
        repo.write("plan.txt", plan).write(".git-audit.toml", config);
        [&["--plan", "plan.txt"][..], &[]]
            .map(|plan| outcome(&repo.audit(&[&["check", "--format", "json"], plan].concat())))
    };
    let wanted = audit(clean.map(str::as_bytes));
    assert!(wanted[0].contains("error plan/") && wanted[0].contains("warning files/listed"), "{wanted:?}");
    assert!(wanted[1].starts_with("[\"consistent\""), "{wanted:?}");
    let variants = clean.map(saved);
    for way in 0..variants[0].len() {
        assert_eq!(audit(variants.each_ref().map(|all| &all[way][..])), wanted, "way {way}");
    }
}

#[test]
fn a_line_of_spaces_does_not_continue_a_trailer() {
    let repo = Repo::new();
    repo.commit("Tidy\n\nCloses: app-4kq\n  \n");
    assert_eq!(repo.audit(&["facts"]).json()["trailers"][0]["value"], "app-4kq");
}

#[test]
fn a_declared_encoding_is_decoded() {
    for (encoding, name, bytes) in [("ISO-8859-1", "café", &b"caf\xe9"[..]), ("Shift_JIS", "表", b"\x95\x5c")] {
        let repo = Repo::new();
        repo.git(&["config", "i18n.commitEncoding", encoding]);
        repo.write(&format!("docs/{name}.md"), "text").git(&["add", "."]);
        let tree = repo.git(&["write-tree"]);
        let person = [bytes, b" <author@example.com> 1770000000 +0000\n"].concat();
        let head = [format!("tree {tree}\nauthor ").as_bytes(), &person, b"committer ", &person].concat();
        let body =
            [format!("encoding {encoding}\n\nAdd ").as_bytes(), bytes, b"\n\nNew files:\n- docs/", bytes, b".md\n"]
                .concat();
        repo.git(&["update-ref", "HEAD", &super::store(&repo, "commit", &[head, body].concat())]);
        let record = last(&repo);
        assert_eq!((&record["subject"], verdicts(&record)), (&format!("Add {name}").into(), vec!["confirmed"]));
        repo.git(&["tag", "v1.0.0"]);
        let report = repo.audit(&["release", "v1.0.0", "--format", "json"]).json();
        assert_eq!(report["authors"]["people"][0]["name"], name);
    }
}

#[test]
fn paths_and_messages_need_not_be_utf8() {
    let repo = Repo::new();
    let files = [file(b"src/caf\xe9.py", "a\n"), file(b"src/caf\xe8.py", "b\n"), file(b"\xff/x.pyc", "\0")].concat();
    import(
        &repo,
        &commit(
            b"Test \xff <author@example.com",
            b"Add caf\xe9\n\nNew files:\n- src/caf\xe9.py\n\n 3 files changed\n",
            &files,
        ),
    );
    let record = last(&repo);
    assert!(!verdicts(&record).contains(&"contradicted") && verdicts(&record).contains(&"confirmed"), "{record}");
    assert_eq!(raised(&record), ["error generated/undisclosed"]);
    assert_eq!(record["findings"][0]["paths"][0], "\u{fffd}/x.pyc");
}

#[test]
fn no_control_character_of_a_repository_reaches_any_output() {
    const HOSTILE: &str = "\x1b]0;t\x07\x1b[2J\x08\r\x0b\x0c\x7f\u{85}\u{9b}2J\u{202e}\u{2066}\u{2028}";
    let repo = Repo::new();
    let author = format!("Test{HOSTILE}Author <a{HOSTILE}@example.com");
    let message = format!(
        "fix({HOSTILE}): a{HOSTILE}b\0 [ci skip]\n\nFiles removed:\n- src/lost.rs\n- src/gone.rs {HOSTILE}\n- `src/x{HOSTILE}.rs`\n\n\
         Imported:\n- aws_vpc.a[\"{HOSTILE}\"] (id{HOSTILE})\n\nRan kubectl patch {HOSTILE}. Bump x from 1.2.0 to 1.3.0.\n\
         See commit abc1234 (\"a {HOSTILE} b\").\n\nCloses #1 {HOSTILE}\nCo-authored-by: A{HOSTILE} <b@example.com>\n\
         {}: commits {HOSTILE}\n",
        "Audit-Waive"
    );
    let files = [
        file(format!("a{HOSTILE}\n::error::b/c.pyc"), "\0"),
        file(format!("d{HOSTILE}.py"), format!("<<<<<<< {HOSTILE}\nx = '1.3.0{HOSTILE}'\n=======\n>>>>>>> b\n")),
        file(format!("s{HOSTILE}/main.tf"), format!("resource \"aws_vpc\" \"a\" {{ {HOSTILE}")),
        file(
            "CHANGELOG.md",
            format!("## 2.0.0 {HOSTILE}\n- a {HOSTILE} (abc1234)\n## 1.0.0 - 2001-01-01 {HOSTILE}\n- b\n## 0.1.0\n"),
        ),
    ];
    import(&repo, &commit(author.as_bytes(), message.as_bytes(), &files.concat()));
    repo.git(&["tag", "-a", "-m", HOSTILE, "v1.0.0"]);
    repo.git(&["tag", "a\u{9b}\u{202e}-v1.0.0"]);
    repo.write("message", &message)
        .write("bad.toml", format!("[rules]\n\"{HOSTILE}\" = 1\n"))
        .git(&["read-tree", "HEAD"]);
    let others: [&[&str]; 5] = [
        &["hook", "commit-msg", "message"],
        &["facts", "--message", "message"],
        &["--config", "bad.toml", "check"],
        &["show", "--plan", "message"],
        &["init"],
    ];
    let colour = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap();
    for args in COMMANDS.iter().chain(&others) {
        // With colours on, nothing downstream strips what the renderer lets through.
        let run = capped(&repo, &[&["--color", "always"], *args].concat());
        let text = colour.replace_all(&[run.stdout, run.stderr].concat(), "").into_owned();
        let live = text.lines().find(|line| {
            line.contains(|c: char| c != '\t' && HOSTILE.contains(c) && !c.is_ascii_graphic() || c == '\0')
        });
        assert!(!text.is_empty() && live.is_none() && !text.contains("\n::error::b"), "{args:?}: {live:?}");
    }
}
