//! A space as it is stored in a model, or sent to a worker: a description and named arrays. Their names are part of the
//! model file's format.

use serde::{Deserialize, Serialize};

use super::adjusted::{Divergence, Scale};
use super::batches::{Correction, Stored};
use super::distances::Distances;
use super::far_groups::FarGroups;
use super::fitted::{Input, Space};
use super::frame::Frame;
use super::metric::Metric;
use super::pipeline::Pipeline;
use super::shares::Shares;
use super::smoothing::Smoothing;
use super::table::Table;
use super::transform::{Function, Transform};
use crate::arrays::{Named, Reader, Writer};
use crate::data::Occupied;
use crate::linalg::Pca;
use crate::samples::ValueKind;
use crate::{Dense, Result};

/// Everything about a space but its arrays.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Description {
    pub values: ValueKind,
    pub shallow_depth: f64,
    pub features: usize,
    pub function: Function,
    pub scale: f64,
    pub sparse: bool,
    pub metric: String,
    pub metric_parameter: Option<f64>,
    pub divergence: Option<Numbers>,
    pub table: Option<Table>,
}

/// The numbers of the adjusted divergence that are not arrays.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Numbers {
    pub count_unit: f64,
    pub common_depth: f64,
    pub depth_weight: f64,
    pub deep: f64,
    pub anchor: f64,
    pub profile_weight: f64,
    pub compares_profiles: bool,
}

impl Space {
    /// The space before any correction for batches, for [`Space::from_bytes`] in the same version of nembed.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&mut bytes);
        writer.array(&serde_json::to_vec(&describe(self, false)).expect("a description has text keys"));
        write(self, &mut writer);
        writer.finish().expect("a vector takes any bytes");
        bytes
    }

    /// The space that [`crate::Source::reduced`] was given.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let is_whole = |(body, sum): &(&[u8], &[u8; 4])| crc32fast::hash(body) == u32::from_le_bytes(**sum);
        let Some((body, _)) = bytes.split_last_chunk().filter(is_whole) else {
            bail!("the space is damaged")
        };
        let mut reader = Reader(body);
        let (description, mut arrays) = (reader.json()?, reader.into_named()?);
        let space = read(description, 0, &mut arrays)?;
        arrays.require_all_taken()?;
        space.check_alone().map(|()| space)
    }
}

pub(crate) fn describe(space: &Space, are_points_sparse: bool) -> Description {
    let (function, scale, sparse) = match &space.input {
        Input::Features(pipeline) => (pipeline.transform.function, pipeline.frame.scale, pipeline.sparse),
        Input::Distances(distances) => (Function::None, distances.scale, are_points_sparse),
    };
    Description {
        values: space.values,
        shallow_depth: space.shallow_depth,
        features: space.features(),
        function,
        scale,
        sparse,
        metric: space.metric().name().into(),
        metric_parameter: space.metric().parameter(),
        table: space.table.clone(),
        divergence: space.divergence.as_ref().map(|divergence| Numbers {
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

pub(crate) fn write(space: &Space, writer: &mut Writer) {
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
pub(crate) fn read(space: Description, batches: usize, arrays: &mut Named) -> Result<Space> {
    let Description { features, scale, sparse, shallow_depth, table, .. } = space;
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

fn read_divergence(numbers: Numbers, features: usize, arrays: &mut Named) -> Result<Divergence> {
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
