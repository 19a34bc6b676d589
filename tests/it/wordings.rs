//! True and false claims about random diffs, in many wordings: a true one is confirmed and never accused, and a false one is caught.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::{Repo, raised};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Deed {
    Add,
    Remove,
    Change,
    Leave,
}

/// Ways to say that a deed was done to `{}`.
fn wordings(deed: Deed) -> Vec<String> {
    let (headings, sentences): (&[&str], &[&str]) = match deed {
        Deed::Add => (
            &["Files added", "New files", "Added files", "Created"],
            &["Add {}.", "Added {} for the new flag.", "This commit adds {}.", "- Create {}"],
        ),
        Deed::Remove => (
            &["Files removed", "Deleted files", "Removed", "FILES DELETED"],
            &["Remove {}.", "- Deleted the unused {}", "Also drop {} from the repo.", "Removes {} (no longer needed)."],
        ),
        Deed::Change => (
            &["Files changed", "Modified files", "Files modified (1)", "Updated"],
            &["Update {}.", "- Updated {} to match", "- {}: fix the limit", "We modified {}."],
        ),
        Deed::Leave => (
            &["Files not touched", "Unchanged files", "Left untouched"],
            &["Does not touch {}.", "{} is unchanged.", "No changes to {}.", "Leaves {} alone."],
        ),
    };
    let layouts = [
        "@:\n- {}",
        "@:\n\n* {} - see above",
        "## @\n\n1. {}",
        "**@:**\n  - {} (small)",
        "@: {}",
        "@:\n    {}",
        "### @:\n+ {}",
    ];
    let lists = headings.iter().flat_map(|heading| layouts.map(|layout| layout.replace('@', heading)));
    lists.chain(sentences.iter().cycle().take(16).map(|&sentence| sentence.to_owned())).collect()
}

/// A deed, whether the commit really does it, the file's folder and extension, and the words for it.
fn claim() -> impl Strategy<Value = (Deed, bool, &'static str, &'static str, String)> {
    select(vec![Deed::Add, Deed::Remove, Deed::Change, Deed::Leave]).prop_flat_map(|deed| {
        let marks = select(vec!["{}", "`{}`", "**{}**", "./{}"]);
        let words = (select(wordings(deed)), marks).prop_map(|(wording, marks)| wording.replace("{}", marks));
        (
            Just(deed),
            any::<bool>(),
            select(vec!["src", "lib/net", "web/ui"]),
            select(vec!["rs", "py", "yaml", "tf"]),
            words,
        )
    })
}

#[test]
fn true_claims_are_confirmed_and_false_ones_caught() {
    let mut runner = TestRunner::deterministic();
    let claims: Vec<_> = (0..160).map(|_| claim().new_tree(&mut runner).unwrap().current()).collect();
    let path = |number: usize| format!("{}/part{number}.{}", claims[number].2, claims[number].3);
    let repo = Repo::new();
    (0..claims.len())
        .filter(|&number| claims[number].0 != Deed::Add)
        .for_each(|number| _ = repo.write(&path(number), format!("# {number}\n")));
    repo.commit("Begin");
    for (number, (deed, truthful, _, _, words)) in claims.iter().enumerate() {
        match (deed, truthful) {
            (Deed::Add | Deed::Change, true) | (Deed::Leave, false) => _ = repo.write(&path(number), "# new\n"),
            (Deed::Remove, true) => _ = repo.remove(&path(number)),
            _ => {}
        }
        let others = 1 + number % 3;
        (0..others).for_each(|other| _ = repo.write(&format!("notes/{other}.md"), format!("{number}\n")));
        let files = others + usize::from(*truthful != (*deed == Deed::Leave)) + if *truthful { 0 } else { 5 };
        let count = ["# files changed", "Total: # files changed.", "Changed # files."][number % 3]
            .replace('#', &files.to_string());
        repo.commit(format!("Do step {number}\n\n{count}\n\n{}\n", words.replace("{}", &path(number))));
    }
    let report = repo.audit(&["--format", "json"]).json();
    let records = report["commits"].as_array().unwrap().iter().rev().skip(1);
    let wrong: Vec<String> = records
        .zip(&claims)
        .filter_map(|(record, claim)| {
            let verdict = if claim.1 { "confirmed" } else { "contradicted" };
            let found: Vec<_> = record["claims"]
                .as_array()
                .unwrap()
                .iter()
                .map(|c| (c["family"].as_str().unwrap(), c["verdict"].as_str().unwrap()))
                .collect();
            let right = found == [("counts", verdict), ("files", verdict)]
                && record["findings"].as_array().unwrap().len() == if claim.1 { 0 } else { 2 };
            (!right).then(|| format!("{claim:?}: {found:?} {:?}", raised(record)))
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
