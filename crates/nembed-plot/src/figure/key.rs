//! From labels to colors, and the legend or color bar that leads back.

use std::f64::consts::{PI, TAU};

use super::axes::Scale;
use super::font;
use super::scene::{Anchor, FRAME, Point, Rect, Scene, Shape, Style};
use crate::color::{self, MISSING, Rgb};
use crate::{Column, Values, extent, with_commas};

/// The legend lists at most this many classes, the largest.
const MOST_LISTED: usize = 60;
/// With more classes than this, color alone is too little, and the map gets a tag on each class.
const MOST_UNTAGGED: usize = 12;
const LINE: f32 = 11.0;
const WIDEST_NAME: f32 = 150.0;
const HEADING: Style = Style { bold: true, ..Style::LABEL };

/// A class in the legend.
pub struct Entry {
    pub code: u32,
    pub color: Rgb,
    name: String,
    /// The short text that marks the class on the map, if any does.
    pub tag: String,
}

enum Legend {
    Classes { entries: Vec<Entry>, unlisted: usize },
    Bar { colors: Vec<Rgb>, ticks: Vec<(f32, String)> },
}

/// A column, colored.
pub struct Key<'a> {
    pub column: &'a Column,
    /// Each sample's color; `None` where its label is missing.
    pub colors: Vec<Option<Rgb>>,
    legend: Legend,
}

impl<'a> Key<'a> {
    pub fn new(column: &'a Column) -> Self {
        let (colors, legend) = match &column.values {
            Values::Classes { names, codes } => classes(names, codes),
            Values::Numbers(numbers) => {
                let (scale, ticks) = number_scale(numbers);
                bar(numbers, |number| scale.share(number), color::ramp, ticks)
            }
            Values::Angles(angles) => {
                let signed = extent(angles.iter().copied()).0 < -1.0;
                let (start, names) =
                    if signed { (-PI, ["−π", "0", "π"]) } else { (0.0, ["0", "π", "2π"]) };
                let ticks = [0.0, 0.5, 1.0].into_iter().zip(names.map(String::from)).collect();
                bar(angles, |angle| ((angle - start) / TAU).rem_euclid(1.0) as f32, color::ring, ticks)
            }
        };
        Self { column, colors, legend }
    }

    pub fn shows(&self, column: &Column) -> bool {
        std::ptr::eq(self.column, column) || self.column == column
    }

    /// The listed classes, by ascending code.
    pub fn entries(&self) -> &[Entry] {
        if let Legend::Classes { entries, .. } = &self.legend { entries } else { &[] }
    }

    /// Draws the key downwards from `corner` within `height`, and returns its width.
    pub fn draw(&self, scene: &mut Scene, [x, mut y]: Point, mut height: f32) -> f32 {
        let heading = font::shorten(&self.column.name, HEADING, WIDEST_NAME);
        if !heading.is_empty() {
            scene.text([x, y + 4.0], Anchor::Start, HEADING, &heading);
            (y, height) = (y + LINE + 2.0, height - LINE - 2.0);
        }
        let mut lines: Vec<(Option<Rgb>, String)> = Vec::new();
        let mut width = font::width(&heading, HEADING);
        match &self.legend {
            Legend::Classes { entries, unlisted } => {
                lines.extend(entries.iter().map(|entry| (Some(entry.color), entry.name.clone())));
                lines.extend(
                    (*unlisted > 0).then(|| (None, format!("and {} smaller", with_commas(*unlisted)))),
                );
            }
            Legend::Bar { colors, ticks } => {
                let bounds = Rect { x, y: y + 3.0, width: 8.0, height: (height - 2.0 * LINE).min(150.0) };
                scene.shapes.push(Shape::Gradient { bounds, colors: colors.clone() });
                for (share, text) in ticks {
                    let y = bounds.bottom() - share * bounds.height;
                    scene.hairline([bounds.right(), y], [bounds.right() + 2.5, y], FRAME);
                    scene.text([bounds.right() + 4.5, y], Anchor::Start, Style::TICK, text);
                    width = width.max(bounds.width + 4.5 + font::width(text, Style::TICK));
                }
                (y, height) = (bounds.bottom() + 8.0, LINE);
            }
        }
        lines.extend(self.colors.contains(&None).then(|| (Some(MISSING), "no label".into())));
        width.max(list(scene, [x, y], height, &lines))
    }
}

/// Draws `lines` in as many even columns as `height` calls for, and returns their width.
fn list(scene: &mut Scene, [left, top]: Point, height: f32, lines: &[(Option<Rgb>, String)]) -> f32 {
    let columns = lines.len().div_ceil((height / LINE).max(1.0) as usize);
    let mut x = left;
    for column in lines.chunks(lines.len().div_ceil(columns.max(1)).max(1)) {
        for (index, (color, text)) in column.iter().enumerate() {
            let y = top + 4.0 + index as f32 * LINE;
            scene.shapes.extend(color.map(|color| Shape::Disc { center: [x + 3.0, y], radius: 3.0, color }));
            scene.text(
                [x + 10.0, y],
                Anchor::Start,
                if color.is_some() { Style::LABEL } else { Style::NOTE },
                text,
            );
        }
        x += 18.0 + column.iter().map(|(_, text)| font::width(text, Style::LABEL)).fold(0.0, f32::max);
    }
    x - left - 8.0
}

fn classes(names: &[String], codes: &[u32]) -> (Vec<Option<Rgb>>, Legend) {
    let palette = color::palette(names.len());
    let color = |code: usize| palette[code % palette.len()];
    let mut sizes = vec![0usize; names.len()];
    codes.iter().filter(|&&code| (code as usize) < names.len()).for_each(|&code| sizes[code as usize] += 1);
    let mut listed: Vec<usize> = (0..names.len()).filter(|&code| sizes[code] > 0).collect();
    let present = listed.len();
    listed.sort_by_key(|&code| std::cmp::Reverse(sizes[code]));
    listed.truncate(MOST_LISTED);
    listed.sort_unstable();
    let names_are_tags = listed.iter().all(|&code| names[code].chars().count() <= 4);
    let entry = |(&code, number): (&usize, usize)| {
        let name = font::shorten(&names[code], Style::LABEL, WIDEST_NAME);
        let (tag, name) = match (present > MOST_UNTAGGED, names_are_tags) {
            (false, _) => (String::new(), name),
            (true, true) => (name.clone(), name),
            (true, false) => (number.to_string(), format!("{number}: {name}")),
        };
        Entry { code: code as u32, color: color(code), name, tag }
    };
    let colors = codes.iter().map(|&code| names.get(code as usize).map(|_| color(code as usize))).collect();
    (
        colors,
        Legend::Classes {
            entries: listed.iter().zip(1..).map(entry).collect(),
            unlisted: present - listed.len(),
        },
    )
}

fn bar(
    numbers: &[f64],
    share: impl Fn(f64) -> f32,
    ramp: fn(f32) -> Rgb,
    ticks: Vec<(f32, String)>,
) -> (Vec<Option<Rgb>>, Legend) {
    let colors: Vec<Rgb> = (0..128).map(|step| ramp(step as f32 / 127.0)).collect();
    let color = |number: f64| colors[(share(number).clamp(0.0, 1.0) * 127.0).round() as usize];
    (
        numbers.iter().map(|&number| number.is_finite().then(|| color(number))).collect(),
        Legend::Bar { colors, ticks },
    )
}

/// The range of the colors. A few far values would leave all others one color, so an end whose last
/// hundredth is over half as long as the middle 98% stops at a tick, whose label says so.
fn number_scale(numbers: &[f64]) -> (Scale, Vec<(f32, String)>) {
    let mut finite: Vec<f64> = numbers.iter().copied().filter(|number| number.is_finite()).collect();
    let mut scale = Scale::around(extent(finite.iter().copied()), 0.0);
    let (tail, mut cut) = (finite.len() / 100, [false; 2]);
    if tail > 0 {
        let ends = [tail, finite.len() - 1 - tail];
        let [low, high] = ends.map(|rank| *finite.select_nth_unstable_by(rank, f64::total_cmp).1);
        cut = [low - scale.low, scale.high - high].map(|beyond| high > low && beyond > (high - low) / 2.0);
        scale.low = if cut[0] { low } else { scale.low };
        scale.high = if cut[1] { high } else { scale.high };
    }
    let mut ticks = scale.ticks(7);
    if let [first, .., last] = &mut ticks[..] {
        for (is_cut, (value, text), end, sign) in
            [(cut[0], first, &mut scale.low, '≤'), (cut[1], last, &mut scale.high, '≥')]
        {
            if is_cut {
                (*end, *text) = (*value, format!("{sign} {text}"));
            }
        }
    }
    (scale, ticks.into_iter().map(|(value, text)| (scale.share(value), text)).collect())
}
