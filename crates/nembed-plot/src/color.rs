//! Colors that stay apart for readers with any of the three kinds of dichromacy.

use std::f32::consts::TAU;

/// Red, green and blue in sRGB.
pub type Rgb = [u8; 3];

/// Samples without a label.
pub const MISSING: Rgb = [0xcf, 0xd2, 0xd6];

/// Okabe and Ito's palette, less its black and its yellow, which vanish on a dark or a white ground.
pub const FIRST: [Rgb; 6] =
    [[0, 114, 178], [230, 159, 0], [0, 158, 115], [213, 94, 0], [204, 121, 167], [86, 180, 233]];

/// The samples that a split panel is not about.
pub const BACKGROUND: Rgb = [0xe6, 0xe8, 0xeb];

/// Marks that stand for no class.
pub const PLAIN: Rgb = FIRST[0];

/// Colors repeat after this many classes.
const MOST_COLORS: usize = 128;

type Matrix = [[f32; 3]; 3];

/// Linear RGB as seen with normal vision, protanopia, deuteranopia and tritanopia (Machado et al. 2009).
const VISIONS: [Matrix; 4] = [
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
    [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]],
    [[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
    [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
];

// Ottosson's Oklab, in which distance is perceived difference.
const RGB_TO_CONES: Matrix = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]];
const CONES_TO_LAB: Matrix =
    [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]];
const LAB_TO_CONES: Matrix = [[1.0, 0.3963, 0.2158], [1.0, -0.1056, -0.0639], [1.0, -0.0895, -1.2915]];
const CONES_TO_RGB: Matrix =
    [[4.0767, -3.3077, 0.2310], [-1.2684, 2.6098, -0.3413], [-0.0042, -0.7034, 1.7076]];

fn times(matrix: Matrix, vector: [f32; 3]) -> [f32; 3] {
    matrix.map(|row| row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2])
}

/// `color` in Oklab, for each kind of vision.
fn appearances(color: Rgb) -> [[f32; 3]; 4] {
    let linear = color.map(|channel| (f32::from(channel) / 255.0).powf(2.2));
    let seen = VISIONS.map(|vision| times(vision, linear).map(|channel| channel.clamp(0.0, 1.0)));
    seen.map(|rgb| times(CONES_TO_LAB, times(RGB_TO_CONES, rgb).map(f32::cbrt)))
}

fn from_oklab(lab: [f32; 3]) -> Rgb {
    let linear = times(CONES_TO_RGB, times(LAB_TO_CONES, lab).map(|cone| cone.powi(3)));
    linear.map(|channel| (channel.clamp(0.0, 1.0).powf(1.0 / 2.2) * 255.0).round() as u8)
}

/// The distance between two colors for each kind of vision.
fn distances(a: &[[f32; 3]; 4], b: &[[f32; 3]; 4]) -> [f32; 4] {
    std::array::from_fn(|vision| (0..3).map(|i| (a[vision][i] - b[vision][i]).powi(2)).sum::<f32>().sqrt())
}

/// The distance for the reader to whom the colors are most alike. More is asked for normal vision, or the
/// palette would waste the hues that most readers have.
fn difference(a: &[[f32; 3]; 4], b: &[[f32; 3]; 4]) -> f32 {
    let [normal, others @ ..] = distances(a, b);
    others.into_iter().fold(0.6 * normal, f32::min)
}

/// Colors for `classes` classes, to be cycled if there are fewer. Each one after `first` is the candidate
/// farthest from all before it.
pub fn extend(first: &[Rgb], classes: usize) -> Vec<Rgb> {
    let mut chosen: Vec<Rgb> = Vec::new();
    let missing = appearances(MISSING);
    let mut candidates: Vec<_> = (0..4096u32)
        .map(|bits| [bits >> 8, bits >> 4, bits].map(|nibble| (nibble & 15) as u8 * 17))
        .map(|color| (color, appearances(color)))
        .filter(|(_, [[light, a, b], ..])| {
            (0.45..0.85).contains(light) && (0.04..0.18).contains(&a.hypot(*b))
        })
        .map(|(color, seen)| (color, seen, difference(&seen, &missing)))
        .collect();
    while chosen.len() < classes.clamp(1, MOST_COLORS.max(first.len())) {
        let farthest = candidates.iter().max_by(|a, b| a.2.total_cmp(&b.2)).map_or(MISSING, |best| best.0);
        let next = first.get(chosen.len()).copied().unwrap_or(farthest);
        let next_seen = appearances(next);
        candidates.iter_mut().for_each(|(_, seen, gap)| *gap = gap.min(difference(seen, &next_seen)));
        chosen.push(next);
    }
    chosen
}

/// A ring of colors at `t` turns. It circles in lightness against both axes of hue, so it stays a ring for
/// a reader who lacks either.
pub fn ring(t: f32) -> Rgb {
    let (sin, cos) = (t * TAU).sin_cos();
    from_oklab([0.63 - 0.18 * cos, 0.06 * cos + 0.05 * sin + 0.005, 0.125 * sin - 0.03 * cos])
}

/// `color` as CSS writes it.
pub fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn least_difference(colors: &[Rgb]) -> f32 {
        let seen: Vec<_> = colors.iter().map(|&color| appearances(color)).collect();
        let pairs = (0..seen.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
        pairs.flat_map(|(i, j)| distances(&seen[i], &seen[j])).fold(f32::MAX, f32::min)
    }

    /// A difference of 0.02 is just noticeable.
    #[test]
    fn classes_differ_for_every_kind_of_vision() {
        assert!(least_difference(&extend(&FIRST, 12)) > 0.07);
        assert!(least_difference(&extend(&FIRST, 20)) > 0.05);
        assert!(least_difference(&colorous::CATEGORY10.map(|color| color.as_array())) < 0.02);
    }

    #[test]
    fn the_ring_closes_and_never_crosses_itself() {
        assert_eq!(ring(0.0), ring(1.0));
        assert!(least_difference(&(0..8).map(|i| ring(i as f32 / 8.0)).collect::<Vec<_>>()) > 0.05);
    }
}
