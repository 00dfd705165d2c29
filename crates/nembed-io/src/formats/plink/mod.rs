//! PLINK 1's binary genotypes: a `.bed` file, with its variants in a `.bim` and its samples in a `.fam`.

mod lists;

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use lists::{Samples, Variants};
use nembed::Dense;

use crate::base::error::bail;
use crate::base::layout::spans;
use crate::base::limits::check_dense;
use crate::base::source::Source;
use crate::base::stream::{BLOCK_VALUES, Block, Stream};
use crate::base::{Content, Error, Format, ReadOptions, Result};

/// The copies of a variant's first allele that each pair of bits stands for. The second pair is a missing call.
const COPIES: [f32; 4] = [2.0, f32::NAN, 1.0, 0.0];

/// The third byte is 1 if the genotypes are stored variant by variant, and 0 if sample by sample.
pub(crate) fn is_bed(head: &[u8]) -> bool {
    matches!(head, [0x6c, 0x1b, 0 | 1, ..])
}

/// The `.bim` and the `.fam` of the `.bed` at `path`. Each may be gzipped.
pub(crate) fn companion_files(path: &Path) -> [PathBuf; 2] {
    let is_packed = path.extension().is_some_and(|last| last == "gz");
    let bed = if is_packed { path.with_extension("") } else { path.into() };
    ["bim", "fam"].map(|extension| {
        let (plain, packed) = (bed.with_extension(extension), bed.with_extension(format!("{extension}.gz")));
        if packed.exists() && !plain.exists() { packed } else { plain }
    })
}

/// Refuses a `.bim` or a `.fam` in place of their `.bed`, since either would pass for a table.
pub(crate) fn refuse_list(path: &Path) -> Result<()> {
    let bed = path.with_extension("bed");
    if path.extension().is_some_and(|last| last == "bim" || last == "fam") && bed.is_file() {
        bail!("this is one of PLINK's lists, and has no genotypes; name {}", bed.display());
    }
    Ok(())
}

pub(crate) fn open(mut source: Source, path: &Path, options: &mut ReadOptions) -> Result<Stream> {
    options.refuse_layer(Format::Plink)?;
    let [bim, fam] = companion_files(path);
    if !bim.exists() || !fam.exists() {
        bail!("PLINK's .bed needs its .bim and .fam beside it, under the same name, and so cannot be piped");
    }
    let (variants, samples) = (Variants::read(&bim)?, Samples::read(&fam)?);
    let (features, people) = (variants.names.len(), samples.names.len());
    check_dense(people, features)?;
    let mut magic = [0; 3];
    source.read_exact(&mut magic)?;
    let by_variant = magic[2] == 1;
    let (rows, cols) = if by_variant { (features, people) } else { (people, features) };

    // Each row of genotypes is padded to whole bytes, and begins in the low bits.
    let row_bytes = cols.div_ceil(4);
    let misfit = move |than: &str| {
        Error::new(format!(
            "the file is {than} than the {people} samples of its .fam and the {features} variants of its .bim need; \
             check that the three are whole and belong together"
        ))
    };
    let (row_names, col_names) = if by_variant {
        (variants.names.clone(), samples.names)
    } else {
        (samples.names, variants.names.clone())
    };
    let row_labels = if by_variant { Vec::new() } else { samples.labels.clone() };
    let blocks = spans(rows, BLOCK_VALUES.div_ceil(cols)).map(move |(span, done)| {
        let (mut bytes, length) = (Vec::new(), span.len() * row_bytes);
        let surplus = u64::from(span.end == rows);
        source.by_ref().take(length as u64 + surplus).read_to_end(&mut bytes)?;
        if bytes.len() != length {
            return Err(misfit(if bytes.len() < length { "shorter" } else { "longer" }));
        }
        let copies = |row: usize, col: usize| {
            COPIES[usize::from(bytes[row * row_bytes + col / 4] >> (2 * (col % 4)) & 3)]
        };
        let chosen: Vec<_> = span.clone().map(Some).collect();
        Ok(Block {
            names: Some(row_names[span.clone()].into()),
            labels: row_labels.iter().map(|column| column.select(&chosen)).collect(),
            ..Block::new(Dense::from_fn(span.len(), cols, copies).into(), done)
        })
    });
    let mut stream = Stream::new(Format::Plink, cols, blocks);
    let about = &mut stream.about;
    (about.transposed, about.col_names, about.col_labels) = (by_variant, Some(col_names), samples.labels);
    (about.content, about.size) = (Content::Genotypes, Some((rows, 4.0 * rows as f64 * cols as f64)));
    about.names_heading = samples.heading;
    about.notes = [variants.notes.clone(), samples.notes].concat();
    if let Some(diploid) = variants.diploid().filter(|_| options.features.is_empty() && !options.as_stored) {
        about.notes.push(format!(
            "left out the {} variants of X, Y and the mitochondria, which would part the sexes and the lineages",
            features - diploid.len()
        ));
        about.default_features = Some(diploid);
    }
    // PLINK's own lists, such as those of pruning, name a variant without its allele.
    let names: HashMap<_, _> = variants.ids.iter().zip(&variants.names).collect();
    for name in options.features.iter_mut().chain(&mut options.drop).chain(&mut options.labels) {
        names.get(name).into_iter().for_each(|known| name.clone_from(known));
    }
    about.feature_labels = variants.labels;
    Ok(stream)
}
