//! Each method from a random and from an informative start, scored in one space.

use serde::{Deserialize, Serialize};

use super::reproducibility::{Plan, Reproducibility, Subsamples, is_graph};
use super::series::Series;
use crate::quality::{self, DistanceBin, Scores, thinning};
use crate::samples::is_counts;
use crate::space::{Preparation, Preprocess};
use crate::{
    Common, Data, Map, Method, Metric, Observer, Points, Psne, Result, Samples, Start, Tsne, Umap,
    with_threads,
};

/// The principal components that the standard pipeline for counts keeps.
const STANDARD_COMPONENTS: usize = 50;
/// How many boxes a box plot of distances has.
const BINS: usize = 20;

/// The settings of a comparison. Whatever they leave open is each method's default.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Compare {
    /// The settings of every map, but for its start. The preparation is that of t-SNE, UMAP and the scores.
    pub common: Common,
    /// How t-SNE, UMAP and the scores compare samples.
    pub metric: Metric,
    /// Whether the data are counts; `None` looks at the values. Counts add p-SNE and the thinning score.
    /// Unless a preparation or a metric is set, the rest then works on the standard pipeline's lognorm and PCA 50.
    pub counts: Option<bool>,
    /// The subsamples for reproducibility.
    pub subsamples: Subsamples,
}

/// The result of a comparison.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The space in which every map was scored, in words, such as "lognorm + PCA 50, euclidean".
    pub space: String,
    /// For each method, the map from a random start and then from its default one.
    pub contenders: Vec<Contender>,
}

/// One method from one start.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Contender {
    /// "p-SNE", "t-SNE" or "UMAP".
    pub method: &'static str,
    /// The start that was really used.
    pub start: Start,
    /// What the method was given, in words, such as "raw counts".
    pub input: String,
    /// Whether this is the standard pipeline for counts: lognorm, PCA 50, and t-SNE from the PCA start.
    pub is_standard_pipeline: bool,
    /// The map.
    pub map: Map,
    /// Its scores.
    pub scores: Scores,
    /// For counts, the share of one half's Poisson deviance that a map of the other half explains.
    pub deviance_explained: Option<f64>,
    /// The box plot of map distance against input distance.
    pub distances: Vec<DistanceBin>,
    /// The reproducibility by ascending subsample size. The last is the one that the paper's table gives.
    pub reproducibility: Vec<Reproducibility>,
}

/// Methods that share a neighbor search.
struct Group<'a> {
    methods: Vec<Method>,
    /// Their input, with any preprocessing done once for the full maps and the subsamples, as in the paper.
    data: Data<'a>,
    /// What takes raw input there.
    preparation: Preparation,
    input: String,
}

impl Compare {
    /// Makes and scores the maps. `labels` holds a class number or [`crate::samples::UNLABELED`] per row.
    pub fn run(&self, data: &Data, labels: Option<&[u32]>, observer: &dyn Observer) -> Result<Comparison> {
        labels.map_or(Ok(()), |labels| quality::check_labels(labels, data.rows()))?;
        with_threads(self.common.threads, || {
            let counts = self.sees_counts(data)?;
            let is_plain =
                self.metric == Metric::Euclidean && self.common.preparation == Preparation::default();
            let is_standard = counts && is_plain;
            let preparation =
                if is_standard { standard_preparation(data) } else { self.common.preparation.clone() };
            let plan = if is_graph(data, self.metric) {
                Plan::default()
            } else {
                Plan::new(&self.subsamples, data.rows(), observer)?
            };
            let apart = Preparation { keep_copies: true, ..preparation.clone() };
            let points =
                Points::fit(Samples::new(data.view()), &apart, self.metric, self.common.seed, observer)?;
            let groups = self.groups(data, &points, &preparation, counts)?;

            let fits: usize = groups.iter().map(|group| group.methods.len()).sum();
            let mut series =
                Series::new(observer, fits * (data.rows() * (1 + usize::from(counts)) + plan.samples()));
            let halves = counts.then(|| thinning::split(data, self.common.seed)).transpose()?;
            let (metric, seed, unit) = (self.metric, self.common.seed, points.space.distance_unit());
            let settings = quality::Settings { metric, preparation, seed, ..Default::default() };
            let in_input_units = |end: f32| (f64::from(end) * unit).min(f32::MAX.into()) as f32;
            let mut contenders = Vec::new();
            for group in &groups {
                let fits = series.fit_each(&group.methods, &group.data, true, |fit| (fit.start, fit.map))?;
                let maps: Vec<_> = fits.iter().map(|fit| &fit.1).collect();
                let curves = plan.curves(&group.methods, &group.data, &maps, &mut series)?;
                let deviances =
                    halves.as_ref().map(|halves| group.thinning_scores(halves, &mut series)).transpose()?;
                for (place, ((start, map), reproducibility)) in fits.into_iter().zip(curves).enumerate() {
                    let method = &group.methods[place];
                    let (scores, pairs) =
                        quality::score_points(&points, &map, labels, &settings, &series.aside())?;
                    let mut distances = pairs.bins(BINS);
                    distances.iter_mut().for_each(|bin| bin.input = bin.input.map(in_input_units));
                    contenders.push(Contender {
                        method: method.name(),
                        start,
                        input: group.input.clone(),
                        is_standard_pipeline: is_standard
                            && matches!(method, Method::Tsne(_))
                            && start != Start::Random,
                        map,
                        scores,
                        deviance_explained: deviances.as_ref().map(|deviances| deviances[place]),
                        distances,
                        reproducibility,
                    });
                }
            }
            Ok(Comparison { space: format!("{}, {metric}", settings.preparation), contenders })
        })
    }

    fn sees_counts(&self, data: &Data) -> Result<bool> {
        let possible = self.counts != Some(false) && self.metric != Metric::Precomputed && is_counts(data);
        let is_fitting = possible || self.counts != Some(true);
        ensure!(is_fitting, "counts must be whole numbers that are not negative; give the raw ones")?;
        Ok(possible)
    }

    fn groups<'a>(
        &self,
        data: &'a Data,
        points: &'a Points,
        preparation: &Preparation,
        counts: bool,
    ) -> Result<Vec<Group<'a>>> {
        let from_both_starts = |methods: &[Method]| -> Result<Vec<Method>> {
            let starts = methods
                .iter()
                .flat_map(|method| [Start::Random, method.common().start].map(|start| (method, start)));
            let configure = |(method, start): (&Method, Start)| {
                let mut method = method.clone();
                let preparation =
                    Preparation { keep_copies: preparation.keep_copies, ..Preparation::default() };
                *method.common_mut() =
                    Common { start, layout: None, threads: None, preparation, ..self.common };
                method.check(data.rows()).map(|()| method)
            };
            starts.map(configure).collect()
        };
        let metric = self.metric;
        let general = [Tsne { metric, ..Tsne::default() }.into(), Umap { metric, ..Umap::default() }.into()];
        let (mut methods, mut prepared) = (from_both_starts(&general)?, points.matrix.view().into());
        // These points are sketches, which cannot be fitted as counts again.
        if metric == Metric::Adjusted {
            methods.iter_mut().for_each(|method| method.common_mut().preparation = preparation.clone());
            prepared = data.view();
        }
        let (preparation, input) = (preparation.clone(), preparation.to_string());
        let mut groups = vec![Group { methods, data: prepared, preparation, input }];
        if counts {
            groups.push(Group {
                methods: from_both_starts(&[Psne::default().into()])?,
                data: data.view(),
                preparation: Preparation::default(),
                input: "raw counts".into(),
            });
        }
        Ok(groups)
    }
}

impl Group<'_> {
    /// Each method's map of the first half, prepared from that half alone, scored on the second.
    fn thinning_scores(&self, [shown, held_out]: &[crate::Csr; 2], series: &mut Series) -> Result<Vec<f64>> {
        let mut methods = self.methods.clone();
        methods.iter_mut().for_each(|method| method.common_mut().preparation = self.preparation.clone());
        let maps = series.fit_each(&methods, &shown.view().into(), false, |fit| fit.map)?;
        let score = |(map, method): (&Map, &Method)| {
            thinning::deviance_explained(held_out, map, method.common().seed, &series.aside())
        };
        maps.iter().zip(&methods).map(score).collect()
    }
}

/// With no more features or samples than components, PCA would only rotate the data.
fn standard_preparation(data: &Data) -> Preparation {
    let pca = (data.rows().min(data.cols()) > STANDARD_COMPONENTS).then_some(STANDARD_COMPONENTS);
    Preparation { preprocess: Preprocess::LogNorm, pca, ..Preparation::default() }
}
