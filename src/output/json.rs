//! The JSON of `check`, `show` and `facts`.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use super::Format;
use super::terminal::COMMAND;
use crate::model::inert::is_control;
use crate::model::{Audit, Facts, Id, Summary};

/// The version of the JSON contract.
pub const SCHEMA: u32 = 1;

/// Escapes the control characters that JSON allows but a terminal acts on, and the start of a CI runner's command.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        let mut start = 0;
        if fragment.bytes().any(|b| b >= 0x7f || b == b'[') {
            for (at, c) in
                fragment.char_indices().filter(|&(at, c)| is_control(c) || fragment[at..].starts_with(COMMAND))
            {
                write!(writer, "{}\\u{:04x}", &fragment[start..at], u32::from(c))?;
                start = at + c.len_utf8();
            }
        }
        writer.write_all(&fragment.as_bytes()[start..])
    }
}

/// Writes a value as JSON on one line, with no line end.
pub fn write(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    out.write_all(&to_bytes(value)?)
}

/// The same for a value too large to hold twice.
pub fn stream(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Inert))?)
}

pub fn to_bytes(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(1024);
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, Inert))?;
    Ok(bytes)
}

/// One line of `facts`.
pub fn facts_line(id: Id, facts: &Facts) -> io::Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Line<'a> {
        id: Id,
        #[serde(flatten)]
        facts: &'a Facts,
    }
    let mut line = to_bytes(&Line { id, facts })?;
    line.push(b'\n');
    Ok(line)
}

/// One document, with a line for each commit.
#[derive(Default)]
pub struct Json {
    begun: bool,
}

impl Json {
    /// Opens the document and its list of commits, unless that is done. Says whether it was.
    pub fn begin(&mut self, out: &mut dyn Write) -> io::Result<bool> {
        if !self.begun {
            writeln!(out, r#"{{"schema":{SCHEMA},"commits":["#)?;
        }
        Ok(std::mem::replace(&mut self.begun, true))
    }
}

impl Format for Json {
    fn commit(&mut self, out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
        if self.begin(out)? {
            writeln!(out, ",")?;
        }
        write(out, audit)
    }

    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        if self.begin(out)? {
            writeln!(out)?;
        }
        write!(out, r#"],"summary":"#)?;
        write(out, summary)?;
        writeln!(out, "}}")
    }
}
