//! The heatmap of each group's median of each feature.

use nembed::{Error, Observer, Result};
use nembed_plot::Heatmap;

use super::coloring::Coloring;
use super::features::Features;
use super::rows::Rows;

/// Up to this many features are all shown, as those of any cytometer are.
const MOST_UNCHOSEN: usize = 100;
/// How many values of features are held at once, which is 130 MB.
const HELD_VALUES: usize = 1 << 24;

/// The medians of the features among the colors, in the groups of `coloring`. If none are among them, it takes all
/// features, or of many each group's top markers.
///
/// A feature's colors span its values from the 1st to the 99th percentile of all samples, and any median beyond those.
/// A feature that differs little between groups thus has one color, which scaling by the medians would hide.
pub fn heatmap(coloring: &Coloring, features: Option<&Features>, observer: &dyn Observer) -> Result<Heatmap> {
    let (rows, features) = Rows::of(coloring, features, "a heatmap")?;
    let cols = match coloring.features[..] {
        [] if features.count() <= MOST_UNCHOSEN => (0..features.count()).collect(),
        [] => rows.markers(features, observer)?,
        _ => coloring.features.clone(),
    };
    let mut by_feature = Vec::new();
    for cols in cols.chunks((HELD_VALUES / rows.codes.len().max(1)).max(1)) {
        for (&feature, values) in cols.iter().zip(features.columns(cols)?) {
            if let Some(sample) = values.iter().position(|value| !value.is_finite()) {
                let problem = "values must be finite; fill it in, or drop the sample or the feature";
                return Err(Error::Value { sample, feature, value: values[sample], problem });
            }
            let levels = values.into_iter().enumerate().map(|(row, value)| features.level(row, value));
            by_feature.push(scaled_medians(levels.collect(), &rows));
        }
        if observer.cancelled() {
            return Err(Error::Cancelled);
        }
    }
    let levels =
        (0..rows.names.len()).flat_map(|row| by_feature.iter().map(move |medians| medians[row])).collect();
    let mut map = Heatmap::new(rows.names, cols.iter().map(|&col| features.name(col)).collect(), levels);
    map.title = format!("Medians by {}", rows.name);
    map.level_name = "median, scaled for each feature".into();
    map.look = coloring.look.clone();
    Ok(map)
}

fn scaled_medians(mut values: Vec<f64>, rows: &Rows) -> Vec<f32> {
    let mut groups = Vec::from_iter(rows.sizes.iter().map(|&size| Vec::with_capacity(size)));
    for (&value, &code) in values.iter().zip(&rows.codes) {
        groups.get_mut(code as usize).into_iter().for_each(|group| group.push(value));
    }
    let medians = Vec::from_iter(groups.iter_mut().map(|group| quantile(group, 0.5)));
    let low = medians.iter().copied().fold(quantile(&mut values, 0.01), f64::min);
    let high = medians.iter().copied().fold(quantile(&mut values, 0.99), f64::max);
    medians
        .into_iter()
        .map(|median| if high > low { ((median - low) / (high - low)) as f32 } else { 0.0 })
        .collect()
}

/// It lies between two values as NumPy's does. `values` are not empty.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    let place = share * (values.len() - 1) as f64;
    let (_, &mut lower, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    lower + place.fract() * (above.iter().copied().reduce(f64::min).unwrap_or(lower) - lower)
}
