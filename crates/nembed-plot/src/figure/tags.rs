//! The names or numbers of classes, written on the map where they hide little.

use std::f32::consts::TAU;

use super::cover::{Cover, Hidden};
use super::font;
use super::key::Key;
use super::scene::Scene;
use super::shapes::{Anchor, Point, Rect, Style};

const STYLE: Style = Style { size: 6.5, bold: true, halo: true, ..Style::LABEL };
/// A longer tag wraps between its words.
const WIDEST: f32 = 70.0;
/// How many of a class's samples are looked at to find where it is densest.
const SAMPLE: usize = 200;
/// The distances from there at which a tag is tried, in points, each in this many directions.
const DISTANCES: [f32; 12] = [3.0, 6.0, 9.0, 13.0, 17.0, 22.0, 28.0, 35.0, 44.0, 56.0, 72.0, 92.0];
const DIRECTIONS: usize = 24;
/// Tags never hide more than this share of a group. One that cannot keep to that is left to the legend.
const MOST_HIDDEN: f32 = 0.35;
/// What is as bad as a point of distance: the squared share of a hidden group, a tag that lies wholly on other
/// classes and would seem to name them, and a line that runs through another tag.
const HIDING: f32 = 400.0;
const MISLEADING: f32 = 150.0;
const CROSSING: f32 = 60.0;
/// A tag that lies over its class by less than this gets a line to it.
const ON_CLASS: f32 = 0.3;

/// Draws the tags of `key`. `points` are the places of all samples, and `rows` those that have their colors.
pub fn draw(scene: &mut Scene, frame: Rect, key: &Key, points: &[Point], rows: &[usize]) {
    let Some(codes) = key.column.codes().filter(|_| key.entries.iter().any(|entry| !entry.tag.is_empty()))
    else {
        return;
    };
    let samples = Vec::from_iter(rows.iter().map(|&row| (points[row], codes[row])));
    let tags = Vec::from_iter(key.entries.iter().filter(|entry| !entry.tag.is_empty()).map(|entry| {
        let room = entry.tag.split(' ').map(|word| font::width(word, STYLE)).fold(WIDEST, f32::max);
        (entry.code, font::wrap(&entry.tag, STYLE, room.min(frame.width / 2.0)))
    }));
    let size = |lines: &[String]| [font::widest(lines, STYLE) + 4.0, lines.len() as f32 * STYLE.leading()];
    let sizes = Vec::from_iter(tags.iter().map(|(code, lines)| (*code, size(lines))));
    for ((_, lines), place) in tags.iter().zip(places(frame, &samples, &sizes)) {
        let Some(Place { bounds, leader }) = place else { continue };
        leader.inspect(|&[from, to]| scene.leader(from, to));
        scene.lines([bounds.middle()[0], bounds.y + STYLE.leading() / 2.0], Anchor::Middle, STYLE, lines);
    }
}

#[derive(Debug, Clone, Copy)]
struct Place {
    bounds: Rect,
    /// The line from the tag to its class.
    leader: Option<[Point; 2]>,
}

impl Place {
    fn crosses(&self, bounds: Rect) -> bool {
        const STEPS: u8 = 24;
        let along = |[from, to]: [Point; 2], share: f32| {
            [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
        };
        let shares = || (1..=STEPS).map(|step| f32::from(step) / f32::from(STEPS));
        self.leader.is_some_and(|line| shares().any(|share| bounds.contains(along(line, share))))
    }
}

/// Where each of `tags`, a class and a size, stands. Small classes choose first, since they have the least choice.
fn places(frame: Rect, samples: &[(Point, u32)], tags: &[(u32, Point)]) -> Vec<Option<Place>> {
    let members = |class: u32| Vec::from_iter(samples.iter().filter(|own| own.1 == class).map(|own| own.0));
    let mut order = Vec::from_iter(tags.iter().enumerate().map(|(tag, &(class, _))| (members(class), tag)));
    order.sort_by_key(|own| own.0.len());
    let (mut cover, mut places) = (Cover::new(frame, samples), vec![None::<Place>; tags.len()]);
    for (members, tag) in order {
        let (Some(heart), (class, size)) = (densest(&members), tags[tag]) else { continue };
        let judge = |bounds: Rect| -> Option<(f32, Place, Hidden)> {
            let taken = || places.iter().flatten();
            if taken().any(|other| other.bounds.overlaps(bounds)) {
                return None;
            }
            let hidden = cover.under(bounds, class);
            let edge = bounds.nearest(heart);
            let place = Place {
                bounds,
                leader: (hidden.over_own < ON_CLASS && edge != heart).then_some([edge, heart]),
            };
            let crossings =
                taken().filter(|other| place.crosses(other.bounds) || other.crosses(bounds)).count();
            let hiding: f32 =
                hidden.shares.values().map(|[before, after]| after * after - before * before).sum();
            let cost = distance(edge, heart).midpoint(distance(bounds.middle(), heart))
                + HIDING * hiding
                + MISLEADING * hidden.over_others
                + CROSSING * crossings as f32;
            hidden.shares.values().all(|share| share[1] <= MOST_HIDDEN).then_some((cost, place, hidden))
        };
        let best = around(heart, size, frame).filter_map(judge).min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, place, hidden)) = best {
            cover.hide(&hidden);
            places[tag] = Some(place);
        }
    }
    places
}

fn distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn densest(members: &[Point]) -> Option<Point> {
    let sample = || members.iter().step_by(members.len().div_ceil(SAMPLE).max(1));
    let density = |a: Point| -> f32 { sample().map(|&b| 1.0 / (100.0 + distance(a, b).powi(2))).sum() };
    sample().map(|&point| (density(point), point)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

/// Boxes of `size` within `frame`: on `heart`, beside it and ever farther from it.
fn around(heart: Point, [width, height]: Point, frame: Rect) -> impl Iterator<Item = Rect> {
    let offsets = DISTANCES.into_iter().flat_map(move |distance| {
        (0..DIRECTIONS).flat_map(move |step| {
            let (up, across) = (TAU * step as f32 / DIRECTIONS as f32).sin_cos();
            // The distance is that of the middle, or about that of the edge.
            [[0.0; 2], [width / 2.0, height / 2.0]]
                .map(|half| [across * (distance + half[0]), up * (distance + half[1])])
        })
    });
    [[0.0; 2]].into_iter().chain(offsets).map(move |[x, y]| Rect {
        x: (heart[0] + x - width / 2.0).min(frame.right() - width - 1.0).max(frame.x + 1.0),
        y: (heart[1] + y - height / 2.0).min(frame.bottom() - height - 1.0).max(frame.y + 1.0),
        width,
        height,
    })
}

#[cfg(test)]
mod tests {
    use nembed::random::Rng;

    use super::*;

    #[test]
    fn tags_keep_off_small_groups_and_each_other() {
        let frame = Rect { x: 20.0, y: 10.0, width: 300.0, height: 300.0 };
        for seed in 0..5 {
            let (mut rng, mut samples, mut blobs) = (Rng::new(seed, 0), Vec::new(), Vec::new());
            // Two large classes, sixteen tiny ones, and a tiny far island of a large one.
            for (blob, class) in (0..18).chain([0]).enumerate() {
                let (count, spread) = if blob < 2 { (2000, 16.0) } else { (12, 1.0) };
                let middle = [0, 1].map(|_| 50.0 + 220.0 * rng.uniform() as f32);
                let points = (0..count).map(|_| middle.map(|along| along + spread * rng.normal() as f32));
                blobs.push(Vec::from_iter(points));
                samples.extend(blobs[blob].iter().map(|&point| (frame.nearest(point), class)));
            }
            let tags = Vec::from_iter((0..18).map(|class| (class, [55.0, 8.0])));
            let places = Vec::from_iter(places(frame, &samples, &tags).into_iter().map(Option::unwrap));
            for (class, Place { bounds, leader }) in places.iter().enumerate() {
                assert!(
                    frame.contains([bounds.x, bounds.y]) && frame.contains([bounds.right(), bounds.bottom()])
                );
                assert!(places[..class].iter().all(|other| !other.bounds.overlaps(*bounds)));
                assert!(class < 2 || leader.is_some_and(|line| blobs[class].contains(&line[1])));
            }
            for blob in &blobs {
                let hidden =
                    blob.iter().filter(|&&point| places.iter().any(|own| own.bounds.contains(point)));
                assert!(hidden.count() as f32 <= MOST_HIDDEN * blob.len() as f32, "{seed}");
            }
        }
    }
}
