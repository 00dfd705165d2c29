//! Format 2: a header, then named arrays.

use super::arrays::{Named, Reader, Writer};
use super::schema::{self, Classes, Header};
use crate::data::Occupied;
use crate::error::ensure;
use crate::linalg::Pca;
use crate::model::fitted::{Model, Placing, Record};
use crate::model::training::{Training, Values};
use crate::samples::{Annotations, Copies, Features, Labels, Target};
use crate::search::Isolation;
use crate::space::adjusted::{Profiles, Scale};
use crate::space::batches::Correction;
use crate::space::distances::Distances;
use crate::space::far_groups::FarGroups;
use crate::space::frame::Frame;
use crate::space::pipeline::Pipeline;
use crate::space::transform::{Function, Transform};
use crate::space::{Input, Space};
use crate::{Csr, Dense, Matrix, Metric, Points, Result};

pub(super) fn write(model: &Model, writer: &mut Writer) {
    let Model { training, positions, placing, isolation, record, notes } = model;
    let values = training.values();
    let Annotations { features, batches, labels, target, .. } = training.annotations();
    let classes = |labels: &Labels| Classes { name: labels.name.clone(), classes: labels.classes.clone() };
    let header = Header {
        dims: model.dims(),
        space: describe(training.space(), !matches!(values, Values::Matrix(Matrix::Dense(_)))),
        placing: schema::Placing {
            search: placing.search.into(),
            seed: placing.seed,
            neighbors: placing.neighbors,
            affinity: placing.affinity.clone().into(),
            loss: placing.loss.into(),
            partition: placing.partition,
            isolation_neighbors: isolation.neighbors,
            novelty_neighbors: placing.novelty_neighbors,
            is_one_sided: placing.is_one_sided,
            squares_affinities: placing.squares_affinities,
        },
        fit: schema::Fit {
            settings: record.method.clone(),
            start: record.start,
            iterations: record.iterations,
            loss: record.loss,
        },
        feature_names: model.feature_names().map(<[_]>::to_vec),
        feature_aliases: features.as_ref().and_then(Features::aliases).map(<[_]>::to_vec),
        batches: batches.as_ref().map(classes),
        labels: labels.iter().map(classes).collect(),
        target: target.as_ref().map(|Target { name, values, are_codes }| schema::Target {
            name: name.clone(),
            columns: values.cols(),
            classes: *are_codes,
        }),
        notes: notes.clone(),
    };
    writer.array(&serde_json::to_vec(&header).expect("every map in the header has text keys"));
    write_space(training.space(), writer);
    writer.named("point_of_row", &training.copies().point_of_row);
    writer.named("map", positions.values());
    writer.named("isolation", &isolation.means);
    writer.named("hubness", training.hubness());
    batches.iter().for_each(|batches| writer.named("batches", &batches.codes));
    labels
        .iter()
        .enumerate()
        .for_each(|(place, labels)| writer.named(&format!("labels.{place}"), &labels.codes));
    target.iter().for_each(|target| writer.named("target", target.values.values()));
    match values {
        Values::Matrix(matrix) => {
            if let Matrix::Sparse(matrix) = matrix {
                writer.named("points.offsets", matrix.offsets());
                writer.named("points.columns", matrix.indices());
            }
            writer.named("points.values", matrix.values());
        }
        Values::Stowed(stowed) => {
            writer.named("points.offsets", &stowed.offsets);
            writer.named_by_parts("points.columns", stowed.entries(), |part, out| stowed.columns(part, out));
            writer.named_by_parts("points.values", stowed.entries(), |part, out| stowed.values(part, out));
        }
    }
}

pub(super) fn read(mut reader: Reader) -> Result<Model> {
    let Header { dims, space, placing, fit, feature_names, feature_aliases, batches, labels, target, notes } =
        reader.json()?;
    let arrays = &mut reader.into_named()?;
    let (mut space, copies) = (read_space(space, arrays)?, Copies::from_points(arrays.take("point_of_row"))?);
    space.table = space.table.or_else(|| super::input_note::table(&notes, feature_names.as_deref()));
    if let Some(batches) = &batches {
        let (values, cols) = (arrays.take("batches.correction"), space.shiftable_columns());
        let read = || Correction::from_values(&values, cols, batches.classes.len());
        space.correction = (!values.is_empty()).then(read).transpose()?;
    }
    let (count, offsets) = (copies.first_row.len(), arrays.take::<u64>("points.offsets"));
    let (cols, values) =
        (space.point_columns(count) + space.shift_columns(), arrays.take::<f32>("points.values"));
    let matrix = match offsets.is_empty() {
        true => Dense::new(count, cols, values)?.into(),
        false => Csr::keeping_zeros(cols, offsets, arrays.take::<u32>("points.columns"), values)?.into(),
    };
    let target = target.map(|schema::Target { name, columns, classes }| {
        let values = Dense::new(copies.point_of_row.len(), columns, arrays.take::<f64>("target"));
        values.map(|values| Target { name, values, are_codes: classes })
    });
    let mut column = |key: &str, Classes { name, classes }| Labels { name, classes, codes: arrays.take(key) };
    let annotations = Annotations {
        features: feature_names.map(|names| Features::new(names, feature_aliases)).transpose()?,
        batches: batches.map(|batches| column("batches", batches)),
        labels: labels
            .into_iter()
            .enumerate()
            .map(|(place, labels)| column(&format!("labels.{place}"), labels))
            .collect(),
        target: target.transpose()?,
        ..Annotations::default()
    };
    let hubness = arrays.take("hubness").into();
    let schema::Placing {
        search,
        seed,
        neighbors,
        affinity,
        loss,
        partition,
        isolation_neighbors,
        novelty_neighbors,
        is_one_sided,
        squares_affinities,
    } = placing;
    let model = Model {
        training: Training::from(Points {
            matrix,
            space: space.into(),
            copies: copies.into(),
            annotations: annotations.into(),
            hubness,
            sketched: Default::default(),
        }),
        positions: Dense::new(count, dims, arrays.take::<f32>("map"))?,
        placing: Placing {
            search: search.into(),
            seed,
            neighbors,
            affinity: affinity.into(),
            loss: loss.try_into()?,
            partition,
            novelty_neighbors,
            is_one_sided,
            squares_affinities,
        },
        isolation: Isolation { neighbors: isolation_neighbors, means: arrays.take("isolation") },
        record: Record { method: fit.settings, start: fit.start, iterations: fit.iterations, loss: fit.loss },
        notes,
    };
    arrays.require_all_taken().map(|()| model)
}

fn describe(space: &Space, are_points_sparse: bool) -> schema::Space {
    let (function, scale, sparse) = match &space.input {
        Input::Features(pipeline) => (pipeline.transform.function, pipeline.frame.scale, pipeline.sparse),
        Input::Distances(distances) => (Function::None, distances.scale, are_points_sparse),
    };
    schema::Space {
        values: space.values.into(),
        shallow_depth: space.shallow_depth,
        features: space.features(),
        function: function.into(),
        scale,
        sparse,
        metric: space.metric().name().into(),
        metric_parameter: space.metric().parameter(),
        table: space.table.clone(),
        divergence: space.profiles.as_ref().map(|profiles| schema::Divergence {
            count_unit: profiles.scale.unit,
            common_depth: profiles.scale.depth,
            depth_weight: profiles.depth_weight,
            deep: profiles.deep,
            anchor: profiles.anchor,
            profile_weight: profiles.detail,
        }),
    }
}

fn write_space(space: &Space, writer: &mut Writer) {
    if let Some(Pipeline { transform, frame, pca, .. }) = space.pipeline() {
        writer.named("cofactors", transform.cofactors());
        writer.named("selected", transform.selected().unwrap_or_default());
        writer.named("scales", &transform.scales);
        let (columns, offsets): (Vec<u32>, Vec<f64>) = frame.offsets.iter().copied().unzip();
        writer.named("offsets.columns", &columns);
        writer.named("offsets.values", &offsets);
        if let Some(FarGroups { centers, factor, radius }) = &frame.far_groups {
            writer.named("gulfs.centers", centers.values());
            writer.named("gulfs.narrowing", &[*factor, *radius]);
        }
        if let Some(pca) = pca {
            writer.named("pca.mean", &pca.mean);
            writer.named("pca.axes", &pca.components);
            writer.named("pca.variances", &pca.variances);
        }
    }
    if let Input::Distances(Distances { ceiling: Some(ceiling), .. }) = space.input {
        writer.named("ceiling", &[ceiling]);
    }
    space.correction.iter().for_each(|correction| writer.named("batches.correction", &correction.values()));
    if let Some(profiles) = &space.profiles {
        writer.named("divergence.columns", profiles.scale.occupied.as_ref().map_or(&[], Occupied::columns));
        writer.named("divergence.weights", &profiles.scale.weights);
        writer.named("divergence.center", &profiles.center);
        writer.named("divergence.axes", profiles.axes.values());
        writer.named("divergence.center_along_axes", &profiles.center_along_axes);
    }
}

fn read_space(space: schema::Space, arrays: &mut Named) -> Result<Space> {
    let schema::Space {
        values,
        shallow_depth,
        features,
        function,
        scale,
        sparse,
        metric,
        metric_parameter,
        divergence,
        table,
    } = space;
    let input = match Metric::from_parts(&metric, metric_parameter)? {
        Metric::Precomputed => {
            let ceiling = arrays.take::<f64>("ceiling");
            ensure(ceiling.len() <= 1, "it has several ceilings")?;
            Input::Distances(Distances { samples: features, scale, ceiling: ceiling.first().copied() })
        }
        metric => {
            let mut transform =
                Transform::new(function.into(), arrays.take("cofactors"), arrays.take("selected"), features)?;
            transform.scales = arrays.take("scales");
            let (columns, offsets) =
                (arrays.take::<u32>("offsets.columns"), arrays.take::<f64>("offsets.values"));
            ensure(columns.len() == offsets.len(), "its offsets do not match their columns")?;
            let far_groups = read_far_groups(transform.width(features), arrays)?;
            let frame = Frame { offsets: columns.into_iter().zip(offsets).collect(), scale, far_groups };
            let pca = Pca {
                mean: arrays.take("pca.mean"),
                components: arrays.take("pca.axes"),
                variances: arrays.take("pca.variances"),
            };
            Input::Features(Pipeline {
                features,
                metric,
                transform,
                frame,
                sparse,
                pca: (pca.count() > 0).then_some(pca),
            })
        }
    };
    let width = if let Input::Features(pipeline) = &input { pipeline.width() } else { features };
    let profiles = divergence.map(|numbers| read_profiles(numbers, width, arrays)).transpose()?;
    Ok(Space { values: values.into(), shallow_depth, table, input, profiles, correction: None })
}

fn read_far_groups(width: usize, arrays: &mut Named) -> Result<Option<FarGroups>> {
    let centers = arrays.take::<f64>("gulfs.centers");
    match arrays.take::<f64>("gulfs.narrowing")[..] {
        [factor, radius] => Ok(Some(FarGroups {
            centers: Dense::new(centers.len() / width.max(1), width, centers)?,
            factor,
            radius,
        })),
        ref numbers => {
            ensure(numbers.is_empty() && centers.is_empty(), "its far groups are incomplete").map(|()| None)
        }
    }
}

fn read_profiles(numbers: schema::Divergence, features: usize, arrays: &mut Named) -> Result<Profiles> {
    let schema::Divergence {
        count_unit: unit,
        common_depth: depth,
        depth_weight,
        deep,
        anchor,
        profile_weight,
    } = numbers;
    let (center, center_along_axes) =
        (arrays.take("divergence.center"), arrays.take("divergence.center_along_axes"));
    let columns: Vec<u32> = arrays.take("divergence.columns");
    let occupied = (!columns.is_empty()).then(|| Occupied::new(columns, features)).transpose()?;
    Ok(Profiles {
        scale: Scale { unit, depth, occupied, weights: arrays.take("divergence.weights") },
        axes: Dense::new(center.len(), center_along_axes.len(), arrays.take::<f32>("divergence.axes"))?,
        center,
        center_along_axes,
        depth_weight,
        deep,
        anchor,
        detail: profile_weight,
    })
}
