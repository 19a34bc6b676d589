//! The release report. The outline words it once, and text, Markdown and HTML each set that outline.

pub mod csv;
pub mod html;
pub mod json;
mod links;
pub mod markdown;
mod outline;
pub mod text;

pub use links::{Forge, Links};
pub use outline::Outline;
