//! The path of each track through a map.

use nembed::samples::Timeline;

use super::scene::Scene;
use super::shapes::{GRAY, Point, Rect};

/// Paths are drawn through at most so many samples, beyond which a file grows large and shows only a haze.
const MOST_SAMPLES: usize = 50_000;
const WIDTH: f32 = 0.4;
/// The share of a panel that the paths may darken. The longer they are together, the fainter each is.
const INK_SHARE: f32 = 0.12;

/// What a reader must know of the lines.
pub fn remark(timeline: &Timeline) -> String {
    let first = if timeline.times().len() > MOST_SAMPLES { "the first " } else { "" };
    format!("lines join {first}samples in time")
}

/// Joins the consecutive samples of each track that are both `shown`, at their `points` in `square`.
pub fn draw(
    scene: &mut Scene,
    square: Rect,
    timeline: &Timeline,
    points: &[Point],
    shown: impl Fn(usize) -> bool,
) {
    let (mut lines, mut left) = (Vec::new(), MOST_SAMPLES);
    for path in timeline.paths() {
        let path = &path[..path.len().min(left)];
        left -= path.len();
        let runs = path.split(|&row| !shown(row as usize)).filter(|run| run.len() > 1);
        lines.extend(runs.map(|run| Vec::from_iter(run.iter().map(|&row| points[row as usize]))));
    }
    let steps = || lines.iter().flat_map(|line| line.windows(2));
    let length: f32 = steps().map(|step| (step[0][0] - step[1][0]).hypot(step[0][1] - step[1][1])).sum();
    let opacity = (INK_SHARE * square.width * square.height / (WIDTH * length)).clamp(0.02, 0.6);
    // A line does not darken itself, so a long one is drawn in pieces, and the usual routes stand out.
    const PIECE: usize = 8;
    let pieces = lines.iter().flat_map(|line| {
        (0..line.len() - 1).step_by(PIECE).map(|first| &line[first..line.len().min(first + PIECE + 1)])
    });
    scene.faint_lines(pieces, GRAY, WIDTH, opacity);
}
