//! Paths that differ only in letter case.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::model::path::{ancestors, child, file_name};
use crate::model::{Remedy, Severity, Side};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "undisclosed/letter-case",
    severity: Some(Severity::Warning),
    summary: "A new path that differs from another only in letter case.",
    doc: "\
macOS and Windows cannot hold both. Of two such files, a checkout there keeps one and shows the other as changed. Two such
folders become one there, and stay two on Linux.

    Write a guide                   <- adds docs/guide.md beside docs/Guide.md

Remedy: `git mv` or `git rm --cached` one of them.",
    check: Check::Change(check),
};

/// More lines of evidence than this would hide the remedy.
const MOST_SHOWN: usize = 4;

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let added = || case.own_changes().iter().filter(|change| change.old.is_none()).map(|change| change.path.as_str());
    let folders: BTreeSet<&str> = added().flat_map(ancestors).collect();
    let added: BTreeSet<&str> = added().chain(folders.iter().copied()).collect();
    let mut pairs = Vec::new();
    for folder in folders {
        let Some(listing) = case.evidence.folder(Side::After, folder) else { continue };
        let mut first_spellings = FxHashMap::default();
        for name in listing.items().map(|item| item.name()) {
            // Names that are not UTF-8 may read the same.
            if let Some(other) = first_spellings.insert(name.to_lowercase(), name.clone()).filter(|it| *it != name) {
                let [one, other] = [name, other].map(|name| child(folder, &name));
                let is_new = |path: &str| added.contains(path) && case.evidence.entry(Side::Before, path) == Some(None);
                pairs.extend([(one.clone(), other.clone()), (other, one)].into_iter().find(|(new, _)| is_new(new)));
            }
        }
    }
    if let Some((new, other)) = pairs.first() {
        let message = format!("adds {new} beside {}, which differs only in letter case", file_name(other));
        let finding = rulings.flag(Severity::Warning, message);
        for (new, other) in pairs.iter().take(MOST_SHOWN) {
            finding.evidence(format!("{new} and {other} are one path on macOS and Windows"));
        }
        finding
            .paths(pairs.into_iter().map(|(new, _)| new))
            .remedy(Remedy::Untrack)
            .help("keep one spelling, with `git mv`");
    }
}
