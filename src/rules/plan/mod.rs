//! The `plan` family. Its rules run from the strongest evidence to the weakest, and each judges the counts that are left.

pub mod apply;
pub mod blocks;
pub mod import_step;
pub mod saved;

use super::Report;
use crate::model::{Family, Plan};

/// Whether no rule has given a verdict on these counts yet.
fn is_open(report: &Report, plan: &Plan) -> bool {
    !report.claims.iter().rev().take(200).any(|claim| claim.family == Family::Plan && claim.at == plan.at)
}
