//! The release report. The outline words it once, and text, Markdown and HTML each set that outline.

pub mod csv;
pub mod html;
pub mod json;
mod links;
pub mod markdown;
mod outline;
pub mod text;

use std::io::{self, Write};

pub use links::{Forge, Links};
use outline::Length;
pub use outline::Outline;

/// Writes a document whole if `full`, and else at the greatest length that `fits`.
fn fitted(
    out: &mut dyn Write,
    full: bool,
    fits: impl Fn(&[u8]) -> bool,
    write: impl Fn(&mut dyn Write, Length) -> io::Result<()>,
) -> io::Result<()> {
    if full {
        return write(out, Length::FULL);
    }
    let mut document = Vec::new();
    for length in Length::STEPS {
        document.clear();
        write(&mut document, length)?;
        if fits(&document) {
            break;
        }
    }
    out.write_all(&document)
}
