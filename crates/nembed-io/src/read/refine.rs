//! From what a format's reader gives to the dataset that the options ask for.

use nembed::samples::is_counts;
use nembed::{Csr, Data, Matrix};

use super::join::FILE;
use crate::base::stream::{Description, Stream};
use crate::base::{Column, Content, Dataset, Format, ReadOptions, Result, Values};
use crate::base::{control_features, indicators, select};

pub(super) fn whole(stream: &mut Stream, options: &ReadOptions) -> Result<Dataset> {
    refine(stream.collect()?, &stream.about, options)
}

pub(super) fn refine(mut dataset: Dataset, about: &Description, options: &ReadOptions) -> Result<Dataset> {
    select::apply(&mut dataset, about, options)?;
    if options.features.is_empty() && !options.as_stored {
        let notes = control_features::leave_out(&mut dataset, &options.expected)?;
        dataset.notes.extend(notes.into_iter().filter(|_| about.first_sample == 0));
    }
    if matches!(dataset.content, Content::RawCounts | Content::Expression) {
        dataset.content = if is_counts(&dataset.data) { Content::RawCounts } else { Content::Expression };
    }
    dataset.data = match dataset.data {
        Data::Single(Matrix::Sparse(sparse)) if !options.distances && sparse.values().contains(&0.0) => {
            let cols = sparse.cols();
            let (offsets, indices, values) = sparse.into_parts();
            Csr::new(cols, offsets, indices, values)?.into()
        }
        data => data,
    };
    Ok(dataset)
}

/// Does what needs all the samples: the order of distances, features from labels, and the kinds of a table's labels.
pub(super) fn finish(mut dataset: Dataset, options: &ReadOptions) -> Result<Dataset> {
    if options.distances {
        dataset.align_distances()?;
    }
    indicators::append(&mut dataset)?;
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
