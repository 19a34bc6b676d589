//! No command prints what a file holds, beyond the name, reference or version that a finding is about.

use crate::support::{Repo, Run};

/// Only letters, and short, so that nothing could tell it from an ordinary word.
const MARKER: &str = "zebrafish";

/// A commit: its message, the rule or the verdict that it must get, and each file before and after. `§` is the marker.
type Step = (&'static str, &'static str, &'static [(&'static str, &'static str, &'static str)]);

#[rustfmt::skip]
const STEPS: &[Step] = &[
    ("Update the guide\n\nDocs only.", "undisclosed/", &[
        ("a/app.yaml", "env:\n  - name: DB\n    value: old\n", "env:\n  - name: DB\n    value: §\n"),
        ("a/backup.sh", "curl host\n", "curl -u admin:§ host\n"),
        ("a/gone.py", "login('§')\nrun()\n", "run()\n"),
    ]),
    ("docs: tidy", "undisclosed/", &[("b/vars.tf", "variable \"db\" {\n  default = \"§\"\n}\n", "variable \"db\" {\n  default = \"§s\"\n}\n")]),
    ("Raise pool from 5 to 10", "confirmed", &[("c/db.yml", "pool: 5 §\n", "pool: 10 §\n")]),
    ("Raise retries to 10", "consistent", &[("c/run.sh", "go -n 5 -u §\n", "go -n 10 -u §\n")]),
    ("Raise workers from 5 to 10", "values/mismatch", &[("d/app.yml", "workers: 5 §\n", "workers: 12 §\n")]),
    ("Raise threads from 5 to 10", "values/mismatch", &[("e/app.yml", "threads: 6 §\n", "threads: 10 §\n")]),
    ("Raise timeout from 5 to 10", "values/mismatch", &[("f/app.yml", "timeout: 5 §\nname: a\n", "timeout: 5 §\nname: b\n")]),
    ("Change `phrase` from `alpha` to `beta`", "values/mismatch", &[("g/app.yml", "phrase: alpha\n", "phrase: §\n")]),
    ("Change `word` from `alpha` to `beta`", "consistent", &[("h/app.yml", "word: §\n", "word: beta\n")]),
    ("Load the cart", "forgotten/file", &[("i/app.js", "start()\n", "require('./cart').login('§')\n")]),
    ("Build it", "forgotten/file", &[("j/Dockerfile", "FROM a\n", "FROM a\nCOPY missing.py /§/\nADD https://me:§@example.com/a.py /\n")]),
    ("Speed it up", "forgotten/still-used", &[("k/app.js", "require('./tax')('§')\n", "require('./tax')('§')\n"), ("k/tax.js", "f('§')\n", "")]),
    ("Use a fork", "no errors", &[
        ("l/package.json", "{}", r#"{"dependencies": {"a": "https://example.com/§/a.tgz"}}"#),
        ("l/package-lock.json", "{}", r#"{"packages": {"": {"dependencies": {"a": "https://example.com/§/a.tgz"}}}}"#),
    ]),
    ("Use our forks", "forgotten/lock", &[("l/package.json", "{}",
        r#"{"dependencies": {"a": "git+https://me:§@example.com/a", "b": "https://example.com/b?t=§", "c": "§@example.com:c"}}"#)]),
    ("Connect", "secrets/file", &[("m/.env", "", "DB_PASSWORD=q8Zr2LmX90vT§b4Kd7y\nOTHER=§\n")]),
    ("Join", "undisclosed/conflict", &[("n/app.cfg", "a\n", "<<<<<<< §\na = §\n=======\nb = §\n>>>>>>> §\n")]),
    ("Save", "generated/", &[("o/terraform.tfstate", "", r#"{"version": 4, "terraform_version": "1.9.0", "serial": 1, "lineage": "§", "resources": []}"#)]),
    ("Log in\n\n- Add `login()` to auth.py\n- Add `logout()` to auth.py\n", "symbols", &[("p/auth.py", "x = 1\n", "def login(word='§'):\n    pass\n")]),
    ("Cover it\n\nAdded 5 tests.", "tests/count", &[("tests/test_q.py", "", "def test_a(word='§'):\n    pass\n")]),
    ("Adopt\n\nImported: terraform_data.a", "imports", &[
        ("r/main.tf", "", "resource \"terraform_data\" \"a\" {\n  input = \"§\"\n}\nimport {\n  to = terraform_data.a\n  id = \"§\"\n}\n"),
        ("r/calls.tf", "", "module \"m\" {\n  source = \"git::https://me:§@example.com/m\"\n}\n"),
    ]),
    ("Adopt\n\nImported: terraform_data.b", "unverifiable", &[
        ("s/main.tf", "", "resource \"terraform_data\" \"b\" {\n  input = \"a\" § §\n}\n"),
        ("s/b.tf.json", "", "{\"resource\": {\"terraform_data\": {\"b\": §"),
    ]),
];

fn write(repo: &Repo, path: &str, text: &str) {
    match text {
        "" if repo.path.join(path).exists() => _ = repo.remove(path),
        "" => {}
        _ => _ = repo.write(path, text.replace('§', MARKER)),
    }
}

/// Runs the binary, and fails if it prints the marker or does not know the arguments.
#[track_caller]
fn discreetly(repo: &Repo, args: &str) -> Run {
    let run = repo.audit(&args.split(' ').collect::<Vec<_>>());
    for line in run.stdout.lines().chain(run.stderr.lines()) {
        assert!(!line.to_lowercase().contains(MARKER) && !line.contains("try '--help'"), "{args}: {line}");
    }
    run
}

#[test]
fn no_command_or_format_prints_what_a_file_holds() {
    let repo = Repo::new();
    repo.git(&["remote", "add", "origin", &format!("https://me:{MARKER}@example.invalid/shop/web.git")]);
    STEPS.iter().flat_map(|step| step.2).for_each(|(path, before, _)| write(&repo, path, before));
    write(&repo, "CHANGELOG.md", "# Changelog\n\n§\n\n## 1.0.0\n\n- Start with [a shop](https://example.com/§)\n");
    repo.commit("Start");
    repo.git(&["tag", "v1.0.0"]);
    for (message, expected, files) in STEPS {
        files.iter().for_each(|(path, _, after)| write(&repo, path, after));
        repo.write(".git/TEXT", message).git(&["add", "--all", "--force"]);
        for args in ["draft", "check --message .git/TEXT --fix", "hook commit-msg .git/TEXT"] {
            discreetly(&repo, args);
        }
        assert!(!std::fs::read_to_string(repo.path.join(".git/TEXT")).unwrap().contains(MARKER), "{message}");
        repo.commit(message);
        let shown = discreetly(&repo, "show").stdout;
        assert!(shown.contains(expected), "no {expected} in {shown}");
    }
    let formats = [
        ("check", "text json sarif junit github markdown"),
        ("release v1.0.0..HEAD", "text markdown html json csv"),
        ("log", "text json csv"),
        ("changelog", "text markdown json"),
    ];
    for (command, formats) in formats {
        for format in formats.split(' ') {
            let run = discreetly(&repo, &format!("{command} --format {format}"));
            assert!(!run.stdout.is_empty(), "{command} {format}: {}", run.stderr);
        }
    }
    for args in ["facts", "init"] {
        discreetly(&repo, args);
    }
}

#[test]
fn an_error_does_not_quote_the_input_that_is_refused() {
    let repo = Repo::new();
    repo.commit("Start");
    repo.write("main.tf", "").commit("Add a stack");
    for text in ["rules = \"§\"", "word = \"§\"", "word = §", "\"§\"", "{\"a\": §}", "{\"pull_request\": \"§\"}"]
    {
        write(&repo, "input", text);
        for args in
            ["--config input check", "check --no-walk HEAD --plan input", "check HEAD~..HEAD --pull-request input"]
        {
            discreetly(&repo, args).expect(2, "input");
        }
    }
}
