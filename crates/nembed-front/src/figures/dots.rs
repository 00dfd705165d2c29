//! The dot plot of each group's markers.

use nembed::explain::explain;
use nembed::samples::{Labels, UNLABELED};
use nembed::{Error, Observer, Result};
use nembed_plot::{Column as Colors, Dot, DotPlot};

use super::coloring::Coloring;
use super::features::Features;
use crate::batches::crossed;

/// How many markers each group adds, unless features were asked for.
const MARKERS: usize = 3;
/// With more groups than this, a column is no grouping that a reader could take in.
const MOST_GROUPS: usize = 100;

/// The features among the colors, or else each group's top markers, in the groups of `coloring`. With a split, each
/// group has a row for each of its classes.
pub fn dot_plot(
    coloring: &Coloring,
    features: Option<&Features>,
    observer: &dyn Observer,
) -> Result<DotPlot> {
    let features =
        features.ok_or_else(|| Error::Input("a dot plot needs the features of the samples".into()))?;
    let groups = coloring
        .groups()
        .ok_or_else(|| Error::Input("a dot plot needs classes, such as labels or clusters".into()))?;
    let as_labels = |column: &Colors| Labels {
        name: column.name.clone(),
        classes: column.class_names().unwrap_or_default().to_vec(),
        codes: column.codes().unwrap_or_default().to_vec(),
    };
    let Labels { name, classes: names, codes } =
        match coloring.split.as_ref().filter(|_| !coloring.is_split(groups)) {
            Some(split) => crossed(&as_labels(groups), &as_labels(split))?,
            None => as_labels(groups),
        };
    let mut sizes = vec![0usize; names.len()];
    codes.iter().filter(|&&code| code != UNLABELED).for_each(|&code| sizes[code as usize] += 1);
    let present: Vec<usize> = (0..names.len()).filter(|&code| sizes[code] > 0).collect();
    if present.len() > MOST_GROUPS {
        let count = present.len();
        return Err(Error::Input(format!(
            "a dot plot has at most {MOST_GROUPS} groups, and {name:?} has {count}"
        )));
    }
    if codes.len() != features.values.rows() {
        return Err(Error::Input(format!(
            "there are {} labels for {} samples; give one for each",
            codes.len(),
            features.values.rows()
        )));
    }
    let cols = if coloring.features.is_empty() {
        markers(features, groups, observer)?
    } else {
        coloring.features.clone()
    };

    // Where zero is a value like any other, a sample counts if it is above the mean of all samples.
    let mut thresholds = vec![0.0; cols.len()];
    if !features.has_absences {
        features.for_each(&cols, &mut |_, place, value| thresholds[place] += value / codes.len() as f64);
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
    });
    let mean = |code: usize, place: usize| sums[code][place].1 / sizes[code] as f64;
    let dot = |code: usize, place: usize| {
        let means = || present.iter().map(|&code| mean(code, place));
        let low = if features.has_absences { 0.0 } else { means().fold(f64::INFINITY, f64::min) };
        let span = means().fold(low, f64::max) - low;
        let level = if span > 0.0 { (mean(code, place) - low) / span } else { 0.0 };
        Dot { share: (sums[code][place].0 / sizes[code] as f64) as f32, level: level as f32 }
    };
    let dots = present.iter().flat_map(|&code| (0..cols.len()).map(move |place| (code, place)));
    let mut plot = DotPlot::new(
        present.iter().map(|&code| names[code].clone()).collect(),
        cols.iter().map(|&col| features.name(col)).collect(),
        dots.map(|(code, place)| dot(code, place)).collect(),
    );
    plot.title = format!("{} by {name}", if coloring.features.is_empty() { "Markers" } else { "Features" });
    plot.share_name = if features.has_absences { "samples above 0" } else { "samples above the mean" }.into();
    plot.level_name = "mean, scaled for each feature".into();
    plot.look = coloring.look.clone();
    Ok(plot)
}

/// The features that are highest in each group, each once, in the order of the groups.
fn markers(features: &Features, groups: &Colors, observer: &dyn Observer) -> Result<Vec<usize>> {
    // Values other than counts are also ranked by how low they are, and those are passed over.
    const RANKED: usize = 100;
    let mut cols = Vec::new();
    for group in explain(&features.values, groups.codes().unwrap_or_default(), RANKED, observer)?.groups {
        if groups.unassigned() != Some(group.label) {
            let high = group.markers.iter().filter(|marker| marker.score > 0.0).take(MARKERS);
            let new: Vec<usize> =
                high.map(|marker| marker.feature as usize).filter(|col| !cols.contains(col)).collect();
            cols.extend(new);
        }
    }
    if cols.is_empty() {
        let problem = format!(
            "no feature marks a class of {:?}; name the features of the dot plot, or other groups",
            groups.name
        );
        return Err(Error::Input(problem));
    }
    Ok(cols)
}
