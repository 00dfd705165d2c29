//! Some cells' values of some genes, from which the processing of a query and of its reference are compared.

use nembed::samples::ValueKind;
use nembed::{Data, Dense, Error, Result};

use super::cells::{Cells, Place, RAW};
use super::scaling::{Sample, Scaling};

/// How far single precision may leave a value from where it was, once it has been scaled and scaled back.
const ROUNDING: f64 = 1e-4;

pub(super) struct Sampled<'a> {
    cells: &'a dyn Cells,
    layer: Option<&'a str>,
    genes: &'a [usize],
    pub values: Sample,
}

impl<'a> Sampled<'a> {
    /// The distinct `genes` of a layer, or of `X`.
    pub fn new(cells: &'a dyn Cells, layer: Option<&'a str>, genes: &'a [usize]) -> Result<Self> {
        let data = cells.rows(Place::Layer(layer), &cells.sample())?;
        let mut column_of = vec![None; data.cols()];
        genes.iter().enumerate().for_each(|(column, &gene)| column_of[gene] = Some(column));
        let values = Dense::from_rows(data.rows(), genes.len(), |row, out| {
            data.for_each_nonzero(row, |gene, value| {
                column_of[gene].into_iter().for_each(|at| out[at] = value)
            });
        });
        Ok(Self { cells, layer, genes, values })
    }

    /// Each gene's `mean` and `std`, if `var` has them. `raw` has a `var` of its own, and is never scaled.
    fn moments(&self) -> Result<Option<Vec<(f64, f64)>>> {
        let columns = self.cells.var("mean")?.zip(self.cells.var("std")?).filter(|_| self.layer != Some(RAW));
        let Some((means, spreads)) = columns else { return Ok(None) };
        let moments = self.genes.iter().map(|&gene| Some((*means.get(gene)?, *spreads.get(gene)?)));
        Ok(moments.map(|pair| pair.filter(|(mean, spread)| mean.is_finite() && *spread > 0.0)).collect())
    }

    /// How the values were scaled, if `var` tells.
    pub fn scaling(&self) -> Result<Option<Scaling>> {
        Ok(self.moments()?.and_then(|moments| Scaling::of(&self.values, &moments)))
    }

    /// The values as they were before `scaling`, with their zeros and whole numbers exact again.
    pub fn before(&self, scaling: Option<&Scaling>) -> Sample {
        let Some(scaling) = scaling else { return self.values.clone() };
        let exact = |value: f64| if (value - value.round()).abs() < ROUNDING { value.round() } else { value };
        scaling.undone().apply_all(&self.values).map(exact)
    }

    /// Whether most genes have negative values, which neither counts nor their usual logarithms have.
    fn is_centered(&self) -> bool {
        let values = &self.values;
        let has_negatives = |gene: &usize| (0..values.rows()).any(|row| values.row(row)[*gene] < 0.0);
        2 * (0..values.cols()).filter(has_negatives).count() > values.cols()
    }

    /// The scaling that leads from the normalized values in `raw` to these, if there is one.
    fn scaling_from_raw(&self) -> Result<Option<Scaling>> {
        if !self.cells.outline().has_raw || self.cells.holds_counts(Some(RAW))? {
            return Ok(None);
        }
        let found = self.cells.features(self.layer)?.find_in(&self.cells.features(Some(RAW))?);
        let Some(genes) = self.genes.iter().map(|&gene| found[gene]).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        Ok(Scaling::between(&Sampled::new(self.cells, Some(RAW), &genes)?.values, &self.values))
    }

    /// What gives these values of a query the scale of the same genes in the `reference`; `None` if they have it.
    ///
    /// A scaling of the query's own is taken back first, since it is by the means of other cells.
    pub fn scaling_to(&self, reference: &Self, notices: &mut Vec<String>) -> Result<Option<Scaling>> {
        let (own, mut theirs) = (self.scaling()?, reference.scaling()?);
        let kinds = [(self, &own), (reference, &theirs)]
            .map(|(sampled, scaling)| ValueKind::of(&Data::Double(sampled.before(scaling.as_ref()))));
        let is_centered = reference.is_centered();
        match kinds {
            [ValueKind::Counts, ValueKind::Counts] => {}
            [ValueKind::Counts, kind] if kind == ValueKind::Normalized || is_centered => {
                return Err(Error::Input(
                    "the query holds raw counts, and the reference's map was made from processed values; normalize \
                     and log the query as the reference was".into(),
                ));
            }
            // `var` lacks the genes' means, or has those that were left by `regress_out` or by an earlier scaling.
            [ValueKind::Normalized, _] if is_centered && !theirs.as_ref().is_some_and(Scaling::centers) => {
                theirs = reference.scaling_from_raw()?;
                match (&theirs, &own) {
                    (Some(_), _) => notices.push(
                        "the reference's scaling was estimated from its raw, and no regression was repeated"
                            .into(),
                    ),
                    (None, Some(_)) => {}
                    (None, None) => {
                        return Err(Error::Input(
                            "the reference's values are centered and the query's are not, and neither var['mean'] nor \
                             raw says how; process the query as the reference was".into(),
                        ));
                    }
                }
            }
            _ => {}
        }
        Ok(match (theirs, own) {
            (Some(theirs), Some(own)) => Some(theirs.after(&own.undone())),
            (None, own) => own.filter(|_| !is_centered).map(|own| own.undone()),
            // A query that was centered and has lost the record of it can only stay as it is.
            (theirs, None) => {
                let moments = reference.moments()?.filter(|_| self.is_centered());
                theirs.filter(|_| moments.is_none_or(|moments| Scaling::of(&self.values, &moments).is_none()))
            }
        })
    }
}
