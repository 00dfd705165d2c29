//! What a page holds, chosen to fit its size limit: the maps and names first, then labels, texts,
//! words, features and neighbors. `web/src/types.d.ts` describes the manifest.

use nembed::explain::{Contrast, Words};
use nembed::random::Rng;
use nembed::{Blocks, Dense, Error, Result, Silent};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::columns::{add_column, column_blobs};
use super::descriptions::describe_classes;
use super::features::Features;
use super::pack::{Blob, Pack, while_they_fit};
use super::parts::{Page, Roles, View};
use super::reference::Beneath;
use super::sources::{are_named, prose};
use super::verdict::Verdict;
use crate::color::{self, Rgb};
use crate::column::Column;
use crate::map::{bounds, drawn_axes, is_outside};
use crate::text::with_commas;

/// As many as the recall is measured on.
const MOST_NEIGHBORS: usize = 10;
const MOST_COST_POINTS: usize = 400;
/// The palette has at least this many colors, for the names that the reader gives.
const LEAST_COLORS: usize = 32;

/// The manifest and the blobs of `page` as HTML elements, in at most `room` bytes.
pub fn elements(page: &Page, room: usize) -> Result<String> {
    let too_small = || Error::setting("size_limit", "is too small for a page; raise it or leave it unset");
    let mut notes = Vec::new();
    let all_columns = || page.columns.iter().chain(page.reference.iter().flat_map(|own| own.columns));
    let classes = all_columns().filter_map(|column| Some(column.class_names()?.len())).max();
    let palette = page.look.palette.for_picture(classes, true);
    let colors = palette.classes(classes.unwrap_or(0).max(LEAST_COLORS));
    let steps = |ramp: &dyn Fn(f32) -> Rgb| {
        (0..64).map(|step| color::hex(ramp(step as f32 / 63.0))).collect::<Vec<_>>()
    };
    let values = page.values();
    let contrast = |data: &Blocks| data.held().map_or_else(|| Contrast::of(&data.glance()), Contrast::of);
    let data = values.as_ref().map(|data| (data, page.contrast.unwrap_or_else(|| contrast(data))));
    let unit = match data {
        Some((_, contrast)) if contrast.is_ratio() && page.raw_features => "count",
        Some((_, contrast)) if contrast.is_ratio() => "log(1 + normalized count)",
        _ => page.unit,
    };
    let Roles { given, split, time, track } = &page.roles;
    let verdict =
        Verdict::of(&Vec::from_iter(page.views.iter().map(|view| (&view.title[..], &view.scores[..]))));
    let mut manifest = json!({
        "title": page.title,
        "total": page.rows(),
        "perRow": page.per_row(),
        "normalize": !page.raw_features,
        "unit": unit,
        "roles": { "given": given, "split": split, "time": time, "track": track },
        "hierarchies": page.hierarchies,
        "verdict": verdict.map(|own| json!({ "sentence": own.sentence, "best": own.best })),
        "views": page.views.iter().map(describe).collect::<Vec<_>>(),
        "palette": colors.into_iter().map(color::hex).collect::<Vec<_>>(),
        "ramp": steps(&|share| palette.ramp(share)),
        "ring": steps(&color::ring),
    });
    // The rest of the manifest is short, but for the columns' names; escaping makes a "<" six bytes.
    let names: usize = all_columns().map(|own| 200 + 12 * (own.name.len() + own.about.len())).sum();
    let text = manifest.to_string();
    let overhead = text.len() + 5 * text.matches('<').count() + names + 8000;
    let mut pack = Pack::new(room.checked_sub(overhead).ok_or_else(too_small)?);

    let beneath = Beneath::of(page, pack.room)?;
    let mut rows: Vec<u32> = (0..page.rows() as u32).collect();
    let coordinates: usize = page.views.iter().map(|view| 4 * view.map.cols().min(3) * rows.len()).sum();
    let rounded = coordinates > pack.room / 3;
    let essentials = loop {
        let essentials = essentials(page, beneath.as_ref(), &rows, rounded);
        let (size, allowed) =
            (essentials.iter().map(|(_, blob)| blob.len()).sum::<usize>(), pack.room / 5 * 4);
        if size <= allowed {
            break essentials;
        }
        let count = (rows.len() as f64 * 0.85 * allowed as f64 / size as f64) as usize;
        rows = Rng::new(0, 0).sample(page.rows(), count);
        if rows.is_empty() {
            return Err(too_small());
        }
    };
    for ((view, field), blob) in essentials {
        let owner = if let Some(view) = view { &mut manifest["views"][view] } else { &mut manifest };
        owner[field] = pack.add(blob).into();
    }
    manifest["count"] = rows.len().into();
    if let Some(beneath) = beneath {
        beneath.pack(&mut pack, &mut manifest, &palette, &rows);
    }
    let complete = rows.len() == page.rows();
    if !complete {
        notes.push(format!(
            "It shows a random {} of the {} samples.",
            with_commas(rows.len()),
            with_commas(page.rows())
        ));
    }
    if rounded {
        notes.push("Positions are rounded to about a 30,000th of the map's width.".into());
    }

    let words = prose(page.columns, page.names).map(|texts| Words::of(&texts, &Silent)).transpose()?;
    let descriptions = describe_classes(page, data, words.as_ref());
    let (mut columns, mut left_out, reserve) = (Vec::new(), 0, pack.room / 2);
    let (labels, texts): (Vec<&Column>, _) = page.columns.iter().partition(|column| column.has_colors());
    for column in labels.into_iter().chain(texts) {
        let spare = match column.has_colors() {
            false => pack.room / 4 * 3,
            true if columns.is_empty() => pack.room,
            true => pack.room.saturating_sub(reserve),
        };
        let packed =
            column_blobs(column, descriptions.get(&column.name[..]), &palette, &rows, spare, &mut notes);
        if packed.1.iter().map(Blob::len).sum::<usize>() > spare {
            left_out += 1;
        } else {
            columns.push(add_column(&mut pack, column, packed));
        }
    }
    manifest["columns"] = columns.into();
    if left_out > 0 {
        notes.push(format!("It leaves out {left_out} of the {} label columns.", page.columns.len()));
    }

    let wanted = page.neighbors.map_or(0, |neighbors| neighbors.k().min(MOST_NEIGHBORS));
    let ranks = if complete { wanted } else { 0 };
    // A neighbor costs its row number's bits and a little more, in base 64.
    let for_neighbors = ranks * rows.len() * (rows.len().ilog2() as usize + 3) / 6;
    let for_neighbors = for_neighbors.min(pack.room * 2 / 5);
    let map = &page.views[0].map;
    if let Some(words) = &words {
        // Features that have names are ranked first, and get at least half of the room.
        let is_second = data.is_some_and(|(_, contrast)| are_named(page.feature_names, contrast));
        let room = (pack.room - for_neighbors) / if is_second { 2 } else { 1 };
        let counts = words.data.view().into();
        let words = Features::new(&counts, Some(&words.names), Contrast::WordRatio, &rows, map)?;
        manifest["words"] = words.pack(&mut pack, room, &mut notes)?;
    }
    if let Some((data, contrast)) = data {
        let room = pack.room.saturating_sub(for_neighbors);
        let features = Features::new(data, page.feature_names, contrast, &rows, map)?;
        manifest["features"] = features.pack(&mut pack, room, &mut notes)?;
    }
    let nth_neighbors = |rank: usize| {
        let neighbors =
            page.neighbors.iter().flat_map(|neighbors| neighbors.indices().chunks_exact(neighbors.k()));
        Blob::words(&neighbors.map(|row| row[rank]).collect::<Vec<_>>())
    };
    let neighbors = while_they_fit(ranks, pack.room, nth_neighbors);
    match neighbors.len() {
        held if held == wanted => {}
        0 => notes.push("It leaves out the true neighbors.".into()),
        held => notes.push(format!("Of each sample's {wanted} true neighbors it holds the nearest {held}.")),
    }
    manifest["neighbors"] = neighbors.into_iter().map(|blob| pack.add(blob)).collect();
    manifest["neighborhood"] = wanted.into();
    manifest["notes"] = notes.into();
    Ok(pack.finish(&manifest))
}

fn describe(view: &View) -> Value {
    let (axes, remark) = drawn_axes(&view.map);
    let bounds = bounds(&view.map, &axes);
    let far = (0..view.map.rows()).filter(|&row| is_outside(view.map.row(row), &axes, &bounds)).count();
    let stride = view.history.len().div_ceil(MOST_COST_POINTS).max(1);
    let (earlier, last) = view.history.split_at(view.history.len().saturating_sub(1));
    let history = earlier.iter().step_by(stride).chain(last).filter(|cost| cost.total.is_finite());
    json!({
        "title": view.title,
        "dims": axes.len(),
        "remark": remark,
        "bounds": bounds,
        "far": far,
        "scores": view.scores.iter().filter(|(_, score)| score.is_finite()).collect::<Vec<_>>(),
        "space": view.space,
        "history": history.map(|cost| (cost.iteration, cost.total)).collect::<Vec<_>>(),
        "settings": view.settings,
    })
}

/// A field of the manifest, or of one of its views.
type Field = (Option<usize>, &'static str);

/// What a page always holds for the samples that it shows.
fn essentials(page: &Page, beneath: Option<&Beneath>, rows: &[u32], rounded: bool) -> Vec<(Field, Blob)> {
    let of_view = |(index, view): (usize, &View)| {
        let scores =
            [("recall", view.recall), ("novelty", view.novelty)].into_iter().filter_map(|(field, values)| {
                values.map(|values| (field, Blob::floats(rows.iter().map(|&row| values[row as usize]))))
            });
        let positions = match beneath {
            Some(beneath) => positions(&beneath.both, &beneath.rows_with(rows), rounded),
            None => positions(&view.map, rows, rounded),
        };
        let blobs = scores.chain([("positions", positions)]);
        blobs.map(|(field, blob)| ((Some(index), field), blob)).collect::<Vec<_>>()
    };
    let mut blobs: Vec<_> = page.views.par_iter().enumerate().flat_map_iter(of_view).collect();
    if let Some(names) = page.names {
        let names: Vec<&str> = rows.iter().map(|&row| names[row as usize].as_str()).collect();
        blobs.push(((None, "names"), Blob::json(names)));
    } else if rows.len() < page.rows() {
        blobs.push(((None, "rows"), Blob::words(rows)));
    }
    blobs
}

/// The drawn coordinates, axis by axis. Rounding to a power of two leaves low bits of zero, which compress.
fn positions(map: &Dense, rows: &[u32], rounded: bool) -> Blob {
    let axes = drawn_axes(map).0;
    let along = |axis: usize| rows.iter().map(move |&row| f64::from(map.row(row as usize)[axis]));
    let width = bounds(map, &axes).into_iter().map(|(low, high)| high - low).fold(0.0, f64::max);
    let step = (width / 32768.0).log2().round().exp2();
    let round = |value: f64| if rounded && step > 0.0 { (value / step).round() * step } else { value };
    Blob::floats(axes.iter().flat_map(|&axis| along(axis)).map(|value| round(value) as f32))
}
