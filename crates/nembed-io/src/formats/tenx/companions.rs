//! The lists of cells and features that lie beside a Matrix Market file, and say which way round it is.

use std::path::{Path, PathBuf};

use super::droplets;
use super::list::{List, file_name, words};
use crate::base::error::bail;
use crate::base::stream::{Block, Stream};
use crate::base::text::Text;
use crate::base::{Content, Format, Orientation, ReadOptions, Result};
use crate::formats::mtx::Header;

/// What a list's name calls it, the usual word first.
const CELLS: &[&str] = &["barcodes", "barcode", "cells", "cell", "cellnames", "obs"];
const FEATURES: &[&str] = &["features", "genes", "peaks", "motifs", "feature", "gene", "genenames", "var"];
/// Words that may stand beside those without naming a sample, as in Parse's `all_genes.csv`.
const FILLERS: &[&str] = &["all", "ids", "info", "list", "meta", "metadata", "names"];

pub(crate) struct Companions {
    cells: Option<List>,
    features: Option<List>,
    samples: Orientation,
    format: Format,
    content: Content,
}

impl Companions {
    /// Those of the matrix at `path`, if it has any that fit it.
    pub fn find(path: &Path, header: &Header, options: &ReadOptions) -> Result<Option<Self>> {
        let [cells, features] = if path.is_file() { candidates(path) } else { [None, None] };
        let is_called = |list: &Option<PathBuf>, word: &str| {
            list.as_ref().is_some_and(|list| words(&file_name(list)).iter().any(|own| own == word))
        };
        // Beside a `matrix.mtx`, Cell Ranger's own names are no chance, and the lists must fit.
        let is_certain = file_name(path).split_once("matrix.mtx").is_some_and(|(prefix, _)| {
            let is_named = |list: &Option<PathBuf>, stems: &[&str]| {
                list.as_ref().is_some_and(|list| {
                    stems.iter().any(|stem| file_name(list).starts_with(&format!("{prefix}{stem}.")))
                })
            };
            is_named(&cells, &CELLS[..1]) && is_named(&features, &FEATURES[..3])
        });
        let format = if is_called(&cells, "barcodes") { Format::TenX } else { Format::MatrixMarket };
        // Parse and kallisto store the cells as rows, which a square matrix does not show.
        let prefers_rows = is_called(&features, "all") || file_name(path).starts_with("cells_x");
        let are_genes = features.is_some() && !is_called(&features, "features");
        let read = |list: Option<PathBuf>| match list.map(|list| List::read(&list)).transpose() {
            Err(_) if !is_certain => Ok(None),
            list => list,
        };
        let (cells, features) = (read(cells)?, read(features)?);

        let sides = |samples| {
            if samples == Orientation::Rows { [header.rows, header.cols] } else { [header.cols, header.rows] }
        };
        let fits = |samples: Orientation| {
            let ([cell_count, feature_count], fit) = (sides(samples), |list: &Option<List>, count| {
                list.as_ref().is_some_and(|list| list.fits(count))
            });
            [fit(&cells, cell_count), fit(&features, feature_count)]
        };
        let count = |samples| fits(samples).into_iter().filter(|&fits| fits).count();
        let samples = match count(Orientation::Rows).cmp(&count(Orientation::Columns)) {
            std::cmp::Ordering::Greater => Orientation::Rows,
            std::cmp::Ordering::Less => Orientation::Columns,
            _ if options.distances || (format != Format::TenX && count(Orientation::Rows) < 2) => {
                return Ok(None);
            }
            _ => {
                options.samples.unwrap_or(if prefers_rows { Orientation::Rows } else { Orientation::Columns })
            }
        };
        if let (true, Some(cells), Some(features)) = (is_certain && count(samples) < 2, &cells, &features) {
            let (rows, cols, features, cells) = (header.rows, header.cols, features.len(), cells.len());
            bail!(
                "the matrix is {rows} × {cols}, but the files beside it list {features} features and {cells} barcodes"
            );
        }
        if count(samples) == 0 || (!is_certain && options.samples.is_some_and(|given| given != samples)) {
            return Ok(None);
        }
        let [cells_fit, features_fit] = fits(samples);
        // A list with a name for each feature names them itself.
        let is_named_by_user = !is_certain && options.features.len() == sides(samples)[1];
        Ok(Some(Self {
            cells: cells.filter(|_| cells_fit),
            features: features.filter(|_| features_fit && !is_named_by_user),
            samples,
            format,
            content: if cells_fit || are_genes { Content::RawCounts } else { Content::Unknown },
        }))
    }

    /// Reads the entries of the matrix at `path`, which follow its `header`.
    pub fn open(self, header: &Header, text: Text, path: &Path, options: &ReadOptions) -> Result<Stream> {
        let mut block =
            Block::of(header.open(text, Some(self.samples), options)?.collect(options)?.data, 1.0);
        let (rows, cols) = (block.data.rows(), block.data.cols());
        block.notes.extend(self.cells.iter().chain(&self.features).flat_map(|list| list.notes.clone()));
        if let Some(cells) = self.cells {
            let (names, labels) = cells.into_cells(rows);
            block.notes.extend(droplets::notice(path, &names, header.entries));
            (block.names, block.labels) = (Some(names), labels);
        }
        let mut stream = Stream::whole(self.format, block);
        self.features
            .map(|list| list.into_features(cols))
            .unwrap_or_default()
            .describe(&mut stream.about, options)?;
        (stream.about.content, stream.about.orientation) = (self.content, self.samples);
        Ok(stream)
    }
}

/// The files that are read with `matrix`.
pub(crate) fn companion_files(matrix: &Path) -> Vec<PathBuf> {
    candidates(matrix).into_iter().flatten().collect()
}

/// The best list of cells and of features beside `matrix`.
///
/// What else a list's name says, such as a sample's name, the matrix's must say too; the more the better.
fn candidates(matrix: &Path) -> [Option<PathBuf>; 2] {
    let own = words(&file_name(matrix));
    let folder = matrix.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let names: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| file_name(&entry.path())).collect();
    [CELLS, FEATURES].map(|role| {
        let rank = |name: &String| {
            let (stem, extension) = name.strip_suffix(".gz").unwrap_or(name).rsplit_once('.')?;
            let extension = ["tsv", "bed", "csv", "txt"].iter().position(|known| *known == extension)?;
            let mut rest = words(stem);
            let last = rest
                .iter()
                .rposition(|word| CELLS.contains(&word.as_str()) || FEATURES.contains(&word.as_str()))?;
            let usual = role.iter().position(|word| *word == rest[last])?;
            rest.remove(last);
            let fillers =
                rest.extract_if(.., |word| FILLERS.contains(&word.as_str()) && !own.contains(word)).count();
            let mut own = own.iter();
            let is_shared = rest.iter().all(|word| own.any(|known| known == word));
            (is_shared && !name.starts_with('.')).then(|| {
                (usize::MAX - rest.len(), fillers, usual, extension, !name.ends_with(".gz"), name.clone())
            })
        };
        names.iter().filter_map(rank).min().map(|rank| matrix.with_file_name(rank.5))
    })
}
