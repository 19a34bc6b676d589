//! Terraform and OpenTofu: what a file declares, and what a saved plan will do.

mod declarations;
mod saved_plan;

pub use declarations::{Call, Declarations, ImportBlock, Resource, is_configuration, is_terraform, is_terragrunt_unit};
pub use saved_plan::{Fate, SavedPlan};
