//! Samples in time: their timeline from columns, and what is said about it.

use nembed::Points;
use nembed::samples::Timeline;
use nembed::{Error, Result};
use nembed_io::{Column, Values};

use crate::labels;

/// The word for times that are the rows' order.
pub const ROWS: &str = "rows";

/// The timeline of the columns `time` and `track`. Without the first, a track's samples are in the order of their rows.
pub fn of(time: Option<&Column>, track: Option<&Column>) -> Result<Option<Timeline>> {
    let refuse = |option, takes: &str, column: &Column, holds: &str| {
        Error::setting(option, format!("takes {takes}, and {:?} holds {holds}", column.name))
    };
    let tracks = track.map(|column| {
        labels::distinct(column)
            .ok_or_else(|| refuse("track", "names or whole numbers", column, "measurements"))
    });
    let times = time.map(|column| {
        let numbers =
            column.values.to_numbers().or_else(|| Values::from_text(column.values.to_text()).to_numbers());
        numbers.ok_or_else(|| {
            refuse("time", &format!("numbers, or {ROWS} for the order of the rows"), column, "text")
        })
    });
    match (times.transpose()?, tracks.transpose()?) {
        (Some(times), tracks) => Timeline::new(times, tracks).map(Some),
        (None, Some(tracks)) => {
            // Each track counts its own rows, which may lie between those of the others.
            let mut counts = vec![0.0; tracks.classes.len() + 1];
            let next = |&code: &u32| {
                let count = &mut counts[tracks.classes.len().min(code as usize)];
                std::mem::replace(count, *count + 1.0)
            };
            Timeline::new(tracks.codes.iter().map(next).collect(), Some(tracks)).map(Some)
        }
        (None, None) => Ok(None),
    }
}

/// The line of a summary about the time of `points`, if they have one.
pub fn summary(points: &Points) -> Option<String> {
    let timeline = points.annotations().timeline.as_ref()?;
    let (tracks, step, width) = (timeline.paths().len(), timeline.step(), points.space().smoothing());
    let short = |number: f64| format!("{number:.2e}").parse::<f64>().unwrap_or(number);
    let smoothing = match width > 0.0 {
        true => format!("the counts are smoothed by a Gaussian of width {}", short(width)),
        false => "the values are not smoothed".into(),
    };
    Some(format!(
        "{tracks} track{} in steps of {}; {smoothing}",
        if tracks == 1 { "" } else { "s" },
        short(step)
    ))
}
