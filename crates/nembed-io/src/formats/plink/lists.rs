//! The lists of variants (`.bim`) and of samples (`.fam`): six fields to a line, between blanks or tabs.

use std::collections::HashSet;
use std::path::Path;

use crate::base::error::bail;
use crate::base::source::Source;
use crate::base::text::Text;
use crate::base::{Column, Result, Values};

pub(super) struct Variants {
    pub ids: Vec<String>,
    /// Each id with the allele that is counted, as in PLINK's own tables. Two files may count opposite alleles.
    pub names: Vec<String>,
    /// The first is the chromosome.
    pub labels: Vec<Column>,
    pub notes: Vec<String>,
}

impl Variants {
    pub fn read(path: &Path) -> Result<Self> {
        let ([chromosomes, mut ids, _, positions, counted, other], notes) = read_fields(path, "variants")?;
        // A variant from a VCF file may have no id.
        for (row, id) in ids.iter_mut().enumerate().filter(|(_, id)| *id == ".") {
            *id = format!("{}:{}", chromosomes[row], positions[row]);
        }
        let names = ids.iter().zip(&counted).map(|(id, allele)| format!("{id}_{allele}")).collect();
        let labels = vec![
            Column::text("CHR", chromosomes),
            Column::new("POS", Values::from_text(positions)),
            Column::text("A1", counted),
            Column::text("A2", other),
        ];
        Ok(Self { ids, names, labels, notes })
    }

    /// The variants of which everybody has two copies, if there are such and others.
    pub fn diploid(&self) -> Option<Vec<usize>> {
        /// PLINK's codes for people. 25 is the part that X and Y share.
        const HUMAN: [&str; 3] = ["23", "24", "26"];
        let codes: Vec<_> = self.labels[0].values.to_text().iter().map(|code| code.to_lowercase()).collect();
        let codes: Vec<_> = codes.iter().map(|code| code.trim_start_matches("chr")).collect();
        // Cattle, dogs and other species have autosomes beyond those codes, or spell their X out.
        let is_human =
            !codes.iter().any(|&code| code == "x" || code.parse().is_ok_and(|number: u32| number > 26));
        let is_haploid =
            |code: &str| ["x", "y", "m", "mt"].contains(&code) || (is_human && HUMAN.contains(&code));
        let kept: Vec<_> = (0..codes.len()).filter(|&row| !is_haploid(codes[row])).collect();
        (1..codes.len()).contains(&kept.len()).then_some(kept)
    }
}

pub(super) struct Samples {
    pub names: Vec<String>,
    /// The column that gave the names, if one did.
    pub heading: Option<String>,
    pub labels: Vec<Column>,
    pub notes: Vec<String>,
}

impl Samples {
    pub fn read(path: &Path) -> Result<Self> {
        let ([families, ids, fathers, mothers, sexes, phenotypes], notes) = read_fields(path, "samples")?;
        // An IID need only be distinct within its family.
        let is_distinct = ids.iter().collect::<HashSet<_>>().len() == ids.len();
        let joined = || families.iter().zip(&ids).map(|(family, id)| format!("{family}_{id}")).collect();
        let names = if is_distinct { ids.clone() } else { joined() };
        // 0 is an unknown status, unless the phenotype is a measurement.
        let is_status = phenotypes.iter().all(|cell| ["-9", "0", "1", "2", "NA"].contains(&cell.as_str()));
        let columns = [
            ("FID", families, &[][..]),
            ("IID", if is_distinct { Vec::new() } else { ids }, &[]),
            ("PAT", fathers, &["0"]),
            ("MAT", mothers, &["0"]),
            ("SEX", sexes, &["0", "-9", "NA"]),
            ("PHENOTYPE", phenotypes, if is_status { &["-9", "0", "NA"][..] } else { &["-9", "NA"] }),
        ];
        let label = |(name, mut cells, unknown): (&str, Vec<String>, &[&str])| {
            cells.iter_mut().filter(|cell| unknown.contains(&cell.as_str())).for_each(String::clear);
            cells.iter().any(|cell| !cell.is_empty()).then(|| Column::new(name, Values::from_text(cells)))
        };
        let labels = columns.into_iter().filter_map(label).collect();
        Ok(Self { names, heading: is_distinct.then(|| "IID".into()), labels, notes })
    }
}

/// The six columns of a list of `things`, and the notes on its encoding. Nothing in it is quoted.
fn read_fields(path: &Path, things: &str) -> Result<([Vec<String>; 6], Vec<String>)> {
    let read = || {
        let mut text = Text::new(Source::open(path)?);
        let (lines, mut columns) = (text.read_lines()?, <[Vec<String>; 6]>::default());
        let mut at = 0;
        for line in lines.text.split_inclusive(|byte| b"\r\n".contains(byte)) {
            let fields: Vec<_> =
                line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty()).collect();
            if ![0, columns.len()].contains(&fields.len()) {
                bail!(
                    "line {} has {} fields, and PLINK's list of {things} has 6; correct it",
                    lines.number_at(at),
                    fields.len()
                );
            }
            for (column, field) in columns.iter_mut().zip(fields) {
                column.push(String::from_utf8_lossy(field).into());
            }
            at += line.len();
        }
        if columns[0].is_empty() {
            bail!("the list of {things} is empty");
        }
        Ok((columns, text.notes().take()))
    };
    read().map_err(|error| error.at(path))
}
