//! Runs the cases in `tests/cases/`: a tree before, a change, a message, and what the audit must say.
//!
//! ```text
//! === the name of the case
//! --- before PATH        a file of the parent commit; `{1..30}` in a path makes thirty files
//! --- after PATH         a file that the commit writes; `\xNN` in its content is a byte
//! --- delete PATH
//! --- message            `{parent}` is the parent's id, whose subject is "Lay out the first files"
//! --- expect             every error and warning, as `error files/listed`; every note that was a warning in the hook,
//!                        as `hook-warning files/stated`; claims and notes that must be there, as `confirmed files` or
//!                        `note counts/mismatch`; `no confirmed`; and `says TEXT` for words that the output must hold
//! ```
//!
//! `CASE="part of its name" cargo test --test it cases` runs only the cases with those words in their name.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Repo, raised};

/// These rules give mostly notes, so a case fails on any note of theirs that it does not list.
const LISTED_NOTES: [&str; 3] = ["counts/length", "issues/other-ticket", "undisclosed/skipped-test"];

fn paths(pattern: &str) -> Vec<String> {
    let Some((start, (last, end))) =
        pattern.split_once("{1..").and_then(|(start, rest)| Some((start, rest.split_once('}')?)))
    else {
        return vec![pattern.to_owned()];
    };
    (1..=last.parse().unwrap()).map(|number: u32| format!("{start}{number}{end}")).collect()
}

fn bytes(content: &str) -> Vec<u8> {
    let mut pieces = content.split("\\x");
    let first = pieces.next().unwrap().bytes();
    first
        .chain(
            pieces
                .flat_map(|piece| [u8::from_str_radix(&piece[..2], 16).unwrap()].into_iter().chain(piece[2..].bytes())),
        )
        .collect()
}

/// What is wrong with the outcome of one case.
fn run(case: &str) -> Option<String> {
    let sections: Vec<(&str, &str, String)> = case
        .split("\n--- ")
        .skip(1)
        .map(|section| {
            let (head, body) = section.split_once('\n').unwrap_or((section, ""));
            let (kind, path) = head.split_once(' ').unwrap_or((head, ""));
            (kind, path, format!("{}\n", body.trim_end()))
        })
        .collect();
    let of = |wanted: &'static str| sections.iter().filter(move |(kind, ..)| *kind == wanted);
    let repo = Repo::new();
    let write = |kind| {
        for (path, content) in
            of(kind).flat_map(|(_, pattern, content)| paths(pattern).into_iter().map(move |path| (path, content)))
        {
            repo.write(&path, bytes(&content.replace("{path}", &path)));
        }
    };
    write("before");
    let parent = repo.commit("Lay out the first files");
    of("delete").flat_map(|(_, pattern, _)| paths(pattern)).for_each(|path| _ = repo.remove(&path));
    write("after");
    let message = of("message").next().unwrap().2.replace("{parent}", &parent);
    repo.git(&["add", "--all", "--force"]);
    let staged = repo.check_message(&message);
    repo.commit(message);
    let record = repo.check("HEAD");
    let expected: Vec<&str> =
        of("expect").next().unwrap().2.lines().filter(|line| !line.is_empty() && *line != "nothing").collect();
    let (findings, rest): (Vec<&str>, Vec<&str>) =
        expected.iter().partition(|line| ["error ", "warning ", "hook-warning "].iter().any(|it| line.starts_with(it)));
    let claims = record["claims"].as_array().unwrap();
    let notes = record["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "note");
    let holds = |line: &&str| match line.split_once(' ').unwrap() {
        ("says", words) => repo.audit(&["show"]).stdout.contains(&words.replace("{parent}", &parent[..8])),
        ("note", rule) => notes.clone().any(|finding| finding["rule"] == rule),
        ("no", verdict) => claims.iter().all(|claim| claim["verdict"] != verdict),
        ("consistent", family) => claims.iter().any(|claim| claim["consistent"] == true && claim["family"] == family),
        (verdict, family) => claims.iter().any(|claim| claim["verdict"] == verdict && claim["family"] == family),
    };
    let unfounded = findings.is_empty()
        && notes.clone().count() == 0
        && claims.iter().any(|claim| claim["verdict"] == "contradicted");
    let is_unlisted = |rule: &str| !expected.contains(&format!("note {rule}").as_str());
    let has_unlisted_note = notes
        .clone()
        .filter_map(|note| note["rule"].as_str())
        .any(|rule| LISTED_NOTES.contains(&rule) && is_unlisted(rule));
    let in_hook = staged["findings"].as_array().unwrap();
    let warned =
        |note: &&Value| in_hook.iter().any(|it| it["message"] == note["message"] && it["severity"] == "warning");
    let mut found = raised(&record);
    found.extend(notes.clone().filter(warned).map(|note| format!("hook-warning {}", note["rule"].as_str().unwrap())));
    (found != findings || has_unlisted_note || unfounded || !rest.iter().all(holds)).then(|| {
        format!(
            "=== {}\nwanted {expected:?}\nfound {found:?}\n{}",
            case.lines().next().unwrap(),
            repo.audit(&["show"]).stdout
        )
    })
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")
}

/// The cases of a file that `CASE` selects; all of them if it is not set.
fn selected(file: &Path) -> Vec<String> {
    let (text, wanted) = (std::fs::read_to_string(file).unwrap(), std::env::var("CASE").unwrap_or_default());
    let cases = text.strip_prefix("=== ").unwrap().split("\n=== ");
    cases.filter(|case| case.lines().next().unwrap().contains(&wanted)).map(str::to_owned).collect()
}

fn run_file(name: &str) {
    let cases = selected(&folder().join(name).with_extension("txt"));
    let wrong: Vec<String> = cases.iter().filter_map(|case| run(case)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn some_case_is_selected() {
    let mut files = std::fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    assert!(files.any(|file| !selected(&file).is_empty()), "no case has the words of CASE in its name");
}

macro_rules! families {
    ($($family:ident),*) => {$(
        #[test]
        fn $family() {
            run_file(stringify!($family));
        }
    )*};
}
families!(
    forgotten,
    plan,
    imports,
    issues,
    files,
    generated,
    secrets,
    commits,
    counts,
    values,
    symbols,
    tests,
    undisclosed
);
