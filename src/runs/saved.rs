//! A plan in a file: the output of `show -json`, of `plan -json`, or the plan's text.

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::output::terraform::{Transcript, is_shown_plan};
use super::run::{Kind, Run};
use crate::model::Commit;

/// The plan of one stack.
#[derive(Clone, Debug)]
pub struct SavedPlan {
    /// The file that holds it, as the user named it.
    pub file: String,
    /// The stack's folder or the end of its path, if the user or Terragrunt's prefix gives that.
    pub stack: Option<String>,
    pub run: Run,
}

impl SavedPlan {
    /// The plans in a file. Fails, with the cause, on anything but finished plans and applies.
    pub fn parse(file: &str, content: &[u8]) -> Result<Vec<Self>> {
        ensure!(
            !content.starts_with(b"PK\x03\x04"),
            "it is a binary plan; pass the output of `tofu show -json` or `terraform show -json` on it"
        );
        let (text, mut transcript) = (Commit::decode(content, None), Transcript::default());
        let mut documents = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
        while text[documents.byte_offset()..].trim_start().starts_with('{') {
            let Some(Ok(document)) = documents.next() else { bail!("it is not valid JSON") };
            let is_state = !is_shown_plan(&document)
                && (document.get("format_version").is_some() || document.get("lineage").is_some());
            ensure!(!is_state, "it is a state, not a plan; give `show -json` the plan file");
            transcript.json(None, &document);
        }
        // Terragrunt follows even a log in JSON with a summary in text.
        text[documents.byte_offset()..].lines().for_each(|line| transcript.line(line));
        if let Some(failure) = transcript.outcomes.iter().find(|outcome| outcome.erred) {
            let unit = failure.unit.as_ref().map(|unit| format!(" of {unit}")).unwrap_or_default();
            bail!("the plan{unit} failed, so its counts are incomplete");
        }
        let finished = transcript.outcomes.into_iter().filter(|outcome| outcome.tally().is_some());
        let plans = finished.map(|outcome| {
            let kind = if outcome.applied.is_some() { Kind::Apply } else { Kind::Plan };
            Self { file: file.to_owned(), stack: outcome.unit.clone(), run: outcome.into_run(kind, false) }
        });
        let plans: Vec<Self> = plans.collect();
        ensure!(!plans.is_empty(), "it holds no `Plan:` line, no `No changes.` and no plan in JSON");
        Ok(plans)
    }

    /// The plan as made in the folder that the user gives, under which Terragrunt's units then lie.
    pub fn under(self, folder: Option<&str>) -> Self {
        let parts: Vec<&str> =
            folder.map(|folder| folder.trim_end_matches('/')).into_iter().chain(self.stack.as_deref()).collect();
        Self { stack: (!parts.is_empty()).then(|| parts.join("/")), ..self }
    }
}
