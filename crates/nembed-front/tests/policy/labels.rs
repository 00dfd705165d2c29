use std::f64::consts::{PI, TAU};

use nembed::samples::UNLABELED;
use nembed_front::labels::{Kind, classes, distinct, typed};
use nembed_io::{Categories, Column, Values};
use nembed_plot::Values as Shown;

#[test]
fn few_whole_numbers_are_classes_unless_they_are_declared_numbers() {
    for (count, distinct, are_classes) in [(200, 50, true), (200, 51, false), (30, 30, false)] {
        let column = Column::numbers("", (0..count).map(|row| f64::from(row % distinct)).collect());
        assert_eq!(typed(&column, None).codes().is_some(), are_classes);
        assert!(typed(&column, Some(Kind::Classes)).codes().is_some());
        assert!(typed(&column, Some(Kind::Numbers)).codes().is_none());
    }
    assert!(classes(&Column::numbers("", vec![0.5, 1.0])).is_none());
}

#[test]
fn only_a_full_turn_is_taken_for_angles() {
    for (start, span, are_angles) in
        [(0.0, TAU, true), (-PI, TAU, true), (0.0, 6.0, false), (1.0, TAU, false)]
    {
        let column =
            Column::numbers("", (0..999).map(|step| start + span * f64::from(step) / 999.0).collect());
        assert_eq!(matches!(typed(&column, None).values, Shown::Angles(_)), are_angles);
    }
}

#[test]
fn categories_keep_their_order_and_ids_their_digits() {
    let levels = ["low", "unused", "high"].map(String::from).into();
    let categories = Categories::new(levels, vec![Some(2), None, Some(0)], true).unwrap();
    let found = classes(&Column::new("", Values::Categories(categories))).unwrap();
    assert_eq!((found.classes, found.codes), (vec!["low".into(), "high".into()], vec![1, u32::MAX, 0]));
    let ids = Values::Integers([3378146800001100002, 3378146800001100001].map(Some).into());
    assert_eq!(
        classes(&Column::new("", ids)).unwrap().classes,
        ["3378146800001100001", "3378146800001100002"]
    );
}

/// The same cells as text, as categories, and as whatever a table makes of them.
fn in_every_type(cells: &[&str]) -> [Column; 3] {
    let text = Vec::from_iter(cells.iter().map(|&cell| String::from(cell)));
    let mut levels = text.clone();
    levels.sort();
    levels.dedup();
    let codes = text.iter().map(|cell| levels.binary_search(cell).ok().map(|code| code as u32)).collect();
    let categories = Values::Categories(Categories::new(levels, codes, false).unwrap());
    [Values::Text(text.clone()), categories, Values::from_text(text)].map(|values| Column::new("", values))
}

#[test]
fn one_rule_says_which_samples_have_no_label_in_every_type_of_column() {
    let cases: [(&[&str], &[usize]); 9] = [
        (&["0", "-1", "1", "2"], &[1]),
        (&["0.0", "-1.0", "1.0", "nan"], &[1, 3]),
        (&["3", "NA", "None", "", "4"], &[1, 2, 3]),
        (&["True", "<NA>", "False"], &[1]),
        (&["B", "-1", " ", "T"], &[1, 2]),
        (&["EU", "NA", "None"], &[]),
        (&["-1", "0", "0"], &[0]),
        (&["-1", "1", "", "1"], &[2]),
        (&["-2", "-1", "0", "1"], &[]),
    ];
    for (cells, expected) in cases {
        for column in in_every_type(cells) {
            let labels = classes(&column).unwrap();
            let unlabeled = Vec::from_iter((0..cells.len()).filter(|&row| labels.codes[row] == UNLABELED));
            assert_eq!(unlabeled, expected, "{column:?}");
            assert!((0..labels.classes.len() as u32).all(|code| labels.codes.contains(&code)), "{labels:?}");
            let shown = typed(&column, Some(Kind::Classes));
            let is_gray = |&row: &usize| {
                [Some(UNLABELED), shown.unassigned()].contains(&Some(shown.codes().unwrap()[row]))
            };
            assert_eq!(Vec::from_iter((0..cells.len()).filter(is_gray)), expected, "{column:?}");
        }
    }
}

#[test]
fn a_batch_may_be_called_minus_one() {
    for column in in_every_type(&["-1", "0", "1"]) {
        assert_eq!(distinct(&column).unwrap().codes, [0, 1, 2]);
    }
}
