//! Whether a table's rows or its columns are the samples.

use super::heading::{Heading, Kind, mostly};
use crate::base::dataset::Orientation;

/// The side that the names point to, with a note if they point to the columns or leave a doubt.
pub(super) fn guess(columns: &[Heading]) -> (Orientation, Option<String>) {
    let first_text = columns.iter().find(|column| column.kind == Kind::Labels);
    let rows_are = |test| first_text.is_some_and(|column| column.mostly(test));
    let numeric = || columns.iter().filter(|column| column.kind == Kind::Numbers && !column.is_index);
    let columns_are = |test| mostly(numeric().map(|column| &column.name), test);
    if columns_are(is_barcode) && !rows_are(is_barcode) {
        return (
            Orientation::Columns,
            Some("the column names are cell barcodes, so the columns are the samples".into()),
        );
    }
    (Orientation::Rows, (rows_are(is_gene_id) || columns_are(is_sample_name)).then(|| LOOK_LIKE_GENES.into()))
}

pub(super) const LOOK_LIKE_GENES: &str =
    "the rows were read as the samples, but they look like genes; if so, use --samples columns";

/// Cell barcodes have 12 to 32 bases. Shorter runs are k-mers and longer ones are sequence variants.
fn is_barcode(name: &str) -> bool {
    name.split(|char| !"ACGTNacgtn".contains(char)).any(|run| (12..=32).contains(&run.len()))
}

pub(super) fn is_gene_id(name: &str) -> bool {
    name.starts_with("ENS") && name.bytes().filter(u8::is_ascii_digit).count() >= 11
}

fn is_sample_name(name: &str) -> bool {
    let is_accession =
        |prefix| name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_numeric));
    name.to_lowercase().starts_with("barcode") || ["GSM", "SRR", "ERR"].into_iter().any(is_accession)
}
