//! Features that record an assay's controls, in any format.

use super::dataset::Dataset;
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
        among(name, TALLIES)
            || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || probes.fit_name(name)
    };
    names.iter().map(is_control).collect()
}

/// Leaves them out of `dataset`, unless it has nothing else. Returns a note.
pub(crate) fn leave_out(dataset: &mut Dataset) -> Result<Option<String>> {
    let names = dataset.feature_names.as_deref().unwrap_or_default();
    let are_controls = control_features(names);
    let (controls, kept): (Vec<_>, Vec<_>) = (0..names.len()).partition(|&col| are_controls[col]);
    if controls.is_empty() || kept.is_empty() {
        return Ok(None);
    }
    let controls = listed(controls.iter().map(|&col| &names[col]));
    keep_features(dataset, &kept)?;
    Ok(Some(format!("left out controls, which measure nothing in a sample: {controls}")))
}
