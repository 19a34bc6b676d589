//! Runs the examples in `grammar/` through `facts --message`, so that the grammar cannot drift from the parser.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::support::{BINARY, Run};

const EBNF: &str = include_str!("../../grammar/claims.ebnf");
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

/// The facts of one production, a line each. A field after `=` shows its name, and a flag shows only that.
fn brief(facts: &Value, production: &str) -> Vec<String> {
    let (list, fields) = match production {
        "subject" => ("subject", "=type =scope =tag breaking"),
        "trailer" => ("trailers", "key value"),
        "plan" => ("plans", "stage =add =change =destroy =import"),
        "import" => ("imports", "address =id"),
        "import-note" => ("import_notes", "kind =total"),
        "issue" => ("issues", "action id negated partial"),
        "file" => ("files", "action path =to form"),
        "commit" => ("commits", "ref role =subject foreign"),
        "generated" => ("generated", "removed"),
        "count" => ("counts", "unit number about form"),
        "value" => ("values", "name =from =to form"),
        "promise" => ("promises", "kind form"),
        "operation" => ("operations", "kind"),
        other => panic!("{other} is no fact"),
    };
    let line = |fact: &Value| {
        let shown = fields.split(' ').filter_map(|field| {
            let name = field.trim_start_matches('=');
            let value = match &fact[name] {
                Value::Bool(false) if name == "removed" => return Some("committed".to_owned()),
                Value::Null | Value::Bool(false) => return None,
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
        let saved = format!("\u{feff}{}", message.replace('\n', "\r\n"));
        assert_eq!(facts(saved.as_bytes()), facts(message.as_bytes()), "{message}");
    }
}

#[test]
fn the_grammar_is_closed_and_every_fact_has_examples() {
    let between = |text: &str, open: &str, close: &str| {
        let mut parts = text.split(open);
        parts.next().into_iter().chain(parts.filter_map(|part| Some(part.split_once(close)?.1))).collect::<String>()
    };
    let outside = |text: &str, mark: char| text.split(mark).step_by(2).collect::<String>();
    let bare = outside(&outside(&between(EBNF, "(*", "*)"), '?'), '"');
    let names = |text: &'_ str| {
        text.split(|c: char| !c.is_ascii_lowercase() && c != '-')
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect::<BTreeSet<_>>()
    };
    let productions: Vec<(&str, &str)> = bare.split(';').filter_map(|production| production.split_once('=')).collect();
    let defined: BTreeSet<String> = productions.iter().map(|(name, _)| name.trim().to_owned()).collect();
    assert_eq!(names(&bare), defined);
    let mut facts = names(productions.iter().find(|(name, _)| name.trim() == "fact").unwrap().1);
    facts.extend(["subject", "trailer"].map(str::to_owned));
    for file in [ACCEPTED, REJECTED] {
        assert_eq!(examples(file).map(|(production, ..)| production.to_owned()).collect::<BTreeSet<_>>(), facts);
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
