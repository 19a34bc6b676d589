//! The invariants of `docs/architecture.md` that the source itself shows.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::manual::{ROOT, files_under, read};

fn sources(folder: &str) -> Vec<PathBuf> {
    let files = files_under(&Path::new(ROOT).join(folder));
    files.into_iter().filter(|file| file.extension().is_some_and(|ending| ending == "rs")).collect()
}

/// The places in the rules' code, less their comments and documentation, that match a pattern.
fn in_rules(pattern: &str) -> Vec<String> {
    let (prose, pattern) =
        (Regex::new(r#"(?m)//.*$|"\\\n(?:[^"\\]|\\[\s\S])*""#).unwrap(), Regex::new(pattern).unwrap());
    let in_file = |file: &PathBuf| {
        let code = prose.replace_all(&read(file), "").into_owned();
        pattern.find_iter(&code).map(|found| format!("{}: {}", file.display(), found.as_str())).collect::<Vec<_>>()
    };
    ["src/rules", "src/changelog/rules"].map(sources).iter().flatten().flat_map(in_file).collect()
}

#[test]
fn no_rule_holds_a_list_of_words() {
    let listed = r#"\[\s*"[A-Za-z]{2,}",\s*"[A-Za-z]{2,}"|"[A-Za-z]{2,}"\s*\|\s*"[A-Za-z]{2,}""#;
    let compared = r#"(==|!=|\b(contains|starts_with|ends_with|word|spells|names|eq_ignore_ascii_case)\()\s*(Some\()?"[A-Za-z ]{3,}""#;
    assert_eq!(
        in_rules(&format!("{listed}|{compared}")),
        [""; 0],
        "words belong in grammar/lexicon, names in src/files/paths"
    );
}

#[test]
fn no_rule_reads_message_text() {
    let mut found = in_rules(r"\w+\s*\.(message\b|subject\(\)|description\b)");
    found.retain(|place| !place.ends_with("finding.message") && !place.contains("document"));
    assert_eq!(found, [""; 0], "a rule asks a Document");
}

#[test]
fn no_layer_imports_against_the_flow() {
    let layers = [
        "model",
        "files",
        "message terraform config git",
        "runs",
        "rules",
        "engine",
        "output tracker",
        "changelog ledger init hook",
        "release sync",
        "cli",
    ];
    let depth = |module: &str| layers.iter().position(|layer| layer.split(' ').any(|name| name == module));
    let source = Path::new(ROOT).join("src");
    for file in &sources("src") {
        let module = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        let (Some(own), text) = (depth(module), read(file)) else { continue };
        let used =
            text.split("crate::").skip(1).filter_map(|rest| depth(rest.split(|c: char| !c.is_alphabetic()).next()?));
        // These name the rules and the files of change logs.
        let is_exempt = file.ends_with("src/rules/mod.rs") || file.ends_with("src/rules/issues.rs");
        assert!(is_exempt || used.max() <= Some(own), "{} imports from a lower layer", file.display());
        assert!(module == "git" || !text.contains("gix::"), "{} knows gix", file.display());
        assert!(text.starts_with("//!"), "{} does not say what it is for", file.display());
    }
}
