//! Cell Ranger's h5 files, and CellBender's, which add to them.

use std::path::Path;

use super::droplets;
use super::features::Features;
use crate::base::error::{bail, listed};
use crate::base::stream::{Block, Stream};
use crate::base::{Content, Format, Orientation, ReadOptions, Result};
use crate::formats::hierarchy::frame::{Frame, annotate};
use crate::formats::hierarchy::matrix::Stored;
use crate::formats::hierarchy::store::Store;

/// The `--layer` that keeps the barcodes that CellBender found empty.
const UNFILTERED: &str = "unfiltered";

/// Cell Ranger compresses genes × cells by column, which is cells × genes by row.
pub(crate) fn open_h5(file: &dyn Store, path: &Path, options: &mut ReadOptions) -> Result<Stream> {
    let keeps_all = options.layer.take_if(|layer| layer == UNFILTERED).is_some() || options.as_stored;
    let (group, choice) = choose_group(file, options)?;
    let text = |name: &str| file.array(&format!("{group}/{name}"))?.text();
    let optional =
        |name: &str| if file.has(&format!("{group}/{name}")) { text(name) } else { Ok(Vec::new()) };
    let mut features = match file.has(&format!("{group}/features")) {
        true => Features {
            names: text("features/name")?,
            ids: optional("features/id")?,
            types: optional("features/feature_type")?,
            genomes: optional("features/genome")?,
        },
        false => Features { names: text("gene_names")?, ids: optional("genes")?, ..Features::default() },
    };
    // Where its input had no ids, CellBender makes some up, which must match no gene of another file.
    if features.ids.iter().enumerate().all(|(col, id)| id == "NA" || *id == format!("NA_{col}")) {
        features.ids.clear();
    }
    let (barcodes, cols) = (text("barcodes")?, features.names.len());
    let rows = barcodes.len();
    let mut stream = Stored::compressed(file, &group, rows, cols)?.into_stream(Format::TenX, options)?;
    let cells = called_cells(file, &group, rows)?;
    let notice = match &cells {
        None => droplets::notice(path, &barcodes, file.array(&format!("{group}/data"))?.rows()),
        Some(cells) if !cells.contains(&false) => None,
        Some(cells) => {
            let empty = cells.iter().filter(|&&is_cell| !is_cell).count();
            let (verb, advice) =
                if keeps_all { ("kept", "") } else { ("left out", " (--layer unfiltered keeps them)") };
            Some(format!("this CellBender output is unfiltered: {verb} its {empty} empty droplets{advice}"))
        }
    };
    stream = annotate(stream, rows, Frame::of_names(barcodes), Frame::default())?;
    features.describe(&mut stream.about, options)?;
    stream.about.notes.extend(choice.into_iter().chain(notice));
    (stream.about.content, stream.about.orientation) = (Content::RawCounts, Orientation::Columns);
    if let Some(cells) = cells.filter(|_| !keeps_all) {
        let mut cells = cells.into_iter();
        stream.blocks = Box::new(stream.blocks.map(move |block| keep_cells(block?, &mut cells)));
    }
    Ok(stream)
}

/// Version 2 has a matrix for each genome. To describe the file, the first will do, with a note.
fn choose_group(file: &dyn Store, options: &mut ReadOptions) -> Result<(String, Option<String>)> {
    let mut groups = file.children("");
    groups.sort();
    groups.retain(|name| file.has(&format!("{name}/barcodes")) && file.has(&format!("{name}/indptr")));
    match (options.layer.take_if(|layer| groups.contains(layer)), &groups[..]) {
        (Some(chosen), _) => Ok((chosen, None)),
        (None, [only]) => Ok((only.clone(), None)),
        (None, [first, ..]) if options.as_stored && options.layer.is_none() => {
            Ok((first.clone(), Some(format!("read {first}; --layer chooses among {}", listed(&groups)))))
        }
        (None, []) => bail!(
            "this HDF5 file is not h5ad, h5mu, loom or a 10x matrix; it holds {}",
            listed(file.children(""))
        ),
        _ => bail!(
            "it holds a matrix for each of several genomes; choose one with --layer: {}",
            listed(&groups)
        ),
    }
}

/// For each of the barcodes, whether CellBender called it a cell; nothing for a file from elsewhere.
fn called_cells(file: &dyn Store, group: &str, barcodes: usize) -> Result<Option<Vec<bool>>> {
    /// CellBender's own threshold for its filtered file.
    const LIKELY: f64 = 0.5;
    let numbers = |paths: [String; 2]| {
        let array = paths.iter().find_map(|path| file.array(path).ok());
        array.map(|array| array.numbers(0..array.rows())).transpose()
    };
    // Before version 0.3 these lay beside the matrix.
    let Some(probabilities) =
        numbers(["droplet_latents/cell_probability".into(), format!("{group}/latent_cell_probability")])?
    else {
        return Ok(None);
    };
    let rows =
        numbers(["droplet_latents", group].map(|group| format!("{group}/barcode_indices_for_latents")))?;
    let cells = match rows.filter(|rows| rows.len() == probabilities.len()) {
        // The filtered file has only cells, and the indices of the unfiltered one.
        _ if probabilities.len() == barcodes
            && probabilities.iter().all(|&probability| probability > LIKELY) =>
        {
            vec![true; barcodes]
        }
        // The droplets that were analyzed are in the order of their counts.
        Some(rows) => {
            let mut cells = vec![false; barcodes];
            for (row, probability) in rows.into_iter().zip(probabilities) {
                let Some(cell) = cells.get_mut(row as usize) else { return Ok(None) };
                *cell = probability > LIKELY;
            }
            cells
        }
        None if probabilities.len() == barcodes => {
            probabilities.iter().map(|&probability| probability > LIKELY).collect()
        }
        // It leaves no counts in a droplet that it finds empty.
        None => {
            let offsets = file.array(&format!("{group}/indptr"))?.numbers(0..barcodes + 1)?;
            offsets.windows(2).map(|row| row[1] > row[0]).collect::<Vec<_>>()
        }
    };
    Ok(Some(cells))
}

fn keep_cells(mut block: Block, cells: &mut impl Iterator<Item = bool>) -> Result<Block> {
    let kept: Vec<_> = (0..block.data.rows() as u32).filter(|_| cells.next() == Some(true)).collect();
    block.data = block.data.subset(&kept)?;
    block.names = block.names.map(|names| kept.iter().map(|&row| names[row as usize].clone()).collect());
    Ok(block)
}
