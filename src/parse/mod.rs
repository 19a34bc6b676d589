//! Text to facts.

use crate::model::Facts;

/// The facts of a message.
pub fn facts(_message: &str, _prefixes: &[String]) -> anyhow::Result<Facts> {
    Ok(Facts::default())
}
