//! The fitted map beneath a page of placed samples.

use nembed::random::Rng;
use nembed::{Dense, Result};
use serde_json::{Value, json};

use super::columns::{add_column, column_blobs};
use super::pack::{Blob, Pack};
use super::parts::{Page, Reference};
use crate::map::{bounds, drawn_axes, extent, is_outside};
use crate::palette::Palette;

/// A reference takes at most a fifth of the page, at about this many bytes for a position and for each label.
const POSITION_BYTES: usize = 16;
const LABEL_BYTES: usize = 3;

pub struct Beneath<'a> {
    reference: &'a Reference<'a>,
    /// The placed samples, and then those of the reference.
    pub both: Dense<'static>,
    placed: usize,
    /// The samples of the reference that the page has room for.
    rows: Vec<u32>,
}

impl<'a> Beneath<'a> {
    pub fn of(page: &'a Page, room: usize) -> Result<Option<Self>> {
        let Some(reference) = &page.reference else { return Ok(None) };
        let (map, total) = (&page.views[0].map, reference.map.rows());
        let both =
            Dense::new(map.rows() + total, map.cols(), [map.values(), reference.map.values()].concat())?;
        let most = room / 5 / (POSITION_BYTES + LABEL_BYTES * reference.columns.len());
        let rows =
            if total > most { Rng::new(0, 1).sample(total, most) } else { (0..total as u32).collect() };
        Ok(Some(Self { reference, both, placed: map.rows(), rows }))
    }

    /// The rows of [`Beneath::both`] that are drawn, given those of the `placed` samples.
    pub fn rows_with(&self, placed: &[u32]) -> Vec<u32> {
        placed.iter().copied().chain(self.rows.iter().map(|row| row + self.placed as u32)).collect()
    }

    /// Adds the reference to `manifest`, and widens the view to it. `placed` are the placed samples on the page.
    pub fn pack(&self, pack: &mut Pack, manifest: &mut Value, palette: &Palette, placed: &[u32]) {
        let Reference { map, columns, is_novel, summary } = self.reference;
        let columns = Vec::from_iter(columns.iter().map(|column| {
            add_column(pack, column, column_blobs(column, None, palette, &self.rows, 0, &mut Vec::new()))
        }));
        let novel = (0..).zip(placed).filter(|(_, row)| is_novel[**row as usize]).map(|(place, _)| place);
        let novel = pack.add(Blob::words(&Vec::from_iter(novel)));
        manifest["reference"] = json!({
            "count": self.rows.len(), "total": map.rows(), "columns": columns, "novel": novel, "summary": summary,
        });
        // However few and far, the placed samples are what the page is about.
        let (axes, remark) = drawn_axes(&self.both);
        let widened = |(&axis, (low, high)): (&usize, (f64, f64))| {
            extent((0..self.placed).map(|row| self.both.row(row)[axis].into()).chain([low, high]))
        };
        let bounds = Vec::from_iter(axes.iter().zip(bounds(map, &axes)).map(widened));
        let far = (0..map.rows()).filter(|&row| is_outside(map.row(row), &axes, &bounds)).count();
        let view = &mut manifest["views"][0];
        (view["dims"], view["remark"]) = (axes.len().into(), remark.into());
        (view["bounds"], view["far"]) = (json!(bounds), far.into());
    }
}
