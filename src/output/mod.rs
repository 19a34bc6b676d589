//! Turns audits into text and machine formats.

mod annotation;
pub mod claims;
pub mod csv;
pub mod draft;
pub mod explain;
pub mod github;
pub mod json;
pub mod junit;
pub mod man;
pub mod sarif;
pub mod show;
pub mod spool;
pub mod summary;
pub mod table;
pub mod terminal;
pub mod text;

use std::io::{self, Write};

use crate::model::{Audit, Summary};

/// An output format of `check`, written as the audits arrive.
pub trait Format {
    fn commit(&mut self, out: &mut dyn Write, audit: &Audit) -> io::Result<()>;
    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()>;
}
