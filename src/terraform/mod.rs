//! Terraform, OpenTofu and Terragrunt: what the files of a tree declare, and which stacks they make.

mod address;
mod blocks;
mod callers;
mod declarations;
mod environment;
mod fingerprint;
mod inputs;
mod lookup;
mod settings;
mod skeleton;
mod stacks;
mod tree;

pub use address::{distinctive_name, is_instance};
pub use blocks::{BlockChange, BlockChangeKind};
pub use declarations::{Declarations, ImportBlock, is_configuration, is_override, is_terraform, is_terraform_program};
pub use environment::{Labels, environments, is_passed_var_file, labels, names_all_environments};
pub use fingerprint::fingerprint;
pub use inputs::{Inputs, is_lock_file};
pub use lookup::Lookup;
pub use settings::Settings;
pub use stacks::{Stacks, label, spelled};
pub use tree::{Parsed, Skimmed, Tree};
