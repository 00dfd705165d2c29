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
        Self::of_rows(cells, layer, genes, &cells.sample())
    }

    fn of_rows(
        cells: &'a dyn Cells,
        layer: Option<&'a str>,
        genes: &'a [usize],
        rows: &[u32],
    ) -> Result<Self> {
        let data = cells.rows(Place::Layer(layer), rows)?;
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

    /// The same cells' values of the same genes in `raw`, if it has them.
    fn in_raw(&self) -> Result<Option<Sample>> {
        if !self.cells.outline().has_raw {
            return Ok(None);
        }
        let found = self.cells.features(self.layer)?.find_in(&self.cells.features(Some(RAW))?);
        let genes = self.genes.iter().map(|&gene| found[gene]).collect::<Option<Vec<_>>>();
        genes.map(|genes| Ok(Sampled::new(self.cells, Some(RAW), &genes)?.values)).transpose()
    }

    /// The scaling that leads from the normalized values in `raw` to these, if there is one.
    fn scaling_from_raw(&self) -> Result<Option<Scaling>> {
        let raw = if self.cells.holds_counts(Some(RAW))? { None } else { self.in_raw()? };
        Ok(raw.and_then(|raw| Scaling::between(&raw, &self.values)))
    }

    /// Whether these values of expression were changed cell by cell, as by a regression.
    ///
    /// A scaling gives all the zeros of a gene one value, its least. Without `raw` to say where they were, that must repeat.
    fn is_regressed(&self) -> Result<bool> {
        let (raw, rows, genes) = (self.in_raw()?, self.values.rows(), self.values.cols());
        let has_floor = |&gene: &usize| {
            let value = |row: usize| self.values.row(row)[gene];
            let least = (0..rows).map(value).fold(f64::INFINITY, f64::min);
            match &raw {
                Some(raw) => (0..rows).all(|row| raw.row(row)[gene] != 0.0 || value(row) < least + ROUNDING),
                None => (0..rows).filter(|&row| value(row) == least).count() > 1,
            }
        };
        Ok(2 * (0..genes).filter(has_floor).count() < genes)
    }

    /// Whether these cells were centered on their own means, apart from the `reference`, before any scaling that is recorded.
    fn is_centered_apart(&self, reference: &Self) -> Result<bool> {
        let moments = match self.moments()? {
            // Cells that were processed together have the same record.
            own if own.is_some() && own == reference.moments()? => return Ok(false),
            Some(own) => own,
            None if !self.is_centered() || self.values == reference.values => return Ok(false),
            None => self.moments_of_all()?,
        };
        Ok(2 * moments.iter().filter(|(mean, spread)| mean.abs() < ROUNDING * spread).count() > moments.len())
    }

    /// Each gene's mean and root mean square over all the cells.
    fn moments_of_all(&self) -> Result<Vec<(f64, f64)>> {
        let (count, mut sums) = (self.cells.count(), vec![(0.0, 0.0); self.genes.len()]);
        for rows in Vec::from_iter(0..count as u32).chunks(self.values.rows().max(1)) {
            let block = Self::of_rows(self.cells, self.layer, self.genes, rows)?.values;
            for row in 0..block.rows() {
                sums.iter_mut().zip(block.row(row)).for_each(|(sum, x)| *sum = (sum.0 + x, sum.1 + x * x));
            }
        }
        Ok(sums
            .into_iter()
            .map(|(sum, squares)| (sum / count as f64, (squares / count as f64).sqrt()))
            .collect())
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
            [ValueKind::Normalized, _] if is_centered && reference.is_regressed()? => {
                return Err(Error::Input(
                    "the reference's values went through a step such as regress_out or combat, which leaves no record \
                     and so cannot be repeated on the query; map the reference without it, or its counts with \
                     nembed.tl.psne, or process both sets together and then split them".into(),
                ));
            }
            // `var` lacks the genes' means, or has those that an earlier scaling left.
            [ValueKind::Normalized, _] if is_centered && !theirs.as_ref().is_some_and(Scaling::centers) => {
                theirs = reference.scaling_from_raw()?;
                match (&theirs, &own) {
                    (Some(_), _) => notices.push("the reference's scaling was estimated from its raw".into()),
                    (None, Some(_)) => notices.push(
                        "the reference has no record of its scaling, so the query keeps its own; that misplaces its \
                         cells unless their types come in the reference's proportions".into(),
                    ),
                    (None, None) => {
                        return Err(Error::Input(
                            "the reference's values are centered and the query's are not, and neither var['mean'] nor \
                             raw says how; process the query as the reference was".into(),
                        ));
                    }
                }
            }
            _ if is_centered && self.is_centered_apart(reference)? => {
                return Err(Error::Input(
                    "the query was centered on its own means, as regress_out does, so its values do not compare with the \
                     reference's; give it only normalized and logged, or process both sets together and then split them"
                        .into(),
                ));
            }
            [ValueKind::Measurements { .. }, _] if own.is_some() && self.moments()? != reference.moments()? => notices.push(
                "the query's own scaling was taken back, which does not undo a later step such as regress_out".into(),
            ),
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
