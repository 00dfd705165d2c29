//! From labels to colors, and the legend or color bar that leads back.

use std::f64::consts::{PI, TAU};

use super::axes::Scale;
use super::font;
use super::scene::Scene;
use super::shapes::{Anchor, FRAME, Point, Rect, Style};
use crate::color::{self, BACKGROUND, MISSING, Rgb};
use crate::column::{Column, Values};
use crate::look::Limit;
use crate::map::extent;
use crate::palette::Palette;
use crate::text::{shorten, shorten_distinctly, with_commas};

/// The legend lists at most this many classes, the largest.
const MOST_LISTED: usize = 60;
/// With more classes than this, color alone is too little, and the map gets a tag on each class.
const MOST_UNTAGGED: usize = 12;
const WIDEST_NAME: f32 = 150.0;
/// The space between two entries of a legend.
const GAP: f32 = 2.0;
const BAR_COLORS: usize = 128;
/// Samples without a color, where they must show against the [`BACKGROUND`].
const MISSING_IN_SPLIT: Rgb = [0xa6, 0xac, 0xb3];

/// A class in the legend.
pub struct Entry {
    pub code: u32,
    /// The text that marks the class on the map, if any does.
    pub tag: String,
}

/// A column, colored.
pub struct Key<'a> {
    pub column: &'a Column,
    pub has_heading: bool,
    /// The listed classes, by ascending code.
    pub entries: Vec<Entry>,
    colors: Vec<Rgb>,
    /// Each sample's index into `colors`; `None` where it is gray.
    shades: Vec<Option<u16>>,
    gray: Rgb,
    /// The ticks of the color bar, if there is one.
    ticks: Option<Vec<(f32, String)>>,
    /// The lines of the legend.
    lines: Vec<(Option<Rgb>, String)>,
}

impl<'a> Key<'a> {
    pub fn new(column: &'a Column, palette: &Palette, limits: [Option<Limit>; 2], is_split: bool) -> Self {
        let mut key = Self {
            column,
            has_heading: true,
            entries: Vec::new(),
            colors: Vec::new(),
            shades: Vec::new(),
            gray: if is_split { MISSING_IN_SPLIT } else { MISSING },
            ticks: None,
            lines: Vec::new(),
        };
        match &column.values {
            Values::Classes { names, codes } => key.list_classes(names, codes, palette),
            Values::Numbers(numbers) | Values::Levels(numbers) => {
                let are_levels = matches!(column.values, Values::Levels(_));
                let has_color = |number: f64| number.is_finite() && !(are_levels && number == 0.0);
                let colored = numbers.iter().copied().filter(|&number| has_color(number)).collect();
                let (scale, ticks) = number_scale(colored, are_levels, limits);
                let share = |number: f64| has_color(number).then(|| scale.share(number));
                key.lines
                    .extend((are_levels && numbers.contains(&0.0)).then(|| (Some(key.gray), "0".into())));
                key.fill_bar(numbers, &share, &|share| palette.ramp(share), ticks);
            }
            Values::Angles(angles) => {
                let signed = extent(angles.iter().copied()).0 < -1.0;
                let (start, names) =
                    if signed { (-PI, ["−π", "0", "π"]) } else { (0.0, ["0", "π", "2π"]) };
                let ticks = [0.0, 0.5, 1.0].into_iter().zip(names.map(String::from)).collect();
                let share =
                    |angle: f64| angle.is_finite().then(|| ((angle - start) / TAU).rem_euclid(1.0) as f32);
                key.fill_bar(angles, &share, &color::ring, ticks);
            }
            Values::Texts(_) => {}
        }
        key.lines.extend(is_split.then(|| (Some(BACKGROUND), "others".into())));
        key
    }

    pub fn shows(&self, column: &Column) -> bool {
        std::ptr::eq(self.column, column) || self.column == column
    }

    pub fn color(&self, row: usize) -> Rgb {
        self.shades[row].map_or(self.gray, |shade| self.colors[usize::from(shade)])
    }

    /// Samples of a higher rank are drawn over the others: colors over gray, and high numbers over low ones.
    pub fn rank(&self, row: usize) -> u16 {
        let is_ordered = matches!(self.column.values, Values::Numbers(_) | Values::Levels(_));
        self.shades[row].map_or(0, |shade| if is_ordered { 1 + shade } else { 1 })
    }

    fn list_classes(&mut self, names: &[String], codes: &[u32], palette: &Palette) {
        self.colors = palette.by_name(self.column).unwrap_or_else(|| palette.classes(names.len()));
        self.colors.truncate(u16::MAX.into());
        let (gray_class, count) = (palette.gray_class(self.column), self.colors.len());
        let shade = |code: usize| {
            (code < names.len() && Some(code as u32) != gray_class).then_some((code % count) as u16)
        };
        self.shades = codes.iter().map(|&code| shade(code as usize)).collect();
        let sizes = self.column.class_sizes().unwrap_or_default();
        let mut listed: Vec<usize> = (0..names.len()).filter(|&code| sizes[code] > 0).collect();
        let present = listed.len();
        listed.sort_by_key(|&code| std::cmp::Reverse(sizes[code]));
        listed.truncate(MOST_LISTED);
        listed.sort_unstable();
        let short = shorten_distinctly(&listed.iter().map(|&code| &names[code]).collect::<Vec<_>>());
        let is_tagged = self.column.is_written_on_map || present > MOST_UNTAGGED;
        let names_are_tags =
            self.column.is_written_on_map || short.iter().all(|name| name.chars().count() <= 4);
        for ((&code, name), number) in listed.iter().zip(short).zip(1..) {
            let (tag, name) = match (is_tagged && shade(code).is_some(), names_are_tags) {
                (false, _) => (String::new(), name),
                (true, true) => (name.clone(), name),
                (true, false) => (number.to_string(), format!("{number}: {name}")),
            };
            self.entries.push(Entry { code: code as u32, tag });
            self.lines
                .push((Some(shade(code).map_or(self.gray, |shade| self.colors[usize::from(shade)])), name));
        }
        let unlisted = present - listed.len();
        self.lines.extend((unlisted > 0).then(|| (None, format!("and {} smaller", with_commas(unlisted)))));
        self.lines.extend(
            (sizes.iter().sum::<usize>() < codes.len()).then(|| (Some(self.gray), "no label".into())),
        );
    }

    fn fill_bar(
        &mut self,
        numbers: &[f64],
        share: &dyn Fn(f64) -> Option<f32>,
        ramp: &dyn Fn(f32) -> Rgb,
        ticks: Vec<(f32, String)>,
    ) {
        let last = (BAR_COLORS - 1) as f32;
        self.colors = (0..BAR_COLORS).map(|step| ramp(step as f32 / last)).collect();
        self.shades = numbers
            .iter()
            .map(|&number| Some((share(number)?.clamp(0.0, 1.0) * last).round() as u16))
            .collect();
        self.ticks = Some(ticks);
        let has_missing = numbers.iter().any(|number| !number.is_finite());
        self.lines.extend(has_missing.then(|| (Some(self.gray), "no value".into())));
    }

    /// Draws the key downwards from `corner`, beside a panel of `side` and if it can within `room`. Returns its size.
    pub fn draw(&self, scene: &mut Scene, [x, top]: Point, side: f32, room: f32) -> Point {
        let name = if self.has_heading { shorten(&self.column.name) } else { String::new() };
        let heading = font::wrap(&name, Style::STRONG, WIDEST_NAME);
        scene.lines([x, top + 4.0], Anchor::Start, Style::STRONG, &heading);
        let mut y = top + heading.len() as f32 * (Style::STRONG.leading() + GAP);
        let mut width = font::widest(&heading, Style::STRONG);
        let mut room = room - (y - top);
        if let Some(ticks) = &self.ticks {
            let below = self.lines.len() as f32 * (Style::LABEL.leading() + GAP);
            let height = (side - (y - top) - below - 8.0).clamp(24.0, 150.0);
            let bounds = Rect { x, y: y + 3.0, width: 7.0, height };
            width = width.max(draw_bar(scene, bounds, &self.colors, ticks, &shorten(&self.column.unit)));
            (y, room) = (bounds.bottom() + 6.0, f32::MAX);
        }
        let [list_width, list_height] = list(scene, [x, y], room, &self.lines);
        [width.max(list_width), y - top + list_height]
    }
}

/// Draws a color bar with its ticks and its `unit`, and returns their width.
pub fn draw_bar(scene: &mut Scene, bounds: Rect, colors: &[Rgb], ticks: &[(f32, String)], unit: &str) -> f32 {
    scene.bands(bounds, colors);
    let (mut right, mut free_below) = (bounds.right(), f32::MAX);
    let end = ticks.last().map_or(0.0, |(share, _)| bounds.bottom() - share * bounds.height);
    for (share, text) in ticks {
        let y = bounds.bottom() - share * bounds.height;
        // On a short bar the ends keep their labels.
        if y == end || (y <= free_below && y >= end + Style::TICK.size) {
            scene.hairline([bounds.right(), y], [bounds.right() + 2.5, y], FRAME);
            scene.text([bounds.right() + 4.5, y], Anchor::Start, Style::TICK, text);
            right = right.max(bounds.right() + 4.5 + font::width(text, Style::TICK));
            free_below = y - Style::TICK.size;
        }
    }
    let style = Style { upright: true, ..Style::TICK };
    for line in font::wrap(unit, style, bounds.height + 6.0) {
        right += style.leading();
        scene.text([right - 2.0, bounds.y + bounds.height / 2.0], Anchor::Middle, style, &line);
    }
    right - bounds.x
}

/// Draws `entries` in as many even columns as `room` calls for, and returns their size.
fn list(scene: &mut Scene, [left, top]: Point, room: f32, entries: &[(Option<Rgb>, String)]) -> Point {
    let wrapped: Vec<_> =
        entries.iter().map(|(_, text)| font::wrap(text, Style::LABEL, WIDEST_NAME)).collect();
    let height = |lines: &Vec<String>| lines.len() as f32 * Style::LABEL.leading() + GAP;
    let total: f32 = wrapped.iter().map(height).sum();
    let even = total / (total / room.max(1.0)).ceil().max(1.0);
    let (mut x, mut y, mut size) = (left, 0.0, [0f32; 2]);
    for ((color, _), lines) in entries.iter().zip(&wrapped) {
        if y > 0.0 && (y >= even - 0.5 || y + height(lines) > room + GAP) {
            (x, y) = (left + size[0] + 8.0, 0.0);
        }
        color.inspect(|&color| scene.disc([x + 3.0, top + y + 4.0], 3.0, color));
        let style = if color.is_some() { Style::LABEL } else { Style::NOTE };
        scene.lines([x + 10.0, top + y + 4.0], Anchor::Start, style, lines);
        y += height(lines);
        size = [size[0].max(x - left + 10.0 + font::widest(lines, style)), size[1].max(y)];
    }
    size
}

/// The range of the colors of `numbers`, and its ticks. A few far values would leave all others one color, so
/// an end without a limit stops at a tick if its last hundredth is over half as long as the middle 98%.
fn number_scale(
    mut numbers: Vec<f64>,
    from_zero: bool,
    limits: [Option<Limit>; 2],
) -> (Scale, Vec<(f32, String)>) {
    let (least, greatest) = extent(numbers.iter().copied());
    let last = numbers.len().saturating_sub(1);
    let mut at_rank = |rank: usize| {
        if numbers.is_empty() { 0.0 } else { *numbers.select_nth_unstable_by(rank, f64::total_cmp).1 }
    };
    let core = [at_rank((last + 1) / 100), at_rank(last - (last + 1) / 100)];
    let mut ends = [if from_zero { least.min(0.0) } else { least }, greatest];
    let mut cut = [false; 2];
    for (side, beyond) in [core[0] - least, greatest - core[1]].into_iter().enumerate() {
        let is_far = core[1] > core[0] && beyond > (core[1] - core[0]) / 2.0 && !(from_zero && side == 0);
        (ends[side], cut[side]) = match limits[side] {
            Some(Limit::Value(value)) => (value, false),
            Some(Limit::Percentile(percentile)) => {
                (at_rank((last as f64 * percentile / 100.0).round() as usize), false)
            }
            None => (if is_far { core[side] } else { ends[side] }, is_far),
        };
    }
    // One limit may lie beyond all the numbers.
    if ends[0] > ends[1] {
        ends = [ends[usize::from(limits[0].is_none())]; 2];
    }
    let mut scale = Scale::around(ends.into(), 0.0);
    let mut ticks = scale.ticks(7);
    if let [first, .., last] = &mut ticks[..] {
        let sides = [(first, &mut scale.low, least, '≤'), (last, &mut scale.high, greatest, '≥')];
        for (((value, text), end, extreme, sign), is_cut) in sides.into_iter().zip(cut) {
            *end = if is_cut { *value } else { *end };
            let is_passed = if sign == '≤' { extreme < *end } else { extreme > *end };
            if is_passed && (*value - *end).abs() <= 1e-9 * end.abs() {
                *text = format!("{sign} {text}");
            }
        }
    }
    (scale, ticks.into_iter().map(|(value, text)| (scale.share(value), text)).collect())
}
