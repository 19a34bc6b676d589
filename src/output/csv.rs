//! CSV that a spreadsheet opens as text.

use std::io::{self, Write};

use csv::{QuoteStyle, Terminator, WriterBuilder};

use super::terminal::plain;

/// A spreadsheet takes a cell that begins with one of these for a formula, in either width.
const FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Writes a header and rows. The byte order mark tells Excel that the file is UTF-8, and since every cell is quoted,
/// none is cut in two where the list separator is a semicolon.
pub fn write<const N: usize>(
    out: &mut dyn Write,
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    out.write_all("\u{feff}".as_bytes())?;
    let mut table = WriterBuilder::new().quote_style(QuoteStyle::Always).terminator(Terminator::CRLF).from_writer(out);
    table.write_record(header)?;
    for row in rows {
        table.write_record(row.map(|cell| as_text(&cell)))?;
    }
    table.flush()
}

/// The cell on one line, with an apostrophe before whatever could start a formula: at its start, or after a semicolon,
/// at which some settings of a spreadsheet cut a line whatever its quotation marks.
fn as_text(cell: &str) -> String {
    let line = cell.lines().map(plain).collect::<Vec<_>>().join("; ");
    let guarded =
        |piece: &str| match piece.trim_start_matches(|c: char| c.is_whitespace() || c == '"').starts_with(FORMULA) {
            true => format!("'{piece}"),
            false => piece.to_owned(),
        };
    line.split(';').map(guarded).collect::<Vec<_>>().join(";")
}
