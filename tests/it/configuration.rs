//! `.git-audit.toml`, waivers and `init`.

use crate::support::{Repo, raised};

/// A repository whose last commit has one error, and that commit.
fn faulty(message: &str) -> (Repo, String) {
    let repo = Repo::new();
    repo.commit("Begin");
    let id = repo.write("terraform.tfstate", "{}").commit(message);
    (repo, id)
}

#[test]
fn a_mistake_is_an_error_with_its_line() {
    let (repo, _) = faulty("Raise the limit");
    let mistakes = [
        ("\n[issues]\nprefix = []", "line 3: unknown field `prefix`"),
        ("[rules]\n\"files/lsted\" = \"off\"", "line 2: unknown rule `files/lsted`; the nearest is `files/listed`"),
        ("[rules]\nfiles = \"loud\"", "line 2: unknown severity `loud`"),
        ("[skip]\nsubjects = ['(']", "line 2: bad pattern"),
        ("[[waiver]]\ncommit = \"1234567\"\nreason = \" \"", "line 3: a waiver needs a reason"),
        ("[[waiver]]\ncommit = \"1234567\"", "missing field `reason`"),
        ("[baseline]\nreason = \"old\"\ncommit = \"1234567\"", "line 3: the baseline 1234567 is no commit"),
    ];
    for (text, complaint) in mistakes {
        repo.write(".git-audit.toml", text).audit(&[]).expect(2, complaint);
    }
    repo.audit(&["--config", "nowhere.toml"]).expect(2, "cannot read nowhere.toml");
}

#[test]
fn a_rule_outranks_its_family() {
    let (repo, _) = faulty("Raise the limit");
    repo.write(".git-audit.toml", "[rules]\ngenerated = \"off\"");
    assert!(raised(&repo.check("HEAD")).is_empty());
    repo.write(
        ".git-audit.toml",
        "\u{feff}[rules]\r\ngenerated = \"off\"\r\n\"generated/undisclosed\" = \"Warning\"\r\n",
    );
    assert_eq!(raised(&repo.check("HEAD")), ["warning generated/undisclosed"]);
    repo.audit(&[]).expect(0, "1 warning");
    repo.audit(&["--fail-on", "warning"]).expect(1, "1 warning");
}

#[test]
fn a_trailer_waives_only_with_its_rule_and_a_reason() {
    for (trailer, code, words) in [
        ("generated/undisclosed the demo needs it", 0, "the demo needs it"),
        ("files, generated: the demo needs it", 0, "1 waived"),
        ("generated/undisclosed", 1, "gives no reason"),
        ("generated/undisclosed <reason>", 1, "gives no reason"),
        ("files/listed the demo needs it", 1, "1 error"),
    ] {
        faulty(&format!("Raise the limit\n\nAudit-Waive: {trailer}\n")).0.audit(&[]).expect(code, words);
    }
    let (repo, _) = faulty("Raise the limit\n\nAudit-Waive: generated the demo needs it");
    repo.write(".git-audit.toml", "forbid-waiver-trailers = true").audit(&[]).expect(1, "forbids Audit-Waive");
}

#[test]
fn a_baseline_waives_the_past_and_reports_still_show_it() {
    let (repo, id) = faulty("Raise the limit");
    repo.write(".git-audit.toml", format!("[baseline]\ncommit = \"{}\"\nreason = \"old history\"", &id[..10]))
        .commit("Adopt the audit");
    repo.audit(&[]).expect(0, "1 waived");
    let finding = &repo.check(&id)["findings"][0];
    assert_eq!(finding["waived"], serde_json::json!({"by": "baseline", "reason": "old history", "severity": "error"}));
    repo.write("other.tfstate", "{ }").commit("Raise it again");
    repo.audit(&[]).expect(1, "1 error");
    repo.git(&["clone", "-q", "--bare", ".", "../bare"]);
    repo.audit(&["-C", "../bare"]).expect(1, "1 waived");
}

#[test]
fn init_proposes_what_the_history_shows_and_never_overwrites() {
    let repo = Repo::new();
    repo.audit(&["init", "--dry-run"]).expect(0, "0 commits");
    repo.write("stacks/a/main.tf", "")
        .write("stacks/b/main.tf", "")
        .write("modules/m/main.tf", "")
        .commit("Begin\n\nCloses: app-4kq");
    repo.commit("Go on\n\nUpdates: app-7m2");
    (1..7).for_each(|number| {
        _ = repo.write("state/a.enc", number.to_string()).commit(format!("state(s{number}): update"))
    });
    let run = repo.audit(&["init"]);
    for words in
        [r#"prefixes = ["app"]"#, r#"stacks = ["stacks/*"]"#, r"subject = '^state\([^)]*\): update$'", "6 of 6 commits"]
    {
        run.expect(0, words);
    }
    assert_eq!(std::fs::read_to_string(repo.path.join(".git-audit.toml")).unwrap(), run.stdout);
    repo.commit("state(b): update");
    repo.audit(&["-n1"]).expect(0, "the configuration keeps such a subject to /state/");
    repo.audit(&["init"]).expect(2, "exists");
}

#[test]
fn a_skipped_author_is_matched_whole() {
    let repo = Repo::new();
    repo.git(&["commit", "--allow-empty", "-m", "Start", "--author", "Lucia Bot <lucia@ci.example.com>"]);
    let skips = |author: &&str| {
        repo.write(".git-audit.toml", format!("[skip]\nauthors = ['{author}']\n")).check("HEAD")["skipped"] == true
    };
    let whole =
        ["lucia bot", "lucia@ci.example.com", "Lucia Bot <.*>", ".*@ci\\.example\\.com", "x|Lucia Bot", "^Lucia"];
    assert!(whole.iter().all(skips));
    assert!(!["ci", "Bot", "example.com", "ci|bot", "", "Lucia Bo[bot]"].iter().any(skips));
}

#[test]
fn a_file_that_cannot_be_read_is_not_taken_for_the_defaults() {
    let (repo, _) = faulty("Go on");
    repo.shell("ln -s gone.toml .git-audit.toml && git-audit").expect(2, ".git-audit.toml is no regular file");
}

#[test]
fn a_rule_that_is_off_reads_nothing_unless_it_settles_claims() {
    let repo = Repo::new();
    repo.write("app.toml", "timeout = 30\n").commit("Begin");
    repo.write("app.toml", "timeout = 60\n").commit("Raise timeout from 30 to 60");
    repo.write("cart.py", "import os\n").commit("Go on");
    let blob = repo.git(&["rev-parse", "HEAD:cart.py"]);
    repo.remove(&format!(".git/objects/{}/{}", &blob[..2], &blob[2..]));
    assert!(repo.check("HEAD")["unchecked"].is_array());
    repo.write(".git-audit.toml", "[rules]\nforgotten = \"off\"\nundisclosed = \"off\"\nvalues = \"off\"\n");
    assert!(repo.check("HEAD")["unchecked"].is_null());
    assert_eq!(repo.check("HEAD~")["claims"][0]["verdict"], "confirmed");
}
