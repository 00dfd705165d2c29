//! Each method from a random start, from an informative one, and with the global term too, scored in one space.

use serde::{Deserialize, Serialize};

use super::reproducibility::{Plan, Reproducibility, Subsamples, is_graph};
use super::series::Series;
use crate::quality::thinning::{self, HeldOut};
use crate::quality::{self, DistanceBin, Pairs, Scores};
use crate::samples::is_counts;
use crate::space::{Preparation, Preprocess};
use crate::{
    Common, Csr, Data, Map, Method, Metric, Observer, Points, Psne, Result, Samples, Start, Tsne, Umap,
    with_threads,
};

/// The principal components that the standard pipeline for counts keeps.
const STANDARD_COMPONENTS: usize = 50;
/// How many boxes a box plot of distances has.
const BINS: usize = 20;

/// The settings of a comparison. Whatever they leave open is each method's default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Compare {
    /// The settings of every map, but for its start. The preparation is that of t-SNE, UMAP and the scores. The global
    /// strength is that of each method's third map, which 0 leaves out.
    pub common: Common,
    /// How t-SNE, UMAP and the scores compare samples.
    pub metric: Metric,
    /// Whether the data are counts; `None` looks at the values. Counts add p-SNE and the thinning score.
    /// Unless a preparation or a metric is set, the rest then works on the standard pipeline's lognorm and PCA 50.
    pub counts: Option<bool>,
    /// The subsamples for reproducibility.
    pub subsamples: Subsamples,
}

impl Default for Compare {
    fn default() -> Self {
        Self {
            common: Common { global_strength: Common::USUAL_GLOBAL_STRENGTH, ..Common::default() },
            metric: Metric::default(),
            counts: None,
            subsamples: Subsamples::default(),
        }
    }
}

/// The result of a comparison.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The space in which every map was scored, in words, such as "lognorm + PCA 50, euclidean".
    pub space: String,
    /// For each method, the maps from a random start and from its default one, both without the global term, and then any with it.
    pub contenders: Vec<Contender>,
    /// How many maps each method has.
    pub arms: usize,
}

/// One method from one start.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Contender {
    /// "p-SNE", "t-SNE" or "UMAP".
    pub method: &'static str,
    /// The start that was really used.
    pub start: Start,
    /// The strength of its global term.
    pub global_strength: f64,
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

/// A map that awaits the scores which all maps get in one pass over the input.
struct Arm<'a> {
    method: &'a Method,
    input: &'a str,
    start: Start,
    map: Map,
    reproducibility: Vec<Reproducibility>,
    deviance: Option<f64>,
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
            let halves = halves.as_ref().map(|[shown, held_out]| (shown, HeldOut::new(held_out, seed)));
            let mut arms = Vec::new();
            for group in &groups {
                let fits = series.fit_each(&group.methods, &group.data, true)?;
                let maps: Vec<_> = fits.iter().map(|fit| &fit.1).collect();
                let curves = plan.curves(&group.methods, &group.data, &maps, &mut series)?;
                let deviances = match &halves {
                    Some((shown, held_out)) => group.thinning_scores(shown, held_out, &mut series)?,
                    None => Vec::new(),
                };
                for (place, ((start, map), reproducibility)) in fits.into_iter().zip(curves).enumerate() {
                    let (method, deviance) = (&group.methods[place], deviances.get(place).copied());
                    arms.push(Arm { method, input: &group.input, start, map, reproducibility, deviance });
                }
            }
            let settings = quality::Settings { metric, preparation, seed, ..Default::default() };
            let maps = Vec::from_iter(arms.iter().map(|arm| &arm.map));
            let scored = quality::score_points(&points, &maps, labels, &settings, &series.aside())?;
            let in_input_units = |end: f32| (f64::from(end) * unit).min(f32::MAX.into()) as f32;
            let contender = |(arm, (scores, pairs)): (Arm, (Scores, Pairs))| {
                let (global_strength, mut distances) =
                    (arm.method.common().global_strength, pairs.bins(BINS));
                distances.iter_mut().for_each(|bin| bin.input = bin.input.map(in_input_units));
                Contender {
                    method: arm.method.name(),
                    start: arm.start,
                    global_strength,
                    input: arm.input.into(),
                    is_standard_pipeline: is_standard
                        && matches!(arm.method, Method::Tsne(_))
                        && arm.start != Start::Random
                        && global_strength == 0.0,
                    map: arm.map,
                    scores,
                    deviance_explained: arm.deviance,
                    distances,
                    reproducibility: arm.reproducibility,
                }
            };
            let contenders = arms.into_iter().zip(scored).map(contender).collect();
            Ok(Comparison {
                space: format!("{}, {metric}", settings.preparation),
                contenders,
                arms: self.arms(),
            })
        })
    }

    fn arms(&self) -> usize {
        if self.common.global_strength == 0.0 { 2 } else { 3 }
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
        let in_each_arm = |methods: &[Method]| -> Result<Vec<Method>> {
            let arms = methods.iter().flat_map(|method| {
                let own = method.common().start;
                let arms = [(Start::Random, 0.0), (own, 0.0), (own, self.common.global_strength)];
                arms.into_iter().take(self.arms()).map(move |arm| (method, arm))
            });
            let configure = |(method, (start, global_strength)): (&Method, (Start, f64))| {
                let mut method = method.clone();
                let preparation =
                    Preparation { keep_copies: preparation.keep_copies, ..Preparation::default() };
                *method.common_mut() = Common {
                    start,
                    global_strength,
                    layout: None,
                    threads: None,
                    preparation,
                    ..self.common
                };
                method.check(data.rows()).map(|()| method)
            };
            arms.map(configure).collect()
        };
        let metric = self.metric;
        let general = [Tsne { metric, ..Tsne::default() }.into(), Umap { metric, ..Umap::default() }.into()];
        let (mut methods, mut prepared) = (in_each_arm(&general)?, points.matrix.view().into());
        // These points are sketches, which cannot be fitted as counts again.
        if metric == Metric::Adjusted {
            methods.iter_mut().for_each(|method| method.common_mut().preparation = preparation.clone());
            prepared = data.view();
        }
        let (preparation, input) = (preparation.clone(), preparation.to_string());
        let mut groups = vec![Group { methods, data: prepared, preparation, input }];
        if counts {
            groups.push(Group {
                methods: in_each_arm(&[Psne::default().into()])?,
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
    fn thinning_scores(&self, shown: &Csr, held_out: &HeldOut, series: &mut Series) -> Result<Vec<f64>> {
        let mut methods = self.methods.clone();
        methods.iter_mut().for_each(|method| method.common_mut().preparation = self.preparation.clone());
        let fits = series.fit_each(&methods, &shown.view().into(), false)?;
        fits.iter().map(|(_, map)| held_out.explained_by(map, &series.aside())).collect()
    }
}

/// With no more features or samples than components, PCA would only rotate the data.
fn standard_preparation(data: &Data) -> Preparation {
    let pca = (data.rows().min(data.cols()) > STANDARD_COMPONENTS).then_some(STANDARD_COMPONENTS);
    Preparation { preprocess: Preprocess::LogNorm, pca, ..Preparation::default() }
}
