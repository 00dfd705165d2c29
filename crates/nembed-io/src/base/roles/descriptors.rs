//! Columns of numbers that describe the rows and measure nothing.

use chrono::NaiveDate;

use super::heading::{Heading, Kind};
use super::sides::is_gene_id;
use crate::base::names::{among, is_made_up, names_group, names_ids, names_numbering, names_rows, words};
use crate::base::values::{EXACT_INTEGERS, Values};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Descriptor {
    /// 0, 1, 2… under no name of its own, which says nothing that the order of the rows does not.
    RowNumber,
    /// An index, or what is called `id` or `sample`.
    RowName,
    /// Another identifier or code, which rows may share.
    Id,
    /// A place or a length in a genome.
    Locus,
    /// What a program's vocabulary sets apart, such as a position. It is no name, however distinct it is.
    Aside,
}

/// What each column describes, if anything. With `is_turned`, the other columns are samples.
pub(super) fn descriptors(columns: &[Heading], has_header: bool, is_turned: bool) -> Vec<Option<Descriptor>> {
    let codes_stand_out = codes_stand_out(columns);
    let genome = Genome::of(columns, is_turned);
    // Among counts, `patient` could be a word that is counted.
    let has_fractions = |column: &Heading| matches!(&column.first, Values::Numbers(numbers) if numbers.iter().any(|number| number.fract().abs() > 0.0));
    let may_have_groups = !is_turned && columns.iter().any(has_fractions);
    let has_axis_y = columns.iter().any(|column| column.name == "Y");
    let describe = |(col, column): (usize, &Heading)| {
        /// So many consecutive numbers are no accident.
        const LONG_RUN: usize = 10;
        let name = column.name.as_str();
        let is_unnamed = is_made_up(name) || (column.is_index && column.is_unnamed);
        if column.is_index || is_unnamed {
            return Some(if is_unnamed && column.counts_rows() {
                Descriptor::RowNumber
            } else {
                Descriptor::RowName
            });
        }
        if column.kind != Kind::Numbers {
            return None;
        }
        if genome.has_locus(column) {
            return Some(Descriptor::Locus);
        }
        if holds_dates(column) {
            return Some(Descriptor::Id);
        }
        let is_code = is_code(column);
        column.whole_numbers().map(drop).or(is_code.then_some(()))?;
        // R calls an unnamed column `X` or `...1`. Otherwise `x`, or one of two columns, is a coordinate.
        let is_renamed = col <= 1 && matches!(name, "X" | "...1") && !has_axis_y;
        let is_long =
            column.first.len() >= LONG_RUN && columns.len() > 2 && !among(&name.to_lowercase(), "x y z");
        let counts_rows = (is_renamed || (is_long && (col == 0 || has_header))) && column.counts_rows();
        let is_called_id = names_ids(name)
            || (may_have_groups && names_group(name))
            || names_numbering(name, || column.is_distinct());
        match () {
            _ if counts_rows && (is_renamed || !has_header) => Some(Descriptor::RowNumber),
            _ if names_rows(name) && column.is_distinct() => Some(Descriptor::RowName),
            _ if counts_rows => Some(if col == 0 { Descriptor::RowName } else { Descriptor::Id }),
            _ if is_called_id && (!is_turned || column.distinctness() > 0.5) => Some(Descriptor::Id),
            _ => (is_code && codes_stand_out).then_some(Descriptor::Id),
        }
    };
    columns.iter().enumerate().map(describe).collect()
}

/// Whether it is called a time, and holds dates such as 20240131 or the seconds since 1970.
fn holds_dates(column: &Heading) -> bool {
    let is_date = |number: f64| {
        let (year, month, day) = ((number / 1e4) as i32, number as u32 / 100 % 100, number as u32 % 100);
        number.fract() == 0.0
            && (1900..2100).contains(&year)
            && NaiveDate::from_ymd_opt(year, month, day).is_some()
    };
    let is_moment = |number: f64| (6e8..4e9).contains(&number);
    words(&column.name)
        .iter()
        .any(|word| among(word, "created date datetime dob epoch time timestamp ts updated"))
        && column.first.to_numbers().is_some_and(|numbers| {
            let present = || numbers.iter().copied().filter(|number| !number.is_nan());
            present().all(is_date) || present().all(is_moment)
        })
}

/// A number of 13 digits.
const LONG: f64 = 1e12;

/// Whether the digits are a code: they have leading zeros, mostly do not fit a double, or are long and always as
/// many, as in a timestamp.
fn is_code(column: &Heading) -> bool {
    let mostly_inexact = |numbers: &[f64]| {
        2 * numbers.iter().filter(|number| number.abs() >= EXACT_INTEGERS).count() > numbers.len()
    };
    match &column.first {
        Values::Text(cells) => {
            cells.iter().any(|cell| cell.len() > 1 && cell.starts_with('0'))
                || mostly_inexact(&cells.iter().flat_map(|cell| cell.parse()).collect::<Vec<_>>())
        }
        Values::Integers(_) | Values::Unsigned(_) => column.whole_numbers().is_some_and(|numbers| {
            let digits = |number: f64| number.log10().floor();
            mostly_inexact(&numbers)
                || numbers.iter().all(|&number| number >= LONG && digits(number) == digits(numbers[0]))
        }),
        _ => false,
    }
}

/// Where most numbers are padded or very long, that is how this table writes its measurements.
fn codes_stand_out(columns: &[Heading]) -> bool {
    let (mut plain, mut others) = (0, 0);
    for column in columns.iter().filter(|column| !column.is_index) {
        let is_plain = || {
            column
                .first
                .to_numbers()
                .is_some_and(|numbers| !numbers.iter().any(|number| number.abs() >= LONG))
        };
        match column.kind {
            Kind::Vectors(length) => plain += length,
            Kind::Numbers if !is_plain() => others += 1,
            Kind::Numbers if column.whole_numbers().is_none() => return true,
            Kind::Numbers => plain += 1,
            _ => {}
        }
    }
    plain >= others
}

/// The signs that a table's rows are genes or other stretches of a genome.
struct Genome {
    has_chromosomes: bool,
    /// Whether the rows are named like genes, or are known to be the features.
    has_genes: bool,
    /// Whether one column holds starts and another their ends.
    has_ranges: bool,
}

const CHROMOSOME: &str = "chr chrom chromosome seqname seqnames contig scaffold";
const START: &str = "start begin";
const END: &str = "end stop";
const GENE: &str = "gene transcript tx exon exonic cds ensembl";

impl Genome {
    fn of(columns: &[Heading], is_turned: bool) -> Self {
        let is_chromosome = |name: &str| {
            let rest = name.strip_prefix("chr").or(name.strip_prefix("Chr"));
            rest.is_some_and(|rest| {
                rest.starts_with(|char: char| char.is_ascii_digit() || char.is_ascii_uppercase())
            })
        };
        let names_genes = |column: &Heading| {
            let letters = words(&column.name).concat();
            let thing = ["id", "name", "symbol"].iter().find_map(|ending| letters.strip_suffix(ending));
            let is_called_so = among(thing.unwrap_or(&letters), GENE) || letters == "targetid";
            (is_called_so && column.distinctness() > 0.5) || column.mostly(is_gene_id)
        };
        let find = |list: &str| columns.iter().find(|column| is_called(column, list))?.whole_numbers();
        let is_rising =
            |(starts, ends): (Vec<f64>, Vec<f64>)| starts.iter().zip(&ends).all(|(start, end)| start <= end);
        // Annotation comes first, and a word that is counted among thousands means nothing.
        let first = || columns.iter().take(12);
        Self {
            has_chromosomes: first()
                .any(|column| is_called(column, CHROMOSOME) || column.mostly(is_chromosome)),
            has_genes: is_turned || first().any(names_genes),
            has_ranges: find(START).zip(find(END)).is_some_and(is_rising),
        }
    }

    fn has_locus(&self, column: &Heading) -> bool {
        let is_any = |lists: &[&str]| lists.iter().any(|list| is_called(column, list));
        (self.has_chromosomes
            && is_any(&[CHROMOSOME, "pos position bp coordinate mapinfo tss summit strand width size"]))
            || ((self.has_chromosomes || (self.has_genes && self.has_ranges)) && is_any(&[START, END]))
            || ((self.has_chromosomes || self.has_genes) && is_any(&["length len gc"]))
    }
}

/// Whether the name is a word of `list`, alone or as in `chromStart`, `eff_length` and `Gene end (bp)`.
fn is_called(column: &Heading, list: &str) -> bool {
    const QUALIFIERS: &str =
        "bp chr chrom content eff effective feature genomic kb name peak percent pos position probe region";
    let words = words(&column.name);
    let qualifies = |word: &str| among(word, QUALIFIERS) || among(word, GENE);
    // In `genelength` no mark divides the words.
    let ends_so = |word: &str| {
        list.split(' ')
            .any(|known| word.strip_suffix(known).is_some_and(|start| start.is_empty() || qualifies(start)))
    };
    words.iter().any(|word| ends_so(word)) && words.iter().all(|word| ends_so(word) || qualifies(word))
}
