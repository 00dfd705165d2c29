//! What an interactive page shows beside its maps.

use nembed::quality::{self, QuickScores};
use nembed::space::Preparation;
use nembed::{Dense, Method, Metric, Neighborhood, Observer, Points, Result, Silent};
use nembed_plot::{Page, View};

use crate::agreement::{self, Agreement, Order};
use crate::input::Input;
use crate::labels::Scored;
use crate::markers::{contrast, feature_values, unit};
use crate::{batches, supervision, words};

/// An input as a method sees it: the space in which its maps are judged.
pub struct Truth<'a> {
    /// The input.
    pub input: &'a Input<'a>,
    /// The settings that define the space.
    pub method: &'a Method,
    /// The distinct samples in that space, and their true neighbors.
    pub neighborhood: Neighborhood<'a>,
}

impl<'a> Truth<'a> {
    /// Searches for the neighbors, where no fit has them at hand.
    pub fn search(input: &'a Input, method: &'a Method, observer: &dyn Observer) -> Result<Self> {
        /// As many as a fit keeps.
        const NEIGHBORS: usize = 15;
        let common = method.common();
        let samples = input.samples()?;
        let points = Points::fit(samples, &common.preparation, method.metric(), common.seed, observer)?;
        let neighborhood = Neighborhood::new(points, NEIGHBORS, common.search, common.seed, observer)?;
        Ok(Self { input, method, neighborhood })
    }

    /// The quick scores of `map`, and its agreement with `labels`.
    pub fn scores(&self, map: &Dense, labels: &[Scored], observer: &dyn Observer) -> Result<Scores> {
        let (space, common) = (self.neighborhood.points().space(), self.method.common());
        let quick = quality::quick_scores(&self.neighborhood, map, common.seed, observer)?;
        let used = Preparation { pca: space.components(), ..common.preparation.clone() };
        let order = self.input.timeline.as_ref().map_or(Order::Unknown, Order::Known);
        Ok(Scores {
            quick,
            space: words::space(&used, quick.metric) + &batches::corrected_for(self.neighborhood.points()),
            labels: agreement::score(&[map], (labels, order), quality::NEIGHBORS, common.seed, &Silent)?
                .concat(),
            caveat: supervision::caveat(self.neighborhood.points()),
        })
    }

    /// `page` as HTML, with the input's names and features, the true neighbors, and each sample's recall.
    pub fn html(&self, page: Page, observer: &dyn Observer) -> Result<String> {
        let (points, neighbors) = (self.neighborhood.points(), self.neighborhood.neighbors());
        let common = self.method.common();
        // Copies of a row would fill each other's neighborhoods, so the recall is that of the distinct rows.
        let recall = |view: &View| -> Result<Vec<f32>> {
            let map = view.map.select_rows(points.copies().first_row())?;
            let recall = quality::recall_by_sample(neighbors, &map, common.seed, observer)?;
            Ok(points.copies().point_of_row().iter().map(|&point| recall[point as usize]).collect())
        };
        let recalls =
            page.views.iter().filter(|_| neighbors.k() > 0).map(recall).collect::<Result<Vec<_>>>()?;
        let by_row = nembed_plot::neighbors_by_row(&self.neighborhood);
        let mut page = Page { neighbors: Some(&by_row), ..with_input(page, self.input, self.method)? };
        page.views.iter_mut().zip(&recalls).for_each(|(view, recall)| view.recall = Some(recall));
        page.html()
    }
}

/// `page` with the names and the features of `input`, on the scale of the map that `method` makes.
pub(crate) fn with_input<'a>(page: Page<'a>, input: &'a Input, method: &Method) -> Result<Page<'a>> {
    let preparation = &method.common().preparation;
    Ok(Page {
        names: page.names.or(input.sample_names),
        // Distances are no features to color by.
        blocks: (method.metric() != Metric::Precomputed)
            .then(|| feature_values(&input.data, preparation))
            .transpose()?,
        feature_names: page.feature_names.or(input.feature_names),
        contrast: Some(contrast(input, method)),
        unit: unit(preparation),
        ..page
    })
}

/// The scores of a summary or a page, in the method's own space.
pub struct Scores {
    /// A local and a global score.
    pub quick: QuickScores,
    /// Their space, in words.
    pub space: String,
    /// Those by the labels that were asked for.
    pub labels: Vec<Agreement>,
    /// Why the agreement with labels proves nothing, if labels shaped the map.
    pub caveat: Option<String>,
}

impl Scores {
    /// Puts them on `view`.
    pub fn show(&self, view: &mut View) {
        view.space.clone_from(&self.space);
        view.scores = defined([
            ("neighbor_recall", Some(self.quick.neighbor_recall)),
            ("false_gaps", Some(self.quick.false_gaps)),
            ("distance_correlation", self.quick.distance_correlation),
        ]);
        let marked =
            agreement::named(&self.labels).into_iter().zip(&self.labels).map(|((name, score), own)| {
                (if own.held_out.is_some() { name + " (in held-out time)" } else { name }, score)
            });
        view.scores.extend(defined(marked));
    }

    /// The lines of a summary, each after its topic.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let QuickScores { neighbor_recall: local, distance_correlation: global, false_gaps, .. } = self.quick;
        let global = global.map_or("undefined".into(), |global| format!("{global:.3}"));
        let both = format!(
            "neighbor recall {local:.3} (local) and distance correlation {global} (global), best at 1"
        );
        let labels = self.labels.iter().map(|agreement| ("labels", agreement.describe()));
        let scores = format!("{both}; false gaps {false_gaps:.3} (best at 0); space: {}", self.space);
        labels.chain(self.caveat.clone().map(|caveat| ("note", caveat))).chain([("scores", scores)]).collect()
    }
}

/// The scores that have a value, as a [`View`] takes them.
pub fn defined(scores: impl IntoIterator<Item = (impl Into<String>, Option<f64>)>) -> Vec<(String, f64)> {
    scores.into_iter().filter_map(|(name, score)| Some((name.into(), score?))).collect()
}
