//! All that a rule sees of one commit.

use crate::config::Config;
use crate::model::{Commit, Evidence, Facts};
use crate::terraform::SavedPlan;

/// One commit before the rules.
pub struct Case<'a> {
    pub commit: &'a Commit,
    pub facts: &'a Facts,
    pub evidence: &'a dyn Evidence,
    pub config: &'a Config,
    pub plan: Option<&'a SavedPlan>,
    pub memo: &'a Memo,
}

/// What the rules have worked out from objects, kept by id for the commits that follow.
#[derive(Default)]
pub struct Memo {}

impl<'a> Case<'a> {
    pub fn new(
        commit: &'a Commit,
        facts: &'a Facts,
        evidence: &'a dyn Evidence,
        config: &'a Config,
        plan: Option<&'a SavedPlan>,
        memo: &'a Memo,
    ) -> Self {
        Self { commit, facts, evidence, config, plan, memo }
    }
}
