//! Whether one column of an input decides the map by itself.

use std::collections::BTreeMap;

use nembed::random::Rng;
use nembed::space::Preparation;
use nembed::{Data, Dense, Method, Metric, Points, Samples, Silent};

use crate::words::called;

/// So many samples give each feature's variance to about a tenth, and all their pairs are quickly compared.
const SAMPLES: usize = 500;
/// With this share of the variance, a feature has three times the spread of all the others together.
const DOMINANT: f64 = 0.9;
/// Fewer features may be the coordinates of a long, thin shape, whose proportions are meant.
const FEWEST_FEATURES: usize = 4;

/// A notice that names the column of `data` which decides the distances of `method`, if one does.
///
/// `data` has no gaps. `indicators` are those of the features' `names` that stand for one class of a column of text.
pub fn notice(
    data: &Data,
    names: Option<&[String]>,
    indicators: &[String],
    method: &Method,
) -> Option<String> {
    // Only under a norm is a distance a sum over the features. Among chosen genes, none stands for itself.
    let preparation = &method.common().preparation;
    if !method.metric().is_norm() || preparation.mask.is_some() {
        return None;
    }
    let rows = data.select_rows(&Rng::new(0, 0).sample(data.rows(), SAMPLES)).ok()?;
    let transform = Preparation { pca: None, keep_copies: true, ..preparation.clone() };
    // The fit reports whatever is wrong with the values.
    let points = Points::fit(Samples::new(rows.view()), &transform, Metric::Euclidean, 0, &Silent).ok()?;
    let values = Data::from(points.matrix().view());
    if values.cols() != data.cols() {
        return None;
    }
    let of_text = || {
        let (names, values) = (names?, points.matrix().to_sparse().to_dense());
        let (column, cols) =
            text_columns(names, indicators).into_iter().find(|(_, cols)| splits(&values, cols))?;
        Some(format!(
            "the text column {column:?} decides the map: its {} classes are a feature each, and they keep apart samples \
             that the other features would mix; leave it out of the features to see what those show",
            cols.len()
        ))
    };
    (!indicators.is_empty()).then(of_text).flatten().or_else(|| {
        let (col, share) = widest(&values).filter(|widest| widest.1 >= DOMINANT)?;
        Some(format!(
            "the feature {}{} has {:.0}% of the variance, so it decides the map nearly alone; leave it out if it is an \
             id, or set `preprocess=standardize`",
            called(names, col),
            if names.is_some() { "" } else { " (counted from 1)" },
            (100.0 * share).floor()
        ))
    })
}

/// The feature with the largest variance, and its share of the sum.
fn widest(values: &Data) -> Option<(usize, f64)> {
    let rows = values.rows() as f64;
    let (mut means, mut counts) = (vec![0.0; values.cols()], vec![0.0; values.cols()]);
    for row in 0..values.rows() {
        values.for_each_nonzero(row, |col, value| {
            (means[col], counts[col]) = (means[col] + value / rows, counts[col] + 1.0)
        });
    }
    // The zeros, which are not visited, are each as far from the mean as it is from zero.
    let mut squares =
        Vec::from_iter(means.iter().zip(counts).map(|(mean, count)| (rows - count) * mean * mean));
    let mut largest = vec![0.0f64; values.cols()];
    for row in 0..values.rows() {
        values.for_each_nonzero(row, |col, value| {
            let square = (value - means[col]).powi(2);
            (squares[col], largest[col]) = (squares[col] + square, largest[col].max(square));
        });
    }
    // One outlier moves one sample and not the map. It adds about its own square to the sum.
    squares.iter_mut().zip(largest).for_each(|(sum, largest)| *sum -= largest * rows / (rows - 1.0));
    let spread = Vec::from_iter(squares.into_iter().enumerate().filter(|feature| feature.1 > 0.0));
    let (col, most) = spread.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1))?;
    (spread.len() >= FEWEST_FEATURES)
        .then(|| (col, most / spread.iter().map(|feature| feature.1).sum::<f64>()))
}

/// The places of the indicators of each column of text. An indicator is called `column=class`.
fn text_columns<'a>(names: &'a [String], indicators: &[String]) -> BTreeMap<&'a str, Vec<usize>> {
    let mut columns = BTreeMap::<_, Vec<_>>::new();
    for (col, name) in names.iter().enumerate().filter(|(_, name)| indicators.contains(name)) {
        columns.entry(name.split_once('=').map_or(name.as_str(), |pair| pair.0)).or_default().push(col);
    }
    columns
}

/// Whether the indicators at `cols` cut the map into their classes.
///
/// Their share of the variance does not tell, because a step between two classes only has to be longer than the step to
/// a near neighbor. So this counts the samples whose nearest neighbor is of another class, with and without them.
fn splits(values: &Dense, cols: &[usize]) -> bool {
    let mut is_indicator = vec![false; values.cols()];
    cols.iter().for_each(|&col| is_indicator[col] = true);
    // The squared distance in the other features, and in the indicators.
    let squares = |a: usize, b: usize| {
        let mut sums = [0.0; 2];
        for ((x, y), &is_indicator) in values.row(a).iter().zip(values.row(b)).zip(&is_indicator) {
            sums[usize::from(is_indicator)] += (x - y).powi(2);
        }
        sums
    };
    let (mut with, mut without) = (0, 0);
    for row in 0..values.rows() {
        let others =
            Vec::from_iter((0..values.rows()).filter(|&other| other != row).map(|other| squares(row, other)));
        let crosses = |length: fn(&[f32; 2]) -> f32| {
            let nearest = others.iter().min_by(|a, b| length(a).total_cmp(&length(b)));
            usize::from(nearest.is_some_and(|nearest| nearest[1] > 0.0))
        };
        (with, without) = (with + crosses(|sums| sums[0] + sums[1]), without + crosses(|sums| sums[0]));
    }
    // The other features mix a good part of the samples, and the indicators undo most of that.
    cols.len() < values.cols() && 5 * without > values.rows() && 4 * with < without
}
