//! Tables for people to read.

use crate::report::printable;

/// `rows` in aligned columns: the first `text_columns` to the left, and the others to the right.
pub fn aligned(rows: &[Vec<String>], text_columns: usize) -> String {
    let width = |col: usize| rows.iter().filter_map(|row| Some(row.get(col)?.chars().count())).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(col, (cell, &width))| {
            if col < text_columns { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        });
        printable(cells.collect::<Vec<_>>().join("  ").trim_end()) + "\n"
    };
    rows.iter().map(line).collect()
}
