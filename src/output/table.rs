//! Tables for a terminal.

use std::io::{self, Write};

use comfy_table::{CellAlignment, ContentArrangement, Row, Table, presets};

/// The most rows that are laid out at once. That takes a few kilobytes for each.
const BATCH: usize = 10_000;

/// An empty table that fits the terminal. The columns from `first_number` on are aligned to the right.
pub fn table(header: &[&str], first_number: usize) -> Table {
    let mut table = Table::new();
    table
        .load_style(presets::UTF8_BORDERS_ONLY)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_header(header);
    table.column_iter_mut().skip(first_number).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table
}

/// The same with this `width`. With `fit`, the terminal's width is used where it is known.
pub fn sized(header: &[&str], first_number: usize, fit: bool, width: u16) -> Table {
    let mut table = table(header, first_number);
    if !fit || table.width().is_none() {
        table.set_width(width);
    }
    table
}

/// Writes an `empty` table with `count` rows, of which only a batch is held at a time.
pub fn write<R: Into<Row>>(
    out: &mut dyn Write,
    empty: &Table,
    count: usize,
    row: impl Fn(usize) -> R,
) -> io::Result<()> {
    let batch = |start: usize| {
        let mut table = empty.clone();
        table.add_rows((start..count.min(start + BATCH)).map(&row));
        table
    };
    if count <= BATCH {
        return writeln!(out, "{}", batch(0));
    }
    // Each batch ends in a row with the widest cell of each column, so that all get the same layout. It is not shown.
    let starts = (0..count).step_by(BATCH);
    let widths = starts.clone().map(|start| batch(start).column_max_content_widths());
    let widths = widths.reduce(|widest, next| widest.into_iter().zip(next).map(|(a, b)| a.max(b)).collect());
    let mut widest = Row::from(widths.into_iter().flatten().map(|width| "x".repeat(width.into())));
    widest.max_height(1);
    let mut bottom = String::new();
    for start in starts {
        let mut lines: Vec<String> = batch(start).add_row(widest.clone()).lines().collect();
        bottom = lines.pop().unwrap_or_default();
        lines.pop();
        let head = if start == 0 { 0 } else { lines.iter().take_while(|line| !line.starts_with('╞')).count() + 1 };
        lines.iter().skip(head).try_for_each(|line| writeln!(out, "{line}"))?;
    }
    writeln!(out, "{bottom}")
}
