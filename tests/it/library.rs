//! The library's API against the program. Its examples are tested where they stand, in `src/lib.rs`.

use std::ops::ControlFlow::{Break, Continue};

use git_audit::Repository;
use serde_json::{Value, json};

use crate::support::Repo;

fn with_a_false_claim() -> Repo {
    let repo = Repo::new();
    repo.write("a.tf", "# a\n").commit("Start");
    repo.write("b.tf", "# b\n").commit("Tidy up\n\nFiles removed:\n- a.tf");
    repo
}

fn report(repository: &Repository) -> Value {
    let mut commits = Vec::new();
    let keep = |audit| {
        commits.push(json!(audit));
        Continue(())
    };
    json!({"summary": repository.audit(&[], keep).unwrap(), "commits": commits})
}

#[test]
fn audits_are_those_of_check_under_the_same_configuration() {
    let repo = with_a_false_claim();
    repo.write(".git-audit.toml", "[rules]\n\"files/listed\" = \"warning\"\n");
    let (ours, checked) = (report(&Repository::open(&repo.path).unwrap()), repo.audit(&["--format=json"]).json());
    assert_eq!((&ours["commits"], &ours["summary"]), (&checked["commits"], &checked["summary"]));
    assert_eq!(ours["summary"]["errors"], 0);
    assert_eq!(report(&Repository::open_with_config(&repo.path, "").unwrap())["summary"]["errors"], 1);
}

#[test]
fn a_run_ends_when_told_to_or_names_what_stopped_it() {
    let repo = with_a_false_claim();
    let repository = Repository::open(&repo.path).unwrap();
    assert_eq!(repository.audit(&["HEAD"], |_| Break(())).unwrap().commits, 1);
    assert!(format!("{:#}", repository.audit(&["nowhere"], |_| Continue(())).unwrap_err()).contains("nowhere"));
}

#[test]
fn facts_do_not_depend_on_how_the_message_was_saved() {
    let message = "feat: tidy up\n\nFiles removed:\n- a.tf\n";
    let facts = |message: &str| json!(git_audit::facts(message).unwrap());
    assert_eq!(facts(message)["files"][0]["path"], "a.tf");
    assert_eq!(facts(&format!("\u{feff}{}", message.replace('\n', "\r\n"))), facts(message));
}
