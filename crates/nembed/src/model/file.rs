//! The model file, whose layout `docs/model-file.md` describes. Reading trusts nothing in it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::objective::Objective;
use super::{Header, Labels, Model};
use crate::linalg::Pca;
use crate::prepare::{Copies, Pipeline};
use crate::{Csr, Dense, Error, Matrix, Metric, Result, Start};

const MAGIC: [u8; 8] = *b"\x89NEMBED\n";
const VERSION: u32 = 1;

/// The file's first section. The long arrays of the pipeline and the labels follow it in binary.
#[derive(Serialize, Deserialize)]
struct Contents {
    #[serde(flatten)]
    header: Header,
    pipeline: Pipeline,
    labels: Vec<Labels>,
    sparse: bool,
}

impl Model {
    /// The contents of a model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut pipeline = Pipeline::clone(&self.pipeline);
        let pca = pipeline.pca.take().unwrap_or(Pca { mean: vec![], components: vec![], variances: vec![] });
        let sparse = matches!(self.points, Matrix::Sparse(_));
        let contents =
            Contents { header: self.header.clone(), pipeline, labels: self.labels.clone(), sparse };
        let text = serde_json::to_vec(&contents).expect("every map in the header has text keys");

        let mut writer = Writer([&MAGIC[..], &VERSION.to_le_bytes()].concat());
        writer.array(&text, u8::to_le_bytes);
        writer.array(&pca.mean, f32::to_le_bytes);
        writer.array(&pca.components, f32::to_le_bytes);
        writer.array(&pca.variances, f64::to_le_bytes);
        writer.array(&self.copies.point_of_row, u32::to_le_bytes);
        writer.array(self.positions.values(), f32::to_le_bytes);
        writer.array(&self.isolation, f32::to_le_bytes);
        self.labels.iter().for_each(|labels| writer.array(&labels.codes, u32::to_le_bytes));
        if let Matrix::Sparse(points) = &self.points {
            writer.array(points.offsets(), u64::to_le_bytes);
            writer.array(points.indices(), u32::to_le_bytes);
        }
        writer.array(self.points.values(), f32::to_le_bytes);
        let Writer(mut bytes) = writer;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The model in the contents of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Some(rest) = bytes.strip_prefix(&MAGIC) else {
            return Err(Error::Input("this is not a nembed model file".into()));
        };
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::Input(format!("the model file is damaged: {cause}; copy it again, or fit the map again"))
        };
        let parts =
            rest.split_first_chunk().and_then(|(version, rest)| Some((version, rest.split_last_chunk()?)));
        let (&version, (body, &checksum)) = parts.ok_or_else(|| damaged(&"it is cut short"))?;
        if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(checksum) {
            return Err(damaged(&"its checksum does not match, so it was cut short or changed"));
        }
        match u32::from_le_bytes(version) {
            VERSION => Self::read(Reader(body)).map_err(|error| damaged(&error)),
            version => Err(Error::Input(format!(
                "the model file has format version {version}, and this nembed reads version {VERSION}; \
                 install a newer nembed"
            ))),
        }
    }

    fn read(mut reader: Reader) -> Result<Self> {
        let text = reader.array(u8::from_le_bytes)?;
        let Contents { header, mut pipeline, mut labels, sparse } =
            serde_json::from_slice(&text).map_err(|error| Error::Input(error.to_string()))?;
        let pca = Pca {
            mean: reader.array(f32::from_le_bytes)?,
            components: reader.array(f32::from_le_bytes)?,
            variances: reader.array(f64::from_le_bytes)?,
        };
        pipeline.pca = (pca.count() > 0).then_some(pca);
        let copies = copies(reader.array(u32::from_le_bytes)?)?;
        let count = copies.first_row.len();
        let positions = Dense::new(count, header.method.common().dims, reader.array(f32::from_le_bytes)?)?;
        let isolation = reader.array(f32::from_le_bytes)?;
        for labels in &mut labels {
            labels.codes = reader.array(u32::from_le_bytes)?;
        }
        let cols = match pipeline.metric() {
            Metric::Precomputed => count,
            _ => pipeline.components().unwrap_or(pipeline.features()),
        };
        let points = if sparse {
            let (offsets, indices) = (reader.array(u64::from_le_bytes)?, reader.array(u32::from_le_bytes)?);
            Csr::keeping_zeros(cols, offsets, indices, reader.array(f32::from_le_bytes)?)?.into()
        } else {
            Dense::new(count, cols, reader.array(f32::from_le_bytes)?)?.into()
        };
        ensure(reader.0.is_empty(), "it goes on after its last array")?;
        let model =
            Self { header, pipeline: Arc::new(pipeline), points, copies, positions, isolation, labels };
        model.check().map(|()| model)
    }

    fn check(&self) -> Result<()> {
        let (count, metric) = (self.positions.rows(), self.pipeline.metric());
        self.pipeline.check(&self.points)?;
        self.labels.iter().try_for_each(|labels| labels.check(self.samples()))?;
        ensure(count > 0 && self.dims() > 0, "its map is empty")?;
        ensure(self.points.rows() == count && self.isolation.len() == count, "its arrays differ in length")?;
        ensure(metric == self.method().metric(), "it names two metrics")?;
        ensure(
            metric != Metric::Precomputed || self.features() == self.samples(),
            "its distances are not square",
        )?;
        ensure(self.header.novelty_neighbors < count, "it has more neighbors than points")?;
        ensure(
            self.feature_names().is_none_or(|names| names.len() == self.features()),
            "it lacks feature names",
        )?;
        ensure(self.positions.values().iter().all(|value| value.is_finite()), "its map is not finite")?;
        ensure(self.isolation.iter().all(|&value| value >= 0.0), "it has a negative dissimilarity")?;
        // A given layout is not saved.
        let mut method = self.method().clone();
        method.common_mut().start = Start::Pca;
        method.check(self.samples())?;
        Objective::new(self).map(drop)
    }
}

fn ensure(holds: bool, problem: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Input(problem.into())) }
}

fn copies(point_of_row: Vec<u32>) -> Result<Copies> {
    let mut first_row = Vec::new();
    for (row, &point) in (0..).zip(&point_of_row) {
        ensure(point as usize <= first_row.len(), "its points are out of order")?;
        if point as usize == first_row.len() {
            first_row.push(row);
        }
    }
    Ok(Copies { point_of_row, first_row })
}

struct Writer(Vec<u8>);

impl Writer {
    fn array<T: Copy, const SIZE: usize>(&mut self, values: &[T], encode: impl Fn(T) -> [u8; SIZE]) {
        // With room for the checksum, so that the last and longest array is not moved again.
        self.0.reserve(8 + values.len() * SIZE + 4);
        self.0.extend((values.len() as u64).to_le_bytes());
        self.0.extend(values.iter().flat_map(|&value| encode(value)));
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn array<T, const SIZE: usize>(&mut self, decode: impl Fn([u8; SIZE]) -> T) -> Result<Vec<T>> {
        let split = || {
            let (&count, rest) = self.0.split_first_chunk()?;
            rest.split_at_checked(usize::try_from(u64::from_le_bytes(count)).ok()?.checked_mul(SIZE)?)
        };
        let (array, rest) = split().ok_or_else(|| Error::Input("an array is longer than the file".into()))?;
        self.0 = rest;
        Ok(array.as_chunks().0.iter().map(|&bytes| decode(bytes)).collect())
    }
}
