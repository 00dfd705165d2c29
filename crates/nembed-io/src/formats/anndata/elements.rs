//! AnnData's encodings of matrices, frames and columns, written to either store.

use std::collections::BTreeSet;

use nembed::{Blocks, Csr, Data, Matrix};

use crate::base::column::unused_name;
use crate::base::{Categories, Column, Result, Values};
use crate::formats::hierarchy::store::{Attribute, Elements, Sink, Store};

/// The attributes that say what kind of element a group or an array is.
pub(super) fn encoding(kind: &str) -> [(&'static str, Attribute<'_>); 2] {
    let version = match kind {
        "array" | "string-array" | "dataframe" | "categorical" | "numeric-scalar" | "string" => "0.2.0",
        _ => "0.1.0",
    };
    [("encoding-type", Attribute::Text(kind)), ("encoding-version", Attribute::Text(version))]
}

/// The matrix is sparse if any block is, and else in double precision if any block is.
pub(super) fn write_matrix(sink: &mut dyn Sink, path: &str, data: &Blocks) -> Result<()> {
    let (mut offsets, mut is_sparse, mut is_double) = (vec![0], false, false);
    data.for_each(&mut |_, block| {
        let (before, matrix) = (offsets[offsets.len() - 1], block.to_matrix());
        is_sparse |= matches!(matrix, Matrix::Sparse(_));
        is_double |= matches!(block, Data::Double(_));
        let lengths = (0..block.rows()).map(|row| match &matrix {
            Matrix::Sparse(sparse) => sparse.span(row).len(),
            Matrix::Dense(dense) => dense.nonzeros(row).count(),
        });
        offsets.extend(
            lengths.scan(before, |end, length| Some(*end + length as i64).inspect(|next| *end = *next)),
        );
        Ok(())
    })?;
    if is_sparse {
        return write_sparse(sink, (path, "csr_matrix"), data, &offsets);
    }
    let like = if is_double { Elements::Double(&[]) } else { Elements::Single(&[]) };
    let mut fill = sink.begin(path, &[data.rows(), data.cols()], like, &encoding("array"))?;
    for_each_slice(data, &mut |block| match block {
        Data::Double(dense) => fill(Elements::Double(dense.values())),
        Data::Single(matrix) if is_double => {
            fill(Elements::Double(&Vec::from_iter(matrix.values().iter().copied().map(f64::from))))
        }
        Data::Single(matrix) => fill(Elements::Single(matrix.values())),
    })
}

/// SciPy's compiled code needs the offsets and the indices to be of one type, and SciPy takes the narrowest that fits.
fn write_sparse(
    sink: &mut dyn Sink,
    (path, kind): (&str, &str),
    data: &Blocks,
    offsets: &[i64],
) -> Result<()> {
    let entries = offsets[data.rows()] as usize;
    sink.group(path, &encoding(kind))?;
    sink.group(path, &[("shape", Attribute::Integers(&[data.rows() as i64, data.cols() as i64]))])?;
    let is_narrow = i32::try_from(entries.max(data.rows()).max(data.cols())).is_ok();
    let index = if is_narrow { Elements::Indices(&[]) } else { Elements::Integers(&[]) };
    let mut begin = |part, len, like| sink.begin(&format!("{path}/{part}"), &[len], like, &encoding("array"));
    let mut starts = begin("indptr", offsets.len(), index)?;
    match is_narrow {
        true => starts(Elements::Indices(&Vec::from_iter(offsets.iter().map(|&at| at as u32)))),
        false => starts(Elements::Integers(offsets)),
    }?;
    let (mut columns, mut values) =
        (begin("indices", entries, index)?, begin("data", entries, Elements::Single(&[]))?);
    for_each_slice(data, &mut |block| {
        let matrix = block.to_matrix();
        let sparse = matrix.to_sparse();
        values(Elements::Single(sparse.values()))?;
        match is_narrow {
            true => columns(Elements::Indices(sparse.indices())),
            false => {
                columns(Elements::Integers(&Vec::from_iter(sparse.indices().iter().copied().map(i64::from))))
            }
        }
    })
}

/// Calls `write` with a few rows of `data` at a time.
fn for_each_slice(data: &Blocks, write: &mut dyn FnMut(&Data) -> Result<()>) -> Result<()> {
    Ok(data.for_each(&mut |_, block| block.slices().try_for_each(|(_, rows)| Ok(write(&rows)?)))?)
}

/// Writes the square matrix that `store` has at `from` to the path `to`, with its stored zeros.
pub(super) fn copy_graph(sink: &mut dyn Sink, store: &dyn Store, from: &str, to: &str) -> Result<()> {
    if let Ok(dense) = store.array(from) {
        return sink.array(
            to,
            dense.shape(),
            Elements::Double(&dense.numbers(0..dense.rows())?),
            &encoding("array"),
        );
    }
    let [offsets, indices, values] =
        ["indptr", "indices", "data"].map(|part| store.array(&format!("{from}/{part}")));
    let (offsets, indices, values) = (offsets?, indices?, values?);
    let graph = Csr::keeping_zeros(
        offsets.rows().saturating_sub(1),
        Vec::from_iter(offsets.numbers(0..offsets.rows())?.into_iter().map(|at| at as u64)),
        indices.indices(0..indices.rows())?,
        values.singles(0..values.rows())?,
    )?;
    let kind = store.string(from, "encoding-type").unwrap_or("csr_matrix".into());
    let offsets = Vec::from_iter(graph.offsets().iter().map(|&at| at as i64));
    write_sparse(sink, (to, &kind), &Data::from(graph).into(), &offsets)
}

/// Writes a new data frame, and returns the names that its `columns` got.
pub(super) fn write_frame(
    sink: &mut dyn Sink,
    path: &str,
    index: &[String],
    columns: &[&Column],
) -> Result<Vec<String>> {
    const INDEX: &str = "_index";
    sink.group(path, &encoding("dataframe"))?;
    sink.group(path, &[(INDEX, Attribute::Text(INDEX))])?;
    write_vector(sink, &format!("{path}/{INDEX}"), index.len(), Elements::Text(index))?;
    let frame = ExistingFrame { path, members: vec![INDEX.into()], order: Vec::new(), takes_groups: true };
    frame.append(sink, columns)
}

/// A data frame that is in the store already.
pub(super) struct ExistingFrame<'a> {
    pub path: &'a str,
    pub members: Vec<String>,
    /// Its columns.
    pub order: Vec<String>,
    /// In AnnData 0.7 each column is a plain array.
    pub takes_groups: bool,
}

impl ExistingFrame<'_> {
    /// Adds `columns`, and returns the names that they got.
    pub fn append(mut self, sink: &mut dyn Sink, columns: &[&Column]) -> Result<Vec<String>> {
        for column in columns {
            // Both stores read a slash as a path. In zarr, names are those of files, which may ignore letter case.
            let name = column.name.replace(['/', '\\', '\0'], "_");
            let name = if name.is_empty() || name.starts_with('.') || name == "zarr.json" {
                format!("_{name}")
            } else {
                name
            };
            let name =
                unused_name(&name, |name| self.members.iter().any(|known| known.eq_ignore_ascii_case(name)));
            write_column(sink, &format!("{}/{name}", self.path), &column.values, self.takes_groups)?;
            self.members.push(name.clone());
            self.order.push(name);
        }
        sink.group(self.path, &[("column-order", Attribute::Texts(&self.order))])?;
        Ok(self.order.split_off(self.order.len() - columns.len()))
    }
}

fn write_column(sink: &mut dyn Sink, path: &str, values: &Values, takes_groups: bool) -> Result<()> {
    fn filled<T: Copy + Default>(values: &[Option<T>]) -> Vec<T> {
        values.iter().map(|value| value.unwrap_or_default()).collect()
    }
    let rows = values.len();
    let mask: Vec<_> = (0..rows).map(|row| values.is_missing(row)).collect();
    let mut write_nullable = |kind: &str, elements: Elements| {
        if !mask.contains(&true) {
            return write_vector(sink, path, rows, elements);
        }
        sink.group(path, &encoding(kind))?;
        write_vector(sink, &format!("{path}/values"), rows, elements)?;
        write_vector(sink, &format!("{path}/mask"), rows, Elements::Truths(&mask))
    };
    let can_be_nullable = takes_groups || !mask.contains(&true);
    match values {
        Values::Numbers(numbers) => write_vector(sink, path, rows, Elements::Double(numbers)),
        Values::Integers(all) if can_be_nullable => {
            write_nullable("nullable-integer", Elements::Integers(&filled(all)))
        }
        Values::Unsigned(all) if can_be_nullable => {
            write_nullable("nullable-integer", Elements::Unsigned(&filled(all)))
        }
        Values::Booleans(all) if can_be_nullable => {
            write_nullable("nullable-boolean", Elements::Truths(&filled(all)))
        }
        _ if !takes_groups => write_vector(sink, path, rows, Elements::Text(&values.to_text())),
        Values::Categories(categories) => write_categories(sink, path, categories),
        _ => {
            let text = values.to_text();
            let mut levels = Vec::from_iter(BTreeSet::from_iter(text.iter().filter(|cell| !cell.is_empty())));
            // anndata leaves text as it is if no value repeats, and otherwise makes categories in natural order.
            if levels.len() == rows {
                return write_vector(sink, path, rows, Elements::Text(&text));
            }
            levels.sort_by_cached_key(|level| natural_order(level));
            let levels = levels.into_iter().cloned().collect();
            write_categories(sink, path, &Categories::encode(levels, text, false))
        }
    }
}

/// A key that puts `d9` before `d10`.
fn natural_order(text: &str) -> Vec<(bool, usize, &[u8])> {
    let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| {
        let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
        if run[0].is_ascii_digit() { (false, digits.len(), digits) } else { (true, 0, run) }
    })
    .collect()
}

fn write_categories(sink: &mut dyn Sink, path: &str, categories: &Categories) -> Result<()> {
    let codes: Vec<_> = categories.codes().iter().map(|code| code.map_or(-1, |code| code as i32)).collect();
    sink.group(path, &encoding("categorical"))?;
    sink.group(path, &[("ordered", Attribute::Truth(categories.is_ordered()))])?;
    write_vector(sink, &format!("{path}/codes"), codes.len(), Elements::Codes(&codes))?;
    write_vector(
        sink,
        &format!("{path}/categories"),
        categories.levels().len(),
        Elements::Text(categories.levels()),
    )
}

fn write_vector(sink: &mut dyn Sink, path: &str, rows: usize, elements: Elements) -> Result<()> {
    let kind = if matches!(elements, Elements::Text(_)) { "string-array" } else { "array" };
    sink.array(path, &[rows], elements, &encoding(kind))
}
