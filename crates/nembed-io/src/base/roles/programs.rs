//! The tables that instruments and their programs write.
//!
//! A program gives its columns fixed names. A few of them together show whose table it is, and then that program's
//! vocabulary says which numbers name or locate a row, and which side holds the samples.

use std::collections::HashSet;

use super::heading::{Heading, Kind};
use crate::base::channels::instrument_columns;
use crate::base::dataset::{Content, Orientation};
use crate::base::names::words;
use crate::base::patterns::Patterns;
use crate::base::values::Values;

/// One kind of table. Its lists are [`Patterns`].
struct Vocabulary {
    /// Whose table it is. Without a program, these are common words, which some tables use for measurements.
    program: Option<&'static str>,
    /// The columns that show it, all together. Where the samples are columns, the first must lead the table.
    signs: &'static str,
    /// The columns that name or locate a row, or that record a control.
    describing: &'static str,
    /// Where a table measures each sample in several ways: those ways, the best first. All else describes the rows.
    measuring: &'static [&'static str],
    /// The columns that together name a row. The first choice that tells the rows apart is taken.
    naming: &'static [&'static str],
    samples: Orientation,
    content: Content,
}

const COMMON: Vocabulary = Vocabulary {
    program: None,
    signs: "",
    describing: "",
    measuring: &[],
    naming: &[],
    samples: Orientation::Rows,
    content: Content::Unknown,
};

const fn rows(program: &'static str, signs: &'static str, describing: &'static str) -> Vocabulary {
    Vocabulary { program: Some(program), signs, describing, ..COMMON }
}

const fn columns(program: &'static str, signs: &'static str, describing: &'static str) -> Vocabulary {
    Vocabulary { samples: Orientation::Columns, ..rows(program, signs, describing) }
}

const fn common(signs: &'static str, describing: &'static str) -> Vocabulary {
    Vocabulary { signs, describing, ..COMMON }
}

const PLINK: Vocabulary = Vocabulary {
    naming: &["iid", "fid, iid"],
    ..rows(
        "PLINK",
        "iid",
        "fid, iid, sid, pat, mat, sex, phenotype, pheno, pheno#, allele ct, named allele dosage sum, cnt, cnt2",
    )
};

/// Where a cell or a spot lies, in the words of QuPath, Xenium, MERSCOPE, MCMICRO, inForm, Imaris, Space Ranger and
/// scikit-image.
const PLACES: &str = "centroid @ *, centroid #, weighted centroid #, cell centroid @ *, nucleus centroid @ *, @ centroid *, \
    @centroid, centroid@, center @ *, centre @ *, @ center, center of mass @ *, position @ *, @ position *, \
    cell @ position *, pos @, @ pos, @ location, location @, @ coord *, @ coordinate *, coord @, spatial @, \
    @ global *, global @, @ local px, @ slide mm, @ fov px, @ within tile, bbox #, fov, field of view, tile nr, \
    tile num, array row, array col, pxl * in fullres, imagerow, imagecol, in tissue, metadata +";
const AXES: &str = "@, @ px, @ um, @ µm, @ μm";

#[rustfmt::skip]
const VOCABULARIES: &[Vocabulary] = &[
    Vocabulary { signs: "fid, iid, pat, mat, sex, phenotype", content: Content::Genotypes, ..PLINK },
    PLINK,
    Vocabulary {
        naming: &["snp"],
        content: Content::Genotypes,
        ..columns("PLINK", "chr, snp, c m, pos, counted, alt", "chr, snp, c m, pos, counted, alt")
    },
    Vocabulary { naming: &["* otu id"], ..columns("QIIME", "* otu id", QIIME) },
    Vocabulary { naming: &["otuid"], ..columns("QIIME", "otuid", QIIME) },
    Vocabulary { naming: &["group"], ..rows("mothur", "label, group, num otus", "label, group, num otus") },
    Vocabulary { naming: &["geneid"], ..columns("featureCounts", "geneid, chr, start, end, strand, length", "") },
    Vocabulary {
        naming: &["precursor id", "protein group"],
        ..columns("DIA-NN", "protein group", DIA_NN)
    },
    Vocabulary {
        measuring: &["lfq intensity +", "reporter intensity corrected +", "intensity +"],
        naming: &["protein ids"],
        ..columns("MaxQuant", "protein ids, majority protein ids", "")
    },
    rows("CellProfiler", "image number", CELL_PROFILER),
    rows("CellProfiler", "* area shape +", CELL_PROFILER),
    Vocabulary {
        naming: &["cell", "fov, cell id"],
        ..rows("CosMx", "fov, cell id", "fov, cell id, slide id, negative#, n count negprobes, n feature negprobes")
    },
    rows("Xenium", "control probe counts", "* control * counts, * codeword counts"),
    rows("MERSCOPE", "fov, center x, min x", "min @, max @"),
    rows("HALO", "object id, xmin, ymax", "@min, @max"),
    rows("ImageJ", "area, mean, x, y", IMAGE_J),
    rows("ImageJ", "xm, ym", IMAGE_J),
    rows("ImageJ", "bx, by, width, height", IMAGE_J),
    common("", PLACES),
    common("* cell id, x *, y *", AXES),
    common("* object id, x *, y *", AXES),
    common("cell, x, y", AXES),
    common("cellid, x, y", AXES),
    common("barcode, x, y", AXES),
    common("spot *, x, y", AXES),
    common("* row, * column", PLATE),
    common("* row, * col", PLATE),
    common("well *, plate *", PLATE),
    common("well *, field", PLATE),
    common("well *, site", PLATE),
];

const QIIME: &str = "* otu id, otuid, taxonomy, consensus lineage";
const DIA_NN: &str =
    "protein +, genes, first protein description, n * sequences, proteotypic, precursor charge";
const CELL_PROFILER: &str = "* image number *, * object number *, table number, * location +, * parent +, metadata +, \
    * area shape center @, * bounding box minimum @, * bounding box maximum @, * group index, * group number, \
    * group length, * execution time +, * module error +";
const IMAGE_J: &str = "@, @m, b@, feret @, @start, slice, frame, ch";
/// A well's place in its plate, and an image's in its well.
const PLATE: &str = "well, well row, well col, well column, plate, plate row, plate col, plate column, row, col, column, \
    field, site, plane, timepoint, cycle nr";

/// What the vocabularies that fit a table say of it.
#[derive(Default)]
pub(super) struct Known {
    /// The columns, of numbers or empty so far, that describe the rows.
    pub describing: HashSet<usize>,
    /// The columns that name the rows; none if that is left to the usual rules.
    pub naming: Vec<usize>,
    /// The program, if its samples are the columns.
    pub turned_by: Option<&'static str>,
    pub content: Option<Content>,
}

impl Known {
    /// `samples` is the side that the user has chosen.
    pub fn of(columns: &[Heading], has_header: bool, samples: Option<Orientation>) -> Self {
        /// Signs come early. Among thousands of words that are counted, any of them could be found.
        const EARLY: usize = 100;
        let mut names: Vec<_> = columns.iter().map(|column| words(&column.name)).collect();
        if !has_header && is_eigenvec(columns) {
            (names[0], names[1]) = (words("FID"), words("IID"));
        }
        let numeric: Vec<_> = (0..columns.len())
            .filter(|&col| matches!(columns[col].kind, Kind::Numbers | Kind::Blank) && !columns[col].is_index)
            .collect();
        let has_vectors = columns.iter().any(|column| matches!(column.kind, Kind::Vectors(_)));
        let (leading, mut known) = (columns.iter().position(|column| !column.is_index), Self::default());
        for vocabulary in VOCABULARIES {
            let Some(signs) = Patterns::new(vocabulary.signs).find_each(&names[..names.len().min(EARLY)])
            else {
                continue;
            };
            let is_turned = vocabulary.samples == Orientation::Columns;
            // The names of samples are the user's own, and say nothing.
            let has_samples_in_columns = samples == Some(Orientation::Columns) || known.turned_by.is_some();
            let applies = if is_turned { signs.first() == leading.as_ref() } else { !has_samples_in_columns };
            if !applies {
                continue;
            }
            let describing = vocabulary.describing(&names, &numeric);
            // A sample has one place, so a table that is mostly places measures shapes or movements.
            let most = if vocabulary.program.is_some() {
                numeric.len().saturating_sub(1)
            } else {
                numeric.len() / 2
            };
            if describing.len() > most && !has_vectors {
                continue;
            }
            known.describing.extend(describing);
            known.turned_by = known.turned_by.or(vocabulary.program.filter(|_| is_turned));
            known.content =
                known.content.or(Some(vocabulary.content).filter(|&content| content != Content::Unknown));
            if known.naming.is_empty() {
                known.naming = vocabulary.naming(&names, columns);
            }
        }
        if samples != Some(Orientation::Columns) && known.turned_by.is_none() {
            let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
            let channels = instrument_columns(&names);
            if numeric.iter().any(|col| !channels.contains(col) && !known.describing.contains(col)) {
                known.describing.extend(channels.into_iter().filter(|col| numeric.contains(col)));
            }
        }
        known
    }
}

impl Vocabulary {
    /// Which of the `numeric` columns describe the rows.
    fn describing(&self, names: &[Vec<String>], numeric: &[usize]) -> Vec<usize> {
        let split = |list| {
            let patterns = Patterns::new(list);
            numeric.iter().partition::<Vec<usize>, _>(|&&col| patterns.fit(&names[col]))
        };
        let measured =
            self.measuring.iter().map(|list| split(list)).find(|(measuring, _)| !measuring.is_empty());
        measured.map_or_else(|| split(self.describing).0, |(_, others)| others)
    }

    fn naming(&self, names: &[Vec<String>], columns: &[Heading]) -> Vec<usize> {
        let are_distinct = |levels: &Vec<usize>| {
            let rows = columns[levels[0]].first.len();
            let name = |row| levels.iter().map(|&col| columns[col].first.text_at(row)).collect::<Vec<_>>();
            rows > 0 && (0..rows).map(name).collect::<HashSet<_>>().len() == rows
        };
        let mut choices = self.naming.iter().filter_map(|list| Patterns::new(list).find_each(names));
        choices.find(are_distinct).unwrap_or_default()
    }
}

/// PLINK 1.9 writes its principal components without a header: two ids, and then vectors of length one.
fn is_eigenvec(columns: &[Heading]) -> bool {
    let is_id =
        |column: &Heading| matches!(column.first, Values::Text(_)) || column.whole_numbers().is_some();
    let is_component = |column: &Heading| {
        let numbers = column.first.to_numbers().filter(|_| column.kind == Kind::Numbers);
        numbers.is_some_and(|numbers| {
            numbers.iter().all(|number| number.abs() < 1.0) && numbers.iter().any(|&number| number < 0.0)
        })
    };
    let [family, person, components @ ..] = columns else { return false };
    // Without families, the FID repeats the IID.
    let are_ids = is_id(family) && is_id(person) && (person.is_distinct() || family.distinctness() > 0.1);
    let has_fractions = |column: &Heading| column.kind == Kind::Numbers && column.whole_numbers().is_none();
    are_ids
        && components.len() > 1
        && (components.iter().all(is_component)
            || (family.first == person.first && person.is_distinct() && components.iter().all(has_fractions)))
}
