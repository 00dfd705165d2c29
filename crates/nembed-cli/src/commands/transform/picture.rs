//! New samples drawn over the map that they were placed on.

use anyhow::Result;
use nembed::samples::UNLABELED;
use nembed::{Map, Model};
use nembed_front::labels::{Kind, typed};
use nembed_front::{IS_NOVEL, NOVELTY};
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
            Values::Booleans(marks) if column.name == IS_NOVEL => novel_or_known(marks),
            // A streamed table leaves it to its reader to find out whether text holds numbers.
            Values::Text(text) => typed(&Column::new(&column.name, Values::from_text(text.clone())), None),
            _ => typed(column, None),
        };
        let mut columns: Vec<_> = self.columns.iter().map(colors).collect();
        columns.sort_by_key(|column| [IS_NOVEL, NOVELTY].iter().position(|&name| column.name == name));
        let new = self.names.len() - self.training;
        let note = format!("{new} new samples, over the fitted map in gray");
        if format == Format::Html {
            let views = vec![View::new(format!("{}: {note}", self.method), &map)];
            let page = Page { title, views, names: Some(&self.names), columns: &columns, ..Page::default() };
            return Ok(page.render(format)?);
        }
        columns.retain(nembed_plot::Column::has_colors);
        let is_finding = |column: &nembed_plot::Column| [IS_NOVEL, NOVELTY].contains(&column.name.as_str());
        let shown = columns.iter().enumerate().filter(|&(place, column)| place == 0 || is_finding(column));
        let panels = shown.map(|(_, column)| {
            Panel::map(format!("{}: {}", self.method, column.name), &map, Some(column)).note(&note)
        });
        let panels = Vec::from_iter(panels);
        Ok(Figure::grid(panels.len(), panels).render(format)?)
    }
}

/// The verdicts in words and in colors that are the same in every picture.
fn novel_or_known(marks: &[Option<bool>]) -> nembed_plot::Column {
    let colors =
        [("known", "#0072b2"), ("novel", "#d55e00")].map(|(name, color)| (name.to_owned(), color.into()));
    let names = colors.iter().map(|(name, _)| name.clone()).collect();
    let codes = marks.iter().map(|mark| mark.map_or(UNLABELED, u32::from)).collect();
    nembed_plot::Column::new(IS_NOVEL, nembed_plot::Values::Classes { names, codes }).with_colors(&colors)
}
