//! The interactive page: one HTML file that holds its program and its data.

mod columns;
mod contents;
mod descriptions;
mod features;
mod pack;
mod parts;
mod reference;
mod sources;
mod verdict;

pub use parts::{Page, Reference, Roles, View, neighbors_by_row};
pub use sources::{are_named, prose};
pub use verdict::Verdict;

use nembed::Result;

use crate::column::Values;
use crate::figure::{Figure, Panel};
use crate::format::Format;
use crate::text::escape;

const TEMPLATE: &str = include_str!("../../web/src/page.html");
const STYLE: &str = include_str!("../../web/src/page.css");
/// `npm run build` makes it from `web/src`.
const SCRIPT: &str = include_str!("../../web/bundle.js");

impl Page<'_> {
    /// The bytes of the interactive page, or of [`Page::figure`] for the other formats.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        match format {
            Format::Html => self.html().map(String::into_bytes),
            _ => self.figure().render(format),
        }
    }

    /// The maps as a static figure, colored by the first column.
    pub fn figure(&self) -> Figure<'_> {
        let color = self.columns.iter().find(|column| column.has_colors());
        let panels = self.views.iter().map(|view| Panel::map(&view.title, &view.map, color));
        Figure::grid(self.per_row(), panels.collect()).with_look(self.look.clone())
    }

    /// The interactive page. It runs in the caller's thread pool if there is one.
    pub fn html(&self) -> Result<String> {
        self.check()?;
        let texts = self.columns.iter().map(|column| match &column.values {
            Values::Texts(texts) => texts.iter().map(String::len).sum(),
            _ => 0,
        });
        let wanted = self.rows().saturating_mul(400).saturating_add(texts.sum());
        let limit = self.size_limit.unwrap_or(wanted.clamp(9_500_000, 39_000_000));
        let title = escape(if self.title.is_empty() { "nembed map" } else { &self.title });
        let room = limit.saturating_sub(TEMPLATE.len() + STYLE.len() + SCRIPT.len() + title.len());
        let data = nembed::with_threads(None, || contents::elements(self, room))?;
        // Splitting the template first keeps a marker in the user's text from being filled.
        let fill = |piece| match piece {
            "title" => title.as_str(),
            "style" => STYLE,
            "data" => &data,
            "script" => SCRIPT,
            markup => markup,
        };
        Ok(TEMPLATE.split("@@").map(fill).collect())
    }
}
