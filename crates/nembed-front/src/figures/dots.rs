//! The dot plot of each group's markers.

use nembed::{Observer, Result};
use nembed_plot::{Dot, DotPlot};

use super::coloring::Coloring;
use super::features::Features;
use super::rows::Rows;

/// The features among the colors, or else each group's top markers, in the groups of `coloring`. With a split, each
/// group has a row for each of its classes.
pub fn dot_plot(
    coloring: &Coloring,
    features: Option<&Features>,
    observer: &dyn Observer,
) -> Result<DotPlot> {
    let (rows, features) = Rows::of(coloring, features, "a dot plot")?;
    let words = coloring.features.is_empty().then(|| features.words(observer)).transpose()?.flatten();
    let features = words.as_ref().unwrap_or(features);
    let cols = if coloring.features.is_empty() {
        rows.markers(features, observer)?
    } else {
        coloring.features.clone()
    };
    let Rows { name, names, codes, sizes, .. } = rows;

    // Where zero is a value like any other, a sample counts if it is above the mean of all samples.
    let mut thresholds = vec![0.0; cols.len()];
    if !features.has_absences() {
        features.for_each(&cols, &mut |_, place, value| thresholds[place] += value / codes.len() as f64)?;
    }
    // Zeros are not visited, so those that count are put in beforehand.
    let zero_counts = |place: usize| f64::from(u8::from(thresholds[place] < 0.0));
    let start = |code: usize| {
        (0..cols.len()).map(|place| (zero_counts(place) * sizes[code] as f64, 0.0)).collect::<Vec<_>>()
    };
    let mut sums: Vec<_> = (0..names.len()).map(start).collect();
    features.for_each(&cols, &mut |row, place, value| {
        if let Some(group) = sums.get_mut(codes[row] as usize) {
            group[place].0 += f64::from(u8::from(value > thresholds[place])) - zero_counts(place);
            group[place].1 += features.level(row, value);
        }
    })?;
    let mean = |code: usize, place: usize| sums[code][place].1 / sizes[code] as f64;
    let dot = |code: usize, place: usize| {
        let means = || (0..names.len()).map(|code| mean(code, place));
        let low = if features.has_absences() { 0.0 } else { means().fold(f64::INFINITY, f64::min) };
        let span = means().fold(low, f64::max) - low;
        let level = if span > 0.0 { (mean(code, place) - low) / span } else { 0.0 };
        Dot { share: (sums[code][place].0 / sizes[code] as f64) as f32, level: level as f32 }
    };
    let dots = (0..names.len()).flat_map(|code| (0..cols.len()).map(move |place| (code, place)));
    let mut plot = DotPlot::new(
        names.clone(),
        cols.iter().map(|&col| features.name(col)).collect(),
        dots.map(|(code, place)| dot(code, place)).collect(),
    );
    plot.title = format!("{} by {name}", if coloring.features.is_empty() { "Markers" } else { "Features" });
    plot.share_name =
        if features.has_absences() { "samples above 0" } else { "samples above the mean" }.into();
    plot.level_name = "mean, scaled for each feature".into();
    plot.look = coloring.look.clone();
    Ok(plot)
}
