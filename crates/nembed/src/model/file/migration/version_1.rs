//! Format 1, which nembed 0.1.0 wrote. It does not hold the adjusted divergence, so today's is learned in its place.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::arrays::Reader;
use crate::linalg::Pca;
use crate::model::file::schema::Classes;
use crate::model::fitted::{Model, Record};
use crate::samples::{Annotations, Copies, Labels, ValueKind};
use crate::search::{Index, Isolation};
use crate::space::distances::Distances;
use crate::space::frame::Frame;
use crate::space::pipeline::Pipeline;
use crate::space::transform::{Function, Transform};
use crate::space::{Input, Space};
use crate::{
    Csr, Dense, Error, Matrix, Method, Metric, Points, Progress, Result, Silent, Start, with_threads,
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
    transform: Function,
    frame: OldFrame,
    sparse: bool,
}

#[derive(Deserialize)]
struct OldFrame {
    offsets: Vec<(u32, f64)>,
    scale: f64,
}

pub(in crate::model::file) fn read(mut reader: Reader) -> Result<Model> {
    let header: Header = reader.json()?;
    let (method, OldPipeline { features, transform, frame, sparse }) =
        (settings(header.method)?, header.pipeline);
    let pca = Pca { mean: reader.array()?, components: reader.array()?, variances: reader.array()? };
    let input = match method.metric() {
        Metric::Precomputed => Input::Distances(Distances::plain(features, frame.scale)),
        metric => Input::Features(Pipeline {
            features,
            metric,
            transform: Transform::new(transform, Vec::new(), Vec::new(), features)?,
            frame: Frame { offsets: frame.offsets, scale: frame.scale, far_groups: None },
            sparse,
            pca: (pca.count() > 0).then_some(pca),
        }),
    };
    let mut space = Space::new(ValueKind::Unknown, input);
    let copies = Copies::from_points(reader.array()?)?;
    let (count, seed) = (copies.first_row.len(), method.common().seed);
    let positions = Dense::new(count, method.common().dims, reader.array::<f32>()?)?;
    let mut isolation = Isolation { neighbors: header.novelty_neighbors, means: reader.array()? };
    let column = |Classes { name, classes }| Ok(Labels { name, classes, codes: reader.array()? });
    let labels = header.labels.into_iter().map(column).collect::<Result<_>>()?;
    let matrix: Matrix = if header.sparse {
        let (offsets, columns) = (reader.array::<u64>()?, reader.array::<u32>()?);
        Csr::keeping_zeros(space.row_columns(count), offsets, columns, reader.array::<f32>()?)?.into()
    } else {
        Dense::new(count, space.row_columns(count), reader.array::<f32>()?)?.into()
    };
    ensure!(reader.0.is_empty() && count > 0 && matrix.rows() == count, "its arrays differ in length")?;
    space.check_input(&matrix, &copies)?;
    space.values = values(&space, &matrix, &header.notes);
    space.shares = super::shares::of(&space, &matrix);
    // The shallowest depths were not kept, so only a nearly empty sample counts as shallow.
    if let Some(Function::LogNorm { depth }) = space.pipeline().map(|pipeline| pipeline.transform.function) {
        space.shallow_depth = depth / 100.0;
    }
    let annotations =
        Annotations { features: header.feature_names.map(Into::into), labels, ..Annotations::default() };
    let points = with_threads(None, || {
        let progress = Progress::polling(&Silent);
        space.learn_divergence(&matrix, seed, &progress)?;
        space.divergence.iter_mut().for_each(|divergence| divergence.compares_profiles = true);
        let points =
            Points::new(space, matrix, copies, annotations, &progress)?.with_hubness(seed, &Silent)?;
        if method.metric() == Metric::Adjusted && isolation.neighbors > 0 {
            let index = Index::new(&points, method.common().search, seed, &Silent)?;
            isolation = Isolation::new(&index.neighbors(isolation.neighbors, &Silent)?, count);
        }
        Ok(points)
    })?;
    let Header { start, iterations, divergence: loss, partition, notes, .. } = header;
    let record = Record { method, start, iterations, loss, partition };
    Ok(Model { notes, ..Model::from_parts(points, positions, isolation, record) })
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
