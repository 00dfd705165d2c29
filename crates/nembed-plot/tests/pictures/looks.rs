//! Grids, split panels, colors and limits.

use nembed::{Dense, Map};
use nembed_plot::{Axes, Column, Figure, Limit, Panel, Values};

use crate::support::{cloud, dots, layers, svg, svg_of, texts};

const GRAY: &str = "#cfd2d6";
const BACKGROUND: &str = "#e6e8eb";

/// Sample i is at (i, i mod 7).
fn ladder(rows: usize) -> Map {
    Dense::from_fn(rows, 2, |row, axis| [row, row % 7][axis] as f32)
}

#[test]
fn high_values_are_on_top_and_zero_counts_are_gray_under_them() {
    let (map, levels) = (ladder(100), Column::new("gene", Values::Levels((0..100).map(f64::from).collect())));
    let drawn = layers(&svg(vec![Panel::map("", &map, Some(&levels))])).remove(0);
    assert!(drawn.is_sorted_by(|a, b| a.0 < b.0));
    // Viridis starts in dark purple and ends in yellow.
    assert_eq!([&drawn[0].2, &drawn[1].2[..2], &drawn[99].2[..2]], [GRAY, "#4", "#e"]);
}

#[test]
fn a_split_has_a_row_for_each_color_and_leaves_the_other_samples_in_gray() {
    let map = ladder(30);
    let colors = ["a", "b"].map(|name| Column::numbers(name, (0..30).map(f64::from).collect()));
    let split = Column::classes("donor", &(0..30).map(|row| ["x", "y", ""][row / 12]).collect::<Vec<_>>());
    let svg = svg_of(&Figure::of_map("", &map, &colors, Some(&split)).unwrap());
    let panels = layers(&svg);
    assert_eq!(panels.len(), 4);
    for panel in &panels {
        let (others, own) = panel.split_at(18);
        assert!(others.iter().all(|dot| dot.2 == BACKGROUND) && own.iter().all(|dot| dot.2 != BACKGROUND));
    }
    assert_ne!(panels[0][29].2, panels[2][29].2, "a row's panels share one scale");
    for (text, count) in [("a", 1), ("b", 1), ("x", 2), ("n = 12", 4)] {
        assert_eq!(texts(&svg).iter().filter(|found| *found == text).count(), count, "{text}");
    }
    assert!(Figure::of_map("", &map, &[], Some(&colors[0])).unwrap_err().to_string().contains("classes"));
}

#[test]
fn minus_one_is_gray_unless_the_classes_are_signed() {
    let map = ladder(3);
    for (labels, is_gray) in [
        (["-1", "0", "1"], true),
        (["-1", "-2", "1"], false),
        (["-1", "1", "1"], false),
        (["-1.0", "a", "b"], true),
    ] {
        let svg = svg(vec![Panel::map("", &map, Some(&Column::classes("", &labels)))]);
        assert_eq!(dots(&svg)[0].2 == GRAY, is_gray, "{labels:?}");
    }
}

#[test]
fn a_few_far_points_go_to_the_edge_and_are_counted() {
    for dims in 1..=3 {
        let near = cloud(300, dims, 0);
        let far =
            Dense::from_fn(300, dims, |row, axis| near.row(row)[axis] + if row < 2 { 1e4 } else { 0.0 });
        let [near, far] = [near, far].map(|map| svg(vec![Panel::map("", &map, None)]));
        let spread = |svg: &str| dots(svg)[270].0 - dots(svg)[30].0;
        assert!(spread(&far) > 0.9 * spread(&near) && dots(&far).len() == 300);
        assert!(far.contains("2 far samples") && !near.contains("far sample"));
    }
}

#[test]
fn far_islands_are_cut_off_only_while_they_are_few() {
    let near = cloud(1000, 2, 0);
    for (islanders, is_cut) in [(25, true), (60, false)] {
        let map = Dense::from_fn(1000, 2, |row, axis| {
            near.row(row)[axis] + if row < islanders { 30.0 } else { 0.0 }
        });
        assert_eq!(svg(vec![Panel::map("", &map, None)]).contains("far samples"), is_cut);
    }
}

#[test]
fn limits_axes_palette_and_point_size_are_obeyed() {
    let (map, numbers) = (ladder(101), Column::numbers("", (0..101).map(f64::from).collect()));
    let mut figure = Figure::grid(1, vec![Panel::map("", &map, Some(&numbers))]);
    figure.look.limits = [Some(Limit::Value(20.0)), Some(Limit::Percentile(40.0))];
    (figure.look.x_limits, figure.look.point_size) = (Some((9.5, 50.5)), Some(7.0));
    (figure.look.axes, figure.look.palette) = (Axes::None, "black, #ff0000".parse().unwrap());
    let svg = svg_of(&figure);
    let dots = dots(&svg);
    assert_eq!(dots.len(), 41);
    assert_eq!(
        [0, 10, 20, 30, 40].map(|at| &dots[at].2),
        ["#000000", "#000000", "#810000", "#ff0000", "#ff0000"]
    );
    assert!(((dots[1].0 - dots[0].0) - (dots[0].1 - dots[1].1)).abs() < 0.03, "the axes stay equal");
    assert_eq!(texts(&svg), ["≤ 20", "25", "30", "35", "≥ 40"]);
    assert!(svg.contains(r#"r="3.50""#));
    assert!("virids".parse::<nembed_plot::Palette>().unwrap_err().to_string().contains("viridis"));
}

#[test]
fn long_names_stay_whole_and_missing_numbers_are_in_the_legend() {
    let map = ladder(2);
    let names =
        ["thick", "thin"].map(|word| format!("kidney loop of Henle {word} ascending limb epithelial cell"));
    let (classes, years) = (Column::classes("", &names), Column::numbers("", vec![1969.0, f64::NAN]));
    let svg = svg(vec![Panel::map("", &map, Some(&classes)), Panel::map("", &map, Some(&years))]);
    let text = texts(&svg).join(" ");
    assert!(names.iter().all(|name| text.contains(name)) && text.contains("no value"), "{text}");
    assert!(!text.contains("1,9") && !text.contains("2,0"));
}
