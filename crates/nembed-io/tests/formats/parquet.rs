//! Parquet as the `parquet` crate writes it. `test_tables.py` has what pandas and Arrow add.

use nembed_io::{Values, read};

use crate::labels::table;
use crate::support::*;

#[test]
fn parts_in_a_folder_are_one_table() {
    let folder = Folder::new();
    let part = |name: &str, id: i64| folder.file(name, parquet(&[id], &[vec![id as f64, 0.5]]));
    part("t/day=a%20b/part.10.parquet", 10);
    part("t/day=a%20b/part.9.parquet", 9);
    part("t/day=c/part.0.parquet", 11);
    folder.file("t/_SUCCESS", "");
    folder.file("t/day=c/.part.0.parquet.crc", "crc");
    let dataset = read(&[folder.path("t")], &Default::default()).unwrap();
    assert_eq!(rows(&dataset), [[9.0, 0.5], [10.0, 0.5], [11.0, 0.5]]);
    assert_eq!(label(&dataset, "day"), ["a b", "a b", "c"]);
    folder.file("t/day=c/part.1.parquet", "");
    assert_says(read(&[folder.path("t")], &Default::default()), &["part.1.parquet", "truncated"]);
}

#[test]
fn lists_may_be_missing_but_not_of_another_length() {
    let mut lists = vec![vec![1.0, 2.0]; 9];
    lists[1].clear();
    let ids = Vec::from_iter(i64::MAX - 8..=i64::MAX);
    let dataset = load(parquet(&ids, &lists));
    assert_eq!(format!("{:?}", &rows(&dataset)[..3]), "[[1.0, 2.0], [NaN, NaN], [1.0, 2.0]]");
    assert_eq!(dataset.sample_names.unwrap()[8], i64::MAX.to_string());
    lists[7].push(3.0);
    assert_refused(parquet(&ids, &lists), &["row 7", "3 numbers", "others have 2"]);
}

#[test]
fn parquet_serves_as_labels() {
    let table = table("l.parquet", parquet(&[i64::MIN, 5], &[vec![1.0], vec![]])).unwrap();
    assert_eq!(table.columns[0].values, Values::Integers(vec![Some(i64::MIN), Some(5)]));
}

#[test]
fn rows_keep_their_split_and_other_files_do_no_harm() {
    let layouts = [
        (
            ["data/test-00000-of-00001.parquet", "data/train_sft-00000-of-00001.parquet"],
            "split",
            ["test", "train_sft"],
        ),
        (["test/0000.parquet", "train/0000.parquet"], "split", ["test", "train"]),
        (["iris_test.parquet", "iris_train.parquet"], "split", ["test", "train"]),
        (["de/train-00000-of-00001.parquet", "en/train-00000-of-00001.parquet"], "subset", ["de", "en"]),
    ];
    for (parts, column, values) in layouts {
        let folder = Folder::new();
        parts.iter().for_each(|part| drop(folder.file(part, parquet(&[7], &[vec![1.0, 0.5]]))));
        ["LICENSE", "README.txt", "load.py"].iter().for_each(|name| drop(folder.file(name, "Free to use.")));
        let dataset = read(&[folder.path("")], &Default::default()).unwrap();
        assert_eq!(label(&dataset, column), values);
        assert_notes(&dataset, "not Parquet: LICENSE, README.txt, load.py");
    }
}
