//! The `style` family.

use crate::support::{Repo, example, raised};

/// Commits each message, and compares the names of the style rules that it breaks.
#[track_caller]
fn assert_breaks(config: &str, cases: &[(&str, &str)]) {
    let repo = Repo::new();
    repo.write(".git-audit.toml", config);
    for (message, expected) in cases {
        repo.commit(message);
        let found = raised(&repo.check("HEAD"));
        let names: Vec<&str> = found.iter().filter_map(|finding| finding.strip_prefix("error style/")).collect();
        assert_eq!(names.join(" "), *expected, "{message:?}");
    }
}

#[test]
fn nothing_is_on_by_default_and_a_setting_turns_on_its_own_rule_only() {
    let untidy = format!("WIP {}\n{}", "word ".repeat(20), "word ".repeat(30));
    assert_breaks("", &[(&untidy, "")]);
    assert_breaks("[style]\nblank-line = true\nconventional = false", &[(&untidy, "blank-line")]);
    assert_breaks("[rules]\n'style/sign-off' = 'error'", &[(&untidy, "sign-off")]);
    assert_breaks("[rules]\nstyle = 'error'", &[(&untidy, "conventional subject-length line-length blank-line wip")]);
    assert_breaks("[rules]\nstyle = 'off'\n[style]\nno-wip = true", &[(&untidy, "")]);
    assert_breaks(example(include_str!("../../docs/style.md"), "## Severity"), &[(&untidy, "sign-off")]);
}

#[test]
fn conventional_subjects() {
    let good =
        ["feat: add paging", "fix(api)!: drop (old) ids: all", "\u{feff}docs: é\r\n", "fixup! Old", "Revert \"Old\""];
    let bad =
        ["Add paging", "feat:add", "feat: ", "feat(): x", "feat (a): x", "Feat: x", "feature: x", "feat(a: x", "é: x"];
    let cases: Vec<_> = good.map(|m| (m, "")).into_iter().chain(bad.map(|m| (m, "conventional"))).collect();
    assert_breaks("[style]\nconventional = true", &cases);
    let config = "[style]\ntypes = ['state', 'fix']\nscopes = ['api', 'cli']\nrequire-scope = true";
    let broken = "conventional";
    assert_breaks(
        config,
        &[("state(api, cli): x", ""), ("feat(api): x", broken), ("fix: x", broken), ("fix(api,wéb): x", broken)],
    );
}

#[test]
fn a_near_miss_is_corrected() {
    let repo = Repo::new();
    repo.write(".git-audit.toml", example(include_str!("../../docs/style.md"), "# Style"))
        .commit("feature(cli,apo): page.");
    repo.audit(&[]).expect(1, "should be: feat").expect(1, "should be: api").expect(1, "a subject has no full stop");
}

#[test]
fn lengths_count_characters_and_spare_what_cannot_be_wrapped() {
    let long = "many words ".repeat(3);
    let spared = format!(
        "S\n\n    {long}\n> {long}\n```\n{long}\n```\nsee https://example.com/a/long/address\n- {}\n\nAcked-by: {long}",
        "x".repeat(30)
    );
    assert_breaks(
        "[style]\nsubject-length = 5\nline-length = 20",
        &[
            ("ééééé \r\n", ""),
            ("éééééé", "subject-length"),
            (&spared, ""),
            (&format!("S\n\n{long}\n{long}"), "line-length"),
        ],
    );
}

#[test]
fn work_in_progress() {
    let marked =
        ["WIP", "wip: paging", "[WIP] paging", "feat: wip", "feat: paging (WIP)", "fixup! x", "squash! x", "amend! x"];
    let honest = ["Wipe the cache", "Show the WIP limit", "Draft the guide", "Fix up the tests"];
    let cases: Vec<_> = marked.map(|m| (m, "wip")).into_iter().chain(honest.map(|m| (m, ""))).collect();
    assert_breaks("[style]\nno-wip = true", &cases);
}

#[test]
fn sign_off_and_issue() {
    let signed = "x\n\nsigned-off-by: Someone <AUTHOR@example.com>\r\n";
    let other = "x\n\nSigned-off-by: Test Reviewer <reviewer@example.com>";
    assert_breaks(
        "[style]\nsign-off = true",
        &[(signed, ""), (other, "sign-off"), ("x", "sign-off"), ("fixup! x", "")],
    );
    let config = "[style]\nrequire-issue = true\n[issues]\nprefixes = ['OPS']";
    assert_breaks(config, &[("x\n\nRefs: #12", ""), ("OPS-7 x", ""), ("x", "issue"), ("x\n\nCloses #<id>", "issue")]);
}

#[test]
fn patterns_look_at_their_own_part() {
    let config =
        "[[style.pattern]]\nin = 'body'\nrequire = '(?m)^Tested:'\n[[style.pattern]]\nin = 'subject'\nforbid = 'TODO'";
    assert_breaks(
        config,
        &[("x\n\nTODO\nTested: yes", ""), ("Tested: yes", "pattern"), ("TODO\n\nTested: yes", "pattern")],
    );
    let repo = Repo::new();
    repo.write(".git-audit.toml", "\n[[style.pattern]]\nhelp = 'x'").commit("x");
    repo.audit(&[]).expect(2, "line 2: a style pattern needs `require` or `forbid`");
    repo.write(".git-audit.toml", "[[style.pattern]]\nforbid = '('").audit(&[]).expect(2, "line 2: bad pattern");
}

#[test]
fn a_merge_is_left_alone() {
    let repo = Repo::new();
    repo.write(".git-audit.toml", "[rules]\nstyle = 'error'\n[style]\nsign-off = true\nrequire-issue = true")
        .commit("x");
    repo.shell("git switch -qc wip && git commit -q --allow-empty -m y && git switch -q main && git merge -q --no-ff --no-edit wip").expect(0, "");
    assert!(raised(&repo.check("HEAD")).is_empty());
}
