//! A model's space, as a part of the header and named arrays.

use super::arrays::{Named, Writer};
use super::schema;
use crate::data::Occupied;
use crate::linalg::Pca;
use crate::space::adjusted::{Divergence, Scale};
use crate::space::batches::{Correction, Stored};
use crate::space::distances::Distances;
use crate::space::far_groups::FarGroups;
use crate::space::frame::Frame;
use crate::space::pipeline::Pipeline;
use crate::space::shares::Shares;
use crate::space::smoothing::Smoothing;
use crate::space::transform::{Function, Transform};
use crate::space::{Input, Space};
use crate::{Dense, Metric, Result};

pub(super) fn describe(space: &Space, are_points_sparse: bool) -> schema::Space {
    let (function, scale, sparse) = match &space.input {
        Input::Features(pipeline) => (pipeline.transform.function, pipeline.frame.scale, pipeline.sparse),
        Input::Distances(distances) => (Function::None, distances.scale, are_points_sparse),
    };
    schema::Space {
        values: space.values,
        shallow_depth: space.shallow_depth,
        features: space.features(),
        function,
        scale,
        sparse,
        metric: space.metric().name().into(),
        metric_parameter: space.metric().parameter(),
        table: space.table.clone(),
        divergence: space.divergence.as_ref().map(|divergence| schema::Divergence {
            count_unit: divergence.scale.unit,
            common_depth: divergence.scale.depth,
            depth_weight: divergence.depth_weight,
            deep: divergence.deep,
            anchor: divergence.anchor,
            profile_weight: divergence.profile_weight,
            compares_profiles: divergence.compares_profiles,
        }),
    }
}

pub(super) fn write(space: &Space, writer: &mut Writer) {
    if let Some(Pipeline { transform, frame, pca, .. }) = space.pipeline() {
        writer.named("cofactors", &transform.cofactors);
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
    space.smoothing.inspect(|Smoothing { width, gain }| writer.named("smoothing", &[*width, *gain]));
    writer.named("shares.features", &space.shares.features);
    writer.named("shares.values", &space.shares.values);
    if let Some(Stored { values, mapped, maps, fingerprints }) =
        space.correction.as_ref().map(Correction::stored)
    {
        writer.named("batches.correction", &values);
        writer.named("batches.mapped", &mapped);
        writer.named("batches.maps", &maps);
        writer.named("batches.fingerprints", &fingerprints);
    }
    if let Some(divergence) = &space.divergence {
        writer.named("divergence.columns", divergence.scale.occupied.as_ref().map_or(&[], Occupied::columns));
        writer.named("divergence.weights", &divergence.scale.weights);
        writer.named("divergence.center", &divergence.center);
        writer.named("divergence.axes", divergence.axes.values());
        writer.named("divergence.center_along_axes", &divergence.center_along_axes);
    }
}

/// The space of a model with so many `batches`.
pub(super) fn read(space: schema::Space, batches: usize, arrays: &mut Named) -> Result<Space> {
    let schema::Space { features, scale, sparse, shallow_depth, table, .. } = space;
    let input = match Metric::from_parts(&space.metric, space.metric_parameter)? {
        Metric::Precomputed => {
            let ceiling = arrays.take::<f64>("ceiling");
            ensure!(ceiling.len() <= 1, "it has several ceilings")?;
            Input::Distances(Distances { samples: features, scale, ceiling: ceiling.first().copied() })
        }
        metric => {
            let (cofactors, selected) = (arrays.take("cofactors"), arrays.take("selected"));
            let mut transform = Transform::new(space.function, cofactors, selected, features)?;
            transform.scales = arrays.take("scales");
            let (columns, offsets) =
                (arrays.take::<u32>("offsets.columns"), arrays.take::<f64>("offsets.values"));
            ensure!(columns.len() == offsets.len(), "its offsets do not match their columns")?;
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
    let divergence = space.divergence.map(|numbers| read_divergence(numbers, width, arrays)).transpose()?;
    let shares = Shares { features: arrays.take("shares.features"), values: arrays.take("shares.values") };
    let smoothing = match arrays.take::<f64>("smoothing")[..] {
        [] => None,
        [width, gain] => Some(Smoothing { width, gain }),
        _ => bail!("its smoothing is incomplete"),
    };
    let mut space =
        Space { shallow_depth, shares, table, smoothing, divergence, ..Space::new(space.values, input) };
    let values = arrays.take("batches.correction");
    if !values.is_empty() {
        let (mapped, maps) = (arrays.take("batches.mapped"), arrays.take("batches.maps"));
        let stored = Stored { values, mapped, maps, fingerprints: arrays.take("batches.fingerprints") };
        space.correction = Some(Correction::from_stored(stored, space.point_columns(0), batches)?);
    }
    Ok(space)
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
            ensure!(numbers.is_empty() && centers.is_empty(), "its far groups are incomplete").map(|()| None)
        }
    }
}

fn read_divergence(numbers: schema::Divergence, features: usize, arrays: &mut Named) -> Result<Divergence> {
    let (unit, depth) = (numbers.count_unit, numbers.common_depth);
    let (center, center_along_axes) =
        (arrays.take("divergence.center"), arrays.take("divergence.center_along_axes"));
    let columns: Vec<u32> = arrays.take("divergence.columns");
    let occupied = (!columns.is_empty()).then(|| Occupied::new(columns, features)).transpose()?;
    Ok(Divergence {
        scale: Scale { unit, depth, occupied, weights: arrays.take("divergence.weights") },
        axes: Dense::new(center.len(), center_along_axes.len(), arrays.take::<f32>("divergence.axes"))?,
        center,
        center_along_axes,
        depth_weight: numbers.depth_weight,
        deep: numbers.deep,
        anchor: numbers.anchor,
        profile_weight: numbers.profile_weight,
        compares_profiles: numbers.compares_profiles,
    })
}
