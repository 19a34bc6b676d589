//! The names of environments, as workspaces, paths and messages spell them.

use std::collections::BTreeSet;

/// The usual environments, each with its other spellings.
const USUAL: [&[&str]; 8] = [
    &["prod", "production", "prd"],
    &["staging", "stage", "stg"],
    &["dev", "development"],
    &["preprod", "preproduction"],
    &["nonprod", "nonproduction"],
    &["qa"],
    &["uat"],
    &["sandbox"],
];

/// The words of a name, path or sentence in lower case, with one spelling for each usual environment.
pub type Labels = BTreeSet<String>;

pub fn labels(text: &str) -> Labels {
    let text = text.to_lowercase().replace('_', "-").replace("pre-prod", "preprod").replace("non-prod", "nonprod");
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| USUAL.iter().find(|names| names.contains(&word)).map_or(word, |names| names[0]).into()).collect()
}

/// Those of the labels that are usual environments, which need no other evidence to be taken for one.
pub fn environments(labels: &Labels) -> Labels {
    labels.iter().filter(|label| USUAL.iter().any(|names| names[0] == *label)).cloned().collect()
}
