//! Runs the examples in `grammar/` through `facts --message`, so that the grammar cannot drift from the parser.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::support::{BINARY, Run};

const ACCEPTED: &str = include_str!("../../grammar/accepted.txt");
const REJECTED: &str = include_str!("../../grammar/rejected.txt");

/// The production, the message and the expected facts of each example.
fn examples(file: &str) -> impl Iterator<Item = (&str, String, Vec<&str>)> {
    file.split("\n== ").skip(1).map(|example| {
        let (production, rest) = example.split_once('\n').unwrap();
        let body: Vec<&str> = rest.lines().filter(|line| !line.starts_with("=> ")).collect();
        let subject = if production == "subject" { "" } else { "A subject\n\n" };
        (
            production,
            format!("{subject}{}\n", body.join("\n").trim_end()),
            rest.lines().filter_map(|line| line.strip_prefix("=> ")).collect(),
        )
    })
}

fn facts(message: &[u8]) -> Value {
    let nowhere = tempfile::tempdir().unwrap();
    Run::of(Command::new(BINARY).current_dir(&nowhere).args(["facts", "--message", "-"]), message).expect(0, "").json()
}

/// The list that holds the facts of a production, and the fields that examples show. A field after `=` shows its
/// name, and a flag shows only that.
pub fn list_of(production: &str) -> (&'static str, &'static str) {
    match production {
        "subject" => ("subject", "=type =scope =tag breaking"),
        "trailer" => ("trailers", "key value"),
        "plan" => ("plans", "stage =add =change =destroy =import no_changes post_apply =stack"),
        "import" => ("imports", "address =id renamed sample"),
        "destroyed" => ("destroys", "address"),
        "import-note" => ("import_notes", "kind =total"),
        "issue" => ("issues", "action id negated partial"),
        "file" => ("files", "action path =to form site"),
        "edit" => ("edits", "action paths"),
        "length" => ("lengths", "path lines about form"),
        "commit" => ("commits", "ref role =subject foreign"),
        "generated" => ("generated", "removed accident =paths"),
        "count" => ("counts", "unit number about =kind =within form"),
        "value" => ("values", "name =from =to form"),
        "symbol" => ("symbols", "action name =to kind =within form"),
        "test-count" => ("test_counts", "number about added =within form"),
        "promise" => ("promises", "kind form"),
        "test-result" => ("test_results", "=passed all partial =runner"),
        "operation" => ("operations", "kind"),
        other => panic!("{other} is no fact"),
    }
}

/// The facts of one production, a line each.
pub fn brief(facts: &Value, production: &str) -> Vec<String> {
    let (list, fields) = list_of(production);
    let line = |fact: &Value| {
        let shown = fields.split(' ').filter_map(|field| {
            let name = field.trim_start_matches('=');
            let value = match &fact[name] {
                Value::Bool(false) if name == "removed" => return Some("committed".to_owned()),
                Value::Null | Value::Bool(false) => return None,
                Value::Array(none) if none.is_empty() && name != field => return None,
                Value::Bool(true) => return Some(name.to_owned()),
                value => value.as_str().map_or(value.to_string(), str::to_owned),
            };
            Some(if name == field { value } else { format!("{name}={value}") })
        });
        shown.collect::<Vec<_>>().join(" ")
    };
    let all = facts[list].as_array().map_or(std::slice::from_ref(&facts[list]), Vec::as_slice);
    all.iter().map(line).filter(|line| !line.is_empty()).collect()
}

#[test]
fn examples_parse_as_written() {
    let wrong: Vec<String> = examples(ACCEPTED)
        .chain(examples(REJECTED))
        .filter_map(|(production, message, expected)| {
            let found = brief(&facts(message.as_bytes()), production);
            (found != expected).then(|| format!("{message}  wanted {expected:?}\n  found  {found:?}\n"))
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_editor_does_not_change_the_facts() {
    for (_, message, _) in examples(ACCEPTED) {
        let read = |text: &str| serde_json::to_value(git_audit::facts(text).unwrap()).unwrap();
        for saved in [format!("\u{feff}{}", message.replace('\n', "\r\n")), message.replace('\n', "\r") + "\n"] {
            assert_eq!(read(&saved), read(&message), "{message}");
        }
    }
}

#[test]
fn every_fact_has_examples() {
    let mut facts = crate::ebnf::facts();
    facts.extend(["subject", "trailer"]);
    for file in [ACCEPTED, REJECTED] {
        assert_eq!(examples(file).map(|(production, ..)| production).collect::<BTreeSet<_>>(), facts);
    }
    assert!(examples(ACCEPTED).all(|(.., expected)| !expected.is_empty()));
}

#[test]
fn pasted_colours_do_not_hide_a_plan() {
    let facts = facts(b"Subject\n\n\x1b[1mPlan:\x1b[0m \x1b[0m2 to add, 0 to change, 1 to destroy.\n");
    assert_eq!(brief(&facts, "plan"), ["plan add=2 change=0 destroy=1"]);
    assert_eq!((&facts["id"], &facts["plans"][0]["line"]), (&Value::Null, &3.into()));
}

#[test]
fn colour_codes_at_the_start_of_a_line_are_no_indent() {
    let facts = facts(b"Adopt the queues\n\n\x1b[1m\x1b[32mImported 3 resources\x1b[0m into Terraform state.\n");
    assert_eq!(facts["import_notes"][0]["total"], 3);
}

#[test]
fn a_subject_that_is_unfinished_or_borrowed_closes_nothing() {
    let closes = |message: &str| git_audit::facts(message).unwrap().issues[0].closes();
    let open = [
        "WIP: fixes #1",
        "[wip] Retry\n\nCloses #1",
        "Draft: fix #1",
        "fixup! Fix #1",
        "revert: fix #1",
        "TODO: fix #1",
    ];
    open.iter().for_each(|message| assert!(!closes(message), "{message}"));
    let done = [
        "Fix #1: round totals",
        "Round totals fixes #1",
        "Show the WIP badge, fixes #1",
        "Revert \"Cache\" (fixes #1)",
    ];
    done.iter().for_each(|message| assert!(closes(message), "{message}"));
}

#[test]
fn only_the_authors_own_words_make_a_revert_partial() {
    let partial = |message: &str| git_audit::facts(message).unwrap().partial_revert;
    let whole =
        ["Revert \"Support partial clones\"", "Revert partial clones", "Revert \"Cache\"\n\nIt left partial files."];
    whole.iter().for_each(|message| assert!(!partial(message), "{message}"));
    let parts = [
        "Partially revert \"Cache\"",
        "Revert \"Cache\" (partial)",
        "Revert part of the cache",
        "Revert \"Cache\"\n\nThis partially reverts it.",
    ];
    parts.iter().for_each(|message| assert!(partial(message), "{message}"));
}

#[test]
fn a_plan_is_the_commits_own_in_pasted_output_and_in_the_past_tense() {
    let is_own = |body: &str| !git_audit::facts(&format!("Version the bucket\n\n{body}")).unwrap().plans[0].aside;
    let (heading, counts) = ("OpenTofu will perform the following actions:", "1 to add, 0 to change, 0 to destroy.");
    assert!(is_own(&format!("{heading}\n\n  # terraform_data.logs will be created\n\nPlan: {counts}")));
    assert!(is_own(&format!("{heading}\n\n    Plan: {counts}")));
    assert!(is_own(&format!("The plan was exactly {counts}")));
    assert!(!is_own(&format!("The plan was showing {counts}")));
    assert!(!is_own(&format!("Before:\n\n    Plan: {counts}")));
}

#[test]
fn a_long_id_may_end_a_subject() {
    for (subject, ids) in
        [("Drop the cache #5780", 1), ("Drop the cache OPS-123", 1), ("Drop the cache, attempt #2", 0)]
    {
        assert_eq!(brief(&facts(subject.as_bytes()), "issue").len(), ids, "{subject}");
    }
}
