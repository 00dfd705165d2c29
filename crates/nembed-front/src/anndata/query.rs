//! New cells in the form of a reference's: which of their values to read, and the scaling and PCA to repeat on them.

use nembed::samples::Labels;
use nembed::{Data, Dense, Error, Metric, Observer, Result};
use nembed_io::anndata::{MapKeys, Slot};

use super::cells::{Cells, Place, counts_layer};
use super::sampled::Sampled;
use super::scaling::{Sample, Scaling};
use super::selection::Selection;
use super::settings::{Source, text};
use crate::input::Input;

/// What is read of a query, and what is then done to it.
#[derive(Debug, Clone)]
pub struct Query {
    /// Its matrix and its columns of batches.
    pub source: Source,
    /// The keys of the reference's map.
    pub(super) keys: MapKeys,
    is_one_batch: bool,
    scaling: Option<Scaling>,
    projection: Option<Projection>,
    notices: Vec<String>,
}

/// The principal axes that scanpy found, with a row for each gene that is read.
#[derive(Debug, Clone)]
struct Projection {
    axes: Sample,
    /// The scores of a cell whose values are all zero.
    origin: Vec<f64>,
}

impl Query {
    /// For the cells of `query` on the map that `selection` took from `reference`. The user has `asked` for any layer
    /// and batches.
    pub fn new(
        query: &dyn Cells,
        reference: &dyn Cells,
        selection: &Selection,
        asked: Source,
    ) -> Result<Self> {
        let theirs = &selection.source;
        if selection.metric() == Metric::Precomputed {
            return Err(Error::Input(
                "the reference's map was made from distances alone; map it again with use_rep or layer"
                    .into(),
            ));
        }
        let keys = selection.keys.clone().ok_or_else(|| Error::Input("the reference has no map".into()))?;
        let mut own = Self {
            source: asked,
            keys,
            is_one_batch: false,
            scaling: None,
            projection: None,
            notices: Vec::new(),
        };
        if own.source.batch_key.is_empty() && !theirs.batch_key.is_empty() {
            own.is_one_batch = !theirs.batch_key.iter().all(|column| query.outline().has(Slot::Obs, column));
            match own.is_one_batch {
                true => own.notices.push(format!(
                    "the reference was corrected for {}, which the query lacks, so it is one new batch",
                    theirs.batch_key.join(" and ")
                )),
                false => own.source.batch_key.clone_from(&theirs.batch_key),
            }
        }
        if selection.request.method.common().preparation.smoothing.is_some_and(|width| width > 0.0) {
            own.source.time_key.clone_from(&theirs.time_key);
            own.source.track_key.clone_from(&theirs.track_key);
        }
        match theirs.representation() {
            // Components of the query's own would be on other axes.
            Some("X_pca") => own.project(query, reference, ["X_pca", "PCs", "pca"], theirs.n_pcs)?,
            Some(key) if reference.outline().varm.iter().any(|known| known == key) => {
                own.project(query, reference, [key; 3], theirs.n_pcs)?;
            }
            Some(key) => {
                (own.source.layer, own.source.use_rep, own.source.n_pcs) =
                    (None, Some(key.into()), theirs.n_pcs);
            }
            None => own.take_values(query, reference, selection)?,
        }
        Ok(own)
    }

    /// The query's layer is the one that was asked for, or else the reference's if it has that too.
    fn choose_layer(&mut self, query: &dyn Cells, theirs: Option<&str>) {
        let shared = theirs.filter(|layer| query.outline().layers.iter().any(|known| known == layer));
        self.source.layer = self.source.layer.take().or(shared.map(Into::into));
    }

    /// Finds what gives the `columns` of the query the scale of the `reference`.
    fn scale(&mut self, query: &dyn Cells, columns: &[usize], reference: &Sampled) -> Result<()> {
        let own = Sampled::new(query, self.source.layer.as_deref(), columns)?;
        self.scaling = own.scaling_to(reference, &mut self.notices)?;
        Ok(())
    }

    /// For a map of `X` or a layer.
    fn take_values(&mut self, query: &dyn Cells, reference: &dyn Cells, selection: &Selection) -> Result<()> {
        let theirs = selection.source.layer.as_deref();
        self.choose_layer(query, theirs);
        if selection.of_counts || selection.request.takes_counts() {
            if self.source.layer.is_none() {
                self.source.layer = counts_layer(query, &mut self.notices)?;
            }
            return Ok(());
        }
        let found = reference.features(theirs)?.find_in(&query.features(self.source.layer.as_deref())?);
        let (genes, columns): (Vec<_>, Vec<_>) =
            found.into_iter().enumerate().filter_map(|(gene, column)| Some((gene, column?))).unzip();
        if !genes.is_empty() {
            self.scale(query, &columns, &Sampled::new(reference, theirs, &genes)?)?;
        }
        if self.scaling.is_some() {
            self.source.features = columns.into();
        }
        Ok(())
    }

    /// For a map of the first `n_pcs` of scanpy's components, which have these keys in `obsm`, `varm` and `uns`.
    fn project(
        &mut self,
        query: &dyn Cells,
        reference: &dyn Cells,
        [obsm, varm, uns]: [&str; 3],
        n_pcs: Option<usize>,
    ) -> Result<()> {
        let (outline, refuse) = (reference.outline(), |problem: String| Err(Error::Input(problem)));
        let layer = outline.uns.get(uns).and_then(|record| text(&record["params"]["layer"]));
        if !outline.varm.iter().any(|known| known == varm) || !reference.has_layer(layer) {
            return refuse(format!(
                "the reference has {obsm} without its axes, varm['{varm}'], or without their matrix; map it again with \
                 layer or n_pcs=0"
            ));
        }
        let (rows, width) = (reference.sample(), n_pcs.or(outline.width(obsm)).unwrap_or_default());
        let loadings = first_columns(
            &reference.rows(Place::Varm(varm), &Vec::from_iter(0..outline.features as u32))?,
            width,
        );
        // scanpy gives the genes that it left out a loading of zero.
        let genes =
            Vec::from_iter((0..loadings.rows()).filter(|&gene| loadings.nonzeros(gene).next().is_some()));
        let axes = Dense::from_fn(genes.len(), width, |place, axis| loadings.row(genes[place])[axis]);

        let scores = first_columns(&reference.rows(Place::Obsm(obsm), &rows)?, width);
        let mut scaled = Sampled::new(reference, layer, &genes)?;
        let mut origin = origin_of(&scaled.values, &axes, &scores);
        if let (None, Some(scaling)) = (&origin, scaled.scaling()?) {
            // The values may have been scaled only after the PCA.
            scaled.values = scaled.before(Some(&scaling));
            origin = origin_of(&scaled.values, &axes, &scores);
        }
        let Some(origin) = origin else {
            return refuse(format!(
                "the reference's X no longer gives its {obsm}; compute {obsm} and the map again"
            ));
        };

        self.choose_layer(query, layer);
        let found = reference.features(layer)?.find_in(&query.features(self.source.layer.as_deref())?);
        let columns = Vec::from_iter(genes.iter().filter_map(|&gene| found[gene]));
        if columns.len() < genes.len() {
            return refuse(format!(
                "the query lacks {} of the {} genes of the reference's {obsm}; compute it on the genes that they share, \
                 or map the reference's counts with nembed.tl.psne",
                genes.len() - columns.len(),
                genes.len()
            ));
        }
        self.scale(query, &columns, &scaled)?;
        (self.source.features, self.projection) = (columns.into(), Some(Projection { axes, origin }));
        Ok(())
    }

    /// Says what was assumed, and returns the `cells` that were read in the form of the reference's.
    pub(super) fn prepare<'a>(&self, cells: &'a Input, observer: &dyn Observer) -> Result<Input<'a>> {
        self.notices.iter().for_each(|notice| observer.notice(notice));
        let (data, none) = (&cells.data, Scaling::none(cells.data.cols()));
        let scaling = self.scaling.as_ref().unwrap_or(&none);
        let zeros = Vec::from_iter((0..data.cols()).map(|gene| scaling.apply(gene, 0.0)));
        let mut prepared = Input::of_blocks(data.view());
        (prepared.feature_names, prepared.feature_aliases) = (cells.feature_names, cells.feature_aliases);
        if let Some(Projection { axes, origin }) = &self.projection {
            let data = data.whole()?;
            // Most values are zero, so a cell's scores are those of an empty cell plus a term for each value.
            let mut empty = origin.clone();
            zeros.iter().enumerate().for_each(|(gene, &value)| add(&mut empty, value, axes.row(gene)));
            prepared = Input::new(Data::Double(Dense::from_rows(data.rows(), axes.cols(), |row, scores| {
                scores.copy_from_slice(&empty);
                data.for_each_nonzero(row, |gene, value| {
                    add(scores, scaling.apply(gene, value) - zeros[gene], axes.row(gene))
                });
            })));
        } else if self.scaling.is_some() {
            nembed::memory::require(
                4.0 * data.rows() as f64 * data.cols() as f64,
                "scaling the query",
                "ingest it in parts",
            )?;
            let data = data.whole()?;
            let scaled = Data::from(Dense::from_rows(data.rows(), data.cols(), |row, out: &mut [f32]| {
                out.iter_mut().zip(&zeros).for_each(|(out, &zero)| *out = zero as f32);
                data.for_each_nonzero(row, |gene, value| out[gene] = scaling.apply(gene, value) as f32);
            }));
            prepared.data = scaled.into();
        }
        let one = || Labels {
            name: "batch".into(),
            classes: vec!["the query".into()],
            codes: vec![0; data.rows()],
        };
        prepared.batches = self.is_one_batch.then(one).or_else(|| cells.batches.clone());
        prepared.timeline.clone_from(&cells.timeline);
        Ok(prepared)
    }
}

fn add(scores: &mut [f64], value: f64, loadings: &[f64]) {
    scores.iter_mut().zip(loadings).for_each(|(score, loading)| *score += value * loading);
}

fn first_columns(data: &Data, count: usize) -> Sample {
    Dense::from_rows(data.rows(), count, |row, out| {
        data.for_each_nonzero(row, |col, value| out.get_mut(col).into_iter().for_each(|out| *out = value));
    })
}

/// What must be added to the products of `values` and `axes` to give `scores`; `None` if no one vector does.
///
/// scanpy does not store the mean that its PCA took away, and the cells that it was taken over may be gone.
fn origin_of(values: &Sample, axes: &Sample, scores: &Sample) -> Option<Vec<f64>> {
    /// The share of the scores' variance that may be left. It allows for rounding, and for clipping after the PCA.
    const MOST_LEFT: f64 = 0.01;
    let left = Dense::from_rows(scores.rows(), scores.cols(), |row, left| {
        left.copy_from_slice(scores.row(row));
        values.nonzeros(row).for_each(|(gene, value)| add(left, -value, axes.row(gene)));
    });
    let moments = |table: &Sample| {
        let mut mean = vec![0.0; table.cols()];
        (0..table.rows()).for_each(|row| add(&mut mean, (table.rows() as f64).recip(), table.row(row)));
        let squares =
            table.values().iter().zip(mean.iter().cycle()).map(|(value, mean)| (value - mean).powi(2));
        (squares.sum::<f64>(), mean)
    };
    let (squares, origin) = moments(&left);
    (squares <= MOST_LEFT * moments(scores).0).then_some(origin)
}
