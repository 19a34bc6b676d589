//! What needs a look in a release of software, and tags that their manifest contradicts.

use serde_json::json;

use super::report;
use crate::support::Repo;

const LOG: &str = "# Changelog\n\n## 1.0.0\n\n- **Breaking:** an old one\n";

/// `v1.0.0`, and then `v2.0.0` with one of everything that needs a look.
pub fn shop() -> Repo {
    let repo = Repo::new();
    let manifest = |dependencies| json!({"name": "shop", "dependencies": dependencies}).to_string();
    repo.write("package.json", manifest(json!({"left": "1.0.0", "same": "1.0.0", "gone": "^2.0.0"})));
    repo.write("db/migrations/001_users.sql", "create table users;\n").write("CHANGELOG.md", LOG);
    repo.write("tests/cart.test.js", "it('adds', f);\n").commit("Start");
    repo.git(&["tag", "v1.0.0"]);
    repo.write("package.json", manifest(json!({"left": "1.1.0", "same": "2.0.0"}))).commit("chore: update (#1)");
    let private = "git+https://me:s3cret@example.com/private.git";
    repo.write("package.json", manifest(json!({"left": "1.2.0", "same": "1.0.0", "private": private})));
    repo.commit("chore: update again (#2)");
    repo.write("db/migrations/001_users.sql", "create table people;\n").write("db/migrations/002_carts.sql", "");
    repo.write("db/migrations/runner.js", "").write("tests/fixtures/migrations/001.sql", "");
    repo.commit("feat!: rename users (#3)\n\nBREAKING CHANGE: the table is now people");
    repo.write("tests/cart.test.js", "it.skip('adds', f);\n").write(".github/workflows/ci.yml", "on: push\n");
    repo.commit("ci: skip a flaky test\n\nCloses #4");
    let section = "## 2.0.0\n[v1.0.0...v2.0.0](https://example.com/compare)\n\n### Breaking changes\n\n- Rename users\n- Node 18 is not supported\n\n### Fixed\n\n\
                   - Line breaking in the cart\n- A non-breaking change\n- `open` returns two values (breaking)\n\n## 1";
    repo.write("CHANGELOG.md", LOG.replacen("## 1", section, 1)).commit("chore: release 2.0.0");
    repo.git(&["tag", "v2.0.0"]);
    repo
}

#[test]
fn the_net_change_of_what_needs_a_look_is_listed() {
    let repo = shop();
    let found = report(&repo, &["v2.0.0"])["needs_a_look"].take();
    let told = found.as_array().unwrap().iter().map(|risk| {
        let fields =
            [&risk["topic"], &risk["path"], &risk["name"], &risk["before"]["version"], &risk["after"]["version"]];
        Vec::from_iter(fields.iter().filter_map(|field| field.as_str())).join(" ")
    });
    let expected = [
        "breaking feat!: rename users (#3)",
        "breaking CHANGELOG.md Node 18 is not supported",
        "breaking CHANGELOG.md open returns two values (breaking)",
        "migration db/migrations/001_users.sql",
        "migration db/migrations/002_carts.sql",
        "test-off tests/cart.test.js skipped",
        "dependency package.json gone ^2.0.0",
        "dependency package.json left 1.0.0 1.2.0",
        "dependency package.json private",
        "ci .github/workflows/ci.yml",
    ];
    assert_eq!(Vec::from_iter(told.map(|line| line.replace('`', ""))), expected);
    for format in ["text", "markdown", "html", "json", "csv"] {
        assert!(!repo.audit(&["release", "v2.0.0", "--full", "--format", format]).stdout.contains("s3cret"));
    }
    let text = repo.audit(&["release", "v2.0.0"]).stdout;
    let top = Vec::from_iter(text.lines().take(12)).join("\n");
    assert!(top.contains("3 breaking changes;") && top.contains("rename users"), "{text}");
}

#[test]
fn the_markdown_for_a_pull_request_lists_the_same() {
    let repo = shop();
    repo.write("../event.json", json!({"pull_request": {"title": "feat!: rename users"}}).to_string());
    for text in [&[][..], &["--pull-request", "../event.json"]] {
        let run = repo.audit(&[&["check", "--format=markdown", "--fail-on=never", "v1.0.0..v2.0.0"], text].concat());
        run.expect(0, "### Breaking changes (1 change)").expect(0, "### Migrations (2 files)");
        run.expect(0, "`left` `1.0.0` → `1.2.0`")
            .expect(0, "`tests/cart.test.js:1` skipped")
            .expect(0, "### CI (1 file)");
    }
    assert!(!repo.audit(&["check", "--format=markdown", "HEAD^!"]).stdout.contains("### CI"));
}

#[test]
fn a_package_that_moves_with_the_project_is_no_changed_dependency() {
    let repo = Repo::new();
    for version in ["1.0.0", "1.1.0"] {
        let manifest = json!({"version": version, "dependencies": {"shop-core": format!("^{version}")}});
        repo.write("package.json", manifest.to_string()).commit("Release");
    }
    assert_eq!(report(&repo, &["HEAD~.."])["needs_a_look"], json!([]));
}

#[test]
fn the_net_change_of_a_dependency_does_not_depend_on_dates() {
    let repo = Repo::new();
    let bump = |version: &str, time: u64| {
        repo.set_clock(1_800_000_000 + time);
        repo.write("package.json", json!({"dependencies": {"axios": version}}).to_string()).commit("Update axios")
    };
    let start = bump("1.7.2", 0);
    bump("1.7.4", 9000);
    repo.git(&["checkout", "-qb", "topic"]);
    bump("1.7.5", 3000);
    repo.git(&["checkout", "-q", "-"]);
    repo.set_clock(1_800_020_000);
    repo.git(&["merge", "-q", "--no-ff", "--no-edit", "topic"]);
    repo.audit(&["release", &format!("{start}..")]).expect(0, "axios 1.7.2 → 1.7.5");
}

#[test]
fn the_report_says_which_rules_are_switched_off() {
    let repo = Repo::new();
    repo.write(".git-audit.toml", "[rules]\n\"secrets/file\" = \"off\"\n").commit("Configure the audit");
    repo.audit(&["release"]).expect(0, "none open, 1 rule switched off");
    repo.audit(&["release", "--format", "markdown"]).expect(0, "secrets/file");
}

#[test]
fn a_reverted_breaking_change_is_not_listed() {
    let repo = shop();
    repo.write("db/migrations/003_orders.sql", "drop table orders;\n").commit("feat!: drop orders");
    repo.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(report(&repo, &[])["needs_a_look"], json!([]));
}

#[test]
fn a_tag_is_checked_against_a_manifest_that_usually_follows() {
    let status = |path: &str, versions: [&str; 4]| {
        let (repo, mut log) = (Repo::new(), String::new());
        for (n, version) in (1..).zip(versions) {
            let content = match path {
                "package.json" => json!({"version": version}).to_string(),
                "Cargo.toml" => format!("[workspace.package]\r\nversion = \"{version}\"\r\n"),
                _ => format!("[tool.poetry]\nversion = \"{version}\"\n"),
            };
            log = format!("## 1.{n}.0\n\n- Step {n}\n\n{log}");
            repo.write(path, content).write("CHANGELOG.md", &log).commit("Work");
            repo.git(&["tag", &format!("v1.{n}.0")]);
        }
        repo.audit(&["release", "v1.3.0", "--fail-on=warning"]).expect(0, "");
        let release = repo.audit(&["release", "v1.4.0", "--no-changelog", "--fail-on=warning"]);
        let words = if release.code == 1 { format!("whose {path} has the version 1.3.0") } else { String::new() };
        repo.audit(&["changelog", "--fail-on=warning"]).expect(release.code, &words);
        release.expect(release.code, &words).code
    };
    for path in ["package.json", "Cargo.toml", "pyproject.toml"] {
        assert_eq!(status(path, ["1.1.0", "1.2.0", "1.3.0", "1.3.0"]), 1, "{path}");
    }
    assert_eq!(status("package.json", ["1.1.0", "1.2.0", "1.3.0", "1.4.0"]), 0);
    assert_eq!(status("package.json", ["1.0.0", "1.0.0", "1.0.0", "1.0.0"]), 0);
    assert_eq!(status("package.json", ["1.1.0", "1.2.0", "1.3.0", "0.0.0-development"]), 0);
}

#[test]
fn the_root_manifest_may_not_be_that_of_the_package_that_a_tag_names() {
    let repo = Repo::new();
    for (n, version) in (1..).zip(["1.1.0", "1.2.0", "1.3.0", "0.1.0"]) {
        repo.write("package.json", json!({"version": version}).to_string()).commit("Work");
        repo.git(&["tag", &format!("shop-v1.{n}.0")]);
    }
    let report = repo.audit(&["release", "shop-v1.4.0", "--fail-on=warning", "--format", "json"]);
    report.expect(0, "whose package.json has the version 0.1.0");
}

#[test]
fn a_message_can_call_a_change_breaking_in_any_usual_way() {
    let repo = Repo::new();
    let cases = [
        ("BREAKING: drop Node 16", Some("")),
        ("[api] [Breaking] Drop v1", Some("")),
        (
            "a\n\nBREAKING CHANGE: old keys\nno longer work.\nReviewed-by: Reader <r@example.com>",
            Some("old keys no longer work."),
        ),
        ("b\n\nBREAKING CHANGES:\n- x is gone\n- y is gone\n\nThanks", Some("- x is gone - y is gone")),
        ("c (#9)\n\n* [v5] breaking: drop x\n\n* fix: a typo\n\n* feat(api)!: drop y", Some("drop x; drop y")),
        ("d\n\nBREAKING CHANGE: no longer reads x", Some("no longer reads x")),
        ("e\n\nBREAKING CHANGE: none", None),
        ("f\n\n**Breaking change:** No\n\n- [ ] Breaking change: it needs a major version", None),
        ("Fix line breaking: wrap at words\n\n* write!: flush", None),
    ];
    repo.commit("Start");
    for (message, expected) in cases {
        repo.commit(message);
        let found = report(&repo, &["HEAD~.."])["needs_a_look"].take();
        assert_eq!(found.get(0).map(|risk| risk["detail"].as_str().unwrap_or_default()), expected, "{message}");
    }
}

#[test]
fn the_log_is_read_with_its_pre_releases_and_at_the_tag_if_it_was_started_afresh() {
    let repo = shop();
    let log = "## 3.0.0\n\nThis release contains several breaking changes.\n\n- **Breaking:** carts expire\n\n\
               ## 3.0.0-rc.1\n\n- **Breaking:** carts expire\n- **Breaking:** orders are final\n";
    repo.write("CHANGELOG.md", log).commit("Release");
    repo.git(&["tag", "v3.0.0"]);
    repo.audit(&["release", "v3.0.0"]).expect(0, "3 breaking changes;").expect(0, "orders are final");
    let run = repo.audit(&["release", "v2.0.0"]);
    assert!(!run.expect(0, "Node 18 is not supported").stdout.contains("no section"), "{}", run.stdout);
}

#[test]
fn what_only_a_merge_changes_needs_a_look_too() {
    let repo = shop();
    repo.git(&["switch", "-qc", "topic"]);
    repo.write("README", "A shop\n").commit("Describe it");
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "--no-commit", "topic"]);
    repo.write("db/migrations/003_orders.sql", "drop table orders;\n").commit("Merge pull request #5 from o/topic");
    repo.audit(&["release"]).expect(0, "[added] db/migrations/003_orders.sql");
}

#[test]
fn a_dependency_ends_at_its_last_version_and_a_peer_stands_apart() {
    let repo = Repo::new();
    for (version, has_core, peer) in [("1.0.0", false, ">=16"), ("2.0.0-rc.1", true, ">=18"), ("2.0.0", true, ">=18")] {
        let core = if has_core { json!({"shop-core": version}) } else { json!({}) };
        let manifest = json!({"version": version, "dependencies": core, "devDependencies": {"react": "19.0.0"},
                              "peerDependencies": {"react": peer}});
        repo.write("package.json", manifest.to_string()).commit("Release");
    }
    repo.audit(&["release", "HEAD~2.."]).expect(0, "shop-core 2.0.0 in").expect(0, "react (peer) >=16 → >=18");
}
