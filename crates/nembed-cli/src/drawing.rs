//! Writing the pictures of one map.

use anyhow::Result;
use nembed::{Dense, Method, Silent};
use nembed_front::Input;
use nembed_front::figures::{Coloring, Features, Overview, Wishes};
use nembed_front::labels::Columns;
use nembed_front::naming::Named;
use nembed_io::Column;
use nembed_plot::{Format, Page};

use crate::input::unused_name;
use crate::outputs::{Picture, Writer};
use crate::report::Report;

/// The pictures that were asked for.
pub struct Drawing {
    pub wishes: Wishes,
    pub pictures: Vec<Picture>,
    pub overviews: Vec<(Overview, Picture)>,
}

impl Drawing {
    pub fn is_empty(&self) -> bool {
        self.pictures.is_empty() && !self.has_overview()
    }

    pub fn has_page(&self) -> bool {
        self.pictures.iter().any(|picture| picture.format == Format::Html)
    }

    pub fn has_overview(&self) -> bool {
        !self.overviews.is_empty()
    }

    /// The features of `input`, if a figure shows any.
    pub fn features<'a>(
        &self,
        labels: Columns,
        input: &'a Input,
        method: &Method,
    ) -> nembed::Result<Option<Features<'a>>> {
        if self.has_overview() || self.wishes.need_features(labels) {
            Features::of(input, method)
        } else {
            Ok(None)
        }
    }

    /// Makes names for "cluster" those of a fit's own `clusters`, whatever their column is called.
    pub fn name_clusters(&mut self, clusters: Option<String>) {
        if let (Some(naming), Some(column)) = (&mut self.wishes.naming, clusters) {
            naming.prefer(&column);
        }
    }

    /// The columns of the user's names for the classes of some of `labels`.
    pub fn named(&self, labels: Columns, report: &Report) -> Result<Vec<Column>> {
        let column = |Named { column, note, .. }| {
            note.inspect(|note| report.line("note", note));
            Column::new(unused_name(&column.name, labels.all), column.values)
        };
        Ok(self.wishes.named(labels)?.into_iter().map(column).collect())
    }

    /// Writes every picture of `map`. `html` completes a page that has its columns and its look.
    pub fn write(
        &self,
        writer: &mut Writer,
        map: (&str, &Dense),
        coloring: &Coloring,
        features: Option<&Features>,
        html: &dyn Fn(Page) -> Result<String>,
    ) {
        for Picture { path, format } in &self.pictures {
            writer.bytes(path, || match format {
                Format::Html => html(coloring.page(&coloring.page_columns())).map(String::into_bytes),
                _ => Ok(coloring.figure(&[map], 1)?.render(*format)?),
            });
        }
        for (kind, Picture { path, format }) in &self.overviews {
            writer.bytes(path, || Ok(kind.render("", coloring, features, *format, &Silent)?));
        }
    }
}
