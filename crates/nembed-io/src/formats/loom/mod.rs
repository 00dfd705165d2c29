//! Loom, which stores dense genes × cells in HDF5.

use crate::base::stream::Stream;
use crate::base::{Content, Format, Orientation, ReadOptions, Result};
use crate::formats::hierarchy::frame::{Frame, annotate};
use crate::formats::hierarchy::matrix::{Stored, default_layer, find_layer};
use crate::formats::hierarchy::store::Store;

const MAIN: &str = "matrix";

pub(crate) fn is_loom(file: &dyn Store) -> bool {
    file.is_array(MAIN)
}

pub(crate) fn open(file: &dyn Store, options: &ReadOptions) -> Result<Stream> {
    // The main matrix goes by AnnData's name for it too.
    let layers = file.children("layers").into_iter().map(|name| format!("layers/{name}"));
    let choices: Vec<_> = std::iter::once("X".into()).chain(layers).collect();
    let open = |choice: &str| Stored::open(file, if choice == "X" { MAIN } else { choice });
    let mut notes = Vec::new();
    let mut matrix = open(match options.layer.as_deref() {
        Some(MAIN) => MAIN,
        Some(layer) => find_layer(&choices, layer)?,
        None => default_layer(&choices, options, &mut notes, &open)?,
    })?;
    matrix.turned = true;
    let (rows, mut stream) = (matrix.rows, matrix.into_stream(Format::Loom, options)?);
    let about = &mut stream.about;
    (about.content, about.orientation, about.notes) = (Content::Expression, Orientation::Columns, notes);
    let cells = Frame::attributes(file, "col_attrs", &["CellID", "obs_names", "cell_id", "Cell"]);
    let genes = Frame::attributes(file, "row_attrs", &["Gene", "var_names", "gene_name", "Accession"]);
    let genes = genes.describe_genes(about)?;
    annotate(stream, rows, cells, genes)
}
