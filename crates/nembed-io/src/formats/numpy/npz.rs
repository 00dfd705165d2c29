//! NumPy's npz archives: dense arrays, or a matrix from `scipy.sparse.save_npz`.

use std::fs::File;
use std::io::BufReader;

use nembed::Csr;
use zip::ZipArchive;
use zip::read::ZipFile;
use zip::result::ZipError;

use super::npy::Array;
use crate::base::collector::Collector;
use crate::base::error::{bail, listed};
use crate::base::limits::{check_sparse, require_memory};
use crate::base::source::Seekable;
use crate::base::stream::{Block, Stream};
use crate::base::triplets::{Entry, Triplets};
use crate::base::{Column, Error, Format, Orientation, ReadOptions, Result};

struct Archive(ZipArchive<BufReader<File>>);

impl From<ZipError> for Error {
    fn from(error: ZipError) -> Self {
        Self::new(format!("the zip archive is truncated or damaged ({error})"))
    }
}

pub(crate) fn open(file: &Seekable, options: &ReadOptions) -> Result<Stream> {
    let mut archive = Archive(ZipArchive::new(BufReader::new(File::open(file.path())?))?);
    let names = archive.0.file_names().flatten();
    let names: Vec<String> = names.filter_map(|name| name.strip_suffix(".npy").map(Into::into)).collect();
    if names.is_empty() {
        bail!("this zip file is neither npz nor xlsx; unpack it or, if it is a spreadsheet, save it as xlsx");
    }
    if ["format", "shape", "data"].iter().all(|part| names.iter().any(|name| name == part)) {
        options.refuse_layer(Format::Npz)?;
        archive.sparse(options.samples.unwrap_or(Orientation::Rows))
    } else {
        archive.dense(&names, options)
    }
}

impl Archive {
    fn array(&mut self, name: &str) -> Result<Array<ZipFile<'_, BufReader<File>>>> {
        Array::open(self.0.by_name(&format!("{name}.npy"))?)
    }

    fn indices(&mut self, name: &str) -> Result<Vec<u32>> {
        self.array(name)?.converted(crate::base::scalar::to_index)
    }

    /// The matrix with its `samples` as rows. No step takes time or memory for a feature that the file does not list.
    fn sparse(&mut self, samples: Orientation) -> Result<Stream> {
        let layout = self.array("format")?.into_values()?.into_text().concat();
        let [rows, cols] = self.array("shape")?.converted(|side| side as usize)?[..] else {
            bail!("the sparse array does not have two dimensions");
        };
        let (is_turned, entries) = (samples == Orientation::Columns, self.array("data")?.count());
        let (rows, cols) = if is_turned { (cols, rows) } else { (rows, cols) };
        require_memory(8.0 * entries as f64)?;
        check_sparse(rows, cols, entries)?;
        let values = self.array("data")?.converted(|value| value as f32)?;
        let matrix = match layout.as_str() {
            "csr" | "csc" if (layout == "csc") == is_turned => self.compressed(rows, cols, values)?,
            "csr" | "csc" => {
                require_memory(8.0 * entries as f64)?;
                self.compressed(cols, rows, values)?.transposed()
            }
            "coo" => self.coordinates(rows, cols, values, is_turned)?,
            other => {
                bail!("the sparse layout {} cannot be read; save the matrix with tocsr()", listed([other]))
            }
        };
        let mut stream = Stream::whole(Format::Npz, Block::new(matrix.into(), 1.0));
        stream.about.orientation = samples;
        Ok(stream)
    }

    fn compressed(&mut self, major: usize, minor: usize, values: Vec<f32>) -> Result<Csr<'static>> {
        let offsets = self.array("indptr")?;
        if offsets.count() != major + 1 {
            bail!("the sparse matrix is malformed: {} offsets for a side of {major}", offsets.count());
        }
        let offsets = offsets.converted(|offset| offset as u64)?;
        Ok(Csr::keeping_zeros(minor, offsets, self.indices("indices")?, values)?)
    }

    fn coordinates(
        &mut self,
        rows: usize,
        cols: usize,
        values: Vec<f32>,
        is_turned: bool,
    ) -> Result<Csr<'static>> {
        let places = match self.0.index_for_name("coords.npy") {
            Some(_) => self.indices("coords")?,
            None => [self.indices("row")?, self.indices("col")?].concat(),
        };
        let (first, second) = places.split_at(places.len() / 2);
        let (row_of, col_of) = if is_turned { (second, first) } else { (first, second) };
        if places.len() != 2 * values.len() || row_of.iter().any(|&row| row as usize >= rows) {
            bail!("the sparse matrix is malformed: its entries do not fit {rows} × {cols}");
        }
        let holding = ReadOptions { most_held: Some(usize::MAX), ..ReadOptions::default() };
        let mut triplets = Triplets::new(rows, cols, values.len(), &holding)?;
        for ((&row, &col), &value) in row_of.iter().zip(col_of).zip(&values) {
            triplets.push(Entry { row, col, value });
        }
        triplets.in_memory()
    }

    /// The one matrix, or the chosen one. Vectors with a value for each of its rows are labels.
    fn dense(&mut self, names: &[String], options: &ReadOptions) -> Result<Stream> {
        let (mut matrices, mut vectors) = (Vec::new(), Vec::new());
        for name in names {
            match self.array(name) {
                Ok(array) if array.shape.len() == 1 => vectors.push((name, array.count())),
                Ok(array) if array.shape.len() > 1 && array.holds_numbers() => matrices.push(name),
                _ => {}
            }
        }
        let name = match (&options.layer, &matrices[..]) {
            (Some(layer), _) if names.contains(layer) => layer,
            (None, &[only]) => only,
            (None, []) if names.len() == 1 => &names[0],
            _ => bail!("choose the matrix with --layer; the arrays are {}", listed(names)),
        };
        let array = self.array(name)?;
        let by_columns = options.samples == Some(Orientation::Columns);
        let samples = array.shape.get(usize::from(by_columns)).copied();
        let (cols, turned, blocks) = array.into_blocks()?;
        let mut collector = Collector::new(cols, options.most_held);
        for block in blocks {
            collector.push(block?.data)?;
        }
        let mut labels = Vec::new();
        for (vector, _) in
            vectors.into_iter().filter(|&(vector, count)| vector != name && Some(count) == samples)
        {
            labels.push(Column { name: vector.clone(), values: self.array(vector)?.into_values()? });
        }
        let mut block = Block::of(collector.finish()?, 1.0);
        let col_labels =
            if turned == by_columns { std::mem::replace(&mut block.labels, labels) } else { labels };
        let mut stream = Stream::whole(Format::Npz, block);
        (stream.about.transposed, stream.about.col_labels) = (turned, col_labels);
        Ok(stream.oriented(options.samples))
    }
}
