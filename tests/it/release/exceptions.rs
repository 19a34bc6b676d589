//! The change that landed, its exceptions, and the headline.

use super::changes::rows;
use super::{GENERATED, estate, report};
use crate::log::{resources, stacks, touch};
use crate::support::Repo;

/// Commits each `(path, message)` on a branch, and merges that with `merge`.
fn land(repo: &Repo, commits: &[(&str, &str)], merge: &str) {
    repo.git(&["switch", "-qC", "topic"]);
    commits.iter().for_each(|(path, message)| _ = repo.write(path, message).commit(message));
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "-m", merge, "topic"]);
}

fn headline(repo: &Repo) -> String {
    repo.audit(&["release"]).stdout.lines().nth(3).unwrap().to_owned()
}

fn released() -> Repo {
    let repo = Repo::new();
    repo.write("README", "A shop\n").commit("Start");
    repo.git(&["tag", "v1.0.0"]);
    repo
}

#[test]
fn a_change_is_a_pull_request_a_merged_branch_or_a_push_and_needs_one_ticket() {
    let repo = released();
    land(
        &repo,
        &[("a", "Page the list"), ("b", "Test it\n\nCloses #7")],
        "Merge pull request #1 from o/topic\n\nAdd paging",
    );
    land(&repo, &[("c", "Sort"), ("d", "Sort better")], "Merge pull request #2 from o/topic\n\nAdd sorting");
    land(&repo, &[("e", "Export"), ("f", "Import")], "Merge branch 'topic'\n\nCloses #8");
    repo.write("g", "").commit("Squashed (#3)");
    repo.write("h", "").commit("Retry (GH#9) (#4)");
    let run = repo.audit(&["release"]);
    run.expect(0, "5 changes in 11 commits").expect(0, "No ticket for 2 of 5 changes, and no other exception");
    run.expect(0, "#1 Add paging · 3 commits · #7").expect(0, "#2 Add sorting [no ticket]");
    let mut lacking = rows(&repo, &[]);
    lacking.retain(|row| row["exceptions"] == "no-ticket");
    assert_eq!(
        Vec::from_iter(lacking.iter().map(|row| &row["subject"])),
        ["Squashed (#3)", "Merge pull request #2 from o/topic", "Sort better", "Sort"]
    );
}

#[test]
fn a_jira_key_that_the_history_uses_is_a_ticket() {
    let repo = released();
    ["OPS-1: Add paging", "OPS-2: Add sorting", "Read UTF-8"].iter().for_each(|subject| _ = repo.commit(subject));
    let told = Vec::from_iter(rows(&repo, &[]).iter().map(|row| format!("{}{}", row["issues"], row["exceptions"])));
    assert_eq!(told, ["no-ticket", "OPS-2", "OPS-1"]);
}

#[test]
fn a_path_filter_keeps_the_pull_request_its_reviewer_and_when_it_landed() {
    let repo = released();
    let merge = "Merge pull request #1 from o/topic\n\nCloses #7\nReviewed-by: Reader <reader@example.com>";
    land(&repo, &[("prod/a", "Raise the quota"), ("dev/a", "Lower it")], merge);
    let (all, filtered) = (rows(&repo, &[]), rows(&repo, &["--", "prod"]));
    assert_eq!(filtered, all[2..]);
    let cells = ["pull_request", "approved_by", "exceptions", "landed", "repository"].map(|key| &filtered[0][key]);
    assert_eq!(cells, ["#1", "Reader", "", &all[0]["date"], "repo"]);
}

#[test]
fn a_merge_that_only_catches_up_is_no_change_of_its_own_commits() {
    let repo = released();
    land(&repo, &[("a", "One"), ("b", "Two")], "Merge branch 'main' of example.com:o/r");
    repo.audit(&["release"]).expect(0, "3 changes in 3 commits");
}

#[test]
fn the_headline_is_never_green_over_what_was_not_checked() {
    let repo = released();
    repo.write("a", "1").commit("Add paging\n\nCloses #1\nReviewed-by: Reader <reader@example.com>");
    assert_eq!(headline(&repo), "No exception in 1 change; reviews were not read");
    repo.audit(&["release", "--format=html"]).expect(0, r#"id="verdict" class="quiet""#);
    let text = repo.audit(&["release"]).stdout.to_lowercase();
    assert!(["appl", "infrastructure", "stack", "exceptions ("].iter().all(|word| !text.contains(word)), "{text}");
}

#[test]
fn a_removal_is_an_exception_and_words_alone_are_only_quoted() {
    let repo = stacks();
    repo.git(&["tag", "v1.0.0"]);
    touch(&repo, "dns").commit("[dns] Wait longer\n\nNot applied yet.\n\nCloses #1");
    assert_eq!(headline(&repo), "No exception in 1 change; reviews were not read");
    repo.audit(&["release"]).expect(0, "[says not applied] [stacks/dns] “Not applied yet");
    assert_eq!(rows(&repo, &[])[0]["exceptions"], "stated-open-apply");

    repo.write("stacks/db/main.tf", "# empty\n").commit("Tidy\n\nCloses #2");
    assert_eq!(headline(&repo), "Exceptions in 1 of 2 changes; reviews were not read");
    repo.audit(&["release"]).expect(0, "[removal] [stacks/db] aws_sqs_queue.main");
    repo.write("stacks/db/main.tf", resources(&["main"])).commit("Put it back\n\nCloses #3");
    assert_eq!(headline(&repo), "No exception in 3 changes; reviews were not read");
}

#[test]
fn a_push_without_its_required_plan_is_an_exception_once_it_has_landed() {
    let repo = stacks();
    repo.write(".git-audit.toml", "[runs]\nrequire-plan = ['stacks/db']\n").commit("Require plans");
    repo.git(&["tag", "v1.0.0"]);
    touch(&repo, "db").commit("[db] Wait longer\n\nCloses #1");
    repo.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    repo.audit(&["release"]).expect(0, "Exceptions in 1 of 1 change").expect(0, "[missing run]");
    let row = &rows(&repo, &[])[0];
    assert_eq!([&row["exceptions"], &row["findings"]], ["missing-run", "note runs/required"]);
    assert_eq!(report(&repo, &[])["changes"][0]["exceptions"][0], "missing-run");
}

#[test]
fn an_open_finding_says_which_file_came_back() {
    let repo = estate().repo;
    let files = ["stacks/edge/a.tf", "stacks/edge/b.tf"];
    repo.write(files[0], GENERATED).write(files[1], GENERATED).commit("Tune the balancer");
    let removal = repo.remove("stacks/edge").commit("Remove the stack stacks/edge");
    let back = repo.write(files[1], GENERATED).commit("Commit the generated b.tf");
    let why = format!("{} removed 2, but {} came back in {}", &removal[..8], files[1], &back[..8]);
    repo.audit(&["release"]).expect(1, &why);
}

#[test]
fn claims_are_counted_by_kind_and_a_consistent_one_is_not_confirmed() {
    let repo = stacks();
    repo.git(&["tag", "v1.0.0"]);
    touch(&repo, "db").write("NOTES.md", "Slow.\n").commit(
        "[db] Wait longer\n\nFiles added:\n- NOTES.md\n\nPlan: 0 to add, 1 to change, 0 to destroy.\n\
         Apply complete! Resources: 0 added, 1 changed, 0 destroyed.",
    );
    repo.audit(&["release"]).expect(0, " consistent").expect(0, "Confirmed: plans 0 of 2 · files 1 of 1");
    assert_eq!(report(&repo, &[])["ledger"][0]["entries"][0]["plans"][1]["consistent"], true);
}

/// Random histories of nested merges, with dates in no order.
#[test]
fn a_commit_lands_with_the_first_commit_of_the_line_that_git_says_reaches_it() {
    let mut seed = 7u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    for _ in 0..4 {
        let (repo, mut stream) = (Repo::new(), String::new());
        for n in 1..=40 {
            let time = 1_770_000_000 + 100 * below(10_000) + n;
            stream += &format!("commit refs/heads/b{n}\nmark :{n}\ncommitter A <a@example.com> {time} +0000\ndata 0\n");
            for word in ["from", "merge"].into_iter().take(if n == 1 { 0 } else { 1 + below(2) }) {
                stream += &format!("{word} :{}\n", n - 1 - below(6.min(n - 1)));
            }
        }
        crate::support::Run::of(repo.command("git").args(["fast-import", "--quiet"]), stream.as_bytes()).expect(0, "");
        let mut expected = std::collections::BTreeMap::new();
        for step in repo.git(&["log", "--first-parent", "--format=%H %ct", "b40"]).lines() {
            let (id, time) = step.split_once(' ').unwrap();
            expected
                .extend(repo.git(&["rev-list", id]).lines().map(|id| (id.to_owned(), time.parse::<i64>().unwrap())));
        }
        let landed = |row: &std::collections::HashMap<String, String>| {
            (row["commit"].clone(), chrono::DateTime::parse_from_rfc3339(&row["landed"]).unwrap().timestamp())
        };
        assert_eq!(expected, rows(&repo, &["b40"]).iter().map(landed).collect());
    }
}
