//! Terraform: addresses, declared resources and saved plans.

/// A saved plan.
pub struct SavedPlan {}

impl SavedPlan {
    pub fn parse(_content: &[u8]) -> anyhow::Result<Self> {
        anyhow::bail!("saved plans are not read yet")
    }
}
