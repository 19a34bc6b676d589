//! What only a history shows: habits, fixes, duplicates, issues closed twice, and conflicts in merges.

use crate::support::{Repo, raised};

#[test]
fn a_routine_is_learnt_from_the_ancestors() {
    let repo = Repo::new();
    let sync =
        |number: u32| repo.write("state/db.json", number.to_string()).commit(format!("sync: 2026-03-0{number} 10:00"));
    repo.write("src/a.rs", "1");
    let too_early = sync(1);
    (2..8).for_each(|number| _ = sync(number));
    repo.write("src/a.rs", "2");
    let accident = sync(8);
    assert_eq!(repo.check(&too_early)["findings"], serde_json::json!([]));
    let record = repo.check(&accident);
    assert_eq!([&record["findings"][0]["severity"], &record["findings"][0]["rule"]], ["note", "undisclosed/routine"]);
    assert_eq!(record["findings"][0]["paths"], serde_json::json!(["src/a.rs"]));
    assert_eq!(repo.audit(&["--format", "json"]).json()["commits"][0], record);
}

#[test]
fn a_routine_ends_with_its_folder() {
    let repo = Repo::new();
    (1..8)
        .for_each(|number| _ = repo.write(".state/db.json", number.to_string()).commit(format!("sync: run {number}")));
    repo.git(&["mv", ".state", "state"]);
    repo.commit("Show the state folder");
    assert_eq!(repo.check(&repo.write("state/db.json", "8").commit("sync: run 8"))["findings"], serde_json::json!([]));
}

#[test]
fn a_finding_is_linked_to_its_fix_and_its_duplicate() {
    let repo = Repo::new();
    repo.commit("Begin");
    let first = repo.write("terraform.tfstate", "{}").commit("Raise the limit");
    let fix = repo.remove("terraform.tfstate").commit("Tidy");
    let duplicate = repo.write("terraform.tfstate", "{}").commit("Raise the limit");
    let report = repo.audit(&["--format", "json"]).json();
    let (late, early) = (&report["commits"][0]["findings"][0], &report["commits"][2]["findings"][0]);
    assert_eq!((&early["mended_by"], &early["twin_of"]), (&fix.into(), &duplicate.as_str().into()));
    assert!(late["mended_by"].is_null() && late["twin_of"].is_null());
    let text = repo.audit(&[]);
    text.expect(1, &format!("duplicate: {} repeats {}", &first[..8], &duplicate[..8]));
    assert_eq!(text.stdout.matches("error[").count(), 1);
}

#[test]
fn an_issue_closed_twice_is_a_note_on_the_earlier_commit() {
    let repo = Repo::new();
    repo.commit("First half\n\nCloses #7");
    repo.commit("Second half\n\nFixes GH-7");
    let run = repo.audit(&["--format", "json", "--fail-on", "warning"]);
    let note = &run.expect(0, "").json()["commits"][1]["findings"][0];
    assert_eq!(
        (&note["rule"], &note["severity"], &note["line"]),
        (&"issues/closed-twice".into(), &"note".into(), &3.into())
    );
}

#[test]
fn a_merge_answers_only_for_the_conflicts_that_it_makes() {
    let repo = Repo::new();
    repo.write("a.rs", "base\n").commit("Begin");
    repo.git(&["switch", "-qc", "side"]);
    repo.write("a.rs", "side\n").write("terraform.tfstate", "{}").commit("Side");
    repo.git(&["switch", "-q", "main"]);
    repo.write("a.rs", "main\n").commit("Main");
    assert!(!repo.command("git").args(["merge", "-q", "side"]).output().unwrap().status.success());
    repo.commit("Merge branch 'side'");
    let loose = repo.check("HEAD");
    assert_eq!(raised(&loose), ["error undisclosed/conflict-markers"]);
    repo.git(&["gc", "-q", "--aggressive"]);
    assert_eq!(repo.check("HEAD"), loose);
    let fix = repo.write("a.rs", "both\n").commit("Resolve the conflict");
    assert_eq!(repo.audit(&["--format", "json"]).json()["commits"][1]["findings"][0]["mended_by"], fix);
}

#[test]
fn conflict_markers_are_found_inside_delta_chains() {
    let repo = Repo::new();
    let lines: Vec<String> = (0..400).map(|number| format!("setting_{number} = {}\n", number * 7)).collect();
    let conflict = format!("{} HEAD\na\n=======\nb\n>>>>>>> side\n", "<".repeat(7));
    for step in 0..12 {
        let inside = if (4..6).contains(&step) { conflict.as_str() } else { "" };
        repo.write("big.cfg", [&lines[..200].concat(), inside, &lines[200..388 + step].concat()].concat())
            .commit("Step");
    }
    let loose = repo.audit(&["--format", "json"]).json();
    repo.git(&["gc", "-q", "--aggressive"]);
    assert_eq!(repo.audit(&["--format", "json"]).json(), loose);
    assert_eq!((&loose["summary"]["errors"], raised(&loose["commits"][7]).len()), (&1.into(), 1));
}

#[test]
fn the_address_of_an_own_issue_is_its_number_even_behind_an_alias_of_the_remote() {
    let repo = Repo::new();
    repo.git(&["config", "url.https://example.com/.insteadOf", "forge:"]);
    repo.git(&["remote", "add", "origin", "forge:shop/web.git"]);
    repo.commit("First half\n\nCloses #7");
    repo.commit("Other work\n\nCloses https://example.com/shop/api/issues/7");
    let last = repo.commit("Second half\n\nCloses https://example.com/shop/web/issues/7");
    let commits = &repo.audit(&["--format", "json"]).json()["commits"];
    assert_eq!(commits[1]["findings"], serde_json::json!([]));
    assert_eq!(commits[2]["findings"][0]["message"], format!("#7 is closed here and again by {}", &last[..8]));
}

#[test]
fn a_release_is_no_routine() {
    let repo = Repo::new();
    (1..8).for_each(|number| _ = repo.write("meta/version.json", number.to_string()).commit("Bump version"));
    repo.write("meta/version.json", "8").write("web/package.json", "8");
    assert!(raised(&repo.check(&repo.commit("Bump version"))).is_empty());
}
