//! New samples drawn over the map that they were placed on.

use anyhow::Result;
use nembed::{Map, Model};
use nembed_front::NOVELTY;
use nembed_front::labels::{Kind, typed};
use nembed_io::{Column, Dataset, Values};
use nembed_plot::{Figure, Format, Page, Panel, View};

/// The training samples, and after them the new ones. Training samples have no values, so they are gray.
pub struct Overlay {
    method: String,
    training: usize,
    dims: usize,
    coordinates: Vec<f32>,
    names: Vec<String>,
    columns: Vec<Column>,
}

impl Overlay {
    pub fn new(model: &Model) -> Self {
        Self {
            method: nembed_front::supervision::heading(model.method().name(), model.annotations()),
            training: model.samples(),
            dims: model.dims(),
            coordinates: model.map().into_values(),
            names: (0..model.samples()).map(|row| format!("training sample {row}")).collect(),
            columns: Vec::new(),
        }
    }

    /// Adds a chunk with the labels that were asked for, and then its `findings`.
    pub fn push(&mut self, map: &Map, chunk: &Dataset, findings: &[Column]) {
        let columns = || chunk.labels[..chunk.chosen_labels].iter().chain(findings);
        if self.columns.is_empty() {
            let missing = |column: &Column| Column::new(&column.name, column.values.missing(self.training));
            self.columns = columns().map(missing).collect();
        }
        for (all, more) in self.columns.iter_mut().zip(columns()) {
            all.values.append(more.values.clone());
        }
        let earlier = self.names.len() - self.training;
        let numbers = || (earlier..earlier + map.rows()).map(|row| row.to_string()).collect();
        self.names.extend(chunk.sample_names.clone().unwrap_or_else(numbers));
        self.coordinates.extend(map.values());
    }

    pub fn render(&self, format: Format, title: String) -> Result<Vec<u8>> {
        let map = nembed::Dense::new(self.names.len(), self.dims, &self.coordinates[..])?;
        let colors = |column: &Column| match &column.values {
            _ if column.name == NOVELTY => typed(column, Some(Kind::Numbers)),
            // A streamed table leaves it to its reader to find out whether text holds numbers.
            Values::Text(text) => typed(&Column::new(&column.name, Values::from_text(text.clone())), None),
            _ => typed(column, None),
        };
        let mut columns: Vec<_> = self.columns.iter().map(colors).collect();
        columns.sort_by_key(|column| column.name == NOVELTY);
        let new = self.names.len() - self.training;
        let note = format!("{new} new samples, over the fitted map in gray");
        if format == Format::Html {
            let views = vec![View::new(format!("{}: {note}", self.method), &map)];
            let page = Page { title, views, names: Some(&self.names), columns: &columns, ..Page::default() };
            return Ok(page.render(format)?);
        }
        columns.retain(nembed_plot::Column::has_colors);
        let shown = [columns.first(), columns.last()].into_iter().flatten().take(columns.len());
        let panels = shown.map(|column| {
            Panel::map(format!("{}: {}", self.method, column.name), &map, Some(column)).note(&note)
        });
        Ok(Figure::grid(2, panels.collect()).render(format)?)
    }
}
