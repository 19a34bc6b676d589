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

/// Whether words are about every environment, as "in both workspaces" is.
pub fn names_all_environments(words: &Labels) -> bool {
    let has = |list: &str| list.split(' ').any(|word| words.contains(word));
    has("all both each every any") && has("env envs environment environments workspace workspaces")
}

/// Whether Terraform reads a file of this name only when `-var-file` passes it.
pub fn is_passed_var_file(name: &str, is_in_stack_folder: bool) -> bool {
    let Some(stem) = name.trim_end_matches(".json").strip_suffix(".tfvars") else { return false };
    let is_automatic = stem.ends_with(".auto") || stem == "terraform" && is_in_stack_folder;
    !is_automatic && !stem.contains("backend") && !stem.contains("example")
}
