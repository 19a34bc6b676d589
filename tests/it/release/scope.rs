//! Which commits a report covers.

use serde_json::{Value, json};

use super::{each, report};
use crate::support::{Repo, Run};

/// Commits each subject, and tags it with the words after its first.
fn line(repo: &Repo, steps: &[&str]) {
    for step in steps {
        let mut words = step.split(' ');
        repo.commit(words.next().unwrap());
        words.for_each(|tag| drop(repo.git(&["tag", tag])));
    }
}

/// `from`, and the subjects in order.
#[track_caller]
fn covered(repo: &Repo, args: &[&str]) -> (Value, String) {
    let report = report(repo, args);
    (report["from"].clone(), each(&report["commits"], "subject").join(" "))
}

fn commit_on(repo: &Repo, day: &str, subject: &str) {
    let mut git = repo.command("git");
    git.args(["commit", "-q", "--allow-empty", "-m", subject]).env("GIT_COMMITTER_DATE", format!("{day} +0000"));
    Run::of(&mut git, b"").expect(0, "");
}

#[test]
fn a_commit_belongs_to_the_first_tag_that_reaches_it() {
    let repo = Repo::new();
    line(&repo, &["a v0.9.0"]);
    repo.git(&["switch", "-qc", "topic"]);
    line(&repo, &["early"]);
    repo.git(&["switch", "-q", "main"]);
    line(&repo, &["b v1.0.0"]);
    repo.git(&["merge", "-q", "-m", "merge", "topic"]);
    line(&repo, &["c v1.1.0", "d"]);
    assert_eq!(covered(&repo, &["v0.9.0"]), (Value::Null, "a".into()));
    assert_eq!(covered(&repo, &["v1.0.0"]), (json!("v0.9.0"), "b".into()));
    assert_eq!(covered(&repo, &["v1.1.0"]), (json!("v1.0.0"), "c merge early".into()));
    assert_eq!(covered(&repo, &[]), (json!("v1.1.0"), "d".into()));
    assert_eq!(covered(&repo, &["v0.9.0..v1.0.0"]), (json!("v0.9.0"), "b".into()));
    assert_eq!(each(&report(&repo, &["v1.1.0"])["range"]["bases"], "name"), ["v1.0.0"]);
}

#[test]
fn names_and_dates_play_no_part() {
    let repo = Repo::new();
    for (day, tag) in [("2031-01-01", "v3.0.0"), ("2021-01-01", "v1.0.0"), ("2026-01-01", "v2.0.0")] {
        commit_on(&repo, &format!("{day} 12:00:00"), tag);
        repo.git(&["tag", tag]);
    }
    assert_eq!(covered(&repo, &["v2.0.0"]), (json!("v1.0.0"), "v2.0.0".into()));
    assert_eq!(covered(&repo, &["v1.0.0"]), (json!("v3.0.0"), "v1.0.0".into()));
}

#[test]
fn a_maintenance_release_counts_once_it_is_merged() {
    let repo = Repo::new();
    line(&repo, &["a v1.0.0"]);
    repo.git(&["switch", "-qc", "maint"]);
    line(&repo, &["patch v1.0.1"]);
    repo.git(&["switch", "-q", "main"]);
    line(&repo, &["b v1.1.0"]);
    repo.git(&["merge", "-q", "-m", "merge", "maint"]);
    line(&repo, &["c v1.2.0"]);
    assert_eq!(covered(&repo, &["v1.1.0"]), (json!("v1.0.0"), "b".into()));
    assert_eq!(covered(&repo, &["v1.2.0"]), (json!("v1.1.0"), "c merge".into()));
    repo.audit(&["release", "v1.2.0"]).expect(0, "2 commits since v1.1.0 and v1.0.1");
}

#[test]
fn a_release_takes_in_its_pre_releases() {
    let repo = Repo::new();
    line(&repo, &["a v1.0.0", "b v2.0.0-rc.1", "c v2.0.0-rc.2"]);
    assert_eq!(covered(&repo, &[]), (json!("v1.0.0"), "c b".into()));
    repo.git(&["tag", "v2.0.0"]);
    assert_eq!(covered(&repo, &["v2.0.0-rc.2"]), (json!("v2.0.0-rc.1"), "c".into()));
    assert_eq!(covered(&repo, &["v2.0.0"]), (json!("v1.0.0"), "c b".into()));
    repo.audit(&["release"]).expect(0, "nothing is unreleased").expect(0, "No commits to audit");
}

#[test]
fn each_package_of_a_monorepo_has_its_own_releases() {
    let repo = Repo::new();
    line(&repo, &["a api-v1.0.0 web-v1.0.0", "b cli/0.2.0", "c web-v1.1.0", "d api-v1.1.0", "e"]);
    assert_eq!(covered(&repo, &["api-v1.1.0"]), (json!("api-v1.0.0"), "d c b".into()));
    assert_eq!(covered(&repo, &["web-v1.1.0"]), (json!("web-v1.0.0"), "c b".into()));
    assert_eq!(covered(&repo, &["cli/0.2.0"]), (Value::Null, "b a".into()));
    assert_eq!(covered(&repo, &["--prefix", "Web-v"]), (json!("web-v1.1.0"), "e d".into()));
    assert_eq!(covered(&repo, &[]), (json!("api-v1.1.0"), "e".into()));
    repo.audit(&["release"]).expect(0, "--prefix chooses the tags of a package: api, cli, web");
    repo.audit(&["release", "--prefix", "app"]).expect(2, "the prefixes are api, cli, web");
    repo.write("api/main.rs", "fn main() {}\n").commit("f");
    assert_eq!(covered(&repo, &["--prefix", "api", "--", "api"]).1, "f");
}

#[test]
fn floating_tags_and_bookmarks_are_no_releases() {
    let repo = Repo::new();
    line(&repo, &["a v1.0.0", "b before-rebase", "c v1.1.0 v1 v1.1 latest v1.1.1"]);
    assert_eq!(covered(&repo, &["v1.1.0"]), (json!("v1.0.0"), "c b".into()));
    assert_eq!(covered(&repo, &["v1.1.1"]), (json!("v1.1.0"), String::new()));
    assert_eq!(covered(&repo, &["latest"]), (json!("before-rebase"), "c".into()));
}

#[test]
fn with_no_tags_it_is_a_period_or_everything() {
    let repo = Repo::new();
    for (day, subject) in
        [("03-31 23:59:59", "a"), ("04-01 00:00:00", "b"), ("04-30 23:59:59", "c"), ("05-01 00:00:00", "d")]
    {
        commit_on(&repo, &format!("2026-{day}"), subject);
    }
    let april = ["--since", "2026-04-01", "--until", "2026-04-30"];
    assert_eq!(covered(&repo, &[]), (Value::Null, "d c b a".into()));
    assert_eq!(covered(&repo, &april), (Value::Null, "c b".into()));
    repo.git(&["tag", "v1.0.0"]);
    repo.audit(&[&["release"], &april[..]].concat()).expect(0, "Release audit of repo: April 2026\n2 changes");
}

#[test]
fn what_cannot_be_found_ends_with_2_and_leaves_the_file_alone() {
    let repo = Repo::new();
    repo.audit(&["release"]).expect(2, "no commits yet");
    line(&repo, &["a"]);
    repo.audit(&["release", "v1.0.0"]).expect(2, "this repository has no tags");
    line(&repo, &["b v1.0.0", "c v1.1.0", "d v1.2.0", "e v7.0.0"]);
    repo.write("report.html", "the last report");
    repo.audit(&["release", "1.1.0", "-o", "report.html"]).expect(2, "the nearest tags are v1.1.0,");
    repo.audit(&["release", "v1.0.0..v6.0.0"]).expect(2, "unknown tag 'v6.0.0'; the nearest tags are v7.0.0,");
    repo.audit(&["release", "v1.0.0...v1.1.0"]).expect(2, "write v1.0.0..v1.1.0");
    repo.audit(&["release", "--since", "2026-02-01", "--until", "2026-01-01"]).expect(2, "later than");
    assert_eq!(std::fs::read_to_string(repo.path.join("report.html")).unwrap(), "the last report");
}

#[test]
fn a_shallow_clone_never_passes() {
    let repo = Repo::new();
    line(&repo, &["a v1.0.0", "b", "c v1.1.0"]);
    repo.git(&["clone", "-q", "--depth=1", "--no-local", ".", "../shallow"]);
    repo.audit(&["-C", "../shallow", "release", "v1.1.0"])
        .expect(2, "The audit is incomplete")
        .expect(2, "--unshallow");
}

#[test]
fn reftable_and_sha256_give_the_same_release() {
    for option in ["--ref-format=reftable", "--object-format=sha256"] {
        let probe = Repo::new();
        if Run::of(probe.command("git").args(["init", "-q", option, "probe"]), b"").code != 0 {
            continue;
        }
        let repo = Repo::init(&[option]);
        line(&repo, &["a v1.0.0", "b"]);
        repo.git(&["tag", "-a", "-m", "Release", "v1.1.0"]);
        assert_eq!(covered(&repo, &["v1.1.0"]), (json!("v1.0.0"), "b".into()));
    }
}

/// Random histories with merges, and with dates in no order.
#[test]
fn the_previous_releases_are_the_tags_that_git_finds_independent() {
    let mut seed = 5u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    for _ in 0..4 {
        let (repo, mut stream) = (Repo::new(), String::new());
        for n in 1..=40 {
            let (name, time) = (if n % 4 == 0 { "tags/v1." } else { "heads/b" }, 1_770_000_000 + below(100_000));
            stream += &format!("commit refs/{name}{n}\nmark :{n}\ncommitter A <a@example.com> {time} +0000\ndata 0\n");
            for word in ["from", "merge"].into_iter().take(if n == 1 { 0 } else { 1 + below(2) }) {
                stream += &format!("{word} :{}\n", n - 1 - below(6.min(n - 1)));
            }
        }
        Run::of(repo.command("git").args(["fast-import", "--quiet"]), stream.as_bytes()).expect(0, "");
        for tag in repo.git(&["tag"]).lines() {
            let reached = repo.git(&["tag", "--merged", tag, "--no-contains", tag]);
            let reached = Vec::from_iter(reached.lines());
            let independent = |tags: &[&str]| repo.git(&[&["merge-base", "--independent"], tags].concat());
            let expected = if reached.is_empty() { String::new() } else { independent(&reached[..]) };
            let report = report(&repo, &[tag]);
            let found = std::collections::BTreeSet::from_iter(each(&report["range"]["bases"], "commit"));
            assert_eq!(found, expected.lines().collect(), "{tag} in\n{stream}");
        }
    }
}

#[test]
fn a_commit_made_with_no_clock_does_not_stretch_the_report() {
    let repo = Repo::new();
    for day in ["@1", "2026-04-01 12:00:00", "2026-04-09 12:00:00"] {
        commit_on(&repo, day, "a");
    }
    repo.audit(&["release", "--format=html"]).expect(0, "1 April to 9 April 2026");
}

#[test]
fn a_tag_is_a_release_however_git_spells_it() {
    let repo = Repo::new();
    line(&repo, &["a v1.0.0", "b v1.1.0"]);
    for name in ["refs/tags/v1.1.0", "tags/v1.1.0", "v1.1.0^{}", "v1.1.0^{commit}", "v1.1.0^0"] {
        assert_eq!(covered(&repo, &[name]), (json!("v1.0.0"), "b".into()), "{name}");
    }
}

#[test]
fn a_bare_month_is_the_whole_month() {
    let repo = Repo::new();
    for (time, subject) in
        [("03-31 23:59:59", "a"), ("04-01 00:00:00", "b"), ("04-30 23:59:59", "c"), ("05-01 00:00:00", "d")]
    {
        commit_on(&repo, &format!("2026-{time}"), subject);
    }
    assert_eq!(covered(&repo, &["--since", "2026-04", "--until", "2026-04"]).1, "c b");
}

#[test]
fn a_period_holds_what_reached_the_branch_in_it() {
    let repo = Repo::new();
    commit_on(&repo, "2026-01-01 12:00:00", "start");
    for (name, written, landed) in
        [("march", "03-30", "04-02"), ("april", "04-10", "04-11"), ("late", "04-30", "05-04")]
    {
        repo.git(&["switch", "-qc", name]);
        repo.git(&[
            "add",
            repo.write(&format!("{name}/main.tf"), "resource \"a_b\" \"c\" {}\n").path.to_str().unwrap(),
        ]);
        commit_on(&repo, &format!("2026-{written} 12:00:00"), name);
        repo.git(&["switch", "-q", "main"]);
        repo.git(&["merge", "-q", "--no-ff", "--no-commit", name]);
        commit_on(&repo, &format!("2026-{landed} 12:00:00"), "merge");
        if name == "march" {
            commit_on(&repo, "2001-01-01 12:00:00", "wrong-clock");
        }
    }
    let april = ["--since", "2026-04", "--until", "2026-04"];
    assert_eq!(covered(&repo, &april).1, "merge april merge march");
    assert_eq!(covered(&repo, &["--since", "2026-05"]).1, "merge late");
    assert_eq!(covered(&repo, &[&april[..], &["--", "march", "late"]].concat()).1, "march");
    let events = Value::from(crate::log::events(&repo, &april));
    assert_eq!(each(&events, "stack"), ["april", "march"]);
}

#[test]
fn a_period_says_where_git_cannot_tell_what_landed_in_it() {
    let month = |repo: &Repo, month| repo.audit(&["release", "--since", month, "--until", month]);
    let repo = Repo::new();
    for (day, subject) in [("03-01", "a"), ("04-02", "b"), ("03-15", "backdated"), ("04-20", "c"), ("05-05", "d")] {
        commit_on(&repo, &format!("2026-{day} 12:00:00"), subject);
    }
    month(&repo, "2026-04").expect(0, "The period may lack commits;").expect(0, "is dated before its parent");
    month(&repo, "2026-05").expect(0, "\nNo ticket for 1 of 1 change");

    repo.git(&["branch", "topic"]);
    commit_on(&repo, "2026-06-10 12:00:00", "pushed in June");
    repo.git(&["switch", "-q", "topic"]);
    commit_on(&repo, "2026-07-01 12:00:00", "local work");
    repo.git(&["merge", "-q", "--no-ff", "--no-commit", "main"]);
    commit_on(&repo, "2026-07-02 12:00:00", "Merge branch 'main' of example.com:o/r");
    month(&repo, "2026-06").expect(0, "The period may lack commits;").expect(0, "merges the main branch in");
    month(&repo, "2026-05").expect(0, "\nNo ticket for 1 of 1 change");

    for (side, day, subject) in
        [("feature", "08", "Merge branch 'feature'"), ("tool", "09", "Merge branch 'main' of tool")]
    {
        repo.git(&["switch", "-qc", side, "main"]);
        commit_on(&repo, &format!("2026-{day}-01 12:00:00"), side);
        repo.git(&["switch", "-q", "topic"]);
        repo.git(&["merge", "-q", "--no-ff", "--no-commit", side]);
        commit_on(&repo, &format!("2026-{day}-02 12:00:00"), subject);
    }
    month(&repo, "2026-08").expect(0, "\nNo ticket for 1 of 1 change");
}

#[test]
fn a_path_that_nothing_changes_does_not_mean_that_all_is_released() {
    let repo = Repo::new();
    line(&repo, &["a v1.0.0", "b"]);
    assert_eq!(repo.audit(&["release", "--", "nowhere"]).expect(0, "No commits to audit").stderr, "");
}
