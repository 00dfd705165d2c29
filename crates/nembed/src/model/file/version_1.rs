//! Format 1, which nembed 0.1.0 wrote, migrated as it is read.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::arrays::Reader;
use super::schema::{self, Classes};
use crate::error::ensure;
use crate::linalg::{Iteration, Pca};
use crate::model::fitted::{Model, Placing, Record};
use crate::samples::{Annotations, Copies, Labels, ValueKind};
use crate::search::Isolation;
use crate::space::adjusted::Tuning;
use crate::space::distances::Distances;
use crate::space::frame::Frame;
use crate::space::pipeline::Pipeline;
use crate::space::transform::{Function, Transform};
use crate::space::{Input, Space};
use crate::{Csr, Dense, Error, Matrix, Method, Metric, Points, Result, Silent, Start, with_threads};

/// These files do not hold the adjusted divergence, so it is learned again as 0.1.0 learned it.
const TUNING: Tuning = Tuning {
    common_depth: 0.3,
    rank: 53,
    whitening: 0.15,
    depth_weight: 0.45,
    deep: 10.0,
    anchor: 0.5,
    even_share: 0.03,
    shortcuts: false,
    short_row: 1.0,
    denoises_few: false,
    few_depth_weight: 1.0,
    averages_noise: false,
    iteration: Iteration::Plain,
};

#[derive(Deserialize)]
struct Header {
    method: Value,
    start: Start,
    iterations: usize,
    divergence: Option<f64>,
    partition: Option<f64>,
    novelty_neighbors: usize,
    feature_names: Option<Vec<String>>,
    notes: BTreeMap<String, String>,
    pipeline: OldPipeline,
    labels: Vec<Classes>,
    sparse: bool,
}

#[derive(Deserialize)]
struct OldPipeline {
    features: usize,
    transform: schema::Function,
    frame: OldFrame,
    sparse: bool,
}

#[derive(Deserialize)]
struct OldFrame {
    offsets: Vec<(u32, f64)>,
    scale: f64,
}

pub(super) fn read(mut reader: Reader) -> Result<Model> {
    let header: Header = reader.json()?;
    let (method, OldPipeline { features, transform, frame, sparse }) =
        (settings(header.method)?, header.pipeline);
    let pca = Pca { mean: reader.array()?, components: reader.array()?, variances: reader.array()? };
    let input = match method.metric() {
        Metric::Precomputed => Input::Distances(Distances::plain(features, frame.scale)),
        metric => Input::Features(Pipeline {
            features,
            metric,
            transform: Transform::new(transform.into(), Vec::new(), Vec::new(), features)?,
            frame: Frame { offsets: frame.offsets, scale: frame.scale, far_groups: None },
            sparse,
            pca: (pca.count() > 0).then_some(pca),
        }),
    };
    let mut space = Space {
        values: ValueKind::Unknown,
        shallow_depth: 0.0,
        table: None,
        input,
        profiles: None,
        correction: None,
    };
    let copies = Copies::from_points(reader.array()?)?;
    let (count, seed) = (copies.first_row.len(), method.common().seed);
    let positions = Dense::new(count, method.common().dims, reader.array::<f32>()?)?;
    let isolation = Isolation { neighbors: header.novelty_neighbors, means: reader.array()? };
    let column = |Classes { name, classes }| Ok(Labels { name, classes, codes: reader.array()? });
    let labels = header.labels.into_iter().map(column).collect::<Result<_>>()?;
    let matrix: Matrix = if header.sparse {
        let (offsets, columns) = (reader.array::<u64>()?, reader.array::<u32>()?);
        Csr::keeping_zeros(space.point_columns(count), offsets, columns, reader.array::<f32>()?)?.into()
    } else {
        Dense::new(count, space.point_columns(count), reader.array::<f32>()?)?.into()
    };
    ensure(reader.0.is_empty() && count > 0 && matrix.rows() == count, "its arrays differ in length")?;
    space.check_input(&matrix, &copies)?;
    space.values = values(&space, &matrix, &header.notes);
    // The shallowest depths were not kept, so only a nearly empty sample counts as shallow.
    if let Some(Function::LogNorm { depth }) = space.pipeline().map(|pipeline| pipeline.transform.function) {
        space.shallow_depth = depth / 100.0;
    }
    let annotations =
        Annotations { features: header.feature_names.map(Into::into), labels, ..Annotations::default() };
    let points = Points::unlearned(matrix, space, copies, annotations);
    let points = with_threads(None, || points.learn(&TUNING, seed, &Silent))?;
    let placing =
        Placing { is_one_sided: true, ..Placing::new(&method, method.loss()?, header.partition, count) };
    let record =
        Record { method, start: header.start, iterations: header.iterations, loss: header.divergence };
    Ok(Model { training: points.into(), positions, placing, isolation, record, notes: header.notes })
}

/// The settings under today's names. The kernel was always Cauchy, and no exaggeration stayed.
fn settings(mut method: Value) -> Result<Method> {
    for (name, rate) in [("psne", "eta"), ("tsne", "learning_rate")] {
        let Some(Value::Object(settings)) = method.get_mut(name) else { continue };
        let Some(Value::Object(schedule)) = settings.get_mut("schedule") else { continue };
        let [early, step] =
            ["exaggeration", "learning_rate"].map(|key| schedule.remove(key).unwrap_or_default());
        schedule.insert("early_exaggeration".into(), early);
        settings.extend([
            (rate.into(), step),
            ("dof".into(), json!(1.0)),
            ("exaggeration".into(), json!(1.0)),
        ]);
    }
    serde_json::from_value(method).map_err(|error| Error::Input(error.to_string()))
}

/// Points that are the input tell their own kind. Of others, only the command noted whether they were counts.
fn values(space: &Space, points: &Matrix, notes: &BTreeMap<String, String>) -> ValueKind {
    let Some(pipeline) = space.pipeline() else { return ValueKind::Distances };
    if pipeline.transform == Transform::default()
        && pipeline.frame == Frame::IDENTITY
        && pipeline.pca.is_none()
    {
        return ValueKind::of(&points.view().into());
    }
    let note = notes.get("input").and_then(|note| serde_json::from_str::<Value>(note).ok());
    match note.and_then(|note| note["counts"].as_bool()) {
        Some(true) => ValueKind::Counts,
        Some(false) if pipeline.sparse && !space.relies_on_counts() => ValueKind::Normalized,
        _ => ValueKind::Unknown,
    }
}
