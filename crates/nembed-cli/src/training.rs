//! What a model remembers of how its files were laid out, so that new files are read the same way.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nembed::Model;
use nembed_front::{Choice, missing, tables};
use nembed_io::{Dataset, Format, Orientation, ReadOptions};
use serde::{Deserialize, Serialize};

/// The key of the model's note.
const NOTE: &str = "input";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Training {
    /// The input's extension. The options that describe a file's layout hold only for files of its kind.
    kind: String,
    samples: Option<String>,
    layer: Option<String>,
    header: Option<bool>,
    features: Vec<String>,
    drop: Vec<String>,
}

impl Training {
    pub fn new(inputs: &[PathBuf], dataset: &Dataset, options: &ReadOptions) -> Self {
        // Named features are matched by the model, but a reader leaves out some columns and FCS channels unless
        // they are asked for.
        let is_chosen = !options.features.is_empty() && missing::has_empty_cells(dataset.format);
        let (features, drop) = match &dataset.feature_names {
            Some(names) if dataset.format == Format::Fcs || is_chosen => (names.clone(), Vec::new()),
            Some(_) => Default::default(),
            None => (options.features.clone(), options.drop.clone()),
        };
        Self {
            kind: kind(&inputs[0]),
            samples: options.samples.map(|side| side.word().into()),
            layer: options.layer.clone(),
            header: options.header,
            features,
            drop,
        }
    }

    pub fn record(&self, model: Model) -> Result<Model> {
        Ok(model.with_note(NOTE, serde_json::to_string(self)?))
    }

    /// A model that was saved from Python or Rust has no record.
    pub fn of(model: &Model) -> Result<Self> {
        let record = model.notes().get(NOTE).map(|note| serde_json::from_str(note)).transpose();
        Ok(record.context("the model's record of its input cannot be read")?.unwrap_or_default())
    }

    /// Fills in what the user left open in `options`, and returns what was filled in as options.
    pub fn complete(&self, options: &mut ReadOptions, model: &Model, input: &Path) -> Vec<String> {
        let is_alike = kind(input) == self.kind;
        let is_open = options.features.is_empty() && options.drop.is_empty();
        tables::read_for(model, options);
        if is_open && is_alike && self.features.len() + self.drop.len() > 0 {
            (options.features, options.drop) = (self.features.clone(), self.drop.clone());
        }
        let mut repeated = Vec::new();
        if is_open && options.features.len() + options.drop.len() > 0 {
            repeated.push("the same features".into());
        }
        if !is_alike {
            return repeated;
        }
        if let (None, Some(side)) = (options.samples, &self.samples) {
            options.samples = Orientation::from_word(side);
            repeated.push(format!("--samples {side}"));
        }
        if let (None, Some(layer)) = (&options.layer, &self.layer) {
            options.layer = Some(layer.clone());
            repeated.push(format!("--layer {layer}"));
        }
        if let (None, Some(header)) = (options.header, self.header) {
            options.header = Some(header);
            repeated.push(format!("--header {header}"));
        }
        repeated
    }
}

/// The extension of `path`, without regard to compression. Standard input and tables of any kind are alike.
fn kind(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    match name.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default() {
        _ if path.is_dir() => "folder".into(),
        "-" | "csv" | "tsv" | "txt" => "table".into(),
        extension if name.contains('.') => extension.into(),
        _ => String::new(),
    }
}
