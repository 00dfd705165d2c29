//! Features that record an assay's controls, in any format.

use std::collections::HashSet;

use super::dataset::{Dataset, Format};
use super::error::{Result, listed};
use super::names::among;
use super::patterns::Patterns;
use super::select::keep_features;

/// The totals of unassigned reads that htseq-count and STAR list among the genes.
const TALLIES: &str = "__alignment_not_unique __ambiguous __no_feature __not_aligned __too_low_aQual \
                       N_ambiguous N_multimapping N_noFeature N_unmapped";
/// MaxQuant's decoys and contaminants, and the control probes of Affymetrix's arrays.
const PREFIXES: [&str; 3] = ["REV__", "CON__", "AFFX-"];
/// The probes and codes for no gene of Xenium, MERSCOPE, CosMx and GeoMx, and the ERCC's spike-ins.
const PROBES: &str = "neg control +, unassigned codeword #, deprecated codeword #, intergenic region #, antisense +, \
                      blank #, neg prb#, neg probe *, system control#, false code#, ercc 00#";

/// Which of the features called `names` are an assay's controls: blanks, negative probes, spike-ins, decoys and
/// the totals of unassigned reads. [`read`](crate::read) leaves them out unless the features are named.
pub fn control_features(names: &[String]) -> Vec<bool> {
    let probes = Patterns::new(PROBES);
    let is_control = |name: &String| {
        // A group of proteins lists its members. The SNPs of Affymetrix have the prefix of its controls.
        let has_prefix = |member: &str| PREFIXES.iter().any(|prefix| member.starts_with(prefix));
        // nCounter's ladders, whose names may end in a concentration.
        let ladder = name.strip_prefix("POS_").or(name.strip_prefix("NEG_")).map(str::as_bytes);
        among(name, TALLIES)
            || (name.split(';').any(has_prefix) && !name.starts_with("AFFX-SNP"))
            || matches!(ladder, Some([b'A'..=b'H'] | [b'A'..=b'H', b'(', ..]))
            || probes.fit_name(name)
    };
    names.iter().map(is_control).collect()
}

/// Leaves them out of `dataset`, but for those that a model has `expected`, and unless it has nothing else.
/// Returns the notes.
pub(crate) fn leave_out(dataset: &mut Dataset, expected: &[String]) -> Result<Vec<String>> {
    let names = dataset.feature_names.as_deref().unwrap_or_default();
    let (are_controls, expected) = (control_features(names), expected.iter().collect::<HashSet<_>>());
    let (controls, kept): (Vec<_>, Vec<_>) =
        (0..names.len()).partition(|&col| are_controls[col] && !expected.contains(&names[col]));
    let mut notes = Vec::new();
    if !controls.is_empty() && !kept.is_empty() {
        let controls = listed(controls.iter().map(|&col| &names[col]));
        notes.push(format!("left out controls, which measure nothing in a sample: {controls}"));
        keep_features(dataset, &kept)?;
    }
    if are_controls.contains(&true) && dataset.format == Format::Table {
        notes.extend(leave_out_background(dataset)?);
    }
    let mut samples = dataset.sample_names.iter().flatten();
    if let Some(tally) = samples.find(|name| name.starts_with(['_', 'N']) && among(name, TALLIES)) {
        notes.push(format!(
            "the sample {tally} is a total of unassigned reads, so these are genes; use --samples columns"
        ));
    }
    Ok(notes)
}

/// CosMx gives each field of view a row for the transcripts that lie in no cell, under the `cell_ID` 0.
fn leave_out_background(dataset: &mut Dataset) -> Result<Option<String>> {
    let column = |name: &str| dataset.labels.iter().find(|column| column.name == name);
    let (Some(_), Some(ids)) = (column("fov"), column("cell_ID")) else { return Ok(None) };
    let cells: Vec<_> = (0..dataset.data.rows()).filter(|&row| ids.values.text_at(row) != "0").collect();
    if cells.len() == dataset.data.rows() {
        return Ok(None);
    }
    *dataset = dataset.select_samples(&cells)?;
    Ok(Some("left out the rows whose cell_ID is 0, which count the transcripts outside the cells".into()))
}
