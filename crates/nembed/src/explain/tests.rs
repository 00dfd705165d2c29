use super::*;
use crate::random::Rng;
use crate::samples::UNLABELED;
use crate::{Csr, Data, Dense, Error, Silent, with_threads};

fn ranking(data: &Data, labels: &[u32]) -> Vec<(u32, f64)> {
    let markers = explain(data, labels, usize::MAX, &Silent).unwrap().groups.remove(0).markers;
    assert_eq!(explain(data, labels, 2, &Silent).unwrap().groups[0].markers, markers[..2]);
    markers.iter().map(|marker| (marker.feature, marker.score)).collect()
}

#[test]
fn counts_allow_for_depth_and_a_stray_count_does_not_win() {
    // The group is twice as deep. Feature 0 only follows depth, 1 is its marker, 2 has one count.
    let counts = Dense::from_fn(200, 4, |row, col| match (row, col) {
        (0, 2) => 1.0,
        (0, 3) => 3.0,
        (..100, _) => [8.0, 8.0, 0.0, 4.0][col],
        _ => [4.0, 1.0, 0.0, 5.0][col],
    });
    let labels: Vec<u32> = (0..200).map(|row| if row < 100 { 7 } else { UNLABELED }).collect();
    let found = ranking(&counts.view().into(), &labels);
    assert_eq!(found, ranking(&Csr::from_dense(&counts).into(), &labels));
    assert_eq!(found.iter().map(|marker| marker.0).collect::<Vec<_>>(), [1, 2, 0, 3]);
    assert!((found[0].1 - (6.11f64 / 1.61).log2()).abs() < 1e-12 && found[2].1.abs() < 1e-12);
}

#[test]
fn other_values_are_standardized_whatever_their_offset() {
    let rows = [[0.1, 0.5, 1.0], [0.1, 0.5, 3.0], [0.1, 2.5, 0.0], [0.1, 2.5, 2.0]];
    for offset in [0.0, 1e9] {
        let data = Data::Double(Dense::from_fn(4, 3, |row, col| rows[row][col] + offset));
        assert_eq!(ranking(&data, &[0, 0, 1, 1]), [(1, -2.0), (2, 1.0 / 1.25f64.sqrt()), (0, 0.0)]);
    }
}

#[test]
fn a_few_wild_samples_never_make_the_top_marker() {
    // Feature 0 is a little higher in the whole group, and 1 is huge in a few of its samples.
    for (size, strays, background) in [(10, 1, 0.0), (30, 1, 1.0), (300, 1, 1.0), (300, 6, 0.0)] {
        let value = |row: usize, col: usize| match col {
            0 => (row % 3) as f32 + if row < size { 2.0 } else { 0.0 },
            1 if row < strays => 5000.0,
            1 => background * (row % 2) as f32,
            _ => 2000.0,
        };
        let data = Data::from(Dense::from_fn(3000, 3, value));
        let labels = Vec::from_iter((0..3000).map(|row| u32::from(row >= size)));
        for contrast in [Contrast::RateRatio, Contrast::StandardizedDifference, Contrast::StandardizedExcess]
        {
            let found = Ranking::new(contrast, 1).of(&data.view().into(), &[&labels], &Silent).unwrap();
            assert_eq!(found[0].groups[0].markers[0].feature, 0, "{size} {strays} {contrast:?}");
        }
    }
}

/// The levels, the shares and the weight of one feature, straight from their definitions.
fn plain(values: &[f64], depths: &[f64], is_inside: &[bool], contrast: Contrast) -> [f64; 5] {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let side = |values: &[f64], side: bool| {
        Vec::from_iter(values.iter().zip(is_inside).filter(|pair| *pair.1 == side).map(|pair| *pair.0))
    };
    let [inside, outside] = [true, false].map(|own| {
        mean(&side(values, own))
            * if contrast.is_ratio() { mean(depths) / mean(&side(depths, own)) } else { 1.0 }
    });
    let (floor, base) = if contrast.has_absences() { (0.0, 0.0) } else { (mean(values), outside) };
    let has = Vec::from_iter(values.iter().map(|&value| f64::from(value > floor)));
    let terms = Vec::from_iter(side(values, true).iter().map(|value| value - base));
    let carriers = terms.iter().sum::<f64>().powi(2) / terms.iter().map(|term| term * term).sum::<f64>();
    let weight = (2.0 * (carriers - 1.0) / (terms.len() as f64 - 1.0)).clamp(0.0, 1.0);
    let pseudo_count = 0.1 + 1.0 / terms.len() as f64;
    let telling = (((inside + pseudo_count) / (outside + pseudo_count)).log2() / 2.0).min(1.0);
    let weight = if contrast.is_ratio() { weight * telling } else { weight };
    let weight = if contrast.has_absences() && inside < outside { 1.0 } else { weight };
    [inside, outside, mean(&side(&has, true)), mean(&side(&has, false)), weight]
}

#[test]
fn nested_levels_within_a_subset_agree_with_the_definitions_on_any_thread_count() {
    const ROWS: usize = 12_000;
    let mut rng = Rng::new(3, 0);
    let fine = Vec::from_iter((0..ROWS).map(|_| rng.below(7) as u32));
    let coarse = Vec::from_iter(fine.iter().map(|&label| if label == 6 { UNLABELED } else { 9 - label / 4 }));
    let among = Vec::from_iter((0..ROWS).map(|row| row % 5 > 0));
    for contrast in [Contrast::RateRatio, Contrast::StandardizedDifference, Contrast::StandardizedExcess] {
        let values = Dense::from_fn(ROWS, 6, |row, col| {
            let sign = if contrast.has_absences() || col % 2 == 0 { 1.0 } else { -1.0 };
            sign * (rng.normal() + f64::from(fine[row] == col as u32)).max(0.0) as f32
        });
        let (data, ranking) =
            (Data::from(Csr::from_dense(&values)), Ranking { among: Some(&among), contrast, top: 6 });
        let run = |threads| {
            with_threads(Some(threads), || ranking.of(&data.view().into(), &[&coarse, &fine], &Silent))
                .unwrap()
        };
        let found = run(1);
        assert_eq!(found, run(3));
        assert_eq!([found[0].groups.len(), found[1].groups.len()], [2, 7]);
        let rows = || (0..ROWS).filter(|&row| among[row]);
        let depths =
            Vec::from_iter(rows().map(|row| values.row(row).iter().map(|&own| f64::from(own)).sum()));
        for (labels, group) in [(&coarse, &found[0].groups[1]), (&fine, &found[1].groups[2])] {
            let is_inside = Vec::from_iter(rows().map(|row| labels[row] == group.label));
            assert!(group.markers.is_sorted_by_key(|marker| -contrast.strength(marker)));
            for marker in &group.markers {
                let column =
                    Vec::from_iter(rows().map(|row| f64::from(values.row(row)[marker.feature as usize])));
                let own =
                    [marker.inside, marker.outside, marker.share_inside, marker.share_outside, marker.weight];
                let expected = plain(&column, &depths, &is_inside, contrast);
                assert!(own.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{own:?} {expected:?}");
            }
        }
    }
}

#[test]
fn a_group_of_all_samples_has_no_markers() {
    let data = Data::from(Dense::from_fn(4, 2, |row, col| (row + col) as f32));
    let found = Ranking::new(Contrast::RateRatio, 5)
        .of(&data.view().into(), &[&[0; 4], &[0, 0, 1, 1]], &Silent)
        .unwrap();
    assert!(found[0].groups[0].markers.is_empty() && found[1].groups[1].markers.len() == 2);
}

#[test]
fn bad_input_is_refused() {
    let data = Data::from(Dense::new(2, 2, vec![1.0, 2.0, 3.0, f32::NAN]).unwrap());
    assert!(matches!(explain(&data, &[0, 1], 5, &Silent), Err(Error::Value { sample: 1, feature: 1, .. })));
    let data = Data::from(Dense::new(2, 2, vec![1.0, -2.0, 3.0, 4.0]).unwrap());
    for labels in [&[0][..], &[3, 3], &[UNLABELED; 2]] {
        assert!(matches!(explain(&data, labels, 5, &Silent), Err(Error::Input(_))));
    }
    let counts = Ranking::new(Contrast::RateRatio, 5);
    assert!(matches!(
        counts.of(&data.view().into(), &[&[0, 1]], &Silent),
        Err(Error::Value { sample: 0, feature: 1, .. })
    ));
    assert!(matches!(counts.of(&data.view().into(), &[&[0, 1], &[0, 0]], &Silent), Err(Error::Input(_))));
}

#[test]
fn words_keep_their_marks_and_lose_their_case() {
    let text = "İstanbul's CD8 cells, 12 a.m.: हिन्दी Straße می\u{200c}خواهم パッケージ・サーバ";
    let words = Words::of(&[text, text, "once"], &Silent).unwrap();
    let expected = ["cd8", "cells", "istanbul", "straße", "می\u{200c}خواهم", "हिन्दी", "サーバ", "パッケージ"];
    assert_eq!(words.names, expected);
    assert_eq!(Words::of(&[""; 0], &Silent).unwrap().data.rows(), 0);
}

/// Each language's separator, four function words, and two topics of six words.
const LANGUAGES: [(&str, &str); 5] = [
    (" ", "used with the of hammer wrench chisel pliers shovel ladder heron finch robin stork raven swift"),
    (" ", "для или при это молоток пила топор лопата отвёртка дрель цапля сова ворон аист дятел чайка"),
    ("", "用于 以及 的 一种 锤子 扳手 电钻 螺丝刀 铁锹 斧头 苍鹭 麻雀 乌鸦 猫头鹰 海鸥 燕鸻"),
    ("", "ための として の です 金槌 ドリル 工具 スコップ 電動 ペンチ 野鳥 スズメ 翼長 カラス 巣箱 産卵"),
    ("", "สำหรับ และ ที่ ของ ค้อน ประแจ สว่าน เลื่อย ไขควง พลั่ว นกยูง อีกา เป็ด ห่าน เหยี่ยว พิราบ"),
];

#[test]
fn no_language_names_a_topic_by_its_function_words() {
    for (separator, list) in LANGUAGES {
        let (list, mut rng) = (Vec::from_iter(list.split(' ')), Rng::new(1, 0));
        let (grammar, topics) = (&list[..4], [&list[4..10], &list[10..]]);
        let labels = Vec::from_iter((0..900).map(|row| u32::from(row >= 150)));
        // The first topic has its first two function words far more often, and few texts have any one of its nouns.
        let text = |&label: &u32| {
            let mut words = vec![grammar[2], grammar[3], topics[label as usize][rng.below(6)]];
            words.extend(grammar[..2].iter().filter(|_| rng.uniform() < [0.95, 0.3][label as usize]));
            Vec::from_iter(rng.permutation(words.len()).iter().map(|&at| words[at as usize])).join(separator)
        };
        let texts = Vec::from_iter(labels.iter().map(text));
        let words = Words::of(&texts, &Silent).unwrap();
        let found = Ranking::new(Contrast::WordRatio, 3)
            .of(&words.data.view().into(), &[&labels], &Silent)
            .unwrap()
            .remove(0);
        for (group, typical) in found.groups.iter().zip(found.typical(&words.data, &labels, 2).unwrap()) {
            let name =
                Vec::from_iter(group.markers.iter().map(|marker| &words.names[marker.feature as usize][..]));
            assert!(
                name.len() == 3 && name.iter().all(|word| topics[group.label as usize].contains(word)),
                "{name:?}"
            );
            assert!(typical.len() == 2 && texts[typical[0] as usize] != texts[typical[1] as usize]);
            assert!(typical.iter().all(|&row| name.iter().any(|word| texts[row as usize].contains(word))));
        }
    }
}
