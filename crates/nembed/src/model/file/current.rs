//! Format 3: a header, then named arrays.

use super::schema::{self, Classes, Header};
use crate::arrays::{Named, Reader, Writer};
use crate::model::fitted::{Model, Record};
use crate::samples::{Annotations, Copies, Features, Labels, Target, Timeline};
use crate::search::Isolation;
use crate::space::{Space, stored as space};
use crate::{Csr, Dense, Matrix, Points, Result};

pub(super) fn write(model: &Model, writer: &mut Writer) {
    let Model { points, annotations, positions, isolation, record, notes } = model;
    let Annotations { features, batches, preserved, labels, target, timeline } = &**annotations;
    let classes = |labels: &Labels| Classes { name: labels.name.clone(), classes: labels.classes.clone() };
    let header = Header {
        dims: model.dims(),
        space: space::describe(&points.space, matches!(points.matrix, Matrix::Sparse(_))),
        fit: schema::Fit {
            settings: record.method.clone(),
            start: record.start,
            iterations: record.iterations,
            loss: record.loss,
            partition: record.partition,
            isolation_neighbors: isolation.neighbors,
        },
        feature_names: model.feature_names().map(<[_]>::to_vec),
        feature_aliases: features.as_ref().and_then(Features::aliases).map(<[_]>::to_vec),
        batches: batches.as_ref().map(classes),
        preserved: preserved.as_ref().map(classes),
        labels: labels.iter().map(classes).collect(),
        target: target.as_ref().map(|Target { name, values, are_codes }| schema::Target {
            name: name.clone(),
            columns: values.cols(),
            classes: *are_codes,
        }),
        tracks: timeline.as_ref().and_then(Timeline::tracks).map(classes),
        notes: notes.clone(),
    };
    writer.array(&serde_json::to_vec(&header).expect("every map in the header has text keys"));
    space::write(&points.space, writer);
    writer.named("point_of_row", &points.copies.point_of_row);
    writer.named("map", positions.values());
    writer.named("isolation", &isolation.means);
    writer.named("hubness", &points.hubness);
    batches.iter().for_each(|batches| writer.named("batches", &batches.codes));
    preserved.iter().for_each(|preserved| writer.named("preserved", &preserved.codes));
    labels
        .iter()
        .enumerate()
        .for_each(|(place, labels)| writer.named(&format!("labels.{place}"), &labels.codes));
    target.iter().for_each(|target| writer.named("target", target.values.values()));
    timeline.iter().for_each(|timeline| writer.named("times", timeline.times()));
    timeline.iter().filter_map(Timeline::tracks).for_each(|tracks| writer.named("tracks", &tracks.codes));
    write_matrix("points", &points.matrix, writer);
    points.counts.iter().for_each(|counts| write_matrix("counts", &counts.view().into(), writer));
}

fn write_matrix(name: &str, matrix: &Matrix, writer: &mut Writer) {
    if let Matrix::Sparse(matrix) = matrix {
        writer.named(&format!("{name}.offsets"), matrix.offsets());
        writer.named(&format!("{name}.columns"), matrix.indices());
    }
    writer.named(&format!("{name}.values"), matrix.values());
}

pub(super) fn read_matrix(
    name: &str,
    (rows, cols): (usize, usize),
    arrays: &mut Named,
) -> Result<Matrix<'static>> {
    let offsets = arrays.take::<u64>(&format!("{name}.offsets"));
    let values = arrays.take::<f32>(&format!("{name}.values"));
    Ok(match offsets.is_empty() {
        true => Dense::new(rows, cols, values)?.into(),
        false => {
            Csr::keeping_zeros(cols, offsets, arrays.take::<u32>(&format!("{name}.columns")), values)?.into()
        }
    })
}

/// The points' values, and any counts behind them.
pub(super) type Values = (Matrix<'static>, Option<Csr<'static>>);

pub(super) fn read(mut reader: Reader) -> Result<Model> {
    assemble(reader.json()?, reader.into_named()?, |space, copies, arrays| {
        let count = copies.first_row.len();
        let has_counts = space.divergence.as_ref().is_some_and(|divergence| divergence.compares_profiles);
        let counts = has_counts
            .then(|| read_matrix("counts", (count, space.row_columns(count)), arrays))
            .transpose()?;
        Ok((
            read_matrix("points", (count, space.point_columns(count)), arrays)?,
            counts.map(Matrix::into_sparse),
        ))
    })
}

/// The model of a header and its arrays, from which `read_values` takes the points.
pub(super) fn assemble(
    Header {
        dims,
        space,
        fit,
        feature_names,
        feature_aliases,
        batches,
        preserved,
        labels,
        target,
        tracks,
        notes,
    }: Header,
    mut arrays: Named,
    read_values: impl FnOnce(&mut Space, &Copies, &mut Named) -> Result<Values>,
) -> Result<Model> {
    let mut space =
        space::read(space, batches.as_ref().map_or(0, |batches| batches.classes.len()), &mut arrays)?;
    let copies = Copies::from_points(arrays.take("point_of_row"))?;
    let (count, (matrix, counts)) = (copies.first_row.len(), read_values(&mut space, &copies, &mut arrays)?);
    let target = target.map(|schema::Target { name, columns, classes }| {
        let values = Dense::new(copies.point_of_row.len(), columns, arrays.take::<f64>("target"));
        values.map(|values| Target { name, values, are_codes: classes })
    });
    let times = Some(arrays.take::<f64>("times")).filter(|times| !times.is_empty() || tracks.is_some());
    let mut column = |key: &str, Classes { name, classes }| Labels { name, classes, codes: arrays.take(key) };
    let annotations = Annotations {
        features: feature_names.map(|names| Features::new(names, feature_aliases)).transpose()?,
        batches: batches.map(|batches| column("batches", batches)),
        preserved: preserved.map(|preserved| column("preserved", preserved)),
        labels: labels
            .into_iter()
            .enumerate()
            .map(|(place, labels)| column(&format!("labels.{place}"), labels))
            .collect(),
        target: target.transpose()?,
        timeline: times
            .map(|times| Timeline::new(times, tracks.map(|tracks| column("tracks", tracks))))
            .transpose()?,
    };
    let (space, copies, annotations) = (space.into(), copies.into(), annotations.into());
    let points =
        Points { matrix, counts, space, copies, annotations, hubness: arrays.take("hubness").into() };
    let positions = Dense::new(count, dims, arrays.take::<f32>("map"))?;
    let isolation = Isolation { neighbors: fit.isolation_neighbors, means: arrays.take("isolation") };
    let schema::Fit { settings: method, start, iterations, loss, partition, .. } = fit;
    let record = Record { method, start, iterations, loss, partition };
    arrays.require_all_taken()?;
    Ok(Model { notes, ..Model::from_parts(points, positions, isolation, record) })
}
