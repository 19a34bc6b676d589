//! The first screen of a report, and that its figures are those of its lists and of `log`.

use serde_json::Value;

use super::{GENERATED, estate, report};
use crate::log::{events, resources, stacks, touch};

#[test]
fn a_silent_removal_and_an_open_apply_are_on_the_first_screen() {
    let repo = stacks();
    repo.git(&["tag", "v1.0.0"]);
    repo.audit(&["release", "v1.0.0"]).expect(0, "Nothing needs attention");
    let removal = repo.write("stacks/db/main.tf", "# empty\n").commit("Tidy");
    let deferred = touch(&repo, "dns").commit("[dns] Wait longer\n\nNot applied yet.");
    for format in ["text", "markdown", "html"] {
        let run = repo.audit(&["release", "--format", format]);
        run.expect(0, "No open finding, but 1 removal and 1 open apply").expect(0, "can be incomplete");
        let first_screen = run.stdout.split("From the diffs, the recorded runs").next().unwrap();
        for words in ["aws_sqs_queue.main", &removal[..8], "1 apply is still open", &deferred[..8], "on words alone"] {
            assert!(first_screen.contains(words), "{words} in {format}");
        }
    }
    repo.write("stacks/db/main.tf", resources(&["main"])).commit("Put it back");
    repo.commit("[dns] Catch up\n\nApply complete! Resources: 0 added, 1 changed, 0 destroyed.");
    repo.audit(&["release"]).expect(0, "Nothing needs attention").expect(0, "of which 1 came back");
}

#[test]
fn each_figure_is_that_of_its_list_and_of_log() {
    let repo = estate().repo;
    repo.remove("stacks/store").commit("Retire the store\n\nDestroy complete! Resources: 1 destroyed.");
    assert_eq!(report(&repo, &["v1.0.0.."])["events"], Value::from(events(&repo, &["v1.0.0.."])));
    let run = repo.audit(&["release", "v1.0.0.."]);
    for (kind, figure, list) in [
        ("destroy", "destroy", "Destroys"),
        ("removed", "removal", "Removed from the code"),
        ("targeted", "targeted appl", "Targeted applies"),
        ("apply", "appl", "Applies"),
        ("import", "resource imported", "Resources imported"),
    ] {
        let count = events(&repo, &["v1.0.0..", "--kind", kind]).len();
        run.expect(1, &format!("{count} {figure}")).expect(1, &format!("{list} ({count})"));
    }
}

#[test]
fn a_file_that_goes_for_another_reason_fixes_nothing() {
    let fix = |later: fn(&crate::support::Repo)| {
        let repo = stacks();
        repo.write("stacks/db/variables.tf", "").write("stacks/db/outputs.tf", "").commit("Add variables and outputs");
        let accident = repo.write("stacks/db/provider.tf", GENERATED).commit("Tune the queue");
        later(&repo);
        let next = repo.commit("Go on with stacks/db");
        let commits = report(&repo, &[])["commits"].take();
        let record = commits.as_array().unwrap().iter().find(|commit| commit["id"] == accident).unwrap();
        assert_eq!(record["findings"][0]["rule"], "generated/undisclosed");
        record["findings"][0]["mended_by"] == next
    };
    assert!(fix(|repo| _ = repo.remove("stacks/db/provider.tf")));
    assert!(!fix(|repo| _ = repo.remove("stacks/db")));
    assert!(!fix(|repo| _ = repo.git(&["mv", "stacks/db/provider.tf", "stacks/dns/provider.tf"])));
}

#[test]
fn full_lists_what_the_short_report_counts() {
    let repo = stacks();
    (0..9).for_each(|n| _ = repo.commit(format!("Go on, step {n}\n\nUpdates: #1")));
    (0..9).for_each(|n| _ = repo.write(&format!("part{n}/notes.txt"), "text\n"));
    repo.commit("Add notes\n\n30 files changed, 9 insertions(+)");
    assert!(repo.audit(&["release"]).stdout.contains("and 6 more"));
    let full = repo.audit(&["release", "--full"]).stdout;
    assert!(!full.contains(" more") && full.contains("part8/notes.txt"), "{full}");
}

#[test]
fn a_consistent_claim_is_never_called_confirmed() {
    let repo = stacks();
    repo.git(&["tag", "v1.0.0"]);
    touch(&repo, "db").commit(
        "[db] Wait longer\n\nPlan: 0 to add, 1 to change, 0 to destroy.\n\
         Apply complete! Resources: 0 added, 1 changed, 0 destroyed.",
    );
    for format in ["text", "markdown", "html"] {
        let run = repo.audit(&["release", "--format", format]);
        run.expect(0, " consistent").expect(0, "Evidence confirms 0% of");
    }
    assert_eq!(report(&repo, &[])["ledger"][0]["entries"][0]["plans"][1]["consistent"], true);
}

#[test]
fn words_that_only_look_like_a_shortened_list_are_left_alone() {
    let repo = stacks();
    repo.write("this and 3 more", "text\n").commit("Add notes\n\n30 files changed, 1 insertion(+)");
    for format in ["text", "html"] {
        let run = repo.audit(&["release", "--full", "--format", format]);
        assert!(!run.expect(0, "1 file: this and 3 more").stdout.contains("this, …"), "{format}");
    }
}
