//! From what a format's reader gives to the dataset that the options ask for.

use nembed::Data;
use nembed::samples::is_counts;

use super::join::FILE;
use crate::base::stream::{Description, Stream};
use crate::base::{Column, Content, Dataset, Format, ReadOptions, Result, Values};
use crate::base::{control_features, indicators, select};

pub(super) fn whole(stream: &mut Stream, options: &ReadOptions) -> Result<Dataset> {
    refine(stream.collect(options)?, &stream.about, options)
}

pub(super) fn refine(mut dataset: Dataset, about: &Description, options: &ReadOptions) -> Result<Dataset> {
    select::apply(&mut dataset, about, options)?;
    if options.features.is_empty() && !options.as_stored {
        let notes = control_features::leave_out(&mut dataset, &options.expected)?;
        dataset.notes.extend(notes.into_iter().filter(|_| about.first_sample == 0));
    }
    if matches!(dataset.content, Content::RawCounts | Content::Expression) {
        let are_counts = dataset.data.held().map_or_else(|| is_counts(&dataset.data.glance()), is_counts);
        dataset.content = if are_counts { Content::RawCounts } else { Content::Expression };
    }
    if !options.distances {
        dataset.change_values(|block| block.without_stored_zeros().map(Data::into_owned))?;
    }
    Ok(dataset)
}

/// Does what needs all the samples: the order of distances, features from labels, and the kinds of a table's labels.
pub(super) fn finish(mut dataset: Dataset, options: &ReadOptions) -> Result<Dataset> {
    if options.distances {
        dataset.align_distances()?;
    }
    indicators::append(&mut dataset, options)?;
    if matches!(dataset.format, Format::Table | Format::Xlsx | Format::GeoSeries) {
        let is_empty =
            |column: &mut Column| (0..column.values.len()).all(|row| column.values.is_missing(row));
        dataset.labels.extract_if(dataset.chosen_labels.., is_empty).for_each(drop);
        let labels = dataset.labels.iter_mut().filter(|column| column.name != FILE);
        for column in labels.chain(&mut dataset.feature_labels) {
            if let Values::Text(text) = &mut column.values {
                column.values = Values::from_text(std::mem::take(text));
            }
        }
    }
    Ok(dataset)
}
